"""Which of the drawn traces show each trace of a panel of the reference."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...values.plain import Array
from . import paths
from .panel import (
    AXIS_OF_COLUMN,
    BARS,
    BOUNDARY,
    EDGE,
    ERROR_BARS,
    IMAGE,
    LINE,
    MARKERS,
    POINTS,
    SHADED_POINTS,
    STRAIGHT,
    SURFACE,
    Panel,
    Trace,
)

_ROUNDING = 1e-12  # of the largest value on an axis
_FLAT = 1e-7  # likewise: an axis that spans less holds a single value
_VISIBLE = 0.01  # of the span of an axis
_SHORT_END, _EMPTY_END = 0.1, 0.25  # of a curve's width
_VISIBLE_SHADE = 0.05  # of the span of a surface's values


class Ruler:
    """Measures along one axis of the reference, on that axis's own scale."""

    def __init__(self, values: Array, scale: str, rtol: float, atol: float) -> None:
        values = values[np.isfinite(values)]
        size = float(np.abs(values).max(initial=0))
        span = float(np.ptp(values)) if size else 0
        self.is_log, self.rtol = scale in ("log", "logit"), rtol
        self.atol, self.most = atol, np.inf
        if self.is_log:
            self.atol = min(atol, _ROUNDING * size)
        elif size:
            if atol > size / 10:  # It would pass anything, as among tiny likelihoods.
                self.atol = rtol * size
            self.atol += _ROUNDING * size
            if span > _FLAT * size:  # A year is not the same as the next, whatever `rtol` says.
                self.most = max(self.atol, max(rtol, _VISIBLE) * span)

    def slack(self, values: Array) -> Array:
        """How far from these values others may be, and still count as the same."""
        return np.minimum(self.atol + self.rtol * np.abs(values), self.most)

    def place(self, values: Array) -> Array:
        """Where values lie along the axis."""
        return np.log(np.maximum(values, max(self.atol, 1e-300))) if self.is_log else values


class Reference:
    """One panel of the reference, against which drawn traces are held."""

    def __init__(self, panel: Panel, rtol: float, atol: float) -> None:
        self.panel, self.rtol, self.atol = panel, rtol, atol
        self.traces = [trace for trace in panel.traces if trace.sort != MARKERS and trace.rows.size]
        self.sorts = [trace.sort for trace in self.traces]
        self.rulers = {"-": Ruler(np.empty(0), "linear", rtol, atol)}
        for side, axis in (("x", panel.x), ("y", panel.y)):
            values = [
                trace.data[:, trace.columns(side)].ravel()
                for trace in self.traces
                if trace.columns(side)
            ]
            self.rulers[side] = Ruler(np.concatenate([[], *values]), axis.scale, rtol, atol)

    def shown_by(self, wanted: Trace, drawn: Sequence[Trace]) -> list[Trace]:
        """The drawn traces that show a wanted one. Empty if it is not shown."""
        with np.errstate(all="ignore"):
            if wanted.sort in (IMAGE, SURFACE):
                return [
                    trace for trace in _of(drawn, wanted.sort) if self._is_same_grid(trace, wanted)
                ]
            if wanted.sort == BOUNDARY:
                return self._boundary(wanted, _of(drawn, BOUNDARY, LINE, EDGE, STRAIGHT))
            if wanted.sort in (LINE, EDGE):
                return self._curve(wanted, drawn)
            if wanted.sort in (STRAIGHT, ERROR_BARS):
                return self._strokes(wanted, drawn)
            if wanted.sort == POINTS:
                return self._points(wanted, drawn)
            every = np.concatenate([trace.rows for trace in _of(self.traces, wanted.sort)])
            return self._covering(wanted, _of(drawn, wanted.sort), every)

    def has_same_points(self, one: Array, other: Array) -> bool:
        """Whether two sets of (x, y) are the same, in any order."""
        return self._holds(one, other, "xy") and self._holds(other, one, "xy")

    def _curve(self, wanted: Trace, drawn: Sequence[Trace]) -> list[Trace]:
        """Another style will do where the reference does not use it for something else."""
        styles = {wanted.sort} | ({LINE, EDGE} - set(self.sorts))
        found = [
            trace for trace in _of(drawn, *styles) if self._is_same_curve(trace.data, wanted.data)
        ]
        if not found and wanted.sort == LINE and POINTS not in self.sorts:
            found = [
                trace
                for trace in _of(drawn, POINTS)
                if self.has_same_points(trace.data, wanted.data)
            ]
        if not found and wanted.sort == LINE and _of(drawn, BOUNDARY):
            found = self._boundary(wanted, _of(drawn, BOUNDARY))
        return found

    def _is_same_curve(self, drawn: Array, wanted: Array) -> bool:
        if drawn.shape == wanted.shape:
            slack = self._slack(wanted, "xy")
            agreeing = [
                (np.abs(each - wanted) <= slack).all(axis=0) for each in (drawn, drawn[::-1])
            ]
            if np.any(agreeing):  # Through the same x or the same y, nothing excuses a difference.
                return bool(np.all(agreeing, axis=1).any())
        frame = self._placed(wanted)
        ours, theirs = (_within(frame, self._placed(each)) for each in (wanted, drawn))
        if self._holds(wanted[:, :1], drawn[:, :1], "x"):
            return paths.is_same_curve(theirs, ours, reach=(1e-6, 1 - 1e-6))
        # On a grid of its own it may stop short, and more so where there are no data.
        low, high = _SHORT_END, 1 - _SHORT_END
        if data := [trace.data[:, :2] for trace in _of(self.traces, POINTS, BARS)]:
            places = _within(frame, self._placed(np.concatenate(data)))[:, 0]
            low = float(np.clip(places.min(), low, _EMPTY_END))
            high = float(np.clip(places.max(), 1 - _EMPTY_END, high))
        return paths.is_same_curve(theirs, ours, reach=(low, high))

    def _boundary(self, wanted: Trace, drawn: list[Trace]) -> list[Trace]:
        """It counts where the data lie, since each drawing chooses its own margin around them."""
        every = _of(self.traces, BOUNDARY, LINE)
        whole = self._placed(np.concatenate([trace.data.reshape(-1, 2) for trace in every]))
        # Only a contour that runs off its grid depends on how far that grid reaches.
        is_closed = wanted.sort == BOUNDARY and paths.is_closed(wanted.data)
        frames = [] if is_closed else [whole + 0.2 * (whole.mean(axis=0) - whole)]
        if points := _of(self.traces, POINTS, SHADED_POINTS):
            data = self._placed(np.concatenate([trace.data[:, :2] for trace in points]))
            if len(data) > 2:
                frames.insert(0, data)

        def pieces(trace: Trace, frame: Array) -> Array:
            rows = paths.pieces_of(trace.data) if trace.sort in (LINE, EDGE) else trace.data
            placed = _within(frame, self._placed(rows.reshape(-1, 2))).reshape(-1, 4)
            return np.where(np.isnan(placed), [0, 0, 1, 1], placed)

        frame = next((f for f in frames if len(paths.in_square(pieces(wanted, f)))), whole)
        theirs = [pieces(trace, frame) for trace in drawn]
        ours = np.concatenate([pieces(trace, frame) for trace in every])
        return drawn if paths.is_same_boundary(theirs, pieces(wanted, frame), ours) else []

    def _strokes(self, wanted: Trace, drawn: Sequence[Trace]) -> list[Trace]:
        rows = wanted.data
        if (
            wanted.sort == STRAIGHT
            and sum(len(trace.data) for trace in _of(self.traces, STRAIGHT)) <= 2
        ):
            # One or two lines mark a place, and how long they are is a matter of taste.
            is_constant = np.abs(rows[:, :2] - rows[:, 2:]) <= self._slack(rows[:, :2], "xy")
            rows = np.where(np.tile(is_constant, 2), rows, np.nan)
        strokes = _of(drawn, STRAIGHT, ERROR_BARS)
        covers = [self._found(rows, trace.data, "xyxy") for trace in strokes]
        if not covers or not np.any(covers, axis=0).all():
            return []
        return [trace for trace, cover in zip(strokes, covers, strict=True) if cover.any()]

    def _points(self, wanted: Trace, drawn: Sequence[Trace]) -> list[Trace]:
        """Where the reference tells sets of points apart, no two of them may share a look."""
        dots = _of(drawn, POINTS, MARKERS)
        if self.sorts.count(POINTS) > 1:
            return self._covering(wanted, dots, wanted.data)
        shaded = [Trace(POINTS, trace.data[:, :2]) for trace in _of(drawn, SHADED_POINTS)]
        return self._covering(wanted, dots + shaded, wanted.data)

    def _covering(self, wanted: Trace, drawn: list[Trace], allowed: Array) -> list[Trace]:
        """The traces that hold none but allowed rows, if together they hold all that are wanted."""
        sides, rows = AXIS_OF_COLUMN[wanted.sort], wanted.rows
        # The third column of bars says how they are stacked, which the reference may leave open.
        width = 2 if wanted.sort == BARS else len(sides)
        clean = [
            trace
            for trace in drawn
            if self._holds(allowed[:, :width], trace.rows[:, :width], sides[:width])
        ]
        covers = [self._found(rows, trace.rows, sides) for trace in clean]
        if not covers or not np.any(covers, axis=0).all():
            return []
        whole = [trace for trace, cover in zip(clean, covers, strict=True) if cover.all()]
        return whole or [trace for trace, cover in zip(clean, covers, strict=True) if cover.any()]

    def _is_same_grid(self, drawn: Trace, wanted: Trace) -> bool:
        ours, theirs = wanted.data, drawn.data
        if ours.shape == theirs.shape:
            slack = Ruler(ours.ravel(), "linear", self.rtol, self.atol).slack(ours)
            agrees = (np.abs(theirs - ours) <= slack) | (np.isnan(theirs) & np.isnan(ours))
            if wanted.sort == IMAGE or (agrees[0].all() and agrees[:, 0].all()):
                return bool(agrees.all())
        if wanted.sort == IMAGE:
            return False
        outside = {"left": np.nan, "right": np.nan}
        rows = np.array(
            [np.interp(ours[0, 1:], theirs[0, 1:], row, **outside) for row in theirs[1:, 1:]]
        )
        columns = [np.interp(ours[1:, 0], theirs[1:, 0], column, **outside) for column in rows.T]
        gaps = np.abs(np.transpose(columns) - ours[1:, 1:])
        gaps = gaps[np.isfinite(gaps)]
        is_wide_enough = gaps.size >= ours.size / 2
        span = np.nanmax(ours[1:, 1:]) - np.nanmin(ours[1:, 1:])
        return bool(is_wide_enough and gaps.max() <= _VISIBLE_SHADE * span)

    def _slack(self, rows: Array, sides: str) -> Array:
        return np.column_stack([self.rulers[s].slack(rows[:, n]) for n, s in enumerate(sides)])

    def _placed(self, points: Array) -> Array:
        return np.column_stack([self.rulers[s].place(points[:, n]) for n, s in enumerate("xy")])

    def _holds(self, among: Array, rows: Array, sides: str) -> bool:
        return all(self._found(some, among, sides).all() for some in (rows[:1], rows))

    def _found(self, rows: Array, among: Array, sides: str) -> NDArray[np.bool_]:
        """For each row, whether `among` holds it. A NaN in a row matches anything."""
        found, order = np.zeros(len(rows), bool), np.argsort(rows[:, 0])
        for first in range(0, len(rows), 100):
            some = rows[order[first : first + 100]]
            slack = self._slack(some, sides)
            low, high = (some - slack)[:, 0].min(), (some + slack)[:, 0].max()
            nearby = among[~((among[:, 0] < low) | (among[:, 0] > high))]
            agrees = (np.abs(some[:, None] - nearby) <= slack[:, None]) | np.isnan(some)[:, None]
            found[order[first : first + 100]] = agrees.all(axis=2).any(axis=1)
        return found


def in_order_of(wanted: Panel, drawn: Panel) -> Panel:
    """The drawn panel with its categories where the reference has those of the same names."""
    for side, dimension in (("x", 1), ("y", 0)):
        ours, theirs = (
            [n.strip().casefold() for n in getattr(p, side).names] for p in (wanted, drawn)
        )
        if ours == theirs or sorted(ours) != sorted(theirs) or len(set(ours)) < len(ours):
            continue
        ranks = np.array([ours.index(name) for name in theirs])
        traces = []
        for trace in drawn.traces:
            if trace.sort == IMAGE and trace.data.shape[dimension] == len(ranks):
                traces.append(replace(trace, data=trace.data.take(np.argsort(ranks), dimension)))
            elif trace.sort == STRAIGHT:
                traces.append(trace)
            else:
                traces.append(
                    trace.moved(side, lambda at, to=ranks: np.interp(at, range(len(to)), to))
                )
        axis = replace(getattr(drawn, side), names=getattr(wanted, side).names)
        drawn = replace(drawn, traces=traces, **{side: axis})
    return drawn


def numbered_as(wanted: Panel, drawn: Panel) -> Panel | None:
    """The drawn panel on the reference's x axis, where one has `PC1, PC2` and the other 1, 2."""
    numbers = _numbers_in(wanted.x.names or drawn.x.names)
    if (wanted.x.names and drawn.x.names) or len(numbers) < 2:
        return None
    ranks = list(range(len(numbers)))
    old, new = (numbers, ranks) if wanted.x.names else (ranks, numbers)
    places = dict(zip(old, new, strict=True))
    move = np.vectorize(lambda at: places.get(round(at, 6), np.nan), otypes=[float])
    traces = [trace for trace in drawn.traces if trace.sort == STRAIGHT]
    for trace in drawn.traces:
        moved = trace.moved("x", move)
        if trace.sort != STRAIGHT and not np.isnan(moved.data[:, trace.columns("x")]).any():
            traces.append(moved)
    return replace(drawn, traces=traces, x=replace(drawn.x, names=wanted.x.names))


def _numbers_in(names: list[str]) -> list[int]:
    """The numbers of names that differ only in one whole number. Other names have none."""
    found = [re.fullmatch(r"(\D*)(\d{1,9})(\D*)", name) for name in names]
    numbered = [match for match in found if match]
    if len(numbered) < len(names) or len({match.group(1, 3) for match in numbered}) > 1:
        return []
    return [int(match[2]) for match in numbered]


def _of(traces: Sequence[Trace], *sorts: str) -> list[Trace]:
    return [trace for trace in traces if trace.sort in sorts]


def _within(frame: Array, points: Array) -> Array:
    """Points as shares of the width and height of the box around `frame`."""
    spans = np.ptp(frame, axis=0)
    spans = np.where(spans > 1e-9 * spans.max(), spans, spans.max() or 1)
    shares: Array = (points - frame.min(axis=0)) / spans
    return shares
