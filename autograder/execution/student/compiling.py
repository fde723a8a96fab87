"""Compiling a cell in the grader, which has read it already.

A new fork would take several times as long, as it must first copy each page that the compiler
touches. Anything out of the ordinary is left to IPython.
"""

import ast
import functools
import hashlib
import marshal

import msgspec

from autograder.execution.protocol.messages import RunCell
from autograder.execution.student.authors import CELL_FILE
from autograder.notebooks.syntax import imported_modules, parse_plain


def cell_file(source: str) -> str:
    """The file name that a cell's code bears."""
    return f"{CELL_FILE}{hashlib.sha256(source.encode(errors='replace')).hexdigest()[:12]}>"


def may_be_a_magic(tree: ast.Module) -> bool:
    """A lone expression may be a command that is typed without its `%`, as `ls` is."""
    return len(tree.body) == 1 and isinstance(tree.body[0], ast.Expr)


def with_code(request: RunCell) -> RunCell:
    """The request with each statement's code, if the cell is plain Python and draws no warning."""
    return msgspec.structs.replace(request, compiled=_compiled(request.source))


@functools.lru_cache(maxsize=256)
def _compiled(source: str) -> bytes:
    tree = parse_plain(source)
    if tree is None or may_be_a_magic(tree) or "__future__" in imported_modules(source):
        return b""
    parts: list[tuple[ast.Module | ast.Interactive, str]] = [
        (ast.Module([statement], []), "exec") for statement in tree.body
    ]
    if tree.body and isinstance(tree.body[-1], ast.Expr):  # Its value is shown.
        parts[-1] = ast.Interactive([tree.body[-1]]), "single"
    name = cell_file(source)
    try:
        return marshal.dumps(
            [compile(part, name, mode, dont_inherit=True, optimize=0) for part, mode in parts]
        )
    except (SyntaxError, ValueError, RecursionError, MemoryError, SystemError):  # or an `await`
        return b""
