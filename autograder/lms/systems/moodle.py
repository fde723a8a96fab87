"""Moodle."""

from autograder.lms.interface import Lms


class Moodle(Lms):
    name = "Moodle"

    def time_advice(self, assignment: str) -> str:
        return (
            "Moodle's download has no times. Collect it again with the grading worksheet as "
            f"--roster, or put the time under [assignments.{assignment}.handed_in]."
        )
