"""Each student's feedback page, in nbgrader's `feedback/` folder."""

import contextlib
import glob
import logging
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import CourseError
from autograder.gradebook.storage.records import load_pages
from autograder.gradebook.term.lateness import Lateness
from autograder.gradebook.term.quiz_windows import require_closed
from autograder.gradebook.term.scorecards import Scorecard
from autograder.gradebook.term.totals import totals
from autograder.grading.results import Pages
from autograder.notebooks.cells import QuestionKey
from autograder.reporting.class_summary import sections_for
from autograder.reporting.feedback_notebook import feedback_notebook
from autograder.reporting.headings import assignment_title, cited_sections, question_titles
from autograder.reporting.pages import GENERATOR, course_title, render_page
from autograder.reporting.section_links import SectionLinks
from autograder.reporting.sections import NotebookRenderer, Result
from autograder.wording import points
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course
from autograder.workspace.files import Files, replace_file
from autograder.workspace.settings import suggest
from autograder.workspace.submissions import SECRET_FILE, TIMESTAMP_FILE, read_receipt

_log = logging.getLogger(__name__)

RECEIPTS = (TIMESTAMP_FILE, SECRET_FILE)
"""What `nbgrader release_feedback` needs beside a page, to address it to its student."""

_SETTLED = ("final", "excused")


@dataclass(frozen=True)
class FeedbackRun:
    """Student ids, by what became of their page."""

    written: list[str]
    provisional: list[str]  # written, but a person has yet to settle the marks or the lateness
    out_of_date: list[str]  # no page: their latest work has not been graded by today's tests


class PageWriter:
    """Turns results into pages, a notebook or text, and writes nothing to the disk."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.assignment = assignment
        self._settings = course.settings
        self._links = SectionLinks(course)
        self._title = assignment_title(assignment)
        self._titles = question_titles(assignment)
        self._cited = cited_sections(assignment)
        self._notebooks = {
            template.name: NotebookRenderer(template.name, assignment.files)
            for template in assignment.templates
        }

    def pages(self, scorecard: Scorecard, late: Lateness, cells: Pages) -> Files:
        """One page for each notebook. Each has the marks of the whole assignment."""
        results, comments = self.results(scorecard), _comments(scorecard)
        summary = self._summary(scorecard, late, results)
        return {
            f"{name}.html": render_page(
                "feedback.html",
                notebook=name,
                unread=not cells.get(name),
                sections=renderer.sections(cells.get(name, []), results, comments),
                typed=renderer.typed_html,
                **summary,
            )
            for name, renderer in self._notebooks.items()
        }

    def notebook(self, scorecard: Scorecard, late: Lateness, cells: Pages) -> bytes:
        """All that the pages say, as one notebook."""
        results = self.results(scorecard)
        summary = self._summary(scorecard, late, results) | {"unread": not any(cells.values())}
        return feedback_notebook(self.assignment, cells, results, _comments(scorecard), summary)

    def text(self, scorecard: Scorecard, late: Lateness) -> str:
        """The marks with their reasons, as plain text for a cell of a sheet."""
        lines = []
        for result in self.results(scorecard).values():
            mark = result.mark
            out_of = points(mark.question.points)
            lines.append(f"{result.title.striptags()} ({points(mark.score)} of {out_of})")
            reasons = [finding.text for finding in result.findings]
            reasons += [f"Earned {points(item.points)}: {item.text}" for item in mark.earned]
            for item in mark.missed:
                verb = "Missed" if item.points > 0 else "Lost"
                reasons.append(f"{verb} {points(abs(item.points))}: {item.text}")
            reasons += [*(item.text for item in mark.remarks), *result.comments]
            lines += [f"- {reason}" for reason in reasons]
        return "\n".join([*lines, late.description]).strip()

    def results(self, scorecard: Scorecard) -> dict[QuestionKey, Result]:
        """Each question's mark, with its title and what was said of it."""
        comments = _comments(scorecard)
        has_own_row = {mark.question.key for mark in scorecard.marks}
        results = {}
        for number, mark in enumerate(scorecard.marks, 1):
            key, answer = mark.question.key, (mark.question.notebook, mark.question.answer_id)
            cells = [key] if answer in has_own_row else [answer, key]
            said = [comments.pop(cell) for cell in cells if cell in comments]
            results[key] = Result(mark, self._titles[key], number, said)
        return results

    def _summary(
        self, scorecard: Scorecard, late: Lateness, results: dict[QuestionKey, Result]
    ) -> dict[str, object]:
        reading = {each for mark in scorecard.marks for each in sections_for(mark, self._cited)}
        when = late.handed_in
        # The page gets these values alone, so the TA's notes are out of its reach.
        return {
            "course": course_title(self._settings),
            "title": self._title,
            "student": scorecard.name or scorecard.student,
            "handed_in": when and when.astimezone(self._settings.zone),
            "score": scorecard.score,
            "max_score": scorecard.max_score,
            "in_review": bool(scorecard.review),
            "late": late,
            "repairs": scorecard.record.repairs if scorecard.record else [],
            "results": list(results.values()),
            "reading": sorted(reading),
            "linked": self._links.html,
            "language": self._settings.site.language,
        }


def _comments(scorecard: Scorecard) -> dict[QuestionKey, str]:
    comments = dict(scorecard.comments)
    for key in comments.keys() & scorecard.outdated_comments:
        comments[key] += "\n\n*This was written about an earlier version of your answer.*"
    return comments


def write_feedback(course: Course, assignment: str, student: str | None = None) -> FeedbackRun:
    """Write the pages of the class, or of one student, and remove any that is out of date."""
    require_closed(course, assignment)
    source = load_assignment(course, assignment)
    total_of, _ = totals(course, source)
    everyone = [total.scorecard for total in total_of.values()]
    ids = [scorecard.student for scorecard in everyone]
    if student is not None and student not in ids:
        raise CourseError(f"{student!r} has not submitted {assignment}.{suggest(student, ids)}")
    names = [f"{template.name}.html" for template in source.templates]
    _withdraw_stale_pages(course, assignment, everyone, names)

    asked = [scorecard for scorecard in everyone if student in (None, scorecard.student)]
    ready = [scorecard for scorecard in asked if scorecard.current]
    writer = PageWriter(course, source)
    for scorecard in ready:
        reader = scorecard.student
        _log.info("%s: making the feedback for %s", assignment, reader)
        cells = load_pages(course, assignment, reader)
        pages = writer.pages(scorecard, total_of[reader].late, cells)
        receipts = read_receipt(course.folder("submitted", assignment, reader), RECEIPTS)
        _put(course.folder("feedback", assignment, reader), {**receipts, **pages}, names)
    return FeedbackRun(
        written=[scorecard.student for scorecard in ready],
        provisional=[s.student for s in ready if total_of[s.student].state not in _SETTLED],
        out_of_date=[scorecard.student for scorecard in asked if not scorecard.current],
    )


def _withdraw_stale_pages(
    course: Course, assignment: str, everyone: list[Scorecard], page_names: list[str]
) -> None:
    current = {course.folder("feedback", assignment, s.student): s.current for s in everyone}
    pattern = glob.escape(str(course.folder("feedback", assignment, "\0"))).replace("\0", "*")
    for folder in map(Path, glob.glob(f"{pattern}/")):  # noqa: PTH207 (the pattern is absolute)
        submission_is_gone = folder not in current and any(map(_is_ours, folder.iterdir()))
        if submission_is_gone or current.get(folder) is False:
            _put(folder, {}, page_names)


def _put(folder: Path, files: Files, page_names: list[str]) -> None:
    """Write `files`, and remove earlier pages and receipts. What a TA put there stays."""
    for name, content in files.items():
        replace_file(folder / name, content)
    for path in list(folder.iterdir()):
        if path.name not in files and (path.name in (*RECEIPTS, *page_names) or _is_ours(path)):
            path.unlink()
    if not files:
        with contextlib.suppress(OSError):  # it is not empty
            folder.rmdir()


def _is_ours(path: Path) -> bool:
    return path.suffix == ".html" and path.is_file() and GENERATOR.encode() in path.read_bytes()
