"""Rendering a figure as the inline backend does, but drawing it once instead of twice."""

import base64
import io
import math
from typing import TYPE_CHECKING

import numpy as np

from autograder.patches import ticks_placed_once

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
    with ticks_placed_once(figure):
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
