"""Telling which template a notebook was made from, if any, without aligning it."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.checks.selfcheck.scopes import plainly_bound
from autograder.notebooks.cells import Cell, Template
from autograder.notebooks.reading import Notebook
from autograder.repair.asks import asks_of
from autograder.repair.working_copy import lines_of


@dataclass(frozen=True)
class Resemblance:
    """How alike a notebook and a template are. Ids do not count, as every week has a `q1`."""

    text: float  # the share of the template's given text that the notebook has
    names: float | None  # the share of the names asked for that it defines; None if there are none
    foreign: bool  # it has locked cells that the template lacks

    @property
    def strength(self) -> float:
        """A number by which to rank templates for one notebook."""
        return self.text + (self.names or 0)

    @property
    def is_close(self) -> bool:
        """Whether it has at least half of the template's given text."""
        return self.text >= 0.5

    @property
    def is_unrelated(self) -> bool:
        """Whether it is safe to say that the notebook is for something else."""
        if self.names is None:
            return not self.is_close and (self.foreign or self.text == 0)
        # Half of a short notebook can be the header and imports that every week shares.
        return not self.names and self.text < (0.8 if self.foreign else 0.5)


def resemblance(notebook: Notebook, template: Template) -> Resemblance:
    """How much of the template the notebook has."""
    given = _lines(tuple(cell.source for cell in template.released if not cell.is_answer))
    text = "\n".join(cell.source for cell in notebook.cells)
    lines = lines_of(text)
    share = sum(map(len, given & lines)) / sum(map(len, given)) if given else 1.0
    asked = {name for ask in asks_of(template).values() for name in ask.names}
    names = len(asked & plainly_bound(text)) / len(asked) if asked else None
    return Resemblance(share, names, share < 1 and _has_foreign_cells(notebook.cells, given))


@functools.lru_cache(maxsize=64)
def _lines(sources: tuple[str, ...]) -> frozenset[str]:
    return frozenset(lines_of("\n".join(sources)))


def _has_foreign_cells(cells: Sequence[Cell], given: frozenset[str]) -> bool:
    locked = (cell for cell in cells if cell.is_locked)
    return any(lines_of(cell.source) - given for cell in locked)
