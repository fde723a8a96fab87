"""Grading before Gradescope's timeout, past which a submission would lose all of its marks.

The work is graded with a short time limit for each cell, which settles most submissions. If that
stopped a cell, it is graded again with a longer one, up to the course's own or as long as fits.
"""

import threading
import time

from msgspec.structs import replace

from autograder.errors import CourseError
from autograder.grading.concluding import Graded
from autograder.grading.grader import Grader
from autograder.grading.questions import apply_doubts
from autograder.repair.aligned import Doubt
from autograder.workspace.files import Files

_FIRST_CELL_SECONDS = 0.5
_MOST_GROWTH = 8  # A stopped cell can hide endless loops that need what it would have defined.
_LEAST_GROWTH = 1.25  # that is worth another round
_CAUTION = 0.9  # the share of the time left that a round is planned to take


def grade_in_time(grader: Grader, files: Files, deadline: float) -> Graded:
    """Grade as `grade` does if that can end by `deadline`, a time of `time.monotonic`.

    Otherwise slow cells are stopped sooner, and any marks that were lost are doubted.
    """
    launcher, limits = grader.launcher, grader.launcher.limits
    alarm = threading.Timer(deadline - time.monotonic(), launcher.cancel)
    alarm.start()
    try:
        _ = grader.key_failures  # The answer key runs once, with the course's own limits.
        return _grade_in_rounds(grader, files, deadline)
    finally:
        alarm.cancel()
        launcher.limits = limits


def _grade_in_rounds(grader: Grader, files: Files, deadline: float) -> Graded:
    launcher, allowed = grader.launcher, grader.launcher.limits.cell_seconds
    assert allowed
    limit = min(_FIRST_CELL_SECONDS, allowed)
    best: Graded | None = None
    while True:
        launcher.limits = replace(launcher.limits, cell_seconds=limit)
        launcher.stalls.clear()
        started = time.monotonic()
        try:
            graded = grader.grade(files)
        except (CourseError, OSError):
            if not launcher.closed:
                raise
        if launcher.closed:  # The alarm has cut this round off.
            if best is None:
                raise CourseError("Even with a short time for each cell, it would not end in time.")
            return best
        is_as_grade_gives = limit == allowed or not launcher.stalls
        # More time gives fewer marks if the stopped cells then use up `submission_seconds`.
        if best and (graded.record.score or 0) < (best.record.score or 0):
            return best
        if is_as_grade_gives:
            return graded
        best = _cut_short(graded, limit, allowed)
        now = time.monotonic()
        spare = _CAUTION * (deadline - now) - (now - started)
        growth = min(1 + spare / sum(launcher.stalls), _MOST_GROWTH)
        if growth < _LEAST_GROWTH and growth * limit < allowed:
            return best
        limit = min(round(growth * limit, 1), allowed)


def _cut_short(graded: Graded, limit: float, allowed: float) -> Graded:
    doubt = Doubt(
        f"To finish within Gradescope's timeout, cells were stopped after {limit:g} s and not "
        f"{allowed:g} s, and marks were lost. `mle-course grade` gives them the full time.",
        unless_full_marks=True,
    )
    questions, causes = apply_doubts(graded.record.questions, [doubt])
    record = replace(graded.record, questions=questions, doubts=[*graded.record.doubts, *causes])
    return Graded(record, graded.pages, graded.autograded, graded.traceback)
