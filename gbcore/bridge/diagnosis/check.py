"""The way in: find out how a callback wants to be called, then examine it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gbcore.bridge.diagnosis.examination import examine
from gbcore.bridge.diagnosis.findings import ObjectiveReport
from gbcore.bridge.diagnosis.libraries import Library
from gbcore.bridge.diagnosis.probe import Call, CallbackError, untangle
from gbcore.bridge.diagnosis.tasks import read_tasks
from gbcore.data import check_rows


def check_objective(
    callback: Callable[..., Any],
    library: str,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    loss: Any = None,
    *,
    stand_in: bool = False,
) -> ObjectiveReport:
    """Call an objective on trial scores, and say what is wrong with it and how to fix it.

    Args:
        callback: ``f(scores, dataset) -> (grad, hess)``, or its scikit-learn form. It may take
            one score for each row, or one for each class.
        library: "lightgbm" or "xgboost".
        X: The features.
        y: The labels, which the callback gets as class indices, or the targets of a regression.
        sample_weight: The weights. Without them, trial weights show whether it would use any.
        loss: The `gbcore.Loss` or `gbcore.symbolic.ScoreLoss` that the callback is meant to be.
            None expects cross-entropy of a classifier, and accepts another sound loss.
        stand_in: Imitate the library's data object, so that the library need not be installed.
    """
    if not callable(callback):
        raise TypeError(f"callback must be a function, not {callback!r}")
    check_rows(X, y, sample_weight)
    source = Library(library, X, stand_in)
    tasks = read_tasks(y, sample_weight, loss, source.name)
    shapes = list(dict.fromkeys(task.shape for task in tasks))
    # By rank: the best fit, then the likeliest number of scores, then the kindest coding of labels.
    reports: dict[tuple[float, int, int], ObjectiveReport] = {}
    for task in tasks:
        call = untangle(callback, source, task)
        misfit = _misfit(call)
        if reports and misfit > min(reports)[0]:
            continue
        report = examine(call, " or ".join(map(str, shapes)))
        if report.matches_loss:
            return report
        reports.setdefault((misfit, shapes.index(task.shape), len(report.faults)), report)
        if misfit < 0.5 and not reports[min(reports)].faults:
            break
    return reports[min(reports)]


def _misfit(call: Call) -> float:
    """How badly a task suits the callback, chiefly by the number of results that it garbles."""
    if call.error:
        return 4 if call.error.about_shapes else 3
    task, garbled = call.task, call.readings.count(None)
    if task.n_scores > 1:
        forced = call.handover > 0 if garbled else _is_blind_to_classes(call)
        return garbled + 0.5 * forced
    # A softmax down a column of single scores runs too, but gives no gradient that can be read.
    return 5 if call.readings[0] is None and task.many_classes else garbled + 0.25


def _is_blind_to_classes(call: Call) -> bool:
    """Whether it only survives K scores, as a loop over single scores may."""
    try:
        g = call(np.full(call.task.matrix_shape, 0.5), call.w)["gradient"]
    except CallbackError:
        return False
    return not (g.any(axis=0).all() and np.ptp(g, axis=1).any())
