"""Finding the slip that an answer makes, by undoing each and seeing what is left.

A slip is named if undoing it gives the right results, or those of one known mistake, on every
input of a group. A known mistake can be undone too, which is how two at once are told.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..kinds import Random
from ..kinds.function import NearMiss
from ..questions.calls import Case, Outcome
from ..questions.expectations import Expectations, Trial
from ..values.plain import Value, cells
from . import slips
from .arithmetic import Numbers, miscounts, pairs
from .packagings import packagings, unsorted
from .relations import relations
from .slips import Slip
from .symptoms import is_constant

# Many sums of mistakes are tried, and at a loose tolerance one of them would fit by chance.
_EXACT_RTOL, _EXACT_ATOL = 1e-7, 1e-9


def find_slip(expectations: Expectations, trials: Sequence[Trial], group: int) -> Slip | None:
    """The slip that explains the failure of `group`, alone or with one known mistake."""
    if isinstance(expectations.kind, Random):  # It is judged whole, and each comparison is costly.
        return None
    tried = [(case, got) for case, got in trials if case.group == group]
    if is_constant(tried) or _is_filler(tried):
        # Such a result is no evidence of work, but a function that is right once mended is.
        return _first_to_mend(expectations, tried, slips.reruns(tried))
    if all(got.value is None and not got.mending for _, got in tried):
        return None
    tried.sort(key=lambda trial: _is_right(expectations, *trial))
    is_numeric = expectations.kind.is_numeric
    simple = []
    if is_numeric:
        simple += [*slips.reruns(tried), *packagings(expectations, tried)]
        simple += [*slips.roundings(expectations, tried), *unsorted(expectations, tried[0])]
    found = _first_to_mend(expectations, tried, simple)
    if found or expectations.measure:  # Results that merely achieve the same are weak evidence.
        return found
    mistakes = [n for n, mistake in enumerate(expectations.mistakes) if not mistake.unstable]
    rows = Numbers(tried)
    is_arithmetic = is_numeric and rows.actual is not None and len(tried) > 1
    if is_arithmetic:
        found = _first_to_mend(expectations, tried, miscounts(tried, rows, mistakes))
    if not found and group == 0:  # A mistake is recognised on the ordinary inputs.
        candidates = [(slip, mistakes) for slip in (*slips.wrong_parts(expectations), *simple)]
        options = _beside_a_mistake(expectations, tried, candidates)
        if is_arithmetic and not options:
            options = _beside_a_mistake(expectations, tried, pairs(expectations, rows, mistakes))
        if len(options) == 1:
            ((names, slip),) = options.items()
            pair = [number for number in mistakes if expectations.mistakes[number].name in names]
            found = None if rows.alter_one_term(pair, mistakes) else slip
    if not found and is_numeric and not slips.returns_an_argument(tried[0]):
        at_an_end = [] if expectations.kind.any_order else slips.off_by_one(tried)
        loose = itertools.chain(at_an_end, relations(expectations, tried))
        found = _first_to_mend(expectations, tried, loose)
    return found or _slip_of_the_kind(expectations, tried)


def _slip_of_the_kind(expectations: Expectations, tried: Sequence[Trial]) -> Slip | None:
    """The kind's own slip in the first result, if each wrong result has it.

    Other faults may be left, such as a missing label. They are told once the slip is undone.
    """

    def miss_in(case: Case, got: Outcome) -> NearMiss | None:
        return expectations.kind.near_miss(got.value, case.expected, case.rtol, case.atol)

    first = miss_in(*tried[0])
    if first is None:
        return None

    def undo(case: Case, got: Outcome) -> Value:
        miss = miss_in(case, got)
        # With no name it is only known to be partly right, which any other miss bears out.
        return miss.mended if miss and first.name in ("", miss.name) else None

    if all(undo(*trial) is not None or _is_right(expectations, *trial) for trial in tried):
        return Slip(first.name, first.text, first.credit, undo)
    return None


def _first_to_mend(
    expectations: Expectations, tried: Sequence[Trial], options: Iterable[Slip]
) -> Slip | None:
    return next(
        (slip for slip in options if _left_once_undone(expectations, tried, slip, [None])), None
    )


def _is_right(expectations: Expectations, case: Case, got: Outcome) -> bool:
    return expectations.alike(case, got, Outcome(case.expected))


def _is_filler(tried: Sequence[Trial]) -> bool:
    """Whether it holds one value throughout, as `np.zeros` does, where the right results vary."""
    given = (cell for _, got in tried for cell in cells(got.value))
    wanted = (cell for case, _ in tried for cell in cells(case.expected))
    first, first_wanted = next(given, None), next(wanted, None)
    if not isinstance(first, float) or any(cell != first for cell in given):
        return False
    return any(cell != first_wanted for cell in wanted)


def _beside_a_mistake(
    expectations: Expectations, tried: Sequence[Trial], options: Iterable[tuple[Slip, list[int]]]
) -> dict[frozenset[str], Slip]:
    """Each different explanation by a slip and one of its possible partners, by their names."""
    explanations: dict[frozenset[str], Slip] = {}
    for slip, partners in options:
        for number in _left_once_undone(expectations, tried, slip, partners):
            assert number is not None
            explanations.setdefault(
                frozenset({slip.name, expectations.mistakes[number].name}), slip
            )
    return explanations


def _left_once_undone(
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
