from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.marking import leases
from autograder.marking.board import Entry, Pile
from autograder.marking.leases import Leases, Wish
from autograder.marking.overview import marker_means

ENTRIES = st.builds(
    Entry,
    st.sampled_from("abc"),
    st.booleans(),
    st.booleans(),
    st.sampled_from([0, 0.5, 2]),
    st.sampled_from(["", "ana", "ben"]),
    st.frozensets(st.integers(1, 3)),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("uvwxyz"), st.none() | ENTRIES), max_size=30))
def test_the_running_counts_equal_a_recount(changes):
    pile = Pile()
    for student, entry in changes:
        pile.put(student, entry)
    entries = [entry for entry in dict(changes).values() if entry]
    assert set(pile.open) == {entry.unit for entry in entries if entry.is_open}
    assert all(pile.entries[pile.first_of(unit)].is_open for unit in pile.open)
    assert pile.waiting == sum(entry.waits for entry in entries)
    assert +pile.applied == Counter(item for entry in entries for item in entry.items)
    shown = [pile.entries[pile.first_of(unit)] for unit in pile.members]
    assert pile.tallies["ana"].total == sum(e.score for e in shown if e.marker == "ana")


def test_a_lease_lapses(monkeypatch):
    pile, held = Pile(), Leases()
    pile.put("ada", Entry("unit", True, True))
    monkeypatch.setattr(leases, "LEASE_SECONDS", -1)
    for page in ("closed laptop", "another"):
        assert held.deal("ana", Wish(page, "q", more=1), pile, []).units == ["unit"]


def test_a_marker_whose_browser_quit_gets_their_answers_back_before_others_do(monkeypatch):
    pile, held = Pile(), Leases()
    pile.put("ada", Entry("unit", True, True))

    def dealt(marker, page):
        return held.deal(marker, Wish(page, "q", more=1), pile, []).units

    assert (dealt("ana", "crashed"), dealt("ana", "new")) == (["unit"], [])
    monkeypatch.setattr(leases, "OWN_SECONDS", -1)
    assert (dealt("ben", "his"), dealt("ana", "new")) == ([], ["unit"])


@pytest.mark.parametrize(("lower_by", "leanings"), [(0.1, ["", ""]), (1, ["kinder", "harsher"])])
def test_a_harsh_marker_is_named_and_an_unlucky_one_is_not(lower_by, leanings):
    pile = Pile()
    for n in range(40):
        marker, score = ("ana", 1 + n % 3 / 2) if n % 2 else ("ben", 1 + n % 3 / 2 - lower_by)
        pile.put(str(n), Entry(str(n), False, False, score, marker))
    assert [mean["leaning"] for mean in marker_means(pile)] == leanings
