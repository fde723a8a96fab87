"""Labels say which part is which, and a slip in one column costs only that column's share."""

import ast

import pandas as pd
import pytest

from autograder.checks import Cases, Mistake, Without
from autograder.checks.selfcheck.reach import Program, reach_of
from tests.checks.judged import expect, judged, named
from tests.checks.test_tables import TABLES, function

ENTRIES = "dict(mean=t.x.mean(), var=t.x.var())"
LEVEL_AT_TIMES = "dict(low=t.x.mean(), high=t.x.mean() + t.k.sum() % 2)"
SUMMARY = "t.groupby('g').x.agg(['mean', 'max'])"
RANKED = "t.assign(rank=t.x.rank())"


@pytest.mark.parametrize(
    ("answer", "fraction"),
    [
        ({"recall": 0.3, "precision": 0.8}, 0.8),
        ({"Recall": 0.3, "p": 0.8}, 0.8),
        ({"p": 0.8, "r": 0.3}, 0.8),
        ({"recall": 0.8, "precision": 0.3}, 0),
        (pd.Series({"recall": 0.3, "precision": 0.8}), 1),
        (pd.Series({"recall": 0.8, "precision": 0.3}), 0),
    ],
)
def test_a_label_that_names_a_part_outranks_its_position(answer, fraction):
    question = expect((0.8, 0.3), parts=["precision", "recall"])
    assert judged(answer, question).fraction == pytest.approx(fraction)


@pytest.mark.parametrize(
    ("key", "answer", "fraction"),
    [
        (RANKED, "t.assign(rank=t.x.rank() - 1)", 0.5),
        (RANKED, "t.assign(rank=-t.x.rank())", 0.5),
        (RANKED, "t.assign(rank=-t.x.rank(), k=0)", 0),
        (RANKED, "t.assign(rank=0)", 0),
        (ENTRIES, "dict(mean=t.x.mean(), var=t.x.std())", 0.75),
        (ENTRIES, "dict(mean=t.x.mean(), var=round(t.x.var(), 4))", 0.9),
        (ENTRIES, "dict(mean=round(t.x.mean(), 4), var=round(t.x.var(), 4))", 0.8),
        (ENTRIES, "dict(mean=t.x.max(), var=-t.x.var())", 0.25),
        (ENTRIES, "dict(Mean=t.x.mean(), VAR=t.x.var())", 0.8),
        (ENTRIES, "dict(VAR=t.x.mean(), Mean=t.x.var())", 0),
        (LEVEL_AT_TIMES, "(t.x.mean(), t.x.mean() + t.k.sum() % 2)", 0.8),
        (SUMMARY, SUMMARY + ".rename(columns=str.upper)", 0.8),
        (SUMMARY, "t.groupby('g').agg({'x': ['mean', 'max']})", 0.8),
        (SUMMARY, "t.groupby('g').agg({'k': ['mean', 'max']})", 0),
        ("t.rename(columns=str.upper)", "t", 0),
    ],
)
def test_slips_in_columns_and_their_labels(key, answer, fraction):
    question = expect(function(key), TABLES, ordered=False, same_ties=False)
    assert judged(function(answer), question).fraction == pytest.approx(fraction)


def test_a_known_mistake_sets_the_credit_of_a_slip_in_a_column():
    wrong = function("t.assign(rank=-t.x.rank())")
    mistakes = [Mistake("negated", wrong, "Ranks are positive.")]
    verdict = judged(wrong, expect(function(RANKED), TABLES, same_ties=False, mistakes=mistakes))
    assert (verdict.fraction, named(verdict)) == (0, ["negated"])


@pytest.mark.parametrize(
    ("code", "is_breach"),
    [
        ("t.agg('std')", True),
        ("t.groupby('g').transform('std')", True),
        ("t.agg({'x': ['mean', 'std']})", True),
        ("t.agg(spread=('x', 'std'))", True),
        ("t.pivot_table(index='g', aggfunc='std')", True),
        ("t.agg({'std': 'mean'})", False),
        ("t.agg(std=('std', 'mean'))", False),
        ("t.apply(lambda row: row['std'])", False),
    ],
)
def test_without_sees_a_method_that_is_named_to_pandas(code, is_breach):
    program = Program(ast.parse(f"f = lambda t: {code}").body, lambda path: None)
    assert bool(Without("std").breach(reach_of("f", program, []), "f")) == is_breach


def test_a_column_that_only_repeats_an_array_argument_earns_nothing():
    arrays = [Cases("arrays", lambda rng: rng.random(4), examples=["np.arange(4.0)"])]
    question = expect(function("pd.DataFrame({'p': t, 'a': t**2, 'b': t + 9})"), arrays)
    answer = function("pd.DataFrame({'p': t, 'a': t**2, 'b': np.sin(7 * t)})")
    assert judged(answer, question).fraction == pytest.approx(0.5)


def test_text_from_np_where_is_text():
    key = function("dict(mean=t.x.mean(), side='up' if t.k.sum() % 2 else 'down')")
    answer = function("dict(mean=t.x.mean(), side=np.where(t.k.sum() % 2, 'up', 'down'))")
    assert judged(answer, expect(key, TABLES)).fraction == 1
