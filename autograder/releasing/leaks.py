"""Searching files that are about to reach students for what must not."""

import binascii
import contextlib
import difflib
import html
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.errors import CourseError, Unreadable
from autograder.fingerprint import digest
from autograder.notebooks.cells import Cell
from autograder.notebooks.reading import parse_course_notebook, read_json
from autograder.notebooks.setup_cell import archives_in
from autograder.repair.statements import statements, without
from autograder.workspace.archive import Allowance, DamagedArchive, is_tar, unpack_any
from autograder.workspace.assignment import Assignment
from autograder.workspace.files import Files
from autograder.workspace.given import data_digest
from autograder.workspace.settings import MEGABYTE, Limits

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
_VERB = re.compile(r" (?=(?:holds|has|is|would|unpacks) )")
_TELLING_LENGTH = 30  # shorter text recurs by chance
_MOST_MEGABYTES = 1000  # unpacked from one file, with the archives inside it
_MOST_FILES = 1_000_000
_MOST_LAYERS = 8


@dataclass(frozen=True)
class _Secret:
    what: str
    pieces: tuple[str, ...]  # a file that holds all of them gives the secret away


def find_leaks(files: Files, assignments: Sequence[Assignment]) -> list[str]:
    """One sentence for each solution, hidden test, marking scheme or private file in `files`.

    What the instructor has accepted is left out.
    """
    secrets = [secret for assignment in assignments for secret in _secrets(assignment)]
    private = {f.digest: name for a in assignments for name, f in a.private_files.items()}
    accepted = {
        _comparable(finding) for assignment in assignments for finding in assignment.accepted
    }
    held: dict[str, list[str]] = {}  # by content, as a site carries many copies of one file
    findings = []
    for name, content in _unpacked(files):
        if isinstance(content, Unreadable):
            findings.append(f"{name} {content}, so it cannot be searched for answers.")
            continue
        if private and content.strip() and (original := private.get(data_digest([content]))):
            findings.append(f"{name} is a copy of {original}.")
        elif _PRIVATE_NAME.search(name):
            findings.append(f"{name} has the name of a private file.")
        extension = name.rpartition(".")[2]
        key = digest(extension, content)
        if key not in held:
            held[key] = _secrets_in(_text_of(extension, content), secrets)
        findings += [f"{name} holds {what}." for what in held[key]]
    return [each for each in dict.fromkeys(findings) if _comparable(each) not in accepted]


def _unpacked(files: Files) -> Iterator[tuple[str, bytes | Unreadable]]:
    """Each file and all that is in it. For one that cannot be opened, the cause."""
    limits = Limits(input_mb=_MOST_MEGABYTES, files=_MOST_FILES)
    for name, content in files.items():
        allowance = Allowance(limits, limits.input_mb * MEGABYTE, limits.files, is_instructors=True)
        try:
            yield from _with_members(name, content, allowance, layers=0)
        except DamagedArchive:  # A course's `accept` may quote these words.
            yield name, Unreadable("is a damaged or locked archive")
        except Unreadable as cause:
            yield name, cause


def _with_members(
    name: str, content: bytes, allowance: Allowance, layers: int
) -> Iterator[tuple[str, bytes]]:
    if layers > _MOST_LAYERS:
        raise Unreadable(f"is packed more than {_MOST_LAYERS} times over")
    for inner, member in unpack_any(name, content, allowance):
        yield from _with_members(f"{name}/{inner}", member, allowance, layers + 1)
    for archive in _carried_by(name, content):
        yield from _with_members(f"{name}/set-up", archive, allowance, layers + 1)
    # A tar file's own bytes would repeat the findings in its members. Its name still counts.
    yield name, b"" if is_tar(content) else content


def _carried_by(name: str, content: bytes) -> list[bytes]:
    """The zips in a standalone notebook's set-up cell."""
    if not name.endswith(".ipynb"):
        return []
    try:
        cells = parse_course_notebook(name, content).cells
        return [archive for cell in cells for archive in archives_in(cell.source)]
    except CourseError:  # It is then searched as text.
        return []
    except binascii.Error:
        raise Unreadable("has a damaged set-up cell") from None


def _secrets_in(text: str, secrets: Sequence[_Secret]) -> list[str]:
    text = _squeezed(text)
    found = [secret.what for secret in secrets if all(piece in text for piece in secret.pieces)]
    if not found and (mark := _MARK.search(text)):
        return [f"the mark of a hidden region ({mark[1].lower()})"]
    return found


def _comparable(finding: str) -> tuple[str, str]:
    """A finding without its file's folder and suffix, which the site and the kit change."""
    path, *rest = _VERB.split(" ".join(finding.split()).rstrip("."), maxsplit=1)
    return PurePosixPath(path).stem.removesuffix("_lecture"), "".join(rest)


def how_to_accept(assignment: Assignment, finding: str) -> str:
    """What to do about a leak that the instructor may have meant."""
    return (
        "Take what students must not see out of the folder, or move it into private/. If they are "
        f"meant to see it, name the finding under [assignments.{json.dumps(assignment.name)}] in "
        f"course.toml: accept = [{json.dumps(finding, ensure_ascii=False)}]"
    )


def stray_marks(assignment: Assignment) -> list[str]:
    """The cells in which a region's mark survived the release."""
    accepted = set(map(_comparable, assignment.accepted))
    findings = []
    for template in assignment.templates:
        for slot, cell in enumerate(template.released):
            if has_mark(cell.source):
                findings.append(
                    f"{template.name_of(slot)} would be released with a hidden region. "
                    "Its marks must read BEGIN and END SOLUTION, HIDDEN TESTS or MARK SCHEME."
                )
    return [finding for finding in findings if _comparable(finding) not in accepted]


def has_mark(text: str) -> bool:
    """Whether the text holds the mark of a hidden region, rightly typed or not."""
    return bool(_MARK.search(_squeezed(text)))


def _secrets(assignment: Assignment) -> Iterator[_Secret]:
    for name, code in assignment.solved_files.items():
        solved = Cell("code", code.decode(errors="replace"))
        stub = Cell("code", assignment.files[name].decode(errors="replace"))
        for region in _removed(solved, stub):
            if len(region) >= _TELLING_LENGTH and region not in _squeezed(stub.source):
                yield _Secret(f"the solution in {name} of {assignment.name}", (region,))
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
    """Whether it holds nothing but imports, which give nothing away. A comment might."""
    if "import" not in passage:  # which spares most passages the parser
        return not passage.strip()
    found = statements(passage)
    return all(each.kind == "import" for each in found) and not without(passage, found).strip()


def _text_of(extension: str, content: bytes) -> str:
    if extension in ("ipynb", "json"):
        with contextlib.suppress(Unreadable):
            return "".join(_strings(read_json(content)))
    if extension in ("html", "htm", "xml"):
        return html.unescape(_TAG.sub("", content.decode(errors="ignore")))
    # Splitting large data into words would take many times its size. NULs are those of UTF-16.
    return content.translate(None, b" \t\r\n\0").decode(errors="ignore")


def _strings(thing: object) -> Iterator[str]:
    if isinstance(thing, str):
        yield thing
    elif isinstance(thing, dict | list):
        for item in thing.values() if isinstance(thing, dict) else thing:
            yield from _strings(item)


def _squeezed(text: str) -> str:
    return "".join(text.split())
