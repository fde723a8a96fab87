"""The analyser of names, against Python's own compiler."""

import ast
import symtable

import pytest

from autograder.checks.selfcheck.scopes import names_defined, names_read
from tests.courses import REPO


@pytest.mark.parametrize(
    ("code", "defined", "read"),
    [
        ("x = [x for x in x]", "x", "x"),
        ("[(last := a) for a in b for c in a]", "last", "b"),
        ("def f(a, b=a):\n    c = 1\n    return lambda d: a + c + d + e", "f", "a e"),
        ("def f():\n    global n\n    n = n + 1", "f", "n"),
        ("def f():\n    import a.b\n    return a, [g for g in h], g", "f", "g h"),
        ("if a:\n    def f(): b = 1\nelse:\n    import c.d, e as g", "c f g", "a"),
        ("class A(B):\n    n = 1\n    def f(self): return n", "A", "B n"),
        ("def f():\n    try: pass\n    except E as e: return e", "f", "E"),
        ("match a:\n    case [b, *c] | {1: b, **c}: pass", "b c", "a"),
        ("a.b = c[d] = 1", "", "a c d"),
        ("f = " + "lambda: " * 60 + "g", "f", "g"),
    ],
)
def test_names_follow_pythons_scopes(code, defined, read):
    tree = ast.parse(code)
    assert (names_defined(tree), names_read(tree)) == (set(defined.split()), set(read.split()))


def globals_read(table):
    names = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return names.union(*map(globals_read, table.get_children()))


def test_real_functions_read_what_the_compiler_says():
    trees = [ast.parse(path.read_bytes()) for path in (REPO / "autograder/repair").glob("*.py")]
    functions = [node for tree in trees for node in tree.body if isinstance(node, ast.FunctionDef)]
    assert len(functions) > 50
    for function in functions:
        table = symtable.symtable(ast.unparse(function), "<function>", "exec")
        assert names_read(function) == globals_read(table), function.name
