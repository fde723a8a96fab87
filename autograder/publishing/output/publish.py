"""Publishing: gather what is out, build it, check it, and only then write it."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec
from filelock import FileLock

from autograder.errors import CourseError
from autograder.fingerprint import digest
from autograder.grading.plan import package_digest
from autograder.grading.surroundings import Packages
from autograder.publishing.kit.kit import KIT, build_downloads, build_kit, inside
from autograder.publishing.kit.standalone import build_standalone
from autograder.publishing.material.edition import Edition, gather_edition
from autograder.publishing.material.schedule import Week, list_weeks, weeks_out
from autograder.publishing.material.sliders import Sliders, draw_sliders
from autograder.publishing.output.destination import inspect_destination, write_destination
from autograder.publishing.output.privacy import find_private
from autograder.publishing.site.search import INDEX_FILE
from autograder.publishing.site.site import build_site
from autograder.publishing.site.vendor import static_files
from autograder.releasing.leaks import find_leaks
from autograder.workspace.assignment import load_assignment
from autograder.workspace.cache import read_cached, write_cached
from autograder.workspace.course import Course
from autograder.workspace.files import Files, read_files


@dataclass(frozen=True)
class Publication:
    out: list[Week]
    withheld: list[Week]
    notes: list[str]


def publish_course(
    course: Course, folder: Path, moment: datetime, say: Callable[[str], None] = print
) -> Publication:
    """Write the site, the slides and the kit into `folder`. A refusal leaves it as it was."""
    weeks = list_weeks(course)
    out = weeks_out(weeks, moment)
    withheld = [week for week in weeks if week not in out]
    later = {week.name for week in withheld}
    course.state.mkdir(exist_ok=True)
    with FileLock(course.state / "publish.lock"):
        destination = inspect_destination(course, folder)
        edition = gather_edition(course, out)
        kit, kit_notes = build_kit(edition)
        standalone, standalone_notes = build_standalone(edition)
        sliders, slider_notes = draw_sliders(course, edition.lectures, say)
        site, site_notes = _site(
            course, edition, list(kit), list(standalone), sorted(later), sliders
        )
        files = {**inside(KIT, kit), **standalone, **site}
        foreign = {name: (folder / name).read_bytes() for name in sorted(destination.foreign)}
        # The zips only repeat the kit, and the index the pages. Searching the index would take a
        # line of a lecture and a stub of an assignment, together, for a solution.
        searched = {name: files[name] for name in files if name != INDEX_FILE}
        notes = kit_notes + standalone_notes + slider_notes + site_notes
        notes += _refuse_leaks(foreign | searched, course, weeks, later)
        write_destination(destination, {**files, **build_downloads(edition, kit), **static_files()})
    if others := [name for name in foreign if name not in files]:
        more = f" and {len(others) - 1} more" if len(others) > 1 else ""
        notes.append(f"Left in place, though `publish` did not write it: {others[0]}{more}.")
    return Publication(out, withheld, notes)


def _site(
    course: Course,
    edition: Edition,
    kit: list[str],
    standalone: list[str],
    later: list[str],
    sliders: dict[str, Sliders],
) -> tuple[Files, list[str]]:
    """Building the site is over half of the work, so the last one is kept."""
    fingerprint = digest(
        pickle.dumps((edition, kit, standalone, later)),
        msgspec.msgpack.encode(sliders, order="sorted"),
        package_digest("autograder"),
        read_files(Path(__file__).parents[1], ["__pycache__"]),  # with the templates
        *sorted(Packages().distributions),
    )
    kept = course.state / "site.msgpack"
    site = read_cached(kept, fingerprint, tuple[Files, list[str]])
    if site is None:
        site = build_site(edition, kit, standalone, later, sliders)
        write_cached(kept, fingerprint, site)
    return site


def _refuse_leaks(files: Files, course: Course, weeks: list[Week], later: set[str]) -> list[str]:
    assignments, notes = [], []
    for week in weeks:
        try:
            if week.has_assignment:
                assignments.append(load_assignment(course, week.name))
        except CourseError as error:  # a draft of a later week must not hold up this one
            if week.name not in later:
                raise
            notes.append(f"The output was not searched for the answers of a later week: {error}")
    leaks = [*find_private(files, course, later), *find_leaks(files, assignments)]
    if leaks:
        heading = "Nothing was published, as students must not see the following. Remove it first."
        raise CourseError("\n  ".join([heading, *leaks]))
    return notes
