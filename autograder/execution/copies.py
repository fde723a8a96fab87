"""A copy of the student's process, which sleeps until the grader returns to that moment.

The copy takes back what the original did meanwhile to things that forks share: the scratch folder
and the positions in open files. It does so itself, and so inside the confinement.
"""

import contextlib
import itertools
import os
import random
import shutil
import socket
import stat
import threading
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from autograder.execution.channel import Channel
from autograder.execution.scratch import Scratch

AWAKE = b"!"

_LARGEST_KEPT = 1_000_000  # bytes; a larger file is only checked to be unchanged
_THREADS_FIELD = 17  # of /proc/self/stat, after the name
_LONGEST_GAP = 10  # between open descriptors, of which the lowest free one is always used next


@dataclass(frozen=True)
class _NotKept:
    """Stands for a link, a large file or one that is lent."""

    size: int
    modified: int


Listing = dict[str, bytes | _NotKept | None]
"""All that the scratch folder holds, by path. None is a folder, and comes before its content."""


def list_folder(scratch: Scratch, ignored: Collection[str] = ()) -> Listing:
    """What the student's code can find in its scratch folder now, apart from some names."""
    found: Listing = {}
    ours = {str(scratch.progress), str(scratch.raw_output)}
    pending = [str(scratch.root)]
    while pending:
        for entry in sorted(os.scandir(pending.pop()), key=lambda entry: entry.name):
            if entry.path in ours or entry.name in ("__pycache__", *ignored):
                continue
            status = entry.stat(follow_symlinks=False)
            if entry.is_dir(follow_symlinks=False):
                found[entry.path] = None
                pending.append(entry.path)
            elif entry.is_symlink() or status.st_nlink > 1 or status.st_size > _LARGEST_KEPT:
                found[entry.path] = _NotKept(status.st_size, status.st_mtime_ns)
            else:
                found[entry.path] = Path(entry.path).read_bytes()
    return found


def can_copy() -> bool:
    """A fork would lack the other threads, and would keep a pipe to another process from ending."""
    has_a_pipe = any(stat.S_ISFIFO(mode) for mode in _open_files().values())
    # Only the kernel knows of a library's own threads. Nothing waits for that of a progress bar.
    idle = [each for each in threading.enumerate() if type(each).__module__ == "tqdm._monitor"]
    with contextlib.suppress(OSError):
        threads = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[_THREADS_FIELD]
        return int(threads) == 1 + len(idle) and not has_a_pipe
    return False


def leave_a_copy(channel: Channel, scratch: Scratch) -> Channel:
    """Fork, and return the channel to serve on. The copy returns only once it is woken."""
    _, descriptors, *_ = socket.recv_fds(channel.connection, 1, 1)
    own = Channel(socket.socket(fileno=descriptors[0]))
    own.connection.setblocking(True)
    own.connection.set_inheritable(False)
    try:
        listing, positions, draws = list_folder(scratch), _positions(), random.getstate()
        folder = Path.cwd()
        is_copy = os.fork() == 0
    except (OSError, MemoryError):  # The grader finds the channel closed, and does without.
        is_copy = False
    if not is_copy:
        own.connection.close()
        return channel
    channel.connection.close()
    own.receive(0)
    _restore(scratch, listing)
    os.chdir(folder)  # It may have been removed, and made again.
    for descriptor, position in positions.items():
        with contextlib.suppress(OSError):  # Matplotlib closes its fonts in a fork.
            os.lseek(descriptor, position, os.SEEK_SET)
    random.setstate(draws)  # a fork reseeds it
    own.connection.send(AWAKE)
    return own


def _open_files() -> dict[int, int]:
    """The mode of each open file, by descriptor."""
    modes = {}
    for descriptor in itertools.count(3):
        with contextlib.suppress(OSError):
            modes[descriptor] = os.fstat(descriptor).st_mode
        if descriptor > max(modes, default=0) + _LONGEST_GAP:
            break
    return modes


def _positions() -> dict[int, int]:
    regular = (descriptor for descriptor, mode in _open_files().items() if stat.S_ISREG(mode))
    positions = {}
    for descriptor in regular:
        with contextlib.suppress(OSError):  # The confinement holds some that cannot be read.
            positions[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    return positions


def _restore(scratch: Scratch, wanted: Listing) -> None:
    """Raises OSError, before it has changed anything, if the folder cannot be put back."""
    present = list_folder(scratch)
    changed = {p: kept for p, kept in wanted.items() if p not in present or present[p] != kept}
    for name, content in changed.items():
        is_another_kind = name in present and type(present[name]) is not type(content)
        if isinstance(content, _NotKept) or is_another_kind:
            raise OSError(f"{name} cannot be put back")
    for name in reversed(present):
        if name not in wanted and present[name] is None:
            shutil.rmtree(name)
        elif name not in wanted:
            Path(name).unlink()
    for name, content in changed.items():
        if isinstance(content, bytes):
            Path(name).write_bytes(content)
        else:
            Path(name).mkdir()
