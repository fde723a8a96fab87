"""Eight markers at once: `python -m tests.benchmarks.markers [SIZE ...]`.

Each marker makes the page's requests, with no browser and no time for reading: save a mark, and
then fill a hand of four. The first marks are timed. During the rest, the class is graded again
and the desk is killed and restarted. At the end, every acknowledged mark must be in the gradebook.
"""

import http.client
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from msgspec.structs import replace

from autograder.gradebook.term.scorecards import sync_scorecards
from autograder.notebooks.cells import write_notebook
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.files import write_files
from tests.courses import RIGHT, graded, plain_cells, run, write_source, written
from tests.marking.desks import Marker, Refused, desk_command

PILE = "ps1/why"
NAMES = [f"marker-{number}" for number in range(1, 9)]
HAND, TIMED_EACH = 4, 20
MODEL = (
    "Model.\n=== BEGIN MARK SCHEME ===\n- 1 point: this\n- 1 point: that\n=== END MARK SCHEME ==="
)


def write_assignment(root, test="assert double(2) == 4"):
    write_source(root, [*plain_cells()[:-1], written("why", 2, MODEL), graded("last", 1, test)])


def simulated_class(root, size):
    write_assignment(root)
    (template,) = load_assignment(open_course(root), "ps1").templates
    for number in range(size):
        typed = RIGHT | {"why": f"Simulated answer {number}, with $x^{{{number}}}$."}
        cells = [replace(c, source=typed.get(c.grade_id, c.source)) for c in template.released]
        files = {"ps1.ipynb": write_notebook(cells, template.metadata)}
        write_files(root / "submitted" / f"simulated-{number:04}" / "ps1", files)
    run(root, "grade", "ps1")


class Worker(Marker):
    def __init__(self, link, name):
        super().__init__(link)
        self.name, self.hand, self.seconds = name, [], []
        self.dealt, self.acknowledged, self.refused = [], {}, 0

    def ask(self, action, **body):
        """As the page does, try again while the desk is away."""
        for _ in range(600):
            try:
                return super().ask(action, **body)
            except (OSError, http.client.HTTPException):
                time.sleep(0.25)
        raise SystemExit("The desk did not come back.")

    def fill_hand(self):
        held = [answer["unit"] for answer in self.hand]
        news = self.deal(PILE, HAND - len(held), holding=held, rubric_version=0)
        self.dealt += [answer["unit"] for answer in news["answers"]]
        self.hand = [a for a in self.hand if a["unit"] not in news["lost"]] + news["answers"]

    def work(self, most=None):
        self.fill_hand()
        for _ in itertools.islice(itertools.count(), most):
            if not self.hand:
                return
            answer, items = self.hand.pop(0), [[1], [2], [1, 2]][len(self.dealt) % 3]
            started = time.perf_counter()
            try:
                self.save(answer, items=items, comment=self.name)
                self.acknowledged[answer["student"]] = items, self.name
            except Refused:
                self.refused += 1
            self.fill_hand()
            self.seconds.append(time.perf_counter() - started)


def lost_marks(root, workers):
    course = open_course(root)
    stored = {}
    for card in sync_scorecards(course, load_assignment(course, "ps1"), course.students("ps1")):
        (mark,) = (mark for mark in card.marks if mark.question.grade_id == "why")
        if card.final and mark.score == len(mark.earned):
            stored[card.student] = [item.id for item in mark.earned], card.comments["ps1", "why"]
    given = [pair for worker in workers for pair in worker.acknowledged.items()]
    return len(given), sum(stored.get(student) != mark for student, mark in given)


def measure(root, size):
    simulated_class(root, size)
    row, started = {}, time.perf_counter()
    names = [word for name in NAMES for word in ("--marker", name)]
    with ThreadPoolExecutor(len(NAMES)) as pool:
        with desk_command(root, "--port", 0, *names) as (desk, links):
            row["the desk starts"] = f"{time.perf_counter() - started:.1f} s"
            workers = [Worker(links[name], name) for name in NAMES]
            process = psutil.Process(desk.pid)
            cpu = sum(process.cpu_times()[:2])
            list(pool.map(lambda worker: worker.work(TIMED_EACH), workers))
            times = [1000 * seconds for worker in workers for seconds in worker.seconds]
            cpu = 1000 * (sum(process.cpu_times()[:2]) - cpu) / len(times)
            slow = statistics.quantiles(times, n=20)[-1]
            row["save and deal: median, 95%"] = f"{statistics.median(times):.0f}, {slow:.0f} ms"
            row["the desk's CPU time a mark"] = f"{cpu:.0f} ms"
            for action, body in (("overview", {}), ("student", {"student": "simulated-0007"})):
                started = time.perf_counter()
                workers[0].ask(action, **body)
                row[f"the {action} page"] = f"{1000 * (time.perf_counter() - started):.0f} ms"
            row["the desk's memory"] = f"{process.memory_info().rss / 1e6:.0f} MB"

            write_assignment(root, "assert double(3) == 6")
            command = [sys.executable, "-m", "autograder", "grade", "ps1"]
            regrade = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL)
            working = [pool.submit(worker.work) for worker in workers]
            while sum(len(worker.seconds) for worker in workers) < (size + len(times)) / 2:
                if all(future.done() for future in working):
                    break
                time.sleep(0.05)
            dealt = Counter(unit for worker in workers for unit in worker.dealt)
            row["dealt to two markers before the kill"] = sum(n > 1 for n in dealt.values())
        with desk_command(root, "--port", urlsplit(links[NAMES[0]]).port):
            for future in working:
                future.result()
    if regrade.wait():
        raise SystemExit("The regrade failed.")
    row["refused, with the marker told"] = sum(worker.refused for worker in workers)
    row["acknowledged"], row["lost"] = lost_marks(root, workers)
    return row


def main():
    sizes, columns = [int(size) for size in sys.argv[1:]] or [300, 5000], []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(measure(Path(folder), size))
    print(f"| submissions | {' | '.join(f'{size:,}' for size in sizes)} |")
    print("| --- " * (len(sizes) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(str(column[name]) for column in columns)} |")
    if any(c["lost"] or c["acknowledged"] != size for c, size in zip(columns, sizes, strict=True)):
        raise SystemExit("Marks were lost, or answers were left unmarked.")


if __name__ == "__main__":
    main()
