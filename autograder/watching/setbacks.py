"""What could not be done just now: say why once, and try again less and less often."""

import time
from collections.abc import Callable
from typing import NamedTuple

from autograder.tracebacks import explain_error


class _Setback(NamedTuple):
    since: float
    retry_at: float
    cause: str


class Setbacks:
    """Things that wait, by name. Each waits a quarter as long as it has been failing."""

    def __init__(self, tell: Callable[[str], None], least: float, most: float) -> None:
        self._tell, self._least, self._most = tell, least, most
        self._by_name: dict[str, _Setback] = {}

    def holds(self, name: str) -> bool:
        """Whether it is too soon to try this again."""
        return name in self._by_name and time.monotonic() < self._by_name[name].retry_at

    def note(self, name: str, error: BaseException | None = None, subject: str = "") -> None:
        """Put it off. A cause that holds up a whole class is told only for the first."""
        cause = explain_error(error) if error else ""
        if cause and all(cause != other.cause for other in self._by_name.values()):
            self._tell(f"{subject or name} waits until this is mended: {cause}")
        now = time.monotonic()
        since = self._by_name[name].since if name in self._by_name else now
        delay = min(max((now - since) / 4, self._least), self._most)
        self._by_name[name] = _Setback(since, now + delay, cause)

    def clear(self, name: str) -> None:
        """It has worked, so a later failure is news."""
        self._by_name.pop(name, None)
