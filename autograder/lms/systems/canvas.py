"""Canvas."""

from autograder.lms.interface import Lms


class Canvas(Lms):
    name = "Canvas"

    def time_advice(self, assignment: str) -> str:
        advice = super().time_advice(assignment)
        return f"Canvas marks this as late, but does not say by how much. {advice}"
