import contextlib

import pytest

from autograder.execution.parent.choosing import open_launcher
from autograder.execution.parent.launcher import Sandbox
from autograder.execution.parent.session import Session
from autograder.workspace.settings import Limits
from tests.grading.jupyter import Kernel


@pytest.fixture(scope="session")
def launcher():
    with contextlib.closing(open_launcher(Sandbox(Limits(cell_seconds=30)))) as opened:
        opened.preload({"matplotlib"})
        yield opened


@pytest.fixture(scope="session")
def kernel(tmp_path_factory):
    with contextlib.closing(Kernel(tmp_path_factory.mktemp("kernel"))) as started:
        yield started


@pytest.fixture
def requests(monkeypatch):
    sent, exchange = [], Session._exchange
    monkeypatch.setattr(Session, "_exchange", lambda s, r: sent.append(r) or exchange(s, r))
    return sent
