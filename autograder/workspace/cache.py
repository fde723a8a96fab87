"""Results that are kept in `.mle-course/`, each under a fingerprint of all that it came from."""

import contextlib
from pathlib import Path
from typing import TypeVar

import msgspec

from autograder.workspace.files import replace_file

_Result = TypeVar("_Result")


def read_cached(path: Path, fingerprint: str, kind: type[_Result]) -> _Result | None:
    """None if nothing sound is kept there under this fingerprint."""
    with contextlib.suppress(OSError, msgspec.DecodeError):
        stored, result = msgspec.msgpack.decode(path.read_bytes(), type=tuple[str, msgspec.Raw])
        if stored == fingerprint:
            return msgspec.msgpack.decode(result, type=kind)
    return None


def write_cached(path: Path, fingerprint: str, result: object) -> None:
    """Keep a result in place of any earlier one."""
    replace_file(path, msgspec.msgpack.encode((fingerprint, result)))
