"""Collecting a group's work for each of its members."""

from pathlib import Path

import pytest

from autograder.gradebook.opening.database import reading
from autograder.gradebook.students.attempts import load_histories
from autograder.gradebook.students.teams import teams_by_member
from autograder.workspace.course import open_course
from tests import courses
from tests.lms import downloads as lms
from tests.lms.downloads import (
    collect,
    empty_course,  # noqa: F401
    kept,
    mle,
    refusal,
    saved,
    submitted,
    zipped,
)

pytestmark = pytest.mark.usefixtures("empty_course")


def test_a_canvas_group_credits_every_member_also_later_without_the_roster():
    groups = (
        "name,canvas_user_id,login_id,group_name\nA B,1,ab,Team X\nC D,2,cd,Team X\nE F,3,ef,Y\n"
    )
    collect({"teamx_2_50_ps1.ipynb": "one"}, "--roster", saved(groups))
    collect({"teamx_2_51_ps1.ipynb": "two"})
    assert submitted() == {"ab": {"ps1.ipynb": "two"}, "cd": {"ps1.ipynb": "two"}}


def test_a_teams_only_work_may_come_by_mail_but_a_rosters_groups_alone_make_no_team():
    groups = saved("canvas_user_id,login_id,group_name\n1,ab,X\n2,cd,X\n3,ef,Y\n4,gh,Y\n")
    assert "group_work" in refusal(
        "collect", "ps1", zipped({"ab.ipynb": "own"}), "--roster", groups
    )
    saved("assignments.ps1.group_work = false", "course.toml")
    collect({"ab.ipynb": "own"}, "--roster", groups)
    assert set(submitted()) == {"ab"}
    saved("assignments.ps1.group_work = true", "course.toml")
    collect({"ab.ipynb": "own"})
    assert set(submitted()) == {"ab", "cd"}
    saved("", "course.toml")
    collect({"x_2_50_ps1.ipynb": "one"}, "--roster", groups)
    collect({"ef.ipynb": "two"})
    assert submitted()["gh"] == {"ef.ipynb": "two"}


def test_work_that_one_member_sends_by_mail_is_the_teams_unless_forced():
    groups = "name,canvas_user_id,login_id,group_name\nA B,1,ab,Team X\nC D,2,cd,Team X\n"
    collect({"teamx_2_50_ps1.ipynb": "one"}, "--roster", saved(groups))
    assert "collected for ab too" in collect({"cd.ipynb": "two"})
    assert submitted() == {"ab": {"cd.ipynb": "two"}, "cd": {"cd.ipynb": "two"}}
    both = zipped({"ab.ipynb": "mine", "cd.ipynb": "two"})
    assert "ab and cd are in one team" in refusal("collect", "ps1", both)
    collect({"cd.ipynb": "three"}, "--force")
    assert submitted() == {"ab": {"cd.ipynb": "two"}, "cd": {"cd.ipynb": "three"}}


@pytest.mark.parametrize("teammate", ["A B,1,ab\n", ""])
def test_a_roster_without_groups_leaves_the_groups_as_they_were(teammate):
    groups = "name,canvas_user_id,login_id,group_name\nA B,1,ab,Team X\nC D,2,cd,Team X\n"
    collect({"teamx_2_50_ps1.ipynb": "one"}, "--roster", saved(groups))
    gradebook = saved(f"name,canvas_user_id,login_id\n{teammate}C D,2,cd\n")
    collect({"teamx_2_51_ps1.ipynb": "two"}, "--roster", gradebook)
    assert submitted() == {"ab": {"ps1.ipynb": "two"}, "cd": {"ps1.ipynb": "two"}}
    collect({"teamx_2_52_ps1.ipynb": "three"})
    assert submitted()["ab"] == {"ps1.ipynb": "three"}


def test_a_roster_that_splits_a_collected_group_needs_force():
    def roster(groups):
        rows = "".join(f"{n},s{n},{group}\n" for n, group in enumerate(groups, 1))
        return saved(f"canvas_user_id,login_id,group_name\n{rows}")

    files = {"a_1_52_ps1.ipynb": "a", "b_4_51_ps1.ipynb": "b"}
    collect(files, "--roster", roster("AAAB"))
    assert "takes s2, s3 out of" in refusal(
        "collect", "ps1", zipped(files), "--roster", roster("ABCB")
    )
    assert submitted()["s2"] == {"ps1.ipynb": "a"}
    said = collect(files, "--roster", roster("ABCB"), "--force")
    assert submitted()["s2"] == {"ps1.ipynb": "b"}
    assert kept() == []
    assert "s3" not in submitted() and "Not submitted (1):\n  s3" in said
    assert {path.read_text() for path in Path().glob("attempts/*/s3/set-aside/*/*")} == {"a"}
    collect({"z_4_53_ps1.ipynb": "renamed"}, "--roster", roster("AZCZ"))
    assert submitted()["s2"] == {"ps1.ipynb": "renamed"}


def test_a_corrected_roster_leaves_each_student_their_own_work_and_marks():
    def roster(groups):
        rows = "".join(f"{n},s{n},{group}\n" for n, group in enumerate(groups, 1))
        return "--roster", saved(f"canvas_user_id,login_id,group_name\n{rows}")

    collect({"s2_2_40_ps1.ipynb": lms.notebook(lms.HALF)}, *roster(["A", "", ""]))
    files = {"a_1_52_ps1.ipynb": lms.notebook(courses.RIGHT)}
    collect(files, *roster("AAA"))
    mle("grade", "ps1", "--jobs", 1)
    saved('term.counts = "best"', "course.toml")
    collect(files, *roster(["A", "", ""]), "--force")
    mle("grade", "ps1", "--jobs", 1)
    lms.mark_written()
    totals = {student: row["total"] for student, row in lms.exported()[0].items()}
    assert totals == {"s1": "6", "s2": "3", "s3": ""}
    collect(files, *roster("AAA"), "--force")
    assert submitted()["s2"] == submitted()["s3"] == submitted()["s1"]


def test_groups_that_exchange_their_names_were_not_renamed():
    def roster(groups):
        rows = "".join(f"Participant {n},S{n} T,{group},\n" for n, group in enumerate(groups))
        return "--roster", saved(f"Identifier,Full name,Group,Grade\n{rows}")

    files = {f"{name}_assignsubmission_file/a.ipynb": name[0] for name in ("É_71", "B_72")}
    collect(files, *roster(["É", "E\N{COMBINING ACUTE ACCENT}", "B", "B"]))
    assert "takes S0 T, S1 T, S2 T, S3 T out" in refusal(
        "collect", "ps1", zipped(files), *roster("BBÉÉ")
    )
    collect(files, *roster("BBÉÉ"), "--force")
    assert [files["a.ipynb"] for _, files in sorted(submitted().items())] == list("BBÉÉ")
    assert kept() == []


def test_older_moodles_copies_of_a_groups_work_make_a_team():
    people = [(1, "A B", "Team-1"), (2, "C D", "Team-1"), (3, "E F", "Blue")]
    files = {f"{g}-{name}_{n}_assignsubmission_file_/a.ipynb": "x" for n, name, g in people}
    assert "seems to be a group's" in refusal("collect", "ps1", zipped(files))
    rows = "".join(f"Participant {n},{name},{group},\n" for n, name, group in people)
    collect(files, "--roster", saved(f"Identifier,Full name,Group,Grade\n{rows}"))
    collect(files)
    assert set(submitted()) == {"A B", "C D", "E F"}
    with reading(open_course()) as db:
        assert teams_by_member(db, "ps1") == {"A B": ["A B", "C D"], "C D": ["A B", "C D"]}


def test_canvas_group_work_is_noticed_by_the_names_of_earlier_weeks():
    courses.write_source(Path(), assignment="ps2")
    collect(lms.canvas("A", "W"), "--roster", saved(lms.CANVAS_SHEET))
    files = {"nezana_4101_90_ps1.ipynb": "a", "owls_4102_91_ps1.ipynb": "b"}
    assert "The work of owls seems" in refusal("collect", "ps2", zipped(files))


def test_canvas_group_work_is_noticed_when_it_first_meets_a_sheet():
    files = {"owls_4102_91_ps1.ipynb": lms.notebook(courses.RIGHT)}
    collect(files)
    mle("grade", "ps1", "--jobs", 1)
    export = "export", "ps1", "--out", "out.csv", "--sheet", saved(lms.CANVAS_SHEET)
    assert "The work of owls seems" in refusal(*export)
    groups = "name,canvas_user_id,group_name\nWei Li,4102,Owls\nSam Roe,4103,Owls\n"
    collect(files, "--roster", saved(groups, "groups.csv"))
    mle("grade", "ps1", "--jobs", 1)
    lms.mark_written()
    assert "Wrote 2 marks" in mle(*export)


def test_canvas_groups_that_look_alike_in_a_files_name_keep_their_own_work():
    names = ["Team 1-1", "team 1-1", "Team 11", "Team 11", "Team 1.1", "++", "++"]
    rows = "".join(f"{n},s{n},{name}\n" for n, name in enumerate(names, 1))
    files = {"team11_1_50_a.ipynb": "x", "team11_4_51_a.ipynb": "y", "_6_52_a.ipynb": "z"}
    collect(files, "--roster", saved(f"canvas_user_id,login_id,group_name\n{rows}"))
    work = {student: files["a.ipynb"] for student, files in submitted().items()}
    assert work == {"s1": "x", "s2": "x", "s3": "y", "s4": "y", "s6": "z", "s7": "z"}


@pytest.mark.parametrize("heading", ["Group", "Groep"])
def test_moodle_groups_that_look_alike_keep_their_own_work(heading):
    names = ["Team_1-1", "Team 11", "C++", "C", "A/B", "AB"]
    rows = "".join(f"Participant {n},S{n} T,{name},\n" for n, name in enumerate(names))
    labels = ["Team 1-1_71", "Team 11_72", "C++_73", "AB_74"]
    files = {f"{label}_assignsubmission_file/a.ipynb": label[-2:] for label in labels}
    collect(files, "--roster", saved(f"Identifier,Full name,{heading},Grade\n{rows}"))
    work = {student: files["a.ipynb"] for student, files in submitted().items()}
    assert work == {"S0 T": "71", "S1 T": "72", "S2 T": "73", "AB": "74"}


def test_a_moodle_groups_number_is_not_a_participants():
    sheet = "Identifier,Full name,Group,Grade\n" + "".join(
        f"Participant {n},{name},{group},\n"
        for n, name, group in [(1, "A B", "Red"), (2, "C D", "Red"), (3, "E F", "Blue")]
    )
    files = {
        "Red_3_assignsubmission_file/a.ipynb": "r",
        "Gone_1_assignsubmission_file/a.ipynb": "g",
    }
    collect(files, "--roster", saved(sheet))
    assert {s: f["a.ipynb"] for s, f in submitted().items()} == {
        "A B": "r",
        "C D": "r",
        "Gone": "g",
    }


def test_a_moodle_teams_feedback_goes_back_under_the_teams_number():
    sheet = saved("Identifier,Full name,Group,Grade\nParticipant 9,A B,Red,\n")
    collect({"Red_3_assignsubmission_file/a.ipynb": "r"}, "--roster", sheet)
    with reading(open_course()) as db:
        attempt = load_histories(db, "ps1")["A B"].current
    assert attempt.address == "Red_3_assignsubmission_file/"


def test_a_gradescope_group_credits_every_member():
    files = lms.gradescope("A", "W")
    index = "assignment_7_export/submission_metadata.yml"
    files[index] = files[index].replace("  - :name", "  - :email: b@example.edu\n  - :name")
    collect(files)
    assert submitted()["b@example.edu"] == submitted()["wli@example.edu"]


def test_one_who_joins_a_team_gets_its_work_from_a_plain_folder():
    saved("assignments.ps1.group_work = true", "course.toml")
    for members in ("ab", "abc"):
        roster = saved("Username,Group\n" + "".join(f"{each},T\n" for each in members))
        collect({"a.ipynb": "ours"}, "--roster", roster)
        assert set(submitted()) == set(members)


@pytest.mark.parametrize(("setting", "mark"), [("", ""), ("true", ""), ("false", "0")])
def test_no_0_for_work_that_was_collected_before_the_team_was_known(setting, mark):
    work = lms.notebook(courses.RIGHT)
    collect({"a.ipynb": work})
    collect({"c.ipynb": work}, "--roster", saved("Username,Group\na,T\nb,T\nc,U\n"))
    rules = "[assignments.ps1]\ndue = 2026-03-02\n" + (setting and f"group_work = {setting}")
    saved(rules, "course.toml")
    mle("grade", "ps1")
    mle("export", "--out", "term.csv")
    assert lms.read_table("term.csv")["b"]["ps1"] == mark


def test_group_work_needs_its_groups():
    saved("assignments.ps1.group_work = true", "course.toml")
    assert "groups are not known" in refusal("collect", "ps1", zipped({"ab.ipynb": "one"}))
    assert not submitted()


def attempts_by_student():
    with reading(open_course()) as db:
        histories = load_histories(db, "ps1")
    return {
        student: ([(each.number, each.digest) for each in history.attempts], history.came_again)
        for student, history in histories.items()
    }


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"x_2_50_ps1.ipynb": "one"}, {"x_2_51_ps1.ipynb": "three"}),
        ({"ab.ipynb": "one"}, {"ab.ipynb": "three"}),
        ({"ab.ipynb": "one"}, {"ab.ipynb": "one"}),
    ],
)
def test_whoever_joins_a_team_gets_all_of_its_attempts(first, second):
    saved("assignments.ps1.group_work = true", "course.toml")
    two = "canvas_user_id,login_id,group_name\n1,ab,X\n2,cd,X\n"
    collect(first, "--roster", saved(two))
    collect({"cd.ipynb": "two"})
    collect(second, "--roster", saved(f"{two}3,ef,X\n"))
    found = attempts_by_student()
    assert found["ef"] == found["ab"] == found["cd"]
    assert len(found["ef"][0]) > 1
    assert submitted()["ef"] == submitted()["ab"]
    with reading(open_course()) as db:
        assert teams_by_member(db, "ps1")["ef"] == ["ab", "cd", "ef"]


def test_those_who_only_share_a_room_get_none_of_each_others_mail():
    saved("assignments.ps1.group_work = false", "course.toml")
    rooms = saved("name,canvas_user_id,login_id,group_name\nA Be,1,ab,X\nC De,2,cd,X\n")
    collect({"ab.ipynb": "mailed"}, "--roster", rooms)
    collect({"bea_1_50_ps1.ipynb": "one", "dec_2_51_ps1.ipynb": "two"}, "--roster", rooms)
    assert [len(each[0]) for each in attempts_by_student().values()] == [2, 1]
