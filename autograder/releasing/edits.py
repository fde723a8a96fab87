"""The one-edit changes of a piece of code: another operator, constant, name or call."""

import ast
import copy
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from autograder.notebooks.syntax import parse

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
_CONFUSED_NAMES = [
    ("sum", "mean"),
    ("mean", "median"),
    ("min", "max"),
    ("minimum", "maximum"),
    ("argmin", "argmax"),
    ("log", "log2"),
    ("log", "exp"),
    ("ceil", "floor"),
    ("var", "std"),
    ("ones", "zeros"),
    ("sqrt", "square"),
    ("any", "all"),
]
# What a figure leaves to the student: Matplotlib's keywords and calls that only style it.
_STYLING = {
    *("alpha", "color", "colors", "cmap", "edgecolor", "facecolor", "hatch", "zorder"),
    *("linestyle", "linestyles", "linewidth", "linewidths", "ls", "lw", "capsize"),
    *("marker", "markersize", "ms", "s", "fontsize", "rotation", "ha", "va", "loc"),
    "bbox_to_anchor",
    *("figsize", "dpi", "layout", "sharex", "sharey", "tight_layout", "grid", "colorbar"),
    *("xlim", "ylim", "set_xlim", "set_ylim"),
}
_REPACKAGING = {"array", "asarray", "list", "tuple", "float"}  # `judge` reads these alike
_WHOLE = {"ceil", "floor", "round", "rint"}


class Mutant(NamedTuple):
    source: str
    change: str  # such as "line 3 with `n` for `n - 1`"


def mutants(source: str, symbols: Sequence[str] = (), *, draws: bool = False) -> Iterator[Mutant]:
    """Change the solution in an answer cell. One argument, or symbol, may stand for another.

    No change is made that only repackages a value or, in an answer that `draws`, only styles it.
    """
    tree = copy.deepcopy(parse(source))
    if tree is None:
        return
    lines = enumerate(source.splitlines(), start=1)
    given_lines = next((number for number, line in lines if "BEGIN SOLUTION" in line), 0)
    names = symbols or [node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)]
    seen = {ast.unparse(tree)}
    spared = set(_styling(tree)) if draws else set()
    for parent, field, index, node in list(_places(tree)):
        if getattr(node, "lineno", 0) <= given_lines or node in spared:
            continue
        for variant in _variants(node, names, spared):
            _put(parent, field, index, variant)
            text = ast.unparse(ast.fix_missing_locations(tree))
            _put(parent, field, index, node)
            if text not in seen:
                seen.add(text)
                yield Mutant(text, _describe(node, variant))


def _styling(tree: ast.AST) -> Iterator[ast.AST]:
    """The nodes that decide only how a figure looks, or in which order it is drawn."""
    for node in ast.walk(tree):
        if (node.arg if isinstance(node, ast.keyword) else _called(node)) in _STYLING:
            yield from ast.walk(node)
        elif isinstance(node, ast.For) and isinstance(node.iter, ast.Tuple):
            yield node.iter


def _called(node: ast.AST) -> str:
    """The last name of the function that a node calls, if it is a call."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return ""


def _only_repackages(call: ast.Call) -> bool:
    name = _called(call)
    return name in _REPACKAGING or (name == "int" and _called(call.args[0]) in _WHOLE)


def _describe(node: ast.AST, variant: ast.AST) -> str:
    line = f"line {getattr(node, 'lineno', 0)}"
    if isinstance(node, ast.Call) and isinstance(variant, ast.Call) and variant.func is node.func:
        (dropped,) = (each for each in node.keywords if each not in variant.keywords)
        return f"{line} without `{_short(dropped)}`"
    return f"{line} with `{_short(variant)}` for `{_short(node)}`"


def _short(node: ast.AST) -> str:
    return textwrap.shorten(ast.unparse(node), 40, placeholder=" ...")


def _places(tree: ast.AST) -> Iterator[tuple[ast.AST, str, int | None, ast.AST]]:
    """Each node with its parent, the parent's field, and its index if that field is a list."""
    for parent in ast.walk(tree):
        for field, content in ast.iter_fields(parent):
            if isinstance(content, ast.AST):
                yield parent, field, None, content
            elif isinstance(content, list):
                for index, node in enumerate(content):
                    yield parent, field, index, node


def _put(parent: ast.AST, field: str, index: int | None, node: ast.AST) -> None:
    if index is None:
        setattr(parent, field, node)
    else:
        getattr(parent, field)[index] = node


def _variants(node: ast.AST, names: Sequence[str], spared: set[ast.AST]) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        for operator in _OPERATORS.get(type(node.op), []):
            changed = copy.copy(node)
            changed.op = operator()
            yield changed
    match node:
        case ast.Compare(left, [first_operator, *rest], right):
            for operator in _OPERATORS.get(type(first_operator), []):
                yield ast.Compare(left, [operator(), *rest], right)
        case ast.BinOp(left, _, right):
            yield from (left, right)
        case ast.UnaryOp(_, operand) | ast.Attribute(operand, "T"):
            yield operand
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(int(number) | float(number)):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Attribute(owner, name, context):
            for one, other in _CONFUSED_NAMES:
                if name in (one, other):
                    yield ast.Attribute(owner, other if name == one else one, context)
        case ast.Name(name, ast.Load()) if name in names:
            yield from (ast.Name(other, ast.Load()) for other in names if other != name)
        case ast.Call(function, [first, *_] as arguments, keywords):
            if not _only_repackages(node):
                yield first
            for dropped in (keyword for keyword in keywords if keyword not in spared):
                yield ast.Call(function, arguments, [k for k in keywords if k is not dropped])
        case ast.Tuple([first, second], ast.Load()):
            yield ast.Tuple([second, first], ast.Load())
        case ast.If() | ast.AugAssign() | ast.Assign([ast.Subscript()]):
            yield ast.Pass()
