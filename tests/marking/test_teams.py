"""A team shares its marks, wherever they are given."""

from autograder.gradebook.opening.database import transaction
from autograder.gradebook.storage.facts import Teams, save_fact
from autograder.workspace.course import open_course
from tests.courses import (
    grade,
    submit,
)
from tests.marking.conftest import CLASS
from tests.marking.desks import WHY, desk_in_thread, gradebook, question_score, scores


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
