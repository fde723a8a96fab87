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


def test_the_order_of_bars_counts_where_the_author_says_so():
    sorting = expect(sorted_bars, COUNTS, kind=Plot(), ordered=True)
    assert judged(lambda counts: counts.sort_values().plot.barh(), sorting).fraction == 1
    assert judged(lambda counts: bars(counts.sort_values()), sorting).fraction == pytest.approx(0.8)
    assert judged(lambda c: c.sort_values().plot.bar().invert_xaxis(), sorting).fraction == 1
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


def test_names_that_differ_in_a_number_are_alike_with_those_numbers():
    def bars_at(*places):
        return lambda counts: plt.bar(places, counts.to_numpy())

    numbered, named = bars_at(1, 2, 3, 4, 5), bars_at("PC1", "PC2", "PC3", "PC4", "PC5")
    by_number, by_name = (expect(key, COUNTS, kind=Plot()) for key in (numbered, named))
    assert judged(named, by_number).fraction == 1
    assert judged(numbered, by_name).fraction == 1
    assert judged(bars_at("PC0", "PC1", "PC2", "PC3", "PC4"), by_number).fraction < 1
    assert judged(bars_at("a1", "b2", "c3", "d4", "e5"), by_number).fraction < 1
    assert judged(bars_at(5, 4, 3, 2, 1), by_name).fraction < 1


def test_a_loss_curve_may_differ_unseen_and_keeps_half_if_a_step_out():
    def curve(steps, ahead=0, guard=0):
        return lambda rate: plt.plot(steps, 1 / (1 + rate * (np.array(steps) + ahead)) + guard)

    rates = [Cases("rates", lambda rng: rng.uniform(0.2, 1), count=3)]
    expectations = expect(curve(range(1, 7)), rates, kind=Plot())
    assert judged(curve(range(1, 7), guard=1e-5), expectations).fraction == 1
    for out in (curve(range(6)), curve(range(1, 6)), curve(range(1, 7), ahead=-1)):
        verdict = judged(out, expectations)
        assert verdict.fraction == pytest.approx(0.5)
        assert "one step too early" in said(verdict)
    assert judged(curve(range(1, 7), ahead=3), expectations).fraction == 0
    strict = expect(curve(range(1, 7)), rates, kind=Plot(), rtol=1e-7)
    assert judged(curve(range(1, 7), guard=1e-5), strict).fraction < 1
