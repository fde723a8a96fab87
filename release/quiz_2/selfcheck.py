"""Loads the assignment's checks from `selfcheck.zip`. There is no need to read or change either."""

import importlib.util
import sys
import zipimport
from pathlib import Path

_ARCHIVE = Path(__file__).with_suffix(".zip")


def selfcheck(name: str | None = None) -> None:
    """Used only if the archive is missing. An error here would cost credit under nbgrader."""
    print(f"Nothing was checked: put {_ARCHIVE.name} beside this notebook, and restart the kernel.")


if _ARCHIVE.is_file():
    _spec = zipimport.zipimporter(str(_ARCHIVE)).find_spec("selfcheck")
    assert _spec and _spec.loader
    sys.modules["selfcheck"] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules["selfcheck"])
