"""The code of a `FormulaLoss`. The derivatives are those of chapter 13, for any K."""

from functools import lru_cache

import sympy as sp

from gbcore.symbolic.curve import PARTS
from gbcore.symbolic.formula import FormulaLoss
from gbcore.symbolic.score import NOTES
from gbcore.symbolic.source.listing import Listing
from gbcore.symbolic.source.printer import assignments, comment, statement
from gbcore.symbolic.steps import ProbabilitySteps

p, q, log_p, log_q = PARTS
ONE_HOT, OMEGA, SLOPE = sp.symbols("Y omega slope")

HELPERS = {
    "one_hot": '''def one_hot(y, K):
    """Labels 0 to K - 1, whole or float, as a (rows, K) matrix."""
    Y = (np.arange(K)[:, None] == y).T
    if np.count_nonzero(Y) != len(y):
        raise ValueError(f"labels must be whole numbers from 0 to {K - 1}")
    return Y''',
    " softmax": """def softmax(z):
    P = z - z.max(axis=1, keepdims=True)
    np.exp(P, out=P)
    P /= P.sum(axis=1, keepdims=True)
    return P""",
    "log_softmax": """def log_softmax(z):
    z = z - z.max(axis=1, keepdims=True)
    return z - np.log(np.exp(z).sum(axis=1, keepdims=True))""",
    "others": '''def others(x):
    """For each class, the sum over the other classes. Nothing is subtracted."""
    return x @ (1 - np.eye(x.shape[1]))''',
}

START = """\
    totals = np.bincount(np.asarray(y, dtype=int), weights=weight)
    return np.log(np.maximum(totals / totals.sum(), 1e-15))"""

NAMES = {
    "omega": "-p f'(p): 1 for cross-entropy",
    "slope": "p omega'(p)",
}


@lru_cache(maxsize=16)  # one serves both interfaces
def listing(loss: FormulaLoss, library: str) -> Listing:
    f, e = ProbabilitySteps(loss.true_class), ProbabilitySteps(loss.every_class)
    if e.value == 0 and not f.value.has(log_q):
        value, derivatives = _true_class_only(f)
    else:
        value, derivatives = _every_class(f, e)
    if not loss.convex:
        derivatives += comment(NOTES["safe"])
        derivatives += ["    hess = np.maximum(np.abs(hess), np.abs(grad))"]
    is_cross_entropy = e.value == 0 and f.omega.tidy.is_number
    derivatives += _library_rule(library, is_cross_entropy)

    link = ["    return softmax(z)"]
    value, derivatives = _with_labels(value), _with_labels(derivatives)
    used = "\n".join([*value, *derivatives, *link])
    helpers = [source for name, source in HELPERS.items() if f"{name}(" in used]
    bodies = value, derivatives, START.splitlines(), link
    return Listing(helpers, *bodies, params={}, needs_float64=not is_cross_entropy)


def _with_labels(body: list[str]) -> list[str]:
    if any("K" in line for line in body):
        return ["    K = z.shape[1]", "    Y = one_hot(y, K)", *body]
    return ["    Y = one_hot(y, z.shape[1])", *body]


def _true_class_only(f: ProbabilitySteps) -> tuple[list[str], list[str]]:
    """Where only the true class's probability matters, p is one number for each row."""

    def parts(source: str, *formulas: sp.Expr) -> list[str]:
        lines = [f"    log_p = (Y * {source}  # of the true class"]
        divisors = _divisors(formulas)
        if divisors:
            low = -40 if p in divisors else None
            lines += [f"    log_p = np.clip(log_p, {low}, -1e-12)  # never divide by 0"]
        used = set().union(*(formula.free_symbols for formula in formulas))
        lines += ["    p = np.exp(log_p)"] if p in used else []
        return lines + (["    q = -np.expm1(log_p)  # 1 - p"] if q in used else [])

    value = parts("log_softmax(z)).sum(axis=1)", f.value) + statement("return", f.value)
    omega, slope = f.omega.tidy, f.slope.tidy
    if slope == 0:
        scale = "" if omega == 1 else "omega * "
        lines = ["    P = softmax(z)", *(assignments({OMEGA: omega}) if scale else [])]
        grad = "omega * (P - Y)" if scale else "P - Y"
        return value, [*lines, f"    grad = {grad}", f"    hess = {scale}P * (1 - P)"]
    return value, [
        "    log_P = log_softmax(z)",
        "    P = np.exp(log_P)",
        *parts("log_P).sum(axis=1, keepdims=True)", omega, slope),
        *assignments({OMEGA: omega, SLOPE: slope}, NAMES),
        "    grad = omega * (P - Y)",
        "    hess = omega * P * (1 - P) - slope * (P - Y)**2",
    ]


def _every_class(f: ProbabilitySteps, e: ProbabilitySteps) -> tuple[list[str], list[str]]:
    """Each class adds a term Y·f(p) + e(p), so p has a column for each."""

    def parts(*formulas: sp.Expr) -> list[str]:
        divisors = _divisors(formulas)
        lines = [
            "    log_p = log_softmax(z)",
            f"    p = np.exp(np.maximum(log_p, {-40 if p in divisors else -150}))  # never 0",
        ]
        if any(formula.has(q, log_q) for formula in formulas) or divisors:
            lines += ["    q = others(p)  # 1 - p, with all its digits"]
        if any(divisor.has(q, log_p) for divisor in divisors):
            lines += ["    log_p = np.where(q < 1e-8, -q, log_p)  # likewise"]
        return lines + (["    log_q = np.log(q)"] if any(x.has(log_q) for x in formulas) else [])

    terms = ONE_HOT * f.value + e.value
    omega, slope = ONE_HOT * f.omega.tidy + e.omega.tidy, ONE_HOT * f.slope.tidy + e.slope.tidy
    value = [*parts(terms), *statement("terms =", terms), "    return terms.sum(axis=1)"]
    lines = [*parts(omega, slope, q), *assignments({OMEGA: omega}, NAMES)]
    lines += assignments({SLOPE: slope}, NAMES) if slope != 0 else []
    lines += [
        "    grad = p * others(omega) - q * omega",
        "    hess = p * q * omega.sum(axis=1, keepdims=True)",
    ]
    return value, lines + (["    hess -= p**2 * others(slope) + q**2 * slope"] * (slope != 0))


def _divisors(formulas: tuple[sp.Expr, ...]) -> set[sp.Expr]:
    powers = [power for formula in formulas for power in formula.atoms(sp.Pow)]
    return {power.base for power in powers if power.exp.is_negative and power.has(*PARTS)}


def _library_rule(library: str, is_cross_entropy: bool) -> list[str]:
    """Put the curvature on the scale of the library's own softmax (chapter 4)."""
    if library == "lightgbm":
        factor = "    hess *= K / (K - 1)  # the factor of LightGBM's softmax"
        return [factor, "    return grad, hess"]
    newer = [
        '    if [int(n) for n in xgb.__version__.split(".")[:2]] >= [3, 5]:',
        "        return grad, np.abs(grad)  # as XGBoost's softmax does from 3.5 on",
    ]
    older = "    return grad, 2 * hess  # the factor of XGBoost's softmax before 3.5"
    return [*newer, older] if is_cross_entropy else [older]
