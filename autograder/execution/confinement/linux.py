"""The few calls to Linux that Python's standard library lacks."""

import ctypes
import os
import signal
import struct
from pathlib import Path

import pyseccomp

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 22, 36, 38
_SECCOMP_MODE_FILTER = 2
_SECCOMP_SET_MODE_FILTER, _SECCOMP_FILTER_FLAG_NEW_LISTENER = 1, 8
_CAPABILITY_VERSION_3 = 0x20080522
_INSTRUCTION_BYTES = 8
_MADV_COLLAPSE, _HUGE_PAGE = 25, 2 * 1024 * 1024

_libc = ctypes.CDLL(None, use_errno=True)
_SECCOMP = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "seccomp")


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _prctl(*arguments: int) -> None:
    _checked(_libc.prctl(*map(ctypes.c_ulong, (*arguments, 0, 0, 0)[:5])))


def adopt_orphans() -> None:
    """Have this process inherit, and so be able to wait for, whatever its children leave."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    """Have this process killed when its parent ends. A change of user undoes this."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def drop_capabilities() -> None:
    """Give up the powers of root, if this process has them."""
    _checked(_libc.capset(struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24)))


def forbid_new_privileges() -> None:
    """Let no program that this process runs gain rights. Landlock and seccomp require this."""
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)


def gather_into_huge_pages() -> None:
    """Make this process quicker to fork, and its forks quicker to end, from Linux 6.1.

    Both take time for each page of the heap. A write in a fork still copies only a small page.
    """
    for mapping in Path("/proc/self/maps").read_bytes().splitlines():
        addresses, rights, _, _, inode, *_ = mapping.split()
        if rights == b"rw-p" and inode == b"0":
            start, end = (int(address, 16) for address in addresses.split(b"-"))
            # One call would give up at the first part that cannot be gathered.
            for page in range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE):
                _libc.madvise(ctypes.c_void_p(page), ctypes.c_size_t(_HUGE_PAGE), _MADV_COLLAPSE)


class SeccompProgram:
    """A compiled filter of system calls, laid out as the kernel wants it."""

    def __init__(self, program: bytes) -> None:
        self._program = ctypes.create_string_buffer(program)
        length = len(program) // _INSTRUCTION_BYTES
        header = struct.pack("HP", length, ctypes.addressof(self._program))
        self._header = ctypes.create_string_buffer(header)

    def install(self) -> None:
        """Filter the system calls of this process and of all that it starts, for good."""
        _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(self._header))

    def install_with_listener(self) -> int:
        """Install it, and return the descriptor on which its questions can be answered."""
        arguments = (_SECCOMP, _SECCOMP_SET_MODE_FILTER, _SECCOMP_FILTER_FLAG_NEW_LISTENER)
        return _checked(_libc.syscall(*map(ctypes.c_long, arguments), self._header))
