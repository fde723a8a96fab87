"""What the grader and a student's process say to each other. Replies are untrusted plain data."""

from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from autograder.checks.selfcheck.questions.calls import Input, Outcome
from autograder.checks.selfcheck.values.plain import (
    MAX_DEPTH,
    MAX_LABEL,
    Labelled,
    Other,
    Value,
    has_too_many_items,
    is_too_large,
)
from autograder.wording import encodable

Short = Annotated[str, msgspec.Meta(max_length=2000)]


REWRITERS = "the hooks by which IPython rewrites a cell"
"""Among a reply's `origins`, this stands in the place of a name."""


class Watch(msgspec.Struct, frozen=True):
    """What to look out for in a plain test."""

    names: list[str] = []  # whose `Origin` is wanted, such as `np.allclose`
    given_files: list[str] = []  # the instructor's modules in the working folder
    classes: bool = False  # whether to search for one that is equal to anything


class RunCell(msgspec.Struct, frozen=True, tag=True):
    """A request to run one cell."""

    source: str
    given: bool = False  # the instructor wrote it
    test: Watch | None = None
    statements: int | None = None  # run only so many: the next one has killed a process
    is_seen: bool = True  # False: nobody will look at its figures
    compiled: bytes = b""  # the source's code, if the grader has it


class TryAnswer(msgspec.Struct, frozen=True, tag=True):
    """A request to give inputs to an answer."""

    probe: bytes  # a pickled `Probe`
    inputs: list[Input]


Request = RunCell | TryAnswer


class Raised(msgspec.Struct, frozen=True):
    """An exception that the code did not catch."""

    name: Short
    message: Short
    line: int = 0  # in the cell that ran
    about_the_machine: bool = False  # such as a missing file, and unlike a division by zero


class Origin(msgspec.Struct, frozen=True, array_like=True):
    """Where a function was defined, and enough to tell it from another from there."""

    place: Literal["library", "notebook", "folder", "nowhere"]
    identity: Short = ""


class CellReply(msgspec.Struct, frozen=True):
    """What running a cell gave."""

    outputs: list[dict[str, Any]] = []
    result: Short | None = None  # the last expression's value, as plain text
    error: Raised | None = None
    # The rest is only for a test.
    value: float | bool | None = None  # the last expression's, if it is a number or a truth value
    complained: bool = False  # the instructor's code wrote to stderr, and it was no warning
    origins: dict[Short, Origin] = {}
    equal_to_anything: Short = ""  # the name of such a class


class MachineOutcome(Outcome):
    """An outcome whose error is about the machine."""


class _Array(msgspec.Struct, array_like=True, tag=True):
    shape: Annotated[list[int], msgspec.Meta(min_length=1, max_length=32)]
    content: bytes


class _Items(msgspec.Struct, array_like=True, tag=True):
    items: "list[_Packed]"


class _Other(msgspec.Struct, array_like=True, tag=True):
    kind: Short


class _Labelled(msgspec.Struct, array_like=True, tag=True):
    kind: Literal["dict", "Series", "DataFrame"]
    labels: list[Annotated[str, msgspec.Meta(max_length=MAX_LABEL)]]
    items: _Array | _Items
    dtype: Short = ""
    label_dtype: Short = ""


_Packed = float | Short | _Array | _Items | _Labelled | _Other | None


class PackedOutcome(msgspec.Struct, array_like=True):
    """An `Outcome` as it crosses the channel."""

    value: _Packed
    error: Short
    message: Short
    changed_input: bool
    mending: Short = ""
    mended: _Packed = None
    about_the_machine: bool = False


def pack(outcome: Outcome) -> PackedOutcome:
    """Make an outcome ready to leave the student's process."""
    texts = encodable(outcome.error[:200]), encodable(outcome.message)
    rerun = encodable(outcome.mending[:200]), _pack(outcome.mended)
    is_machines = isinstance(outcome, MachineOutcome)
    return PackedOutcome(_pack(outcome.value), *texts, outcome.changed_input, *rerun, is_machines)


def unpack(packed: PackedOutcome) -> Outcome:
    """Raises ValueError if the student's process forged something malformed."""
    value = None if packed.error else _unpack(packed.value, 0)
    mended = _unpack(packed.mended, 0)
    if has_too_many_items(value) or has_too_many_items(mended):
        raise ValueError("more items than `plain` gives")
    kind = MachineOutcome if packed.about_the_machine else Outcome
    return kind(value, packed.error, packed.message, packed.changed_input, packed.mending, mended)


def _pack(value: Value) -> _Packed:
    if isinstance(value, np.ndarray):
        return _Array(list(value.shape), value.tobytes())
    if isinstance(value, list):
        return _Items([_pack(item) for item in value])
    if isinstance(value, Labelled):
        labels = [encodable(label) for label in value.labels]
        return _Labelled(value.kind, labels, _pack(value.items), value.dtype, value.label_dtype)  # type: ignore[arg-type]
    if isinstance(value, Other):
        return _Other(value.kind[:200])
    return encodable(value) if isinstance(value, str) else value


def _unpack(packed: _Packed, depth: int) -> Value:
    if isinstance(packed, _Array):
        if min(packed.shape) < 0 or is_too_large(packed.shape):
            raise ValueError("not a shape that `plain` gives")
        return np.frombuffer(packed.content).reshape(packed.shape).copy()
    if isinstance(packed, _Items):
        if depth > MAX_DEPTH:
            raise ValueError("nested too deeply")
        return [_unpack(item, depth + 1) for item in packed.items]
    if isinstance(packed, _Labelled):
        items = _unpack(packed.items, depth)
        assert isinstance(items, np.ndarray | list)
        is_flat = isinstance(items, list) or items.ndim == 1
        if not is_flat or (packed.labels and len(packed.labels) != len(items)):
            raise ValueError("not one item for each label")
        return Labelled(
            packed.kind, packed.labels, items, dtype=packed.dtype, label_dtype=packed.label_dtype
        )
    return Other(packed.kind) if isinstance(packed, _Other) else packed
