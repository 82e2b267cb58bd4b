"""A formula as a NumPy statement, laid out as a person would."""

import ast
import re
import textwrap
from typing import Any

import sympy as sp
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from gbcore.symbolic.reading import Y, exact
from gbcore.symbolic.sigmoids import LogCosh, LogSigmoid, OneMinusExp
from gbcore.symbolic.tidy import signed

WIDTH = 79
_NUMPY_NAMES = {"Abs": "abs", "ceiling": "ceil", "asinh": "arcsinh", "atan": "arctan"}
_NUMPY_NAMES |= {"asin": "arcsin", "acos": "arccos", "acosh": "arccosh", "atanh": "arctanh"}
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


def statement(target: str, formula: sp.Expr) -> list[str]:
    """The lines of `target formula`, such as ``grad = p - y``, for the body of a function."""
    return ["    " + line for line in _wrapped(_tree(formula), WIDTH - 4, lead=f"{target} ")]


def assignments(formulas: dict[Any, sp.Expr], notes: dict[str, str] | None = None) -> list[str]:
    """A statement for each name, with its note if it has one."""
    lines = []
    for name, formula in formulas.items():
        own = statement(f"{name} =", formula)
        if note := (notes or {}).get(str(name)):
            fits = len(own) == 1 and len(f"{own[0]}  # {note}") <= WIDTH
            own = [f"{own[0]}  # {note}"] if fits else comment(note) + own
        lines += own
    return lines


def comment(text: str, indent: int = 4) -> list[str]:
    """The lines of a comment."""
    lead = " " * indent + "# "
    return textwrap.wrap(text, WIDTH, initial_indent=lead, subsequent_indent=lead)


def as_typed(formula: sp.Expr) -> str:
    """The formula in SymPy's syntax."""
    return str(sp.sstr(arranged(signed(exact(formula))), order="none", full_prec=False))


def arranged(formula: sp.Basic, fractions: int = 1) -> sp.Basic:
    """The formula as one writes it, for a printer that keeps the order (`order="none"`).

    That is 0.9 for 9/10, z − y for −y + z, 1 + r² for r² + 1, and y·log p for log p·y.
    Denominators up to `fractions` stay, and so do those that no decimal can replace.
    """
    if formula.is_Rational:
        return formula if formula.q <= fractions or 10**20 % formula.q else sp.Float(formula)
    if formula.is_Pow and abs(formula.exp) == sp.S.Half:
        return sp.Pow(arranged(formula.base, fractions), formula.exp, evaluate=False)
    if formula.is_Add:
        parts = ordered_terms(formula)
    elif formula.is_Mul:
        parts = sorted(sp.ordered(formula.args), key=_place_in_a_product)
    else:
        parts = formula.args
    keeps_order = isinstance(formula, sp.Add | sp.Mul | sp.Piecewise)
    options = {"evaluate": False} if keeps_order else {}
    return (
        formula.func(*(arranged(part, fractions) for part in parts), **options)
        if parts
        else formula
    )


def ordered_terms(total: sp.Add) -> list[sp.Expr]:
    """What is added before what is subtracted, and a 1 first."""
    terms = total.as_ordered_terms()
    return sorted(terms, key=lambda term: (term.could_extract_minus_sign(), term != 1))


def _place_in_a_product(factor: sp.Expr) -> tuple[bool, ...]:
    is_log = isinstance(factor, sp.log) or str(factor).startswith("log_")
    is_constant = all(symbol.is_Dummy for symbol in factor.free_symbols)
    return not factor.is_Number, not is_constant, factor.free_symbols != {Y}, is_log, factor.is_Add


class _NumPy(StrPrinter):
    def _print_Float(self, number: sp.Float) -> str:
        return f"{float(number):.15g}"

    def _print_Pi(self, _: Any) -> str:
        return "np.pi"

    def _print_Exp1(self, _: Any) -> str:
        return "np.e"

    def _print_NaN(self, _: Any) -> str:
        return "np.nan"

    def _print_Pow(self, power: sp.Pow, rational: bool = False) -> str:
        if power.exp == sp.S.Half:
            return f"np.sqrt({self._print(power.base)})"
        if power.exp.is_negative:
            return "1/" + self.parenthesize(power.base**-power.exp, PRECEDENCE["Mul"])
        return str(super()._print_Pow(power))

    def _print_Function(self, call: sp.Function) -> str:
        name = type(call).__name__
        return f"np.{_NUMPY_NAMES.get(name, name)}({self.stringify(call.args, ', ')})"

    def _print_Sigmoid(self, call: sp.Function) -> str:
        return f"sigmoid({self._print(call.args[0])})"

    def _print_Max(self, call: sp.Function) -> str:
        *others, last = call.args
        name = "maximum" if isinstance(call, sp.Max) else "minimum"
        return f"np.{name}({self._print(last)}, {self._print(call.func(*others))})"

    _print_Min = _print_Max

    def _print_Piecewise(self, pieces: sp.Piecewise) -> str:
        text = "np.nan"
        for piece, where in reversed(pieces.args):
            value = f"{piece}.0" if piece.is_Integer else self._print(piece)
            text = value if where is sp.true else f"np.where({self._print(where)}, {value}, {text})"
        return text

    def _print_Relational(self, relation: sp.Rel) -> str:
        relation = relation.reversed if relation.lhs.is_number else relation
        return f"({self._print(relation.lhs)} {relation.rel_op} {self._print(relation.rhs)})"

    def _print_ITE(self, choice: sp.ITE) -> str:
        return f"np.where({self.stringify(choice.args, ', ')})"


def _tree(formula: sp.Expr) -> ast.expr:
    logaddexp = sp.Function("logaddexp")
    formula = formula.replace(LogSigmoid, lambda u: -logaddexp(0, -u))
    formula = formula.replace(LogCosh, lambda u: logaddexp(u, -u) - sp.log(2))
    formula = formula.replace(OneMinusExp, lambda u: -sp.Function("expm1")(-u))
    return ast.parse(_NumPy({"order": "none"}).doprint(arranged(formula)), mode="eval").body


def _line(node: ast.expr) -> str:
    return re.sub(r" \*\* ", "**", ast.unparse(node))


def _wrapped(node: ast.expr, room: int, lead: str = "", tail: str = "") -> list[str]:
    """One line if it fits; else a call with an argument a line, or a sum with a term a line."""
    line = lead + _line(node) + tail
    if len(line) <= room:
        return [line]
    if isinstance(node, ast.Call):
        opening = f"{_line(node.func)}("
        inner = [line for part in node.args for line in _wrapped(part, room - 4, tail=",")]
    elif isinstance(node, ast.BinOp) and type(node.op) in _SIGNS:
        opening, inner = "(", _operands(node, room - 4)
    else:
        return [line]
    return [lead + opening, *("    " + line for line in inner), ")" + tail]


def _operands(node: ast.BinOp, room: int) -> list[str]:
    def is_sum(part: ast.expr) -> bool:
        return isinstance(part, ast.BinOp) and isinstance(part.op, ast.Add | ast.Sub)

    def operand(part: ast.expr, lead: str) -> list[str]:
        bare = not is_sum(part) and (is_sum(node) or not isinstance(part, ast.BinOp))
        if bare or len(f"{lead}{_line(part)}") > room:  # if wrapped, it gets brackets anyway
            return _wrapped(part, room, lead)
        return [f"{lead}({_line(part)})"]

    left, right = node.left, operand(node.right, f"{_SIGNS[type(node.op)]} ")
    goes_on = isinstance(left, ast.BinOp) and type(left.op) in _SIGNS
    if goes_on and is_sum(left) == is_sum(node) and len(_line(left)) > room:
        return _operands(left, room) + right  # type: ignore[arg-type]
    needs_brackets = is_sum(left) and not is_sum(node)
    return (operand(left, "") if needs_brackets else _wrapped(left, room)) + right
