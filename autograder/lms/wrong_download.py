"""Refusing what is not this assignment's download, before anything is stored."""

import re
from collections import Counter
from pathlib import Path

from autograder.errors import CourseError
from autograder.gradebook.storage.facts import Collected
from autograder.gradebook.students.identity import slug
from autograder.lms.formats import Download
from autograder.workspace.archive import Listing
from autograder.workspace.course import Course


def refuse_own_folders(course: Course, assignment: str, path: Path) -> None:
    """Stop if `path` holds the folder that it would be collected into."""
    target = course.folder("submitted", assignment, "any").resolve()
    if target.is_relative_to(path.resolve()):
        raise CourseError(
            f"{path} holds the course's own submitted folder. Give the LMS's download, or, if the "
            f"work is in place already, run `mle-course grade {assignment}`."
        )


def require_work(path: Path, listing: Listing, download: Download) -> None:
    """Stop unless the download holds work that can be read, all of one assignment."""
    if not download.lms and len(listing.entries) == 1:
        only = listing.entries[0].name
        if only.endswith(".zip") and "/" not in only:
            raise CourseError(f"{path} holds only {only}. If that is the download, give that file.")
    if all(entry.fault for entry in download.entries):
        faults = listing.refused + [(e.name, e.fault) for e in listing.entries if e.fault]
        lines = [f"Refused {name}: {cause}." for name, cause in faults]
        lines += [f"Unmatched: {name}" for name in download.unmatched]
        raise CourseError(
            f"Nothing was collected from {path}. Give an LMS's download of all submissions, or a "
            "folder of STUDENT.ipynb or STUDENT/FILES."
            + "".join(f"\n  {line}" for line in lines[:20])
        )
    titles = sorted({handin.title for handin in download.files})
    if len(titles) > 1:
        raise CourseError(
            f"The download mixes {download.lms} assignments ({', '.join(titles[:5])}). "
            "Collect one assignment's files at a time."
        )


def refuse_other_assignment(
    course: Course, assignment: str, download: Download, source: Collected
) -> None:
    """Stop at another week's download, which would displace everyone's work."""
    advice = "Check the assignment's name and the download. If both are right, add --force."
    title = download.title
    if title and source.title and download.lms == source.lms and title != source.title:
        raise CourseError(
            f"This download is of {download.lms}'s assignment {title!r}, but {assignment} was "
            f"collected from {source.title!r}. {advice}"
        )
    names = [name for files in download.files.values() for name, _ in files]
    handed = Counter(_notebook_title(name) for name in names if name.endswith(".ipynb"))
    fits = {
        other: sum(handed[slug(name)] for name in course.notebooks(other))
        for other in course.assignments()
    }
    best = max(fits, key=lambda other: fits[other])
    if fits[best] > max(fits[assignment], handed.total() / 2):
        raise CourseError(f"Most notebooks in this download are named like {best}'s. {advice}")


def _notebook_title(name: str) -> str:
    """The slug of a notebook's name, without the number of a copy, as in "ps1 (2).ipynb"."""
    return slug(re.sub(r"(-\d+| ?\(\d+\))?\.ipynb$", "", name.rpartition("/")[2]))
