"""Rendering a figure as the inline backend does, but drawing it once instead of twice."""

import base64
import contextlib
import gc
import io
import math
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from autograder.patches import ticks_placed_once

if TYPE_CHECKING:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox
    from PIL.Image import Image

USUAL_OPTIONS = {"fmt": "png", "base64": True, "bbox_inches": "tight"}
"""What IPython passes to its `print_figure` unless the notebook has configured it."""

_MARGIN_INCHES = 0.1
_QUICK_PNG: dict[str, Any] = {"compress_level": 1}


class UnseenFigures:
    """Figures that were shown where nobody looks, and so have not been drawn.

    Drawing lays a figure out, which later code can tell only if it can still reach the figure.
    """

    def __init__(self) -> None:
        self._waiting: weakref.WeakSet[Figure] = weakref.WeakSet()

    def add(self, figure: "Figure") -> None:
        """Put off drawing it."""
        self._waiting.add(figure)

    def lay_out_reachable(self) -> None:
        """Leave each one that is not garbage as drawing it would have."""
        if not self._waiting:
            return
        gc.collect()
        for figure in list(self._waiting):
            with contextlib.suppress(Exception), ticks_placed_once(figure):
                figure.draw_without_rendering()
        self._waiting.clear()


def tight_png(figure: "Figure") -> str | None:
    """The figure cut to its content, in base64. None if it must be rendered in the usual way."""
    from matplotlib import rcParams
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas = figure.canvas
    if (
        not figure.axes
        or not isinstance(canvas, FigureCanvasAgg)
        or rcParams["savefig.transparent"]
    ):
        return None
    # A layout engine and a projection move things as they draw. Others can be measured beforehand.
    is_flat = all(axes.name == "rectilinear" for axes in figure.axes)
    is_in_place = is_flat and figure.get_layout_engine() is None
    file = io.BytesIO()
    with ticks_placed_once(figure):
        if not is_in_place:
            canvas.draw()
        content = figure.get_tightbbox(canvas.get_renderer())
        width, height = figure.get_size_inches()
        if 0 <= content.x0 < content.x1 <= width and 0 <= content.y0 < content.y1 <= height:
            if is_in_place:
                canvas.draw()
            _crop(canvas, content.padded(_MARGIN_INCHES)).save(file, "png", **_QUICK_PNG)
        elif is_in_place:  # A label or a legend lies outside the figure.
            _draw_part(canvas, content.padded(_MARGIN_INCHES), file)
        else:
            return None
    return base64.b64encode(file.getvalue()).decode()


def _draw_part(canvas: "FigureCanvasAgg", inches: "Bbox", file: io.BytesIO) -> None:
    """Draw that part of the plane, which may reach past the figure, as IPython would."""
    figure = canvas.figure
    canvas.print_figure(
        file,
        format="png",
        bbox_inches=inches,
        facecolor=figure.get_facecolor(),
        edgecolor=figure.get_edgecolor(),
        dpi=figure.dpi,
        pil_kwargs=dict(_QUICK_PNG),
    )


def _crop(canvas: "FigureCanvasAgg", inches: "Bbox") -> "Image":
    """That part of what the canvas has drawn."""
    from PIL.Image import fromarray

    pixels = np.asarray(canvas.buffer_rgba())
    height = len(pixels)
    left, bottom, right, top = np.multiply(inches.extents, canvas.figure.dpi)
    rows = slice(max(0, math.floor(height - top)), math.ceil(height - bottom))
    columns = slice(max(0, math.floor(left)), math.ceil(right))
    picture = fromarray(pixels[rows, columns])
    is_opaque = pixels[rows, columns, 3].min() == 255
    return picture.convert("RGB") if is_opaque else picture  # It is then quicker to compress.
