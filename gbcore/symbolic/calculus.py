"""Differentiate and evaluate a formula in z and y, which may have kinks."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from gbcore.symbolic.reading import Y, Z, text
from gbcore.symbolic.sigmoids import IN_NUMPY


def piecewise(formula: sp.Expr) -> sp.Expr:
    """The formula with its maxima, minima and steps of z written as Piecewise."""

    def pieces(part: sp.Expr) -> sp.Expr:
        if isinstance(part, sp.Heaviside):
            return sp.Piecewise((1, part.args[0] > 0), (0, True))
        if len(part.args) == 2 and formula.has(gap := sp.Abs(part.args[0] - part.args[1])):
            # Two kinks that may cancel, as in max(z, 0) + log(1 + exp(−|z|)), must be split alike.
            return (sp.Add(*part.args) + (gap if isinstance(part, sp.Max) else -gap)) / 2
        beats = sp.Ge if isinstance(part, sp.Max) else sp.Le
        *firsts, last = part.args
        rivals = [part.args[i + 1 :] for i in range(len(firsts))]
        wins = [
            sp.And(*(beats(a - b, 0) for b in bs)) for a, bs in zip(firsts, rivals, strict=True)
        ]
        return sp.Piecewise(*zip(firsts, wins, strict=True), (last, True))

    kinds = (sp.Max, sp.Min, sp.Heaviside)
    return formula.replace(lambda part: isinstance(part, kinds) and part.has(Z), pieces)


def with_safe_logs(value: sp.Expr, gradient: sp.Expr) -> sp.Expr:
    """The loss with 0·log 0 = 0 in a term that the scores do not touch, as a deviance has."""
    logs = [log for log in value.atoms(sp.log) if log.free_symbols == {Y} and not gradient.has(log)]
    return value.xreplace({log: sp.log(sp.Max(*log.args, 1e-300)) for log in logs})


def differentiate(formula: sp.Expr) -> sp.Expr:
    """The derivative in z, piece by piece: what happens at a kink itself is left out."""
    kinks = {kink: _Abs(*kink.args) for kink in formula.atoms(sp.Abs)}
    kinks |= {kink: _Sign(*kink.args) for kink in formula.atoms(sp.sign)}
    slope = formula.xreplace(kinks).diff(Z).replace(_Abs, sp.Abs).replace(_Sign, sp.sign)
    return without_squared_signs(slope.replace(sp.DiracDelta, lambda *_: sp.S.Zero))


def without_squared_signs(formula: sp.Expr) -> sp.Expr:
    """sign(u)² is 1, which is also its limit at u = 0."""
    return formula.xreplace({sign**2: sp.S.One for sign in formula.atoms(sp.sign)})


class _Abs(sp.Function):
    """|u| of a real u. SymPy's own takes log(z) to be complex."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return _Sign(*self.args)


class _Sign(sp.Function):
    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.S.Zero


@lru_cache(maxsize=2048)
def compiled(formula: sp.Expr) -> Callable[[ArrayLike, ArrayLike], np.ndarray]:
    """A formula as a NumPy function of z and y."""
    known = (sp.Piecewise, sp.Abs, sp.sign, sp.Max, sp.Min, sp.floor, sp.ceiling)
    for call in formula.atoms(sp.Function):
        name = type(call).__name__
        if not (isinstance(call, known) or name in IN_NUMPY or hasattr(np, name)):
            hint = "" if call.has(Z) else "; a term without z can be left out"
            raise ValueError(f"NumPy cannot evaluate {call}{hint}")
    if formula.has(sp.I, sp.zoo, sp.nan):
        raise ValueError(f"{text(formula)} must be real and finite")
    function = sp.lambdify([Z, Y], formula, [IN_NUMPY, "numpy"], docstring_limit=0)

    def evaluate(z: ArrayLike, y: ArrayLike) -> np.ndarray:
        z, y = np.broadcast_arrays(np.asarray(z, dtype=float), np.asarray(y, dtype=float))
        with np.errstate(all="ignore"):  # a Piecewise also evaluates the pieces that it drops
            return function(z, y) + np.zeros(z.shape)

    return evaluate
