"""Right methods earn full marks, and ordinary slips earn a fair part, with a true diagnosis."""

import statistics

import pytest

from tests.courses import grade, scores, submit
from tests.fairness import judged_slips, numerical_answers, other_styles, slips, verdict_on
from tests.shipped import copy_bare


@pytest.fixture(scope="module")
def judged():
    return list(judged_slips())


def test_numerical_methods_earn_full_marks():
    answers = numerical_answers()
    assert len(answers) > 90
    assert [code for question, code in answers if verdict_on(question, code).fraction < 1] == []


def test_other_styles_earn_full_marks():
    assert [code for q, code in other_styles() if verdict_on(q, code).fraction < 1] == []


def test_the_answers_that_the_slips_spoil_are_right():
    assert [q for q, (correct, *_) in slips() if verdict_on(q, correct).fraction < 1] == []


def test_a_slip_keeps_about_half_of_the_marks(judged):
    assert [slip for slip in judged if slip.fraction == 1] == []
    assert 0.3 <= statistics.mean(slip.fraction for slip in judged) <= 0.65


def test_slips_are_named_and_never_wrongly(judged):
    assert [slip for slip in judged if slip.named - slip.label] == []
    assert statistics.mean(bool(slip.named) for slip in judged) >= 0.92


@pytest.mark.parametrize(
    ("question", "arguments", "naive"),
    [
        (
            "bernoulli_log_likelihood",
            "x, theta",
            "x.sum() * np.log(theta) + (len(x) - x.sum()) * np.log(1 - theta)",
        ),
        ("bernoulli_log_likelihood", "x, theta", "np.log(np.where(x, theta, 1 - theta).prod())"),
        ("variance_mle", "x", "np.mean(x**2) - np.mean(x) ** 2"),
        ("trend", "t, y", "np.linalg.lstsq(np.vander(t, 2), y)[0][0]"),
        ("polynomial_design", "x, degree", "x[:, None] ** np.arange(degree + 1)"),
    ],
)
def test_the_bug_that_a_question_is_about_costs_most_of_its_marks(question, arguments, naive):
    assert 0 < verdict_on(question, f"{question} = lambda {arguments}: {naive}").fraction < 0.5


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ("-np.log(2 * np.pi * v) / 2", "s / v", {"normalises once", "no 2 in the exponent"}),
        # A lost sign, with the constant left out, equals the sum of two mistakes that it lacks.
        ("len(x) / 2 * np.log(v)", "s / v / 2", set()),
        ("len(x) / 2 * np.log(2 * np.pi * v**2)", "s / v / 2", set()),
    ],
)
def test_two_mistakes_are_named_only_in_different_terms(first, second, names):
    question = "gaussian_log_likelihood"
    code = f"def {question}(x, mu, v):\n s = np.sum((x - mu) ** 2)\n return {first} - {second}"
    assert {hint.mistake for hint in verdict_on(question, code).hints} - {""} == names


def test_a_flat_array_is_not_told_to_be_flat():
    def hint_on(result):
        code = f"ridge_with_intercept = lambda X, y, lam: {result}"
        return verdict_on("ridge_with_intercept", code).hints[0].text

    assert "flat array" not in hint_on("np.append(y.max(), X.std(axis=0))")
    assert "flat array" in hint_on("X")


def test_a_library_does_not_earn_the_marks_where_the_prompt_says_so(tmp_path):
    name = "01_bernoulli"
    bodies = {
        "bernoulli_log_likelihood": "stats.bernoulli.logpmf(x, theta).sum()",
        "poisson_log_likelihood": "stats.poisson(theta).logpmf(x).sum()",
        "expected_frequencies": "len(x) * stats.poisson.pmf(range(x.max() + 1), theta)",
    }
    answers = {
        question: f"from scipy import stats\ndef {question}(x, theta):\n    return {body}"
        for question, body in bodies.items()
    }
    submit(copy_bare(tmp_path, [name]), "student", answers, name)
    earned = scores(grade(tmp_path, name).scorecards["student"])
    assert [earned[f"test_{question}"] for question in bodies] == [0, 0, 2]
