"""In a table of the top few, ties may go either way unless the key has a rule for them."""

import numpy as np
import pandas as pd
import pytest

from autograder.checks import Cases
from autograder.errors import CourseError
from tests.checks.judged import expect, judged

WORDS = ["free", "money", "win", "now", "meeting", "lunch", "report", "the", "today", "offer"]


def counted(below, seed=0):
    def draw(rng):
        own = np.random.default_rng([seed, rng.integers(9999)])
        return {word: int(own.integers(1, below)) for word in WORDS}, 4

    return [Cases("counts", draw, examples=[({"a": 1, "b": 5, "c": 3}, 2)])]


def top(by, ascending):
    def function(counts, k):
        table = pd.DataFrame(counts.items(), columns=["word", "count"])
        return (
            table.sort_values(by, ascending=ascending, kind="stable").head(k).reset_index(drop=True)
        )

    return function


ANY_WAY = top("count", False)
A_TO_Z, Z_TO_A = top(["count", "word"], [False, True]), top(["count", "word"], False)


@pytest.mark.parametrize(("below", "seed"), [(15, 0), (15, 1), (60, 0), (60, 1), (60, 2)])
def test_ties_go_either_way_but_the_ranking_counts(below, seed):
    question = expect(ANY_WAY, counted(below, seed), ordered=True)
    assert judged(A_TO_Z, question).fraction == judged(Z_TO_A, question).fraction == 1
    assert judged(lambda counts, k: ANY_WAY(counts, k)[::-1], question).fraction <= 0.5


def test_the_keys_own_rule_for_ties_counts():
    assert judged(Z_TO_A, expect(A_TO_Z, counted(3), same_ties=True)).fraction < 1


def test_inputs_that_always_cut_a_tie_are_refused():
    with pytest.raises(CourseError, match="a tie nearly always"):
        expect(ANY_WAY, counted(2))
