"""Reading a code cell without running it: which names each statement defines and uses."""

import ast
import functools
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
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
_WORD = re.compile(r"[\w\x80-\U0010ffff]+")  # `\w` alone lacks accents, such as a hat over θ


@dataclass(frozen=True)
class Statement:
    """A top-level statement. A cell that cannot be parsed is one statement, of kind `unread`.

    Finding names means walking the tree, so it is done only for those who ask.
    """

    text: str
    lines: range
    nodes: tuple[ast.stmt, ...] = field(default=(), compare=False)  # several for `a = 1; b = 2`

    @functools.cached_property
    def kind(self) -> Kind:
        if not self.nodes:
            return "unread"
        if isinstance(self.nodes[-1], DEFINITIONS):
            return "definition"
        if all(isinstance(node, ast.Import | ast.ImportFrom) for node in self.nodes):
            return "import"
        return "assert" if isinstance(self.nodes[-1], ast.Assert) else "other"

    @functools.cached_property
    def binds(self) -> frozenset[str]:
        """The names that it defines."""
        match self.nodes:
            case ():
                return plainly_bound(self.text)
            case (ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name),):
                return frozenset([name])
        return frozenset(names_defined(*self._code))

    @functools.cached_property
    def uses(self) -> frozenset[str]:
        """The names that it reads, now or when it is called."""
        read = frozenset(names_read(*self._code) - {"get_ipython"})
        return read - self.binds if self.kind == "definition" else read

    @functools.cached_property
    def changes(self) -> frozenset[str]:
        """The names that it assigns to, whole or in part, as `x[0] = 1` does to `x`."""
        if self.kind == "definition":
            return self.binds
        return self.binds | (_set_in_part(self._code) & self.uses)

    @functools.cached_property
    def empty(self) -> bool:
        """Whether it is a placeholder, or a function whose body is one."""
        if not self.nodes:
            return False
        last = self.nodes[-1]
        return all(map(_does_nothing, last.body if isinstance(last, DEFINITIONS) else self.nodes))

    @property
    def magic(self) -> Magic | None:
        """The command of IPython's that the whole statement is, if it is one."""
        return magic_of(self.nodes[-1]) if self.nodes else None

    @functools.cached_property
    def code_lines(self) -> tuple[str, ...]:
        return code_lines(self.text)

    @functools.cached_property
    def _code(self) -> list[ast.AST]:
        """Its nodes, and the code that a line such as `%time y = f()` runs."""
        code: list[ast.AST] = list(self.nodes)
        for node in self.nodes:
            code += code_in_magics(node)
        return code


@functools.lru_cache(maxsize=512)
def words_in(source: str) -> frozenset[str]:
    """Every name that the code could read, and more. It costs far less than `Statement.uses`."""
    return frozenset(_WORD.findall(unicodedata.normalize("NFKC", source)))  # as Python reads names


def code_lines(source: str) -> tuple[str, ...]:
    """The lines of code, for comparing without regard to comment lines and blank space."""
    lines = (line.rstrip() for line in source.split("\n"))
    return tuple(line for line in lines if line and not line.lstrip().startswith("#"))


@functools.lru_cache(maxsize=512)
def _read(source: str) -> tuple[Statement, ...]:
    tree = parse(source)
    if tree is None:
        return (_unread(source),)
    lines = source.split("\n")
    found: list[Statement] = []
    for node in tree.body:
        span = lines_spanned(node)
        nodes: tuple[ast.stmt, ...] = (node,)
        if found and span.start < found[-1].lines.stop:  # `a = 1; b = 2` cannot be parted by line
            before = found.pop()
            span, nodes = range(before.lines.start, span.stop), (*before.nodes, node)
        found.append(Statement("\n".join(lines[span.start : span.stop]), span, nodes))
    return tuple(found)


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
    return Statement(source, range(source.count("\n") + 1))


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
