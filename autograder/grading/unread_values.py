"""A value that only a person can read: "5/27", "No.", `2,143` or another name."""

from collections.abc import Collection, Iterator, Sequence

from autograder.checks.selfcheck.diagnosis.packagings import from_text, unpacked
from autograder.checks.selfcheck.kinds import Variable
from autograder.checks.selfcheck.questions.calls import UNDEFINED, Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.values.comparing import pieces
from autograder.checks.selfcheck.values.plain import (
    DICT,
    FRAME,
    Labelled,
    Other,
    Value,
    cells,
    form,
    items_of,
)
from autograder.execution.protocol.messages import CellReply
from autograder.grading.scoring import earns_all, score_test
from autograder.grading.steps import Step
from autograder.repair.aligned import Doubt
from autograder.repair.statements import bound_by, statements


def doubts_about_values(notebook: str, steps: Sequence[Step]) -> Iterator[Doubt]:
    """A doubt for each value that loses marks for how it is written, whatever it is."""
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
        if fault := _fault(step, got, answer, asked):
            cause, tests = f"`{expectations.name}` {fault}", frozenset({step.cell.grade_id})
            yield Doubt(cause, notebook, unless_full_marks=True, tests=tests)


def _fault(test: Step, got: Outcome, answer: Step | None, asked: Collection[str]) -> str:
    expectations = test.expectations
    assert expectations
    advice = "See which value the student means."
    if got.error:
        is_unnamed = got.error == UNDEFINED and answer and _has_unnamed_work(answer, asked)
        is_lost = is_unnamed and score_test(test).value == 0
        return f"is not defined, but its cell holds work. {advice}" if is_lost else ""
    if _has_another_form(expectations, got.value) and score_test(test).value == 0:
        return f"is {form(got.value)}, which is not the form that is asked for. {advice}"
    if _has_part_in_another_form(expectations, got.value):
        fault = f"has a part in another form than is asked for. {advice}"
    elif _has_unknown_words(expectations, got):
        fault = (
            f"holds words that the key does not. {advice} To settle it for the class, give "
            "`choices` or a `Mistake`."
        )
    else:
        return ""
    return "" if earns_all(test) else fault


def _has_unnamed_work(answer: Step, asked: Collection[str]) -> bool:
    """Whether the cell ran to its end, and sets none of the names that are asked for.

    Or else it has numbers, but is no Python, as with `n = 1,068`.
    """
    found = statements(answer.cell.source)
    if any(each.kind == "unread" for each in found):
        return any(map(str.isdigit, "".join(found[0].code_lines)))
    if not isinstance(answer.reply, CellReply) or answer.reply.error:
        return False
    work = [each for each in found if each.kind == "other"]
    return any(not each.empty for each in work) and bound_by(work).isdisjoint(asked)


def _has_another_form(expectations: Expectations, given: Value) -> bool:
    """Whether it says something, but not in the form asked for, or not in as many parts."""
    right = expectations.cases[0].expected
    lacks_parts = expectations.parts and pieces(items_of(given), len(expectations.parts)) is None
    is_dict = isinstance(given, Labelled) and given.kind == DICT and not isinstance(right, Labelled)
    is_unlike = lacks_parts or is_dict or expectations.kind.form_fault(given, right)
    return bool(is_unlike) and _says_something(given)


def _has_part_in_another_form(expectations: Expectations, given: Value) -> bool:
    """As `True` is for "reject". A text is left to the rule on words."""
    right = expectations.cases[0].expected
    pairs = zip(expectations.split(given, right), expectations.split(right, right), strict=True)
    return bool(expectations.parts) and any(
        expectations.kind.form_fault(part, model)
        for part, model in pairs
        if _says_something(part) and not isinstance(part, str)
    )


def _says_something(value: Value) -> bool:
    """Whether it holds more than `None`, `...` and blank text."""
    said = (cell for cell in cells(value) if cell is not None and cell != Other("ellipsis"))
    return any(str(cell).strip() for cell in said)


def _has_unknown_words(expectations: Expectations, got: Outcome) -> bool:
    """Whether a text, or the name of an entry or column, is unknown to the test, and no number."""
    case = expectations.cases[0]
    models = [case.expected, *(each.value for each in case.mistaken)]
    known = {word for model in models for word in _words_in(model)}
    unknown = set(_words_in(unpacked(expectations, (case, got)))) - known
    return any(word and from_text(word.removesuffix("%"), None) is None for word in unknown)


def _words_in(value: Value) -> Iterator[str]:
    """A table's cells and the labels of its rows are data, and are left out."""
    if isinstance(value, str):
        yield value.strip().casefold()
    elif isinstance(value, Labelled) and value.kind == DICT:
        yield from _words_in([*value.labels, value.items])
    elif isinstance(value, Labelled) and value.kind == FRAME:
        yield from _words_in([*value.labels])
    elif isinstance(value, list):
        for item in value:
            yield from _words_in(item)
