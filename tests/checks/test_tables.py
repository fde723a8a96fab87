"""Order counts where the author says so, and types where the key's work lies in them."""

import functools
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from autograder.checks import Cases
from autograder.checks.selfcheck.questions.examples import read_examples, write_examples
from tests.checks.judged import expect, judged, said


def draw(rng):
    days = [f"2024-03-{day:02}" for day in rng.integers(1, 29, 12)]
    groups = rng.permutation(list("aaaaabbbbccd"))
    return pd.DataFrame({"g": groups, "x": rng.random(12), "k": rng.integers(0, 4, 12), "d": days})


TABLE = draw(np.random.default_rng(1))
TABLES = [Cases("tables", draw, count=3, examples=[TABLE])]
RESET = ".reset_index(drop=True)"
MEANS = "t.groupby('g').x.mean()"
SUMMARY = "t.groupby('g', as_index=False).agg(m=('x', 'mean'), s=('x', {!r}))"
BY_TWO = "t.groupby(['g', 'k'], sort={}).x.sum().reset_index()"
DATED = "t.assign(d=pd.to_datetime(t.d))"


def function(code):
    return eval(f"lambda t: {code}", {"pd": pd, "np": np, "Counter": Counter})


@functools.cache
def question(key):
    sorts = any(step in key for step in ("sort_values", "sort_index", "nlargest", "[::-1]"))
    return expect(function(key), TABLES, ordered=sorts or None)


@pytest.mark.parametrize(
    ("key", "answer", "fraction"),
    [
        ("t.sort_values('x')", "t", 0),
        ("t.sort_values('x')", "t.sort_values('k')", 0.5),
        ("t.sort_values('x')", "t.sort_values('x', ascending=False)", 0.5),
        ("t.sort_values('x')", "t.assign(x=sorted(t.x))", 0),
        ("t.sort_values('x')", "t.sort_values('x')" + RESET, 1),
        ("t.sort_values('x')" + RESET, "t.sort_values('x')", 1),
        ("t.sort_values('x')" + RESET, "t", 0),
        ("t.sort_values('k')", "t[::-1].sort_values('k')", 1),
        ("t.x.sort_values()", "t.x", 0),
        ("t.x.sort_values()" + RESET, "t.x.sort_values()", 1),
        ("t.set_index('d').sort_index()", "t.set_index('d')", 0),
        ("t[::-1]", "t", 0),
        ("t.g.value_counts().sort_index()", "t.g.value_counts()[::-1]", 0.5),
        ("t.g.value_counts().sort_index()", "t.groupby('g').size()", 1),
        ("t.nlargest(3, 'x')", "t.sort_values('x')[::-1][:3]" + RESET, 1),
        ("t[t.x > 0.4]", "t[t.x > 0.4]" + RESET, 1),
        ("t[t.x > 0.4]", "t[t.x > 0.4].sort_values('k')" + RESET, 1),
        ("t[t.x > 0.4]" + RESET, "t[t.x > 0.4]", 1),
        ("t[t.x > 0.4]", "t[t.x > 0.6]", 0),
        ("t.x[t.k > 0]", "t.x[t.k > 0]" + RESET, 1),
        ("t[['x']] * 2", "t.x * 2", 1),
        ("t.x * 2", "(t.x * 2).sort_values()", 1),
        (MEANS, MEANS + "[::-1]", 1),
        (MEANS + ".to_frame()", MEANS, 1),
        (MEANS + ".reset_index()", MEANS + "[::-1].reset_index()", 1),
        (MEANS + ".reset_index()", MEANS, 0.8),
        (MEANS + ".sort_values()", MEANS, 0.5),
        (MEANS + ".sort_values().reset_index()", MEANS + ".reset_index()", 0.5),
        ("t.g.value_counts()", "Counter(t.g)", 1),
        ("t.g.value_counts()", "t.groupby('g').size()[::-1]", 1),
        (MEANS + ".idxmax()", MEANS + ".idxmin()", 0),
        (DATED, "t", 0),
        ("t.set_index(pd.to_datetime(t.d)).x", "t.set_index('d').x", 0),
        (BY_TWO.format(True), BY_TWO.format(False), 1),
        ("t.groupby('g').x.max().sort_values()", "t.groupby('g').x.max()", 0.5),
        (DATED, "t.assign(d=pd.to_datetime(t.d).dt.date)", 1),
        ("pd.to_datetime(t.d)", "t.d", 0),
        ("t.astype({'g': 'category'})", "t", 0),
        ("t.astype({'k': float})", "t", 0),
        ("t[['x', 'k']].astype(float).assign(y=t.x * 2)", "t[['x', 'k']].assign(y=t.x * 2)", 1),
        ("t[['d', 'k', 'x', 'g']]", "t", 0),
        (SUMMARY.format("sum"), SUMMARY.format("size"), 0.5),
        (SUMMARY.format("sum"), SUMMARY.format("sum") + ".assign(m=0, s=0)", 0),
        ("{'n': len(t), 'm': t.x.mean()}", "{'n': 12, 'm': 0}", 0),
        ("t.assign(y=t.x * t.k)", "t.assign(y=t.x + t.k)", 0),
    ],
)
def test_marks(key, answer, fraction):
    verdict = judged(function(answer), question(key))
    assert verdict.fraction == fraction, said(verdict)
    released = read_examples(write_examples([question(key)]))["f"]
    assert (judged(function(answer), released).fraction == 1) == (fraction == 1)


@pytest.mark.parametrize(
    ("key", "answer", "fraction"),
    [
        ("t.sort_values('x')", "t", 0),
        ("t.sort_values('g')" + RESET, "t", 0),
        ("t.sort_values('x')" + RESET, "t.sort_values('x')", 1),
        ("t.sort_values('x')", "t.sort_values('x')" + RESET, 1),
        ("t[t.x > 0.4]", "t[t.x > 0.4]" + RESET, 1),
        (MEANS + ".sort_values()", MEANS, 0),
        ("t.k.value_counts()", "t.groupby('k').size()", 1),
        (DATED, "t", 0),
    ],
)
def test_marks_for_a_table_that_is_a_value(key, answer, fraction):
    question = expect(function(key)(TABLE), ordered="sort_values" in key)
    assert judged(function(answer)(TABLE), question).fraction == fraction


def test_the_instructor_has_the_last_word_on_order():
    by_x, counts = function("t.sort_values('x')"), function("t.g.value_counts()")
    assert judged(lambda t: t, expect(by_x, TABLES, ordered=False)).fraction == 1
    assert judged(lambda t: counts(t)[::-1], expect(counts, TABLES, ordered=True)).fraction < 1


def test_the_wrong_column_or_part_is_named():
    key, answer = function(SUMMARY.format("sum")), function(SUMMARY.format("size"))
    for verdict in (
        judged(answer, expect(key, TABLES)),
        judged(answer(TABLE), expect(key(TABLE), parts=["m", "s"])),
        judged({"m": 2.5, "s": "Oslo"}, expect({"m": 2.5, "s": "Bergen"})),
    ):
        assert verdict.fraction == 0.5
        assert "wrong in `s`" in said(verdict)
