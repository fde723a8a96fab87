"""What the gradebook knows of each student, by their id."""

from collections.abc import Mapping

import msgspec
import sqlalchemy as sql

from autograder.gradebook.storage.tables import PEOPLE, put
from autograder.gradebook.students.identity import Identity


def load_identities(db: sql.Connection) -> dict[str, Identity]:
    """Everyone whom `collect` has met."""
    decode = msgspec.json.Decoder(Identity).decode
    return {row.student: decode(row.identity) for row in db.execute(PEOPLE.select())}


def save_identities(db: sql.Connection, people: Mapping[str, Identity]) -> None:
    """Remember all that is known of these students. An id, once given, is never changed."""
    rows = [
        {"student": student, "identity": msgspec.json.encode(who, order="sorted").decode()}
        for student, who in people.items()
    ]
    put(db, PEOPLE, rows)
