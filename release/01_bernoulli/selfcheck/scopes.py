"""Which of a notebook's names some code defines and reads, by Python's rules of scope.

The standard `symtable` cannot serve: it takes text and not a tree, does not say where a name
occurs, and from Python 3.12 counts a comprehension's variables among those around it.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_PLAIN_BINDING = re.compile(r"^(?:(?:def|class) +(\w+)|(\w[\w, ]{0,200})=(?!=))", re.M)


@dataclass(frozen=True)
class Scope:
    """Where a node stands. A class's body hides no name, since it may read the notebook's too."""

    local: frozenset[str] = frozenset()  # the names that are not the notebook's here
    in_function: bool = False  # and so run only when that is called


def names_defined(*code: ast.AST, with_imports: bool = True) -> set[str]:
    """The names that the code binds in its own scope, and not inside a function or a class."""
    names = set()
    for node in _in_own_scope(code):
        match node:
            case ast.Name(name, ast.Store()):
                names.add(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.alias(module, alias) if with_imports:
                names.add(alias or module.partition(".")[0])
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                names.add(name)
            case ast.MatchStar(name=str(name)) | ast.MatchMapping(rest=str(name)):
                names.add(name)
    return names


def names_read(*code: ast.AST) -> set[str]:
    """The notebook's names and the built-ins that the code looks up, now or when it is called."""
    names = set()
    for tree in code:
        for node, scope in walk_with_scopes(tree):
            match node:
                case ast.Name(name, ast.Load() | ast.Del()) if name not in scope.local:
                    names.add(name)
    return names


def plainly_bound(source: str) -> frozenset[str]:
    """The names after `def` or before `=` on unindented lines, in text that need not parse."""
    found = _PLAIN_BINDING.findall(source)
    return frozenset(" ".join(a or b for a, b in found).replace(",", " ").split())


def walk_with_scopes(tree: ast.AST) -> Iterator[tuple[ast.AST, Scope]]:
    """Each node with its scope. A node comes before those inside it."""
    pending = [(tree, Scope())]
    first_iterables: dict[ast.AST, Scope] = {}  # Each is evaluated outside its comprehension.
    while pending:
        node, scope = pending.pop()
        scope = first_iterables.pop(node, scope)
        yield node, scope
        if isinstance(node, _COMPREHENSIONS):
            first_iterables[node.generators[0].iter] = scope
            variables = names_defined(*(loop.target for loop in node.generators))
            scope = replace(scope, local=scope.local | variables)
        heading, body = _heading_and_body(node)
        inner = scope
        if isinstance(node, _FUNCTIONS):
            inner = _function_scope(node.args, body, scope)
        pending += [(child, inner) for child in reversed(body)]
        pending += [(child, scope) for child in reversed(heading)]


def _function_scope(parameters: ast.arguments, body: list[ast.AST], around: Scope) -> Scope:
    local = names_defined(*body) | around.local
    local.update(each.arg for each in ast.iter_child_nodes(parameters) if isinstance(each, ast.arg))
    for node in _in_own_scope(body):
        if isinstance(node, ast.Global):
            local.difference_update(node.names)
    return Scope(frozenset(local), in_function=True)


def _in_own_scope(code: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes, less the bodies of functions and classes and the variables of comprehensions."""
    pending = list(code)
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, ast.comprehension):
            pending += [node.iter, *node.ifs]
        else:
            pending += _heading_and_body(node)[0]


def _heading_and_body(node: ast.AST) -> tuple[list[ast.AST], list[ast.AST]]:
    """The children that run where the node stands, and those that have a scope of their own."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Lambda):
        return [node.args], [node.body]
    if isinstance(node, DEFINITIONS):
        heading = [child for child in children if not isinstance(child, ast.stmt)]
        return heading, list(node.body)
    return children, []
