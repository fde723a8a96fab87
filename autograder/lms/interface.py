"""What the rest of the grader asks of an LMS."""


class Lms:
    """One learning management system."""

    name = ""

    def time_advice(self, assignment: str) -> str:
        """Tell the TA how to supply the time of an attempt that came without one."""
        return f"Put the time under [assignments.{assignment}.handed_in] in course.toml."
