"""What only the confinement breaks goes to review, and is never a final zero."""

import pytest

from tests.courses import answer, grade, graded, set_limits, submit, write_source

BROKEN_HERE = {
    "a library in C is refused shared memory": """
import ctypes, os
libc = ctypes.CDLL(None, use_errno=True)
if libc.shm_open(b"/mle-course-test", os.O_RDWR | os.O_CREAT, 0o600) < 0:
    raise RuntimeError(f"unable to open shared memory: {os.strerror(ctypes.get_errno())} (13)")
x = 1
""",
    "a worker is refused a socket and its parent waits": """
import multiprocessing, socket, time
results = multiprocessing.Queue()
def work():
    try:
        socket.socket(socket.AF_UNIX).close()
        results.put(1)
    finally:
        time.sleep(5)
multiprocessing.Process(target=work, daemon=True).start()
x = results.get()
""",
    "a program prints that it was refused": "!ln -s a b\nimport os\nx = os.path.islink('b')",
    "a refusal is caught": """
import os
try:
    os.symlink("a", "b"); x = 1
except OSError:
    x = 0
""",
    "the time of a file is not set": """
import os
open("f", "w").close(); os.utime("f", (1, 1))
x = os.path.getmtime("f")
""",
}


@pytest.fixture(scope="module")
def scorecards(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_source(root, [answer("x", "x = 1"), graded("test", 2, "", "assert x == 1")])
    set_limits(root, cell_seconds=1)
    for student, code in {**BROKEN_HERE, "wrong": "raise RuntimeError('no')"}.items():
        submit(root, student, {"x": code})
    return grade(root).scorecards


@pytest.mark.parametrize("name", BROKEN_HERE)
def test_it_goes_to_review(scorecards, name):
    assert scorecards[name].record.score == 0
    assert "may have worked on the student's machine" in scorecards[name].review[0]


def test_an_ordinary_error_does_not(scorecards):
    assert (scorecards["wrong"].score, scorecards["wrong"].review) == (0, [])
