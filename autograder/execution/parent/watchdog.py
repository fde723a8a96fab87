"""Holding a student's processes to the limits, from outside."""

import contextlib
import math
import os
import signal
import sys
import time

import psutil

from autograder.errors import CourseError
from autograder.execution.parent.launcher import Launcher
from autograder.workspace.settings import MEGABYTE, Limits

POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.5
_QUICK_SECONDS = 0.005
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Stopped(Exception):
    """The process died or must be killed. The text completes the sentence "The code ..."."""


class Watchdog:
    """Watches one request.

    Time is CPU time, plus the time for which the code chose to wait. Waiting for a core is free,
    so a busy machine changes no grade.
    """

    def __init__(self, launcher: Launcher, limits: Limits) -> None:
        self._launcher = launcher
        self._pid = launcher.pid  # of the process that is to reply
        self._limits = limits
        self._started = self._polled = time.monotonic()
        self._cpu: float | None = None
        self.seconds = 0.0
        self.timed_out = False
        # Workers that the confinement has refused something may leave their parent waiting.
        self.saw_workers = False

    @property
    def out_of_time(self) -> str:
        """The reason to give for a cell that passed its time limit."""
        return f"ran for more than {self._limits.cell_seconds:g} s"

    def __call__(self) -> None:
        """Call this while waiting for the reply."""
        now = time.monotonic()
        if now - self._polled < POLL_SECONDS:
            return
        if self._launcher.closed:
            raise CourseError("Grading was stopped.")
        processes = self._census()
        self._count_time(processes, min(now - self._polled, 4 * POLL_SECONDS))
        self._polled = now
        limit = self._limits.cell_seconds or math.inf
        if self.seconds > limit + _GRACE_SECONDS:
            raise Stopped(self.out_of_time)
        if self.seconds > limit and not self.timed_out:
            self.timed_out = True
            self._interrupt(processes)

    def _interrupt(self, processes: list[psutil.Process]) -> None:
        """Raise KeyboardInterrupt in the student's code."""
        for process in processes:
            if process.pid == self._pid:
                with contextlib.suppress(OSError):
                    os.kill(process.pid, signal.SIGINT)

    def finish(self, *, always: bool) -> None:
        """Check what the request left behind. Most are too quick for that to be worth its cost."""
        if always or time.monotonic() - self._started > _QUICK_SECONDS:
            self._census(finished=True)

    def _census(self, *, finished: bool = False) -> list[psutil.Process]:
        limits, processes = self._limits, self._launcher.processes()
        self.saw_workers |= len(processes) > 1
        threads, alive = 0, finished
        for process in processes:
            with contextlib.suppress(psutil.Error):
                threads += process.num_threads()
                if not alive and process.pid == self._pid:
                    alive = process.status() != psutil.STATUS_ZOMBIE
        if threads > limits.processes:
            raise Stopped(f"started more than {limits.processes} threads and processes")
        if not alive:
            raise Stopped
        if _exceeds(processes, limits.memory_mb * MEGABYTE + self._launcher.inherited_memory()):
            raise Stopped(f"used more than {limits.memory_mb} MB of memory")
        if self._launcher.scratch.exceeds(limits.files, limits.disk_mb * MEGABYTE):
            raise Stopped(f"wrote more than {limits.disk_mb} MB or {limits.files} files")
        return processes

    def _count_time(self, processes: list[psutil.Process], interval: float) -> None:
        cpu, wants_a_core = 0.0, False
        for process in processes:
            with contextlib.suppress(psutil.Error):
                cpu += sum(process.cpu_times()[:4])
                wants_a_core = wants_a_core or _wants_a_core(process)
        used = 0 if self._cpu is None else max(0, cpu - self._cpu)
        self._cpu = cpu
        self.seconds += used if wants_a_core else max(used, interval)


def _exceeds(processes: list[psutil.Process], memory: int) -> bool:
    resident = private = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            resident += process.memory_info().rss
    if resident <= memory or len(processes) == 1:
        return resident > memory
    for process in processes:  # slower, but counts once what forks share
        try:
            info = process.memory_full_info()
            private += getattr(info, "pss", info.uss)
        except psutil.AccessDenied:
            return True
        except psutil.Error:
            continue
    return private > memory


def _wants_a_core(process: psutil.Process) -> bool:
    if sys.platform != "linux":  # elsewhere a sleeping process is reported as running
        return False
    return any(psutil.Process(thread.id).status() in _BUSY for thread in process.threads())
