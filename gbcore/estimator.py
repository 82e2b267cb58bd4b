"""The scikit-learn face of `gbcore.train`, and a scorer for weights and soft labels."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from gbcore.data import check_rows, class_weights
from gbcore.data.frames import column_names
from gbcore.settings import Settings
from gbcore.training import train


class Classifier(ClassifierMixin, BaseEstimator):
    """What gbcore's and the bridge's estimators share. `booster_` is what `_train` returns."""

    def _train(self, X: Any, y: Any, sample_weight: Any, eval_set: Any) -> Any:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "booster_")

    def _checked(self, X: Any) -> Any:
        if column_names(X) is not None or np.ma.isMaskedArray(X):
            return X  # converting would lose a frame's text and index, or an array's mask
        sparse = get_tags(self).input_tags.sparse
        return check_array(X, sparse, dtype=None, ensure_all_finite=False, input_name="X")

    def _read(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, self._checked(X), reset=False, skip_check_array=True)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, eval_set: Any = None) -> Self:
        """Train. The arguments are those of `gbcore.train`."""
        check_rows(X, y, sample_weight)
        if y is None or np.asarray(y).shape[1:] == (1,):
            column_or_1d(y, warn=True)  # scikit-learn's own error, or its warning
        # Train first and record the columns after, so that a failed fit leaves the old model whole.
        X = validate_data(Classifier(), self._checked(X), skip_check_array=True)
        self.booster_ = self._train(X, y, sample_weight, eval_set)
        validate_data(self, X, skip_check_array=True)
        self.classes_ = self.booster_.classes
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The most probable label of each row."""
        X = self._read(X)
        return self.booster_.predict(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities, (rows, classes)."""
        X = self._read(X)
        return self.booster_.predict_proba(X)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the gain of all splits."""
        check_is_fitted(self)
        return self.booster_.feature_importances

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The weighted accuracy. For soft labels, the share of the votes that `predict` wins."""
        predicted = self.predict(X)
        classes, C = _label_weights(self, X, y, sample_weight)
        return float(C[predicted[:, None] == classes].sum() / C.sum())


class BoostingClassifier(Settings, Classifier):
    """A gradient-boosted classifier for labels, soft labels and weights.

    Its parameters are the fields of `Settings`. After `fit`, `booster_` is the trained
    `Booster`, and `classes_` gives the order of the probabilities' columns.
    """

    def _train(self, X: Any, y: Any, sample_weight: Any, eval_set: Any) -> Any:
        return train(X, y, sample_weight, eval_set, **self.get_params(deep=False))

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        """The probabilities after each round."""
        X = self._read(X)
        return self.booster_.staged_predict_proba(X)


class _LogLossScorer:
    """Minus the weighted log loss, for `scoring=`. It takes votes, as "neg_log_loss" does not."""

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        classes, C = _label_weights(estimator, X, y, sample_weight)
        # A class that the training fold lacked has probability 0, which is floored as usual.
        P = estimator.predict_proba(X) @ (estimator.classes_.astype(object)[:, None] == classes)
        return float((C * np.log(np.maximum(P, np.finfo(float).eps))).sum() / C.sum())

    def __repr__(self) -> str:
        return "log_loss_scorer"

    def get_metadata_routing(self) -> MetadataRequest:
        """With routing on, ask for the weights."""
        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """With routing off, a search with several scorers asks this of each."""
        return True


log_loss_scorer = _LogLossScorer()


def _label_weights(
    estimator: Any, X: Any, y: Any, sample_weight: Any
) -> tuple[np.ndarray, np.ndarray]:
    """The classes of y, which may be new to the estimator, and C."""
    check_rows(X, y, sample_weight)
    votes = np.ndim(y) == 2 and np.shape(y)[1] > 1
    return class_weights(y, sample_weight, estimator.classes_ if votes else None)
