"""The syntax tree of a code cell, read as IPython reads it but with the cell's own line numbers."""

import ast
import contextlib
import functools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

LONGEST_READ = 50_000  # characters; a longer cell is pasted data
BARE_COMMANDS = ("pip", "pip3", "conda", "mamba", "apt", "apt-get", "cd", "ls")
"""Commands that people type without their `%` or `!`."""

_MOST_COMMANDS = 100  # IPython reads the whole cell again for each of them
_WRAPS_PYTHON = ("time", "timeit", "capture", "prun")
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_RETRIES = 20
_FILE, _STRICT_FILE = "<submitted cell>", "<cell that must draw no warning>"
# A student's style is no news for the TA's terminal, and `catch_warnings` is not thread-safe.
warnings.filterwarnings("ignore", module=_FILE)
warnings.filterwarnings("error", module=_STRICT_FILE)


@dataclass(frozen=True)
class Magic:
    """One of IPython's commands. `%cd a` has the name `%cd`, `%%time` `%%time`, and `!ls` `!`."""

    name: str
    argument: str


def parse(source: str) -> ast.Module | None:
    """The cell's tree, which callers share and must not change. None if the cell cannot run.

    Magics and `!` lines are calls on `get_ipython()`: see `magic_of`.
    """
    return None if is_past_limits(source) else _parse(source)


def parse_plain(source: str) -> ast.Module | None:
    """As `parse`, but None unless the cell is Python as it stands, and draws no warning."""
    return None if is_past_limits(source) else _parse_plain(source)


def is_past_limits(source: str) -> bool:
    """Whether the cell would take too long to read. It may be valid code all the same."""
    if len(source) > LONGEST_READ:
        return True
    lines = source.split("\n")
    if len(lines) < _MOST_COMMANDS:
        return False
    return sum(line.lstrip().startswith(("!", "%")) for line in lines) >= _MOST_COMMANDS


@functools.lru_cache(maxsize=256)
def _parse_plain(source: str) -> ast.Module | None:
    with contextlib.suppress(*_UNREADABLE):
        return _python_tree(source, _STRICT_FILE)
    return None


@functools.lru_cache(maxsize=256)
def _parse(source: str) -> ast.Module | None:
    if tree := _parse_plain(source):
        return tree
    with contextlib.suppress(*_UNREADABLE):
        return _python_tree(source)
    # IPython's transformer has errors of its own for text that is not code at all.
    with contextlib.suppress(*_UNREADABLE, IndexError):
        return _ipython_tree(source)
    return None


def _python_tree(text: str, file: str = _FILE) -> ast.Module:
    compile(text, file, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)  # finds a stray `return`
    # Some releases of Python 3.11 and 3.12 fail at random when another thread parses meanwhile.
    for _ in range(_RETRIES):
        with contextlib.suppress(SystemError):
            return ast.parse(text, file)
    return ast.parse(text, file)


def _ipython_tree(source: str) -> ast.Module | None:
    """Apply IPython's transformations one at a time, keeping each statement on its lines."""
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import

    transformer = TransformerManager()
    # IPython also breaks lines at such things as form feeds, which would shift the numbers.
    typed = [" ".join(line.splitlines()) + "\n" for line in source.split("\n")]
    lines = typed
    cleanups: list[Any] = transformer.cleanup_transforms  # blank lines, indentation and prompts
    for clean in cleanups:
        lines = clean(lines)
    lines = ["\n"] * (len(typed) - len(lines)) + _without_cell_magics(lines)
    for _ in range(_MOST_COMMANDS):
        changed, transformed = transformer.do_one_token_transform(lines)
        if changed:
            lines = _with_same_length(transformed, lines)
            continue
        try:
            return _python_tree("".join(lines))
        except SyntaxError as error:
            number = min(error.lineno or 1, len(lines)) - 1
            command = lines[number].lstrip()
            if command.partition(" ")[0] not in BARE_COMMANDS:
                raise
            lines[number] = lines[number].replace(command, f"%{command}")
    return None


def _without_cell_magics(lines: list[str]) -> list[str]:
    """The body of `%%time` and its like stays as code. Any other body is part of the call."""
    result = list(lines)
    for number, line in enumerate(lines):
        if line.startswith("%%"):
            name, _, argument = line[2:].rstrip().partition(" ")
            call = f"get_ipython().run_cell_magic({name!r}, {argument!r}, '')\n"
            if name not in _WRAPS_PYTHON:
                return _with_same_length([*result[:number], call], result)
            result[number] = call
        elif line.strip():
            break
    return result


def _with_same_length(transformed: list[str], lines: list[str]) -> list[str]:
    """Where one call has replaced several lines, move its closing bracket to the last of them."""
    lost = len(lines) - len(transformed)
    if lost <= 0:
        return transformed
    number = next(n for n, line in enumerate(transformed) if line != lines[n])
    spread = [transformed[number].removesuffix(")\n") + "\n", *["\n"] * (lost - 1), ")\n"]
    return transformed[:number] + spread + transformed[number + 1 :]


def magic_of(node: ast.AST) -> Magic | None:
    """The command of IPython's that this call, or this statement of one call, stands for."""
    match node.value if isinstance(node, ast.Expr) else node:
        case ast.Call(
            func=ast.Attribute(value=ast.Call(func=ast.Name(id="get_ipython")), attr=method),
            args=[ast.Constant(value=str(first)), *rest],
        ):
            match method, rest:
                case "system" | "getoutput", _:
                    return Magic("!", first)
                case "run_line_magic", [ast.Constant(value=str(argument))]:
                    return Magic(f"%{first}", argument)
                case "run_cell_magic", [ast.Constant(value=str(argument)), _]:
                    return Magic(f"%%{first}", argument)
    return None


def walk(tree: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, but also through the code that a line such as `%time y = f()` runs."""
    yield from ast.walk(tree)
    for code in code_in_magics(tree):
        yield from ast.walk(code)


def code_in_magics(tree: ast.AST) -> Iterator[ast.Module]:
    """The trees of the code that lines such as `%time y = f()` run."""
    for node in ast.walk(tree):
        magic = magic_of(node) if isinstance(node, ast.Call) else None
        if magic and magic.name[1:] in _WRAPS_PYTHON:
            with contextlib.suppress(*_UNREADABLE):
                yield _python_tree(magic.argument.strip())


def lines_spanned(node: ast.stmt) -> range:
    """The lines of a statement and its decorators, counted from 0."""
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return range(first - 1, node.end_lineno or node.lineno)


def imported_modules(source: str) -> frozenset[str]:
    """Every module that this code may import, at any depth.

    `import a.b` gives `a` and `a.b`. So does `from a import b`, as `b` may be a module.
    """
    return _imported_modules(source) if "import" in source else frozenset()


@functools.lru_cache(maxsize=256)
def _imported_modules(source: str) -> frozenset[str]:
    trees = [parse(source)]
    if trees[0] is None:  # A stub with a gap in it will import these once the gap is filled.
        lines = (line.strip() for line in source.split("\n"))
        starts = (line for line in lines if line.startswith(("import ", "from ")))
        trees = [parse(line) or parse(f"import {line.split()[1]}") for line in starts]
    names = []
    for node in (node for tree in trees if tree for node in walk(tree)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names += [f"{node.module}.{alias.name}".removesuffix(".*") for alias in node.names]
    paths = [name.split(".") for name in names]
    return frozenset(".".join(path[: end + 1]) for path in paths for end in range(len(path)))


@functools.lru_cache(maxsize=256)
def attributes_in(source: str) -> frozenset[str]:
    """Every name that follows a dot in this code, or that it imports from a module."""
    nodes = list(walk(parse(source) or ast.Pass()))
    dotted = (node.attr for node in nodes if isinstance(node, ast.Attribute))
    return frozenset([*dotted, *(node.name for node in nodes if isinstance(node, ast.alias))])
