"""Misbehaving code costs only the questions that it touches. Every loop here is bounded."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from autograder.errors import CourseError
from autograder.execution.parent.session import Halt, Session
from autograder.execution.protocol.messages import RunCell
from autograder.workspace.settings import Limits
from tests.courses import RIGHT, grade, scores, set_limits, submit, write_source

SPIN = "end = time.time() + 60\nwhile time.time() < end: pass"
# What `double` does before it answers, and the note that the TA then gets.
FATAL = {
    "loop": (SPIN, "more than 1 s"),
    "swallows interrupts": (
        "for _ in range(60):\n    try: time.sleep(1)\n    except BaseException: pass",
        "more than 1 s",
    ),
    "swallows one interrupt": ("try: time.sleep(60)\nexcept BaseException: pass", "more than 1 s"),
    "loops in C": ("sum(range(10**10))", "more than 1 s"),
    "sleeps": ("time.sleep(60)", "more than 1 s"),
    "waits for a child": ("os.system('sleep 60')", "more than 1 s"),
    "input": ("input()", ""),
    "exit": ("sys.exit(0)", ""),
    "hard exit": ("os._exit(0)", "exit"),
    "abort": ("os.abort()", "crashed"),
    "kills itself": ("os.kill(os.getpid(), 9)", "crashed"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "crashed"),
    "closes the channel": ("os.closerange(0, 256)", ""),
    "writes to the channel": (
        "for n in range(3, 30):\n    try: os.write(n, b'\\0\\0\\0\\1\\xc1')\n"
        "    except OSError: pass",
        "",
    ),
    "memory": ("bytearray(600_000_000)", ""),
    "recursion": ("double(x)", ""),
    "big file": ("open('f', 'wb').write(bytes(6_000_000))", ""),
    "many files": ("for n in range(500): open(f'f{n}', 'w').close()", "wrote more"),
    "deep folders": ("for n in range(3000): os.mkdir('d'); os.chdir('d')", "wrote more"),
    "threads": (
        "for _ in range(12): threading.Thread(target=time.sleep, "
        "args=(9,)).start()\ntime.sleep(0.1)",
        "threads",
    ),
    "processes": ("for _ in range(12): subprocess.Popen(['sleep', '9'])", "processes"),
}
HARMLESS = {
    "prints a flood": "for _ in range(20_000): print('x' * 1000)",
    "displays a flood": "for _ in range(600): display('x')",
    "leaves a thread": "threading.Thread(target=time.sleep, args=(9,)).start()",
    "forks": "os.fork()",
    "replaces stdout": "sys.stdout = None",
    "warns": "import warnings; warnings.warn('careful'); print('note', file=sys.stderr)",
}
IMPORTS = "import os, subprocess, sys, threading, time\n"


def doing(code):
    body = "".join(f"    {line}\n" for line in code.splitlines())
    return RIGHT | {"double": f"{IMPORTS}def double(x):\n{body}    return 2 * x"}


@pytest.fixture(scope="module")
def scorecards(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_source(root)
    set_limits(root, cell_seconds=1, memory_mb=500, processes=8, disk_mb=5, files=100, output_mb=1)
    for name, code in ({name: code for name, (code, _) in FATAL.items()} | HARMLESS).items():
        submit(root, name, doing(code))
    for name, (code, _) in FATAL.items():
        if name != "recursion":
            after = f"{IMPORTS}factor = int('2')\ndef double(x): return factor * x\n{code}"
            submit(root, f"after {name}", RIGHT | {"double": after})
    return grade(root, jobs=4).scorecards


@pytest.mark.parametrize("name", FATAL)
def test_costs_one_question(scorecards, name):
    scorecard = scorecards[name]
    assert scores(scorecard) == {"test_double": 0, "test_mean": 3}
    assert FATAL[name][1] in " ".join(scorecard.notes)
    assert scorecard.record.questions[0].findings


@pytest.mark.parametrize("name", [name for name in FATAL if name != "recursion"])
def test_costs_nothing_after_the_answer_is_defined(scorecards, name):
    assert scores(scorecards[f"after {name}"]) == {"test_double": 2, "test_mean": 3}


@pytest.mark.parametrize("name", HARMLESS)
def test_costs_nothing(scorecards, name):
    assert scores(scorecards[name]) == {"test_double": 2, "test_mean": 3}
    assert not scorecards[name].review


def test_a_submission_that_cannot_go_on_goes_to_review(tmp_path):
    write_source(tmp_path)
    set_limits(tmp_path, cell_seconds=0.5, submission_seconds=0.4)
    submit(tmp_path, "slow", doing("time.sleep(60)"))
    submit(tmp_path, "wrecker", doing("get_ipython().run_cell = None"))
    slow, wrecker = grade(tmp_path).scorecards.values()
    assert scores(slow) == {"test_double": 0, "test_mean": None}
    assert "0.4 seconds" in slow.review[0]
    assert scores(wrecker) == {"test_double": 2, "test_mean": None}
    assert "unable to run" in wrecker.review[0]


def test_waiting_for_a_core_is_not_counted(launch):
    """The cell needs half its limit in CPU time, and shares one core with five other programs."""
    core = {min(os.sched_getaffinity(0))}
    work = "import time\nend = time.process_time() + {}\nwhile time.process_time() < end: pass\n"
    launcher = launch(Limits(cell_seconds=0.6))
    with Session(launcher, {}) as session:
        session.run(RunCell("1"))
        rivals = [subprocess.Popen([sys.executable, "-c", work.format(5)]) for _ in range(5)]
        try:
            for pid in (launcher.pid, *(rival.pid for rival in rivals)):
                os.sched_setaffinity(pid, core)
            assert session.run(RunCell(work.format(0.3) + "'done'")).result == "'done'"
        finally:
            for rival in rivals:
                rival.kill()
                rival.wait()
        assert isinstance(session.run(RunCell(work.format(5))), Halt)


def test_a_process_that_the_machine_kills_is_tried_again(launch):
    launcher = launch()
    with Session(launcher, {}) as session:
        session.run(RunCell("import time\nx = 5"))
        threading.Timer(0.1, os.kill, (launcher.pid, signal.SIGKILL)).start()
        assert session.run(RunCell("time.sleep(0.6)\nx")).result == "5"


def test_a_full_disk_stops_the_run(launch, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with Session(launch(), {}) as session, pytest.raises(CourseError, match="is full"):
        session.run(RunCell("raise OSError(28, 'No space left on device')"))


def test_unconfined_code_is_held_to_the_time_limit_too(launch):
    with Session(launch(Limits(cell_seconds=0.5), confined=False), {}) as session:
        assert isinstance(session.run(RunCell("import os\nx = 5\nos._exit(3)")), Halt)
        assert isinstance(session.run(RunCell(f"import time\n{SPIN}")), Halt)
        assert session.run(RunCell("x")).result == "5"


def test_the_scratch_folder_is_left_alone_while_the_warm_parent_loads(
    launch, tmp_path, monkeypatch
):
    module = "import os, time\ntime.sleep(0.2)\nif os.path.exists('work'): os._exit(1)"
    (tmp_path / "slow_to_load.py").write_text(module)
    monkeypatch.syspath_prepend(tmp_path)
    launcher = launch(Limits(cell_seconds=22))
    launcher.preload({"slow_to_load"})
    with Session(launcher, {}) as session:
        assert session.run(RunCell("import sys\n'slow_to_load' in sys.modules")).result == "True"


def test_a_limit_passed_in_an_instant_is_not_blamed_on_a_later_cell(launch, monkeypatch):
    monkeypatch.setattr("autograder.execution.parent.watchdog._QUICK_SECONDS", 60)
    with Session(launch(Limits(cell_seconds=20, disk_mb=1)), {}) as session:
        session.run(RunCell("import time\nfor name in 'ab': open(name, 'w').truncate(900_000)"))
        assert session.run(RunCell("time.sleep(0.3)\n7")).result == "7"
        assert (
            "wrote more"
            in session.run(
                RunCell("open('c', 'w').truncate(900_000)\nopen('d', 'w').truncate(900_000)")
            ).reason
        )
