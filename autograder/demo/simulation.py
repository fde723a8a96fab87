"""A simulated class: students of varied skill, and a few of the accidents that real ones have."""

import random
import re
import textwrap

from msgspec.structs import replace

from autograder.demo import simulated_code
from autograder.demo.simulated_prose import written_answer
from autograder.notebooks.cells import Cell, write_notebook
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import Course
from autograder.workspace.files import write_files

CLASS_SIZE = 36
_STUB = re.compile(r"^( *)# YOUR CODE HERE\n *raise NotImplementedError\(\)", re.MULTILINE)


def simulate_class(course: Course) -> None:
    """Write the submissions of a simulated class."""
    (template,) = load_assignment(course, simulated_code.ASSIGNMENT).templates
    rng = random.Random(2)
    for number in range(1, CLASS_SIZE + 1):
        skill = rng.uniform(0.45, 1)
        cells = [
            _answered(cell, skill, rng) if cell.is_answer else cell for cell in template.released
        ]
        name = f"{template.name}.ipynb"
        if number == CLASS_SIZE - 2:
            name = f"{template.name} (1).ipynb"
        if number == CLASS_SIZE - 1:
            cells = [cell for cell in cells if not cell.is_test]
        notebook = write_notebook(cells, template.metadata)
        if number == CLASS_SIZE:
            notebook = notebook[: len(notebook) // 2]  # an upload that was cut off
        folder = course.folder("submitted", simulated_code.ASSIGNMENT, f"simulated-{number:02}")
        write_files(folder, {name: notebook})


def _answered(cell: Cell, skill: float, rng: random.Random) -> Cell:
    if rng.random() < (1 - skill) / 8:
        return cell
    if cell.cell_type != "code":
        wording = random.Random(f"{cell.grade_id} {skill}")
        return replace(cell, source=written_answer(cell.grade_id, skill, wording)[0])
    code = rng.choice(
        (simulated_code.RIGHT if rng.random() < skill else simulated_code.WRONG)[cell.grade_id]
    )
    return replace(cell, source=_STUB.sub(lambda stub: textwrap.indent(code, stub[1]), cell.source))
