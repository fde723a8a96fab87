import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import optimize, stats
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import StandardScaler

import mle_helpers as mle
from tests.mle_helpers import exact
from tests.mle_helpers.strategies import generators, positives, quick


def problem(rng, n=20, d=4):
    return rng.normal(size=(n, d)), rng.normal(size=n)


@quick
@given(generators, st.integers(0, 10), st.sampled_from([0, 1e-6, 1, 1e3]))
def test_weights_equal_exact_arithmetic_at_any_conditioning(rng, power, noise):
    U, _, Vt = np.linalg.svd(rng.normal(size=(12, 4)), full_matrices=False)
    X = (U * np.logspace(0, -power, 4)) @ Vt * 10.0 ** rng.integers(-8, 8, 4)
    y = X @ (rng.normal(size=4) / np.abs(X).max(axis=0)) + noise * rng.normal(size=12)
    assert_allclose(mle.least_squares(X, y), exact.least_squares(X, y), rtol=1e-14)


@quick
@given(generators, st.integers(0, 8), st.sampled_from([0, 1, 2000, -1e6]))
@pytest.mark.filterwarnings("ignore:the terms")
def test_polynomials_equal_exact_arithmetic_at_any_offset(rng, degree, offset):
    x, y = offset + rng.uniform(size=12), rng.normal(size=12)
    assert_allclose(
        mle.fit_polynomial(x, y, degree), exact.fit_polynomial(x, y, degree), rtol=1e-14
    )


def test_coefficients_that_cannot_be_evaluated_come_with_a_warning():
    with pytest.warns(RuntimeWarning, match="subtract the mean of x"):
        mle.fit_polynomial(np.arange(2000, 2020), np.arange(20) % 3, 8)


@pytest.mark.parametrize("offset", [0, 3, 2000, 1e7])
@pytest.mark.parametrize("noise", [0, 1000])
def test_long_problems_equal_exact_arithmetic(offset, noise):
    rng = np.random.default_rng(0)
    X = rng.integers(-1000, 1000, (40_000, 4)) + int(1000 * offset)
    y = X @ [10**5, -3, 1, 70] + rng.integers(-noise, noise + 1, len(X))
    whole = X.astype(object)
    expected = exact.least_squares(whole.T @ whole, whole.T @ y.astype(object))
    assert_allclose(mle.least_squares(X, y), expected, rtol=1e-13)


@pytest.mark.parametrize("factor", [2.0**-900, 2.0**-400, 2.0**400, 2.0**900])
def test_extreme_units(factor):
    X, y = problem(np.random.default_rng(0))
    assert_allclose(mle.least_squares(X * factor, y * factor), mle.least_squares(X, y), rtol=1e-15)
    units = np.array([factor, 1, 1, 1])
    assert_allclose(mle.least_squares(X * units, y) * units, mle.least_squares(X, y), rtol=1e-15)
    assert mle.column_rank(X * units) == 4


@quick
@given(generators, st.integers(1, 8), st.integers(1, 8), st.integers(0, 8))
def test_any_rank_gives_the_shortest_solution(rng, n, d, rank):
    X, y = rng.normal(size=(n, rank)) @ rng.normal(size=(rank, d)), rng.normal(size=n)
    assert mle.column_rank(X) == min(n, d, rank)
    assert_allclose(mle.least_squares(X, y), np.linalg.pinv(X, rtol=1e-12) @ y, rtol=1e-8)


@pytest.mark.parametrize("n", [50, 50_000])
def test_every_indicator_beside_an_intercept_is_rank_deficient(n):
    rng = np.random.default_rng(0)
    area = rng.uniform(50, 300, n)
    groups = mle.indicator_basis(rng.integers(3, size=n), range(3))
    X, y = mle.add_intercept(np.column_stack([groups, area, area / 0.0929])), rng.normal(area)
    assert mle.column_rank(X) == 4
    assert_allclose(mle.least_squares(X, y), np.linalg.pinv(X, rtol=1e-12) @ y, atol=1e-7)


@pytest.mark.parametrize("unit", [1e-100, 1e-8, 1e8, 1e18, 1e100])
def test_a_repeated_column_shares_its_weight_in_any_unit(unit):
    X, y = problem(np.random.default_rng(0))
    X[:, -1] *= unit
    *others, last = mle.least_squares(X, y)
    assert_allclose(mle.least_squares(X[:, [0, 1, 2, 3, 3]], y), [*others, last / 2, last / 2])


def test_too_few_distinct_points_are_interpolated():
    w = mle.fit_polynomial([0, 1, 1, 2], [1, 2, 4, 0], degree=5)
    assert mle.predict_polynomial([0, 1, 2], w) == approx([1, 3, 0])


@quick
@given(generators)
def test_gradient_matches_differences_and_vanishes_at_the_fit(rng):
    (X, y), w = problem(rng), rng.normal(size=4)
    numerical = optimize.approx_fprime(w, lambda w: mle.squared_error(X, y, w))
    assert mle.squared_error_gradient(X, y, w) == approx(numerical, abs=1e-4)
    assert mle.squared_error_gradient(X, y, mle.least_squares(X, y)) == approx(0, abs=1e-13)


def test_weights_and_noise_match_scikit_learn():
    rng = np.random.default_rng(0)
    (X, y), weights = problem(rng), rng.integers(4, size=20)
    model = LinearRegression(fit_intercept=False)
    assert_allclose(mle.weighted_least_squares(X, y, weights), model.fit(X, y, weights).coef_)
    squares = np.square(y - model.fit(X, y).predict(X)).sum()
    assert mle.noise_variance_mle(X, y) == approx(squares / 20)
    assert mle.unbiased_noise_variance(np.hstack([X, X]), y) == approx(squares / 16)


@quick
@given(generators, positives, st.sampled_from([1, 4, 30, 150]))
def test_ridge_matches_scikit_learn(rng, penalty, d):
    X, y = problem(rng, d=d)
    plain, shifted = Ridge(penalty, fit_intercept=False).fit(X, y), Ridge(penalty).fit(X + 5, y)
    assert_allclose(mle.ridge(X, y, penalty), plain.coef_)
    assert_allclose(
        mle.ridge_with_intercept(X + 5, y, penalty), [shifted.intercept_, *shifted.coef_]
    )


@pytest.mark.parametrize("penalty", [1e-12, 1, 1e12])
def test_ridge_on_raw_powers_equals_exact_arithmetic(penalty):
    rng = np.random.default_rng(0)
    X, y = mle.polynomial_basis(rng.uniform(50, 200, 15), 7), rng.normal(size=15)
    assert_allclose(mle.ridge(X, y, penalty), exact.least_squares(X, y, penalty), rtol=1e-13)


@quick
@given(generators, positives, positives, st.sampled_from([1, 4, 12]))
def test_bayesian_regression_equals_conditioning_the_joint_gaussian(rng, noise, prior, d):
    X, y = problem(rng, 8, d)
    joint = noise * np.eye(8) + prior * X @ X.T
    assert mle.log_evidence(X, y, noise, prior) == approx(
        stats.multivariate_normal.logpdf(y, cov=joint)
    )
    gain = np.linalg.solve(joint[:6, :6], joint[:6, 6:]).T
    posterior = mle.bayesian_regression(X[:6], y[:6], noise, prior)
    means, variances = mle.regression_predictive(posterior, X[6:])
    assert means == approx(gain @ y[:6])
    assert variances == approx(np.diag(joint[6:, 6:] - gain @ joint[:6, 6:]))
    precision = X[:6].T @ X[:6] / noise + np.eye(d) / prior
    assert_allclose(posterior.covariance @ precision, np.eye(d), atol=1e-9)


def test_the_weight_posterior_is_immutable():
    with pytest.raises(ValueError, match="read-only"):
        mle.bayesian_regression([[1]], [1], 1, 1).mean[0] = 0


def test_bases():
    assert mle.polynomial_basis([100], 10)[0, -1] == 1e20
    positions = pd.Series(["b", "a", "c"])
    for labels in positions, positions.astype("category"), positions.to_numpy(str):
        assert_array_equal(mle.indicator_basis(labels, ["a", "b", "c"]), pd.get_dummies(positions))
    X, _ = problem(np.random.default_rng(0))
    X[:, 0] = 0.1
    expected = StandardScaler().fit(X[:15]).transform(X[15:])
    assert_allclose(mle.standardise(X[15:], X[:15]), expected, atol=1e-14)
    assert mle.least_squares(*mle.lag_basis([1, 1, 3, 5, 11, 21], 2)) == approx([1, 2])
