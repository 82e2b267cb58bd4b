"""Any loss in XGBoost."""

import copy
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import xgboost
from xgboost.callback import EarlyStopping, TrainingCallback

from gbcore.bridge import metrics, rounding
from gbcore.bridge.model import Model
from gbcore.bridge.objective import Objective
from gbcore.bridge.params import check_stopping, own_copy, refuse_callbacks
from gbcore.bridge.problem import Problem, Rows
from gbcore.bridge.versions import check_version
from gbcore.data import TrainingData, read_training
from gbcore.losses import Loss, SoftmaxCrossEntropy
from gbcore.objectives import Logistic, OneVsAll, sigmoid

check_version(xgboost)

#: An objective without a link. Not squared error: its Hessian is declared constant, and
#: tree_method="approx" would rely on that.
RAW = "reg:pseudohubererror"


class XGBoostObjective(Objective):
    """A loss as XGBoost's `obj`, with `metric` as its `custom_metric`.

    It reads class indices or a matrix of labels, and the weights, from the DMatrix.
    """

    library = "xgboost"

    def __call__(
        self, scores: np.ndarray, data: xgboost.DMatrix, *, sample_weight: None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        # XGBClassifier looks for `sample_weight`. With it, `read` can say which class to use.
        g, h = self.derivatives(scores, data)
        return g, np.maximum(h, 1e-16, out=h)  # the built-in floor

    def _of_rows(self, z: np.ndarray, C: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if type(self.loss) in rounding.BUILT_IN and z.dtype == np.float32:
            return rounding.derivatives(self.loss, self.curvature, z, C)
        return super()._of_rows(z, C)

    def metric(self, scores: np.ndarray, data: xgboost.DMatrix) -> list[tuple[str, float]]:
        """Each metric's name and value, as a weighted mean over the workers."""
        sums = np.zeros(len(self.metrics) + 1)
        if data.num_row():  # a worker of a cluster may hold no rows, or no weight
            scores, C = self.read(scores, data)
            if C.any():
                sums = C.sum(dtype=float) * np.array([*self.measured(scores, C), 1])
        *totals, weight = xgboost.collective.allreduce(sums, xgboost.collective.Op.SUM)
        return [(metrics.name(m), t / weight) for m, t in zip(self.metrics, totals, strict=True)]


def train_xgboost(
    params: dict[str, Any],
    X: Any,
    y: Any,
    sample_weight: Any = None,
    loss: Loss | None = None,
    curvature: str | None = None,
    num_boost_round: int = 100,
    eval_set: Any = None,
    *,
    early_stopping_rounds: int | None = None,
    callbacks: Sequence[TrainingCallback] = (),
    init_model: Any = None,
) -> Model:
    """Train XGBoost on any loss, with labels that may be soft. See `train_lightgbm`."""
    data = read_training(X, y, sample_weight, for_library=True)
    run = Run(params, data, loss, curvature, init_model)
    options = run.options(num_boost_round, early_stopping_rounds, callbacks, eval_set is not None)
    training = run.problem.training_rows(X, data)
    log: dict[str, Any] = {}
    booster = xgboost.train(
        run.params_for(training.C),
        run.training_matrix(training),
        evals=[(run.matrix(rows), "valid") for rows in run.problem.validation_rows(eval_set)],
        evals_result=log,
        verbose_eval=False,
        xgb_model=run.earlier,
        **options,
    )
    return run.model(booster, log)


def cv_xgboost(
    params: dict[str, Any],
    X: Any,
    y: Any,
    sample_weight: Any = None,
    loss: Loss | None = None,
    curvature: str | None = None,
    num_boost_round: int = 100,
    *,
    early_stopping_rounds: int | None = None,
    callbacks: Sequence[TrainingCallback] = (),
    **options: Any,
) -> Any:
    """`xgboost.cv` with the arguments of `train_xgboost`; `options`, such as nfold, go to it.

    Each fold starts from its own class shares. Soft labels are stratified by their largest class.
    """
    refuse_callbacks(options)
    data = read_training(X, y, sample_weight, for_library=True)
    run = Run(params, data, loss, curvature, None, options.pop("metrics", None))
    if run.earlier is not None:
        raise ValueError("xgboost.cv cannot start from an earlier model")
    rows = run.problem.training_rows(X, data)
    options["folds"] = _folds(rows.label, **options)
    folds = iter(options["folds"])

    def prepare(train: Any, valid: Any, _: Any) -> tuple[Any, Any, dict[str, Any]]:
        train.C, valid.C = (np.asfortranarray(rows.C[part], np.float32) for part in next(folds))
        return train, valid, run.params_for(train.C)

    options = run.options(num_boost_round, early_stopping_rounds, callbacks, True) | options
    return xgboost.cv({}, run.matrix(rows), fpreproc=prepare, **options)


def _folds(
    labels: np.ndarray,
    folds: Any = None,
    nfold: int = 3,
    stratified: bool = False,
    shuffle: bool = True,
    seed: int = 0,
    **_: Any,
) -> list[Any]:
    """The rows of each fold, chosen as `xgboost.cv` would, which does not tell them."""
    if folds is None:
        from sklearn.model_selection import KFold, StratifiedKFold

        splitter = StratifiedKFold if stratified else KFold
        folds = splitter(nfold, shuffle=shuffle, random_state=seed if shuffle else None)
    return list(folds.split(labels, labels) if hasattr(folds, "split") else folds)


class Run:
    """A user's arguments, translated for `xgboost.train`, `xgboost.cv` and `xgboost.dask.train`."""

    def __init__(
        self,
        given: dict[str, Any],
        data: TrainingData,
        loss: Loss | None,
        curvature: str | None,
        earlier: Any = None,
        named_metrics: Any = None,
    ) -> None:
        self.params = params = own_copy(given)
        params.pop("enable_categorical", None)
        if not np.isnan(params.pop("missing", np.nan)):
            raise ValueError("missing must be NaN: write the missing values of X as NaN")
        earlier = params.pop("init_model", params.pop("xgb_model", earlier))
        in_params = params.pop("eval_metric", None)
        self.problem = Problem(
            XGBoostObjective, params, data, loss, curvature, named_metrics or in_params, earlier
        )
        self.earlier = None
        if earlier is not None:
            stored = earlier.booster if isinstance(earlier, Model) else earlier
            self.earlier = xgboost.Booster(model_file=stored)
            self.earlier.set_attr(best_iteration=None, best_score=None)

    def options(
        self, rounds: int, patience: int | None, callbacks: Sequence[Any], validated: bool
    ) -> dict[str, Any]:
        """The keywords of the training call. Those in `params` win, and leave it."""
        params, objective = self.params, self.problem.objective
        if (rounds := params.pop("n_estimators", rounds)) < 1:
            raise ValueError(f"the number of rounds must be at least 1, not {rounds}")
        callbacks = [*(callbacks or ()), *params.pop("callbacks", ())]
        if patience := params.pop("early_stopping_rounds", patience):
            callbacks.append(EarlyStopping(rounds=patience))
        for i, callback in enumerate(callbacks):
            if isinstance(callback, EarlyStopping):
                drops = params.get("rate_drop") or params.get("one_drop")
                booster = "dart" if drops else params.get("booster", "gbtree")
                check_stopping(validated, None if booster == "gbtree" else booster)
                callbacks[i] = self._stopper(callback)
        return {
            "obj": objective,
            "custom_metric": objective.metric,
            "num_boost_round": rounds,
            "callbacks": callbacks,
        }

    def _stopper(self, callback: EarlyStopping) -> EarlyStopping:
        """A copy that knows its metric's direction, and leaves the cut to `_up_to_best`."""
        callback, known = copy.deepcopy(callback), self.problem.objective.metrics
        watched = {metrics.name(m): m for m in known}.get(callback.metric_name or "", known[-1])
        if callback.maximize is None:
            callback.maximize = metrics.higher_is_better(watched, self.problem.C.shape[1])
        callback.save_best = False
        return callback

    def matrix(self, rows: Rows, coded: bool = True) -> xgboost.DMatrix:
        """A DMatrix that carries C, since XGBoost's softmax takes only one label per row.

        Categories go as codes where they can, because XGBoost 3.2 confuses levels that are not
        ASCII when it matches them by name.
        """
        features = self.problem.model.columns
        types = ["float" if levels is None else "c" for levels in features.categories]
        matrix: Any = xgboost.DMatrix(
            rows.X if coded else self.problem.frame(rows.X),
            rows.label,
            weight=rows.weight,
            feature_names=features.names and list(map(str, features.names)),
            feature_types=types if "c" in types else None,
            enable_categorical=True,
        )
        matrix.C = rows.C.astype(np.float32)
        return matrix

    def training_matrix(self, rows: Rows) -> xgboost.DMatrix:
        """The matrix with its levels, which the booster stores and an earlier one must share."""
        matrix = self.matrix(rows, coded=False)
        if self.earlier is not None and any(self.problem.model.columns.categories):
            by_name, by_code = (self.earlier.predict(m) for m in (matrix, self.matrix(rows)))
            if not np.array_equal(by_name, by_code):
                raise ValueError(
                    "XGBoost does not match the categories of X with those of init_model: pass the "
                    "bridge's own model, and in XGBoost 3.2 name the levels in ASCII"
                )
        return matrix

    def params_for(self, C: np.ndarray) -> dict[str, Any]:
        """The parameters, with the link and the starting score of the built-in objective."""
        loss, link, n_scores = self.problem.objective.loss, self.problem.link, self.problem.n_scores
        shares = C.sum(axis=0, dtype=float, keepdims=True) / C.sum(dtype=float)
        ours: dict[str, Any] = {"objective": RAW, "num_target": n_scores}
        start = loss.start(np.maximum(shares, 1e-15))
        if link == SoftmaxCrossEntropy():
            ours = {"objective": "multi:softprob", "num_class": n_scores}
            start = loss.start(shares + 1e-6)
            start = start - start.mean()
        elif link in (Logistic(), OneVsAll()):  # its base_score is a probability
            ours["objective"], start = "binary:logistic", sigmoid(start).clip(1e-6, 1 - 1e-6)
        params = self.params | ours | {"disable_default_eval_metric": True}
        given = params.pop("base_score", None)
        if self.earlier is not None:
            return params
        if given is None and type(loss) is SoftmaxCrossEntropy:
            given = rounding.estimated_start(params, C)
        start = np.broadcast_to(start if given is None else given, n_scores)
        return params | {"base_score": start.tolist()}

    def model(self, booster: xgboost.Booster, log: dict[str, Any]) -> Model:
        """The booster up to its best round, with nothing left of how it was trained."""
        if booster.attr("best_iteration") is not None:
            booster = _up_to_best(booster)
        booster.set_param("disable_default_eval_metric", "0")
        return self.problem.model.trained(booster, log)


def _up_to_best(booster: xgboost.Booster) -> xgboost.Booster:
    """The booster without the rounds after its best."""
    cut = booster[: booster.best_iteration + 1]
    if "c" in (booster.feature_types or ()):
        # In XGBoost 3.2 a slice forgets the categories, and would misread a table that lacks one.
        whole, part = (json.loads(each.save_raw("json")) for each in (booster, cut))
        trees, kept = (each["learner"]["gradient_booster"]["model"] for each in (whole, part))
        kept["cats"] = trees["cats"]
        cut.load_model(bytearray(json.dumps(part, ensure_ascii=False), "utf-8"))
        cut.load_config(booster.save_config())
    cut.set_attr(**booster.attributes())
    return cut
