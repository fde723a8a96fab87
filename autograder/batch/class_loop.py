"""The class loop: grade what is out of date, and store each result so that a crash loses none.

A result goes to `autograded/`, and then to the gradebook. Only the gradebook makes it current, so
after an interruption at any point the next run does it again.
"""

import contextlib
import logging
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from autograder.batch.graders import Finished, Graders, Job, Options
from autograder.batch.locks import only_grader
from autograder.errors import CourseError
from autograder.gradebook.intake.claimed_ids import review_claimed_ids
from autograder.gradebook.intake.from_exchange import take_earlier_deliveries
from autograder.gradebook.intake.people import known_people, strangers_among
from autograder.gradebook.intake.placing import finish_placing
from autograder.gradebook.marks.answer_texts import replaced_answers, save_replaced_answers
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.marks.regrading import (
    Change,
    follow_questions,
    renamed_questions,
    take_result,
    withdraw_scores,
)
from autograder.gradebook.marks.rubrics import load_rubrics
from autograder.gradebook.marks.stored_marksheets import open_marksheets, save_marksheets
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.opening.recovery import follow_renaming, refuse_if_gradebook_was_lost
from autograder.gradebook.opening.registering import register, removals
from autograder.gradebook.storage.grade_rows import read_submission_times
from autograder.gradebook.storage.records import (
    PAGES_FILE,
    graded_students,
    load_records,
    save_attempt_records,
)
from autograder.gradebook.students.attempt_folders import keep
from autograder.gradebook.students.attempts import load_histories, save_histories
from autograder.gradebook.students.teams import teams_by_member, with_teammates
from autograder.gradebook.term.scorecards import (
    Scorecard,
    scorecard_of,
    sync_scorecards,
    uncompared_attempts,
)
from autograder.gradebook.term.term import Term
from autograder.gradebook.term.totals import show_in_formgrader, totals_of
from autograder.grading.plan import plan_fingerprint
from autograder.grading.results import Record
from autograder.notebooks.cells import QuestionKey
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course
from autograder.workspace.files import replace_folder
from autograder.workspace.submissions import read_submission

_log = logging.getLogger(__name__)

_BATCH_SECONDS = 1


@dataclass
class ClassResult:
    scorecards: dict[str, Scorecard]
    graded: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    excused: frozenset[str] = frozenset()

    @property
    def counting(self) -> list[Scorecard]:
        """The scorecards of those who are not excused. Only their work waits for a marker."""
        return [each for each in self.scorecards.values() if each.student not in self.excused]


Progress = Callable[[int, int], None]
"""Told how many submissions are done, and of how many."""


def grade_class(
    course: Course, name: str, options: Options, progress: Progress = lambda done, total: None
) -> ClassResult:
    """Grade the submissions of one assignment that are new or out of date."""
    course = course.for_assignment(name)
    with only_grader(course, name), contextlib.ExitStack() as cleanup:
        if not options.dry_run:
            finish_placing(course, name)
        students = _who_submitted(course, name, options.students)
        chosen = set(options.students or students)
        graders = Graders(course, options, len(chosen))
        cleanup.callback(graders.close)
        with reading(course) as db:
            if chosen - graded_students(db, name):  # The warm parents can load while we do.
                graders.start()
        assignment = load_assignment(course, name)
        notes = []
        if not options.dry_run:
            notes = follow_renaming(course, assignment)
            with reading(course) as db:
                refuse_if_gradebook_was_lost(course, db, name)
            take_earlier_deliveries(course, name, students)
        run = ClassRun(
            course, assignment, graders, students, dry_run=options.dry_run, force=options.force
        )
        result = run.bring_up_to_date(chosen, progress)
    result.notes[:0] = notes
    return result


def _who_submitted(course: Course, name: str, asked_for: Sequence[str]) -> list[str]:
    students = course.students(name)
    if unknown := sorted(set(asked_for) - set(students)):
        raise CourseError(
            f"{unknown[0]} has no folder {course.folder('submitted', name, unknown[0])}."
        )
    if not students:
        raise CourseError(f"Nobody has submitted {name}. Run `mle-course collect {name} DOWNLOAD`.")
    return students


class ClassRun:
    """One pass over some students of an assignment. The caller holds the lock on its folders."""

    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        graders: Graders,
        students: Sequence[str],
        *,
        dry_run: bool = False,
        force: bool = False,
    ) -> None:
        self._course, self._assignment, self._name = course, assignment, assignment.name
        self._graders, self._students, self._dry_run = graders, list(students), dry_run
        self._force = force
        self._result = ClassResult({})
        self._unsaved: dict[str, Record] = {}
        self._replaced: dict[str, str] = {}
        self.term = Term(course, self._students)
        has_ids = assignment.has_own_numbers and not dry_run
        self._people = known_people(course, self._name) if has_ids else None

    def bring_up_to_date(
        self, chosen: Collection[str], progress: Progress = lambda done, total: None
    ) -> ClassResult:
        """Grade those of `chosen`, and their teammates, whose results are not current."""
        result = self._result
        with reading(self._course) as db:
            teams = teams_by_member(db, self._name)
            chosen = set(with_teammates(chosen, teams)).intersection(self._students)
            strangers = strangers_among(self._course, db, chosen)
        if strangers:
            chosen -= strangers
            result.notes.append(
                "Not graded, as they are not in the gradebook and Autograde.create_student is "
                f"False: {', '.join(sorted(strangers))}. See `nbgrader db student add`."
            )
        self._compare_attempts(sorted(chosen), progress)
        scorecards = sync_scorecards(
            self._course, self._assignment, self._students, term=self.term, adopt=not self._dry_run
        )
        result.scorecards = {scorecard.student: scorecard for scorecard in scorecards}
        due = (s.student for s in scorecards if self._force or not s.current)
        result.graded = [student for student in due if student in chosen]
        _log.info("%s: %d of %d to grade", self._name, len(result.graded), len(scorecards))
        if result.graded:
            self._prepare([s.student for s in scorecards if s.record and not s.current])
            jobs = [
                Job(s, self.term.choice(self._name, s).attempt, teams.get(s, [s])[0])
                for s in result.graded
            ]
            self._grade(sorted(jobs, key=lambda job: job.team), progress)
            self.term.forget_marks()
        elif self._people is not None:  # The roster or the teams may have changed.
            with transaction(self._course) as db:
                self._show(review_claimed_ids(db, self._name, self._people))
            self.term.forget_marks()
        if not self._dry_run:
            found, warnings = totals_of(self.term, self._name, list(result.scorecards.values()))
            show_in_formgrader(self._course, self._name, found)
            result.notes += warnings
        result.excused = self.term.coursework(self._name).schedule.excused
        result.changes.sort(key=lambda change: change.student)
        return result

    def _compare_attempts(self, students: Sequence[str], progress: Progress) -> None:
        """Where scores decide which attempt counts, grade each one that may."""
        if not any(self.term.choice(self._name, student).compared for student in students):
            return
        # No stored result is of a plan without a fingerprint.
        plan = "" if self._force else plan_fingerprint(self._course, self._assignment)
        jobs = [
            Job(student, attempt)
            for student in students
            for attempt in uncompared_attempts(self.term, self._assignment, student, plan)
        ]
        if not jobs:
            return
        self._graders.load(self._assignment)
        records = []
        for finished in self._graders.grade(jobs):
            records.append(finished.record)
            progress(len(records), len(jobs))
        known = self.term.coursework(self._name).attempt_records
        known |= {(record.student, record.attempt): record for record in records}
        self.term.forget_marks()
        if not self._dry_run:
            with transaction(self._course) as db:
                save_attempt_records(db, self._name, records)

    def _prepare(self, stale: list[str]) -> None:
        if stale and not self._dry_run:
            with transaction(self._course) as db:
                withdraw_scores(db, self._name, stale)
        self._graders.load(self._assignment)
        if self._dry_run:
            self._result.notes += removals(self._course, self._assignment)
            return
        self._result.notes += register(self._course, self._assignment)
        # Attempts that came through nbgrader or by hand get their numbers for good.
        with transaction(self._course) as db:
            stored = load_histories(db, self._name, self._students)
            on_disk = self.term.coursework(self._name).schedule.histories
            save_histories(db, self._name, {s: h for s, h in on_disk.items() if h != stored.get(s)})

    def _grade(self, jobs: Sequence[Job], progress: Progress) -> None:
        saved_at = time.monotonic()
        progress(0, len(jobs))
        try:
            for done, finished in enumerate(self._graders.grade(jobs), start=1):
                if not self._dry_run:
                    self._write(finished)
                self._unsaved[finished.job.student] = finished.record
                if time.monotonic() - saved_at > _BATCH_SECONDS:
                    self._save()
                    saved_at = time.monotonic()
                progress(done, len(jobs))
        finally:
            self._save()

    def _write(self, finished: Finished) -> None:
        (student, _, _), submission, graded, _ = finished
        self._renew_copy(finished)
        old = self._result.scorecards[student].record
        self._replaced |= replaced_answers(self._course, self._name, old, finished.record)
        replace_folder(
            self._course.folder("autograded", self._name, student),
            {**graded.autograded, **submission.receipt, PAGES_FILE: graded.pages},
        )

    def _renew_copy(self, finished: Finished) -> None:
        """Keep what others put or mended in `submitted/`, which `nbgrader collect` may delete."""
        (student, attempt, _), submission, _, _ = finished
        kept = self._course.attempts_folder(self._name) / student / str(attempt.number)
        if attempt.folder == kept or not submission.files:
            return
        if not (submission.submitted_at or kept.is_dir()):
            return
        copy = read_submission(self._course, self._name, student, self._assignment, kept)
        if (copy.files, copy.receipt) != (submission.files, submission.receipt):
            keep(kept, {**submission.files, **submission.receipt})

    def _save(self) -> None:
        batch, self._unsaved = self._unsaved, {}
        replaced, self._replaced = self._replaced, {}
        if not batch:
            return
        scorecards = self._result.scorecards
        with (reading if self._dry_run else transaction)(self._course) as db:
            marksheets = open_marksheets(db, self._name, list(batch))
            marked_at = read_submission_times(db, self._name, list(batch))
            renamed: dict[QuestionKey, QuestionKey] = {}
            for student, record in batch.items():
                renamed |= renamed_questions(marksheets[student].record, record)
            todays = next(iter(batch.values()))
            left_behind = load_rubrics(db, self._name).keys() - {q.key for q in todays.questions}
            if db and (renamed or left_behind) and not self._dry_run:
                # A rubric may be under a name that only other students were graded under.
                for other in load_records(db, self._name).values():
                    renamed = renamed_questions(other, todays) | renamed
                follow_questions(db, self._name, renamed)
            rubrics = load_rubrics(db, self._name)
            for student, record in batch.items():
                handed_in = scorecards[student].submitted_at
                resubmitted = marked_at.get(student, handed_in) != handed_in
                self._result.changes += take_result(
                    marksheets[student], record, resubmitted=resubmitted, rubrics=rubrics
                )
            if db and not self._dry_run:
                save_marksheets(db, self._name, marksheets.values())
                save_replaced_answers(db, self._name, replaced)
                _log.info("%s: saving %d to the gradebook", self._name, len(batch))
                if self._people is not None:
                    marksheets |= review_claimed_ids(db, self._name, self._people)
        self._show(marksheets, batch)  # only now, since saving gives an answer its group's mark

    def _show(self, marksheets: Mapping[str, Marksheet], graded: Collection[str] = ()) -> None:
        """Put these marksheets in the result."""
        scorecards = self._result.scorecards
        for student in marksheets.keys() & scorecards.keys():
            old = scorecards[student]
            if student in graded or old.current:
                scorecards[student] = scorecard_of(
                    marksheets[student], old.name, old.submitted_at, True
                )
