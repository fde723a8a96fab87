"""A choice of one, or of several, from a list."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..values.plain import MAX_ITEMS, Value, label_of
from .function import Kind


@dataclass(frozen=True)
class MultipleChoice(Kind):
    """`"b"`, `"B"`, `"(b)"` and `["b"]` are the same choice, as are `"a, c"` and `{"c", "a"}`."""

    choices: Sequence[Any]
    several: bool = False

    is_numeric = False
    when_none = "It is `None`. Assign your choice to it."

    def read(self, answer: Any, arguments: Sequence[Any]) -> Value:
        if answer is None:
            return None
        picks = [answer]
        if isinstance(answer, str) and _spelling(answer) not in self._spellings:
            picks = [word for word in re.split(r",|;|\band\b", answer) if word.strip()]
            if all(len(choice) == 1 for choice in self._spellings):
                letters = "".join(_spelling(word) for pick in picks for word in pick.split())
                picks = list(letters)
        elif is_collection(answer):
            picks = list(answer)[:MAX_ITEMS]
        return list[Value](sorted({_spelling(pick) for pick in picks}))

    @property
    def _spellings(self) -> list[str]:
        return [_spelling(choice) for choice in self.choices]

    def form_fault(self, actual: Value, expected: Value) -> str:
        offered = ", ".join(f"`{choice!r}`" for choice in self.choices)
        is_offered = isinstance(actual, list) and all(
            isinstance(pick, str) and pick in self._spellings for pick in actual
        )
        if self.several:
            return "" if is_offered else f"It must be a list of any of {offered}."
        is_single = isinstance(actual, list) and len(actual) == 1
        return "" if is_offered and is_single else f"It must be exactly one of {offered}."

    def explain(self, actual: Value, expected: Value, rtol: float, atol: float) -> str:
        return self.form_fault(actual, expected) or "This is not the right choice."


def is_collection(thing: Any) -> bool:
    """Whether it stands for any number of choices, and not for one."""
    if isinstance(thing, np.ndarray):
        return thing.ndim > 0
    return isinstance(thing, Collection) and not isinstance(thing, str)


def _spelling(choice: Any) -> str:
    return label_of(choice).strip().casefold().lstrip("(").rstrip(").")
