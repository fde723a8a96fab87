"""What a cell ended in: a value that may be a score, or an error that may be the machine's."""

import bdb
import concurrent.futures
import contextlib
import errno
import numbers
import os
import subprocess
import traceback
import types
from decimal import Decimal
from typing import Any

import numpy as np

# Each of these says that something outside the code's own values was missing or refused.
_OUTSIDE = (
    OSError,
    ImportError,
    MemoryError,
    UnicodeError,
    EOFError,
    bdb.BdbQuit,  # The debugger had no keyboard.
    subprocess.SubprocessError,
    concurrent.futures.BrokenExecutor,
)
# A library in C may report what the confinement refused by any type, but it quotes the system.
REFUSALS = [os.strerror(code) for code in (errno.EACCES, errno.EPERM, errno.ENOSYS)]
_LONGEST_CHAIN = 10


def stated_value(thing: Any, text: str) -> float | bool | None:
    """The single number or truth value that `thing` is, if it is one. It printed as `text`."""
    with contextlib.suppress(Exception):  # The student may have written any of these methods.
        is_array = hasattr(thing, "item") and not hasattr(thing, "iloc")  # NumPy's or PyTorch's
        value = thing.item() if is_array else thing
        if isinstance(value, bool | np.bool_) or text in ("True", "False"):
            return bool(value)
        is_number = isinstance(value, numbers.Real | Decimal) or getattr(value, "is_Number", False)
        return float(value if is_number else text)  # nbgrader goes by the text alone.
    return None


def is_about_the_machine(error: BaseException | None, folder: str) -> bool:
    """Whether the same code might not raise this elsewhere. `folder` holds the student's files."""
    for _ in range(_LONGEST_CHAIN):
        if error is None or isinstance(error, AssertionError | NotImplementedError):
            return False
        if isinstance(error, _OUTSIDE) or _quotes_a_refusal(error):
            return True
        if isinstance(error, AttributeError) and (module := _module_lacking(error)):
            # Another version of an installed package may have the name.
            return not str(module.get("__file__")).startswith(folder)
        error = error.__cause__ or error.__context__
    return False


def _quotes_a_refusal(error: BaseException) -> bool:
    texts = [each for each in error.args if isinstance(each, str)]
    return any(refusal in text for text in texts for refusal in REFUSALS)


def _module_lacking(error: AttributeError) -> dict[str, Any] | None:
    """The names of the module that was asked for the attribute, if a module was."""
    if isinstance(error.obj, types.ModuleType):
        return vars(error.obj)
    # A module may raise the error itself, as NumPy does for the names that it has dropped.
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    is_own = bool(frames) and frames[-1].f_code.co_qualname == "__getattr__"
    return frames[-1].f_globals if is_own else None
