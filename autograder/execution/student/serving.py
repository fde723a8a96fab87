"""The student's process: it answers the grader's requests, one at a time."""

import contextlib
import dataclasses
import mmap
import os
import pickle
import random
import signal
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

import msgspec
import numpy as np

from autograder.checks.selfcheck.questions.calls import Outcome, try_answer
from autograder.checks.selfcheck.values.plain import Other
from autograder.execution.confinement.scratch import Scratch
from autograder.execution.protocol.channel import Channel
from autograder.execution.protocol.messages import (
    CellReply,
    Describe,
    LeaveCopy,
    MachineOutcome,
    Raised,
    Request,
    RunCell,
    SetBookmark,
    SetGenerators,
    TryAnswer,
    pack,
)
from autograder.execution.student.bookmarks import Bookmark
from autograder.execution.student.cell_results import is_about_the_machine
from autograder.execution.student.copies import can_copy, leave_a_copy
from autograder.execution.student.shell import NotebookShell, start_shell
from autograder.execution.student.traces import describe, set_generators
from autograder.patches import seed_new_generators

READY = b"ready"

_decode = msgspec.msgpack.Decoder(Request).decode
_encode = msgspec.msgpack.Encoder().encode


def fix_randomness() -> None:
    """Make unseeded draws the same on every run, so that the same work gets the same score."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    seed_new_generators()


def serve(shell: NotebookShell, channel: Channel, scratch: Scratch) -> NoReturn:
    """Answer the grader's requests until it ends this process."""
    try:
        _move_in(shell, scratch)
        channel.send(READY)
        own_id = os.getpid()
        bookmarks: dict[int, Bookmark] = {}
        while True:
            request = _decode(channel.receive(float("inf")))
            match request:
                case LeaveCopy():
                    channel.send(_encode(agreed := can_copy()))
                    if agreed:
                        channel, own_id = leave_a_copy(channel, scratch), os.getpid()
                    continue
                case Describe(names):
                    reply = _encode(describe(shell.user_ns, names, scratch))
                case SetGenerators(states):
                    set_generators(shell.user_ns, states)
                    reply = _encode(True)
                case SetBookmark(number, name):
                    with contextlib.suppress(Exception):  # The cells will then be run again.
                        bookmarks[number] = Bookmark(shell.user_ns, name, scratch)
                    reply = _encode(True)
                case TryAnswer(bookmark=int(number)) if not _go_back(bookmarks.get(number)):
                    reply = _encode(None)
                case _:
                    reply = answer(shell, request)
            if os.getpid() != own_id:  # a fork that the student's code made
                break
            channel.send(reply)
    finally:
        os._exit(0)


def _go_back(bookmark: Bookmark | None) -> bool:
    with contextlib.suppress(Exception):
        return bookmark is not None and bookmark.go_back()
    return False


def _move_in(shell: NotebookShell, scratch: Scratch) -> None:
    os.chdir(scratch.work)
    shell.authors.folder, shell.authors.work = str(scratch.root), f"{Path.cwd()}{os.sep}"
    shell.user_ns.update(dict.fromkeys(["__spec__", "__loader__", "__package__", "__doc__"]))
    sys.dont_write_bytecode = True  # The folder is emptied before anything could use it.
    # As in a kernel, the notebook's folder comes after the standard library and before packages.
    packages = (index for index, entry in enumerate(sys.path) if entry.endswith("-packages"))
    sys.path.insert(next(packages, 0), "")
    if not any(name.startswith("mle_helpers") for name in os.listdir()):  # noqa: PTH208
        sys.modules["mle_helpers"] = None  # type: ignore[assignment]  # the same error everywhere
    with scratch.progress.open("w+b", buffering=0) as file:
        file.write(bytes(4))
        shell.progress = mmap.mmap(file.fileno(), 4)
    shell.outputs.raw = scratch.raw_output.open("a+b", buffering=0)
    for descriptor in (1, 2):
        os.dup2(shell.outputs.raw.fileno(), descriptor)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    random.seed(0)  # a fork reseeds it


def answer(shell: NotebookShell, request: RunCell | TryAnswer) -> bytes:
    """The encoded reply to a request that runs the student's code."""
    shell.note_progress(0)
    if isinstance(request, RunCell):
        try:
            with _interruptible():
                return _encode(shell.run(request))
        except KeyboardInterrupt:
            return _encode(CellReply(error=Raised("KeyboardInterrupt", "")))
    try:
        with _interruptible():
            outcomes = _try(shell, request)
    except KeyboardInterrupt:
        outcomes = [Outcome(error="KeyboardInterrupt")] * len(request.inputs)
    shell.outputs.take()
    reply = _encode([pack(outcome) for outcome in outcomes])
    if len(reply) > shell.outputs.limit:
        huge = Other("very large result")
        reply = _encode(
            [pack(dataclasses.replace(each, value=huge, mended=None)) for each in outcomes]
        )
    return reply


def _try(shell: NotebookShell, request: TryAnswer) -> list[Outcome]:
    machines = set[str]()

    def note(error: BaseException) -> None:
        if is_about_the_machine(error, shell.authors.folder):
            machines.add(type(error).__name__)

    outcomes = try_answer(shell.user_ns, pickle.loads(request.probe), request.inputs, note)
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
        pyplot.close("all")  # else they would show under the next cell
    return [MachineOutcome(**vars(each)) if each.error in machines else each for each in outcomes]


@contextlib.contextmanager
def _interruptible() -> Iterator[None]:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def main() -> NoReturn:
    """Serve in a process of its own, unconfined: the way that needs no fork."""
    port, token, root, output_limit = msgspec.json.decode(sys.stdin.buffer.read())
    channel = Channel(socket.create_connection(("127.0.0.1", port)))
    channel.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    channel.send(token.encode())
    fix_randomness()
    serve(start_shell(output_limit), channel, Scratch(Path(root)))
