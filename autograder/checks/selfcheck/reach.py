"""The code that an answer rests on: its own, and that of every helper that it names.

Nothing is run, so the grader can do this outside the student's process.
"""

import ast
import builtins
import functools
import hashlib
import json
import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .scopes import DEFINITIONS, Scope, names_defined, walk_with_scopes

_CHANGING_METHODS = ("append", "extend", "insert", "add", "update", "fit")
_TAKING_METHOD_NAMES = ("agg", "aggregate", "apply", "transform")  # in pandas
_PYLAB = ("numpy", "numpy.linalg", "numpy.random", "numpy.fft", "matplotlib.pyplot")
_PUT_TOGETHER = "<text that is put together>"
_MOST_WORDS = 12  # in a dotted name, which modules that import each other could spin out
_MOST_NESTED = 3  # scripts that run scripts


@dataclass(frozen=True)
class Program:
    """The top-level statements that came before a test, and a way to the modules beside them."""

    statements: Sequence[ast.stmt]
    read_module: Callable[[str], str | bytes | None]  # by path, such as "helpers.py"


@dataclass
class Reach:
    """The reached syntax, and the outside names in it, each with the definition that holds it."""

    nodes: list[tuple[ast.AST, str]] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)  # "numpy.linalg.inv", "sum" or ".mean"
    own_names: dict[str, str] = field(default_factory=dict)  # in modules beside the notebook
    unread: str | None = None  # the definition that runs text which it puts together itself


def running_program(namespace: Mapping[str, Any]) -> Program:
    """The cells that this kernel has run, or the script that is running."""

    def read(path: str) -> bytes | None:
        return Path(path).read_bytes() if Path(path).is_file() else None

    sources = namespace.get("_ih") or [read(namespace.get("__file__", ""))]
    return Program([each for source in sources for each in statements_of(source)], read)


def fingerprint(statement: ast.stmt) -> str:
    """The same for statements that differ only in layout and comments."""
    return hashlib.sha256(ast.unparse(statement).encode(errors="replace")).hexdigest()[:12]


def reach_of(name: str, program: Program, given: Collection[str]) -> Reach:
    """Follow `name` through the program, except into statements with the fingerprints `given`."""
    search = _Search(program, given)
    for imported in search.follow("", name, len(search.body(""))):
        search.note(imported, "")
    while search.pending:
        search.visit(*search.pending.pop())
    return search.reach


def statements_of(source: str | bytes | None) -> list[ast.stmt]:
    """The top-level statements of some Python, or none if it is not valid."""
    try:
        return ast.parse(source or "").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # It cannot have run either.
        return []


class _Search:
    def __init__(self, program: Program, given: Collection[str]) -> None:
        self.reach = Reach()
        self.pending: list[tuple[str, int]] = []  # a module's name and a statement's position
        self._program, self._given = program, given
        self._seen: set[tuple[str, int]] = set()
        self.body = functools.cache(self._read_body)
        self._bindings = functools.cache(lambda module: list(map(_binding, self.body(module))))

    def _read_body(self, module: str) -> Sequence[ast.stmt]:
        if not module:
            return self._with_scripts(self._program.statements, _MOST_NESTED)
        path, read = module.replace(".", "/"), self._program.read_module
        return statements_of(read(f"{path}.py") or read(f"{path}/__init__.py"))

    def _with_scripts(self, statements: Sequence[ast.stmt], depth: int) -> list[ast.stmt]:
        """With the code that `%run`, `%time` or `exec` runs in the place of that command."""
        expanded = []
        for statement in statements:
            code = _code_run_by(statement, self._program.read_module) if depth else []
            expanded += self._with_scripts(code, depth - 1) or [statement]
        return expanded

    def follow(self, module: str, name: str, before: int) -> list[str]:
        """Queue the statements that make `name` what it is. Returns what it may be imported as."""
        imported, makers = [], []
        for position in reversed(range(before)):
            binding = self._bindings(module)[position]
            for star in binding.imports.get("*", []):
                # Of the libraries, only NumPy puts names of its own in the place of built-ins.
                if not hasattr(builtins, name) or star == "numpy" or self.body(star):
                    imported.append(f"{star}.{name}")
            imported += binding.imports.get(name, [])
            if name in binding.names:
                makers.append((module, position))
            if binding.replaces and name in binding.imports:
                makers = []  # `np.append(x, 1)` changes no `np`.
            if binding.replaces and (name in binding.names or name in binding.imports):
                break
        else:
            if hasattr(builtins, name) or not (imported or makers):
                imported.append(name)
        self.pending += [maker for maker in makers if maker not in self._seen]
        self._seen.update(makers)
        return imported

    def note(self, dotted: str, owner: str) -> None:
        """Record a name, or follow it if it is in a module that lies beside the notebook."""
        words = dotted.split(".")
        splits = [n for n in range(1, len(words)) if words[0] and self.body(".".join(words[:n]))]
        if not splits:
            self.reach.names.setdefault(dotted, owner)
        elif dotted not in self.reach.own_names and len(words) < _MOST_WORDS:
            self.reach.own_names[dotted] = owner
            module, (name, *attributes) = ".".join(words[: splits[-1]]), words[splits[-1] :]
            for inner in self.follow(module, name, len(self.body(module))) or [""]:
                if inner != name or attributes:
                    self.note(".".join([inner, *attributes]), owner)

    def visit(self, module: str, position: int) -> None:
        """Note one statement's syntax and names, and queue what it names."""
        body = self.body(module)
        statement = body[position]
        if self._given and fingerprint(statement) in self._given:
            return
        owner = statement.name if isinstance(statement, DEFINITIONS) else ""
        own_imports = _imports(ast.walk(statement))
        inside_a_chain = set()  # `a.b.c` is one name, and its `a.b` and `a` are no others.
        for node, scope in _walk_through_eval(statement):
            self.reach.nodes.append((node, owner))
            if _text_run_by(node) is _PUT_TOGETHER:
                self.reach.unread = owner
            for method in _methods_named_by(node):
                self.note(f".{method}", owner)
            if link := _last_link(node):
                inside_a_chain.add(link[0])
            if node in inside_a_chain or not (link or isinstance(node, ast.Name | ast.Call)):
                continue
            base, attributes = _chain(node)
            heads = [""]
            if imported := _module_imported_by(base):
                heads = [imported]
            elif isinstance(base, ast.Name) and base.id in own_imports:
                heads = own_imports[base.id]
            elif isinstance(base, ast.Name) and base.id in scope.local:
                heads = [] if base.id == "self" else [""]
            elif isinstance(base, ast.Name) and isinstance(base.ctx, ast.Load):
                before = len(body) if scope.in_function else position
                heads = self.follow(module, base.id, before) or [""]
            for head in heads:
                self.note(".".join([head, *attributes]), owner)


def _methods_named_by(node: ast.AST) -> list[str]:
    """Those that a call gives pandas as text, as in `x.agg("std")`."""
    match node:
        case ast.Call(ast.Attribute(_, method), given, keywords) if method in _TAKING_METHOD_NAMES:
            functions = given[:1]
            for keyword in [] if given else keywords:
                is_pair = isinstance(keyword.value, ast.Tuple) and keyword.arg != "func"
                # In `spread=("x", "std")`, the first is a column.
                functions += _items(keyword.value)[1:] if is_pair else [keyword.value]
            return [text for function in functions for text in _texts_in(function)]
        case ast.keyword("aggfunc", function):
            return _texts_in(function)
    return []


def _texts_in(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return [node.value]
    return [text for item in _items(node) for text in _texts_in(item)]


def _items(node: ast.AST) -> list[ast.expr]:
    """Those of a list, a tuple or a set that is written out, or a dict's values."""
    if isinstance(node, ast.Dict):
        return node.values
    return node.elts if isinstance(node, ast.List | ast.Tuple | ast.Set) else []


def _text_run_by(node: ast.AST) -> str | None:
    """What a call of `eval` or `exec` runs, which is `_PUT_TOGETHER` unless it is written out."""
    match node:
        case ast.Call(ast.Name("eval" | "exec"), [ast.Constant(str(text)), *_]):
            return text.strip()
        case ast.Call(ast.Name("eval" | "exec")):
            return _PUT_TOGETHER
    return None


def _walk_through_eval(tree: ast.AST) -> Iterator[tuple[ast.AST, Scope]]:
    for node, scope in walk_with_scopes(tree):
        yield node, scope
        for statement in statements_of(_text_run_by(node)):
            for inner, own in _walk_through_eval(statement):
                yield inner, Scope(scope.local | own.local, scope.in_function or own.in_function)


def _module_imported_by(node: ast.AST) -> str:
    match node:
        case ast.Call(ast.Name("__import__"), [ast.Constant(str(module))]):
            return module.partition(".")[0]
        case ast.Call(
            ast.Name("import_module") | ast.Attribute(_, "import_module"),
            [ast.Constant(str(module))],
        ):
            return module
    return ""


def _code_run_by(statement: ast.stmt, read: Callable[[str], str | bytes | None]) -> list[ast.stmt]:
    """IPython has turned its commands into calls."""
    match statement.value if isinstance(statement, ast.Expr) else None:
        case ast.Call(
            ast.Attribute(_, "run_line_magic"), [ast.Constant("run"), ast.Constant(str(line))]
        ):
            words = [word.strip("'\"") for word in line.split() if not word.startswith("-")]
            path = posixpath.normpath(words[0]) if words else ""
            if path.endswith(".ipynb"):
                return _statements_of_notebook(read(path))
            return statements_of(read(path) or read(f"{path}.py"))
        case ast.Call(
            ast.Attribute(_, "run_line_magic" | "run_cell_magic"),
            [ast.Constant("time" | "capture"), *_, ast.Constant(str(code))],
        ):
            return statements_of(code)
        case ast.Call(ast.Name("exec"), [ast.Constant(str(code))]):
            return statements_of(code)
        case ast.Call(
            ast.Name("exec"),
            [
                ast.Call(
                    ast.Attribute(ast.Call(ast.Name("open"), [ast.Constant(str(path))]), "read")
                )
            ],
        ):
            return statements_of(read(posixpath.normpath(path)))
    return []


def _statements_of_notebook(content: str | bytes | None) -> list[ast.stmt]:
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        cells = [cell for cell in json.loads(content or "")["cells"] if cell["cell_type"] == "code"]
        sources = [TransformerManager().transform_cell("".join(cell["source"])) for cell in cells]
    except (ValueError, LookupError, TypeError, RuntimeError, SyntaxError):  # Nor could it run.
        return []
    return [statement for source in sources for statement in statements_of(source)]


@dataclass(frozen=True)
class _Binding:
    names: set[str]  # those that a statement defines or changes
    imports: dict[str, list[str]]
    replaces: bool  # nothing of their earlier values is left


def _binding(statement: ast.stmt) -> _Binding:
    if isinstance(statement, DEFINITIONS):
        return _Binding({statement.name}, {}, replaces=True)
    names = names_defined(statement, with_imports=False)
    replaces = isinstance(statement, ast.Assign | ast.AnnAssign | ast.Import | ast.ImportFrom)
    for node, scope in walk_with_scopes(statement):
        match node:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                names |= _root(node) - scope.local
                replaces = False
            case ast.Call(ast.Attribute(owner, method)) if method in _CHANGING_METHODS:
                if not isinstance(statement, ast.Assign):
                    names |= _root(owner) - scope.local
    return _Binding(names, _imports(ast.walk(statement)), replaces)


def _root(node: ast.AST) -> set[str]:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _imports(nodes: Iterator[ast.AST]) -> dict[str, list[str]]:
    """The full names that each imported name may stand for."""
    found: dict[str, list[str]] = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                found.setdefault(alias.asname or top, []).append(
                    alias.name if alias.asname else top
                )
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                full = f"{node.module}.{alias.name}".removesuffix(".*")
                meant = _PYLAB if full in ("pylab", "matplotlib.pylab") else [full]
                found.setdefault(alias.asname or alias.name, []).extend(meant)
    return found


def _chain(node: ast.AST) -> tuple[ast.AST, list[str]]:
    """`a.b.c` as `a` and `["b", "c"]`."""
    attributes: list[str] = []
    while link := _last_link(node):
        node, attribute = link
        attributes.insert(0, attribute)
    return node, attributes


def _last_link(node: ast.AST) -> tuple[ast.AST, str] | None:
    """`a.b.c`, or `getattr(a.b, "c")`, as `a.b` and `"c"`."""
    match node:
        case ast.Attribute(inner, attribute):
            return inner, attribute
        case ast.Call(ast.Name("getattr"), [inner, ast.Constant(str(attribute)), *_]):
            return inner, attribute
    return None
