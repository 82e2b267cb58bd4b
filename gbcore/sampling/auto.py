"""Every tuned constant of the trainer, and the rules behind "auto" that use them.

Rows are counted after merging, so a weight and a duplicate lead to the same settings.
"""

from collections.abc import Callable
from math import ceil, log2
from typing import Any, NamedTuple

import numpy as np

from gbcore.losses import checked_loss
from gbcore.settings import Resolved, Settings

# The step.
#: η. Steps under "residual" are bounded, and take √K times it, as K classes share each tree.
RATE = 0.11
#: A fit that stops itself takes such steps up to so many times as fast, as it fades η at the end.
HASTE = 2.5
#: The highest η. Beyond it, one tree undoes another.
TOP_RATE = 0.45
#: A leaf, or a category's level, is pulled toward 0 as if by so many typical rows.
PRIOR_ROWS = 6

# The search, in its first round.
#: Rows drawn, times √(rows × classes): more data has finer things to tell, but not in proportion.
ROWS = 4
#: Features searched at a level, times the square root of their number, as in a random forest.
FEATURES = 1.5
#: Binning is dear, so all the levels of a tree draw from a pool of so many times that.
POOL = 2
#: Bins of a feature. Each tree has other edges, so a few add up to many.
BINS = 12
#: Leaves for each class, while a leaf keeps a row for each bin.
LEAVES = 4
#: The search adds its first effort again in every so many rounds, as late splits are faint.
WIDENING = 12
#: The deepest tree. Below it, a sample leaves too few rows in a node.
DEEPEST = 8
#: The share of the draws that goes to features which have paid, and of its credit that one keeps.
MEMORY = 0.6

# Stopping.
#: One part in so many is held out, to stop the fit or to learn a summary.
FOLDS = 5
#: The fit stops after so many rounds without progress, plus `SLACK`.
PATIENCE = 5
#: A share of the best round: the wait grows by it, and η fades over it on either side.
SLACK = 0.25
#: A round that lowers the held-out loss by a smaller share than this is not worth its time.
PROGRESS = 5e-4
#: The most rounds that "auto" allows, so that a fit's time is bounded.
MOST_ROUNDS = 500

# Summaries and samples.
#: The most summaries of one kind. Further ones crowd out the columns of X.
AXES = 3
#: So many rows make a fair sample: of a level's classes, a column's range or a held-out loss.
SOME_ROWS = 100
#: More rows than these improve neither a linear fit nor the choice of when to stop.
ENOUGH_ROWS = 25_000

#: A tree can give so few rows a leaf each.
FEW_ROWS = 2**DEEPEST


def resolved(settings: Settings, shape: tuple[int, int, int]) -> Resolved:
    """The settings with the learning rate decided, for data of (rows, features, classes)."""
    n_rows, n_features, n_classes = shape
    rate, rule = settings.learning_rate, str(settings.curvature)
    if rate == "auto":
        # Few rows are overfitted at once by long steps, and are quick to fit with short ones.
        haste = min(max(n_rows / FEW_ROWS, 1) ** 0.5, HASTE) if settings.stops_itself else 1
        rate = min(RATE * n_classes**0.5 * haste, TOP_RATE) if rule == "residual" else RATE
        # Many features for few rows offer many ways to fit noise.
        rate /= max(n_features / n_rows**0.5, 1) ** (1 / 3)
    decided = {"learning_rate": rate, "loss": checked_loss(settings.loss), "curvature": rule}
    fields: dict[str, Any] = vars(settings) | decided
    return Resolved(**fields)


def capped(C: np.ndarray) -> np.ndarray:
    """C, with no row heavier than a whole table of typical rows.

    Such a row already has its way in any leaf. More weight would only drown out the other rows.
    """
    weights = C.sum(axis=1)
    cap = np.median(weights) * max(len(C), FEW_ROWS)
    return C if weights.max() <= cap else C * (cap / np.maximum(weights, cap))[:, None]


def penalty(settings: Resolved, C: np.ndarray, unit: float) -> Callable[[np.ndarray], float]:
    """From a round's h to its λ: a few rows of weight `unit`, times the root of the mean h.

    So λ is large while the labels look noisy, and fades, though more slowly, as they are fitted.
    """
    given, total = settings.reg_lambda, float(C.sum()) * C.shape[1]
    if given != "auto":
        return lambda h: float(given)
    least = 0 if settings.curvature == "residual" else unit  # other steps have no bound
    rows = PRIOR_ROWS if settings.stops_itself else PRIOR_ROWS / HASTE  # as the steps are shorter
    return lambda h: least + rows * unit * (float(h.sum()) / total) ** 0.5


def head_start_is_over(settings: Resolved, rounds_done: int) -> bool:
    """Whether the trees have drawn enough on the regression. Keeping it raises the loss."""
    return rounds_done * settings.learning_rate >= WIDENING


class Budget(NamedTuple):
    """How much of the data one round's split search looks at, and how deep."""

    row_share: float
    n_features: int
    n_bins: int
    depth: int


def budget(settings: Settings, shape: tuple[int, int, int], rounds_done: int) -> Budget:
    """The search for data of a shape: (rows, features, classes).

    It widens as it goes. A noisy table stops while trees are small, and a clean one goes on.
    """
    n_rows, n_features, n_classes = shape
    effort = 1 + min(rounds_done, MOST_ROUNDS / 2) / WIDENING
    row_share, feature_share, depth = settings.subsample, settings.max_features, settings.max_depth
    if row_share == "auto":
        row_share = ROWS * (n_classes * effort / n_rows) ** 0.5
    if feature_share == "auto":
        feature_share = FEATURES / n_features**0.5
    if depth == "auto":
        leaves = min(LEAVES * n_classes, max(n_rows / BINS, LEAVES))
        depth = min(int(log2(leaves * effort)), DEEPEST)
    n_bins = min(round(BINS * effort**0.5), settings.max_bins)
    return Budget(min(row_share, 1), ceil(min(feature_share, 1) * n_features), n_bins, depth)
