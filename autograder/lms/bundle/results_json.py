"""A graded submission, as Gradescope's results.json. Students can read all of it, in time."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from autograder.grading.results import Finding, Question, Record
from autograder.lms.bundle.manifest import Visibility
from autograder.notebooks.cells import QuestionKey
from autograder.reporting.headings import question_titles
from autograder.wording import count
from autograder.workspace.assignment import Assignment

NEEDS_REVIEW = "Needs review by the course staff"

Document = dict[str, Any]

_HELD: Visibility = "after_published"  # Gradescope hides the total too, while any entry is hidden.

_WHEN = {
    "visible": "",
    "after_due_date": "Your score will be shown after the due date.",
    "after_published": "Your score will be shown when the grades are published.",
}


def plain_titles(assignment: Assignment) -> dict[QuestionKey, str]:
    """The questions' titles, as on a feedback page but without markup."""
    return {key: title.striptags() for key, title in question_titles(assignment).items()}


def results_of(
    record: Record, assignment: Assignment, visibility: Visibility, faults: Sequence[str]
) -> Document:
    """The receipt, which is shown at once, and each automatic question, which may be held back.

    `faults` are those of the upload that the student can mend by submitting again.
    """
    titles = plain_titles(assignment)
    tests = [_receipt(record, visibility, faults)]
    if record.doubts:
        # The causes may quote a hidden input, so they go to the log, which only the staff see.
        text = (
            "A person must check this work, so its score waits until the grades are published. "
            "If nobody has checked it by then, ask for a regrade.\n\n"
            "For the staff: the cause is in the autograder's output."
        )
        tests.append(_entry(NEEDS_REVIEW, text, visibility, passed=False))
        visibility = _HELD
    for question in record.questions:
        if question.automatic:
            tests.append(_question_entry(question, titles[question.key], visibility))
    return _document(record.score or 0, tests)


def unfinished_results() -> Document:
    """What stands if the grader fails, or is stopped, before it has a result."""
    text = (
        "The autograder did not finish, so your work has no score yet. "
        "Submit again, and if this comes back, tell the course staff."
    )
    notice = _entry(NEEDS_REVIEW, text, "visible", passed=False)
    zero = _entry("Not graded", "This zero says nothing about your work.", _HELD, passed=False)
    return _document(0, [notice, zero])


def _document(score: float, tests: list[Document]) -> Document:
    return {"score": score, "stdout_visibility": "hidden", "tests": tests}


def _entry(name: str, text: str, visibility: Visibility, *, passed: bool) -> Document:
    return {
        "name": name,
        "name_format": "text",
        "output": text,
        "output_format": "text",  # It may quote the student's own text, which must stay text.
        "status": "passed" if passed else "failed",
        "visibility": visibility,
    }


def _receipt(record: Record, visibility: Visibility, faults: Sequence[str]) -> Document:
    """Tells a student while there is time that the upload went wrong, and nothing of the score."""
    answered = {answer.notebook for answer in record.answers}
    unscored = (q.notebook for q in record.questions if q.automatic and q.score is None)
    unread = [name for name in dict.fromkeys(unscored) if name not in answered]
    lines = [
        f"{name}.ipynb is missing or cannot be read. Save it in Jupyter, and submit it again. "
        "If this comes back, tell the course staff."
        for name in unread
    ]
    lines = [*faults, *lines, *record.repairs]
    if record.answers:
        given = sum(not answer.blank for answer in record.answers)
        lines.append(f"Found {given} of {count(len(record.answers), 'answer')} filled in.")
    if written := sum(not question.automatic for question in record.questions):
        lines.append(f"A person will mark {count(written, 'question')}.")
    text = "\n".join([*lines, _WHEN[visibility]]).strip()
    return _entry("Your submission", text, "visible", passed=not (unread or faults))


def _question_entry(question: Question, title: str, visibility: Visibility) -> Document:
    paragraphs = [part for finding in question.findings for part in _paragraphs(finding)]
    if question.doubted or question.score is None:
        paragraphs.insert(0, "This score is provisional: a person should check it.")
    if not question.answered and not question.findings:
        paragraphs.append("Not answered.")
    passed = question.score is not None and question.score >= question.points
    entry = _entry(title, "\n\n".join(paragraphs), visibility, passed=passed)
    return entry | {"score": question.score or 0, "max_score": question.points}


def _paragraphs(finding: Finding) -> Iterator[str]:
    yield finding.text
    if finding.example:
        yield textwrap.indent(finding.example, "    ")
    if finding.section:
        yield f"Read again: {finding.section}."
