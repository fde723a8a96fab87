"""Teams. Each member has a copy of the team's work, and what is said of one copy is said of all."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import sqlalchemy as sql

from autograder.gradebook.storage.facts import Teams, load_fact


def teams_by_member(db: sql.Connection | None, assignment: str) -> dict[str, list[str]]:
    """For each student who is in a team, all of its members."""
    members = defaultdict(list)
    team_of = load_fact(db, assignment, Teams).team_of
    for student, team in sorted(team_of.items()):
        members[team].append(student)
    return {student: members[team] for student, team in team_of.items() if len(members[team]) > 1}


def with_teammates(students: Iterable[str], teams: Mapping[str, Sequence[str]]) -> list[str]:
    """The students, and then whoever else is in a team with one of them."""
    students = list(students)
    mates = (mate for student in students for mate in teams.get(student, ()))
    return list(dict.fromkeys([*students, *mates]))
