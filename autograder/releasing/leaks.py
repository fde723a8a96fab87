"""Searching files that are about to reach students for what must not."""

import contextlib
import difflib
import html
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.errors import Unreadable
from autograder.notebooks.cells import Cell
from autograder.notebooks.reading import read_json
from autograder.notebooks.statements import statements, without
from autograder.workspace.assignment import Assignment
from autograder.workspace.files import Files

_PRIVATE_NAME = re.compile(
    r"(^|/)(private/|mle_helpers\b|gradebook\.db|course\.toml$|nbgrader_config\.py$|\.env$|\.git/)"
    r"|(^|[/_ .-])(answer.?keys?|hidden.?tests?|mark(ing)?.?schemes?)(/|\.\w+$)"
    r"|(^|/)solutions?(/|\.\w+$)|[_ .-]solutions?\.(py|ipynb|pdf|md|txt|html|tex|docx|zip)$",
    re.IGNORECASE,
)
# Mistyped marks too: nbgrader does not see those, and so releases what they enclose.
_MARK = re.compile(r"[#=](?:begin|end)(solution|hiddentest|mark(?:ing)?scheme)", re.IGNORECASE)
_MARK_LINE = re.compile(r"^.*(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS|MARK SCHEME).*$", re.MULTILINE)
_DEFINITION = re.compile(r"^def \w+\(.*", re.MULTILINE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_TELLING_LENGTH = 30  # shorter text recurs by chance


@dataclass(frozen=True)
class _Secret:
    what: str
    pieces: tuple[str, ...]  # a file that holds all of them gives the secret away


def find_leaks(files: Files, assignments: Sequence[Assignment]) -> list[str]:
    """One sentence for each solution, hidden test, marking scheme or private file in `files`."""
    secrets = [secret for assignment in assignments for secret in _secrets(assignment)]
    private = {c: name for a in assignments for name, c in a.private_files.items() if c.strip()}
    leaks = []
    for name, content in _unzipped(files):
        if content in private:
            leaks.append(f"{name} is a copy of {private[content]}.")
        elif _PRIVATE_NAME.search(name):
            leaks.append(f"{name} has the name of a private file. Move it, or rename it.")
        text = _squeezed(_text_of(name, content))
        found = [secret.what for secret in secrets if all(piece in text for piece in secret.pieces)]
        leaks += [f"{name} holds {what}." for what in dict.fromkeys(found)]
        if not found and (mark := _MARK.search(text)):
            leaks.append(f"{name} holds the mark of a hidden region ({mark[1].lower()}).")
    return leaks


def stray_marks(assignment: Assignment) -> list[str]:
    """The cells in which a region's mark survived the release."""
    return [
        f"{cell.grade_id or f'Cell {number} of {template.name}'} would be released with a hidden "
        "region. Its marks must read BEGIN and END SOLUTION, HIDDEN TESTS or MARK SCHEME."
        for template in assignment.templates
        for number, cell in enumerate(template.released, start=1)
        if _MARK.search(_squeezed(cell.source))
    ]


def _secrets(assignment: Assignment) -> Iterator[_Secret]:
    for template in assignment.templates:
        public = _squeezed("".join(cell.source for cell in template.released if cell.is_test))
        for solved, released in zip(template.with_solutions, template.released, strict=True):
            where = f"{solved.grade_id} of {assignment.name}"
            definition = [_squeezed(line) for line in _DEFINITION.findall(released.source)[:1]]
            for region in _removed(solved, released):
                if not solved.is_answer or solved.cell_type != "code":
                    kind = "hidden test" if solved.cell_type == "code" else "model answer or scheme"
                    if len(region) >= _TELLING_LENGTH and region not in public:
                        yield _Secret(f"the {kind} {where}", (region,))
                elif len(region) >= _TELLING_LENGTH:  # a lecture may use the same line elsewhere
                    yield _Secret(f"the solution {where}", (region, *definition))
                elif definition:
                    yield _Secret(f"the solution {where}", (definition[0] + region,))


def _removed(solved: Cell, released: Cell) -> Iterator[str]:
    """The passages of a solved cell that the release leaves out."""
    lines = solved.source.splitlines()
    matcher = difflib.SequenceMatcher(None, lines, released.source.splitlines(), autojunk=False)
    for kind, start, end, _, _ in matcher.get_opcodes():
        if kind in ("replace", "delete"):
            passages = _MARK_LINE.split("\n".join(lines[start:end]))
            yield from (_squeezed(text) for text in passages if not _only_imports(text))


def _only_imports(passage: str) -> bool:
    """Imports give nothing away, and recur in given cells. A comment beside them may do so."""
    found = statements(passage)
    return all(each.kind == "import" for each in found) and not without(passage, found).strip()


def _unzipped(files: Files) -> Iterator[tuple[str, bytes]]:
    for name, content in files.items():
        yield name, content
        if name.lower().endswith(".zip") and zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                yield from (
                    (f"{name}/{inner}", archive.read(inner)) for inner in archive.namelist()
                )


def _text_of(name: str, content: bytes) -> str:
    if name.endswith((".ipynb", ".json")):
        with contextlib.suppress(Unreadable):
            return "".join(_strings(read_json(content)))
    text = content.decode(errors="ignore")
    return html.unescape(_TAG.sub("", text)) if name.endswith((".html", ".htm")) else text


def _strings(thing: object) -> Iterator[str]:
    if isinstance(thing, str):
        yield thing
    elif isinstance(thing, dict | list):
        for item in thing.values() if isinstance(thing, dict) else thing:
            yield from _strings(item)


def _squeezed(text: str) -> str:
    return "".join(text.split())
