import contextlib
import os
import random
import re
import signal
import stat
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from autograder.batch.graders import Options
from autograder.errors import CourseError
from autograder.gradebook.intake import from_exchange
from autograder.gradebook.opening.database import reading
from autograder.gradebook.students.attempts import load_histories
from autograder.grading import surroundings
from autograder.watching import assignment_queue, exposure
from autograder.watching.watcher import Watcher
from autograder.workspace.course import open_course
from tests import courses
from tests.lms import downloads as lms
from tests.lms.downloads import empty_course, mle  # noqa: F401
from tests.watching.exchange import open_exchange, press_submit, wait_for


@pytest.fixture
def exchange(empty_course, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("exchange")
    open_exchange(Path.cwd(), folder)
    return folder


@contextlib.contextmanager
def watching(*options):
    with Path("watch.log").open("a") as log:
        command = [sys.executable, "-m", "autograder", "watch", *options]
        process = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) in (0, -signal.SIGKILL), Path("watch.log").read_text()


def reply(page):
    wait_for(lambda: page.exists() or "Traceback" in Path("watch.log").read_text())
    return " ".join(re.sub(r"<style>.*</style>|<[^>]+>", "", page.read_text(), flags=re.S).split())


def logged(text):
    return wait_for(lambda: text in Path("watch.log").read_text())


def histories():
    with reading(open_course()) as db:
        return load_histories(db, "ps1")


def test_a_term_of_small_events(exchange):
    right, half = lms.notebook(courses.RIGHT), lms.notebook(lms.HALF)
    rules = "term.scored_attempts = 2\nlate.cutoff_days = 0\n[assignments.ps1]\ndue = 2099-01-01\n"
    lms.saved(rules, "course.toml")
    with watching():
        first = reply(press_submit(exchange, "ana", half))
        assert "2 / 6" in first and "scored attempt 1 of 2" in first
        assert "this is the attempt that counts" in first
        assert "Your answer fails the visible test" in first and "8080" not in first
        assert "watched already" in courses.run(".", "watch", check=False).stderr

        # Neither an unchanged file nor a blank one costs an attempt.
        for notebook, cause in ((half, "the same as one"), (lms.notebook({}), "no answer")):
            free = reply(press_submit(exchange, "ana", notebook))
            assert cause in free and "Your next is scored attempt 2 of 2" in free
        reply(press_submit(exchange, "ana", half))

        # What a TA has marked meanwhile waits for the release of the feedback.
        wait_for(lambda: histories()["ana"].current.reply == "unchanged")
        lms.mark_written()
        assert "5 / 6" in reply(press_submit(exchange, "ana", right))

        probe = reply(press_submit(exchange, "ana", right))
        assert "used scored attempt 2 of 2" in probe and "/ 6" not in probe

        # An early time in the folder's name does not make late work count.
        now = datetime.now(UTC)
        lms.saved(rules.replace("2099-01-01", now.isoformat()), "course.toml")
        late = reply(press_submit(exchange, "ana", half, now - timedelta(90)))
        assert "after the cut-off" in late and "is the one that counts" in late
        assert "graded 0 submissions" in mle("grade", "ps1")
        assert lms.exported()[0]["ana"]["total"] == "6"

        # A slip in course.toml holds the replies up, and a corrected test is used at once.
        lms.saved("term.scored_attemps = 2", "course.toml")
        page = press_submit(exchange, "wei", half)
        logged("Did you mean scored_attempts?")
        lenient = courses.graded("test_mean", 3, "assert mean([0]) == 0")
        cells = [lenient if c.id == lenient.id else c for c in courses.plain_cells()]
        courses.write_source(Path.cwd(), cells)
        lms.saved(rules, "course.toml")
        assert "5 / 6" in reply(page)


def test_only_a_students_own_finished_files_of_a_released_week_are_taken(exchange):
    courses.write_source(Path.cwd(), assignment="ps2", notebook="ps2")
    unreleased = press_submit(exchange, "ana", lms.notebook(courses.RIGHT), assignment="ps2")
    linked = press_submit(exchange, "bo", "")
    (folder,) = (exchange / "c/inbound").glob("bo+*")
    (folder / "ps1.ipynb").unlink()
    (folder / "ps1.ipynb").symlink_to(Path("source/ps1/ps1.ipynb").resolve())
    (folder / "more").symlink_to(Path("source").resolve())
    os.mkfifo(folder / "pipe")
    (exchange / "c/inbound/cy+ps1+2027-01-01 00:00:00.000000 UTC+abcdefghijkl").mkdir()
    (exchange / "c/inbound/..+ps1+2027-01-01 00:00:00.000000 UTC").mkdir()
    lms.saved("limits.input_mb = 1", "course.toml")
    press_submit(exchange, "di", " " * 1_100_000)
    with watching("--jobs", "1"):
        logged("bo, attempt 1: to review")
        logged("di, attempt 1: to review")
    assert "could not use what you handed in" in reply(linked)
    assert not unreleased.exists()
    taken = lms.submitted()
    assert sorted(taken) == ["bo", "di"] and not Path("submitted/ana").exists()
    assert sorted(taken["bo"]) == ["submission_secret.txt", "timestamp.txt"]
    assert "larger than 1 MB" in taken["di"]["not-collected.txt"]


def test_a_rush_with_restarts_loses_and_doubles_nothing(exchange):
    rng = random.Random(1)
    pages = {}
    for attempt in range(3):
        own = {"why": f"Try {attempt}."}
        notebooks = [lms.notebook(lms.HALF | own), lms.notebook(courses.RIGHT | own)]
        with watching() as process:
            for number in range(15):
                notebook = notebooks[(number + attempt) % 2]
                pages[number, attempt] = press_submit(exchange, f"s{number:02}", notebook)
            if attempt < 2:
                wait_for(pages[rng.randrange(5), attempt].exists)
                time.sleep(rng.random() / 20)
                process.kill()
                continue
            for (number, each), page in pages.items():
                text = reply(page)
                assert f"{(2, 5)[(number + each) % 2]} / 6" in text
                assert f"scored attempt {each + 1} of 3" in text
    assert {tuple(a.reply for a in h.attempts) for h in histories().values()} == {("score",) * 3}
    assert len(histories()) == 15
    assert "graded 0 submissions" in mle("grade", "ps1")


def test_a_slow_submission_holds_up_no_other(exchange):
    lms.saved("limits.cell_seconds = 600", "course.toml")
    sleeping = lms.notebook(courses.RIGHT | {"mean": "import time; time.sleep(500)"})
    slow = press_submit(exchange, "ana", sleeping)
    with watching("--jobs", "2"):
        for student in ("bo", "cy"):
            assert "5 / 6" in reply(press_submit(exchange, student, lms.notebook(courses.RIGHT)))
    assert not slow.exists() and histories()["ana"].current.reply == "owed"


def test_grade_finds_the_attempt_that_nbgrader_collect_passed_over(exchange):
    rules = "late.cutoff_days = 1\n[assignments.ps1]\ndue = 2026-03-02\n"
    lms.saved(rules, "course.toml")
    for answers, day in ((courses.RIGHT, 1), (lms.HALF, 9)):
        press_submit(exchange, "ana", lms.notebook(answers), datetime(2026, 3, day, tzinfo=UTC))
    courses.run(".", "collect", "ps1", module="nbgrader")
    mle("grade", "ps1")
    lms.mark_written()

    # Its files are newer than its name says, and nobody saw it arrive.
    rows, said = lms.exported()
    assert rows["ana"]["total"] == "" and "states the time 2026-03-01 00:00 UTC" in said
    for decision in ("trust_stated_times = true", "handed_in.ana.2 = 2026-03-01 00:00:00"):
        lms.saved(rules + decision, "course.toml")
        assert lms.exported()[0]["ana"]["total"] == "6"


CHOICE = """
from autograder.checks import judge

judge("pick", points=2, section="lecture 1, Coins", expected="c", choices=["a", "b", "c", "d"])
"""


def test_no_page_tells_a_right_choice_or_value_from_a_wrong_one(exchange):
    def solved(name, value):
        return courses.answer(name, f"### BEGIN SOLUTION\n{name} = {value!r}\n### END SOLUTION")

    cells = [
        *courses.plain_cells()[:5],
        courses.given("checks", "from selfcheck import selfcheck"),
        solved("pick", "c"),
        courses.graded("test_pick", 2, 'selfcheck("pick")', CHOICE),
        solved("count", 7),
        courses.graded("test_count", 1, "assert count > 0", "assert count == 7"),
    ]
    courses.write_source(Path.cwd(), cells)
    lms.saved("term.counts = 'best'", "course.toml")
    pages = {}
    with watching_here() as told:
        for student, tries in (("ana", ("c7", "a5")), ("bob", ("a5", "c7"))):
            for number, (pick, count) in enumerate(tries, 1):
                answers = courses.RIGHT | {"pick": f"pick = {pick!r}", "count": f"count = {count}"}
                page = press_submit(exchange, student, lms.notebook(answers))
                told(f"{student}, attempt {number}: scored {5 if pick == 'c' else 2}")
                as_typed = rf"{student}|\d\d:\d\d|(?<=pick = )\S+|(?<=count = )\d"
                pages[student, number] = re.sub(as_typed, "", reply(page))
    assert pages["ana", 1] == pages["bob", 1] and pages["ana", 2] == pages["bob", 2]
    assert "2 / 5" in pages["ana", 1] and "a value or a choice" in pages["ana", 1]


def test_a_shared_exchange_is_refused_while_others_can_read_the_answers(exchange, monkeypatch):
    package = exchange.parent / f"{exchange.name}-environment/mle_helpers"
    package.mkdir(parents=True)
    (package / "estimators.py").touch(0o644)
    for folder in (Path.cwd(), exchange, package, package.parent):
        folder.chmod(0o755)
    monkeypatch.setattr(exposure, "_installed_packages", lambda: [package])
    exposure.refuse_if_exposed(open_course())  # Nobody else can reach pytest's folders.

    grants = exposure._grants
    above = exchange.parents

    def with_a_way_in(path, right, staff_group):
        return (path in above and right == stat.S_IXOTH) or grants(path, right, staff_group)

    monkeypatch.setattr(exposure, "_grants", with_a_way_in)
    with pytest.raises(CourseError, match=r"read the installed answers, such as .*estimators.py"):
        exposure.refuse_if_exposed(open_course())
    package.parent.chmod(0o700)
    with pytest.raises(CourseError, match=r"read the course, such as .*ps1.ipynb"):
        exposure.refuse_if_exposed(open_course())
    Path.cwd().chmod(0o700)
    exposure.refuse_if_exposed(open_course())


@contextlib.contextmanager
def watching_here(jobs=1):
    """In this process, so that a fault can be put in its way. Gives the lines that it prints."""
    said, stop = [], threading.Event()
    watcher = Watcher(open_course(), [], Options(jobs), said.append)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(watcher.run, stop)
        try:
            yield lambda text: wait_for(lambda: [line for line in said if text in line])
        finally:
            stop.set()
            running.result()


def test_a_fault_with_one_student_holds_up_no_other(exchange, monkeypatch):
    def failing(module, name, student_in):
        real = getattr(module, name)

        def for_one_student(*arguments):
            if student_in(arguments) == name and not mended:
                raise ZeroDivisionError(name)
            return real(*arguments)

        monkeypatch.setattr(module, name, for_one_student)
        return name

    mended = False
    unlucky = [
        failing(from_exchange, "read_delivery", lambda arguments: arguments[1].student),
        failing(assignment_queue, "jobs_for", lambda arguments: arguments[2]),
        failing(assignment_queue, "answer", lambda arguments: arguments[3]),
    ]
    right = lms.notebook(courses.RIGHT)
    pages = [press_submit(exchange, student, right) for student in [*unlucky, "ana"]]
    with watching_here() as told:
        told("ana, attempt 1: scored 5")
        for student in unlucky:
            told(f"{student} waits until this is mended: ZeroDivisionError")
        assert [page.exists() for page in pages] == [False, False, False, True]
        mended = True
        for student in unlucky:
            told(f"{student}, attempt 1: scored 5")
        assert len(told("waits until")) == 3


def test_a_stranger_waits_in_the_exchange_until_they_are_enrolled(exchange):
    with Path("nbgrader_config.py").open("a") as config:
        config.write("c.Autograde.create_student = False\n")
    page = press_submit(exchange, "ana", lms.notebook(courses.RIGHT))
    with watching_here() as told:
        told("ana is not in the gradebook")
        assert not page.exists() and not lms.submitted()
        lms.gradebook("INSERT INTO student (id) VALUES ('ana')")
        told("ana, attempt 1: scored 5")
    assert "graded 0 submissions" in mle("grade", "ps1")


def test_a_flood_of_slow_attempts_takes_one_job(exchange):
    lms.saved("limits.cell_seconds = 600\nterm.counts = 'best'", "course.toml")
    half = lms.notebook(lms.HALF)
    for number in range(3):
        press_submit(exchange, "ana", lms.notebook(lms.HALF | {"why": f"Try {number}."}))
    with watching_here(jobs=2) as told:
        told("ana, attempt 3")
        for number in range(100):  # The best counts, so each of these has to be graded.
            sleeping = {"mean": f"import time; time.sleep({400 + number})"}
            press_submit(exchange, "ana", lms.notebook(courses.RIGHT | sleeping))
        wait_for(lambda: len(histories()["ana"].attempts) == 103)
        press_submit(exchange, "bo", half)
        told("bo, attempt 1: scored 2")


def test_graders_start_anew_after_an_install(exchange, tmp_path_factory, monkeypatch):
    packages = tmp_path_factory.mktemp("site-packages")
    monkeypatch.setattr(surroundings, "import_path", lambda: [str(packages)])
    started, graders = [], assignment_queue.Graders
    monkeypatch.setattr(assignment_queue, "Graders", lambda *a: started.append(a) or graders(*a))
    with watching_here() as told:
        for student, expected in (("ana", 1), ("bo", 1), ("cy", 2)):
            if student == "cy":
                (packages / "numpy-9.0.dist-info").mkdir()
            press_submit(exchange, student, lms.notebook(lms.HALF))
            told(f"{student}, attempt 1: scored 2")
            assert len(started) == expected


def test_collect_is_guarded_and_released_feedback_reaches_the_attempt_that_counts(exchange):
    with Path("nbgrader_config.py").open("a") as config:
        for step, name in (("collect", "Collect"), ("release_feedback", "ReleaseFeedback")):
            config.write(
                f"c.ExchangeFactory.{step} = 'autograder.nbgrader_plugin.exchange.{name}'\n"
            )
    lms.saved("term.counts = 'best'", "course.toml")
    pages = [press_submit(exchange, "ana", lms.notebook(a)) for a in (courses.RIGHT, lms.HALF)]
    (exchange / "c/inbound/cy+ps1+no time").mkdir()
    press_submit(exchange, "bo", "{}")
    (folder,) = (exchange / "c/inbound").glob("bo+*")
    (folder / "key.ipynb").symlink_to(Path("source/ps1/ps1.ipynb").resolve())
    courses.run(".", "collect", "ps1", module="nbgrader")
    assert "key.ipynb" not in lms.submitted()["bo"]
    mle("grade", "ps1")
    lms.mark_written()
    courses.run(".", "release_feedback", "ps1", module="nbgrader")
    assert all("6 / 6" in reply(page) for page in pages)
