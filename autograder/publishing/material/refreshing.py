"""Running the instructor's own notebooks: lectures for their outputs, solutions under nbval."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbclient.output_widget import OutputWidget

from autograder.errors import CourseError
from autograder.notebooks.reading import Notebook, as_nbformat, parse_course_notebook
from autograder.publishing.material.lecture_cells import SLIDER_TAG, strip_colour
from autograder.publishing.material.schedule import Week
from autograder.publishing.material.stamp import STAMP_KEY, is_fresh, read_lecture, stamp
from autograder.publishing.material.support import needed_to_run, read_support
from autograder.workspace.course import LECTURE_FOLDER, Course
from autograder.workspace.files import Files, replace_file, write_files

CELL_SECONDS = 600

_WIDGET = "application/vnd.jupyter.widget-view+json"


Outcomes = Iterator[str | CourseError]
"""One for each notebook, as it becomes known. A failure does not stop the other notebooks."""


class _UnsyncedOutputWidget(OutputWidget):
    """Collects what a widget shows, but does not send it back to the kernel.

    nbclient would send it on the socket on which it awaits the cell's reply. jupyter_client does
    that behind asyncio's back, which uses up ZeroMQ's one signal that the reply has come. The reply
    then lies unread until the cell's time is up.
    """

    def sync_state(self) -> None:
        pass


def refresh_lectures(course: Course, weeks: list[Week], *, force: bool = False) -> Outcomes:
    """Run each lecture whose stored outputs are out of date, or every one with `force`."""
    support = read_support(course)
    for week in weeks:
        if week.lecture:
            try:
                yield _refresh_lecture(week.lecture, support, force=force)
            except CourseError as error:
                yield error


def check_solutions(course: Course, weeks: list[Week]) -> Outcomes:
    """Run each week's source notebooks under nbval."""
    for week in weeks:
        for path in sorted(course.folder("source", week.name).glob("[!.]*.ipynb")):
            yield _run_nbval(path, os.path.relpath(path, course.root))


def _refresh_lecture(path: Path, support: Files, *, force: bool) -> str:
    """Run a lecture, and store its outputs and stamp. A failure leaves the file as it was."""
    lecture = read_lecture(path)
    if not force and is_fresh(lecture, support):
        return f"{LECTURE_FOLDER}/{path.name}: up to date"
    notebook = as_nbformat(lecture)
    for cell, ran in zip(notebook.cells, _run(lecture, support).cells, strict=True):
        if cell.cell_type == "code":
            is_slider = SLIDER_TAG in cell.metadata.get("tags", [])
            kept = [output for output in ran.outputs if _WIDGET not in output.get("data", {})]
            cell.outputs = [] if is_slider else kept
            cell.execution_count = None if is_slider else ran.execution_count
            cell.metadata.pop("execution", None)
    notebook.metadata.pop("widgets", None)
    unstamped = parse_course_notebook(path.name, nbformat.writes(notebook).encode())
    notebook.metadata[STAMP_KEY] = stamp(unstamped, support)
    if path.read_bytes() != lecture.content:
        raise CourseError(f"{LECTURE_FOLDER}/{path.name} was saved while it ran. Refresh again.")
    replace_file(path, f"{nbformat.writes(notebook)}\n".encode())
    return f"{LECTURE_FOLDER}/{path.name}: run, outputs stored"


def _run(lecture: Notebook, support: Files) -> nbformat.NotebookNode:
    notebook = as_nbformat(lecture)
    for cell in notebook.cells:
        if cell.cell_type == "code":  # nbclient passes over a blank cell, old outputs and all
            cell.outputs, cell.execution_count = [], None
    run_lecture(lecture.name, notebook, needed_to_run(lecture.cells, support))
    return notebook


def run_lecture(name: str, notebook: nbformat.NotebookNode, files: Files) -> None:
    """Fill in the notebook's outputs, by running it in a new folder beside these files alone."""
    # With no kernel folders to search, the kernel is this Python, whatever the notebook names.
    kernels = KernelSpecManager(kernel_dirs=[])
    client = NotebookClient(
        notebook,
        km=AsyncKernelManager(kernel_name=NATIVE_KERNEL_NAME, kernel_spec_manager=kernels),
        timeout=CELL_SECONDS,
        record_timing=False,
        coalesce_streams=True,
    )
    client.widget_registry["@jupyter-widgets/output"]["OutputModel"] = _UnsyncedOutputWidget
    shown = f"{LECTURE_FOLDER}/{name}.ipynb"
    started: list[nbformat.NotebookNode] = []
    client.on_cell_execute = lambda cell, **_: started.append(cell)
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), files)
        try:
            client.execute(cwd=folder, cleanup_kc=True, stderr=subprocess.DEVNULL)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            cell = f"the cell that begins `{started[-1].source.strip().splitlines()[0]}`"
            raise CourseError(f"{shown} fails in {cell}: {_cause(error)}") from error
    # A slider's function fails quietly: ipywidgets shows the error inside the widget.
    for state in client.widget_state.values():
        for output in state.get("outputs", []):
            if output["output_type"] == "error":
                cause = f"{output['ename']}: {output['evalue']}"
                raise CourseError(f"{shown} fails in a slider's function: {cause}")


def _cause(error: Exception) -> str:
    if isinstance(error, CellTimeoutError):
        return f"it ran for more than {CELL_SECONDS} seconds."
    if not isinstance(error, CellExecutionError):
        return "the kernel died."
    cause = f"{error.ename}: {strip_colour(error.evalue)}"
    if error.ename in ("FileNotFoundError", "OSError"):
        cause += (
            f"\nA lecture runs beside only those files of {LECTURE_FOLDER}/ that its code names in "
            'full, as in "data/penguins.csv", since students get no others.'
        )
    return cause


def _run_nbval(path: Path, shown: str) -> str | CourseError:
    """Have nbval run a source notebook, and compare what it prints with what it stores."""
    options = ["-p", "nbval.plugin", "--nbval", "--nbval-current-env", "-x", "-q", "--color=no"]
    isolation = ["-c", os.devnull, "--rootdir=.", "--noconftest", "-p", "no:cacheprovider"]
    done = subprocess.run(
        [
            sys.executable,
            "-P",
            "-m",
            "pytest",
            *options,
            *isolation,
            "--disable-warnings",
            "-rN",
            path.name,
        ],
        cwd=path.parent,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    nothing_to_run = 5
    if done.returncode not in (0, nothing_to_run):
        return CourseError(
            f"{shown} fails under nbval:\n"
            f"{strip_colour(done.stdout + done.stderr).strip()}\n"
            "Mend the cell. If only its stored output is old, run the whole notebook in JupyterLab "
            "and save it."
        )
    return f"{shown}: passes nbval"
