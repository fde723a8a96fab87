"""Credit for single pieces of a result: a table's columns, a dict's entries, a tuple's parts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..questions.calls import Case, Outcome
from ..questions.expectations import Expectations, Trial
from ..values.comparing import numbers
from ..values.labelled import with_rows_matched
from ..values.plain import Labelled, Value
from .slips import returns_an_argument


def right_columns(expectations: Expectations, trial: Trial) -> list[bool]:
    """For each of the columns that earn credit, whether it is right."""
    given = _given_columns(expectations, trial)
    return [_is_right(expectations, trial[0], given, name) for name in expectations.columns]


@dataclass(frozen=True)
class Piece:
    """The question and the answer as if one column, entry or part were the whole result."""

    label: str
    share: float
    expectations: Expectations
    trials: list[Trial]


def pieces_alone(expectations: Expectations, trials: list[Trial]) -> Iterator[Piece]:
    """Each piece that earns by itself. The parts of a figure or of a measure do not stand alone."""

    def piece(name: str, label: str, count: int, pairs: Iterable[tuple[Value, Value]]) -> Piece:
        alone = [
            (replace(case, expected=wanted, mistaken=[]), Outcome(given))
            for (case, _), (given, wanted) in zip(trials, pairs, strict=True)
        ]
        cases = [case for case, _ in alone]
        signs = [("", vectors) for part, vectors in expectations.either_sign if part in ("", name)]
        whole = replace(expectations, cases=cases, parts=[], columns=[], mistakes=[])
        return Piece(label, 1 / count, replace(whole, either_sign=signs), alone)

    for name in expectations.columns:
        count = len(expectations.columns) + max(map(surplus, trials))
        pairs = (_column(expectations, trial, name) for trial in trials)
        yield piece(name, f"`{name}`", count, pairs)
    if expectations.kind.is_numeric and not expectations.measure:
        for place, name in enumerate(expectations.parts):
            pairs = (_part(expectations, trial, place) for trial in trials)
            yield piece(name, f"the {name}", len(expectations.parts), pairs)


def _column(expectations: Expectations, trial: Trial, name: str) -> tuple[Value, Value]:
    """A column with other rows than the key's is left out: that is a fault of the whole table."""
    wanted = _entries(trial[0].expected).get(name)
    given = _given_columns(expectations, trial).get(name)
    return given if numbers(given, wanted) else None, wanted


def _part(expectations: Expectations, trial: Trial, place: int) -> tuple[Value, Value]:
    case, got = trial
    given, wanted = (expectations.split(each, case.expected) for each in (got.value, case.expected))
    return given[place], wanted[place]


def _given_columns(expectations: Expectations, trial: Trial) -> dict[str, Value]:
    """The answer's columns, or none unless those that only carry the input along are right."""
    case, got = trial
    if not isinstance(case.expected, Labelled) or returns_an_argument(trial):
        return {}
    given = _entries(with_rows_matched(got.value, case.expected))
    carried = [name for name in case.expected.keys if name not in expectations.columns]
    return given if all(_is_right(expectations, case, given, name) for name in carried) else {}


def _is_right(expectations: Expectations, case: Case, given: dict[str, Value], name: str) -> bool:
    wanted = _entries(case.expected).get(name)
    return name in given and expectations.kind.agrees(0, given[name], wanted, case.rtol, case.atol)


def surplus(trial: Trial) -> int:
    """How many more columns it has than it should. Each counts as a wrong one."""
    case, got = trial
    return max(0, len(_entries(got.value)) - len(_entries(case.expected)))


def wrong_columns(expectations: Expectations, trial: Trial) -> str:
    """One sentence that names them, if others are right. A missing label may be the answer."""
    case, got = trial
    right = right_columns(expectations, trial)
    present = _entries(got.value)
    verdicts = zip(expectations.columns, right, strict=True)
    names = [f"`{name}`" for name, is_right in verdicts if not is_right and name in present]
    if not any(right) or not names or not isinstance(case.expected, Labelled):
        return ""
    return f"It is wrong in {', '.join(names)}, and right in {sum(right)} of {len(right)} parts."


def _entries(value: Value) -> dict[str, Value]:
    return dict(zip(value.keys, value.items, strict=False)) if isinstance(value, Labelled) else {}
