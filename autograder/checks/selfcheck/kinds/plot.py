"""A figure, judged by its data, its labels and its scales."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..values.arguments import Call
from ..values.plain import Value, has_too_many_items
from .figures.bar_order import are_in_order, have_an_order
from .figures.captions import are_exchanged, caption_faults
from .figures.pairing import Pair, paired
from .figures.panel import POINTS, STRAIGHT, Panel, as_value, panels_in
from .figures.redrawing import FIGURE_SLIPS
from .figures.showing import shown_figures
from .function import SLIP_CREDIT, Kind, NearMiss

_DATA, _LABELS, _SCALES = range(3)
_WEIGHTS = (0.6, 0.2, 0.2)
_TOO_MUCH = "too much drawn"

Words = str | Sequence[str]


@dataclass(frozen=True)
class Plot(Kind):
    """A function that draws, or a variable that holds a figure.

    It must show all that the reference shows, and may show more. It needs axis labels and a legend
    where the reference has them. A label that is named here must hold one of the given words.
    """

    x: Words = ()
    y: Words = ()
    title: Words = ()
    legend: Words = ()
    ordered: bool = False  # whether the order of named bars counts; `judge` sets it

    parts = ("data", "labels", "scales")
    is_numeric = False
    rtol = 1e-3  # A smaller difference cannot be seen.

    def read(self, answer: Any, arguments: Call) -> Value:
        figures = shown_figures(answer, arguments)
        return self._value_of([panel for panels in figures.values() for panel in panels])

    def has_bars_to_order(self, figure: Value) -> bool:
        """Whether its named bars could stand in another order."""
        return have_an_order(self._panels(figure))

    def given_bar_names(self, figure: Value) -> list[str]:
        """The names along its x axes that the input supplied."""
        panels = self._panels(figure)
        return [name for panel in panels for name in panel.x.names if name in panel.given_names]

    def with_a_part_removed(self, figure: Value) -> dict[str, Value]:
        """For the audit: the figure without each trace in turn, by a description of that trace."""
        panels, lesser = self._panels(figure), {}
        for index, panel in enumerate(panels):
            where = f" in panel {index + 1}" if len(panels) > 1 else ""
            for description, rest in panel.without_each_trace():
                changed = [*panels[:index], rest, *panels[index + 1 :]]
                lesser[description + where] = self._value_of(changed)
        return lesser

    def agrees(self, part: int, actual: Value, expected: Value, rtol: float, atol: float) -> bool:
        return not self._fault(part, actual, expected, rtol, atol)

    def earned(self, shares: Sequence[float]) -> float:
        """Labels and scales count only on the right data, or empty axes would earn them."""
        lost = sum(weight * (1 - share) for weight, share in zip(_WEIGHTS, shares, strict=True))
        return 1 - lost if shares[_DATA] else 0

    def form_fault(self, actual: Value, expected: Value) -> str:
        for panel in self._panels(expected):
            if panel.unread:
                return (
                    f"The figure holds {panel.unread[0]}, which cannot be compared. "
                    "Leave that out of the reference, or mark the question by hand."
                )
        if isinstance(actual, str) and actual == _TOO_MUCH:
            return "It draws too many separate lines or panels to compare."
        if not self._panels(actual):
            return "It gives no Matplotlib figure with anything drawn on it."
        return ""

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
        """One slip in the data, the same in each wrong panel, or else the share that is right."""
        figure = self._panels(actual)
        if not figure:
            return None
        assert isinstance(actual, list) and isinstance(expected, list)
        pairs = paired(actual[_DATA], expected[_DATA], rtol, atol)
        if not any(map(_data_fault, pairs)):
            return None
        for slip in FIGURE_SLIPS:
            mended = [slip.mended(p, figure) if _data_fault(p) else p.drawn for p in pairs]
            if not all(mended):
                continue
            redrawn: Value = [as_value(panel) for panel in mended if panel]
            parts = [expected[_DATA]]
            # A label or a scale that went wrong with the slip is not charged a second time.
            for part in (_LABELS, _SCALES):
                is_mended = self.agrees(part, redrawn, expected[part], rtol, atol)
                parts.append(redrawn if is_mended else actual[part])
            return NearMiss(slip.name, slip.text, slip.credit, parts)
        if share := _share_shown(pairs):
            text = self._fault(_DATA, actual[_DATA], expected[_DATA], rtol, atol)
            return NearMiss("", text, min(SLIP_CREDIT, share), [expected[_DATA], *actual[_LABELS:]])
        return None

    def _value_of(self, panels: list[Panel]) -> Value:
        """Each part holds all the panels, since labels and scales pair up by their panel's data."""
        if not panels:
            return "nothing drawn"
        parts: Value = [[as_value(panel) for panel in panels]] * len(self.parts)
        return _TOO_MUCH if has_too_many_items(parts) else parts

    def _panels(self, figure: Value) -> list[Panel]:
        is_figure = isinstance(figure, list) and len(figure) == len(self.parts)
        return panels_in(figure[_DATA]) if is_figure else []  # type: ignore[index]

    def _fault(self, part: int, actual: Value, expected: Value, rtol: float, atol: float) -> str:
        pairs = paired(actual, expected, rtol, atol)
        if not pairs:
            return "Nothing is drawn."
        check = (_data_fault, self._label_fault, _scale_fault)[part]
        for number, pair in enumerate(pairs, start=1):
            if fault := check(pair):
                return f"Panel {number}: {fault}" if len(pairs) > 1 else fault
        is_order_judged = part == _LABELS and self.ordered and not any(map(_data_fault, pairs))
        if is_order_judged and not are_in_order(panels_in(actual), panels_in(expected)):
            return "The bars are not in the order that was asked for."
        if part == _LABELS and len(pairs) > 1 and not any(map(_data_fault, pairs)):
            titles = [pair.drawn.title for pair in pairs]
            if are_exchanged(titles, [pair.reference.panel.title for pair in pairs]):
                return "A title stands over the wrong panel."
        return ""

    def _label_fault(self, pair: Pair) -> str:
        asked = {}
        for place in ("x", "y", "title", "legend"):
            words = getattr(self, place)
            asked[place] = [words] if isinstance(words, str) else words
        return " ".join(caption_faults(pair, asked))


def _data_fault(pair: Pair) -> str:
    if pair.is_shared:
        return "It draws on too few axes."
    if not pair.missing:
        return ""
    sort = pair.missing[0].sort
    count = sum(trace.sort == sort for trace in pair.missing)
    if count == 1:
        return f"One {sort} is missing, or not where the data put it."
    first, of, rest = sort.partition(" of ")
    return f"{count} {first}s{of}{rest} are missing, or not where the data put them."


def _scale_fault(pair: Pair) -> str:
    faults = []
    for side in "xy":
        right = getattr(pair.reference.panel, side).scale
        if getattr(pair.drawn, side).scale != right:
            faults.append(f"The {side} axis should have a {right} scale.")
    return " ".join(faults)


def _share_shown(pairs: list[Pair]) -> float:
    """Each sort of trace counts alike. A mere guide line is too easily drawn to count."""
    by_sort: dict[str, list[bool]] = {}
    for pair in pairs:
        for trace, found in pair.shown.items():
            if trace.sort != STRAIGHT and (
                len(trace.data) > 2 or trace.sort == POINTS or not found
            ):
                by_sort.setdefault(trace.sort, []).append(bool(found))
    shares = [sum(each) / len(each) for each in by_sort.values()]
    return sum(shares) / len(shares) if shares else 0
