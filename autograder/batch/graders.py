"""A pool, loaded with one assignment: attempts go in, and results come out."""

import logging
from collections import OrderedDict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from autograder.execution.parent.imports import needed_by_all
from autograder.gradebook.students.filed import FiledAttempt
from autograder.grading.plan import GradingPlan, plan_fingerprint, prepare_plan
from autograder.grading.results import Record
from autograder.grading.surroundings import Packages
from autograder.tracebacks import log_traceback
from autograder.wording import points
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course
from autograder.workspace.options import refuse_unsupported
from autograder.workspace.submissions import Submission, read_submission

if TYPE_CHECKING:  # a run with nothing to do never loads the engine
    from autograder.batch.pool import Pool
    from autograder.grading.concluding import Graded

_log = logging.getLogger(__name__)

REMEMBERED = 32
"""So many results are kept, for a teammate, or for an attempt that is asked for again."""


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    students: Sequence[str] = ()
    dry_run: bool = False
    confined: bool = True
    scheduler: str | None = None
    force: bool = False  # grade again what is up to date


class Job(NamedTuple):
    student: str
    attempt: FiledAttempt
    team: str = ""  # the same for those whose work is to be graded once for all


class Finished(NamedTuple):
    job: Job
    submission: Submission
    graded: "Graded"
    record: Record  # with its student and fingerprint


class Graders:
    """Nothing starts until it is needed, and what has started stays warm until `close`."""

    def __init__(self, course: Course, options: Options, most: int) -> None:
        refuse_unsupported(course.config, "grade")
        self._course, self._options, self._most = course, options, most
        self._pool: Pool | None = None
        self._plan: GradingPlan | None = None
        self._recent: OrderedDict[tuple[str, str], Future[Graded]] = OrderedDict()
        self._begun: dict[tuple[str, str], Future[Graded]] = {}
        self.fingerprint = ""  # of the plan, once it is loaded

    @property
    def plan(self) -> GradingPlan:
        """The plan that `load` made."""
        assert self._plan
        return self._plan

    def start(self) -> "Pool":
        """Start the processes, which can then get ready while the caller does."""
        if self._pool is None:
            self._pool = _open_pool(self._course, self._options, self._most)
            _log.info("Submissions at a time: %d", self._pool.slots)
        return self._pool

    def load(self, assignment: Assignment) -> None:
        """Hand the pool its assignment, unless it has it."""
        if self._plan is None:
            pool = self.start()
            pool.preload(needed_by_all(assignment.templates, assignment.files))
            _log.info("%s: preparing the tests", assignment.name)
            plan = prepare_plan(self._course, assignment)
            pool.load(plan)
            self._plan, self.fingerprint = plan, plan_fingerprint(self._course, assignment)

    def grade(self, jobs: Sequence[Job]) -> Iterator[Finished]:
        """In order of finishing. Only a few submissions are in memory at a time."""
        assert self._plan and self._pool
        running: dict[Future[Graded], list[tuple[Job, Submission, str]]] = {}
        waiting, packages = list(reversed(jobs)), Packages()
        while waiting or running:
            if waiting and len(running) < 2 * self._pool.slots:
                job = waiting.pop()
                submission = self._read(job)
                fingerprint = submission.fingerprint(self.fingerprint)
                future = self._submit((job.team or job.student, fingerprint), submission)
                running.setdefault(future, []).append((job, submission, fingerprint))
                continue
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                graded = future.result()
                for job, submission, fingerprint in running.pop(future):
                    record = _record(job, submission, graded.record, fingerprint, packages)
                    self._log_result(job, graded)
                    yield Finished(job, submission, graded, record)

    def begin(self, job: Job) -> "Future[Graded]":
        """Start on a job without waiting. `grade` finds its result, until `forget`."""
        submission = self._read(job)
        key = job.student, submission.fingerprint(self.fingerprint)
        self._begun[key] = self._submit(key, submission)
        return self._begun[key]

    def forget(self, students: Collection[str]) -> None:
        """Let go of the results of these students' jobs that `begin` started."""
        self._begun = {key: future for key, future in self._begun.items() if key[0] not in students}

    def rehearse(self, assignment: Assignment) -> "Graded":
        """Grade an untouched release on every slot, so that each has run the answer key."""
        assert self._pool
        futures = [
            self._pool.submit(assignment.released_notebooks) for _ in range(self._pool.slots)
        ]
        wait(futures)
        return futures[0].result()

    def _log_result(self, job: Job, graded: "Graded") -> None:
        assert self._plan
        subject = f"{self._plan.name}: {job.student}, attempt {job.attempt.number}"
        if graded.traceback:
            _log.error(log_traceback(f"{subject}: the grader failed.", graded.traceback))
        elif graded.record.doubts:  # Their causes may quote a hidden test, so they are left out.
            _log.info("%s: to review", subject)
        else:
            _log.info("%s: scored %s", subject, points(graded.record.score))

    def _read(self, job: Job) -> Submission:
        assert self._plan
        plan, folder = self._plan, job.attempt.folder
        _log.info("Reading %s", folder)
        return read_submission(self._course, plan.name, job.student, plan, folder)

    def _submit(self, key: tuple[str, str], submission: Submission) -> "Future[Graded]":
        from autograder.grading.concluding import refuse

        assert self._plan and self._pool
        if key in self._begun:
            return self._begun[key]
        if key not in self._recent:
            if submission.refusal:
                self._recent[key] = Future()
                self._recent[key].set_result(refuse(self._plan, submission.refusal))
            else:
                self._recent[key] = self._pool.submit(submission.files)
            if len(self._recent) > REMEMBERED:
                self._recent.popitem(last=False)
        return self._recent[key]

    def close(self) -> None:
        """End the processes."""
        if self._pool:
            self._pool.close()


def _record(
    job: Job, submission: Submission, record: Record, fingerprint: str, packages: Packages
) -> Record:
    return replace(
        record,
        student=job.student,
        fingerprint=fingerprint,
        work=submission.digest,
        attempt=job.attempt.number,
        notes=[*record.notes, *submission.notes],
        packages=packages.digest_for(record),
    )


def _open_pool(course: Course, options: Options, most: int) -> "Pool":
    from autograder.batch.capacity import default_jobs
    from autograder.batch.pool import LocalPool, sandbox_for

    sandbox = sandbox_for(course, confined=options.confined)
    if options.scheduler:
        from autograder.batch.cluster import ClusterPool

        return ClusterPool(sandbox, options.scheduler)
    return LocalPool(sandbox, min(most, options.jobs or default_jobs(course.limits)))
