"""Credit for the right columns of a table, or the right entries of a dict."""

from dataclasses import replace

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


def column_alone(
    expectations: Expectations, trials: list[Trial], name: str
) -> tuple[Expectations, list[Trial]]:
    """The question and the answer as if one column were the whole result.

    A column with other rows than the key's is left out: that is a fault of the whole table.
    """
    alone = []
    for case, got in trials:
        wanted = _entries(case.expected).get(name)
        given = _given_columns(expectations, (case, got)).get(name)
        outcome = Outcome(given if numbers(given, wanted) else None)
        alone.append((replace(case, expected=wanted, mistaken=[]), outcome))
    cases = [case for case, _ in alone]
    return replace(expectations, cases=cases, columns=[], mistakes=[]), alone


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
