"""Limiting the files that a student's process can open, with Landlock."""

import fcntl
import os
import resource
import stat
from collections.abc import Sequence

from py_landlock import AccessFs, LandlockError, Scope, abi, landlock_sys

RENAMES_FROM_ABI, TRUNCATES_FROM_ABI, SCOPES_SIGNALS_FROM_ABI = 2, 3, 6
OPEN_FILES = 256
"""How many descriptors a student's process may have. Those that pin the rules lie above them."""

_READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
_FILE_RIGHTS = _READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
# No links, pipes or devices: the grader must be able to read and empty the folder safely.
_SCRATCH = _FILE_RIGHTS | AccessFs.READ_DIR | AccessFs.MAKE_REG | AccessFs.MAKE_DIR
_SCRATCH |= AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR | AccessFs.REFER

_OWN_PROC_FILES = ("maps", "stat", "statm", "status")  # scikit-learn and psutil read these


def accepted_abi(newest: int) -> int:
    """The newest version of Landlock, up to `newest`, that the kernel accepts; 0 if none.

    The version that it reports is only where the search starts: RHEL 9.7 reports 6, and rejects
    the signal scope of that version.
    """
    try:
        reported = landlock_sys.get_abi_version()
    except LandlockError:
        return 0
    for version in range(min(reported, newest, abi.MAX_KNOWN_ABI), 0, -1):
        try:
            _Ruleset.of_version(version).close()
        except LandlockError:
            continue
        return version
    return 0


class _Ruleset:
    def __init__(self, handled: AccessFs, scoped: Scope) -> None:
        attributes = landlock_sys.RulesetAttr()
        attributes.handled_access_fs = self.handled = handled
        attributes.scoped = scoped
        self._descriptor = landlock_sys.create_ruleset(attributes)

    @classmethod
    def of_version(cls, number: int) -> "_Ruleset":
        version = abi.ABIVersion(number)
        return cls(abi.get_supported_fs(version), abi.get_supported_scope(version))

    def allow(self, path: str, access: AccessFs) -> int | None:
        """Add a rule if the path can be reached, and return a descriptor that holds it open."""
        try:
            descriptor = os.open(path, os.O_PATH)
        except (FileNotFoundError, PermissionError):
            return None
        is_folder = stat.S_ISDIR(os.fstat(descriptor).st_mode)
        rule = landlock_sys.PathBeneathAttr()
        rule.allowed_access = self.handled & (access if is_folder else access & _FILE_RIGHTS)
        rule.parent_fd = descriptor
        landlock_sys.add_rule(self._descriptor, rule)
        return descriptor

    def enforce(self) -> None:
        landlock_sys.restrict_self(self._descriptor, None)
        self.close()

    def close(self) -> None:
        os.close(self._descriptor)


class FileRules:
    """Prepared once in the warm parent, and enforced by each child on itself."""

    def __init__(
        self, version: int, readable: Sequence[str], listable: Sequence[str], scratch: str
    ) -> None:
        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        self._last_pin = 0
        self._rules = _Ruleset.of_version(version)
        for path in readable:
            self._allow(path, _READ_FILE | AccessFs.READ_DIR)
        self._allow("/proc", AccessFs.READ_FILE)
        for path in listable:
            self._allow(path, AccessFs.READ_DIR)
        self._allow(os.devnull, _FILE_RIGHTS)
        self._allow(scratch, _SCRATCH)
        # A process's own files in /proc do not exist until it does. So the rules above admit /proc,
        # and a second, small set made in `enforce` admits all else but only those files of it.
        tops = {"/".join(path.split("/")[:2]) for path in (*readable, os.devnull, scratch)}
        in_proc = [path for path in readable if path.startswith("/proc/")]
        self._second = [*(tops - {"/proc", "/"}), *in_proc]

    def _allow(self, path: str, access: AccessFs) -> None:
        """Add a rule, and pin its path by keeping it open for as long as the warm parent lives.

        A rule belongs to an inode. On 9p, which is how WSL2 mounts C:, a path that nobody holds
        open gets a new inode each time it is looked up, and the rule would lapse.
        """
        if (descriptor := self._rules.allow(path, access)) is not None:
            self._last_pin = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, OPEN_FILES)
            os.close(descriptor)

    def enforce(self) -> None:
        """Hold this process, and all that it starts, to the rules."""
        os.closerange(OPEN_FILES, self._last_pin + 1)
        second = _Ruleset(self._rules.handled & (AccessFs.READ_FILE | AccessFs.REFER), Scope(0))
        for path in self._second:
            if (descriptor := second.allow(path, second.handled)) is not None:
                os.close(descriptor)  # The warm parent's pins hold these paths too.
        for name in _OWN_PROC_FILES:  # These stay open, since /proc forgets inodes as 9p does.
            second.allow(f"/proc/self/{name}", AccessFs.READ_FILE)
        second.enforce()  # It goes first, as the kernel copies all earlier rules for each set.
        self._rules.enforce()
