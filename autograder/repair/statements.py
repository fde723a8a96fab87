"""Reading a code cell without running it: which names each statement defines and uses."""

import ast
import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from autograder.checks.selfcheck.scopes import DEFINITIONS, names_defined, names_read, plainly_bound
from autograder.notebooks.cells import Cell
from autograder.notebooks.syntax import (
    LONGEST_READ,
    Magic,
    code_in_magics,
    lines_spanned,
    magic_of,
    parse,
)

Kind = Literal["definition", "import", "assert", "other", "unread"]
_PARTS = (ast.Subscript, ast.Attribute)


@dataclass(frozen=True)
class Statement:
    """A top-level statement. A cell that cannot be parsed is one statement, of kind `unread`."""

    text: str
    lines: range
    kind: Kind
    binds: frozenset[str]
    uses: frozenset[str] = frozenset()
    empty: bool = False  # a placeholder, or a function whose body is one
    parameters: int | None = None  # of a function
    magic: Magic | None = None  # if the whole statement is one
    sets_part_of: frozenset[str] = frozenset()  # as `x[0] = 1` and `x.size = 1` do of `x`

    @property
    def changes(self) -> frozenset[str]:
        """The names that are assigned to, whole or in part."""
        return self.binds | self.sets_part_of

    @functools.cached_property
    def code_lines(self) -> tuple[str, ...]:
        return code_lines(self.text)


def code_lines(source: str) -> tuple[str, ...]:
    """The lines of code, for comparing without regard to comment lines and blank space."""
    lines = (line.rstrip() for line in source.split("\n"))
    return tuple(line for line in lines if line and not line.lstrip().startswith("#"))


@functools.lru_cache(maxsize=4096)
def _read(source: str) -> tuple[Statement, ...]:
    tree = parse(source)
    if tree is None:
        return (_unread(source),)
    lines = source.split("\n")
    groups: list[tuple[range, list[ast.stmt]]] = []
    for node in tree.body:
        first = lines_spanned(node).start
        nodes: list[ast.stmt] = []
        if groups and first < groups[-1][0].stop:  # `a = 1; b = 2` cannot be parted by line
            span, nodes = groups.pop()
            first = span.start
        nodes.append(node)
        groups.append((range(first, lines_spanned(node).stop), nodes))
    return tuple(_describe("\n".join(lines[s.start : s.stop]), s, nodes) for s, nodes in groups)


def statements(source: str) -> tuple[Statement, ...]:
    """The top-level statements of a code cell, in order."""
    return _read(source) if len(source) <= LONGEST_READ else (_unread(source),)


def statements_in(cells: Iterable[Cell]) -> list[Statement]:
    """The top-level statements of the code cells among these, in order."""
    found: list[Statement] = []
    for cell in cells:
        if cell.cell_type == "code":
            found += statements(cell.source)
    return found


@functools.lru_cache(maxsize=8)
def _unread(source: str) -> Statement:
    return Statement(source, range(source.count("\n") + 1), "unread", plainly_bound(source))


def _describe(text: str, lines: range, nodes: list[ast.stmt]) -> Statement:
    code: list[ast.AST] = list(nodes)
    for node in nodes:
        code += code_in_magics(node)
    uses = frozenset(names_read(*code) - {"get_ipython"})
    node = nodes[-1]
    if isinstance(node, DEFINITIONS):
        binds = frozenset([node.name])
        empty = all(map(_does_nothing, node.body))
        count = None if isinstance(node, ast.ClassDef) else len(node.args.args)
        return Statement(text, lines, "definition", binds, uses - binds, empty, count)
    kind: Kind = "other"
    if all(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes):
        kind = "import"
    elif isinstance(node, ast.Assert):
        kind = "assert"
    binds = frozenset(names_defined(*code))
    empty = all(map(_does_nothing, nodes))
    parts = frozenset(_set_in_part(code) & uses)
    return Statement(
        text, lines, kind, binds, uses, empty, magic=magic_of(node), sets_part_of=parts
    )


def _set_in_part(code: list[ast.AST]) -> set[str]:
    names = set()
    for tree in code:
        for node in ast.walk(tree):
            if isinstance(node, _PARTS) and not isinstance(node.ctx, ast.Load):
                whole = node.value
                while isinstance(whole, _PARTS):
                    whole = whole.value
                if isinstance(whole, ast.Name):
                    names.add(whole.id)
    return names


def _does_nothing(node: ast.stmt) -> bool:
    if isinstance(node, ast.Return):
        return node.value is None or getattr(node.value, "value", 0) is None
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) and isinstance(
            node.value.value, str | type(...)
        )
    return isinstance(node, ast.Pass) or is_stub_raise(node)


def is_stub_raise(node: ast.stmt) -> bool:
    """Whether this is the `raise NotImplementedError()` that marks an unanswered question."""
    if not isinstance(node, ast.Raise):
        return False
    raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    return isinstance(raised, ast.Name) and raised.id == "NotImplementedError"


def bound_by(found: Iterable[Statement]) -> set[str]:
    """The names that these statements define."""
    return {name for statement in found for name in statement.binds}


def used_by(found: Iterable[Statement]) -> set[str]:
    """The names that these statements read."""
    return {name for statement in found for name in statement.uses}


def text_of(found: Iterable[Statement]) -> str:
    """These statements as the source of one cell."""
    return "\n".join(statement.text for statement in found)


def without(source: str, unwanted: Iterable[Statement]) -> str:
    """The source, less the lines of some of its own statements."""
    gone = {number for statement in unwanted for number in statement.lines}
    if not gone:
        return source
    kept = (line for number, line in enumerate(source.split("\n")) if number not in gone)
    return "\n".join(kept).strip("\n")
