"""The guarded unpacker, for an LMS's download, students' archives and the search for leaks."""

import bz2
import contextlib
import gzip
import io
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from autograder.errors import CourseError, Unreadable
from autograder.workspace.files import walk_files
from autograder.workspace.given import DataFiles
from autograder.workspace.names import CHECKPOINTS, is_clutter, path_fault, tidy_name
from autograder.workspace.settings import MEGABYTE, Limits

MAX_EXPANSION = 200  # notebooks shrink to a tenth or so; only a zip bomb does much better
_NOT_A_FILE = "it is a link or a device, not a file"

_Decompressor = Callable[[IO[bytes]], IO[bytes] | io.BufferedIOBase]
_DECOMPRESSOR_BY_SIGNATURE: dict[bytes, _Decompressor] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\0|\]\0\0..\xff{8}": lzma.open,
}


class DamagedArchive(Unreadable):
    """An archive that cannot be opened, whatever the limits."""


@dataclass(frozen=True)
class ArchiveEntry:
    name: str  # its path in the download, with forward slashes
    size: int
    read: Callable[[], bytes]
    fault: str = ""  # why it must not be read


@dataclass
class Listing:
    entries: list[ArchiveEntry] = field(default_factory=list)
    set_aside: list[ArchiveEntry] = field(default_factory=list)  # clutter and checkpoints
    refused: list[tuple[str, str]] = field(default_factory=list)  # name and cause


@dataclass
class Allowance:
    """What is left of the limits for all of one submission's archives, or for one given file."""

    limits: Limits
    size: int
    files: int
    given: DataFiles = field(default_factory=dict)  # Copies of these are not unpacked.
    # An instructor's archive may be packed in any way, and its limits are not settings.
    is_instructors: bool = False

    def is_given(self, name: str, size: int) -> bool:
        """Whether a member has the name, in whichever folder, and the size of a given file."""
        parts = name.split("/")
        endings = ("/".join(parts[start:]) for start in range(min(len(parts), self.limits.nesting)))
        return any(end in self.given and self.given[end].size == size for end in endings)

    def spend(self, size: int = 0, files: int = 0) -> None:
        """Take bytes and files from what is left, or raise `Unreadable` if too little is."""
        if size > self.size:
            raise self._refusal(f"unpacks to more than {self.limits.input_mb} MB", "input_mb")
        if files > self.files:
            raise self._refusal(f"holds more than {self.limits.files} files", "files")
        self.size -= size
        self.files -= files

    def _refusal(self, cause: str, setting: str) -> Unreadable:
        return Unreadable(cause if self.is_instructors else f"{cause} (limits.{setting})")


@contextlib.contextmanager
def open_download(
    path: Path, limits: Limits, given_sizes: Collection[int] = ()
) -> Iterator[Listing]:
    """List a download, zipped or unpacked. No file is read until it is asked for.

    A file may be larger than the limit by the size of the given files, which it may be or hold.
    """
    spare = sum(given_sizes)
    if path.is_dir():
        yield _sort_out(_folder_entries(path), limits, spare)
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
        listing = _sort_out(_zip_entries(archive), limits, spare)
        sizes = set(given_sizes)
        _refuse_bomb(path, [entry for entry in listing.entries if entry.size not in sizes], limits)
        yield listing


def is_zip(content: bytes) -> bool:
    """Whether a file is a zip, under any name: .docx, .npz and .whl are zips too."""
    return content.startswith(b"PK\x03\x04")


def is_tar(content: bytes) -> bool:
    """Whether a file is an uncompressed tar file, under any name."""
    return content[257:262] == b"ustar"


def unpack_any(name: str, content: bytes, allowance: Allowance) -> Iterator[tuple[str, bytes]]:
    """What a zip, tar, gzip, bzip2 or xz file holds, one layer deep. Other files hold nothing."""
    if is_zip(content):
        yield from unpack_zip(content, allowance)
    elif is_tar(content):
        yield from unpack_tar(content, allowance)
    else:
        for signature, decompressor in _DECOMPRESSOR_BY_SIGNATURE.items():
            if re.match(signature, content, re.DOTALL):
                inner = _decompress(content, decompressor, allowance)
                allowance.spend(size=len(inner))
                yield PurePosixPath(name).stem, inner


def unpack_zip(content: bytes, allowance: Allowance) -> Iterator[tuple[str, bytes]]:
    """The names and contents of a zip's files. Raises `Unreadable` unless all can be read."""
    listed = content.count(b"PK\x01\x02")  # reading a huge index is itself slow
    allowance.spend(files=max(0, listed - len(allowance.given)))
    with _reporting_damage(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        entries = [e for e in _zip_entries(archive) if not allowance.is_given(e.name, e.size)]
        if not allowance.is_instructors:
            entries = [entry for entry in entries if entry.fault != _NOT_A_FILE]
        allowance.spend(size=sum(entry.size for entry in entries))
        if not allowance.is_instructors and any(entry.fault for entry in entries):
            raise Unreadable("is locked with a password, or packed in an unusual way")
        for entry in entries:
            yield entry.name, entry.read()


def unpack_tar(content: bytes, allowance: Allowance) -> Iterator[tuple[str, bytes]]:
    """As `unpack_zip`, for a tar file that may be gzipped."""
    if content.startswith(b"\x1f\x8b"):
        content = _decompress(content, gzip.open, allowance)
    with _reporting_damage(), tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
        for entry in archive:
            if allowance.is_given(tidy_name(entry.name), entry.size):
                continue
            allowance.spend(size=entry.size + tarfile.BLOCKSIZE, files=1)
            if entry.isfile() and (member := archive.extractfile(entry)):
                yield tidy_name(entry.name), member.read()


def _decompress(content: bytes, decompressor: _Decompressor, allowance: Allowance) -> bytes:
    """Refuses what is too large, and leaves it to the caller to spend what it keeps."""
    room = allowance.size + sum(f.size + 4 * tarfile.BLOCKSIZE for f in allowance.given.values())
    with _reporting_damage():
        content = decompressor(io.BytesIO(content)).read(room + 1)
    if len(content) > room:
        allowance.size = 0  # or each further archive would be inflated in turn
        allowance.spend(size=len(content))
    return content


@contextlib.contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except Unreadable:
        raise
    except Exception as error:  # a damaged archive fails in a dozen unrelated ways
        raise DamagedArchive("is a damaged or cut-off archive") from error


def _sort_out(found: Iterator[ArchiveEntry], limits: Limits, spare: int) -> Listing:
    listing = Listing()
    for entry in found:
        if entry.size > limits.input_mb * MEGABYTE + spare:
            entry = replace(
                entry, fault=f"it is larger than {limits.input_mb} MB (limits.input_mb)"
            )
        if fault := path_fault(entry.name, limits):
            listing.refused.append((entry.name, fault))
        elif is_clutter(entry.name) or CHECKPOINTS in entry.name.split("/"):
            listing.set_aside.append(entry)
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


def _folder_entries(folder: Path) -> Iterator[ArchiveEntry]:
    for name, found in walk_files(folder):
        status = found.stat(follow_symlinks=False)
        read = Path(found.path).read_bytes
        yield ArchiveEntry(tidy_name(name), status.st_size, read, _mode_fault(status.st_mode))


def _zip_entries(archive: zipfile.ZipFile) -> Iterator[ArchiveEntry]:
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # macOS writes UTF-8 names and does not say so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        name = tidy_name(name)
        if not name or name.endswith("/"):
            continue
        fault = _mode_fault(info.external_attr >> 16)
        # zipfile bounds what one read unpacks only for these two methods.
        is_bounded = info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        is_encrypted = info.flag_bits & 1
        if is_encrypted or not is_bounded:
            fault = "it is encrypted or packed in an unusual way; unpack the zip yourself"
        yield ArchiveEntry(name, info.file_size, partial(_unpack, archive, info), fault)


def _mode_fault(mode: int) -> str:
    return "" if stat.S_IFMT(mode) in (0, stat.S_IFREG) else _NOT_A_FILE


def _unpack(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as packed:
            return packed.read(info.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise OSError("it is damaged; download it again") from error
