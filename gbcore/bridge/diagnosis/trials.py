"""The scores and weights at which a callback is tried, and what a loss says it should return."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from gbcore.bridge.diagnosis.probe import Call, Results
from gbcore.curvature import residuals
from gbcore.data.verification import finite_difference, gradient_mismatch, is_supplied
from gbcore.losses import Loss

#: Wide enough for float32, and for derivatives taken by finite differences.
TOLERANCE = 1e-3
#: A callback gets all rows, since it may hold data of its own, but only so many are judged.
JUDGED_ROWS = 2000

#: From the judged rows' scores to an array of the same shape.
Function = Callable[[np.ndarray], np.ndarray]


class Reference(NamedTuple):
    """A loss at the trial scores, for rows of weight 1."""

    g: np.ndarray
    #: The slope of g.
    h: np.ndarray
    #: Curvatures that the loss offers in place of h, under the rule that they count as.
    others: dict[str, np.ndarray]
    #: What is wrong with the loss itself, if it is a user's own.
    flaw: str | None = None


class Trials:
    """`z`, and all that is computed from it, is (trials, judged rows, scores)."""

    def __init__(self, call: Call) -> None:
        self.call, self.task = call, call.task
        task, rng = self.task, np.random.default_rng(0)
        counted = np.flatnonzero(task.w)
        labels = task.labels[:, None] if task.Y is None else task.Y
        one_per_class = counted[labels[counted].argmax(axis=0)]
        self.rows = np.union1d(rng.permutation(counted)[:JUDGED_ROWS], one_per_class)
        #: Equal weights cannot show whether each row gets its own, so trial ones replace them.
        self.invented = bool(np.ptp(task.w[self.rows]) <= 0.1 * task.w[self.rows].max())
        self.w = rng.uniform(0.5, 3, len(task.w)) if self.invented else task.w
        #: The judged rows' distributions over the classes, or their targets as a column.
        self.Y = labels[self.rows].astype(np.float32 if task.Y is None else float).astype(float)
        #: The weights to call it with: none, unless it fails without.
        self.needed: np.ndarray | None = None
        #: The results that carry weights even so. `at` takes those out.
        self.carrying: set[str] = set()
        #: Whether a score is in the units of the targets, rather than a logit or a logarithm.
        self.in_target_units = task.Y is None and self._turns_at_the_targets()
        draws = [self._scores(rng) for _ in range(1 + 60 // len(counted))]  # more for few rows
        self.z = np.concatenate(draws).astype(np.float32).astype(float)

    def _scores(self, rng: np.random.Generator) -> list[np.ndarray]:
        y, noise = self.Y, rng.normal(size=(3, len(self.Y), self.task.n_scores))
        if self.task.Y is not None:  # mild, strong and confidently wrong
            uphill = np.sign(self._of_loss(self.task.loss.gradient)(0 * noise[2]))
            return [noise[0], 2.5 * noise[1], noise[2] + 3 * uphill]
        if not self.in_target_units:
            return [np.log(np.abs(y).mean() or 1) + z for z in (noise[0], noise[1], 2 * noise[2])]
        # Near and far, but within the range of the targets, where any loss is defined.
        others = partial(rng.uniform, y.min(), y.max() + (not np.ptp(y)), y.shape)
        return [
            y + (others() - y) * rng.uniform(least, 1, y.shape) ** 2 for least in (0.02, 0.1, 0.9)
        ]

    def _turns_at_the_targets(self) -> bool:
        y, loss = self.Y, self.task.loss
        if not loss and self.call.readings[0] is None:
            return False
        g = partial(loss.gradient, y=y) if loss else lambda z: self.at(z, self.call.w)["gradient"]
        nudge = 0.1 * np.abs(y) + 1e-3 * np.ptp(y)
        turn = np.sign(g(y - nudge)) * np.sign(g(y + nudge))
        return bool((turn < 0).sum() > (turn > 0).sum())

    def at(self, z: np.ndarray, w: np.ndarray | None) -> Results:
        """The callback's results for the judged rows. The others repeat their scores."""
        scores = np.resize(z, self.task.matrix_shape)
        scores[self.rows] = z
        results = {name: values[self.rows] for name, values in self.call(scores, w).items()}
        return results | {name: self.per_unit(results[name]) for name in self.carrying}

    def per_unit(self, values: np.ndarray) -> np.ndarray:
        return values / self.w[self.rows, None]

    def gradient(self, z: np.ndarray) -> np.ndarray:
        """The callback's gradient as if every row had weight 1."""
        return self.at(z, self.needed)["gradient"]

    def each(self, f: Function) -> np.ndarray:
        return np.array([f(z) for z in self.z])

    def along(self, f: Function, z: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """The derivative of f in a direction, by steps long enough for float32."""
        step = np.full_like(z, 1 / 64)
        if self.in_target_units:
            step = np.maximum(np.abs(z - self.Y) / 256, 1e-4 * np.abs(z))
        return finite_difference(lambda t: f(z + t * step * direction), 0.0, 1) / step

    def slope(self, f: Function) -> np.ndarray:
        """The derivative of each column of f in its own score."""
        axes = list(enumerate(np.eye(self.task.n_scores)))
        return self.each(lambda z: np.column_stack([self.along(f, z, e)[:, k] for k, e in axes]))

    def _of_loss(self, method: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Function:
        """A derivative of the task's `Loss`, as a function of the callback's scores."""
        return lambda z: method(self._padded(z), self.Y)[:, -self.task.n_scores :]

    def _padded(self, z: np.ndarray) -> np.ndarray:
        """One score for a loss of two is their difference: the first stays at 0."""
        fixed = self.task.loss.n_scores(self.Y.shape[1]) - self.task.n_scores
        return np.pad(z, [(0, 0), (fixed, 0)])

    def reference(self) -> Reference | None:
        """The task's loss. A user's `Loss` is trusted for its value alone."""
        loss, Y = self.task.loss, self.Y
        if loss is None:
            return None
        if not isinstance(loss, Loss):
            z = np.where(self.z == Y, np.nan, self.z)  # at a kink, either side's slope is right
            return Reference(
                loss.gradient(z, Y), loss.hessian(z, Y), {"diagonal": loss.curvature(z, Y)}
            )
        trusted, g = is_supplied(loss), self._of_loss(loss.gradient)
        if flaw := None if trusted else gradient_mismatch(loss, self._padded(self.z[0]), Y):
            g = self._of_loss(lambda z, C: finite_difference(lambda z: loss.value(z, C), z))
        h = self.each(self._of_loss(loss.hessian_diagonal)) if trusted else self.slope(g)
        residual = self._of_loss(lambda z, C: residuals(loss, z, C, loss.gradient(z, C)))
        others = {"residual": self.each(residual)} if "residual" in loss.rules else {}
        return Reference(self.each(g), h, others, flaw)


def ratio(values: np.ndarray, reference: np.ndarray, rough: bool = False) -> float | None:
    """The c with values = c·reference where both are finite: exactly 1 if near 1, None if none.

    A `rough` comparison allows for floors, and for slopes that were measured across a kink.
    """
    known = np.isfinite(values) & np.isfinite(reference)
    x, y = values[known], reference[known]
    if not y.any():
        return None if x.any() or not x.size else 1.0
    largest = np.abs(np.where(known, reference, 0)).max(axis=-1)
    typical = np.quantile(largest[largest > 0], 0.75, method="lower")
    large = np.abs(y) >= typical / 2
    c = float(np.median(x[large] / y[large]))
    c = 1.0 if abs(c - 1) <= TOLERANCE else c
    allowed = TOLERANCE * abs(c) * ((20 if rough else 1) * np.abs(y) + typical)
    return c if (np.abs(x - c * y) <= allowed).mean() >= (0.95 if rough else 1) else None
