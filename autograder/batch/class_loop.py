"""The class loop: grade what is out of date, and store each result so that a crash loses none.

A result goes to `autograded/`, and then to the gradebook. Only the gradebook makes it current, so
after an interruption at any point the next run does it again.
"""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import filelock
from msgspec.structs import replace

from autograder.errors import CourseError
from autograder.gradebook.database import reading, transaction
from autograder.gradebook.folios import open_folios, save_folios
from autograder.gradebook.grade_rows import read_submission_times
from autograder.gradebook.lateness import record_penalties
from autograder.gradebook.records import PAGES_FILE, graded_students
from autograder.gradebook.recovery import follow_renaming
from autograder.gradebook.registering import register, removals
from autograder.gradebook.regrading import Change, take_result, withdraw_scores
from autograder.gradebook.scorecards import Scorecard, read_scorecards, scorecard_of
from autograder.grading.plan import GradingPlan, plan_fingerprint, prepare_plan
from autograder.grading.results import Record
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import Course
from autograder.workspace.files import replace_folder
from autograder.workspace.submissions import TIMESTAMP_FILE, Submission, read_submission

if TYPE_CHECKING:  # a run with nothing to do never loads the engine
    from autograder.batch.pool import Pool
    from autograder.grading.grader import Graded

_BATCH_SECONDS = 1


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    students: Sequence[str] = ()
    dry_run: bool = False
    confined: bool = True
    scheduler: str | None = None


@dataclass
class ClassResult:
    scorecards: dict[str, Scorecard]
    graded: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


Progress = Callable[[int, int], None]
"""Told how many submissions are done, and of how many."""


def grade_class(
    course: Course, name: str, options: Options, progress: Progress = lambda done, total: None
) -> ClassResult:
    """Grade the submissions of one assignment that are new or out of date."""
    students = course.students(name)
    if unknown := sorted(set(options.students) - set(students)):
        raise CourseError(
            f"{unknown[0]} has no folder {course.folder('submitted', name, unknown[0])}."
        )
    if not students:
        raise CourseError(f"Nobody has submitted {name}. Run `mle-course collect {name} DOWNLOAD`.")
    chosen = set(options.students or students)
    with only_grader(course, name), contextlib.ExitStack() as cleanup:
        pool = None
        with reading(course) as db:
            never_graded = chosen - graded_students(db, name)
        if never_graded:  # The warm parents can load while we do.
            pool = cleanup.enter_context(_open_pool(course, options, len(chosen)))
        assignment = load_assignment(course, name)
        notes = [] if options.dry_run else follow_renaming(course, assignment)
        scorecards = read_scorecards(course, assignment, students, adopt=not options.dry_run)
        result = ClassResult(
            {scorecard.student: scorecard for scorecard in scorecards}, notes=notes
        )
        result.graded = [s.student for s in scorecards if s.student in chosen and not s.current]
        if result.graded:
            stale = [s.student for s in scorecards if s.record and not s.current]
            if stale and not options.dry_run:
                with transaction(course) as db:
                    withdraw_scores(db, name, stale)
            pool = pool or cleanup.enter_context(_open_pool(course, options, len(result.graded)))
            plan = prepare_plan(course, assignment)
            pool.load(plan)
            result.notes += (removals if options.dry_run else register)(course, assignment)
            run = _Run(course, plan, plan_fingerprint(course, assignment), result, options)
            run.grade(pool, progress)
        if not options.dry_run:
            record_penalties(course, name, list(result.scorecards.values()))
    result.changes.sort(key=lambda change: change.student)
    return result


@contextlib.contextmanager
def only_grader(course: Course, name: str) -> Iterator[None]:
    """Hold the assignment's lock, which the system frees however the process ends."""
    course.state.mkdir(exist_ok=True)
    lock = filelock.FileLock(course.state / f"{name}.lock")
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise CourseError(f"{name} is being graded by another run. Wait for it to end.") from None
    try:
        yield
    finally:
        lock.release()


def _open_pool(course: Course, options: Options, most: int) -> "contextlib.closing[Pool]":
    from autograder.batch.capacity import default_jobs
    from autograder.batch.pool import LocalPool, sandbox_for

    sandbox = sandbox_for(course, confined=options.confined)
    if options.scheduler:
        from autograder.batch.cluster import ClusterPool

        return contextlib.closing(ClusterPool(sandbox, options.scheduler))
    return contextlib.closing(
        LocalPool(sandbox, min(most, options.jobs or default_jobs(course.limits)))
    )


@dataclass
class _Run:
    course: Course
    plan: GradingPlan
    fingerprint: str
    result: ClassResult
    options: Options
    unsaved: dict[str, Record] = field(default_factory=dict)

    def grade(self, pool: "Pool", progress: Progress) -> None:
        saved_at, total = time.monotonic(), len(self.result.graded)
        progress(0, total)
        try:
            for done, (student, submission, graded) in enumerate(self._results(pool), start=1):
                self._keep(student, submission, graded)
                if time.monotonic() - saved_at > _BATCH_SECONDS:
                    self._save()
                    saved_at = time.monotonic()
                progress(done, total)
        finally:
            self._save()

    def _results(self, pool: "Pool") -> "Iterator[tuple[str, Submission, Graded]]":
        """In order of finishing. Only a few submissions are in memory at a time."""
        from autograder.grading.grader import refuse

        running: dict[Future[Graded], tuple[str, Submission]] = {}
        waiting = self.result.graded[::-1]
        while waiting or running:
            if waiting and len(running) < 2 * pool.slots:
                student = waiting.pop()
                submission = read_submission(self.course, self.plan.name, student, self.plan.files)
                if submission.refusal:
                    yield student, submission, refuse(self.plan, submission.refusal)
                else:
                    running[pool.submit(submission.files)] = student, submission
                continue
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                yield *running.pop(future), future.result()

    def _keep(self, student: str, submission: Submission, graded: "Graded") -> None:
        fingerprint = submission.fingerprint(self.fingerprint)
        record = replace(
            graded.record, student=student, fingerprint=fingerprint, work=submission.digest
        )
        if submission.receipt.get(TIMESTAMP_FILE, b"").strip() and not submission.submitted_at:
            note = f"{TIMESTAMP_FILE} holds no date, so lateness is not known."
            record = replace(record, notes=[*record.notes, note])
        if submission.links:
            note = f"Links are not followed. Left out: {', '.join(submission.links[:5])}."
            record = replace(record, notes=[*record.notes, note])
        if not self.options.dry_run:
            folder = self.course.folder("autograded", self.plan.name, student)
            replace_folder(
                folder, {**graded.autograded, **submission.receipt, PAGES_FILE: graded.pages}
            )
        self.unsaved[student] = record

    def _save(self) -> None:
        batch, self.unsaved = self.unsaved, {}
        if not batch:
            return
        name, students, scorecards = self.plan.name, list(batch), self.result.scorecards
        with (reading if self.options.dry_run else transaction)(self.course) as db:
            folios = open_folios(db, name, students)
            marked_at = read_submission_times(db, name, students)
            for student, folio in folios.items():
                old = scorecards[student]
                resubmitted = marked_at.get(student, old.submitted_at) != old.submitted_at
                self.result.changes += take_result(folio, batch[student], resubmitted=resubmitted)
            if db and not self.options.dry_run:
                save_folios(db, name, folios.values())
        for student in students:  # only now, since saving gives an answer the mark of its group
            old = scorecards[student]
            scorecards[student] = scorecard_of(folios[student], old.name, old.submitted_at, True)
