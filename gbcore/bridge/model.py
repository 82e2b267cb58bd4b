"""A library's booster, with the user's labels and columns around it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from gbcore.data import Features
from gbcore.data.features import is_sparse
from gbcore.losses import Loss, SoftmaxCrossEntropy
from gbcore.sums import blocks


@dataclass(repr=False, eq=False)
class Model:
    """What `train_lightgbm` and `train_xgboost` return."""

    #: "lightgbm" or "xgboost".
    library: str
    #: The library's own booster. It holds the starting score and any link that the library has,
    #: and ends at the best round, so the library alone can save, load and serve it.
    booster: Any
    #: The labels, in the order of the probabilities' columns.
    classes: np.ndarray
    #: The columns that it was trained on.
    columns: Features
    #: The curvature rule that it was trained with.
    curvature: str
    #: Each metric on `eval_set`, after each round that was tried. The default metric is "loss".
    history: dict[str, list[float]]
    #: The loss whose `probabilities` is the link.
    link: Loss = SoftmaxCrossEntropy()  # noqa: RUF009 (it is frozen)
    #: The classes that the link gives, or None for all. The others have probability 0.
    scored: np.ndarray | None = None
    #: How XGBoost saw the zeros in training: see `with_zeros`.
    zero_is_missing: bool | None = None

    def __repr__(self) -> str:
        return f"<Model: {self.library}, {len(self.classes)} classes, {self.curvature} curvature>"

    @property
    def scored_classes(self) -> np.ndarray:
        """Which classes the link gives."""
        return np.ones(len(self.classes), bool) if self.scored is None else self.scored

    @property
    def feature_importances(self) -> np.ndarray:
        """Each feature's share of the gain of all splits."""
        booster = self.booster
        if self.library == "lightgbm":
            gains = booster.feature_importance("gain")
        else:
            names = booster.feature_names or [f"f{j}" for j in range(booster.num_features())]
            by_name = booster.get_score(importance_type="total_gain")
            gains = np.array([by_name.get(name, 0.0) for name in names])
        return gains / (gains.sum() or 1)

    def trained(self, booster: Any, log: dict[str, Any]) -> "Model":
        """This model with a booster, and the library's log of its metrics."""
        history = {name: list(map(float, values)) for name, values in log.get("valid", {}).items()}
        return replace(self, booster=booster, history=history)

    def _scores(self, X: Any) -> Iterator[np.ndarray]:
        """Block by block, so that neither a dense copy nor all the scores need fit in memory."""
        X = self.columns.read(X)
        X = csr_matrix(X) if is_sparse(X) else X
        made_dense = is_sparse(X) and self.zero_is_missing is False
        for rows in blocks(X.shape[0], len(self.classes) + made_dense * X.shape[1], cells=2**22):
            part = with_zeros(X[rows], self.zero_is_missing)
            yield self._raw(part).reshape(part.shape[0], -1)

    def _raw(self, X: Any) -> np.ndarray:
        """Both libraries take the codes of training in place of a category's levels."""
        if self.library == "lightgbm":
            return self.booster.predict(X, raw_score=True)
        from xgboost import DMatrix

        matrix = DMatrix(X, feature_types=self.booster.feature_types, enable_categorical=True)
        return self.booster.predict(matrix, output_margin=True, validate_features=False)

    def _probabilities(self, scores: np.ndarray) -> np.ndarray:
        P = np.zeros((len(scores), len(self.classes)))
        P[:, self.scored_classes] = self.link.probabilities(scores.astype(float))
        return P

    def predict_scores(self, X: Any) -> np.ndarray:
        """The raw scores z, with the starting score: a column for each score of the loss."""
        return np.concatenate(list(self._scores(X)))

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities, (rows, classes)."""
        return np.concatenate([self._probabilities(scores) for scores in self._scores(X)])

    def predict(self, X: Any) -> np.ndarray:
        """The most probable label of each row."""
        best = [self._probabilities(scores).argmax(axis=1) for scores in self._scores(X)]
        return self.classes[np.concatenate(best)]


def with_zeros(X: Any, missing: bool | None) -> Any:
    """X, so that the library sees its zeros as missing, or as values; None leaves them alone.

    To XGBoost the zeros of a sparse matrix are missing, and those of a dense one are not. One
    table gets one answer if it is always stored the way that the training table was.
    """
    if missing:
        X = csr_matrix(X, copy=True)
        X.eliminate_zeros()
    if not is_sparse(X):
        return X
    return X.toarray() if missing is False else csr_matrix(X)
