"""Choosing the launcher that a sandbox asks for, if this machine can give it."""

import sys
from pathlib import Path

from autograder.execution.parent.fork_launcher import ForkLauncher
from autograder.execution.parent.launcher import Launcher, Sandbox, confinement_error
from autograder.execution.parent.plain_launcher import PlainLauncher


def open_launcher(sandbox: Sandbox) -> Launcher:
    """The launcher that the sandbox asks for, if this machine can give it. The caller closes it."""
    if not sandbox.confined:
        return PlainLauncher(sandbox)
    if reason := why_not_confinable(sandbox):
        raise confinement_error(reason)
    return ForkLauncher(sandbox)


def why_not_confinable(sandbox: Sandbox) -> str:
    """What is known, before any process starts, to prevent confinement; empty if nothing is."""
    if sys.platform != "linux":
        return f"confinement needs Linux or WSL2, and this system is {sys.platform}"
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "the libseccomp library is missing (on Debian and Ubuntu, install libseccomp2)"
    from autograder.execution.confinement.guest import why_no_guest
    from autograder.execution.confinement.landlock import accepted_abi

    if accepted_abi(sandbox.landlock_abi):
        return ""
    return why_no_guest(map(Path, sandbox.private), map(Path, sandbox.limits.readable))
