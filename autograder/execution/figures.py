"""Rendering a figure as the inline backend does, but drawing it once instead of twice."""

import base64
import contextlib
import io
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure

USUAL_OPTIONS = {"fmt": "png", "base64": True, "bbox_inches": "tight"}
"""What IPython passes to its `print_figure` unless the notebook has configured it."""


def tight_png(figure: "Figure") -> str | None:
    """The figure cropped to its content, in base64. None if cropping alone cannot give that."""
    from matplotlib import rcParams
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    canvas = figure.canvas
    if (
        not figure.axes
        or not isinstance(canvas, FigureCanvasAgg)
        or rcParams["savefig.transparent"]
    ):
        return None
    with _ticks_placed_once(figure):
        canvas.draw()
        renderer = canvas.get_renderer()
        content = figure.get_tightbbox(renderer)
    pixels = np.asarray(renderer.buffer_rgba())
    height, width, _ = pixels.shape
    left, bottom, right, top = np.multiply(content.extents, figure.dpi)
    if not (0 <= left < right <= width and 0 <= bottom < top <= height):
        return None  # such as a legend outside the figure
    margin = 0.1 * figure.dpi
    rows = slice(max(0, math.floor(height - top - margin)), math.ceil(height - bottom + margin))
    columns = slice(max(0, math.floor(left - margin)), math.ceil(right + margin))
    file = io.BytesIO()
    Image.fromarray(pixels[rows, columns]).save(file, "png", compress_level=1)
    return base64.b64encode(file.getvalue()).decode()


@contextlib.contextmanager
def _ticks_placed_once(figure: "Figure") -> Iterator[None]:
    """matplotlib places and measures an axis's ticks up to eight times in drawing it once."""
    flat = [axes for axes in figure.axes if axes.name == "rectilinear"]
    methods = [
        (axis, name)
        for axes in flat
        for axis in (axes.xaxis, axes.yaxis)
        for name in ("_update_ticks", "_get_ticklabel_bboxes")
    ]
    try:
        for axis, name in methods:
            setattr(axis, name, _until_it_moves(axis, getattr(axis, name)))
        yield
    finally:
        for axis, name in methods:
            vars(axis).pop(name, None)


def _until_it_moves(axis: Any, method: Callable[..., Any]) -> Callable[..., Any]:
    last: list[Any] = [None, None]

    def remembered(*arguments: Any) -> Any:
        position = (*axis.get_view_interval(), *axis.axes.bbox.bounds)
        if position != last[0]:
            last[:] = position, method(*arguments)
        return last[1]

    return remembered
