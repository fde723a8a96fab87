"""What a warm parent does for each of the grader's orders."""

import contextlib
import gc
import os
import socket
import sys
from pathlib import Path
from typing import NoReturn

import msgspec

from autograder.execution.confinement import linux
from autograder.execution.confinement.process import Confinement
from autograder.execution.confinement.proof import failed_probes
from autograder.execution.confinement.scratch import Scratch
from autograder.execution.parent.warming import Warmer
from autograder.execution.protocol.channel import Channel
from autograder.execution.protocol.orders import Branch, End, Fork, Load, Order, Setup
from autograder.execution.student import serving
from autograder.execution.student.shell import start_shell
from autograder.patches import start_processes_by_fork, use_unnamed_semaphores
from autograder.workspace.settings import MEGABYTE

_LOADED = b""
"""The answer once modules are loaded. Any other says why the confinement cannot be trusted."""


class Forker:
    """Holds a ready shell, and forks it."""

    def __init__(self, control: Channel, setup: Setup) -> None:
        self._control = control
        self._scratch = Scratch(Path(setup.scratch))
        self._confinement = Confinement(setup)
        use_unnamed_semaphores()
        start_processes_by_fork()
        self._shell = start_shell(setup.limits.output_mb * MEGABYTE)
        self._warmer = Warmer(self._shell, setup.font_cache)
        self._warmer.load([])
        sys.path[:] = [entry for entry in sys.path if entry in setup.importable]
        sys.argv[:] = ["ipykernel_launcher.py", "-f", "kernel.json"]

    def obey(self) -> NoReturn:
        """Carry out orders until the grader hangs up, which raises `ChannelBroken`."""
        if failures := failed_probes(self._confinement, self._scratch.root):
            self._control.send(failures.encode())
            while True:  # Ignore orders until the grader has read the cause.
                self._control.receive(float("inf"))
        decode = msgspec.msgpack.Decoder(Order).decode
        self._control.send(_LOADED)
        try:
            while True:
                match decode(self._control.receive(float("inf"))):
                    case Load(modules):
                        self._load(modules)
                        linux.gather_into_huge_pages()
                        self._control.send(_LOADED)
                    case Branch(modules):
                        self._branch(modules)
                    case Fork():
                        self._fork_student()
                    case End():
                        self._control.send(msgspec.msgpack.encode(self._confinement.end()))
        finally:
            self._confinement.end()

    def _load(self, modules: list[str]) -> None:
        # This is our home folder, where libraries would take a student's files as settings.
        self._scratch.empty()
        self._warmer.load(modules)

    def _branch(self, modules: list[str]) -> None:
        """The new process returns from here too, and then takes orders on a channel of its own."""
        with contextlib.suppress(ChildProcessError):
            os.waitpid(-1, os.WNOHANG)  # an earlier branch that was let go
        ours, theirs = socket.socketpair()
        if branch := os.fork():
            self._hand_over(branch, ours, theirs)
            return
        self._control.connection.close()
        theirs.close()
        self._control = Channel(ours)
        linux.adopt_orphans()
        self._load(modules)
        self._control.send(_LOADED)

    def _fork_student(self) -> None:
        ours, theirs = socket.socketpair()
        if child := self._confinement.fork():
            self._hand_over(child, ours, theirs)
            return
        try:
            self._control.connection.close()
            theirs.close()
            self._confinement.enter()
            gc.set_threshold(20_000)  # a figure alone would set off 30 collections
            gc.enable()
            serving.serve(self._shell, Channel(ours), self._scratch)
        finally:
            os._exit(1)

    def _hand_over(self, child: int, ours: socket.socket, theirs: socket.socket) -> None:
        """Send the grader a child's id, and the other end of the child's channel."""
        with ours, theirs:
            socket.send_fds(self._control.connection, [child.to_bytes(4)], [theirs.fileno()])
