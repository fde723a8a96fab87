"""The class loop: grade what is out of date, and store each result so that a crash loses none.

A result goes to `autograded/`, then the gradebook, then the records. Only the record makes it
current, so after an interruption at any point the next run does it again.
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
from autograder.gradebook import grade_rows as book
from autograder.gradebook.database import reading, transaction
from autograder.gradebook.lateness import record_penalties
from autograder.gradebook.records import load_records, save_records
from autograder.gradebook.registering import register, removals
from autograder.gradebook.regrading import Change, changes, settle, withdrawn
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
_BATCH_BYTES = 50_000_000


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
    students = course.students(name)
    if unknown := sorted(set(options.students) - set(students)):
        raise CourseError(
            f"{unknown[0]} has no folder {course.folder('submitted', name, unknown[0])}."
        )
    if not students:
        raise CourseError(f"Nobody has submitted {name}. Run `mle-course collect {name} DOWNLOAD`.")
    chosen = set(options.students or students)
    with only_grader(course, name), contextlib.ExitStack() as cleanup:
        records = load_records(course, name)
        pool = None
        if chosen - records.keys():  # let the warm parents load while we do
            pool = cleanup.enter_context(_open_pool(course, options, len(chosen)))
        assignment = load_assignment(course, name)
        scorecards = read_scorecards(course, assignment, students, records)
        result = ClassResult({scorecard.student: scorecard for scorecard in scorecards})
        result.graded = [s.student for s in scorecards if s.student in chosen and not s.current]
        if result.graded:
            if not options.dry_run:
                _withdraw_old_scores(course, name, [result.scorecards[s] for s in result.graded])
            pool = pool or cleanup.enter_context(_open_pool(course, options, len(result.graded)))
            plan = prepare_plan(course, assignment)
            pool.load(plan)
            result.notes = (removals if options.dry_run else register)(course, assignment)
            run = _Run(course, plan, plan_fingerprint(course, assignment), records, result, options)
            run.grade(pool, progress)
        if not options.dry_run:
            record_penalties(course, name)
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


def _withdraw_old_scores(course: Course, name: str, scorecards: Sequence[Scorecard]) -> None:
    stale = {s.student: s.record for s in scorecards if s.record}
    if stale:
        with transaction(course) as db:
            rows_by_student = book.read_student_rows(db, name, list(stale))
            book.write_grades(
                db, [g for s, old in stale.items() for g in withdrawn(old, rows_by_student[s])]
            )


@dataclass
class _Run:
    course: Course
    plan: GradingPlan
    fingerprint: str
    previous: dict[str, Record]
    result: ClassResult
    options: Options
    unsaved: dict[str, tuple[Record, bytes]] = field(default_factory=dict)

    def grade(self, pool: "Pool", progress: Progress) -> None:
        saved_at, total, size = time.monotonic(), len(self.result.graded), 0
        progress(0, total)
        try:
            for done, (student, submission, graded) in enumerate(self._results(pool), start=1):
                self._keep(student, submission, graded)
                size += len(graded.pages)
                if time.monotonic() - saved_at > _BATCH_SECONDS or size > _BATCH_BYTES:
                    self._save()
                    saved_at, size = time.monotonic(), 0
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
        record = replace(graded.record, student=student, fingerprint=fingerprint)
        if submission.receipt.get(TIMESTAMP_FILE, b"").strip() and not submission.submitted_at:
            note = f"{TIMESTAMP_FILE} holds no date, so lateness is not known."
            record = replace(record, notes=[*record.notes, note])
        if submission.links:
            note = f"Links are not followed. Left out: {', '.join(submission.links[:5])}."
            record = replace(record, notes=[*record.notes, note])
        if not self.options.dry_run:
            folder = self.course.folder("autograded", self.plan.name, student)
            replace_folder(folder, {**graded.autograded, **submission.receipt})
        self.unsaved[student] = record, graded.pages

    def _save(self) -> None:
        batch, self.unsaved = self.unsaved, {}
        if not batch:
            return
        name, students, scorecards = self.plan.name, list(batch), self.result.scorecards
        with (reading if self.options.dry_run else transaction)(self.course) as db:
            if db and not self.options.dry_run:
                book.add_missing_rows(db, name, students)
            rows_by_student = book.read_student_rows(db, name, students)
            records, flags = {}, {}
            grades: list[book.GradeRow] = []
            for student, (record, _) in batch.items():
                old, previous = scorecards[student], self.previous.get(student)
                self.result.changes += changes(record, previous, rows_by_student[student])
                records[student], student_rows = settle(record, previous, rows_by_student[student])
                grades += student_rows.grades.values()
                new = scorecard_of(
                    student, old.name, old.submitted_at, records[student], student_rows, True
                )
                scorecards[student] = new
                if new.review or (previous and previous.doubts):  # other flags are the TAs' own
                    flags[student] = bool(new.review)
            if not db or self.options.dry_run:
                return
            book.write_grades(db, grades)
            book.write_details(
                db, name, records, {s: scorecards[s].submitted_at for s in batch}, flags
            )
        save_records(self.course, name, [(records[s], pages) for s, (_, pages) in batch.items()])
