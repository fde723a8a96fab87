"""Who has been handed which answers, so that no two markers are given the same one.

Nothing here is stored. Each open page says again every few seconds what it holds, so the leases
come back after a restart, and lapse when a laptop is closed.
"""

import itertools
import math
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Annotated

import msgspec

from autograder.marking.board import Pile

LEASE_SECONDS = 180  # A browser wakes a page in the background only once a minute.
OWN_SECONDS = 20  # after which a marker's silent page gives way to another of their own


class Wish(msgspec.Struct, frozen=True):
    """What one open page holds of a pile, and how many more units it would like."""

    page: str
    pile: str
    holding: list[str] = []
    passed: list[str] = []  # looked at and left unmarked: others may have them
    more: Annotated[int, msgspec.Meta(ge=0, le=10)] = 0
    beyond_share: bool = False
    rubric_version: int = -1


@dataclass(frozen=True)
class _Lease:
    marker: str
    pile: str
    units: list[str]
    renewed: float


@dataclass(frozen=True)
class Dealt:
    units: list[str]  # newly handed out
    lost: list[str]  # held, but meanwhile marked or handed to someone else
    with_others: int
    share_is_done: bool


class Leases:
    def __init__(self) -> None:
        self._by_page: dict[str, _Lease] = {}

    def deal(self, marker: str, wish: Wish, pile: Pile, sharers: Sequence[str]) -> Dealt:
        """Renew what a page holds, free the rest of its units, and hand it more."""
        now, others = time.monotonic(), []
        for page, lease in self._live(wish.pile).items():
            gives_way = lease.marker == marker and now - lease.renewed > OWN_SECONDS
            if page != wish.page and not gives_way:
                others.append(lease)
        taken = {unit for lease in others for unit in lease.units if unit in pile.open}
        kept = [unit for unit in wish.holding if unit in pile.open and unit not in taken]
        more = wish.more
        if sharers and not wish.beyond_share:
            more = min(more, max(0, _left_of_share(marker, pile, sharers) - len(kept)))
        unwanted = taken.union(kept, wish.passed)
        free = (unit for unit in pile.open if unit not in unwanted)
        new = list(itertools.islice(free, more))
        self._by_page[wish.page] = _Lease(marker, wish.pile, kept + new, now)
        lost = [unit for unit in wish.holding if unit not in kept]
        return Dealt(new, lost, len(taken), more < wish.more and next(free, None) is not None)

    def free(self, markers: Collection[str]) -> None:
        """Take back all that these markers' pages hold."""
        leases = self._by_page.items()
        self._by_page = {page: lease for page, lease in leases if lease.marker not in markers}

    def markers_at(self, pile: str) -> list[str]:
        """Who is marking a pile now."""
        return sorted({lease.marker for lease in self._live(pile).values() if lease.units})

    def _live(self, pile: str) -> dict[str, _Lease]:
        oldest, leases = time.monotonic() - LEASE_SECONDS, self._by_page.items()
        self._by_page = {page: lease for page, lease in leases if lease.renewed > oldest}
        return {page: lease for page, lease in self._by_page.items() if lease.pile == pile}


def _left_of_share(marker: str, pile: Pile, sharers: Sequence[str]) -> int:
    """A share is a number of units and no list of them, so late work never upsets it."""
    if marker not in sharers:
        return 0
    work = len(pile.open) + sum(pile.tallies[name].count for name in sharers)
    return math.ceil(work / len(sharers)) - pile.tallies[marker].count
