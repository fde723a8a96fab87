"""Reading contours, meshes and images. Regions of classes come to the boundary between them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...values.plain import Array
from .panel import BOUNDARY, IMAGE, SURFACE, Trace, finite_rows, floats

_FINE_GRID = 20  # cells each way, from which a grid with coordinates samples a function of x and y
_MOST_CLASSES = 12
_MOST_CELLS = 200  # each way; more are thinned out


def contour_traces(contours: Any) -> Iterator[Trace]:
    """One trace for each level. The frame that closes filled contours is no boundary."""
    levels = []
    for path in contours.get_paths():
        pieces = np.hstack([path.vertices[:-1], path.vertices[1:]])
        if path.codes is not None:
            pieces = pieces[path.codes[1:] != path.MOVETO]
        levels.append(finite_rows(pieces, 4))
    corners = np.concatenate([np.empty((0, 4)), *levels]).reshape(-1, 2)
    for pieces in levels:
        if contours.filled and len(pieces):
            slack = 1e-9 * np.ptp(corners, axis=0)
            for side in (corners.min(axis=0), corners.max(axis=0)):
                is_on_side = np.abs(pieces.reshape(-1, 2, 2) - side) <= slack
                pieces = pieces[~is_on_side.all(axis=1).any(axis=1)]
        yield Trace(BOUNDARY, pieces)


def image_trace(image: Any) -> Trace:
    """What `imshow` drew."""
    values = floats(image.get_array())
    left, right, bottom, top = image.get_extent()
    if image.origin == "upper":
        bottom, top = top, bottom
    x = _middles(np.linspace(left, right, values.shape[1] + 1))
    y = _middles(np.linspace(bottom, top, values.shape[0] + 1))
    return _grid_trace(x, y, values)


def mesh_trace(mesh: Any) -> Trace:
    """What `pcolormesh` or `pcolor` drew."""
    corners, values = floats(mesh.get_coordinates()), floats(mesh.get_array())
    if values.ndim == 1:
        values = values.reshape(len(corners) - 1, -1)
    if corners.shape[:2] != values.shape[:2]:
        corners = (corners[:-1, :-1] + corners[1:, 1:]) / 2
    if corners[0, 0, 0] == corners[0, -1, 0]:  # x runs down the rows, as from `np.mgrid`.
        corners, values = corners.swapaxes(0, 1), values.swapaxes(0, 1)
    return _grid_trace(corners[0, :, 0], corners[:, 0, 1], values)


def dotted_grid_trace(points: Array, values: Array) -> Trace | None:
    """What `scatter` drew, if its points fill a fine grid."""
    if len(points) < _FINE_GRID**2:
        return None
    x, columns = np.unique(points[:, 0], return_inverse=True)
    y, rows = np.unique(points[:, 1], return_inverse=True)
    if len(x) * len(y) != len(points) or min(len(x), len(y)) < _FINE_GRID:
        return None
    grid = np.zeros((len(y), len(x)))
    grid[rows, columns] = values
    return _grid_trace(x, y, grid)


def _middles(edges: Array) -> Array:
    return (edges[:-1] + edges[1:]) / 2


def _grid_trace(x: Array, y: Array, values: Array) -> Trace:
    is_matrix = all(abs(each[0]) <= 0.5 and np.allclose(np.diff(each), 1) for each in (x, y))
    down, across = (slice(None, None, 1 + (len(each) - 1) // _MOST_CELLS) for each in (y, x))
    x, y, values = x[across], y[down], values[down, across]
    if is_matrix or values.ndim > 2 or min(values.shape) < _FINE_GRID:
        return Trace(IMAGE, values)
    values = values[np.argsort(y)][:, np.argsort(x)]
    x, y = np.sort(x), np.sort(y)
    if len(np.unique(values)) > _MOST_CLASSES:
        return Trace(SURFACE, np.vstack([np.append(0, x), np.column_stack([y, values])]))
    upright, level = _walls(x, y, values), _walls(y, x, values.T)
    return Trace(BOUNDARY, np.vstack([upright, level[:, [1, 0, 3, 2]]]))


def _walls(x: Array, y: Array, values: Array) -> Array:
    """The upright sides between neighbouring cells that differ."""
    rows, columns = np.nonzero(np.abs(np.diff(values, axis=1)) > 0)
    places, ends = _middles(x)[columns], np.concatenate([y[:1], _middles(y), y[-1:]])
    return np.column_stack([places, ends[rows], places, ends[rows + 1]])
