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


@dataclass(frozen=True)
class FigureSlip:
    """A slip, and the panels that undoing it might give, from one pair and all that is drawn."""

    name: str
    text: str
    credit: float
    undo: Callable[[Pair, list[Panel]], Iterator[Panel]]

    def mended(self, pair: Pair, figure: list[Panel]) -> Panel | None:
        """The drawn panel without the slip, if its data are then right."""
        for panel in self.undo(pair, figure):
            if not compared(pair.reference, panel).missing:
                return panel
        return None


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


def _in_classes(pair: Pair, figure: list[Panel]) -> Iterator[Panel]:
    """The same points in all, whichever of them look alike."""
    ours = [trace for trace in pair.reference.traces if trace.sort == POINTS]
    theirs = [trace for trace in pair.drawn.traces if trace.sort in (POINTS, SHADED_POINTS)]
    if len(ours) > 1 and theirs:
        wanted = np.concatenate([trace.data for trace in ours])
        drawn = np.concatenate([trace.data[:, :2] for trace in theirs])
        if pair.reference.has_same_points(drawn, wanted):
            yield replace(pair.drawn, traces=[*pair.drawn.traces, *ours])


def _turned(pair: Pair, figure: list[Panel]) -> Iterator[Panel]:
    yield pair.drawn.turned()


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


def _shifted(pair: Pair, figure: list[Panel]) -> Iterator[Panel]:
    """One shift moves all that is spare, with its error bars and the lines that mark a place."""
    spare = pair.spare
    for wanted in [trace for trace in pair.missing if trace.sort in _SERIES][:1]:
        starts = set()
        for drawn in spare:
            if drawn.sort in _SERIES and _is_telling(drawn, wanted):
                starts.add(float(drawn.data[:, 0].min()))
        for start in sorted(starts):
            shift = float(wanted.data[:, 0].min()) - start
            moved = [trace.moved("x", lambda at, by=shift: at + by) for trace in spare]
            yield replace(pair.drawn, traces=[*pair.drawn.traces, *moved])


Redraw = Callable[[Trace, Trace, Reference], Trace | None]


def _trace_by_trace(redraw: Redraw) -> Callable[[Pair, list[Panel]], Iterator[Panel]]:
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


def _restyled(drawn: Trace, wanted: Trace, reference: Reference) -> Trace | None:
    # Every other corner of a line that is drawn in steps is one of its data.
    theirs = [drawn.data[:, :2], *([drawn.data[::2]] if drawn.sort == LINE else [])]
    ours = [wanted.data[:, :2], *([wanted.data[::2]] if wanted.sort == LINE else [])]
    pairs = [(theirs[0], ours[0]), (theirs[-1], ours[0]), (theirs[0], ours[-1])]
    is_same = any(reference.has_same_points(*each) for each in pairs)
    return replace(wanted, name=drawn.name) if is_same else None


def _lifted(drawn: Trace, wanted: Trace, reference: Reference) -> Trace | None:
    shift = wanted.data[:, 1].min() - drawn.data[:, 1].min()
    return drawn.moved("y", lambda at: at + shift) if _is_telling(drawn, wanted) else None


def _rescaled(drawn: Trace, wanted: Trace, reference: Reference) -> Trace | None:
    theirs, ours = (trace.data[np.argmax(np.abs(trace.data[:, 1])), 1] for trace in (drawn, wanted))
    return drawn.moved("y", lambda at: at * ours / theirs) if _is_telling(drawn, wanted) else None


def _given_its_x(drawn: Trace, wanted: Trace, reference: Reference) -> Trace | None:
    if not _is_telling(drawn, wanted) or (drawn.data[:, 0] != np.arange(len(drawn.data))).any():
        return None
    return drawn.moved("x", lambda at: wanted.data[:, :1])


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


def _is_telling(drawn: Trace, wanted: Trace) -> bool:
    """Any one point could be moved onto any other."""
    return len(drawn.data) == len(wanted.data) > 1


FIGURE_SLIPS = (
    FigureSlip(
        "other panels",
        "The data are right, but are not shared out among panels as asked.",
        PACKAGING_CREDIT,
        _on_one_panel,
    ),
    FigureSlip(
        "classes not told apart",
        "The points are right, but their colours or shapes do not show which class each is in.",
        SLIP_CREDIT,
        _in_classes,
    ),
    FigureSlip(
        "another style",
        "The values are right, but some are not drawn as asked. Should they be points, a line, "
        "steps, a shaded band or bars? Should bars be stacked?",
        SLIP_CREDIT,
        _trace_by_trace(_restyled),
    ),
    FigureSlip("axes exchanged", "The x and y values have changed places.", SLIP_CREDIT, _turned),
    FigureSlip(
        "logs for a log axis",
        "It draws the logarithms of the values. Draw the values themselves, on a log scale.",
        PACKAGING_CREDIT,
        _raised,
    ),
    FigureSlip(
        "shifted x",
        "The heights are right, but their x values are all off by the same amount.",
        PACKAGING_CREDIT,
        _shifted,
    ),
    FigureSlip(
        "positions for x",
        "The heights are right, but are drawn against 0, 1, 2 and so on. Give the x values too.",
        SLIP_CREDIT,
        _trace_by_trace(_given_its_x),
    ),
    FigureSlip(
        "constant factor",
        "Some of the heights are off by a constant factor.",
        SLIP_CREDIT,
        _trace_by_trace(_rescaled),
    ),
    FigureSlip(
        "constant shift",
        "Some of the heights are off by a constant shift.",
        SLIP_CREDIT,
        _trace_by_trace(_lifted),
    ),
    FigureSlip(
        "a step out",
        "The curve has the right shape, but starts or stops one step too early or too late.",
        SLIP_CREDIT,
        _trace_by_trace(_in_step),
    ),
)
