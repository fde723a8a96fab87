"""Each kind of answer, written in many right and wrong ways."""

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from autograder.checks import Cases, Goal, Mistake, Plot, Usage
from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.checks.selfcheck.questions.examples import read_examples, write_examples
from autograder.checks.selfcheck.values.plain import Labelled, Other
from autograder.execution.protocol.messages import pack, unpack
from tests.checks.judged import expect, judged, named, said

matplotlib.use("agg")

TABLES = Cases(
    "tables",
    lambda rng: pd.DataFrame({"g": list("cabbca"), "u": rng.random(6), "v": rng.random(6)}),
    count=2,
    examples=["pd.DataFrame({'g': list('zyzx'), 'u': [1, 2, 4, 8], 'v': [0.5, 7, 3, 1]})"],
)
SAMPLES = Cases(
    "samples", lambda rng: rng.normal(size=12), count=1, examples=["np.arange(7.0) ** 2"]
)


def means(table):
    return table.groupby("g").mean()


@pytest.mark.parametrize(
    ("answer", "fraction", "words"),
    [
        (lambda t: means(t).iloc[::-1, ::-1], 1, ""),
        (lambda t: means(t).to_dict(), 1, ""),
        (lambda t: t.pivot_table(index="g").astype("Float64"), 1, ""),
        (lambda t: means(t).T, 0.8, "transposed"),
        (lambda t: means(t).to_numpy(), 0.8, "lack their labels"),
        (lambda t: means(t).round(2), 0.8, "rounded"),
        (lambda t: means(t).set_axis(["v", "u"], axis=1), 0, "wrong labels"),
        (lambda t: means(t).rename(columns={"u": "U"}), 0.8, "letter case"),
        (lambda t: means(t).rename(columns={"u": "w"}), 0.5, "lacks the column `u`"),
        (lambda t: t.sort_values("u", inplace=True) or means(t), 0.75, "changes its input"),
    ],
)
def test_frames(answer, fraction, words):
    verdict = judged(answer, expect(means, [TABLES]))
    assert (verdict.fraction, words in said(verdict)) == (fraction, True), said(verdict)


def test_labels_that_are_part_of_the_answer_are_not_made_up():
    def best(table):
        return means(table)["u"].nlargest(2)

    assert judged(lambda t: best(t).to_numpy(), expect(best, [TABLES])).fraction == 0


def test_row_numbers_do_not_count():
    tidy = expect(lambda t: means(t).reset_index(), [TABLES])
    assert judged(lambda t: means(t).reset_index().set_axis([7, 8, 9]), tidy).fraction == 1
    unsorted = judged(lambda t: t.groupby("g", sort=False, as_index=False).mean(), tidy)
    assert (unsorted.fraction, named(unsorted)) == (1, [])
    assert judged(lambda t: t.u.to_numpy() * 2, expect(lambda t: t.u * 2, [TABLES])).fraction == 1


def test_labels_of_other_types_and_parts_of_a_dict():
    days = pd.to_datetime(["2020-01-02", "2020-01-01"])
    by_day = expect(pd.Series([1.0, None], days))
    assert judged({days[1].date(): None, days[0].date(): 1}, by_day).fraction == 1
    assert judged({2.0: "b", 1.0: "a"}, expect({1: "a", 2: "b"})).fraction == 1
    stats = expect(lambda x: {"low": x.min(), "sum": x.sum()}, [SAMPLES], parts=["low", "sum"])
    assert judged(lambda x: {"sum": x.sum(), "low": x.max()}, stats).fraction == 0.5


def test_a_hidden_label_is_never_quoted():
    def answer(table):
        return means(table) if len(table) == 4 else means(table).rename(index={"a": "SECRET"})

    assert "SECRET" not in str(judged(answer, expect(means, [TABLES])).hints)


@pytest.mark.parametrize(
    ("right", "choices", "answer", "fraction"),
    [
        ({"a", "c"}, "abcd", "c, A", 1),
        ({"a", "c"}, "abcd", "a and c", 1),
        ({"a", "c"}, "abcd", np.array(["c", "a"]), 1),
        ({"a", "c"}, "abcd", ["a, c"], 1),
        ({"a", "c"}, "abcd", {"a": True, "b": False, "c": True, "d": False}, 1),
        ({"a", "c"}, "abcd", {"a": False, "c": False}, 0),
        ({"a", "c"}, "abcd", {"a": "less variance", "c": "smaller weights"}, 1),
        ("b", "abcd", ["b, c"], 0),
        ({"a", "c"}, "abcd", "abcd", 0),
        ({"a", "c"}, "abcd", "abc", 0.5),
        ("n", ["n", "N"], "N", 0),
        ("n", ["n", "N"], "(n)", 1),
        ("setosa", (), ["setosa", "virginica"], 0),
        ([], "abcd", set(), 1),
        ("bias and variance", ["bias", "bias and variance"], " Bias and variance", 1),
        (10, [1, 10, 100], 10.0, 1),
        (False, (), np.False_, 1),
        (False, (), "true", 0),
        ("Adelie", (), "adelie ", 1),
    ],
)
def test_choices_and_text(right, choices, answer, fraction):
    assert judged(answer, expect(right, choices=choices)).fraction == fraction


def use(model, x):
    return model.fit(x[:, None], x**2).predict([[1.0], [3.0]])


class ByHand(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        assert not hasattr(self, "mean_"), "each input gets a fresh copy"
        self.mean_, self.sd_, self.level_ = X.mean(), X.std(), y.mean()
        z = (X[:, 0] - self.mean_) / self.sd_
        self.slope_ = z @ y / (z @ z + 2)
        return self

    def predict(self, X):
        return self.level_ + self.slope_ * (np.array(X) - self.mean_) / self.sd_


def test_estimators():
    unscaled = Mistake("unscaled", Ridge(2), "Scale first.", credit=0.3)
    pipeline = make_pipeline(StandardScaler(), Ridge(2))
    expectations = expect(pipeline, [SAMPLES], kind=Usage(use), mistakes=[unscaled])
    assert judged(ByHand(), expectations).fraction == 1
    assert judged(make_pipeline(Ridge(2.0)), expectations).fraction == 0.3
    assert "It has no `predict`" in said(judged(StandardScaler(), expectations))


ERROR = Goal("error", lambda guess, x: abs(guess - x.mean()), full=0.1, none=1.1)


def test_a_goal_gives_credit_by_degree_and_hides_what_it_must():
    expectations = expect(np.mean, [SAMPLES], goal=ERROR)
    offsets = (0.05, 0.6, 31337)
    near, half, far = (judged(lambda x, d=d: x.mean() + d, expectations) for d in offsets)
    assert [near.fraction, half.fraction, far.fraction] == pytest.approx([1, 0.5, 0])
    assert said(half) == "Its error is 0.6. Full marks need 0.1 or less."
    assert "31" not in said(far)
    released = read_examples(write_examples([expectations]))["f"]
    assert (released.goal, judged(np.max, released).fraction) == (None, 1)
    assert judged(np.sort, released).fraction == 0


EVERY_KIND = [
    expect(means, [TABLES], mistakes=[Mistake("sum", lambda t: t.groupby("g").sum(), "")]),
    expect(lambda x: (x.mean(), x), [SAMPLES], parts=["mean", "data"]),
    expect(lambda x: plt.plot(x), [SAMPLES], kind=Plot(x="x")),
    expect(np.mean, [SAMPLES], goal=Goal("luck", lambda guess, x: guess == x[0], any_shape=True)),
    expect(pd.Series({"a": 0.317}), goal=Goal("luck", lambda guess: guess[0] == 0.317)),
    expect("b", choices="abc"),
    expect(0.317),
]
ARRAYS = st.sampled_from([np.empty(0), np.ones(1), np.ones(3), np.ones((2, 2)), np.ones((3, 0))])
LABELS = st.sampled_from(["a", "u", "v", "g", "x", "line", "bars", "image"])


def labelled(inner):
    kinds = st.sampled_from(["dict", "Series", "DataFrame"])
    return st.builds(
        lambda kind, pairs, named: Labelled(
            kind, [label for label, _ in pairs if named], [item for _, item in pairs]
        ),
        kinds,
        st.lists(st.tuples(LABELS, inner), max_size=3),
        st.booleans(),
    )


VALUES = st.recursive(
    st.none() | st.floats(max_value=-1) | st.just("[1]") | ARRAYS | st.just(Other("thing")),
    lambda inner: st.lists(inner, max_size=3) | labelled(inner),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(VALUES, VALUES)
def test_whatever_a_process_sends_is_assessed_as_wrong(first, second):
    sent = [
        unpack(pack(Outcome(each, mending="broadcast", mended=each))) for each in (first, second)
    ]
    for expectations in EVERY_KIND:
        outcomes = [sent[number % 2] for number in range(len(expectations.cases))]
        verdict = assess(expectations, outcomes)
        assert verdict.fraction == 0
        assert verdict.hints
