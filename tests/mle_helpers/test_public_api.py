import dataclasses
import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mle_helpers as mle
from tests.mle_helpers.calls import FUNCTIONS, arguments

PAGE = Path(__file__).parents[2] / "docs/reference/mle_helpers.md"


def spoilt(value):
    if isinstance(value, np.ndarray):
        for bad in np.nan, np.inf, None:
            copy = value.astype(object if bad is None else float)
            copy.flat[-1] = bad
            yield copy
        yield from (value[:0], value + 1j, [[1], [2, 3]], None)
    elif not callable(value):
        yield from (np.nan, np.inf, "3", [])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_bad_argument_is_named(name):
    good = arguments(name, 12)
    for key, value in good.items():
        for bad in spoilt(value):
            if bad is None and key in ("training", "coefficients"):
                continue
            with pytest.raises(ValueError, match=rf"^{key}\b"):
                getattr(mle, name)(**{**good, key: bad})


def as_pandas(array):
    kind = pd.Series if array.ndim == 1 else pd.DataFrame
    return kind(array, index=np.arange(len(array))[::-1]).convert_dtypes()


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize("name", FUNCTIONS)
def test_lists_pandas_and_read_only_arrays_agree(name):
    def result(convert):
        given = arguments(name, 12)
        given |= {k: convert(v) for k, v in given.items() if isinstance(v, np.ndarray)}
        value = getattr(mle, name)(**given)
        value = dataclasses.astuple(value) if dataclasses.is_dataclass(value) else (value,)
        parts = [p for v in value for p in (v if isinstance(v, tuple) else [v])]
        return np.concatenate([np.ravel(part) for part in parts])

    expected = result(read_only)
    for convert in np.ndarray.tolist, as_pandas:
        np.testing.assert_allclose(result(convert), expected, rtol=1e-11)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mle.bernoulli_mle([0, 2]), r"x must be 0 or 1, but x\[1\] is 2"),
        (lambda: mle.bernoulli_log_likelihood([0], 1.1), "theta must be from 0 to 1"),
        (lambda: mle.poisson_mle([1.5]), "x must be whole"),
        (lambda: mle.geometric_mle([0]), "x must be whole numbers from 1"),
        (lambda: mle.exponential_mle([0, 0]), "x must have a value above 0"),
        (lambda: mle.uniform_mle([-1]), "x must be 0 or more"),
        (lambda: mle.gaussian_mle(np.ones((2, 2))), r"x must have shape \(n,\)"),
        (lambda: mle.gaussian_mle(3), r"x must have shape \(n,\)"),
        (lambda: mle.gaussian_mle(np.ma.masked_equal([1, 2], 2)), "x .* masked"),
        (lambda: mle.gaussian_mle(pd.Series([1, None], dtype="Int64")), "x must"),
        (lambda: mle.gaussian_log_likelihood([1], 0, 0), "variance must be greater than 0"),
        (lambda: mle.unbiased_variance([1]), "x must have at least 2"),
        (lambda: mle.hoeffding_sample_size(0.1, 1), "delta must be strictly between"),
        (lambda: mle.Beta(0, 1), "a must be greater than 0"),
        (lambda: mle.Beta(1, 1).mode, "a and b give no single mode"),
        (lambda: mle.beta_posterior([1], mle.Gamma(1, 1)), "prior must be a Beta"),
        (lambda: mle.beta_predictive(mle.Beta(1, 1), 3, 2), "successes must be at most"),
        (lambda: mle.least_squares([1, 2], [1, 2]), r"X must have shape \(n, d\)"),
        (lambda: mle.least_squares([[1], [2]], [1]), "y must have one value per row of X"),
        (lambda: mle.least_squares([[1, np.nan]], [1]), r"X .* X\[0, 1\] is nan"),
        (lambda: mle.weighted_least_squares([[1]], [1], [0]), "sample_weights must have"),
        (lambda: mle.unbiased_noise_variance([[1]], [1]), "X must have more rows"),
        (lambda: mle.fit_polynomial([1, 2], [1, 2], 0.5), "degree must be a whole"),
        (lambda: mle.fit_polynomial(range(99), range(99), 70), "degree 70 is too high"),
        (lambda: mle.polynomial_basis([1e200], 2), "x must be small enough"),
        (lambda: mle.indicator_basis(["a", None], ["a"]), "labels must be all text"),
        (lambda: mle.indicator_basis(["1"], [1]), "categories must be of the same kind"),
        (lambda: mle.lag_basis([1, 2], 2), "lags must be below"),
        (lambda: mle.ridge([[1]], [1], -1), "penalty must be 0 or more"),
        (lambda: mle.k_folds(3, 4), "k must be at most"),
        (lambda: mle.k_folds(4, 2, rng=0), "rng must come from"),
        (lambda: mle.degree_errors(range(4), range(4), [2], 2), "degrees must be below"),
        (lambda: mle.degree_errors(range(4), range(4), [0], [[4]]), r"folds\[0\] must be below"),
        (lambda: mle.degree_errors(range(4), range(4), [0], [[1, 1]]), "folds.* distinct"),
    ],
)
def test_values_outside_the_domain(call, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        call()


def test_a_column_does_not_broadcast():
    assert mle.residuals([[1], [2]], [[3], [5]], [[1]]).tolist() == [2, 3]


@pytest.mark.parametrize("name", mle.__all__)
def test_documented(name):
    item = getattr(mle, name)
    parameters = list(inspect.signature(item).parameters)
    described, examples = inspect.getdoc(item).split("Parameters\n")[1].split("Examples\n")
    headings = " ".join(line for line in described.splitlines() if line[:1].isalpha())
    assert set(parameters) <= set(re.findall(r"\w+", headings))
    assert name in examples


def test_the_page_lists_every_name_and_its_examples_run():
    text = PAGE.read_text()
    rows = [line for line in text.splitlines() if line.startswith("|") and "(lecture" in line]
    listed = [name for row in rows for name in re.findall(r"`(\w+)`", row.split("|")[2])]
    assert sorted(listed) == sorted(mle.__all__)
    examples = doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, "page", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


def test_import_needs_only_numpy():
    code = "import sys, mle_helpers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "pandas", "sympy", "autograder"} & set(loaded)
