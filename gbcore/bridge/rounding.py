"""XGBoost's own three losses, rounded as XGBoost rounds them.

Where two splits have equal gain, the last bit of a float32 chooses between them, and the models
then part for good. Such ties are common in unweighted data, and under gradient-based sampling.
"""

import json
from typing import Any

import numpy as np
import xgboost
from scipy.special import expit

from gbcore.curvature import factor
from gbcore.losses import Loss, SoftmaxCrossEntropy
from gbcore.objectives import Logistic, OneVsAll

BUILT_IN = (SoftmaxCrossEntropy, Logistic, OneVsAll)


def derivatives(
    loss: Loss, rule: str, scores: np.ndarray, C: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`gbcore.curvature.derivatives` in XGBoost's order, in which the weights come last."""
    w = C.sum(axis=1, keepdims=True)
    Y = (C[:, 1:] if type(loss) is Logistic else C) / np.maximum(w, np.finfo(w.dtype).tiny)
    p = _softmax(scores) if type(loss) is SoftmaxCrossEntropy else expit(scores)
    h = Y * (1 - p) + (1 - Y) * p if rule == "residual" else factor(rule, C.shape[1]) * p * (1 - p)
    p -= Y
    return np.multiply(p, w, out=p), np.multiply(h, w, out=h)


def _softmax(scores: np.ndarray) -> np.ndarray:
    """With the C library's exp, from which NumPy's own float32 one often differs by a bit."""
    z = scores - scores.max(axis=1, keepdims=True)
    precise = np.exp(z, dtype=float)
    low, high = ((precise * (1 + slack)).astype(z.dtype) for slack in (-2e-10, 2e-10))
    # C may round either way here. NumPy calls it for complex numbers, too slowly to serve for all.
    doubtful = np.nonzero(low != high)
    low[doubtful] = np.exp(z[doubtful] + 0j).real
    return low / low.sum(axis=1, keepdims=True, dtype=float).astype(z.dtype)


def estimated_start(params: dict[str, Any], C: np.ndarray) -> list[float] | None:
    """The built-in softmax's `base_score`. None for soft labels, or weights too small for it."""
    w = C.sum(axis=1)
    if (C.max(axis=1) < w).any() or w.sum() < 1e-5:
        return None
    data = xgboost.DMatrix(np.zeros((len(C), 1)), C.argmax(axis=1), weight=w)
    keys = ("objective", "num_class", "nthread", "n_jobs")
    booster = xgboost.train({key: params[key] for key in keys if key in params}, data, 1)
    learner = json.loads(booster.save_config())["learner"]
    return list(json.loads(learner["learner_model_param"]["base_score"]))
