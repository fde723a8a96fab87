"""Serving one assignment: take its submissions in, grade them, and reply to each.

All that must outlast a restart is in the gradebook: each attempt says whether it is owed a reply.
A reply is sent before that is cleared, and sending one twice writes the same file.
"""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future

import filelock

from autograder.batch.class_loop import ClassRun
from autograder.batch.graders import Graders, Job, Options
from autograder.batch.locks import folders_lock
from autograder.errors import CourseError
from autograder.gradebook.intake.from_exchange import take_deliveries, was_taken
from autograder.gradebook.intake.people import strangers_among
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.opening.recovery import refuse_if_gradebook_was_lost
from autograder.gradebook.students.attempts import load_histories, save_histories
from autograder.grading.concluding import Graded
from autograder.grading.plan import plan_fingerprint
from autograder.grading.surroundings import Packages
from autograder.reporting.feedback import PageWriter
from autograder.watching.answering import answer, is_owed, jobs_for
from autograder.watching.replies import rehearse_pages
from autograder.watching.setbacks import Setbacks
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import Course
from autograder.workspace.exchange_folder import Delivery

_MOST_AT_ONCE = 1000  # so that the pool's size is left to --jobs and the machine
_QUEUED_PER_SLOT = 4


class AssignmentQueue:
    """Grading goes on between calls. Students take turns, with one attempt under way for each.

    So neither a slow submission nor a flood of them holds up anyone else.
    """

    def __init__(
        self, course: Course, name: str, options: Options, tell: Callable[[str], None]
    ) -> None:
        self.name, self._options, self._tell = name, options, tell
        self._graders: Graders | None = None
        self._settings = course.settings
        self._installed: set[str] = set()  # the packages that the graders started with
        self._writer: PageWriter  # made with the graders
        self._setbacks = Setbacks(tell, least=5, most=30)  # by student
        self._running: dict[str, Future[Graded]] = {}  # by student
        self._jobs: dict[str, list[Job]] = {}  # each student's that have yet to begin
        with reading(course) as db:
            refuse_if_gradebook_was_lost(course, db, name)
            stored = load_histories(db, name)
        # What was interrupted before it was placed is taken in again, which finishes that.
        self._histories = {student: each for student, each in stored.items() if each.placed}
        self._owed = [student for student, history in self._histories.items() if is_owed(history)]

    @property
    def is_busy(self) -> bool:
        return bool(self._owed)

    @property
    def is_warm(self) -> bool:
        return self._graders is not None

    @property
    def futures(self) -> list[Future[Graded]]:
        """The gradings that are under way."""
        return list(self._running.values())

    def has(self, delivery: Delivery) -> bool:
        """Whether this submission is known to have been taken in."""
        history = self._histories.get(delivery.student)
        return history is not None and was_taken(delivery, history)

    def has_work(self) -> bool:
        """Whether `serve` has anything to do, if nothing new has come."""
        return any(future.done() for future in self.futures) or bool(self._next_in_line())

    def warm_up(self, course: Course) -> None:
        """Do now all that the first submission would otherwise wait for."""
        graded = self._load(course.for_assignment(self.name)).rehearse(self._writer.assignment)
        rehearse_pages(self._writer, graded.record, graded.pages)
        with transaction(course):  # Making a gradebook takes seconds.
            pass

    def serve(
        self, course: Course, arrived: Sequence[Delivery], seen_arriving: Collection[Delivery]
    ) -> bool:
        """Do whatever can be done without waiting. False if a command has the assignment."""
        course = course.for_assignment(self.name)
        try:
            lock = folders_lock(course, self.name).acquire(timeout=0)
        except filelock.Timeout:
            return False
        with lock:
            if arrived:
                self._take_in(course, arrived, seen_arriving)
            if not self._owed:
                return True
            self._load(course)
            ended = self._end_turns()
            ready = [student for student in ended if self._jobs.get(student) == []]
            for student in self._next_in_line(besides=ready):
                self._try_for([student], lambda alone: self._begin_turn(course, *alone))
                if student not in self._running and not self._setbacks.holds(student):
                    ready.append(student)
            self._try_for(ready, lambda students: self._finish(course, students))
        return True

    def cool(self) -> None:
        """End the processes. Whatever was under way is still owed, and starts again."""
        graders, self._graders = self._graders, None
        self._running.clear()
        self._jobs.clear()
        if graders:
            graders.close()

    def _try_for(self, students: list[str], work: Callable[[list[str]], None]) -> None:
        """Do it for them all at once. If that fails, only those whom it fails for have to wait."""
        try:
            if students:
                work(students)
        except Exception as error:
            if len(students) == 1:
                self._put_off(students[0], error)
                return
            for student in students:
                self._try_for([student], work)

    def _put_off(self, student: str, error: BaseException) -> None:
        self._jobs.pop(student, None)
        self._setbacks.note(student, error, f"{self.name}: {student}")

    def _take_in(
        self, course: Course, arrived: Sequence[Delivery], seen_arriving: Collection[Delivery]
    ) -> None:
        students = list(dict.fromkeys(delivery.student for delivery in arrived))
        with reading(course) as db:
            refuse_if_gradebook_was_lost(course, db, self.name)
            strangers = strangers_among(course, db, set(students))
        for student in strangers:
            unknown = CourseError(
                f"{student} is not in the gradebook, and Autograde.create_student is False. "
                "See `nbgrader db student add`."
            )
            self._put_off(student, unknown)

        def take(some: list[str]) -> None:
            own = [delivery for delivery in arrived if delivery.student in some]
            taken = take_deliveries(course, self.name, own, "if later", "owed", seen_arriving)
            for student, history in taken.items():
                self._histories[student] = history
                self._jobs.pop(student, None)  # Another attempt may count now.
                if is_owed(history) and student not in self._owed:
                    self._owed.append(student)

        self._try_for([student for student in students if student not in strangers], take)

    def _load(self, course: Course) -> Graders:
        """The graders for the tests and packages as they are now, which may have been changed."""
        assignment, installed = load_assignment(course, self.name), Packages().distributions
        plan = plan_fingerprint(course, assignment)
        if self._graders and (self._graders.fingerprint, self._installed) != (plan, installed):
            self.cool()
        if self._graders is None or self._settings != course.settings:
            self._writer, self._settings = PageWriter(course, assignment), course.settings
            self._jobs.clear()
        if self._graders is None:
            self._graders = Graders(course, self._options, _MOST_AT_ONCE)
            self._installed = installed
            self._graders.load(assignment)
        return self._graders

    def _next_in_line(self, besides: Sequence[str] = ()) -> list[str]:
        slots = self._graders.start().slots if self._graders else 1
        room = max(_QUEUED_PER_SLOT * slots - len(self._running), 0)
        waiting = (s for s in self._owed if s not in self._running and s not in besides)
        return [student for student in waiting if not self._setbacks.holds(student)][:room]

    def _begin_turn(self, course: Course, student: str) -> None:
        """Start on the first of the student's attempts that has no result yet, if there is one."""
        assert self._graders
        if student not in self._jobs:
            plan = self._graders.fingerprint
            self._jobs[student] = jobs_for(course, self._writer.assignment, student, plan)
        while self._jobs[student]:
            future = self._graders.begin(self._jobs[student].pop(0))
            if not future.done() or future.exception():
                self._running[student] = future
                return

    def _end_turns(self) -> list[str]:
        """The students whose grading has ended. They go to the back of the line."""
        ended = [student for student, future in self._running.items() if future.done()]
        self._owed.sort(key=lambda student: student in ended)
        errors = {student: self._running.pop(student).exception() for student in ended}
        for student, error in errors.items():
            if isinstance(error, CourseError):  # A warm parent has died, so all must start anew.
                raise error
            if error:
                self._put_off(student, error)
        return ended

    def _finish(self, course: Course, students: list[str]) -> None:
        assert self._graders
        present = [s for s in students if course.folder("submitted", self.name, s).is_dir()]
        run = ClassRun(course, self._writer.assignment, self._graders, present)
        run.bring_up_to_date(present)
        answered = {
            s: answer(self._writer, self._graders, run.term, s, self._tell) for s in present
        }
        with transaction(course) as db:
            save_histories(db, self.name, answered)
        self._histories |= answered
        self._graders.forget(students)
        for student in students:
            if not (student in answered and is_owed(answered[student])):
                self._owed.remove(student)
            self._jobs.pop(student, None)
            self._setbacks.clear(student)
