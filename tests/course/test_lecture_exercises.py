"""Every "Check yourself" exercise, worked by SymPy or by simulation and held against its text.

The test of the cell `check-pairs` is `test_pairs`, and its `says` searches that cell alone.
"""

import itertools
from pathlib import Path

import nbformat
import numpy as np
import pytest
import sympy as sp
from pytest import approx
from scipy import integrate, optimize, stats

import mle_helpers

COURSE = Path(__file__).parents[2] / "course"
EXERCISES = {
    cell.id.replace("check", "test", 1).replace("-", "_"): cell.source
    for path in COURSE.glob("*.ipynb")
    for cell in nbformat.read(path, 4).cells
    if "exercise" in cell.metadata.get("tags", [])
}
theta, n, lam = sp.symbols("theta n lambda", positive=True)
x = sp.Symbol("x", real=True)


@pytest.fixture
def says(request):
    def check(*phrases):
        for phrase in phrases:
            assert phrase in EXERCISES[request.node.name]

    return check


@pytest.fixture
def rng():
    return np.random.RandomState(0)


def table(name):
    return np.genfromtxt(COURSE / "data" / f"{name}.csv", delimiter=",", names=True)


def design(*features):
    return np.column_stack([np.ones(len(features[0])), *features])


def fit(X, y):
    return np.linalg.lstsq(X, y)[0]


def ridge(X, y, penalty):
    return (X.T * X + penalty * sp.eye(X.cols)).solve(X.T * y)


def tosses(successes, failures):
    return theta**successes * (1 - theta) ** failures


def normalised(shape):
    return sp.expand(shape / sp.integrate(sp.expand(shape), (theta, 0, 1)))


def beta(a, b):
    return normalised(tosses(a - 1, b - 1))


def test_every_exercise_has_its_test():
    assert EXERCISES
    assert EXERCISES.keys() <= globals().keys()


# Lecture 1


def test_count_only(says):
    ours, hers = tosses(35, 15), sp.binomial(50, 35) * tosses(35, 15)
    assert sp.solve(sp.cancel(hers.diff(theta) / hers), theta) == [sp.Rational(7, 10)]
    ratio = hers.subs(theta, 0.7) / hers.subs(theta, 0.5)
    says(f"it is {hers.subs(theta, 0.7):.2f}", f"L(0.5) = {ratio:.0f}$")
    says(rf"{ours.subs(theta, 0.7) * 1e14:.1f} \times 10^{{-14}}")


def test_longer_record(says):
    for size in (50, 500):
        record = np.repeat([1, 0], [7 * size // 10, 3 * size // 10])
        ell = mle_helpers.bernoulli_log_likelihood(record, 0.7)
        says(f"${ell:.1f}$ for {size}", f"= {ell / size:.3f} .")


def test_pairs(says):
    slope = (18 * sp.log(theta**2) + 32 * sp.log(1 - theta**2)).diff(theta)
    assert sp.cancel(slope - (36 - 100 * theta**2) / (theta * (1 - theta**2))) == 0
    (peak,) = sp.solve(slope, theta)
    assert slope.diff(theta).subs(theta, peak) < 0
    says(rf"\hat\theta = {float(peak)}$")


def test_open_range(says):
    likelihood = tosses(0, 5)
    gain = likelihood.subs(theta, theta / 2) - likelihood
    assert sp.solveset(gain <= 0, theta, sp.Interval.open(0, 1)) == sp.EmptySet
    says("There is none", f"creeps up towards {sp.limit(likelihood, theta, 0)},")


def test_rare_success(says):
    even, rare = stats.binom(100, 0.5), stats.binom(100, 0.01)
    says(f"= {even.std() / 100:.2f}$", rf"\approx {rare.std() / 100:.2f}$")
    says(f"happens {even.cdf(60) - even.cdf(39):.0%}", f"happens {rare.pmf(1):.0%}")
    assert rare.pmf(0) == approx(rare.pmf(1), abs=0.005)


def test_copied_rows(says):
    record = np.repeat([1, 0], [35, 15])
    copied = np.tile(record, 4)
    errors = [mle_helpers.bernoulli_standard_error(rows) for rows in (record, copied)]
    says(f"= {copied.mean()}$", *(f"= {error:.3f}$" for error in errors))
    assert round((copied.mean() - 0.6) / errors[1]) == 3


# Lecture 2


def test_metres(says):
    millimetres, metres = stats.norm(190, 40**0.5), stats.norm(0.19, 40**0.5 / 1000)
    says(f"= {metres.var():.5f}$", f"= {metres.pdf(0.19):.0f}$")
    says(f"peak is {millimetres.pdf(190):.3f}")
    says(f"about {metres.cdf(0.1905) - metres.cdf(0.1895):.3f} for both")


def test_variances_add(says, rng):
    X = rng.normal(size=200_000)
    Y = X * rng.choice([-1, 1], size=len(X))
    assert np.var(X + Y) == approx(2, abs=0.03)
    assert np.mean(X * Y) == approx(0, abs=0.01)
    says(rf"\cdot 0 = {np.var(X + Y):.0f} .")


def test_laplace(says):
    flippers = np.array([181, 186, 190, 193, 195])
    found = optimize.minimize_scalar(
        lambda mu: -stats.laplace.logpdf(flippers, mu).sum(), bounds=(181, 195)
    )
    assert found.x == approx(np.median(flippers), abs=0.001)
    says(rf"\hat\mu = {found.x:.0f}$", f"average is {flippers.mean():.0f}")
    says(f"add up to {np.abs(flippers - 189).sum()}", f"to {np.abs(flippers - 190).sum()}.")


def test_two_scales(says, rng):
    errors = {"A": 16 / n, "B": 4 / n + 1}
    for size in (1, 12, 30):
        readings = rng.normal(size=(20_000, size))
        for scale, error in [("A", 4 * readings), ("B", 1 + 2 * readings)]:
            simulated = np.mean(error.mean(axis=1) ** 2)
            assert simulated == approx(float(errors[scale].subs(n, size)), rel=0.04)
    says(f"tie at $n = {sp.solve(errors['A'] - errors['B'], n)[0]}$")
    says(f"by {errors['B'].subs(n, 1)} to {errors['A'].subs(n, 1)}")


def test_known_mean(says, rng):
    sums = np.sum((rng.normal(30, 2, size=(50_000, 5)) - 30) ** 2, axis=1)
    assert np.mean(sums / 5) == approx(4, rel=0.01)
    says("By $n$.")


# Lecture 3


def test_winter(says):
    days = np.array([12, -10])
    assert (days.mean(), np.mean(days >= 10)) == (1, 0.5)
    temperatures = np.arange(-10, 41)
    worst = optimize.linprog(-1.0 * (temperatures >= 10), A_eq=design(temperatures).T, b_eq=[1, 1])
    says(rf"= {-100 * worst.fun:.0f}\%$")


def test_stuck_tack(says):
    assert all(abs(estimate - 0.5) >= 0.1 for estimate in (0, 1))
    says("with probability 1.", f"is {2 * np.exp(-2 * 100 * 0.1**2):.2f}.")
    # The exponents of the product's expectation and of the product of the expectations.
    stuck, independent = sp.log(sp.cosh(100 * x / 2)), 100 * sp.log(sp.cosh(x / 2))
    assert stuck.diff(x, 2).subs(x, 0) / 2 == sp.Rational(100**2, 8)
    assert independent.diff(x, 2).subs(x, 0) / 2 == sp.Rational(100, 8)


def test_which_consistent(says):
    bias, variance = n * theta / (n + 10) - theta, n * theta * (1 - theta) / (n + 10) ** 2
    assert sp.cancel(bias) != 0
    assert sp.limit(bias**2 + variance, n, sp.oo) == 0
    latest = stats.binom(10, 0.6)
    assert latest.mean() / 10 == approx(0.6)
    says(f"or more {1 - latest.pmf(6):.0%} of the time")


def test_bell_information(says):
    def information(chance):
        return sp.cancel(sum(p * sp.log(p).diff(theta) ** 2 for p in (chance, 1 - chance)))

    assert sp.cancel(information(theta**2) - 4 / (1 - theta**2)) == 0
    bell, both = information(theta**2).subs(theta, 0.6), 2 * information(theta).subs(theta, 0.6)
    says(f"= {bell:.2f} .", f"= {both:.2f}$", f"answer {information(theta).subs(theta, 0.36):.2f}")
    assert float(bell / both) == approx(3 / 4)


def test_stop_when_pleased(says, rng):
    sizes = np.arange(1, 1001)
    estimates = np.cumsum(rng.random((4000, 1000)) < 0.5, axis=1) / sizes
    misses = np.abs(estimates - 0.5) > 1.96 * np.sqrt(estimates * (1 - estimates) / sizes)
    looked_at = misses[:, sizes >= 30]
    assert looked_at.any(axis=1).mean() == approx(0.4, abs=0.03)
    assert looked_at.mean() == approx(0.05, abs=0.01)
    says("About 40%", f"any of {looked_at.shape[1]} intervals")


def test_twice_the_mean(says, rng):
    samples = rng.random((100_000, 10))
    for estimates, divisor in [(2 * samples.mean(axis=1), 30), (1.1 * samples.max(axis=1), 120)]:
        assert (estimates.mean(), estimates.var()) == approx((1, 1 / divisor), rel=0.02)
        says(rf"\theta^2/{divisor}$")
    says(rf"2\bar x = {2 * np.mean([1, 2, 9]):.0f}$")


# Lecture 4


def test_two_kinds(says, rng):
    tacks = rng.choice([0.2, 0.9], p=[0.6, 0.4], size=400_000)
    says(f"says {stats.mode(tacks).mode}.", f"= {np.mean(rng.random(len(tacks)) < tacks):.2f} .")


def test_flat_prior(says):
    (end,) = sp.solve(theta**2 - sp.Rational(1, 4), theta)
    says(f"has probability ${sp.integrate(beta(1, 1), (theta, 0, end))}$")


def test_backwards(says):
    a, k = sp.symbols("a k")
    found = sp.solve([a + k - 9, a + 10 - k - 5])
    assert normalised(beta(found[a], found[a]) * tosses(found[k], 10 - found[k])) == beta(9, 5)
    says(f"Beta({found[a]}, {found[a]})", f"= {found[k]}$ successes")


def test_two_in_a_row(says):
    one, both = (sp.integrate(theta**power * beta(6, 3), (theta, 0, 1)) for power in (1, 2))
    says(f"= {sp.latex(both)} = {float(both):.3f}", f"= {float(one**2):.3f}$")
    says(f"The gap, ${both - one**2}$")
    assert float(both - one**2) == approx(stats.beta(6, 3).var())


def test_lost_variance(says):
    def his_mean(m, tau2, sigma2, data):
        return (m / tau2 + np.sum(data)) / (1 / tau2 + len(data) / sigma2)

    sea = table("elnino")["sep"]
    says(f"gets our {his_mean(24, 4, 1, sea):.2f}", f"= {his_mean(24, 4, 4, [24]):.0f}$ °C")


def test_shared_prior(says):
    mine, yours = beta(3, 3) * tosses(3, 0), beta(3, 3) * tosses(1, 3)
    assert (normalised(mine), normalised(yours)) == (beta(6, 3), beta(4, 6))
    assert normalised(mine * yours) == beta(9, 8)
    assert normalised(mine * tosses(1, 3)) == beta(7, 6)
    says("gives Beta(9, 8)", "failures: Beta(7, 6)")


# Lecture 5


def test_broadcast(says):
    predictions = np.array([1, 2, 3])
    differences = predictions.reshape(3, 1) - predictions
    says(f"It returns {np.sum(differences**2)}.")
    says(r" \\ ".join(" & ".join(map(str, row)) for row in differences))


def test_swap_the_axes(says):
    area, price = table("ames")["area_sqft"], table("ames")["price_usd"]
    forward, backward = fit(design(area), price)[1], fit(design(price), area)[1]
    assert forward * backward == approx(np.corrcoef(area, price)[0, 1] ** 2)
    says(f"has slope {forward:.1f}", f"it is {forward * backward:.2f}:")


def test_along_the_residual(says):
    X = design([-1, 0, 1])
    for y, phrase in [([0, 4, 2], "the loss is {:.0f}."), ([-1, 6, 1], "= {:.0f}$")]:
        assert X @ fit(X, y) == approx([1, 2, 3])
        says(phrase.format(np.sum((y - X @ fit(X, y)) ** 2)))


def test_which_rank(says):
    built, sold = np.array([1950, 1972, 1990, 2001, 1964]), np.array([2006, 2009, 2007, 2010, 2008])
    assert not np.any(design(built, sold, sold - built) @ [0, 1, -1, 1])
    width, depth = np.array([1, 1, 2, 2]), np.array([1, 2, 1, 2])
    assert np.linalg.matrix_rank(design(width, depth, width * depth)) == 4
    says("Only the second", "(0, 1, -1, 1)")


def test_where_to_measure(says, rng):
    for inputs in (np.linspace(-1, 1, 4), [-1, -1, 1, 1]):
        slopes = fit(design(inputs), rng.normal(size=(4, 200_000)))[1]
        says(rf"gives ${slopes.var():.2f} \, \sigma^2$")


def test_determinant(says):
    A, B = np.eye(2) / 1000, np.array([[1000, 1000], [0, 0.002]])
    most, least = np.linalg.svd(B, compute_uv=False)
    says(f"about {most:,.0f},", f"only {least:.6f}.", rf"\kappa(A) = {np.linalg.cond(A):.0f}$")
    says(f"lose {np.log10(np.linalg.cond(B.T @ B)):.0f} of", f"only {np.log10(most / least):.0f}.")
    assert (np.linalg.det(A), np.linalg.det(B)) == approx((1e-6, 2))


# Lecture 6


def test_which_linear(says):
    inputs = np.linspace(1, 5, 20)
    for curve, basis in [
        (2 - np.log(inputs) + 3 / inputs, design(np.log(inputs), 1 / inputs)),
        (2 + 3 * np.sin(inputs + 0.7), design(np.sin(inputs), np.cos(inputs))),
    ]:
        assert basis @ fit(basis, curve) == approx(curve)
    # Each new exponent adds a dimension, so no few fixed columns hold them all.
    assert np.linalg.matrix_rank(inputs[:, None] ** np.linspace(-2, 2, 8)) == 8
    says("The first and the third")


def test_read_the_interaction(says):
    wages = table("wages")
    years, south = wages["education_years"], wages["south"]
    *_, shift, tilt = fit(design(years, south, years * south), wages["wage_usd_hour"])
    says(f"= {shift:.2f} - {-tilt:.2f} ", f"average of {years.mean():.0f} years")
    assert years.min() == 2
    parallel_gap = fit(design(years, south), wages["wage_usd_hour"])[2]
    assert round(shift + tilt * 13) == round(parallel_gap) == -1


def test_degree_eleven(says, rng):
    inputs = np.linspace(-1, 1, 12)
    old, new = np.sin(np.pi * inputs)[:, None] + rng.normal(0, 0.3, size=(2, 12, 5000))
    weights = fit(np.vander(inputs), old)
    assert np.vander(inputs) @ weights == approx(old, abs=1e-8)
    says(f"= {np.mean((new - np.vander(inputs) @ weights) ** 2):.2f}$")
    between = (inputs[1:] + inputs[:-1]) / 2
    misses = np.vander(between, 12) @ weights - np.sin(np.pi * between)[:, None]
    assert np.mean(misses**2) + 0.09 > 0.18


def test_undo_the_optimism(says, rng):
    X = rng.normal(size=(30, 10))
    old, new = X @ rng.normal(size=(10, 1)) + rng.normal(0, 0.3, size=(2, 30, 5000))
    fitted = X @ fit(X, old)
    says(f"error is {np.mean((old - fitted) ** 2):.2f}.", "as 0.09")
    says(f"which is {np.mean((new - fitted) ** 2):.2f}:")


def test_leverage(says):
    """Through the origin, the first of two cars has the leverage x^2 / (x^2 + 1)."""
    for residual, leverage in [(2, 0.2), (0.5, 0.9)]:
        X = np.array([[np.sqrt(leverage / (1 - leverage))], [1]])
        y = np.array([residual, -residual * X[0, 0]])
        assert (X @ np.linalg.pinv(X))[0, 0] == approx(leverage)
        assert (y - X @ fit(X, y))[0] == approx(residual)
        says(f"= {y[0] - X[0] @ fit(X[1:], y[1:]):g}$ for")


def test_lucky_winner(says):
    winners = [min(scores) for scores in itertools.product([18, 22], repeat=5)]
    says(f"= {np.mean(winners)}$", f"probability ${winners.count(22)}/{len(winners)}$")


# Lecture 7


def test_mean_or_sum(says):
    w, alpha, sxx, sxy = sp.symbols("w alpha sxx sxy")
    error = sxx * w**2 - 2 * sxy * w
    (ours,) = sp.solve((error + 2 * w**2).diff(w), w)
    (same,) = sp.solve((error / n + alpha * w**2).diff(w).subs(w, ours), alpha)
    says(f"pass {float(same.subs(n, 100))}, and later {float(same.subs(n, 1000))}.")


def test_repeated_column(says):
    column, y = sp.Matrix([1, -2, 4]), sp.Matrix(sp.symbols("y:3"))
    first, second = ridge(column.row_join(column), y, lam)
    assert sp.cancel(first - second) == 0
    assert sp.cancel(first + second - ridge(column, y, lam / 2)[0]) == 0
    says("weights are equal", "half the penalty")


def test_which_shrinks(says):
    X = sp.diag(10, 1, sp.Rational(1, 10))
    weights = ridge(X, X * sp.Matrix([20, 2, 2]), 1)
    says("become {:.1f}, {:.0f} and {:.2f}.".format(*map(float, weights)))


def test_units_of_the_target(says):
    X, y = sp.Matrix([[1, -1], [1, 2], [1, 3]]), sp.Matrix(sp.symbols("y:3"))
    assert (ridge(X, 1000 * y, lam) - 1000 * ridge(X, y, lam)).applyfunc(sp.cancel).is_zero_matrix
    says("Not at all")


def test_pivot(says, rng):
    lines = rng.multivariate_normal([0, 0], [[1, -0.9], [-0.9, 1]], size=200_000)
    says(*(f"{np.var(lines @ [1, at]):.1f} at $x = {at}$" for at in (1, -1)))
    # Data on the right make the covariance negative.
    X = design([0.8, 1.0, 1.2])
    assert np.linalg.inv(np.eye(2) + X.T @ X)[0, 1] < 0


def test_one_number(says):
    def evidence_of_b(y):
        weights = np.linspace(-15, 15, 601)
        joint = stats.norm.pdf(y, weights) * stats.norm.pdf(weights, 0, 3**0.5)
        return integrate.trapezoid(joint, weights)

    tie = optimize.brentq(lambda y: evidence_of_b(y) - stats.norm.pdf(y), 0, 3)
    says(f"are {stats.norm.pdf(1):.3f} and {evidence_of_b(1):.3f}.", f"|y| > {tie:.2f}$")
    says(f"there is {stats.norm.pdf(0):.3f}")
