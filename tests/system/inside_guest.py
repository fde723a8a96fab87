"""What test_guest.py runs. It closes /tmp, so it must have a container to itself."""

import contextlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from autograder.errors import CourseError
from autograder.execution.parent.choosing import open_launcher, why_not_confinable
from autograder.execution.parent.launcher import Sandbox
from autograder.execution.parent.session import Session
from autograder.execution.protocol.messages import RunCell
from autograder.workspace.settings import Limits
from tests import courses
from tests.execution import test_confinement as common
from tests.execution.conftest import launch  # noqa: F401
from tests.execution.test_confinement import (  # noqa: F401
    attempt,
    target,
    test_changes_nothing,
    test_no_process_is_left_behind,
    test_one_submission_leaves_nothing_for_the_next,
    test_scratch_and_shared_data_can_be_used,
)

pytestmark = pytest.mark.skipif("IN_OWN_CONTAINER" not in os.environ, reason="see test_guest.py")

OPEN_TO_EVERY_USER = {"read another's command", "read the connections"}


@pytest.fixture(scope="module", autouse=True)
def refusal():
    """What `grade` says of a new container. Its advice is then followed to the letter."""
    course = Path("/course")
    courses.write_source(course)
    courses.submit(course, "a", courses.RIGHT)
    courses.submit(course, "b", courses.RIGHT | {"double": "open('/course/source/ps1/ps1.ipynb')"})
    with pytest.raises(CourseError) as refused:
        courses.grade(course)
    subprocess.run(re.search("`(.*)`", str(refused.value))[1], shell=True, check=True)
    return str(refused.value)


@pytest.fixture(scope="module")
def shared():
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    return folder


def test_a_class_is_graded_once_the_open_paths_are_closed(refusal):
    assert "`chmod o= /course; chmod o-w /dev/shm /tmp`" in refusal
    scorecards = courses.grade(Path("/course"), jobs=2).scorecards
    assert [scorecard.record.score for scorecard in scorecards.values()] == [5, 3]
    assert "raises PermissionError" in scorecards["b"].record.doubts[0]


def test_data_that_the_guest_cannot_reach_is_named(tmp_path):
    reason = why_not_confinable(Sandbox(Limits(readable=(str(tmp_path),))))
    assert f"needs {tmp_path} but may not enter" in reason


@pytest.mark.parametrize("name", sorted(common.ATTEMPTS.keys() - OPEN_TO_EVERY_USER))
def test_is_refused(name, attempt, target):  # noqa: F811
    before = common.state(target)
    error = attempt(common.ATTEMPTS[name]).error
    assert error.name in ("PermissionError", "OSError", "CalledProcessError")
    assert common.state(target) == before


@pytest.mark.parametrize("name", common.HONEST)
def test_honest_code_works(name, attempt):  # noqa: F811
    assert attempt(common.HONEST[name]).error is None


def test_two_students_cannot_reach_each_other():
    with contextlib.ExitStack() as cleanup:
        launchers = [open_launcher(Sandbox(Limits(cell_seconds=20))) for _ in range(2)]
        for launcher in launchers:
            cleanup.callback(launcher.close)
        first, second = (cleanup.enter_context(Session(each, {"f": b"x"})) for each in launchers)
        look = RunCell("import os; open('f', 'a').write('y'); os.getuid()")
        assert len({first.run(look).result, second.run(look).result, "0"}) == 3
        pid, work = launchers[0].pid, launchers[0].scratch.work
        for code in (
            f"os.kill({pid}, 0)",
            f"open('{work}/f')",
            f"open('{work}/new', 'w')",
            f"open('/proc/{pid}/mem', 'rb')",
            f"open('/proc/{pid}/cwd/f')",
            "open('/tmp/message', 'w')",
            "open('/dev/shm/message', 'w')",
        ):
            assert second.run(RunCell(code)).error.name == "PermissionError", code
