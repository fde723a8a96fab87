"""The grader's end of starting and ending student processes: confined forks, or plain ones."""

import contextlib
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import msgspec
import platformdirs
import psutil

from autograder.errors import CourseError
from autograder.execution.confinement.readable import import_path, package_folders, readable_paths
from autograder.execution.confinement.scratch import Scratch
from autograder.execution.parent.imports import with_siblings
from autograder.execution.parent.interpreter import start_python
from autograder.execution.protocol.channel import Channel, ChannelBroken
from autograder.execution.protocol.orders import Branch, End, Fork, Load, Order, Setup
from autograder.workspace.files import Files
from autograder.workspace.settings import MEGABYTE, Limits

_START_SECONDS = 600
_PROOF_BYTES = 100_000
_MOST_BRANCHES = 6


class Sandbox(msgspec.Struct, frozen=True):
    """How to run students' code."""

    limits: Limits
    confined: bool = True
    private: tuple[str, ...] = ()  # paths to keep unreadable, wherever they lie
    landlock_abi: int = 7  # the newest version to use, which tests lower to play an older kernel


class Launcher(ABC):
    """Runs one student process at a time, in a scratch folder of its own."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.limits = sandbox.limits
        self.scratch = Scratch(Path(tempfile.mkdtemp(prefix="mle-course-")).resolve())
        self.pid = 0
        self.closed = False
        self.stalls: list[float] = []  # seconds by the clock, of each request that ran out of time
        self._errors: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115

    @abstractmethod
    def _connect(self) -> Channel: ...

    @abstractmethod
    def end(self) -> int:
        """Kill the process and all that it started, and return its exit status."""

    @abstractmethod
    def processes(self) -> list[psutil.Process]:
        """The student's process and all that it has started."""

    def preload(self, modules: set[str]) -> None:  # noqa: B027
        """Have these imported in every process from now on, if that saves time."""

    def load_for_submission(self, modules: set[str]) -> None:  # noqa: B027
        """Have these well-known modules imported too, until this is called again."""

    def without_libraries(self) -> "Launcher":
        """One whose processes import every library themselves.

        It has this one's limits and stalls, and is cancelled and closed with it.
        """
        return self

    def keep_to(self, core: int) -> None:
        """Have the calling thread, and the processes that it starts here, use only that core."""
        with contextlib.suppress(OSError):  # The core may have been taken from us since.
            os.sched_setaffinity(0, {core})

    def inherited_memory(self) -> int:
        """What a process holds from its start, which does not count against the student."""
        return 0

    def _wait_until_idle(self) -> None:  # noqa: B027
        """Return once nothing of ours is using the scratch folder."""

    def start(self, files: Files) -> Channel:
        """A new process, in a scratch folder that holds only `files`."""
        try:
            self._wait_until_idle()
            self.scratch.fill(files)
            channel = self._connect()
            channel.receive(100)
        except (ChannelBroken, OSError) as error:
            raise self._failure(error) from error
        return channel

    def cancel(self) -> None:
        """Make whatever another thread is waiting for fail soon."""
        self.closed = True

    def close(self) -> None:
        """Free everything, the scratch folder included."""
        self._errors.close()
        self.scratch.remove()

    def _failure(self, error: Exception) -> CourseError:
        self._errors.seek(0)
        said = self._errors.read().decode(errors="replace").strip().splitlines()
        cause = said[-1] if said else str(error) or "it stopped, perhaps for lack of memory"
        failure = CourseError(
            f"The grader could not keep a process running: {cause}. "
            "No student was given a zero for it. Run the command again to go on."
        )
        failure.add_note("\n".join(said))
        return failure

    def _python(self, module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
        return start_python(
            module, *arguments, scratch=self.scratch.root, errors=self._errors, **options
        )


def _font_cache() -> str:
    return str(platformdirs.user_cache_path("mle-course") / "matplotlib")


@dataclass
class _WarmParent:
    pid: int
    control: Channel
    unanswered: int = 1  # orders to load
    memory: int = 0


class ForkLauncher(Launcher):
    """Confined and quick: each process is a fork of a warm parent.

    The first parent has what the assignment imports. A submission that imports more is forked from
    a branch of it that has just that, so no student's imports reach another's process.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        super().__init__(sandbox)
        ours, theirs = socket.socketpair()
        with theirs:
            descriptor = theirs.fileno()
            self._process = self._python(
                "autograder.execution.parent.warm_parent",
                str(descriptor),
                pass_fds=[descriptor],
                stdin=subprocess.DEVNULL,
            )
        self._first = self._parent = _WarmParent(self._process.pid, Channel(ours))
        self._branches: dict[frozenset[str], _WarmParent] = {}  # the least recently used first
        self._loaded = set[str]()
        self._sandbox = sandbox
        self._bare: ForkLauncher | None = None
        self._seen: dict[int, psutil.Process] = {}  # of the present group, as each is slow to make
        readable = readable_paths(map(Path, sandbox.private), map(Path, sandbox.limits.readable))
        packages = package_folders()
        setup = Setup(
            scratch=str(self.scratch.root),
            limits=sandbox.limits,
            readable=[str(path) for path in readable],
            listable=[str(path) for path in packages],
            importable=[e for e in import_path() if Path(e).resolve() in {*readable, *packages}],
            font_cache=_font_cache(),
            abi=sandbox.landlock_abi,
        )
        self._tell(setup)

    def _tell(self, order: Order | Setup) -> None:
        try:
            self._parent.control.send(msgspec.msgpack.encode(order))
        except ChannelBroken as error:
            raise self._failure(error) from error

    def preload(self, modules: set[str]) -> None:
        if new := modules - self._loaded:
            self._loaded |= new
            self._parent = self._first
            self._drop_branches(keep=0)
            self._tell(Load(sorted(new)))
            self._first.unanswered += 1

    def load_for_submission(self, modules: set[str]) -> None:
        self._parent = self._first
        extra = with_siblings(modules - self._loaded)
        if not extra:
            return
        branch = self._branches.pop(extra, None)
        if branch is None:
            self._drop_branches(keep=_MOST_BRANCHES - 1)
            try:
                self._wait_until_idle()
                branch = _WarmParent(*self._fork(Branch(sorted(extra))))
            except (ChannelBroken, OSError) as error:
                raise self._failure(error) from error
        self._parent = self._branches[extra] = branch

    def without_libraries(self) -> Launcher:
        if self._bare is None:
            self._bare = ForkLauncher(self._sandbox)
        self._bare.limits, self._bare.stalls = self.limits, self.stalls
        if self.closed:  # `cancel` came before there was one to cancel.
            self._bare.cancel()
        return self._bare

    def _drop_branches(self, *, keep: int) -> None:
        while len(self._branches) > keep:
            oldest = self._branches.pop(next(iter(self._branches)))
            oldest.control.connection.close()  # It then exits.

    def _wait_until_idle(self) -> None:
        parent = self._parent
        while parent.unanswered:  # libraries write to their home folder while they load
            if failures := parent.control.receive(_PROOF_BYTES):
                raise _unconfinable(f"in a test of the confinement, {failures.decode()}")
            parent.unanswered -= 1
            with contextlib.suppress(psutil.Error):
                parent.memory = psutil.Process(parent.pid).memory_info().rss

    def keep_to(self, core: int) -> None:
        super().keep_to(core)
        with contextlib.suppress(OSError):
            os.sched_setaffinity(self._first.pid, {core})

    def inherited_memory(self) -> int:
        return self._parent.memory

    def _connect(self) -> Channel:
        self.pid, channel = self._fork(Fork())
        return channel

    def _fork(self, order: Fork | Branch) -> tuple[int, Channel]:
        self._tell(order)
        pid, descriptors, *_ = socket.recv_fds(self._parent.control.connection, 4, 1)
        if not descriptors:
            raise ChannelBroken
        os.set_inheritable(descriptors[0], False)
        return int.from_bytes(pid), Channel(socket.socket(fileno=descriptors[0]))

    def end(self) -> int:
        self._tell(End())
        try:
            return msgspec.msgpack.decode(self._parent.control.receive(100), type=int)
        except ChannelBroken as error:
            raise self._failure(error) from error

    def processes(self) -> list[psutil.Process]:
        found = {}
        for pid in psutil.pids():
            try:
                if os.getpgid(pid) == self.pid:
                    found[pid] = self._seen.get(pid) or psutil.Process(pid)
            except (OSError, psutil.Error):
                continue
        self._seen = found
        return list(found.values())

    def cancel(self) -> None:
        super().cancel()
        if self._bare:
            self._bare.cancel()
        for parent in [*self._branches.values(), self._parent, self._first]:
            with contextlib.suppress(OSError):  # the parent then ends its child, and exits
                parent.control.connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.cancel()
        if self._bare:
            self._bare.close()
        if not self.pid:
            self._process.kill()  # it may still be importing
        self._drop_branches(keep=0)
        self._process.wait()
        self._first.control.connection.close()
        super().close()


class PlainLauncher(Launcher):
    """Unconfined, and on any system: a new Python for each notebook."""

    _process: subprocess.Popen[bytes] | None = None

    def _connect(self) -> Channel:
        token = secrets.token_hex()
        with socket.create_server(("127.0.0.1", 0)) as server:
            process = self._process = self._python(
                "autograder.execution.student.serving",
                stdin=subprocess.PIPE,
                env={"MPLCONFIGDIR": _font_cache()},
            )
            self.pid = process.pid
            assert process.stdin
            with process.stdin:
                port, limit = server.getsockname()[1], self.limits.output_mb * MEGABYTE
                process.stdin.write(
                    msgspec.json.encode([port, token, str(self.scratch.root), limit])
                )
            server.settimeout(1)
            for _ in range(_START_SECONDS):
                with contextlib.suppress(TimeoutError):
                    channel = Channel(server.accept()[0])
                    channel.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    if channel.receive(100) == token.encode():
                        return channel
                if process.poll() is not None:
                    break
        raise ChannelBroken

    def end(self) -> int:
        process, self._process = self._process, None
        if process is None:
            return 0
        for each in self.processes():
            with contextlib.suppress(psutil.Error):
                each.kill()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        return process.wait()

    def processes(self) -> list[psutil.Process]:
        try:
            leader = psutil.Process(self.pid)
            return [leader, *leader.children(recursive=True)]
        except psutil.Error:
            return []

    def close(self) -> None:
        self.end()
        super().close()


def open_launcher(sandbox: Sandbox) -> Launcher:
    """The launcher that the sandbox asks for, if this machine can give it. The caller closes it."""
    if not sandbox.confined:
        return PlainLauncher(sandbox)
    if reason := why_not_confinable(sandbox):
        raise _unconfinable(reason)
    return ForkLauncher(sandbox)


def _unconfinable(reason: str) -> CourseError:
    return CourseError(
        f"Students' code cannot be confined here: {reason}. "
        "See docs/reference/confinement.md, or pass "
        "--unconfined to let their code read and change whatever you can."
    )


def why_not_confinable(sandbox: Sandbox) -> str:
    """What is known, before any process starts, to prevent confinement; empty if nothing is."""
    if sys.platform != "linux":
        return f"confinement needs Linux or WSL2, and this system is {sys.platform}"
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "the libseccomp library is missing (on Debian and Ubuntu, install libseccomp2)"
    from autograder.execution.confinement.guest import why_no_guest
    from autograder.execution.confinement.landlock import accepted_abi

    if accepted_abi(sandbox.landlock_abi):
        return ""
    return why_no_guest(map(Path, sandbox.private), map(Path, sandbox.limits.readable))
