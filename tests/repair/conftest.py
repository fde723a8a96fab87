import pytest

from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests.courses import write_source
from tests.repair.notebooks import source_cells


@pytest.fixture(scope="session")
def make_template(tmp_path_factory):
    def make(cells, name="ps1"):
        root = tmp_path_factory.mktemp("course")
        write_source(root, cells, notebook=name)
        return load_assignment(open_course(root), "ps1").templates[0]

    return make


@pytest.fixture(scope="session")
def template(make_template):
    return make_template(source_cells())
