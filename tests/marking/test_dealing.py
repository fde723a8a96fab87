"""Who is dealt which answers, and what happens when two markers meet."""

import pytest

from tests.marking.desks import WHY, Refused, gradebook, scores


def test_excused_work_is_dealt_to_nobody_but_can_be_marked(root, markers):
    ana, _ = markers
    left = ana.progress(WHY)["left"]
    (root / "course.toml").write_text('assignments.ps1.excused = ["ada", "gus"]')
    assert (ana.progress(WHY)["left"], ana.progress("reviews")["left"]) == (left - 1, 1)
    assert "ada" not in [each["student"] for each in ana.deal(WHY, more=9)["answers"]]
    assert "Excused" in ana.ask("student", student="ada")["cause"]
    ana.mark(WHY, "ada", items=[1])
    ana.revise(WHY, item={"id": 1, "text": "names the bias", "points": 0.5})
    assert scores(root, "ada") == [0.5]
    (root / "course.toml").write_text("")
    assert ana.progress("reviews")["left"] == 2


def test_two_markers_are_never_dealt_the_same_answer(markers):
    ana, ben = markers
    hers = [each["unit"] for each in ana.deal(WHY, more=3)["answers"]]
    his = ben.deal(WHY, more=3)
    assert len({*hers, *(each["unit"] for each in his["answers"])}) == 4
    assert (len(his["answers"]), his["with_others"]) == (1, 3)
    assert not ana.deal(WHY, holding=hers[1:], passed=hers[:1])["answers"]
    again = ben.deal(WHY, holding=[his["answers"][0]["unit"], hers[1]])
    assert ([each["unit"] for each in again["answers"]], again["lost"]) == (
        [hers[0]],
        [hers[1]],
    )


def test_a_question_can_be_shared_out(markers):
    ana, ben = markers
    ana.ask("share", pile=WHY, markers=["ben"])
    assert ana.deal(WHY)["share_is_done"]
    ana.ask("share", pile=WHY, markers=["ana", "ben"])
    for each in ana.deal(WHY, more=9)["answers"]:
        ana.save(each, score=1)
    assert not ana.deal(WHY)["answers"]
    assert len(ana.deal(WHY, beyond_share=True)["answers"]) == 1
    ana.deal(WHY, more=0)
    assert len(ben.deal(WHY, more=9)["answers"]) == 2


def test_the_second_to_edit_is_told_and_a_repeat_is_harmless(root, markers):
    ana, ben = markers
    hers, his, other = ana.open(WHY, "ada"), ben.open(WHY, "ada"), ben.open(WHY, "eve")
    assert ana.save(hers, score=1) == ana.save(hers, score=1)
    with pytest.raises(Refused, match="ana marked"):
        ben.save(his, score=2)
    with gradebook(root) as book:
        book.find_grade("why", "ps1", "ps1", "eve").manual_score = 0.5
        book.db.commit()
    with pytest.raises(Refused, match="formgrader marked"):
        ben.save(other, score=2)
    assert scores(root, "ada", "eve") == [1, 0.5]
    assert len(ana.ask("student", student="ada")["questions"][-1]["history"]) == 1
