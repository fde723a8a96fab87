import shutil

import pytest

from autograder.releasing.audited_release import release_assignments
from autograder.workspace.course import open_course
from tests.publishing.small import refresh, write_course


@pytest.fixture(scope="session")
def ready_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("ready")
    write_course(root)
    assert all(isinstance(outcome, str) for outcome in refresh(root))
    course = open_course(root)
    assert not any(done.faults for done in release_assignments(course, course.assignments()))
    return root


@pytest.fixture
def root(ready_course, tmp_path):
    """The small course, refreshed and released, for a test to change."""
    return shutil.copytree(ready_course, tmp_path / "my course")
