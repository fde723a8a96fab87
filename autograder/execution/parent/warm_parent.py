"""The warm parent: it imports the libraries once, and forks a confined process on request.

Its children inherit its memory, so it is never sent a solution, a test or a student's work.
"""

import contextlib
import gc
import os
import socket
import sys
from pathlib import Path

import msgspec

from autograder.execution.confinement.scratch import Scratch
from autograder.execution.protocol.channel import Channel, ChannelBroken
from autograder.execution.protocol.orders import Branch, End, Fork, Load, Order, Setup
from autograder.workspace.settings import MEGABYTE

_LOADED = b""
"""The answer once modules are loaded. Any other says why the confinement cannot be trusted."""


def main() -> None:
    """Obey the grader on the socket whose descriptor is the first argument."""
    gc.disable()  # imports make little garbage, and collecting it slows them by a third
    control = Channel(socket.socket(fileno=int(sys.argv[1])))
    setup = msgspec.msgpack.decode(control.receive(float("inf")), type=Setup)
    first_parent = os.getpid()
    try:
        with contextlib.suppress(ChannelBroken):  # the grader has finished, or was killed
            _obey(control, setup)
    finally:
        if os.getpid() == first_parent:
            with contextlib.suppress(ChildProcessError):
                while True:  # The branches find their channels closed too.
                    os.wait()
            Scratch(Path(setup.scratch)).remove()
    os._exit(0)


def _obey(control: Channel, setup: Setup) -> None:
    from autograder.execution.confinement import linux
    from autograder.execution.confinement.process import Confinement
    from autograder.execution.confinement.proof import failed_probes
    from autograder.execution.parent.warming import Warmer
    from autograder.execution.student import serving
    from autograder.execution.student.shell import start_shell
    from autograder.patches import start_processes_by_fork, use_unnamed_semaphores

    scratch = Scratch(Path(setup.scratch))
    confinement = Confinement(setup)
    use_unnamed_semaphores()
    start_processes_by_fork()
    shell = start_shell(setup.limits.output_mb * MEGABYTE)
    warmer = Warmer(shell, setup.font_cache)
    warmer.load([])
    sys.path[:] = [entry for entry in sys.path if entry in setup.importable]
    sys.argv[:] = ["ipykernel_launcher.py", "-f", "kernel.json"]
    if failures := failed_probes(confinement, scratch.root):
        control.send(failures.encode())
        while True:  # Ignore orders until the grader has read the cause, and hangs up.
            control.receive(float("inf"))
    decode = msgspec.msgpack.Decoder(Order).decode
    control.send(_LOADED)
    try:
        while True:
            order = decode(control.receive(float("inf")))
            if isinstance(order, Load):
                # This is our home folder, where libraries would take a student's files as settings.
                scratch.empty()
                warmer.load(order.modules)
                linux.gather_into_huge_pages()
                control.send(_LOADED)
            elif isinstance(order, Branch):
                with contextlib.suppress(ChildProcessError):
                    os.waitpid(-1, os.WNOHANG)  # an earlier branch that was let go
                ours, theirs = socket.socketpair()
                if branch := os.fork():
                    _hand_over(control, branch, ours, theirs)
                    continue
                control.connection.close()
                theirs.close()
                control = Channel(ours)
                linux.adopt_orphans()
                scratch.empty()
                warmer.load(order.modules)
                control.send(_LOADED)
            elif isinstance(order, Fork):
                ours, theirs = socket.socketpair()
                if not (child := confinement.fork()):
                    try:
                        control.connection.close()
                        theirs.close()
                        confinement.enter()
                        gc.set_threshold(20_000)  # a figure alone would set off 30 collections
                        gc.enable()
                        serving.serve(shell, Channel(ours), scratch)
                    finally:
                        os._exit(1)
                _hand_over(control, child, ours, theirs)
            elif isinstance(order, End):
                control.send(msgspec.msgpack.encode(confinement.end()))
    finally:
        confinement.end()


def _hand_over(control: Channel, child: int, ours: socket.socket, theirs: socket.socket) -> None:
    """Send the grader a child's id, and the other end of the child's channel."""
    with ours, theirs:
        socket.send_fds(control.connection, [child.to_bytes(4)], [theirs.fileno()])
