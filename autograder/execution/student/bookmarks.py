"""A bookmark lets a process try an answer as it stood earlier, with no fork and no cell run again.

Names, random generators and files are put back. What was changed in place cannot be, so it is only
noticed, and the grader then runs the cells again.
"""

import os
import sys
from typing import Any

import numpy as np

from autograder.execution.confinement.scratch import Scratch
from autograder.execution.student.listings import list_folder, restore_folder
from autograder.execution.student.traces import generators_in, reach, set_state, state_of
from autograder.repair.statements import READ_ANY_NAME

_ABSENT = object()


class Bookmark:
    """All that one answer can read of the notebook, at one moment."""

    def __init__(self, namespace: dict[str, Any], answer: str, scratch: Scratch) -> None:
        self._namespace, self._answer, self._scratch = namespace, answer, scratch
        self._digest, names = self._reach()
        # Holding any other value would keep a file open, or memory in use, past its time.
        self._values = {name: namespace.get(name, _ABSENT) for name in names}
        self._generators = [(each, state_of(each)) for each in generators_in(namespace).values()]
        self._files, self._folder = list_folder(scratch), os.getcwd()  # noqa: PTH109

    def go_back(self) -> bool:
        """Put back what can be, and say whether the answer is then as it was."""
        if READ_ANY_NAME & self._values.keys():
            return False
        restore_folder(self._scratch, self._files)
        os.chdir(self._folder)
        for name, value in self._values.items():
            if value is _ABSENT:
                self._namespace.pop(name, None)
            else:
                self._namespace[name] = value
        for generator, state in self._generators:
            set_state(generator, state)
        return self._reach()[0] == self._digest

    def _reach(self) -> tuple[bytes, set[str]]:
        settings = [np.geterr(), sys.getrecursionlimit()]
        return reach(self._namespace, [self._answer], settings, str(self._scratch.root))
