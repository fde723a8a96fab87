"""The term's totals and the kinds of answer, on a small and a large simulated class.

python -m tests.benchmarks.features [term] [kinds] [--sizes 50 500]
"""

import argparse
import contextlib
import random
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from tests.benchmarks.scale import measure
from tests.checks.test_kinds_of_answer import ANSWERS, write_page
from tests.courses import RIGHT, submit, write_source
from tests.lms import downloads

WEEKS = [f"ps{number}" for number in range(1, 8)]
FIRST_DUE = datetime(2026, 3, 2, 21)
SYLLABUS = """
term = {late_days = 3, drop_lowest = 1}
late = {percent_per_day = 10, cutoff_days = 4}
"""


def term(root, size):
    """Seven weeks. A tenth of the work is missing, a fifth is late, and a third is partly wrong."""
    rng, rules = random.Random(3), SYLLABUS
    for number, week in enumerate(WEEKS):
        write_source(root, assignment=week)
        due = FIRST_DUE + timedelta(weeks=number)
        rules += f"assignments.{week}.due = {due}\n"
        notebooks = [submit(root, "0", a, week, "ps1").read_text() for a in (RIGHT, downloads.HALF)]
        for student in rng.sample(range(size), round(0.9 * size)):
            folder = root / "submitted" / str(student) / week
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "ps1.ipynb").write_text(notebooks[rng.random() < 1 / 3])
            hours = rng.uniform(0, 120) if rng.random() < 0.2 else -1
            (folder / "timestamp.txt").write_text(str(due + timedelta(hours=hours)))
        measure(f"grade {week}", root)
    (root / "course.toml").write_text(rules)
    with contextlib.chdir(root):
        downloads.mark_written()
    measure("status", root)  # This adopts the marks.
    return {
        "`export`, the term": measure("export --out term.csv", root),
        "`export`, one week with late days": measure("export ps7 --out week.csv", root),
        "`explain`, one student's term": measure("explain 0", root),
    }


def kinds(root, size):
    """The assignment of docs/reference/kinds-of-answer.md. A third of the answers are wrong."""
    write_page(root)
    rng = random.Random(4)
    for student in range(size):
        answers = {}
        for name, (right, *wrong) in ANSWERS.items():
            code, _, _ = rng.choice(wrong) if rng.random() < 1 / 3 else right
            answers[name] = f"{code}\n# {student}"
        submit(root, str(student), answers)
    return {
        "`grade`, one question of each kind": measure("grade ps1", root),
        "`feedback` on them": measure("feedback ps1", root),
    }


def main():
    parts = {part.__name__: part for part in (term, kinds)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--sizes", nargs="+", type=int, default=[50, 500])
    options = parser.parse_args()
    print("| command |", " | ".join(map(str, options.sizes)), "|")
    for name in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            columns = [parts[name](Path(folder) / str(size), size) for size in options.sizes]
        for label in columns[0]:
            print(f"| {label} |", " | ".join(column[label] for column in columns), "|", flush=True)


if __name__ == "__main__":
    main()
