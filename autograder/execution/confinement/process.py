"""Starting a confined process, and ending it with all that it started. Linux only."""

import contextlib
import os
import resource
import signal
from pathlib import Path

from autograder.execution.confinement import landlock, linux, substitutes
from autograder.execution.confinement.guest import GuestUser
from autograder.execution.confinement.signals import SignalWarden
from autograder.execution.confinement.syscalls import SignalRule, compile_filter
from autograder.execution.protocol.orders import Setup
from autograder.workspace.settings import MEGABYTE

_CLONES_TOO = 0x40000000  # __WALL


class Confinement:
    """Prepared once in the warm parent, for one child at a time.

    Files are guarded by Landlock or, where the kernel has none, by a guest user. A seccomp filter
    and resource limits do the rest.
    """

    def __init__(self, setup: Setup) -> None:
        version = landlock.accepted_abi(setup.abi)
        self._files: landlock.FileRules | GuestUser
        if version:
            self._files = landlock.FileRules(version, setup.readable, setup.listable, setup.scratch)
        else:
            self._files = GuestUser(setup.scratch)
        # A guest user needs none of these, as it can neither signal nor change what is another's.
        self._needs_rename = 0 < version < landlock.RENAMES_FROM_ABI
        self._needs_truncate = 0 < version < landlock.TRUNCATES_FROM_ABI
        self._needs_warden = 0 < version < landlock.SCOPES_SIGNALS_FROM_ABI
        self._filter = self._compile("refuse" if self._needs_warden else "allow")
        self._asking_filter = self._compile("ask") if self._needs_warden else self._filter
        self._limits = setup.limits
        self._child = 0
        self._warden: SignalWarden | None = None
        linux.adopt_orphans()

    def _compile(self, signals: SignalRule) -> linux.SeccompProgram:
        program = compile_filter(signals=signals, may_truncate=not self._needs_truncate)
        return linux.SeccompProgram(program)

    def fork(self) -> int:
        """As `os.fork`. The child must call `enter`, and the parent `end`."""
        self._warden = SignalWarden() if self._needs_warden else None
        self._child = os.fork()
        if self._child and self._warden:
            self._warden.start(self._child)
        return self._child

    def enter(self) -> None:
        """Confine this process and all that it starts, for good."""
        os.setpgid(0, 0)
        with contextlib.suppress(OSError):  # if memory runs out, the kernel should spare the grader
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        self._limit_resources()
        linux.forbid_new_privileges()
        self._files.enforce()
        linux.drop_capabilities()
        linux.die_with_parent()
        self._filter_calls()
        if self._needs_truncate:
            substitutes.truncate_by_opening()
        if self._needs_rename:
            substitutes.rename_by_copying()

    def _limit_resources(self) -> None:
        # The memory limit is on top of what the warm parent has loaded, which varies by class.
        inherited = int(Path("/proc/self/statm").read_bytes().split()[5]) * resource.getpagesize()
        wanted_by_kind = {
            resource.RLIMIT_DATA: inherited + self._limits.memory_mb * MEGABYTE,
            # One byte over, so that a file which fills it is seen to be past the limit.
            resource.RLIMIT_FSIZE: self._limits.disk_mb * MEGABYTE + 1,
            resource.RLIMIT_NOFILE: landlock.OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        }
        for kind, wanted in wanted_by_kind.items():
            allowed = resource.getrlimit(kind)[1]
            limit = wanted if allowed == resource.RLIM_INFINITY else min(wanted, allowed)
            resource.setrlimit(kind, (limit, limit))

    def _filter_calls(self) -> None:
        listener = None
        if self._warden:
            # A process can have only one listener, and a container's runtime may have taken it.
            with contextlib.suppress(OSError):
                listener = self._asking_filter.install_with_listener()
            self._warden.hand_over(listener)
        if listener is None:
            self._filter.install()

    def end(self) -> int:
        """Kill the child, if any, and the group that it cannot leave. Return its exit status."""
        child, self._child = self._child, 0
        if not child:
            return 0
        os.kill(child, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
        _, status = os.waitpid(child, 0)
        with contextlib.suppress(ChildProcessError):
            while True:
                os.waitpid(-child, _CLONES_TOO)
        if self._warden:
            self._warden.stop()
        return os.waitstatus_to_exitcode(status)
