"""What a lecture's sliders show at each position, drawn ahead of time and kept in a cache."""

import ast
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from autograder.errors import CourseError
from autograder.fingerprint import digest
from autograder.notebooks.cells import Cell, Output
from autograder.notebooks.reading import Notebook
from autograder.notebooks.syntax import parse, walk
from autograder.publishing.material.lecture_cells import code_cells, is_slider
from autograder.publishing.material.stamp import STAMP_KEY
from autograder.publishing.material.support import needed_to_run, read_support
from autograder.wording import count
from autograder.workspace.cache import read_cached, write_cached
from autograder.workspace.course import Course
from autograder.workspace.files import Files

_INTERACT = {"interact", "interact_manual", "interactive"}
_RECORDER = Path(__file__).with_name("slider_recorder.py")
_IMPORT_RECORDER = f"import {__package__}.{_RECORDER.stem} as _recorder"
_MOST_KERNELS = 4


class SliderControl(msgspec.Struct, frozen=True):
    name: str
    labels: list[str]  # one for each position
    start: int


class Slider(msgspec.Struct, frozen=True):
    """One call of `interact`."""

    controls: list[SliderControl]
    frames: list[list[Output]]  # for each combination of positions; the last control moves fastest

    @property
    def first_frame(self) -> int:
        index = 0
        for control in self.controls:
            index = index * len(control.labels) + control.start
        return index


Sliders = list[list[Slider]]
"""Those of each code cell of a lecture, as far as the last cell that has one."""


def draw_sliders(
    course: Course, lectures: Sequence[Notebook], say: Callable[[str], None]
) -> tuple[dict[str, Sliders], list[str]]:
    """The sliders by lecture, and notes for the instructor. The lectures' stamps must be valid."""
    drawn: dict[str, Sliders] = {}
    missing = []
    for lecture in lectures:
        if cached := read_cached(_cache_file(course, lecture), _cache_key(lecture), Sliders):
            drawn[lecture.name] = cached
        elif _cells_to_run(lecture):
            missing.append(lecture)
    if not missing:
        return drawn, []
    say(f"Drawing the sliders of {count(len(missing), 'lecture')}. They are kept for next time.")
    support, notes = read_support(course), []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_KERNELS)) as pool:
        running = {each.name: pool.submit(_draw, course, each, support) for each in missing}
    for name, run in running.items():
        try:
            drawn[name] = run.result()
        except CourseError as error:  # The lecture can still be read.
            notes.append(f"The sliders of {name} were left out: {error}")
    return drawn, notes


def _cells_to_run(lecture: Notebook) -> list[Cell]:
    cells = code_cells(lecture.cells)
    while cells and not (is_slider(cells[-1]) or _names_interact(cells[-1])):
        cells.pop()
    return cells


def _names_interact(cell: Cell) -> bool:
    for node in walk(parse(cell.source) or ast.Pass()):
        if isinstance(node, ast.Name) and node.id in _INTERACT:
            return True
        if isinstance(node, ast.Attribute) and node.attr in _INTERACT:
            return True
    return False


def _cache_file(course: Course, lecture: Notebook) -> Path:
    return course.state / "sliders" / f"{lecture.name}.msgpack"


def _cache_key(lecture: Notebook) -> str:
    stamp = str(lecture.metadata.get(STAMP_KEY))
    return digest(stamp, str(len(_cells_to_run(lecture))), _RECORDER.read_bytes())


def _draw(course: Course, lecture: Notebook, support: Files) -> Sliders:
    # These are slow to import, and most runs of `publish` draw nothing.
    from nbformat.v4 import new_code_cell, new_notebook

    from autograder.publishing.material.refreshing import run_lecture

    cells = [new_code_cell(f"{_IMPORT_RECORDER}; _recorder.watch()")]
    for cell in _cells_to_run(lecture):
        cells.append(new_code_cell(cell.source, metadata={"tags": cell.metadata.get("tags", [])}))
        # A failure names the cell by its first line.
        opening = cell.source.strip().splitlines()[0]
        cells.append(new_code_cell(f"# {opening}\n{_IMPORT_RECORDER}; _recorder.record()"))
    notebook = new_notebook(cells=cells)
    run_lecture(lecture.name, notebook, needed_to_run(lecture.cells, support))
    sliders = []
    for recording in notebook.cells[2::2]:
        shown = [output for output in recording.outputs if output.output_type == "display_data"]
        sliders.append(msgspec.json.decode(shown[-1].data["text/plain"], type=list[Slider]))
    write_cached(_cache_file(course, lecture), _cache_key(lecture), sliders)
    return sliders
