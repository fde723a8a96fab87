"""The students of the course: those whom `collect` has met, and those in the gradebook."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import sqlalchemy as sql

from autograder.errors import CourseError
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.storage.tables import insert, query, update
from autograder.gradebook.students.identity import (
    LMS_USER,
    Identity,
    canonical,
    hub_namesakes,
    identity,
)
from autograder.gradebook.students.stored_identities import load_identities, save_identities
from autograder.workspace.course import Course

_COLUMNS = ("first_name", "last_name", "email")
_STUDENTS = f"SELECT id, {', '.join(_COLUMNS)}, lms_user_id FROM student"


def known_people(course: Course, *assignments: str) -> dict[str, Identity]:
    """Everyone who has an id in the course, or a folder for these assignments, by that id."""
    with reading(course) as db:
        people = load_identities(db) if db else {}
        rows = query(db, _STUDENTS)
    for student, *columns in rows:
        first, last, email, lms_id = (text or "" for text in columns)
        if student in people:  # a TA may have added an address, to tell namesakes apart
            people[student] = people[student].joined(identity(email=email))
        else:
            keys = {"email": email, "folder": student, LMS_USER: lms_id if lms_id.isdigit() else ""}
            people[student] = identity(first=first, last=last, **keys)
    for student in (each for name in assignments for each in course.students(name)):
        if student not in people:
            people[student] = identity(folder=student)
    _join_hub_accounts(course, people)
    return people


def _join_hub_accounts(course: Course, people: dict[str, Identity]) -> None:
    """Someone who was enrolled under one id, and hands in under the hub's, has the hub's alone."""
    namesakes = hub_namesakes(people)
    if not namesakes:
        return
    with_work = {student for name in course.assignments() for student in course.students(name)}
    accounts_of = defaultdict(list)
    for account, enrolled in namesakes.items():
        if account in with_work and enrolled not in with_work:
            accounts_of[enrolled].append(account)
    for enrolled, (account, *others) in accounts_of.items():
        if not others:
            people[account] = people[account].joined(people.pop(enrolled))


def enrol(course: Course, people: Mapping[str, Identity]) -> None:
    """Remember these students. A name or address in nbgrader's table gives way to a roster's."""
    with transaction(course) as db:
        save_identities(db, people)
        stored = {row[0]: tuple(row[1:4]) for row in query(db, _STUDENTS)}
        new, changed = [], []
        for student, who in people.items():
            first, last, email = stored.get(student, (None, None, None))
            if who.last:
                first, last = who.first, who.last
            elif not (first or last) and not who.has_run_on_name:
                first, _, last = who.name.rpartition(" ")
            values = tuple(
                text[:128] if text else None for text in (first, last, who.email or email)
            )
            row = {"id": student, **dict(zip(_COLUMNS, values, strict=True))}
            if student not in stored:
                new.append(row)
            elif values != stored[student]:
                changed.append(row)
        insert(db, "student", new)
        update(db, "student", changed)


def strangers_among(course: Course, db: sql.Connection | None, students: set[str]) -> set[str]:
    """Those whom the gradebook lacks, if nbgrader's config forbids grading to add them."""
    if course.option("Autograde", "create_student", True):
        return set()
    return students - {row[0] for row in query(db, _STUDENTS)}


def find_students(typed: Iterable[str], people: Mapping[str, Identity]) -> dict[str, str]:
    """The id for each text that is someone's id, username, address, number or name."""
    owners = defaultdict(set)
    for student, who in people.items():
        names = [student, who.name, f"{who.last}, {who.first}"]
        for text in [*names, *who.values("folder", "login", "email", "number", LMS_USER)]:
            owners[canonical(text)].add(student)
    found = {}
    for text in typed:
        students = {text} if text in people else owners.get(canonical(text), set())
        if len(students) > 1:
            raise CourseError(
                f"{text!r} could be {' or '.join(sorted(students)[:5])}. "
                "Write one of these ids in its place."
            )
        if students:
            found[text] = min(students)
    return found
