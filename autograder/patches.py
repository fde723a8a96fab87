"""Every place where we reach into another library's private parts.

A patch belongs here only if a promise needs it, or it saves a tenth of the time of some job.
Each has a test that fails when the library changes, most in tests/execution/test_patches.py.
The command imports this module as it starts, so each patch imports its library when it is used.
"""

import contextlib
import functools
import importlib
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SEMAPHORE_BYTES = 64
_TICK_METHODS = ("_update_ticks", "_get_ticklabel_bboxes")


def skip_iri_checker() -> None:
    """For speed: nbformat imports jsonschema, which builds a slow grammar that we never use."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def seed_new_generators() -> None:
    """For the same score on every run: `default_rng()` with no seed draws a fixed one."""
    import random

    import numpy as np

    np.random.bit_generator.randbits = random.Random(0).getrandbits  # type: ignore[attr-defined]


def use_unnamed_semaphores() -> None:
    """For isolation: `multiprocessing` gets locks that need no file in the shared /dev/shm.

    They live in shared memory, so they serve threads and forked processes.
    """
    import _multiprocessing
    import ctypes
    import mmap

    named: Any = _multiprocessing.SemLock
    libc, in_use = ctypes.CDLL(None), []

    def unnamed(kind: int, value: int, maximum: int, *_: Any) -> Any:
        memory = mmap.mmap(-1, _SEMAPHORE_BYTES)
        in_use.append(memory)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        libc.sem_init(ctypes.c_void_p(address), 1, value)
        return named._rebuild(address, kind, maximum, None)

    unnamed.SEM_VALUE_MAX = named.SEM_VALUE_MAX  # type: ignore[attr-defined]
    _multiprocessing.SemLock = unnamed

    def refuse(_: object) -> None:  # A spawned process would crash on it, and its pool would hang.
        raise PermissionError("under the grader, processes can share a lock only by fork")

    locks: Any = importlib.import_module("multiprocessing.synchronize")
    locks.SemLock.__getstate__ = refuse


def start_processes_by_fork() -> None:
    """For the same score on every Python: from 3.14, `Pool` would start a server on a socket.

    `set_start_method` would do this too, but the student's own call of it would then fail.
    """
    import multiprocessing.context

    default: Any = multiprocessing.context._default_context
    default._default_context = multiprocessing.get_context("fork")


class WithoutOutputHistory:
    """Mixed into IPython's shell, which from version 9 keeps a history that nobody here reads."""

    def _tee(self, channel: str) -> Any:
        """So that printing too much fails no test: IPython would keep it all, without limit."""
        return contextlib.nullcontext()

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> Any:
        """For speed: IPython's traceback of one error can take longer than a whole notebook."""
        return {}


@contextlib.contextmanager
def ticks_placed_once(figure: "Figure") -> Iterator[None]:
    """For speed: matplotlib places and measures an axis's ticks up to eight times in a drawing."""
    flat = [axes for axes in figure.axes if axes.name == "rectilinear"]
    every_axis = [axis for axes in flat for axis in (axes.xaxis, axes.yaxis)]
    methods = [(axis, name) for axis in every_axis for name in _TICK_METHODS]
    try:
        for axis, name in methods:
            setattr(axis, name, _remembered_until_moved(axis, getattr(axis, name)))
        yield
    finally:
        for axis, name in methods:
            vars(axis).pop(name, None)


def _remembered_until_moved(axis: Any, method: Callable[..., Any]) -> Callable[..., Any]:
    last_extent = result = None

    def remembered(*arguments: Any) -> Any:
        nonlocal last_extent, result
        extent = (*axis.get_view_interval(), *axis.axes.bbox.bounds)
        if extent != last_extent:
            last_extent, result = extent, method(*arguments)
        return result

    return remembered


def copy_new_ticks() -> None:
    """For speed: an axis builds each new tick from its settings, though all come out alike."""
    axis: Any = importlib.import_module("matplotlib.axis")

    def copying(get_ticks: Callable[..., Any], stored: str) -> Callable[..., Any]:
        @functools.wraps(get_ticks)
        def get_ticks_by_copying(self: Any, numticks: int | None = None) -> Any:
            ticks = getattr(self, stored)
            is_usual = type(self) in (axis.XAxis, axis.YAxis) and self.axes.name == "rectilinear"
            if is_usual and numticks and numticks > len(ticks) + 1:
                new = get_ticks(self, len(ticks) + 1)[-1]
                ticks += [_copy_of_tick(new) for _ in range(numticks - len(ticks))]
            return get_ticks(self, numticks)

        return get_ticks_by_copying

    axis.Axis.get_major_ticks = copying(axis.Axis.get_major_ticks, "majorTicks")
    axis.Axis.get_minor_ticks = copying(axis.Axis.get_minor_ticks, "minorTicks")


def _copy_of_tick(tick: Any) -> Any:
    copied = _shallow_copy(tick)
    for part in ("tick1line", "tick2line", "gridline", "label1", "label2"):
        setattr(copied, part, _shallow_copy(getattr(tick, part)))
    for label in (copied.label1, copied.label2):
        label.set_fontproperties(label.get_fontproperties())  # which makes it a copy of its own
    return copied


def _shallow_copy(thing: Any) -> Any:
    """`copy.copy` goes by way of pickling, and takes several times as long."""
    copied = object.__new__(type(thing))
    vars(copied).update(vars(thing))
    return copied


def wrap_formula_parsers(wrapper: Callable[[Any], object]) -> None:
    """For speed: each renderer would parse each formula anew, such as a log axis's labels."""
    backend: Any = importlib.import_module("matplotlib.backends.backend_agg")
    usual = backend.MathTextParser
    backend.MathTextParser = lambda output: wrapper(usual(output))


def replace_formgrader_handlers(*subclasses: type) -> None:
    """So that formgrader's pages tell the truth: it has no setting for its request handlers.

    It builds its exporter, from whose settings this is called, before it reads its list of them.
    """
    from nbgrader.server_extensions.formgrader.apihandlers import default_handlers

    ours = {subclass.__base__: subclass for subclass in subclasses}
    default_handlers[:] = [(path, ours.get(stock, stock)) for path, stock in default_handlers]
