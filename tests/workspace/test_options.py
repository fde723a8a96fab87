"""Each of nbgrader's options is honoured, or refused by name."""

import stat

import pytest
from nbgrader.api import Gradebook

from autograder.errors import CourseError
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.options import refuse_unsupported
from tests.courses import RIGHT, grade, run, submit, write_source


def configured(root, *lines):
    write_source(root)
    (root / "nbgrader_config.py").write_text("\n".join(lines))
    return open_course(root)


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("grade", "c.Execute.kernel_name = 'stats-env'"),
        ("release", "c.ExecutePreprocessor.kernel_name = 'stats-env'"),
        ("grade", "c.Autograde.Execute.kernel_name = 'stats-env'"),
        ("grade", "c.Execute.extra_arguments = ['--pylab']"),
        ("grade", "c.Autograde.pre_convert_hook = print"),
        ("feedback", "c.BaseConverter.post_convert_hook = 'hooks.mail'"),
        ("release", "c.GenerateAssignment.post_convert_hook = print"),
        ("grade", "c.Autograde.autograde_preprocessors = ['a.B']"),
        ("grade", "c.Autograde.sanitize_preprocessors = []"),
        ("feedback", "c.GenerateFeedback.preprocessors = ['a.B']"),
        ("solutions", "c.GenerateSolution.preprocessors = ['a.B']"),
        ("grade", "c.OverwriteCells.enabled = False"),
        ("grade", "c.Execute.enabled = False"),
        ("release", "c.ClearHiddenTests.enabled = False"),
        ("release", "c.GenerateAssignment.no_database = True"),
        ("feedback", "c.GenerateFeedback.permissions = 600"),
    ],
)
def test_is_refused_by_name(tmp_path, command, line):
    with pytest.raises(CourseError, match=line.split()[0].removeprefix("c.")):
        refuse_unsupported(configured(tmp_path, line).config, command)


def test_only_the_command_concerned_refuses(tmp_path):
    lines = "c.Autograde.sanitize_preprocessors.append('a.B')", "c.Execute.kernel_name = 'python3'"
    course = configured(tmp_path, *lines)
    refuse_unsupported(course.config, "release")
    submit(tmp_path, "a")
    with pytest.raises(CourseError, match="sanitize_preprocessors") as refusal:
        grade(tmp_path)
    assert "kernel_name" not in str(refusal.value)


def test_a_release_step_can_be_switched_off(tmp_path):
    course = configured(tmp_path, "c.LockCells.enabled = False")
    assert b"deletable" not in load_assignment(course, "ps1").released_notebooks["ps1.ipynb"]
    assert (
        b"deletable" in load_assignment(configured(tmp_path), "ps1").released_notebooks["ps1.ipynb"]
    )


def test_former_names_and_create_student(tmp_path):
    url = f"sqlite:///{tmp_path}/marks.db"
    lines = f"c.NbGrader.db_url = {url!r}", "c.NbGrader.autograded_directory = 'done'"
    configured(tmp_path, *lines, "c.Autograde.create_student = False")
    with Gradebook(url) as book:
        book.add_student("known")
    submit(tmp_path, "known", RIGHT)
    submit(tmp_path, "stranger", RIGHT)
    result = grade(tmp_path)
    assert result.graded == ["known"]
    assert "create_student is False: stranger" in result.notes[0]
    assert [path.name for path in (tmp_path / "done").iterdir()] == ["known"]
    with Gradebook(url) as book:
        assert [(student.id, student.score) for student in book.students] == [("known", 5)]


def test_a_group_shares_all_that_is_written_and_nbgrader_can_force(tmp_path):
    write_source(tmp_path)
    submit(tmp_path, "a", RIGHT)
    (tmp_path / "nbgrader_config.py").write_text(
        "c.CourseDirectory.groupshared = True\n"
        "c.Autograde.exporter_class = 'autograder.nbgrader_plugin.commands.Grade'"
    )
    run(tmp_path, "grade", "ps1", umask=0o077)
    locks = (tmp_path / ".mle-course").glob("*.lock")
    for path in (tmp_path / "gradebook.db", *locks, *(tmp_path / "autograded").rglob("*")):
        rights = stat.S_ISGID | stat.S_IRWXG if path.is_dir() else stat.S_IRGRP | stat.S_IWGRP
        assert path.stat().st_mode & rights == rights, path
    assert (
        "graded 1 submission"
        in run(tmp_path, "autograde", "ps1", "--force", module="nbgrader").stderr
    )
    refused = run(tmp_path, "autograde", "ps1", "--no-execute", module="nbgrader", check=False)
    assert "Execute.enabled = False" in refused.stderr
