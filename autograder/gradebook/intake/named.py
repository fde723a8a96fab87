"""The students whom `course.toml` names, by id, username, address, number or name."""

import functools
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from autograder.errors import CourseError
from autograder.gradebook.intake.people import find_students, known_people
from autograder.gradebook.opening.database import reading
from autograder.gradebook.storage.facts import Collected, facts_by_assignment
from autograder.gradebook.students.identity import Identity
from autograder.workspace.course import Course
from autograder.workspace.settings import SETTINGS_FILE, suggest

Said = TypeVar("Said")


class Names:
    """Turns tables by name into tables by student id, and keeps the names that fit nobody."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._course, self._assignment = course, assignment
        self._strangers: list[tuple[str, str]] = []

    @functools.cached_property
    def _people(self) -> dict[str, Identity]:
        return known_people(self._course, self._assignment)

    def by_id(self, table: Mapping[str, Said], where: str) -> dict[str, Said]:
        """What the table `where` says of each student whom it names."""
        try:
            ids = find_students(table, self._people) if table else {}
        except CourseError as error:
            raise CourseError(f"{SETTINGS_FILE}: in {where}, {error}") from error
        found: dict[str, Said] = {}
        for text, value in table.items():
            if text not in ids:
                self._strangers.append((text, where))
            elif found.setdefault(ids[text], value) != value:
                raise CourseError(f"{SETTINGS_FILE}: {where} names {ids[text]} twice. Keep one.")
        return found

    def warnings(self, late: Collection[str]) -> list[str]:
        """A name that fits nobody is a slip, or, with no roster, someone who has yet to submit.

        A slip is an error, since it would cost a student their extension.
        """
        if not self._strangers:
            return []
        with reading(self._course) as db:
            roster_given = any(each.roster for each in facts_by_assignment(db, Collected).values())
        warnings = []
        for text, where in self._strangers:
            fault = f"{SETTINGS_FILE}: {text!r} in {where} is no known student."
            resembles_late = suggest(text, self._spellings(late))
            fault += resembles_late or suggest(text, self._spellings(self._people))
            if resembles_late or roster_given:
                raise CourseError(
                    f"{fault} Correct it, or, if they have yet to submit, give `collect` a roster "
                    "that lists them or run `nbgrader db student add ID`."
                )
            warnings.append(f"{fault} It will apply if they submit.")
        return warnings

    def _spellings(self, students: Iterable[str]) -> list[str]:
        known = [(student, self._people.get(student, Identity())) for student in sorted(students)]
        return [text for student, who in known for text in (student, who.name, who.email) if text]
