"""From a finished run to its record, its pages and the notebooks for a marker."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import msgspec

from autograder.execution.parent.imports import (
    imported_by,
    sources_in,
)
from autograder.fingerprint import digest
from autograder.grading.elsewhere import doubts_from_elsewhere
from autograder.grading.follow_through import doubts_about_carrying
from autograder.grading.marked_work import with_shown_digests
from autograder.grading.own_files import (
    beside_notebooks,
    own_code,
    resting_on,
)
from autograder.grading.own_numbers import (
    doubts_about,
    plan_for,
    record_of,
    tied_to_numbers,
)
from autograder.grading.pictures import missing_pictures, with_linked_pictures
from autograder.grading.plan import GradingPlan
from autograder.grading.presenting import cells_for_student, notebook_for_marker
from autograder.grading.questions import (
    answers_in,
    apply_doubts,
    halts_in,
    score_notebook,
    ungraded,
)
from autograder.grading.results import Pages, Question, Record
from autograder.grading.running import Run
from autograder.grading.steps import Step, Steps
from autograder.grading.surroundings import packages_among
from autograder.grading.unread_values import doubts_about_values
from autograder.notebooks.cells import QuestionKey, Template
from autograder.repair.aligned import Doubt, RepairedSubmission
from autograder.wording import encodable
from autograder.workspace.files import Files


@dataclass(frozen=True)
class Graded:
    """All that grading one submission gives, ready to be stored."""

    record: Record  # without a student or a fingerprint
    pages: bytes  # `Pages`, encoded
    autograded: Files
    traceback: str = ""  # of the grader's own failure, for the log


def refuse(plan: GradingPlan, cause: str) -> Graded:
    """The result for a submission that cannot be run at all."""
    return conclude(plan, RepairedSubmission({}), Run({}, cause), ())


def conclude(
    plan: GradingPlan, repaired: RepairedSubmission, run: Run, key_failures: Collection[QuestionKey]
) -> Graded:
    """Score a run. Losing marks on one of `key_failures` means review."""
    plan = plan_for(plan, run.variants)
    beside = beside_notebooks(plan, repaired.files, run.files)
    made = {name: content for name, content in beside.items() if name not in plan.files}
    steps = with_linked_pictures(run.steps, {**made, **repaired.files})
    code = own_code(plan, repaired)
    questions, causes = _scored(plan, steps, code, key_failures)
    questions, open_doubts = apply_doubts(questions, _doubts(plan, repaired, run, questions))
    answers = []
    for template in plan.templates:
        answers += answers_in(template, steps.get(template.name, []))

    steps = with_linked_pictures(steps, plan.files)  # A given picture is shown, but is no work.
    cells = [step.cell for notebook in steps.values() for step in notebook]
    halts = [note for notebook in steps.values() for note in halts_in(notebook)]
    record = Record(
        student="",
        fingerprint="",
        questions=questions,
        repairs=repaired.repairs,
        doubts=list(dict.fromkeys(open_doubts + causes)),
        notes=[*halts, *missing_pictures(cells)],
        answers=answers,
        enclosures=digest(repaired.files) if repaired.files else "",
        imports=packages_among(imported_by(sources_in(cells, {**plan.files, **code}))),
        own_numbers=[
            record_of(each, plan.key_scripts[each.notebook], steps[each.notebook])
            for each in run.variants
        ],
    )
    pages: Pages = {t.name: cells_for_student(t, steps.get(t.name, [])) for t in plan.templates}
    files_digest = "".join(template.files_digest for template in plan.templates)
    record = tied_to_numbers(with_shown_digests(record, pages, files_digest))

    # A notebook that the code wrote has not been sanitised, and nbgrader would take it for work.
    autograded = {name: content for name, content in beside.items() if not name.endswith(".ipynb")}
    for template in plan.templates:
        notebook = steps.get(template.name) or _blank(template)
        autograded[f"{template.name}.ipynb"] = _for_marker(plan, template, notebook, record)
    return Graded(record, msgspec.msgpack.encode(pages), autograded, encodable(repaired.traceback))


def _scored(
    plan: GradingPlan, steps: Steps, code: Files, key_failures: Collection[QuestionKey]
) -> tuple[list[Question], list[str]]:
    """Every question, and what is wrong with any test's own score."""
    questions: list[Question] = []
    causes: list[str] = []
    for template in plan.templates:
        if template.name not in steps:
            questions += ungraded(template)
            continue
        scored, odd_scores = score_notebook(template, steps[template.name])
        causes += odd_scores
        for question in scored:
            if question.key in key_failures and question.score != question.points:
                causes.append(f"The answer key fails {question.grade_id} too: check the test.")
                question = msgspec.structs.replace(question, doubted=True)
            questions.append(resting_on(code, question, template.released))
    return questions, causes


def _doubts(
    plan: GradingPlan, repaired: RepairedSubmission, run: Run, questions: Sequence[Question]
) -> list[Doubt]:
    doubts = list(repaired.doubts)
    if run.given_up:
        doubts.append(Doubt(run.given_up))
    for template in plan.templates:
        notebook = run.steps.get(template.name, [])
        doubts += doubts_from_elsewhere(template.name, notebook)
        doubts += doubts_about_values(template.name, notebook)
        doubts += doubts_about_carrying(template, notebook)
    for variant in run.variants:
        script, cells = plan.key_scripts[variant.notebook], repaired.notebooks[variant.notebook]
        doubts += doubts_about(variant, script, cells, run.steps[variant.notebook], questions)
    return doubts


def _blank(template: Template) -> list[Step]:
    """An unreadable notebook is shown blank, so that the TA can still enter marks."""
    cells = enumerate(template.with_hidden_tests)
    return [Step(cell, slot, cell.source, None) for slot, cell in cells]


def _for_marker(plan: GradingPlan, template: Template, steps: list[Step], record: Record) -> bytes:
    questions = {q.grade_id: q for q in record.questions if q.notebook == template.name}
    notes = [*record.doubts, *record.repairs, *record.notes]
    return notebook_for_marker(template, steps, questions, notes, plan.show_schemes)
