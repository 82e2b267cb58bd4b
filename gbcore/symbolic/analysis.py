"""A formula in z and y: its derivatives by SymPy, and its character by trying it on numbers."""

from functools import lru_cache

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from gbcore.symbolic.calculus import compiled, differentiate, piecewise, with_safe_logs
from gbcore.symbolic.reading import P, Y, Z, text
from gbcore.symbolic.sigmoids import Sigmoid, with_sigmoids

#: The largest exponent in printed code. The libraries' float32 holds exp(40) and its square.
CAP = 40
#: A loss that saturates cannot be trained from a start that is so far from 0.
FAR = 10
MINIMUM, CLIP = (sp.Function(name, real=True) for name in ("minimum", "clip"))

_TARGETS = np.array([-3, -1, 0, 0.3, 1, 2, 7, 40])
_SCORES = np.linspace(-30, 30, 601)[:, None] + 0.0123  # clear of the usual kinks
_RESIDUALS = np.sort(np.outer([-1, 1], np.geomspace(1.23e-3, 1e9, 200)).ravel())[:, None]


class Analysis:
    """What must be known of a loss to train with it. Raises ValueError for a faulty one."""

    def __init__(self, formula: sp.Expr) -> None:
        self.name = text(formula)
        if not formula.has(Z, P):
            raise ValueError(f"{self.name} does not depend on the score z")
        self.value = piecewise(with_sigmoids(formula))
        self.gradient = differentiate(self.value)
        self.hessian = differentiate(self.gradient)
        self.value = with_safe_logs(self.value, self.gradient)
        if self.hessian.has(sp.Derivative):
            raise ValueError(f"{self.name} has a function that cannot be differentiated twice")
        if not self.gradient.has(Y):
            raise ValueError(
                f"the gradient of {self.name}, {text(self.gradient)}, does not depend on the "
                "target y, so nothing can be learned"
            )

        g = self.gradient
        #: Whether the gradient is linear in y, so that the best score depends on y's mean alone.
        self.is_linear = g.is_polynomial(Y) and not g.has(sp.Piecewise) and g.diff(Y, 2) == 0
        #: Scores are clipped to these formulas in y, beyond which the loss cannot be computed.
        self.low, self.high = _lowest_score(self.value), sp.oo
        #: Some targets for which the loss has a floor, as counts have under Poisson's.
        self.targets = self._targets()
        at_zero, at_one = (self.at(g, [-1, 0, 1], label) for label in (0, 1))
        if formula.has(P) and (at_zero < 0).all() and (at_one > 0).all():
            raise ValueError(f"{self.name} pushes p away from the label: is a minus sign missing?")

        #: The target for which a score is the best, as a function of the score, or None.
        self.best_target = best = self._best_target(formula)
        #: Whether the loss is lowest at z = y, or at a fixed distance from it as a smoothed
        #: quantile loss is, so that the score is on the target's scale.
        self.lowest_at_target = best == Z or not sp.expand_mul(g.subs(Z, Z + Y)).has(Y)
        middle = Y if self.lowest_at_target else sp.S.Zero
        self.low = self.low if self._defined_at(-700) else middle - 30
        self.high = self.high if self._defined_at(700) else middle + 30
        self.link = self._link(formula) if best is None else best
        self._judge_curvature()

    def at(self, formula: sp.Expr, z: ArrayLike, y: ArrayLike) -> np.ndarray:
        """The loss or one of its derivatives, at scores within the limits."""
        low, high = (compiled(limit)(0, y) for limit in (self.low, self.high))
        return compiled(formula)(np.clip(np.asarray(z, dtype=float), low, high), y)

    @property
    def has_many_minima(self) -> bool:
        """Whether each cluster of targets may have a minimum of its own."""
        return self.lowest_at_target and not self.convex

    @property
    def saturates(self) -> bool:
        """Whether the gradient of a classifier's loss dies out on both sides, as Brier's does."""
        ends, middle = (self.at(self.gradient, z, [[0], [1]]) for z in ([-200, 200], [-0.5, 0.5]))
        return not self.lowest_at_target and bool(abs(ends).max() < 1e-3 * abs(middle).max())

    def _targets(self) -> np.ndarray:
        z = np.linspace(-3, 3, 60)[:, None]
        defined = ~np.isnan(self.at(self.value, z, _TARGETS)).any(axis=0)
        defined &= np.isfinite(self.at(self.gradient, z, _TARGETS)).all(axis=0)
        if not defined.any():
            raise ValueError(
                f"{self.name} must be real and finite at every score, since a tree can step "
                "anywhere: write a positive quantity as exp(z), and a probability as p"
            )
        near, far = (self.at(self.value, [[-z], [z]], _TARGETS) for z in (1e7, 1e8))
        slopes = self.at(self.gradient, [[-200], [200]], _TARGETS) * [[-1], [1]]
        # NaN or −∞ may come of rounding, as in log(1 − exp(−exp(z))), so there the slope decides.
        falls = np.where(far > -np.inf, far < near - 1e-3, slopes < -1e-3)
        targets = _TARGETS[defined & ~falls.any(axis=0)]
        if not targets.any():
            raise ValueError(f"{self.name} falls without end: is a minus sign missing?")
        return targets

    def _defined_at(self, z: float) -> bool:
        """Whether nothing rounds to 0/0 there, as a ratio of two sigmoids may."""
        y = self.targets[np.abs(self.targets) <= 2]
        derivatives = (self.gradient, self.hessian)
        capped = (each.replace(sp.exp, lambda u: sp.exp(MINIMUM(u, CAP))) for each in derivatives)
        return all(np.isfinite(self.at(each, z, y)).all() for each in capped)

    def _best_target(self, formula: sp.Expr) -> sp.Expr | None:
        """The function of z that gives the target for which z is the best score, if one does."""
        parts = [sign * part for part in _parts(self.value) + _parts(formula) for sign in (1, -1)]
        z = np.array([0.4, 1.3, 2.1])
        usual = [Z, sp.exp(Z), Sigmoid(Z), sp.exp(Z) - 1]
        for link in dict.fromkeys([*usual, *parts]):
            y = compiled(link)(z, 0)
            below, above = (self.at(self.gradient, z + step, y) for step in (-1e-6, 1e-6))
            if (below <= 0).all() and (above >= 0).all():
                return link
            if link in usual and (below > 0).all() and (above < 0).all():
                raise ValueError(f"{self.name} is highest at the target: is a minus sign missing?")
        return None

    def _link(self, formula: sp.Expr) -> sp.Expr:
        """p, a probability that the label 1 pushes up without end, the mean, or the score."""
        if formula.has(P):
            return Sigmoid(Z)
        logits = {u.args[0] for u in self.gradient.subs(Y, 1).atoms(Sigmoid)}
        rising = [u for u in logits if u.diff(Z).is_positive] or [-u for u in logits]
        chances = [f for f in _parts(formula) if np.allclose(compiled(f)([-50, 50], 0), [0, 1])]
        slopes = self.at(self.gradient, [-3, 0, 3, 10], 1)
        if (len(rising) == 1 or chances) and slopes[0] < 0 and (slopes <= 0).all():
            return Sigmoid(rising[0]) if len(rising) == 1 else min(chances, key=sp.count_ops)
        has_mean = self.is_linear and not self.lowest_at_target
        return -self.gradient.subs(Y, 0) / self.gradient.diff(Y) if has_mean else Z

    def _judge_curvature(self) -> None:
        y, small = self.targets, self.targets.clip(-2, 2)
        z = y + _RESIDUALS if self.lowest_at_target else _SCORES
        g, h = self.at(self.gradient, z, y), self.at(self.hessian, z, y)
        #: False for a loss such as |z − y|^1.5, whose second derivative is of no use.
        self.hessian_is_finite = bool(np.isfinite(self.at(self.hessian, small, small)).all())
        with np.errstate(all="ignore"):
            secant = np.abs(g) / np.maximum(np.abs(z - y), 1)
            drops = np.diff(g, axis=0) < -1e-6 * np.abs(g[1:]) - 1e-9  # at a kink, h misses it
            self.convex = not ((h < -1e-9 * secant).any() or drops.any())
            weak = h < secant / 4 if self.lowest_at_target else (h == 0) & (g != 0)
        if self.convex and self.hessian_is_finite and not weak.any():
            self.rule = "exact"
        else:
            self.rule = "secant" if self.lowest_at_target else "safe"


#: Compiled code stays out of the loss objects, which therefore pickle and compare as formulas.
analysis_of = lru_cache(maxsize=256)(Analysis)


def _parts(formula: sp.Expr) -> list[sp.Expr]:
    """The parts that depend on the score alone."""
    parts = (part for part in sp.preorder_traversal(formula) if isinstance(part, sp.Expr))
    return [with_sigmoids(part) for part in parts if part.free_symbols == {Z}]


def _lowest_score(formula: sp.Expr) -> sp.Expr:
    """Just above the score at which a logarithm such as log(z + 1) ends."""
    arguments = [log.args[0] for log in formula.atoms(sp.log) if log.free_symbols == {Z}]
    lines = [u for u in arguments if u.diff(Z).is_number and u.diff(Z) > 0]
    return max((1e-6 - u.subs(Z, 0) / u.diff(Z) for u in lines), default=-sp.oo)
