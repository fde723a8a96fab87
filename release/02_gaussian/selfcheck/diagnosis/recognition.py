"""Which known mistake an answer makes, going by its results."""

from collections.abc import Sequence

from ..questions.expectations import Expectations, Trial
from .symptoms import is_constant


def recognise(
    expectations: Expectations, trials: Sequence[Trial], group: int, failed: Sequence[int]
) -> int | None:
    """The one known mistake that best explains the failure of `group`, if there is one."""
    constant = is_constant(trials)
    every_group = range(len(expectations.groups))
    evidence: dict[int, tuple[bool, int]] = {}
    for number, mistake in enumerate(expectations.mistakes):
        if mistake.unstable:
            if _fails_alike(expectations, trials, number, failed):
                evidence[number] = (False, 0)
        elif all(_matches(expectations, trials, number, each) for each in {0, group}):
            matched = sum(_matches(expectations, trials, number, each) for each in every_group)
            if matched == len(every_group) or not constant:
                evidence[number] = (True, matched)
    best = [number for number, weight in evidence.items() if weight == max(evidence.values())]
    return best[0] if len(best) == 1 else None


def groups_failed_by(expectations: Expectations, number: int) -> set[int]:
    """The groups of cases that a known mistake gets wrong."""
    return {
        case.group
        for index, case in enumerate(expectations.cases)
        if not all(expectations.right_parts(index, case.mistaken[number]))
    }


def _matches(expectations: Expectations, trials: Sequence[Trial], number: int, group: int) -> bool:
    return all(
        expectations.alike(case, got, case.mistaken[number])
        for case, got in trials
        if case.group == group
    )


def _fails_alike(
    expectations: Expectations, trials: Sequence[Trial], number: int, failed: Sequence[int]
) -> bool:
    """Rounding errors differ with the order of operations, so only where they strike can match."""
    gives_numbers = all(not got.error and got.value is not None for _, got in trials)
    return (
        gives_numbers and 0 not in failed and groups_failed_by(expectations, number) == set(failed)
    )
