"""What to write instead, for the slips that nearly everyone makes on first meeting Python."""

import ast
import contextlib
import inspect
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

from ..questions.reruns import globals_read
from ..scopes import names_read

_SYMPY_NAMES = {name: name for name in ("log", "exp", "sqrt", "sin", "cos", "factorial", "gamma")}
_SYMPY_NAMES["ln"] = "log"
_OPERATIONS = {
    "dot": "`A * B` for a matrix product",
    "matmul": "`A * B` for a matrix product",
    "transpose": "`X.T`",
    "inv": "`A.I` for an inverse",
    "power": "`a**b`",
    "pow": "`a**b`",
    "square": "`a**2`",
}
_NUMERICAL_LIBRARIES = ("numpy", "math", "scipy")


def notation_advice(tree: ast.Module, namespace: Mapping[str, Any], library: str) -> list[str]:
    """Advice on mathematics that was typed as on paper. `library` is "np" or "sp"."""
    advice = []
    exponential = f"Write e to the power x as `{library}.exp(x)`."
    if "e" in names_read(tree) and "e" not in namespace:
        advice.append(f"Python has no number called `e`. {exponential}")
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(_, ast.BitXor(), right) if ast.unparse(right).split()[0] != "T":
                advice.append("In Python `^` is not a power. Write `**`, as in `theta**2`.")
            case ast.Attribute(ast.Name(owner), "e") if (
                _library_of(namespace.get(owner)) == "sympy"
            ):
                advice.append(f"SymPy calls that number `{owner}.E`. {exponential}")
            case ast.Call(factor, [other]) if _is_quantity(factor, namespace):
                left, right_side = ast.unparse(factor), ast.unparse(other)
                if isinstance(factor, ast.BinOp):
                    left = f"({left})"
                advice.append(
                    f"Python reads `{left}({right_side})` as a call of a function. "
                    f"A product needs its `*`: write `{left} * ({right_side})`."
                )
    return list(dict.fromkeys(advice))


def _is_quantity(node: ast.expr, namespace: Mapping[str, Any]) -> bool:
    if isinstance(node, ast.Name):
        return getattr(type(namespace.get(node.id)), "is_Symbol", False) is True
    return isinstance(node, ast.Constant | ast.BinOp)


def choice_advice(tree: ast.Module, name: str, choices: Sequence[Any]) -> list[str]:
    """Advice on a choice that was typed without its quotes."""
    offered = {str(choice).casefold(): str(choice) for choice in choices}
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(target)], value) if target == name:
                for bare in sorted(names_read(value)):
                    if choice := offered.get(bare.casefold()):
                        return [
                            f'Put your choice in quotes, as `"{choice}"`. '
                            f"Without them, Python looks for a variable called `{bare}`."
                        ]
    return []


def derivation_advice(tree: ast.Module, name: str, namespace: Mapping[str, Any]) -> list[str]:
    """Advice on a cell that was meant to set `name` to a SymPy expression."""
    advice = notation_advice(tree, namespace, "sp")
    for node in ast.walk(tree):
        match node:
            case ast.Name("T") if "T" not in namespace:  # as in X^T or X**T
                advice.append("Write a transpose as `X.T`.")
            case ast.Call(
                ast.Attribute(attr="solve") | ast.Name("solve"), [ast.Compare(ops=[ast.Eq()]), *_]
            ):
                advice.append(
                    "`==` asks whether two expressions look the same, so `solve` gets `False`. "
                    "Give it the expression that is zero, as in `sp.solve(slope, theta)`, or "
                    "`sp.Eq(left, right)`. It returns a list, whose first solution is `[0]`."
                )
            case ast.Call(function):
                advice += _on_call(function, namespace)
            case ast.FunctionDef(defined) | ast.Assign([ast.Name(defined)], ast.Lambda()):
                if defined == name:
                    advice.append(
                        f"This question wants an expression, not a function: write `{name} = ...` "
                        "with the given symbols, and no `def`, `lambda` or `return`."
                    )
    for twin in _twin_symbols(tree, namespace):
        advice.append(
            f"There are two different symbols called `{twin}` here, so `diff` and `solve` take one "
            f"for a constant. Do not make your own: use the `{twin}` that the assignment gives."
        )
    return list(dict.fromkeys(advice))


def leaked_symbols(answer: Any, namespace: Mapping[str, Any]) -> list[str]:
    """Advice on a function that reads a derivation's symbol where it means a number."""
    sympy = sys.modules.get("sympy")
    if sympy is None or not inspect.isfunction(answer):
        return []
    return [
        f"`{answer.__name__}` uses `{name}` without giving it a value, so it gets the SymPy symbol "
        f"`{name}` that a derivation's cell made. Work `{name}` out from the function's arguments."
        for name in globals_read(answer.__code__)
        if isinstance(namespace.get(name), sympy.Symbol | sympy.MatrixSymbol)
    ]


def _on_call(function: ast.expr, namespace: Mapping[str, Any]) -> list[str]:
    written = ast.unparse(function)
    first, last = written.partition(".")[0], written.rpartition(".")[2]
    if first not in namespace and last in _SYMPY_NAMES:
        return [f"`{first}` is not defined. Write `sp.{_SYMPY_NAMES[last]}`."]
    if _library_of(namespace.get(first)) not in _NUMERICAL_LIBRARIES:
        return []
    instead = f"`sp.{_SYMPY_NAMES[last]}`" if last in _SYMPY_NAMES else _OPERATIONS.get(last)
    return [f"`{written}` works on numbers, not on symbols. Write {instead}."] if instead else []


def _library_of(thing: Any) -> str:
    module = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", "")
    return str(module).partition(".")[0]


def _twin_symbols(tree: ast.Module, namespace: Mapping[str, Any]) -> list[str]:
    """The names shared by symbols that differ in their assumptions, among those the cell meets."""
    sympy = sys.modules.get("sympy")
    if sympy is None:
        return []
    met = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name) if isinstance(namespace.get(name), sympy.Basic):
                met |= namespace[name].free_symbols
            case ast.Call(function, [ast.Constant(str(names))], keywords):
                if ast.unparse(function).rpartition(".")[2] in ("Symbol", "symbols"):
                    with contextlib.suppress(ValueError, TypeError):
                        assumed = {str(each.arg): ast.literal_eval(each.value) for each in keywords}
                        met |= set(sympy.symbols(names, seq=True, **assumed))
    return sorted(name for name, count in Counter(map(str, met)).items() if count > 1)
