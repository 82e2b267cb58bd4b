"""The scikit-learn faces of `train_lightgbm` and `train_xgboost`."""

from typing import Any, Self

from sklearn.utils import Tags

from gbcore import bridge
from gbcore.estimator import Classifier, log_loss_scorer
from gbcore.losses import Loss

__all__ = ["LightGBMClassifier", "XGBoostClassifier", "log_loss_scorer"]


class _LibraryClassifier(Classifier):
    """Further keywords are the library's parameters, so a search can vary any of them."""

    library: str

    def __init__(
        self,
        loss: Loss | None = None,
        curvature: str | None = None,
        n_estimators: int = 100,
        early_stopping_rounds: int | None = None,
        **params: Any,
    ) -> None:
        self.loss = loss
        self.curvature = curvature
        self.n_estimators = n_estimators
        self.early_stopping_rounds = early_stopping_rounds
        self._params = params

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The named parameters, and the library's."""
        return super().get_params(deep) | self._params

    def set_params(self, **params: Any) -> Self:
        """Set named parameters, or any of the library's."""
        named = {key: params.pop(key) for key in super().get_params(False) if key in params}
        self.__dict__.update(named, _params=self._params | params)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _train(self, X: Any, y: Any, sample_weight: Any, eval_set: Any) -> Any:
        train, params = getattr(bridge, f"train_{self.library}"), dict(self._params)
        rounds, callbacks = params.pop("num_boost_round", None), params.pop("callbacks", ())
        return train(
            params,
            *(X, y, sample_weight, self.loss, self.curvature, rounds or self.n_estimators),
            eval_set,
            early_stopping_rounds=self.early_stopping_rounds,
            callbacks=callbacks,
        )


class LightGBMClassifier(_LibraryClassifier):
    """LightGBM on any `gbcore.Loss`. After `fit`, `booster_` is the bridge's `Model`."""

    library = "lightgbm"


class XGBoostClassifier(_LibraryClassifier):
    """XGBoost on any `gbcore.Loss`. After `fit`, `booster_` is the bridge's `Model`."""

    library = "xgboost"
