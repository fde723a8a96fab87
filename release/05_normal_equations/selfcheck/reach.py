"""The code that an answer rests on: its own, and that of every helper that it names.

Nothing is run, so the grader can do this outside the student's process.
"""

import ast
import functools
import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_CHANGING_METHODS = ("append", "extend", "insert", "add", "update", "fit")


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
    for imported in search.follow("", name, len(program.statements)):
        search.reach.names[imported] = ""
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
        self._entered: set[str] = set()
        self._body = functools.cache(self._read_body)
        self._bindings = functools.cache(lambda module: list(map(_binding, self._body(module))))

    def _read_body(self, module: str) -> Sequence[ast.stmt]:
        if not module:
            return self._program.statements
        path, read = module.replace(".", "/"), self._program.read_module
        return statements_of(read(f"{path}.py") or read(f"{path}/__init__.py"))

    def follow(self, module: str, name: str, before: int) -> list[str]:
        """Queue the statements that make `name` what it is. Returns what it may be imported as."""
        imported, makers = [], []
        for position in reversed(range(before)):
            binding = self._bindings(module)[position]
            imported += [f"{star}.{name}" for star in binding.imports.get("*", [])]
            imported += binding.imports.get(name, [])
            if name in binding.names:
                makers.append((module, position))
            if binding.replaces and name in binding.imports:
                makers = []  # `np.append(x, 1)` changes no `np`.
            if binding.replaces and (name in binding.names or name in binding.imports):
                break
        else:
            imported.append(name)  # perhaps a built-in
        self.pending += [maker for maker in makers if maker not in self._seen]
        self._seen.update(makers)
        for dotted in imported:
            self._enter(dotted)
        return imported

    def _enter(self, dotted: str) -> None:
        """Follow a name into a module that lies beside the notebook."""
        words = dotted.split(".")
        for split in range(1, len(words)):
            module = ".".join(words[:split])
            if self._body(module) and dotted not in self._entered:
                self._entered.add(dotted)
                for inner in self.follow(module, words[split], len(self._body(module))):
                    if "." in inner:
                        self.reach.names.setdefault(".".join([inner, *words[split + 1 :]]), "")

    def visit(self, module: str, position: int) -> None:
        """Note one statement's syntax and names, and queue what it names."""
        body = self._body(module)
        statement = body[position]
        if self._given and fingerprint(statement) in self._given:
            return
        owner = statement.name if isinstance(statement, _DEFINITIONS) else ""
        own_imports = _imports(ast.walk(statement))
        for node, local, is_deferred in _walk(statement):
            self.reach.nodes.append((node, owner))
            base, attributes = _chain(node)
            if base is node and not isinstance(node, ast.Name):
                continue
            heads = [""]
            if isinstance(base, ast.Name) and base.id in own_imports:
                heads = own_imports[base.id]
            elif isinstance(base, ast.Name) and base.id in local:
                heads = [] if base.id == "self" else [""]
            elif isinstance(base, ast.Name) and isinstance(base.ctx, ast.Load):
                heads = self.follow(module, base.id, len(body) if is_deferred else position) or [""]
            for head in heads:
                dotted = ".".join([head, *attributes])
                self.reach.names.setdefault(dotted, owner)
                if head:
                    self._enter(dotted)


@dataclass(frozen=True)
class _Binding:
    names: set[str]  # those that a statement defines or changes
    imports: dict[str, list[str]]
    replaces: bool  # nothing of their earlier values is left


def _binding(statement: ast.stmt) -> _Binding:
    if isinstance(statement, _DEFINITIONS):
        return _Binding({statement.name}, {}, replaces=True)
    names = set()
    replaces = isinstance(statement, (ast.Assign, ast.AnnAssign, *_IMPORTS))
    for node, local, _ in _walk(statement, into_chains=True):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                names |= {name} - local
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                names |= _root(node) - local
                replaces = False
            case ast.Call(ast.Attribute(owner, method)) if method in _CHANGING_METHODS:
                if not isinstance(statement, ast.Assign):
                    names |= _root(owner) - local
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
                found.setdefault(alias.asname or alias.name, []).append(full)
    return found


def _chain(node: ast.AST) -> tuple[ast.AST, list[str]]:
    """`a.b.c`, or `getattr(a.b, "c")`, as `a` and `["b", "c"]`."""
    attributes: list[str] = []
    while True:
        match node:
            case ast.Attribute(inner, attribute) | ast.Call(
                ast.Name("getattr"), [inner, ast.Constant(str(attribute)), *_]
            ):
                node, attributes = inner, [attribute, *attributes]
            case _:
                return node, attributes


def _walk(
    statement: ast.stmt, *, into_chains: bool = False
) -> Iterator[tuple[ast.AST, frozenset[str], bool]]:
    """Each node, the names that are local there, and whether it runs only when called."""
    pending: list[tuple[ast.AST, frozenset[str], bool]] = [(statement, frozenset(), False)]
    while pending:
        node, local, is_deferred = pending.pop()
        yield node, local, is_deferred
        if isinstance(node, _FUNCTIONS + _COMPREHENSIONS):
            local |= _local_names(node)
            is_deferred |= isinstance(node, _FUNCTIONS)
        base, attributes = _chain(node)
        children = list(ast.iter_child_nodes(node))
        if attributes and not into_chains:
            children = [] if isinstance(base, ast.Name) else [base]
        pending += [(child, local, is_deferred) for child in reversed(children)]


def _local_names(scope: ast.AST) -> set[str]:
    names, shared = set(), set()
    for node in ast.walk(scope):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                names.add(name)
            case ast.FunctionDef(name) | ast.ClassDef(name) if node is not scope:
                names.add(name)
            case ast.Global(declared):
                shared.update(declared)
    return names - shared
