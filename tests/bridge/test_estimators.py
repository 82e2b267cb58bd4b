"""The bridge in scikit-learn."""

import pickle
from functools import partial

import lightgbm
import numpy as np
import pandas as pd
import pytest
import sklearn
import xgboost
from bridge.libraries import Tripled, both, gap, problem
from sklearn.base import clone
from sklearn.feature_selection import RFE
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gbcore import bridge

X, y, w, SOFT = problem()
ESTIMATORS = {"lightgbm": bridge.LightGBMClassifier, "xgboost": bridge.XGBoostClassifier}


@both
def test_a_clone_is_the_model_of_train(library):
    frame = pd.DataFrame({"size": X[:, 1], "side": np.where(X[:, 0] > 0, "up", "down")})
    first = ESTIMATORS[library.name](Tripled(), "diagonal", max_depth=2, eta=0.01)
    model = clone(first).set_params(eta=0.5, early_stopping_rounds=2, n_estimators=7)
    model = pickle.loads(pickle.dumps(model.fit(frame, SOFT, w, eval_set=(frame, y))))
    expected = library.train({"max_depth": 2, "eta": 0.5}, frame, SOFT, w, Tripled(), "diagonal", 7)
    assert gap(model.predict_proba(frame), expected.predict_proba(frame)) == 0
    assert first.get_params()["eta"] == 0.01


@both
@pytest.mark.parametrize("table", [np.asarray, partial(pd.DataFrame, columns=list("edcba"))])
def test_importances_select_the_features_that_matter(library, table):
    selector = RFE(ESTIMATORS[library.name](n_estimators=5), n_features_to_select=2)
    selector.fit(table(X), (X[:, 3] > 0) + 1 * (X[:, 1] > 1.5))
    assert selector.get_support(indices=True).tolist() == [1, 3]
    lesser, greater = selector.estimator_.feature_importances_
    assert lesser < greater and lesser + greater == pytest.approx(1)


@both
def test_a_classifier_stops_early(library):
    model = ESTIMATORS[library.name](early_stopping_rounds=2).fit(X, y, eval_set=(X, 3 - y))
    assert len(model.booster_.history["loss"]) == 3


@both
@pytest.mark.parametrize("routing", [False, True])
def test_a_search_scores_weighted_soft_labels(library, routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        estimator, key = ESTIMATORS[library.name](Tripled(), n_estimators=5), "learning_rate"
        if routing:  # without it, a pipeline cannot pass weights to both the fit and the scorer
            scaler = StandardScaler(with_mean=False, with_std=False).set_fit_request(
                sample_weight=False
            )
            key = f"{type(estimator).__name__.lower()}__{key}"
            estimator = make_pipeline(scaler, estimator.set_fit_request(sample_weight=True))
        scoring = {"loss": bridge.log_loss_scorer}
        search = GridSearchCV(estimator, {key: [0.001, 0.3]}, scoring=scoring, refit="loss", cv=2)
        search.fit(X, SOFT, sample_weight=w)
    assert search.best_params_ == {key: 0.3}
    a, b = next(KFold(2).split(X))
    model = library.train({"eta": 0.3}, X[a], SOFT[a], w[a], Tripled(), num_boost_round=5)
    expected = np.average((SOFT[b] * np.log(model.predict_proba(X[b]))).sum(axis=1), weights=w[b])
    assert search.cv_results_["split0_test_loss"][1] == pytest.approx(expected)


def test_the_scorer_is_scikit_learns_on_labels_and_takes_a_new_class():
    names = np.array(list("wxyz"))
    model = bridge.LightGBMClassifier(n_estimators=3).fit(X, names[y])
    expected = get_scorer("neg_log_loss")(model, X, names[y], sample_weight=w)
    assert bridge.log_loss_scorer(model, X, names[y], w) == pytest.approx(expected)
    assert bridge.log_loss_scorer(model, X[:1], ["new"]) == np.log(np.finfo(float).eps)


@pytest.mark.parametrize("weights", [None, w], ids=["plain", "weighted"])
def test_the_libraries_own_classifiers_are_told_the_way(weights):
    with pytest.raises(TypeError, match=r"use bridge\.LightGBMClassifier\(loss\)"):
        lightgbm.LGBMClassifier(objective=bridge.LightGBMObjective()).fit(X, y, weights)
    with pytest.raises(TypeError, match=r"use bridge\.XGBoostClassifier\(loss\)"):
        xgboost.XGBClassifier(objective=bridge.XGBoostObjective()).fit(X, y, sample_weight=weights)
