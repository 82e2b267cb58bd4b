"""What the probe found about a callback's arguments and arrays, in words."""

import numpy as np

from gbcore.bridge.diagnosis.findings import UNCHECKED, ObjectiveReport
from gbcore.bridge.diagnosis.libraries import THIRD_PARAMETER
from gbcore.bridge.diagnosis.probe import RESULTS, Call, CallbackError
from gbcore.bridge.report import GOOD, NOTE

MIXED = "mixed between rows"
COUPLED = (
    "That is right for a loss that compares rows, as in ranking or survival, and wrong for any "
    "other. Nothing more can be checked of such a result."
)


def report_crash(call: Call, error: CallbackError, shapes: str, report: ObjectiveReport) -> None:
    form, labels, more = "`(scores, data)`", "labels in `data.get_label()`", ""
    if call.labels_first:
        form, labels, more = (
            "`(labels, scores)`",
            "labels",
            THIRD_PARAMETER[call.library.name],
        )
    report.fault(
        "layout" if error.about_shapes else "gradient",
        "It raises an error, so nothing else was checked.",
        error.explain(),
        f"accept {form}, with raw scores of shape {shapes} and float "
        f"{labels}, and return `(grad, hess)`, both shaped like the scores.{more}",
    )


def check_layout(call: Call, report: ObjectiveReport) -> None:
    task, library, one = call.task, call.library.title, call.task.n_scores == 1
    if call.labels_first:
        report.say(
            NOTE,
            "It takes the labels first, so it was checked in its scikit-learn form.",
            "The native `train` would call it as `f(scores, data)`, and fail.",
        )
    if task.recoded:
        low, high, to = task.recoded[0], task.recoded[-1], "to" if task.recoded[2:] else "and"
        report.say(
            NOTE,
            f"The labels {low:g} {to} {high:g} were passed as 0 {to} {len(task.recoded) - 1}.",
            "The native `train` passes labels as they are, so recode them first.",
        )
    if call.handover:
        report.fault(
            "layout",
            f"It reads the scores as if they were {'a matrix' if one else 'flat'}.",
            f"{library} passes them with shape {task.shape}"
            + ("." if one else "; old versions passed a flat array."),
            "use the scores as they come, with no reshape or slicing.",
        )
    problems: dict[tuple[str, str, str], list[str]] = {}
    for name, reading, got in zip(RESULTS, call.readings, call.shapes, strict=True):
        if reading != 0:
            problems.setdefault(_misplaced(call, reading, got), []).append(name)
        if kind := call.refused.get(name):
            refusal = f"a {kind}", f"{library} refuses that.", "wrap it in `np.asarray`."
            problems.setdefault(refusal, []).append(name)
    for (state, detail, fix), names in problems.items():
        title = f"The {' and the '.join(names)} {'is' if len(names) == 1 else 'are'} {state}."
        if state == MIXED and task.loss is None and not task.many_classes:
            report.caveat(UNCHECKED)
            report.say(NOTE, title, COUPLED)
        else:
            report.fault("layout", title, detail, fix)
    if not (problems or call.handover):
        scores = "one score" if one else f"{task.n_scores} scores"
        report.say(GOOD, f"It takes {scores} for each row, and returns what the library expects.")


def _misplaced(call: Call, reading: int | None, got: tuple[int, ...]) -> tuple[str, str, str]:
    """The state of a result that the library would misread, why that matters, and the fix."""
    name, shape = call.library.title, call.task.shape
    fix = f"return arrays of shape {shape}"
    if np.prod(got) != np.prod(shape) or (reading and len(shape) == 1):
        return f"of shape {got}", f"{name} needs one number for each score.", f"{fix}."
    if reading is None:
        return (
            MIXED,
            "Moving the scores of some rows changed the result for others.",
            "take no sum, mean or maximum over the rows."
            + " Take them along a row, with `axis=1, keepdims=True`." * (len(shape) > 1),
        )
    order = "class by class" if name == "LightGBM" else "row by row"
    detail = f"{name} reads the result {order}, so rows silently get the wrong values."
    if call.read(np.empty(got))[0] is None:
        detail = f"{name} cannot take {got}."
    return "in the wrong order", detail, f"{fix}, with no ravel, flatten or transpose."
