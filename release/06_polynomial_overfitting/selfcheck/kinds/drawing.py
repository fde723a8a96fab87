"""What a Matplotlib figure shows, read in the same terms whichever commands drew it."""

import contextlib
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..values.plain import DICT, Array, Labelled, Value, plain

LINE, POINTS, BARS = "line", "points", "bars"
EDGE = "edge of a band"
CURVES = (LINE, EDGE)
SERIES = (*CURVES, POINTS, BARS)  # whose data are rows of (x, y)
VERTICAL, HORIZONTAL, IMAGE = "vertical line", "horizontal line", "image"

Mark = tuple[str, Array]
"""What is drawn, and its data: rows of (x, y), a straight line's position, or an image's values."""


def figures_of(answer: Any, arguments: Sequence[Any]) -> list[Any]:
    """The figure that a variable holds, or those that a function draws."""
    if not callable(answer):
        return _held_figures(answer)
    with _kept_open() as opened:
        returned = answer(*arguments)
    return _held_figures(returned) or opened


def _held_figures(thing: Any) -> list[Any]:
    from matplotlib.figure import Figure

    if isinstance(thing, list | tuple | np.ndarray):
        thing = next(iter(np.ravel(thing) if isinstance(thing, np.ndarray) else thing), None)
    figure = getattr(thing, "figure", None)  # Axes, artists and seaborn's grids all have one.
    return [figure] if isinstance(figure, Figure) else []


def _do_nothing(*arguments: Any, **options: Any) -> None:
    pass


@contextlib.contextmanager
def _kept_open() -> Iterator[list[Any]]:
    """Give the code a fresh figure, and keep `plt.show()` from discarding what it draws."""
    from matplotlib import pyplot

    before = set(pyplot.get_fignums())
    opened: list[Any] = []
    show, close = pyplot.show, pyplot.close
    pyplot.show = pyplot.close = _do_nothing
    try:
        if before:
            pyplot.figure()
        yield opened
    finally:
        pyplot.show, pyplot.close = show, close
        for number in sorted(set(pyplot.get_fignums()) - before):
            opened.append(pyplot.figure(number))
            close(number)


def panels_of(figures: Sequence[Any]) -> list[Any]:
    """The axes on which something is drawn."""
    every = [axes for figure in figures for axes in figure.axes]
    return [axes for axes in every if axes.has_data() and axes.get_label() != "<colorbar>"]


def words_of(axes: Any) -> Labelled:
    """A panel's labels. One that the whole figure, or a shared axis, carries counts for it."""
    figure = axes.figure
    across, up = axes.get_shared_x_axes(), axes.get_shared_y_axes()
    legends = [axes.get_legend(), *figure.legends]
    texts = {
        "x": [each.get_xlabel() for each in across.get_siblings(axes)] + [figure.get_supxlabel()],
        "y": [each.get_ylabel() for each in up.get_siblings(axes)] + [figure.get_supylabel()],
        "title": [*map(axes.get_title, ("left", "center", "right")), figure.get_suptitle()],
        "legend": [text.get_text() for legend in legends if legend for text in legend.get_texts()],
    }
    return Labelled(DICT, list(texts), [plain(" ".join(each).strip()) for each in texts.values()])


def marks_of(axes: Any) -> Labelled:
    """A panel's data, with the sort of each mark as its label."""
    found = [*_lines(axes), *_collections(axes), *_patches(axes), *_bars(axes)]
    found += [(IMAGE, _floats(image.get_array())) for image in axes.images]
    marks = [(sort, data) for sort, data in found if data.size]
    data: list[Value] = [plain(data) for _, data in marks]
    return Labelled(DICT, [sort for sort, _ in marks], data)


def _floats(values: Any) -> Array:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)


def _finite(points: Any) -> Array:
    rows = _floats(points).reshape(-1, 2)
    return rows[np.isfinite(rows).all(axis=1)]


def _joined(points: Any) -> Mark:
    rows = _finite(points)
    if len(rows) < 2:
        return POINTS, rows
    for sort, column in ((VERTICAL, rows[:, 0]), (HORIZONTAL, rows[:, 1])):
        if np.ptp(column) <= 1e-12 * abs(column[0]):
            return sort, column[:1]
    return LINE, rows


def _lines(axes: Any) -> Iterator[Mark]:
    for line in axes.lines:
        points = line.get_xydata()
        if line.get_linestyle() != "None":
            yield _joined(points)
        if line.get_marker() not in ("None", "none", "", " ", None):
            yield POINTS, _finite(points)


def _collections(axes: Any) -> Iterator[Mark]:
    from matplotlib import collections

    for each in axes.collections:
        if isinstance(each, collections.PathCollection):
            yield POINTS, _finite(each.get_offsets())
        elif isinstance(each, collections.QuadMesh):
            yield IMAGE, _floats(each.get_array())
        elif isinstance(each, collections.LineCollection):
            yield from _segments(each.get_segments())
        elif isinstance(each, collections.PolyCollection):
            for path in each.get_paths():
                yield from _edges_of_band(_finite(path.vertices))


def _segments(segments: Sequence[Any]) -> Iterator[Mark]:
    """Many upright strokes are stems or error bars, of which the ends are the data."""
    marks = [_joined(segment) for segment in segments]
    if len(marks) > 2 and all(sort == VERTICAL for sort, _ in marks):
        for end in (0, -1):
            ends = _finite([segment[end] for segment in segments])
            if ends[:, 1].any():  # Stems rise from zero, which is no datum.
                yield POINTS, ends
    else:
        yield from marks


def _edges_of_band(outline: Array) -> Iterator[Mark]:
    places, which = np.unique(outline[:, 0], return_inverse=True)
    for extreme, start in ((np.minimum, np.inf), (np.maximum, -np.inf)):
        heights = np.full(len(places), start)
        extreme.at(heights, which, outline[:, 1])
        if heights.any():  # Shading down to zero adds no curve.
            sort, data = _joined(np.column_stack([places, heights]))
            yield (EDGE if sort == LINE else sort), data


def _patches(axes: Any) -> Iterator[Mark]:
    """Histograms and bands that are drawn as one outline."""
    from matplotlib import patches

    for patch in axes.patches:
        if isinstance(patch, patches.StepPatch):
            heights, edges, _ = patch.get_data()
            yield BARS, _finite(np.column_stack([(edges[:-1] + edges[1:]) / 2, heights]))
        elif isinstance(patch, patches.Polygon):
            corners = _floats(patch.get_xy())
            starts, ends = corners[:-1], corners[1:]
            if (starts != ends).all(axis=1).any():  # No side of a histogram slopes.
                yield from _edges_of_band(_finite(corners))
                continue
            is_top = (starts[:, 1] == ends[:, 1]) & (starts[:, 0] < ends[:, 0])
            yield BARS, _finite((starts[is_top] + ends[is_top]) / 2)


def _bars(axes: Any) -> Iterator[Mark]:
    from matplotlib.container import BarContainer

    for bars in axes.containers:
        if not isinstance(bars, BarContainer):
            continue
        if bars.orientation == "horizontal":
            axis = axes.yaxis
            rows = [(bar.get_y() + bar.get_height() / 2, bar.get_width()) for bar in bars]
        else:
            axis = axes.xaxis
            rows = [(bar.get_x() + bar.get_width() / 2, bar.get_height()) for bar in bars]
        yield BARS, _by_category(axis, _finite(rows))


def _by_category(axis: Any, bars: Array) -> Array:
    """Where ticks name the bars, put a number that stands for the name in place of the position."""
    from matplotlib import category, ticker

    named = (category.StrCategoryFormatter, ticker.FixedFormatter, ticker.FuncFormatter)
    formatter, ticks = axis.get_major_formatter(), np.asarray(axis.get_majorticklocs())
    if not isinstance(formatter, named) or not 0 < len(bars) <= len(ticks):
        return bars
    names = formatter.format_ticks(ticks.tolist())
    places = [_number_for(names[np.argmin(np.abs(ticks - place))]) for place in bars[:, 0]]
    return np.column_stack([places, bars[:, 1]])


def _number_for(name: str) -> float:
    try:
        return float(name)
    except ValueError:
        return zlib.crc32(name.strip().casefold().encode(errors="replace"))
