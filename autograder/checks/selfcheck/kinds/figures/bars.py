"""Reading bars and box plots, which Matplotlib keeps as loose rectangles and lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...values.plain import Array
from .looks import is_joined, is_seen, look_of
from .panel import BARS, BOXES, Trace, finite_rows, floats


def bar_traces(containers: Sequence[Any]) -> Iterator[Trace]:
    """One trace for each call of `bar`, `barh` or `hist`, with what it shows of stacking."""
    containers = [bars for bars in containers if len(bars) and is_seen(bars[0])]
    series = [_bar_rows(bars) for bars in containers]
    piles: dict[float, list[Array]] = {}
    for rows in series:
        for row in rows[rows[:, 1] != 0]:
            piles.setdefault(row[0], []).append(row)
    for bars, rows, places in zip(containers, series, _group_places(series), strict=True):
        tops = [_top_of(piles.get(row[0], [row]), row) for row in rows]
        yield Trace(BARS, np.column_stack([places, rows[:, 1], tops]), look=look_of(bars[0]))


def _bar_rows(bars: Any) -> Array:
    """The middle, height, base and opacity of each bar."""
    rows = []
    for bar in bars:
        x, y, width, height = bar.get_x(), bar.get_y(), bar.get_width(), bar.get_height()
        if bars.orientation == "horizontal":
            x, y, width, height = y, x, height, width
        rows.append((x + width / 2, height, y, bar.get_facecolor()[3]))
    return finite_rows(np.nan_to_num(floats(rows)), 4)


def _top_of(pile: list[Array], bar: Array) -> float:
    """The order within a stack does not matter, so a bar is known by where its stack ends."""
    same_side = [other for other in pile if other[1] * bar[1] > 0] or [bar]
    if any(base for _, _, base, _ in same_side):
        return float(max((base + height for _, height, base, _ in same_side), key=abs))
    if len(same_side) > 1 and all(opacity == 1 for *_, opacity in same_side):
        return np.nan
    return float(bar[1])


def _group_places(series: list[Array]) -> list[Array]:
    """Bars that stand side by side in groups all belong at the middle of their group."""
    places = [rows[:, 0] for rows in series]
    if len({len(each) for each in places}) != 1 or len(places[0]) < 2:
        return places
    middles = np.mean(places, axis=0)
    offsets = np.array(places) - middles
    is_close = np.ptp(offsets) < np.abs(np.diff(middles)).min()
    return [middles] * len(places) if is_close and np.allclose(offsets, offsets[:, :1]) else places


def outline_bars(places: Array, heights: Array, artist: Any) -> Trace:
    """A histogram that is drawn as one outline."""
    return Trace(
        BARS, finite_rows(np.column_stack([places, heights, heights]), 3), "", look_of(artist)
    )


def find_boxes(axes: Any) -> tuple[list[Trace], list[Any], bool]:
    """A box plot's boxes, the artists that make them up, and whether they lie on their side."""
    from matplotlib.patches import PathPatch

    outlines = [each for each in axes.patches if isinstance(each, PathPatch)]
    outlines += [each for each in axes.lines if len(each.get_xydata()) == 5 and is_joined(each)]
    strokes = [each for each in axes.lines if len(each.get_xydata()) == 2 and is_joined(each)]
    traces, used, is_sideways = [], [], False
    for outline in outlines:
        for order in (1, -1):
            corners = floats(outline.get_path().vertices)[:5, ::order]
            ends = {each: floats(each.get_xydata())[:, ::order] for each in strokes}
            if found := _box(corners, ends):
                traces.append(replace(found[0], look=look_of(outline)))
                used += [outline, *found[1]]
                is_sideways = order == -1
                break
    return traces, used, is_sideways


def _box(corners: Array, strokes: dict[Any, Array]) -> tuple[Trace, list[Any]] | None:
    """A box is a rectangle with a whisker from the middle of each end, and a line across it."""
    sides, quartiles = np.unique(corners[:, 0]), np.unique(corners[:, 1])
    if len(sides) != 2 or len(quartiles) > 2:
        return None
    middle, slack = sides.mean(), 1e-6 * np.ptp(sides)
    centred = {
        each: ends for each, ends in strokes.items() if abs(ends[:, 0].mean() - middle) < slack
    }
    whiskers = [
        ends for ends in centred.values() if not np.ptp(ends[:, 0]) and ends[0, 1] in quartiles
    ]
    across = [ends for ends in centred.values() if np.ptp(ends[:, 0]) > np.ptp(sides) - slack]
    if len(whiskers) != 2 or not across:
        return None
    low, high = sorted(ends[1, 1] for ends in whiskers)
    row = [middle, low, quartiles[0], across[0][0, 1], quartiles[-1], high]
    return Trace(BOXES, np.array([row])), list(centred)
