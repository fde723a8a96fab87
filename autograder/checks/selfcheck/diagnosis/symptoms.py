"""What can be said of wrong results that match no known mistake.

Details are taken from public cases alone: a result on a hidden input could spell that input out.
"""

import builtins
from collections.abc import Sequence

import numpy as np

from ..questions.calls import NO_FUNCTION, UNDEFINED, Outcome
from ..questions.expectations import Expectations, Trial, public_first
from ..values.comparing import close, is_finite, numbers
from ..values.plain import Labelled
from .relations import pair_of, relation_in


def standard_error(name: str) -> str:
    """An exception's name if it is one of Python's or NumPy's. Any other could carry a message."""
    known = getattr(builtins, name, None) or getattr(np.linalg, name, None)
    is_error = isinstance(known, type) and issubclass(known, BaseException)
    return f"`{name}`" if is_error else "an error"


def is_constant(trials: Sequence[Trial]) -> bool:
    """Whether one value came back for inputs whose right answers differ."""
    case, first = trials[0]
    return all(close(got.value, first.value, 0, 0) for _, got in trials) and not all(
        close(other.expected, case.expected, case.rtol, case.atol) for other, _ in trials
    )


def failure(expectations: Expectations, got: Outcome) -> str:
    """One sentence on an outcome that holds no result at all. Empty if it holds one."""
    if got.error == UNDEFINED:
        return (
            f"`{expectations.name}` is not defined. Its cell was left unanswered, was not run, "
            "stopped with an error, or uses another name."
        )
    if got.error == NO_FUNCTION:
        return f"`{expectations.name}` is no function. Does a cell assign something to that name?"
    if got.error == "NotImplementedError":
        return "It still reaches `raise NotImplementedError()`: put your answer in its place."
    if got.error:
        cause = expectations.kind.explain_error(got.error, got.message)
        return f"It raises {standard_error(got.error)}. {cause}".strip()
    if got.value is None:
        return expectations.kind.when_none
    return ""


def symptom(expectations: Expectations, wrong: Sequence[Trial], tried: Sequence[Trial]) -> str:
    """One sentence on the `wrong` ones among the `tried` cases, or nothing if none is sure."""
    case, got = public_first(wrong)[0]
    if fault := failure(expectations, got):
        return fault
    kind = expectations.kind
    is_value_in_parts = expectations.sealed and expectations.parts and not kind.parts
    if is_value_in_parts and any(expectations.agreeing_parts(case, got.value, case.expected)):
        return _by_part(expectations, [(case, got)])
    values = got.value, case.expected
    actual, model = (kind.summarised(v, case.input.arguments, case.expected) for v in values)
    explained = kind.explain(actual, model, case.rtol, case.atol)
    if explained is not None:
        return explained
    if expectations.sealed:
        return "This is not the right result."
    if not expectations.measure and (fault := kind.form_fault(got.value, case.expected)):
        return fault if case.input.text else "Its shape or type is wrong."
    if case.group == 0 and is_constant(tried) and is_finite(got.value):
        return "It gives the same value whatever the input."
    if not expectations.parts:
        return _misplaced_labels(tried) or _pattern(expectations, tried, 0)
    return _by_part(expectations, tried)


def _misplaced_labels(tried: Sequence[Trial]) -> str:
    for case, got in tried:
        pair = numbers(got.value, case.expected)
        if not isinstance(case.expected, Labelled) or pair is None:
            return ""
        if not close(np.sort(pair[0]), np.sort(pair[1]), case.rtol, case.atol):
            return ""
    return "It has the right values, but under the wrong labels."


def _by_part(expectations: Expectations, tried: Sequence[Trial]) -> str:
    right = []
    for case, got in tried:
        actual, target = (expectations.measured(each, case) for each in (got.value, case.expected))
        right.append(expectations.agreeing_parts(case, actual, target))
    sentences = []
    for part, name in enumerate(expectations.parts):
        if all(parts[part] for parts in right):
            sentences.append(f"The {name} is right.")
        else:
            how = "" if expectations.sealed else _pattern(expectations, tried, part)
            sentences.append(f"The {name} is wrong. {how}".strip())
    return " ".join(sentences)


def _pattern(expectations: Expectations, tried: Sequence[Trial], part: int) -> str:
    """What is true of one part's numbers on every tried case."""
    pairs = [pair for trial in tried if (pair := pair_of(expectations, trial, part)) is not None]
    if len(pairs) < len(tried):
        return ""
    actual, expected = (np.concatenate(side) for side in zip(*pairs, strict=True))
    finite = np.isfinite(expected)
    if np.isnan(actual[finite]).any():
        return "It gives `nan`, as 0 / 0, 0 * inf and the log of a negative number do."
    if np.isinf(actual[finite]).any():
        return "It gives an infinity where a finite number should be."
    if relation := relation_in(expectations, tried, part):
        return relation.text
    if not expectations.measure and len(actual) and close(actual, expected, 5e-3, 0):
        return "It is within half a per cent of the right value, but that is not near enough."
    return ""
