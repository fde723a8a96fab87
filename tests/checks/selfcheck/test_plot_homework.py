"""The figures of a typical homework, each drawn in right and wrong ways (model-labelled)."""

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from sklearn import metrics

from autograder.checks import Cases, Plot
from tests.checks.judged import expect, judged, said

matplotlib.use("agg")

KINDS = np.array(["setosa", "versicolor", "virginica"])
EPOCHS = np.arange(1, 9)


def sample(rng):
    classes = np.arange(30) % 3
    return rng.normal(size=30) + classes, rng.normal(size=30) - classes, classes


def labelled(x, y, legend=False):
    plt.gca().set(xlabel=x, ylabel=y)
    if legend:
        plt.legend()


def table(a, b, c):
    return pd.DataFrame({"length": a, "width": b, "kind": KINDS[c]})


def histogram(a, b, c, words=("length", "density"), **options):
    plt.hist(a, **{"bins": 6, "density": True} | options)
    labelled(*words)


def by_class(a, b, c, names=KINDS, draw=plt.scatter, words=("length", "width")):
    for number, name in enumerate(names):
        draw(a[c == number], b[c == number], label=name)
    labelled(*words, legend=True)


def by_colour(a, b, c, names=KINDS):
    dots = plt.scatter(a, b, c=c)
    plt.legend(dots.legend_elements()[0], list(names))
    labelled("length", "width")


def confusion(a, c):
    return metrics.confusion_matrix(c, np.clip(np.round(a + 0.6), 0, 2).astype(int))


def matrix(counts, words=("predicted", "true"), written=None):
    plt.imshow(counts)
    for (row, column), count in np.ndenumerate(counts if written is None else written):
        plt.text(column, row, count, ha="center")
    plt.xticks(range(3), KINDS)
    plt.yticks(range(3), KINDS)
    labelled(*words)


def confusion_matrix(a, b, c):
    matrix(confusion(a, c))


def heat_map(counts):
    sns.heatmap(pd.DataFrame(counts, KINDS, KINDS), annot=True)
    labelled("Predicted class", "Actual class")


def summary(a):
    runs = a.reshape(5, 6)
    return np.arange(1, 6), runs.mean(axis=1), runs.std(axis=1)


def error_bars(a, b, c, stretch=1, **options):
    depth, mean, spread = summary(a)
    plt.errorbar(depth, mean, stretch * spread if stretch else None, **options)
    labelled("depth", "score")


def band(a, b, c, stretch=1, shade=plt.fill_between):
    depth, mean, spread = summary(a)
    plt.plot(depth, mean)
    shade(depth, mean - stretch * spread, mean + stretch * spread)
    labelled("depth", "score")


def losses(a):
    return {"training": 10.0 ** (a[0] - EPOCHS), "validation": 10.0 ** (a[1] - EPOCHS / 2)}


def learning(a, b, c, epochs=EPOCHS, names=None, draw=plt.semilogy, change=lambda loss: loss):
    for name, loss in zip(names or losses(a), losses(a).values(), strict=True):
        draw(epochs, change(loss), label=name)
    labelled("epoch", "loss", legend=True)


def learning_apart(a, b, c):
    for axes, (name, loss) in zip(plt.subplots(1, 2)[1], losses(a).items(), strict=True):
        axes.semilogy(EPOCHS, loss)
        axes.set(xlabel="epoch", ylabel="loss", title=name)


def learning_labelled_late(a, b, c):
    for name, loss in losses(a).items():
        plt.semilogy(EPOCHS, loss, label=name)
    plt.legend()
    plt.show()
    labelled("epoch", "loss")


def learning_beside_another(a, b, c):
    plt.subplot(1, 2, 1).hist(b)
    plt.subplot(1, 2, 2)
    learning(a, b, c)


def power_law(a, b, c, count=40, power=-0.5, draw=plt.loglog):
    n = np.geomspace(10, 1e6, count)
    draw(n, (2 + a[0] ** 2) * n**power)
    labelled("sample size", "error")


def roc(a, b, c, order=1, axes=(0, 1), diagonal=True, **options):
    rates = metrics.roc_curve(c == 2, a, **options)
    plt.plot(rates[axes[0]][::order], rates[axes[1]][::order])
    if diagonal:
        plt.plot([0, 1], [0, 1], "k--")
    labelled("false positive rate", "true positive rate")


def tallies(a, c):
    return pd.DataFrame(confusion(a, c) + 1, KINDS, ["short", "medium", "long"])


def stacked(a, b, c, base=lambda below, last: below):
    below = last = 0
    for name, heights in tallies(a, c).items():
        plt.bar(KINDS, heights, bottom=base(below, last), label=name)
        below, last = below + heights, heights
    labelled("kind", "count", legend=True)


def regions(a, b, c, draw=plt.contourf, count=60, margin=1, tilt=0.8, lift=-1):
    across, up = (np.linspace(v.min() - margin, v.max() + margin, count) for v in (a, b))
    x, y = np.meshgrid(across, up)
    draw(x, y, (y > tilt * (x - 1) + lift).astype(float))
    plt.scatter(a, b, c=c == 2)
    labelled("length", "width")


def bowl(a, b, c, count=50, stretch=2):
    x, y = np.meshgrid(*[np.linspace(-3, 3, count)] * 2)
    plt.contour(x, y, (x - np.tanh(a[0])) ** 2 + stretch * y**2, levels=[1, 2, 3])
    labelled("intercept", "slope")


def fit(a, b, c, grid=None, draw=plt.scatter, degree=1):
    grid = np.sort(a) if grid is None else grid
    draw(a, b)
    plt.plot(grid, np.polyval(np.polyfit(a, b, degree), grid))
    labelled("length", "width")


def boxes(a, b, c, **options):
    plt.boxplot([a[c == number] for number in range(3)], **options)
    plt.xticks([1, 2, 3], KINDS)
    labelled("kind", "length")


def then(draw, *words):
    return lambda *given: (draw(*given), labelled(*words))


def but(draw, /, **changes):
    return lambda *given: draw(*given, **changes)


def dots(x, y, **options):
    plt.plot(x, y, "x", **options)


# For each reference, other drawings and the share of the points that each earns.
HOMEWORK = {
    histogram: {
        "seaborn": (1, lambda *v: sns.histplot(table(*v), x="length", bins=6, stat="density")),
        "pandas": (
            1,
            then(lambda *v: table(*v).length.plot.hist(bins=6, density=True), "cm", "share"),
        ),
        "outline": (1, but(histogram, histtype="stepfilled")),
        "narrow bars": (1, but(histogram, rwidth=0.8)),
        "counts": (0.5, but(histogram, density=False)),
        "other bins": (0, but(histogram, bins=9)),
        "cumulative": (0, but(histogram, cumulative=True)),
        "labels exchanged": (0.8, but(histogram, words=("Density", "Length (cm)"))),
    },
    by_class: {
        "seaborn": (1, lambda *v: sns.scatterplot(table(*v), x="length", y="width", hue="kind")),
        "seaborn with shapes": (
            1,
            lambda *v: sns.relplot(table(*v), x="length", y="width", hue="kind", style="kind"),
        ),
        "colour map": (1, by_colour),
        "plot": (1, but(by_class, draw=dots)),
        "own words": (1, but(by_class, names=["A", "B", "C"], words=("first", "second"))),
        "names exchanged": (0.8, but(by_class, names=KINDS[::-1])),
        "names of colours exchanged": (0.8, but(by_colour, names=np.roll(KINDS, 1))),
        "one name for all": (0.8, but(by_class, names=["data"] * 3)),
        "lines": (0.5, but(by_class, draw=plt.plot)),
        "one colour": (0.5, but(by_class, draw=lambda *v, **k: plt.scatter(*v, c="k", **k))),
        "a class left out": (0.5, but(by_class, names=KINDS[:2])),
        "x for y": (0.5, lambda a, b, c: by_class(b, a, c, words=("width", "length"))),
    },
    confusion_matrix: {
        "seaborn": (1, lambda a, b, c: heat_map(confusion(a, c))),
        "scikit-learn": (
            1,
            lambda a, b, c: metrics.ConfusionMatrixDisplay(
                confusion(a, c), display_labels=KINDS
            ).plot(),
        ),
        "transposed": (0.5, lambda a, b, c: matrix(confusion(a, c).T)),
        "shares": (0, lambda a, b, c: matrix(confusion(a, c) / 30)),
        "labels exchanged": (0.8, lambda a, b, c: matrix(confusion(a, c), ("True", "Predicted"))),
        "counts misplaced": (
            0.8,
            lambda a, b, c: matrix(confusion(a, c), written=confusion(a, c).T),
        ),
    },
    error_bars: {
        "caps": (1, but(error_bars, capsize=4, marker="o")),
        "pandas": (
            1,
            then(
                lambda a, b, c: pd.Series(summary(a)[1], range(1, 6)).plot(yerr=summary(a)[2]),
                "depth",
                "score",
            ),
        ),
        "standard errors": (0.5, but(error_bars, stretch=6**-0.5)),
        "none": (0.5, but(error_bars, stretch=0)),
    },
    band: {
        "two lines": (0.5, but(band, shade=lambda x, low, high: plt.plot(x, low, x, high))),
        "twice as wide": (0.5, but(band, stretch=2)),
        "none": (0.5, but(band, shade=lambda *given: None)),
        "upper half": (
            0.5,
            but(band, shade=lambda x, low, high: plt.fill_between(x, (low + high) / 2, high)),
        ),
    },
    learning: {
        "pandas": (
            1,
            lambda a, b, c: pd.DataFrame(losses(a), EPOCHS).plot(
                logy=True, xlabel="Epochs", ylabel="MSE"
            ),
        ),
        "short names": (1, but(learning, names=["train", "val"])),
        "cleared": (1, lambda *v: (learning(*v), plt.show(), plt.clf())),
        "an extra panel": (1, learning_beside_another),
        "from epoch 0": (0.8, but(learning, epochs=EPOCHS - 1)),
        "two panels": (0.8, learning_apart),
        "logarithms": (0.8, but(learning, draw=plt.plot, change=np.log10)),
        "linear": (0.8, but(learning, draw=plt.plot)),
        "names exchanged": (0.8, but(learning, names=["test loss", "train loss"])),
        "labelled too late": (0.8, learning_labelled_late),
        "levels off": (0.5, but(learning, change=lambda loss: np.maximum(loss, 1e-5))),
    },
    power_law: {
        "two points": (1, but(power_law, count=2)),
        "seven points": (1, but(power_law, count=7)),
        "another power": (0, but(power_law, count=25, power=-0.55)),
        "one log axis": (0.8, but(power_law, draw=plt.semilogx)),
    },
    roc: {
        "from the other end": (1, but(roc, order=-1)),
        "every threshold": (1, but(roc, drop_intermediate=False)),
        "scikit-learn": (
            1,
            lambda a, b, c: metrics.RocCurveDisplay.from_predictions(
                c == 2, a, plot_chance_level=True
            ),
        ),
        "rates exchanged": (0.5, but(roc, axes=(1, 0))),
        "hard predictions": (0, lambda a, b, c: roc(a > 1, b, c)),
        "initials": (1, then(roc, "FPR", "TPR")),
        "initials exchanged": (0.8, then(roc, "tpr", "fpr")),
        "some initials exchanged": (0.8, then(roc, "TP rate", "FP rate")),
        "no diagonal": (0.5, but(roc, diagonal=False)),
    },
    stacked: {
        "pandas": (1, then(lambda a, b, c: tallies(a, c).plot.bar(stacked=True), "kind", "n")),
        "on their side": (
            1,
            then(lambda a, b, c: tallies(a, c).plot.barh(stacked=True), "count", "kind"),
        ),
        "side by side": (0.5, then(lambda a, b, c: tallies(a, c).plot.bar(), "kind", "count")),
        "hiding each other": (0.5, but(stacked, base=lambda below, last: 0)),
        "each on the last alone": (0.5, but(stacked, base=lambda below, last: last)),
    },
    regions: {
        "finer and tighter": (1, but(regions, count=150, margin=0.5)),
        "mesh": (1, but(regions, draw=plt.pcolormesh)),
        "contour": (1, but(regions, draw=lambda *grid: plt.contour(*grid, levels=[0.5]))),
        "line": (1, but(regions, draw=lambda x, y, z: plt.plot(x[0], 0.8 * x[0] - 1.8))),
        "no boundary": (0.5, but(regions, draw=lambda *grid: None)),
        "one region": (0.5, but(regions, lift=100)),
        "tilted": (0.5, but(regions, tilt=1.3)),
        "moved": (0.5, but(regions, lift=-0.4)),
    },
    bowl: {
        "finer": (1, but(bowl, count=120)),
        "round": (0, but(bowl, stretch=1)),
    },
    fit: {
        "seaborn": (1, lambda *v: sns.regplot(table(*v), x="length", y="width", ci=None)),
        "a longer line": (1, but(fit, grid=np.array([-9.0, 9.0]))),
        "joined points": (0.5, but(fit, draw=plt.plot)),
        "a cubic": (0.5, but(fit, degree=3)),
    },
    boxes: {
        "seaborn": (1, lambda *v: sns.boxplot(table(*v), x="kind", y="length")),
        "on their side": (1, lambda *v: sns.boxplot(table(*v), y="kind", x="length")),
        "other column": (0, lambda a, b, c: boxes(b, a, c)),
    },
}


@pytest.mark.parametrize("reference", HOMEWORK, ids=lambda draw: draw.__name__)
def test_each_drawing_earns_its_share(reference):
    expectations = expect(reference, [Cases("flowers", sample, count=1)], kind=Plot())
    misjudged = {}
    for name, (share, draw) in HOMEWORK[reference].items():
        verdict = judged(draw, expectations)
        if verdict.fraction != pytest.approx(share):
            misjudged[name] = verdict.fraction, said(verdict)
    assert not misjudged
