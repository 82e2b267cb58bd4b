"""Formulas as LaTeX."""

import sympy as sp
from sympy.printing.latex import LatexPrinter

from gbcore.symbolic.source.printer import arranged, ordered_terms

_LONG = 14  # operations, beyond which a sum gets a line for each term


def latex(formula: sp.Expr, names: dict[sp.Symbol, str] | None = None) -> str:
    """`names` gives the LaTeX of symbols that are not to be shown by name."""
    printer = _Printer({"order": "none", "symbol_names": names or {}})
    return str(printer.doprint(arranged(formula, fractions=4)))


def chain(left: str, *forms: sp.Expr, names: dict[sp.Symbol, str] | None = None) -> list[str]:
    """The rows of `left = a = b`, for `aligned`. A form that repeats the last is left out."""
    rows: list[str] = []
    for form in {latex(form, names): form for form in forms}.values():
        is_long = form.is_Add and sp.count_ops(form) > _LONG
        first, *rest = (latex(t, names) for t in (ordered_terms(form) if is_long else [form]))
        rows.append(f"{'' if rows else left} &= {first}")
        rows += [rf"&\quad {'{}' if term.startswith('-') else '{}+'} {term}" for term in rest]
    return rows


def aligned(rows: list[str]) -> str:
    return r"\begin{aligned}" + r" \\[0.3em] ".join(rows) + r"\end{aligned}"


class _Printer(LatexPrinter):
    def _print_Symbol(self, symbol: sp.Symbol, style: str = "plain") -> str:
        if _is_a_log(symbol) and symbol not in self._settings["symbol_names"]:
            return rf"\log {self._deal_with_super_sub(symbol.name.removeprefix('log_'))}"
        return str(super()._print_Symbol(symbol, style))

    def _print_Dummy(self, symbol: sp.Dummy) -> str:
        return str(self._deal_with_super_sub(symbol.name))

    def _print_Pow(self, power: sp.Pow) -> str:
        is_log = isinstance(power.base, sp.log) or _is_a_log(power.base)
        if is_log and power.exp.is_positive and power.exp != sp.S.Half:
            return rf"\left({self._print(power.base)}\right)^{{{self._print(power.exp)}}}"
        return str(super()._print_Pow(power))

    def _print_Relational(self, relation: sp.Rel) -> str:
        is_backward = all(symbol.is_Dummy for symbol in relation.lhs.free_symbols)
        return str(super()._print_Relational(relation.reversed if is_backward else relation))

    def _print_log(self, log: sp.log, exp: None = None) -> str:
        inner = self._print(log.args[0])
        return rf"\log {inner}" if log.args[0].is_Atom else rf"\log\left({inner}\right)"

    def _print_Sigmoid(self, call: sp.Function, exp: str | None = None) -> str:
        return rf"\sigma({self._print(call.args[0])})" + (f"^{{{exp}}}" if exp else "")

    def _print_LogSigmoid(self, call: sp.Function) -> str:
        return rf"\log {self._print_Sigmoid(call)}"

    def _print_LogCosh(self, call: sp.Function, exp: str | None = None) -> str:
        text = rf"\log\cosh({self._print(call.args[0])})"
        return rf"\left({text}\right)^{{{exp}}}" if exp else text

    def _print_OneMinusExp(self, call: sp.Function, exp: str | None = None) -> str:
        text = rf"\left(1 - e^{{{self._print(-call.args[0])}}}\right)"
        return text + (f"^{{{exp}}}" if exp else "")


def _is_a_log(part: sp.Expr) -> bool:
    return type(part) is sp.Symbol and part.name.startswith("log_")
