"""Where the results alone cannot decide a score, a person is asked."""

import numpy as np
import pytest
from hypothesis import given as for_all
from hypothesis import settings
from hypothesis import strategies as st

from autograder.checks import Mistake
from autograder.releasing.audited_release import release_assignments
from autograder.workspace.course import open_course
from tests import courses
from tests.checks.judged import expect, judged, named
from tests.courses import answer, given, graded


def outcome(value, right, **options):
    verdict = judged(value, expect(right, **options))
    return round(verdict.fraction, 3), any(hint.open_credit for hint in verdict.hints)


@pytest.mark.parametrize(
    ("value", "right", "options", "expected"),
    [
        (12.5, -12.5, {}, (0.5, False)),
        (0.275, -0.27531, {"atol": 1e-3}, (0.5, False)),
        (0.3, -0.27531, {"atol": 0.05}, (0, False)),
        (1, -1, {}, (0, True)),
        (1 / 6, 1 / 36, {}, (0, True)),
        (0.65, 0.35, {"atol": 1e-3}, (0, True)),
        (0, -46.0, {"atol": 1e-3}, (0, False)),
        (0, 1, {}, (0, False)),
        (30.4, 0.2961, {"atol": 0.02}, (0.8, False)),
        ((1.07, 0.93), {"a": 1.07, "b": 0.93}, {"parts": ["a", "b"]}, (0.8, False)),
        (0.11, 0.1249, {"atol": 0.01}, (0, False)),
        ([-1.17, -3.83], [-7 / 3, -23 / 3], {"atol": 0.01}, (0, True)),
        ([1, 1], [0.707, 0.707], {"atol": 0.01}, (0, True)),
        ([-2.8, -1.4], [2.804, 1.402], {"atol": 0.01}, (0.5, False)),
        (float("nan"), -0.322, {}, (0, False)),
        (47, 47.318, {}, (0.8, False)),
        (5, 4.7318, {}, (0, False)),
        (7.1, 3.3, {}, (0, False)),
        ([25, 4, 9.61], [5, 2, 3.1], {}, (0.5, False)),
        ([10, 4, 6.2], [5, 2, 3.1], {}, (0.5, False)),
        ([0, 2, 4], [1, 3, 5], {}, (0, True)),
        ([3.1, 2, 5], [5, 2, 3.1], {}, (0.8, False)),
        ([2 / 3, 0, 1 / 3], [1 / 3, 0, 2 / 3], {}, (0, True)),
        ([False, True, False, True], [True, False, True, False], {}, (0, True)),
        (("down", "up"), ("up", "down"), {"parts": ["bias", "variance"]}, (0, True)),
        ((2, 3, 4, [0, 1]), (2, 3, 4, [1, 0]), {}, (0, True)),
        ({"reject": False, "t": 2.5}, (2.5, True), {"parts": ["t", "reject"]}, (0.4, False)),
        ({"Slope": 0.34, "Shift": 140}, {"slope": 0.34, "shift": 152}, {}, (0.4, False)),
        ((120, 0), (120, 0.0004), {"parts": ["n", "p"]}, (0.5, False)),
        ((3.5, 0), (3.47, 0.0031), {"parts": ["t", "p"]}, (0.4, False)),
        ({"slope": 0, "shift": 152}, {"slope": 0.34, "shift": 152}, {}, (0.5, False)),
        ([4, 6], [2, 3], {}, (0, True)),
        ((6, 2.5), (6, -2.5), {"parts": ["n", "slope"]}, (0.75, False)),
        ((6, 6.25), (6, 2.5), {"parts": ["n", "sd"]}, (0.5, True)),
        ((7, 2.5), (6, -2.5), {"parts": ["n", "slope"]}, (0.25, False)),
        ((6, [3.5, 2, 4]), (6, [4, 2, 3.5]), {"parts": ["n", "w"]}, (0.9, False)),
        ({"n": 6, "sd": 6.25}, {"n": 6, "sd": 2.5}, {"parts": ["n", "sd"]}, (0.5, True)),
    ],
)
def test_a_slip_in_a_value_earns_half_or_goes_to_a_person(value, right, options, expected):
    assert outcome(value, right, **options) == expected


def test_an_item_too_many_is_no_slip_at_an_end_where_order_is_free():
    assert outcome([2, 5, 7, 9], [2, 5, 7]) == (0.5, False)
    assert outcome([2, 5, 7, 9], [2, 5, 7], ordered=False) == (0, False)


def test_a_known_mistake_settles_it():
    one_six = Mistake("one six", 1 / 6, "Both dice count.", credit=0.2)
    assert outcome(1 / 6, 1 / 36, mistakes=[one_six]) == (0.2, False)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@for_all(st.floats(1.5, 1e9), st.floats(1e-9, 0.5), st.sampled_from([1, -1]))
def test_a_value_that_is_merely_near_is_no_slip_of_sign(size, error, sign):
    verdict = judged(sign * np.round(size) * (1 + error), expect(sign * np.round(size)))
    assert not any("sign" in name for name in named(verdict))


IN_T = "symbols=['t'], examples=[1, 2], draw=lambda rng: rng.random()"
KEY = {
    "p": ("p = 0.35", "atol=1e-3"),
    "slope": ("slope = 3 * t**2", IN_T),
    "at_two": ("at_two = float(slope.subs(t, 2))", ""),
    "top": (
        "top = sympy.solve(slope - 6 * t**2 + t**3, t)[-1] * t",
        IN_T,
    ),
    "se": ("se = np.sqrt(p * (1 - p) / 40)", "atol=1e-3"),
    "z": ("z = (p - 0.5) / se", "atol=0.01"),
    "rates": ("hit, miss = 0.6, 0.3\nrates = hit, miss", "parts=['hit', 'miss']"),
    "both": ("both = hit * miss + 1", ""),
    "pr": ("pr = 0.8, 0.7", "parts=['precision', 'recall']"),
    "f1": ("f1 = 2 * pr[0] * pr[1] / (pr[0] + pr[1])", "atol=1e-3"),
    "shown": ("shown = 8.5\nprint(shown, p)", ""),
    "apart": ("apart = 3.7\nprint(apart, p, shown)", ""),
    "tested": ("tested = 2.5, 'reject'", "parts=['t', 'decision']"),
    "fit": ("fit = {'slope': 0.34, 'shift': 152}", ""),
    "biased": ("biased = 'no'", "mistakes=[Mistake('says so', 'yes', 'Take its mean.')]"),
    "coin": (
        "def coin(rng):\n    return rng.random() < 0.3",
        "kind=Random(), examples=[np.random.default_rng(0)]",
    ),
}
RIGHT = {name: code for name, (code, _) in KEY.items()}
COIN = "def coin(rng):\n    return "
CHANGES = {
    "right": ({"coin": f"{COIN}rng.integers(10) > 6"}, []),
    "complement": ({"p": "p = 0.65"}, ["test_p"]),
    "by_hand": ({"slope": "slope = 5 * t", "at_two": "at_two = 10"}, ["test_at_two"]),
    "by_code": ({"slope": "slope = 5 * t"}, []),
    "derived": ({"slope": "slope = 5 * t", "top": "top = 5 * t + 1"}, ["test_top"]),
    "unrounded": ({"p": "p = 0.2", "se": "se = 0.063", "z": "z = -4.74"}, []),
    "rounded": ({"p": "p = 0.2", "se": "se = 0.063", "z": "z = -4.76"}, []),
    "calculator": ({"se": "se = 0.012", "z": "z = -12.16"}, []),
    "per_cent": ({"p": "p = 20", "se": "se = 0.063", "z": "z = -4.76"}, []),
    "part_left_out": ({"rates": "rates = [0.6]", "both": "both = 1.18"}, ["test_rates"]),
    "helpers": ({"rates": "rates = 0.6, 0.2", "both": "both = 1.12"}, ["test_both"]),
    "dict_and_slip": (
        {"pr": "pr = {'recall': 0.45, 'precision': 0.8}", "f1": "f1 = 0.576"},
        [],
    ),
    "text_in_a_part": ({"pr": "pr = 0.8, '7/10'", "f1": "f1 = 0.747"}, ["test_pr"]),
    "number_as_text": ({"pr": "pr = 0.8, '0.7'", "f1": "f1 = 0.747"}, []),
    "other_keys": ({"fit": "fit = {'m': 0.34, 'c': 152}"}, ["test_fit"]),
    "more_keys": ({"fit": "fit = {'slope': 0.34, 'shift': 152, 'r2': 0.9}"}, ["test_fit"]),
    "other_words": ({"biased": "biased = 'No.'"}, ["test_biased"]),
    "known_words": ({"biased": "biased = 'Yes'"}, []),
    "unrelated": ({"shown": "shown = 9.9", "apart": "apart = 4.4"}, []),
    "as_a_set": ({"pr": "pr = {0.8, 0.7}", "f1": "f1 = 0.747"}, ["test_pr"]),
    "truth_for_text": ({"tested": "tested = 2.5, True"}, ["test_tested"]),
    "part_blank": ({"tested": "tested = 2.5, ..."}, []),
    "no_python": ({"shown": "shown = 8,05", "apart": "apart = 3.7"}, ["test_shown"]),
    "not_a_number": (
        {"p": "p = -7", "se": "se = np.nan", "z": "z = se"},
        ["test_se", "test_z"],
    ),
    "from_some": ({"p": "p = 0.2", "se": "se = 0.5", "z": "z = -4.74"}, []),
    "partly_from_some": ({"p": "p = 0.2", "se": "se = 0.5", "z": "z = 4.74"}, ["test_z"]),
    "one_wrong": ({"at_two": "at_two = 10"}, []),
    "nearly": ({"coin": f"{COIN}rng.random() < 0.42"}, ["test_coin"]),
    "fair": ({"coin": f"{COIN}rng.random() < 0.5"}, []),
    "slow": ({"coin": f"{COIN}sum(range(10**7)) and rng.random() < 0.3"}, ["test_coin"]),
}


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    root = tmp_path_factory.mktemp("undecided")
    setup = "import numpy as np, sympy\nfrom selfcheck import selfcheck\nt = sympy.Symbol('t')"
    source = [given("setup", setup)]
    for name, (code, options) in KEY.items():
        hidden = "import numpy as np\nfrom autograder.checks import Mistake, Random, judge\n"
        hidden += f'judge("{name}", points=1, {options})'
        source.append(answer(name, f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"))
        source.append(graded(f"test_{name}", 1, f'selfcheck("{name}")', hidden))
    courses.write_source(root, source)
    courses.set_limits(root, cell_seconds=2)
    (result,) = release_assignments(open_course(root), ["ps1"])
    assert not result.faults
    for student, (changes, _) in CHANGES.items():
        courses.submit(root, student, RIGHT | changes)
    return courses.grade(root).scorecards


@pytest.mark.parametrize("student", CHANGES)
def test_only_what_no_law_decides_goes_to_review(cards, student):
    doubted = [each.grade_id for each in cards[student].record.questions if each.doubted]
    assert doubted == CHANGES[student][1]
    assert cards[student].final == (not doubted)


def test_the_others_have_their_scores(cards):
    one_slip = ("by_code", "one_wrong", "fair", "unrounded", "rounded", "calculator", "per_cent")
    assert cards["right"].score == len(KEY)
    assert cards["dict_and_slip"].score == pytest.approx(len(KEY) - 0.6)
    assert [cards[student].score for student in one_slip] == [len(KEY) - 1] * len(one_slip)
