"""Formulas in z and y, as people write them, each with targets, its rule and its prediction."""

from typing import NamedTuple

import numpy as np
import sympy as sp
from scipy.special import expit
from sympy import Abs, Max, Piecewise, exp, log, sqrt

z, y, p = sp.symbols("z y p")
r, mu = z - y, exp(z)
p_true = y * p + (1 - y) * (1 - p)
REAL, POSITIVE, COUNTS = [-2.5, 0.0, 0.7, 4.0], [0.2, 1.0, 2.5, 9.0], [0.0, 1.0, 3.0, 8.0]
BINARY, SIGNS = [0.0, 1.0], [-1.0, 1.0]
FROM_ONE = [1.0, 2.0, 3.0, 8.0]


class Case(NamedTuple):
    formula: sp.Expr
    targets: list
    rule: str
    predict: object = np.positive
    #: Beyond these scores, the true curvature is too small for a float.
    reach: float = 9


def huber(delta):
    return Piecewise((r**2 / 2, Abs(r) <= delta), (delta * (Abs(r) - delta / 2), True))


def focal(gamma):
    return -0.25 * y * (1 - p) ** gamma * log(p) - 0.75 * (1 - y) * p**gamma * log(1 - p)


def tweedie(rho):
    return -y * exp((1 - rho) * z) / (1 - rho) + exp((2 - rho) * z) / (2 - rho)


def cross_entropy(chance, label=y):
    return -label * log(chance) - (1 - label) * log(1 - chance)


def cloglog(z):
    return -np.expm1(-np.exp(z))


def truncated_mean(z):
    return np.exp(z) / cloglog(z)


CASES = {
    "logistic": Case(log(1 + exp(z)) - y * z, BINARY, "exact", expit),
    "cross-entropy": Case(-y * log(p) - (1 - y) * log(1 - p), [0, 0.3, 1], "exact", expit),
    "by the odds": Case(
        -y * log(exp(z) / (1 + exp(z))) - (1 - y) * log(1 / (1 + exp(z))), BINARY, "exact", expit
    ),
    "by label": Case(
        Piecewise((-log(p), sp.Eq(y, 1)), (-log(1 - p), True)), BINARY, "exact", expit
    ),
    "class-weighted": Case(-0.2 * y * log(p) - (1 - y) * log(1 - p), BINARY, "exact", expit),
    "margin": Case(log(1 + exp(-y * z)), SIGNS, "exact", expit),
    "focal 2": Case(focal(2), BINARY, "safe", expit),
    "focal 0.5": Case(focal(0.5), BINARY, "safe", expit),
    "focal in p_t": Case(-((1 - p_true) ** 1.5) * log(p_true), BINARY, "safe", expit),
    "brier": Case((p - y) ** 2, BINARY, "safe", expit),
    "exponential": Case(exp(-y * z), SIGNS, "exact"),
    "hinge": Case(Max(0, 1 - y * z), SIGNS, "safe"),
    "squared": Case(r**2 / 2, REAL, "exact"),
    "lopsided": Case(Piecewise((10 * (y - z) ** 2, y > z), ((y - z) ** 2, True)), REAL, "exact"),
    "huber": Case(huber(1.5), REAL, "secant"),
    "wide huber": Case(huber(50_000), REAL, "secant"),
    "quantile": Case(Piecewise((0.9 * (y - z), y >= z), (0.1 * r, True)), REAL, "secant"),
    "pinball": Case(Max(0.2 * (y - z), -0.8 * (y - z)), REAL, "secant"),
    "absolute": Case(Abs(y - z), REAL, "secant"),
    "power 1.5": Case(Abs(r) ** 1.5, REAL, "secant"),
    "percentage": Case(Abs((y - z) / y), POSITIVE, "secant"),
    "insensitive": Case(Max(0, Abs(r) - 0.5), REAL, "secant"),
    "log-cosh": Case(log(sp.cosh(r)), REAL, "secant"),
    "pseudo-huber": Case(4 * (sqrt(1 + (r / 2) ** 2) - 1), REAL, "secant"),
    "fair": Case(Abs(r) - log(1 + Abs(r)), REAL, "secant"),
    "cauchy": Case(log(1 + r**2), REAL, "secant"),
    "welsch": Case(1 - exp(-(r**2) / 8), REAL, "secant"),
    "linex": Case(exp(2 * r) - 2 * r - 1, REAL, "secant"),
    "squared log": Case((log(z + 1) - log(y + 1)) ** 2 / 2, COUNTS, "secant"),
    "truncated": Case(sp.Min(r**2, 4), REAL, "secant"),
    "cosh": Case(sp.cosh(r), REAL, "exact"),
    "poisson": Case(exp(z) - y * z, COUNTS, "exact", np.exp),
    "deviance": Case(2 * (y * log(y / exp(z)) - y + exp(z)), POSITIVE, "exact", np.exp),
    "gamma": Case(y / exp(z) + z, POSITIVE, "exact", np.exp),
    "tweedie": Case(tweedie(1.3), COUNTS, "exact", np.exp),
    "negative binomial": Case((y + 2) * log(exp(z) + 2) - y * z, COUNTS, "exact", np.exp),
    "log-normal": Case((z - log(y)) ** 2, POSITIVE, "exact", np.exp),
    "squared, log link": Case((exp(z) - y) ** 2, POSITIVE, "safe", np.exp),
    "softplus link": Case(
        log(1 + exp(z)) - y * log(log(1 + exp(z))), COUNTS, "exact", lambda z: np.logaddexp(0, z)
    ),
    "zero-truncated": Case(mu - y * z + log(1 - exp(-mu)), FROM_ONE, "exact", truncated_mean),
    "truncated mass": Case(-log(mu**y / (exp(mu) - 1)), FROM_ONE, "exact", truncated_mean),
    "truncated binomial": Case(
        -y * log(p) - (10 - y) * log(1 - p) + log(1 - (1 - p) ** 10), FROM_ONE, "exact", expit
    ),
    "cloglog": Case(cross_entropy(1 - exp(-mu)), BINARY, "exact", cloglog, 6),
    "cloglog by label": Case(
        Piecewise((-log(1 - exp(-mu)), sp.Eq(y, 1)), (mu, True)), BINARY, "exact", cloglog, 6
    ),
    "log-log": Case(
        cross_entropy(exp(-exp(-z))), BINARY, "exact", lambda z: np.exp(-np.exp(-z)), 6
    ),
    "smoothed labels": Case(cross_entropy(p, 0.9 * y + 0.05), BINARY, "exact", expit),
    "stable logistic": Case(Max(z, 0) - y * z + log(1 + exp(-Abs(z))), BINARY, "exact", expit),
    "tanh link": Case(cross_entropy((1 + sp.tanh(z)) / 2), BINARY, "exact", lambda z: expit(2 * z)),
    "binomial": Case(10 * log(1 + mu) - y * z, COUNTS, "exact", lambda z: 10 * expit(z)),
    "smooth quantile": Case(0.9 * (y - z) + 0.1 * log(1 + exp(10 * r)), REAL, "secant"),
    "tweedie 1.01": Case(tweedie(1.01), COUNTS, "exact", np.exp),
    "tweedie 1.99": Case(tweedie(1.99), COUNTS, "exact", np.exp),
    "tweedie 2.5": Case(tweedie(2.5), POSITIVE, "safe", np.exp),
    "inverse gaussian": Case((y - mu) ** 2 / (y * mu**2), POSITIVE, "safe", np.exp),
}
