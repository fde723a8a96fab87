import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.gradebook.marks.rubrics import first_rubric
from autograder.gradebook.marks.schemes import read_scheme, split_scheme


@pytest.mark.parametrize(
    ("line", "points"),
    [
        ("- 0.5 points: the slope", 0.5),
        ("* 0,5 pts - the slope", 0.5),
        ("1. **1 mark**: the slope.", 1),
        ("One point for the slope.", 1),
        ("Give half a point for the slope", 0.5),
        ("# 2 marks for the slope", 2),
        ("- [1] the slope", 1),
        ("- (1/2 pt) the slope", 0.5),
        ("+1 the slope", 1),
        ("- the slope (1.5 points)", 1.5),
        ("the slope: 1 Mark", 1),
        ("- the slope [2]", 2),
        ("| what | points |\n|---|---|\n| the slope | 1 |", 1),
        ("- 1 point: the\n  slope\n\nTotal: 2 points", 1),
        ("Take off 0.5 points for the slope.", -0.5),
        ("- -1 point: the slope", -1),
    ],
)
def test_points_are_found_as_instructors_write_them(line, points):
    assert [(i.points, i.text) for i in read_scheme(line, 2).items] == [(points, "the slope")]


def test_later_sentences_and_other_lines_are_for_the_marker():
    text = "- 2 points: a cause, e.g. Size. Accept 0.4 too.\n\nBe kind on question 4."
    scheme = read_scheme(text, 2)
    assert [(i.text, i.note) for i in scheme.items] == [("a cause, e.g. Size", "Accept 0.4 too.")]
    assert scheme.advice == "Be kind on question 4."


def test_bullets_without_points_share_them():
    assert [item.points for item in read_scheme("- this\n- that", 3).items] == [1.5, 1.5]


def test_nobody_misses_an_alternative():
    levels = read_scheme("- 2 points: right\n- 1 point: nearly\n- 0 points: wrong", 2).items
    assert [(item.points, item.expected) for item in levels] == [(2, False), (1, False), (0, False)]


def test_a_scheme_of_deductions_starts_from_full_marks():
    rubric = first_rubric("Deduct 1 for no units\nDeduct 3 for no plot", 3, is_test=False)
    assert [rubric.score(rubric.items[:n], 0, None, 3) for n in range(3)] == [3, 2, 0]


def test_a_courses_own_delimiters_are_used():
    marks = {"begin_mark_scheme_delimeter": "ANFANG", "end_mark_scheme_delimeter": "ENDE"}
    source = "BEGIN SOLUTION\nModel.\nANFANG\n1 point: x\nENDE\nEND SOLUTION"
    assert split_scheme(source, {"ClearMarkScheme": marks}) == ("Model.", "1 point: x")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"-+10/,.:|([]) \n½", "points", "half", "deduct ", "x"])))
def test_any_text_can_be_read(pieces):
    rubric = first_rubric("".join(pieces), 2, is_test=False)
    assert 0 <= rubric.score(rubric.items, 0, None, 2) <= 2
