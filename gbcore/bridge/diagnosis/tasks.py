"""What a callback may be for, given its labels: a classifier in so many scores, or a regression."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gbcore.data import MAX_CLASSES, class_weights
from gbcore.data.checks import numbers
from gbcore.data.labels import in_columns, read_labels
from gbcore.data.reading import learned_classes
from gbcore.losses import Loss, SoftmaxCrossEntropy, checked_loss
from gbcore.objectives import Logistic, Ordinal

#: The losses that are expected of a classifier, unless the user names one.
LOGISTIC, SOFTMAX, ORDERED = Logistic(), SoftmaxCrossEntropy(), Ordinal()


@dataclass(frozen=True, eq=False)
class Task:
    """One way to read the user's data."""

    #: What the library would hold as labels.
    labels: np.ndarray
    w: np.ndarray
    n_scores: int = 1
    #: Each row's distribution over the classes; None in a regression.
    Y: np.ndarray | None = None
    #: The loss to compare with: a fitted `Loss`, a `ScoreLoss`, or None in a regression.
    loss: Any = None
    #: Whether the user named the loss.
    stated: bool = False
    #: Whether the labels could as well be three or more classes.
    many_classes: bool = False
    #: The numbers that became the labels 0, 1 and so on, if they were others.
    recoded: tuple[float, ...] = ()

    @property
    def usual(self) -> Loss | None:
        """The cross-entropy that has as many scores, if there is one."""
        if self.Y is None:
            return None
        K = self.Y.shape[1]
        return {K: SOFTMAX, K - 1: LOGISTIC if K == 2 else ORDERED}.get(self.n_scores)

    @property
    def weighted(self) -> bool:
        return not np.allclose(self.w, 1)

    @property
    def matrix_shape(self) -> tuple[int, int]:
        return len(self.w), self.n_scores

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the scores that a library passes."""
        return self.matrix_shape if self.n_scores > 1 else self.w.shape


def read_tasks(y: Any, sample_weight: Any, loss: Any, library: str) -> list[Task]:
    """The tasks that fit the labels and the loss, the likeliest first."""
    in_one_score = hasattr(loss, "curvature") and not isinstance(loss, Loss)  # a ScoreLoss
    stated, targets = loss is not None, _targets(y)
    if targets is not None and (in_one_score or not (stated or _may_be_classes(targets))):
        return [Task(targets, _weights(sample_weight, len(targets)), loss=loss, stated=stated)]
    if targets is not None and (targets % 1).any() and (abs(targets - 0.5) <= 0.5).all():
        y = np.column_stack([1 - targets, targets])  # the probabilities of the second class

    classes, votes, order = read_labels(y)
    learned_classes(votes.sum(axis=0))
    if order is not None and targets is None:  # an ordered category's codes are its indices
        classes, votes = np.array(order), in_columns(votes, classes, np.array(order))
    totals = votes.sum(axis=1)
    Y = votes / np.where(totals > 0, totals, 1)[:, None]
    w = _weights(sample_weight, len(Y)) * totals
    indices = Y @ np.arange(len(classes))
    if in_one_score:
        return [Task(indices, w, loss=loss, stated=True)]

    tasks = []
    if len(classes) == 2:
        fitted = checked_loss(loss or LOGISTIC).fitted(classes, Y, order)
        tasks = _codings(Task(indices, w, 1, Y, fitted, stated), classes, targets)
        if stated and fitted.n_scores(2) == 1:
            return tasks
    elif not stated:
        tasks = [Task(indices if targets is None else targets, w, many_classes=True)]

    if targets is not None and classes[0] == 0 and classes[-1] < len(classes) + 20:
        every = np.arange(int(classes[-1]) + 1)  # as in the libraries, labels may skip a class
        classes, Y, order = every, in_columns(Y, classes, every), None
    fitted = checked_loss(loss).fitted(classes, Y, order)
    labels = Y if library == "xgboost" and (Y % 1).any() else Y.argmax(axis=1)
    n_scores = fitted.n_scores(len(classes))
    several = _codings(Task(labels, w, n_scores, Y, fitted, stated), classes, targets)
    if votes.shape[1] == 2 or stated:
        return [*tasks, *several]
    ordered = [replace(task, n_scores=len(classes) - 1, loss=ORDERED) for task in several]
    return [*several, *tasks, *ordered]


def _codings(task: Task, classes: np.ndarray, targets: np.ndarray | None) -> list[Task]:
    """Numbers such as −1 and 1, or 1 to 5, may be meant as class indices or as they are."""
    if targets is None or np.array_equal(classes, range(len(classes))):
        return [task]
    return [replace(task, recoded=tuple(classes)), replace(task, labels=targets)]


def _targets(y: Any) -> np.ndarray | None:
    """y as a vector of numbers, if it is one."""
    try:
        targets = numbers(y, "y").astype(float)
    except ValueError:
        return None
    if targets.shape[1:] not in [(), (1,)] or not targets.ndim:
        return None
    if not np.isfinite(targets).all():
        raise ValueError("y has missing or infinite values")
    return targets.ravel()


def _may_be_classes(targets: np.ndarray) -> bool:
    """Whole numbers: a few, or a run without gaps."""
    count = len(np.unique(targets))
    return not (targets % 1).any() and count <= (MAX_CLASSES if np.ptp(targets) < count else 100)


def _weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    return class_weights(np.zeros(n_rows), sample_weight)[1].ravel()
