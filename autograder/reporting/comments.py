"""A student's marks with their reasons, as plain text for a cell of a sheet."""

from collections.abc import Iterable

from autograder.reporting.sections import Result
from autograder.wording import points


def comments_text(results: Iterable[Result], lateness: str) -> str:
    """A line for each question, and one for each reason. Markers' words are as they typed them."""
    lines = []
    for result in results:
        mark = result.mark
        out_of = points(mark.question.points)
        lines.append(f"{result.title.striptags()} ({points(mark.score)} of {out_of})")
        reasons = [finding.text for finding in result.findings]
        reasons += [f"Earned {points(item.points)}: {item.text}" for item in mark.earned]
        for item in mark.missed:
            verb = "Missed" if item.points > 0 else "Lost"
            reasons.append(f"{verb} {points(abs(item.points))}: {item.text}")
        reasons += [*(item.text for item in mark.remarks), *result.comments]
        lines += [f"- {reason}" for reason in reasons]
    return "\n".join([*lines, lateness]).strip()
