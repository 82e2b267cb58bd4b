"""Callbacks as people write them, right and wrong, each with its data and its verdict.

A case is the unweighted mathematics, ``f(z, y) -> (g, h)``; `native` and `labels_first` wrap it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gbcore import softmax

rng = np.random.default_rng(1)
N = 150
X = rng.normal(size=(N, 2))
W = rng.uniform(0.2, 3, N)
TARGETS = {
    "binary": rng.binomial(1, 0.25, N),
    "signs": rng.choice([-1, 1], N),
    "one or two": rng.choice([1, 2], N),
    "words": rng.choice(["no", "yes"], N),
    "shares": rng.uniform(size=N),
    "three": rng.integers(0, 3, N),
    "real": rng.normal(0, 3, N),
    "prices": np.round(rng.lognormal(12, 0.5, N)),
    "counts": rng.poisson(2, N),
    "amounts": rng.gamma(2, 40, N),
    "claims": rng.gamma(2, 400, N) * (rng.uniform(size=N) < 0.2),
}
TARGETS["one to three"] = TARGETS["three"] + 1
TARGETS["twenty"] = np.arange(N) % 20
COSTS = np.array([[0, 1, 4], [2, 0, 1], [9, 3, 0]])
AMOUNT = rng.lognormal(size=N)


def native(f):
    def objective(scores, data):
        w = data.get_weight()
        return weighed(f(scores, data.get_label()), None if w is None or not len(w) else w)

    return objective


def labels_first(f):
    return lambda y, z, sample_weight=None: weighed(f(z, y), sample_weight)


def weighed(pair, w):
    return pair if w is None else [(np.transpose(each) * w).T for each in pair]


def σ(z):
    return 1 / (1 + np.exp(-z))


def hot(y, K=3):
    return np.eye(K)[y.astype(int)]


def logistic(z, y):
    return σ(z) - y, σ(z) * (1 - σ(z))


def cross_entropy(z, y):
    p = softmax(z)
    return p - hot(y, z.shape[1]), p * (1 - p)


def by_differences(loss, step=1e-4):
    def f(z, y):
        up, at, down = (loss(z.astype(float) + t, y) for t in (step, 0, -step))
        return (up - down) / (2 * step), (up - 2 * at + down) / step**2

    return f


def focal(gamma, alpha=0.25):
    def loss(z, y):
        p = σ(z * (2 * y - 1))
        return -np.where(y == 1, alpha, 1 - alpha) * (1 - p) ** gamma * np.log(p)

    return by_differences(loss)


def with_h(f, change):
    return lambda z, y: (f(z, y)[0], change(*f(z, y), z))


def with_g(f, change):
    return lambda z, y: (change(f(z, y)[0], z, y), f(z, y)[1])


def times(f, factor):
    return lambda z, y: weighed(f(z, y), factor(y))


def safe(g, h, z):
    return np.maximum(np.abs(h), np.abs(g))


def ones(g, h, z):
    return np.ones_like(z)


def looped(exp):
    def f(z, y):
        g, h = np.zeros_like(z), np.zeros_like(z)
        for i in range(len(y)):
            p = 1 / (1 + exp(-z[i]))
            g[i], h[i] = p - y[i], p * (1 - p)
        return g, h

    return f


def squared(z, y):
    return z - y, np.ones_like(z)


def huber(z, y):
    return np.clip(z - y, -1, 1), 1.0 * (np.abs(z - y) < 1)


def squared_log(z, y):
    z[z < -1] = -1 + 1e-6
    error = np.log1p(z) - np.log1p(y)
    return error / (z + 1), (1 - error) / (z + 1) ** 2


def poisson(z, y):
    return np.exp(z) - y, np.exp(z)


def tweedie(z, y):
    a, b = y * np.exp(-0.5 * z), np.exp(0.5 * z)
    return b - a, (a + b) / 2


def expected_cost(z, y):
    p, cost = softmax(z), COSTS[y.astype(int)]
    g = p * (cost - (p * cost).sum(axis=1, keepdims=True))
    return g, (1 - 2 * p) * g


def ordered(z, y):
    return logistic(z, y[:, None] > [0, 1])


def against_the_last_class(z, y):
    return [each[:, :2] for each in cross_entropy(np.column_stack([z, 0 * y]), y)]


def cox(z, y):
    at_risk = (y[None] >= y[:, None]) * np.exp(z)
    share = at_risk / at_risk.sum(axis=1, keepdims=True)
    return share.sum(axis=0) - 1, (share * (1 - share)).sum(axis=0) + 1e-6


class Case(NamedTuple):
    targets: str
    f: Any
    faults: str = ""
    words: str = ""


LOGISTIC, ANOTHER = "is that of the logistic loss", "sound, but belongs to another loss"
UNCHECKED, SLOPE = "checked without `loss=`", "is the slope of the gradient"
# fmt: off
CASES = {
    "logistic": Case("binary", logistic, "", "No fault found in this objective"),
    "logistic on text": Case("words", logistic, "", LOGISTIC),
    "logistic on 1 and 2": Case("one or two", logistic, "", "passed as 0 and 1"),
    "logistic on shares": Case("shares", logistic, "", LOGISTIC),
    "logistic on signs": Case(
        "signs", lambda z, y: (-y * σ(-y * z), σ(z) * σ(-z)), "", LOGISTIC),
    "logistic in a loop": Case("binary", looped(np.exp), "", LOGISTIC),
    "logistic in a scalar loop": Case("binary", looped(math.exp), "", LOGISTIC),
    "logistic as columns": Case(
        "binary", lambda z, y: logistic(z.reshape(-1, 1), y.reshape(-1, 1)), "", LOGISTIC),
    "logistic, clipped": Case(
        "binary", with_h(logistic, lambda g, h, z: np.maximum(h, 1e-6)), "", SLOPE),
    "logistic, h doubled": Case("binary", with_h(logistic, lambda g, h, z: 2 * h), "", "2 times"),
    "logistic, h = p": Case("binary", with_h(logistic, lambda g, h, z: σ(z)), "", "not the slope"),
    "two-class softmax": Case("binary", cross_entropy, "", "that of softmax cross-entropy"),
    "class-weighted": Case("binary", times(logistic, lambda y: 1 + 4 * y), "", "weights 1, 5"),
    "cost of each row": Case("binary", times(logistic, lambda y: AMOUNT), "", ANOTHER),
    "smoothed": Case("binary", lambda z, y: logistic(z, 0.05 + 0.9 * y), "", ANOTHER),
    "focal, raw": Case("binary", focal(2), "negative-curvature", "γ = 2, with the class weights"),
    "focal, safe": Case("binary", with_h(focal(2), safe), "", "focal loss with γ = 2"),
    "focal 1.3, safe": Case("binary", with_h(focal(1.3), safe), "", ANOTHER),
    "focal 1.3, clipped": Case(
        "binary", with_h(focal(1.3), lambda g, h, z: h.clip(1e-6)), "", ANOTHER),
    "focal 1.3, h = 1": Case("binary", with_h(focal(1.3), ones), "", "cannot confirm"),
    "exponential": Case(
        "signs", lambda z, y: (-y * np.exp(-y * z), np.exp(-y * z)), "", ANOTHER),
    "hinge": Case("signs", lambda z, y: (-y * (y * z < 1), 0 * z + 1), "", "another loss"),
    "squared error on labels": Case("binary", squared, "", "that of squared error"),
    "no sigmoid": Case(
        "binary", lambda z, y: (z - y, z * (1 - z)), "gradient negative-curvature", "raw scores"),
    "sigmoid twice": Case("binary", lambda z, y: logistic(σ(z), y), "gradient", "sigmoid twice"),
    "y − p": Case("binary", with_g(logistic, lambda g, z, y: -g), "gradient", "reversed"),
    "both negated": Case(
        "binary", times(logistic, lambda y: -1), "gradient negative-curvature", "reversed"),
    "averaged": Case("binary", times(logistic, lambda y: 1 / N), "gradient", "do not average"),
    "g doubled": Case("binary", with_g(logistic, lambda g, z, y: 2 * g), "gradient", "2 times"),
    "p − 2y": Case("binary", lambda z, y: logistic(z, 2 * y), "gradient", "never lets go"),
    "p + y": Case("binary", lambda z, y: logistic(z, -y), "gradient"),
    "labels flipped": Case("binary", lambda z, y: logistic(z, 1 - y), "gradient"),
    "labels forgotten": Case("binary", lambda z, y: logistic(z, 0 * y), "gradient"),
    "formula for signs on 0 and 1": Case(
        "binary", lambda z, y: (-y * σ(-y * z), y * σ(z) * σ(-z)), "gradient", "some labels"),
    "by probability": Case(
        "binary", lambda z, y: (-y / σ(z) + (1 - y) / σ(-z), y / σ(z) ** 2 + (1 - y) / σ(-z) ** 2),
        "gradient", "respect to the probabilities"),
    "focal, reversed": Case(
        "binary", with_g(with_h(focal(2), safe), lambda g, z, y: -g), "gradient", "reversed"),
    "focal, a term dropped": Case(
        "binary", with_g(with_h(focal(2), safe), lambda g, z, y: (σ(z) - y) ** 3),
        "gradient", "one of the two is wrong"),
    "costs as the gradient": Case(
        "binary", lambda z, y: (5 * y * (z < 0) + (1 - y) * (z > 0), 0 * z),
        "gradient negative-curvature"),
    "logistic on three classes": Case("three", logistic, "gradient", "never lets go"),
    "column against row": Case("binary", lambda z, y: logistic(z[:, None], y), "layout"),
    "first column": Case("binary", lambda z, y: logistic(z[:, 0], y), "layout"),
    "squared": Case("prices", squared, "", "that of squared error"),
    "squared on counts": Case("counts", squared, "", UNCHECKED),
    "squared, doubled": Case("real", times(squared, lambda y: 2), "", "squared error, times 2"),
    "squared, g doubled": Case("real", with_g(squared, lambda g, z, y: 2 * g), "", "0.5 times"),
    "asymmetric": Case(
        "prices", lambda z, y: weighed(squared(z, y), np.where(z < y, 20, 2)), "", SLOPE),
    "percentage": Case("prices", times(squared, lambda y: 2 / y**2), "", SLOPE),
    "huber, raw": Case("real", huber, "", "flat or bends"),
    "huber, h = 1": Case("real", with_h(huber, ones), "", SLOPE),
    "pseudo-huber": Case(
        "real", lambda z, y: ((z - y) / np.hypot(1, z - y), np.hypot(1, z - y) ** -3), "", SLOPE),
    "fair": Case(
        "amounts", lambda z, y: ((z - y) / (abs(z - y) + 1), (abs(z - y) + 1) ** -2), "", SLOPE),
    "log-cosh": Case("real", lambda z, y: (np.tanh(z - y), np.cosh(z - y) ** -2), "", SLOPE),
    "quantile": Case("prices", lambda z, y: ((z > y) - 0.9, 0 * z + 1), "", "stand-in"),
    "absolute, h = 0": Case("real", lambda z, y: (np.sign(z - y), 0 * z), "negative-curvature"),
    "squared log": Case("amounts", squared_log, "negative-curvature"),
    "poisson without a link": Case(
        "amounts", lambda z, y: (1 - y / z, y / z**2), "", "breaks down at a score of 0"),
    "poisson": Case("counts", poisson, "", "that of the Poisson loss"),
    "poisson, as in LightGBM": Case(
        "counts", with_h(poisson, lambda g, h, z: np.exp(z + 0.7)), "", "2.014 times"),
    "poisson, with an offset": Case(
        "counts", lambda z, y: poisson(z + np.log(AMOUNT), y), "", SLOPE),
    "gamma": Case(
        "prices", lambda z, y: (1 - y * np.exp(-z), y * np.exp(-z)), "", "the gamma loss"),
    "tweedie": Case("claims", tweedie, "", SLOPE),
    "tweedie, h mistaken": Case(
        "claims", with_h(tweedie, lambda g, h, z: np.exp(0.5 * z)), "", "not the slope"),
    "cox": Case("amounts", cox, "", "compares rows"),
    "y − z": Case("prices", with_g(squared, lambda g, z, y: -g), "gradient", "reversed"),
    "y − μ": Case("counts", with_g(poisson, lambda g, z, y: -g), "gradient", "reversed"),
    "sign of y − z": Case("real", lambda z, y: (np.sign(y - z), 0 * z + 1), "gradient", "reversed"),
    "the loss as gradient": Case("real", with_g(squared, lambda g, z, y: g**2), "gradient"),
    "targets forgotten": Case("real", lambda z, y: squared(z, 0), "gradient"),
    "one-vs-all": Case("three", lambda z, y: logistic(z, hot(y)), "", "that of one-vs-all"),
    "one-vs-all, many classes": Case(
        "twenty", lambda z, y: logistic(z, hot(y, 20)), "", "that of one-vs-all"),
    "one-vs-all, a column off": Case(
        "twenty", lambda z, y: logistic(z, hot(y - 1, 20)), "gradient"),
    "one-vs-all, flipped, of any width": Case(
        "three", lambda z, y: logistic(z, y[:, None] != np.arange(z.shape[1])), "gradient"),
    "weighted by class": Case(
        "three", times(cross_entropy, lambda y: 1 + y), "", "class weights 1, 2, 3"),
    "weighted by column": Case(
        "three", lambda z, y: [a * [1, 2, 3] for a in cross_entropy(z, y)], "gradient", "Jacobian"),
    "smoothed softmax": Case(
        "three", lambda z, y: (softmax(z) - 0.9 * hot(y) - 0.1 / 3, cross_entropy(z, y)[1]),
        "", ANOTHER),
    "expected cost, raw": Case("three", expected_cost, "negative-curvature", ANOTHER),
    "expected cost, safe": Case("three", with_h(expected_cost, safe), "", ANOTHER),
    "focal cell by cell": Case(
        "three", with_g(cross_entropy, lambda g, z, y: g**3), "gradient", "Jacobian"),
    "softmax on 1 to 3": Case("one to three", cross_entropy, "", "1 to 3 were passed as 0 to 2"),
    "softmax that subtracts 1": Case(
        "one to three", lambda z, y: cross_entropy(z, y - 1), "", "that of softmax cross-entropy"),
    "1 subtracted from 0 to 2": Case("three", lambda z, y: cross_entropy(z, y - 1), "gradient"),
    "against the last class": Case("three", against_the_last_class, "", ANOTHER),
    "ordered, weighted by class": Case(
        "three", times(ordered, lambda y: 1 + y), "", "ordered classes, with the class weights"),
    "ordered on 1 to 3": Case(
        "one to three", lambda z, y: ordered(z, y - 1), "", "No fault found in this objective"),
    "ordered from below": Case(
        "three", lambda z, y: logistic(z, y[:, None] <= [0, 1]), "", "takes 2 scores"),
    "ordered, reversed": Case("three", with_g(ordered, lambda g, z, y: -g), "gradient", "reversed"),
    "ordered from below, reversed": Case(
        "three", lambda z, y: (-logistic(z, y[:, None] <= [0, 1])[0], σ(z) * σ(-z)), "gradient"),
    "ordered, sigmoid twice": Case(
        "three", lambda z, y: ordered(σ(z), y), "gradient", "sigmoid twice"),
    "ordered, ≥ for >": Case(
        "three", lambda z, y: logistic(z, y[:, None] >= [0, 1]), "gradient", "some labels"),
    "labels not one-hot": Case(
        "three", lambda z, y: (softmax(z) - y, cross_entropy(z, y)[1]), "layout"),
    "softmax of all rows": Case(
        "binary", lambda z, y: cross_entropy(z * 0 + softmax(z.T).T * N, y), "layout", "mixed"),
}
# fmt: on
