"""Marking through the desk's own requests, read back as feedback and formgrader read it."""

import nbformat
import pytest
from nbgrader.api import Gradebook, MissingEntry

from autograder.gradebook.opening.database import transaction
from autograder.gradebook.storage.facts import Teams, save_fact
from autograder.reporting.class_summary import summarise_questions
from autograder.workspace.course import open_course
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
from tests.marking.desks import Refused, desk_in_thread, question_score, scorecard

WHY, CODE = "ps1/why", "ps1/test_variance"
LATE_RULE = "assignments.ps1.due = 2026-03-01\nlate.percent_per_day = 10"


def scores(root, *students, grade_id="why"):
    return [question_score(root, student, grade_id).score for student in students]


def gradebook(root):
    return Gradebook(f"sqlite:///{root}/gradebook.db")


def test_the_scheme_is_the_rubric_and_a_mark_gives_its_reasons(root, markers):
    ana, _ = markers
    question = ana.ask("question", pile=WHY)
    assert "too small?" in question["prompt"] and "<math" in question["model"]
    assert "SCHEME" not in question["model"] and "factor" not in question["model"]
    ana.mark(WHY, "ada", items=[1, 3, 4], comment="Close.")
    given = question_score(root, "ada")
    assert (given.score, given.waiting) == (1, False)
    assert [(i.text, i.note) for i in given.earned] == [("names the bias", ""), ("says why", "")]
    assert [(i.text, i.points) for i in given.missed] == [
        ("gives the factor", 0.5),
        ("it has no units", -0.5),
    ]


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


@pytest.mark.parametrize("score", [-0.5, 2.5])
def test_a_mark_out_of_range_is_refused(root, markers, score):
    with pytest.raises(Refused, match="from 0 to 2"):
        markers[0].mark(WHY, "ada", score=score)
    assert question_score(root, "ada").waiting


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


def test_a_comment_sets_no_score_and_a_score_that_was_not_on_screen_is_refused(root, markers):
    ana, ben = markers
    remark = ana.revise(WHY, item={"id": 0, "text": "See lecture 2.", "points": 0})["item"]
    ana.mark(WHY, "eve", items=[remark])
    assert scores(root, "eve") == [None]
    ana.mark(WHY, "ada", items=[1], adjustment=0.25)
    on_screen = ana.open(WHY, "ada")
    ben.revise(WHY, item={"id": 1, "text": "names the bias", "points": 0.5})
    with pytest.raises(Refused, match=r"would have been 1, and not the 1\.5"):
        ana.save(on_screen, items=[1], adjustment=0.5, on_screen=1.5)
    ana.save(on_screen, items=[1], adjustment=0.25, on_screen=1.25, keeps_score=True, comment="!")
    assert scores(root, "ada") == [0.75]


def test_equal_words_beside_different_files_are_not_one_answer(root, markers):
    for student in ("hal", "ivy"):
        notebook = submit(root, student, {"why": "See my PDF."})
        notebook.with_name("proof.pdf").write_text(f"%PDF by {student}")
    grade(root)
    shown = markers[0].open(WHY, "hal")
    assert (shown["alike"], [file["name"] for file in shown["files"]]) == (1, ["proof.pdf"])


def team_up(root):
    for member in ("bob", "cat"):
        submit(root, member, CLASS["bob"])
    grade(root)
    with transaction(open_course(root)) as db:
        save_fact(db, "ps1", Teams({"bob": "pair", "cat": "pair"}))


def score_in_formgrader(root, **score_of):
    with gradebook(root) as book:
        for student, score in score_of.items():
            row = book.find_grade("why", "ps1", "ps1", student)
            row.manual_score, row.needs_manual_grade = score, score is None
        book.db.commit()


def test_a_teams_different_scores_in_formgrader_wait_for_a_person(root):
    def waiting():
        return [question_score(root, member).waiting for member in ("bob", "cat")]

    team_up(root)
    score_in_formgrader(root, bob=1, cat=1)
    assert waiting() == [False, False]
    score_in_formgrader(root, bob=0.5, cat=2)
    grade(root)
    assert waiting() == [True, True]
    score_in_formgrader(root, cat=2)  # Resolve
    grade(root)
    assert (scores(root, "bob", "cat"), waiting()) == ([2, 2], [False, False])
    score_in_formgrader(root, bob=None, cat=1.5)
    assert waiting() == [True, True]


def test_a_mark_at_the_desk_replaces_a_teammates_from_formgrader(root):
    team_up(root)
    with desk_in_thread(root) as (ana, _):
        score_in_formgrader(root, bob=2)
        ana.mark(WHY, "cat", items=[1], alone=True)
    assert scores(root, "bob", "cat") == [1, 1]


def test_a_team_is_dealt_once_and_shares_its_mark(root):
    team_up(root)
    with desk_in_thread(root) as (ana, _):
        ana.mark(WHY, "cat", items=[1], alone=True)
        assert scores(root, "bob", "cat") == [1, 1]
        ana.revise(WHY, item={"id": 1, "text": "names the bias", "points": 0.75})
        assert scores(root, "bob", "cat") == [0.75, 0.75]
        assert ana.progress(WHY)["means"][0]["count"] == 1


def test_a_plain_course_with_a_task_and_a_plot_needs_no_set_up(tmp_path):
    task = prose(
        "essay", "Describe a use.\n\nBEGIN MARK SCHEME\n- a model (2 pts)\nEND MARK SCHEME"
    )
    roles = {"grade": False, "solution": False, "locked": True, "task": True, "points": 2}
    task.metadata["nbgrader"] = roles | {"grade_id": "essay", "schema_version": 3}
    write_source(tmp_path, [answer("show", solved("f()", "pass")), written("why", 3), task])
    path = submit(tmp_path, "ada", {"show": "print('the table')", "why": "As it shows."})
    notebook = nbformat.read(path, 4)
    notebook.cells.append(prose("mine", "Counting buses."))
    nbformat.write(notebook, path)
    grade(tmp_path)
    with desk_in_thread(tmp_path) as (ana, _):
        essay = ana.open("ps1/essay", "ada")
        assert "Counting buses." in essay["questions"][0]["html"]
        assert "a model" not in ana.ask("question", pile="ps1/essay")["prompt"]
        ana.save(essay, items=[1])
        assert "the table" in ana.open(WHY, "ada")["context"]
        slip = ana.revise(WHY, item={"id": 0, "text": "no units", "points": -0.5})["item"]
        ana.mark(WHY, "ada", items=[slip])
    assert [mark.score for mark in scorecard(tmp_path, "ada").marks] == [2.5, 2]


def test_changing_an_item_changes_every_answer_that_has_it(root, markers):
    ana, ben = markers
    ana.mark(WHY, "ada", items=[1, 2])
    ana.mark(WHY, "bob", items=[2])
    ana.mark(WHY, "eve", items=[2], score=1.25)
    ana.mark(WHY, "fay", items=[1])
    on_screen = ana.open(WHY, "ada")
    item = ben.ask("question", pile=WHY)["rubric"]["items"][1]
    assert (item["applied"], item["missed"]) == (4, 1)
    ben.revise(WHY, item={"id": 2, "text": "gives $(n-1)/n$", "points": 0.75})
    assert scores(root, "ada", "bob", "cat", "eve", "fay") == [1.75, 0.75, 0.75, 1.5, 1]
    assert question_score(root, "fay").missed[0].text == "gives $(n-1)/n$"
    assert [mean["marker"] for mean in ben.progress(WHY)["means"]] == ["ana"]
    ana.save(on_screen, items=[1, 2, 3])  # A change of the rubric is nobody's edit of this answer.
    with pytest.raises(Refused, match="changed this rubric"):
        ana.ask("revise", pile=WHY, version=0, item={"id": 2, "text": "stale", "points": 1})
    ben.revise(WHY, item={"id": 2, "text": "", "points": 0}, remove=True)
    assert scores(root, "ada", "bob", "eve") == [1.5, None, 0.75]


def test_marks_on_a_reweighted_question_follow_their_items(root, markers):
    ana, _ = markers
    ana.mark(WHY, "ada", items=[1, 2, 3])
    ana.mark(WHY, "eve", items=[1, 2, 3], adjustment=-0.25)
    ana.mark(WHY, "fay", score=1.5)
    path = root / "source/ps1/ps1.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells[-1].metadata.nbgrader.points = 3
    nbformat.write(notebook, path)
    students = ["ada", "eve", "fay"]
    grade(root, students=students)
    ana.ask("overview")
    ana.revise(WHY, item={"id": 1, "text": "names the bias", "points": 2})
    for student in students:
        assert question_score(root, student).waiting
        held = ana.open(WHY, student)
        mark = held["questions"][0]["mark"]
        kept = {"items": [item["id"] for item in mark["items"]], "adjustment": mark["adjustment"]}
        ana.save(held, accepts=True, on_screen=mark["score_if_kept"], **kept)
    assert scores(root, *students) == [3, 2.75, 1.5]


def rename_question(root, old, new):
    path = root / "source/ps1/ps1.ipynb"
    path.write_text(path.read_text().replace(f'"grade_id": "{old}"', f'"grade_id": "{new}"'))


def test_the_rubric_and_the_groups_follow_a_renamed_question(root, markers):
    ana, _ = markers
    added = ana.revise(WHY, item={"id": 0, "text": "is brief", "points": 0.25})["item"]
    ana.mark(WHY, "bob", items=[1, added])
    submit(root, "hal", CLASS["bob"])
    rename_question(root, "why", "reason")
    grade(root)
    assert scores(root, "bob", "hal", grade_id="reason") == [1.25, 1.25]
    ana.ask("overview")
    ana.revise("ps1/reason", item={"id": 1, "text": "names the bias", "points": 0.5})
    assert scores(root, "bob", "hal", grade_id="reason") == [0.75, 0.75]
    rename_question(root, "reason", "why")
    grade(root)
    ana.ask("overview")
    ana.revise(WHY, item={"id": added, "text": "is brief", "points": 0.5})
    assert scores(root, "bob", "hal") == [1, 1]


def test_no_second_rubric_starts_between_a_renaming_and_the_regrade(root, markers):
    markers[0].revise(WHY, item={"id": 0, "text": "is brief", "points": 0.25})
    rename_question(root, "why", "reason")
    item = {"id": 0, "text": "is rude", "points": -1}
    with desk_in_thread(root) as (ana, _):
        with pytest.raises(Refused, match="why was renamed or removed"):
            ana.revise("ps1/reason", item=item)
        submit(root, "hal", CLASS["bob"])
        grade(root, students=["hal"])  # as `watch` grades a first submission
        ana.revise("ps1/reason", item=item)
        items = ana.ask("question", pile="ps1/reason")["rubric"]["items"]
    assert [each["text"] for each in items[-2:]] == ["is brief", "is rude"]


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
