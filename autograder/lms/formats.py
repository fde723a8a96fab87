"""Telling which LMS a download is from, and so whose work each file is.

See docs/reference/lms.md.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.lms.handin import Context, Handin, HandinFile, base_name, is_work
from autograder.lms.interface import Lms
from autograder.lms.systems import PLAIN, SYSTEMS, lms_named
from autograder.workspace.archive import ArchiveEntry, Listing
from autograder.workspace.names import CHECKPOINTS, is_clutter


@dataclass
class Download:
    """The files of a download, sorted into attempts, the LMS's own records and the rest."""

    lms: str  # empty for a plain folder
    files: dict[Handin, list[tuple[str, ArchiveEntry]]] = field(default_factory=dict)
    lms_records: list[str] = field(default_factory=list)  # receipts and indexes
    unmatched: list[str] = field(default_factory=list)

    @property
    def entries(self) -> set[ArchiveEntry]:
        """The files that are part of some attempt."""
        return {entry for files in self.files.values() for _, entry in files}

    @property
    def title(self) -> str:
        """The LMS's name or number for the assignment, if the download has one."""
        return next(iter(self.files)).title


def recognise(files: Sequence[ArchiveEntry], context: Context) -> Download:
    """Read a download as the first LMS whose names fit half of its notebooks, or as plain."""
    work = [entry.name for entry in files if is_work(entry.name)]
    for lms in SYSTEMS:
        owned = list(lms.read_download(files, context))
        owned_names = {file.entry.name for file in owned}
        if owned and sum(name in owned_names for name in work) >= len(work) / 2:
            return _sort_files(lms, owned, files)
    return _sort_files(PLAIN, list(PLAIN.read_download(files, context)), files)


def add_checkpoints(download: Download, listing: Listing, context: Context) -> None:
    """Give each attempt the checkpoints in its folder, from which grading can recover work.

    They had no say in which LMS it is. Those in a folder of several students' files are the TA's.
    """
    owners = defaultdict(set)
    for handin, files in download.files.items():
        for _, entry in files:
            for folder in PurePosixPath(entry.name).parents:
                owners[folder].add(handin.who)
    checkpoints = set()
    for entry in listing.set_aside:
        folder = PurePosixPath(entry.name).parent
        is_notebook = entry.name.endswith(".ipynb") and not is_clutter(entry.name)
        if is_notebook and folder.name == CHECKPOINTS and len(owners[folder.parent]) <= 1:
            checkpoints.add(entry)
    if not checkpoints:
        return
    lms = lms_named(download.lms)
    for handin, name, entry in lms.read_download([*listing.entries, *checkpoints], context):
        if entry in checkpoints and CHECKPOINTS in name:
            download.files.setdefault(handin, []).append((name, entry))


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
