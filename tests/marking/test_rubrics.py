"""A mark follows its rubric when an item, the points or the question's name change."""

import nbformat
import pytest

from tests.courses import (
    answer,
    grade,
    prose,
    solved,
    submit,
    write_source,
    written,
)
from tests.marking.conftest import CLASS
from tests.marking.desks import (
    WHY,
    Refused,
    desk_in_thread,
    question_score,
    scorecard,
    scores,
)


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
    rename_question(root, "why", "reason")
    submit(root, "hal", CLASS["bob"] | {"reason": CLASS["bob"]["why"]})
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
