import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

from autograder.cli import app
from tests.courses import REPO

LAYERS = {
    "autograder": [
        *("notebooks", "workspace", "checks", "repair", "execution", "grading", "gradebook"),
        *("batch", "reporting", "watching", "lms", "marking", "releasing", "publishing"),
        *("nbgrader_plugin", "demo", "commands"),
    ],
    "autograder.checks.selfcheck": ["values", "kinds", "questions", "diagnosis", "notebook"],
    "autograder.execution": ["protocol", "confinement", "student", "parent"],
    "autograder.gradebook": ["storage", "students", "marks", "opening", "intake", "term"],
    "autograder.publishing": ["material", "setup", "kit", "site", "output"],
}
NO_METHODS_TO_OVERRIDE = {"ABC", "Protocol", "NamedTuple", "msgspec.Struct"}
TREES = {
    path.relative_to(REPO): ast.parse(path.read_text(encoding="utf-8"))
    for package in ("autograder", "mle_helpers")
    for path in (REPO / package).rglob("*.py")
}


def module_name(path):
    return ".".join(path.with_suffix("").parts).removesuffix(".__init__")


def imported_names(path, tree):
    """The full name of all that a file imports, at its top or inside a function."""
    package = ".".join(path.parent.parts)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{alias.name}" for alias in node.names)


def import_graph(trees):
    """Each of these modules, with those among them that it imports."""
    graph = {module_name(path): set() for path in trees}
    for path, tree in trees.items():
        for name in imported_names(path, tree):
            module = name if name in graph else name.rpartition(".")[0]
            if module in graph:
                graph[module_name(path)].add(module)
    return graph


def test_no_modules_import_each_other_in_a_circle():
    sample = {
        Path("p/a.py"): ast.parse("from p.b import f"),
        Path("p/b.py"): ast.parse("def f():\n    from . import a"),
    }
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(sample)).prepare()
    TopologicalSorter(import_graph(TREES)).prepare()


@pytest.mark.parametrize("parent", LAYERS)
def test_a_folder_imports_only_from_those_above_it(parent):
    order = LAYERS[parent]
    present = REPO.joinpath(*parent.split(".")).glob("*/__init__.py")
    assert {path.parent.name for path in present} == set(order)

    graph = import_graph(TREES)
    layer_of = {
        module: position
        for position, folder in enumerate(order)
        for module in graph
        if f"{module}.".startswith(f"{parent}.{folder}.")
    }
    upward = [
        (module, imported)
        for module in layer_of
        for imported in graph[module] & layer_of.keys()
        if layer_of[imported] > layer_of[module]
    ]
    assert upward == []


def test_the_reference_knows_nothing_of_grading():
    for path, tree in TREES.items():
        if path.parts[0] == "mle_helpers":
            assert not [n for n in imported_names(path, tree) if n.startswith("autograder")], path


def test_no_two_types_share_a_name():
    names = Counter(
        node.name
        for path, tree in TREES.items()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and path.parts[0] == "autograder"
    )
    assert [name for name, times in names.items() if times > 1] == []


def is_boolean(node):
    if isinstance(node, ast.Call):
        name = getattr(node.func, "id", getattr(node.func, "attr", ""))
        return name in ("bool", "any", "all", "isinstance", "startswith", "endswith")
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    if isinstance(node, ast.BoolOp):
        return all(map(is_boolean, node.values))
    return isinstance(node, ast.Compare)


def boolean_products(tree):
    """Lines that multiply by a condition, or by a name that the module binds to one."""
    flags = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and is_boolean(node.value):
            flags.update(ast.unparse(target) for target in node.targets)
        elif isinstance(node, ast.arg) and getattr(node.annotation, "id", "") == "bool":
            flags.add(node.arg)
    return [
        node.lineno
        for node in ast.walk(tree)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        if any(is_boolean(side) or ast.unparse(side) in flags for side in (node.left, node.right))
    ]


def test_nothing_is_multiplied_by_a_boolean():
    sample = "few = n < 3\n'a' * few\n[x] * bool(y)\n's' * (n != 1)\n'-' * n"
    assert boolean_products(ast.parse(sample)) == [2, 3, 4]
    # mle_helpers is left out: there, multiplying by a mask is mathematics.
    found = [
        f"{path}:{line}"
        for path, tree in TREES.items()
        if path.parts[0] == "autograder"
        for line in boolean_products(tree)
    ]
    assert found == []


def public_functions(scope):
    """The functions and methods that other modules may call. A property reads as a field."""
    for node in scope.body:
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            # A subclass's methods are mostly overrides, which their base class describes.
            if {ast.unparse(base) for base in node.bases} <= NO_METHODS_TO_OVERRIDE:
                yield from public_functions(node)
        elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            decorators = [ast.unparse(decorator) for decorator in node.decorator_list]
            if not any(name.endswith(("property", "overload")) for name in decorators):
                yield node


def test_public_functions_say_what_they_are_for():
    silent = [
        f"{path}:{function.name}"
        for path, tree in TREES.items()
        if not path.match("_[!_]*.py")
        for function in public_functions(tree)
        if not ast.get_docstring(function)
    ]
    assert silent == []


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "autograder", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "grade" in done.stdout
    assert not re.search(r"\b(nbgrader|nbformat|numpy|sqlalchemy|IPython)\b", done.stderr)


@pytest.mark.parametrize("module", ["batch.class_loop", "lms.collecting", "lms.exporting"])
def test_commands_that_run_no_notebook_start_without_the_engine(module):
    command = [sys.executable, "-X", "importtime", "-c", f"import autograder.{module}"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "sqlalchemy" in done.stderr
    assert not re.search(r" (nbgrader|nbformat|numpy|IPython)$", done.stderr, re.M)


def test_the_manual_names_every_command_and_option():
    from typer.main import get_command

    page = (REPO / "docs/reference/commands.md").read_text()
    for name, command in get_command(app).commands.items():
        options = [o for parameter in command.params for o in parameter.opts if o.startswith("--")]
        assert all(word in page for word in (f"`{name}", *options)), name


def inline_tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text())
    return [token for block in blocks for token in block.children or []]


def anchors(page):
    """As GitHub makes them of the headings."""
    blocks = MarkdownIt().parse(page.read_text())
    titles = [after.content for block, after in pairwise(blocks) if block.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_in_the_docs_lead_somewhere():
    pages = [*REPO.glob("*.md"), *(REPO / "docs").rglob("*.md")]
    links = [
        (page, urlsplit(token.attrGet("href") or token.attrGet("src")))
        for page in pages
        for token in inline_tokens(page)
        if token.type in ("link_open", "image")
    ]
    assert links
    broken = []
    for page, link in links:
        target = page.parent / link.path if link.path else page
        if link.scheme:
            continue
        if not target.exists() or (link.fragment and link.fragment not in anchors(target)):
            broken.append((page.name, link.geturl()))
    assert broken == []
