import ast
import gc

from autograder.notebooks.statements import parse, statements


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
