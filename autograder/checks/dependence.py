"""Which cells of an answer key depend on a name, such as the student's id or an earlier answer."""

import ast
from collections.abc import Iterable, Sequence

from autograder.checks.selfcheck.scopes import DEFINITIONS, names_defined, names_read
from autograder.notebooks.syntax import parse


def names_depending_on(name: str, sources: Iterable[str]) -> set[str]:
    """`name`, and all that the code makes from it or may change with it, however indirectly."""
    statements = _statements_in(sources)
    kinds = (ast.Import, ast.ImportFrom, *DEFINITIONS)
    functions = names_defined(*(each for each in statements if isinstance(each, kinds)))
    variables = names_defined(*statements) - functions
    effects = [(names_read(each), _names_changed(each, variables)) for each in statements]
    found = {name}
    while True:
        before = len(found)
        for read, changed in effects:
            if not found.isdisjoint(read):
                found |= changed
        if len(found) == before:
            return found


def outside_names(source: str) -> set[str]:
    """The names that code reads and does not define itself."""
    statements = _statements_in([source])
    return names_read(*statements) - names_defined(*statements)


def _statements_in(sources: Iterable[str]) -> Sequence[ast.stmt]:
    trees = filter(None, map(parse, sources))
    return [statement for tree in trees for statement in tree.body]


def _names_changed(statement: ast.stmt, variables: set[str]) -> set[str]:
    """Those that it binds, and those that it may change in place, as `rng.shuffle(x)` does."""
    changed = names_defined(statement)
    if isinstance(statement, DEFINITIONS):
        return changed
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                changed |= names_read(node.value) & variables
            case ast.Expr(ast.Call(ast.Attribute()) as call):
                changed |= names_read(call) & variables
    return changed
