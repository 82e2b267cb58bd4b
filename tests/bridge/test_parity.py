"""With the default loss, the bridge trains the built-in objective's model."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from bridge.libraries import ROUNDS, LightGBM, XGBoost, both, gap, problem
from scipy import sparse

from gbcore import Logistic, OneVsAll, SoftmaxCrossEntropy
from gbcore.bridge import rounding
from gbcore.curvature import derivatives
from gbcore.teaching import datasets

X, y, w, _ = problem()
NEW = problem(seed=1)


def assert_equal_models(library, params, X, y, w=None, new=NEW[0]):
    theirs = library.built_in(params, X, y, w)
    ours = library.train(params, X, y, w, num_boost_round=ROUNDS)
    assert gap(ours.predict_scores(new), library.scores(theirs, new)) < library.tolerance
    assert gap(ours.predict_proba(new), library.probabilities(theirs, new)) < library.tolerance
    assert np.ptp(ours.predict_proba(new), axis=0).max() > 0.1


@both
@pytest.mark.parametrize("classes", [2, 3, 7])
@pytest.mark.parametrize("weighted", [False, True])
def test_equals_the_built_in(library, classes, weighted):
    X, y, w, _ = problem(classes=classes)
    assert_equal_models(library, {}, X, y, w if weighted else None)


@both
@pytest.mark.parametrize("data", [datasets.wine, datasets.penguins])
def test_equals_the_built_in_on_real_data(library, data):
    data = data()
    w = np.random.default_rng(0).uniform(0.5, 2, len(data.y))
    assert_equal_models(library, {}, data.X, data.y, w, new=data.X)


@pytest.mark.parametrize(
    "params",
    [
        {"bagging_fraction": 0.4, "bagging_freq": 1, "seed": 3},
        {"subsample": 0.8, "subsample_freq": 2, "random_state": 4},
        {"feature_fraction": 0.5, "seed": 5},
        {"feature_fraction_bynode": 0.5, "extra_trees": True},
        {"data_sample_strategy": "goss", "learning_rate": 0.3},
        {"boosting_type": "GOSS", "learning_rate": 0.3},
        {"linear_tree": True},
        {"boost_from_average": False},
        {"lambda_l1": 0.5, "lambda_l2": 2, "max_delta_step": 0.7, "max_bin": 15},
        {"n_estimators": 5},
        {"eta": 0.3, "learning_rate": 0.2, "min_child_samples": 5, "min_data": 40},
        {"use_quantized_grad": True},
    ],
    ids=str,
)
def test_lightgbm_settings(params):
    assert_equal_models(LightGBM(), params, X, y, w)


@pytest.mark.parametrize(
    "params",
    [
        {"subsample": 0.5, "seed": 3},
        {"colsample_bytree": 0.6, "colsample_bynode": 0.7, "random_state": 4},
        {"tree_method": "exact"},
        {"tree_method": "approx"},
        {"multi_strategy": "multi_output_tree"},
        {"num_parallel_tree": 2, "subsample": 0.7},
        {"base_score": 0.5},
        {"alpha": 0.5, "lambda": 2, "max_delta_step": 0.7, "max_bin": 16},
    ],
    ids=str,
)
def test_xgboost_settings(params):
    assert_equal_models(XGBoost(), params, X, y, w)


@pytest.mark.parametrize("loss", [SoftmaxCrossEntropy(), OneVsAll(), Logistic()], ids=str)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_xgboost_breaks_ties_alike(loss, weighted, seed):
    # This sampling rescales the rows that it draws to one size, so many splits tie.
    params = {"sampling_method": "gradient_based", "subsample": 0.5}
    library, (X, y, w, _) = XGBoost(), problem(classes=2 if loss == Logistic() else 5, seed=seed)
    w = w if weighted else None
    if loss == SoftmaxCrossEntropy():
        theirs = library.built_in(params, X, y, w, 30)
    else:
        data = library.matrix(X, np.eye(5)[y] if loss == OneVsAll() else y, w)
        theirs = xgboost.train(params | {"objective": "binary:logistic"}, data, 30)
    ours = library.train(params, X, y, w, loss, None, 30).booster
    assert gap(*(library.scores(each, NEW[0]) for each in (ours, theirs))) < library.tolerance


@pytest.mark.parametrize("loss", [SoftmaxCrossEntropy(), OneVsAll(), Logistic()], ids=str)
def test_xgboosts_rounding_keeps_the_derivatives(loss):
    K, rng = 2 if loss == Logistic() else 5, np.random.default_rng(0)
    C = rng.dirichlet(np.ones(K), 60) * rng.integers(4, size=(60, 1))
    scores = rng.normal(size=(60, loss.n_scores(K))) * np.geomspace(0.1, 700, 60)[:, None]
    scores, C = scores.astype(np.float32), C.astype(np.float32)
    for rule in set(loss.rules) - {"full"}:
        wanted = derivatives(loss, rule, scores.astype(float), C.astype(float))
        assert gap(rounding.derivatives(loss, rule, scores, C), wanted) < 2e-6


@pytest.mark.filterwarnings("ignore:(?s).*booster=dart. is deprecated")
def test_xgboost_dart():
    assert_equal_models(XGBoost(), {"booster": "dart", "rate_drop": 0.3}, X, y, w)


def test_lightgbm_dart_repeats_itself_and_predicts_what_it_validated():
    library, dart = LightGBM(), {"boosting": "dart", "drop_rate": 0.5, "skip_drop": 0}
    model = library.train(dart, X, y, w, num_boost_round=ROUNDS, eval_set=(X, y))
    loss = -np.log(model.predict_proba(X)[np.arange(len(y)), y]).mean()
    assert model.history["loss"][-1] == pytest.approx(loss, abs=1e-9)
    for _ in range(5):
        again = library.train(dart, X, y, w, num_boost_round=ROUNDS)
        assert gap(again.predict_scores(X), model.predict_scores(X)) == 0


@both
def test_rows_and_a_class_without_weight(library):
    weights = w * (y != 1) * (np.arange(len(y)) % 7 > 0)
    # On the rows with weight: rounding picks among splits that part those rows alike.
    assert_equal_models(library, {}, X, y, weights, new=X[weights > 0])
    assert library.train({}, X, y, weights).predict_proba(X)[:, 1].max() < 1e-4


@both
def test_labels_that_skip_a_class(library):
    assert_equal_models(library, {"num_class": 5}, X, np.where(y == 1, 4, y), w)


@both
def test_missing_values_and_sparse_rows(library):
    holed = np.where(X > 1, np.nan, X)
    assert_equal_models(library, {}, holed, y, w, new=holed)
    thin = sparse.csr_matrix(np.where(X > 0, X, 0))
    assert_equal_models(library, {}, thin, y, w, new=thin)


@both
def test_category_columns(library):
    frame = pd.DataFrame(X[:, 2:], columns=["a", "b", "c"]).assign(
        kind=pd.cut(X[:, 0], 6, labels=list("qwerty"), ordered=False),
        code=pd.Categorical(10 * np.digitize(X[:, 1], [-1, 0, 1])),
    )
    assert_equal_models(library, {}, frame, y, w, new=frame)


@pytest.mark.parametrize("named", [["kind"], [0], "name:kind", "0"], ids=str)
def test_lightgbm_categories_named_in_params_join_the_text_columns(named):
    codes = pd.DataFrame({"kind": np.digitize(X[:, 0], [-1, 0, 1]) * 3 % 4, "size": X[:, 1]})
    codes["word"] = np.array(list("bdac"))[np.digitize(X[:, 2], [-1, 0, 1])]
    library, marked = LightGBM(), codes.astype({"kind": "category", "word": "category"})
    model = library.train({"cat_feature": named}, codes, y, None, None, None, ROUNDS, (codes, y))
    assert gap(model.predict_proba(codes), library.built_in({}, marked, y).predict(marked)) < 1e-9


@both
def test_metrics_are_the_built_in_ones(library):
    names = {"lightgbm": ["multi_logloss", "multi_error"], "xgboost": ["mlogloss", "merror"]}
    params = {"metric" if library.name == "lightgbm" else "eval_metric": names[library.name]}
    library.built_in(params, X, y, w, valid=NEW[:3])
    model = library.train(params, X, y, w, num_boost_round=ROUNDS, eval_set=NEW[:3])
    assert list(model.history) == names[library.name]
    for name, values in model.history.items():
        assert gap(values, library.log["valid"][name]) < library.tolerance
