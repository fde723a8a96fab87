"""Bringing the package's newer lectures and assignments into an instructor's copy.

Each file is compared three ways: as the copy was given it, as the copy has it, and as we ship it.
"""

import shutil
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from packaging.version import Version

from autograder.errors import CourseError
from autograder.gradebook.opening.database import reading
from autograder.gradebook.storage.grade_rows import students_with_rows
from autograder.notebooks.reading import parse_course_notebook
from autograder.publishing.material.schedule import list_weeks, weeks_out
from autograder.publishing.material.support import needed_to_run
from autograder.publishing.setup.shipped import (
    RECORD_FILE,
    fingerprints,
    installed_version,
    read_record,
    record_of,
)
from autograder.workspace.course import LECTURE_FOLDER, Course
from autograder.workspace.exchange_folder import deliveries, exchange_root
from autograder.workspace.files import Files, replace_file


@dataclass(frozen=True)
class UpgradeItem:
    """A file that we have changed, or an assignment's folder, which is upgraded whole or not."""

    name: str
    assignment: str | None
    is_new: bool
    why_left: str | None


@dataclass
class UpgradePlan:
    items: list[UpgradeItem] = field(default_factory=list)
    writes: dict[str, bytes | None] = field(default_factory=dict)  # None removes the file.
    given: dict[str, str] = field(default_factory=dict)  # the copy's record afterwards


def plan_upgrade(course: Course, shipped: Files, *, even_if_out: bool = False) -> UpgradePlan:
    """Work out what can be brought in and what must be left, and change nothing."""
    record = read_record(course.root)
    if Version(record.version) > Version(installed_version()):
        raise CourseError(
            f"This course has the lectures of mle-course {record.version}, and this is only "
            f"{installed_version()}. Install the newer one."
        )
    given, ours = record.fingerprints, fingerprints(shipped)
    present = {path: _place(course, path) for path in given | ours}
    theirs = fingerprints({p: file.read_bytes() for p, file in present.items() if file.is_file()})
    if not any(path.endswith(".ipynb") for path in theirs):
        raise CourseError(
            f"{course.root} has none of our lectures or assignments, so there is nothing to "
            "upgrade. `upgrade` is for a course that `mle-course init` made."
        )
    # Since the copy was given them, we have `changed` some files, and its owner has `edited` some.
    changed = {
        path for path in present if ours.get(path) not in (given.get(path), theirs.get(path))
    }
    edited = {path for path in present if theirs.get(path) not in (given.get(path), ours.get(path))}

    plan = UpgradePlan(given=dict(given))
    for name, paths in _groups(given, ours).items():
        assignment = name.split("/")[1] if name.endswith("/") else None
        why_left = None
        if changed.intersection(paths):
            why_left = _why_edited([p for p in paths if p in edited], paths, given, theirs)
            if assignment:
                why_left = why_left or _why_in_use(course, assignment, even_if_out=even_if_out)
            else:
                why_left = why_left or _why_unrunnable(name, shipped, changed & edited)
            is_new = not any(path in given for path in paths)
            plan.items.append(UpgradeItem(name, assignment, is_new, why_left))
        if not why_left:
            plan.writes |= {path: shipped.get(path) for path in paths if path in changed}
            plan.given = {p: value for p, value in plan.given.items() if p not in paths}
            plan.given |= {path: ours[path] for path in paths if path in ours}
    return plan


def apply_upgrade(course: Course, plan: UpgradePlan) -> Path | None:
    """Carry out the plan. Returns the folder that keeps the replaced files, if there were any.

    The record is written last. A run that is cut short leaves each file either as it was given or
    as we ship it, so the next run finishes the job.
    """
    backup = course.backups_folder / f"upgrade-{datetime.now():%Y-%m-%d-%H%M%S}"
    replaced = [path for path in plan.writes if _place(course, path).is_file()]
    for path in replaced:
        replace_file(backup / path, _place(course, path).read_bytes())
    for path, content in plan.writes.items():
        file = _place(course, path)
        if content is None:
            file.unlink()
            _remove_if_spent(file.parent)
        else:
            replace_file(file, content)
    replace_file(course.root / RECORD_FILE, record_of(plan.given))
    return backup if replaced else None


def _place(course: Course, path: str) -> Path:
    """Where this course keeps a shipped file: its config may have renamed `source/`."""
    top, *rest = path.split("/")
    if top == "source" and len(rest) > 1:
        return course.folder("source", rest[0]).joinpath(*rest[1:])
    return course.root / path


def _remove_if_spent(folder: Path) -> None:
    """Delete an emptied folder, which Python would import in place of the real package."""
    if {path.name for path in folder.iterdir()} <= {"__pycache__"}:
        shutil.rmtree(folder)


def _groups(given: dict[str, str], ours: dict[str, str]) -> dict[str, list[str]]:
    """The paths of each thing that is upgraded as one. What we no longer ship is left alone."""
    groups: dict[str, list[str]] = {}
    for path in sorted(given | ours):
        top, *rest = path.split("/")
        name = f"source/{rest[0]}/" if top == "source" and len(rest) > 1 else path
        groups.setdefault(name, []).append(path)
    return {name: paths for name, paths in groups.items() if ours.keys() & paths}


def _why_edited(
    edited: list[str], paths: list[str], given: dict[str, str], theirs: dict[str, str]
) -> str | None:
    if not edited:
        return None
    if not theirs.keys() & paths:
        return "you removed it"
    path = edited[0]
    what = "it" if len(paths) == 1 else path.split("/", 2)[2]
    if path not in given:
        return f"{what} is a file of your own"
    return f"you edited {what}" if path in theirs else f"you removed {what}"


def _why_in_use(course: Course, name: str, *, even_if_out: bool) -> str | None:
    with reading(course) as db:
        graded = students_with_rows(db, name) if db else []
    waiting = deliveries(course, name)
    if graded or waiting or course.students(name) or any(course.attempts_folder(name).glob("*")):
        return "it has submissions"
    out = weeks_out(list_weeks(course), datetime.now(course.settings.zone))
    # In a course that has no dates yet, every week counts as out, though no student has it.
    dated = {week.name for week in out if week.dates.release or week.dates.due}
    fetchable = exchange_root(course) / course.course_id / "outbound" / name
    if not even_if_out and (name in dated or fetchable.exists()):
        return "students may be working on it (--even-if-out upgrades it)"
    return None


def _why_unrunnable(path: str, shipped: Files, outdated: set[str]) -> str | None:
    """Our newer lecture may need our newer `figures.py`, which an edit can hold back."""
    if not path.endswith(".ipynb"):
        return None
    prefix = f"{LECTURE_FOLDER}/"
    support = {p.removeprefix(prefix): c for p, c in shipped.items() if p.startswith(prefix)}
    for name in needed_to_run(parse_course_notebook(path, shipped[path]).cells, support):
        if prefix + name in outdated:
            return f"it needs our newer {prefix}{name}"
    return None
