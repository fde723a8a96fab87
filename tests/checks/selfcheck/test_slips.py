"""Credit for known mistakes, and the slips that are named in any question."""

import numpy as np
import pytest

from autograder.checks import Cases, Mistake
from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.questions.calls import Outcome
from tests.checks.judged import expect, judged, named, said


def draw(rng):
    n = rng.integers(4, 12)
    return rng.normal(size=(n, 3)), rng.normal(size=n), rng.normal(size=3)


DATA = Cases(
    "ordinary data",
    draw,
    examples=[
        "np.array([[1, 2, 0.3], [0, 1.7, 3]]), np.array([2.0, 7.1]), np.array([0.31, 1.27, 2.9])",
        "np.eye(4, 3) + 0.123, np.array([1, 5, 2, 0.7]), np.array([1.11, 0.57, 3.3])",
    ],
    share=3,
    hint="Think of the penalty.",
    shape_hint="Return one flat array.",
)
ZEROS = Cases("no error", fixed=[(np.zeros((2, 3)), np.zeros(2), np.ones(3))])


def errors(X, y, w):
    return np.sum((y - X @ w) ** 2)


def loss(X, y, w):
    return errors(X, y, w) + w @ w


LOSS = expect(
    loss,
    [DATA, ZEROS],
    rtol=1e-4,
    mistakes=[
        Mistake("no penalty", errors, "No penalty.", credit=0.2),
        Mistake("halved", lambda *a: loss(*a) / 2, "Halved.", credit=0.5),
        Mistake("mean", lambda X, y, w: errors(X, y, w) / len(y) + w @ w, "Mean.", credit=0.6),
        Mistake("absolute", lambda X, y, w: errors(X, y, w) + abs(w).sum(), "L1.", credit=0.4),
    ],
)
RESIDUALS = expect(lambda X, y, w: y - X @ w, [DATA])
targets, size, first_example = np.array([5.0, 6.0]), 7, [1, 4]


@pytest.mark.parametrize(
    ("answer", "fraction", "names"),
    [
        (lambda *a: loss(*a) / 2, 0.5, ["halved"]),
        (lambda X, y, w: errors(X, y, w) / len(y) + w @ w, 0.6, ["mean"]),
        # It also fails an edge case that the mistake gets right.
        (lambda X, y, w: errors(X, y, w) / len(y) + w @ w if y.any() else 0, 0.45, ["mean"]),
        (lambda *a: round(loss(*a), 1), 0.8, ["rounded"]),
        (lambda *a: str(loss(*a)), 0.8, ["text for a number"]),
        (lambda *a: (loss(*a), a[2]), 0.8, ["returns too much"]),
        (lambda *a: {"loss": loss(*a)}, 0.8, ["dict for a tuple"]),
        (lambda X, y, w: np.sum((y - X @ w) ** 2 + w @ w), 0.5, ["a term counts n times"]),
        (lambda X, y, w: loss(X, y, w) / len(y), 0.5, ["n times too small"]),
        (lambda X, y, w: np.sum((y[:, None] - X @ w) ** 2) + w @ w, 0.5, ["(n, 1) with (n,)"]),
        (
            lambda X, y, w: np.sum((y - X @ w.reshape(-1, 1)) ** 2) + w @ w,
            0.5,
            ["(n, 1) with (n,)"],
        ),
        (lambda X, y, w: loss(X, targets, w), 0.5, ["global for an argument"]),
        (lambda X, y, w: loss(X, y_train, w), 0.5, ["global for an argument"]),  # noqa: F821
        (lambda X, y, w: loss(X, y, w) * size / len(y), 0.5, ["global for an argument"]),
        (lambda *a: errors(*a) / 2, 0.1, ["no penalty", "halved"]),
        (lambda X, y, w: errors(X, y, w) / len(y) + abs(w).sum(), 0.24, ["mean", "absolute"]),
        (lambda *a: round(loss(*a) / 2, 1), 0.4, ["rounded", "halved"]),
        (lambda X, y, w: errors(X, y, w) + size, 0, []),
        (lambda *a: loss(*a) * 1.002, 0.5, ["constant factor"]),
        (lambda X, y, w: loss(X, y, w) + len(y) * 0.9, 0.5, ["a constant for each datum"]),
        (lambda *a: int(loss(*a)), 0, []),
        (lambda *a: 0, 0, []),
    ],
)
def test_credit_and_names(answer, fraction, names):
    verdict = judged(answer, LOSS)
    assert sorted(named(verdict)) == sorted(names)
    assert verdict.fraction == pytest.approx(fraction)


def test_a_function_that_reads_only_the_notebooks_data_has_slipped():
    spread = expect(
        np.var, [Cases("data", lambda rng: rng.random(5), examples=["[1, 4]", "[2, 9]"])]
    )
    verdict = judged(lambda values: np.var(targets), spread)
    assert (verdict.fraction, named(verdict)) == (0.5, ["global for an argument"])
    assert judged(lambda values: np.mean(targets), spread).fraction == 0
    assert judged(lambda values: np.var(first_example), spread).fraction == 0.5


def test_the_public_examples_are_enough_to_name_a_slip():
    public = LOSS.public()
    verdict = judged(lambda X, y, w: loss(X, targets, w), public)
    assert verdict.hints[0].example.endswith("replace: targets -> y")
    assert set(named(judged(lambda *a: errors(*a) / 2, public))) == {"no penalty", "halved"}


def test_a_claimed_mending_earns_nothing_without_the_hidden_results():
    claims = [
        Outcome(
            1.5 * number, mending="global a -> b", mended=case.expected if case.input.text else 0.0
        )
        for number, case in enumerate(LOSS.cases)
    ]
    verdict = assess(LOSS, claims)
    assert (verdict.fraction, named(verdict)) == (0, [])


def test_a_right_answer_is_not_run_again():
    calls = []
    judged(lambda *a: calls.append(1) or loss(*a), LOSS)
    assert len(calls) == len(LOSS.cases)


def test_packaging_of_arrays():
    pair = expect(lambda X, y, w: (w * 2, y.sum()), [DATA])
    matrix = expect(lambda X, y, w: X * w, [DATA])
    for answer, expectations, name in [
        (lambda X, y, w: (y - X @ w)[::-1], RESIDUALS, "wrong order"),
        (lambda X, y, w: (X * w).T, matrix, "transposed"),
        (lambda X, y, w: (X * w).ravel(), matrix, "wrong shape"),
        (lambda X, y, w: (X * w)[:, ::-1], matrix, "wrong order"),
        (lambda X, y, w: [*w * 2, y.sum()], pair, "wrong shape"),
        (lambda X, y, w: (w[::-1] * 2, y.sum()), pair, "wrong order"),
        (lambda X, y, w: (w * 2, round(y.sum(), 2)), pair, "rounded"),
    ]:
        verdict = judged(answer, expectations)
        assert (verdict.fraction, named(verdict)) == (0.8, [name])


def test_a_range_that_is_off_by_one():
    for answer, fraction in [
        (lambda X, y, w: [7, *(y - X @ w)], 0.5),
        (lambda X, y, w: (y - X @ w)[1:], 0),
        (lambda X, y, w: [*(y - X @ w)[:-1], 0], 0),
    ]:
        verdict = judged(answer, RESIDUALS)
        assert (verdict.fraction, named(verdict)) == (fraction, ["off by one"])


def test_doing_nothing_is_no_slip_where_the_task_is_to_reverse():
    assert judged(lambda X, y, w: y, expect(lambda X, y, w: y[::-1], [DATA])).fraction == 0
    assert judged(lambda X, y, w: y, expect(lambda X, y, w: 2 * y, [DATA])).fraction == 0


def test_a_mistake_is_named_beside_another_wrong_part():
    both = expect(
        lambda X, y, w: (y.mean(), y.var()),
        [DATA],
        parts=["mean", "variance"],
        mistakes=[Mistake("n - 1", lambda X, y, w: (y.mean(), y.var(ddof=1)), "Over n - 1.")],
    )
    assert said(judged(lambda X, y, w: (y.mean(), y.var(ddof=1)), both)).startswith(
        "The mean is right."
    )
    verdict = judged(lambda X, y, w: (np.median(y) + 1, y.var(ddof=1)), both)
    assert verdict.fraction == 0
    assert said(verdict) == "Over n - 1. Apart from that, look at the mean."
    verdict = judged(lambda X, y, w: (np.median(y) + 1, y.var()), both)
    assert verdict.fraction == 0.5
    assert said(verdict).startswith("The mean is wrong. The variance is right.")


def test_a_hint_appears_only_when_it_is_true():
    flat = said(judged(lambda X, y, w: y + X @ w, RESIDUALS))
    assert "penalty" in flat and "flat" not in flat
    square = said(judged(lambda X, y, w: np.outer(y, y), RESIDUALS))
    assert "flat" in square and "penalty" not in square
    near = said(judged(lambda X, y, w: (y - X @ w) * (1 + 1e-4 * y[0]), RESIDUALS))
    assert "not near enough" in near and "round" not in near


def test_items_of_unlike_shape_are_described_where_they_differ():
    triple = expect(lambda X, y, w: (w, 1.0 * len(y), "ok"), [DATA])
    assert "holds 2 numbers where 3 numbers" in said(
        judged(lambda X, y, w: (w[:2], 1, "ok"), triple)
    )
    assert "sequence" not in said(judged(lambda X, y, w: (w, len(y), "no"), triple))
