"""A figure, judged by its data, its labels and its scales."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..comparing import close, close_numbers
from ..values import Array, Labelled, Value
from .drawing import BARS, LINE, POINTS, Mark, figures_of, marks_of, panels_of, words_of
from .function import Kind

_DATA, _LABELS, _SCALES = range(3)
_WEIGHTS = (0.6, 0.2, 0.2)
_VISIBLE_GAP = 0.01  # of a curve's height, between two drawings of it through different points
_LEAST_OVERLAP = 0.8  # of a curve's width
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
        and (sort not in (LINE, POINTS, BARS) or data.shape[1:] == (2,))
    ]


def _scale_fault(drawn: str, wanted: str) -> str:
    scales = zip("xy", [*drawn.split(), "", ""], wanted.split(), strict=False)
    return " ".join(
        f"The {axis} axis should have a {right} scale."
        for axis, given, right in scales
        if given != right
    )


def _data_fault(drawn: list[Mark], wanted: list[Mark], rtol: float, atol: float) -> str:
    missing = [mark for mark in wanted if not _is_shown(mark, drawn, rtol, atol)]
    if not missing:
        return ""
    turned = [(sort, data[:, ::-1]) for sort, data in drawn if sort in (LINE, POINTS, BARS)]
    if all(_is_shown(mark, turned, rtol, atol) for mark in missing):
        return "The x and y values have changed places."
    sort = missing[0][0]
    what = f"The {sort} are" if sort in (POINTS, BARS) else f"One {sort} is"
    rest = " The rest is right." if len(missing) == 1 < len(wanted) else ""
    return f"{what} missing, or not where the data put {'them' if 'are' in what else 'it'}.{rest}"


def _is_shown(mark: Mark, drawn: list[Mark], rtol: float, atol: float) -> bool:
    sort, wanted = mark
    if sort not in (LINE, POINTS, BARS):
        return any(other == sort and close(data, wanted, rtol, atol) for other, data in drawn)
    series = [data for other, data in drawn if other in (LINE, POINTS, BARS)]
    if sort == BARS:  # A bar of no height cannot be seen.
        wanted, *series = (data[data[:, 1] != 0] for data in (wanted, *series))
    if _are_covered(wanted, series, rtol, atol):
        return True
    lines = [data for other, data in drawn if other == LINE]
    return sort == LINE and any(_is_same_curve(data, wanted, rtol, atol) for data in lines)


def _are_covered(wanted: Array, series: list[Array], rtol: float, atol: float) -> bool:
    """Whether the series that hold none but wanted points together hold them all."""
    from_left = np.unique(wanted, axis=0)
    covered = np.zeros(len(from_left), bool)
    for data in series:
        points, found = np.unique(data, axis=0), np.zeros(len(from_left), bool)
        if points.shape == from_left.shape and close(points, from_left, rtol, atol):
            return True
        for point in points:
            slack = 2 * (atol + rtol * abs(point[0]))
            start = np.searchsorted(from_left[:, 0], point[0] - slack, side="left")
            stop = np.searchsorted(from_left[:, 0], point[0] + slack, side="right")
            matches = close_numbers(point, from_left[start:stop], rtol, atol).all(axis=1)
            if not matches.any():
                break
            found[start:stop] |= matches
        else:
            covered |= found
    return bool(covered.all())


def _is_same_curve(drawn: Array, wanted: Array, rtol: float, atol: float) -> bool:
    """Whether two lines that pass through different points look the same."""
    (x, y), (right_x, right_y) = (line[np.argsort(line[:, 0])].T for line in (drawn, wanted))
    if close(x, right_x, rtol, atol):  # Then nothing excuses a difference.
        return False
    low, high = max(x[0], right_x[0]), min(x[-1], right_x[-1])
    if high - low < _LEAST_OVERLAP * np.ptp(right_x):
        return False
    places = np.concatenate([x, right_x])
    places = places[(low <= places) & (places <= high)]
    gaps = np.abs(np.interp(places, x, y) - np.interp(places, right_x, right_y))
    return bool((gaps <= _VISIBLE_GAP * np.ptp(right_y)).all())
