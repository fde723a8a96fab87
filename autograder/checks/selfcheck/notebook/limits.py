"""Keeping an endless loop from hanging the notebook, or from flooding it."""

import _thread
import io
import threading

from .nearby_files import packed_text

SECONDS_FILE = "seconds.txt"
_CHARACTERS_KEPT = 4000


def cell_seconds() -> float:
    """The time that the grader allows a cell."""
    return float(packed_text(SECONDS_FILE))


class TimeLimit:
    """Interrupts the running code after some seconds, as the stop button would.

    With a `notice`, it only prints that. A thread does it, since Windows has no alarm signal.
    """

    def __init__(self, seconds: float, notice: str = "") -> None:
        self.seconds = seconds
        self._notice = notice
        self.expired = False
        self._stopped = threading.Event()

    def start(self) -> None:
        """Begin to count. Only the main thread can be interrupted, so any other has no limit."""
        if threading.current_thread() is threading.main_thread():
            threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        """Call off the interruption."""
        self._stopped.set()

    def _watch(self) -> None:
        wait = self.seconds
        while not self._stopped.wait(wait):
            if self._notice:
                print(self._notice, flush=True)
                return
            self.expired = True
            _thread.interrupt_main()
            wait = 1  # A bare `except:` in the loop may swallow the first interruption.


class Printed(io.StringIO):
    """Keeps the beginning of what an answer prints."""

    def write(self, text: str) -> int:
        room = _CHARACTERS_KEPT - self.tell()
        if room > 0:
            super().write(text[:room])
            if len(text) >= room:
                super().write("\n... and more, which is not shown.\n")
        return len(text)
