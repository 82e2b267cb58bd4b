"""ScoreLoss against the formula as typed, in high-precision arithmetic."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from score_losses import CASES, huber, mu, p, r, y, z

from gbcore.symbolic import ScoreLoss

each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


@each_case
def test_matches_the_formula_as_typed(case):
    loss = ScoreLoss(case.formula)
    typed = sp.lambdify([z, y], case.formula.subs(p, 1 / (1 + sp.exp(-z))), "mpmath")
    for score in (-0.83, 0.37, 2.9, 11.3):
        for target in case.targets:
            with mpmath.workdps(40):
                wanted = mpmath.diffs(lambda at, y=target: typed(at, mpmath.mpf(y)), score, 2)
                wanted = [float(each) for each in wanted]
            got = [method(score, target) for method in (loss.value, loss.gradient, loss.hessian)]
            assert_allclose(got, wanted, rtol=1e-9, atol=1e-10)


@each_case
def test_finds_the_rule_and_the_link(case):
    loss, scores = ScoreLoss(case.formula), np.linspace(-case.reach - 0.1, case.reach, 31)[:, None]
    assert loss.rule == case.rule
    assert_allclose(loss.predict(scores), case.predict(scores))
    h = loss.curvature(scores, case.targets)
    assert (h > 0).all()
    if case.rule == "exact":
        assert_allclose(h, loss.hessian(scores, case.targets))
    if case.rule == "safe":
        assert (h >= np.abs(loss.gradient(scores, case.targets))).all()
    assert loss.convex == (np.diff(loss.gradient(scores, case.targets), axis=0) > -1e-3).all()


@each_case
def test_no_constant_score_is_better_than_the_start(case):
    loss, rng = ScoreLoss(case.formula), np.random.default_rng(0)
    targets, w = rng.choice(case.targets, 40), rng.uniform(0.1, 3, 40)
    losses = loss.value(np.r_[loss.start(targets, w), np.linspace(-0.9, 9, 500)][:, None], targets)
    start, *others = np.average(losses, weights=w, axis=1)
    # Among several minima, only the percentiles are tried.
    assert start <= min(others) + (0.05 if loss.analysis.has_many_minima else 1e-9)


def test_the_secant_steps_a_far_row_to_its_target():
    loss, scores, targets = ScoreLoss(huber(1)), np.array([500.0, 0.5]), np.array([100.0, 0])
    assert_allclose(
        scores - loss.gradient(scores, targets) / loss.curvature(scores, targets), targets
    )
    assert "secant" in loss.note


def test_a_stand_in_and_a_prediction_can_be_given():
    loss = ScoreLoss(sp.exp(z) - y * z, stand_in=sp.exp(z + 0.7), prediction=1000 * sp.exp(z))
    assert loss.rule == "given"
    assert_allclose([loss.curvature(1, 2), loss.predict(1)], [np.exp(1.7), 1000 * np.e])


def test_scores_are_clipped_around_the_target_if_they_are_on_its_scale():
    loss = ScoreLoss(-sp.log(1 / (1 + sp.exp(r - 0.5)) - 1 / (1 + sp.exp(r + 0.5))))
    assert_allclose(loss.gradient([1002, 1e6], 1000), [loss.gradient(2, 0), 1], rtol=1e-2)


def test_a_deviance_is_finite_at_a_count_of_zero():
    assert ScoreLoss(CASES["deviance"].formula).value(0, 0) == 2


def test_kinks_that_cancel_leave_the_true_gradient():
    assert_allclose(ScoreLoss(CASES["stable logistic"].formula).gradient(0, [0, 1]), [0.5, -0.5])


def test_a_rare_event_keeps_its_digits():
    loss = ScoreLoss(CASES["cloglog"].formula)
    assert_allclose([loss.value(-28, 1), loss.gradient(-28, 1)], [28, -1], rtol=1e-12)


def test_the_start_of_a_log_link_is_found_for_large_targets():
    loss = ScoreLoss(CASES["inverse gaussian"].formula)
    assert_allclose(loss.start(np.linspace(3e4, 6e5, 100)), np.log(315_000))


def test_is_a_value_that_pickles_and_prints():
    loss = ScoreLoss(sp.exp(z) - y * z, stand_in=1)
    assert pickle.loads(pickle.dumps(loss)) == loss != ScoreLoss(sp.exp(z) - y * z)
    assert repr(loss) == "ScoreLoss(-y*z + exp(z), stand_in=1)"


@pytest.mark.parametrize(
    ("formula", "error", "message"),
    [
        (huber(sp.Symbol("delta")), ValueError, "without a value: delta"),
        (sp.exp((2 - p) * z) - y * z, ValueError, "without a value: p"),
        (y**2, ValueError, "does not depend on the score"),
        (-sp.log(p), ValueError, "does not depend on the target"),
        (z**2 + y, ValueError, "does not depend on the target"),
        (-(r**2), ValueError, "minus sign missing"),
        (y * z - sp.exp(z), ValueError, "minus sign missing"),
        (y * sp.log(p) + (1 - y) * sp.log(1 - p), ValueError, "minus sign missing"),
        (sp.exp(-(r**2)), ValueError, "minus sign missing"),
        (-CASES["zero-truncated"].formula, ValueError, "minus sign missing"),
        (-CASES["focal in p_t"].formula, ValueError, "minus sign missing"),
        (y * p + (1 - y) * (1 - p), ValueError, "minus sign missing"),
        (-CASES["cloglog"].formula, ValueError, "minus sign missing"),
        (y * z - sp.exp(mu), ValueError, "minus sign missing"),
        (-sp.log(1 + sp.erf(y * z)), ValueError, "NumPy cannot evaluate erf"),
        ((sp.sqrt(z) - y) ** 2, ValueError, r"real and finite.*exp\(z\)"),
        (-y * sp.log(z) - (1 - y) * sp.log(1 - z), ValueError, "a probability as p"),
        (sp.floor(r) ** 2, ValueError, "cannot be differentiated"),
        (sp.exp(z) - y * z + sp.loggamma(y + 1), ValueError, "loggamma.*can be left out"),
        (sp.exp(z) - y * z + sp.gamma(y + 1), ValueError, "NumPy cannot evaluate"),
        ("(z - y)**2", TypeError, "one SymPy expression"),
    ],
)
def test_refuses_a_faulty_formula(formula, error, message):
    with pytest.raises(error, match=message):
        ScoreLoss(formula)
