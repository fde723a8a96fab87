"""Starting each student's process as a confined fork of a warm parent."""

import contextlib
import os
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

import msgspec
import psutil

from autograder.execution.confinement.readable import import_path, package_folders, readable_paths
from autograder.execution.parent.imports import with_siblings
from autograder.execution.parent.launcher import (
    Launcher,
    Sandbox,
    confinement_error,
    font_cache_folder,
)
from autograder.execution.protocol.channel import Channel, ChannelBroken
from autograder.execution.protocol.orders import Branch, End, Fork, Load, Order, Setup

_PROOF_BYTES = 100_000
_MOST_BRANCHES = 6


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
            font_cache=font_cache_folder(),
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
                raise confinement_error(f"in a test of the confinement, {failures.decode()}")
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
