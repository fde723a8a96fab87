"""The student kit: the notebooks to run, with what they need and how to start."""

from collections.abc import Sequence

from autograder.fingerprint import digest
from autograder.publishing.kit.student_packages import BASE_PACKAGES, find_requirements
from autograder.publishing.material.edition import Edition, OpenWeek
from autograder.publishing.material.support import REQUIREMENTS_FILE, requirement_lines
from autograder.publishing.material.templating import render
from autograder.workspace.course import LECTURE_FOLDER
from autograder.workspace.files import Files
from autograder.workspace.zips import zipped

KIT = "student-kit"
LECTURES = "lectures"
ASSIGNMENTS = "assignments"

_MARK_LENGTH = 8


def build_kit(edition: Edition) -> tuple[Files, list[str]]:
    """The files that students download, and notes for the instructor."""
    files = inside(LECTURES, edition.support)
    for reference in edition.references:  # JupyterLab would open a Markdown file as raw TeX.
        files[f"{LECTURES}/{reference.name}.ipynb"] = reference.content
    files |= inside(LECTURES, {f"{each.name}.ipynb": each.content for each in edition.lectures})
    for week in edition.weeks:
        files |= inside(f"{ASSIGNMENTS}/{week.name}", week.assignment_files)
    key_imports = [module for week in edition.weeks for module in week.key_imports]
    needs = find_requirements(files, _listed(edition, edition.weeks), key_imports)
    notes = [
        f"{KIT}/{path} imports `{module}`, which is not installed here. If students need it, "
        f"name its package in {LECTURE_FOLDER}/{REQUIREMENTS_FILE}."
        for module, path in needs.unknown.items()
    ]
    texts = {
        "README.md": render("kit-readme.md", edition=edition, weeks=edition.weeks),
        ".gitignore": ".ipynb_checkpoints/\n__pycache__/\n.venv/\n",
    }
    files |= {name: text.encode() for name, text in texts.items()}
    return files | _installation(needs.added), notes


def build_downloads(edition: Edition, kit: Files) -> Files:
    """The kit as a zip, and each assignment as a zip of its own.

    Everything in a zip lies in one folder, whose name ends in a checksum of the whole kit. So no
    path in a later zip is a path of an earlier one, and unpacking it replaces no one's answers.
    """
    mark = digest(kit)[:_MARK_LENGTH]
    newest = [week.name for week in edition.weeks[-1:]]
    zips = {f"{KIT}.zip": zipped(inside("-".join([KIT, *newest, mark]), kit))}
    for week in edition.weeks:
        if week.assignment_files:
            files = inside(f"{week.name}-{mark}", _by_itself(edition, week))
            zips[f"{ASSIGNMENTS}/{week.name}.zip"] = zipped(files)
    return zips


def inside(folder: str, files: Files) -> dict[str, bytes]:
    """The same files, one folder down."""
    return {f"{folder}/{name}": content for name, content in files.items()}


def _by_itself(edition: Edition, week: OpenWeek) -> Files:
    """An assignment with all that a student who has no kit needs to know and install."""
    needs = find_requirements(week.assignment_files, _listed(edition, [week]), week.key_imports)
    name = "HOW-TO-START.md" if "README.md" in week.assignment_files else "README.md"
    readme = {name: render("assignment-readme.md", week=week, weeks=[week]).encode()}
    installation = _installation(needs.added)
    # An assignment's own requirements are among the new ones. Its other files stay as they are.
    requirements = {REQUIREMENTS_FILE: installation[REQUIREMENTS_FILE]}
    return {**readme, **installation, **week.assignment_files, **requirements}


def _listed(edition: Edition, weeks: Sequence[OpenWeek]) -> list[str]:
    """The requirements that the instructor wrote, for the course and for these assignments."""
    lines = list(edition.requirements)
    for week in weeks:
        text = week.assignment_files.get(REQUIREMENTS_FILE, b"").decode("utf-8-sig", "replace")
        lines += requirement_lines(text)
    return list(dict.fromkeys(lines))


def _installation(added: list[str]) -> dict[str, bytes]:
    return {
        "environment.yml": render("environment.yml", conda=BASE_PACKAGES, pip=added).encode(),
        REQUIREMENTS_FILE: "".join(f"{line}\n" for line in BASE_PACKAGES + added).encode(),
    }
