"""Serving one assignment: take its submissions in, grade them, and reply to each.

All that must outlast a restart is in the gradebook: each attempt says whether it is owed a reply.
A reply is sent before that is cleared, and sending one twice writes the same file.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING

import filelock
from msgspec.structs import replace

from autograder.batch.class_loop import ClassRun
from autograder.batch.graders import Graders, Job, Options
from autograder.batch.locks import folders_lock
from autograder.gradebook.attempts import History, Reply, load_histories, save_histories
from autograder.gradebook.database import reading, transaction
from autograder.gradebook.filed import filed_attempts
from autograder.gradebook.from_exchange import take_deliveries
from autograder.gradebook.recovery import refuse_if_gradebook_was_lost
from autograder.gradebook.term import Term
from autograder.grading.plan import plan_fingerprint
from autograder.reporting.exchange import deliver, feedback_outbox
from autograder.reporting.feedback import PageWriter
from autograder.watching.replies import receipt_pages, rehearse_pages, scored_pages
from autograder.wording import points
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import Course
from autograder.workspace.exchange import Delivery

if TYPE_CHECKING:
    from autograder.grading.grader import Graded

_MOST_AT_ONCE = 1000  # so that the pool's size is left to --jobs and the machine


class AssignmentCounter:
    """Grading goes on between calls, so that one slow submission holds up no other."""

    def __init__(
        self, course: Course, name: str, options: Options, tell: Callable[[str], None]
    ) -> None:
        self.name, self._options, self._tell = name, options, tell
        self._graders: Graders | None = None
        self._settings = course.settings
        self._writer: PageWriter  # made with the graders
        self._running: dict[str, list[Future[Graded]]] = {}  # by student
        with reading(course) as db:
            refuse_if_gradebook_was_lost(course, db, name)
            self._histories = load_histories(db, name)
        self._owed = [student for student, history in self._histories.items() if _owed(history)]

    @property
    def is_busy(self) -> bool:
        return bool(self._owed)

    @property
    def is_warm(self) -> bool:
        return self._graders is not None

    @property
    def futures(self) -> "list[Future[Graded]]":
        """The gradings that are under way."""
        return [future for futures in self._running.values() for future in futures]

    def has(self, delivery: Delivery) -> bool:
        """Whether this submission is known to have been taken in."""
        history = self._histories.get(delivery.student)
        return history is not None and any(a.stamp == delivery.time for a in history.attempts)

    def has_work(self) -> bool:
        """Whether `serve` has anything to do, if nothing new has come."""
        finished = any(all(f.done() for f in futures) for futures in self._running.values())
        return finished or (self.is_busy and not self._running)

    def warm_up(self, course: Course) -> None:
        """Do now all that the first submission would otherwise wait for."""
        graded = self._load(course).rehearse(self._writer.assignment)
        rehearse_pages(self._writer, graded.record, graded.pages)

    def serve(self, course: Course, arrived: Sequence[Delivery]) -> bool:
        """Do whatever can be done without waiting. False if a command has the assignment."""
        course = course.for_assignment(self.name)
        try:
            lock = folders_lock(course, self.name).acquire(timeout=0)
        except filelock.Timeout:
            return False
        with lock:
            if arrived:
                self._take_in(course, arrived)
            graders = self._load(course)
            done = [s for s, futures in self._running.items() if all(f.done() for f in futures)]
            for student in done:
                del self._running[student]
            self._start(course, graders, [s for s in self._owed if s not in done])
            if done:
                self._finish(course, graders, done)
        return True

    def cool(self) -> None:
        """End the processes. Whatever was under way is still owed, and starts again."""
        graders, self._graders = self._graders, None
        self._running.clear()
        if graders:
            graders.close()

    def _take_in(self, course: Course, arrived: Sequence[Delivery]) -> None:
        with reading(course) as db:
            refuse_if_gradebook_was_lost(course, db, self.name)
        taken = take_deliveries(course, self.name, arrived, reply=True)
        self._histories |= taken
        self._owed += [s for s, h in taken.items() if _owed(h) and s not in self._owed]
        for student in taken:  # They start again with all of their attempts, and none runs twice.
            self._running.pop(student, None)

    def _load(self, course: Course) -> Graders:
        """The graders for the tests as they are now, which the instructor may have corrected."""
        course = course.for_assignment(self.name)
        assignment = load_assignment(course, self.name)
        if self._graders and self._graders.fingerprint != plan_fingerprint(course, assignment):
            self.cool()
        if self._graders is None or self._settings != course.settings:
            self._writer, self._settings = PageWriter(course.settings, assignment), course.settings
        if self._graders is None:
            self._graders = Graders(course, self._options, _MOST_AT_ONCE)
            self._graders.load(assignment)
        return self._graders

    def _start(self, course: Course, graders: Graders, students: Sequence[str]) -> None:
        waiting = [student for student in students if student not in self._running]
        room = 4 * graders.start().slots - len(self._running)
        if not (starting := waiting[: max(room, 0)]):
            return
        with reading(course) as db:
            histories = load_histories(db, self.name, starting)
        for student in starting:
            attempts = filed_attempts(course, self.name, student, histories[student])
            replies = self._replies(course, histories[student])
            wanted = [a for a in attempts[:-1] if replies.get(a.number) == "score"] + attempts[-1:]
            self._running[student] = [graders.begin(Job(student, attempt)) for attempt in wanted]

    def _scores_left(self, course: Course, history: History) -> int:
        allowed = course.settings.week(self.name).scored_attempts or 0
        return allowed - sum(attempt.reply == "score" for attempt in history.attempts)

    def _replies(self, course: Course, history: History) -> dict[int, Reply]:
        """What each owed attempt gets. Students choose times, so arrival decides."""
        left = self._scores_left(course, history)
        owed = sorted(attempt.number for attempt in history.attempts if attempt.reply == "owed")
        return {number: "score" if n < left else "receipt" for n, number in enumerate(owed)}

    def _finish(self, course: Course, graders: Graders, students: list[str]) -> None:
        present = [s for s in students if course.folder("submitted", self.name, s).is_dir()]
        run = ClassRun(course, self._writer.assignment, graders, present)
        run.bring_up_to_date(present)
        histories = run.term.coursework(self.name).schedule.histories
        answered = {s: self._reply(graders, run.term, s, histories[s]) for s in present}
        with transaction(course) as db:
            save_histories(db, self.name, answered)
        self._histories |= answered
        self._owed = [student for student in self._owed if student not in students]
        graders.forget(students)

    def _reply(self, graders: Graders, term: Term, student: str, history: History) -> History:
        course, replies = term.course, self._replies(term.course, history)
        left = self._scores_left(course, history)
        attempts = term.coursework(self.name).schedule.attempts[student]
        for attempt in sorted(attempts, key=lambda attempt: attempt.number):
            if attempt.number not in replies:
                continue
            if replies[attempt.number] == "score":
                left -= 1
                ((_, _, graded, record),) = graders.grade([Job(student, attempt)])
                pages = scored_pages(self._writer, term, attempt, record, graded.pages, left)
                outcome = "to review" if record.doubts else f"scored {points(record.score)}"
            else:
                pages, outcome = receipt_pages(self._writer, term, student, attempt), "received"
            if not deliver(attempt.folder, pages, feedback_outbox(course)):
                outcome += ", but no page can reach them without a notebook and a secret"
            self._tell(f"{self.name}: {student}, attempt {attempt.number}: {outcome}.")
        *earlier, current = (
            replace(a, reply=replies.get(a.number, a.reply)) for a in history.attempts
        )
        return History(current, earlier)


def _owed(history: History) -> bool:
    return any(attempt.reply == "owed" for attempt in history.attempts)
