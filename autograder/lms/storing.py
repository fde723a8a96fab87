"""Reading one attempt out of a download."""

from collections.abc import Callable, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from autograder.fingerprint import digest
from autograder.gradebook.students.attempts import Attempt, History
from autograder.lms.handin import Handin
from autograder.workspace.archive import ArchiveEntry
from autograder.workspace.files import Files
from autograder.workspace.given import Given, data_digest, given_names, given_sizes
from autograder.workspace.names import CHECKPOINTS, is_archive, path_fault, portable_name
from autograder.workspace.settings import MEGABYTE, Limits
from autograder.workspace.submissions import RECEIPT_FILES


def read_attempt(
    entries: Sequence[tuple[str, ArchiveEntry]],
    limits: Limits,
    given: Given,
    stored_name: Callable[[str], str] = portable_name,
) -> tuple[dict[str, bytes], dict[str, str]]:
    """An attempt's files, and the causes for those that are refused, by name in the download.

    The `given` files count against no limit, and an unchanged copy of the data is left out.
    """
    sizes = given_sizes(given)
    copies = given_names([name for name, _ in entries], sizes)
    large = {file.size for file in given.data.values()}

    def urgency(pair: tuple[str, ArchiveEntry]) -> tuple[bool, bool, int, str]:
        """Notebooks come first and then small files, so that a limit costs as little as it can."""
        name, entry = pair
        is_spare = entry.size in large or CHECKPOINTS in name
        return is_spare, not name.endswith(".ipynb"), entry.size, name

    files: dict[str, bytes] = {}
    refused = {}
    taken: dict[str, bool] = dict.fromkeys(RECEIPT_FILES, False)
    room, places = limits.input_mb * MEGABYTE, limits.files
    room_in_archives = sum(sizes.values())  # for the given files that they may hold
    for name, entry in sorted(entries, key=urgency):
        free = min(entry.size, sizes[copies[name]]) if name in copies else 0
        if is_archive(name) and name not in copies:
            free = min(entry.size, room_in_archives)
            room_in_archives -= free
        fault = entry.fault or path_fault(name, limits)
        if entry.size - free > room:
            fault = fault or f"the submission is over {limits.input_mb} MB (limits.input_mb)"
        if not places and name not in copies:
            fault = fault or f"the submission has over {limits.files} files (limits.files)"
        try:
            content = b"" if fault else entry.read()
        except OSError as error:
            fault = error.strerror or str(error)
        data = given.data.get(copies.get(name, ""))
        if fault:
            refused[entry.name] = fault
        elif data is None or data.digest != data_digest([content]):
            files[_free_name(stored_name(name), taken)] = content
            room -= max(0, len(content) - free)
            if name not in copies:
                places -= 1
    return files, refused


def digest_of_work(files: Files, given: Given) -> str:
    """What an attempt is known by. Whether a copy of the data is kept depends on today's data."""
    data = given_names(files, given.data)
    return digest({name: content for name, content in files.items() if name not in data})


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


def attempt_of(
    handin: Handin, time: datetime | None, work: str, zone: ZoneInfo, lms: str
) -> Attempt:
    """What to record of an attempt whose files have the digest `work`."""
    read_in = zone.key if time and not time.tzinfo else ""
    return Attempt(work, time, read_in, handin.missing_time, handin.serial, handin.address, lms)


def fits_download(attempt: Attempt, history: History | None, saved: datetime | None) -> bool:
    """Whether the time that a roster gives an attempt can be that of its files.

    A roster and a download of the same moment agree: the files and the time are both new, or are
    on record together. And the time is not after the download was `saved`.
    """
    timed = [(each.digest, each.time) for each in history.attempts if each.time] if history else []
    if (attempt.digest, attempt.time) in timed:
        return True
    if any(work == attempt.digest or (work and time == attempt.time) for work, time in timed):
        return False
    return not (saved and attempt.stamp and attempt.stamp > saved)
