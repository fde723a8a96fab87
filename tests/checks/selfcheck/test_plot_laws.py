"""The judge's laws, over generated figures."""

from dataclasses import dataclass, replace

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from autograder.checks import Plot
from autograder.checks.selfcheck.kinds.figures import panel
from tests.checks.judged import expect, judged, said

matplotlib.use("agg")

NAMES = ["ridge", "lasso", "forest"]


@dataclass(frozen=True)
class Series:
    sort: str
    name: str
    x: np.ndarray
    y: np.ndarray


@dataclass(frozen=True)
class Sketch:
    series: list
    scales: tuple
    labels: tuple = ("depth", "error")

    def changed(self, number, **changes):
        series = list(self.series)
        series[number] = replace(series[number], **changes)
        return replace(self, series=series)


def plainly(axes, each):
    x, y, label = each.x, each.y, each.name
    match each.sort:
        case "line":
            axes.plot(x, y, label=label)
        case "points":
            axes.scatter(x, y, label=label)
        case "bars":
            axes.bar(x, y, width=np.diff(x).min() / 2, label=label)
        case "band":
            axes.fill_between(x, y, 1.5 * y, label=label)
        case "errors":
            axes.errorbar(x, y, y / 3, fmt="s", label=label)


def otherwise(axes, each):
    """The same, from the other end, by other commands and in other words."""
    x, y, label = each.x[::-1], each.y[::-1], f"The {each.name.title()} model"
    style = {"label": label, "color": f"C{NAMES.index(each.name) + 4}"}
    match each.sort:
        case "line":  # with a point half way along each piece, as the axes show it
            to_page = axes.transScale
            corners = to_page.transform(np.column_stack([x, y]))
            middles = (corners[:-1] + corners[1:]) / 2
            corners = np.insert(corners, range(1, len(x)), middles, axis=0)
            axes.plot(*to_page.inverted().transform(corners).T, "--", **style)
        case "points":
            axes.plot(x, y, "^", **style)
        case "bars":
            axes.bar(x, y, width=np.diff(each.x).min() / 5, **style)
        case "band":
            axes.fill([*x, *x[::-1]], [*1.5 * y, *y[::-1]], **style)
        case "errors":
            axes.errorbar(x, y, [y / 3, y / 3], fmt="o", capsize=3, **style)


def drawn(sketch, draw=plainly, axes=None):
    axes = axes or matplotlib.figure.Figure().subplots()
    axes.set(xscale=sketch.scales[0], yscale=sketch.scales[1])
    for each in sketch.series:
        draw(axes, each)
    axes.set(xlabel=sketch.labels[0], ylabel=sketch.labels[1])
    axes.legend()
    return axes.figure


@st.composite
def sketches(draw, fewest=1):
    """Up to three named series, in units of any size, and over many decades on a log axis."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    scales = draw(st.tuples(*[st.sampled_from(["linear", "log"])] * 2))
    x_unit, y_unit = (10.0 ** draw(st.integers(-12, 9)) for _ in "xy")
    sorts = st.sampled_from(["line", "points", "bars", "band", "errors"])
    series = []
    for name, sort in zip(NAMES, draw(st.lists(sorts, min_size=fewest, max_size=3)), strict=False):
        count = draw(st.integers(4, 12))
        x, y = np.cumsum(rng.uniform(0.2, 0.6, count)), rng.uniform(1, 7, count)
        x, y = (10**v if scale == "log" else v for v, scale in zip((x, y), scales, strict=True))
        series.append(Series(sort, name, x * x_unit, y * y_unit))
    return Sketch(series, scales)


def verdict_on(figure, sketch):
    return judged(figure, expect(drawn(sketch), kind=Plot()))


def quick(count):
    return settings(derandomize=True, max_examples=count, deadline=None)


@quick(20)
@given(sketches(), st.booleans())
def test_the_same_meaning_earns_the_same_marks(sketch, has_extra_panel):
    def answer():
        axes = plt.subplots(1, 1 + has_extra_panel, squeeze=False)[1][0]
        if has_extra_panel:
            axes[0].plot([1, 2, 3], [3, 1, 2])
        drawn(replace(sketch, series=sketch.series[::-1]), otherwise, axes[-1])
        plt.show()
        plt.clf()

    verdict = verdict_on(answer, sketch)
    assert verdict.fraction == 1, said(verdict)


@quick(15)
@given(sketches())
def test_junk_of_the_right_form_earns_nothing(sketch):
    rng = np.random.default_rng(0)
    junk = [replace(each, y=each.y * rng.uniform(1.1, 2, len(each.y))) for each in sketch.series]
    assert verdict_on(drawn(replace(sketch, series=junk)), sketch).fraction == 0


@quick(30)
@given(sketches(fewest=2), st.data())
def test_all_that_the_key_holds_is_compared(sketch, data):
    first, second = sketch.series[:2]
    lowest = np.where(first.y == first.y.min(), 0.8, 1)
    other_scale = {"linear": "log", "log": "linear"}[sketch.scales[1]]
    changes = [
        replace(sketch, series=sketch.series[1:]),
        sketch.changed(0, x=first.x[:-1], y=first.y[:-1]),
        sketch.changed(0, y=first.y * lowest),
        sketch.changed(0, sort="points" if first.sort in ("bars", "band", "errors") else "bars"),
        sketch.changed(0, name=second.name).changed(1, name=first.name),
        replace(sketch, labels=sketch.labels[::-1]),
        replace(sketch, labels=("depth", "")),
        replace(sketch, scales=(sketch.scales[0], other_scale)),
    ]
    assert verdict_on(drawn(data.draw(st.sampled_from(changes))), sketch).fraction < 1


@quick(15)
@given(sketches(fewest=2), st.sampled_from(["shifted x", "logarithms", "a panel each"]))
def test_a_slip_is_charged_once(sketch, slip):
    if slip == "shifted x":
        shift = sketch.series[0].x[0]
        moved = [replace(each, x=each.x + shift) for each in sketch.series]
        figure = drawn(replace(sketch, series=moved))
    elif slip == "logarithms":
        lines = [replace(each, sort="line") for each in sketch.series]
        sketch = Sketch(lines, ("linear", "log"))
        figure = drawn(Sketch([replace(each, y=np.log(each.y)) for each in lines], ("linear",) * 2))
    else:
        figure = matplotlib.figure.Figure()
        for axes, each in zip(figure.subplots(len(sketch.series)), sketch.series, strict=True):
            drawn(replace(sketch, series=[each]), axes=axes)
    verdict = verdict_on(figure, sketch)
    assert (verdict.fraction, len(verdict.hints)) == (0.8, 1), said(verdict)


@st.composite
def wild_traces(draw):
    """What a student's process could send: the right layout, and any numbers at all."""
    sort = draw(st.sampled_from([*panel.AXIS_OF_COLUMN, panel.IMAGE, panel.SURFACE]))
    shape = draw(st.integers(1, 4)), len(panel.AXIS_OF_COLUMN.get(sort, "any"))
    return panel.Trace(sort, draw(arrays(float, shape)), draw(st.text(max_size=3)))


@quick(60)
@given(st.lists(wild_traces(), max_size=4), st.lists(wild_traces(), min_size=1, max_size=3))
def test_no_numbers_break_the_comparison(theirs, ours):
    def value(traces):
        axis = panel.Axis("", "linear")
        return [
            [panel.as_value(panel.Panel(axis, axis, traces, "", "", [], np.ones(0), [], []))]
        ] * 3

    kind = Plot()
    ours = [replace(each, data=np.nan_to_num(each.data).clip(-1e9, 1e9)) for each in ours]
    assert kind.explain(value(theirs), value(ours), 1e-7, 1e-9)
    miss = kind.near_miss(value(theirs), value(ours), 1e-7, 1e-9)
    assert miss is None or miss.credit < 1
