"""Changing who is in which team, so that a mark goes to the team that it was given to."""

from collections import Counter
from collections.abc import Mapping

import sqlalchemy as sql

from autograder.gradebook.marks.stored_marksheets import (
    adopt_edits,
)
from autograder.gradebook.storage.facts import Teams, load_fact, save_fact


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
