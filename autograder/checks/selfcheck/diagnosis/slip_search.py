"""Finding the slip that an answer makes, by undoing each and seeing what is left.

A slip is named if undoing it gives the right results, or those of one known mistake, on every
input of a group. A known mistake can be undone too, which is how two at once are told.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..questions.calls import Outcome
from ..questions.expectations import Case, Expectations, Trial
from ..values.plain import cells
from . import slips
from .arithmetic import Numbers
from .slips import Slip
from .symptoms import is_constant

# Many sums of mistakes are tried, and at a loose tolerance one of them would fit by chance.
_EXACT_RTOL, _EXACT_ATOL = 1e-7, 1e-9


def find_slip(expectations: Expectations, trials: Sequence[Trial], group: int) -> Slip | None:
    """The slip that explains the failure of `group`, alone or with one known mistake."""
    tried = [(case, got) for case, got in trials if case.group == group]
    if is_constant(tried) or _is_filler(tried):
        # Such a result is no evidence of work, but a function that is right once mended is.
        mendings = slips.reruns(tried) if expectations.kind.is_numeric else ()
        return next((slip for slip in mendings if _leaves(expectations, tried, slip, [None])), None)
    if all(got.value is None and not got.mending for _, got in tried):
        return None
    tried.sort(key=lambda trial: expectations.alike(trial[0], trial[1], _target(trial[0], None)))
    mistakes = [n for n, mistake in enumerate(expectations.mistakes) if not mistake.unstable]
    simple = list(slips.wrong_parts(expectations))
    if expectations.kind.is_numeric:
        simple += [*slips.reruns(tried), *slips.orders_of_parts(expectations)]
        simple += [*slips.packagings(expectations, tried), *slips.roundings(tried)]
        simple += slips.unsorted(expectations, tried[0])
    for slip in simple:
        if slip.alone and _leaves(expectations, tried, slip, [None]):
            return slip
    if expectations.measure:  # Results that merely achieve the same are weak evidence.
        return None
    rows = Numbers(tried)
    is_arithmetic = expectations.kind.is_numeric and rows.actual is not None and len(tried) > 1
    if is_arithmetic:
        for slip in slips.miscounts(tried, rows, mistakes):
            if _leaves(expectations, tried, slip, [None]):
                return slip
    if group == 0:  # A mistake is recognised on the ordinary inputs.
        found = _beside_a_mistake(expectations, tried, ((slip, mistakes) for slip in simple))
        if is_arithmetic and not found:
            pairs = slips.pairs(expectations, rows, mistakes)
            found = _beside_a_mistake(expectations, tried, pairs)
        if len(found) == 1:
            ((names, slip),) = found.items()
            pair = [number for number in mistakes if expectations.mistakes[number].name in names]
            if not rows.alter_one_term(pair, mistakes):
                return slip
    if expectations.kind.is_numeric and not slips.returns_an_argument(tried[0]):
        for slip in itertools.chain(slips.off_by_one(tried), slips.relations(expectations, tried)):
            if _leaves(expectations, tried, slip, [None]):
                return slip
    for slip in slips.near_misses(expectations, tried):
        if _is_made_throughout(expectations, tried, slip):
            return slip
    return None


def _is_filler(tried: Sequence[Trial]) -> bool:
    """Whether it holds one value throughout, as `np.zeros` does, where the right results vary."""
    given = (cell for _, got in tried for cell in cells(got.value))
    wanted = (cell for case, _ in tried for cell in cells(case.expected))
    first, first_wanted = next(given, None), next(wanted, None)
    if not isinstance(first, float) or any(cell != first for cell in given):
        return False
    return any(cell != first_wanted for cell in wanted)


def _is_made_throughout(expectations: Expectations, tried: Sequence[Trial], slip: Slip) -> bool:
    """Other faults may be left, such as a missing label, and are told once the slip is undone."""
    return all(
        slip.undo(case, got) is not None or expectations.alike(case, got, _target(case, None))
        for case, got in tried
    )


def _beside_a_mistake(
    expectations: Expectations, tried: Sequence[Trial], options: Iterable[tuple[Slip, list[int]]]
) -> dict[frozenset[str], Slip]:
    """Each different explanation by a slip and one of its possible partners, by their names."""
    explanations: dict[frozenset[str], Slip] = {}
    for slip, partners in options:
        for number in _leaves(expectations, tried, slip, partners):
            assert number is not None
            explanations.setdefault(
                frozenset({slip.name, expectations.mistakes[number].name}), slip
            )
    return explanations


def _leaves(
    expectations: Expectations, tried: Sequence[Trial], slip: Slip, targets: Sequence[int | None]
) -> list[int | None]:
    """The targets that undoing a slip gives: mistakes by number, or None for the right one.

    The first of the tried cases is one that the answer gets wrong.
    """
    left = list(targets)
    for index, (case, got) in enumerate(tried):
        if not left:
            return []
        with np.errstate(all="ignore"):
            value = slip.undo(case, got)
        if value is None and index == 0:
            return []
        undone = got if value is None else Outcome(value)
        if slip.exact:
            case = replace(case, rtol=min(case.rtol, _EXACT_RTOL), atol=min(case.atol, _EXACT_ATOL))
        left = [n for n in left if expectations.alike(case, undone, _target(case, n))]
    is_changed = bool(left) and any(
        not expectations.alike(case, got, _target(case, left[0])) for case, got in tried
    )
    return left if is_changed else []


def _target(case: Case, number: int | None) -> Outcome:
    return Outcome(case.expected) if number is None else case.mistaken[number]
