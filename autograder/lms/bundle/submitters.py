"""Who handed in the work, by Gradescope's own record of the submission."""

from pathlib import Path

import msgspec

from autograder.gradebook.students.identity import Identity, identity


class _User(msgspec.Struct):
    name: str | None = None
    email: str | None = None
    sid: str | int | None = None  # the student number, if the roster has one


class _Metadata(msgspec.Struct):
    users: list[_User] = []


def read_submitters(root: Path) -> list[Identity]:
    """One student, or a group. There is nobody when the staff try the autograder."""
    path = root / "submission_metadata.json"
    if not path.exists():
        return []
    users = msgspec.json.decode(path.read_bytes(), type=_Metadata).users
    return [
        identity(user.name or "", email=user.email or "", number=str(user.sid or ""))
        for user in users
    ]
