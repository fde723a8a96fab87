"""Ours beside the floor and nbgrader, as whole processes: `python -m tests.benchmarks.grading`.

Each figure is the median of three runs, which start with nothing cached. nbgrader is timed on a
sample of the class, another in each run, and the sample's scores must agree with ours, question by
question. To save time, ours is timed on a part of the class for `pandas` and this course's
assignments, and the floor wherever there are figures. Such a time is extended at the pace at which
the later results came, so start-up counts once. `--part 500` grades every class whole.

`floor.py` says what the floor is. It leaves out judged tests, which cannot run by bare `exec`.
"""

import argparse
import json
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from autograder.execution.parent.imports import safe_to_load
from autograder.notebooks.reading import parse_course_notebook
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests.benchmarks.classes import pandas_course, plain_course, shipped_course
from tests.shipped import NAMES

FLOOR = Path(__file__).with_name("floor.py")
SCRIPTS = Path(sys.executable).parent
SCORES = """
    SELECT sa.student_id, c.name, g.auto_score FROM grade g JOIN base_cell c ON c.id = g.cell_id
    JOIN submitted_notebook sn ON sn.id = g.notebook_id
    JOIN submitted_assignment sa ON sa.id = sn.assignment_id
"""


def timed(command, *folders):
    """Seconds for the command to finish in all of the folders, side by side."""
    program, *arguments = command.split()
    environment = {"PATH": f"{SCRIPTS}:/usr/bin:/bin", "HOME": str(Path.home())}
    started = time.perf_counter()
    running = [
        subprocess.Popen(
            [SCRIPTS / program, *arguments],
            cwd=folder,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for folder in folders
    ]
    if any([process.wait() for process in running]):  # noqa: C419 (wait for all)
        raise SystemExit(f"{command} failed in {folders}")
    return time.perf_counter() - started


def scores(root):
    with sqlite3.connect(root / "gradebook.db") as book:
        return {(student, cell): score for student, cell, score in book.execute(SCORES)}


def sample_of(root, label, students):
    copy = root.with_name(f"{root.name}-{label}")
    shutil.copytree(root, copy, ignore=shutil.ignore_patterns("submitted"))
    for student in students:
        shutil.copytree(student, copy / "submitted" / student.name)
    return copy


def extended(seconds, root, size):
    """The time for a class of `size`, from that for the submissions in `root`."""
    done = sorted(path.stat().st_mtime for path in root.glob("autograded/*/*/*.ipynb"))
    steady = done[len(done) // 3 :]  # The first submissions also wait for libraries to load.
    pace = (steady[-1] - steady[0]) / (len(steady) - 1)
    return seconds + pace * (size - len(done))


def time_floor(root, name, students, part, size):
    """A plain course's floor runs the key. Ours run `students`, whose styles differ in cost."""
    assignment = load_assignment(open_course(root), name)
    (template,) = assignment.templates

    def code(cells):
        kept = (cell for cell in cells if not (assignment.judged and cell.is_test))
        return [cell.source for cell in kept if cell.cell_type == "code"]

    paths = [student / name / f"{name}.ipynb" for student in students if assignment.judged]
    notebooks = [code(parse_course_notebook(name, path.read_bytes()).cells) for path in paths]
    imports = sorted(safe_to_load([cell for cells in notebooks for cell in cells]))
    work = {"key": code(template.with_solutions), "notebooks": notebooks, "imports": imports}
    folder = shutil.copytree(root / "source" / name, root.with_name(f"{root.name}-floor"))
    (folder / "cells.json").write_text(json.dumps(work))
    started = time.perf_counter()
    command = [sys.executable, FLOOR, "cells.json", str(part)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - started + float(done.stdout.split()[-1]) * (size / part - 1)


def one_run(root, name, students, sample, size, *, extras):
    """Seconds for each job, on fresh copies of the course. `sample` is among `students`."""
    ours, peer = sample_of(root, "ours", students), sample_of(root, "peer", sample)
    seconds = {"grade": extended(timed(f"mle-course grade {name}", ours), ours, size)}
    forks = len(students) // 3 if root.name.startswith("figures") else len(students)
    seconds["floor"] = time_floor(ours, name, students, forks, size)
    seconds["nbgrader"] = extended(timed(f"nbgrader autograde {name}", peer), peer, size)
    if different := scores(peer).items() - scores(ours).items():
        raise SystemExit(f"{root.name}: nbgrader's scores differ: {sorted(different)}")
    seconds["unchanged"] = timed(f"mle-course grade {name}", ours)
    if extras:
        halves = [sample_of(root, f"half{part}", sample) for part in (0, 1)]
        both = timed(f"nbgrader autograde {name}", *halves)
        seconds["two nbgraders"] = extended(both, halves[0], size / 2)
        whole = shutil.copytree(ours, root.with_name(f"{root.name}-whole"))
        seconds["generate_feedback"] = timed(f"nbgrader generate_feedback {name}", whole)
    # Its start-up is extended with the rest, which can only overstate our time.
    seconds["feedback"] = timed(f"mle-course feedback {name}", ours) * size / len(students)
    for copy in list(root.parent.glob(f"{root.name}-*")):
        shutil.rmtree(copy)
    return seconds


def compare(root, name, part, options):
    """Print the row for one class, of which each run grades `part` submissions."""
    # Released by nbgrader alone, so that `grade` starts with nothing prepared.
    shutil.rmtree(root / ".mle-course")
    timed(f"nbgrader generate_assignment {name}", root)
    everyone, runs = sorted((root / "submitted").iterdir()), []
    for run in range(options.runs):
        students = [everyone[(run * part + each) % len(everyone)] for each in range(part)]
        sample = students[run :: part // options.sample][: options.sample]
        extras = root.name == "plain"
        runs.append(one_run(root, name, students, sample, options.size, extras=extras))
    median = {job: statistics.median(run[job] for run in runs) for job in runs[0]}
    grade, floor, peer = median["grade"], median["floor"], median["nbgrader"]
    each = ", ".join(f"{run['grade']:.1f}" for run in runs)
    print(
        f"| {root.name} | {grade:.1f} s ({each}) | {floor:.1f} s | {grade / floor:.2f} "
        f"| {peer:.0f} s | {peer / grade:.0f}x | {grade + median['feedback']:.1f} s "
        f"| {median['unchanged']:.2f} s |",
        flush=True,
    )
    return median


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "work", nargs="*", default=["plain", "figures", "figures-unrun", "pandas", *NAMES]
    )
    parser.add_argument("--size", type=int, default=500, help="of the class")
    parser.add_argument("--part", type=int, default=60, help="of a class on our own assignments")
    parser.add_argument("--sample", type=int, default=5, help="for nbgrader, in each run")
    parser.add_argument("--no-styles", action="store_true", help="right answers are the key's")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print(
        f"| {options.size} of | `grade` (each run) | floor | times the floor | nbgrader | ratio "
        "| `grade` and `feedback` | nothing changed |"
    )
    print("| --- " * 8 + "|")
    medians = {}
    for work in options.work:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder) / work
            if work in NAMES:
                shipped_course(root, options.size, work, styles=not options.no_styles)
                compare(root, work, min(options.part, options.size), options)
            elif work == "pandas":
                pandas_course(root, options.size)
                compare(root, "ps1", min(options.part, options.size), options)
            else:
                plain_course(root, options.size, work != "plain", saved=work == "figures")
                medians[work] = compare(root, "ps1", options.size, options)
    if "plain" in medians:
        print_other_work(medians["plain"])


def print_other_work(plain):
    helps = [
        statistics.median(timed(f"{program} --help", tempfile.gettempdir()) for _ in range(3))
        for program in ("mle-course", "nbgrader")
    ]
    print("\n| work | mle-course | nbgrader | ratio |\n| --- | --- | --- | --- |")
    for work, ours, theirs in [
        ("plain, against two nbgrader processes", plain["grade"], plain["two nbgraders"]),
        ("plain, `feedback`", plain["feedback"], plain["generate_feedback"]),
        ("`--help`", *helps),
    ]:
        print(f"| {work} | {ours:.2f} s | {theirs:.1f} s | {theirs / ours:.0f}x |")


if __name__ == "__main__":
    main()
