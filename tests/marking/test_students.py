"""Reviews, refused scores, and finding one student."""

import pytest

from autograder.reporting.class_summary import summarise_questions
from tests.courses import (
    grade,
)
from tests.marking.desks import (
    WHY,
    Refused,
    gradebook,
    question_score,
    scorecard,
)


@pytest.mark.parametrize("score", [-0.5, 2.5])
def test_a_mark_out_of_range_is_refused(root, markers, score):
    with pytest.raises(Refused, match="from 0 to 2"):
        markers[0].mark(WHY, "ada", score=score)
    assert question_score(root, "ada").waiting


def test_a_zero_for_unread_work_is_no_wrong_answer_and_shows_no_rubric(root, markers):
    markers[0].mark("reviews", "gus", score=0)
    card = scorecard(root, "gus")
    assert card.final and not any(mark.missed for mark in card.marks)
    assert not any(question.unrecognised for question in summarise_questions([card]))


def test_a_name_is_found_without_its_strokes(root, markers):
    with gradebook(root) as book:
        book.update_or_create_student("bob", first_name="Łukasz", last_name="Sørensen")
    for typed in ("lukasz soren", "Łuk"):
        assert [each["student"] for each in markers[0].ask("search", text=typed)["found"]] == [
            "bob"
        ]


def test_a_review_is_accepted_or_overridden_in_one_action(root, markers):
    ana, _ = markers
    reviews = {each["student"]: each for each in ana.deal("reviews", more=9)["answers"]}
    assert "no_such_package" in reviews["fay"]["causes"][0]
    assert [file["name"] for file in reviews["gus"]["files"]] == ["ps1.ipynb"]
    with pytest.raises(Refused, match="no automatic score"):
        ana.save(reviews["gus"], accepts=True)
    ana.save(reviews["fay"], accepts=True)
    ana.save(reviews["gus"], score=1)
    assert not scorecard(root, "fay").review
    assert (scorecard(root, "gus").final, scorecard(root, "gus").score) == (True, 3)
    ana.mark("reviews", "fay", restore="")
    assert ana.progress("reviews")["left"] == 1


def test_a_student_is_found_with_their_history_and_their_total_after_lateness(root, markers):
    ana, ben = markers
    (root / "submitted/ada/ps1/timestamp.txt").write_text("2026-03-02 10:00:00 UTC")
    rules = "[late]\npercent_per_day = 10\n[assignments.ps1]\ndue = 2026-03-01T23:00:00Z"
    (root / "course.toml").write_text(rules)
    grade(root)
    ana.mark(WHY, "ada", items=[1])
    ben.mark(WHY, "ada", items=[1, 2, 3], alone=True)
    assert [each["student"] for each in ana.ask("search", text=" ÁD")["found"]] == ["ada"]
    page = ana.ask("student", student="ada")
    assert (page["score"], page["total"]) == (7, 6.3) and "1 day late" in page["late"]
    history = page["questions"][-1]["history"]
    said = [(mark["marker"], mark["score"], mark["in_force"]) for mark in history]
    assert said == [("ben", 2, True), ("ana", 1, False)]
