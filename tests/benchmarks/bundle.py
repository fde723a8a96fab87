"""One bundled run of each assignment: `python -m tests.benchmarks.bundle [ASSIGNMENT ...]`.

Each is a new Python that grades right answers, as `run_autograder` starts one, but with this
environment's packages. Memory is the sum of all its processes' peaks, so shared pages count twice.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from autograder.lms.bundle.packing import write_bundle
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files
from tests import courses, shipped
from tests.system.container import peak_memory

RUN = """
from pathlib import Path
from autograder.patches import skip_iri_checker
skip_iri_checker()
from autograder.lms.bundle.running import grade_submission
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


def measure(name, folder):
    course, root = shipped.copy_bare(folder / "course", [name]), folder / "autograder"
    outline = write_bundle(open_course(course), name, folder / "bundle.zip", "visible")
    zipfile.ZipFile(folder / "bundle.zip").extractall(root / "source")
    submitted = courses.submit(course, "s", shipped.key_answers(course, name), name)
    write_files(root / "submission", read_files(submitted.parent))
    run_once(root)  # It compiles the grader's code, as setup.sh would have.
    seconds, memory = run_once(root)
    score = json.loads((root / "results/results.json").read_text())["score"]
    print(
        f"| {name} | {score:g} of {outline.automatic_points:g} "
        f"| {seconds:.1f} s | {memory / 1e6:.0f} MB |"
    )


if __name__ == "__main__":
    print("| assignment | score | time | memory |\n| --- | --- | --- | --- |")
    for name in sys.argv[1:] or shipped.NAMES:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, Path(folder))
