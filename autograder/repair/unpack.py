"""Opening archives, and giving every file a name that is safe to write."""

import gzip
import io
import re
import tarfile
import zipfile
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.errors import Unreadable
from autograder.repair.log import Log, listing
from autograder.workspace.files import Files
from autograder.workspace.settings import MEGABYTE, Limits

CHECKPOINTS = ".ipynb_checkpoints"
_CLUTTER = re.compile(
    r"(?:^|/)(?:__MACOSX|__pycache__|\.git|\.?venv|\.vscode|\.idea|\.virtual_documents)/"
    r"|(?:^|/)(?:\.DS_Store|Thumbs\.db|desktop\.ini|\._[^/]*|\.~[^/]*)$|\.pyc$"
    r"|Zone\.Identifier$"
)
# nbgrader and the gradebook trust these names, so none may come out of an archive.
_RECEIPTS = ("timestamp.txt", "submission_secret.txt", "late.txt")
_UNWRITABLE = re.compile("[\0-\x1f\x7f\ud800-\udfff]")
_LONGEST_NAME, _LONGEST_PATH = 240, 2000  # bytes, with room to spare on any file system


@dataclass
class _Allowance:
    """What is left of the limits for all of one submission's archives."""

    limits: Limits
    size: int
    files: int

    def spend(self, size: int = 0, files: int = 0) -> None:
        if size > self.size:
            raise Unreadable(f"unpacks to more than {self.limits.input_mb} MB (limits.input_mb)")
        if files > self.files:
            raise Unreadable(f"holds more than {self.limits.files} files (limits.files)")
        self.size -= size
        self.files -= files


def unpack(files: Files, limits: Limits, log: Log) -> dict[str, bytes]:
    """The files without clutter. What `a.zip` holds is added as `a.zip/...`."""
    allowance = _Allowance(limits, limits.input_mb * MEGABYTE, limits.files)
    found: dict[str, bytes] = {}
    pending = deque([("", sorted(files.items()))])
    while pending:
        folder, entries = pending.popleft()
        named = _add(found, folder, entries)
        has_notebook = any(
            name.endswith(".ipynb") and not _is_zip(found[name]) and CHECKPOINTS not in name
            for name in named
        )
        for name in named:
            try:
                if members := _members(name, found[name], has_notebook, allowance):
                    depth = name.count("/") + 1 + max(inner.count("/") for inner, _ in members)
                    if depth > limits.nesting:
                        raise Unreadable(f"is nested over {limits.nesting} deep (limits.nesting)")
                    pending.append((f"{name}/", members))
            except Unreadable as cause:
                log.doubt(f"{listing([name])} {cause}.")
    return found


def _add(found: dict[str, bytes], folder: str, entries: Iterable[tuple[str, bytes]]) -> list[str]:
    named = []
    for given, content in entries:
        name = folder + _safe_name(given)
        if not _CLUTTER.search(name):
            if name in found:  # an archive can hold two versions under one name
                name = f"{name}.{len(found)}"
            found[name] = content
            named.append(name)
    return named


def _safe_name(name: str) -> str:
    parts = re.split(r"[/\\]", _UNWRITABLE.sub("_", name))
    kept = (part.encode()[-_LONGEST_NAME:] for part in parts if part not in ("", ".", ".."))
    return b"/".join(kept).decode(errors="replace").replace("\ufffd", "_") or "_"


def _is_zip(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def _members(
    name: str, content: bytes, has_notebook: bool, allowance: _Allowance
) -> list[tuple[str, bytes]]:
    """What an archive holds. One that lies beside a notebook and names no other is data."""
    lower = name.lower()
    try:
        if lower.endswith(".zip") or (_is_zip(content) and b".ipynb" in content):
            if not has_notebook or b".ipynb" in content or b".zip" in content:
                return list(_zip_members(content, allowance))
        elif lower.endswith((".tar", ".tar.gz", ".tgz")) and not has_notebook:
            return list(_tar_members(content, allowance))
    except Unreadable:
        raise
    except Exception as error:  # a damaged archive fails in a dozen unrelated ways
        raise Unreadable("is a damaged or cut-off archive") from error
    return []


def _zip_members(content: bytes, allowance: _Allowance) -> Iterator[tuple[str, bytes]]:
    allowance.spend(files=content.count(b"PK\x01\x02"))  # reading a huge index is itself slow
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        allowance.spend(size=sum(entry.file_size for entry in entries))
        for entry in entries:
            if entry.flag_bits & 1:
                raise Unreadable("is locked with a password")
            # Only for these methods does zipfile stop at the size that the index declares.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Unreadable("is packed by an unusual method")
            with archive.open(entry) as member:
                yield entry.filename, member.read(entry.file_size)


def _tar_members(content: bytes, allowance: _Allowance) -> Iterator[tuple[str, bytes]]:
    if content.startswith(b"\x1f\x8b"):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(allowance.size + 1)
        if len(content) > allowance.size:
            allowance.size = 0  # or each further archive would be inflated in turn
            allowance.spend(size=len(content))
    with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
        for entry in archive:
            allowance.spend(size=entry.size + tarfile.BLOCKSIZE, files=1)
            if entry.isfile() and (member := archive.extractfile(entry)):
                yield entry.name, member.read()


def files_beside(notebooks: Iterable[str], files: Files, reserved: Iterable[str]) -> Files:
    """Name `files` as the notebooks' code would. One further out counts as lying beside them."""
    positions = {position for name in notebooks for position in PurePosixPath(name).parents}
    unpacked = {str(position) for position in positions}
    taken = {*reserved, *_RECEIPTS}
    folders: set[str] = set()
    beside = {}
    left = sorted(name for name in files if name not in unpacked and CHECKPOINTS not in name)
    for position in sorted(positions, key=lambda position: (-len(position.parts), position)):
        prefix = "".join(f"{part}/" for part in position.parts)
        for name in (name for name in left if name.startswith(prefix)):
            inner = name.removeprefix(prefix)
            if inner in taken or inner in folders or len(inner.encode()) > _LONGEST_PATH:
                continue
            above = {inner[: slash.start()] for slash in re.finditer("/", inner)}
            if taken.isdisjoint(above):
                beside[inner] = files[name]
                taken.add(inner)
                folders |= above
        left = [name for name in left if not name.startswith(prefix)]
    return beside
