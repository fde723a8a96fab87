"""File names from downloads and archives: which are clutter, and how each is safe to write."""

import os
import re
import unicodedata
from urllib.parse import unquote

from autograder.wording import encodable
from autograder.workspace.settings import Limits

CHECKPOINTS = ".ipynb_checkpoints"
LONGEST_NAME = 240  # bytes, with room to spare on any file system

_CLUTTER = re.compile(
    r"(?:^|/)(?:__MACOSX|__pycache__|\.git|\.?venv|\.vscode|\.idea|\.virtual_documents)/"
    r"|(?:^|/)(?:\.DS_Store|Thumbs\.db|desktop\.ini|\._[^/]*|\.~[^/]*)$|\.pyc$"
    r"|Zone\.Identifier$",
    re.IGNORECASE,
)
_UNWRITABLE = re.compile("[\0-\x1f\x7f\ud800-\udfff]")
_NOT_ON_WINDOWS = re.compile(
    r"""
    [<>:"|?*\x00-\x1f]
    | [. ]\Z
    | ^(?=(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])[ ]*(?:\.|\Z)).  # a device
    """,
    re.VERBOSE | re.IGNORECASE,
)


def is_clutter(name: str) -> bool:
    """Whether an operating system or an editor made the file, and not the student."""
    return bool(_CLUTTER.search(name))


def is_archive(name: str) -> bool:
    """Whether a student may have packed their work in a file of this name."""
    return name.lower().endswith((".zip", ".tar", ".tar.gz", ".tgz"))


def tidy_name(name: str) -> str:
    """One spelling for a name, whether Windows, macOS or the LMS wrote it."""
    name = encodable(name).replace("\\", "/")
    return unicodedata.normalize("NFC", re.sub(r"^(\./)+", "", name))


def path_fault(name: str, limits: Limits) -> str:
    """Why a file cannot be written under this relative name, or nothing."""
    parts = name.split("/")
    if re.match(r"[A-Za-z]:/", name) or {"", ".", ".."} & set(parts):
        return "its path leads out of the folder"
    if len(parts) > limits.nesting:
        return f"it is more than {limits.nesting} folders deep (limits.nesting)"
    encoded = portable_name(name).encode(errors="replace")
    if len(encoded) > 1000 or any(len(part) > LONGEST_NAME for part in encoded.split(b"/")):
        return "its name is too long"
    return ""


def portable_name(name: str) -> str:
    """The name to store a file under, which Windows can hold too.

    What Windows forbids is escaped as in a URL: `D:x.py` is `D%3Ax.py`, and `aux.py` is `%61ux.py`.
    """
    return "/".join(_NOT_ON_WINDOWS.sub(_escaped, part) for part in name.split("/"))


def working_name(name: str) -> str:
    """The name that a file has while it is graded, which never leads out of its folder.

    It undoes `portable_name` where the system allows, so that `import aux` still works.
    """
    parts = []
    for stored in re.split(r"[/\\]", name):
        given = unquote(stored)
        part = given if portable_name(given) == stored else stored
        if part in ("", ".", ".."):
            continue
        part = _UNWRITABLE.sub("_", part)
        if os.name == "nt":
            part = portable_name(part)
        parts.append(part.encode()[-LONGEST_NAME:].decode(errors="replace"))
    return "/".join(parts).replace("\N{REPLACEMENT CHARACTER}", "_") or "_"


def _escaped(character: re.Match[str]) -> str:
    return f"%{ord(character[0]):02X}"
