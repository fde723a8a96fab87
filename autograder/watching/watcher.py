"""The loop of `watch`: notice what comes into the exchange, and keep each assignment moving."""

import contextlib
import functools
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from pathlib import Path

import filelock

from autograder.batch.graders import Options
from autograder.errors import CourseError
from autograder.reporting.delivery import feedback_outbox
from autograder.watching.assignment_queue import AssignmentQueue
from autograder.watching.exposure import refuse_if_exposed
from autograder.watching.setbacks import Setbacks
from autograder.workspace.course import Course, open_course
from autograder.workspace.exchange_folder import (
    OWNER_ADVICE,
    Delivery,
    impostor,
    inbound_folder,
    is_complete,
    read_name,
    zone_fault,
)

_POLL_SECONDS = 0.02
_RESCAN_SECONDS = 2  # A network disk may be slow to show that a folder has changed.
_RETRY_SECONDS = 5  # at most
_KEPT_WARM = 2  # idle assignments


class Watcher:
    def __init__(
        self, course: Course, names: Sequence[str], options: Options, tell: Callable[[str], None]
    ) -> None:
        """Serve the assignments `names`, or with none, all that are released to the exchange."""
        self._course, self._names, self._options, self._tell = course, names, options, tell
        self._queues: dict[str, AssignmentQueue] = {}  # the last used last
        self._dealt_with: set[str] = set()  # names of folders in the exchange
        self._there_before: set[str] | None = None  # those that it held when first looked at
        self._pending: dict[str, Delivery] = {}
        self._next_scan = 0.0  # at the latest
        self._scanned_mtime = 0  # the folder's own time of change, at the last scan
        self._is_shared = False
        self._setbacks = Setbacks(tell, least=1, most=_RETRY_SECONDS)  # by assignment
        self._untaken = Setbacks(tell, least=0, most=_RETRY_SECONDS)  # by folder

    def run(self, stop: threading.Event) -> None:
        """Serve until `stop` is set."""
        feedback_outbox(self._course)  # It says what is wrong with a course that has no exchange.
        refuse_if_exposed(self._course)
        self._course.state.mkdir(exist_ok=True)
        try:
            lock = filelock.FileLock(self._course.state / "watch.pid.lock").acquire(timeout=0)
        except filelock.Timeout:
            raise CourseError("This course is being watched already. Stop that first.") from None
        with lock, contextlib.ExitStack() as cleanup:
            cleanup.callback(self._cool_all)
            released = self._released()
            for name in released[-_KEPT_WARM:]:
                self._queue(name).warm_up(self._course)
            self._try("The exchange", self._scan)
            served = ", ".join(released) or "nothing yet: run `nbgrader release_assignment`"
            self._tell(f"Watching {inbound_folder(self._course)} for {served}. Ctrl-C stops it.")
            while not stop.is_set():
                self._try("The exchange", self._scan)
                if not self._serve():
                    self._idle(stop)

    def _cool_all(self) -> None:
        for queue in self._queues.values():
            queue.cool()

    def _released(self) -> list[str]:
        """The released assignments, oldest first. A reply to another would leak its questions."""
        outbound = inbound_folder(self._course).with_name("outbound")
        names = [n for n in self._names or self._course.assignments() if (outbound / n).is_dir()]
        return sorted(names, key=lambda name: (outbound / name).stat().st_ctime)

    def _queue(self, name: str) -> AssignmentQueue:
        if name not in self._queues:
            self._queues[name] = AssignmentQueue(self._course, name, self._options, self._tell)
        return self._queues[name]

    def _scan(self) -> bool:
        """Look for new folders, if there may be any. Returns whether it looked."""
        inbound = inbound_folder(self._course)
        if not inbound.is_dir():
            self._there_before = self._there_before or set()
            return False
        mtime, now = inbound.stat().st_mtime_ns, time.monotonic()
        if mtime == self._scanned_mtime and now < self._next_scan:
            return False
        self._scanned_mtime, self._next_scan = mtime, now + _RESCAN_SECONDS
        released = self._released()
        for name in released:
            self._queue(name)
        present = set(os.listdir(inbound))  # noqa: PTH208 (a term's worth of paths is slow to make)
        if self._there_before is None:
            self._there_before = present
        self._pending = {name: found for name, found in self._pending.items() if name in present}
        for name in present - self._dealt_with - self._pending.keys():
            self._recognise(inbound / name, released)
        return True

    def _recognise(self, folder: Path, released: list[str]) -> None:
        """Put a new folder among the pending ones, if it is a submission that is still to take."""
        for assignment in released:
            if delivery := read_name(self._course, folder, assignment):
                is_excluded = delivery.student in self._course.excluded_students
                if is_excluded or self._queues[assignment].has(delivery):
                    self._dealt_with.add(folder.name)
                else:
                    self._pending[folder.name] = delivery
                return
            if fault := zone_fault(self._course, folder, assignment):
                self._tell(f"Not collected: {fault} Then start `watch` again.")
                self._dealt_with.add(folder.name)
                return

    def _arrived(self, assignment: str) -> list[Delivery]:
        arrived = []
        for name, delivery in list(self._pending.items()):
            if delivery.assignment != assignment or self._untaken.holds(name):
                continue
            if not is_complete(delivery):
                self._untaken.note(name)
            elif account := impostor(self._course, delivery):
                fault = f"{delivery.folder} belongs to the account {account}."
                self._tell(f"Not collected: {fault} {OWNER_ADVICE}")
                self._settle(name)
            else:
                arrived.append(delivery)
        return sorted(arrived, key=lambda delivery: delivery.time)

    def _settle(self, name: str) -> None:
        self._dealt_with.add(name)
        self._untaken.clear(name)
        del self._pending[name]

    def _try(self, name: str, work: Callable[[], bool]) -> bool:
        """Do the work unless it failed lately, and note a failure. Returns whether it did any."""
        if self._setbacks.holds(name):
            return False
        try:
            done = work()
        except Exception as error:
            self._setbacks.note(name, error)
            if name in self._queues:
                self._queues[name].cool()
            return False
        if done:
            self._setbacks.clear(name)
        return done

    def _serve(self) -> bool:
        """Returns whether anything was done."""
        served = False
        for name, queue in list(self._queues.items()):
            served |= self._try(name, functools.partial(self._serve_one, queue))
        idle = [q for q in self._queues.values() if q.is_warm and not q.is_busy]
        for queue in idle[:-_KEPT_WARM]:
            queue.cool()
        return served

    def _serve_one(self, queue: AssignmentQueue) -> bool:
        arrived = self._arrived(queue.name)
        if not arrived and not queue.has_work():
            return False
        if not self._is_shared and any(d.owner != os.geteuid() for d in arrived):
            refuse_if_exposed(self._course)  # The exchange may have seemed to serve one account.
            self._is_shared = True
        self._course = open_course(self._course.root)  # Dates and rules may have been changed.
        seen_arriving = {d for d in arrived if d.folder.name not in (self._there_before or ())}
        if not queue.serve(self._course, arrived, seen_arriving):
            return False
        for delivery in arrived:
            if queue.has(delivery):
                self._settle(delivery.folder.name)
            else:
                self._untaken.note(delivery.folder.name)
        self._queues[queue.name] = self._queues.pop(queue.name)
        return True

    def _idle(self, stop: threading.Event) -> None:
        running = [f for queue in self._queues.values() for f in queue.futures if not f.done()]
        if running:
            wait(running, _POLL_SECONDS, FIRST_COMPLETED)
        else:
            stop.wait(_POLL_SECONDS)
