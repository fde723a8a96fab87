"""Joining code that was split in the middle of a statement, so that no piece can run alone."""

import re
import textwrap
from collections.abc import Sequence

from msgspec.structs import replace

from autograder.notebooks.cells import Cell
from autograder.notebooks.syntax import LONGEST_READ, parse
from autograder.repair.log import Log
from autograder.repair.match import Slots
from autograder.repair.statements import bound_by, code_lines, statements, used_by
from autograder.repair.working_copy import WorkingCopy

_MOST_PIECES = 6
_CONTINUATION = re.compile(r"\s|(?:else|elif|except|finally)\b|[)\]}]")


def rejoin(cells: list[Cell], slots: Slots, log: Log) -> list[Cell]:
    """The cells, with the pieces of each split statement joined into one."""
    joined = []
    start = 0
    while start < len(cells):
        ahead = slice(start, start + _MOST_PIECES)
        count = _count_pieces(cells[ahead], slots[ahead])
        if count > 1:
            matched = [n for n in range(start, start + count) if slots[n] is not None]
            known = min(matched, default=start)
            joined.append(replace(cells[known], source=_join(cells[start : start + count])))
            log.repair("A cell that was split in the middle of a statement was joined again.")
        else:
            joined.append(cells[start])
        start += count
    return joined


def _count_pieces(cells: Sequence[Cell], slots: Sequence[int | None]) -> int:
    """How many of these cells, from the first, are one cell."""
    count = 1
    for end in range(2, len(cells) + 1):
        head, piece = cells[: end - 1], cells[end - 1]
        both_code = cells[0].cell_type == piece.cell_type == "code"
        template_slots = {slot for slot in slots[:end] if slot is not None}
        if not both_code or len(template_slots) > 1:
            break
        if not code_lines(piece.source):
            continue
        if not code_lines(cells[0].source):
            break
        if _runs(_join(head)) and not _continues(head, piece):
            break
        if _runs(_join(cells[:end])):
            count = end
    return count


def _continues(head: Sequence[Cell], piece: Cell) -> bool:
    if not _CONTINUATION.match(code_lines(piece.source)[0]):
        return False
    return not _tries(piece, bound_by(s for s in statements(_join(head)) if s.kind == "definition"))


def _tries(cell: Cell, functions: set[str]) -> bool:
    """Whether the cell calls one of the functions. Though indented, it is then no piece of one."""
    return bool(functions & used_by(statements(cell.source)))


def doubt_fragments(working_copy: WorkingCopy) -> None:
    """Doubt pieces of code that could not be joined, being moved or in cells of another type."""
    if not any(working_copy.gaps):
        return
    answers = [working_copy.cells[slot] for slot in working_copy.asks]
    beside = [cell for slot in working_copy.asks for cell in working_copy.beside(slot)]
    prose = [cell for cell in beside if cell.cell_type != "code"]
    functions = working_copy.asked_functions
    own = [cell for cell in working_copy.own_code() if not _tries(cell, functions)]
    if any(map(_is_fragment, answers + own)) or any(map(_is_code, prose)):
        working_copy.log.guess(
            "A piece of code lies apart from the rest, and may belong to an answer."
        )


def _is_fragment(cell: Cell) -> bool:
    first = next(iter(code_lines(cell.source)), "")
    if _runs(cell.source):
        return False
    return bool(_CONTINUATION.match(first)) or first.startswith("return ")


def _is_code(cell: Cell) -> bool:
    source = textwrap.dedent(cell.source[:LONGEST_READ])
    if _runs(source):
        return bool(bound_by(statements(source)))
    return cell.source.startswith("    ") and "return " in source


def _join(cells: Sequence[Cell]) -> str:
    return "\n".join(cell.source.removesuffix("\n") for cell in cells)


def _runs(source: str) -> bool:
    """Whether the code parses and starts unindented. IPython would run an indented piece too."""
    first = next(iter(code_lines(source)), "")
    return not first.startswith((" ", "\t")) and parse(source) is not None
