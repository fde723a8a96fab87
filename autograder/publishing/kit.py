"""The student kit: the notebooks to run, with what they need and how to start."""

import io
import zipfile

from autograder.publishing.edition import Edition
from autograder.publishing.support import NOTATION_FILE
from autograder.publishing.templating import render
from autograder.workspace.files import Files

KIT = "student-kit"
LECTURES = "lectures"
ASSIGNMENTS = "assignments"

_PACKAGES = [
    "jupyterlab>=4.2",
    "ipywidgets>=8.1",
    "matplotlib>=3.8.4",
    "numpy>=2.0",
    "scipy>=1.13",
    "sympy>=1.12.1",
]


def build_kit(edition: Edition) -> Files:
    """The files that students download: lectures, assignments and how to install."""
    texts = {
        "README.md": render("kit-readme.md", edition=edition),
        "environment.yml": render("environment.yml", conda=_PACKAGES, pip=edition.requirements),
        "requirements.txt": "".join(f"{line}\n" for line in _PACKAGES + edition.requirements),
        ".gitignore": ".ipynb_checkpoints/\n__pycache__/\n.venv/\n",
    }
    if edition.notation.strip():
        texts[NOTATION_FILE] = edition.notation
    files = {name: text.encode() for name, text in texts.items()}
    files |= inside(LECTURES, edition.support)
    files |= inside(LECTURES, {f"{each.name}.ipynb": each.content for each in edition.lectures})
    for week in edition.weeks:
        files |= inside(f"{ASSIGNMENTS}/{week.name}", week.assignment_files)
    return files


def build_downloads(edition: Edition, kit: Files) -> Files:
    """The kit as a zip, and each assignment's folder as a zip of its own."""
    zips = {f"{KIT}.zip": _zipped(inside(KIT, kit))}
    for week in edition.weeks:
        if week.assignment_files:
            zips[f"{ASSIGNMENTS}/{week.name}.zip"] = _zipped(
                inside(week.name, week.assignment_files)
            )
    return zips


def inside(folder: str, files: Files) -> dict[str, bytes]:
    """The same files, one folder down."""
    return {f"{folder}/{name}": content for name, content in files.items()}


def _zipped(files: Files) -> bytes:
    """The same files always give the same bytes, so git sees no change where there is none."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
