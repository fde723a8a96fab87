"""The order of named bars."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ...values.plain import Array
from .panel import BARS, Panel


def have_an_order(panels: Sequence[Panel]) -> bool:
    """It takes three bars, since they may run from either end."""
    return any(len(heights) > 2 for heights in _named_heights(panels))


def are_in_order(drawn: Sequence[Panel], wanted: Sequence[Panel]) -> bool:
    """Bars of one height may change places, and they may run from either end."""
    candidates = [order for heights in _named_heights(drawn) for order in (heights, heights[::-1])]
    for heights in _named_heights(wanted):
        same_size = [each for each in candidates if each.shape == heights.shape]
        ranks = np.unique(heights.round(9), return_inverse=True)[1]
        if same_size and not any(_rises_with(each, ranks) for each in same_size):
            return False
    return True


def _rises_with(heights: Array, ranks: NDArray[np.intp]) -> bool:
    return bool((np.diff(heights[np.lexsort((heights, ranks))]) >= 0).all())


def _named_heights(panels: Sequence[Panel]) -> Iterator[Array]:
    """From left to right, for each panel that has one set of bars over named categories."""
    for panel in panels:
        bars = [trace.data for trace in panel.traces if trace.sort == BARS]
        if panel.x.names and len(bars) == 1:
            yield bars[0][np.argsort(bars[0][:, 0]), 1]
