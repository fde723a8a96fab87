"""Spending a student's late days, and dropping their lowest marks, so that they gain the most."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Part:
    """One assignment's part in one student's term."""

    name: str
    weight: float
    fractions: Mapping[int, float]  # of full marks, by the late days spent on it; 0 is among them
    droppable: bool = True


class Allocation(NamedTuple):
    late_days: dict[str, int]  # by assignment
    dropped: frozenset[str]
    earned: float  # in the unit of the weights
    out_of: float


class _Merit(NamedTuple):
    """Compared in this order: the term first, then the single marks, and then what is tidiest."""

    gain: float
    fractions: float
    drops: int
    days_saved: int


def allocate(parts: Sequence[Part], late_days: int, drops: int) -> Allocation:
    """The choice that gives the highest share of the weight that is kept.

    One part is always kept, and none is dropped if that would lower the share.

    A share is a ratio, which no search by parts can maximise at once. But for a given share, the
    choice that beats it by most can be found, and repeating that reaches the best in a few rounds
    (Dinkelbach's method).
    """
    weighted = [part for part in parts if part.weight]
    drops = max(0, min(drops, sum(part.droppable for part in weighted), len(weighted) - 1))
    share = 0.0
    while True:
        best = _beat(share, parts, late_days, drops)
        better = best.earned / best.out_of if best.out_of else 0
        if not drops or better <= share + 1e-12:
            return best
        share = better


def _beat(share: float, parts: Sequence[Part], late_days: int, drops: int) -> Allocation:
    # The best choices for the parts so far, by the days that they spend and the parts they drop.
    best: dict[tuple[int, int], tuple[_Merit, list[tuple[int, bool]]]] = {
        (0, 0): (_Merit(0, 0, 0, 0), [])
    }
    for part in parts:
        before, best = best, {}
        ways = [False, True] if part.droppable and part.weight else [False]
        for (spent, dropped), (merit, choices) in before.items():
            for days, fraction in part.fractions.items():
                for drop in ways:
                    state = spent + days, dropped + drop
                    if state[0] > late_days or state[1] > drops:
                        continue
                    gain = 0 if drop else part.weight * (fraction - share)
                    new = _Merit(merit.gain + gain, merit.fractions + fraction, state[1], -state[0])
                    if state not in best or _rounded(new) > _rounded(best[state][0]):
                        best[state] = new, [*choices, (days, drop)]
    _, choices = max(best.values(), key=lambda found: _rounded(found[0]))
    chosen = list(zip(parts, choices, strict=True))
    kept = [(part, days) for part, (days, drop) in chosen if not drop]
    return Allocation(
        {part.name: days for part, (days, _) in chosen},
        frozenset(part.name for part, (_, drop) in chosen if drop),
        sum(part.weight * part.fractions[days] for part, days in kept),
        sum(part.weight for part, _ in kept),
    )


def _rounded(merit: _Merit) -> _Merit:
    """So that rounding error breaks no tie."""
    return merit._replace(gain=round(merit.gain, 9), fractions=round(merit.fractions, 9))
