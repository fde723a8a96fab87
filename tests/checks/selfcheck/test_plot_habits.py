import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from autograder.checks import Cases, Plot
from tests.checks.judged import expect, judged, said

matplotlib.use("agg")
COUNTS = [Cases("counts", lambda rng: pd.Series(rng.permutation(5) + 1, list("abcde")), count=3)]


def bars(counts):
    plt.bar(counts.index, counts)


def sorted_bars(counts):
    bars(counts.sort_values(ascending=False))


def test_the_order_of_bars_counts_where_the_key_sorts_them():
    sorting = expect(sorted_bars, COUNTS, kind=Plot())
    assert judged(lambda counts: counts.sort_values().plot.barh(), sorting).fraction == 1
    verdict = judged(bars, sorting)
    assert verdict.fraction == pytest.approx(0.8)
    assert "not in the order" in said(verdict)
    assert judged(bars, expect(sorted_bars, COUNTS, kind=Plot(), ordered=False)).fraction == 1
    assert judged(sorted_bars, expect(bars, COUNTS, kind=Plot())).fraction == 1


@pytest.mark.parametrize("frequency", ["D", "W", "MS", "ME", "QE", "YE", "h"])
def test_dates_are_the_same_whether_pandas_or_matplotlib_draws_them(frequency):
    dates = pd.date_range("2020-01-01", periods=9, freq=frequency)
    series = [Cases("series", lambda rng: pd.Series(rng.random(9), dates), count=1)]
    expectations = expect(lambda s: plt.plot(s.index, s), series, kind=Plot())
    assert judged(lambda s: s.plot(), expectations).fraction == 1
    assert judged(lambda s: s.shift(3, freq=frequency).plot(), expectations).fraction < 1


def roc(scores, is_positive, thresholds):
    rates = [[np.mean(scores[of] >= t) for t in thresholds] for of in (~is_positive, is_positive)]
    plt.plot(*rates)


def test_a_roc_curve_through_a_fine_grid_may_cut_a_corner():
    scores = np.linspace(0.02, 0.98, 24)
    scores[11] = scores[12] - 1e-5
    is_positive = np.arange(24) % 2 == 0
    data = [Cases("scores", fixed=[(scores, is_positive)])]
    exact = expect(lambda s, y: roc(s, y, [*s, 2]), data, kind=Plot())
    assert judged(lambda s, y: roc(s, y, np.linspace(0, 1, 1001)), exact).fraction == 1
    assert judged(lambda s, y: roc(s, y, [0] * 500 + [1] * 500), exact).fraction < 1
    assert judged(lambda s, y: roc(s, ~y, np.linspace(0, 1, 1001)), exact).fraction < 1
