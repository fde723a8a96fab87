"""Telling which LMS a download is from, and so whose work each file is. See docs/lms.md."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.lms.handin import Context, Handin, HandinFile, base_name, is_work
from autograder.lms.interface import Lms
from autograder.lms.systems import PLAIN, SYSTEMS
from autograder.workspace.archive import ArchiveEntry


@dataclass
class Download:
    """The files of a download, sorted into attempts, the LMS's own records and the rest."""

    lms: str  # empty for a plain folder
    files: dict[Handin, list[tuple[str, ArchiveEntry]]] = field(default_factory=dict)
    lms_records: list[str] = field(default_factory=list)  # receipts and indexes
    unmatched: list[str] = field(default_factory=list)


def recognise(files: Sequence[ArchiveEntry], context: Context) -> Download:
    """Read a download as the first LMS whose names fit half of its notebooks, or as plain."""
    work = [entry.name for entry in files if is_work(entry.name)]
    for lms in SYSTEMS:
        owned = list(lms.read_download(files, context))
        owned_names = {file.entry.name for file in owned}
        if owned and sum(name in owned_names for name in work) >= len(work) / 2:
            return _sort_files(lms, owned, files)
    return _sort_files(PLAIN, list(PLAIN.read_download(files, context)), files)


def _sort_files(lms: Lms, owned: Sequence[HandinFile], files: Sequence[ArchiveEntry]) -> Download:
    download = Download(lms.name)
    for handin, name, entry in owned:
        download.files.setdefault(handin, []).append((name, entry))
    owned_names = {file.entry.name for file in owned}
    for entry in files:
        if entry.name in owned_names:
            continue
        if lms.is_record(base_name(entry)):
            download.lms_records.append(entry.name)
        else:
            download.unmatched.append(entry.name)
    return download
