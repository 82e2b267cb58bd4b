"""Calling a user's objective as its library would, and finding out how it lays out its arrays."""

import inspect
import reprlib
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gbcore.bridge.diagnosis.libraries import Library
from gbcore.bridge.diagnosis.tasks import Task

#: A callback's "gradient" and "Hessian".
Results = dict[str, np.ndarray]
RESULTS = ("gradient", "Hessian")


#: How to hand over the scores so that a callback that misreads them sees what was meant: first
#: as the libraries do, then the other ways.
_MATRIX: list[Callable[[np.ndarray], np.ndarray]] = [
    lambda z: z,
    lambda z: z.T.reshape(z.shape),
    lambda z: z.ravel().reshape(z.shape, order="F"),
    lambda z: z.ravel(order="F"),
    lambda z: z.ravel(),
]
_VECTOR = [_MATRIX[-1], _MATRIX[0]]


class CallbackError(Exception):
    """The callback's own error, as `__cause__`. Nothing else is ever blamed on the callback."""

    @property
    def about_shapes(self) -> bool:
        words = ("shape", "dimension", "axis", "index", "indices", "length", "scalar", "unpack")
        return any(word in str(self.__cause__).lower() for word in words)

    def explain(self) -> str:
        """The error, and the innermost line of the callback's own file that led to it."""
        error = self.__cause__ or self
        stack = traceback.extract_tb(error.__traceback__)
        frames = [frame for frame in stack if frame.filename != stack[0].filename]  # that is ours
        own = [frame for frame in frames if frame.filename == frames[0].filename and frame.line]
        where = f" In line {own[-1].lineno}: `{own[-1].line}`" if own else ""
        return f"{type(error).__name__}: {str(error).strip().rstrip('.')}.{where}"


@dataclass(eq=False)
class Call:
    """A callback with its layout put right, so that its mathematics can be judged on its own."""

    callback: Callable[..., Any]
    library: Library
    task: Task
    #: Call it as the scikit-learn interface does.
    labels_first: bool
    #: The way to hand over the scores; 0 is the library's.
    handover: int
    #: Weights, or None, with which it is known to run.
    w: np.ndarray | None
    #: The results that came in a type which the library refuses, with that type's name.
    refused: dict[str, str] = field(default_factory=dict)
    #: Why it does not run at all.
    error: CallbackError | None = None

    def find_layout(self, z: np.ndarray) -> None:
        """Move the scores of some rows: the right layout is that in which the others stay still.

        For whatever the loss, a row's derivatives depend on that row's scores alone.
        """
        rng = np.random.default_rng(1)
        before = self._raw(z, self.w)
        self.shapes = [array.shape for array in before]
        fits = [[reading is not None for reading in self.read(array)] for array in before]
        for _ in range(8 if z.size < 200 else 1):  # few rows can stay still by luck
            moved = rng.permutation(len(z)) < len(z) / 2
            after = self._raw(z + moved[:, None] * rng.normal(size=z.shape), self.w)
            for fit, a, b in zip(fits, before, after, strict=True):
                for i, (old, new) in enumerate(zip(*map(self.read, (a, b)), strict=False)):
                    fit[i] = fit[i] and a.shape == b.shape and _still(old[~moved], new[~moved])
        #: For g and for h, the reading that fits: 0 is the library's, None means that none does.
        self.readings = [fit.index(True) if any(fit) else None for fit in fits]

    def __call__(self, z: np.ndarray, w: np.ndarray | None) -> Results:
        """g and h as (rows, scores), but for one whose layout was not found."""
        arrays = self._raw(z, w)
        results = {}
        for name, i, array, shape in zip(RESULTS, self.readings, arrays, self.shapes, strict=True):
            if i is None:
                continue
            if array.shape != shape:
                changed = ValueError(f"the shape of the {name} is {array.shape}, and was {shape}")
                raise CallbackError from changed
            results[name] = np.asarray(self.read(array)[i])
        return results

    @property
    def _lightgbm(self) -> bool:
        return self.library.name == "lightgbm"

    def _raw(self, z: np.ndarray, w: np.ndarray | None) -> list[np.ndarray]:
        """Every call gets fresh arrays, so edits in place do no harm."""
        scores = _handovers(self.task)[self.handover](z)
        scores = np.array(scores, float, order="F") if self._lightgbm else scores.astype("f", "C")
        labels = self.task.labels.astype(np.float32)
        args, options = self._arguments(scores, labels, None if w is None else w.astype(np.float32))
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                pair = self.callback(*args, **options)
            if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
                raise TypeError(f"it must return (grad, hess), not {reprlib.repr(pair)}")
            arrays = [np.array(each, dtype=float) for each in pair]
        except Exception as error:
            raise CallbackError from error
        for name, each, array in zip(RESULTS, pair, arrays, strict=True):
            listed = isinstance(each, list) or hasattr(each, "iloc")
            taken = self._lightgbm and self.task.n_scores == 1 and listed and array.ndim == 1
            if array.ndim and not (isinstance(each, np.ndarray) or taken):
                self.refused[name] = type(each).__name__
        return arrays

    def _arguments(
        self, scores: np.ndarray, labels: np.ndarray, w: np.ndarray | None
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        if self.labels_first:
            names = inspect.signature(self.callback).parameters
            if self._lightgbm:  # it counts the parameters: labels, scores, weights, groups
                return (labels, scores, w, None)[: max(len(names), 2)], {}
            weighs = w is not None and "sample_weight" in names
            return (labels, scores), {"sample_weight": w} if weighs else {}
        return (scores, self.library.dataset(labels, w)), {}

    def read(self, array: np.ndarray) -> list[np.ndarray | None]:
        """The library's reading of a returned array, or None; then others it may have meant."""
        shape = self.task.matrix_shape
        if array.size != np.prod(shape):
            return [None]
        by_row, by_class = array.ravel(), array.ravel(order="F")
        own = array.reshape(shape, order="F" if self._lightgbm else "C")
        taken = array.shape in (shape, (array.size,), (array.size, 1))
        return [
            own if taken or (self._lightgbm and shape[1] > 1) else None,
            by_row.reshape(shape),
            by_row.reshape(shape, order="F"),
            by_class.reshape(shape),
        ]


def _handovers(task: Task) -> list[Callable[[np.ndarray], np.ndarray]]:
    return _MATRIX if task.n_scores > 1 else _VECTOR


def _still(old: np.ndarray, new: np.ndarray) -> bool:
    both = np.isfinite(old) & np.isfinite(new)
    return bool(np.all(np.abs(old[both] - new[both]) <= 1e-3 * np.abs(old[both]).max(initial=0)))


def untangle(callback: Callable[..., Any], library: Library, task: Task) -> Call:
    """The first layout that explains the callback, or the best; one with an error if none runs."""
    first = next(iter(inspect.signature(callback).parameters), "")
    named_so = first in ("y", "y_true", "label", "labels", "target", "targets", "actual")
    uneven = 1 + np.arange(len(task.w)) % 2
    weights = [uneven, None] if task.weighted else [None, uneven]  # as in training, first
    z = np.random.default_rng(0).normal(size=task.matrix_shape)
    failed: dict[bool, Call] = {}
    for labels_first in (False, True):
        attempts = []
        for handover in range(len(_handovers(task))):
            for w in weights:
                call = Call(callback, library, task, labels_first, handover, w)
                try:
                    call.find_layout(z)
                except CallbackError as error:
                    failed.setdefault(labels_first, replace(call, error=error))
                    continue
                if None not in call.readings or task.n_scores == 1:
                    return call
                attempts.append(call)
                break
        if attempts:
            return min(attempts, key=lambda attempt: attempt.readings.count(None))
    return failed[named_so]
