"""A simulated class over three weeks, against totals that are worked out here by hand."""

import itertools
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.gradebook.term import coursework
from autograder.gradebook.term.allocation import Part, allocate
from autograder.gradebook.term.late_rules import Penalty
from autograder.gradebook.term.term import Term
from autograder.gradebook.term.term_totals import term_totals
from autograder.workspace.course import open_course
from autograder.workspace.settings import LateRule, LateStep
from tests import courses
from tests.lms import downloads as lms
from tests.lms.downloads import mle

seeded = settings(derandomize=True, database=None, deadline=None)
SYLLABUS = """
timezone = "America/New_York"
[term]
late_days = 2
drop_lowest = 1
weight = 25
[late]
percent_per_day = 10
cutoff_days = 3
[students.cy]
extra_days = 2
late_days = 0
[students.fay]
late_days = 0

[assignments.ps1]
due = 2026-03-02 21:00:00
excused = ["Di Simulated"]
[assignments.ps2]
due = 2026-03-09 21:00:00
counts = "best"
times = "times.csv"
late.percent_per_hour = 1
[assignments.ps3]
due = 2026-03-16 21:00:00
weight = 50
droppable = false
max_late_days = 1
attempt.eli = 1
late.steps = [{hours = 12, percent = 20}, {days = 2, percent = 50}]
limits.cell_seconds = 7
"""
DUE = {"ps1": datetime(2026, 3, 2, 21), "ps2": datetime(2026, 3, 9, 21)}
DUE["ps3"] = datetime(2026, 3, 16, 21)
# By week and student: each attempt's hours after the due date, and its marks out of 6.
HANDED_IN = {
    "ps1": {"al": [(-1, 6)], "bo": [(30, 6)], "cy": [(50, 6)], "eli": [(-5, 6), (200, 3)]},
    "ps2": {"al": [(-9, 6), (-1, 3)], "bo": [(-1, 3)], "cy": [(-1, 3)], "di": [(90, 6)]},
    "ps3": {"al": [(-1, 3)], "bo": [(30, 6)], "cy": [(49, 6)], "di": [(-1, 3)]},
}
HANDED_IN["ps1"]["fay"] = [(1, 6)]
HANDED_IN["ps2"]["fay"] = [(-1, 3), (9.5, 6)]
HANDED_IN["ps3"] |= {"eli": [(-9, 6), (-1, 3)], "fay": [(60, 6)]}
# The three marks, the total, what it is out of, and the late days left.
EXPECTED = {
    # The best attempt of ps2. Only ps3 is low, and it cannot be dropped.
    "al": ("6", "6", "3", 25 + 25 + 25, 100, 2),
    # One day goes to ps3, the most allowed: 6 hours late, at 20%. The other halves ps1's penalty.
    "bo": ("5.4", "3", "4.8", 22.5 + 40, 75, 0),
    "cy": ("5.4", "3", "4.8", 22.5 + 40, 75, None),  # two more days each week
    # Excused, then 90 hours late with an extension of 2 days: both late days.
    "di": ("EX", "6", "3", 25 + 25, 75, 0),
    "eli": ("6", "0", "6", 25 + 50, 75, 2),  # past the cut-off; nothing handed in; a TA's pick
    "fay": ("5.4", "5.4", "0", 22.5 + 22.5, 100, None),  # 10 hours at 1%; past the last step
}


def download(week, student, hours, marks):
    answers = courses.RIGHT if marks == 6 else lms.HALF
    stamp = f"{DUE[week] + timedelta(hours=hours):%Y-%m-%d-%H-%M-%S}"
    name = f"{student.title()} Simulated"
    return lms.blackboard_attempt(name, student, stamp, lms.notebook(answers), zone="")


def run_the_term(downloads):
    for week in ("ps2", "ps3"):
        courses.write_source(Path.cwd(), assignment=week)
    lms.saved(SYLLABUS, "course.toml")
    lms.saved("Extensions\n\nUsername;Extension;Reason\nDI;2 days;ill\n", "times.csv")
    for week, files in downloads:
        mle("collect", week, lms.zipped(files))
    for week in DUE:
        mle("grade", week, "--jobs", 1)
    lms.mark_written()


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    root = tmp_path_factory.mktemp("term")
    with pytest.MonkeyPatch.context() as patch:
        lms._enter_copy(False, root, patch)
        run_the_term(
            (week, download(week, student, *attempt))
            for week, students in HANDED_IN.items()
            for student, attempts in students.items()
            for attempt in attempts
        )
    return root


@pytest.fixture
def in_term(term, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(term, tmp_path / "course"))


def exported_term():
    said = mle("export", "--out", "term.csv")
    return lms.read_table("term.csv"), said


@pytest.mark.usefixtures("in_term")
def test_three_weeks_with_every_rule():
    rows, said = exported_term()
    for student, (*marks, total, out_of, left) in EXPECTED.items():
        row = rows[student]
        assert [row[week] for week in DUE] == marks, student
        assert (float(row["total"]), float(row["out_of"])) == (total, out_of), student
        assert row["late_days_left"] == ("" if left is None else str(left))
    assert "eli, ps2" in said
    for week in DUE:  # One assignment's export agrees.
        mle("export", week, "--out", "week.csv")
        for student, row in lms.read_table("week.csv").items():
            assert row["total"] == rows[student][week]

    mle("feedback", "ps1")
    assert "2 late days left" in Path("feedback/al/ps1/ps1.html").read_text()
    assert "after the cut-off" in Path("feedback/eli/ps1/ps1.html").read_text()
    assert "6 hours late after 1 late day: 20%" in mle("explain", "Bo Simulated")
    assert "62.5 of 75, or 83.33%" in mle("explain", "bo")
    assert "EST, past the cut-off." in mle("explain", "eli", "ps1").replace("EDT", "EST")
    assert "by their accommodation" in mle("explain", "cy", "ps3")
    assert "Did you mean Bo Simulated?" in lms.refusal("explain", "Bo Simulatd")


@pytest.mark.usefixtures("in_term")
def test_what_is_unsettled_is_blank_and_listed():
    courses.submit(Path.cwd(), "al", courses.RIGHT, "ps3", "ps1")
    lms.saved(
        SYLLABUS.replace('"times.csv"', '"times.csv"\nextensions.eli = 2099-01-01'), "course.toml"
    )
    rows, said = exported_term()
    assert [rows["al"][column] for column in ("ps1", "ps3", "total")] == ["6", "", ""]
    assert [rows["eli"][column] for column in ("ps2", "total")] == ["", ""]
    assert "al, ps3: out of date" in said and "they have until 2099-01-03" in said
    lms.saved(SYLLABUS.replace("weight = 25", ""), "course.toml")
    assert "but ps1 has none" in lms.refusal("export", "--out", "term.csv")
    lms.saved(SYLLABUS.replace("eli = 1", "eli = 3"), "course.toml")
    assert "whose attempts are: 1, 2" in lms.refusal("export", "--out", "term.csv")


@pytest.mark.usefixtures("in_term")
def test_an_export_names_an_earlier_mark_that_a_late_day_has_left():
    lms.saved(SYLLABUS.replace("max_late_days = 1", "max_late_days = 0"), "course.toml")
    mle("export", "ps1", "--out", "ps1.csv")
    lms.saved(SYLLABUS, "course.toml")
    assert "Export ps1 again" in mle("export", "ps3", "--out", "ps3.csv")
    mle("export", "ps1", "--out", "ps1.csv")
    assert "again" not in mle("export", "ps3", "--out", "ps3.csv")


@pytest.mark.usefixtures("in_term")
@pytest.mark.parametrize("command", ["status", "export --out term.csv"])
def test_a_command_on_the_whole_term_reads_each_week_once(command, monkeypatch):
    read = mock.Mock(wraps=coursework.open_marksheets)
    monkeypatch.setattr(coursework, "open_marksheets", read)
    mle(*command.split())
    assert sorted(call.args[1] for call in read.call_args_list) == list(DUE)


@settings(seeded, max_examples=15)
@given(
    st.sampled_from(["bo", "cy", "fay"]),
    st.sampled_from(list(DUE)),
    st.lists(st.floats(0, 4), min_size=2, max_size=2).map(sorted),
)
def test_more_time_never_lowers_a_term_total(term, student, week, days):
    def percent(more):
        course = open_course(term)
        course.settings.assignments[week].extensions[student] = more
        return term_totals(Term(course, [student]), [student]).students[student].percent

    assert percent(days[0]) <= percent(days[1])


RULES = st.one_of(
    st.builds(LateRule, st.floats(0, 90), st.floats(0, 60), cutoff_days=st.integers(0, 5)),
    st.builds(LateRule, percent_per_hour=st.floats(0, 5), max_percent=st.floats(0, 100)),
    st.just(LateRule(steps=(LateStep(5, hours=6), LateStep(20, days=2)))),
)


@seeded
@given(RULES, st.lists(st.integers(0, 9 * 24 * 60), min_size=3, max_size=3))
def test_a_later_due_date_never_costs_more(rule, minutes):
    start = datetime(2026, 10, 28, tzinfo=UTC)  # The clocks change within these days.
    when, *dues = (start + timedelta(minutes=each) for each in minutes)
    penalty = Penalty(rule)
    dues = [due.astimezone(ZoneInfo("America/New_York")) for due in sorted(dues)]
    lost = [
        penalty.points_lost("", 1, when, due) if penalty.is_late(when, due) else 0 for due in dues
    ]
    assert 1 >= lost[0] >= lost[1] >= 0


PARTS = st.lists(
    st.tuples(
        st.sampled_from([0, 1, 2, 5]),
        st.lists(st.integers(0, 10), min_size=1, max_size=3).map(sorted),
        st.booleans(),
    ),
    min_size=1,
    max_size=5,
)


@settings(seeded, max_examples=200)
@given(PARTS, st.integers(0, 4), st.integers(0, 2))
def test_no_other_use_of_late_days_and_drops_earns_more(drawn, budget, drops):
    parts = [
        Part(str(n), weight, {days: mark / 10 for days, mark in enumerate(marks)}, droppable)
        for n, (weight, marks, droppable) in enumerate(drawn)
    ]
    best = 0
    for days in itertools.product(*(part.fractions for part in parts)):
        droppable = [part for part in parts if part.droppable]
        for size in range(drops + 1):
            for dropped in itertools.combinations(droppable, size):
                kept = [(p, d) for p, d in zip(parts, days, strict=True) if p not in dropped]
                if sum(days) <= budget and (weight := sum(p.weight for p, _ in kept)):
                    best = max(best, sum(p.weight * p.fractions[d] for p, d in kept) / weight)
    found = allocate(parts, budget, drops)
    assert sum(found.late_days.values()) <= budget and len(found.dropped) <= drops
    assert found.earned == pytest.approx(best * found.out_of)


@settings(seeded, max_examples=12)
@given(st.permutations([(-5, 6), (-1, 3), (30, 6), (200, 3)]), st.booleans())
def test_the_order_of_collecting_changes_nothing(tmp_path_factory, order, repeat):
    with pytest.MonkeyPatch.context() as patch:
        lms._enter_copy(False, tmp_path_factory.mktemp("order"), patch)
        lms.saved("late.cutoff_days = 3\nassignments.ps1.due = 2026-03-02 21:00:00", "course.toml")
        for attempt in [*order, *order[:2]] if repeat else order:
            lms.collect(download("ps1", "al", *attempt))
        term = Term(open_course(), ["al"])
        times = [
            a.time.replace(tzinfo=None) for a in term.coursework("ps1").schedule.attempts["al"]
        ]
        assert times == [DUE["ps1"] + timedelta(hours=hours) for hours in (-5, -1, 30, 200)]
        counted = term.choice("ps1", "al").attempt
        assert counted.time.replace(tzinfo=None) == times[2]
        assert "sum(x)" in (counted.folder / "ps1.ipynb").read_text()
