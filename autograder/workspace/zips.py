"""Writing zips that hold no trace of when or where they were made, and reading them back."""

import io
import zipfile
from collections.abc import Collection

from autograder.workspace.files import Files

_UNIX = 3  # For any other system, the modes are ignored.


def zipped(
    files: Files, compression: int = zipfile.ZIP_DEFLATED, executable: Collection[str] = ()
) -> bytes:
    """The same files always give the same bytes, so git sees no change where there is none."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = _UNIX
            entry.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(entry, content, compression)
    return buffer.getvalue()


def unzipped(content: bytes) -> dict[str, bytes]:
    """The files of a zip of our own. Anyone else's goes through `archive.py`, which has limits."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
