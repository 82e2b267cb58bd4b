"""Find the sigmoids in a formula of the score, so that neither it nor its derivatives overflow.

As typed, log(1 + exp(z)) overflows, and its derivative exp(z)/(1 + exp(z)) is ∞/∞. Written as
−log σ(−z), it has the derivative σ(z), and both are safe at any score.
"""

from collections.abc import Callable

import numpy as np
import sympy as sp
from sympy.codegen.cfunctions import expm1, log1p
from sympy.codegen.numpy_nodes import logaddexp

from gbcore.symbolic.reading import P, Z, exact


class Sigmoid(sp.Function):
    """σ(u) = 1/(1 + exp(−u))."""

    is_positive = True

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return self * Sigmoid(-self.args[0])


class LogSigmoid(sp.Function):
    """log σ(u)."""

    is_negative = True

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return Sigmoid(-self.args[0])


class LogCosh(sp.Function):
    """log cosh u."""

    is_real = True

    @classmethod
    def eval(cls, u: sp.Expr) -> sp.Expr | None:
        return cls(-u) if u.could_extract_minus_sign() else None

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.tanh(self.args[0])


class OneMinusExp(sp.Function):
    """1 − exp(−u), which as typed rounds to 0 for a small u."""

    def _eval_is_positive(self) -> bool | None:
        return True if self.args[0].is_positive else None

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.exp(-self.args[0])


#: The four in NumPy, for `lambdify`.
IN_NUMPY: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Sigmoid": lambda u: 1 / (1 + np.exp(-np.maximum(u, -700))),
    "LogSigmoid": lambda u: -np.logaddexp(0, -u),
    "LogCosh": lambda u: np.logaddexp(u, -u) - np.log(2),
    "OneMinusExp": lambda u: -np.expm1(-u),
}


def with_sigmoids(formula: sp.Expr) -> sp.Expr:
    """The same function of z, with sigmoids in place of p and of sums of exponentials."""
    plain = exact(formula).xreplace({P: Sigmoid(Z)}).replace(log1p, lambda u: sp.log(1 + u))
    plain = plain.replace(expm1, lambda u: sp.exp(u) - 1)
    plain = plain.replace(sp.tanh, lambda u: 2 * Sigmoid(2 * u) - 1 if u.has(Z) else sp.tanh(u))
    plain = plain.replace(logaddexp, lambda a, b: sp.log(sp.exp(a) + sp.exp(b)))
    return sp.bottom_up(plain, _rewritten).rewrite([sp.sinh, sp.cosh], sp.exp)


def _rewritten(part: sp.Basic) -> sp.Basic:
    if not part.has(Z):
        return part
    if isinstance(part, sp.log):
        return _logarithm(part.args[0])
    if part.is_Pow and part.exp.has(Z):
        return sp.exp(part.exp * sp.log(part.base))
    if part.is_Pow and not (part.exp.is_Integer and part.exp > 0):
        return _cancelled(sp.expand_power_base(_as_product(part.base) ** part.exp, deep=False))
    if part.is_Add and len(part.args) == 2:  # c − c·σ(u) = c·σ(−u)
        c, rest = part.as_independent(Z)
        if c != 0 and isinstance(-rest / c, Sigmoid):
            return c * Sigmoid(-(-rest / c).args[0])
    return _cancelled(part) if part.is_Mul else part


def _logarithm(argument: sp.Expr) -> sp.Expr:
    if isinstance(argument, sp.cosh):
        return LogCosh(*argument.args)
    factors = sp.Mul.make_args(_as_product(argument))
    positive = [factor for factor in factors if factor.is_positive]
    logs = sp.expand_log(sp.log(sp.Mul(*positive)), factor=False)
    logs = logs.xreplace({sp.log(s): LogSigmoid(*s.args) for s in logs.atoms(Sigmoid)})
    return logs + sp.log(sp.Mul(*(factor for factor in factors if factor not in positive)))


def _as_product(total: sp.Expr) -> sp.Expr:
    """A sum of two positive terms, a + b, is a/σ(log a − log b), and c − c·t is c·(1 − t)."""
    if not (total.is_Add and total.has(sp.exp, Sigmoid)):
        return total
    constant, rest = total.as_independent(Z)
    if constant != 0 and (t := -rest / constant).is_positive and t.as_independent(Z)[0] == 1:
        u = _logarithm(t)
        return rest * OneMinusExp(u) if u.is_positive else constant * OneMinusExp(-u)
    terms = [term for term in (constant, *sp.Add.make_args(rest)) if term != 0]
    if len(terms) != 2 or not all(term.is_positive for term in terms):
        return total
    a, b = terms
    u = sp.expand_log(sp.log(a) - sp.log(b))
    shift, moving = u.as_independent(Z, as_Add=True)
    if shift.is_number and any(n.q > 10_000 for n in total.atoms(sp.Rational)):
        u = moving + exact(sp.Float(round(float(shift), 12)))  # SymPy makes exp(0.5) a decimal
    return total if any(log.has(Z) for log in u.atoms(sp.log)) else a / Sigmoid(u)


def _cancelled(product: sp.Expr) -> sp.Expr:
    """exp(u)·σ(−u) is σ(u), and so for their powers."""
    factors = sp.Mul.make_args(product)
    for power in (factor for factor in factors if isinstance(factor, sp.exp)):
        for base, n in (factor.as_base_exp() for factor in factors):
            if isinstance(base, Sigmoid):
                u = -base.args[0]
                k = power.args[0].diff(Z) / u.diff(Z)
                rest = sp.expand(power.args[0] - k * u)
                if k.is_number and (n * k).is_positive and not rest.has(Z):
                    return product / power * sp.exp(rest) * Sigmoid(u) ** k / base**k
    return product
