"""The gradient. If it is not the expected one, is it broken, or does it belong to another loss?"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from gbcore.bridge.diagnosis.findings import UNCHECKED, ObjectiveReport
from gbcore.bridge.diagnosis.hessians import multiple_of_slope, rule_with_factor
from gbcore.bridge.diagnosis.tasks import LOGISTIC, ORDERED, SOFTMAX
from gbcore.bridge.diagnosis.trials import TOLERANCE, Function, Reference, Trials, ratio
from gbcore.bridge.report import GOOD, NOTE
from gbcore.losses import Loss, softmax
from gbcore.objectives import sigmoid

#: What is wrong with a gradient, and the fix.
Problem = tuple[str, str]

NAMES: dict[Loss | None, str] = {
    LOGISTIC: "the logistic loss",
    SOFTMAX: "softmax cross-entropy",
    ORDERED: "the cumulative logit for ordered classes",
    None: "any sensible loss",
}
DIFFERENTIATE = "differentiate the loss with respect to the raw scores."
REVERSED = (
    "Its sign is reversed, so training makes the fit worse.",
    "return the gradient, as in prediction minus label, not its negative.",
)
ASTRAY = (
    "For some labels it does not lead toward them.",
    "check each sign, and how the labels are read and coded.",
)
ENDLESS = (
    "It never lets go: it pushes the scores on, however far they have gone.",
    f"{DIFFERENTIATE} Check that the labels are coded as the formula expects.",
)
ASYMMETRIC = (
    "It is the gradient of no loss at all, since its Jacobian is not symmetric.",
    "differentiate through the softmax, in which every probability depends on every score. A "
    "class weight multiplies the whole row of that class, not a column.",
)
INCONSISTENT = (
    "It could belong to another loss, but the Hessian is not its slope, so one of the two is "
    "wrong.",
    "pass the loss that you mean as `loss=`, to learn which.",
)


def check_gradient(
    trials: Trials,
    g: np.ndarray,
    h: np.ndarray | None,
    expected: Reference | None,
    report: ObjectiveReport,
) -> Reference | None:
    """Report on g, and return the loss by which h is to be judged."""
    task = trials.task
    name = "the loss" if task.stated else NAMES[task.usual]
    scale = ratio(g, expected.g) if expected else None
    if scale == 1:
        report.matches_loss = True
        report.say(GOOD, f"The gradient is that of {name}.")
        return expected

    own = Reference(g, trials.slope(trials.gradient), {})
    slope = None if h is None else multiple_of_slope(h, own)
    h_agrees = rule_with_factor(slope, task.n_scores) is not None
    known = _known_loss(trials, g)
    # Any function of one score is a gradient, so only the Hessian can bear it out.
    doubted = task.n_scores == 1 and task.Y is not None and not (known or slope)

    problem = _slip(trials, g, scale, h_agrees)
    if task.stated:
        problem = problem or (f"It is that of {known}." if known else "", DIFFERENTIATE)
    problem = problem or _defect(trials)
    if not problem and doubted and h is not None and not _is_makeshift(trials, g, h):
        problem = INCONSISTENT
    if problem:
        cause, fix = problem
        if expected:
            worst = np.nanargmax(np.abs(g - expected.g))
            got, right = g.flat[worst], expected.g.flat[worst]
            cause += f" In one trial it gives {got:.3g} for a derivative of {right:.3g}."
        report.fault("gradient", f"The gradient is not that of {name}.", cause.strip(), fix)
        return expected or (own if slope and slope > 0 else None)

    title = "The gradient is sound, but belongs to another loss."
    detail = "Whether it is the loss that you mean was not checked: pass that as `loss=`"
    detail += ", a `gbcore.symbolic.ScoreLoss`." if task.n_scores == 1 else "."
    if known:
        title = f"The gradient is that of {known}."
    elif not expected:
        title = "The gradient leads toward the targets."
    elif doubted:
        title = "The gradient may belong to another loss."
        doubt = (
            "It leads toward the labels, but the Hessian is not its slope, so cannot confirm it."
        )
        detail = f"{doubt} {detail}"
    report.caveat(f"this is not {name}" if expected else UNCHECKED)
    report.say(NOTE, title, detail)
    return own


def _slip(trials: Trials, g: np.ndarray, scale: float | None, h_agrees: bool) -> Problem | None:
    """A common mistake that gives g, which is `scale` times the expected gradient, if any times."""
    if not g.any():
        return "It is zero.", DIFFERENTIATE
    if scale and scale < 0:
        return REVERSED
    if scale and (trials.task.stated or not h_agrees or scale < 0.1):
        return f"It is {scale:.4g} times the right one.", "remove the factor; do not average."
    z, Y, usual = trials.z, trials.Y, trials.task.usual
    if not usual:
        return None
    link = _link(usual)
    p, target = link(z), link(z) - usual.gradient(z, Y)
    moderate = np.where(np.abs(z).max(axis=-1, keepdims=True) < 4, g, np.nan)  # clear of any clip

    def gives(wrong: np.ndarray) -> bool:
        return ratio(moderate, wrong) == 1

    if gives(z - target) and not h_agrees:  # with h = 1, that is squared error
        return "It treats the raw scores as probabilities.", f"apply the {link.__name__} first."
    if gives(link(p) - target):
        return f"It applies the {link.__name__} twice.", "apply it once."
    if gives(-target / p) or gives((p - target) / (p * (1 - p))):
        return (
            "It is the derivative with respect to the probabilities.",
            "differentiate with respect to the scores, which gives `p - Y`.",
        )
    if gives(link(target) - z):
        return (
            "It takes the labels for the scores, and the scores for the labels.",
            "write `f(labels, scores)` for the scikit-learn classes, or `f(scores, data)` for "
            "`train`.",
        )
    if usual is SOFTMAX and (Y % 1).any() and gives(p - np.eye(Y.shape[1])[Y.argmax(axis=1)]):
        return (
            "It keeps only the largest class of each soft label.",
            "use the whole matrix of labels, or train with `gbcore.bridge`.",
        )
    return None


def _link(usual: Loss) -> Function:
    """A cross-entropy's gradient is this of the scores, minus the labels in their shape."""
    return softmax if usual is SOFTMAX else sigmoid


def _by_class(trials: Trials) -> list[np.ndarray]:
    """A mask of the rows of each class. A regression's single column makes one class."""
    classes = trials.Y.argmax(axis=1)
    return [classes == k for k in np.unique(classes)]


def _known_loss(trials: Trials, g: np.ndarray) -> str | None:
    """The name of a common loss that has this gradient, up to a factor for each class."""
    for name, gradient in _common_losses(trials):
        factors = [ratio(g[:, rows], gradient[:, rows]) for rows in _by_class(trials)]
        if all(c and c > 0 for c in factors):
            shown = [f"{c:.3g}" for c in factors]
            if len(set(shown)) > 1:
                return (
                    f"{name}, with the class weights {', '.join(shown[:8])}{'…' * (len(shown) > 8)}"
                )
            return name if shown[0] == "1" else f"{name}, times {shown[0]}"
    return None


def _common_losses(trials: Trials) -> Iterator[tuple[str, np.ndarray]]:
    z, Y, usual = trials.z, trials.Y, trials.task.usual
    if trials.task.Y is None:
        yield "squared error", z - Y
        yield "the logistic loss", sigmoid(z) - Y
        yield "the Poisson loss", np.exp(z) - Y
        yield "the gamma loss", 1 - Y * np.exp(-z)
    elif usual:
        error = partial(usual.gradient, C=Y)
        g, right = error(z), np.exp(-usual.value(z, Y))[..., None]
        target = _link(usual)(z) - g
        yield "squared error", z - target
        yield NAMES[usual], g
        yield "one-vs-all", sigmoid(z) - target
        yield "the Brier score", 2 * trials.along(error, z, g)  # the gradient of Σ g²
        for gamma in (0.5, 1, 1.5, 2, 2.5, 3, 4, 5):
            damping = (1 - right) ** gamma * (1 - gamma * right * np.log(right) / (1 - right))
            yield f"focal loss with γ = {gamma}", damping * g


def _defect(trials: Trials) -> Problem | None:
    """Why no sensible loss has this gradient."""
    task, gradient, hard = trials.task, trials.gradient, trials.Y.max(axis=1) == 1
    if task.Y is None:
        return _regression_defect(trials)
    zero = np.zeros_like(trials.z[0])
    toward = -task.loss.gradient(zero, trials.Y)
    if task.usual is ORDERED:  # K − 1 scores can code the classes in many ways: follow its own
        toward = -np.sign(gradient(zero)) / 2
    # The rate at which the loss changes as the scores move toward the labels.
    when_wrong, at_first, when_sure = (
        (gradient(z) * toward).sum(axis=1) for z in (-2 * toward, zero, 15 * np.sign(toward))
    )
    slack = TOLERANCE * np.abs(at_first).max()
    if at_first.sum() > 0 and (at_first[hard] >= -slack).all():
        return REVERSED
    neglected = any(not when_wrong[rows].any() for rows in _by_class(trials))
    confused = len(np.unique(toward[hard], axis=0)) < trials.Y[hard].any(axis=0).sum()
    if neglected or confused or at_first.sum() >= 0 or (at_first[hard] > slack).any():
        return ASTRAY
    if task.n_scores > 1 and not _is_symmetric(trials):
        return ASYMMETRIC
    return ENDLESS if (when_sure[hard] < -50 * slack).any() else None


def _regression_defect(trials: Trials) -> Problem | None:
    """As one score for all rows rises, their total gradient must turn from negative to positive."""
    y = trials.Y
    ends = y.min() - np.ptp(y), y.max() + np.ptp(y)
    ladder = np.unique([*np.linspace(-20, 20, 9), *np.quantile(y, [0, 0.5, 1]), *ends])
    gradients = np.array([trials.gradient(np.full(y.shape, score)) for score in ladder])
    if np.ptp(y) and not (np.ptp(gradients, axis=1) > 0).any():
        return ASTRAY
    if ratio(gradients, sigmoid(ladder)[:, None, None] - y) and np.abs(y - 0.5).max() > 0.5:
        return ENDLESS  # a probability never reaches such a target
    totals = gradients.sum(axis=(1, 2))
    turns = np.diff(np.sign(totals[np.abs(totals) > 0]))
    return None if (turns > 0).any() else REVERSED if turns.any() else ENDLESS


def _is_symmetric(trials: Trials) -> bool:
    """The Jacobian J of a gradient is a Hessian, so u·Jv = v·Ju for any u and v."""
    rng = np.random.default_rng(0)
    gaps = []
    for z in trials.z:
        u, v = rng.normal(size=(2, *z.shape))
        a, b = u * trials.along(trials.gradient, z, v), v * trials.along(trials.gradient, z, u)
        size = (np.abs(a) + np.abs(b)).sum(axis=1)
        gaps.append(np.abs((a - b).sum(axis=1)) / (size + 0.01 * size.mean() + 1e-300))
    return bool(np.quantile(gaps, 0.8) < 5 * TOLERANCE)  # some rows may lie across a kink


def _is_makeshift(trials: Trials, g: np.ndarray, h: np.ndarray) -> bool:
    """Whether h was never meant as the slope of g: a constant, |g|, or that of cross-entropy."""
    return any(
        all(ratio(h[:, rows], usual[:, rows], rough=True) for rows in _by_class(trials))
        for usual in (np.ones_like(h), np.abs(g), LOGISTIC.hessian_diagonal(trials.z, trials.Y))
    )
