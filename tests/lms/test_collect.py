import stat
import zipfile
from pathlib import Path

import pytest

from autograder.workspace.files import write_files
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
MONDAY, WEDNESDAY = "2026-03-02 21:05:00.000000 UTC", "2026-03-04 00:10:00.000000 UTC"


@pytest.mark.parametrize("unpacked", [False, True])
@pytest.mark.parametrize(
    ("download", "ana", "wei"),
    [
        (lms.blackboard, "a.nunez", "w_li"),
        (lms.brightspace, "Ana Núñez", "wli Wei Li"),
        (lms.gradescope, "ana@example.edu", "wli@example.edu"),
    ],
)
def test_the_latest_attempt_is_collected_with_its_time(download, ana, wei, unpacked):
    files = download("A", "W")
    write_files(Path("in"), {name: text.encode() for name, text in files.items()})
    said = mle("collect", "ps1", "in" if unpacked else zipped(files))
    assert submitted() == {
        ana: {"ps1.ipynb": "A", "timestamp.txt": MONDAY},
        wei: {"ps1.ipynb": "W", "timestamp.txt": WEDNESDAY},
    }
    assert kept() == ([] if download is lms.gradescope else ["W"])
    assert "nmatched" not in said


@pytest.mark.parametrize(
    ("entry", "student", "files"),
    [
        ("a_b_late_41_88_my hw_1_2.ipynb", "a_b_41", {"my hw_1_2.ipynb", "late.txt"}),
        ("late_41_88_x.ipynb", "late_41", {"x.ipynb"}),
        ("roe_41_88_LATE_x.ipynb", "roe_41", {"LATE_x.ipynb"}),
        ("team_1_4101_880011_x.ipynb", "team_1_4101", {"x.ipynb"}),
        ("LATE_anon_p0Zz9_880061_x.ipynb", "student_p0Zz9", {"x.ipynb", "late.txt"}),
        ("roe_4103_text.html", "roe_4103", {"text.html"}),
        ("Ana B._5_assignsubmission_file_x.ipynb", "Ana B", {"x.ipynb"}),
        ("w/Ana B_5_assignsubmission_file/d/x_1_2_y.ipynb", "Ana B", {"d/x_1_2_y.ipynb"}),
        ("Participant_5502_assignsubmission_file/x.ipynb", "student_5502", {"x.ipynb"}),
        ("HW_u.1_attempt_2026-03-02-21-05-33.txt", "u.1", {"receipt.txt", "timestamp.txt"}),
        ("user1_ps1.ipynb", "user1", {"user1_ps1.ipynb"}),
        ("user1/ps1.ipynb", "user1", {"ps1.ipynb"}),
        ("download/user1/ps1/ps1.ipynb", "user1", {"ps1.ipynb"}),
        ("submissions\\user1\\Untitled.ipynb", "user1", {"Untitled.ipynb"}),
        (".a*[b]/ps1.ipynb", "a__b_", {"ps1.ipynb"}),
    ],
)
def test_names(entry, student, files):
    collect({entry: "x"})
    assert {s: set(found) for s, found in submitted().items()} == {student: files}


def test_a_date_in_plain_names_is_no_canvas_id():
    collect({"al_2027_01_hw.ipynb": "a", "bo_2027_01_hw.ipynb": "b"})
    assert len(submitted()) == 2


def test_every_file_is_accounted_for():
    said = collect({**lms.brightspace("A", "W"), "__MACOSX/._x": "", "stray.ipynb": "?"})
    assert (
        "Files: 3 collected, 1 of the LMS's own, 1 ignored as system clutter, 1 unmatched" in said
    )
    assert "  stray.ipynb" in said


@pytest.mark.parametrize("files", [{}, {"notes.pdf": "x"}, {"ps1.ipynb": "x"}, {".DS_Store": ""}])
def test_nothing_collected_is_an_error(files):
    assert "Nothing was collected" in refusal("collect", "ps1", zipped(files))


def test_what_is_no_download_is_named():
    assert "no file or folder absent" in refusal("collect", "ps1", "absent")
    assert "not a zip" in refusal("collect", "ps1", saved("text", "a.zip"))
    assert "own submitted folder" in refusal("collect", "ps1", ".")


@pytest.mark.parametrize("name", ["timestamp.txt", "Late.txt", "submission_secret.txt"])
def test_a_student_cannot_set_their_time(name):
    collect({"roe_1_2_ps1.ipynb": "x", f"roe_1_3_{name}": "2000-01-01"})
    assert submitted() == {"roe_1": {"ps1.ipynb": "x", f"2-{name}": "2000-01-01"}}


def test_files_of_one_name_are_all_kept():
    folder = "A B_1_assignsubmission_file"
    collect({f"{folder}/a": "1", f"{folder}/A": "22", f"{folder}/a/x.ipynb": "3"})
    assert sorted(submitted()["A B"].values()) == ["1", "22", "3"]


@pytest.mark.parametrize("name", ["../x_1_2_a.ipynb", "/x_1_2_a.ipynb", "C:\\x", "x_1_2_.."])
def test_a_path_that_escapes_is_refused(name, tmp_path):
    said = refusal("collect", "ps1", zipped({name: "bad", "roe_5_6_ps1.ipynb": "x"}))
    assert name.replace("\\", "/") in said
    assert submitted()["roe_5"] == {"ps1.ipynb": "x"}
    assert not list(tmp_path.parent.glob("*.ipynb"))
    assert "bad" not in {text for files in submitted().values() for text in files.values()}


def test_links_are_refused():
    link = zipfile.ZipInfo("roe_5_7_link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    said = refusal("collect", "ps1", zipped({link: "gradebook.db", "roe_5_6_ps1.ipynb": "x"}))
    assert "roe_5_7_link: it is a link" in said
    write_files(Path("in"), {"al/ps1.ipynb": b"y"})
    Path("in/al/key.ipynb").symlink_to(Path("source/ps1/ps1.ipynb").resolve())
    assert "al/key.ipynb: it is a link" in refusal("collect", "ps1", "in")
    assert submitted() == {"roe_5": {"ps1.ipynb": "x"}, "al": {"ps1.ipynb": "y"}}


def test_an_attempt_past_the_limit_does_not_leave_the_one_before_to_be_graded():
    collect({"roe_5_6_ps1.ipynb": "old"})
    saved("[limits]\ninput_mb = 1", "course.toml")
    files = {"roe_5_9_ps1.ipynb": "0" * 1_000_001, "li_4_7_ps1.ipynb": "x"}
    assert "roe_5_9_ps1.ipynb: it is larger than 1 MB" in refusal("collect", "ps1", zipped(files))
    assert set(submitted()["roe_5"]) == {"not-collected.txt"}
    saved("[limits]\ninput_mb = 2", "course.toml")
    collect(files)
    assert set(submitted()["roe_5"]) == {"ps1.ipynb"}


def test_a_zip_bomb_is_refused_whole():
    saved("[limits]\ninput_mb = 1", "course.toml")
    files = {f"s_{n}_1_ps1.ipynb": "0" * (900_000 + n) for n in range(3)}
    assert "largest entry is s_2_1_ps1.ipynb" in refusal("collect", "ps1", zipped(files))
    assert not submitted()


def test_a_damaged_entry_costs_only_itself():
    with zipfile.ZipFile("d.zip", "w") as archive:
        archive.writestr("a_1_2_ps1.ipynb", "first")
        archive.writestr("b_3_4_ps1.ipynb", "second")
    Path("d.zip").write_bytes(Path("d.zip").read_bytes().replace(b"first", b"worst"))
    assert "a_1_2_ps1.ipynb: it is damaged" in refusal("collect", "ps1", "d.zip")
    assert submitted()["b_3"] == {"ps1.ipynb": "second"}


def test_deep_yaml_is_refused():
    files = lms.gradescope("A", "W") | {
        "assignment_7_export/submission_metadata.yml": "- " * 50_000
    }
    assert "submission_metadata.yml cannot be read" in refusal("collect", "ps1", zipped(files))


def test_collecting_again_adds_what_is_new_and_loses_nothing():
    first = {"roe_5_6_ps1.ipynb": "one", "li_4_7_ps1.ipynb": "li"}
    collect(first)
    Path("submitted/roe_5/ps1/ps1.ipynb").write_text("one, mended by a TA")
    assert "0 new, 0 replaced, 2 as before" in collect(first)
    assert submitted()["roe_5"] == {"ps1.ipynb": "one, mended by a TA"}

    collect({"newname_LATE_5_9_ps1-1.ipynb": "two"})
    assert set(submitted()) == {"roe_5", "li_4"}
    assert set(submitted()["roe_5"]) == {"ps1-1.ipynb", "late.txt"}
    assert kept() == ["one, mended by a TA"]
    collect({"newname_5_9_ps1-1.ipynb": "two"})  # Canvas granted an extension
    assert "set aside" in collect(first)
    assert submitted()["roe_5"] == {"ps1-1.ipynb": "two"}
    collect(first, "--force")
    assert submitted()["roe_5"] == {"ps1.ipynb": "one, mended by a TA"}
    assert "two" in kept()
    assert [path.read_text() for path in Path().glob("attempts/*/*/set-aside/*/*")] == ["one"]


@pytest.mark.parametrize(("latest", "total"), [(courses.RIGHT, "6"), (lms.HALF, "3")])
def test_a_person_is_asked_when_earlier_files_come_again_with_no_time(latest, total):
    for answers in (courses.RIGHT, lms.HALF, courses.RIGHT):
        said = collect({"al.ipynb": lms.notebook(answers)})
    assert "If they are the latest, add --force (1):\n  al" in said
    mle("grade", "ps1")
    lms.mark_written()
    rows, said = lms.exported()
    assert rows["al"]["total"] == "" and "attempt 1 were collected again after attempt 2" in said
    collect({"al.ipynb": lms.notebook(latest)}, "--force")
    mle("grade", "ps1")
    assert lms.exported()[0]["al"]["total"] == total


def test_later_work_from_the_exchange_stays():
    later = {"ps1.ipynb": "exchange", "timestamp.txt": "2026-03-09 10:00:00.000000 UTC"}
    write_files(Path("submitted/a.nunez/ps1"), {n: t.encode() for n, t in later.items()})
    collect(lms.blackboard("A", "W"))
    assert submitted()["a.nunez"] == later
    assert kept() == ["A", "W"]


def test_an_old_moodle_download_does_not_win_by_a_new_worksheet():
    collect(lms.moodle("one", "W"), "--roster", saved(lms.MOODLE_SHEET))
    saved(lms.MOODLE_SHEET.replace("9:05", "11:05"))
    collect(lms.moodle("two", "W"), "--roster", "sheet.csv")
    collect(lms.moodle("one", "W"), "--roster", "sheet.csv")
    collect(lms.moodle("two", "W"))
    assert submitted()[lms.ANA] == {"ps1.ipynb": "two", "timestamp.txt": MONDAY.replace("21", "23")}


def test_another_weeks_download_is_questioned():
    courses.write_source(Path(), assignment="ps2", notebook="ps2")
    assert "named like ps2's" in refusal("collect", "ps1", zipped({"a_1_2_ps2-1.ipynb": "x"}))
    files = lms.brightspace("A", "W")
    collect(files)
    other = {name.replace("30055", "30056"): text for name, text in files.items()}
    assert "'30056'" in refusal("collect", "ps1", zipped(other))


@pytest.mark.parametrize(
    ("download", "sheet", "ids"),
    [
        (lms.canvas, lms.CANVAS_SHEET, ["a.nunez", "wli", "sroe"]),
        (lms.moodle, lms.MOODLE_SHEET, [lms.ANA, lms.WEI, "sroe@example.edu"]),
        (lms.blackboard, lms.BLACKBOARD_SHEET, ["a.nunez", "w_li", "sroe"]),
        (lms.brightspace, lms.BRIGHTSPACE_SHEET, ["a.nunez", "wli", "sroe"]),
    ],
    ids=["canvas", "moodle", "blackboard", "brightspace"],
)
def test_a_roster_gives_names_and_who_is_missing(download, sheet, ids):
    said = collect(download("A", "W"), "--roster", saved(sheet))
    assert f"Not submitted (1):\n  {ids[2]} (Sam Roe)" in said
    assert set(submitted()) == set(ids[:2])
    names = [("Ana", "Núñez"), ("Wei", "Li"), ("Sam", "Roe")]
    assert set(lms.gradebook("SELECT id, first_name, last_name FROM student")) == {
        (student, *name) for student, name in zip(ids, names, strict=True)
    }


def test_a_roster_of_another_class_changes_nothing():
    sheet = saved("Username,Name\nzed,Zed Q\n")
    assert "Nobody in" in refusal("collect", "ps1", zipped(lms.moodle("A", "W")), "--roster", sheet)
    assert not submitted()


def test_ids_last_from_week_to_week():
    courses.write_source(Path(), assignment="ps2")
    collect(lms.moodle("A", "W"))
    collect(lms.moodle("A", "W"), "--roster", saved(lms.MOODLE_SHEET))
    renumbered = {name.replace("550", "660"): text for name, text in lms.moodle("A", "W").items()}
    mle("collect", "ps2", zipped(renumbered))
    assert set(submitted()) == set(submitted("ps2")) == {"Ana Núñez", "Wei Li"}
    assert lms.gradebook("SELECT email FROM student WHERE id = 'Wei Li'") == [(lms.WEI,)]


def test_students_already_in_the_gradebook_keep_their_ids():
    lms.gradebook("INSERT INTO student (id, lms_user_id) VALUES ('ana', '4101')")
    lms.gradebook("INSERT INTO student (id, first_name, last_name) VALUES ('wei', 'Wei', 'Li')")
    collect(lms.canvas("A", "W"))
    assert set(submitted()) == {"ana", "wei"}


def test_work_sent_by_mail_joins_its_student():
    collect(lms.canvas("A", "W"))
    collect({"liwei_4102.ipynb": "mailed"})
    assert submitted()["liwei_4102"] == {"liwei_4102.ipynb": "mailed"}


def test_a_mistyped_folder_is_held_against_the_earlier_roster():
    collect(lms.canvas("A", "W"), "--roster", saved(lms.CANVAS_SHEET))
    said = collect({"sore.ipynb": "mailed"})
    assert "not found on the roster (1):\n  sore" in said
    assert "Not submitted (1):\n  sroe (Sam Roe)" in said


def test_namesakes_stay_apart():
    files = {f"{n}_{i}_assignsubmission_file/a.ipynb": f"{i}" for i, n in enumerate(["Wei Li"] * 2)}
    collect(files)
    collect(files | {"Li Wei_7_assignsubmission_file/a.ipynb": "7"})
    assert {s: f["a.ipynb"] for s, f in submitted().items()} == {
        "Wei Li_0": "0",
        "Wei Li_1": "1",
        "Li Wei": "7",
    }


def test_a_receipts_zone_beats_the_courses():
    collect(lms.blackboard_attempt("A B", "ab", "2026-03-02-16-05-00", "x", "EST"))
    assert submitted()["ab"]["timestamp.txt"] == MONDAY


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("hal", "hal_v2"),
        ("hal", "homework1-Hal"),
        ("hal final", "hal"),
        ("José", "Jose"),
        ("Bob_Smith", "bobsmith"),
        ("cat.jones", "jones_cat"),
    ],
)
def test_another_spelling_of_an_id_makes_no_second_student(first, second):
    collect({f"{first}.ipynb": "one", "halle.ipynb": "two"})
    again = zipped({f"{second}.ipynb": "three"})
    assert "may be one student" in refusal("collect", "ps1", again)
    assert set(submitted()) == {first, "halle"}
    mle("collect", "ps1", again, "--roster", saved(f"Username\n{first}\n{second}\n"))
    assert set(submitted()) == {first, second, "halle"}
