"""The data object that a library hands to a callback: the real one, or a stand-in."""

from functools import cached_property
from typing import Any

import numpy as np

from gbcore.bridge.diagnosis.tasks import Task
from gbcore.bridge.replay import installed_rule
from gbcore.data import Features

NAMES = {"lightgbm": "LightGBM", "xgboost": "XGBoost"}
#: Which releases use each softmax curvature, newest first. An installed library is measured.
RULES = {
    "lightgbm": {"friedman": "LightGBM"},
    "xgboost": {"residual": "XGBoost 3.5", "doubled": "XGBoost before 3.5"},
}
#: How the scikit-learn interface passes weights.
THIRD_PARAMETER = {
    "lightgbm": " LightGBM fills any third parameter with the weights, whatever its name.",
    "xgboost": " XGBoost passes weights only by the name `sample_weight`.",
}


class Library:
    """LightGBM or XGBoost, with the user's features."""

    def __init__(self, name: str, X: Any, stand_in: bool) -> None:
        self.name, self.X, self.stand_in = str(name).lower(), X, stand_in
        if self.name not in NAMES:
            raise ValueError(f'library must be "lightgbm" or "xgboost", not {name!r}')
        self.title = NAMES[self.name]
        self._datasets: dict[bool, Any] = {}

    def rules(self, task: Task) -> dict[str, str]:
        """The built-in curvature for such a task, and who uses it. Only the softmax has owners."""
        if task.n_scores == 1 or "friedman" not in task.loss.rules:
            return {"diagonal": ""}
        if self.stand_in:
            return RULES[self.name]
        return {installed_rule(self.name): f"the installed {self.title}"}

    @cached_property
    def matrix(self) -> Any:
        """The features as numbers."""
        if hasattr(self.X, "tocsr"):
            return self.X.tocsr().astype(np.float32)
        return Features.learn(self.X, counted=np.ones(len(self.X), dtype=bool))[1]

    def dataset(self, labels: np.ndarray, w: np.ndarray | None) -> Any:
        """A data object. There are two, since weights cannot be taken out of one again."""
        if (w is None) not in self._datasets:
            self._datasets[w is None] = self._new_dataset()
        data = self._datasets[w is None]
        data.set_label(labels)
        if w is not None:
            data.set_weight(w)
        return data

    def _new_dataset(self) -> Any:
        if self.stand_in:
            return Dataset(self.X) if self.name == "lightgbm" else DMatrix(self.matrix)
        if self.name == "xgboost":
            import xgboost

            return xgboost.DMatrix(self.matrix, nthread=1)
        import lightgbm

        data = lightgbm.Dataset(
            self.matrix, params={"verbosity": -1, "num_threads": 1}, free_raw_data=False
        )
        data.construct().data = self.X  # `get_data` returns the table as it was given
        return data


class _Fields:
    """Labels and weights. Whatever is not set reads as `_unset`."""

    _unset: Any

    def __init__(self, X: Any) -> None:
        self._X, self._fields = X, dict[str, np.ndarray]()

    def _field(self, name: str) -> Any:
        return self._fields.get(name, self._unset)

    def set_label(self, label: np.ndarray) -> None:
        self._fields["label"] = label

    def set_weight(self, weight: np.ndarray) -> None:
        self._fields["weight"] = weight

    def get_label(self) -> np.ndarray:
        return self._field("label")

    def get_weight(self) -> Any:
        return self._field("weight")

    def get_group(self) -> Any:
        return self._unset

    def get_data(self) -> Any:
        return self._X


class Dataset(_Fields):
    """What a callback can read from a `lightgbm.Dataset`."""

    _unset = init_score = group = None
    label, weight = property(_Fields.get_label), property(_Fields.get_weight)
    data = property(_Fields.get_data)
    get_field = _Fields._field
    get_init_score = get_position = _Fields.get_group

    def num_data(self) -> int:
        return np.shape(self._X)[0]

    def num_feature(self) -> int:
        return np.shape(self._X)[1]


class DMatrix(_Fields):
    """What a callback can read from an `xgboost.DMatrix`."""

    _unset = np.empty(0, dtype=np.float32)
    get_float_info = _Fields._field
    get_base_margin = _Fields.get_group
    num_row, num_col = Dataset.num_data, Dataset.num_feature
