import contextlib

import pytest
from matplotlib.axis import Axis
from matplotlib.backends import backend_agg

from autograder.execution.parent.choosing import open_launcher
from autograder.execution.parent.launcher import Sandbox
from autograder.execution.student.formula_cache import RememberingParser
from autograder.patches import copy_new_ticks, wrap_formula_parsers
from autograder.workspace.settings import Limits


@pytest.fixture(scope="module")
def launch():
    """Open launchers that last for the module, one for each set of arguments."""
    opened = {}
    with contextlib.ExitStack() as cleanup:

        def launcher(limits=Limits(cell_seconds=20), **options):  # noqa: B008
            sandbox = Sandbox(limits, **options)
            if sandbox not in opened:
                opened[sandbox] = cleanup.enter_context(contextlib.closing(open_launcher(sandbox)))
            return opened[sandbox]

        yield launcher


@pytest.fixture
def speed_up_matplotlib(monkeypatch):
    """Call it to patch matplotlib as a warm parent does, until the test ends."""

    def patch():
        for name in ("get_major_ticks", "get_minor_ticks"):
            monkeypatch.setattr(Axis, name, getattr(Axis, name))
        monkeypatch.setattr(backend_agg, "MathTextParser", backend_agg.MathTextParser)
        copy_new_ticks()
        wrap_formula_parsers(RememberingParser)

    return patch
