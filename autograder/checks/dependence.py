"""Following names through code: what depends on one, such as a student's id, or what it needs."""

import ast
from collections.abc import Iterable, Sequence, Set

from autograder.checks.selfcheck.scopes import DEFINITIONS, names_defined, names_read
from autograder.notebooks.syntax import parse


def names_depending_on(name: str, sources: Iterable[str]) -> set[str]:
    """`name`, and all that the code makes from it or may change with it, however indirectly."""
    statements = _statements_in(sources)
    kinds = (ast.Import, ast.ImportFrom, *DEFINITIONS)
    functions = names_defined(*(each for each in statements if isinstance(each, kinds)))
    variables = names_defined(*statements) - functions
    links = [(names_read(each), _names_changed(each, variables)) for each in statements]
    return {name}.union(*(links[place][1] for place in links_followed({name}, links)))


def links_followed(start: Set[str], links: Sequence[tuple[Set[str], Set[str]]]) -> list[int]:
    """The places of the links that can be reached from the names `start`, in order.

    A link is a pair of sets of names. Any name of the first leads to all of the second.
    """
    names, followed = set(start), set[int]()
    while True:
        before = len(followed)
        for place, (sources, targets) in enumerate(links):
            if not names.isdisjoint(sources):
                followed.add(place)
                names |= targets
        if len(followed) == before:
            return sorted(followed)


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
