"""A value that only a person can read: "5/27", "No.", `2,143` or another name."""

from collections.abc import Collection, Iterator, Sequence

from autograder.checks.selfcheck.diagnosis.packagings import from_text, unpacked
from autograder.checks.selfcheck.kinds import Variable
from autograder.checks.selfcheck.questions.calls import UNDEFINED, Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.values.comparing import pieces
from autograder.checks.selfcheck.values.plain import DICT, Labelled, Value, cells, form, items_of
from autograder.execution.protocol.messages import CellReply
from autograder.grading.scoring import score_test
from autograder.grading.steps import Step
from autograder.repair.aligned import Doubt
from autograder.repair.statements import bound_by, statements


def doubts_about_values(notebook: str, steps: Sequence[Step]) -> Iterator[Doubt]:
    """A doubt for each value that earns nothing for how it is written, whatever it is."""
    asked = {step.expectations.name for step in steps if step.expectations}
    answer = None
    for step in steps:
        if step.cell.is_answer and step.cell.cell_type == "code" and not step.cell.asks_for_id:
            answer = step
        expectations = step.expectations
        if not expectations or not isinstance(expectations.kind, Variable):
            continue
        if not isinstance(step.hidden, Sequence) or len(step.hidden) != 1:
            continue
        (got,) = step.hidden
        is_unnamed = got.error == UNDEFINED and answer and _has_unnamed_work(answer, asked)
        advice = "See which value the student means."
        if is_unnamed and score_test(step).value == 0:
            fault = "is not defined, but its cell holds work"
        elif got.error:
            continue
        elif _has_another_form(expectations, got.value) and score_test(step).value == 0:
            fault = f"is {form(got.value)}, which is not the form that is asked for"
        elif _has_unknown_words(expectations, got) and score_test(step).value != step.cell.points:
            fault = "holds words that the key does not"
            advice += " To settle it for the class, give `choices` or a `Mistake`."
        else:
            continue
        cause, tests = f"`{expectations.name}` {fault}. {advice}", frozenset({step.cell.grade_id})
        yield Doubt(cause, notebook, unless_full_marks=True, tests=tests)


def _has_unnamed_work(answer: Step, asked: Collection[str]) -> bool:
    """Whether the cell ran to its end, and sets none of the names that are asked for."""
    if not isinstance(answer.reply, CellReply) or answer.reply.error:
        return False
    work = [each for each in statements(answer.cell.source) if each.kind == "other"]
    return any(not each.empty for each in work) and bound_by(work).isdisjoint(asked)


def _has_another_form(expectations: Expectations, given: Value) -> bool:
    """Whether it says something, but not in the form asked for, or not in as many parts."""
    said = (cell for cell in cells(given) if isinstance(cell, float | str))
    if not any(str(cell).strip() for cell in said):
        return False
    right = expectations.cases[0].expected
    lacks_parts = expectations.parts and pieces(items_of(given), len(expectations.parts)) is None
    return bool(lacks_parts or expectations.kind.form_fault(given, right))


def _has_unknown_words(expectations: Expectations, got: Outcome) -> bool:
    """Whether a text or a dict's key is in neither the key nor a known mistake, and no number."""
    case = expectations.cases[0]
    models = [case.expected, *(each.value for each in case.mistaken)]
    known = {word for model in models for word in _words_in(model)}
    unknown = set(_words_in(unpacked(expectations, (case, got)))) - known
    return any(word and from_text(word.removesuffix("%"), None) is None for word in unknown)


def _words_in(value: Value) -> Iterator[str]:
    """A table's texts are data, and are left out."""
    if isinstance(value, str):
        yield value.strip().casefold()
    elif isinstance(value, Labelled) and value.kind == DICT:
        yield from _words_in([*value.labels, value.items])
    elif isinstance(value, list):
        for item in value:
            yield from _words_in(item)
