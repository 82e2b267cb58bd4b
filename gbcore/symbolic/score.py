"""A loss from a SymPy formula in one raw score z and a target y."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from gbcore.symbolic.analysis import FAR, Analysis, analysis_of
from gbcore.symbolic.calculus import compiled
from gbcore.symbolic.reading import P, Y, Z, read, text
from gbcore.symbolic.sigmoids import with_sigmoids

#: Added to a stand-in, so that no leaf is 0/0.
FLOOR = 1e-16

NOTES = {
    "exact": "The curvature is the true second derivative, which is positive wherever the "
    "gradient is not 0.",
    "safe": "The second derivative is zero or negative in places, so the safe curvature "
    "max(|h|, |g|) stands in for it. A step then starts downhill, and is at most 1 long.",
    "secant": "The second derivative is zero, negative or tiny in places, so the secant "
    "|g| / |z - y| stands in wherever it is larger. It steps a row to its target. A residual "
    "counts as at least a quarter of the spread of y.",
    "given": "The curvature is the stand-in that was given, not the second derivative.",
}


@dataclass(frozen=True, repr=False)
class ScoreLoss:
    """The loss of one row with the raw score ``z`` and the target ``y``.

    Poisson's is ``ScoreLoss(exp(z) - y*z)``. A formula without ``z`` may use ``p``, the sigmoid
    of the score. ``Piecewise``, ``Abs``, ``Max`` and ``Min`` are differentiated piece by piece.
    It serves `objective_source` and `bridge.check_objective`; `gbcore.train` does not take it.
    Its methods work element by element, in float64 and without weights.

    Args:
        formula: The loss.
        stand_in: A formula to train with in place of the second derivative. Without one, a
            second derivative that is unsafe is replaced: `note` says by what.
        prediction: What a score predicts, such as ``exp(z)``. Without one, it is worked out.
    """

    formula: sp.Expr
    _: KW_ONLY
    stand_in: sp.Expr | None = None
    prediction: sp.Expr | None = None

    def __post_init__(self) -> None:
        for name, symbols in [("formula", (Z, Y)), ("stand_in", (Z, Y)), ("prediction", (Z,))]:
            if name == "formula" or getattr(self, name) is not None:
                object.__setattr__(self, name, _read(getattr(self, name), symbols))
        analysis_of(self.formula)  # a faulty formula fails here

    def __repr__(self) -> str:
        options = {"stand_in": self.stand_in, "prediction": self.prediction}
        given = "".join(f", {name}={text(f)}" for name, f in options.items() if f is not None)
        return f"ScoreLoss({text(self.formula)}{given})"

    @property
    def analysis(self) -> Analysis:
        """The derivatives as formulas, and what was found out about them."""
        return analysis_of(self.formula)

    @property
    def convex(self) -> bool:
        """False if the second derivative can be negative."""
        return self.analysis.convex

    @property
    def rule(self) -> str:
        """What `curvature` is: "exact", "safe", "secant" or "given"."""
        return self.analysis.rule if self.stand_in is None else "given"

    @property
    def note(self) -> str:
        """The rule and its reason, in words."""
        return NOTES[self.rule]

    @property
    def inverse_link(self) -> sp.Expr:
        """The formula of `predict`."""
        return self.analysis.link if self.prediction is None else with_sigmoids(self.prediction)

    def value(self, z: ArrayLike, y: ArrayLike) -> np.ndarray:
        """The loss."""
        return self.analysis.at(self.analysis.value, z, y)

    def gradient(self, z: ArrayLike, y: ArrayLike) -> np.ndarray:
        """The first derivative in z."""
        return self.analysis.at(self.analysis.gradient, z, y)

    def hessian(self, z: ArrayLike, y: ArrayLike) -> np.ndarray:
        """The true second derivative, which may be zero or negative."""
        return self.analysis.at(self.analysis.hessian, z, y)

    def curvature(self, z: ArrayLike, y: ArrayLike) -> np.ndarray:
        """What to train with. The secant depends on the spread of y, so pass all rows at once."""
        if self.stand_in is not None:
            return self.analysis.at(with_sigmoids(self.stand_in), z, y)
        g, h = self.gradient(z, y), self.hessian(z, y)
        if self.rule == "exact":
            return h
        h = h if self.analysis.hessian_is_finite else 0 * g
        if self.rule == "safe":
            return np.maximum(np.abs(h), np.abs(g)) + FLOOR
        y = np.asarray(y, dtype=float)
        spread = np.mean(np.abs(y - y.mean())) or 1.0
        return np.maximum(h, np.abs(g) / np.maximum(np.abs(z - y), spread / 4)) + FLOOR

    def predict(self, z: ArrayLike) -> np.ndarray:
        """What the scores predict: a mean, a probability, or else the scores themselves."""
        return compiled(self.inverse_link)(z, 0)

    def start(self, y: ArrayLike, weight: Any = None) -> float:
        """The constant score with the lowest weighted loss, or 0 if all gradients die there."""
        y = np.asarray(y, dtype=float)
        if self.analysis.has_many_minima:
            scores = np.quantile(y, np.linspace(0, 1, 101))
            return float(min(scores, key=lambda z: np.average(self.value(z, y), weights=weight)))
        high = 40 + (0.0 if self.analysis.best_target == sp.exp(Z) else np.abs(y).max())
        low = -high
        for _ in range(60):
            z = (low + high) / 2
            falling = np.average(self.gradient(z, y), weights=weight) < 0
            low, high = (z, high) if falling else (low, z)
        return 0.0 if self.analysis.saturates and abs(z) > FAR else float(z)


def _read(formula: Any, symbols: tuple[sp.Symbol, ...]) -> sp.Expr:
    # Beside z, a p is more likely a constant that was forgotten, such as Tweedie's power.
    has_z = "z" in map(str, getattr(formula, "free_symbols", ()))
    meaning = "z, the raw score" + (", and y, the target" if Y in symbols else "")
    return read(formula, *symbols, *([] if has_z else [P]), meaning=meaning)
