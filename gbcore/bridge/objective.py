"""What the two libraries' objectives share: a loss, a curvature rule and weighted metrics."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gbcore.bridge.metrics import listed, measure
from gbcore.bridge.replay import installed_rule
from gbcore.curvature import check_rule, derivatives
from gbcore.data import MAX_CLASSES
from gbcore.losses import Loss, checked_loss
from gbcore.sums import blocks

#: So many scores, with their derivatives, fit the processor's cache.
CACHED_CELLS = 2**15


class Objective:
    """A loss as a library's callback. It holds no data, so it pickles and serves any fold."""

    library: str
    #: The bridge sets it. In a loop of your own, the scores and the labels tell it.
    n_classes: int | None = None
    #: The metrics as the library takes them: its `feval` or `custom_metric`.
    metric: Callable[..., Any]

    def __init__(
        self, loss: Loss | None = None, curvature: str | None = None, metrics: Any = ()
    ) -> None:
        self.loss = checked_loss(loss)
        if curvature is None:
            # The libraries' rules are for a softmax. "doubled" is XGBoost's earlier one.
            softmax = type(self.loss).probabilities is Loss.probabilities
            theirs = (installed_rule(self.library), "doubled") if softmax else ()
            curvature = next(r for r in (*theirs, *self.loss.rules) if r in self.loss.rules)
        if curvature == "full":
            raise ValueError(
                f'curvature="full" needs a K×K Hessian per row, but {self.library} takes one '
                "number per class: choose another rule, or use gbcore.train"
            )
        check_rule(self.loss, curvature)
        self.curvature = curvature
        self.metrics = listed(metrics)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.loss!r}, {self.curvature!r})"

    def derivatives(self, scores: np.ndarray, data: Any) -> tuple[np.ndarray, np.ndarray]:
        """g and h, shaped like the scores. Blocks that fit the cache take half the time."""
        z, C = self.read(scores, data)
        if z.size <= CACHED_CELLS:
            g, h = self._of_rows(z, C)
        else:
            g, h = np.empty_like(z), np.empty_like(z)
            for rows in blocks(len(z), z.shape[1], cells=CACHED_CELLS):
                g[rows], h[rows] = self._of_rows(z[rows], C[rows])
        return g.reshape(scores.shape), h.reshape(scores.shape)

    def _of_rows(self, z: np.ndarray, C: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return derivatives(self.loss, self.curvature, z, C)

    def read(self, scores: np.ndarray, data: Any) -> tuple[np.ndarray, np.ndarray]:
        """The scores as a matrix, and C, from a Dataset or a DMatrix."""
        if not hasattr(data, "get_label"):
            raise TypeError(
                f"{type(self).__name__} is for {self.library}.train. In scikit-learn use "
                f"bridge.{type(self).__name__.replace('Objective', 'Classifier')}(loss), which "
                "also supplies the starting score and the link"
            )
        scores = np.asfortranarray(scores.reshape(len(scores), -1))
        if hasattr(data, "C"):
            return scores, data.C
        labels, w = data.get_label().reshape(len(scores), -1), data.get_weight()
        Y = unpacked(labels, self.n_classes or self._count_classes(labels, scores.shape[1]))
        w = np.ones(len(Y)) if w is None or not w.size else w
        return scores, np.multiply(Y, w[:, None], order="F", dtype=scores.dtype)

    def _count_classes(self, labels: np.ndarray, n_scores: int) -> int:
        fitting = [K for K in range(2, MAX_CLASSES + 1) if self.loss.n_scores(K) == n_scores]
        if not fitting:
            raise ValueError('the objective needs params["num_class"], the number of scores')
        return int(np.clip(labels.max() + 1, fitting[0], fitting[-1]))

    def measured(self, scores: np.ndarray, C: np.ndarray) -> list[float]:
        """The value of each metric."""
        scores, C = scores.astype(float, copy=False), C.astype(float, copy=False)
        P = scores if self.metrics == ("loss",) else self.loss.probabilities(scores)
        return [
            self.loss.value(scores, C).sum() / C.sum() if m == "loss" else measure(m, P, C)
            for m in self.metrics
        ]


def unpacked(labels: np.ndarray, n_classes: int) -> np.ndarray:
    """Y from a library's labels: a column for each class, or for all but the first, or indices."""
    if labels.shape[1] >= n_classes:
        return labels[:, :n_classes]
    if labels.shape[1] == n_classes - 1 and 0 <= labels.min() <= labels.max() <= 1:
        return np.column_stack([np.maximum(1 - labels.sum(axis=1), 0), labels])
    Y = (np.arange(n_classes)[:, None] == labels[:, 0]).T
    if not Y.any(axis=1).all():
        raise ValueError(f"labels must be whole numbers from 0 to {n_classes - 1}")
    return Y
