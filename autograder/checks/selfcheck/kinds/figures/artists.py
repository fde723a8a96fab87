"""From Matplotlib's artists to traces. Whatever is not understood here is reported as unread."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...values.plain import Array
from . import regions
from .bars import outline_bars
from .looks import colours_of, has_markers, is_joined, look_of
from .panel import (
    EDGE,
    LINE,
    MARKERS,
    POINTS,
    SHADED_POINTS,
    STRAIGHT,
    Trace,
    finite_rows,
    floats,
)

UNREAD = "unread"
"""In place of a sort, for a trace whose name says what could not be read."""

_MOST_COLOURS = 30


def traces_of(artist: Any) -> Iterator[Trace]:
    """What one artist shows."""
    from matplotlib import collections, contour, image, lines, patches

    look = look_of(artist)
    if isinstance(artist, lines.Line2D):
        yield from _line(artist, look)
    elif isinstance(artist, image.AxesImage):
        yield regions.image_trace(artist)
    elif isinstance(artist, contour.ContourSet):
        yield from regions.contour_traces(artist)
    elif isinstance(artist, collections.QuadMesh | collections.PolyQuadMesh):
        yield regions.mesh_trace(artist)
    elif isinstance(artist, collections.PathCollection):
        yield from _scattered(artist, look[1])
    elif isinstance(artist, collections.LineCollection):
        for segment in artist.get_segments():
            yield _path(_in_data(artist, segment), look)
    elif type(artist).__name__ in ("PolyCollection", "FillBetweenPolyCollection"):
        if artist.get_array() is not None:
            yield unread_trace("cells coloured by value")
            return
        for path in artist.get_paths():
            yield from _band(artist, path.vertices, look)
    elif isinstance(artist, patches.StepPatch):
        heights, edges, _ = artist.get_data()
        yield outline_bars((edges[:-1] + edges[1:]) / 2, heights, artist)
    elif type(artist) in (patches.Polygon, patches.Rectangle):
        yield from _polygon(artist, look)
    else:
        yield unread_trace(f"a {type(artist).__name__}")


def unread_trace(what: str) -> Trace:
    """A trace that stands for something which cannot be read."""
    return Trace(UNREAD, np.ones((1, 1)), what)


def _transform_of(artist: Any) -> Any:
    return getattr(artist, "get_data_transform", artist.get_transform)()


def _spanned_axis(artist: Any) -> int | None:
    """0 for an `axhline` or `axhspan`, which spans the whole x axis, and 1 for their like."""
    axes, transform = artist.axes, _transform_of(artist)
    for number, spanning in enumerate([axes.get_yaxis_transform(), axes.get_xaxis_transform()]):
        if transform is spanning:
            return number
    return None


def _in_data(artist: Any, points: Any) -> Array:
    rows, transform = finite_rows(points), _transform_of(artist)
    if transform is artist.axes.transData or _spanned_axis(artist) is not None or not len(rows):
        return rows
    return finite_rows((transform - artist.axes.transData).transform(rows))


def _path(rows: Array, look: tuple[str, str]) -> Trace:
    """A path that is upright or level is known by its two ends."""
    if len(rows) < 2:
        return Trace(POINTS, rows, look=look)
    if (np.ptp(rows, axis=0) <= 1e-12 * np.abs(rows[0])).any():
        return Trace(STRAIGHT, np.hstack([rows.min(axis=0), rows.max(axis=0)])[None], look=look)
    return Trace(LINE, rows, look=look)


def _endless(places: Array, spanned: int, look: tuple[str, str]) -> Trace:
    rows = np.full((len(places), 4), np.nan)
    rows[:, [1 - spanned, 3 - spanned]] = places[:, None]
    return Trace(STRAIGHT, rows, look=look)


def _line(line: Any, look: tuple[str, str]) -> Iterator[Trace]:
    points, spanned = _in_data(line, line.get_xydata()), _spanned_axis(line)
    if spanned is not None:
        yield _endless(np.unique(points[:, 1 - spanned]), spanned, look)
    elif is_joined(line):
        yield _path(_in_data(line, line.get_path().vertices), look)
        steps = np.diff(points[:, 0])
        # Points that are joined back and forth are a scribble, and no longer a scatter plot.
        if has_markers(line) and ((steps >= 0).all() or (steps <= 0).all()):
            yield Trace(MARKERS, points, look=look)
    elif has_markers(line):
        yield Trace(POINTS, points, look=look)


def _scattered(dots: Any, shape: str) -> Iterator[Trace]:
    """One trace for each colour, unless the colours stand for measurements."""
    from matplotlib.colors import to_hex

    dots.update_scalarmappable()
    points, colours = floats(dots.get_offsets()), colours_of(dots)
    if not len(points) or not len(colours):
        return
    if len(np.unique(dots.get_sizes())) > 1:
        yield unread_trace("points of several sizes")
    colours = np.resize(colours[:, :3], (len(points), 3))
    palette, classes = np.unique(colours, axis=0, return_inverse=True)
    classes = classes.ravel()
    is_mapped = dots.get_array() is not None and dots.get_array().size == len(points)
    values = floats(dots.get_array() if is_mapped else classes).ravel()
    if len(palette) > 1 and (grid := regions.dotted_grid_trace(points, values)):
        yield grid
    elif is_mapped and (len(palette) > _MOST_COLOURS or (values % 1 > 0).any()):
        yield Trace(SHADED_POINTS, finite_rows(np.column_stack([points, values]), 3))
    elif len(palette) > _MOST_COLOURS:
        yield unread_trace("points of very many colours")
        yield Trace(POINTS, finite_rows(points))
    else:
        paths = dots.get_paths()
        if len(paths) > 1:  # seaborn's `style`
            yield unread_trace("points of several shapes in one scatter")
        for number, colour in enumerate(palette):
            look = to_hex(colour), shape
            yield Trace(POINTS, finite_rows(points[classes == number]), look=look)


def _polygon(patch: Any, look: tuple[str, str]) -> Iterator[Trace]:
    corners = finite_rows(patch.get_patch_transform().transform(patch.get_path().vertices))
    if not len(corners) or not np.ptp(corners, axis=0).all():  # as seaborn draws for its legends
        return
    starts, ends = corners[:-1], corners[1:]
    if (starts != ends).all(axis=1).any() or len(corners) <= 5:  # No side of a histogram slopes.
        yield from _band(patch, corners, look)
    else:
        is_top = (starts[:, 1] == ends[:, 1]) & (starts[:, 0] < ends[:, 0])
        tops = (starts[is_top] + ends[is_top]) / 2
        yield outline_bars(tops[:, 0], tops[:, 1], patch)


def _band(artist: Any, corners: Any, look: tuple[str, str]) -> Iterator[Trace]:
    """The two edges that run from the left end of a shaded area to its right end."""
    outline, spanned = _in_data(artist, corners), _spanned_axis(artist)
    if len(outline) < 3:
        return
    if spanned is not None:
        yield _endless(np.unique(outline[:, 1 - spanned]), spanned, look)
        return
    outline = np.roll(outline, -np.argmin(outline[:, 0]), axis=0)
    outline = np.vstack([outline, outline[:1]])
    turn = int(np.argmax(outline[:, 0]))
    for side in (outline[: turn + 1], outline[turn:]):
        moves = np.flatnonzero(np.diff(side[:, 0]))
        if len(moves):
            edge = side[moves[0] : moves[-1] + 2]
            if edge[:, 1].any():  # Shading down to zero adds no curve.
                yield Trace(EDGE, edge, look=look)
