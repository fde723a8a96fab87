import base64
import io
from unittest import mock

import matplotlib.style
import numpy as np
import pytest
from IPython.core.pylabtools import print_figure
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from autograder.execution.parent.session import Session
from autograder.execution.protocol.messages import RunCell
from autograder.execution.student.figures import tight_png


@pytest.fixture(autouse=True)
def default_style():
    """Another test in this process may have imported the course's style, which lays figures out."""
    with matplotlib.style.context("default"):
        yield


def labelled(figure):
    axes = figure.subplots()
    axes.semilogy([1, 1e4], label="a")
    axes.set(xlabel="x", ylabel="y", title="t")
    axes.legend()


def shared(figure):
    for number, axes in enumerate(figure.subplots(2, 2, sharex=True).flat):
        axes.plot([0, 1e6 + number], [number, 9])
        axes.twinx().plot([0, 1])


def with_colour_bar(figure):
    figure.colorbar(figure.subplots().imshow(np.eye(3)), label="z")


def with_styled_ticks(figure):
    axes = figure.subplots()
    axes.loglog([1, 1e3], [2, 9])
    axes.grid(which="both", linestyle=":")
    axes.tick_params(which="both", direction="in", top=True, labelright=True, labelrotation=20)
    axes.xaxis.majorTicks[0].label1.set(color="red", bbox={})
    for number, tick in enumerate(axes.yaxis.get_major_ticks(5)):
        tick.label1.set(fontsize=8 + number, fontweight="bold" if number % 2 else "normal")
        tick.tick1line.set(marker="so"[number % 2], fillstyle="none" if number > 2 else "full")
        tick.gridline.set(color=f"C{number}", linewidth=number)


def ink(pixels):
    rows, columns = np.nonzero((pixels != 255).any(axis=2))
    return pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


@pytest.mark.parametrize("layout", [None, "constrained", "tight"])
@pytest.mark.parametrize("fill", [labelled, shared, with_colour_bar, with_styled_ticks])
def test_the_picture_is_matplotlibs_to_the_pixel(fill, layout, speed_up_matplotlib):
    usual, ours = (FigureCanvasAgg(Figure(layout=layout)) for _ in range(2))
    fill(usual.figure)
    usual.draw()
    speed_up_matplotlib()
    fill(ours.figure)
    picture = Image.open(io.BytesIO(base64.b64decode(tight_png(ours.figure))))
    assert np.array_equal(
        ink(np.asarray(picture.convert("RGBA"))), ink(np.asarray(usual.buffer_rgba()))
    )


def with_legend_outside(figure):
    axes = figure.subplots()
    axes.loglog([1, 1e4], label="a long name")
    axes.annotate("far", (1, 1e4), (-90, 60), textcoords="offset points", arrowprops={})
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def with_labels_outside(figure):
    figure.set_size_inches(3, 1.5)
    figure.set_facecolor("yellow")
    with_colour_bar(figure)
    figure.axes[0].set(xlabel="x", title="two\nlines")


@pytest.mark.parametrize("fill", [with_legend_outside, with_labels_outside])
def test_what_lies_outside_the_figure_is_shown_as_by_ipython_in_one_drawing(fill):
    usual, ours = (FigureCanvasAgg(Figure()).figure for _ in range(2))
    for figure in (usual, ours):
        fill(figure)
    drawn = mock.Mock()
    ours.canvas.mpl_connect("draw_event", drawn)
    picture = Image.open(io.BytesIO(base64.b64decode(tight_png(ours))))
    assert np.array_equal(picture, Image.open(io.BytesIO(print_figure(usual))))
    assert drawn.call_count == 1


@pytest.mark.parametrize(
    "setting", [{}, {"mathtext.default": "bf"}, {"font.sans-serif": "STIXGeneral"}]
)
def test_a_remembered_formula_is_drawn_as_the_settings_now_ask(setting, speed_up_matplotlib):
    def canvas_with_formulas():
        canvas = FigureCanvasAgg(Figure())
        labelled(canvas.figure)
        canvas.figure.axes[0].set_title(r"$\frac{x}{\theta}$")
        return canvas

    with matplotlib.rc_context(setting):
        usual = canvas_with_formulas()
        usual.draw()
    speed_up_matplotlib()
    tight_png(canvas_with_formulas().figure)
    with matplotlib.rc_context(setting):
        picture = Image.open(io.BytesIO(base64.b64decode(tight_png(canvas_with_formulas().figure))))
    assert np.array_equal(
        ink(np.asarray(picture.convert("RGBA"))), ink(np.asarray(usual.buffer_rgba()))
    )


def test_a_see_through_figure_stays_so():
    figure = FigureCanvasAgg(Figure(facecolor="none")).figure
    labelled(figure)
    picture = Image.open(io.BytesIO(base64.b64decode(tight_png(figure))))
    assert picture.getpixel((0, 0))[3] == 0


def test_a_figure_that_nobody_sees_is_not_drawn_but_is_laid_out_for_later_code(launch):
    draw = (
        "import matplotlib.pyplot as plt\naxes = plt.figure(layout='tight').subplots()\nplt.show()"
    )
    results = []
    for is_seen in (True, False):
        with Session(launch(), {}) as session:
            (shown,) = session.run(RunCell(draw, is_seen=is_seen)).outputs
            assert ("image/png" in shown["data"]) == is_seen
            results.append(session.run(RunCell("round(axes.get_position().x0, 4)")).result)
    assert results[0] == results[1] != "np.float64(0.125)"
