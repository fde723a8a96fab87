"""The visible tests: they try your answers on a few public examples, and hint at what is wrong.

This package needs only NumPy (and SymPy for derivations). There is no need to read or change it.
"""

import os
import sys
from typing import Any

from .seeding import own_numbers

__all__ = ["own_numbers", "selfcheck"]


def selfcheck(name: str | None = None) -> None:
    """Try the notebook's answer called `name` on its public examples.

    With no name, show a table of what each check found, and of what is left.
    """
    from .notebook import live

    namespace = sys._getframe(1).f_globals
    if _is_judged_in_this_cell(namespace) or namespace.get("__name__") == "answer_key":
        return
    if name is None:
        live.check_all(namespace)
    else:
        live.check_one(name, namespace)


def _is_judged_in_this_cell(namespace: dict[str, Any]) -> bool:
    """Stock nbgrader runs a handed-in copy of this package, and an error here would cost credit."""
    cells = namespace.get("_ih") or [""]
    return os.environ.get("NBGRADER_EXECUTION") == "autograde" and "autograder.checks" in cells[-1]


# The grader imports this package too, under a longer name, and has no cells to watch.
if __name__ == "selfcheck":
    from .notebook import live

    live.watch_cells()
