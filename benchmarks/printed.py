"""The training time of `objective_source`'s code, as a multiple of the built-in objective's.

Run `python -m benchmarks.printed`. The two take turns within one run, from arrays to a trained
model, on one thread and the CPU clock, so that other work on the machine matters little.
"""

import argparse
from functools import partial
from itertools import product
from statistics import median
from typing import Any

import lightgbm as lgb
import numpy as np
import sympy as sp
import xgboost as xgb

from benchmarks.bridge import LIMIT, seconds
from gbcore.symbolic import FormulaLoss, ScoreLoss, objective_source
from gbcore.teaching import datasets

z, y, p = sp.symbols("z y p")
BARE = "bare callback"
#: Each loss, its target as a function of the letter's number, and its built-in twins.
TWINS: dict[str, tuple[Any, ...]] = {
    "logistic": (ScoreLoss(sp.log(1 + sp.exp(z)) - y * z), lambda k: k % 2, "binary", "logistic"),
    "squared error": (ScoreLoss((z - y) ** 2 / 2), lambda k: k, "regression", "squarederror"),
    "gamma": (ScoreLoss(y * sp.exp(-z) + z), lambda k: k + 1, "gamma", "gamma"),
    "softmax, K = 3": (FormulaLoss(-sp.log(p)), lambda k: k % 3, "multiclass", "softprob"),
    "softmax, K = 26": (FormulaLoss(-sp.log(p)), lambda k: k, "multiclass", "softprob"),
}
TWINS[BARE] = TWINS["squared error"]


def lightgbm_run(params: Any, X: Any, y: Any, w: Any, rounds: int, code: Any = None) -> None:
    init_score = None
    if code:
        init_score = np.tile(code["starting_score"](y, w), (len(y), 1)).squeeze()
        params = params | code["PARAMS"]
    lgb.train(
        params | {"verbosity": -1}, lgb.Dataset(X, y, weight=w, init_score=init_score), rounds
    )


def xgboost_run(params: Any, X: Any, y: Any, w: Any, rounds: int, code: Any = None) -> None:
    if code:
        start = np.asarray(code["starting_score"](y, w)).tolist()
        params = params | {"objective": None} | code["PARAMS"] | {"base_score": start}
    xgb.train(params, xgb.DMatrix(X, y, weight=w), rounds, obj=code and code["objective"])


def bare_callback(z: np.ndarray, data: Any) -> tuple[np.ndarray, np.ndarray]:
    """The least that a weighted objective can do, so its time is the library's cost of a call."""
    weight = data.get_weight()
    return weight * (z - data.get_label()), weight


def ratios(X: np.ndarray, k: np.ndarray, trees: int, repeats: int, name: str) -> list[float]:
    """For each library, the median of the printed code's time over the built-in objective's."""
    loss, target, in_lightgbm, in_xgboost = TWINS[name]
    labels, multiclass = target(k), isinstance(loss, FormulaLoss)
    K, w = labels.max() + 1 if multiclass else 1, np.random.default_rng(0).uniform(0.5, 2, len(k))
    found = []
    for library, run, objective in [
        ("lightgbm", lightgbm_run, in_lightgbm),
        ("xgboost", xgboost_run, f"{'multi' if multiclass else 'reg'}:{in_xgboost}"),
    ]:
        code: dict[str, Any] = {}
        exec(objective_source(loss, library), code)
        if name == BARE:
            code["objective"] = bare_callback
            code["PARAMS"] |= {"objective": bare_callback} if library == "lightgbm" else {}
        params = {"objective": objective, "nthread": 1} | ({"num_class": K} if K > 1 else {})
        params["max_delta_step"] = code["PARAMS"].get("max_delta_step", 0)
        theirs = partial(run, params, X, labels, w, trees // K)
        found.append(
            median(seconds(partial(theirs, code)) / seconds(theirs) for _ in range(repeats))
        )
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trees", type=int, default=104)
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument("--rows", type=int, default=20_000)
    options = parser.parse_args()
    letter = datasets.letter().take(slice(options.rows))
    X = np.asarray(letter.X)
    # Letter's features have 16 values, which makes trees very cheap. Noise fills all the bins.
    tables = {"letter": X, "with noise": X + np.random.default_rng(0).random(X.shape)}
    print(f"{len(X):,} weighted rows, {options.trees} trees, median of {options.repeats}")
    print(f"{'':28}{'LightGBM ' + lgb.__version__:>16}{'XGBoost ' + xgb.__version__:>16}")
    worst = 0.0
    for (table, X), name in product(tables.items(), TWINS):
        found = ratios(X, letter.y, options.trees, options.repeats, name)
        print(f"{table:12}{name:16}{found[0]:16.2f}{found[1]:16.2f}", flush=True)
        worst = worst if name == BARE else max(worst, *found)
    return int(worst > LIMIT)


if __name__ == "__main__":
    raise SystemExit(main())
