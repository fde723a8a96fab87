"""Switching off lines that work only on Colab or with a network."""

import re

from msgspec.structs import replace

from autograder.notebooks.cells import Cell
from autograder.notebooks.statements import Statement, statements
from autograder.repair.log import listing
from autograder.repair.working_copy import WorkingCopy

_NOTE = "Lines that need Colab, a screen or the network were switched off."
_HINTS = (
    "install",
    "colab",
    "/content",
    "wget",
    "curl",
    "clone",
    "gdown",
    "%tensorflow",
    "%matplotlib",
)
_INSTALL = r"(?:[!%] ?(?:\S+ ){0,3}?)?(?:pip3?|conda|mamba|apt|apt-get) (?:-\S+ ){0,4}install\b"
_DOWNLOAD = r"! ?(?:wget|curl|gdown|git clone)\b"
_EDITOR_MAGIC = (
    r"%tensorflow_version|%load_ext google\.colab|[!%]?cd ['\"]?/content\b"
    r"|%matplotlib (?:widget|notebook|ipympl|qt|tk)"
)
_SHELL_LINE = re.compile(
    rf"^([ \t]*)((?:{_INSTALL}|{_DOWNLOAD}|{_EDITOR_MAGIC})(?:.*\\\n)*.*)", re.M
)
_COLAB_IMPORT = re.compile(r"(?:from|import) google\.colab\b|from google import colab\b")
_COLAB_CALL = re.compile(
    r"drive\.mount\(|os\.chdir\(['\"]/content\b"
    r"|(?:subprocess|os|get_ipython\(\))\.\w+\(.{0,80}pip.{1,6}install"
)


def switch_off_online_lines(working: WorkingCopy) -> None:
    code = "\n".join(cell.source for cell in working.student_code())
    if not any(hint in code for hint in _HINTS):
        return
    colab_names: set[str] = set()
    for slot, gap in enumerate(working.gaps):
        gap[:] = [_switch_off(working, cell, colab_names) for cell in gap]
        if slot < len(working.cells) and not working.is_untouched(slot):
            working.cells[slot] = _switch_off(working, working.cells[slot], colab_names)


def without_online_commands(source: str) -> str:
    return _SHELL_LINE.sub(lambda line: _disabled(line[2], line[1]), source)


def _switch_off(working: WorkingCopy, cell: Cell, colab_names: set[str]) -> Cell:
    if cell.cell_type != "code":
        return cell
    source = without_online_commands(cell.source)
    if source != cell.source:
        working.log.repair(_NOTE)
    lines = source.split("\n")
    # Only top-level lines: inside `try` or `if`, the student has provided for their failing.
    for statement in statements(source):
        if _needs_colab(statement, colab_names):
            lines[statement.lines.start : statement.lines.stop] = _disabled(statement.text).split(
                "\n"
            )
            working.log.repair(_NOTE)
            if statement.kind == "import":
                colab_names |= statement.binds
            elif statement.binds:
                names = listing(sorted(statement.binds))
                working.log.guess(f"The code gets {names} from Colab, which grading cannot reach.")
        else:
            colab_names -= statement.binds
    return replace(cell, source="\n".join(lines))


def _needs_colab(statement: Statement, colab_names: set[str]) -> bool:
    if _COLAB_IMPORT.match(statement.text) or _COLAB_CALL.match(statement.text):
        return statement.kind != "unread"
    is_block = statement.text.partition("\n")[0].rstrip().endswith(":")
    return statement.kind == "other" and not is_block and bool(statement.uses & colab_names)


def _disabled(text: str, indent: str = "") -> str:
    """`pass` keeps an indented block from being empty."""
    return f"{indent}{'pass  ' if indent else ''}# " + text.replace("\n", "\n# ")
