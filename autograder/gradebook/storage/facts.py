"""What the gradebook remembers about an assignment as a whole, one document of each kind."""

from datetime import datetime, timedelta
from typing import TypeVar

import msgspec
import sqlalchemy as sql

from autograder.gradebook.storage.tables import FACTS, put


class Collected(msgspec.Struct, frozen=True):
    """Where the assignment's work came from."""

    lms: str = ""
    title: str = ""  # the LMS's name or number for the assignment
    roster: dict[str, str] = {}  # everyone on a roster, with the name of their group if any


class CopiedDates(msgspec.Struct, frozen=True):
    """The dates that we copied into nbgrader's tables, as against those that a TA set there."""

    due: datetime | None = None
    extensions: dict[str, timedelta] = {}
    covered: dict[str, timedelta] = {}  # a TA's own extensions, which ours have overwritten


class LmsDates(msgspec.Struct, frozen=True):
    """What the LMS's own sheet says of due dates."""

    # By student id: their own due date or the end of their extension, whichever is later. One
    # without a zone is read in the course's.
    due: dict[str, datetime] = {}


class LmsExcuses(msgspec.Struct, frozen=True):
    """Who is excused in the assignment's column, on the sheet that `export` last filled."""

    students: frozenset[str] = frozenset()


class Uncollected(msgspec.Struct, frozen=True):
    """By student, when the LMS's sheet says that work came which `collect` has not seen."""

    times: dict[str, datetime] = {}  # one without a zone is read in the course's


class GivenTimes(msgspec.Struct, frozen=True):
    """Times under `handed_in` that release 0.2.0 tied to attempts, by student. They still hold."""

    times: dict[str, dict[int, datetime]] = {}


class Teams(msgspec.Struct, frozen=True):
    """By student, a name for the work that they last handed in together with others."""

    team_of: dict[str, str] = {}


class ExportedSlipDays(msgspec.Struct, frozen=True):
    """The late days that were spent on it when its marks were last exported, by student.

    Gradebooks store it under the name of this class, which therefore keeps the earlier word.
    """

    spent: dict[str, int] = {}


class Registered(msgspec.Struct, frozen=True):
    """Its presence shows that this gradebook is the one that the assignment was graded into."""

    # By notebook, each grade id that students' copies may hold, with the Jupyter id of its cell.
    cell_ids: dict[str, dict[str, str]] = {}


Fact = TypeVar("Fact", bound=msgspec.Struct)


def facts_by_assignment(db: sql.Connection | None, kind: type[Fact]) -> dict[str, Fact]:
    """The document of this kind for each assignment that has one."""
    rows = db.execute(FACTS.select().where(FACTS.c.kind == kind.__name__)).all() if db else []
    return {row.assignment: msgspec.json.decode(row.content, type=kind) for row in rows}


def load_fact(db: sql.Connection | None, assignment: str, kind: type[Fact]) -> Fact:
    """The assignment's document of this kind, or one with the defaults."""
    named = FACTS.c.assignment == assignment, FACTS.c.kind == kind.__name__
    content = db.scalar(sql.select(FACTS.c.content).where(*named)) if db else None
    return msgspec.json.decode(content, type=kind) if content else kind()


def save_fact(db: sql.Connection, assignment: str, fact: msgspec.Struct) -> None:
    """Store a document. The name of its class is stored with it, so that name must not change."""
    content = msgspec.json.encode(fact).decode()
    put(db, FACTS, [{"assignment": assignment, "kind": type(fact).__name__, "content": content}])
