"""A figure, judged by its data, its labels and its scales."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..values.plain import Labelled, Value
from .drawing import BARS, EDGE, POINTS, SERIES, Mark, figures_of, marks_of, panels_of, words_of
from .function import PACKAGING_CREDIT, SLIP_CREDIT, Kind, NearMiss
from .plotted_data import is_rescaled, missing_from, raised, turned

_DATA, _LABELS, _SCALES = range(3)
_WEIGHTS = (0.6, 0.2, 0.2)
_PLACES = {
    "x": "label on the x axis",
    "y": "label on the y axis",
    "title": "title",
    "legend": "legend",
}

Words = str | Sequence[str]


@dataclass(frozen=True)
class Plot(Kind):
    """A function that draws, or a variable that holds a figure.

    It must show every mark of the reference, and may show more. It needs axis labels and a legend
    where the reference has them. A label that is named here must hold one of the given words.
    """

    x: Words = ()
    y: Words = ()
    title: Words = ()
    legend: Words = ()

    parts = ("data", "labels", "scales")
    is_numeric = False

    def read(self, answer: Any, arguments: Sequence[Any]) -> Value:
        panels = panels_of(figures_of(answer, arguments))
        if not panels:
            return "nothing drawn"
        data: list[Value] = [marks_of(axes) for axes in panels]
        labels: list[Value] = [words_of(axes) for axes in panels]
        return [data, labels, [f"{axes.get_xscale()} {axes.get_yscale()}" for axes in panels]]

    def agrees(self, part: int, actual: Value, expected: Value, rtol: float, atol: float) -> bool:
        return not self._fault(part, actual, expected, rtol, atol)

    def earned(self, shares: Sequence[float]) -> float:
        """Labels and scales count only on the right data, or empty axes would earn them."""
        lost = sum(weight * (1 - share) for weight, share in zip(_WEIGHTS, shares, strict=True))
        return 1 - lost if shares[_DATA] else 0

    def form_fault(self, actual: Value, expected: Value) -> str:
        is_figure = isinstance(actual, list) and len(actual) == len(self.parts)
        return "" if is_figure else "It gives no Matplotlib figure with anything drawn on it."

    def explain(self, actual: Value, expected: Value, rtol: float, atol: float) -> str:
        if fault := self.form_fault(actual, expected):
            return fault
        assert isinstance(actual, list) and isinstance(expected, list)
        faults = [
            self._fault(part, actual[part], expected[part], rtol, atol)
            for part in (_DATA, _LABELS, _SCALES)
        ]
        faults[_DATA] = faults[_DATA] or "The data are right."
        return " ".join(dict.fromkeys(filter(None, faults)))

    def near_miss(
        self, actual: Value, expected: Value, rtol: float, atol: float
    ) -> NearMiss | None:
        """One slip in the data, the same in each panel that is wrong."""
        if self.form_fault(actual, expected):
            return None
        assert isinstance(actual, list) and isinstance(expected, list)
        parts = [actual[_DATA], expected[_DATA], actual[_SCALES], expected[_SCALES]]
        panels = [part if isinstance(part, list) else [] for part in parts]
        if len(set(map(len, panels))) > 1:
            return None
        found = set()
        for drawn, wanted, scales, right_scales in zip(*panels, strict=True):
            if _data_fault(_marks(drawn), _marks(wanted), rtol, atol):
                pairs = zip([*str(scales).split(), "", ""], str(right_scales).split(), strict=False)
                logs = [pair == ("linear", "log") for pair in pairs]
                found.add(_slip_in(_marks(drawn), _marks(wanted), logs, rtol, atol))
        if len(found) != 1 or (slip := found.pop()) is None:
            return None
        return NearMiss(*slip, mended=[expected[_DATA], *actual[_LABELS:]])

    def _fault(self, part: int, actual: Value, expected: Value, rtol: float, atol: float) -> str:
        if not isinstance(actual, list) or not isinstance(expected, list):
            return "Nothing is drawn."
        if len(actual) != len(expected):
            return f"It draws on too {'few' if len(actual) < len(expected) else 'many'} axes."
        for number, (drawn, wanted) in enumerate(zip(actual, expected, strict=True), start=1):
            if part == _DATA:
                fault = _data_fault(_marks(drawn), _marks(wanted), rtol, atol)
            elif part == _LABELS:
                fault = self._label_fault(_texts(drawn), _texts(wanted))
            else:
                fault = _scale_fault(str(drawn), str(wanted))
            if fault:
                return f"Panel {number}: {fault}" if len(expected) > 1 else fault
        return ""

    def _label_fault(self, drawn: dict[str, str], wanted: dict[str, str]) -> str:
        faults = []
        for place, noun in _PLACES.items():
            words = getattr(self, place)
            words = [words] if isinstance(words, str) else words
            text = drawn.get(place, "").casefold()
            is_needed = bool(words or (wanted.get(place) and place != "title"))
            if is_needed and not text:
                faults.append(f"It has no {noun}.")
            elif words and not any(word.casefold() in text for word in words):
                faults.append(f'The {noun} does not mention "{words[0]}".')
        return " ".join(faults)


def _texts(panel: Value) -> dict[str, str]:
    if not isinstance(panel, Labelled):
        return {}
    pairs = zip(panel.labels, panel.items, strict=False)
    return {place: text for place, text in pairs if isinstance(text, str)}


def _marks(panel: Value) -> list[Mark]:
    """The marks that are well formed: the student's process could have sent anything."""
    if not isinstance(panel, Labelled):
        return []
    return [
        (sort, data)
        for sort, data in zip(panel.labels, panel.items, strict=False)
        if isinstance(data, np.ndarray)
        and data.size
        and (sort not in SERIES or data.shape[1:] == (2,))
    ]


def _scale_fault(drawn: str, wanted: str) -> str:
    scales = zip("xy", [*drawn.split(), "", ""], wanted.split(), strict=False)
    return " ".join(
        f"The {axis} axis should have a {right} scale."
        for axis, given, right in scales
        if given != right
    )


def _data_fault(drawn: list[Mark], wanted: list[Mark], rtol: float, atol: float) -> str:
    missing = missing_from(drawn, wanted, rtol, atol)
    if not missing:
        return ""
    sort = missing[0][0]
    count = sum(other == sort for other, _ in missing)
    if sort in (POINTS, BARS):
        return f"The {sort} are missing, or not where the data put them."
    if sort == EDGE:
        return "The band is missing, or its edges are not where the data put them."
    if count > 1:
        return f"{count} {sort}s are missing, or not where the data put them."
    return f"One {sort} is missing, or not where the data put it."


def _slip_in(
    drawn: list[Mark], wanted: list[Mark], logs: list[bool], rtol: float, atol: float
) -> tuple[str, str, float] | None:
    """The name, text and credit of what spoils a panel. `logs` are the axes left linear."""
    missing = missing_from(drawn, wanted, rtol, atol)
    if not missing:
        return None
    if not missing_from(turned(drawn), missing, rtol, atol):
        return "axes exchanged", "The x and y values have changed places.", SLIP_CREDIT
    for base in (10, np.e) if any(logs) else ():
        if not missing_from(raised(drawn, base, logs), missing, rtol, atol):
            text = "It draws the logarithms of the values. Draw the values themselves."
            return "logs for a log axis", text, PACKAGING_CREDIT
    # One right curve must not pass for another that is parallel to it.
    spare = missing_from(wanted, drawn, rtol, atol)
    for shifted, change in ((False, "factor"), (True, "shift")):
        if all(is_rescaled(mark, spare, rtol, atol, shifted=shifted) for mark in missing):
            text = f"Some of the heights are off by a constant {change}."
            return f"constant {change}", text, SLIP_CREDIT
    # A straight line for reference is too easily drawn to earn anything.
    needed, lacking = (sum(sort in SERIES for sort, _ in marks) for marks in (wanted, missing))
    if lacking == needed:
        return None
    return "", _data_fault(drawn, wanted, rtol, atol), min(SLIP_CREDIT, 1 - lacking / needed)
