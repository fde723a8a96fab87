import tomllib

import pytest

from autograder.errors import CourseError
from autograder.publishing.setup.new_settings import ONE_TERM_ONLY, for_a_new_term
from autograder.publishing.setup.starter import start_new_term
from autograder.workspace.course import open_course
from autograder.workspace.exchange_folder import inbound_folder
from autograder.workspace.files import read_files, write_files
from autograder.workspace.settings import Settings, WeekSettings
from tests.courses import run
from tests.publishing.small import SEED, publish, write_course

LAST_TERM = f"""\
title = "Statistics"  # as in the catalogue
seed = {SEED}  # private

# She has a letter from the dean.
[students."ann@example.edu"]
extra_days = 2
# It holds until June.

# Agreed with the department.
[late]
steps = [
  {{ days = 1, percent = 10 }},  # a day
  {{ days = 3, percent = 50 }},
]

# Ask about BOB7 before the exam.

[assignments.week1]
# The first Monday.
release = 2027-01-11 09:00:00
due = 2027-01-17
weight = 2
excused = [
  "cy",  # ill
]
times = "times.csv"
attempt.bob7 = 1
handed_in = {{ bob7 = 2027-01-17 10:00:00 }}

[assignments.week1.extensions]
# "dee" = 1
bob7 = 3  # a funeral
# The hardest week.
[assignments.week2_zebra]
droppable = false

[term]
late_days = 3
"""
NEXT_TERM = """\
title = "Statistics"  # as in the catalogue
seed = SEED  # private

# Agreed with the department.
[late]
steps = [
  { days = 1, percent = 10 },  # a day
  { days = 3, percent = 50 },
]

[assignments.week1]
weight = 2

# The hardest week.
[assignments.week2_zebra]
droppable = false

[term]
late_days = 3
"""


def test_a_new_term_has_the_content_and_rules_and_nothing_of_the_class(root):
    personal = ["submitted/eve/week1/week1.ipynb", "feedback/eve/week1/week1.html", "times.csv"]
    write_files(root, dict.fromkeys([*personal, "course/.ipynb_checkpoints/old.ipynb"], b""))
    (root / "course.toml").write_bytes(LAST_TERM.replace("\n", "\r\n").encode("utf-8-sig"))
    before = read_files(root)
    said = run(root.parent, "init", "autumn", "--from", root.name).stdout
    assert "Not copied: " in said and "times.csv" in said
    assert read_files(root) == before

    new = root.parent / "autumn"
    files, seed = read_files(new), open_course(new).settings.seed
    assert files.pop("course.toml").decode() == NEXT_TERM.replace("SEED", str(seed))
    assert seed != SEED and len(str(seed)) == 18
    assert b"/*" in files.pop(".gitignore")
    content = ("course/", "source/", "release/", "nbgrader_config.py")
    kept = {n: c for n, c in before.items() if n.startswith(content) and "checkpoints" not in n}
    assert files == kept
    assert len(publish(new).out) == 2


@pytest.mark.parametrize(
    "text",
    [
        'assignments = {a = {due = 2027-01-01, weight = 2}, b = {times = "t"}}\nstudents = {}',
        "students.ann.extra_days = 1\nassignments.a.weight = 2\nassignments.b.attempt.ann = 1",
        '[assignments]\na = {weight = 2, excused = ["ann"]}\n[ "students" ]\nann = {late_days = 1}',
        "[assignments.a.handed_in.ann]\n1 = 2027-01-01\n[assignments.a]\nweight\xa0= 2",
    ],
)
def test_students_and_dates_go_however_they_were_written(text):
    settings = tomllib.loads(for_a_new_term(text))
    assert settings.pop("seed") >= 10**17
    assert settings == {"assignments": {"a": {"weight": 2}}}


def test_each_setting_is_known_to_be_a_rule_or_for_one_term():
    """A new setting that names a student or a date must be added to `new_settings.py`."""
    rules = {
        "full_marks",
        "droppable",
        "max_late_days",
        "weight",
        "counts",
        "scored_attempts",
        "late",
    }
    rules |= {"limits", "accept", "quiz", "group_work"}
    assert set(WeekSettings.__struct_fields__) == rules | ONE_TERM_ONLY
    whole = {"title", "seed", "timezone", "limits", "late", "term", "students", "assignments"}
    assert set(Settings.__struct_fields__) == whole | {"site"}


@pytest.mark.parametrize("gradebook", ["sqlite:///{old}/marks.db", "postgresql:///marks"])
def test_the_new_term_never_writes_into_the_old_one(tmp_path, gradebook):
    old = tmp_path / "spring"
    write_course(old)
    (old / "source").rename(old / "masters")
    settings = {
        "CourseDirectory.root": str(old),
        "CourseDirectory.course_id": "stats",
        "CourseDirectory.db_url": gradebook.format(old=old),
        "CourseDirectory.source_directory": "masters",
        "CourseDirectory.submitted_directory": str(tmp_path / "handed in"),
        "Exchange.root": str(tmp_path / "exchange"),
    }
    lines = [f"c.{name} = {value!r}" for name, value in settings.items()]
    (old / "nbgrader_config.py").write_text("\n".join(["c = get_config()", *lines]))
    notes = start_new_term(tmp_path / "autumn", open_course(old))
    new = open_course(tmp_path / "autumn")
    assert new.db_file == tmp_path / "autumn" / "gradebook.db"
    assert new.folder("submitted", "week1").is_relative_to(tmp_path / "autumn")
    assert inbound_folder(new) == tmp_path / "exchange" / "stats-autumn" / "inbound"
    assert read_files(new.root / "masters") == read_files(old / "masters")
    assert len(notes) == 4


def test_a_failure_leaves_no_half_made_course(tmp_path):
    old = tmp_path / "spring"
    write_course(old)
    write_files(old, {"nbgrader_config.py": b"open('beside.txt').close()", "beside.txt": b""})
    with pytest.raises(CourseError, match="inside the old course"):
        start_new_term(old / "autumn", open_course(old))
    with pytest.raises(CourseError, match=r"beside\.txt"):
        start_new_term(tmp_path / "autumn", open_course(old))
    assert not list(tmp_path.rglob("autumn"))
