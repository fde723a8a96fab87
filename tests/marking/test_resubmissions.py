"""A mark is held when the work under it changes."""

import pytest

from tests.courses import (
    answer,
    given,
    grade,
    prose,
    set_limits,
    solved,
    submit,
    write_source,
    written,
)
from tests.marking.conftest import CLASS
from tests.marking.desks import WHY, Refused, desk_in_thread, question_score, scorecard, scores

LATE_RULE = "assignments.ps1.due = 2026-03-01\nlate.percent_per_day = 10"


def test_a_mark_is_held_when_what_was_shown_with_its_answer_changes(tmp_path):
    printing = answer("table", solved("g()", "pass"))
    printing.metadata["nbgrader"] |= {"grade": True, "points": 2}
    cells = [answer("f", solved("f()", "pass")), prose("a", "# A"), printing, written("why", 3)]
    write_source(tmp_path, [*cells, prose("b", "# B"), written("other", 1)])

    def hand_in(f, other="So."):
        answers = {"table": "print(f(), object())", "why": "As it shows.", "other": other}
        submit(tmp_path, "ada", answers | {"f": f"import os\nf = lambda: {f}"})
        return [None if m.waiting else m.score for m in grade(tmp_path).scorecards["ada"].marks]

    def mark_all(score):
        with desk_in_thread(tmp_path) as (ana, _):
            for pile in ("ps1/table", WHY, "ps1/other"):
                ana.mark(pile, "ada", score=score)

    hand_in("1")
    mark_all(1)
    assert hand_in("0 + 1", "Thus.") == [1, 1, None]
    assert hand_in("os.urandom(8)") == [None, None, 1]
    mark_all(0.5)
    set_limits(tmp_path, cell_seconds=7)  # The same files are graded again.
    assert hand_in("os.urandom(8)") == [0.5, 0.5, 0.5]
    assert hand_in("1") == [1, 1, 0.5]


@pytest.mark.parametrize("change", [{"setting": "Let x be 3."}, {"data": "3"}])
def test_a_mark_reaches_no_answer_to_a_later_release(tmp_path, change):
    def release(setting="Let x be 2.", data="2"):
        parts = [prose("a", "# A"), written("first", 1), prose("b", "# B"), written("why", 3)]
        source = write_source(tmp_path, [prose("setting", setting), *parts])
        source.with_name("x.txt").write_text(data)

    def marks():
        cards = grade(tmp_path).scorecards.items()
        return {s: None if card.marks[1].waiting else card.marks[1].score for s, card in cards}

    release()
    for student in ("ada", "bob"):
        submit(tmp_path, student, {"why": "It is even."})
    marks()
    with desk_in_thread(tmp_path) as (ana, _):
        ana.mark(WHY, "ada", score=3)
    release(**change)
    for student in ("bob", "cyd"):
        submit(tmp_path, student, {"first": "So.", "why": "It is even."})
    assert marks() == {"ada": 3, "bob": None, "cyd": None}


def test_a_mark_beside_a_chart_that_cannot_be_shown_is_held_when_any_code_changes(tmp_path):
    chart = given("chart", "display({'application/vnd.plotly.v1+json': {'y': f()}}, raw=True)")
    cells = [answer("f", solved("f()", "pass")), prose("a", "# A"), chart, written("why", 3)]
    write_source(tmp_path, cells)
    submit(tmp_path, "ada", {"f": "f = lambda: 1", "why": "As it shows."})
    grade(tmp_path)
    with desk_in_thread(tmp_path) as (ana, _):
        ana.mark(WHY, "ada", score=3)
    submit(tmp_path, "ada", {"f": "f = lambda: 2", "why": "As it shows."})
    assert grade(tmp_path).scorecards["ada"].marks[0].waiting


def test_the_best_attempt_is_not_passed_over_for_an_answer_that_nobody_read(root, markers):
    ana, _ = markers
    (root / "course.toml").write_text('term.counts = "best"\n' + LATE_RULE)
    for text, score, time in [("No idea.", 0, "01 09:00"), ("It is biased.", 2, "02 09:00")]:
        notebook = submit(root, "hal", CLASS["ada"] | {"why": text})
        notebook.with_name("timestamp.txt").write_text(f"2026-03-{time}:00.000000 UTC")
        grade(root)
        assert question_score(root, "hal").waiting
        ana.mark(WHY, "hal", score=score)
    grade(root)
    assert (scorecard(root, "hal").record.attempt, scores(root, "hal")) == (2, [2])


def test_a_resubmitted_answer_shows_its_changes_and_cannot_be_marked_unseen(root, markers):
    ana, ben = markers
    ana.mark(WHY, "ada", items=[1])
    stale = ben.open(WHY, "ada")
    submit(root, "ada", CLASS["ada"] | {"why": "It is biased <high>."})
    grade(root)
    with pytest.raises(Refused, match="resubmitted"):
        ben.save(stale, items=[1, 2])
    (held,) = [a for a in ben.deal(WHY, more=9)["answers"] if a["student"] == "ada"]
    (question,) = held["questions"]
    assert question["changes"] == "It is biased <del>low</del><ins>&lt;high&gt;</ins>."
    assert (question["mark"]["score"], question["waits"]) == (1, True)
    ben.save(held, items=[1])
    assert not question_score(root, "ada").waiting
    ben.mark(WHY, "ada", restore=question["version"])
    assert question_score(root, "ada").waiting
