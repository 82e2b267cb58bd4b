"""The printed code, run: against the losses' own numbers, and against the built-in objectives."""

import ast
import textwrap
from functools import cache
from types import SimpleNamespace

import lightgbm as lgb
import numpy as np
import pytest
import sympy as sp
import xgboost as xgb
from numpy.testing import assert_allclose
from probability_losses import LOSSES, focal
from score_losses import CASES, huber, mu, p, r, y, z

from gbcore.curvature import derivatives
from gbcore.symbolic import ScoreLoss, objective_source

FORMS = [(library, api) for library in ("lightgbm", "xgboost") for api in ("native", "sklearn")]
each_form = pytest.mark.parametrize(("library", "api"), FORMS)
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
each_loss = pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)


@cache
def printed(loss, library="lightgbm", api="sklearn"):
    source, names = objective_source(loss, library, api), {}
    exec(source, names)
    return SimpleNamespace(source=source, **names)


def predictions(code, X, y, weight, **params):
    """Follow the code's own docstring, with more parameters."""
    usage = textwrap.dedent(code.__doc__.split("\n\n")[2])
    names = vars(code) | {"lgb": lgb, "xgb": xgb, "X": X, "y": y, "weight": weight}
    names["PARAMS"] = code.PARAMS | params
    exec(usage.replace(", 100,", ", 30,"), names)
    return names["predictions"]


def settings(library, api):
    own = {"verbose": -1, "num_leaves": 4} if library == "lightgbm" else {"max_depth": 2}
    return own | {"n_jobs": 1} | ({"n_estimators": 30} if api == "sklearn" else {})


def table(rows=300):
    rng = np.random.default_rng(0)
    X = rng.integers(12, size=(rows, 3)) / 4 - 1.5
    return X, X[:, 0] - X[:, 1] ** 2 / 2, rng.uniform(0.2, 3, rows), rng


@each_case
def test_one_score_code_computes_what_the_loss_does(case):
    loss, rng = ScoreLoss(case.formula), np.random.default_rng(0)
    code = printed(loss)
    targets, w = rng.choice(case.targets, 60), rng.uniform(0.1, 3, 60)
    scores = np.r_[rng.normal(0, 4, 55), targets[55:]]  # some on the kinks
    wanted = loss.gradient(scores, targets), loss.curvature(scores, targets)
    assert_allclose(code.objective(targets, scores), wanted, rtol=1e-8, atol=1e-12)
    assert_allclose(code.objective(targets, scores, w), w * wanted, rtol=1e-8, atol=1e-12)
    value = np.average(loss.value(scores, targets), weights=w)
    assert code.metric(targets, scores, w) == ("loss", pytest.approx(value), False)
    assert code.starting_score(list(targets), w) == pytest.approx(loss.start(targets, w), abs=1e-9)


@each_case
@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_one_score_code_fits_float32_at_extreme_scores(case, library):
    code = printed(ScoreLoss(case.formula), library)
    grid = np.meshgrid([-1e4, -700, -100, -35, -2, 0, 0.4, 35, 100, 700, 1e4], case.targets)
    scores, targets = (each.ravel().astype(np.float32) for each in grid)
    g, h = np.float32(code.objective(targets, scores))  # a warning would fail the test
    assert np.isfinite([g, h]).all() and (h >= 0).all()
    exact = code.derivatives(scores.astype(float), targets.astype(float))
    assert_allclose([g, h], exact, rtol=1e-5, atol=1e-6)
    metric = code.metric(targets, scores)
    assert np.isfinite(metric[1] if library == "lightgbm" else metric)


@pytest.mark.parametrize(
    ("loss", "wanted"),
    [
        (ScoreLoss(sp.exp(mu) - y * z), [np.e - 1e5, 2 * np.e]),
        (ScoreLoss(mu - y * z, stand_in=sp.exp(z + 0.7)), [1 - 1e5, np.exp(0.7)]),
        (ScoreLoss(CASES["inverse gaussian"].formula), [2 - 2e5, 4e5 - 2]),
    ],
    ids=["nested", "stand-in", "squared"],
)
def test_every_exponent_is_capped(loss, wanted):
    scores = np.float32([0, -700, 5, 100, 700])
    g, h = np.float32(printed(loss, "xgboost").objective(np.full_like(scores, 1e5), scores))
    assert np.isfinite([g, h]).all()
    assert_allclose([g[0], h[0]], wanted, rtol=1e-6)


def test_an_exponent_without_the_score_is_left_alone():
    g, _ = printed(ScoreLoss((z - sp.exp(y)) ** 2 / 2)).derivatives(np.zeros(1), np.array([50.0]))
    assert_allclose(g, -np.exp(50))


@each_case
def test_one_score_code_predicts_what_the_loss_does(case):
    scores = np.linspace(-9, 9, 7)
    model = SimpleNamespace(predict=lambda X, raw_score: X)
    code = printed(ScoreLoss(case.formula))
    assert_allclose(code.predict(model, scores, 0.5), case.predict(scores + 0.5))


@pytest.mark.parametrize("name", ["squared", "poisson", "gamma"])
def test_simple_code_stays_in_xgboosts_float32(name):
    ones = np.ones(3, np.float32)
    g, h = printed(ScoreLoss(CASES[name].formula), "xgboost").objective(ones, ones, ones)
    assert g.dtype == h.dtype == np.float32


@each_loss
@pytest.mark.parametrize("classes", [2, 5])
def test_class_code_computes_what_the_loss_does(loss, classes):
    code, rng = printed(loss), np.random.default_rng(0)
    labels, w = rng.integers(classes, size=60), rng.uniform(0.1, 3, 60)
    scores = rng.normal(0, 1, (60, classes)) * np.geomspace(0.1, 30, 60)[:, None]
    C = w[:, None] * np.eye(classes)[labels]
    wanted = derivatives(loss, "friedman", scores, C)
    assert_allclose(code.objective(1.0 * labels, scores, w), wanted, rtol=1e-5, atol=2e-4)
    assert code.metric(labels, scores, w)[1] == pytest.approx(loss.value(scores, C).sum() / w.sum())
    assert_allclose(code.starting_score(labels, w), loss.start(C))

    extreme = 700 * np.sign(scores).astype(np.float32)
    assert np.isfinite(np.float32(code.objective(labels, extreme, w))).all()
    assert np.isfinite(code.metric(labels, extreme)[1])


@pytest.mark.parametrize("labels", [[0, 0.5], [1, 2], [-1, 1]])
def test_class_code_refuses_labels_that_are_no_classes(labels):
    with pytest.raises(ValueError, match="whole numbers from 0 to 1"):
        printed(focal(2)).objective(labels, np.zeros((2, 2)))


@each_form
@pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])
@pytest.mark.parametrize("name", ["logistic", "squared", "gamma", "2 classes", "3 classes"])
def test_the_docstring_trains_the_built_in_model(library, api, name, weighted):
    X, signal, w, rng = table()
    w, noisy = w if weighted else None, signal + rng.normal(size=len(X))
    loss = ScoreLoss(CASES[name].formula) if name in CASES else focal(0)
    target, in_lightgbm, in_xgboost = {
        "logistic": (noisy > 0, "binary", "binary:logistic"),
        "squared": (100 + noisy, "regression", "reg:squarederror"),
        "gamma": (np.exp(noisy / 2), "gamma", "reg:gamma"),
        "2 classes": (noisy > 0, "multiclass", "multi:softprob"),
        "3 classes": (np.digitize(noisy, [-1, 0.5]), "multiclass", "multi:softprob"),
    }[name]
    target = target.astype(np.float32)
    if name == "gamma" and library == "xgboost" and xgb.__version__ >= "3.5":
        loss = ScoreLoss(loss.formula, stand_in=(2 * y * sp.exp(-z) + 1) / 3)
    code = printed(loss, library, api)

    params = settings(library, "native") | {"max_delta_step": code.PARAMS.get("max_delta_step", 0)}
    params |= {"num_class": int(name[0])} if name.endswith("classes") else {}
    if library == "lightgbm":
        data = lgb.Dataset(X, target, weight=w)
        built_in = lgb.train(params | {"objective": in_lightgbm}, data, 30).predict(X)
    else:
        data = xgb.DMatrix(X, target, weight=w)
        built_in = xgb.train(params | {"objective": in_xgboost}, data, 30).predict(data)
    ours = predictions(code, X, target, w, **settings(library, api))
    assert np.ptp(ours) > 0.5
    assert_allclose(ours, built_in, rtol=1e-4, atol=1e-5)


@each_form
@pytest.mark.parametrize("loss", [focal(2), ScoreLoss(CASES["focal 2"].formula)], ids=["K", "1"])
def test_the_metric_scores_a_weighted_validation_set(library, api, loss):
    X, signal, w, _ = table()
    code, labels = printed(loss, library, api), 1.0 * (signal > 0)
    params = code.PARAMS | settings(library, api) | ({"num_class": 2} if loss == focal(2) else {})
    history = {}
    if (library, api) == ("lightgbm", "native"):
        data, record = lgb.Dataset(X, labels, weight=w), lgb.record_evaluation(history)
        model = lgb.train(params, data, 3, [data], feval=code.metric, callbacks=[record])
    elif library == "lightgbm":
        model = lgb.LGBMRegressor(**params)
        model.fit(
            X, labels, w, eval_metric=code.metric, eval_X=X, eval_y=labels, eval_sample_weight=[w]
        )
        history = model.evals_result_
    elif api == "native":
        X = xgb.DMatrix(X, labels, weight=w)
        watch = {"evals": [(X, "all")], "evals_result": history, "verbose_eval": False}
        model = xgb.train(params, X, 3, obj=code.objective, custom_metric=code.metric, **watch)
    else:
        watch = {"eval_set": [(X, labels)], "sample_weight_eval_set": [w], "verbose": False}
        model = xgb.XGBRegressor(**params).fit(X, labels, sample_weight=w, **watch)
        history = model.evals_result()
    raw = model.predict(X, **{"raw_score" if library == "lightgbm" else "output_margin": True})
    [[reported]] = (metrics.values() for metrics in history.values())
    wanted = np.average(code.loss(raw.astype(float), labels), weights=w)
    assert reported[-1] == pytest.approx(wanted, abs=1e-6)


def test_xgboosts_classifier_serves_for_three_classes():
    X, signal, w, _ = table()
    code, labels = printed(focal(2), "xgboost", "sklearn"), np.digitize(signal, [-1, 0.5])
    given = settings("xgboost", "sklearn")
    start = code.starting_score(labels, w).tolist()
    model = xgb.XGBClassifier(**code.PARAMS, **given, num_class=3, base_score=start)
    model.fit(X, labels, sample_weight=w)
    assert_allclose(model.predict_proba(X), predictions(code, X, labels, w, **given), atol=1e-6)


TUKEY = sp.Piecewise((1 - (1 - (r / 2) ** 2) ** 3, abs(r) < 2), (1, True))


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
@pytest.mark.parametrize(
    ("formula", "scale"),
    [(TUKEY, 1), (CASES["cauchy"].formula, 1), (CASES["insensitive"].formula, 1)]
    + [
        (formula, scale)
        for formula in (huber(1), CASES["quantile"].formula, CASES["log-cosh"].formula)
        for scale in (1e-3, 1, 1e5)
    ]
    + [(CASES["smooth quantile"].formula, scale) for scale in (10, 1e3)]
    + [((r / y) ** 2, 1e3), (sp.cosh(r / 1000) - 1, 1e3)],
)
def test_a_small_curvature_learns_targets_of_any_size(library, formula, scale):
    X, signal, _, rng = table()
    target, loss = scale * (5 + signal + rng.normal(0, 0.1, len(X))), ScoreLoss(formula)
    code = printed(loss, library, "native")
    fitted = predictions(code, X, target, None, **settings(library, "native"), learning_rate=0.3)
    assert loss.value(fitted, target).mean() < 0.3 * loss.value(loss.start(target), target).mean()


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_a_small_curvature_learns_prices_through_a_log_link(library):
    X, signal, _, _ = table()
    prices, code = (
        1e5 * np.exp(signal / 2),
        printed(ScoreLoss(CASES["inverse gaussian"].formula), library, "native"),
    )
    fitted = predictions(code, X, prices, None, **settings(library, "native"), learning_rate=0.3)
    assert np.abs(fitted / prices - 1).mean() < 0.05


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
@pytest.mark.parametrize(
    "formula",
    [5 * y * (1 - p) + (1 - y) * p, abs(p - y), sp.Min(2, sp.Max(0, 1 - (2 * y - 1) * z))],
)
def test_a_loss_whose_best_constant_is_infinite_still_learns(library, formula):
    X, signal, _, _ = table()
    loss, labels = ScoreLoss(formula), 1.0 * (signal > 0)
    code = printed(loss, library, "native")
    assert code.starting_score(labels) == loss.start(labels) == 0
    fitted = predictions(code, X, labels, None, **settings(library, "native"), learning_rate=0.3)
    assert np.mean((fitted > 0.5) == labels) > 0.9


def test_a_margin_prints_as_it_was_typed():
    margins = y * sp.log(1 + sp.exp(0.5 - z)) + (1 - y) * sp.log(1 + sp.exp(z + 0.123456))
    source = printed(ScoreLoss(margins)).source
    assert "sigmoid(z - 0.5)" in source and "sigmoid(z + 0.123456)" in source


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_poisson_survives_a_few_huge_counts(library):
    X, signal, _, rng = table(3000)
    rare = (X[:, 0] > 1) & (X[:, 1] > 0.9) & (X[:, 2] > 0.9)
    counts = rng.poisson(np.where(rare, 5000, np.exp(signal)))
    code = printed(ScoreLoss(CASES["poisson"].formula), library, "native")
    given = settings(library, "native") | {"learning_rate": 0.5, "max_depth": 4}
    given |= {"num_leaves": 16, "min_data_in_leaf": 1} if library == "lightgbm" else {}
    assert predictions(code, X, counts, None, **given)[rare].mean() == pytest.approx(5000, rel=0.1)


@each_form
def test_the_code_stands_alone_and_is_short(library, api):
    for loss in (ScoreLoss(CASES["logistic"].formula), ScoreLoss(huber(1)), focal(0), focal(2)):
        source = printed(loss, library, api).source
        imports = [node for node in ast.walk(ast.parse(source)) if hasattr(node, "names")]
        assert {alias.name for node in imports for alias in node.names} <= {"numpy", library}
        assert max(map(len, source.splitlines())) <= 79 and source.count("\n") < 100
    assert "    grad = p - y\n" in printed(ScoreLoss(CASES["by the odds"].formula)).source


def test_a_quantile_loss_in_pieces_prints_as_it_is_written_by_hand():
    pinball = ScoreLoss(sp.Piecewise((0.9 * (y - z), y >= z), (0.1 * (z - y), True)))
    assert "    r = z - y\n    grad = np.where(r <= 0, -0.9, 0.1)\n" in printed(pinball).source


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="FormulaLoss or a ScoreLoss"):
        objective_source(huber(1), "lightgbm")
    with pytest.raises(ValueError, match="library must be 'lightgbm' or 'xgboost'"):
        objective_source(focal(2), "catboost")
    with pytest.raises(ValueError, match="api must be 'native' or 'sklearn'"):
        objective_source(focal(2), "xgboost", "dask")
