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
from pathlib import Path
from typing import IO, Any

import msgspec
import platformdirs
import psutil

from autograder.errors import CourseError
from autograder.execution.confinement.readable import import_path, package_folders, readable_paths
from autograder.execution.confinement.scratch import Scratch
from autograder.execution.parent.interpreter import start_python
from autograder.execution.protocol.channel import Channel, ChannelBroken
from autograder.execution.protocol.orders import End, Fork, Load, Order, Setup
from autograder.workspace.files import Files
from autograder.workspace.settings import MEGABYTE, Limits

_START_SECONDS = 600
_PROOF_BYTES = 100_000


class Sandbox(msgspec.Struct, frozen=True):
    """How to run students' code."""

    limits: Limits
    confined: bool = True
    private: tuple[str, ...] = ()  # paths to keep unreadable, wherever they lie
    landlock_abi: int = 7  # the newest version to use, which tests lower to play an older kernel


class Launcher(ABC):
    """Runs one student process at a time, in a scratch folder of its own."""

    forks = False  # whether its processes can be handed a channel for a copy of themselves

    def __init__(self, sandbox: Sandbox) -> None:
        self.limits = sandbox.limits
        self.scratch = Scratch(Path(tempfile.mkdtemp(prefix="mle-course-")).resolve())
        self.pid = 0
        self.closed = False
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
        """Import these before the next start, if that saves time."""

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


class ForkLauncher(Launcher):
    """Confined and quick: each process is a fork of one warm parent."""

    forks = True

    def __init__(self, sandbox: Sandbox) -> None:
        super().__init__(sandbox)
        ours, theirs = socket.socketpair()
        with theirs:
            descriptor = theirs.fileno()
            self._parent = self._python(
                "autograder.execution.parent.warm_parent",
                str(descriptor),
                pass_fds=[descriptor],
                stdin=subprocess.DEVNULL,
            )
        self._control = Channel(ours)
        self._loaded = set[str]()
        self._inherited_memory = 0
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
        self._unanswered = 1

    def _tell(self, order: Order | Setup) -> None:
        try:
            self._control.send(msgspec.msgpack.encode(order))
        except ChannelBroken as error:
            raise self._failure(error) from error

    def preload(self, modules: set[str]) -> None:
        if new := modules - self._loaded:
            self._loaded |= new
            self._tell(Load(sorted(new)))
            self._unanswered += 1

    def _wait_until_idle(self) -> None:
        while self._unanswered:  # libraries write to their home folder while they load
            if failures := self._control.receive(_PROOF_BYTES):
                raise _unconfinable(f"in a test of the confinement, {failures.decode()}")
            self._unanswered -= 1
            with contextlib.suppress(psutil.Error):
                self._inherited_memory = psutil.Process(self._parent.pid).memory_info().rss

    def keep_to(self, core: int) -> None:
        super().keep_to(core)
        with contextlib.suppress(OSError):
            os.sched_setaffinity(self._parent.pid, {core})

    def inherited_memory(self) -> int:
        return self._inherited_memory

    def _connect(self) -> Channel:
        self._tell(Fork())
        pid, descriptors, *_ = socket.recv_fds(self._control.connection, 4, 1)
        if not descriptors:
            raise ChannelBroken
        self.pid = int.from_bytes(pid)
        os.set_inheritable(descriptors[0], False)
        return Channel(socket.socket(fileno=descriptors[0]))

    def end(self) -> int:
        self._tell(End())
        try:
            return msgspec.msgpack.decode(self._control.receive(100), type=int)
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
        with contextlib.suppress(OSError):  # the parent then ends its child, and exits
            self._control.connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.cancel()
        if not self.pid:
            self._parent.kill()  # it may still be importing
        self._parent.wait()
        self._control.connection.close()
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
        running = self.processes()
        for each in running:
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
        f"Students' code cannot be confined here: {reason}. See docs/confinement.md, or pass "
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
