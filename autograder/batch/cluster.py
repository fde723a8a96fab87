"""Grading on a Dask cluster. Everything travels in the tasks, so workers need no shared disk."""

import contextlib
import importlib.metadata
import platform
import queue
import threading
import uuid
from concurrent.futures import Future
from typing import Any

from autograder.batch.pool import Pool
from autograder.errors import CourseError
from autograder.execution.launchers import Sandbox, open_launcher
from autograder.grading.grader import Graded, Grader
from autograder.grading.plan import GradingPlan, package_digest
from autograder.workspace.files import Files

_BEAR_ON_SCORES = ("numpy", "scipy", "sympy", "matplotlib", "ipython")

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
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CourseError(f"No Dask scheduler answers at {address}: {error}") from error
        self._sandbox = sandbox
        self._run = uuid.uuid4().hex
        self._executor = self._client.get_executor(pure=False)
        try:
            self._admit_workers(address)
        except BaseException:
            self._client.close()
            raise

    def _admit_workers(self, address: str) -> None:
        try:
            self._client.wait_for_workers(1, timeout=600)  # a batch system may queue them a while
        except TimeoutError:
            raise CourseError(
                f"No worker joined the scheduler at {address} in 10 minutes."
            ) from None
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

    def load(self, plan: GradingPlan) -> None:
        # As a task's result, and not scattered, it is made again if its worker dies.
        parcel = _Parcel(self._run, plan, self._sandbox, versions())
        self._parcel = self._client.submit(_Parcel.arrive, parcel, pure=False)

    def submit(self, files: Files) -> Future[Graded]:
        future: Future[Graded] = self._executor.submit(_grade, self._parcel, _Sealed(files))
        return future

    def close(self) -> None:
        with contextlib.suppress(OSError, RuntimeError):  # the scheduler may be what failed
            self._executor.shutdown(wait=False)
            self._client.run(_end_run, self._run, on_error="ignore")
        self._client.close()


class _Parcel:
    """A plain class, since Dask searches dataclasses and dicts for tasks."""

    def __init__(
        self, run: str, plan: GradingPlan, sandbox: Sandbox, versions: dict[str, str]
    ) -> None:
        self.run, self.plan, self.sandbox, self.versions = run, plan, sandbox, versions

    def arrive(self) -> "_Parcel":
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


def _grade(parcel: _Parcel, submission: _Sealed) -> Graded:
    with _lock:
        idle = _idle.setdefault(parcel.run, queue.SimpleQueue())
    try:
        grader = idle.get_nowait()
    except queue.Empty:
        _require_same(parcel.versions, versions(), f"The worker on {platform.node()}")
        grader = Grader(parcel.plan, open_launcher(parcel.sandbox))
    try:
        return grader.grade(submission.files)
    finally:
        idle.put(grader)
        if parcel.run in _ended:
            _end_run(parcel.run)


def _end_run(run: str) -> None:
    with _lock:
        _ended.add(run)
        idle = _idle.get(run)
        while idle and not idle.empty():
            idle.get().launcher.close()
