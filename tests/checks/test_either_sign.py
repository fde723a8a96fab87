"""Vectors whose sign is free earn the same with either, slips and known mistakes included."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.checks import Cases, Mistake
from autograder.checks.selfcheck.questions.examples import read_examples, write_examples
from autograder.errors import CourseError
from tests.checks.judged import expect, judged, named
from tests.checks.test_unstated import asked

MATRICES = [
    Cases(
        "matrices",
        lambda rng: np.cov(rng.random((3, 9))),
        count=2,
        examples=["np.diag([1.0, 2, 4]) + 1"],
    )
]
PAIR = {"parts": ["values", "vectors"], "either_sign": {"vectors": "columns"}}
SMALLEST = Mistake("smallest", lambda c: np.linalg.eigh(c)[1][:, 0], "They rise.", credit=0.3)


def pair(c):
    return tuple(np.linalg.eigh(c))


@pytest.fixture(scope="module")
def question():
    return expect(pair, MATRICES, **PAIR)


@pytest.mark.parametrize(
    ("change", "share"),
    [
        (lambda w, v: (w, v), 1),
        (lambda w, v: (w, v.round(3)), 0.9),
        (lambda w, v: (w, v.T), 0.9),
        (lambda w, v: (-w, v), 0.75),
        (lambda w, v: (None, v), 0.5),
        (lambda w, v: (w, abs(v)), None),
        (lambda w, v: (w, v * [[1], [-1], [1]]), None),
    ],
)
@settings(derandomize=True, database=None, deadline=None, max_examples=8)
@given(signs=st.lists(st.sampled_from([1, -1]), min_size=3, max_size=3))
def test_the_signs_change_no_mark(question, change, share, signs):
    earned = judged(lambda c: change(pair(c)[0], pair(c)[1] * signs), question).fraction
    assert earned < 1 if share is None else earned == pytest.approx(share)


def test_a_known_mistake_is_named_with_either_sign_and_selfcheck_agrees():
    def top(c):
        return np.linalg.eigh(c)[1][:, -1]

    assert not asked(top, MATRICES, either_sign="columns")
    question = expect(top, MATRICES, either_sign="columns", mistakes=[SMALLEST])
    for each in (question, read_examples(write_examples([question]))["f"]):
        assert judged(lambda c: -top(c), each).fraction == 1
        assert named(judged(lambda c: -SMALLEST.function(c), each)) == ["smallest"]


@pytest.mark.parametrize(
    ("pack", "either_sign"),
    [
        (lambda v: v.T, "rows"),
        (lambda v: pd.DataFrame(v, columns=["PC1", "PC2"]), "columns"),
        (lambda v: {"count": 2, "axes": v}, {"axes": "columns"}),
    ],
)
def test_other_forms(pack, either_sign):
    vectors = np.array([[1.0, 4.0], [2.0, -1.5], [3.0, 0.5]])
    question = expect(pack(vectors), either_sign=either_sign)
    assert judged(pack(vectors * [-1, 1]), question).fraction == 1
    assert judged(pack(vectors * [[-1], [1], [1]]), question).fraction < 1


@pytest.mark.parametrize("either_sign", [True, "columns", {"vector": "columns"}])
def test_it_must_be_clear_which_are_vectors(either_sign):
    with pytest.raises(CourseError, match="either_sign"):
        expect(pair, MATRICES, parts=PAIR["parts"], either_sign=either_sign)


def test_a_blank_part_hides_no_other_from_a_measure():
    def measure(result):
        return result[0], np.outer(result[1], result[1])

    question = expect((6.0, np.array([0.6, 0.8])), parts=["value", "vector"], measure=measure)
    shares = [judged(each, question).fraction for each in [(6, None), (None, [-0.6, -0.8]), None]]
    assert shares == [0.5, 0.5, 0]
