"""Grading on a Dask cluster. Everything travels in the tasks, so workers need no shared disk."""

import asyncio
import contextlib
import importlib.metadata
import logging
import platform
import queue
import sys
import threading
import time
import traceback
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from autograder.batch.pool import Pool
from autograder.errors import CourseError
from autograder.execution.parent.choosing import open_launcher
from autograder.execution.parent.launcher import Sandbox
from autograder.grading.concluding import Graded
from autograder.grading.grader import Grader
from autograder.grading.plan import GradingPlan, package_digest
from autograder.workspace.files import Files

_BEAR_ON_SCORES = ("numpy", "scipy", "sympy", "matplotlib", "ipython")
_WORKER_SECONDS = 600  # a batch system may queue workers a while
_POLL_SECONDS = 1
_RESUME = "What was graded is stored. Run the command again to go on, with or without --scheduler."

# On a worker: the graders of each run, with their warm parents, while they are not in use.
_idle: dict[str, queue.SimpleQueue[Grader]] = {}
_ended: set[str] = set()
_lock = threading.Lock()


class ClusterPool(Pool):
    def __init__(self, sandbox: Sandbox, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise CourseError(
                '--scheduler needs the cluster extra: pip install ".[cluster]"'
            ) from None
        # Dask logs tracebacks of the same faults that are reported here in a sentence.
        for logger in ("distributed", "distributed.client"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CourseError(f"No Dask scheduler answers at {address}: {error}") from error
        self._address, self._sandbox = address, sandbox
        self._run = uuid.uuid4().hex
        self._unfinished: dict[Future[Graded], Any] = {}  # with Dask's own future for each
        self._failure: CourseError | None = None
        self._closing = threading.Event()
        try:
            with self._scheduler_in_use():
                self._admit_workers()
        except BaseException:
            self._client.close()
            raise

        threading.Thread(target=self._watch, daemon=True).start()

    @contextlib.contextmanager
    def _scheduler_in_use(self) -> Iterator[None]:
        try:
            yield
        except CourseError:
            raise
        except Exception as error:  # Dask reports a lost connection by many unrelated types.
            raise self._lost(type(error).__name__) from error

    def _lost(self, cause: str) -> CourseError:
        where = self._address
        return CourseError(f"The Dask scheduler at {where} stopped answering ({cause}). {_RESUME}")

    def _wait_for_a_worker(self) -> None:
        """Say so while there is none, and give up in the end."""
        deadline = time.monotonic() + _WORKER_SECONDS
        if self._client.nthreads():
            return
        limit = f"{_WORKER_SECONDS / 60:g} minutes"
        print(
            f"The Dask scheduler at {self._address} has no worker. Waiting up to {limit} for one.",
            file=sys.stderr,
        )
        while not self._closing.wait(_POLL_SECONDS) and not self._client.nthreads():
            if time.monotonic() > deadline:
                raise CourseError(
                    f"No worker joined the scheduler at {self._address} in {limit}. {_RESUME}"
                )

    def _watch(self) -> None:
        """Dask itself would wait for ever for a worker, and so leave our futures unfinished."""
        try:
            with self._scheduler_in_use():
                while not self._closing.wait(_POLL_SECONDS):
                    if self._unfinished:  # An idle cluster may shrink to nothing.
                        self._wait_for_a_worker()
        except CourseError as error:
            self._failure = error
            for future in list(self._unfinished):
                self._finish(future, error)

    def _admit_workers(self) -> None:
        self._wait_for_a_worker()
        try:
            reported = self._client.run(versions)
        except Exception as error:  # whatever unpickling raised there
            raise CourseError(f"A worker lacks this version of mle-course: {error}") from error
        for worker, theirs in reported.items():
            _require_same(versions(), theirs, f"The worker {worker}")
        self._slots = sum(self._client.nthreads().values())

    @property
    def slots(self) -> int:
        return max(32, 2 * int(self._slots))  # a queue long enough for a cluster to grow to meet it

    def preload(self, modules: set[str]) -> None:
        """A worker starts its processes only once it has the plan."""

    def load(self, plan: GradingPlan) -> None:
        # As a task's result, and not scattered, it is made again if its worker dies.
        setup = _WorkerSetup(self._run, plan.self_contained(), self._sandbox, versions())
        with self._scheduler_in_use(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # It is sent only once.
            self._setup = self._client.submit(_WorkerSetup.arrive, setup, pure=False)

    def submit(self, files: Files) -> Future[Graded]:
        future: Future[Graded] = Future()
        with self._scheduler_in_use():
            task = self._client.submit(_grade, self._setup, _Sealed(files), pure=False)
            self._unfinished[future] = task
            task.add_done_callback(lambda task: self._finish(future, self._outcome(task)))
        if self._failure:
            raise self._failure
        return future

    def _outcome(self, task: Any) -> Graded | CourseError:
        from distributed import KilledWorker

        if self._closing.is_set() or task.status not in ("finished", "error"):
            return self._lost("its tasks were cancelled")
        try:
            graded: Graded = task.result()
        except CourseError as error:
            return error
        except KilledWorker:
            return CourseError(
                f"Workers keep dying, perhaps for lack of memory. See their logs. {_RESUME}"
            )
        except (Exception, asyncio.CancelledError) as error:
            if task.status == "error":
                cause = f"{type(error).__name__}: {error}"
                failure = CourseError(f"A worker failed ({cause}). {_RESUME}")
                failure.add_note("".join(traceback.format_exception(error)))
                return failure
            return self._lost(type(error).__name__)
        return graded

    def _finish(self, future: Future[Graded], outcome: Graded | CourseError) -> None:
        if self._unfinished.pop(future, None) is None:  # The other thread was first.
            return
        if isinstance(outcome, CourseError):
            future.set_exception(outcome)
        else:
            future.set_result(outcome)

    def close(self) -> None:
        self._closing.set()
        with contextlib.suppress(Exception):  # the scheduler may be what failed
            if self._client.status == "running":
                self._client.cancel(list(self._unfinished.values()))
                self._client.run(_end_run, self._run, on_error="ignore")
        self._client.close()


class _WorkerSetup:
    """A plain class, since Dask searches dataclasses and dicts for tasks."""

    def __init__(
        self, run: str, plan: GradingPlan, sandbox: Sandbox, versions: dict[str, str]
    ) -> None:
        self.run, self.plan, self.sandbox, self.versions = run, plan, sandbox, versions

    def arrive(self) -> "_WorkerSetup":
        return self


class _Sealed:
    def __init__(self, files: Files) -> None:
        self.files = files


def versions() -> dict[str, str]:
    """The versions of all that must be the same on every worker for scores to be the same."""
    found = {name: importlib.metadata.version(name) for name in _BEAR_ON_SCORES}
    python = ".".join(platform.python_version_tuple()[:2])
    return {"Python": python, "mle-course": package_digest("autograder"), **found}


def _require_same(ours: dict[str, str], theirs: dict[str, Any], worker: str) -> None:
    for name, version in ours.items():
        if theirs.get(name) != version:
            raise CourseError(
                f"{worker} has {name} {theirs.get(name)}, and this machine {version}, so scores "
                "could differ. Install the same versions on every worker."
            )


def _grade(setup: _WorkerSetup, submission: _Sealed) -> Graded:
    with _lock:
        idle = _idle.setdefault(setup.run, queue.SimpleQueue())
    try:
        grader = idle.get_nowait()
    except queue.Empty:
        _require_same(setup.versions, versions(), f"The worker on {platform.node()}")
        grader = Grader(setup.plan, open_launcher(setup.sandbox))
    try:
        return grader.grade(submission.files)
    finally:
        idle.put(grader)
        if setup.run in _ended:
            _end_run(setup.run)


def _end_run(run: str) -> None:
    with _lock:
        _ended.add(run)
        idle = _idle.get(run)
        while idle and not idle.empty():
            idle.get().launcher.close()
