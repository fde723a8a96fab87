"""Credit for the right columns of a table, or the right entries of a dict."""

from ..questions.expectations import Expectations, Trial
from ..values.labelled import with_rows_matched
from ..values.plain import Labelled, Value
from .slips import returns_an_argument


def right_columns(expectations: Expectations, trial: Trial) -> list[bool]:
    """For each of the columns that earn credit, whether it is right.

    The others only carry the input along. They earn nothing, and must be right.
    """
    case, got = trial
    nothing = [False] * len(expectations.columns)
    if not isinstance(case.expected, Labelled) or returns_an_argument(trial):
        return nothing
    given = _entries(with_rows_matched(got.value, case.expected))
    right = {
        name: expectations.kind.agrees(0, given.get(name), wanted, case.rtol, case.atol)
        for name, wanted in _entries(case.expected).items()
    }
    if not all(right[name] for name in right if name not in expectations.columns):
        return nothing
    return [right[name] for name in expectations.columns]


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
