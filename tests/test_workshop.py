"""The workshop's Python, as the page calls it. tests/browser/test_workshop.py has the page."""

import json
import re

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from _ext.workshop import answers, callbacks, catalogue
from _ext.workshop.curves import curves
from _ext.workshop.derivation import derivation
from _ext.workshop.parser import FormulaError, parse
from _ext.workshop.pasted import read_callback
from _ext.workshop.problem import Problem
from gbcore import bridge

z, y, p, gamma = sp.symbols("z y p gamma", real=True)


def typed(formula, every="", **constants):
    return {"formula": formula, "every": every, "constants": constants}


def checked(code, task="classes", classes=3, library="lightgbm", loss=None):
    job = {"code": code, "library": library, "task": task, "classes": classes, "loss": loss}
    [reply] = answers.answer(json.dumps({"check": job}))
    return json.loads(reply)["check"]


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("-z^2 + 2^-y^2", -(z**2) + 2 ** -(y**2)),
        ("z - y - 1", z - y - 1),
        ("z / y / 2 * p", z * p / y / 2),
        ("−(1 − p)^γ log(p)", -((1 - p) ** gamma) * sp.log(p)),
        ("y(1 - p)² + 1.5e-1z", y * (1 - p) ** 2 + 0.15 * z),
        ("np.exp(z) - sp.Abs(y)**2", sp.exp(z) - y**2),
        ("|z - 2(|y| + 1)| + 2|p|", abs(z - 2 * (abs(y) + 1)) + 2 * abs(p)),
        ("z if 0 < z <= 1 else y", sp.Piecewise((z, (z > 0) & (z <= 1)), (y, True))),
        ("where(y == 1, z, -z)", sp.Piecewise((z, sp.Eq(y, 1)), (-z, True))),
        (
            "Piecewise((z, z > 1 or y > 0 and p > 0), (0, True))",
            sp.Piecewise((z, (z > 1) | (y > 0) & (p > 0)), (0, True)),
        ),
        ("L(z, y) = z - y", z - y),
        ("z*(y > z)", z * sp.Piecewise((1, y > z), (0, True))),
        ("max(z, y, e)", sp.Max(z, y, sp.E)),
    ],
)
def test_reads_mathematics_as_people_type_it(text, formula):
    assert parse(text) == formula


@pytest.mark.parametrize(
    ("text", "fault", "message"),
    [
        ("exp(z - y", "(", "never closed"),
        ("z - y)", ")", "closes nothing"),
        ("z +* y", "*", "should come before"),
        ("z -", "", "ends too soon"),
        ("L = z = y", "=", "end before “=”"),
        ("lg(p)", "lg", "no function"),
        ("log p", "log", "needs brackets"),
        ("z if y else 0", "else", "needs a comparison"),
        ("z + 1/0", "/", "no finite"),
        ("z + 1e999", "1e999", "no finite"),
        ("9^9^9^9", "^", "too large"),
        ("(999^999)^999", "^", "no finite"),
        ("(" * 99 + "z", "(", "too deeply"),
        ("z+" * 250 + "y", "y", "500 characters"),
        ("__import__('os')", "_", "no meaning"),
        ("z.func", ".", "no meaning"),
        ("print(1)", "print", "no function"),
        ("[z for z in y]", "[", "no meaning"),
        (r"\href{a}{b}", "\\", "no meaning"),
    ],
)
def test_points_at_the_fault(text, fault, message):
    with pytest.raises(FormulaError, match=message) as raised:
        parse(text)
    assert text[raised.value.start : raised.value.end] == fault


WORDS = "z y 0 2 .5 e ( ) ( ) + - * / ^ | , < == if else True log( max( where( Piecewise(( ς"


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join))
def test_any_text_is_a_formula_or_a_fault(text):
    try:
        assert isinstance(parse(text), sp.Expr)
    except FormulaError as error:
        assert 0 <= error.start <= error.end <= len(text)


@pytest.mark.parametrize(
    "formula",
    [
        "log(1 + (r/c)^2)",
        "max(tau*(y - z), (tau - 1)*(y - z))",
        "(y + r)*log(exp(z) + r) - y*z",
        "exp((2 - p)*z)/(2 - p) - y*exp((1 - p)*z)/(1 - p)",
        "exp(a*r) - a*r - 1",
        "(tau - (y < z))*(y - z)",
        "-q*y*log(p) - (1 - y)*log(1 - p)",
        "(log1p(z) - log1p(y))^2",
        "-log(p) if p > a else 1 - log(a) - p/a",
        "-(1 - p)^q * log(p) / K",
    ],
)
def test_derives_formulas_whose_constants_have_any_name(formula):
    reply = answers.derive(typed(formula))
    assert reply["checked"]["passed"]
    assert "Dummy" not in reply["steps"] and "nan" not in str(reply["figures"])


@pytest.mark.parametrize("formula", ["exp(z) - y*z + log(1 - exp(-exp(z)))", "log(cosh(z - y))"])
def test_the_steps_show_no_name_of_ours(formula):
    assert not re.search("OneMinusExp|LogCosh|Sigmoid", answers.derive(typed(formula))["steps"])


def test_the_finite_differences_catch_a_wrong_step(monkeypatch):
    work = derivation(Problem(typed("exp(z) - y*z")).formulas).work
    monkeypatch.setattr(work, "hessian", work.gradient)
    assert not answers.derive(typed("exp(z) - y*z"))["checked"]["passed"]


def test_marks_negative_and_vanishing_curvature():
    focal = curves(Problem(typed("-(1 - p)^gamma * log(p)")))[0]
    true_class = 1 / (1 + 2 * 2.718281828**-focal.z)
    assert (focal.negative == (true_class < 0.0578)).all()
    [huber] = curves(Problem(typed(catalogue.LOSSES["huber"].formula, delta=50)))
    assert (huber.vanishing == (abs(huber.z - 2) > 50)).all()
    assert huber.vanishing.any() and not huber.vanishing.all() and not huber.negative.any()


def test_a_bad_constant_keeps_its_slider():
    reply = answers.derive(typed(catalogue.LOSSES["tweedie"].formula, rho=1))
    assert "divides by zero" in reply["error"]["message"]
    assert [(each["label"], each["value"]) for each in reply["sliders"]] == [("ρ", 1)]


def test_faults_name_their_field_or_the_letters_to_use():
    assert answers.derive(typed("-log(p)", "p^"))["error"]["field"] == "every"
    for formula in ("(x - y)^2", "-y_true*log(p)", "exp(z) - yz", "(z - Y)^2"):
        assert "z for the raw score" in answers.derive(typed(formula))["error"]["message"]


@pytest.mark.parametrize("name", catalogue.LOSSES)
def test_the_check_passes_the_code_that_derive_prints(name):
    loss = typed(*catalogue.LOSSES[name][1:])
    for library, api in [("lightgbm", "native"), ("xgboost", "sklearn")]:
        code = answers.objective_source(Problem(loss).loss, library, api)
        reply = checked(code, "loss", library=library, loss=loss)
        assert reply["faults"] == [] and "The gradient is that of" in reply["report"]


BINARY = """
    import lightgbm as lgb
    from scipy.special import expit

    def chances(z):
        return expit(z)

    def logistic(z, data: lgb.Dataset):
        p = chances(z)
        return p - data.get_label(), p * (1 - p)

    def logistic_eval(z, data):
        return "loss", 0, False
"""
SOFTMAX = """
import scipy.special

def make(K):
    def callback(y, z, sample_weight=None):
        p = scipy.special.softmax(z, axis=1)
        w = 1 if sample_weight is None else sample_weight[:, None]
        return w * (p - np.eye(K)[y.astype(int)]), w * 2 * p * (1 - p)
    return callback

mine = make(5)
"""
POISSON = "objective = lambda z, d: (d.get_label() - np.exp(z), -np.exp(z))"


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
@pytest.mark.parametrize(
    ("code", "task", "classes", "name", "fault"),
    [
        (callbacks.EXAMPLE, "classes", 3, "objective", "weights"),
        (BINARY, "classes", 2, "logistic", "weights"),
        (SOFTMAX, "classes", 5, "mine", None),
        (POISSON, "counts", 3, "objective", "negative-curvature"),
    ],
    ids=["example", "binary", "softmax", "poisson"],
)
def test_verdicts_are_those_of_the_real_library(library, code, task, classes, name, fault):
    reply = checked(code, task, classes, library)
    X, y, _ = callbacks.trial_data(task, classes)
    real = bridge.check_objective(read_callback(code)[1], library, X, y)
    assert (reply["name"], reply["faults"]) == (name, sorted(real.faults))
    assert fault in real.faults if fault else not real.faults


PAIR = "return z - data.get_label(), np.ones_like(z)"
FACTORY = f"def make(a, b):\n  def inner(z, data): {PAIR}\n  return inner\n"
CLASS = f"class Loss:\n  def both(self, z, data): {PAIR}\n  def value(self, z, data): return 0\n"
WITH_CONSTANT = f"from functools import partial\ndef f(z, data, a): {PAIR}\n"


@pytest.mark.parametrize(
    ("code", "name"),
    [
        (
            f"def f(z, data): {PAIR}\ndef g(z, data): return z\ndef rmse(z, data): return 'e', 1",
            "f",
        ),
        (FACTORY + "mine = make(1, 2)", "mine"),
        (CLASS + "loss = Loss()", "loss.both"),
        (CLASS + "def objective(z, data): return Loss().both(z, data)", "objective"),
        (CLASS + "def mine(z, data): return Loss().both(z, data)", "mine"),
        (WITH_CONSTANT + "mine = partial(f, a=1)", "mine"),
        (WITH_CONSTANT + "mine = lambda z, data: f(z, data, 1)", "mine"),
        (f"from absent import unused\ndef f(z: Array, data):\n\xa0\xa0{PAIR}", "f"),
    ],
)
def test_finds_the_callback_in_code_as_people_paste_it(code, name):
    reply = checked(code, "real")
    assert (reply["name"], reply["faults"]) == (name, ["weights"])


def test_a_binary_callback_tried_on_three_classes_gets_a_hint():
    assert "be 2?" in checked(BINARY, classes=3)["report"]
    assert "be 2?" not in checked(POISSON, classes=3)["report"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("\ndef f(z, data)\n    pass", "Line 2: expected ':'"),
        ("import absent.part as a\na.read()", "Line 2: the browser has no absent.part.read,"),
        ("from scipy.special import psi\nf = lambda z, d: psi(z)", "Line 2: .* scipy.special.psi,"),
        ("lgb.train({})", "Line 1: the browser has no lightgbm.train,"),
        (FACTORY, r"objective = make\(…\)$"),
        (CLASS, r"objective = Loss\(…\).both$"),
        ("raise SystemExit", "Line 1: SystemExit"),
        ("x = 1", "no function here"),
    ],
)
def test_faulty_code_gets_a_message(code, message):
    assert re.search(message, checked(code)["error"]["message"])


def test_what_a_callback_raises_stays_text():
    report = checked("def f(z, data):\n    raise ValueError('<img src=x>')")["report"]
    assert "&lt;img" in report and "<img" not in report
