"""Which files in `course/` a set of lectures needs.

Nothing else in that folder is published, so a later week's data and figure code stay out of the
kit. `refresh` runs each lecture beside these files alone, which proves that they are enough.
"""

import ast
import functools
import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.util import decode_source
from pathlib import PurePosixPath
from urllib.parse import unquote

from autograder.errors import CourseError
from autograder.notebooks.cells import Cell
from autograder.notebooks.syntax import imported_modules
from autograder.publishing.material.lecture_cells import code_cells
from autograder.publishing.material.markdown import addresses, parse_markdown
from autograder.workspace.course import LECTURE_FOLDER, Course
from autograder.workspace.files import Files, read_files

GLOSSARY_FILE = "glossary.md"
REFERENCE_FILES = ("notation.md", GLOSSARY_FILE)  # pages that grow week by week
REQUIREMENTS_FILE = "requirements.txt"

_ELSEWHERE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|//")  # One letter is a Windows drive.
_SIGN_OF_AN_ADDRESS = re.compile(r"\][(:]|<[A-Za-z]")  # a link, its definition, or an HTML tag
_DEFINITION = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def read_support(course: Course) -> Files:
    """Every file that a lecture could ask for."""
    folder = course.root / LECTURE_FOLDER
    files = read_files(folder, [".*", "__pycache__", "*.ipynb"]) if folder.is_dir() else {}
    read_apart = (*REFERENCE_FILES, REQUIREMENTS_FILE)
    return {name: content for name, content in files.items() if name not in read_apart}


def needed_to_run(cells: Sequence[Cell], support: Files) -> dict[str, bytes]:
    """The modules that the code imports, less their unused functions, and the files it names."""
    typed = [cell.source for cell in code_cells(cells)]
    needed: dict[str, bytes] = {}
    while True:  # a module can import another, and call more of its functions
        sources = {name: _source(name, module) for name, module in needed.items()}
        code = [*typed, *sources.values()]
        imported = {module for piece in code for module in imported_modules(piece)}
        modules = {}
        for name, content in support.items():
            if name.endswith(".py") and name.split("/")[0].removesuffix(".py") in imported:
                callers = typed + [source for other, source in sources.items() if other != name]
                modules[name] = _without_unused(name, content, "\n".join(callers))
        if modules == needed:
            named = _named_in_code("\n".join(code), support)
            return {name: support[name] for name in named} | modules
        needed = modules


def needed_to_read(cells: Sequence[Cell], support: Files) -> dict[str, bytes]:
    """All that students need: also what the text links to, and the READMEs that credit it."""
    files = needed_to_run(cells, support)
    linked = set(_linked_paths(cells))
    files = {name: support[name] for name in support if composed(name) in linked} | files
    readmes = {str(PurePosixPath(name).with_name("README.md")) for name in files if "/" in name}
    withheld = [PurePosixPath(name).name for name in support.keys() - files.keys() - readmes]
    for readme in readmes & support.keys():
        lines = support[readme].splitlines(keepends=True)
        files[readme] = b"".join(line for line in lines if not _mentions(line, withheld))
    return files


def local_path(address: str) -> str | None:
    """The path in a link's address, which is empty for `#heading`. None for another site's."""
    if _ELSEWHERE.match(address):
        return None
    return composed(unquote(address.partition("#")[0].partition("?")[0]))


def composed(path: str) -> str:
    """The path with each accent joined to its letter. macOS may store the two apart."""
    return unicodedata.normalize("NFC", path)


def requirement_lines(text: str) -> list[str]:
    """The lines of a `requirements.txt`, without its comments."""
    lines = [line.partition(" #")[0].strip() for line in text.split("\n")]
    return [line for line in lines if line and not line.startswith("#")]


def _linked_paths(cells: Sequence[Cell]) -> Iterator[str]:
    for cell in cells:
        # Most cells hold no address, and parsing them is slow.
        if cell.cell_type == "markdown" and _SIGN_OF_AN_ADDRESS.search(cell.source):
            for element, attribute in addresses(parse_markdown(cell.source)):
                if path := local_path(str(element[attribute]).strip()):
                    yield posixpath.normpath(path)


def _named_in_code(code: str, support: Files) -> list[str]:
    """By its path, or by its bare name in quotes if no other file has that name."""
    bare = Counter(PurePosixPath(name).name for name in support)

    def is_named(path: PurePosixPath) -> bool:
        names = [str(path), path.name] if bare[path.name] == 1 else [str(path)]
        return any(re.search(rf"""["'}}]\.?/?{re.escape(name)}["']""", code) for name in names)

    return [name for name in support if is_named(PurePosixPath(name))]


def _mentions(line: bytes, names: Sequence[str]) -> bool:
    return any(re.search(rb"(?<![\w-])%b(?!\w)" % re.escape(name.encode()), line) for name in names)


@functools.lru_cache(maxsize=64)
def _source(name: str, module: bytes) -> str:
    try:
        ast.parse(module)
    except (SyntaxError, ValueError) as error:
        raise CourseError(f"{LECTURE_FOLDER}/{name} is not valid Python: {error}.") from error
    return decode_source(module)


@functools.lru_cache(maxsize=64)  # A lecture is stamped, and then packed in two ways.
def _without_unused(name: str, module: bytes, callers: str) -> bytes:
    """Drop the top-level functions and classes that neither `callers` nor the rest refers to."""
    statements = ast.parse(_source(name, module)).body
    unused = [node for node in statements if isinstance(node, _DEFINITION)]
    pending = [node for node in statements if node not in unused]
    words = set(re.findall(r"\w+", callers))
    while True:
        words |= {n.id for node in pending for n in ast.walk(node) if isinstance(n, ast.Name)}
        pending = [node for node in unused if node.name in words or node.name.startswith("__")]
        if not pending:
            break
        unused = [node for node in unused if node not in pending]
    # A definition takes with it the blank lines and comments since the statement before.
    lines = module.splitlines(keepends=True)
    ends = [0, *(node.end_lineno or 0 for node in statements)]
    for index in reversed(range(len(statements))):
        if statements[index] in unused:
            del lines[ends[index] : ends[index + 1]]
    return b"".join(lines)
