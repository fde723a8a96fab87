"""The ids that students typed to get their numbers, held against the class."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import sqlalchemy as sql
from msgspec.structs import replace

from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.marks.regrading import take_result
from autograder.gradebook.marks.stored_marksheets import open_marksheets, save_marksheets
from autograder.gradebook.storage.records import load_records
from autograder.gradebook.students.identity import LMS_USER, Identity, canonical
from autograder.gradebook.students.teams import teams_by_member
from autograder.grading.results import IdDoubt, Record

_MOST_NAMED = 5


def review_claimed_ids(
    db: sql.Connection, assignment: str, people: Mapping[str, Identity]
) -> dict[str, Marksheet]:
    """Put in review each id that is now another's or shared, and take back the other such reviews.

    Returns the marksheets that this changed.
    """
    records = load_records(db, assignment)
    causes = _causes(records, people, teams_by_member(db, assignment))
    changed = [
        student
        for student, record in records.items()
        if causes.get(student, "") != (record.id_doubt.cause if record.id_doubt else "")
    ]
    if not changed:
        return {}
    marksheets = open_marksheets(db, assignment, changed)
    for student in changed:
        record = _with_doubt(_without_doubt(records[student]), causes.get(student, ""))
        take_result(marksheets[student], record, resubmitted=False)
    save_marksheets(db, assignment, marksheets.values())
    return marksheets


def held_against(record: Record, submitters: Sequence[Identity]) -> Record:
    """Where no class is known, as on Gradescope, any id but a submitter's own goes to review."""
    theirs = _owners({who.email: who for who in submitters})
    for own in record.own_numbers:
        if own.my_id and canonical(own.my_id) not in theirs:
            return _with_doubt(record, f"The id `{own.my_id}` is not known to be the submitter's.")
    return record


def _causes(
    records: Mapping[str, Record],
    people: Mapping[str, Identity],
    teams: Mapping[str, Sequence[str]],
) -> dict[str, str]:
    owners, users = _owners(people), defaultdict(set)
    for student, record in records.items():
        for own in record.own_numbers:
            if own.my_id:
                users[own.my_id].add(student)
    causes = {}
    for my_id, students in sorted(users.items()):
        belongs_to = owners.get(canonical(my_id), set())
        for student in students:
            team = set(teams.get(student, [student]))
            if belongs_to and team.isdisjoint(belongs_to):
                causes[student] = f"The id `{my_id}` in this notebook is {_listed(belongs_to)}'s."
            elif others := students - team:
                causes[student] = f"The id `{my_id}` was also used by {_listed(others)}."
    return causes


def _owners(people: Mapping[str, Identity]) -> dict[str, set[str]]:
    """Everything that a student might take for their id, with those whose it is."""
    from autograder.checks.selfcheck.seeding import plain_id  # It needs NumPy.

    owners = defaultdict(set)
    for student, who in people.items():
        names = {student, student.removeprefix("jupyter-"), who.name}
        names |= who.values("folder", "login", "email", "number", LMS_USER)
        names |= {address.partition("@")[0] for address in who.values("email")}
        for name in names - {""}:
            owners[canonical(plain_id(name))].add(student)
    return owners


def _listed(students: set[str]) -> str:
    named = ", ".join(sorted(students)[:_MOST_NAMED])
    rest = len(students) - _MOST_NAMED
    return f"{named} and {rest} more" if rest > 0 else named


def _without_doubt(record: Record) -> Record:
    doubt = record.id_doubt
    if doubt is None:
        return record
    questions = [
        replace(q, doubted=False) if q.key in doubt.doubted else q for q in record.questions
    ]
    doubts = [cause for cause in record.doubts if cause != doubt.cause]
    return replace(record, questions=questions, doubts=doubts, id_doubt=None)


def _with_doubt(record: Record, cause: str) -> Record:
    """Every question that rests on the numbers is doubted, so that a marker can set each."""
    if not cause:
        return record
    varying = {(own.notebook, grade_id) for own in record.own_numbers for grade_id in own.tests}
    concerned = [q for q in record.questions if q.key in varying] or record.questions[:1]
    keys = [question.key for question in concerned if not question.doubted]
    questions = [replace(q, doubted=True) if q.key in keys else q for q in record.questions]
    doubts = [*record.doubts, cause]
    return replace(record, questions=questions, doubts=doubts, id_doubt=IdDoubt(cause, keys))
