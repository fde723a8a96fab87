"""Confinement without Landlock: root turns each student's process into a user that owns nothing.

Only the modes of files then guard them, so whatever is private must be closed to other users, and
no folder may be open for all to write in. That suits a container that does nothing but grade.
"""

import contextlib
import os
import pwd
import shlex
import socket
import stat
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.execution.confinement.readable import package_folders, secret_paths

_USER_IDS = range(60706, 61184)  # No distribution gives these out, and containers map them.
_NO_LANDLOCK = "the kernel offers no Landlock, which needs Linux 5.13 or later"


class GuestUser:
    """A user id that belongs to one warm parent, so that no two running students share one."""

    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        # The name of a socket is a lock that the kernel frees however its process ends.
        self._lock = socket.socket(socket.AF_UNIX)
        for self._id in _unnamed_ids():
            with contextlib.suppress(OSError):
                self._lock.bind(f"\0mle-course-guest-{self._id}")
                return
        raise OSError(f"all the user ids from {_USER_IDS[0]} to {_USER_IDS[-1]} are in use")

    def enforce(self) -> None:
        """Give the scratch folder to this user, and become it for good."""
        self._lock.close()
        for folder, _, names in os.walk(self._scratch):
            os.chown(folder, self._id, self._id)
            for path in (Path(folder, name) for name in names):
                if path.lstat().st_nlink == 1:  # Any other is shared with a place outside.
                    os.lchown(path, self._id, self._id)
        os.setgroups([])
        os.setresgid(self._id, self._id, self._id)
        os.setresuid(self._id, self._id, self._id)
        os.environ["USER"] = "student"  # The id has no name, which `getpass.getuser` needs.


def _unnamed_ids() -> Iterator[int]:
    for number in _USER_IDS:
        try:
            pwd.getpwuid(number)
        except KeyError:
            yield number


def why_no_guest(private: Iterable[Path], readable: Iterable[Path]) -> str:
    """What keeps a guest user from confining students' code here; empty if nothing does."""
    if os.geteuid():
        return f"{_NO_LANDLOCK}, and without it only root can confine"
    opening = f"{_NO_LANDLOCK}, so it would run as a user without rights"
    secret = secret_paths(private)
    for needed in (*package_folders(), Path(tempfile.gettempdir()), *readable):
        folder = needed.resolve()
        on_the_way = [path for path in (folder, *folder.parents) if path.is_dir()]
        for path in on_the_way:
            if path in secret or not path.stat().st_mode & stat.S_IXOTH:
                return f"{opening}, who needs {needed} but may not enter {path}. Move it elsewhere"
    commands = [
        shlex.join(["chmod", change, *map(str, paths)])
        for change, paths in (("o=", _open_secrets(secret)), ("o-w", _open_for_writing()))
        if paths
    ]
    if commands:
        return (
            f"{opening}, but some paths are open to every user. If this is a container that only "
            f"grades, close them with `{'; '.join(commands)}`"
        )
    return ""


def close_to_guests(private: Iterable[Path]) -> None:
    """Make the changes of mode that `why_no_guest` asks for. Only for a container of our own."""
    for path in _open_secrets(secret_paths(private)):
        path.chmod(path.stat().st_mode & ~stat.S_IRWXO)
    for path in _open_for_writing():
        path.chmod(path.stat().st_mode & ~stat.S_IWOTH)


def _open_secrets(secret: set[Path]) -> list[Path]:
    outermost = [path for path in secret if secret.isdisjoint(path.parents)]
    return sorted(path for path in outermost if _is_open(path, stat.S_IRWXO))


def _open_for_writing() -> list[Path]:
    """Where one student could leave something for another, such as /tmp and /dev/shm."""
    tops = [path for path in Path("/").iterdir() if path.name not in ("proc", "sys")]
    near = {Path(tempfile.gettempdir()).resolve(), *tops}
    near.update(inner for top in tops if not top.is_symlink() for inner in top.glob("*"))
    return sorted(
        path
        for path in near
        if _is_open(path, stat.S_IWOTH) and not os.statvfs(path).f_flag & os.ST_RDONLY
    )


def _is_open(path: Path, rights: int) -> bool:
    """Whether it is a file or folder that every user can reach, with one of these rights."""
    try:
        mode = path.lstat().st_mode
    except OSError:
        return False
    if not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)) or not mode & rights:
        return False
    return all(parent.stat().st_mode & stat.S_IXOTH for parent in path.parents)
