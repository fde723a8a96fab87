"""Totals depend on what happened, and not on how commands were ordered, repeated or interrupted."""

import pytest

from tests.gradebook.machine import faults
from tests.gradebook.machine.machine import (
    ANA,
    BOB,
    CY,
    EVERY_STEP,
    TermMachine,
    counts,
    run_terms,
    term_begun,
)
from tests.gradebook.machine.model import TEXTS, Work

FIRST, OTHER = Work("x + x", TEXTS[0]), Work("x + x", TEXTS[1])


@pytest.fixture(scope="module", autouse=True)
def _term(tmp_path_factory):
    with term_begun(tmp_path_factory.mktemp("term")):
        yield


def test_random_terms_come_to_what_the_model_says():
    run_terms(1, terms=8, steps=15)


@pytest.mark.parametrize("kind", faults.KINDS)
def test_a_collect_that_stops_at_any_step_keeps_both_attempts(kind):
    term, before = TermMachine(), counts["interruptions"]
    term.reweight("plain", 10, "best")
    term.collect_folder({ANA: "x"}, fault=(kind, EVERY_STEP))
    assert counts["interruptions"] - before > 5
    term.grade("plain")
    assert term.weeks["plain"].allowed(ANA) == {2}


def test_a_mark_goes_to_the_team_of_the_day_whether_or_not_a_command_saw_it():
    term = TermMachine()
    term.mark_in_formgrader("lms", ANA, "text", 0.25)
    term.resubmit([ANA, CY], FIRST, days=0)  # Bob keeps that mark, and Cy gains it.
    term.resubmit([CY], FIRST, days=0)
    term.grade("lms")
    assert {*term.weeks["lms"].allowed(BOB), *term.weeks["lms"].allowed(CY)} == {2.025}


def test_a_mark_follows_a_rubric_that_was_renamed_and_changed_before_its_student_was_graded():
    term = TermMachine()
    term.rename_question("hub", "text", 1)
    term.submit_and_watch([(BOB, OTHER)])
    term.change_rubric("hub", 3)
    term.rename_question("hub", "text", 2)
    term.submit_and_watch([(ANA, FIRST._replace(code="x"))])
    assert term.weeks["hub"].allowed(ANA) == {0.8}


def test_a_new_member_brings_no_mark_of_their_earlier_work_to_a_team():
    term = TermMachine()
    term.mark_at_desk("lms", BOB, "code", 0.5)
    term.resubmit([BOB], Work("x", TEXTS[0]), days=0)
    term.grade("lms")
    term.resubmit([BOB, CY], Work("x", TEXTS[0]), days=3)  # too late, so Cy's own work counts
    term.grade("lms")
    term.mark_at_desk("lms", CY, "text", 1)
    assert term.weeks["lms"].allowed(CY) == {2.7}


def test_a_renamed_week_is_known_though_only_earlier_attempts_were_graded():
    term = TermMachine()
    for team in ([ANA, BOB], [CY]):
        term.resubmit(team, OTHER, days=3)
    term.rename_week("lms")
    assert term.weeks["lms"].allowed(ANA) == {4.5}


def test_an_extension_that_lets_in_a_worse_attempt_leaves_the_total_to_a_person():
    term = TermMachine()
    term.resubmit([ANA], FIRST._replace(code="x"), days=2)
    term.extend("lms", ANA, 1)
    term.grade("lms")
    assert term.weeks["lms"].allowed(ANA) == {None}
    term.extend("lms", ANA, 0)
    term.grade("lms")
    assert term.weeks["lms"].allowed(ANA) == {4.5}
