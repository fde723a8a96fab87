"""The grader's end of starting and ending students' processes."""

import contextlib
import os
import subprocess
import tempfile
from abc import ABC, abstractmethod
from pathlib import Path
from typing import IO, Any

import msgspec
import platformdirs
import psutil

from autograder.errors import CourseError
from autograder.execution.confinement.scratch import Scratch
from autograder.execution.parent.interpreter import start_python
from autograder.execution.protocol.channel import Channel, ChannelBroken
from autograder.workspace.files import Files
from autograder.workspace.settings import Limits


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


def font_cache_folder() -> str:
    """Where Matplotlib keeps its list of fonts, which takes seconds to make."""
    return str(platformdirs.user_cache_path("mle-course") / "matplotlib")


def confinement_error(reason: str) -> CourseError:
    """The refusal to run code that cannot be confined."""
    return CourseError(
        f"Students' code cannot be confined here: {reason}. "
        "See docs/reference/confinement.md, or pass "
        "--unconfined to let their code read and change whatever you can."
    )
