"""Keeping back the verdicts that would give an answer away.

A function's score says little about how to write it. But whoever is told that a choice is wrong can
try the next, and a hint on a value can lead to that value.
"""

import ast

from msgspec.structs import replace

from autograder.grading.plan import GradingPlan
from autograder.grading.results import Record
from autograder.notebooks.cells import QuestionKey, Template
from autograder.notebooks.syntax import parse

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


def values_and_choices(plan: GradingPlan) -> frozenset[QuestionKey]:
    """The tests whose verdict is kept back. A judged test knows whether it is one of them."""
    found = set()
    for template in plan.templates:
        found |= _hidden_tests_of_values(template) - plan.expectations_by_test.keys()
    found |= {key for key, expected in plan.expectations_by_test.items() if expected.sealed}
    return frozenset(found)


def _hidden_tests_of_values(template: Template) -> set[QuestionKey]:
    """The hidden tests that follow an answer in which the key does more than define functions."""
    found = set()
    follows_value, follows_test = False, False
    for key, stub, released in zip(
        template.with_solutions, template.with_hidden_tests, template.released, strict=True
    ):
        if stub.is_test:
            follows_test = True
            if follows_value and stub.source != released.source:
                found.add((template.name, stub.grade_id))
        elif stub.is_answer and stub.cell_type == "code":
            if follows_test:
                follows_value, follows_test = False, False
            follows_value |= _works_out_a_value(key.source, stub.source)
    return found


def _works_out_a_value(solution: str, stub: str) -> bool:
    solved, given = parse(solution), parse(stub)
    if solved is None:
        return True
    in_stub = {ast.dump(statement) for statement in given.body} if given else set()
    own = [statement for statement in solved.body if ast.dump(statement) not in in_stub]
    return not all(isinstance(statement, _DEFINITIONS) for statement in own)


def without_verdicts(record: Record, withheld: frozenset[QuestionKey]) -> Record:
    """The result as if those tests had not been run. Nothing in it depends on what they found."""
    if not withheld:
        return record
    questions = []
    for question in record.questions:
        if question.key in withheld and question.answered and question.score is not None:
            questions.append(replace(question, score=None, findings=[], doubted=False))
        else:  # A doubt falls on a question with full marks only if all the others have them.
            has_full_marks = question.score == question.points
            is_doubted = question.doubted and question.automatic and not has_full_marks
            questions.append(replace(question, doubted=is_doubted or record.score is None))
    return replace(record, questions=questions)
