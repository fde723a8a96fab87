"""Comparing the marks of a figure with those of the reference."""

import numpy as np

from ..values.comparing import close, close_numbers
from ..values.plain import Array
from .drawing import BARS, CURVES, SERIES, Mark

_VISIBLE_GAP = 0.01  # of a curve's height, between two drawings of it through different points
_LEAST_OVERLAP = 0.8  # of a curve's width


def missing_from(drawn: list[Mark], wanted: list[Mark], rtol: float, atol: float) -> list[Mark]:
    """The marks of the reference that are not shown."""
    return [mark for mark in wanted if not is_shown(mark, drawn, rtol, atol)]


def turned(drawn: list[Mark]) -> list[Mark]:
    """The marks with x and y exchanged."""
    return [(sort, data[:, ::-1]) for sort, data in drawn if sort in SERIES]


def raised(drawn: list[Mark], base: float, axes: list[bool]) -> list[Mark]:
    """The marks with a logarithm undone along some axes."""
    with np.errstate(all="ignore"):
        return [(sort, np.where(axes, base**data, data)) for sort, data in drawn if sort in SERIES]


def is_rescaled(mark: Mark, drawn: list[Mark], rtol: float, atol: float, *, shifted: bool) -> bool:
    """Whether a mark is drawn with all its heights times one number, or else `shifted` by one."""
    sort, wanted = mark
    if sort not in SERIES or len(wanted) < 2:
        return False
    x, y = wanted[np.argsort(wanted[:, 0])].T
    for other, data in drawn:
        if other not in SERIES or data.shape != wanted.shape or not y.any():
            continue
        drawn_x, drawn_y = data[np.argsort(data[:, 0])].T
        peak = np.argmax(np.abs(y))
        fitted = y + drawn_y[peak] - y[peak] if shifted else y * drawn_y[peak] / y[peak]
        if drawn_y.any() and close(drawn_x, x, rtol, atol) and close(drawn_y, fitted, 1e-7, 1e-12):
            return True
    return False


def is_shown(mark: Mark, drawn: list[Mark], rtol: float, atol: float) -> bool:
    """Whether a mark of the reference is among those drawn, in any guise."""
    sort, wanted = mark
    if sort not in SERIES:
        return any(other == sort and close(data, wanted, rtol, atol) for other, data in drawn)
    series = [data for other, data in drawn if other in SERIES]
    if sort == BARS:  # A bar of no height cannot be seen.
        wanted, *series = (data[data[:, 1] != 0] for data in (wanted, *series))
    if _are_covered(wanted, series, rtol, atol):
        return True
    lines = [data for other, data in drawn if other in CURVES]
    return sort in CURVES and any(_is_same_curve(data, wanted, rtol, atol) for data in lines)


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
