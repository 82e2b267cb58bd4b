"""A formula loss's derivatives as a person would work them out: in named terms, and tidied.

The printed code and the workshop both show these. A formula here may hold constants, as dummies.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import sympy as sp
from sympy.core.relational import Relational

from gbcore.symbolic.calculus import differentiate, piecewise, without_squared_signs
from gbcore.symbolic.curve import PARTS, with_logs
from gbcore.symbolic.reading import Y, Z, exact
from gbcore.symbolic.sigmoids import LogCosh, LogSigmoid, Sigmoid, with_sigmoids
from gbcore.symbolic.tidy import signed, tidy

#: The residual, z − y.
R = sp.Symbol("r", real=True)


class Step(NamedTuple):
    """A derivative as the chain rule gives it, and at its shortest."""

    raw: sp.Expr
    tidy: sp.Expr


def _step(raw: sp.Expr, sums: dict[sp.Symbol, sp.Expr]) -> Step:
    return Step(signed(sp.powsimp(raw)), tidy(raw, sums))


class ScoreSteps:
    """The derivatives of a formula in z and y."""

    def __init__(self, formula: sp.Expr) -> None:
        value = piecewise(with_sigmoids(formula))
        self._taken = {symbol.name for symbol in value.free_symbols}
        #: What each name stands for, in terms of the names before it.
        self.terms: dict[sp.Symbol, sp.Expr] = {}
        #: The names that are sums of others, such as q = 1 − p.
        self.sums: dict[sp.Symbol, sp.Expr] = {}
        self._names: list[dict[sp.Expr, sp.Expr]] = []

        shifted = _in_residual(value)
        #: Whether the loss depends on z − y alone.
        self.is_of_the_residual = not shifted.has(Y)
        is_simpler = self.is_of_the_residual or sp.count_ops(shifted) < sp.count_ops(value)
        if is_simpler and R.name not in self._taken:
            self.terms[R] = Z - Y
        slope = differentiate(value)
        found = [value, slope, differentiate(slope)]
        self._name_sigmoids(self._parts(found, Sigmoid, LogSigmoid))
        while calls := self._parts(found, sp.exp):  # the innermost first
            self._name_exponentials([call for call in calls if not call.args[0].has(*calls)])
        self._name_repeats([self.named(each) for each in found])
        self.sums |= {name: term for name, term in self.terms.items() if term.is_Add and name != R}

        #: The derivative in z of each named term.
        self.rates: dict[sp.Symbol, sp.Expr] = {}
        for name, term in self.terms.items():
            self.rates[name] = tidy(self.named(self.slope(term)), self.sums)

        self.value = signed(self.named(value))
        self.gradient = _step(self.slope(self.value), self.sums)
        self.hessian = _step(self.slope(self.gradient.tidy), self.sums)

    def named(self, formula: sp.Expr) -> sp.Expr:
        """A formula in z and y, with each term that has a name replaced by it."""
        formula = _in_residual(formula) if R in self.terms else formula
        for names in self._names:
            formula = formula.xreplace(names)
        return formula

    def spelled_out(self, formula: sp.Expr) -> sp.Expr:
        """A formula in the named terms, back in z and y."""
        for name, term in reversed(self.terms.items()):
            formula = formula.xreplace({name: term})
        return formula

    def slope(self, formula: sp.Expr) -> sp.Expr:
        """The derivative in z of a formula in the named terms, by the chain rule."""
        moving = {name: sp.Function(name.name, real=True)(Z) for name in self.rates}
        rates = {moving[name].diff(Z): rate for name, rate in self.rates.items()}
        slope = differentiate(formula.xreplace(moving)).xreplace(rates)
        return without_squared_signs(slope.xreplace({f: name for name, f in moving.items()}))

    def _parts(self, formulas: list[sp.Expr], *kinds: type) -> list[sp.Expr]:
        parts = set().union(*(self.named(formula).atoms(*kinds) for formula in formulas))
        return [part for part in sp.ordered(parts) if part.has(Z, *self.terms)]

    def _define(self, names: str, term: sp.Expr, **assumptions: bool) -> sp.Symbol:
        """Give a term the first of `names` that is free, with a number if need be."""
        tries = (f"{name}{n if n > 1 else ''}" for n in count(1) for name in names.split())
        symbol = sp.Symbol(next(name for name in tries if name not in self._taken), **assumptions)
        self._taken.add(symbol.name)
        self.terms[symbol] = term
        return symbol

    def _name_sigmoids(self, calls: list[sp.Expr]) -> None:
        names = {}
        for u in dict.fromkeys(_rising(call.args[0]) for call in calls):
            p = names[Sigmoid(u)] = self._define("p", Sigmoid(u), positive=True)
            q = names[Sigmoid(-u)] = self._define("q", Sigmoid(-u), positive=True)
            self.sums[q] = 1 - p
            for name, log in [(f"log_{p}", LogSigmoid(u)), (f"log_{q}", LogSigmoid(-u))]:
                names[log] = self._define(name, log, negative=True)
        self._names.append(names)

    def _name_exponentials(self, calls: list[sp.Expr]) -> None:
        """One name serves exp(u) and its small whole powers."""
        names: dict[sp.Expr, sp.Expr] = {}
        for u in sorted((call.args[0] for call in calls), key=lambda u: abs(u.as_coeff_Mul()[0])):
            if sp.exp(u) not in names:
                u = Z if u == -Z else u
                name = self._define("mu" if u == Z else "a b", sp.exp(u), positive=True)
                powers = {call: call.args[0] / u for call in [sp.exp(u), *calls]}
                names |= {call: name**n for call, n in powers.items() if n in range(-3, 4)}
        self._names.append(names)

    def _name_repeats(self, formulas: list[sp.Expr]) -> None:
        """Name the calls that recur, and the longer sums that recur under a power or a log."""
        parts = [part for formula in formulas for part in sp.postorder_traversal(formula)]
        inner = {part.args[0] for part in parts if isinstance(part, sp.Pow | sp.log)}
        plain = (sp.Abs, sp.sign, sp.Piecewise, LogCosh)
        names: dict[sp.Expr, sp.Expr] = {}
        for part, times in sorted(Counter(parts).items(), key=lambda item: sp.count_ops(item[0])):
            is_call = isinstance(part, sp.Function) and not isinstance(part, plain)
            is_sum = part.is_Add and part in inner and sp.count_ops(part.xreplace(names)) > 1
            if times > 1 and (is_call or is_sum) and part.has(Z, *self.terms):
                term = part.xreplace(names)
                label = f"log_{term.args[0]}" if _is_log_of_a_name(term) else "u v"
                opposites = [1 - name for known, name in names.items() if known + part == 1]
                names[part] = opposites[0] if opposites else self._define(label, term, real=True)
        self._names.append(names)


def _is_log_of_a_name(term: sp.Expr) -> bool:
    return isinstance(term, sp.log) and term.args[0].is_Symbol


def _rising(u: sp.Expr) -> sp.Expr:
    """Of u and −u, the one that looks as if it rose with the score."""
    return -u if (u.diff(Z) + u.diff(R)).could_extract_minus_sign() else u


def _in_residual(formula: sp.Expr) -> sp.Expr:
    def against_zero(condition: Relational) -> Relational:
        left = sp.expand_mul(condition.lhs - condition.rhs)
        slope = left.diff(R)
        if not slope.is_number or slope == 0:
            return condition
        return (condition if slope > 0 else condition.reversed).func(R, R - left / slope)

    def opened(total: sp.Expr) -> sp.Expr:  # τ·(r + y) − τ·y
        return min(total, sp.expand_mul(total, deep=False), key=sp.count_ops)

    formula = formula.xreplace({Z: R + Y}).replace(lambda part: part.is_Add, opened)
    return formula.replace(lambda part: isinstance(part, Relational), against_zero)


class ProbabilitySteps:
    """The derivatives of a formula f in one probability p, as chapter 13 takes them."""

    def __init__(self, formula: sp.Expr) -> None:
        self.value = signed(with_logs(exact(formula)))
        #: ω = −p·f′(p), by which f weighs a row against cross-entropy.
        self.omega = _step_in_log_p(-self.value)
        #: p·ω′(p)
        self.slope = _step_in_log_p(self.omega.raw)


def _step_in_log_p(formula: sp.Expr) -> Step:
    p, q, log_p, log_q = PARTS
    rates = {p: p, q: -p, log_p: 1, log_q: -p / q}
    raw = sp.piecewise_fold(sp.Add(*(formula.diff(part) * rate for part, rate in rates.items())))
    return _step(raw, {q: 1 - p})


def needed(terms: dict[sp.Symbol, sp.Expr], formulas: Iterable[sp.Expr]) -> list[sp.Symbol]:
    """The named terms that the formulas use, directly or not, in the order of definition."""
    used = set().union(*(formula.free_symbols for formula in formulas))
    for name, term in reversed(terms.items()):
        used |= term.free_symbols if name in used else set()
    return [name for name in terms if name in used]
