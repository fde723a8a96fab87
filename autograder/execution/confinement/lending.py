"""Lending large given files to one student's process after another, without copying them anew.

Each job keeps one copy of each file, and links it into the working folder. The code may write to
it, as it could in Jupyter. The copy is then made again before anyone else gets it.
"""

import ctypes
import os
import shutil
import struct
import sys
from dataclasses import dataclass
from pathlib import Path

from autograder.workspace.given import DataFile

_IN_MODIFY, _IN_CLOSE_WRITE = 0x2, 0x8
_QUEUE_OVERFLOWED = -1
_EVENT = struct.Struct("iIII")  # An event on a file, unlike one in a folder, carries no name.
_LONG_AGO_NS = 10**18  # the time of every copy, so that a write shows however soon it comes


class _WriteWatch:
    """Tells which files have been open for writing.

    A file's times cannot: on tmpfs, a write through `np.memmap` leaves them as they were.
    """

    def __init__(self) -> None:
        self._descriptor = -1
        if sys.platform == "linux":
            self._libc = ctypes.CDLL(None)
            self._descriptor = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)

    def add(self, path: Path) -> int | None:
        """The number under which writes to the file are told, or None if they will not be."""
        if self._descriptor < 0:
            return None
        events = _IN_MODIFY | _IN_CLOSE_WRITE
        number: int = self._libc.inotify_add_watch(self._descriptor, bytes(path), events)
        return number if number >= 0 else None

    def written(self) -> set[int]:
        """The numbers of the files that were written since the last call."""
        numbers: set[int] = set()
        while self._descriptor >= 0:
            try:
                events = os.read(self._descriptor, 4096 * _EVENT.size)
            except BlockingIOError:
                break
            numbers.update(number for number, *_ in _EVENT.iter_unpack(events))
        return numbers

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)


@dataclass(frozen=True)
class _Copy:
    path: Path
    watch: int | None


class Lender:
    """Keeps its copies in `folder`, which students' code cannot reach."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._watch: _WriteWatch | None = None
        self._copies: dict[tuple[str, str], _Copy] = {}

    def discard_spoiled(self) -> None:
        """Call this when no student's process is alive, before lending to the next."""
        written = self._watch.written() if self._watch else set()
        for key, copy in list(self._copies.items()):
            if copy.watch is None or copy.watch in written or _QUEUE_OVERFLOWED in written:
                self._copies.pop(key).path.unlink()

    def lend(self, file: DataFile, target: str) -> None:
        """Make `target` a file with the given content."""
        key = file.path, file.digest
        if key not in self._copies:
            self._copies[key] = self._copy(file)
        try:
            os.link(self._copies[key].path, target)
        except PermissionError:  # The file system has no hard links.
            shutil.copy2(self._copies[key].path, target)

    @staticmethod
    def is_as_lent(file: DataFile, status: os.stat_result) -> bool:
        """Whether a file of the working folder needs no reading back."""
        return (status.st_size, status.st_mtime_ns) == (file.size, _LONG_AGO_NS)

    def close(self) -> None:
        """Delete the copies."""
        if self._watch:
            self._watch.close()
        self._watch, self._copies = None, {}
        shutil.rmtree(self._folder, ignore_errors=True)

    def _copy(self, file: DataFile) -> _Copy:
        if self._watch is None:
            self._folder.mkdir(mode=0o700)
            self._watch = _WriteWatch()
        path = self._folder / os.urandom(8).hex()
        file.copy_to(path)
        path.chmod(0o666)  # The student's process may run as another user.
        os.utime(path, ns=(_LONG_AGO_NS, _LONG_AGO_NS))
        return _Copy(path, self._watch.add(path))
