"""Grading a notebook against its student's own numbers, which the key works out from their id."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from autograder.checks.key_script import typed_id
from autograder.checks.selfcheck.kinds import Variable
from autograder.checks.selfcheck.seeding import plain_id
from autograder.checks.working import MY_ID, KeyScript, Working
from autograder.fingerprint import digest
from autograder.grading.key_process import KeyProcess
from autograder.grading.plan import GradingPlan
from autograder.grading.results import OwnNumbers, OwnValue, Question, Record
from autograder.grading.steps import Step
from autograder.notebooks.cells import Output, Template
from autograder.repair.aligned import AlignedCell, Doubt, RepairedSubmission
from autograder.repair.statements import statements_in

_NUMBER = re.compile(r"\d+")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_LONGEST_ID = 200
_MOST_NUMBERS = 20  # of a value that the report compares with classmates'


@dataclass(frozen=True)
class Variant:
    """One notebook's questions, as they are for the id that was typed in it."""

    notebook: str
    my_id: str  # as `plain_id` gives it; empty if none could be read
    working: Working


def variants_of(plan: GradingPlan, repaired: RepairedSubmission, key: KeyProcess) -> list[Variant]:
    """The id is read from the text of its cell, and never from the student's process."""
    variants = []
    for template in plan.templates:
        cells = repaired.notebooks.get(template.name)
        if cells is None or not template.has_own_numbers or not plan.key_scripts:
            continue
        source = next(each.cell.source for each in cells if each.cell.asks_for_id)
        my_id = plain_id(typed_id(source))
        if not my_id or len(my_id) > _LONGEST_ID:
            variants.append(Variant(template.name, "", Working()))
        else:
            variants.append(Variant(template.name, my_id, key.work(template.name, my_id)))
    return variants


def plan_for(plan: GradingPlan, variants: Sequence[Variant]) -> GradingPlan:
    """The plan with these students' right answers, and with a key that holds their numbers."""
    if not variants:
        return plan
    expectations = dict(plan.expectations_by_test)
    templates = {template.name: template for template in plan.templates}
    for variant in variants:
        for grade_id, own in variant.working.expectations.items():
            expectations[variant.notebook, grade_id] = own
        templates[variant.notebook] = _template_for(templates[variant.notebook], variant)
    return replace(plan, templates=list(templates.values()), expectations_by_test=expectations)


def _template_for(template: Template, variant: Variant) -> Template:
    cells = []
    for slot, cell in enumerate(template.with_solutions):
        source = cell.source
        if cell.asks_for_id:
            source = f"my_id = {variant.my_id!r}"
        elif cell.cell_type != "code" and slot in variant.working.shown:
            (source,) = variant.working.shown[slot]
        cells.append(msgspec.structs.replace(cell, source=source))
    return msgspec.structs.replace(template, with_solutions=cells)


def doubts_about(
    variant: Variant,
    script: KeyScript,
    cells: Sequence[AlignedCell],
    steps: Sequence[Step],
    questions: Sequence[Question],
) -> Iterator[Doubt]:
    """Why the student may have worked on other numbers than those that they were graded on."""
    tests = frozenset(script.own_tests)
    answered = [q for q in questions if q.notebook == variant.notebook and q.answered]
    if tests and not any(question.grade_id in tests for question in answered):
        return
    if not variant.my_id:
        if answered:
            yield Doubt(
                'No id could be read, so their numbers are unknown. It must stand as `my_id = "…"` '
                "in its cell. Ask the student which id they used.",
                variant.notebook,
                tests=tests or None,
            )
    elif variant.working.errors:
        cause = f"The answer key fails for the id `{variant.my_id}`: {variant.working.errors[0]}."
        yield Doubt(cause, variant.notebook, tests=tests or None)
    elif cause := _sign_of_other_numbers(variant, script, cells, steps):
        yield Doubt(cause, variant.notebook, unless_full_marks=True, tests=tests or None)


def _sign_of_other_numbers(
    variant: Variant, script: KeyScript, cells: Sequence[AlignedCell], steps: Sequence[Step]
) -> str:
    if _saw_other_numbers(variant, script, cells, steps):
        return (
            f"The saved notebook shows other numbers than the id `{variant.my_id}` gives. The id "
            "or the cell that draws them was changed, or the course's seed or question was."
        )
    if _sets_another_id(variant, cells):
        return (
            f"The id is `{variant.my_id}`, but another cell sets `my_id` too, so they may have "
            "worked on other numbers."
        )
    return ""


def _sets_another_id(variant: Variant, cells: Sequence[AlignedCell]) -> bool:
    theirs = [each.cell for each in cells if each.slot is None or each.cell.is_answer]
    for statement in statements_in(cell for cell in theirs if not cell.asks_for_id):
        if MY_ID in statement.binds and plain_id(typed_id(statement.text)) != variant.my_id:
            return True
    return False


def _saw_other_numbers(
    variant: Variant, script: KeyScript, cells: Sequence[AlignedCell], steps: Sequence[Step]
) -> bool:
    """Markdown is held against the key's, and whatever else a cell shows against this run's."""
    prompts = {cell.slot for cell in script.cells if cell.role == "given" and cell.varies}
    rerun = {step.slot: step.shown for step in steps}
    for aligned in cells:
        if aligned.slot not in prompts:
            continue
        keys = " ".join(variant.working.shown.get(aligned.slot, []))
        if keys and _numbers_differ(_markdown_in(aligned.seen), keys):
            return True
        if _numbers_differ(_text_in(aligned.seen), _text_in(rerun.get(aligned.slot, []))):
            return True
    return False


def _numbers_differ(saved: str, now: str) -> bool:
    """Only digits are compared, so that a prompt's words can be corrected after its release."""
    # Without spaces, since a prompt may repeat the id as it was typed.
    saved, now = ("".join(text.split()) for text in (saved, now))
    return bool(saved) and _NUMBER.findall(saved) != _NUMBER.findall(now)


def _markdown_in(outputs: Sequence[Output]) -> str:
    bundles = [output.get("data", {}) for output in outputs]
    return " ".join(str(each.get("text/markdown", each.get("text/latex", ""))) for each in bundles)


def _text_in(outputs: Sequence[Output]) -> str:
    """What was printed or displayed, without a figure's size or an object's address."""
    printed = "".join(str(each.get("text", "")) for each in outputs if each.get("name") == "stdout")
    texts = [printed, _markdown_in(outputs)]
    for output in outputs:
        bundle = output.get("data", {})
        if not any(kind.startswith("image/") for kind in bundle):
            texts.append(str(bundle.get("text/plain", "")))
    return _ADDRESS.sub("", " ".join(texts))


def tied_to_numbers(record: Record) -> Record:
    """The same words are another answer for other numbers, so no group or mark may span the two."""
    ids = {own.notebook: own.my_id for own in record.own_numbers}
    questions = []
    for question in record.questions:
        if question.notebook in ids and question.answered:
            my_id, behaviour = ids[question.notebook], question.behaviour
            if behaviour or not question.automatic:
                behaviour = digest(behaviour, my_id)
            shown = digest(question.shown, my_id)
            questions.append(msgspec.structs.replace(question, shown=shown, behaviour=behaviour))
        else:
            questions.append(question)
    return msgspec.structs.replace(record, questions=questions)


def record_of(variant: Variant, script: KeyScript, steps: Sequence[Step]) -> OwnNumbers:
    """What the desk and the report need to know of a variant."""
    varying = {cell.slot for cell in script.cells if cell.varies}
    shown = {s: "\n\n".join(texts) for s, texts in variant.working.shown.items() if s in varying}
    values = {}
    for step in steps:
        is_own = step.slot in varying and step.cell.grade_id in variant.working.expectations
        if is_own and (value := _own_value(step)):
            values[step.cell.grade_id] = value
    return OwnNumbers(variant.notebook, variant.my_id, shown, script.own_tests, values)


def _own_value(step: Step) -> OwnValue | None:
    assert step.expectations
    case = step.expectations.cases[0]
    right = _numbers_in(case.expected)
    if not isinstance(step.expectations.kind, Variable) or not right:
        return None
    given = _numbers_in(step.hidden[0].value) if isinstance(step.hidden, Sequence) else []
    return OwnValue(step.expectations.name, right, given, case.rtol, case.atol)


def _numbers_in(value: object) -> list[float]:
    if not isinstance(value, int | float | np.ndarray) or np.size(value) > _MOST_NUMBERS:
        return []
    numbers = np.ravel(value).astype(float)
    return numbers.tolist() if np.isfinite(numbers).all() else []  # JSON has no others.
