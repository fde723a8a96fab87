"""Reading one attempt out of a download."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from autograder.fingerprint import digest
from autograder.gradebook.attempts import Attempt
from autograder.lms.handin import Handin
from autograder.workspace.archive import ArchiveEntry
from autograder.workspace.files import Files
from autograder.workspace.names import path_fault, portable_name
from autograder.workspace.settings import MEGABYTE, Limits
from autograder.workspace.submissions import RECEIPT_FILES


def read_attempt(
    entries: Sequence[tuple[str, ArchiveEntry]], limits: Limits
) -> tuple[dict[str, bytes], dict[str, str]]:
    """An attempt's files, and the causes for those that are refused, by name in the download."""
    files: dict[str, bytes] = {}
    refused = {}
    taken: dict[str, bool] = dict.fromkeys(RECEIPT_FILES, False)
    room = limits.input_mb * MEGABYTE
    # Notebooks come first and then small files, so that a limit costs as little as it can.
    for name, entry in sorted(
        entries, key=lambda e: (not e[0].endswith(".ipynb"), e[1].size, e[0])
    ):
        fault = entry.fault or path_fault(name, limits)
        if entry.size > room:
            fault = fault or f"the submission is over {limits.input_mb} MB (limits.input_mb)"
        if len(files) >= limits.files:
            fault = fault or f"the submission has over {limits.files} files (limits.files)"
        if not fault:
            try:
                content = entry.read()
            except OSError as error:
                fault = error.strerror or str(error)
            else:
                files[_free_name(portable_name(name), taken)] = content
                room -= len(content)
        if fault:
            refused[entry.name] = fault
    return files, refused


def _free_name(name: str, taken: dict[str, bool]) -> str:
    """Rename what would overwrite another file, or pass for the grader's own record of the time.

    `taken` tells of each path so far whether it is a folder.
    """
    *folders, _ = parts = name.split("/")
    path = ""
    for depth, part in enumerate(parts):
        is_folder, candidate, copy = depth < len(folders), path + part, 1
        while (key := candidate.casefold()) in taken and not (is_folder and taken[key]):
            copy += 1
            candidate = f"{path}{copy}-{part}"
        taken[key] = is_folder
        path = f"{candidate}/"
    return path[:-1]


def attempt_of(handin: Handin, files: Files, zone: ZoneInfo, lms: str) -> Attempt:
    """What to record of an attempt whose files have been read."""
    read_in = zone.key if handin.time and not handin.time.tzinfo else ""
    return Attempt(
        digest(files),
        handin.time,
        read_in,
        handin.missing_time,
        handin.serial,
        handin.address,
        lms,
    )
