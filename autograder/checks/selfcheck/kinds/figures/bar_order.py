"""The order of named bars."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ...values.plain import Array
from .panel import BARS, Panel


def have_an_order(panels: Sequence[Panel]) -> bool:
    """It takes three bars, since on their side they may run from either end."""
    return any(len(heights) > 2 for heights, _ in _named_heights(panels))


def are_in_order(drawn: Sequence[Panel], wanted: Sequence[Panel]) -> bool:
    """Bars of one height may change places. Bars on their side have no first end."""
    for heights, is_sideways in _named_heights(wanted):
        candidates = []
        for others, are_others_sideways in _named_heights(drawn):
            candidates.append(others)
            if is_sideways or are_others_sideways:
                candidates.append(others[::-1])
        same_size = [each for each in candidates if each.shape == heights.shape]
        ranks = np.unique(heights.round(9), return_inverse=True)[1]
        if same_size and not any(_rises_with(each, ranks) for each in same_size):
            return False
    return True


def _rises_with(heights: Array, ranks: NDArray[np.intp]) -> bool:
    return bool((np.diff(heights[np.lexsort((heights, ranks))]) >= 0).all())


def _named_heights(panels: Sequence[Panel]) -> Iterator[tuple[Array, bool]]:
    """For each panel with one set of named bars: their heights from the left, and if sideways."""
    for panel in panels:
        bars = [trace.data for trace in panel.traces if trace.sort == BARS]
        if panel.x.names and len(bars) == 1:
            heights = bars[0][np.argsort(bars[0][:, 0]), 1]
            yield heights[::-1] if panel.x_runs == "left" else heights, panel.x_runs == "upright"
