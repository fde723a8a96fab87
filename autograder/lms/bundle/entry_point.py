"""What a bundle does on Gradescope: `check` as its image is built, and `grade` for a submission."""

import contextlib
import sys
import time
from pathlib import Path

import msgspec

from autograder.batch.pool import sandbox_for
from autograder.errors import CourseError
from autograder.execution.confinement.guest import close_to_guests
from autograder.execution.parent.choosing import open_launcher, why_not_confinable
from autograder.gradebook.intake.claimed_ids import held_against
from autograder.grading.concluding import refuse
from autograder.grading.grader import Grader
from autograder.grading.plan import GradingPlan, prepare_plan
from autograder.grading.results import Record
from autograder.lms.bundle.deadline import grade_in_time
from autograder.lms.bundle.manifest import open_bundle
from autograder.lms.bundle.results_json import NEEDS_REVIEW, results_of
from autograder.lms.bundle.submitters import read_submitters
from autograder.patches import skip_iri_checker
from autograder.workspace.files import replace_file
from autograder.workspace.submissions import Submission, read_submission

GRADESCOPE = Path("/autograder")
_SHARE_OF_TIMEOUT = 0.9  # The rest is for starting Python, and for writing the results.


def grade_submission(root: Path) -> Record:
    """Grade `root`/submission with the bundle in `root`/source, and write the results."""
    started = time.monotonic()
    with open_bundle(root) as (course, assignment, manifest):
        sandbox = sandbox_for(course, confined=True)
        if root == GRADESCOPE and why_not_confinable(sandbox):
            # Without Landlock, files are guarded by their modes. This container is ours to change.
            close_to_guests(map(Path, sandbox.private))
        with contextlib.closing(open_launcher(sandbox)) as launcher:
            plan = prepare_plan(course, assignment)
            submission = read_submission(course, plan.name, "", plan)
            if submission.refusal:
                graded = refuse(plan, submission.refusal)
            else:
                graded = grade_in_time(
                    Grader(plan, launcher),
                    submission.files,
                    deadline=started + _SHARE_OF_TIMEOUT * manifest.timeout,
                )
    # No file outlasts the container, so this goes to the output, which only the staff see.
    print(graded.traceback, end="")
    faults, record = _faults_of(submission, plan), graded.record
    if submitters := read_submitters(root):
        record = held_against(record, submitters)
    if record.id_doubt:
        faults.append(
            "Gradescope does not know the id in your notebook as yours, so a person will check it. "
            "If it is your own, or a slip of typing, leave it: another id gives other numbers."
        )
    results = results_of(record, assignment, manifest.visibility, faults)
    replace_file(root / "results" / "results.json", msgspec.json.encode(results))
    return record


def _faults_of(submission: Submission, plan: GradingPlan) -> list[str]:
    if submission.refusal:
        return [submission.refusal]
    uploaded = {Path(name).name for name in submission.files}
    expected = sorted(plan.students_own.intersection(plan.files))
    missing = (name for name in expected if Path(name).name not in uploaded)
    return [f"Your {name} was not among the files. Submit again with it." for name in missing]


def check_answer_key(root: Path) -> None:
    """Raise unless the answer key passes every test with the packages that are installed here."""
    with open_bundle(root) as (course, assignment, _):
        # Only the course's own code runs, and the image's later steps still need /tmp to be open.
        obstacle = why_not_confinable(sandbox_for(course, confined=True))
        sandbox = sandbox_for(course, confined=not obstacle)
        with contextlib.closing(open_launcher(sandbox)) as launcher:
            failures = Grader(prepare_plan(course, assignment), launcher).key_failures
    if failures:
        tests = ", ".join(sorted(grade_id for _, grade_id in failures))
        raise CourseError(
            f"The answer key fails {tests} here. Check it with `mle-course release`, and give "
            "`mle-course bundle` a --package for anything that is missing."
        )


def main(step: str) -> None:
    """Run one step in Gradescope's folders. What is printed is shown to the staff alone."""
    skip_iri_checker()
    if step == "check":
        check_answer_key(GRADESCOPE)
        print("The answer key passes every test.")
        return
    record = grade_submission(GRADESCOPE)
    for doubt in record.doubts:
        print(f"{NEEDS_REVIEW}: {doubt}")
    for note in record.notes:
        print(f"Note: {note}")


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except CourseError as error:
        sys.exit("\n".join([f"Error: {error}", *getattr(error, "__notes__", [])]))
