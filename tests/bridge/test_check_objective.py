"""`check_objective` on right callbacks, on wrong ones, and on every mixture of faults."""

import itertools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sympy
from bridge import callbacks
from bridge.callbacks import CASES, TARGETS, W, labels_first, native
from bridge.libraries import LightGBM, Tripled, XGBoost, both, gap, problem
from scipy.special import expit

import gbcore
from gbcore import SoftmaxCrossEntropy, bridge, softmax
from gbcore.bridge.diagnosis import libraries
from gbcore.symbolic import FormulaLoss, ScoreLoss

X, y, w, SOFT = problem(60)
n, K = SOFT.shape
RULES = {
    "diagonal": lambda p, Y: p * (1 - p),
    "friedman": lambda p, Y: p.shape[1] / (p.shape[1] - 1) * p * (1 - p),
    "doubled": lambda p, Y: 2 * p * (1 - p),
    "residual": lambda p, Y: np.abs(p - Y),
}
FAULTS = ("layout", "weights", "gradient", "negative-curvature")


def weights_of(data):
    given = data.get_weight()
    return 1 if given is None or not len(given) else given[:, None]


def callback(rule="diagonal", read=lambda z: z, write=lambda a: a, weigh=weights_of, link=softmax):
    def objective(scores, data):
        p = link(read(scores))
        Y = np.eye(p.shape[1])[data.get_label().astype(int)]
        return write((p - Y) * weigh(data)), write(RULES[rule](p, Y) * weigh(data))

    return objective


def check(objective, library="lightgbm", weights=w, **options):
    return bridge.check_objective(
        objective, getattr(library, "name", library), X, y, weights, **options
    )


def text(report):
    return " ".join(str(report).split())


@both
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("weights", [None, w, np.full(n, 2), w * (y > 0) * 1e6, y % 2])
def test_a_right_callback_has_no_fault_and_its_rule_is_named(library, rule, weights):
    report = check(callback(rule), library, weights)
    assert (report.faults, report.curvature) == (set(), rule)
    assert report.is_library_rule == (rule == bridge.installed_rule(library.name))


@both
@pytest.mark.parametrize("weights", [None, w], ids=["none", "given"])
@pytest.mark.parametrize("planted", list(itertools.product([False, True], repeat=4)), ids=str)
def test_every_mixture_of_faults_is_told_apart(library, weights, planted):
    layout, unweighted, gradient, negative = planted
    right = callback(weigh=(lambda data: 1) if unweighted else weights_of)
    wrong_order = "C" if library.name == "lightgbm" else "F"

    def objective(scores, data):
        g, h = right(scores, data)
        pair = g * (1 + gradient * np.arange(K)), h * (1 - negative * 3 * softmax(scores))
        return [array.ravel(wrong_order) for array in pair] if layout else pair

    expected = set(itertools.compress(FAULTS, planted))
    assert check(objective, library, weights).faults == expected


@both
@pytest.mark.filterwarnings("ignore:.*shape of the gradient:FutureWarning")
@pytest.mark.parametrize(
    "layout",
    [
        {"write": np.ravel},
        {"write": lambda a: a.flatten("F")},
        {"write": lambda a: a.reshape(-1, 1)},
        {"write": np.transpose},
        {"write": np.asfortranarray},
        {"write": lambda a: a[:, 0]},
        {"read": lambda z: z.reshape(-1, K, order="F")},
        {"read": lambda z: z.reshape(K, -1).T},
        {"read": lambda z: z.reshape(K, -1).T, "write": lambda a: a.flatten("F")},
        {"read": lambda z: z.flatten("F").reshape(-1, K)},
        {"read": lambda z: np.column_stack([z[k * n : (k + 1) * n] for k in range(K)])},
        {"link": lambda z: np.exp(z) / np.exp(z).sum(axis=0)},
        {"link": lambda z: softmax(z - z.max())},
    ],
)
def test_a_layout_is_a_fault_exactly_if_it_spoils_training(library, layout):
    right = library.scores(library.custom(callback(), X, y, w), X)
    try:
        spoiled = gap(library.scores(library.custom(callback(**layout), X, y, w), X), right) > 1e-3
    except ValueError:
        spoiled = True
    assert check(callback(**layout), library).faults == ({"layout"} if spoiled else set())


@both
@pytest.mark.parametrize(("rows", "classes"), [(2, 2), (3, 3), (9, 2), (3000, 40)])
def test_tiny_square_and_large_shapes(library, rows, classes):
    data = np.arange(rows)[:, None], np.arange(rows) % classes
    own = bridge.installed_rule(library.name)
    report = bridge.check_objective(callback(own), library.name, *data)
    assert (report.faults, report.curvature) == (set(), own)
    transposed = callback(own, write=np.transpose)
    assert bridge.check_objective(transposed, library.name, *data).faults == {"layout"}


@both
def test_float32_edits_in_place_and_reused_buffers(library):
    g, h = np.empty((2, n, K), dtype=np.float32)

    def objective(scores, data):
        labels = data.get_label()
        scores -= scores.max(axis=1, keepdims=True)
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=1, keepdims=True)
        h[:] = np.maximum(2 * scores * (1 - scores) * weights_of(data), 1e-6)
        scores[np.arange(n), labels.astype(int)] -= 1
        g[:] = scores * weights_of(data)
        labels[:] = 0
        return g, h

    report = check(objective, library)
    assert (report.faults, report.curvature) == (set(), "doubled")


@both
def test_weights_and_soft_labels_that_the_callback_holds(library):
    def objective(scores, data):
        p = softmax(scores)
        return w[:, None] * (p - SOFT), w[:, None] * (SOFT * (1 - p) + (1 - SOFT) * p)

    report = bridge.check_objective(objective, library.name, X, SOFT, w)
    assert (report.faults, report.curvature) == (set(), "residual")


@both
@pytest.mark.parametrize("source", [weights_of, lambda data: w[:, None]], ids=["read", "held"])
def test_weights_on_the_gradient_alone(library, source):
    def objective(scores, data):
        g, h = callback(weigh=lambda data: 1)(scores, data)
        return g * source(data), h

    report = check(objective, library)
    assert (report.faults, report.curvature) == ({"weights"}, "diagonal")
    assert "The Hessian ignores the weights" in text(report)


@both
def test_other_troubles_with_weights(library):
    assert "misuse" in text(check(callback(weigh=lambda data: weights_of(data) ** 2), library))
    needs_weights = callback(weigh=lambda data: data.get_weight()[:, None])
    assert check(needs_weights, library).faults == set()
    assert check(needs_weights, library, weights=None).faults == {"weights"}
    no_column = callback(weigh=lambda data: np.squeeze(weights_of(data)))
    assert check(no_column, library).faults == {"weights"}
    normalized = check(
        callback(weigh=lambda data: weights_of(data) / np.mean(weights_of(data))), library
    )
    assert not normalized.faults
    assert "rescales the weights" in text(normalized)


@both
def test_the_scikit_learn_form(library):
    def objective(y_true, y_pred, sample_weight=None):
        p, Y = softmax(y_pred), np.eye(K)[y_true.astype(int)]
        s = 1 if sample_weight is None else sample_weight[:, None]
        return s * (p - Y), s * p * (1 - p)

    assert check(objective, library).faults == set()
    report = check(lambda y_true, y_pred: objective(y_true, y_pred), library)
    assert report.faults == {"weights"}
    assert "third argument" in text(report)


def test_a_row_by_row_loop_with_flat_columns():
    def objective(scores, data):
        grad, hess = np.zeros((2, *scores.shape))
        for row, label in enumerate(data.get_label()):
            p = np.exp(scores[row]) / np.exp(scores[row]).sum()
            grad[row], hess[row] = p - (np.arange(K) == label), np.maximum(2 * p * (1 - p), 1e-6)
        return (grad * weights_of(data)).reshape(-1, 1), (hess * weights_of(data)).reshape(-1, 1)

    report = check(objective, XGBoost())
    assert (report.faults, report.curvature) == (set(), "doubled")
    assert "breaks down at scores in the hundreds" in text(report)
    assert check(objective, LightGBM()).faults == {"layout"}


@pytest.mark.parametrize(
    ("link", "words"),
    [
        (lambda z: z, "raw scores as probabilities"),
        (lambda z: softmax(softmax(z)), "softmax twice"),
        (np.log, "NaN or infinity"),
    ],
)
def test_known_wrong_gradients_are_named(link, words):
    report = check(callback("residual", link=link))
    assert report.faults == {"gradient"}
    assert words in text(report)


@both
def test_a_custom_loss_and_its_negative_curvature(library):
    p = sympy.Symbol("p")
    focal = FormulaLoss(-((1 - p) ** 2) * sympy.log(p))

    def raw(scores, data):
        z, C = scores.astype(float), np.eye(K)[data.get_label().astype(int)] * weights_of(data)
        return focal.gradient(z, C), focal.hessian_diagonal(z, C)

    def mended(scores, data):
        g, h = raw(scores, data)
        return g, np.maximum(np.abs(h), np.abs(g))

    assert check(raw, library, loss=focal).faults == {"negative-curvature"}
    report = check(mended, library, loss=focal)
    assert (report.faults, report.curvature) == (set(), "diagonal")
    guard = "`np.maximum(np.abs(hess), np.abs(grad))`"
    assert guard in str(check(raw, library, loss=focal))  # unbroken, ready to copy
    assert guard not in str(report)
    for repair in (np.abs, lambda h: np.maximum(h, 1e-6)):

        def half_mended(scores, data, repair=repair):
            g, h = raw(scores, data)
            return g, repair(h)

        advised = check(half_mended, library, loss=focal)
        assert not advised.faults
        assert guard in str(advised)
    assert check(library.objective(focal), library, loss=focal).faults == set()
    assert "focal loss with γ = 2" in text(check(mended, library))
    tripled = library.objective(Tripled())
    assert "3 times the right one" in text(check(tripled, library, loss=SoftmaxCrossEntropy()))


@both
def test_an_unknown_curvature_is_no_fault(library):
    def objective(scores, data):
        return callback()(scores, data)[0], np.ones_like(scores) * weights_of(data)

    report = check(objective, library)
    assert (report.faults, report.curvature) == (set(), None)


@both
def test_a_callback_that_raises_is_explained_and_its_text_stays_text(library):
    def objective(scores, data):
        raise KeyError("<script>\x1b[2J")

    report = check(objective, library)
    assert report.faults == {"gradient"}
    assert "raise KeyError" in text(report)
    assert "\x1b" not in str(report)
    assert "<script>" not in report._repr_html_()
    assert "&lt;script&gt;" in report._repr_html_()
    assert "must return (grad, hess)" in text(check(lambda scores, data: None, library))
    assert check(lambda z, data: (softmax(z) - data.get_label(), z), library).faults == {"layout"}


def test_refusals():
    with pytest.raises(ValueError, match="library must be"):
        check(callback(), "catboost")
    with pytest.raises(TypeError, match="must be a function"):
        check("multiclass")


@both
def test_derivatives_by_finite_differences_are_no_fault(library):
    def objective(scores, data):
        z, labels, step = scores.astype(float), data.get_label().astype(int), 1e-5

        def loss(nudge):
            return -np.log(softmax(z + nudge)[np.arange(n), labels])

        up, down = (np.column_stack([loss(e) for e in s * np.eye(K)]) for s in (step, -step))
        g, h = (up - down) / (2 * step), (up + down - 2 * loss(0)[:, None]) / step**2
        return g * weights_of(data), h * weights_of(data)

    report = check(objective, library)
    assert (report.faults, report.curvature) == (set(), "diagonal")


def examine(objective, targets, library="lightgbm", weights=W, **options):
    labels = TARGETS[targets] if isinstance(targets, str) else targets
    name = getattr(library, "name", library)
    return bridge.check_objective(objective, name, callbacks.X, labels, weights, **options)


@pytest.mark.parametrize("name", CASES)
def test_callbacks_as_people_write_them_with_and_without_the_libraries(name):
    targets, f, faults, words = CASES[name]
    reports = [examine(labels_first(f), targets, "xgboost")]
    for library, weights in [("lightgbm", W), ("xgboost", None)]:
        real, imitated = (
            examine(native(f), targets, library, weights, stand_in=s) for s in (False, True)
        )
        assert (real.verdict(), real.curvature) == (imitated.verdict(), imitated.curvature)
        assert {x for x in real.findings() if "curvature" not in x.title} <= {*imitated.findings()}
        reports.append(real)
    for report in reports:
        assert report.faults == set(faults.split())
        assert words in text(report)


@pytest.mark.parametrize(
    "name", ["logistic", "focal 1.3, safe", "tweedie", "asymmetric", "quantile"]
)
def test_weights_in_one_score_whatever_the_loss(name):
    targets, f = CASES[name][:2]

    def holding(on_g, on_h):
        return lambda z, data: np.array(f(z, data.get_label())) * [W**on_g, W**on_h]

    assert not examine(holding(1, 1), targets).faults
    for powers, words in [((0, 0), "and the Hessian ignore the"), ((1, 0), "The Hessian ignores")]:
        report = examine(holding(*powers), targets)
        assert report.faults == {"weights"}
        assert words in text(report)
        assert "both arrays by `w`." in text(report)


@both
@pytest.mark.parametrize(
    "write",
    [np.asarray, list, pd.Series, np.atleast_2d, np.mean, lambda h: h[:, None], lambda h: h[1:]],
)
@pytest.mark.filterwarnings("ignore:Converting column-vector", "ignore:.*shape of the gradient")
def test_a_hessian_of_one_score_is_a_fault_exactly_if_the_library_refuses_it(library, write):
    def objective(scores, data):
        g, h = native(callbacks.logistic)(scores, data)
        return g, write(h)

    data, objectives = (callbacks.X, TARGETS["binary"], W), {"lightgbm": objective}
    params = {"num_class": 1, "objective": objectives.get(library.name, "binary:logistic")}
    try:
        library.built_in(
            params, *data, 1, **{"obj": objective} if library.name == "xgboost" else {}
        )
        faults = set()
    except (TypeError, ValueError, IndexError):
        faults = {"layout"}
    assert examine(objective, "binary", library).faults == faults


@pytest.mark.parametrize("power", [-2, -1, 1, 2])
def test_weights_that_follow_the_targets_do_not_hide_that_they_are_ignored(power):
    def ignoring(scores, data):
        return CASES["asymmetric"].f(scores, data.get_label())

    report = examine(ignoring, "prices", weights=TARGETS["prices"] ** power)
    assert "The gradient and the Hessian ignore" in text(report)


def test_a_hessian_that_is_just_the_weights():
    def objective(scores, data):
        return data.get_weight() * (scores - data.get_label()), data.get_weight()

    report = examine(objective, "real")
    assert (report.faults, report.n_scores, report.curvature) == (set(), 1, "diagonal")
    assert report.is_library_rule
    assert examine(objective, "real", weights=0 * W + 2).faults == set()
    assert examine(objective, "real", weights=None).faults == {"weights"}


def test_old_code_that_counts_the_classes_from_a_flat_array():
    def flat(z, y):
        classes = len(z) // len(y)
        p = softmax(z.reshape(classes, len(y)).T)
        return p - (y[:, None] == np.arange(classes)), p * (1 - p)

    report = examine(native(flat), "three")
    assert (report.faults, report.n_scores, report.matches_loss) == ({"layout"}, 3, True)


def test_scikit_learns_arguments_in_the_wrong_order_or_number():
    assert "labels for the scores" in text(examine(callbacks.logistic, "binary"))
    with_gamma = examine(lambda y, z, gamma=2: callbacks.focal(gamma)(z, y), "binary")
    assert "fills any third parameter" in text(with_gamma)


def test_a_stated_loss_must_be_met():
    z, y, p = sympy.symbols("z y p")
    poisson, focal = (
        ScoreLoss(sympy.exp(z) - y * z),
        FormulaLoss(-((1 - p) ** 2) * sympy.log(p) / 2),
    )
    even_focal = callbacks.with_h(callbacks.focal(2, alpha=0.5), callbacks.safe)
    for f, targets, loss, words in [
        (callbacks.poisson, "counts", poisson, None),
        (callbacks.squared, "counts", poisson, "It is that of squared error"),
        (callbacks.tweedie, "amounts", poisson, "for a derivative of"),
        (callbacks.logistic, "shares", gbcore.Logistic(), None),
        (callbacks.logistic, "words", ScoreLoss(sympy.log(1 + sympy.exp(z)) - y * z), None),
        (even_focal, "binary", focal, None),
        (even_focal, "binary", gbcore.Logistic(), "It is that of focal loss"),
        (CASES["one-vs-all"].f, "three", gbcore.OneVsAll(), None),
        (CASES["one-vs-all"].f, "three", SoftmaxCrossEntropy(), "It is that of one-vs-all"),
        (CASES["expected cost, safe"].f, "three", gbcore.ExpectedCost(callbacks.COSTS), None),
    ]:
        report = examine(native(f), targets, loss=loss)
        assert (report.faults, report.matches_loss) == ({"gradient"} if words else set(), not words)
        assert (words or "No fault found in this objective.") in text(report)


def test_a_gradient_that_is_slightly_wrong_in_one_rare_row():
    labels = np.arange(40_000) == 7
    slip = native(lambda z, y: callbacks.logistic(z, 0.99 * y))
    report = bridge.check_objective(slip, "xgboost", labels[:, None], labels, stand_in=True)
    assert not report.matches_loss


def test_either_slope_is_right_at_a_kink():
    z, y = sympy.symbols("z y")
    targets = 1e7 + TARGETS["counts"]  # in float32, many trial scores land on their target
    for at_kink in (-1, 1):
        f = native(lambda z, y, g=at_kink: (np.where(z == y, g, np.sign(z - y)), 0 * z + 1))
        assert examine(f, targets, "xgboost", loss=ScoreLoss(abs(z - y))).matches_loss


def test_labels_may_skip_a_class():
    report = examine(callback(), np.array([0, 1, 3])[TARGETS["three"]])
    assert (report.faults, report.n_scores) == (set(), 4)


def test_votes_reach_xgboost_as_shares_and_weights():
    votes = SOFT * w[:, None]

    def reads(scores, data):
        p = softmax(scores)
        return weights_of(data) * (p - data.get_label()), weights_of(data) * p * (1 - p)

    def holds(scores, data):
        return w[:, None] * softmax(scores) - votes, w[:, None] * np.ones_like(scores)

    for objective in (reads, holds):
        assert bridge.check_objective(objective, "xgboost", X, votes).faults == set()
    assert "only the largest" in text(bridge.check_objective(callback(), "lightgbm", X, votes))


@both
@pytest.mark.parametrize(
    ("loss", "targets"),
    [
        (gbcore.Logistic(), "binary"),
        (gbcore.OneVsAll(), "three"),
        (gbcore.Ordinal(), "three"),
        (gbcore.ExpectedCost(callbacks.COSTS), "three"),
    ],
)
def test_the_bridges_own_objectives_pass(library, loss, targets):
    report = examine(library.objective(loss), targets, library, loss=loss)
    assert report.verdict() == "No fault found in this objective."


def test_an_ordered_category_is_passed_as_its_codes():
    levels = pd.Categorical.from_codes(TARGETS["three"], ["low", "mid", "high"], ordered=True)
    above = native(lambda z, y: callbacks.logistic(z, y[:, None] > [0, 1]))
    report = examine(above, pd.Series(levels), loss=gbcore.Ordinal())
    assert (report.faults, report.n_scores, report.curvature) == (set(), 2, "diagonal")


def test_a_loss_is_never_compared_with_itself():
    def of(loss):
        return native(
            lambda z, y: (
                loss.gradient(z, callbacks.hot(y)),
                loss.hessian_diagonal(z, callbacks.hot(y)),
            )
        )

    class Negated(Tripled):
        def gradient(self, scores, C):
            return -super().gradient(scores, C)

    class Misbent(Tripled):
        def hessian_diagonal(self, scores, C):
            return softmax(scores)

    for loss in (Negated(), None):
        assert "sign is reversed" in text(examine(of(Negated()), "three", loss=loss))
    innocent = examine(of(Tripled()), "three", loss=Negated())
    assert (innocent.faults, innocent.curvature) == (set(), "diagonal")
    assert "The loss contradicts itself" in text(innocent)
    assert examine(of(Misbent()), "three", loss=Misbent()).curvature is None


@pytest.mark.parametrize("ours", ["libraries.Library._new_dataset", "trials.Trials.per_unit"])
def test_an_error_of_ours_is_not_blamed_on_the_callback(monkeypatch, ours):
    monkeypatch.setattr(f"gbcore.bridge.diagnosis.{ours}", lambda *args: {}["ours"])
    with pytest.raises(KeyError, match="ours"):
        check(callback())


@both
def test_features_that_the_library_would_refuse_are_no_fault(library):
    frame = pd.DataFrame({"a[0]:{}": X[:, 0], "text": np.array(list("abcd"))[y]})
    assert not bridge.check_objective(callback(), library.name, frame, y).faults


@both
@pytest.mark.parametrize("weights", [None, w.astype(np.float32)])
def test_a_stand_in_answers_as_the_real_object_does(library, weights):
    real, imitated = (
        libraries.Library(library.name, X, stand_in).dataset(y.astype(np.float32), weights)
        for stand_in in (False, True)
    )
    for name in [name for name in dir(imitated) if not name.startswith(("_", "set_"))]:
        a, b = getattr(real, name), getattr(imitated, name)
        field = {"get_field": ["weight"], "get_float_info": ["weight"]}.get(name, [])
        a, b = (a(*field), b(*field)) if callable(a) else (a, b)
        if hasattr(a, "toarray"):  # SciPy may be absent too, so the stand-in's table is dense
            a, b = a.toarray(), b.astype(np.float32)
        assert type(a) is type(b), name
        np.testing.assert_array_equal(a, b, err_msg=name)
    assert bridge.installed_rule(library.name) in libraries.RULES[library.name]


def test_stand_ins_need_numpy_alone():
    program = """
import sys
absent = "lightgbm xgboost sklearn scipy pandas narwhals sympy"
sys.modules.update(dict.fromkeys(absent.split()))
from gbcore.bridge import check_objective
for library in ("lightgbm", "xgboost"):
    squared = lambda z, data: (z - data.get_label(), 0 * z + 1)
    report = check_objective(squared, library, [[0], [1], [2]], [0.5, 1, 4], stand_in=True)
    assert report.faults == {"weights"}, report
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@both
@pytest.mark.parametrize("width", [lambda z: K - 1, lambda z: z.shape[1]], ids=["fixed", "any"])
def test_a_callback_for_ordered_classes_is_known_by_its_gradient(library, width):
    def objective(scores, data):
        p, above = expit(scores), data.get_label()[:, None] > np.arange(width(scores))
        return (p - above) * weights_of(data), p * (1 - p) * weights_of(data)

    report = check(objective, library)
    assert (report.faults, report.n_scores, report.curvature) == (set(), K - 1, "diagonal")
    assert "cumulative logit" in text(report)
    assert check(lambda z, data: [-each for each in objective(z, data)], library).faults


def test_a_loss_may_have_more_scores_than_classes():
    class Wide(gbcore.Loss):
        def n_scores(self, n_classes):
            return K + 2

        def value(self, scores, C):
            return (self.gradient(scores, C) ** 2).sum(axis=1) / 2

        def gradient(self, scores, C):
            return scores - C[:, :1]

        def hessian_diagonal(self, scores, C):
            return np.ones_like(scores)

    for label, faults in [(0, set()), (1, {"gradient"})]:
        objective = native(lambda z, y, k=label: callbacks.squared(z, y[:, None] == k))
        report = check(objective, loss=Wide())
        assert (report.faults, report.n_scores) == (faults, K + 2)


def test_the_brier_score_may_have_the_gauss_newton_curvature():
    def objective(labels, scores, weights):
        p, s = expit(scores), 1 if weights is None else weights
        return 2 * s * (p - labels) * p * (1 - p), 2 * s * (p * (1 - p)) ** 2

    report = bridge.check_objective(objective, "lightgbm", X, y % 2, w)
    assert not report.faults and not report.matches_loss
    assert "that of the Brier score." in text(report)


def test_a_line_of_the_checker_is_never_quoted_as_the_callbacks():
    report = bridge.check_objective(lambda *_: ("g", "h"), "lightgbm", np.eye(9), np.arange(9) % 3)
    assert "could not convert string" in str(report)
    assert "In line" not in str(report)
