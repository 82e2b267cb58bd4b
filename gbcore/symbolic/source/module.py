"""`objective_source`: a loss's listing, in the frame that a library's interface asks for."""

import textwrap

from gbcore.symbolic.formula import FormulaLoss
from gbcore.symbolic.reading import P
from gbcore.symbolic.score import ScoreLoss
from gbcore.symbolic.source import classes, one_score
from gbcore.symbolic.source.listing import Listing
from gbcore.symbolic.source.printer import WIDTH, as_typed

LIBRARIES = {"lightgbm": "LightGBM", "xgboost": "XGBoost"}
APIS = {"native": "native", "sklearn": "scikit-learn"}

TRAINING = {
    ("lightgbm", "native"): "data = lgb.Dataset(X, y, weight=weight, init_score=init_score)\n"
    "model = lgb.train({params}, data, 100, feval=metric)",
    ("lightgbm", "sklearn"): "model = lgb.LGBM{kind}(**{params})\n"
    "model.fit(X, y, weight, init_score, eval_metric=metric)",
    ("xgboost", "native"): "data = xgb.DMatrix(X, y, weight=weight)\n"
    "model = xgb.train({params}, data, 100, obj=objective, custom_metric=metric)",
    # XGBClassifier would give two classes one score, and read base_score as a probability.
    ("xgboost", "sklearn"): "model = xgb.XGBRegressor(**{params})\n"
    "model.fit(X, y, sample_weight=weight)",
}


def objective_source(loss: FormulaLoss | ScoreLoss, library: str, api: str = "native") -> str:
    """Python source that trains LightGBM or XGBoost on a formula loss, without gbcore or SymPy.

    It defines ``objective``, ``metric``, ``starting_score``, ``predict`` and ``PARAMS``, and its
    docstring shows how to use them.

    Args:
        loss: A `FormulaLoss` or a `ScoreLoss`.
        library: "lightgbm" or "xgboost".
        api: "native" for the library's ``train``, or "sklearn" for its estimators.
    """
    if not isinstance(loss, FormulaLoss | ScoreLoss):
        raise TypeError(f"loss must be a FormulaLoss or a ScoreLoss, not {loss!r}")
    for name, given, choices in [("library", library, LIBRARIES), ("api", api, APIS)]:
        if str(given).lower() not in choices:
            raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {given!r}")
    return _Module(loss, library.lower(), api.lower()).source()


class _Module:
    def __init__(self, loss: FormulaLoss | ScoreLoss, library: str, api: str) -> None:
        self.loss, self.library, self.api = loss, library, api
        self.lightgbm, self.native = library == "lightgbm", api == "native"
        self.multiclass = isinstance(loss, FormulaLoss)
        self.listing: Listing = (
            classes.listing(loss, library)
            if isinstance(loss, FormulaLoss)
            else one_score.listing(loss)
        )
        # LightGBM's scores are float64 but its labels are not, and a formula may compute with y.
        self.float64 = self.listing.needs_float64 or (self.lightgbm and not self.multiclass)

    def source(self) -> str:
        listing = self.listing
        functions = [
            _function("loss(z, y)", "Each row's loss at the raw scores z.", listing.loss),
            _function(
                "derivatives(z, y)", "Each row's gradient and curvature.", listing.derivatives
            ),
            self.objective(),
            self.metric(),
            _function(
                "starting_score(y, weight=None)",
                "The log of each class's share." if self.multiclass else "The best constant score.",
                listing.start,
            ),
            self.predict(),
            *listing.helpers,
            self.params(),
        ]
        imports = "import numpy as np"
        imports += "\nimport xgboost as xgb" if any("xgb." in each for each in functions) else ""
        return "\n\n\n".join([f"{self.docstring()}\n\n{imports}", *functions]) + "\n"

    def docstring(self) -> str:
        title = f"An objective for {LIBRARIES[self.library]}'s {APIS[self.api]} interface."
        usage = textwrap.indent("\n".join(self.usage()), "    ")
        hint = "\nA validation set needs an init_score too.\n" if self.lightgbm else ""
        if self.multiclass and not (self.lightgbm or self.native):
            hint = "\nWith three or more classes, XGBClassifier works too.\n"
        return f'"""{title}\n\n{textwrap.fill(self.description(), WIDTH)}\n\n{usage}\n{hint}"""'

    def description(self) -> str:
        if isinstance(self.loss, ScoreLoss):
            score = "p, the sigmoid of the raw score" if self.loss.formula.has(P) else "raw score z"
            return f"With target y and {score}, the loss is {as_typed(self.loss.formula)}."
        f, e = as_typed(self.loss.true_class), as_typed(self.loss.every_class)
        others = "" if e == "0" else f", plus {e} at every class's probability"
        return f"The loss is f(p) = {f} at the true class's probability p{others}."

    def usage(self) -> list[str]:
        """Statements that train on X, y and weight, and predict."""
        settings = {"num_class": "len(start)"} if self.multiclass else {}
        lines = ["start = starting_score(y, weight)"]
        if self.lightgbm:
            filled = "tile(start, (len(y), 1))" if self.multiclass else "full(len(y), start)"
            lines += [f"init_score = np.{filled}"]
        else:
            settings["base_score"] = "start.tolist()" if self.multiclass else "start"
        extra = "".join(f', "{name}": {value}' for name, value in settings.items())
        lines += [f"params = {{**PARAMS{extra}}}"] if extra else []
        training = TRAINING[self.library, self.api].format(
            params="params" if extra else "PARAMS",
            kind="Classifier" if self.multiclass else "Regressor",
        )
        return [*lines, *training.splitlines(), f"predictions = predict({self.predict_arguments})"]

    def callback(self, name: str, *body: str, float64: bool = True) -> str:
        """A function as the library calls it. `body` finds z and y, and the weights or None."""
        z = "z.astype(float)" if float64 else "z"
        if self.multiclass:
            z = f"np.asfortranarray(z{', dtype=float' * float64})  # for fast sums over classes"
        lines = [f"z = {z}"] if z != "z" else []
        if self.native:
            signature = f"{name}(z, data)"
            lines += [f"y = data.get_label(){'.astype(float)' * float64}"]
            lines += ["weight = data.get_weight()"]
            lines += [] if self.lightgbm else ["weight = weight if weight.size else None"]
        else:
            signature = f"{name}(y, z, {self.weight}=None)"
            lines += ["y = np.asarray(y, dtype=float)"] if float64 else []
        return _function(signature, "", [f"    {line}" for line in [*lines, *body]])

    @property
    def weight(self) -> str:
        """The name of the weights, which XGBoost's estimators pass by keyword."""
        return "weight" if self.native or self.lightgbm else "sample_weight"

    def objective(self) -> str:
        w = self.weight
        weighing = [f"    grad, hess = {w} * grad, {w} * hess"]  # they may be one array
        if self.multiclass:  # large arrays, which take longer to allocate than to multiply
            weighing = [f"    {name} *= {w}[:, None]" for name in ("grad", "hess")]
        return self.callback(
            "objective",
            "grad, hess = derivatives(z, y)",
            f"if {w} is not None:",
            *weighing,
            "return grad, hess",
            float64=self.float64,
        )

    def metric(self) -> str:
        mean = f"np.average(loss(z, y), weights={self.weight})"
        if self.lightgbm:
            return self.callback("metric", f'return "loss", {mean}, False')
        return self.callback(
            "metric", f'return "loss", {mean}' if self.native else f"return {mean}"
        )

    @property
    def predict_arguments(self) -> str:
        return "model, X, start" if self.lightgbm else "model, X"

    def predict(self) -> str:
        if self.lightgbm:
            body = ["    z = start + model.predict(X, raw_score=True)  # it omits init_score"]
        else:
            body = ["    X = xgb.DMatrix(X, enable_categorical=True)"] if self.native else []
            body += ["    z = model.predict(X, output_margin=True).astype(float)"]
        if self.listing.link == ["    return z"]:
            body[-1] = body[-1].replace("z =", "return")
        else:
            body += self.listing.link
        return _function(f"predict({self.predict_arguments})", "", body)

    def params(self) -> str:
        if self.lightgbm:
            lines = ['"objective": objective,', '"metric": "None",  # the built-in ones misread z']
        else:
            lines = ['"objective": objective,', '"eval_metric": metric,']
            if self.native:
                lines = ['"objective": "multi:softprob",'] if self.multiclass else []
            lines += ['"disable_default_eval_metric": True,']
        lines += [f'"{key}": {x},  # {reason}' for key, (x, reason) in self.listing.params.items()]
        return "\n".join(["PARAMS = {", *(f"    {line}" for line in lines), "}"])


def _function(signature: str, summary: str, body: list[str]) -> str:
    return "\n".join([f"def {signature}:", *([f'    """{summary}"""'] if summary else []), *body])
