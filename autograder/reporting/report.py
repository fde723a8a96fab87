"""The instructor's page on a whole class."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from markupsafe import Markup

from autograder.errors import CourseError
from autograder.gradebook.lateness import Lateness
from autograder.gradebook.records import load_pages
from autograder.gradebook.scorecards import Scorecard
from autograder.gradebook.totals import totals
from autograder.grading.results import Pages
from autograder.notebooks.markup import code_html
from autograder.reporting.class_summary import (
    AnswerGroup,
    commonest_first,
    distribution,
    sections_to_revisit,
    summarise_questions,
)
from autograder.reporting.outline import assignment_title, question_titles
from autograder.reporting.pages import course_title, render_page
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course
from autograder.workspace.files import replace_file
from autograder.workspace.settings import Settings

REPORT_FOLDER = "reports"
MAX_SAMPLE_CHARACTERS = 3000
MOST_SAMPLES = 50  # the code of smaller groups is in formgrader


def write_report(course: Course, assignment: str) -> Path:
    """Write the page on the whole class, and return where it is."""
    source = load_assignment(course, assignment)
    total_of, _ = totals(course, source)
    everyone = [total.scorecard for total in total_of.values()]
    path = course.root / REPORT_FOLDER / f"{assignment}.html"
    if not any(scorecard.current for scorecard in everyone):
        path.unlink(missing_ok=True)
        raise CourseError(
            f"No submission of {assignment} has an up-to-date grade. "
            f"Run `mle-course {'grade' if everyone else 'collect'} {assignment}` first."
        )
    page = report_page(
        course.settings,
        source,
        everyone,
        {student: total.late for student, total in total_of.items()},
        lambda student: load_pages(course, assignment, student),
    )
    replace_file(path, page)
    return path


def report_page(
    settings: Settings,
    assignment: Assignment,
    everyone: Sequence[Scorecard],
    late: Mapping[str, Lateness],
    pages_of: Callable[[str], Pages],
) -> bytes:
    """The page, from the scorecards that are up to date."""
    graded = [scorecard for scorecard in everyone if scorecard.current]
    questions = summarise_questions(graded)
    notes = defaultdict(list)
    for scorecard in graded:
        for note in dict.fromkeys([*scorecard.notes, late[scorecard.student].undecided]):
            if note and note not in scorecard.review:
                notes[note].append(scorecard.student)
    return render_page(
        "report.html",
        course=course_title(settings),
        title=assignment_title(assignment),
        assignment=assignment.name,
        titles=question_titles(assignment),
        graded=graded,
        out_of_date=[scorecard.student for scorecard in everyone if not scorecard.current],
        in_review=[scorecard for scorecard in graded if scorecard.review],
        unmarked=[s.student for s in graded if s.unmarked and not s.review],
        late={s.student: late[s.student] for s in graded if late[s.student].description},
        scores=distribution(graded),
        questions=questions,
        mistakes=commonest_first(group for each in questions for group in each.mistakes),
        unrecognised=commonest_first(group for each in questions for group in each.unrecognised),
        revisit=sections_to_revisit(graded),
        notes=sorted(notes.items(), key=lambda note: -len(note[1])),
        most_samples=MOST_SAMPLES,
        sample=lambda group: _sample(group, pages_of(group.students[0])),
    )


def _sample(group: AnswerGroup, pages: Pages) -> Markup:
    """The code that the group's first student wrote last before the question's test."""
    work: list[str] = []
    after_test = False
    for shown in pages.get(group.question.notebook, []):
        if shown.role in ("answer", "added") and shown.cell.cell_type == "code":
            work = [*([] if after_test else work), shown.cell.source.strip()]
            after_test = False
        if shown.cell.grade_id == group.question.grade_id:
            break
        after_test |= shown.cell.carries_points
    code = "\n\n".join(filter(None, work))
    cut = "\n# ..." if len(code) > MAX_SAMPLE_CHARACTERS else ""
    return code_html(code[:MAX_SAMPLE_CHARACTERS] + cut)
