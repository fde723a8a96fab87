"""A random answer passes however it draws, and fails if it draws something else or nothing."""

import math

import numpy as np
import pandas as pd
import pytest

from autograder.checks import Call, Cases, Mistake, Random
from autograder.checks.selfcheck.kinds.samples import are_alike
from autograder.checks.selfcheck.questions.examples import read_examples, write_examples
from autograder.errors import CourseError
from tests.checks.judged import expect, judged, named, said

SAMPLES = [Cases("samples", examples=[(np.arange(9.0) ** 2, np.random.default_rng(1))])]


def resample(x, rng):
    return rng.choice(x, len(x))


@pytest.fixture(scope="module")
def resampling():
    shuffles = Mistake("shuffles", lambda x, rng: rng.permutation(x), "Put each back.")
    return expect(resample, SAMPLES, kind=Random(), mistakes=[shuffles])


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda x, rng: [x[int(rng.random() * len(x))] for _ in x], ""),
        (lambda x, rng: np.random.choice(x, len(x)), "given seed"),  # noqa: NPY002
        (lambda x, rng: rng.choice(x, len(x), replace=False), "Put each back."),
        (lambda x, rng: rng.choice(x[:-1], len(x)), "distribution"),
        (lambda x, rng: resample(x, np.random.default_rng(0)), "same result on every call"),
    ],
)
def test_a_resample(resampling, answer, words):
    verdict = judged(answer, resampling)
    assert verdict.fraction == (0 if words else 1)
    assert words in said(verdict)


def test_selfcheck_tells_an_answer_that_never_draws(resampling):
    released = read_examples(write_examples([resampling]))["f"]
    assert [judged(f, released).fraction for f in (resample, lambda x, rng: x)] == [1, 0]


def test_a_formula_does_not_pass_for_a_bootstrap():
    def error(x, *, seed):
        return np.random.default_rng(seed).choice(x, (50, len(x))).mean(axis=1).std()

    def by_columns(x, seed):
        return x[np.random.RandomState(seed).randint(len(x), size=(len(x), 50))].mean(0).std()

    cases = [Cases("samples", fixed=[Call(np.arange(9.0), seed=4)])]
    question = expect(error, cases, kind=Random(seed="seed"))
    assert judged(by_columns, question).fraction == 1
    formula = judged(lambda x, seed: x.std() / 3, question)
    assert (formula.fraction, named(formula)) == (0, [])
    with pytest.raises(CourseError, match="hardly varies"):
        expect(error, cases, kind=Random())


def is_a_split(result, n, seed):
    return len(result[1]) == 4 and sorted([*result[0], *result[1]]) == list(range(n))


@pytest.mark.parametrize("n", [8, 13])
def test_a_split_is_drawn_from_its_seed_and_not_merely_shuffled(n):
    def split(n, seed):
        rows = np.random.default_rng(seed).permutation(n)
        return rows[4:], rows[:4]

    def shuffled_afterwards(n, seed):
        rng = np.random.default_rng(seed)
        return rng.permutation(range(4, n)), rng.permutation(4)

    question = expect(split, [Cases("sizes", fixed=[(n, 0)])], kind=Random(is_a_split, seed=1))
    assert judged(lambda n, seed: list(map(sorted, split(n, seed))), question).fraction == 1
    for answer, words in [
        (lambda n, seed: split(n, None), "same seed gives different results"),
        (shuffled_afterwards, "only their order is random"),
    ]:
        verdict = judged(answer, question)
        assert (verdict.fraction, words in said(verdict)) == (0, True), said(verdict)


def stay_in_step(result, x, y, rng):
    return all(result[2] == 2 * result[0]) and all(result[3] == 2 * result[1])


@pytest.mark.parametrize("holds", ["", stay_in_step])
def test_a_split_of_two_arrays_keeps_them_in_step(holds):
    def split(x, y, rng, is_in_step=True):
        rows = rng.permutation(len(x))
        other = rows if is_in_step else rng.permutation(len(x))
        return x[rows[2:]], x[rows[:2]], y[other[2:]], y[other[:2]]

    cases = [Cases("data", fixed=[(np.arange(6), 2 * np.arange(6), np.random.RandomState(0))])]
    question = expect(split, cases, kind=Random(holds))
    assert judged(split, question).fraction == 1
    assert judged(lambda *given: split(*given, False), question).fraction == 0


@pytest.mark.parametrize("count", [100, 300, 1000])
@pytest.mark.parametrize("chance", [5e-9, 1e-10])
def test_the_rate_of_false_alarms_is_within_its_bound(count, chance):
    """Two samples of n lead by k or more with a chance below 2 C(2n, n - k) / C(2n, n)."""
    sample = np.arange(float(count))

    def shifted_within_range(k):
        return np.r_[0, np.minimum(sample[1:] + k, count - 1)]

    lead = next(
        k for k in range(count) if not are_alike(sample, shifted_within_range(k), chance, 0, 0)
    )
    assert 2 * math.comb(2 * count, count - lead) / math.comb(2 * count, count) <= chance / 2
    # The m highest or lowest are all from one sample with a chance of 4 C(n, m) / C(2n, m).
    beyond = next(m for m in range(count) if not are_alike(sample, sample + m, chance, 0, 0))
    assert 4 * math.comb(count, beyond) / math.comb(2 * count, beyond) <= chance / 2


@pytest.mark.parametrize(
    "answer", [lambda n, rng: rng.choice(n, 2), lambda n, rng: rng.permutation(n)[:2] + 1]
)
def test_what_the_key_never_gives_is_found(answer):
    cases = [Cases("sizes", fixed=[(5, np.random.default_rng(0))])]
    question = expect(lambda n, rng: rng.choice(n, 2, replace=False), cases, kind=Random())
    assert judged(lambda n, rng: rng.permutation(n)[:2], question).fraction == 1
    assert judged(answer, question).fraction == 0


def _covers(result, n, seed):
    return sorted(i for fold in result for i in fold) == list(range(n))


@pytest.mark.parametrize("n", [12, 14])
def test_the_same_folds_in_a_random_order_are_no_random_split(n):
    def folds(n, seed):
        return np.array_split(np.random.default_rng(seed).permutation(n), 4)

    def blocks(n, seed):
        fixed = np.array_split(np.arange(n), 4)
        return [fixed[i] for i in np.random.default_rng(seed).permutation(4)]

    question = expect(folds, [Cases("sizes", examples=[(n, 0)])], kind=Random(_covers, seed=1))
    assert judged(lambda n, seed: list(map(sorted, folds(n, seed))), question).fraction == 1
    assert "same items" in said(judged(blocks, question))


def test_a_loaded_choice_is_told_from_a_fair_one():
    def loaded(rng):
        return rng.choice(3, p=[0.5, 0.3, 0.2])

    cases = [Cases("a generator", fixed=[np.random.default_rng(0)])]
    question = expect(loaded, cases, kind=Random())
    assert judged(lambda rng: [0, 0, 0, 0, 0, 1, 1, 1, 2, 2][rng.integers(10)], question).fraction
    assert judged(lambda rng: rng.choice(3), question).fraction == 0


def correlated(r, rng):
    return rng.multivariate_normal([0, 0], [[1, r], [r, 1]], 30)


def by_factor(r, rng, transpose=True):
    factor = np.linalg.cholesky([[1, r], [r, 1]])
    return rng.normal(size=(30, 2)) @ (factor.T if transpose else factor)


def test_the_columns_of_one_array_must_vary_together_as_the_keys_do():
    cases = [Cases("pairs", fixed=[(0.6, np.random.default_rng(0))])]
    question = expect(correlated, cases, kind=Random())
    assert judged(by_factor, question).fraction == 1
    assert judged(lambda r, rng: by_factor(0, rng), question).fraction == 0
    assert judged(lambda r, rng: by_factor(r, rng, transpose=False), question).fraction == 0


def test_a_random_tables_columns_are_matched_by_their_labels():
    def table(rng, columns=("x", "y")):
        return pd.DataFrame(rng.normal([0, 3], size=(4, 2)), columns=list(columns))

    question = expect(table, [Cases("draws", fixed=[(np.random.default_rng(0),)])], kind=Random())
    assert judged(lambda rng: table(rng)[["y", "x"]], question).fraction == 1
    assert judged(lambda rng: table(rng, ("y", "x")), question).fraction == 0
