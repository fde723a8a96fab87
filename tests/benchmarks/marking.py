"""The desk beside formgrader, in Chromium: `python -m tests.benchmarks.marking [--size N]`.

Both give the same simulated answers the same scores, each with a reason. No two answers are
identical, so the desk gains nothing from its groups. Formgrader goes by its fastest route, Ctrl+.,
and is typed only a few words for each missed item. A chord counts as one press. Waiting runs from
the key that moves on until the next answer can be marked, with no time for reading in between.
"""

import argparse
import os
import random
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from autograder.demo.simulated_code import ASSIGNMENT
from autograder.demo.simulated_prose import written_answer
from autograder.gradebook.term.scorecards import sync_scorecards
from autograder.notebooks.cells import write_notebook
from autograder.publishing.setup.starter import create_course
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.files import write_files
from tests.browser import chromium
from tests.courses import run
from tests.marking.desks import desk_command, fetch
from tests.shipped import key_answers

QUESTION = "best_divisor"
REASONS = {1: "no bias at 4", 2: "least MSE at 6", 3: "variance falls", 4: "bias rises"}
LAPTOP = {"width": 1366, "height": 768}
FORMGRADER_READY = (
    "window.formgrader?.grades?.loaded && formgrader.comments.loaded && MathJax.loaded"
)


def simulated_class(root, size):
    """Returns the items that each student's answer earns."""
    create_course(root)
    (template,) = load_assignment(open_course(root), ASSIGNMENT).templates
    rng, key, earned = random.Random(14), key_answers(root, ASSIGNMENT), {}
    for student in (f"simulated-{number:04}" for number in range(size)):
        text, earned[student] = written_answer(QUESTION, rng.uniform(0.45, 1), rng)
        typed = {QUESTION: f"{text} ({student})"}
        cells = []
        for cell in template.released:
            if cell.is_answer and cell.cell_type == "code":
                cell = replace(cell, source=key[cell.grade_id])
            cells.append(replace(cell, source=typed.get(cell.grade_id, cell.source)))
        files = {f"{ASSIGNMENT}.ipynb": write_notebook(cells, template.metadata)}
        write_files(root / "submitted" / student / ASSIGNMENT, files)
    run(root, "grade", ASSIGNMENT)
    return earned


class Effort:
    def __init__(self, browser):
        self.page = browser.new_page(viewport=LAPTOP)
        self.page.set_default_timeout(120_000)
        self.presses, self.seconds = 0, 0

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.presses += len(keys)

    def type(self, text):
        self.page.keyboard.type(text)
        self.presses += len(text)

    @contextmanager
    def waiting(self):
        started = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - started


def student_in(text):
    return re.search(r"\((simulated-\d+)\)", text)[1]


def at_the_desk(browser, root, earned):
    effort = Effort(browser)
    page = effort.page
    with desk_command(root, ASSIGNMENT, "--port", 0, "--marker", "ana") as (_, links):
        with effort.waiting():
            page.goto(f"{links['ana']}#view=mark&pile={ASSIGNMENT}/{QUESTION}")
            page.wait_for_selector("[data-showing='0']")
        for number in range(1, len(earned) + 1):
            student = student_in(page.inner_text(".work.main"))
            items = earned[student]
            effort.press(*(["f"] if len(items) == len(REASONS) else map(str, items or [0])))
            with effort.waiting():
                effort.press("Enter")
                # The page's policy allows no script from text, which wait_for_function needs.
                page.evaluate(_UNTIL, f"[data-showing='{number}'], .finished h1")
        with effort.waiting():
            page.evaluate(_UNTIL, "#saved .good")
    return effort


_UNTIL = """async selector => {
    do await new Promise(requestAnimationFrame); while (!document.querySelector(selector));
}"""


@contextmanager
def jupyter_server(root):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    env = os.environ | {name: str(root.parent / name.lower()) for name in folders}
    env["JUPYTER_TOKEN"] = token = os.urandom(16).hex()
    command = [sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--allow-root", "--ServerApp.port_retries=0"]
    with subprocess.Popen(command, cwd=root, env=env, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError):
                    fetch(f"http://127.0.0.1:{port}/api")
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/formgrader", token
        finally:
            server.terminate()


def reason(items):
    missed = [words for number, words in REASONS.items() if number not in items]
    return f"Missing: {', '.join(missed)}" if missed else "Correct"


def in_formgrader(browser, root, earned):
    effort = Effort(browser)
    page = effort.page
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        (first,) = db.execute("SELECT min(id) FROM submitted_notebook").fetchone()
    with jupyter_server(root) as (address, token):
        page.goto(f"{address}?token={token}")
        with effort.waiting():
            page.goto(f"{address}/submissions/{first}")
            page.wait_for_function(FORMGRADER_READY)
        page.focus(f"#{QUESTION}")  # Finding the question the first time is not counted.
        for number in range(1, len(earned) + 1):
            student = student_in(page.inner_text("body"))
            effort.type(f"{len(earned[student]) / 2:g}")
            effort.press("Tab", "Tab")  # past the extra credit
            effort.type(reason(earned[student]))
            with effort.waiting():
                with page.expect_navigation():
                    effort.press("Control+.")
                if number < len(earned):
                    page.wait_for_function(FORMGRADER_READY)
    return effort


def wrongly_stored(root, earned):
    """How many answers lack the right score, or its reason."""
    course, wrong = open_course(root), 0
    for card in sync_scorecards(course, load_assignment(course, ASSIGNMENT), list(earned)):
        (mark,) = (mark for mark in card.marks if mark.question.grade_id == QUESTION)
        items = earned[card.student]
        has_items = [item.id for item in mark.earned] == items and (mark.earned or mark.missed)
        has_reason = has_items or card.comments.get(mark.question.key) == reason(items)
        if mark.score != len(items) / 2 or not has_reason:
            wrong += 1
    return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=300)
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        ours, theirs = Path(folder, "desk"), Path(folder, "formgrader")
        earned = simulated_class(ours, size)
        shutil.copytree(ours, theirs)
        desk, formgrader = (
            at_the_desk(browser, ours, earned),
            in_formgrader(browser, theirs, earned),
        )
        wrong = wrongly_stored(ours, earned), wrongly_stored(theirs, earned)
    print(f"| {size} answers | the desk | formgrader | ratio |\n| --- | --- | --- | --- |")
    ratio = formgrader.presses / desk.presses
    print(f"| key presses | {desk.presses:,} | {formgrader.presses:,} | {ratio:.1f}x |")
    ratio = formgrader.seconds / desk.seconds
    print(f"| waiting | {desk.seconds:.1f} s | {formgrader.seconds:.0f} s | {ratio:.0f}x |")
    print(f"| marks not stored as given | {wrong[0]} | {wrong[1]} | |")
    if wrong[0]:
        raise SystemExit("The desk lost marks.")


if __name__ == "__main__":
    main()
