"""Grading one submission: from its bytes to a result, touching no file of the course."""

import functools
from collections.abc import Collection
from dataclasses import replace
from traceback import format_exc

from autograder.errors import CourseError
from autograder.execution.parent.imports import (
    asks_what_is_loaded,
    could_tell,
    needed_by_all,
    safe_to_load,
    sources_in,
)
from autograder.execution.parent.launcher import Launcher
from autograder.grading.answer_key import as_submission, failed_tests, note_key_replies
from autograder.grading.carried_values import carry_values
from autograder.grading.concluding import Graded, conclude, refuse
from autograder.grading.key_process import KeyProcess
from autograder.grading.own_files import (
    Settled,
    beside_notebooks,
    settle_files,
    work_among,
)
from autograder.grading.own_numbers import (
    plan_for,
    variants_of,
)
from autograder.grading.plan import GradingPlan
from autograder.grading.running import Run, run_submission
from autograder.notebooks.cells import QuestionKey
from autograder.repair.aligned import Doubt, RepairedSubmission
from autograder.repair.log import listing
from autograder.repair.submission import repair_submission
from autograder.wording import encodable, points
from autograder.workspace.files import Files

_KEY_SECONDS = 600


class Grader:
    """Grades submissions to one assignment, one at a time."""

    def __init__(self, plan: GradingPlan, launcher: Launcher) -> None:
        self.plan = plan
        self.launcher = launcher
        self._key = KeyProcess(plan.key, launcher.limits.submission_seconds or _KEY_SECONDS)
        self._key_run: Run | None = None
        self._key_failures: set[QuestionKey] | None = None
        launcher.preload(needed_by_all(plan.templates, plan.files))
        self._may_load_ahead = not asks_what_is_loaded(plan.templates, plan.files)

    def grade(self, files: Files) -> Graded:
        """Repair, run and score the handed-in files. A fault of the machine is raised."""
        try:
            repaired = repair_submission(
                work_among(self.plan, files),
                self.plan.templates,
                self.launcher.limits,
                self.plan.data,
            )
            return self._grade_settled(settle_files(self.plan, repaired))
        except (CourseError, OSError, MemoryError):
            raise  # the machine's fault: stop, and blame nobody
        except Exception as error:
            cause = f"The grader failed on this submission ({type(error).__name__}: {error})."
            refused = refuse(self.plan, encodable(cause)[:500])
            return replace(refused, traceback=encodable(format_exc()))

    def _grade_settled(self, settled: Settled) -> Graded:
        """A changed file that was overruled is a reason for review only if it would earn more."""
        repaired, key_failures = settled.repaired, self.key_failures
        run = self.run(repaired)
        graded = conclude(self.plan, repaired, run, key_failures)
        questions = graded.record.questions
        if not settled.overruled or all(q.score == q.points for q in questions if q.automatic):
            return graded
        theirs = replace(repaired, files={**repaired.files, **settled.overruled})
        score, their_score = graded.record.score, self.grade_repaired(theirs, ()).record.score
        if (their_score or 0) <= (score or 0):
            return graded
        doubt = Doubt(
            f"With the student's own version of {listing(settled.overruled)}, the score would be "
            f"{points(their_score)} and not {points(score)}. See whether the change is fair."
        )
        doubted = replace(repaired, doubts=[*repaired.doubts, doubt])
        return conclude(self.plan, doubted, run, key_failures)

    def grade_repaired(
        self, repaired: RepairedSubmission, key_failures: Collection[QuestionKey]
    ) -> Graded:
        """Run and score aligned notebooks. Failing one of `key_failures` means review."""
        return conclude(self.plan, repaired, self.run(repaired), key_failures)

    def run(self, repaired: RepairedSubmission) -> Run:
        """Run aligned notebooks without scoring them."""
        key_run = self.key_run
        run = self._run(repaired)
        note_key_replies(run, key_run)
        return run

    # Not cached_property, which in Python 3.11 would make all graders wait on one lock.
    @property
    def key_run(self) -> Run:
        """The run of the answer key, which is made once."""
        if self._key_run is None:
            key = as_submission(self.plan.templates, solved=True)
            self._key_run = self._run(replace(key, files=self.plan.solved_files))
        return self._key_run

    @property
    def key_failures(self) -> set[QuestionKey]:
        """The tests that even the answer key fails."""
        if self._key_failures is None:
            self._key_failures = failed_tests(self.plan.name, self.key_run)
        return self._key_failures

    def _run(self, repaired: RepairedSubmission) -> Run:
        launcher, plan = self.launcher, self.plan
        files = beside_notebooks(plan, repaired.files)
        sources = self._sources_run(repaired)
        if could_tell(sources, files, plan.templates):
            launcher = launcher.without_libraries()
        elif self._may_load_ahead:
            launcher.load_for_submission(safe_to_load(sources))
        scratch = launcher.scratch
        scratch.data, scratch.private, scratch.links = plan.data, plan.private_files, plan.links
        variants = variants_of(plan, repaired, self._key)
        run = run_submission(plan_for(plan, variants), launcher, repaired.notebooks, files)
        ids = {variant.notebook: variant.my_id for variant in variants}
        for name in run.steps.keys() & plan.key_scripts.keys():
            work = functools.partial(self._key.work, name, ids.get(name, ""))
            carry_values(plan.key_scripts[name], run.steps[name], work)
        return replace(run, variants=variants)

    def _sources_run(self, repaired: RepairedSubmission) -> list[str]:
        """The code that the student's process may run. A judged test's hidden part is not."""
        cells = [
            each.cell
            for name, notebook in repaired.notebooks.items()
            for each in notebook
            if (name, each.cell.grade_id) not in self.plan.expectations_by_test
        ]
        return sources_in(cells, {**self.plan.files, **repaired.files})
