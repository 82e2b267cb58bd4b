"""The order of the experiments. Each undoes the faults found before it, to tell them apart."""

import numpy as np

from gbcore.bridge.diagnosis.findings import ObjectiveReport
from gbcore.bridge.diagnosis.gradients import check_gradient
from gbcore.bridge.diagnosis.hessians import check_curvature, check_sign
from gbcore.bridge.diagnosis.layout import check_layout, report_crash
from gbcore.bridge.diagnosis.probe import Call, CallbackError
from gbcore.bridge.diagnosis.trials import Trials
from gbcore.bridge.diagnosis.weights import check_weights
from gbcore.bridge.report import NOTE

NOT_FINITE = (
    "The callback gets raw scores, which may be negative. Trees cannot be grown from this.",
    "look for the logarithm or root of a score, and for a division by 0.",
)
OVERFLOW = (
    "It breaks down at scores in the hundreds.",
    "Training rarely gets there, but when it does the model is lost.",
    "never take `exp` of a large positive number, and keep probabilities away from `log(0)`. "
    "In a softmax, subtract each row's largest score first.",
)
FAILS_AT_ZERO = (
    "It breaks down at a score of 0.",
    "LightGBM starts there unless it is given a starting score.",
    "give one, and look for a division by the score or by the error, or for its logarithm.",
)
CLASSIFIERS_START = (
    " For a softmax that is the log class shares, which XGBoost centres, and for a sigmoid the "
    "logit of the share that it predicts."
)


def examine(call: Call, shapes: str) -> ObjectiveReport:
    """The report for one task. `shapes` lists those that the scores have in any task."""
    report = ObjectiveReport(call.task.n_scores, next(iter(call.library.rules(call.task))))
    try:
        if call.error:
            raise call.error
        with np.errstate(all="ignore"):
            check_layout(call, report)
            _check_results(Trials(call), report)
    except CallbackError as error:
        report_crash(call, error, shapes, report)
    return report


def _check_results(trials: Trials, report: ObjectiveReport) -> None:
    loss = trials.reference()
    if loss and loss.flaw:
        title = "The loss contradicts itself, so the callback was compared with its value."
        report.say(NOTE, title, f"{loss.flaw}.")
    finite = {}
    for name, values in check_weights(trials, loss, report).items():
        if np.isfinite(values).all():
            finite[name] = values
        else:
            report.fault("gradient", f"The {name} holds NaN or infinity.", *NOT_FINITE)
    g, h = finite.get("gradient"), finite.get("Hessian")
    if g is not None:
        loss = check_gradient(trials, g, h, loss, report)
    if h is not None:
        check_sign(trials, h, loss, report)
        if loss and h.any():
            check_curvature(trials.call, h, loss, report)
    if not report.faults:
        _check_extremes(trials, report)
        _advise_start(trials.call, report)


def _check_extremes(trials: Trials, report: ObjectiveReport) -> None:
    """Scores in the hundreds for a classifier; for a regression, the start at 0."""
    scale, words = (0, FAILS_AT_ZERO) if trials.task.Y is None else (300, OVERFLOW)
    try:
        results = trials.at(scale * trials.z[1], trials.needed)
        safe = all(np.isfinite(each).all() for each in results.values())
    except CallbackError:
        safe = False
    if not safe:
        report.say(NOTE, *words)


def _advise_start(call: Call, report: ObjectiveReport) -> None:
    where = "`init_score`, and add that back to what `predict` returns"
    if call.library.name == "xgboost":
        several = call.task.n_scores > 1
        where = "`base_score`" if several else "`base_margin`, in training and in prediction"
    report.say(
        NOTE,
        "The starting score is outside the callback, and was not checked.",
        f"To match a built-in objective, give the best constant score as {where}."
        + (CLASSIFIERS_START if call.task.usual else ""),
    )
