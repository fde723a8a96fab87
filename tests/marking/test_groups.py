"""Alike answers are marked as one, and the mark reaches only texts that its marker saw."""

import pytest

from tests.courses import (
    grade,
    submit,
)
from tests.marking.conftest import CLASS
from tests.marking.desks import CODE, WHY, question_score, scores


def test_alike_answers_are_marked_as_one_and_so_are_later_ones(root, markers):
    ana, _ = markers
    (first,) = ana.deal(WHY)["answers"]
    assert first["alike"] == 2
    ana.save(first, items=[3])
    (code,) = ana.deal(CODE, more=5)["answers"]  # Dan's mistake is known, and needs nobody.
    assert code["alike"] == 2 and len(code["texts"]) == 2
    item = ana.revise(CODE, item={"id": 0, "text": "only the factor", "points": 1})["item"]
    ana.save(code, items=[item], comment="Why the range?")
    ana.mark(WHY, "cat", score=2, alone=True)
    ana.revise(WHY, item={"id": 3, "text": "says why", "points": 0.25})
    assert scores(root, "bob", "cat") == [0.25, 2]

    submit(root, "hal", CLASS["cat"])
    result = grade(root).scorecards["hal"]
    automatic = code["questions"][0]["automatic"]
    assert [mark.score for mark in result.marks] == [automatic + 1, 0, 0.25]
    assert result.comments == {("ps1", "test_variance"): "Why the range?"}
    assert (ana.progress(WHY)["total"], ana.progress(CODE)["left"]) == (7, 0)


def test_a_groups_mark_goes_only_to_texts_that_its_marker_saw(root, markers):
    ana, _ = markers
    code = ana.open(CODE, "bob")
    automatic, cats = code["questions"][0]["automatic"], code["texts"][1]["text"]
    ana.save(code, score=1.5, comment="The idea is right.")
    submit(root, "hal", {"variance": "variance = lambda x: np.square(np.ptp(x))"})
    card = grade(root).scorecards["hal"]
    assert (card.marks[0].score, card.marks[0].waiting, card.comments) == (automatic, True, {})
    assert "were given 1.5" in card.notes[0] and ana.progress(CODE)["kind"] == "waiting code"
    (joiner,) = ana.deal(CODE, more=5)["answers"]
    assert (joiner["student"], joiner["alike"]) == ("hal", 1)
    assert joiner["questions"][0]["offer"]["score"] == 1.5
    ana.save(joiner, comment="Hm.", keeps_score=True)
    assert question_score(root, "hal", "test_variance").waiting
    ana.mark(CODE, "hal", accepts=True)
    assert not question_score(root, "hal", "test_variance").waiting

    ana.mark(CODE, "bob", keeps_score=True, members={"texts": [], "removed": [cats]})
    submit(root, "ivy", CLASS["cat"])
    grade(root)
    found = scores(root, "bob", "cat", "hal", "ivy", grade_id="test_variance")
    assert found == [1.5, automatic, automatic, automatic]


@pytest.mark.parametrize("second", [{"score": 0.5}, {"restore": ""}])
def test_whoever_goes_back_to_an_answer_gets_what_its_group_has_now(root, markers, second):
    ana, _ = markers
    ana.mark(WHY, "bob", score=2)
    path = root / "submitted/cat/ps1/ps1.ipynb"
    first = path.read_bytes()
    submit(root, "cat", CLASS["cat"] | {"why": "Another thought."})
    grade(root, students=["cat"])
    ana.mark(WHY, "bob", **second)
    path.write_bytes(first)
    grade(root, students=["cat"])
    cat = question_score(root, "cat")
    if "score" in second:
        assert (cat.score, cat.waiting) == (0.5, False)
    else:
        assert cat.waiting


def test_a_groups_mark_reaches_later_answers_after_its_test_is_corrected(root, markers):
    ana, _ = markers
    ana.mark(CODE, "bob", score=1.5)
    group = ana.open(CODE, "bob")["group"]
    path = root / "source/ps1/ps1.ipynb"
    path.write_text(path.read_text().replace("rng.normal(3, 2,", "rng.normal(3, 5,"))
    grade(root, students=["bob", "cat"])
    assert ana.open(CODE, "bob")["group"] != group
    submit(root, "hal", CLASS["cat"])
    submit(root, "ivy", {"variance": "variance = lambda x: np.square(np.ptp(x))"})
    grade(root, students=["hal", "ivy"])
    assert scores(root, "bob", "hal", grade_id="test_variance") == [1.5, 1.5]
    assert question_score(root, "ivy", "test_variance").waiting


def test_a_member_who_is_left_out_stays_out(root, markers):
    markers[0].mark(WHY, "bob", score=1, members={"without": ["cat"], "removed": ["cat"]})
    submit(root, "cat", CLASS["cat"] | {"double": "double = lambda x: x + x"})
    grade(root)
    assert scores(root, "bob", "cat") == [1, None]


def test_a_text_with_two_marks_gives_neither_to_a_later_answer(root, markers):
    ana, _ = markers
    ana.mark(WHY, "bob", score=2, members={"without": ["cat"], "removed": ["cat"]})
    ana.mark(WHY, "cat", score=0)
    submit(root, "hal", CLASS["cat"])
    grade(root)
    assert scores(root, "bob", "cat") == [2, 0] and question_score(root, "hal").waiting
    ana.mark(WHY, "cat", restore="")
    submit(root, "ivy", CLASS["cat"])
    grade(root)
    ivy = question_score(root, "ivy")
    assert (ivy.score, ivy.waiting) == (2, False)


def test_equal_words_beside_different_files_are_not_one_answer(root, markers):
    for student in ("hal", "ivy"):
        notebook = submit(root, student, {"why": "See my PDF."})
        notebook.with_name("proof.pdf").write_text(f"%PDF by {student}")
    grade(root)
    shown = markers[0].open(WHY, "hal")
    assert (shown["alike"], [file["name"] for file in shown["files"]]) == (1, ["proof.pdf"])


def correct_the_test(root):
    """The wrong code scores the same on the new inputs, but its group gets another name."""
    path = root / "source/ps1/ps1.ipynb"
    path.write_text(path.read_text().replace("rng.normal(3, 2,", "rng.normal(3, 5,"))


def test_a_corrected_test_parts_no_text_from_its_mark(root, markers):
    markers[0].mark(CODE, "bob", score=1.5)
    correct_the_test(root)
    submit(root, "hal", CLASS["cat"])
    grade(root, students=["hal"])  # before anybody who has the mark
    submit(root, "ivy", {"variance": "variance = lambda x: np.square(np.ptp(x))"})
    grade(root, students=["ivy"])
    assert scores(root, "hal", grade_id="test_variance") == [1.5]
    assert question_score(root, "ivy", "test_variance").waiting


@pytest.mark.parametrize("second", [{"score": 0.5}, {"restore": ""}])
def test_a_late_regrade_brings_back_no_mark_that_was_changed_meanwhile(root, markers, second):
    ana, _ = markers
    submit(root, "hal", CLASS["bob"])
    grade(root, students=["hal"])
    ana.mark(CODE, "bob", score=1.5)
    correct_the_test(root)
    grade(root, students=["bob"])
    ana.mark(CODE, "bob", **second)
    grade(root, students=["hal"])
    assert question_score(root, "hal", "test_variance").waiting
    submit(root, "ivy", CLASS["bob"])
    grade(root, students=["ivy"])
    bob, ivy = scores(root, "bob", "ivy", grade_id="test_variance")
    assert bob == ivy != 1.5
