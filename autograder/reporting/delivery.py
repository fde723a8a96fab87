"""Delivering feedback through nbgrader's exchange, without the seconds that importing it takes.

A student fetches one page for each notebook that they handed in. It is found by a digest of that
notebook's name and of the secret that `nbgrader submit` gave the submission.
"""

import difflib
import hashlib
import os
from pathlib import Path

from autograder.errors import CourseError
from autograder.workspace.course import CONFIG_FILE, Course
from autograder.workspace.exchange_folder import exchange_root
from autograder.workspace.files import Files, replace_file
from autograder.workspace.other_exchange import other_exchange
from autograder.workspace.submissions import SECRET_FILE, read_receipt


def feedback_outbox(course: Course) -> Path:
    """The exchange's folder of feedback, made if need be. Students can open it, but not list it."""
    if package := other_exchange(course):
        raise CourseError(
            f"`watch` needs nbgrader's shared folder, and students here submit through {package}. "
            "Run `nbgrader collect`, `mle-course grade` and `nbgrader release_feedback`, which "
            "work through it. See docs/how-to/jupyterhub.md."
        )
    root = exchange_root(course)
    if not (course.course_id and root.is_dir()):
        raise CourseError(
            f"Feedback cannot be delivered through the exchange {root}. In {CONFIG_FILE}, set "
            "c.CourseDirectory.course_id, and c.Exchange.root to a folder that exists."
        )
    outbox: Path = root / course.course_id / "feedback"
    if not outbox.is_dir():
        outbox.mkdir(parents=True, exist_ok=True)
        outbox.chmod(0o2771 if course.option("CourseDirectory", "groupshared", False) else 0o711)
    return outbox


def deliver(attempt: Path, pages: Files, outbox: Path) -> bool:
    """Put `pages` in `outbox`, for whoever handed in the work in the folder `attempt`.

    Returns False if it did not come through the exchange, which then cannot reach its student.
    """
    secret = read_receipt(attempt).get(SECRET_FILE)
    if not secret:
        return False
    by_notebook = {name.removesuffix(".html"): page for name, page in pages.items()}
    handed_in = sorted(path.stem for path in attempt.glob("*.ipynb"))
    for notebook, page in _under_students_names(by_notebook, handed_in).items():
        name = hashlib.md5(secret + os.fsencode(notebook), usedforsecurity=False).hexdigest()
        replace_file(outbox / f"{name}.html", page)
        (outbox / f"{name}.html").chmod(0o644)
    return bool(handed_in)


def _under_students_names(pages: Files, handed_in: list[str]) -> Files:
    """The pages by the names that they will be asked for.

    Every notebook gets one, a scratch copy too: nbgrader offers feedback only when all have some.
    """
    named = dict(pages)
    unclaimed = [name for name in pages if name not in handed_in]
    for notebook in handed_in:
        if notebook not in pages:
            (nearest,) = difflib.get_close_matches(notebook, unclaimed or pages, n=1, cutoff=0)
            named[notebook] = pages[nearest]
            unclaimed = [name for name in unclaimed if name != nearest]
    return named
