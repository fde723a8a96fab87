"""To change a mark or a result, open marksheets, change them and save them, in one transaction."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import sqlalchemy as sql

from autograder.gradebook.marks.formgrader_rows import mirror, typed_in_formgrader
from autograder.gradebook.marks.group_marks import find_offers, join_marked_groups
from autograder.gradebook.marks.marks import Mark, append_marks, load_marks, markables
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.marks.team_marks import hold_disagreements, share_within_teams
from autograder.gradebook.storage.facts import Teams, load_fact, save_fact
from autograder.gradebook.storage.grade_rows import (
    add_missing_rows,
    read_student_rows,
    students_with_rows,
)
from autograder.gradebook.storage.records import load_records, save_records
from autograder.gradebook.students.teams import teams_by_member, with_teammates


def open_marksheets(
    db: sql.Connection | None, assignment: str, students: Sequence[str]
) -> dict[str, Marksheet]:
    """The marksheets of these students and their teammates, with formgrader's edits adopted."""
    teams = teams_by_member(db, assignment)
    students = with_teammates(students, teams)
    records, marks = load_records(db, assignment, students), load_marks(db, assignment, students)
    rows = read_student_rows(db, assignment, students)
    marksheets = {}
    for student in students:
        record = records.get(student)
        marksheet = Marksheet(
            student, record, rows[student], cells=markables(record) if record else {}
        )
        for mark in marks[student]:
            marksheet.history.setdefault(mark.key, []).append(mark)
        marksheet.was_in_review = bool(marksheet.review)
        for key in marksheet.rows.grades | marksheet.rows.comments:
            if typed := typed_in_formgrader(marksheet, key):
                marksheet.add(typed, from_rows=True)
        marksheets[student] = marksheet
    for student in marksheets.keys() & teams.keys():
        marksheets[student].teammates = [
            marksheets[mate] for mate in teams[student] if mate != student
        ]
    hold_disagreements(marksheets.values())
    share_within_teams(marksheets.values())
    for marksheet in marksheets.values():
        marksheet.adopted = list(marksheet.unsaved)
    find_offers(db, assignment, marksheets.values())
    return marksheets


def save_marksheets(
    db: sql.Connection, assignment: str, marksheets: Iterable[Marksheet]
) -> list[Mark]:
    """Store new results and marks, and mirror them. Returns the new marks, with their ids."""
    by_student = {each.student: each for own in marksheets for each in (own, *own.teammates)}
    everyone = list(by_student.values())
    share_within_teams(everyone)
    graded = [marksheet for marksheet in everyone if marksheet.has_new_record]
    save_records(db, assignment, [marksheet.record for marksheet in graded if marksheet.record])
    join_marked_groups(db, assignment, graded)
    find_offers(db, assignment, everyone)
    # Rows are made only here and in `register`, and filled at once: an empty one would look like a
    # mark that was cleared in formgrader.
    lacking = [marksheet.student for marksheet in graded if not marksheet.has_all_rows]
    add_missing_rows(db, assignment, lacking)
    for student, rows in read_student_rows(db, assignment, lacking).items():
        by_student[student].rows = rows
    mirror(db, assignment, everyone)
    return append_marks(db, assignment, [mark for each in everyone for mark in each.unsaved])


def adopt_edits(db: sql.Connection, assignment: str, students: Sequence[str] | None = None) -> None:
    """Store what was typed in formgrader, for these students or for all."""
    if students is None:
        students = students_with_rows(db, assignment)
    save_marksheets(db, assignment, open_marksheets(db, assignment, students).values())


def change_teams(db: sql.Connection, assignment: str, team_of: Mapping[str, str]) -> None:
    """Put these students in these teams. Whoever is alone in one is in none."""
    before = load_fact(db, assignment, Teams).team_of
    everyone = {**before, **team_of}
    sizes = Counter(everyone.values())
    after = {student: team for student, team in everyone.items() if sizes[team] > 1}
    moved = sorted(student for student in everyone if before.get(student) != after.get(student))
    # What was typed in formgrader is stored for the old team, before a new one could share it.
    adopt_edits(db, assignment, moved)
    save_fact(db, assignment, Teams(after))
    adopt_edits(db, assignment, moved)
