"""The visible tests: they try your answers on a few public examples, and hint at what is wrong.

This folder needs only NumPy (and SymPy for derivations). There is no need to read or change it.
"""

import sys
from pathlib import Path

from .calls import try_answer
from .diagnosis import assess
from .examples import EXAMPLES_FILE, read_examples


class NotYetRight(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback through the checker's own code."""
        return str(self).splitlines()


def selfcheck(name: str) -> None:
    """Try the notebook's function or expression called `name` on its public examples."""
    expectations = read_examples(Path(__file__).with_name(EXAMPLES_FILE).read_text("utf-8"))[name]
    inputs = [case.input for case in expectations.cases]
    verdict = assess(
        expectations, try_answer(sys._getframe(1).f_globals, name, expectations.symbols, inputs)
    )
    if verdict.hints:
        raise NotYetRight("\n\n".join([f"{name} is not right yet.", *map(str, verdict.hints)]))
    print(
        f"{name} is right on all {len(inputs)} public examples.\n"
        "Hidden tests on other inputs follow after you hand in."
    )
