"""Practice for an assignment with own numbers: `selfcheck`, with the key and the known mistakes.

The reference stays behind, since `mle_helpers` and `private/` solve other assignments too.
"""

import ast
import copy
import dataclasses
import importlib.util
import json
from collections.abc import Callable, Iterable
from pathlib import Path

from autograder.checks.dependence import links_followed, names_depending_on
from autograder.checks.selfcheck.notebook.practice import PRACTICE_FILE, PRACTICE_PACKAGE
from autograder.checks.selfcheck.scopes import names_defined, names_read
from autograder.checks.working import KeyCell, KeyScript
from autograder.notebooks.cells import Cell, Template, write_notebook
from autograder.notebooks.syntax import imported_modules
from autograder.workspace.assignment import PRIVATE_FOLDER
from autograder.workspace.carried_files import cell_that_carries
from autograder.workspace.files import Files
from autograder.workspace.given import is_selfcheck

_KEPT_BACK = {"mle_helpers", PRIVATE_FOLDER}
_SOLVING = ("expected", "reference", "also_right")
_PACKED_AS = {
    "autograder.checks.selfcheck": "selfcheck",
    "autograder.checks": PRACTICE_PACKAGE,
    "autograder": PRACTICE_PACKAGE,
}
_INTRODUCTION = (
    "**Practice.** Type any id, and run all cells: each new id makes a new problem, and your own "
    "gives the one that you were set. Each check judges your value at once, names a known mistake, "
    "and holds the working for those numbers. Nothing here is handed in."
)


def practice_notebook(template: Template, files: Files) -> bytes:
    """The released notebook as one file, under a word on how to use it.

    Data that is too large to carry must lie beside it.
    """
    checks = {name: content for name, content in files.items() if is_selfcheck(name)}
    setup = cell_that_carries(files, checks) or cell_that_carries(checks, checks)
    assert setup
    introduction = Cell("markdown", _INTRODUCTION, id="practice-introduction")
    return write_notebook([introduction, setup, *template.released], template.metadata)


def practice_package(scripts: Iterable[KeyScript], for_students: Callable[[str], str]) -> Files:
    """What to add to `selfcheck`. `for_students` takes the marking scheme out of a text."""
    written = [
        [dataclasses.asdict(_for_practice(cell, for_students)) for cell in script.cells]
        for script in scripts
        if script.has_own_numbers
    ]
    return {f"selfcheck/{PRACTICE_FILE}": json.dumps(written).encode(), **_authoring_modules()}


def _for_practice(cell: KeyCell, for_students: Callable[[str], str]) -> KeyCell:
    if cell.role == "test":
        return dataclasses.replace(cell, source=_without_reference(cell.source))
    if cell.role == "text":
        return dataclasses.replace(cell, source=for_students(cell.source))
    return cell


def _without_reference(hidden: str) -> str:
    """A hidden test that holds an answer against the key's, and needs nothing that is kept back."""
    *setup, last = ast.parse(hidden).body
    kept_back = set()
    for statement in setup:
        if imported_modules(ast.unparse(statement)) & _KEPT_BACK:
            for name in names_defined(statement):
                kept_back |= names_depending_on(name, [hidden])
    for call in (node for node in ast.walk(last) if isinstance(node, ast.Call)):
        for keyword in call.keywords:
            if keyword.arg == "mistakes" and isinstance(keyword.value, ast.List):
                mistakes = keyword.value.elts
                mistakes[:] = [each for each in mistakes if kept_back.isdisjoint(names_read(each))]
    if isinstance(last, ast.Expr) and isinstance(last.value, ast.Call):
        last.value.keywords = [
            keyword
            for keyword in last.value.keywords
            if keyword.arg not in _SOLVING and kept_back.isdisjoint(names_read(keyword))
        ]
    return _repacked(ast.Module(_needed_by(last, setup), []))


def _needed_by(last: ast.stmt, earlier: list[ast.stmt]) -> list[ast.stmt]:
    # A statement that defines nothing may change what it reads.
    links = [(names_defined(each) or names_read(each), names_read(each)) for each in earlier]
    return [*(earlier[place] for place in links_followed(names_read(last), links)), last]


def _authoring_modules() -> Files:
    """`judge` and `work_through`, with every module of ours that loading them needs."""
    files, waiting = {}, ["autograder.checks", "autograder.checks.working"]
    while waiting:
        module = waiting.pop()
        spec = importlib.util.find_spec(module)
        assert spec and spec.origin
        path = _packed_name(module).replace(".", "/")
        path += "/__init__.py" if spec.submodule_search_locations else ".py"
        if path in files:
            continue
        tree = ast.parse(Path(spec.origin).read_bytes())
        files[path] = _repacked(tree).encode()
        for statement in tree.body:
            name = statement.module if isinstance(statement, ast.ImportFrom) else None
            if name and _packed_name(name).startswith(PRACTICE_PACKAGE):
                waiting.append(name)
    return files


def _repacked(tree: ast.Module) -> str:
    """The code, importing from where our modules are packed."""
    tree = copy.deepcopy(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module:
            node.module = _packed_name(node.module)
    return ast.unparse(tree)


def _packed_name(module: str) -> str:
    for ours, packed in _PACKED_AS.items():
        if f"{module}.".startswith(f"{ours}."):
            return packed + module.removeprefix(ours)
    return module
