"""How a callback uses the weights, and its results with the weights taken out."""

import numpy as np

from gbcore.bridge.diagnosis.findings import ObjectiveReport
from gbcore.bridge.diagnosis.libraries import THIRD_PARAMETER
from gbcore.bridge.diagnosis.probe import Call, CallbackError, Results
from gbcore.bridge.diagnosis.trials import Reference, Trials, ratio
from gbcore.bridge.report import GOOD, NOTE

RESCALED = "The built-in objective does not, and λ and the leaf limits depend on the scale."


def check_weights(trials: Trials, loss: Reference | None, report: ObjectiveReport) -> Results:
    """Report on the weights, teach `trials` to take them out, and return g and h without them."""
    plain, weighted = _run(trials, None, report), _run(trials, trials.w, report)
    trials.needed = None if plain else trials.w
    ignored = {}  # for each result at fault, whether the weights have no effect at all
    for name, values in weighted.items():
        if not (values.any() and np.isfinite(plain.get(name, values)).all()):
            continue  # other checks report these
        if name in plain and ratio(values, plain[name]) != 1:
            scale = ratio(trials.per_unit(values), plain[name])
            if not scale:
                ignored[name] = False
            elif scale != 1:
                report.say(NOTE, f"The {name} rescales the weights, here by {scale:.3g}.", RESCALED)
        # There is no second run to compare with, or it may hold the given weights itself.
        elif _carries_weights(trials, loss, name, values):
            trials.carrying.add(name)
        else:
            ignored[name] = True
    if ignored:
        verb = ("ignore" if all(ignored.values()) else "misuse") + "s" * (len(ignored) == 1)
        report.fault(
            "weights",
            f"The {' and the '.join(ignored)} {verb} the weights.",
            "A row of weight 2 must get twice the value, and the library leaves that to you."
            + " This was found with trial weights." * trials.invented,
            _fix(trials.call),
        )
    elif len(weighted) == 2 and all(np.isfinite(each).all() for each in weighted.values()):
        report.say(GOOD, "The gradient and the Hessian follow the weights.")
    results = plain or weighted
    return results | {name: trials.per_unit(results[name]) for name in trials.carrying}


def _run(trials: Trials, w: np.ndarray | None, report: ObjectiveReport) -> Results:
    """The results at all trial scores; none if it runs only with, or only without, weights."""
    call = trials.call
    try:
        results = [trials.at(z, w) for z in trials.z]
    except CallbackError as error:
        if (w is None) == (call.w is None):
            raise  # it has run this way before, so the weights are not the cause
        title = f"It raises an error when the data has {'no ' * (w is None)}weights."
        if w is None and call.task.weighted:
            report.say(NOTE, title, error.explain(), _fix(call))
        elif None not in call.readings:  # a wrong shape would be cause enough
            report.fault("weights", title, error.explain(), _fix(call))
        return {}
    return {name: np.array([each[name] for each in results]) for name in results[0]}


def _carries_weights(trials: Trials, loss: Reference | None, name: str, values: np.ndarray) -> bool:
    """Whether the values look more like those of equal rows once the weights are taken out."""
    known = [np.ones_like(values)]
    if loss:
        known += [loss.g] if name == "gradient" else [loss.h, *loss.others.values()]
    for carried, candidate in enumerate((values, trials.per_unit(values))):
        if any(ratio(candidate, each) for each in known):
            return bool(carried)
    # At one score, rows with nearly the same label differ only by their weights.
    level = trials.at(np.full_like(values[0], np.median(trials.z)), trials.needed)[name]
    before, after = _roughness(level, trials.Y), _roughness(trials.per_unit(level), trials.Y)
    if max(before, after) > 4 * min(before, after) + 1e-5:
        return after < before
    return trials.needed is not None or bool(trials.carrying)


def _fix(call: Call) -> str:
    column = "[:, None]" * (call.task.n_scores > 1)
    if call.labels_first:
        return (
            "take a third argument, `sample_weight=None`, and unless it is None multiply both "
            f"arrays by `sample_weight{column}`.{THIRD_PARAMETER[call.library.name]}"
        )
    absent = "empty" if call.library.name == "xgboost" else "None"
    return (
        f"take `w = data.get_weight()`, and unless it is {absent} multiply both arrays by "
        f"`w{column}`."
    )


def _roughness(values: np.ndarray, Y: np.ndarray) -> float:
    """The mean relative gap between rows of equal labels, or else of neighbouring ones."""
    order = np.lexsort(Y.T)
    a, b = values[order[:-1]], values[order[1:]]
    equal = (np.diff(Y[order], axis=0) == 0).all(axis=1)
    gaps = np.abs(a - b) / (np.abs(a) + np.abs(b) + np.finfo(float).tiny)
    return float(gaps[equal if equal.mean() > 0.5 else slice(None)].mean())
