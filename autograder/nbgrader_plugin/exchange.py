"""`nbgrader collect` and `nbgrader release_feedback`, and formgrader's buttons for them."""

import fnmatch
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import Exchange, ExchangeCollect, ExchangeReleaseFeedback

from autograder.batch.locks import only_grader
from autograder.errors import CourseError
from autograder.gradebook.intake.from_exchange import take_deliveries
from autograder.gradebook.opening.database import reading
from autograder.gradebook.opening.recovery import refuse_if_gradebook_was_lost
from autograder.gradebook.term.term import Term
from autograder.reporting.delivery import deliver
from autograder.reporting.feedback import write_feedback
from autograder.wording import count
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import Course, open_course
from autograder.workspace.exchange_folder import (
    OWNER_ADVICE,
    Delivery,
    deliveries,
    impostor,
    inbound_entries,
    is_complete,
    split_name,
    zone_fault,
)
from autograder.workspace.other_exchange import other_exchange, step_of_other_exchange


class Collect(ExchangeCollect):  # type: ignore[misc]
    """For `ExchangeFactory.collect`: takes work in as `watch` does.

    nbgrader's own follows a student's link to the answers, and takes work in another's name.
    """

    def start(self) -> None:
        """Collect from the shared folder, or have the hub's own exchange do it."""
        try:
            course = open_course(Path(self.coursedir.root))
            if other_exchange(course):
                options = {"update": self.update, "before_duedate": self.before_duedate}
                _hand_over(self, course, "collect", **options)
            else:
                super().start()
        except CourseError as error:
            self.fail(str(error))

    def init_src(self) -> None:
        """nbgrader's would stop at any folder whose name it cannot read."""

    def copy_files(self) -> None:
        """Store every attempt that is new, with the latest in `submitted/`."""
        course = open_course(Path(self.coursedir.root))
        name = course.find_assignment(self.coursedir.assignment_id)
        if self.before_duedate:
            raise CourseError(
                "--before-duedate is not needed: every attempt is kept. To count none that "
                "is late, set cutoff_days = 0 under [late] in course.toml."
            )
        with only_grader(course, name):
            with reading(course) as db:
                refuse_if_gradebook_was_lost(course, db, name)
            wanted, left_behind = self._sort_out(course, name)
            taken = take_deliveries(course, name, wanted, "if later")
        self.log.info("Collected the work of %s.", count(len(taken), "student"))
        if left_behind:
            raise CourseError("\n  ".join(["Not collected:", *left_behind]))

    def _sort_out(self, course: Course, name: str) -> tuple[list[Delivery], list[str]]:
        """The submissions to take, and the reason for each that must be left."""
        found = deliveries(course, name)
        students = set(_asked_for(self.coursedir, [delivery.student for delivery in found]))
        if not self.update and (collected := students.intersection(course.students(name))):
            students -= collected
            self.log.info("Left %s as they were. See --update.", count(len(collected), "student"))
        wanted, left_behind = [], []
        for folder in inbound_entries(course):
            student, _ = split_name(folder, name)
            fault = zone_fault(course, folder, name)
            if fault and _asked_for(self.coursedir, [student]):
                left_behind.append(fault)
        for delivery in found:
            if delivery.student not in students:
                continue
            if not is_complete(delivery):
                advice = "If it is being handed in, collect again. Otherwise remove it."
                left_behind.append(f"{delivery.folder} is not complete. {advice}")
            elif self.check_owner and (account := impostor(course, delivery)):
                left_behind.append(f"{delivery.folder} belongs to {account}. {OWNER_ADVICE}")
            else:
                wanted.append(delivery)
        return wanted, left_behind


class ReleaseFeedback(ExchangeReleaseFeedback):  # type: ignore[misc]
    """For `ExchangeFactory.release_feedback`: makes the pages anew, so none lags behind a mark."""

    def start(self) -> None:
        """Release to the shared folder, or have the hub's own exchange do it."""
        try:
            course = open_course(Path(self.coursedir.root))
            name = course.find_assignment(self.coursedir.assignment_id)
            self._run = write_feedback(course, name)
            if other_exchange(course):
                _hand_over(self, course, "release_feedback")
            else:
                super().start()
            self._report(name)
        except CourseError as error:
            self.fail(str(error))

    def copy_files(self) -> None:
        """Deliver every page that can be delivered, and name those who got none."""
        course = open_course(Path(self.coursedir.root))
        name = course.find_assignment(self.coursedir.assignment_id)
        page_names = [f"{each.name}.html" for each in load_assignment(course, name).templates]
        ready = _asked_for(self.coursedir, self._run.written)
        delivered, term = set(), Term(course, ready)
        for student in ready:
            written = course.folder("feedback", name, student)
            pages = {page: (written / page).read_bytes() for page in page_names}
            # A student may look beside their latest attempt, or beside the one that counts.
            latest, counted = course.folder("submitted", name, student), term.choice(name, student)
            for attempt in {latest, counted.attempt.folder}:
                if deliver(attempt, pages, Path(self.dest_path)):
                    delivered.add(student)
        self.log.info("Released feedback for %s.", count(len(delivered), "student"))
        if outside := [student for student in ready if student not in delivered]:
            self.log.warning(
                "Not handed in through the exchange, so send their pages yourself: %s.",
                ", ".join(outside),
            )
        if not delivered and not _asked_for(self.coursedir, self._run.out_of_date):
            raise CourseError("Nobody who was asked for handed in through the exchange.")

    def _report(self, name: str) -> None:
        if provisional := _asked_for(self.coursedir, self._run.provisional):
            self.log.warning("Provisional, and the page says so: %s.", ", ".join(provisional))
        if out_of_date := _asked_for(self.coursedir, self._run.out_of_date):
            raise CourseError(
                f"No page for {', '.join(out_of_date)}: the grade is missing or out of date. "
                f"Run `mle-course grade {name}`, then this again."
            )


def _hand_over(ours: Exchange, course: Course, step: str, **options: bool) -> None:
    theirs = step_of_other_exchange(course, step)
    theirs(ours.coursedir, ours.authenticator, parent=ours.parent, **options).start()


def _asked_for(options: CourseDirectory, students: list[str]) -> list[str]:
    wanted, excluded = options.student_id or "*", options.student_id_exclude.split(",")
    matching = [wanted] if wanted in students else fnmatch.filter(students, wanted)
    return [student for student in matching if student not in excluded]
