"""Removing what is left of a stub where it would undo the student's work."""

import ast

from msgspec.structs import replace

from autograder.notebooks.cells import Cell
from autograder.notebooks.syntax import parse
from autograder.repair.asks import Ask
from autograder.repair.statements import code_lines, is_stub_raise, statements, text_of, without
from autograder.repair.working_copy import WorkingCopy


def remove_stub_copies(working_copy: WorkingCopy) -> None:
    """Remove copies of stubs from the student's own cells, where they would overwrite answers."""
    if not working_copy.own_code():
        return
    for gap in working_copy.gaps:
        gap[:] = [kept for cell in gap if (kept := _without_stubs(working_copy, cell))]


def _without_stubs(working_copy: WorkingCopy, cell: Cell) -> Cell | None:
    if cell.cell_type != "code":
        return cell
    for slot, ask in working_copy.asks.items():
        found = statements(cell.source)
        stubs = [s for s in found if ask.is_placeholder(s) and s.binds & ask.names]
        is_copy = bool(found) and {s.code_lines for s in found} == ask.stub
        if stubs or is_copy:
            working_copy.log.repair(
                "An unanswered copy of {} was left out.", working_copy.label(slot)
            )
            cell = replace(cell, source="" if is_copy else without(cell.source, stubs))
            if not code_lines(cell.source):
                return None
    return cell


def remove_leftovers(working_copy: WorkingCopy) -> None:
    """Remove from each answer a stub beside the finished function, and the stub's `raise`."""
    for slot, ask in working_copy.asks.items():
        cell, stub = working_copy.cells[slot], working_copy.template.with_hidden_tests[slot].source
        source = cell.source
        if source == stub:
            continue
        if any(source.count(f"def {n}(") + source.count(f"class {n}") > 1 for n in ask.functions):
            source = _without_overwritten(ask, source)
        if "NotImplementedError" in source:
            source = _without_raises(source, stub)
            if _is_broken_by_raise(source):
                name = working_copy.quoted(slot)
                working_copy.log.guess(f"The stub's `raise` keeps {name} from running at all.")
        if source != cell.source:
            working_copy.cells[slot] = replace(cell, source=source)
            working_copy.log.repair(
                "A leftover part of the stub was removed from {}.", working_copy.label(slot)
            )


def _is_broken_by_raise(source: str) -> bool:
    """As when a line that tries the function was typed between it and the indented `raise`."""
    kept = (line for line in source.split("\n") if line.strip() != "raise NotImplementedError()")
    return parse(source) is None and parse("\n".join(kept)) is not None


def _without_overwritten(ask: Ask, source: str) -> str:
    """Remove stubs that the student rewrote, and move given calls of them below the new code."""
    filled, found = ask.filled(source), statements(source)
    stubs = [s for s in found if ask.is_placeholder(s) and s.binds & filled]
    if not stubs:
        return source
    end = max(s.lines.start for s in ask.work(source) if s.binds & filled)
    calls = [s for s in found if s.kind == "other" and s.code_lines in ask.stub and s.uses & filled]
    early = [s for s in calls if s.lines.start < end]
    return f"{without(source, stubs + early)}\n{text_of(early)}".strip("\n")


def _without_raises(source: str, stub: str) -> str:
    tree = parse(source)
    if tree is None:
        return source
    lines = source.split("\n")
    given = set(code_lines(stub))
    gone = set()
    for node in ast.walk(tree):
        for block in (getattr(node, field, None) for field in ("body", "orelse")):
            if isinstance(block, list):
                gone |= _leftover_lines(block, lines, given, node is tree)
    return "\n".join(line for number, line in enumerate(lines, 1) if number not in gone)


def _leftover_lines(
    block: list[ast.stmt], lines: list[str], given: set[str], top: bool
) -> set[int]:
    """A `raise` is left over if it is the stub's, has work beside it, and stops that work."""
    raises = [n for n in block if is_stub_raise(n) and lines[n.lineno - 1].rstrip() in given]
    if not raises:
        return set()
    others = [node for node in block if not is_stub_raise(node)]
    typed = (n for n in others if not given.issuperset(code_lines(_text(n, lines))))
    if all(isinstance(node, ast.Pass) for node in typed):
        return set()
    # At the end of a function that returns, it is never reached or it is meant.
    if not top and any(isinstance(part, ast.Return) for n in others for part in ast.walk(n)):
        raises = [node for node in raises if node is not block[-1]]
    return {node.lineno for node in raises}


def _text(node: ast.stmt, lines: list[str]) -> str:
    return "\n".join(lines[node.lineno - 1 : node.end_lineno])
