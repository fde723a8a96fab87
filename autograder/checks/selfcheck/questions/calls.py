"""Trying an answer on its inputs. This is all that runs in the student's process."""

import contextlib
import functools
import io
import pickle
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..kinds import Kind, Random
from ..values.arguments import Call
from ..values.comparing import close
from ..values.plain import Value, is_pandas, is_tensor, plain
from .reruns import mended_versions

UNDEFINED = "undefined"
NO_FUNCTION = "no function"
UNANSWERED = (UNDEFINED, "NotImplementedError")
NO_ARGUMENTS = "*()"
"""The text of a public input that has no arguments, since an empty text marks a hidden one."""


@dataclass(frozen=True)
class Outcome:
    """What an answer gave for one input."""

    value: Value = None
    error: str = ""  # the exception's type, or UNDEFINED
    message: str = ""
    changed_input: bool = False
    mending: str = ""  # what was mended to try it again: see `reruns`
    mended: Value = None  # and what it gave then


@dataclass(frozen=True)
class Input:
    """The arguments of one call: Python text if they are public, and pickled if they are hidden."""

    text: str = ""
    pickled: bytes = b""

    def arguments(self) -> Call:
        """A fresh copy each time, so that one call cannot spoil the next."""
        found = evaluate(f"Call({self.text})") if self.text else pickle.loads(self.pickled)
        return found if isinstance(found, Call) else Call(*found)


@dataclass(frozen=True)
class Case:
    """One input, and the results to expect."""

    input: Input
    group: int
    expected: Value
    rtol: float
    atol: float
    mistaken: list[Outcome] = field(default_factory=list)  # one for each known mistake
    size: int = 0  # the n of a sum over the data


@dataclass(frozen=True)
class Probe:
    """Which answer to try, and how. It holds nothing hidden."""

    name: str
    kind: Kind = Kind()  # noqa: RUF009 (it is frozen)
    samples: Sequence[Case] = ()  # public, so that a wrong answer can be told on the spot

    @functools.cached_property
    def pickled(self) -> bytes:
        """As it goes to the student's process. Nothing comes back that way."""
        return pickle.dumps(self)


def evaluate(text: str) -> Any:
    """The value of an expression that the instructor wrote, with `np`, `pd` and `torch` at hand."""
    code = compile(text, "<example>", "eval")
    names: dict[str, Any] = {"np": np, "Call": Call}
    for name, module in (("pd", "pandas"), ("torch", "torch")):
        if re.search(rf"\b{name}\.", text):  # They are slow to import, and may be missing.
            names[name] = __import__(module)
    return eval(code, names)


def try_answer(
    namespace: Mapping[str, Any],
    probe: Probe,
    inputs: Sequence[Input],
    on_error: Callable[[BaseException], None] = lambda error: None,
) -> list[Outcome]:
    """Try the answer that `namespace` holds on each input."""
    if probe.name not in namespace:
        return [Outcome(error=UNDEFINED)] * len(inputs)
    answer = namespace[probe.name]
    if type(probe.kind) in (Kind, Random) and not callable(answer):
        return [Outcome(error=NO_FUNCTION)] * len(inputs)
    outcomes = [outcome_of(probe.kind.read, answer, given, on_error) for given in inputs]
    if not probe.samples or not inputs or outcomes[0].error in UNANSWERED:
        return outcomes
    with contextlib.redirect_stdout(io.StringIO()):
        return _with_reruns(answer, probe, inputs, outcomes)


def outcome_of(
    read: Callable[[Any, Call], Value],
    answer: Any,
    given: Input,
    on_error: Callable[[BaseException], None] = lambda error: None,
) -> Outcome:
    """Read one answer on one input, with a kind's `read` or `read_model`."""
    arguments = given.arguments()
    before = _contents(arguments.all())
    try:
        with warnings.catch_warnings(action="ignore"):
            value = read(answer, arguments)
        return Outcome(value, changed_input=_contents(arguments.all()) != before)
    except (Exception, SystemExit) as error:
        on_error(error)
        return Outcome(error=type(error).__name__, message=str(error)[:300])


def _with_reruns(
    answer: Any, probe: Probe, inputs: Sequence[Input], outcomes: list[Outcome]
) -> list[Outcome]:
    """If one mending puts a wrong answer right on a sample, add its results on all inputs."""
    read, tried = probe.kind.read, dict(zip(inputs, outcomes, strict=True))

    def is_right(outcome: Outcome, sample: Case) -> bool:
        return close(outcome.value, sample.expected, sample.rtol, sample.atol)

    for sample in probe.samples:
        if not is_right(tried.get(sample.input) or outcome_of(read, answer, sample.input), sample):
            break
    else:
        return outcomes
    for mending, mended in mended_versions(answer, sample.input.arguments()):
        if is_right(outcome_of(read, mended, sample.input), sample):
            return [
                replace(outcome, mending=mending, mended=outcome_of(read, mended, given).value)
                for given, outcome in zip(inputs, outcomes, strict=True)
            ]
    return outcomes


def _contents(thing: Any) -> Any:
    if isinstance(thing, np.ndarray):
        return thing.shape, thing.tobytes()
    if is_tensor(thing):
        return _contents(plain(thing)) if thing.ndim else repr(thing.item())
    if is_pandas(thing):
        labels = [list(map(str, axis)) for axis in thing.axes]
        columns = [column for _, column in thing.items()] if thing.ndim == 2 else [thing]
        return labels, [_column_contents(column.to_numpy()) for column in columns]
    if isinstance(thing, dict):
        return _contents(list(thing.items()))
    return [_contents(item) for item in thing] if isinstance(thing, list | tuple) else thing


def _column_contents(column: Any) -> Any:
    return list(map(repr, column)) if column.dtype == object else column.tobytes()
