"""Confinement by a guest user: inside_guest.py, run as root in a container without Landlock."""

import sys
import sysconfig
from pathlib import Path

from tests.courses import REPO
from tests.system.container import contained, mounted


def test_root_confines_without_landlock():
    packages = Path(sysconfig.get_path("purelib", vars={"base": "/opt/venv"}))
    arguments = [
        *mounted(sys.base_prefix),
        *mounted(sys.prefix, "/opt/venv"),
        # Even an editable install keeps the solutions here, and the mount's mode cannot be changed.
        *("--perms", "0700", "--tmpfs", packages / "autograder"),
        *("--perms", "0700", "--dir", "/private", *mounted(REPO, "/private/checkout")),
        *("--chdir", "/private/checkout", "--setenv", "HOME", "/private"),
        *("--setenv", "IN_OWN_CONTAINER", "1", "--setenv", "PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1"),
    ]
    command = ["/opt/venv/bin/python", "-m", "pytest", "tests/system/inside_guest.py", "-q"]
    command += ["--tb=short", "-o", "addopts=", "-p", "no:cacheprovider"]
    with contained(command, arguments, landlock=False) as process:
        said = process.communicate()[0]
    print(said)
    assert process.returncode == 0
    assert "skipped" not in said
