"""One notebook's run. A request that kills the process costs only itself: the rest is replayed."""

import contextlib
import math
import shutil
import signal
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import msgspec

from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.errors import CourseError
from autograder.execution.parent.launcher import Launcher
from autograder.execution.parent.watchdog import POLL_SECONDS, Stopped, Watchdog
from autograder.execution.protocol.channel import Channel, ChannelBroken
from autograder.execution.protocol.messages import (
    CellReply,
    PackedOutcome,
    Request,
    RunCell,
    TryAnswer,
    unpack,
)
from autograder.execution.student.compiling import with_code
from autograder.workspace.files import Files
from autograder.workspace.settings import MEGABYTE

_RESTART_SECONDS = 0.1  # charged for each, so that replays cannot go on for ever
_decode_cell = msgspec.msgpack.Decoder(CellReply).decode
_decode_outcomes = msgspec.msgpack.Decoder(list[PackedOutcome]).decode


@dataclass(frozen=True)
class Halt:
    """Why a request did not finish. The text completes the sentence "The code ..."."""

    reason: str
    about_the_machine: bool = False  # such as a limit on memory, which another may not have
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
        self._history: list[Request] = []
        self._blame_is_unsure = False
        self._checks_every_request = False
        self.seconds_used = seconds_used

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def run(self, request: RunCell) -> CellReply | Halt:
        """Run a cell within the limits."""
        reply: CellReply | Halt = self._ask(request)
        done = self._to_replay(request, reply)
        self._history.append(done)
        if isinstance(reply, Halt) or reply.error:
            self._require_disk_space()
        if isinstance(reply, Halt) and isinstance(done, RunCell):
            return replace(reply, statement=done.statements)
        return reply

    def show_private(self) -> None:
        """Let the cells from here on read the assignment's private files."""
        self._launcher.scratch.show_private()

    def try_answer(self, request: TryAnswer) -> Sequence[Outcome] | Halt:
        """Get an outcome for each input."""
        reply: Sequence[Outcome] | Halt = self._ask(request)
        if not isinstance(reply, Halt):
            self._history.append(request)
        return reply

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """The requests made in here are not replayed in a later process."""
        kept = len(self._history)
        try:
            yield
        finally:
            del self._history[kept:]

    def files(self) -> Files:
        """The working folder as the cells so far have left it."""
        self._revive()
        return self._launcher.scratch.read_work()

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
            self._channel = self._launcher.start(self._files)
            self._channel.connection.settimeout(POLL_SECONDS)
            for index, request in enumerate(self._history):
                self._history[index] = self._to_replay(request, self._exchange(request))
                if self._channel is None:
                    break

    def _exchange(self, request: Request) -> Any:
        """A cell's reply, an answer's outcomes, or a `Halt`."""
        limits = self.limits
        if self.seconds_used > (limits.submission_seconds or math.inf):
            limit = f"{limits.submission_seconds:g} seconds"
            raise Abandoned(f"The submission used all of its {limit} before its end.")
        assert self._channel
        self._blame_is_unsure = False
        watchdog, started = Watchdog(self._launcher, limits), time.monotonic()
        try:
            self._channel.send(_encode(request), watchdog)
            reply = _decode(
                request, self._channel.receive(2 * limits.output_mb * MEGABYTE, watchdog)
            )
            watchdog.finish(always=self._checks_every_request)
            return Halt(watchdog.out_of_time, watchdog.saw_workers) if watchdog.timed_out else reply
        except (Stopped, ChannelBroken) as stop:
            status = self._end()
            self.seconds_used += _RESTART_SECONDS
            reason = watchdog.out_of_time if watchdog.timed_out else str(stop)
            # A kill by the machine will not strike the same spot twice. A limit may have been
            # passed by an earlier cell that went unchecked, which a replay with checks will find.
            past_a_limit = bool(reason) and not watchdog.timed_out
            killed = not reason and status == -9
            self._blame_is_unsure = killed or (past_a_limit and not self._checks_every_request)
            self._checks_every_request |= past_a_limit
            return Halt(reason or _death(status), past_a_limit or watchdog.saw_workers)
        finally:
            self.seconds_used += watchdog.seconds
            if watchdog.timed_out:
                self._launcher.stalls.append(time.monotonic() - started)

    def _end(self) -> int:
        channel, self._channel = self._channel, None
        if channel is None:
            return 0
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
        if isinstance(request, RunCell):
            return _decode_cell(message)
        outcomes = zip(_decode_outcomes(message), request.inputs, strict=True)
        return [unpack(outcome) for outcome, _ in outcomes]
    except (msgspec.DecodeError, ValueError, RecursionError, OverflowError) as error:
        raise ChannelBroken from error


def _death(status: int) -> str:
    """No number is given, since a student could choose it to spell out a hidden input."""
    return "crashed Python" if status < 0 and status != -signal.SIGINT else "made Python exit"
