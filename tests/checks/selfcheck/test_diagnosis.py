import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.checks import Cases, Code, Mistake
from autograder.checks.expansion import build_expectations
from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.questions.calls import Outcome, try_answer
from autograder.checks.selfcheck.questions.examples import read_examples, write_examples
from autograder.checks.selfcheck.values.comparing import close
from autograder.checks.selfcheck.values.plain import Other, plain
from autograder.checks.specification import Check
from autograder.execution.protocol.messages import pack, unpack

ORDINARY = Cases(
    "ordinary data",
    lambda rng: rng.uniform(1, 9, size=rng.integers(3, 9)),
    examples=["np.array([1.0, 2.0, 6.0])", "np.array([4.0, 9.0, 7.0])"],
    share=2,
)
OFFSET = Cases("a large offset", lambda rng: 1e9 + rng.normal(size=9), rtol=1e-4)
SINGLE = Cases("one value", fixed=[np.array([777.0])], hint="Think of n = 1.")
MISTAKES = [
    Mistake("n - 1", lambda x: x.var(ddof=1), "Divides by n - 1."),
    Mistake("xor", lambda x: x ^ 2, "Not a power."),
    Mistake("one pass", lambda x: np.mean(x**2) - x.mean() ** 2, "Cancels.", unstable=True),
]


def expectations(reference=np.var, cases=(ORDINARY, OFFSET, SINGLE), seed=0, **options):
    return build_expectations(
        Check(name="f", points=1, reference=reference, cases=cases, **options), seed
    )


def verdict(answer, of=None):
    of = of or expectations(mistakes=MISTAKES)
    return assess(of, try_answer({"f": answer}, of.probe, [case.input for case in of.cases]))


def in_place(x):
    x -= x.mean()
    return np.mean(x**2)


@pytest.mark.parametrize(
    "wrap",
    [
        float,
        np.array,
        np.atleast_2d,
        pd.Series,
        Fraction,
        Decimal,
        sp.Float,
        complex,
        lambda v: [v],
    ],
)
def test_any_form_of_the_right_number_passes(wrap):
    assert verdict(lambda x: wrap(x.var())).fraction == 1


@pytest.mark.parametrize(
    ("answer", "fraction", "mistake", "words"),
    [
        (lambda x: sum((x - x.mean()) ** 2) / (len(x) - 1), 0, "n - 1", "n - 1"),
        (lambda x: (x - x.mean()) ^ 2, 0, "xor", "Not a power"),
        (lambda x: x @ x / len(x) - x.mean() ** 2, 0.75, "one pass", "Cancels"),
        (lambda x: x + "a", 0, "", "raises"),
        (lambda x: len(3), 0, "", "`TypeError`"),
        (lambda x: x.var(ddof=2), 0, "", "wrong for ordinary data"),
        (lambda x: -x.var(), 0.5, "wrong sign", "sign"),
        (lambda x: x.var() / 2, 0.5, "constant factor", "factor of 0.5"),
        (lambda x: x.var() + 3, 0.5, "constant shift", "shift of +3"),
        (lambda x: x.std(), 0.5, "square root", "square root"),
        (lambda x: round(x.var(), 4), 0.8, "rounded", "rounded"),
        (0.5, 0, "", "is no function"),
        (lambda x: None, 0, "", "`None`"),
        (lambda x: x, 0, "", "3 numbers where one number"),
        (lambda x: "0.5", 0, "", "text where"),
        (lambda x: 0, 0, "", "same value"),
        (
            lambda x: x.var() * np.log(len(x)) / np.log(len(x)),
            0.75,
            "",
            "one value. It gives `nan`",
        ),
        (in_place, 0.75, "", "changes its input"),
    ],
)
def test_wrong_answers(answer, fraction, mistake, words):
    found = verdict(answer)
    (hint,) = found.hints
    assert (found.fraction, hint.mistake) == (fraction, mistake)
    assert words in hint.text
    assert "777" not in str(hint)


def test_mistakes_that_fit_equally_are_not_named():
    twins = expectations(mistakes=[MISTAKES[0], Mistake("twin", MISTAKES[0].function, "Other.")])
    assert verdict(MISTAKES[0].function, twins).hints[0].mistake == ""


def test_parts_earn_their_shares_and_are_named():
    both = expectations(lambda x: (x.mean(), x.var()), [ORDINARY], parts=["mean", "variance"])
    half = verdict(lambda x: [x.mean(), 2 * x.var()], both)
    assert half.fraction == 0.75
    assert "The variance is wrong. It is off by a constant" in half.hints[0].text
    other = verdict(lambda x: [x.mean(), x.max()], both)
    assert (other.fraction, other.hints[0].text) == (
        0.5,
        "The mean is right. The variance is wrong.",
    )
    swapped = verdict(lambda x: (x.var(), x.mean()), both)
    assert swapped.fraction == 0.8
    assert "It should be: mean, variance." in swapped.hints[0].text


def test_arrays_that_are_reversed_or_transposed():
    assert (
        "reverse" in verdict(lambda x: x[::-1], expectations(lambda x: x, [ORDINARY])).hints[0].text
    )
    powers = expectations(lambda x: np.vander(x, 2), [ORDINARY])
    assert "transposed" in verdict(lambda x: np.vander(x, 2).T, powers).hints[0].text


def test_a_result_is_judged_by_what_it_achieves():
    def total(w, x):
        return w.sum()

    split = expectations(lambda x: np.array([x.sum(), 0]), [ORDINARY], measure=total)
    assert verdict(lambda x: np.matrix([[1], [x.sum() - 1]]), split).fraction == 1
    assert verdict(lambda x: [1, x.sum()], split).fraction == 0


def test_functions_and_generators_arrive_fresh():
    def reference(f, rng):
        return f(rng.normal())

    cases = [Cases("draws", lambda rng: (Code("lambda v: np.abs(v)"), np.random.default_rng(3)))]
    assert verdict(reference, expectations(reference, cases)).fraction == 1


k, n, t = sp.symbols("k n t")


@pytest.mark.parametrize(
    ("answer", "fraction"),
    [
        (1 - (n - k) / n, 1),
        (sp.Symbol("k", positive=True) / n, 1),
        (sp.solve(k / t - n, t), 1),
        (sp.Eq(t, k / n), 1),
        (sp.Sum(1 / n, (t, 1, k)), 1),
        (n / k, 0.5),
        (k / t, 0),
        ("k / n", 0),
    ],
)
def test_derivations(answer, fraction):
    cases = [Cases("counts", lambda rng: (rng.integers(1, 5), rng.integers(5, 50)))]
    assert (
        verdict(answer, expectations(lambda k, n: k / n, cases, symbols=["k", "n"])).fraction
        == fraction
    )


def test_huge_results_are_not_examined():
    for huge in ([0.0, np.zeros(2)] * 1200, ["a"] * 60_000, np.empty((10**9, 0)), range(10**12)):
        assert isinstance(plain(huge), Other)


def test_hidden_inputs_follow_the_seed_and_stay_out_of_the_examples():
    first, again, other = (expectations(mistakes=MISTAKES, seed=seed) for seed in (1, 1, 2))
    inputs = [[case.input for case in each.cases] for each in (first, again, other)]
    assert inputs[0] == inputs[1] != inputs[2]
    text = write_examples([first])
    assert text == write_examples([other])
    assert len(json.loads(text)[0]["cases"]) == 2
    assert verdict(MISTAKES[0].function, read_examples(text)["f"]).hints[0].mistake == "n - 1"


LEAVES = st.none() | st.floats() | st.integers() | st.text(max_size=3) | st.binary(max_size=2)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner)))
def test_any_result_crosses_the_channel_and_is_assessed(thing):
    value = plain(thing)
    arrived = unpack(pack(Outcome(value))).value
    assert close(arrived, value, 0, 0) == close(value, value, 0, 0)
    both = expectations(lambda x: (x.mean(), x), [ORDINARY], parts=["mean", "data"])
    assert assess(both, [Outcome(arrived)] * len(both.cases)).fraction == 0
