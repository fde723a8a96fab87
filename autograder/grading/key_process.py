"""A trusted process that works the answer key through for one student after another.

The key changes the working folder and captures what is printed, which a thread cannot do for
itself alone. No student's code runs here, and only an id and plain numbers are sent.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Mapping
from typing import Any

import cloudpickle

from autograder.checks.key_script import AnswerKey
from autograder.checks.working import Working
from autograder.errors import CourseError

_SECONDS_TO_START = 120


class KeyProcess:
    """It starts when it is first asked, and ends with this object."""

    def __init__(self, key: AnswerKey, seconds: float) -> None:
        self._key, self._seconds = key, seconds
        self._process: subprocess.Popen[bytes] | None = None

    def work(self, notebook: str, my_id: str, theirs: Mapping[str, Any] | None = None) -> Working:
        """As `AnswerKey.work`. If the key hangs or crashes, that is among the errors."""
        seconds = self._seconds + (0 if self._process else _SECONDS_TO_START)
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        alarm = threading.Timer(seconds, process.kill)
        alarm.start()
        try:
            pickle.dump((notebook, my_id, theirs), process.stdin)
            process.stdin.flush()
            working: Working = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self._process = None
            _end(process)
            return Working(errors=["it crashes, or runs out of time"])
        finally:
            alarm.cancel()
        return working

    def _start(self) -> subprocess.Popen[bytes]:
        code = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import main; main()"
        with tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                [sys.executable, "-c", code],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=os.environ | {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # Ctrl-C is the grader's to handle.
            )
            weakref.finalize(self, _end, process)
            assert process.stdin and process.stdout
            with contextlib.suppress(OSError):
                pickle.dump(self._key, process.stdin)
                process.stdin.flush()
            if not process.stdout.read(1):
                errors.seek(0)
                cause = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise CourseError(f"The process for the answer key could not start. {cause}")
        return process


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with contextlib.suppress(OSError):
        process.communicate()


def main() -> None:
    """Answer requests until the grader closes the pipe."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    unused = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1):  # so that no library of the key's can touch the pipes
        os.dup2(unused, standard)
    key: AnswerKey = pickle.load(requests)
    replies.write(b"!")
    with contextlib.suppress(EOFError), open(replies.fileno(), "wb", closefd=False) as buffered:
        while True:
            cloudpickle.dump(key.work(*pickle.load(requests)), buffered)  # A goal holds a function.
            buffered.flush()
