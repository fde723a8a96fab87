"""`mle-course demo`."""

import itertools
import shlex
import shutil
import sysconfig
import textwrap
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.commands.console import say
from autograder.commands.grade import progress_bar, summary
from autograder.wording import points

if TYPE_CHECKING:
    from autograder.gradebook.term.scorecards import QuestionScore, Scorecard
    from autograder.grading.results import Finding


def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A new folder. [default: demo]")
    ] = None,
) -> None:
    """Release an assignment, grade a simulated class and write its feedback, in a new folder."""
    from autograder.batch.class_loop import grade_class
    from autograder.batch.graders import Options
    from autograder.batch.pool import sandbox_for
    from autograder.demo.simulated_code import ASSIGNMENT
    from autograder.demo.simulation import CLASS_SIZE, simulate_class
    from autograder.errors import CourseError
    from autograder.execution.parent.choosing import why_not_confinable
    from autograder.publishing.setup.starter import create_course
    from autograder.releasing.audited_release import release_assignments
    from autograder.reporting.feedback import write_feedback
    from autograder.reporting.report import write_report
    from autograder.workspace.course import open_course

    numbered = (Path(f"demo-{number}") for number in itertools.count(2))
    folder = folder or next(p for p in itertools.chain([Path("demo")], numbered) if not p.exists())
    create_course(folder)
    course = open_course(folder)
    say(f"Made a course in {folder}. Auditing and releasing {ASSIGNMENT} ...")
    (release,) = release_assignments(course, [ASSIGNMENT])
    if release.faults:
        raise CourseError(" ".join(release.faults))

    simulate_class(course)
    # The simulated code is our own, so it may run unconfined.
    obstacle = why_not_confinable(sandbox_for(course, confined=True))
    how = f"unconfined ({obstacle})" if obstacle else "confined"
    say(f"Grading {CLASS_SIZE} simulated submissions, {how} ...")
    started = time.monotonic()
    with progress_bar() as progress:
        result = grade_class(course, ASSIGNMENT, Options(confined=not obstacle), progress)
    seconds = time.monotonic() - started
    example = max(result.scorecards.values(), key=lambda card: len(_known_mistakes(card)))
    say(f"\nSome of what {example.student} is told:")
    for mark, finding in _known_mistakes(example)[:2]:
        say(_diagnosis(mark, finding))
    say("")
    for line in summary(ASSIGNMENT, result, seconds):
        say(line)
    write_feedback(course, ASSIGNMENT)
    report = write_report(course, ASSIGNMENT)

    page = course.folder("feedback", ASSIGNMENT, example.student)
    say("\nOpen these:")
    say(f"  a student's feedback  {page / f'{ASSIGNMENT}.html'}")
    say(f"  the class report      {report}")
    say(f"  what students get     {course.folder('release', ASSIGNMENT)}")
    say("\nTo mark the written answers, start the desk and open the link that it prints:")
    say(f"  cd {shlex.quote(str(folder))} && {shlex.quote(_own_command())} mark")


def _known_mistakes(scorecard: "Scorecard") -> list[tuple["QuestionScore", "Finding"]]:
    found = []
    for mark in scorecard.marks:
        found += [(mark, finding) for finding in mark.question.findings if finding.mistake]
    return found


def _diagnosis(mark: "QuestionScore", finding: "Finding") -> str:
    question = mark.question
    lines = [*textwrap.wrap(finding.text, 90), *finding.example.splitlines()]
    lines.append(f"Read again: {finding.section}")
    heading = f"  {question.answer_id}, {points(mark.score)} of {points(question.points)}"
    return "\n    ".join([heading, *lines])


def _own_command() -> str:
    """`make demo` runs it from an environment that is not on the PATH."""
    script = Path(sysconfig.get_path("scripts")) / "mle-course"
    is_on_path = shutil.which(script.name) == str(script)
    return str(script) if script.exists() and not is_on_path else script.name
