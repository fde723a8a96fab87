"""Whether two paths look the same. Here a length of 1 is the size of the reference's."""

import numpy as np

from ...values.plain import Array

_ON_PATH = 0.005  # how far a computed point may lie from the other drawing
_CUT_CORNER = 0.02  # how far a straight piece between two such points may
_CUT_BY_FINE_GRID = 0.15  # and how far, if the drawing has many more points than the reference
_SAMPLES = 300
_COARSEST_CELL = 0.04


def pieces_of(path: Array) -> Array:
    """A path as rows of (x, y, x, y)."""
    return np.hstack([path[:-1], path[1:]])


def is_same_curve(drawn: Array, wanted: Array, *, reach: tuple[float, float]) -> bool:
    """Whether two paths coincide. The graph of a function must span `reach`, and may go on."""
    steps = np.diff(wanted[:, 0])
    is_graph = (steps >= 0).all() or (steps <= 0).all() or _is_straight(wanted)
    low, high = -np.inf, np.inf
    if is_graph:
        low, high = max(0, drawn[:, 0].min()), min(1, drawn[:, 0].max())
        if low > reach[0] or high < reach[1]:
            return False

    def lies_on(points: Array, path: Array, gap: float) -> bool:
        inside = (low - 1e-9 <= points[:, 0]) & (points[:, 0] <= high + 1e-9)
        return _are_near(points[inside], pieces_of(path), gap)

    # A step function may go on straight up or down from either end.
    inner = _along(pieces_of(drawn))
    inner = inner[(low + 1e-9 < inner[:, 0]) & (inner[:, 0] < high - 1e-9)]
    cut = _CUT_CORNER
    if _is_finer(drawn, wanted) and lies_on(drawn, wanted, _ON_PATH):
        cut = _CUT_BY_FINE_GRID
    return (
        lies_on(_along(pieces_of(wanted)), drawn, cut)
        and lies_on(inner, wanted, cut)
        and (
            (lies_on(drawn, wanted, _ON_PATH) and len(drawn) > 2)
            or lies_on(wanted, drawn, _ON_PATH)
        )
    )


def _is_finer(drawn: Array, wanted: Array) -> bool:
    """As a ROC curve through a thousand thresholds is, though two close scores may share one."""
    distinct = [len(np.unique(path, axis=0)) for path in (drawn, wanted)]
    return len(drawn) > 2 * len(wanted) and distinct[0] >= 0.75 * distinct[1]


def is_same_boundary(drawn: list[Array], wanted: Array, every_wanted: Array) -> bool:
    """Whether those drawn that keep to the wanted boundaries together cover this one.

    All are rows of pieces, and only the unit square counts. A boundary that was found on a grid
    is no more exact than the grid's cells.
    """
    blur = _ON_PATH + 0.75 * _cell_of(wanted)
    faithful, widest = [], blur
    for pieces in drawn:
        gap = blur + 0.75 * _cell_of(pieces)
        if _are_near(in_square(pieces), every_wanted, gap):
            faithful.append(pieces)
            widest = max(widest, gap)
    return bool(faithful) and _are_near(in_square(wanted), np.concatenate(faithful), widest)


def in_square(pieces: Array) -> Array:
    """Points along the pieces, as far as they lie in the unit square."""
    points = _along(pieces)
    inside: Array = points[((points >= 0) & (points <= 1)).all(axis=1)]
    return inside


def is_closed(pieces: Array) -> bool:
    """Whether each piece starts where another ends."""
    return np.array_equal(np.sort(pieces[:, :2], axis=0), np.sort(pieces[:, 2:], axis=0))


def _is_straight(path: Array) -> bool:
    ends = path[[np.argmin(path[:, 0]), np.argmax(path[:, 0])]]
    return _are_near(path, pieces_of(ends), 1e-6)


def _lengths(pieces: Array) -> Array:
    return np.hypot(pieces[:, 2] - pieces[:, 0], pieces[:, 3] - pieces[:, 1])


def _cell_of(pieces: Array) -> float:
    """A boundary of a few long pieces was worked out, and came from no grid."""
    return min(float(np.median(_lengths(pieces))), _COARSEST_CELL) if len(pieces) > 8 else 0


def _along(pieces: Array) -> Array:
    """The ends of the pieces, and evenly spaced points between."""
    ends = np.append(0, np.cumsum(_lengths(pieces)))
    places = np.interp(np.linspace(0, ends[-1], _SAMPLES), ends, np.arange(len(ends)))
    which = np.minimum(np.nan_to_num(places).astype(int), len(pieces) - 1)
    starts, stops = pieces[which, :2], pieces[which, 2:]
    between = starts + (places - which)[:, None] * (stops - starts)
    return np.vstack([between, pieces[:, :2], pieces[-1:, 2:]])


def _are_near(points: Array, pieces: Array, gap: float) -> bool:
    """Whether every point is within `gap` of some piece. Few at a time, to fail early."""
    points = points[:: 1 + len(points) // (4 * _SAMPLES)]
    lows = np.minimum(pieces[:, :2], pieces[:, 2:]) - gap
    highs = np.maximum(pieces[:, :2], pieces[:, 2:]) + gap
    for first in range(0, len(points), 50):
        some = points[first : first + 50]
        nearby = pieces[((lows <= some.max(axis=0)) & (highs >= some.min(axis=0))).all(axis=1)]
        offsets, steps = some[:, None] - nearby[:, :2], nearby[:, 2:] - nearby[:, :2]
        shares = (offsets * steps).sum(axis=2) / np.maximum((steps**2).sum(axis=1), 1e-300)
        misses = offsets - np.clip(shares, 0, 1)[..., None] * steps
        if not ((misses**2).sum(axis=2) <= gap**2).any(axis=1).all():
            return False
    return True
