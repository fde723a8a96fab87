"""The code that a test's rules are held against."""

from collections.abc import Iterable

from autograder.checks.selfcheck.reach import Program, statements_of
from autograder.grading.steps import Steps
from autograder.notebooks.cells import Cell
from autograder.notebooks.syntax import parse
from autograder.workspace.files import Files


def attach_programs(steps: Steps, files: Files) -> None:
    """Give each test that has rules the code above it."""
    for notebook in steps.values():
        for index, step in enumerate(notebook):
            if step.expectations and step.expectations.rules:
                step.program = program_of((each.cell for each in notebook[:index]), files)


def program_of(cells: Iterable[Cell], files: Files) -> Program:
    """These cells' statements, with the modules among `files`. It is read here, and never run."""
    statements = []
    for cell in cells:
        if cell.cell_type == "code" and not cell.is_test:
            tree = parse(cell.source)
            # A cell that is too long for `parse` must be no place to hide a helper.
            statements += tree.body if tree else statements_of(cell.source)
    return Program(statements, files.get)
