import ast
import gc
import subprocess
import sys

import pytest

from autograder.notebooks.syntax import imported_modules, parse
from autograder.repair.statements import statements


def test_parsing_survives_another_parse_in_its_midst():
    """As when a finaliser lets a second grading thread run while Python builds the tree."""
    interruptions = iter(range(1))

    def interrupt(phase, info):
        if phase == "stop" and next(interruptions, None) is not None:
            ast.parse("x = 1")

    source = "x = [" + "f(1), " * 2000 + "]"
    gc.collect()
    gc.callbacks.append(interrupt)
    try:
        tree = parse(source)
    finally:
        gc.callbacks.remove(interrupt)
    assert len(tree.body[0].value.elts) == 2000


def test_names_are_found_among_ipython_lines():
    found = statements("%%time\n!ls\n@cache\ndef f(x):\n    y = x\n    return g(y)\na = b = f(c)")
    named = [(sorted(s.binds), sorted(s.uses)) for s in found if s.binds]
    assert named == [(["f"], ["cache", "g"]), (["a", "b"], ["c", "f"])]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("y = %time f()", [([0], {"y"}, {"f"})]),
        ("%time y = f()", [([0], {"y"}, {"f"})]),
        ("files = !ls", [([0], {"files"}, set())]),
        ("\n\n!a \\\n b \\\n c\nx = 1", [([2, 3, 4], set(), set()), ([5], {"x"}, set())]),
        ("  x = 1\n  y = x", [([0], {"x"}, set()), ([1], {"y"}, {"x"})]),
        (">>> x = 1", [([0], {"x"}, set())]),
        ("x = (a\n%b)\n!ls", [([0, 1], {"x"}, {"a", "b"}), ([2], set(), set())]),
        ("%%writefile a.py\nx = 1", [([0, 1], set(), set())]),
        ("!a\x0cb\nx = 1", [([0], set(), set()), ([1], {"x"}, set())]),
        ("pip install a\nx = 1", [([0], set(), set()), ([1], {"x"}, set())]),
    ],
)
def test_ipythons_syntax_is_read_on_the_cells_own_lines(source, expected):
    found = statements(source)
    assert [(list(s.lines), s.binds, s.uses) for s in found] == expected
    assert not any(s.kind == "unread" or s.empty for s in found)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import a.b as c, d", {"a", "a.b", "d"}),
        ("from a import (\n    b,\n    c,\n)", {"a", "a.b", "a.c"}),
        ("x = 1; import a\nif x: from b import *", {"a", "b"}),
        ("%%time\n!ls\ndef f():\n    import a", {"a"}),
        ("'''\nimport a\n'''\n# import b\nfrom . import c", set()),
        ("import a\nfrom b import (\n    c)\nx = # yours", {"a", "b"}),
    ],
)
def test_imports_are_found_in_code_and_only_there(source, expected):
    assert imported_modules(source) == expected


def test_plain_python_is_read_without_importing_ipython():
    code = (
        "import sys; from autograder.repair.statements import statements;"
        "assert statements('x = 5 % 2')[0].binds; assert 'IPython' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
