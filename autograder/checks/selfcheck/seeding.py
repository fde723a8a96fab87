"""Each student's own numbers: a generator that is seeded by their id and the term.

The grader copies this file beside each notebook, so it imports nothing of ours.
"""

import hashlib
import pkgutil
import unicodedata

import numpy as np

drawn_for: dict[str, str] = {}
"""By part, the id for which numbers were last drawn in this process."""


class BlankId(ValueError):
    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback."""
        return [str(self)]


def own_numbers(my_id: object, part: str = "") -> "np.random.RandomState":
    """A generator for one student's data. Call it in each cell that draws.

    The same `my_id` and `part` always give the same draws, whatever the id's letter case or spaces.
    Give each cell its own `part`, such as "coins", so that their draws are unrelated.
    """
    term = (pkgutil.get_data("selfcheck", "term.txt") or b"").decode()
    return generator_for(term, my_id, part)


def generator_for(term: str, my_id: object, part: str = "") -> "np.random.RandomState":
    """`own_numbers`, for a known term. NumPy keeps this generator's stream in every version."""
    student = plain_id(my_id)
    if not student:
        raise BlankId(
            "Your numbers cannot be drawn, since your id is blank. Type it between the quotes of "
            '`my_id = ""` above, run that cell, and then run this one again.'
        )
    drawn_for[part] = student
    text = "\n".join([term.strip(), student, part])
    seed = hashlib.sha256(text.encode(errors="replace")).digest()
    return np.random.RandomState(np.frombuffer(seed, dtype="<u4"))


def plain_id(typed: object) -> str:
    """An id without letter case or spaces.

    >>> plain_id(" J Doe1 ")
    'jdoe1'
    """
    text = "" if typed is None else str(typed)
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
