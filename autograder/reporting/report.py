"""The instructor's page on a whole class."""

import functools
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from markupsafe import Markup

from autograder.errors import CourseError
from autograder.gradebook.storage.records import load_pages
from autograder.gradebook.term.totals import Total, totals
from autograder.grading.results import Pages
from autograder.notebooks.markup import code_html, comment_html
from autograder.notebooks.maths import Typesetter
from autograder.reporting.at_risk import at_risk
from autograder.reporting.borrowed_values import borrowed_values
from autograder.reporting.class_summary import (
    AnswerGroup,
    commonest_first,
    distribution,
    missed_items,
    sections_to_revisit,
    summarise_questions,
)
from autograder.reporting.evidence import gather_evidence
from autograder.reporting.headings import (
    answer_titles,
    assignment_title,
    cited_sections,
    question_titles,
)
from autograder.reporting.pages import course_title, render_page
from autograder.reporting.section_links import SectionLinks
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course
from autograder.workspace.files import replace_file

REPORT_FOLDER = "reports"
MAX_SAMPLE_CHARACTERS = 3000
MOST_SAMPLES = 50  # the code of smaller groups is in formgrader


def write_report(course: Course, assignment: str, pass_percent: float = 50) -> Path:
    """Write the page on the whole class, and return where it is."""
    source = load_assignment(course, assignment)
    total_of, _ = totals(course, source)
    path = course.root / REPORT_FOLDER / f"{assignment}.html"
    if not any(total.scorecard.current for total in total_of.values()):
        path.unlink(missing_ok=True)
        raise CourseError(
            f"No submission of {assignment} has an up-to-date grade. "
            f"Run `mle-course {'grade' if total_of else 'collect'} {assignment}` first."
        )
    replace_file(path, _page(course, source, total_of, pass_percent))
    return path


def _page(
    course: Course, assignment: Assignment, total_of: Mapping[str, Total], pass_percent: float
) -> bytes:
    """The page, from the scorecards that are up to date."""
    name = assignment.name
    everyone = [total.scorecard for total in total_of.values()]
    graded = [scorecard for scorecard in everyone if scorecard.current]
    late = {scorecard.student: total_of[scorecard.student].late for scorecard in graded}
    counting = [scorecard for scorecard in graded if not late[scorecard.student].is_excused]
    questions = summarise_questions(graded)
    notes = defaultdict(list)
    for scorecard in graded:
        for note in dict.fromkeys([*scorecard.notes, late[scorecard.student].undecided]):
            if note and note not in scorecard.review:
                notes[note].append(scorecard.student)
    failing, absent = at_risk(course, name, total_of, pass_percent)
    return render_page(
        "report.html",
        course=course_title(course.settings),
        title=assignment_title(assignment),
        assignment=name,
        titles=question_titles(assignment),
        answer_titles=answer_titles(assignment),
        graded=graded,
        out_of_date=[scorecard.student for scorecard in everyone if not scorecard.current],
        in_review=[scorecard for scorecard in counting if scorecard.review],
        unmarked=[s.student for s in counting if s.unmarked and not s.review],
        late={student: lateness for student, lateness in late.items() if lateness.description},
        names={scorecard.student: scorecard.name for scorecard in graded},
        failing=failing,
        absent=absent,
        pass_percent=pass_percent,
        max_score=max(scorecard.max_score for scorecard in graded),
        scores=distribution(counting),
        questions=questions,
        mistakes=commonest_first(group for each in questions for group in each.mistakes),
        missed=missed_items(graded),
        unrecognised=commonest_first(group for each in questions for group in each.unrecognised),
        revisit=sections_to_revisit(graded, cited_sections(assignment)),
        linked=SectionLinks(course).html,
        evidence=gather_evidence(course, assignment, list(late)),
        borrowed=borrowed_values([each.record for each in graded if each.record]),
        notes=sorted(notes.items(), key=lambda note: -len(note[1])),
        most_samples=MOST_SAMPLES,
        sample=lambda group: _sample(group, load_pages(course, name, group.students[0])),
        typed=functools.partial(comment_html, typesetter=Typesetter()),
    )


def _sample(group: AnswerGroup, pages: Pages) -> Markup:
    """The code that the group's first student wrote last before the question's test."""
    work: list[str] = []
    after_test = False
    for shown in pages.get(group.question.notebook, []):
        if shown.role in ("answer", "added") and shown.cell.cell_type == "code":
            if after_test:
                work.clear()
            work.append(shown.cell.source.strip())
            after_test = False
        if shown.cell.grade_id == group.question.grade_id:
            break
        after_test |= shown.cell.carries_points
    code = "\n\n".join(filter(None, work))
    cut = "\n# ..." if len(code) > MAX_SAMPLE_CHARACTERS else ""
    return code_html(code[:MAX_SAMPLE_CHARACTERS] + cut)
