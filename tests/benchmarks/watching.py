"""`watch` beside nbgrader, and in a rush: `python -m tests.benchmarks.watching`.

The submissions are simulated, and no two have the same code. A delay runs from the moment that a
folder is whole in the exchange until its page is there.
"""

import argparse
import contextlib
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from autograder.gradebook.opening.database import reading
from autograder.gradebook.students.attempts import load_histories
from autograder.workspace.course import open_course
from tests.benchmarks.classes import plain_course, shipped_course
from tests.benchmarks.grading import SCRIPTS, scores, timed
from tests.system.hub import call
from tests.watching.exchange import open_exchange, press_submit, wait_for

NBGRADERS_STEPS = ("collect", "autograde", "generate_feedback", "release_feedback")


class Class:
    """A released assignment, and notebooks that have yet to be handed in."""

    def __init__(self, root, work, enrolled, to_come):
        self.root, self.name = root, "ps1" if work == "plain" else work
        if work == "plain":
            plain_course(root, enrolled + to_come)
        else:
            shipped_course(root, enrolled + to_come, work)
        self.waiting = {}
        for folder in sorted((root / "submitted").iterdir())[enrolled:]:
            self.waiting[folder.name] = (folder / self.name / f"{self.name}.ipynb").read_text()
            shutil.rmtree(folder)
        self.peer = root.with_name(f"{root.name}-peer")
        shutil.copytree(root, self.peer, ignore=shutil.ignore_patterns("submitted", ".mle-course"))
        for course in (root, self.peer):
            open_exchange(course, course / "exchange", self.name)
        if enrolled:
            timed(f"mle-course grade {self.name}", root)

    def submit(self, student, course=None):
        exchange = (course or self.root) / "exchange"
        return press_submit(exchange, student, self.waiting[student], assignment=self.name)

    @contextlib.contextmanager
    def running(self, command, ready):
        """Gives the process and its log, once that has the text `ready`."""
        log = self.root / f"{command[0]}.log"
        with log.open("w") as file:
            arguments = [SCRIPTS / "mle-course", *command]
            process = subprocess.Popen(arguments, cwd=self.root, stdout=file, stderr=file)
        try:
            wait_for(lambda: ready in log.read_text() or process.poll() is not None)
            if process.returncode is not None:
                raise SystemExit(log.read_text())
            yield psutil.Process(process.pid), log
        finally:
            process.terminate()
            process.wait()


def cpu_seconds(process):
    """Of a process and all that it has started."""
    total = 0
    for member in [process, *process.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(member.cpu_times()[:4])
    return total


def one_at_a_time(course, label, peer_runs):
    delays = []
    with course.running(["watch"], "Watching") as (process, _):
        before = cpu_seconds(process)
        for student in course.waiting:
            page, arrived = course.submit(student), time.perf_counter()
            wait_for(page.exists, step=0.002)
            delays.append(time.perf_counter() - arrived)
            time.sleep(random.uniform(0.2, 0.3))  # so that it arrives anywhere between two looks
        cpu = (cpu_seconds(process) - before) / len(delays)
    ours = statistics.median(delays)
    row = f"| {label} | {ours:.3f} s | {max(delays):.3f} s | {cpu:.3f} s |"
    if peer_runs:
        for theirs in nbgraders_seconds(course, peer_runs):
            row += f" {theirs:.1f} s ({theirs / ours:.0f}x) |"
    print(row, flush=True)


def nbgraders_seconds(course, runs):
    """The medians of all four steps and of `autograde` alone. It has no other student to pass."""
    timed(f"nbgrader generate_assignment {course.name}", course.peer)
    seconds = []
    for student in list(course.waiting)[:runs]:
        page = course.submit(student, course.peer)
        commands = (f"nbgrader {s} {course.name} --student {student}" for s in NBGRADERS_STEPS)
        seconds.append([timed(command, course.peer) for command in commands])
        if not page.exists():
            raise SystemExit("nbgrader released no feedback.")
    if different := scores(course.peer).items() - scores(course.root).items():
        raise SystemExit(f"nbgrader's scores differ: {sorted(different)}")
    return statistics.median(map(sum, seconds)), statistics.median(run[1] for run in seconds)


def keep_grading(course, stop):
    runs = 0
    while not stop.wait(10):
        timed(f"mle-course grade {course.name}", course.root)
        runs += 1
    return runs


def keep_marking(course, link, stop):
    """Mark an answer a second. Returns how many."""

    def ask(action, body):
        return call(f"{link}api/{action}?assignment={course.name}", body)

    marked = 0
    piles = [pile["pile"] for pile in ask("overview", {})["piles"] if pile["kind"] != "reviews"]
    while not stop.wait(1):
        query = {"pile": piles[marked % len(piles)], "student": f"simulated-{marked % 5:04}"}
        (question,) = ask("answer", query)["questions"]
        decision = {name: question[name] for name in ("pile", "seen", "version")}
        decision["comment"] = f"Comment {marked}."
        ask("save", {"student": query["student"], "decisions": [decision]})
        marked += 1
    return marked


def rush(course, label, seconds):
    rng, stop = random.Random(3), threading.Event()
    moments = sorted(rng.uniform(0, seconds) for _ in course.waiting)
    with (
        course.running(["watch"], "Watching") as (_, log),
        course.running(["mark", "--port", "0"], "The desk is open") as (_, said),
        ThreadPoolExecutor(2) as threads,
    ):
        link = re.search(r"http\S+", said.read_text())[0]
        grading = threads.submit(keep_grading, course, stop)
        marking = threads.submit(keep_marking, course, link, stop)
        try:
            started, arrivals = time.monotonic(), {}
            for student, moment in zip(course.waiting, moments, strict=True):
                time.sleep(max(started + moment - time.monotonic(), 0))
                page = course.submit(student)
                arrivals[page] = time.time()
            wait_for(lambda: all(page.exists() for page in arrivals), seconds=900, step=0.5)
        finally:
            stop.set()
    delays = [page.stat().st_mtime - arrived for page, arrived in arrivals.items()]
    told = Counter(re.findall(r"(simulated-\d+), attempt", log.read_text()))
    with reading(open_course(course.root)) as db:
        histories = load_histories(db, course.name, list(course.waiting))
    replies = {student: [a.reply for a in h.attempts] for student, h in histories.items()}
    if wrong := [s for s in course.waiting if (told[s], replies.get(s)) != (1, ["score"])]:
        raise SystemExit(f"Lost or doubled: {wrong}")
    median, most = statistics.median(delays), statistics.quantiles(delays, n=20)[-1]
    print(
        f"| {label} | {median:.2f} s | {most:.2f} s | {max(delays):.2f} s | {len(histories)} | "
        f"{grading.result()} | {marking.result()} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", default=["plain", "02_gaussian"])
    parser.add_argument("--runs", type=int, default=15, help="single submissions to `watch`")
    parser.add_argument("--peer-runs", type=int, default=3, help="and to nbgrader")
    parser.add_argument("--enrolled", type=int, default=500, help="already in the gradebook")
    parser.add_argument("--rush", type=int, default=300, help="submissions in the rush")
    parser.add_argument("--seconds", type=float, default=60, help="that the rush lasts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print("| one submission | median | slowest | CPU | nbgrader's four steps | `autograde` |")
        print("| --- " * 6 + "|")
        for work in options.work:
            for enrolled in dict.fromkeys([0, options.enrolled]):
                course = Class(Path(folder, f"{work}-{enrolled}"), work, enrolled, options.runs)
                one_at_a_time(course, f"{work}, {enrolled} graded before", options.peer_runs)
        print("\n| rush | median | 95% | slowest | answered once | runs of `grade` | desk saves |")
        print("| --- " * 7 + "|")
        for work in options.work:
            course = Class(Path(folder, f"{work}-rush"), work, 5, options.rush)
            rush(course, f"{work}, {options.rush} in {options.seconds:.0f} s", options.seconds)


if __name__ == "__main__":
    main()
