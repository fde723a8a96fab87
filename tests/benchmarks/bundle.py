"""One bundled run of each assignment: `python -m tests.benchmarks.bundle [ASSIGNMENT ...]`.

Each is a new Python that grades right answers, as `run_autograder` starts one, but with this
environment's packages. Memory is the sum of all its processes' peaks, so shared pages count twice.
The large submission has ten of each code cell that is no test, and so ten times the figures.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import nbformat

from autograder.lms.bundle.packing import write_bundle
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files
from tests import courses, shipped
from tests.system.container import peak_memory

RUN = """
from pathlib import Path
from autograder.patches import skip_iri_checker
skip_iri_checker()
from autograder.lms.bundle.entry_point import grade_submission
grade_submission(Path.cwd())
"""


def run_once(root):
    environment = os.environ | {"PYTHONPATH": str(root / "source/grader")}
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", RUN], cwd=root, env=environment) as process:
        memory = peak_memory(process)
    if process.returncode:
        raise SystemExit("The bundled run failed.")
    return time.perf_counter() - started, memory


def tenfold(path):
    notebook, cells = nbformat.read(path, 4), []
    for cell in notebook.cells:
        cells.append(cell)
        if cell.cell_type == "code" and not cell.metadata.get("nbgrader", {}).get("grade"):
            cells += [nbformat.v4.new_code_cell(f"{cell.source}\n# {n}") for n in range(9)]
    notebook.cells = cells
    nbformat.write(notebook, path)


def measure(name, folder):
    course, root = shipped.copy_bare(folder / "course", [name]), folder / "autograder"
    outline = write_bundle(open_course(course), name, folder / "bundle.zip", "visible")
    zipfile.ZipFile(folder / "bundle.zip").extractall(root / "source")
    submitted = courses.submit(course, "s", shipped.key_answers(course, name), name)
    write_files(root / "submission", read_files(submitted.parent))
    run_once(root)  # It compiles the grader's code, as setup.sh would have.

    def result():
        seconds, memory = run_once(root)
        score = json.loads((root / "results/results.json").read_text())["score"]
        return f"{score:g} of {outline.automatic_points:g}, {seconds:.1f} s, {memory / 1e6:.0f} MB"

    usual = result()
    tenfold(root / "submission" / submitted.name)
    print(f"| {name} | {usual} | {result()} |", flush=True)


if __name__ == "__main__":
    print("| assignment | usual | large |\n| --- | --- | --- |")
    for name in sys.argv[1:] or shipped.NAMES:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, Path(folder))
