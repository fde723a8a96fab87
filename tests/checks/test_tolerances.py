"""The default tolerances follow the right result."""

import numpy as np
import pytest

from autograder.checks import Cases
from tests.checks.judged import expect, judged, named, said

SAMPLES = [Cases("samples", lambda rng: rng.random(60), examples=["np.array([1, 2, 4])"])]


@pytest.mark.parametrize(
    ("right", "options", "answer", "fraction"),
    [
        (0.5**40, {"rtol": 1e-3}, 0, 0),
        (0.5**40, {"rtol": 1e-3}, 9.095e-13, 1),
        ((0.5, 1e-30), {"parts": ["mean", "p-value"]}, (0.5, 0), 0.5),
        ([1, 1e-17], {}, [1, 0], 1),
        (0, {}, 1e-15, 1),
        (133784560, {}, 133784550, 0),
        (3**40, {}, 3**40 + 10**9, 0),
        ({"setosa": 50}, {}, 50, 0),
        (133784560, {}, 133784560.0000001, 1),
        (133784560, {"rtol": 0.01}, 1.34e8, 1),
        (np.float32(1 / 7), {}, 0.142858, 1),
    ],
)
def test_values(right, options, answer, fraction):
    assert judged(answer, expect(right, **options)).fraction == fraction


def test_rounding_error_stands_for_zero_and_a_tiny_product_does_not():
    assert judged(lambda x: 0, expect(lambda x: np.sum(x - x.mean()), SAMPLES)).fraction == 1
    product = expect(np.prod, SAMPLES)
    assert judged(lambda x: np.exp(np.log(x).sum()), product).fraction == 1
    assert judged(lambda x: x.prod() if len(x) == 3 else 0, product).fraction == 0


def test_per_cent_is_a_slip_and_costs_only_its_part():
    for answer in (2.778, "2.778 %"):
        verdict = judged(answer, expect(1 / 36, rtol=1e-3))
        assert (verdict.fraction, named(verdict)) == (0.8, ["per cent for a fraction"])
    finding = expect((31, 0.25), parts=["count", "share"])
    assert judged((31, 25), finding).fraction == 0.9
    assert said(judged((31, 0.4), finding)) == "The count is right. The share is wrong."
    assert judged(0.25, expect(0.001, atol=0.002)).fraction == 0
