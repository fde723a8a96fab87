"""From a Matplotlib figure to its panels."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...values.plain import MAX_NUMBERS, Array
from .artists import UNREAD, traces_of, unread_trace
from .bars import bar_traces, find_boxes, outline_bars
from .dates import by_date
from .looks import is_seen, look_of, named
from .panel import (
    BARS,
    BOXES,
    ERROR_BARS,
    IMAGE,
    MARKERS,
    POINTS,
    STRAIGHT,
    Axis,
    Panel,
    Trace,
    finite_rows,
    floats,
)


def read_figure(figure: Any, given_texts: set[str]) -> list[Panel]:
    """The panels on which something is drawn. `given_texts` are those in the answer's input."""
    every = [each for axes in figure.axes for each in (axes, *axes.child_axes)]
    every = [axes for axes in every if axes.get_visible() and axes.get_label() != "<colorbar>"]
    legends = [*figure.legends, *(legend for axes in every for legend in _legends_of(axes))]
    panels = [_panel(axes, _legends_of(axes) or legends, given_texts) for axes in every]
    panels = [panel for panel in panels if panel.traces or panel.unread]
    if panels:
        loose = [*figure.lines, *figure.patches, *figure.images, *figure.artists]
        panels[0].unread.extend(f"a {type(each).__name__} outside the axes" for each in loose)
    return panels


def _legends_of(axes: Any) -> list[Any]:
    from matplotlib.legend import Legend

    return [each for each in (axes.get_legend(), *axes.artists) if isinstance(each, Legend)]


def _panel(axes: Any, legends: list[Any], given_texts: set[str]) -> Panel:
    """A label that the whole figure or a shared axis carries counts for the panel."""
    figure = axes.get_figure()
    axes.get_xlim()  # This settles the limits, on which the place of an `axline` depends.
    legends = [legend for legend in legends if legend.get_visible()]
    traces, is_sideways = _traces(axes)
    unread = [trace.name for trace in traces if trace.sort == UNREAD]
    traces = named(_gathered([trace for trace in traces if trace.sort != UNREAD]), legends)
    across = [each.get_xlabel() for each in axes.get_shared_x_axes().get_siblings(axes)]
    up = [each.get_ylabel() for each in axes.get_shared_y_axes().get_siblings(axes)]
    x_label = _joined(axes.get_xlabel() or _joined(*across), figure.get_supxlabel())
    y_label = _joined(axes.get_ylabel() or _joined(*up), figure.get_supylabel())
    titles = [axes.get_title(side) for side in ("left", "center", "right")]
    entries = [text.get_text() for legend in legends for text in legend.get_texts()]
    notes = [text for text in axes.texts if is_seen(text) and text.get_text().strip()]
    if any(getattr(text, "arrow_patch", None) and not text.get_text() for text in axes.texts):
        unread.append("an arrow")
    panel = Panel(
        x=Axis(x_label, axes.get_xscale()),
        y=Axis(y_label, axes.get_yscale()),
        traces=traces,
        title=_joined(*titles, figure.get_suptitle()),
        legend=_joined(*entries),
        notes=[text.get_text() for text in notes],
        note_places=np.reshape([_place_of(text) for text in notes], (-1, 2)),
        given_names=[],
        unread=unread,
    )
    panel = by_date(panel, axes)
    sides = [axes.xaxis, axes.yaxis]
    if is_sideways:
        panel, sides = replace(panel.turned(), x_runs="upright"), sides[::-1]
    elif axes.xaxis_inverted():
        panel = replace(panel, x_runs="left")
    panel = _by_category(_by_category(panel, "x", sides[0]), "y", sides[1])
    names = [*entries, *panel.x.names, *panel.y.names]
    return replace(panel, given_names=[name for name in names if name in given_texts])


def _joined(*texts: str) -> str:
    return " ".join(dict.fromkeys(texts)).strip()


def _place_of(text: Any) -> Array:
    axes = text.axes
    place = (text.get_transform() - axes.transAxes).transform(text.get_unitless_position())
    is_inverted = [axes.xaxis_inverted(), axes.yaxis_inverted()]
    return floats(np.nan_to_num(np.where(is_inverted, 1 - place, place)))


def _traces(axes: Any) -> tuple[list[Trace], bool]:
    """All that is drawn, and whether its bars or boxes lie on their side."""
    from matplotlib.container import BarContainer, ErrorbarContainer, StemContainer

    if axes.name != "rectilinear":
        return [unread_trace(f"{axes.name} axes")], False
    traces, used, is_sideways = find_boxes(axes)
    bars = [each for each in axes.containers if isinstance(each, BarContainer)]
    traces += bar_traces(bars)
    for container in axes.containers:
        if isinstance(container, BarContainer):
            used += container.patches
            is_sideways |= container.orientation == "horizontal"
        elif isinstance(container, ErrorbarContainer):
            _, caps, collections = container.lines
            used += [*caps, *collections]
            traces += map(_error_bars, collections)
        elif isinstance(container, StemContainer):
            used += container.get_children()
            traces += _stems(container.markerline)
    skipped = {*used, *_legends_of(axes)}
    artists = [*axes.lines, *axes.collections, *axes.patches, *axes.images, *axes.tables]
    for artist in [*artists, *axes.artists]:
        if artist not in skipped and is_seen(artist):
            traces += traces_of(artist)
    return traces, is_sideways


def _error_bars(collection: Any) -> Trace:
    ends = [segment.ravel() for segment in collection.get_segments() if len(segment) == 2]
    return Trace(ERROR_BARS, finite_rows(ends, 4), look=look_of(collection))


def _stems(heads: Any) -> Iterator[Trace]:
    points = finite_rows(heads.get_xydata())
    yield outline_bars(points[:, 0], points[:, 1], heads)
    yield Trace(MARKERS, points, look=look_of(heads))


def _gathered(traces: list[Trace]) -> list[Trace]:
    """Points or straight lines that look alike are one trace, however many calls drew them."""
    groups: dict[object, list[Trace]] = {}
    for trace in traces:
        if trace.data.size:
            is_loose = trace.sort in (POINTS, STRAIGHT, BOXES)
            groups.setdefault((trace.sort, trace.look) if is_loose else trace, []).append(trace)
    gathered = []
    for group in groups.values():
        data = np.concatenate([trace.data for trace in group])
        gathered.append(replace(group[0], data=data[:: 1 + data.size // (MAX_NUMBERS // 2)]))
    return gathered


def _by_category(panel: Panel, side: str, axis: Any) -> Panel:
    """Where ticks carry names, put each trace at its tick's number, or else at its tick's rank."""
    from matplotlib import category, ticker

    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    naming = (category.StrCategoryFormatter, ticker.FixedFormatter, ticker.FuncFormatter)
    if not isinstance(locator, category.StrCategoryLocator | ticker.FixedLocator):
        return panel
    ticks = floats(axis.get_majorticklocs())
    if not isinstance(formatter, naming) or not len(ticks):
        return panel
    names = formatter.format_ticks(ticks.tolist())
    names, ticks = [names[n] for n in np.argsort(ticks)], np.sort(ticks)

    def rank(places: Array) -> Any:
        return np.searchsorted((ticks[:-1] + ticks[1:]) / 2, places)

    sorts = {trace.sort for trace in panel.traces}
    placed = [trace for trace in panel.traces if trace.sort != STRAIGHT]
    places = [trace.data[:, trace.columns(side)] for trace in placed if trace.columns(side)]
    is_on_ticks = all(np.allclose(each, ticks[rank(each)]) for each in places)
    # Bars and boxes may stand beside their tick, but no two of one series at the same tick.
    series = [trace.data[:, 0] for trace in placed if trace.sort in (BARS, BOXES)]
    is_beside = bool(series) and all(len(set(rank(each))) == len(each) for each in series)
    if not is_on_ticks and not (side == "x" and is_beside):
        return panel
    try:
        numbers = np.array([float(name.replace("\N{MINUS SIGN}", "-")) for name in names])
    except ValueError:
        numbers = None
    if numbers is None or sorts & {BOXES, IMAGE}:
        numbers = np.arange(len(names), dtype=float)
        panel = replace(panel, **{side: replace(getattr(panel, side), names=names)})
    traces = []
    for trace in panel.traces:
        is_placed = trace.sort != STRAIGHT and (
            is_on_ticks or len(trace.data) <= len(ticks) or BOXES in sorts
        )
        traces.append(trace.moved(side, lambda at: numbers[rank(at)]) if is_placed else trace)
    return replace(panel, traces=traces)
