"""The students of the course: those whom `collect` has met, and those in the gradebook."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from autograder.errors import CourseError
from autograder.gradebook.attempts import People, load, people_path
from autograder.gradebook.database import insert, query, reading, transaction, update
from autograder.gradebook.identity import Identity, canonical, identity
from autograder.workspace.course import Course

_COLUMNS = ("first_name", "last_name", "email")
_STUDENTS = f"SELECT id, {', '.join(_COLUMNS)}, lms_user_id FROM student"


def known_people(course: Course, assignment: str) -> dict[str, Identity]:
    people = dict(load(people_path(course), People).students)
    with reading(course) as db:
        rows = query(db, _STUDENTS) if db else []
    for student, *columns in rows:
        first, last, email, lms_id = (text or "" for text in columns)
        if student in people:  # a TA may have added an address, to tell namesakes apart
            people[student] = people[student].joined(identity(email=email))
        else:
            canvas = lms_id if lms_id.isdigit() else ""
            people[student] = identity(
                first=first, last=last, email=email, folder=student, canvas=canvas
            )
    for student in course.students(assignment):
        if student not in people:
            people[student] = identity(folder=student)
    return people


def enrol(course: Course, people: Mapping[str, Identity]) -> None:
    """Put names and addresses in the gradebook. What is there gives way only to a roster's."""
    with transaction(course) as db:
        stored = {row[0]: tuple(row[1:4]) for row in query(db, _STUDENTS)}
        new, changed = [], []
        for student, who in people.items():
            first, last, email = stored.get(student, (None, None, None))
            if who.last:
                first, last = who.first, who.last
            elif not (first or last) and (" " in who.name or not who.values("canvas")):
                first, _, last = who.name.rpartition(" ")  # Canvas's "familygiven" is no name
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


def find_students(typed: Iterable[str], people: Mapping[str, Identity]) -> dict[str, str]:
    """The id for each text that is someone's id, username, address, number or name."""
    owners = defaultdict(set)
    for student, who in people.items():
        names = [student, who.name, f"{who.last}, {who.first}"]
        for text in [*names, *who.values("login", "email", "number", "canvas")]:
            owners[canonical(text)].add(student)
    found = {}
    for text in typed:
        students = {text} if text in people else owners.get(canonical(text), set())
        if len(students) > 1:
            raise CourseError(
                f"course.toml: {text!r} could be {' or '.join(sorted(students)[:5])}. "
                "Write one of these ids in its place."
            )
        if students:
            found[text] = min(students)
    return found
