"""The student's process: it answers the grader's requests, one at a time."""

import contextlib
import dataclasses
import io
import mmap
import os
import pickle
import random
import signal
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import numpy as np

from autograder.checks.selfcheck.questions.calls import Outcome, try_answer
from autograder.checks.selfcheck.values.plain import Other
from autograder.execution.confinement.scratch import Scratch
from autograder.execution.protocol.channel import Channel
from autograder.execution.protocol.messages import (
    CellReply,
    MachineOutcome,
    Raised,
    Request,
    RunCell,
    TryAnswer,
    pack,
)
from autograder.execution.student.cell_results import is_about_the_machine
from autograder.execution.student.shell import NotebookShell, start_shell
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
        while True:
            reply = answer(shell, _decode(channel.receive(float("inf"))))
            if os.getpid() != own_id:  # a fork that the student's code made
                break
            channel.send(reply)
    finally:
        os._exit(0)


class _ProbeReader(pickle.Unpickler):
    """Finds our classes without an import, since the name `autograder` is left to the student."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("autograder."):
            return getattr(sys.modules[module], name)
        return super().find_class(module, name)


def _move_in(shell: NotebookShell, scratch: Scratch) -> None:
    os.chdir(scratch.work)
    shell.authors.folder, shell.authors.work = str(scratch.root), f"{Path.cwd()}{os.sep}"
    shell.user_ns.update(dict.fromkeys(["__spec__", "__loader__", "__package__", "__doc__"]))
    sys.dont_write_bytecode = True  # The folder is emptied before anything could use it.
    # As in a kernel, the notebook's folder comes after the standard library and before packages.
    packages = (index for index, entry in enumerate(sys.path) if entry.endswith("-packages"))
    sys.path.insert(next(packages, 0), "")
    # A kernel would not have loaded what we have, so the student's module of that name is found.
    names = os.listdir()  # noqa: PTH208
    own_modules = {name.removesuffix(".py") for name in names if name.endswith(".py")}
    for name in {"autograder", *own_modules} - {"__main__", *sys.stdlib_module_names}:
        sys.modules.pop(name, None)
    if not any(name.startswith("mle_helpers") for name in names):
        sys.modules["mle_helpers"] = None  # type: ignore[assignment]  # the same error everywhere
    with scratch.progress.open("w+b", buffering=0) as file:
        file.write(bytes(4))
        shell.progress = mmap.mmap(file.fileno(), 4)
    shell.outputs.raw = scratch.raw_output.open("a+b", buffering=0)
    for descriptor in (1, 2):
        os.dup2(shell.outputs.raw.fileno(), descriptor)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    random.seed(0)  # a fork reseeds it


def answer(shell: NotebookShell, request: Request) -> bytes:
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
    machine_errors = set[str]()

    def note(error: BaseException) -> None:
        if is_about_the_machine(error, shell.authors.folder):
            machine_errors.add(type(error).__name__)

    probe = _ProbeReader(io.BytesIO(request.probe)).load()
    shell.unseen_figures.lay_out_reachable()
    shell.request = RunCell("", is_seen=False)
    figures = _open_figures()
    outcomes = try_answer(shell.user_ns, probe, request.inputs, note)
    for number in _open_figures() - figures:  # else they would show under the next cell
        sys.modules["matplotlib.pyplot"].close(number)
    return [
        MachineOutcome(**vars(each)) if each.error in machine_errors else each for each in outcomes
    ]


def _open_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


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
