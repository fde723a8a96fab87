"""A copy of the student's process, which sleeps until the grader returns to that moment.

The copy takes back what the original did meanwhile to things that forks share: the scratch folder
and the positions in open files. It does so itself, and so inside the confinement.
"""

import contextlib
import itertools
import os
import random
import socket
import stat
import threading
from pathlib import Path

from autograder.execution.confinement.scratch import Scratch
from autograder.execution.protocol.channel import Channel
from autograder.execution.student.listings import list_folder, restore_folder

AWAKE = b"!"

_THREADS_FIELD = 17  # of /proc/self/stat, after the name
_LONGEST_GAP = 10  # between open descriptors, of which the lowest free one is always used next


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
    restore_folder(scratch, listing)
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
