"""`nbgrader release_feedback`, and formgrader's button for it."""

import fnmatch
from pathlib import Path

from nbgrader.exchange.default import ExchangeReleaseFeedback

from autograder.errors import CourseError
from autograder.reporting.exchange import deliver
from autograder.reporting.feedback import write_feedback
from autograder.wording import count
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import Course, open_course


class ReleaseFeedback(ExchangeReleaseFeedback):  # type: ignore[misc]
    """For `ExchangeFactory.release_feedback`: makes the pages anew, so none lags behind a mark."""

    def copy_files(self) -> None:
        """Deliver every page that can be delivered, and name those who got none."""
        try:
            course = open_course(Path(self.coursedir.root))
            self._release(course, course.find_assignment(self.coursedir.assignment_id))
        except CourseError as error:
            self.fail(str(error))

    def _release(self, course: Course, name: str) -> None:
        run = write_feedback(course, name)
        page_names = [f"{each.name}.html" for each in load_assignment(course, name).templates]
        ready, out_of_date = self._asked_for(run.written), self._asked_for(run.out_of_date)
        delivered = set()
        for student in ready:
            written = course.folder("feedback", name, student)
            pages = {page: (written / page).read_bytes() for page in page_names}
            if deliver(course.folder("submitted", name, student), pages, Path(self.dest_path)):
                delivered.add(student)
        self.log.info("Released feedback for %s.", count(len(delivered), "student"))
        if provisional := sorted(delivered.intersection(run.provisional)):
            self.log.warning("Provisional, and the page says so: %s.", ", ".join(provisional))
        if outside := [student for student in ready if student not in delivered]:
            self.log.warning(
                "Not handed in through the exchange, so send their pages yourself: %s.",
                ", ".join(outside),
            )
        if out_of_date:
            raise CourseError(
                f"No page for {', '.join(out_of_date)}: the grade is missing or out of date. "
                f"Run `mle-course grade {name}`, then this again."
            )
        if not delivered:
            raise CourseError("Nobody who was asked for handed in through the exchange.")

    def _asked_for(self, students: list[str]) -> list[str]:
        wanted = self.coursedir.student_id or "*"
        excluded = self.coursedir.student_id_exclude.split(",")
        matching = [wanted] if wanted in students else fnmatch.filter(students, wanted)
        return [student for student in matching if student not in excluded]
