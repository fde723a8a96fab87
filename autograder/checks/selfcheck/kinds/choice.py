"""A choice of one, or of several, from a list."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..values.arguments import Call
from ..values.plain import MAX_ITEMS, Value, cells, label_of
from .function import Kind


@dataclass(frozen=True)
class MultipleChoice(Kind):
    """`"b"`, `"B"`, `"(b)"` and `["b"]` are the same choice, as are `"a, c"` and `{"c", "a"}`.

    Letter case and brackets count only where they tell two of the `choices` apart.
    """

    choices: Sequence[Any]
    several: bool = False

    is_numeric = False
    when_none = "It is `None`. Assign your choice to it."

    def read(self, answer: Any, arguments: Call) -> Value:
        if answer is None:
            return None
        entries = [answer]
        if _is_checklist(answer):
            entries = [option for option, is_ticked in answer.items() if is_ticked]
        elif is_collection(answer):
            entries = list(answer)
        chosen: set[str] = set()
        for entry in entries[:MAX_ITEMS]:
            chosen.update(self._meant_by(pick) for pick in self._picks_in(entry))
        return list[Value](sorted(chosen))

    def _picks_in(self, entry: Any) -> list[Any]:
        """Text that is no choice by itself may list several."""
        if not isinstance(entry, str) or self._meant_by(entry) in self._labels:
            return [entry]
        picks = [word for word in re.split(r",|;|\band\b", entry) if word.strip()]
        if all(len(_bare(label)) == 1 for label in self._labels):
            return list("".join(_bare(word) for pick in picks for word in pick.split()))
        return picks

    @property
    def _labels(self) -> list[str]:
        return [label_of(choice) for choice in self.choices]

    def _meant_by(self, pick: Any) -> str:
        """The one choice that a pick spells, by the strictest reading that finds any."""
        text = label_of(pick)
        for spelling in (str.strip, _bare, lambda label: _bare(label).casefold()):
            fitting = [label for label in self._labels if spelling(label) == spelling(text)]
            if len(fitting) == 1:
                return fitting[0]
        return text

    def partial_credit(self, actual: Value, expected: Value) -> float:
        """The share of the right options that are chosen, less that of the wrong ones."""
        if not self.several or self.form_fault(actual, expected):
            return 0
        chosen, right = set(cells(actual)), set(cells(expected))
        wrong = set(self._labels) - right
        found = len(chosen & right) / max(1, len(right))
        return max(0, found - len(chosen & wrong) / max(1, len(wrong)))

    def form_fault(self, actual: Value, expected: Value) -> str:
        offered = ", ".join(f"`{choice!r}`" for choice in self.choices)
        is_offered = isinstance(actual, list) and all(
            isinstance(pick, str) and pick in self._labels for pick in actual
        )
        if self.several:
            return "" if is_offered else f"It must be a list of any of {offered}."
        is_single = isinstance(actual, list) and len(actual) == 1
        return "" if is_offered and is_single else f"It must be exactly one of {offered}."

    def explain(self, actual: Value, expected: Value, rtol: float, atol: float) -> str:
        if not self.partial_credit(actual, expected):  # A blank must not be told the answer.
            return self.form_fault(actual, expected) or "This is not the right choice."
        misjudged = set(cells(actual)) ^ set(cells(expected))
        listed = ", ".join(f"`{label}`" for label in self._labels if label in misjudged)
        return f"It is wrong about {listed}, and right about the other options."


def is_collection(thing: Any) -> bool:
    """Whether it stands for any number of choices, and not for one."""
    if isinstance(thing, np.ndarray):
        return thing.ndim > 0
    return isinstance(thing, Collection) and not isinstance(thing, str)


def _is_checklist(thing: Any) -> bool:
    """Whether it says yes or no to each option, as `{"a": True, "b": False}` does."""
    if not isinstance(thing, Mapping):
        return False
    return all(isinstance(tick, int | np.bool_) and tick in (0, 1) for tick in thing.values())


def _bare(label: str) -> str:
    return label.strip().lstrip("(").rstrip(").")
