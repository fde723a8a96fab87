"""`mle-course collect`."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.commands.console import AssignmentName, listed, say
from autograder.errors import CourseError
from autograder.wording import count

if TYPE_CHECKING:
    from autograder.lms.intake import Collection
    from autograder.workspace.course import Course


def collect(
    assignment: AssignmentName,
    download: Annotated[
        Path, typer.Argument(metavar="ZIP_OR_DIR", help="The LMS's download, or a folder.")
    ],
    roster: Annotated[
        Path | None,
        typer.Option(metavar="SHEET", help="The LMS's sheet: names, ids, groups and times."),
    ] = None,
    force: Annotated[
        bool,
        typer.Option("--force", help="Take this download even if it seems old or another week's."),
    ] = False,
) -> None:
    """Put an LMS's download into submitted/."""
    import filelock

    from autograder.batch.locks import only_grader
    from autograder.gradebook.intake.people import known_people
    from autograder.lms import collecting
    from autograder.workspace.course import open_course

    course = open_course()
    name = course.find_assignment(assignment)
    with only_grader(course, name), filelock.FileLock(course.state / "people.lock"):
        done = collecting.collect(course, name, download, known_people(course, name), roster, force)
    for line in _summary(course, name, done):
        say(line)
    if done.refused:
        raise CourseError(
            f"Refused {count(len(done.refused), 'file')}, and collected the rest. Mend the cause, "
            "or raise the limit in course.toml, and collect again."
            + "".join(f"\n  {entry}: {cause}" for entry, cause in done.refused.items())
        )
    say(f"Next: mle-course grade {shlex.quote(name)}")


def _summary(course: "Course", name: str, done: "Collection") -> Iterator[str]:
    outcomes = Counter(done.outcomes.values())
    attempts = {student: history.current for student, history in done.histories.items()}

    def labelled(students: Sequence[str]) -> list[str]:
        labels = []
        for student in students:
            who = done.people.get(student)
            if who and who.name not in ("", student):
                labels.append(f"{student} ({who.name})")
            else:
                labels.append(student)
        return labels

    def having(outcome: str) -> list[str]:
        return [student for student, found in done.outcomes.items() if found == outcome]

    yield from listed("Unmatched, so not collected", done.unmatched)
    yield from listed("Replaced by a new attempt or time", having("updated"))
    yield from listed("Older than what was collected, so set aside (see --force)", having("older"))
    yield from listed(
        "The files of an earlier attempt, with no time. If they are the latest, add --force",
        having("again"),
    )
    yield from listed("Not submitted", labelled(done.missing))
    yield from listed("Collected, but not found on the roster", labelled(done.not_on_roster))
    late = [student for student, attempt in attempts.items() if attempt.missing_time == "late"]
    yield from listed("Late, though the LMS does not say by how much", late)
    for heading, items in done.from_roster.items():
        yield from listed(heading, items)
    yield from done.notes
    if any(attempt.zone for attempt in attempts.values()):
        yield f"Times were read as {course.settings.timezone}: the timezone of course.toml."
    if any(attempt.missing_time == "ask" and not attempt.time for attempt in attempts.values()):
        yield f"{done.lms}'s download has no times. Give a fresh worksheet as --roster."
    where = os.path.relpath(course.folder("submitted", name, "STUDENT"))
    yield (
        f"{done.lms or 'Plain folder'}: {count(len(done.outcomes), 'submission')} in {where}/: "
        f"{outcomes['new']} new, {outcomes['updated']} replaced, "
        f"{outcomes['unchanged'] + outcomes['older'] + outcomes['again']} as before."
    )
    files = {
        "collected": done.collected,
        "of the LMS's own": done.lms_records,
        "ignored as system clutter": done.clutter,
        "unmatched": done.unmatched,
        "refused": done.refused,
    }
    yield f"Files: {', '.join(f'{len(names)} {fate}' for fate, names in files.items() if names)}."
    if kept := sum(len(history.earlier) for history in done.histories.values()):
        folder = os.path.relpath(course.attempts_folder(name))
        yield f"{count(kept, 'earlier attempt')} kept in {folder}/."
