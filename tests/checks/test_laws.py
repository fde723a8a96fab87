"""The judge's laws, over generated values of every type."""

import datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.checks import Cases
from autograder.checks.selfcheck.questions.examples import read_examples, write_examples
from autograder.errors import CourseError
from tests.checks.judged import expect, judged

quickly = settings(derandomize=True, max_examples=100, deadline=None)

WORDS = st.text("abcdefg", min_size=1, max_size=5)
WHOLE = st.integers(1, 10**12)
REAL = st.builds(lambda digits, power: digits * 10.0**power, st.floats(1, 9), st.integers(-40, 5))
MODERATE = st.floats(0.001, 1000)
DATES = st.dates(datetime.date(1990, 1, 1), datetime.date(2030, 1, 1))
SINGLE = WORDS | WHOLE | REAL | DATES
ARRAYS = st.lists(MODERATE, min_size=4, max_size=4).map(np.array)


@st.composite
def tables(draw):
    rows = draw(st.integers(2, 5))
    labels = draw(st.none() | st.lists(WORDS, min_size=rows, max_size=rows, unique=True))
    columns = {}
    for name in draw(st.lists(st.sampled_from("uvw"), min_size=1, max_size=3, unique=True)):
        cells = draw(st.sampled_from([WORDS, MODERATE, st.integers(1, 9), DATES]))
        columns[name] = draw(st.lists(cells, min_size=rows, max_size=rows))
    table = pd.DataFrame(columns, index=labels)
    return table.iloc[:, 0] if draw(st.booleans()) else table


SIMPLE = SINGLE | ARRAYS | ARRAYS.map(lambda array: array.reshape(2, 2)) | tables()
ITEMS = WORDS | MODERATE | ARRAYS | tables()
VALUES = SIMPLE | st.tuples(ITEMS, ITEMS) | st.dictionaries(WORDS, ITEMS, min_size=1, max_size=3)


def each_cell(change, value):
    if isinstance(value, pd.Series | pd.DataFrame):
        return value.map(change)
    if isinstance(value, np.ndarray):
        return np.vectorize(change, otypes=[float])(value)
    if isinstance(value, dict):
        return {key: each_cell(change, item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(each_cell(change, item) for item in value)
    return change(value)


def earned(answer, right):
    """As a value, and as what a function returns."""
    inputs = [Cases("any input", fixed=[()])]
    return {
        judged(answer, expect(right)).fraction,
        judged(lambda: answer, expect(lambda: right, inputs)).fraction,
    }


@quickly
@given(VALUES, st.sampled_from([0, -37.25, np.nan]), st.sampled_from(["", "zebra"]))
def test_junk_of_the_right_form_earns_nothing(right, number, text):
    def junk(cell):
        if isinstance(cell, datetime.date):
            return datetime.date(1900, 1, 1)
        return text if isinstance(cell, str) else number

    assert earned(each_cell(junk, right), right) == {0}


def repackaged(value, way):
    if isinstance(value, pd.DataFrame):
        one_column = value.iloc[:, 0] if value.shape[1] == 1 else value
        return [value.iloc[:, ::-1], one_column, value.convert_dtypes()][way]
    if isinstance(value, pd.Series):
        return [value.to_frame(), value.to_dict(), value.rename("other")][way]
    if isinstance(value, np.ndarray):
        table = pd.DataFrame(value)
        return [value.tolist(), value[..., None] * (1 + 1e-13), table][way]
    if isinstance(value, dict):
        return {key: repackaged(item, way) for key, item in reversed(value.items())}
    if isinstance(value, tuple):
        return [repackaged(item, way) for item in value]
    if isinstance(value, datetime.date):
        return [pd.Timestamp(value), np.datetime64(value), value.isoformat()][way]
    if isinstance(value, str):
        return np.str_(value)
    return [Fraction(value), Decimal(value), np.array([[value]])][way]


@quickly
@given(VALUES, st.integers(0, 2))
def test_the_same_meaning_earns_the_same_marks(right, way):
    assert earned(repackaged(right, way), right) == {1}


@quickly
@given(VALUES, st.integers(0, 20))
def test_every_cell_of_the_right_result_is_compared(right, place):
    seen = []
    each_cell(lambda cell: seen.append(cell) or cell, right)
    countdown = iter(range(place % len(seen), -1000, -1))

    def spoil(cell):
        if next(countdown):
            return cell
        if isinstance(cell, datetime.date):
            return cell + datetime.timedelta(1)
        if isinstance(cell, str):
            return cell + "z"
        return cell + 1 if isinstance(cell, int) else cell * 1.01

    assert max(earned(each_cell(spoil, right), right)) < 1


@quickly
@given(VALUES, st.sampled_from([None, 1 + 2j, object(), len, {1, 2}, pd.Interval(0, 1)]))
def test_what_cannot_be_read_is_refused(right, unreadable):
    with pytest.raises(CourseError, match="by hand"):
        expect((right, [unreadable]))


@quickly
@given(VALUES)
def test_an_example_reaches_students_as_it_was_given(value):
    cases = [Cases("any input", examples=[(value,)])]
    released = read_examples(write_examples([expect(lambda given: given, cases)]))["f"]
    assert judged(lambda given: value, released).fraction == 1
