"""Figures, drawn in many right and wrong ways."""

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from autograder.checks import Cases, Mistake, Plot
from autograder.checks.selfcheck.questions.examples import write_examples
from autograder.errors import CourseError
from tests.checks.judged import expect, judged, named, said

matplotlib.use("agg")

SAMPLES = Cases(
    "samples", lambda rng: rng.normal(size=12), count=1, examples=["np.arange(7.0) ** 2"]
)


def bars(x):
    heights, edges = np.histogram(x, 4)
    return (edges[1:] + edges[:-1]) / 2, heights


def curve(count, width=1):
    grid = np.linspace(-3, 3, count)
    return grid, np.exp(-(grid**2) / width)


def counts(x):
    return pd.Series({"up": x.max(), "down": x.min() - 1})


# A reference, other drawings of the same, and drawings of something else.
FIGURES = {
    "points": (
        lambda x: plt.scatter(x, x**2),
        [
            lambda x: plt.plot(x[::-1], x[::-1] ** 2, "r.") + plt.plot([0, 1], [5, 6]),
            lambda x: [plt.scatter(a, a * a) for a in x],
            lambda x: pd.DataFrame({"a": x, "b": x**2}).plot.scatter("a", "b"),
        ],
        [lambda x: plt.scatter(x[1:], x[1:] ** 2), lambda x: plt.scatter([*x, 77], [*x**2, 1])],
    ),
    "histogram": (
        lambda x: plt.hist(x, 4),
        [
            lambda x: plt.bar(*bars(x)),
            lambda x: plt.stairs(*np.histogram(x, 4)),
            lambda x: plt.hist(x, 4, histtype="step"),
        ],
        [lambda x: plt.hist(x, 5)],
    ),
    "categories": (
        lambda x: plt.bar(counts(x).index, counts(x)),
        [lambda x: counts(x)[::-1].plot.bar(), lambda x: counts(x).plot.barh()],
        [lambda x: plt.bar(["down", "up"], counts(x))],
    ),
    "curve": (
        lambda x: (plt.plot(*curve(200)), plt.axvline(x.mean())),
        [lambda x: (plt.plot(*curve(77)), plt.vlines(x.mean(), 0, 1), plt.show(), plt.close())],
        [
            lambda x: (plt.plot(*curve(77, 1.2)), plt.axvline(x.mean())),
            lambda x: (plt.plot(*curve(2)), plt.axvline(x.mean())),
        ],
    ),
    "steps": (
        lambda x: plt.step(np.sort(x), np.arange(1, len(x) + 1) / len(x), where="post"),
        [lambda x: plt.ecdf(x)],
        [lambda x: plt.step(np.sort(x), np.arange(1, len(x) + 1) / len(x))],
    ),
    "curve over data": (
        lambda x: (plt.scatter([-1.6, 0, 1.6], x[:3]), plt.plot(*curve(200))),
        [lambda x: (plt.scatter([-1.6, 0, 1.6], x[:3]), plt.plot(*np.array(curve(77))[:, 15:-15]))],
        [lambda x: (plt.scatter([-1.6, 0, 1.6], x[:3]), plt.plot(*np.array(curve(77))[:, 25:]))],
    ),
    "centres": (
        lambda x: (plt.scatter(x, x**2), plt.scatter(x[:3], x[:3] - 9, c="r")),
        [lambda x: (plt.scatter(x, x**2), plt.scatter(x[:3], x[:3] - 9, c=[0, 1, 2]))],
        [lambda x: plt.scatter([*x, *x[:3]], [*x**2, *x[:3] - 9])],
    ),
    "band": (
        lambda x: plt.fill_between(range(len(x)), x - 1, x + 1),
        [
            lambda x: plt.plot(np.c_[x + 1, x - 1], "--"),
            lambda x: plt.fill([*range(len(x)), *range(len(x))[::-1]], [*x + 1, *x[::-1] - 1]),
        ],
        [lambda x: plt.fill_between(range(len(x)), x - x**2, x + x**2)],
    ),
    "image": (
        lambda x: plt.imshow(np.outer(x, x[:3])),
        [lambda x: plt.colorbar(plt.pcolormesh(np.outer(x, x[:3])))],
        [lambda x: plt.imshow(np.outer(x[:3], x))],
    ),
}


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_is_judged_however_it_was_drawn(name):
    reference, rights, wrongs = FIGURES[name]
    expectations = expect(reference, [SAMPLES], kind=Plot())
    fractions = [judged(answer, expectations).fraction for answer in rights + wrongs]
    assert fractions[: len(rights)] == [1] * len(rights)
    assert max(fractions[len(rights) :]) <= 0.5
    assert not plt.get_fignums()


def powers(x, first=lambda n: n**2, second=np.sqrt, across=lambda n: n, draw=plt.semilogx):
    n = np.abs(x) + 1 + np.arange(len(x))
    draw(across(n), first(n), across(n), second(n))


@pytest.mark.parametrize(
    ("change", "fraction", "names", "words"),
    [
        ({"first": lambda n: 3 * n**2}, 0.5, ["constant factor"], "Otherwise its results are"),
        ({"second": lambda n: n**0.5 - 1}, 0.5, ["constant shift"], "constant shift"),
        ({"across": np.log10, "draw": plt.plot}, 0.8, ["logs for a log axis"], "log scale"),
        ({"first": np.cos}, 0.5, [], "One line is missing"),
        ({"first": np.sqrt}, 0.5, [], "One line is missing"),
        ({"first": np.cos, "second": np.sin}, 0, [], "2 lines are missing"),
    ],
)
def test_a_slip_in_a_figure_keeps_part_of_the_marks(change, fraction, names, words):
    expectations = expect(lambda x: powers(x), [SAMPLES], kind=Plot())
    verdict = judged(lambda x: powers(x, **change), expectations)
    assert (verdict.fraction, named(verdict)) == (pytest.approx(fraction), names)
    assert words in said(verdict)


def test_a_figure_in_a_variable_is_not_released():
    figure, axes = plt.subplots()
    axes.plot([1, 2, 3], [4711, 5, 6], label="fit")
    axes.legend()
    plt.close(figure)
    expectations = expect(figure, kind=Plot())
    assert judged(axes, expectations).fraction == 1
    assert "4711" not in write_examples([expectations])
    axes.get_legend().remove()
    assert said(judged(axes, expectations)) == "The data are right. It has no legend."


def test_a_mistake_in_a_figure_is_named_though_a_label_is_missing_too():
    def histogram(x, **options):
        plt.hist(x, 4, **options)
        plt.xlabel("x")

    mistake = Mistake("counts", histogram, "These are counts.", credit=0.5)
    density = expect(
        lambda x: histogram(x, density=True), [SAMPLES], kind=Plot(), mistakes=[mistake]
    )
    assert judged(histogram, density).fraction == 0.5
    assert named(judged(lambda x: plt.hist(x, 4), density)) == ["counts"]


@pytest.mark.parametrize(
    "draw",
    [
        lambda x: plt.pie(np.abs(x) + 1),
        lambda x: plt.hexbin(x, x, gridsize=3),
        lambda x: plt.quiver(x, x),
        lambda x: plt.polar(x),
        lambda x: plt.scatter(x, x, s=x**2),
        lambda x: plt.gca().add_patch(plt.Circle((0, 0), 1)),
        lambda x: plt.figure().add_subplot(projection="3d").plot(x, x, x),
    ],
)
def test_a_key_that_holds_what_cannot_be_read_is_refused(draw):
    with pytest.raises(CourseError, match=r"cannot be compared.*by hand"):
        expect(lambda x: (draw(x), plt.figure(), plt.plot(x)), [SAMPLES], kind=Plot())


def test_judging_draws_no_pixels(monkeypatch):
    def answer(x):
        plt.semilogy(x**2 + 1, label="squares")
        plt.bar(["a", "b"], [1, 2])
        plt.text(0, 1, "1")
        plt.legend()
        plt.show()

    monkeypatch.delattr(FigureCanvasAgg, "get_renderer")
    monkeypatch.delattr(plt.Figure, "draw")
    assert judged(answer, expect(answer, [SAMPLES], kind=Plot())).fraction == 1


def test_a_legend_names_all_that_the_references_names():
    def draw(x, labels=("observed", "trend")):
        plt.scatter(x, x**2, label=labels[0])
        plt.plot(np.sort(x), 3 * np.sort(x), label=labels[1])
        plt.legend()

    question = expect(draw, [SAMPLES], kind=Plot())
    assert judged(lambda x: draw(x, ("data", "fit")), question).fraction == 1
    for labels in (("data", None), (None, "fit")):
        verdict = judged(lambda x, labels=labels: draw(x, labels), question)
        assert verdict.fraction == pytest.approx(0.8)
        assert "does not name all" in said(verdict)
