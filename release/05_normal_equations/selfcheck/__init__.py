"""The visible tests: they try your answers on a few public examples, and hint at what is wrong.

This folder needs only NumPy (and SymPy for derivations). There is no need to read or change it.
"""

import sys


def selfcheck(name: str | None = None) -> None:
    """Try the notebook's answer called `name` on its public examples.

    With no name, try every answer, and show a table of what passes and what is left.
    """
    from .notebook import session

    namespace = sys._getframe(1).f_globals
    if name is None:
        session.check_all(namespace)
    else:
        session.check_one(name, namespace)


# The grader imports this package too, under a longer name, and has no cells to watch.
if __name__ == "selfcheck":
    from .notebook import session

    session.watch_cells()
