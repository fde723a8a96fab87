import contextlib

import pytest

from autograder.execution.launchers import Sandbox, open_launcher
from autograder.workspace.settings import Limits


@pytest.fixture(scope="session")
def launcher():
    with contextlib.closing(open_launcher(Sandbox(Limits(cell_seconds=30)))) as opened:
        opened.preload({"matplotlib"})
        yield opened
