"""Time the search for answers that are alike, in simulated classes of growing size.

Run `python -m tests.benchmarks.similarity`. An answer is random runs of four words from the
lectures, and one student in a hundred copies another's with a tenth of it changed.
"""

import random
import time

from autograder.notebooks.reading import parse_course_notebook
from autograder.reporting.similarity import PROSE, find_likenesses
from tests.courses import REPO

RUNS_IN_AN_ANSWER = 25


def lecture_runs():
    words = []
    for path in sorted((REPO / "course").glob("*.ipynb")):
        for cell in parse_course_notebook(str(path), path.read_bytes()).cells:
            if cell.cell_type == "markdown":
                words += filter(str.isalpha, cell.source.split())
    return [" ".join(words[start : start + 4]) for start in range(len(words) - 4)]


def main():
    runs = lecture_runs()
    print("students  CPU seconds  copies  found  false pairs")
    for size in (500, 1000, 5000):
        rng = random.Random(size)
        answers = {f"s{n}": " ".join(rng.choices(runs, k=RUNS_IN_AN_ANSWER)) for n in range(size)}
        planted = {frozenset({f"s{n}", f"s{n + 1}"}) for n in range(0, size, 100)}
        for original, copy in map(sorted, sorted(planted, key=sorted)):
            words = answers[original].split()
            answers[copy] = " ".join(w if rng.random() > 0.1 else "changed" for w in words)
        start = time.process_time()
        likenesses = find_likenesses(answers, "", set(), PROSE)
        seconds = time.process_time() - start
        found = {frozenset(each.left.students + each.right.students) for each in likenesses}
        hits, false = len(found & planted), len(found - planted)
        print(f"{size:8}  {seconds:11.2f}  {len(planted):6}  {hits:5}  {false:11}")


if __name__ == "__main__":
    main()
