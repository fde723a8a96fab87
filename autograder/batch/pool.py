"""Grading on this machine: one thread, and one warm parent, for each job."""

import queue
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

import msgspec

from autograder.batch.capacity import allowed_cores
from autograder.execution.parent.choosing import open_launcher
from autograder.execution.parent.launcher import Sandbox
from autograder.grading.concluding import Graded
from autograder.grading.grader import Grader
from autograder.grading.plan import GradingPlan
from autograder.workspace.course import Course
from autograder.workspace.files import Files


class Pool(Protocol):
    """Somewhere to grade several submissions at once."""

    @property
    def slots(self) -> int: ...

    def preload(self, modules: set[str]) -> None:
        """Start to import these, if that can go on while the plan is made."""

    def load(self, plan: GradingPlan) -> None:
        """Say which assignment the submissions will be of."""

    def submit(self, files: Files) -> Future[Graded]:
        """Start to grade one submission."""

    def close(self) -> None:
        """Stop whatever is running, and free its processes."""


class LocalPool(Pool):
    """The threads mostly wait: the work is done in the students' processes."""

    def __init__(self, sandbox: Sandbox, jobs: int) -> None:
        self._launchers = [open_launcher(sandbox) for _ in range(jobs)]
        # A job's thread and its processes take turns, and hand over quickest on one core. With
        # fewer jobs than cores, two commands could crowd the same cores and leave others idle.
        cores = allowed_cores()
        self._cores = dict(zip(self._launchers, cores, strict=True)) if len(cores) == jobs else {}
        self._idle: queue.SimpleQueue[Grader] = queue.SimpleQueue()
        self._threads = ThreadPoolExecutor(jobs)

    @property
    def slots(self) -> int:
        return len(self._launchers)

    def preload(self, modules: set[str]) -> None:
        for launcher in self._launchers:
            launcher.preload(modules)

    def load(self, plan: GradingPlan) -> None:
        for launcher in self._launchers:
            self._idle.put(Grader(plan, launcher))

    def submit(self, files: Files) -> Future[Graded]:
        return self._threads.submit(self._grade, files)

    def _grade(self, files: Files) -> Graded:
        grader = self._idle.get()
        try:
            if grader.launcher in self._cores:
                grader.launcher.keep_to(self._cores[grader.launcher])
            return grader.grade(files)
        finally:
            self._idle.put(grader)

    def close(self) -> None:
        for launcher in self._launchers:
            launcher.cancel()
        self._threads.shutdown(cancel_futures=True)
        for launcher in self._launchers:
            launcher.close()


def sandbox_for(course: Course, *, confined: bool) -> Sandbox:
    """Each of the course's folders is named, as a config may put them outside its root."""
    exchange = course.option("Exchange", "root", "/usr/local/share/nbgrader/exchange")
    private = [
        course.root,
        *course.stage_folders(),
        course.root / exchange,
        course.db_file or course.root,
    ]
    readable = tuple(map(str, course.readable_paths))
    limits = msgspec.structs.replace(course.limits, readable=readable)
    return Sandbox(limits, confined, tuple(map(str, private)))
