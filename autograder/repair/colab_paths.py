"""Paths into Colab's folder or Google Drive that name one of the given files."""

import ast
import dataclasses
from collections.abc import Collection

from msgspec.structs import replace

from autograder.notebooks.syntax import parse
from autograder.repair.aligned import AlignedCell, RepairedSubmission
from autograder.repair.log import Log

_PLACES = ("/content/", "MyDrive/", "My Drive/")


def with_given_paths(repaired: RepairedSubmission, given: Collection[str]) -> RepairedSubmission:
    """The submission with each such path in the student's code changed to the given file's."""
    log = Log()
    notebooks = {
        name: [_mended(each, given, log) for each in cells]
        for name, cells in repaired.notebooks.items()
    }
    repairs = [*repaired.repairs, *log.repairs]
    return dataclasses.replace(repaired, notebooks=notebooks, repairs=repairs)


def _mended(aligned: AlignedCell, given: Collection[str], log: Log) -> AlignedCell:
    cell, source = aligned.cell, aligned.cell.source
    is_students_code = cell.cell_type == "code" and (aligned.slot is None or cell.is_answer)
    tree = parse(source) if is_students_code and _is_in_colab(source) else None
    if tree is None:
        return aligned
    for node in ast.walk(tree):
        match node:
            case ast.Constant(str(path)) if _is_in_colab(path):
                if meant := _meant_by(path, given):
                    for quote in "'\"":
                        source = source.replace(f"{quote}{path}{quote}", repr(meant))
    if source == cell.source:
        return aligned
    log.repair("A path in Colab or Google Drive was taken to mean the given file of that name.")
    return dataclasses.replace(aligned, cell=replace(cell, source=source))


def _is_in_colab(text: str) -> bool:
    return any(place in text for place in _PLACES)


def _meant_by(path: str, given: Collection[str]) -> str | None:
    """The given file that the path ends in, or else the only one with the same last part."""
    if whole := [name for name in given if path.endswith(f"/{name}")]:
        return max(whole, key=len)
    alike = [name for name in given if name.rpartition("/")[2] == path.rpartition("/")[2]]
    return alike[0] if len(alike) == 1 else None
