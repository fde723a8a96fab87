"""One notebook's run. A request that kills the process costs only itself: the rest is replayed."""

import math
import shutil
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from types import TracebackType
from typing import Self

import msgspec

from autograder.checks.selfcheck.calls import Outcome
from autograder.errors import CourseError
from autograder.execution.channel import Channel, ChannelBroken
from autograder.execution.launchers import Launcher
from autograder.execution.messages import (
    CellReply,
    PackedOutcome,
    Request,
    RunCell,
    TryAnswer,
    unpack,
)
from autograder.execution.watchdog import POLL_SECONDS, Stopped, Watchdog
from autograder.workspace.files import Files
from autograder.workspace.settings import MEGABYTE

_RESTART_SECONDS = 0.1  # charged for each, so that replays cannot go on for ever
_decode_cell = msgspec.msgpack.Decoder(CellReply).decode
_decode_outcomes = msgspec.msgpack.Decoder(list[PackedOutcome]).decode


@dataclass(frozen=True)
class Halt:
    """Why a request did not finish. The text completes the sentence "The code ..."."""

    reason: str


class Abandoned(Exception):
    """The rest of the submission cannot be run. The text tells the TA why."""


Reply = CellReply | Sequence[Outcome] | Halt


class Session:
    """The grader's side of one notebook's run. Leaving it ends the process."""

    def __init__(self, launcher: Launcher, files: Files, seconds_used: float = 0) -> None:
        self._launcher = launcher
        self._files = files
        self._channel: Channel | None = None
        self._history: list[Request] = []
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
        reply = self._ask(request)
        assert isinstance(reply, CellReply | Halt)
        if isinstance(reply, Halt) or reply.error:
            self._require_disk_space()
        return reply

    def try_answer(self, request: TryAnswer) -> Sequence[Outcome] | Halt:
        """Give inputs to the student's answer, and get an outcome for each."""
        reply = self._ask(request)
        assert not isinstance(reply, CellReply)
        return reply

    def files(self) -> Files:
        """The working folder as the cells so far have left it."""
        self._revive()
        return self._launcher.scratch.read_work()

    def _ask(self, request: Request) -> Reply:
        self._revive()
        reply = self._exchange(request)
        if self._blame_is_unsure:
            self._revive()
            reply = self._exchange(request)
        self._history.append(self._to_replay(request, reply))
        return reply

    def _to_replay(self, request: Request, reply: Reply) -> Request:
        """As much of a request as is safe to do again."""
        if isinstance(request, TryAnswer):
            return msgspec.structs.replace(request, inputs=[])
        statements = request.statements
        if isinstance(reply, Halt):
            begun = self._launcher.scratch.statements_begun()
            if not begun or statements == 0:
                raise Abandoned("The code left Python unable to run the cells after it.")
            statements = min(begun, statements or begun) - 1
        return msgspec.structs.replace(request, statements=statements)

    def _revive(self) -> None:
        while self._channel is None:
            self._channel = self._launcher.start(self._files)
            self._channel.connection.settimeout(POLL_SECONDS)
            for index, request in enumerate(self._history):
                self._history[index] = self._to_replay(request, self._exchange(request))
                if self._channel is None:
                    break

    def _exchange(self, request: Request) -> Reply:
        limits = self._launcher.limits
        if self.seconds_used > (limits.submission_seconds or math.inf):
            limit = f"{limits.submission_seconds:g} seconds"
            raise Abandoned(f"The submission used all of its {limit} before its end.")
        assert self._channel
        self._blame_is_unsure = False
        watchdog = Watchdog(self._launcher)
        try:
            self._channel.send(msgspec.msgpack.encode(request), watchdog)
            reply = _decode(
                request, self._channel.receive(2 * limits.output_mb * MEGABYTE, watchdog)
            )
            watchdog.finish(always=self._checks_every_request)
            return Halt(watchdog.out_of_time) if watchdog.timed_out else reply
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
            return Halt(reason or _death(status))
        finally:
            self.seconds_used += watchdog.seconds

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


def _decode(request: Request, message: bytes) -> CellReply | Sequence[Outcome]:
    try:
        if isinstance(request, RunCell):
            return _decode_cell(message)
        packed = zip(_decode_outcomes(message), request.inputs, strict=True)
        return [unpack(outcome) for outcome, _ in packed]
    except (msgspec.DecodeError, ValueError, RecursionError, OverflowError) as error:
        raise ChannelBroken from error


def _death(status: int) -> str:
    """No number is given, since a student could choose it to spell out a hidden input."""
    return "crashed Python" if status < 0 and status != -signal.SIGINT else "made Python exit"
