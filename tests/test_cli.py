import os
import re
import stat
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.courses import RIGHT, run, submit, write_source


def test_version(tmp_path):
    assert run(tmp_path, "--version").stdout == f"mle-course {version('mle-course')}\n"


def offered_by_bash(folder, line):
    """What Tab offers at the end of the line, with the script that a user installs."""
    script = f"""
        eval "$(mle-course --show-completion bash)"
        COMP_WORDS=({line}) COMP_CWORD={len(line.split()) - 1}
        _mle_course_completion mle-course
        echo "${{COMPREPLY[@]}}"
    """
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "_TYPER_COMPLETE_TEST_DISABLE_SHELL_DETECTION": "1",
    }
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=env, capture_output=True, text=True, check=True
    )
    assert done.stderr == ""
    return done.stdout.split()


def test_bash_completes_commands_and_assignments(tmp_path):
    assert offered_by_bash(tmp_path, "mle-course gr") == ["grade"]
    assert offered_by_bash(tmp_path, "mle-course grade p") == []
    for name in ("ps1", "ps2", "quiz"):
        write_source(tmp_path, assignment=name)
    (tmp_path / "nbgrader_config.py").write_text("print('ps9')")
    assert offered_by_bash(tmp_path, "mle-course grade p") == ["ps1", "ps2"]
    assert offered_by_bash(tmp_path, "mle-course watch ps1 q") == ["quiz"]


def test_verbose_says_what_is_done_and_nothing_of_a_hidden_test(tmp_path):
    write_source(tmp_path)
    submit(tmp_path, "ada", RIGHT)
    submit(tmp_path, "bob", RIGHT | {"double": "def double(x):\n    return 2"})
    said = run(tmp_path, "--verbose", "release").stderr
    assert "ps1: grading a blank notebook" in said
    said += run(tmp_path, "grade", "ps1", "--verbose").stderr
    assert "ps1: ada, attempt 1: scored 5\n" in said and "ps1: bob, attempt 1: scored 3\n" in said
    assert not re.search(r"\b(4711|9422|8080|4041)\b", said)
    assert run(tmp_path, "status").stderr == ""


def break_in_config(root, code):
    """The config runs in the command's own process, so it can plant a fault there."""
    fault = "def planted(*arguments, **options):\n    raise ZeroDivisionError('on purpose')\n"
    (root / "nbgrader_config.py").write_text(fault + code)


def named_log(said):
    (name,) = set(re.findall(r"The traceback is in (.*\.log)$", said, re.MULTILINE))
    assert "Traceback" not in said
    assert stat.S_IMODE(Path(name).stat().st_mode) == 0o600
    return Path(name)


@pytest.mark.parametrize(
    ("broken", "folder"), [("find_assignment", ".mle-course/logs"), ("assignments", "temporary")]
)
def test_an_unexpected_error_names_its_log(tmp_path, broken, folder):
    write_source(tmp_path)
    (tmp_path / "temporary").mkdir()
    code = f"from autograder.workspace.course import Course\nCourse.{broken} = planted"
    break_in_config(tmp_path, code)
    env = os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    done = run(tmp_path, "solutions", "ps1", check=False, env=env)
    assert done.returncode == 1 and "ZeroDivisionError: on purpose" in done.stderr
    log = named_log(done.stderr)
    assert log.parent == tmp_path / folder and "in planted" in log.read_text()


def test_a_failure_on_one_submission_is_logged_for_the_staff_alone(tmp_path):
    write_source(tmp_path)
    submit(tmp_path, "ada", RIGHT)
    break_in_config(
        tmp_path, "from autograder.grading import grader\ngrader.settle_files = planted"
    )
    done = run(tmp_path, "grade", "ps1")
    log = named_log(done.stderr)
    assert "1 to review" in done.stdout
    assert "ps1: ada" in log.read_text() and "in planted" in log.read_text()

    (tmp_path / "nbgrader_config.py").unlink()
    reads_it = f"try:\n    open({str(log)!r})\nexcept OSError:\n    double = lambda x: 2 * x"
    submit(tmp_path, "bob", RIGHT | {"double": reads_it})
    said = run(tmp_path, "grade", "ps1", "-v").stderr
    assert "bob, attempt 1: scored 5\n" in said  # which takes a refusal
    run(tmp_path, "feedback", "ps1")
    page = (tmp_path / "feedback/ada/ps1/ps1.html").read_text()
    assert "planted" not in page and log.name not in page
