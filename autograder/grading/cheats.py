"""The grader's side of catching folk cheats: what a plain test rests on, and whether that changed.

The standard is the answer key. What a test calls must come from the same place as it does there.
"""

import ast
import builtins
import unittest
from collections.abc import Iterable, Iterator

from autograder.execution.protocol.messages import REWRITERS, CellReply, Origin
from autograder.notebooks.cells import Template
from autograder.notebooks.syntax import parse, walk
from autograder.repair.statements import bound_by, statements

_GIVEN_KINDS = ("import", "definition")


def watched_names(template: Template) -> dict[str, list[str]]:
    """For each test, the functions that it calls and that are not the student's to define."""
    code = [cell for cell in template.with_solutions if cell.cell_type == "code"]
    answers = [each for cell in code if cell.is_answer for each in statements(cell.source)]
    given = [each for cell in code if not cell.is_answer for each in statements(cell.source)]
    variables = bound_by(each for each in [*answers, *given] if each.kind not in _GIVEN_KINDS)
    fixed = (bound_by(given) | set(vars(builtins))) - variables - bound_by(answers)
    modules = bound_by(each for each in [*answers, *given] if each.kind == "import") - variables
    # A test may leave its comparing to a given function.
    helpers = [each.text for each in given if each.kind == "definition"]

    def is_watched(name: str) -> bool:
        first, dot, _ = name.partition(".")
        return first in fixed or bool(dot and first in {*modules, "unittest"})

    return {
        cell.grade_id: sorted(filter(is_watched, set(_called_by([cell.source, *helpers]))))
        for cell in code
        if cell.is_test
    }


def _called_by(sources: Iterable[str]) -> Iterator[str]:
    for node in (node for source in sources for node in walk(parse(source) or ast.Pass())):
        if not isinstance(node, ast.Call):
            continue
        parts, owner = list[str](), node.func
        while isinstance(owner, ast.Attribute):
            parts.insert(0, owner.attr)
            owner = owner.value
        if isinstance(owner, ast.Name):
            yield ".".join([owner.id, *parts])
        if parts and parts[-1].startswith("assert") and hasattr(unittest.TestCase, parts[-1]):
            yield f"unittest.TestCase.{parts[-1]}"


def may_define_comparisons(source: str) -> bool:
    """This spares most submissions the search of their classes."""
    return any(sign in source for sign in ("class", "__", "ANY", "approx"))


def tampering(reply: CellReply, with_key: CellReply | None) -> str:
    """What the student's code did that could make this test pass whatever the answer."""
    if with_key is None:  # It is the key itself.
        return ""
    if reply.equal_to_anything not in ("", with_key.equal_to_anything):
        return f"has an object, `{reply.equal_to_anything}`, that is equal to almost anything"
    for name, origin in reply.origins.items():
        if _is_replaced(name, origin, with_key.origins.get(name)):
            is_ipython = name == REWRITERS
            return "has IPython rewrite the test" if is_ipython else f"replaces `{name}`"
    return ""


def _is_replaced(name: str, origin: Origin, usual: Origin | None) -> bool:
    if usual is None or usual == origin or usual.place == "nowhere":
        return False
    if usual.place == "folder":  # The student may have been asked to edit that file.
        return origin.place == "notebook"
    if hasattr(builtins, name):  # `from numpy import *` honestly replaces `abs` and `sum`.
        return origin.place != "library"
    return True
