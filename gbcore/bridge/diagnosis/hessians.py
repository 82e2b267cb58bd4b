"""The Hessian: its sign, and the rule that it follows."""

from collections.abc import Iterable

import numpy as np

from gbcore.bridge.diagnosis.findings import ObjectiveReport
from gbcore.bridge.diagnosis.probe import Call
from gbcore.bridge.diagnosis.trials import TOLERANCE, Reference, Trials, ratio
from gbcore.bridge.report import GOOD, NOTE
from gbcore.curvature import factor

FORMULAS = {
    "friedman": "`K / (K - 1) * p * (1 - p)`",
    "doubled": "`2 * p * (1 - p)`",
    "residual": "`Y * (1 - p) + (1 - Y) * p`",
}
LONG_STEPS = (
    "Where the loss is flat or bends downward, the Hessian is tiny beside the gradient.",
    "Some trial rows ask for a step that is far too long. Clipping the Hessian, or taking its "
    "absolute value, mends its sign but leaves it near 0.",
)


def check_sign(
    trials: Trials, h: np.ndarray, loss: Reference | None, report: ObjectiveReport
) -> None:
    unit = 1
    fix = "return `np.maximum(np.abs(hess), np.abs(grad))`, which keeps each leaf within ±1."
    if trials.in_target_units:
        unit = np.ptp(trials.Y) or 1
        fix = "return a positive constant, times the weights, as the Hessian."
    flat = np.zeros(h.shape, dtype=bool) if loss is None else loss.h <= 0
    negative = h < np.where(flat, 0, -TOLERANCE * np.abs(h).max())
    if negative.any():
        report.fault(
            "negative-curvature",
            "The Hessian can be negative.",
            f"In the trials, {100 * negative.mean():.3g}% of it is, down to {h.min():.3g}. A leaf "
            "divides by its sum, so such rows make steps too long, or block them.",
            fix,
        )
    elif not h.any():
        report.fault(
            "negative-curvature", "The Hessian is zero.", "A leaf divides by its sum.", fix
        )
    elif loss and (np.abs(loss.g) > 10 * unit * h + TOLERANCE)[flat | trials.in_target_units].any():
        report.say(NOTE, *LONG_STEPS, fix)


def check_curvature(call: Call, h: np.ndarray, loss: Reference, report: ObjectiveReport) -> None:
    owners, multiple = call.library.rules(call.task), multiple_of_slope(h, loss)
    offered = loss.others | {"residual": loss.others.get("residual", np.abs(loss.g))}
    others = (name for name, each in offered.items() if ratio(h, each, rough=True) == 1)
    rule = rule_with_factor(multiple, call.task.n_scores, owners) or next(others, None)
    report.curvature, own = rule, report.library_rule

    if own == "diagonal":
        good = "The Hessian is the slope of the gradient, wherever that needs no stand-in."
        title = "The Hessian is not the slope of the gradient."
        detail = (
            "A positive stand-in changes the length of the steps, not where they lead. If it was "
            "meant as the second derivative, derive it again."
        )
        if not rule:
            report.caveat("its Hessian is not the slope of its gradient")
    else:
        good = f'The curvature is "{rule}", as in {owners.get(rule or own)}.'
        title = "The curvature follows no rule known here."
        detail = (
            f'That is no fault, but {owners[own]} uses "{own}", {FORMULAS[own]} for '
            "cross-entropy, and so takes other steps."
        )
    if rule in owners:
        report.say(GOOD, good)
    elif rule:
        report.say(NOTE, f'The curvature is "{rule}".', detail)
    elif h.min() >= 0:
        if multiple:
            title = f"The curvature is {multiple:.4g} times the diagonal of the Hessian."
        report.say(NOTE, title, detail)


def multiple_of_slope(h: np.ndarray, loss: Reference) -> float | None:
    """The c with h = c × the slope of g, whatever stands in where that is not positive."""
    positive = np.where(loss.h > 1e-6 * np.nanmax(np.abs(loss.h), initial=0), loss.h, np.nan)
    safe = np.maximum(np.abs(loss.h), np.abs(loss.g))
    c = ratio(h, positive, rough=True)
    return c or (ratio(h, safe, rough=True) if (loss.h < -TOLERANCE * safe.max()).any() else None)


def rule_with_factor(multiple: float | None, K: int, preferred: Iterable[str] = ()) -> str | None:
    """The rule that multiplies the diagonal so. With two classes, two rules do."""
    rules = [*preferred, "diagonal", *["friedman", "doubled"] * (K > 1)]
    fits = (r for r in rules if r != "residual" and abs((multiple or 0) / factor(r, K) - 1) < 3e-3)
    return next(fits, None)
