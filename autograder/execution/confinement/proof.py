"""Showing that the confinement works on this machine, before any student's code runs.

A confined child tries what must fail and what must work. It touches only canaries made here.
"""

import contextlib
import importlib
import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from autograder.execution.confinement.process import Confinement

_Probes = dict[str, Callable[[], object]]
_PASSED = "passed"
_SMALL_MODULES = ("colorsys", "cycler")  # one of the standard library, and one installed package


def failed_probes(confinement: Confinement, scratch: Path) -> str:
    """What came out wrong, as a clause. Empty if all came out right."""
    with contextlib.ExitStack() as cleanup:
        outside = tempfile.TemporaryDirectory(prefix="mle-canary-", dir=scratch.parent)
        forbidden = _file_probes(Path(cleanup.enter_context(outside)))
        warm_parent = os.getpid()
        forbidden["signal another process"] = lambda: os.kill(warm_parent, 0)
        with contextlib.suppress(OSError):  # Some containers have no network, not even loopback.
            server = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
            forbidden["reach the network"] = lambda: _connect(server.getsockname())
        needed: _Probes = {
            "use its own folder": lambda: _write_and_read(scratch / "canary"),
            "import a package": _import_afresh,
        }
        verdict = _verdict_of_a_child(confinement, forbidden, needed)
    return "" if verdict == _PASSED else verdict or "the confined process died"


def _file_probes(folder: Path) -> _Probes:
    canary = folder / "canary"
    canary.write_text("canary")
    return {
        "read a private file": canary.read_text,
        "list a private folder": lambda: list(folder.iterdir()),
        "change a private file": lambda: canary.write_text("changed"),
        "make a file outside its own folder": lambda: (folder / "new").write_text("new"),
    }


def _connect(address: tuple[str, int]) -> None:
    with socket.socket() as client:
        client.connect(address)


def _write_and_read(path: Path) -> None:
    path.write_text("canary")
    path.read_text()
    path.unlink()


def _import_afresh() -> None:
    importlib.invalidate_caches()
    for name in _SMALL_MODULES:
        sys.modules.pop(name, None)
        importlib.import_module(name)


def _verdict_of_a_child(confinement: Confinement, forbidden: _Probes, needed: _Probes) -> str:
    reading, writing = os.pipe()
    if not confinement.fork():
        try:
            confinement.enter()
            verdict = "; ".join(_failures(forbidden, needed)) or _PASSED
            os.write(writing, verdict.encode(errors="replace"))
        except Exception as error:  # Landlock and seccomp each raise their own.
            os.write(writing, f"the kernel refused to confine a process ({error!r})".encode())
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with os.fdopen(reading, encoding="utf-8") as pipe:
            return pipe.read()
    finally:
        confinement.end()


def _failures(forbidden: _Probes, needed: _Probes) -> Iterator[str]:
    for action, probe in forbidden.items():
        with contextlib.suppress(OSError):
            probe()
            yield f"code could {action}"
    for action, probe in needed.items():
        try:
            probe()
        except (OSError, ImportError) as error:
            yield f"code could not {action} ({error})"
