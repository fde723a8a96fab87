"""The confinement is tried out at start-up, and no version number is taken on trust."""

import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from py_landlock import RulesetError, landlock_sys

from autograder.errors import CourseError
from autograder.execution.confinement import landlock
from autograder.execution.confinement.guest import why_no_guest
from autograder.execution.confinement.readable import readable_paths
from autograder.execution.parent import choosing, fork_launcher
from autograder.execution.parent.launcher import Sandbox
from autograder.workspace.settings import Limits
from tests.courses import REPO

WITH_A_STAND_IN = """
import os, pathlib, sys
from autograder.execution.confinement.proof import failed_probes

class Stand:
    fork, end = os.fork, os.wait
    def enter(self): {enter}

print(failed_probes(Stand(), pathlib.Path(sys.argv[1])))
"""


@pytest.mark.parametrize(
    ("enter", "expected"),
    [
        (
            "pass",
            "code could read a private file; code could list a private folder; "
            "code could change a private file; code could make a file outside its own folder; "
            "code could signal another process; code could reach the network",
        ),
        ("os._exit(0)", "the confined process died"),
        ("raise OSError('no')", "the kernel refused to confine a process (OSError('no'))"),
    ],
)
def test_a_confinement_that_does_nothing_fails(enter, expected, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-c", WITH_A_STAND_IN.format(enter=enter), scratch]
    assert subprocess.check_output(command, cwd=REPO, text=True).strip() == expected
    assert list(tmp_path.rglob("*")) == [scratch]


@pytest.mark.parametrize("fault", ["could read a private file", "could not import a package"])
def test_no_code_runs_after_a_failed_proof(fault, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    too_much = [*readable_paths([], []), tmp_path]
    monkeypatch.setattr(
        fork_launcher, "readable_paths", lambda *_: [] if "not" in fault else too_much
    )
    with contextlib.closing(choosing.open_launcher(Sandbox(Limits()))) as launcher:
        launcher.preload({"json"})
        with pytest.raises(CourseError, match=f"cannot be confined.*{fault}"):
            launcher.start({})
        assert not launcher.pid


def test_other_students_scratch_folders_are_not_readable_by_accident(monkeypatch, tmp_path):
    for name in ("data", "tmp"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    allowed = [path for path in readable_paths([], [tmp_path]) if path.is_relative_to(tmp_path)]
    assert allowed == [tmp_path / "data"]


def test_steps_down_from_a_version_whose_scopes_are_rejected(monkeypatch):
    create = landlock_sys.create_ruleset

    def as_rhel_does(attributes):
        if attributes.scoped:
            raise RulesetError("unknown scope")
        return create(attributes)

    real = landlock_sys.get_abi_version()
    monkeypatch.setattr(landlock_sys, "get_abi_version", lambda: 6)
    monkeypatch.setattr(landlock_sys, "create_ruleset", as_rhel_does)
    # Version 4 added only rights to the network, which are not asked for.
    assert landlock.accepted_abi(7) == {1: 1, 2: 2, 3: 4, 4: 4}.get(real, 5)


UNDER_ANOTHER_LISTENER = """
import contextlib
from autograder.execution.parent import choosing, session
from autograder.execution.parent.launcher import Sandbox
from autograder.execution.protocol import messages
from autograder.workspace.settings import Limits
import pyseccomp

theirs = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
theirs.add_rule(pyseccomp.NOTIFY, "acct")
theirs.load()
sandbox = Sandbox(Limits(cell_seconds=20), landlock_abi=1)
with contextlib.closing(choosing.open_launcher(sandbox)) as launcher:
    with session.Session(launcher, {}) as run:
        print(run.run(messages.RunCell("import os; os.kill(os.getpid(), 0)")).error.name)
"""


def test_signals_are_refused_where_the_one_listener_is_taken():
    command = [sys.executable, "-c", UNDER_ANOTHER_LISTENER]
    assert subprocess.check_output(command, cwd=REPO, text=True).strip() == "PermissionError"


def test_without_landlock_only_root_can_confine(monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    assert "only root" in why_no_guest([Path()], [])
