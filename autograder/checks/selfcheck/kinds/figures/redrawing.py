"""Finding the one slip in a figure's data, by drawing it again without that slip."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..function import PACKAGING_CREDIT, SLIP_CREDIT
from .matching import Reference
from .pairing import Pair, compared
from .panel import BARS, EDGE, LINE, POINTS, SHADED_POINTS, Panel, Trace

_SERIES = (LINE, EDGE, POINTS, SHADED_POINTS, BARS)  # whose rows begin with x and y

Undoing = Callable[[Pair, list[Panel]], Iterator[Panel]]
"""From one pair and all that is drawn, to the panels that undoing a slip might give."""


@dataclass(frozen=True)
class FigureSlip:
    """A slip in a figure's data, with the way to undo it."""

    name: str
    text: str
    credit: float
    undo: Undoing

    def mended(self, pair: Pair, figure: list[Panel]) -> Panel | None:
        """The drawn panel without the slip, if its data are then right."""
        for panel in self.undo(pair, figure):
            if not compared(pair.reference, panel).missing:
                return panel
        return None


FIGURE_SLIPS: list[FigureSlip] = []
"""They are tried in this file's order."""


def _slip(name: str, credit: float, text: str) -> Callable[[Undoing], Undoing]:
    def listed(undo: Undoing) -> Undoing:
        FIGURE_SLIPS.append(FigureSlip(name, text, credit, undo))
        return undo

    return listed


def _trace_by_trace(redraw: Callable[[Trace, Trace, Reference], Trace | None]) -> Undoing:
    """Undo a slip by redrawing one spare trace for each that is missing."""

    def undo(pair: Pair, figure: list[Panel]) -> Iterator[Panel]:
        traces, spare = list(pair.drawn.traces), pair.spare
        for wanted in pair.missing:
            for drawn in spare:
                if wanted.sort in _SERIES and drawn.sort in _SERIES:
                    with np.errstate(all="ignore"):
                        redrawn = redraw(drawn, wanted, pair.reference)
                    if redrawn and pair.reference.shown_by(wanted, [redrawn]):
                        traces.append(redrawn)
                        spare.remove(drawn)
                        break
        if len(traces) == len(pair.drawn.traces) + len(pair.missing):
            yield replace(pair.drawn, traces=traces)

    return undo


@_slip(
    "other panels",
    PACKAGING_CREDIT,
    "The data are right, but are not shared out among panels as asked.",
)
def _on_one_panel(pair: Pair, figure: list[Panel]) -> Iterator[Panel]:
    """Where each curve has its own panel, the titles do the legend's work."""
    if len(figure) == 1:
        return
    traces = []
    for panel in figure:
        traces += [replace(trace, name=trace.name or panel.title) for trace in panel.traces]
    legend = " ".join(each.legend or each.title for each in figure).strip()
    x = replace(pair.drawn.x, label=max((each.x.label for each in figure), key=len))
    y = replace(pair.drawn.y, label=max((each.y.label for each in figure), key=len))
    yield replace(pair.drawn, traces=traces, legend=legend, x=x, y=y)


@_slip(
    "classes not told apart",
    SLIP_CREDIT,
    "The points are right, but their colours or shapes do not show which class each is in.",
)
def _in_classes(pair: Pair, figure: list[Panel]) -> Iterator[Panel]:
    """The same points in all, whichever of them look alike."""
    ours = [trace for trace in pair.reference.traces if trace.sort == POINTS]
    theirs = [trace for trace in pair.drawn.traces if trace.sort in (POINTS, SHADED_POINTS)]
    if len(ours) > 1 and theirs:
        wanted = np.concatenate([trace.data for trace in ours])
        drawn = np.concatenate([trace.data[:, :2] for trace in theirs])
        if pair.reference.has_same_points(drawn, wanted):
            yield replace(pair.drawn, traces=[*pair.drawn.traces, *ours])


@_slip(
    "another style",
    SLIP_CREDIT,
    "The values are right, but some are not drawn as asked. Should they be points, a line, "
    "steps, a shaded band or bars? Should bars be stacked?",
)
@_trace_by_trace
def _restyled(drawn: Trace, wanted: Trace, reference: Reference) -> Trace | None:
    # Every other corner of a line that is drawn in steps is one of its data.
    theirs = [drawn.data[:, :2], *([drawn.data[::2]] if drawn.sort == LINE else [])]
    ours = [wanted.data[:, :2], *([wanted.data[::2]] if wanted.sort == LINE else [])]
    pairs = [(theirs[0], ours[0]), (theirs[-1], ours[0]), (theirs[0], ours[-1])]
    is_same = any(reference.has_same_points(*each) for each in pairs)
    return replace(wanted, name=drawn.name) if is_same else None


@_slip("axes exchanged", SLIP_CREDIT, "The x and y values have changed places.")
def _turned(pair: Pair, figure: list[Panel]) -> Iterator[Panel]:
    yield pair.drawn.turned()


@_slip(
    "logs for a log axis",
    PACKAGING_CREDIT,
    "It draws the logarithms of the values. Draw the values themselves, on a log scale.",
)
def _raised(pair: Pair, figure: list[Panel]) -> Iterator[Panel]:
    wanted = pair.reference.panel
    for base in (10, np.e, 2):
        panel = pair.drawn
        for side in "xy":
            axis = getattr(panel, side)
            if (axis.scale, getattr(wanted, side).scale) == ("linear", "log"):
                traces = [trace.moved(side, lambda at, b=base: b**at) for trace in panel.traces]
                panel = replace(panel, traces=traces, **{side: replace(axis, scale="log")})
        if panel is not pair.drawn:
            yield panel


@_slip(
    "shifted x",
    PACKAGING_CREDIT,
    "The heights are right, but their x values are all off by the same amount.",
)
def _shifted(pair: Pair, figure: list[Panel]) -> Iterator[Panel]:
    """One shift moves all that is spare, with its error bars and the lines that mark a place."""
    spare = pair.spare
    for wanted in [trace for trace in pair.missing if trace.sort in _SERIES][:1]:
        starts = set()
        for drawn in spare:
            if drawn.sort in _SERIES and _are_comparable(drawn, wanted):
                starts.add(float(drawn.data[:, 0].min()))
        for start in sorted(starts):
            shift = float(wanted.data[:, 0].min()) - start
            moved = [trace.moved("x", lambda at, by=shift: at + by) for trace in spare]
            yield replace(pair.drawn, traces=[*pair.drawn.traces, *moved])


@_slip(
    "positions for x",
    SLIP_CREDIT,
    "The heights are right, but are drawn against 0, 1, 2 and so on. Give the x values too.",
)
@_trace_by_trace
def _given_its_x(drawn: Trace, wanted: Trace, reference: Reference) -> Trace | None:
    if not _are_comparable(drawn, wanted) or (drawn.data[:, 0] != np.arange(len(drawn.data))).any():
        return None
    return drawn.moved("x", lambda at: wanted.data[:, :1])


@_slip("constant factor", SLIP_CREDIT, "Some of the heights are off by a constant factor.")
@_trace_by_trace
def _rescaled(drawn: Trace, wanted: Trace, reference: Reference) -> Trace | None:
    theirs, ours = (trace.data[np.argmax(np.abs(trace.data[:, 1])), 1] for trace in (drawn, wanted))
    return (
        drawn.moved("y", lambda at: at * ours / theirs) if _are_comparable(drawn, wanted) else None
    )


@_slip("constant shift", SLIP_CREDIT, "Some of the heights are off by a constant shift.")
@_trace_by_trace
def _lifted(drawn: Trace, wanted: Trace, reference: Reference) -> Trace | None:
    shift = wanted.data[:, 1].min() - drawn.data[:, 1].min()
    return drawn.moved("y", lambda at: at + shift) if _are_comparable(drawn, wanted) else None


@_slip(
    "a step out",
    SLIP_CREDIT,
    "The curve has the right shape, but starts or stops one step too early or too late.",
)
@_trace_by_trace
def _in_step(drawn: Trace, wanted: Trace, reference: Reference) -> Trace | None:
    """A curve that starts or stops a step early or late, whichever step it calls the first."""
    if (drawn.sort, wanted.sort) != (LINE, LINE):
        return None
    first, last = slice(1, None), slice(None, -1)
    for theirs, ours in product((slice(None), first, last), (first, last)):
        some, others = drawn.data[theirs], wanted.data[ours]
        is_telling = len(some) == len(others) and len(np.unique(others[:, 1])) > 2
        shift = np.array([others[0, 0] - some[0, 0], 0])
        if is_telling and reference.has_same_points(some + shift, others):
            return replace(wanted, name=drawn.name)
    return None


def _are_comparable(drawn: Trace, wanted: Trace) -> bool:
    """Whether they have as many points, and several: any single one can be moved onto another."""
    return len(drawn.data) == len(wanted.data) > 1
