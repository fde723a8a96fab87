"""The files of a download, zipped or unpacked. Nothing is read until it is asked for."""

import contextlib
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from autograder.errors import CourseError
from autograder.wording import encodable
from autograder.workspace.files import walk_files
from autograder.workspace.settings import MEGABYTE, Limits

MAX_EXPANSION = 200  # notebooks shrink to a tenth or so; only a zip bomb does much better
_CLUTTER = re.compile(
    r"(^|/)(__MACOSX|\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|\.ipynb_checkpoints|__pycache__"
    r"|\.git)(/|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ArchiveEntry:
    name: str  # its path in the download, with forward slashes
    size: int
    read: Callable[[], bytes]
    fault: str = ""  # why it must not be read


@dataclass
class Listing:
    entries: list[ArchiveEntry] = field(default_factory=list)
    clutter: list[str] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)  # name and cause


@contextlib.contextmanager
def open_download(path: Path, limits: Limits) -> Iterator[Listing]:
    if path.is_dir():
        yield _sort_out(_folder_entries(path), limits)
        return
    if not path.is_file():
        raise CourseError(f"There is no file or folder {path}. Give the LMS's download.")
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise CourseError(
            f"{path} is not a zip file, or was cut short. Download it again, or give a folder."
        ) from error
    with archive:
        listing = _sort_out(_zip_entries(archive), limits)
        _refuse_bomb(path, listing.entries, limits)
        yield listing


def path_fault(name: str, limits: Limits) -> str:
    """Why a file cannot be written under this relative name, or nothing."""
    parts = name.split("/")
    if re.match(r"[A-Za-z]:/", name) or {"", ".", ".."} & set(parts):
        return "its path leads out of the folder"
    if len(parts) > limits.nesting:
        return f"it is more than {limits.nesting} folders deep (limits.nesting)"
    encoded = name.encode(errors="replace")
    if len(encoded) > 1000 or any(len(part) > 240 for part in encoded.split(b"/")):
        return "its name is too long"
    return ""


def _sort_out(found: Iterator[ArchiveEntry], limits: Limits) -> Listing:
    listing = Listing()
    for entry in found:
        if entry.size > limits.input_mb * MEGABYTE:
            entry = replace(
                entry, fault=f"it is larger than {limits.input_mb} MB (limits.input_mb)"
            )
        if fault := path_fault(entry.name, limits):
            listing.refused.append((entry.name, fault))
        elif _CLUTTER.search(entry.name):
            listing.clutter.append(entry.name)
        else:
            listing.entries.append(entry)
    return listing


def _refuse_bomb(path: Path, entries: Sequence[ArchiveEntry], limits: Limits) -> None:
    entries = [entry for entry in entries if not entry.fault]
    unpacked = sum(entry.size for entry in entries)
    if unpacked > max(limits.input_mb * MEGABYTE, MAX_EXPANSION * path.stat().st_size):
        largest = max(entries, key=lambda entry: entry.size)
        raise CourseError(
            f"{path} would unpack to {unpacked // MEGABYTE} MB, over {MAX_EXPANSION} times its "
            f"size; its largest entry is {largest.name}. If you trust it, unpack it yourself "
            "and collect the folder."
        )


def _tidy(name: str) -> str:
    """One spelling for a name, whether Windows, macOS or the LMS wrote it."""
    name = encodable(name).replace("\\", "/")
    return unicodedata.normalize("NFC", re.sub(r"^(\./)+", "", name))


def _folder_entries(folder: Path) -> Iterator[ArchiveEntry]:
    for name, found in walk_files(folder):
        status = found.stat(follow_symlinks=False)
        read = Path(found.path).read_bytes
        yield ArchiveEntry(_tidy(name), status.st_size, read, _mode_fault(status.st_mode))


def _zip_entries(archive: zipfile.ZipFile) -> Iterator[ArchiveEntry]:
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # macOS writes UTF-8 names and does not say so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        name = _tidy(name)
        if not name or name.endswith("/"):
            continue
        fault = _mode_fault(info.external_attr >> 16)
        # zipfile bounds what one read unpacks only for these two methods.
        if info.flag_bits & 1 or info.compress_type not in (0, zipfile.ZIP_DEFLATED):
            fault = "it is encrypted or packed in an unusual way; unpack the zip yourself"
        yield ArchiveEntry(name, info.file_size, partial(_unpack, archive, info), fault)


def _mode_fault(mode: int) -> str:
    return "" if stat.S_IFMT(mode) in (0, stat.S_IFREG) else "it is a link or a device, not a file"


def _unpack(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as packed:
            return packed.read(info.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise OSError("it is damaged; download it again") from error
