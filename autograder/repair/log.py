"""What the repair tells the TA and the student."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.repair.aligned import Doubt


@dataclass
class Log:
    """The notes and doubts of one repair."""

    notebook: str | None = None
    doubts: list[Doubt] = field(default_factory=list)
    _notes: dict[str, list[str]] = field(default_factory=dict)

    @property
    def repairs(self) -> list[str]:
        """The notes, as sentences."""
        notes = self._notes.items()
        return [note.format(listing(names)) if names else note for note, names in notes]

    def repair(self, note: str, *names: str) -> None:
        """The names of all repairs with the same note are listed together, in place of its {}."""
        self._notes.setdefault(note, []).extend(names)

    def extend(self, other: "Log") -> None:
        """Add another log's notes and doubts, which share no note with these."""
        self._notes |= other._notes
        self.doubts += other.doubts

    def doubt(self, cause: str, grade_ids: Iterable[str] = ()) -> None:
        """Send the submission to review, whatever it scores."""
        self.doubts.append(Doubt(cause, self.notebook, tests=frozenset(grade_ids) or None))

    def guess(self, cause: str, tests: Iterable[str] = ()) -> None:
        """A doubt that full marks would settle: on these tests, or else on all."""
        named = frozenset(tests) or None
        self.doubts.append(Doubt(cause, self.notebook, unless_full_marks=True, tests=named))


def listing(names: Iterable[str], most: int = 4) -> str:
    """Name a few things in a sentence, however many and long they are.

    >>> listing("abcdef")
    '`a`, `b`, `c`, `d` and 2 more'
    """
    unique = list(dict.fromkeys(names))
    shown = [f"`{name if len(name) <= 80 else '...' + name[-77:]}`" for name in unique[:most]]
    if len(unique) > most:
        shown.append(f"{len(unique) - most} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
