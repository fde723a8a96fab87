"""The desk and formgrader show the same marks."""

import pytest
from nbgrader.api import MissingEntry

from tests.marking.desks import CODE, WHY, gradebook, question_score, scorecard


def test_formgrader_shows_the_reasons_and_they_never_become_the_comment(root, markers):
    ana, _ = markers
    ana.mark(WHY, "ada", items=[1], comment="Close.")
    ana.mark(CODE, "bob", comment="Why the range?")
    with gradebook(root) as book:
        assert book.find_grade("why", "ps1", "ps1", "ada").manual_score == 1
        box = book.find_comment("why", "ps1", "ps1", "ada")
        assert box.manual_comment.startswith("- [+1] names the bias\n- [missed 0.5] gives the")
        code = book.find_comment("variance", "ps1", "ps1", "cat")
        assert code.manual_comment == "- test_variance: Why the range?"
        box.manual_comment += " Try again."
        book.db.commit()
    assert scorecard(root, "ada").comments == {("ps1", "why"): "Close. Try again."}
    assert scorecard(root, "cat").comments == {("ps1", "test_variance"): "Why the range?"}
    assert len(question_score(root, "ada").earned) == 1
    with gradebook(root) as book:
        book.find_grade("why", "ps1", "ps1", "ada").manual_score = 2
        book.db.commit()
    assert (question_score(root, "ada").score, question_score(root, "ada").missed) == (2, ())


def test_a_formgrader_page_that_shows_an_older_mark_cannot_save(root, markers):
    with gradebook(root) as book:
        ids = [find("why", "ps1", "ps1", "ada").id for find in (book.find_grade, book.find_comment)]
        untouched = book.find_grade("test_double", "ps1", "ps1", "ada").id
    markers[0].mark(WHY, "ada", items=[1])
    with gradebook(root) as book:
        assert book.find_grade_by_id(untouched)
        with pytest.raises(MissingEntry):
            book.find_grade_by_id(ids[0])
        with pytest.raises(MissingEntry):
            book.find_comment_by_id(ids[1])


def test_the_history_credits_an_edit_in_formgrader_to_formgrader(root, markers):
    ana, ben = markers
    ana.mark(WHY, "bob", items=[1])
    ben.revise(WHY, item={"id": 1, "text": "names the bias", "points": 0.75})
    with gradebook(root) as book:
        book.find_comment("why", "ps1", "ps1", "bob").manual_comment += "\n\nSay more."
        book.db.commit()
    last = ana.ask("student", student="bob")["questions"][-1]["history"][0]
    assert (last["marker"], last["revised_by"], last["by_group"]) == ("formgrader", "", False)
