"""One notebook's run. A request that kills the process costs only itself: the rest is replayed."""

import contextlib
import itertools
import math
import shutil
import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import TracebackType
from typing import Any, Self

import msgspec

from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.errors import CourseError
from autograder.execution.parent.checkpoints import Checkpoint
from autograder.execution.parent.launchers import Launcher
from autograder.execution.parent.watchdog import POLL_SECONDS, Stopped, Watchdog
from autograder.execution.protocol.channel import Channel, ChannelBroken
from autograder.execution.protocol.messages import (
    CellReply,
    Describe,
    LeaveCopy,
    PackedOutcome,
    Request,
    RunCell,
    SetBookmark,
    SetGenerators,
    State,
    TryAnswer,
    unpack,
)
from autograder.execution.student.compiling import with_code
from autograder.workspace.files import Files
from autograder.workspace.settings import MEGABYTE

_RESTART_SECONDS = 0.1  # charged for each, so that replays cannot go on for ever
_REPLIES = {
    RunCell: CellReply,
    TryAnswer: list[PackedOutcome] | None,
    SetBookmark: bool,
    LeaveCopy: bool,
    Describe: State,
    SetGenerators: bool,
}
_DECODERS: dict[type, msgspec.msgpack.Decoder[Any]] = {
    request: msgspec.msgpack.Decoder(reply) for request, reply in _REPLIES.items()
}


@dataclass(frozen=True)
class Halt:
    """Why a request did not finish. The text completes the sentence "The code ..."."""

    reason: str
    past_a_limit: bool = False  # on memory, processes or disk, which another machine may not have
    statement: int | None = field(default=None, compare=False)  # of a cell, counted from 0


class Abandoned(Exception):
    """The rest of the submission cannot be run. The text tells the TA why."""


class Session:
    """The grader's side of one notebook's run. Leaving it ends the process."""

    def __init__(self, launcher: Launcher, files: Files, seconds_used: float = 0) -> None:
        self._launcher = launcher
        self.limits = launcher.limits
        self._files = files
        launcher.scratch.shows_private = False
        self._channel: Channel | None = None
        self._pid = 0
        self._history: list[Request] = []
        self._checkpoints: list[Checkpoint] = []
        self._numbers = itertools.count()
        self._bookmarks = set[int]()  # of the present process
        self._blame_is_unsure = False
        self._checks_every_request = False
        self.seconds_used = seconds_used

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._end()

    def run(self, request: RunCell) -> CellReply | Halt:
        """Run a cell within the limits."""
        reply: CellReply | Halt = self._ask(request)
        self._history.append(self._to_replay(request, reply))
        if isinstance(reply, Halt) or reply.error:
            self._require_disk_space()
        if isinstance(reply, Halt):
            return replace(reply, statement=self.safe_to_repeat.statements)
        return reply

    def show_private(self) -> None:
        """Let the cells from here on read the assignment's private files."""
        self._launcher.scratch.show_private()

    @property
    def safe_to_repeat(self) -> RunCell:
        """The cell that was just run, without the statement at which it was stopped, if it was."""
        request = self._history[-1]
        assert isinstance(request, RunCell)
        return request

    def try_answer(self, request: TryAnswer) -> Sequence[Outcome] | Halt | None:
        """Get an outcome for each input. None if the request's bookmark no longer holds."""
        if request.bookmark is not None and request.bookmark not in self._bookmarks:
            return None
        reply: Sequence[Outcome] | Halt | None = self._ask(request)
        return reply

    def bookmark(self, answer: str) -> int:
        """Note how an answer stands now, for `try_answer`."""
        number = next(self._numbers)
        if self._ask(SetBookmark(number, answer)) is True:
            self._bookmarks.add(number)
        return number

    def describe(self, names: Sequence[str]) -> State | Halt:
        """The state of these names, of the files and of the random generators."""
        reply: State | Halt = self._ask(Describe(list(names)))
        return reply

    def set_generators(self, states: Mapping[str, bytes]) -> None:
        """Put random generators in states that `describe` gave."""
        request = SetGenerators(dict(states))
        self._ask(request)
        self._history.append(request)

    def files(self) -> Files:
        """The working folder as the cells so far have left it."""
        self._revive()
        return self._launcher.scratch.read_work()

    def checkpoint(self, *, may_copy: bool = True) -> Checkpoint:
        """Note this moment, for `return_to` or `skip_to`."""
        self._revive()
        checkpoint = Checkpoint(list(self._history))
        # Copies count against the limits, so none is made for code that has met one.
        has_room = len(self._checkpoints) < self.limits.processes // 4
        is_wanted = self._launcher.forks and has_room and not self._checks_every_request
        if may_copy and is_wanted and self._exchange(LeaveCopy()) is True:
            assert self._channel
            self._checkpoints.append(checkpoint)
            with contextlib.suppress(OSError):  # The next request will find the process dead.
                checkpoint.ask_for_copy(self._channel)
        return checkpoint

    def skip_to(self, checkpoint: Checkpoint) -> bool:
        """Go on in the checkpoint's copy and drop the present process, unless the copy is lost."""
        woken = checkpoint.wake()
        if woken:
            assert self._channel
            self._channel.connection.close()
            self._channel, self._pid = woken
            self._channel.connection.settimeout(POLL_SECONDS)
            self._history = list(checkpoint.history)
        return bool(woken)

    def return_to(self, checkpoint: Checkpoint) -> None:
        """Go back to that moment: in its copy, or else by running the cells before it again."""
        if not self.skip_to(checkpoint):
            self.start_again(checkpoint.history)

    def start_again(self, history: Sequence[Request] = ()) -> None:
        """Go on in a new process, which has been sent only these requests."""
        self._end()
        self._history = list(history)

    def _ask(self, request: Request) -> Any:
        self._revive()
        reply = self._exchange(request)
        if self._blame_is_unsure:
            self._revive()
            reply = self._exchange(request)
        return reply

    def _to_replay(self, request: Request, reply: object) -> Request:
        """As much of a request as is safe to do again."""
        if not isinstance(reply, Halt):
            return request
        begun = self._launcher.scratch.statements_begun()
        if not isinstance(request, RunCell) or not begun or request.statements == 0:
            raise Abandoned("The code left Python unable to run the cells after it.")
        statements = min(begun, request.statements or begun) - 1
        return msgspec.structs.replace(request, statements=statements)

    def _revive(self) -> None:
        while self._channel is None:
            self._channel, self._pid = self._launcher.start(self._files), self._launcher.pid
            self._channel.connection.settimeout(POLL_SECONDS)
            for index, request in enumerate(self._history):
                self._history[index] = self._to_replay(request, self._exchange(request))
                if self._channel is None:
                    break

    def _exchange(self, request: Request) -> Any:
        """The reply, of the type that `_REPLIES` gives for the request, or a `Halt`."""
        limits = self.limits
        if self.seconds_used > (limits.submission_seconds or math.inf):
            limit = f"{limits.submission_seconds:g} seconds"
            raise Abandoned(f"The submission used all of its {limit} before its end.")
        assert self._channel
        self._blame_is_unsure = False
        watchdog = Watchdog(self._launcher, self._pid)
        try:
            self._channel.send(_encode(request), watchdog)
            reply = _decode(
                request, self._channel.receive(2 * limits.output_mb * MEGABYTE, watchdog)
            )
            watchdog.finish(always=self._checks_every_request)
            return Halt(watchdog.out_of_time) if watchdog.timed_out else reply
        except (Stopped, ChannelBroken) as stop:
            was_a_copy = self._pid != self._launcher.pid  # whose exit status nobody learns
            status = self._end()
            self.seconds_used += _RESTART_SECONDS
            reason = watchdog.out_of_time if watchdog.timed_out else str(stop)
            # A kill by the machine will not strike the same spot twice. A limit may have been
            # passed by an earlier cell that went unchecked, which a replay with checks will find.
            past_a_limit = bool(reason) and not watchdog.timed_out
            killed = not reason and (status == -9 or was_a_copy)
            self._blame_is_unsure = killed or (past_a_limit and not self._checks_every_request)
            self._checks_every_request |= past_a_limit
            return Halt(reason or _death(status), past_a_limit)
        finally:
            self.seconds_used += watchdog.seconds

    def _end(self) -> int:
        channel, self._channel = self._channel, None
        if channel is None:
            return 0
        self._bookmarks.clear()
        while self._checkpoints:
            self._checkpoints.pop().discard()
        with channel.connection:
            return self._launcher.end()

    def _require_disk_space(self) -> None:
        folder = self._launcher.scratch.root
        if shutil.disk_usage(folder).free < MEGABYTE:
            raise CourseError(
                f"The disk that holds {folder.parent} is full, so no code can run fairly. "
                "Free some space, or set TMPDIR to another disk, and run the command again."
            )


def _encode(request: Request) -> bytes:
    return msgspec.msgpack.encode(with_code(request) if isinstance(request, RunCell) else request)


def _decode(request: Request, message: bytes) -> Any:
    try:
        reply = _DECODERS[type(request)].decode(message)
        if not isinstance(request, TryAnswer) or (reply is None and request.bookmark is not None):
            return reply
        return [unpack(outcome) for outcome, _ in zip(reply or [], request.inputs, strict=True)]
    except (msgspec.DecodeError, ValueError, RecursionError, OverflowError) as error:
        raise ChannelBroken from error


def _death(status: int) -> str:
    """No number is given, since a student could choose it to spell out a hidden input."""
    return "crashed Python" if status < 0 and status != -signal.SIGINT else "made Python exit"
