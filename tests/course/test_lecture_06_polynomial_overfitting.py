"""Lecture 6: its formulas against SymPy, and its numbers against mle_helpers and its own text."""

import numpy as np
import pytest
import sympy as sp

import mle_helpers
from autograder.checks.loading import expand_checks, load_checks
from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.questions.calls import try_answer
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests.courses import REPO

INPUTS = [-2, -1, 0, 1, 4]
N, D = len(INPUTS), 3
PHI = sp.Matrix([[value**j for j in range(D)] for value in INPUTS])
y = sp.Matrix(sp.symbols(f"y:{N}", real=True))
w = sp.Matrix(sp.symbols(f"w:{D}", real=True))
noise = sp.Matrix(sp.symbols(f"e:{N}", real=True))
new_noise = sp.Matrix(sp.symbols(f"u:{N}", real=True))
variance = sp.Symbol("variance", positive=True)


def fit(design, targets):
    return (design.T * design).solve(design.T * targets)


def mean_square(vector):
    return vector.dot(vector) / len(vector)


def expectation(quadratic):
    """Over independent noise of mean 0, in the training targets and in the new ones."""
    terms = sp.Poly(quadratic, *noise, *new_noise).terms()
    return sp.expand(sum(c * sp.prod([1, 0, variance][p] for p in powers) for powers, c in terms))


@pytest.fixture(scope="module")
def computed(lecture):
    return lecture("06_polynomial_overfitting")


def test_the_highest_likelihood_depends_on_the_training_error_alone():
    n, J, error = sp.symbols("n J error", positive=True)
    ell = -n / 2 * sp.log(2 * sp.pi * variance) - J / (2 * variance)
    (best,) = sp.solve(ell.diff(variance), variance)
    peak = ell.subs(variance, best).subs(J, n * error)
    assert sp.simplify(peak + n / 2 * sp.log(2 * sp.pi * error) + n / 2) == 0
    assert peak.diff(error).is_negative


def test_noise_bias_and_variance_for_any_true_curve():
    x, truth = sp.symbols("x truth", real=True)
    prediction = fit(PHI, y + noise).dot([1, x, x**2])
    average = expectation(prediction)
    terms = variance + (average - truth) ** 2 + expectation((prediction - average) ** 2)
    assert sp.expand(expectation((truth + new_noise[0] - prediction) ** 2) - terms) == 0


def test_each_weight_costs_the_noise_over_n():
    truth, share = PHI * w, sp.Rational(D, N)
    fitted = PHI * fit(PHI, truth + noise)
    assert expectation(mean_square(fitted - truth)) == variance * share
    assert expectation(mean_square(truth + noise - fitted)) == variance * (1 - share)
    assert expectation(mean_square(truth + new_noise - fitted)) == variance * (1 + share)


def test_leave_one_out_needs_one_fit():
    Q, _ = PHI.QRdecomposition()
    hat = Q * Q.T
    for i in range(N):
        others = [j for j in range(N) if j != i]
        miss = y[i] - PHI[i, :].dot(fit(PHI[others, :], y[others, :]))
        assert sp.expand(miss - (y - hat * y)[i] / (1 - hat[i, i])) == 0


def test_the_wage_fits(computed):
    school, south, wage = computed["school"], computed["south"], computed["wage"]
    full = mle_helpers.interaction_basis(school, south)
    designs = {
        "quadratic": mle_helpers.polynomial_basis(school, 2),
        "indicator": full[:, :3],
        "interaction": full,
    }
    for name, design in designs.items():
        expected = mle_helpers.least_squares(design, wage)
        assert computed["wage_weights"][name] == pytest.approx(expected)
    assert computed["wage_weights"]["interaction"][[1, 3]].round(2).tolist() == [0.88, -0.48]
    assert wage[wage > 27].tolist() == [44.5]


def test_the_sunspot_fit_sees_only_the_early_years(computed):
    lags, targets = mle_helpers.lag_basis(computed["spots"][: 1950 - 1700], 2)
    expected = mle_helpers.least_squares(mle_helpers.add_intercept(lags), targets)
    assert computed["w_lags"] == pytest.approx(expected)
    intercept, last, before = expected
    assert (round(intercept), round(last + before, 1), round(-before, 1)) == (14, 0.7, 0.7)


def test_the_polynomial_fits_and_their_errors(computed):
    x, targets = computed["x"], computed["y"]
    for degree, weights in enumerate(computed["weights"]):
        assert weights == pytest.approx(mle_helpers.fit_polynomial(x, targets, degree))
    assert len(computed["weights"]) == 11
    assert (np.diff(computed["training_errors"]) <= 0).all()
    assert computed["test_errors"].argmin() == 3
    assert x.min() <= computed["x_new"].min() <= computed["x_new"].max() <= x.max()


def test_the_simulated_bias_and_variance_are_the_exact_ones(computed):
    x, grid = computed["x"], computed["grid"]
    for degree in [1, 3, 10]:
        on_grid, on_x = (mle_helpers.polynomial_basis(at, degree) for at in (grid, x))
        smoother = on_grid @ np.linalg.pinv(on_x)
        bias = smoother @ np.sin(np.pi * x) - np.sin(np.pi * grid)
        spread = 0.09 * np.sum(smoother**2, axis=1)
        assert computed["squared_bias"][degree] == pytest.approx(np.mean(bias**2), abs=0.002)
        assert computed["variance"][degree] == pytest.approx(spread.mean(), rel=0.08)


def test_the_effect_of_n(computed):
    sizes, by_size = computed["sizes"], computed["by_size"]
    training, test = by_size[10].T
    assert training == pytest.approx(0.09 * (1 - 11 / sizes), abs=0.003)
    assert test[2:] == pytest.approx(0.09 * (1 + 11 / sizes[2:]), abs=0.005)
    assert (test < by_size[1][:, 1]).tolist() == (sizes >= 14).tolist()


def test_cross_validation_agrees_with_the_reference(computed):
    x, mpg = computed["x_cars"], computed["y_cars"]
    expected = mle_helpers.degree_errors(x, mpg, range(11), computed["folds"])
    assert computed["cv_errors"] == pytest.approx(expected)
    assert computed["best_degree"] == expected.argmin() == 7
    assert round(1 - expected[7] / expected[2], 2) == 0.01
    for degree in [2, 10]:
        design = mle_helpers.polynomial_basis(x, degree)
        expected = mle_helpers.leave_one_out_error(design, mpg)
        assert computed["loo_errors"][degree] == pytest.approx(expected)


def test_the_test_cars_are_new_and_inside_the_training_range(computed):
    work, test, scaled = computed["work"], computed["test"], computed["scaled"]
    assert sorted([*work, *test]) == list(range(392))
    assert scaled[work].min() <= scaled[test].min() <= scaled[test].max() <= scaled[work].max()
    design = mle_helpers.polynomial_basis(computed["cars"]["horsepower"], 2)
    error = mle_helpers.cross_validation_error(design, computed["cars"]["mpg"], [test])
    assert computed["squares"].mean() == pytest.approx(error)
    assert round(error, 1) == 19.2


def test_the_leak_seems_to_predict_noise(computed):
    assert computed["leaky_error"] < 0.6
    assert computed["true_error"] > 1


@pytest.fixture(scope="module")
def verdict():
    course = open_course(REPO)
    assignment = load_assignment(course, "06_polynomial_overfitting")
    checks = {
        check.name: {position: check} for position, check in load_checks(course, assignment).items()
    }

    def judged(name, answer):
        (expectations,) = expand_checks(course, assignment, checks[name], seed=0).values()
        return assess(
            expectations,
            try_answer({name: answer}, expectations.probe, [c.input for c in expectations.cases]),
        )

    return judged


def pooled_choice(x, y, folds, degrees, x_test, y_test):
    def squares(degree, x_fit, y_fit, x_new, y_new):
        return (y_new - np.polyval(np.polyfit(x_fit, y_fit, degree), x_new)) ** 2

    def total(M):
        return sum(squares(M, np.delete(x, f), np.delete(y, f), x[f], y[f]).sum() for f in folds)

    best = min(degrees, key=total)
    return best, squares(best, x, y, x_test, y_test).mean()


@pytest.mark.parametrize(
    ("name", "answer", "mistake"),
    [
        ("choose_and_test", pooled_choice, "pools the folds"),
        (
            "group_folds",
            lambda groups, K: [np.isin(groups, np.unique(groups)[k::K]) for k in range(K)],
            "returns masks",
        ),
        (
            "group_folds",
            lambda groups, K: [np.where(groups % K == k) for k in range(K)],
            "label modulo K",
        ),
        ("group_folds", lambda groups, K: np.full((200_000, 1), K), "wrong number of folds"),
    ],
)
def test_the_assignment_names_the_mistake(verdict, name, answer, mistake):
    found = verdict(name, answer)
    assert found.fraction < 1
    assert [hint.mistake for hint in found.hints] == [mistake]
