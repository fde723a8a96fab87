"""What a figure shows, in the same terms whichever commands drew it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...values.plain import Array, Value, plain

# The sorts of trace, each with what a row of its data holds.
LINE = "line"  # x, y
EDGE = "edge of a band"  # x, y
POINTS = "set of points"  # x, y
MARKERS = "markers on a line"  # x, y. They may stand for points, but are never asked for.
SHADED_POINTS = "set of points coloured by value"  # x, y, value
BARS = "set of bars"  # x, height, top of its stack (NaN if bars hide each other)
BOXES = "set of boxes"  # x, whisker, quartile, median, quartile, whisker
STRAIGHT = "straight line"  # x, y, x, y of upright or level lines (NaN where they have no end)
ERROR_BARS = "set of error bars"  # x, y, x, y
BOUNDARY = "contour"  # x, y, x, y of each short piece
IMAGE = "image"  # a row of the matrix
SURFACE = "shaded surface"  # y, then values. The first row holds each column's x.

AXIS_OF_COLUMN = {
    **dict.fromkeys([LINE, EDGE, POINTS, MARKERS], "xy"),
    **dict.fromkeys([STRAIGHT, ERROR_BARS, BOUNDARY], "xyxy"),
    SHADED_POINTS: "xy-",
    BARS: "xyy",
    BOXES: "xyyyyy",
}


@dataclass(frozen=True, eq=False)
class Trace:
    """One thing that is drawn."""

    sort: str
    data: Array
    name: str = ""  # what the legend calls it
    look: tuple[str, str] = ("", "")  # colour and style, by which the name is found; not sent

    @property
    def rows(self) -> Array:
        """Its data, as far as they can be seen: a bar of no height cannot."""
        return self.data[self.data[:, 1] != 0] if self.sort == BARS else self.data

    def columns(self, axis: str) -> list[int]:
        """The columns of its data that are measured along the "x" or the "y" axis."""
        return [n for n, each in enumerate(AXIS_OF_COLUMN.get(self.sort, "")) if each == axis]

    def moved(self, axis: str, move: Any) -> "Trace":
        """The trace with a function applied to its coordinates along one axis."""
        data, columns = self.data.copy(), self.columns(axis)
        if columns:
            with np.errstate(all="ignore"):
                data[:, columns] = move(data[:, columns])
        return replace(self, data=data)

    def turned(self) -> "Trace":
        """The trace with x and y exchanged. Bars and boxes are always read as upright."""
        if self.sort == IMAGE:
            return replace(self, data=self.data.swapaxes(0, 1))
        across, up = self.columns("x"), self.columns("y")
        data = self.data.copy()
        if self.sort not in (BARS, BOXES):
            data[:, across + up] = data[:, up + across]
        return replace(self, data=data)


@dataclass(frozen=True, eq=False)
class Axis:
    """One side of a panel."""

    label: str
    scale: str
    names: list[str] = field(default_factory=list)  # of the categories at 0, 1, 2 and so on


@dataclass(frozen=True, eq=False)
class Panel:
    """One pair of axes."""

    x: Axis
    y: Axis
    traces: list[Trace]
    title: str
    legend: str
    notes: list[str]  # text inside the panel
    note_places: Array  # as shares of its width and height
    given_names: list[str]  # those in the legend or at a tick that the input supplied
    unread: list[str]  # what else is drawn on it
    x_runs: str = "right"  # as it is seen: "right", "left", or "upright" if bars lie on their side

    def turned(self) -> "Panel":
        """The panel with x and y exchanged."""
        traces = [trace.turned() for trace in self.traces]
        return replace(
            self, x=self.y, y=self.x, traces=traces, note_places=self.note_places[:, ::-1]
        )

    def without_each_trace(self) -> Iterator[tuple[str, "Panel"]]:
        """Each sort's last trace, named, with the panel that is left without it.

        Contours go together, since one boundary is often drawn as several that coincide.
        """
        last = {trace.sort: trace for trace in self.traces if trace.rows.size}
        for sort, trace in last.items():
            if sort == BOUNDARY:
                left = [each for each in self.traces if each.sort != BOUNDARY]
                yield "its contours", replace(self, traces=left)
            elif sort != MARKERS:
                left = [each for each in self.traces if each is not trace]
                yield f"its last {sort}", replace(self, traces=left)


def floats(values: Any) -> Array:
    """Numbers of any type, with NaN for those that are masked."""
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)


def finite_rows(points: Any, width: int = 2) -> Array:
    """The rows that Matplotlib can draw."""
    rows = floats(points).reshape(-1, width)
    return rows[np.isfinite(rows).all(axis=1)]


def as_value(panel: Panel) -> Value:
    """A panel as plain values, which can leave the student's process."""
    x, y, traces = panel.x, panel.y, panel.traces
    texts = [
        [x.label, x.scale, y.label, y.scale, panel.title, panel.legend, panel.x_runs],
        *(x.names, y.names, panel.notes, panel.given_names, panel.unread),
        *([trace.sort for trace in traces], [trace.name for trace in traces]),
    ]
    words: list[Value] = [[plain(text) for text in each] for each in texts]
    return [words, plain(panel.note_places.ravel()), [plain(trace.data) for trace in traces]]


def panels_in(value: Value) -> list[Panel]:
    """The reverse of `as_value`. Anything else that a student's process sends is no panels."""
    try:
        return [_panel_in(each) for each in value] if isinstance(value, list) else []
    except (TypeError, ValueError, AttributeError):
        return []


def _panel_in(value: Any) -> Panel:
    words, places, arrays = value
    if not all(isinstance(text, str) for texts in words for text in texts):
        raise TypeError("not text")
    labels, x_names, y_names, notes, given_names, unread, sorts, names = words
    x_label, x_scale, y_label, y_scale, title, legend, x_runs = labels
    traces = [Trace(*each) for each in zip(sorts, arrays, names, strict=True)]
    if not all(map(_is_well_formed, traces)):
        raise ValueError("not a trace")
    x, y = Axis(x_label, x_scale, x_names), Axis(y_label, y_scale, y_names)
    places = places.reshape(len(notes), 2)
    return Panel(x, y, traces, title, legend, notes, places, given_names, unread, x_runs)


def _is_well_formed(trace: Trace) -> bool:
    if not trace.data.size or (trace.sort in (LINE, EDGE) and len(trace.data) < 2):
        return False
    if trace.sort in AXIS_OF_COLUMN:
        return trace.data.shape[1:] == (len(AXIS_OF_COLUMN[trace.sort]),)
    if trace.sort == SURFACE:
        return trace.data.ndim == 2 and min(trace.data.shape) > 2
    return trace.sort == IMAGE and trace.data.ndim >= 2
