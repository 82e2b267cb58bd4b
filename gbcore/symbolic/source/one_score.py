"""The code of a `ScoreLoss`."""

import re
from functools import lru_cache, partial
from typing import Any

import numpy as np
import sympy as sp

from gbcore.symbolic.analysis import CAP, CLIP, FAR, MINIMUM
from gbcore.symbolic.calculus import with_safe_logs
from gbcore.symbolic.reading import Y, Z
from gbcore.symbolic.score import FLOOR, ScoreLoss
from gbcore.symbolic.sigmoids import OneMinusExp, Sigmoid, with_sigmoids
from gbcore.symbolic.source.listing import Listing
from gbcore.symbolic.source.printer import as_typed, assignments, comment, statement
from gbcore.symbolic.steps import ScoreSteps, needed
from gbcore.symbolic.tidy import tidy

SIGMOID = '''def sigmoid(x):
    """1 / (1 + exp(-x)), without overflow."""
    return 1 / (1 + np.exp(-np.maximum(x, -700)))'''

BISECTION = """\
    high = 40 + np.abs(y).max()
    low = -high
    for _ in range(60):  # bisect for the score at which the gradients cancel
        z = (low + high) / 2
        grad, _ = derivatives(z, y)
        falling = np.average(grad, weights=weight) < 0
        low, high = (z, high) if falling else (low, z)"""

PERCENTILES = """\
    # The loss may have several minima, so try each percentile of y.
    scores = np.quantile(y, np.linspace(0, 1, 101))
    losses = [np.average(loss(z, y), weights=weight) for z in scores]
    return float(scores[np.argmin(losses)])"""

#: What XGBoost's own objectives use in float32. An exponent is always capped.
SOUND_IN_FLOAT32 = {"exp", "abs", "sign", "where", "minimum", "maximum", "clip", "full_like"}

OF_THE_MEAN = {Z: "mean", sp.exp(Z): "np.log(mean)", Sigmoid(Z): "np.log(mean / (1 - mean))"}


@lru_cache(maxsize=16)  # one serves both libraries and both interfaces
def listing(loss: ScoreLoss) -> Listing:
    steps = ScoreSteps(loss.formula)
    value = with_safe_logs(steps.value, loss.analysis.gradient)
    cap = _cap(loss, steps)
    bodies = (
        _body(loss, steps, {"return": value}, cap),
        _derivatives(loss, steps, cap),
        ["    y = np.asarray(y, dtype=float)", *_start(loss)],
        _link(loss, steps, cap),
    )
    has_sigmoid = any("sigmoid(" in line for body in bodies for line in body)
    helpers = [SIGMOID] if has_sigmoid else []
    return Listing(helpers, *bodies, _params(loss), _needs_float64(bodies[1]))


def _link(loss: ScoreLoss, steps: ScoreSteps, cap: int) -> list[str]:
    """One line if it is short, or else in named terms."""
    link = loss.inverse_link
    if sp.count_ops(link) <= 8 or loss.analysis.lowest_at_target:  # the term r would need y
        return statement("return", link)
    return _body(loss, steps, {"return": tidy(steps.named(link), steps.sums)}, cap)


def _needs_float64(derivatives: list[str]) -> bool:
    """Whether the lines hold a power, or a function that may magnify float32's rounding."""
    code = "\n".join(line.partition("#")[0] for line in derivatives)
    return "**" in code or not set(re.findall(r"(\w+)\(", code)) <= SOUND_IN_FLOAT32


def _derivatives(loss: ScoreLoss, steps: ScoreSteps, cap: int) -> list[str]:
    h = steps.hessian.tidy if loss.analysis.hessian_is_finite else sp.S.Zero
    if loss.stand_in is not None:
        h = with_sigmoids(loss.stand_in)
    results = {"grad =": steps.gradient.tidy}
    if h != 0 or loss.rule == "given":
        full = sp.Function("full_like")(sp.Symbol("grad"), h)
        results["hess ="] = full if h.is_number else h
    lines = _body(loss, steps, results, cap)
    if loss.rule != "exact":
        lines += comment(loss.note)
    if loss.rule == "safe":
        size = "np.abs(grad)" if h == 0 else "np.maximum(np.abs(hess), np.abs(grad))"
        lines.append(f"    hess = {size} + {FLOOR}")
    if loss.rule == "secant":
        lines += [
            "    spread = np.mean(np.abs(y - y.mean())) or 1.0",
            "    secant = np.abs(grad) / np.maximum(np.abs(z - y), spread / 4)",
            f"    hess = {'secant' if h == 0 else 'np.maximum(hess, secant)'} + {FLOOR}",
        ]
    return [*lines, "    return grad, hess"]


def _body(loss: ScoreLoss, steps: ScoreSteps, results: dict[str, sp.Expr], cap: int) -> list[str]:
    """The statements that compute `results`, after the named terms that they need."""
    ones = [u + steps.named(t.fdiff()) for u, t in steps.terms.items() if t.func == OneMinusExp]
    results = {target: f.xreplace(dict.fromkeys(ones, sp.S.One)) for target, f in results.items()}
    terms = {name: steps.terms[name] for name in needed(steps.terms, results.values())}
    formulas = [*terms.values(), *results.values()]
    for q, total in steps.sums.items():  # 1 − p saves an exponential, if no digits are missed
        if isinstance(terms.get(q), Sigmoid) and 1 - total in terms and _is_robust(q, formulas):
            terms[q] = total
    capped = _capped(terms, formulas, cap)
    notes = {str(name): "capped, or it overflows" for name in terms if capped[name] != terms[name]}
    terms, results = capped, _capped(results, formulas, cap)
    uses = sum(formula.count(name) for name in terms for formula in results.values())
    pieces = [piece for formula in formulas for piece in formula.atoms(sp.Piecewise)]
    if len(terms) == uses == 1 and not (notes or pieces):  # not worth a name
        results = {target: formula.xreplace(terms) for target, formula in results.items()}
        terms = {}

    lines = _limits(loss) + assignments(terms, notes)
    lines += [line for target, formula in results.items() for line in statement(target, formula)]
    if not all(_is_robust(symbol, pieces) for piece in pieces for symbol in piece.free_symbols):
        quiet = '    with np.errstate(all="ignore"):  # np.where computes every piece'
        return [quiet, *("    " + line for line in lines)]
    return lines


def _is_robust(symbol: sp.Symbol, formulas: list[sp.Expr]) -> bool:
    """Whether the formulas take no root, reciprocal or logarithm of what holds the symbol."""
    parts = [part for formula in formulas for part in formula.atoms(sp.Pow, sp.log)]
    return all(p.is_Pow and p.exp.is_Integer and p.exp > 0 for p in parts if p.has(symbol))


def _divides(symbol: sp.Symbol, formula: sp.Expr) -> bool:
    return any(power.base == symbol and power.exp.is_negative for power in formula.atoms(sp.Pow))


def _capped(named: dict[Any, sp.Expr], uses: list[sp.Expr], cap: int) -> dict[Any, sp.Expr]:
    """The formulas with every exponent capped: from below too, where `uses` divide by the name."""

    def power(name: Any, u: sp.Expr) -> sp.Expr:
        divisor = any(_divides(name, each) for each in uses)
        capped = CLIP(u, -cap, cap) if divisor else MINIMUM(u, cap)
        return sp.exp(u if u.is_nonpositive or u.free_symbols <= {Y} else capped)

    return {name: each.replace(sp.exp, partial(power, name)) for name, each in named.items()}


def _cap(loss: ScoreLoss, steps: ScoreSteps) -> int:
    """The highest cap at which powers and products of exponentials still fit float32."""
    analysis, results = loss.analysis, [steps.gradient.tidy, steps.hessian.tidy]
    y = np.r_[analysis.targets, 1e9] if results[0].diff(Y, 2) == 0 else analysis.targets
    for cap in range(CAP, 0, -10) if analysis.hessian.has(sp.exp) else ():
        capped = sp.Tuple(*results)
        for name, term in reversed(_capped(steps.terms, results, cap).items()):
            capped = capped.xreplace({name: term})
        if not any((abs(analysis.at(each, [[-700], [700]], y)) > 1e37).any() for each in capped):
            return cap
    return CAP


def _limits(loss: ScoreLoss) -> list[str]:
    ends = [loss.analysis.low, loss.analysis.high]
    if all(end.is_infinite for end in ends):
        return []
    low, high = ("None" if end.is_infinite else as_typed(end) for end in ends)
    return [f"    z = np.clip(z, {low}, {high})  # beyond, the formula gives NaN"]


def _start(loss: ScoreLoss) -> list[str]:
    analysis = loss.analysis
    if analysis.is_linear and analysis.best_target in OF_THE_MEAN:
        score = OF_THE_MEAN[analysis.best_target]
        return ["    mean = np.average(y, weights=weight)", f"    return float({score})"]
    if analysis.has_many_minima:
        return PERCENTILES.splitlines()
    unless_far = f" if abs(z) <= {FAR} else 0.0  # far out, all gradients die" * analysis.saturates
    return [*BISECTION.splitlines(), f"    return float(z){unless_far}"]


def _params(loss: ScoreLoss) -> dict[str, tuple[float, str]]:
    analysis, y = loss.analysis, np.array([1, 1e3, 1e6])
    params: dict[str, tuple[float, str]] = {}
    if loss.rule == "exact" and analysis.value.has(sp.exp) and not analysis.lowest_at_target:
        params["max_delta_step"] = (1, "where hess is tiny, a step can be huge")
    if analysis.lowest_at_target or analysis.best_target == sp.exp(Z):  # y may be in any units
        z = 1.01 * y if analysis.lowest_at_target else np.log(1.01 * y)
        if loss.rule == "secant" or not (loss.curvature(z, y) > 0.1).all():
            params["min_child_weight"] = (1e-12, "hess is small when y is large")
            params["reg_lambda"] = (0, "for the same reason")
    return params
