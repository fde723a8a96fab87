"""The people who may use the marking desk, and how the questions are shared out among them."""

import secrets
from collections.abc import Iterable

import msgspec
import sqlalchemy as sql

from autograder.errors import CourseError
from autograder.gradebook.marks.formgrader_rows import FORMGRADER
from autograder.gradebook.storage.tables import MARKERS

_LONGEST_NAME = 60


class Shares(msgspec.Struct, frozen=True):
    """A fact of an assignment: who marks which question. One that is not named is anyone's."""

    markers: dict[str, list[str]] = {}


def load_markers(db: sql.Connection | None) -> dict[str, str]:
    """The secret of each marker's link, by their name."""
    rows = db.execute(MARKERS.select().order_by(MARKERS.c.name)).all() if db else []
    return {row.name: row.token for row in rows}


def marker_with(db: sql.Connection | None, token: str) -> str | None:
    """Whose link holds this secret."""
    for name, own in load_markers(db).items():
        if secrets.compare_digest(own.encode(), token.encode()):
            return name
    return None


def add_markers(db: sql.Connection, names: Iterable[str]) -> None:
    """Give a link to each of these people who has none."""
    for typed in names:
        name = " ".join(typed.split())
        if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable() or name == FORMGRADER:
            raise CourseError(
                f"{typed!r} cannot be a marker's name. Give one of 1 to {_LONGEST_NAME} "
                f"characters, other than {FORMGRADER}."
            )
        if not _as_stored(db, name):
            db.execute(MARKERS.insert().values(name=name, token=secrets.token_hex(16)))


def revoke_marker(db: sql.Connection, name: str) -> None:
    """End a marker's link. Their marks stay."""
    if not (stored := _as_stored(db, " ".join(name.split()))):
        known = ", ".join(load_markers(db)) or "nobody"
        raise CourseError(f"There is no marker {name!r}. These have a link: {known}.")
    db.execute(MARKERS.delete().where(MARKERS.c.name == stored))


def _as_stored(db: sql.Connection, name: str) -> str:
    return next((known for known in load_markers(db) if known.casefold() == name.casefold()), "")
