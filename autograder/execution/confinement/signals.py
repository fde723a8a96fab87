"""Letting a student's processes signal each other, and nobody else, before Linux 6.12.

Landlock cannot tell them apart there. So the filter holds each signal, and the warm parent lets it
go if its target is in the student's process group, which no process can leave or join.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import select
import socket
import struct
import threading

# The kernel's seccomp_notif, of which we need the id and the call's first argument, and its reply.
_QUESTION, _ANSWER = struct.Struct("=Q24xQ40x"), struct.Struct("=QqiI")
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_CONTINUE = 1


class SignalWarden:
    """Made before a fork. The child calls `hand_over`, and the parent `start` and `stop`."""

    def __init__(self) -> None:
        self._parents_end, self._childs_end = socket.socketpair()
        self._stopped = os.eventfd(0)

    def hand_over(self, listener: int | None) -> None:
        """Send the filter's listener, if it has one, and keep nothing that could answer it."""
        os.close(self._stopped)
        with self._parents_end, self._childs_end:
            if listener is not None:
                socket.send_fds(self._childs_end, [b"."], [listener])
                os.close(listener)

    def start(self, group: int) -> None:
        """Answer for this process group from now on."""
        self._childs_end.close()
        self._thread = threading.Thread(target=self._serve, args=[group])
        self._thread.start()

    def stop(self) -> None:
        """End the thread once the group is dead, since the next fork must not find a thread."""
        os.eventfd_write(self._stopped, 1)
        self._thread.join()
        os.close(self._stopped)

    def _serve(self, group: int) -> None:
        with self._parents_end:
            _, listeners, *_ = socket.recv_fds(self._parents_end, 1, 1)
        for listener in listeners:
            events = select.poll()
            events.register(listener, select.POLLIN)
            events.register(self._stopped, select.POLLIN)
            while events.poll() == [(listener, select.POLLIN)]:
                with contextlib.suppress(OSError):  # The sender was killed or interrupted.
                    _answer(listener, group)
            os.close(listener)


def _answer(listener: int, group: int) -> None:
    question = bytearray(_QUESTION.size)
    fcntl.ioctl(listener, _RECEIVE, question)
    number, argument = _QUESTION.unpack(question)
    error = _refusal(ctypes.c_int(argument).value, group)
    fcntl.ioctl(listener, _SEND, _ANSWER.pack(number, 0, -error, 0 if error else _CONTINUE))


def _refusal(target: int, group: int) -> int:
    """The error for a signal to `target`, as `kill` reads that number; 0 if it may be sent."""
    try:
        inside = os.getpgid(target) == group if target > 0 else target in (0, -group)
    except ProcessLookupError:
        return errno.ESRCH
    return 0 if inside else errno.EPERM
