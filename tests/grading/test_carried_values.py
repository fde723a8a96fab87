import pytest

from autograder.releasing.audited_release import release_assignments
from autograder.workspace.course import open_course
from tests import courses
from tests.courses import answer, given, graded

# Each earlier answer is followed by one that the key makes from it.
KEY = {
    "means": ("pd.Series([4.5, 2.25], index=['a', 'b'])", "ordered=False"),
    "squares": ("means**2 * 3", "ordered=False"),
    "counts": ("{'heads': 7, 'tails': 13}", ""),
    "odds": ("counts['heads'] / counts['tails']", ""),
    "table": (
        "pd.DataFrame({'site': ['a', 'b'], 'x': [1.5, 6.0], 'y': [3.0, 8.0]})",
        "ordered=False",
    ),
    "dot": ("table.x @ table.y", ""),
    "best": ("('b', 2.5)", ""),
    "cube": ("best[1] ** 3", ""),
    "primes": ("{2, 3}", "choices=[2, 3, 4, 6]"),
    "total": ("sum(primes)", ""),
}
SLIPPED = {
    "means": "{'b': 2.25, 'a': 5}",
    "squares": "{'a': 75, 'b': 15.1875}",
    "counts": "pd.Series({'tails': 12, 'heads': 7})",
    "odds": "7 / 12",
    "table": "pd.DataFrame({'y': [3, 8], 'x': [1.5, 7], 'site': ['a', 'b']})",
    "dot": "60.5",
    "best": "('b', 3)",
    "cube": "27",
    "primes": "[6, 2]",
    "total": "8",
}
LATER = list(KEY)[1::2]
ANSWERS = {
    "slipped": SLIPPED,
    "wrong_twice": SLIPPED | {"squares": "{'a': 71, 'b': 9}"} | dict.fromkeys(LATER[1:], "11"),
    "as_text": {"odds": "'7/13'", "dot": "52,5", "cube": "'15.625'", "total": "''"},
    "zeros": {
        "means": "{'a': 0, 'b': 0}",
        "squares": "{'a': 0, 'b': 0}",
        "counts": "{'heads': 1, 'tails': 1}",
        "odds": "1",
        "table": "pd.DataFrame({'site': ['a', 'b'], 'x': 0, 'y': 0})",
        "dot": "0",
        "best": "('b', 1)",
        "cube": "1",
        "primes": "[]",
        "total": "0",
    },
}


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    root = tmp_path_factory.mktemp("carried")
    source = [given("setup", "import pandas as pd\nfrom selfcheck import selfcheck")]
    for name, (value, options) in KEY.items():
        hidden = f'from autograder.checks import judge\njudge("{name}", points=1, {options})'
        source.append(answer(name, f"### BEGIN SOLUTION\n{name} = {value}\n### END SOLUTION"))
        source.append(graded(f"test_{name}", 1, f'selfcheck("{name}")', hidden))
    courses.write_source(root, source)
    (result,) = release_assignments(open_course(root), ["ps1"])
    assert not result.faults
    for student, values in ANSWERS.items():
        courses.submit(root, student, {name: f"{name} = {v}" for name, v in values.items()})
    unnamed = {"odds": "7 / 13", "dot": "Dot = 52.5", "cube": "# no idea", "total": "..."}
    courses.submit(root, "unnamed", unnamed)
    return courses.grade(root).scorecards


@pytest.mark.parametrize(("student", "each"), [("slipped", 1), ("wrong_twice", 0), ("zeros", 0)])
def test_a_slip_in_a_table_a_pair_or_a_set_of_choices_is_charged_once(cards, student, each):
    scores = list(courses.scores(cards[student]).values())
    assert scores[1::2] == [each] * len(LATER)
    assert max(scores[::2]) < 1


@pytest.mark.parametrize("student", ["as_text", "unnamed"])
def test_a_value_that_only_a_person_can_read_goes_to_review(cards, student):
    doubted = [each.grade_id for each in cards[student].record.questions if each.doubted]
    assert doubted == ["test_odds", "test_dot"]
    assert not cards[student].final
