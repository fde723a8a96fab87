"""From a notebook's steps to its questions, and the reasons to doubt their scores."""

from collections.abc import Iterator, Sequence

from msgspec.json import encode
from msgspec.structs import replace

from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.execution.parent.session import Halt
from autograder.execution.protocol.messages import CellReply, Raised
from autograder.fingerprint import digest
from autograder.grading.results import Answer, Question, answer_digest
from autograder.grading.scoring import Score, score_test
from autograder.grading.steps import Step
from autograder.notebooks.cells import QuestionKey, Template
from autograder.repair.aligned import Doubt
from autograder.repair.statements import statements


def score_notebook(template: Template, steps: Sequence[Step]) -> tuple[list[Question], list[str]]:
    """The notebook's questions, and what is wrong with any test's score."""
    questions, doubts = [], []
    for step, work in _questions_with_their_work(steps):
        cell = step.cell
        is_blank = bool(work) and all(_is_blank(template, each) for each in work)
        score = score_test(step) if cell.is_test else _score_before_marking(step, is_blank=is_blank)
        answer_id = ""
        for each in work:
            if cell.is_test and each.cell.is_answer:
                answer_id = each.cell.grade_id
        questions.append(
            Question(
                template.name,
                cell.grade_id,
                cell.points,
                automatic=cell.is_test,
                score=None if score.value is None else float(score.value),
                findings=score.findings,
                answered=not is_blank or bool(score.value),
                behaviour=score.behaviour,
                answer_digest=answer_digest(each.cell for each in work),
                doubted=bool(score.doubt),
                answer_id=answer_id,
            )
        )
        if score.doubt:
            doubts.append(score.doubt)
    return questions, doubts


def _questions_with_their_work(steps: Sequence[Step]) -> Iterator[tuple[Step, list[Step]]]:
    """Each cell that carries points, with the student's cells that it rests on."""
    code: list[Step] = []  # Questions with no code between them rest on the same.
    is_code_used = False
    for step in steps:
        cell = step.cell
        if step.is_students and cell.cell_type == "code" and not cell.asks_for_id:
            code = [step] if is_code_used else [*code, step]
            is_code_used = False
        if not cell.carries_points:
            continue
        if cell.is_test:
            yield step, code
        elif cell.is_answer:
            yield step, [step]
        else:  # A task is marked on the whole notebook.
            yield step, [each for each in steps if each.is_students]
        is_code_used = True


def _score_before_marking(step: Step, *, is_blank: bool) -> Score:
    """For a question that a person marks. A blank answer needs nobody."""
    if not step.cell.is_answer:
        return Score(None)
    if is_blank:
        return Score(0)
    if step.cell.cell_type == "code":
        # Equal code is no equal answer to a marker if it prints or draws something else.
        return Score(None, behaviour=digest(encode(step.shown)))
    return Score(None)


def ungraded(template: Template) -> list[Question]:
    """The questions of a notebook that could not be run, with no scores."""
    return [
        Question(template.name, cell.grade_id, cell.points, cell.is_test, None)
        for cell in template.with_hidden_tests
        if cell.carries_points
    ]


def answers_in(template: Template, steps: Sequence[Step]) -> list[Answer]:
    """A digest of each answer, by which a later change to it is noticed."""
    return [
        Answer(
            template.name, step.cell.grade_id, answer_digest([step.cell]), _is_blank(template, step)
        )
        for step in steps
        if step.cell.is_answer
    ]


def _is_blank(template: Template, step: Step) -> bool:
    stub = "" if step.slot is None else template.with_hidden_tests[step.slot].source
    return step.cell.source.split() == stub.split() and not step.cell.attachments


def errors_in(step: Step) -> Iterator[Raised]:
    """The errors that a cell raised, and those of the answer that it judged."""
    if isinstance(step.reply, CellReply) and step.reply.error:
        yield step.reply.error
    for outcomes in (step.public, step.hidden):
        failed: Sequence[Outcome] = outcomes if isinstance(outcomes, Sequence) else ()
        yield from (Raised(outcome.error, outcome.message) for outcome in failed if outcome.error)


def halts_in(steps: Sequence[Step]) -> Iterator[str]:
    """A sentence for each time that the code was stopped."""
    for number, step in enumerate(steps, start=1):
        for result in (step.reply, step.public, step.hidden):
            if isinstance(result, Halt):
                yield f"In {step.cell.grade_id or f'cell {number}'} the code {result.reason}."


def apply_doubts(
    questions: Sequence[Question], doubts: Sequence[Doubt]
) -> tuple[list[Question], list[str]]:
    """Mark the questions that a person should look at, and keep the doubts that still stand."""
    doubted: set[QuestionKey] = set()
    causes = []
    for doubt in doubts:
        concerned = [q for q in questions if doubt.notebook in (None, q.notebook)]
        if doubt.tests is not None:
            concerned = [q for q in concerned if q.grade_id in doubt.tests]
        lost = [q for q in concerned if q.automatic and q.score != q.points]
        if lost or not doubt.unless_full_marks:
            doubted.update(question.key for question in lost or concerned[:1])
            causes.append(doubt.cause)
    return [replace(q, doubted=True) if q.key in doubted else q for q in questions], causes


def fails_outright(step: Step) -> bool:
    """A plain test may hold back part of the points on purpose, or all if it ends in a constant."""
    score = score_test(step).value
    if step.expectations:
        return score != step.cell.points
    if not isinstance(step.reply, CellReply) or step.reply.error:
        return True
    if score != 0 or step.cell.points <= 0:
        return False
    return bool(statements(step.cell.source)[-1].uses)
