"""A student's work as HTML in which nothing can run: cells, changes, and files."""

import base64
import difflib
import mimetypes
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from markupsafe import Markup, escape

from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.storage.records import PAGES_FILE, load_pages
from autograder.grading.results import ShownCell
from autograder.marking.desk import Desk
from autograder.notebooks.markup import code_html
from autograder.notebooks.maths import Typesetter
from autograder.notebooks.rendering import MAX_TEXT_CHARACTERS, outputs_html, source_html
from autograder.notebooks.sanitise import PICTURES, SVG
from autograder.wording import encodable
from autograder.workspace.files import walk_files
from autograder.workspace.settings import MEGABYTE
from autograder.workspace.submissions import RECEIPT_FILES

_MOST_FILES = 50
_MOST_EMBEDDED_BYTES = 4 * MEGABYTE  # of one student's files; the rest can be downloaded
_MOST_COMPARED_WORDS = 3000  # difflib takes quadratic time


class StudentWork:
    """What one student handed in, and what grading made of it."""

    def __init__(self, desk: Desk, marksheet: Marksheet) -> None:
        self._desk, self._student = desk, marksheet.student
        self._attempt = marksheet.record.attempt if marksheet.record else 0
        self.pages = load_pages(desk.course, desk.name, marksheet.student)

    @cached_property
    def handed_in(self) -> dict[str, Path]:
        """The files of the attempt that was graded, as they came."""
        course, name = self._desk.course, self._desk.name
        kept = course.attempts_folder(name) / self._student / str(self._attempt)
        latest = course.folder("submitted", name, self._student)
        return self._own_files(kept if kept.is_dir() else latest)

    @cached_property
    def beside(self) -> dict[str, Path]:
        """The files beside the graded notebooks that the student added, edited or wrote by code."""
        files = self._own_files(
            self._desk.course.folder("autograded", self._desk.name, self._student)
        )
        return {name: path for name, path in files.items() if not name.endswith(".ipynb")}

    def _own_files(self, folder: Path) -> dict[str, Path]:
        """Links are left out, since they could lead to any file of the machine."""
        course, given = self._desk.course, self._desk.assignment.files
        found = {}
        for name, entry in walk_files(folder, course.ignore) if folder.is_dir() else []:
            is_ours = name in (*RECEIPT_FILES, PAGES_FILE) or name in self._desk.assignment.data
            if is_ours or not entry.is_file(follow_symlinks=False):
                continue
            path = Path(entry.path)
            is_copy = name in given and entry.stat().st_size == len(given[name])
            if not (is_copy and path.read_bytes() == given[name]):
                found[encodable(name)] = path
        return found

    def cells_html(self, cells: Iterable[ShownCell], typesetter: Typesetter) -> str:
        """Cells in full, each with its outputs."""
        return "".join(self._cell_html(shown, typesetter) for shown in cells)

    def outputs_html(self, cells: Iterable[ShownCell], typesetter: Typesetter) -> str:
        """What code printed or drew, with the code folded away, and the student's own prose."""
        parts = []
        for shown in cells:
            if shown.role != "test" and (outputs := outputs_html(shown.cell.outputs, typesetter)):
                folded = Markup("<details><summary>Code</summary>{}</details>")
                parts.append(outputs + folded.format(code_html(shown.cell.source)))
            elif shown.role == "added" or (
                shown.role == "answer" and not shown.cell.carries_points
            ):
                parts.append(self._cell_html(shown, typesetter))
        return "".join(parts)

    def _cell_html(self, shown: ShownCell, typesetter: Typesetter) -> Markup:
        cell = shown.cell
        source = source_html(
            cell, typesetter, self._desk.assignment.files.get, trusted=shown.role == "given"
        )
        return Markup('<div class="cell {}" data-id="{}">{}{}</div>').format(
            shown.role, cell.grade_id, source, outputs_html(cell.outputs, typesetter)
        )


def files_view(files: dict[str, Path]) -> list[dict[str, object]]:
    """Each file's name and size, with its picture or the start of its text."""
    found: list[dict[str, object]] = []
    room = _MOST_EMBEDDED_BYTES
    for name in sorted(files)[:_MOST_FILES]:
        size, html = files[name].stat().st_size, ""
        if size <= room:
            room -= size
            html = _file_html(name, files[name].read_bytes())
        found.append({"name": name, "size": size, "html": str(html)})
    return found


def _file_html(name: str, content: bytes) -> str:
    kind = mimetypes.guess_type(name)[0]
    if kind in (*PICTURES, SVG):
        address = f"data:{kind};base64,{base64.b64encode(content).decode()}"
        return Markup('<img class="figure" src="{}" alt="{}">').format(address, name)
    if b"\0" in content or kind == "application/pdf":
        return ""
    text = content[:MAX_TEXT_CHARACTERS].decode(errors="replace")
    if len(content) > MAX_TEXT_CHARACTERS:
        text += "\n[The rest is in the download.]"
    return code_html(text) if name.endswith(".py") else Markup("<pre>{}</pre>").format(text)


def changes_html(before: str, after: str) -> str:
    """The new text, with the words that went struck out and those that came underlined."""
    old, new = (re.findall(r"\s+|\w+|.", text) for text in (before, after))
    if max(len(old), len(new)) > _MOST_COMPARED_WORDS:
        old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    parts: list[str] = []
    for step, i, j, m, n in difflib.SequenceMatcher(str.isspace, old, new).get_opcodes():
        went, came = escape("".join(old[i:j])), escape("".join(new[m:n]))
        if step == "equal":
            parts.append(came)
        if step in ("delete", "replace"):
            parts.append(f"<del>{went}</del>")
        if step in ("insert", "replace"):
            parts.append(f"<ins>{came}</ins>")
    return "".join(parts)
