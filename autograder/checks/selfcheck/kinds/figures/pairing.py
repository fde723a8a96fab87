"""Which drawn panel answers each panel of the reference. More may be drawn, in any order."""

import pickle
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from ...values.plain import Value
from .matching import Reference, in_order_of, numbered_as
from .panel import Panel, Trace, panels_in


@dataclass(frozen=True, eq=False)
class Pair:
    """A panel of the reference, and a drawn one."""

    reference: Reference
    drawn: Panel
    is_shared: bool = False  # the drawn panel answers another too, since there are too few

    @cached_property
    def shown(self) -> dict[Trace, list[Trace]]:
        """For each wanted trace, the drawn ones that show it."""
        reference, drawn = self.reference, self.drawn.traces
        return {trace: reference.shown_by(trace, drawn) for trace in reference.traces}

    @property
    def missing(self) -> list[Trace]:
        """The wanted traces that are not shown."""
        return [trace for trace, found in self.shown.items() if not found]

    @property
    def spare(self) -> list[Trace]:
        """The drawn traces that show none of the wanted ones. Only these may hold a slip."""
        used = {trace for found in self.shown.values() for trace in found}
        return [trace for trace in self.drawn.traces if trace not in used]


def compared(reference: Reference, drawn: Panel) -> Pair:
    """What one drawn panel shows of one of the reference."""
    pair = Pair(reference, in_order_of(reference.panel, drawn))
    if numbered := numbered_as(reference.panel, drawn):
        return min(pair, Pair(reference, numbered), key=lambda each: len(each.missing))
    return pair


def paired(drawn: Value, wanted: Value, rtol: float, atol: float) -> list[Pair]:
    """One pair for each wanted panel, with those that fit best chosen first."""
    # Each part and each hint asks about the same two figures. As bytes they can key a cache.
    return _paired(pickle.dumps(drawn), pickle.dumps(wanted), rtol, atol)


@lru_cache(maxsize=16)
def _paired(drawn_bytes: bytes, wanted_bytes: bytes, rtol: float, atol: float) -> list[Pair]:
    drawn, wanted = panels_in(pickle.loads(drawn_bytes)), panels_in(pickle.loads(wanted_bytes))
    options = {}
    for ours, panel in enumerate(wanted):
        reference = Reference(panel, rtol, atol)
        for theirs, candidate in enumerate(drawn):
            options[ours, theirs] = compared(reference, candidate)
    if len(options) == 1:  # For speed: there is nothing to choose.
        return list(options.values())
    ranked = sorted(options, key=lambda key: (*_misfit(options[key]), abs(key[0] - key[1])))
    pairs: dict[int, Pair] = {}
    taken = set()
    for ours, theirs in ranked:
        if ours not in pairs and theirs not in taken:
            pairs[ours] = options[ours, theirs]
            taken.add(theirs)
    for ours, theirs in ranked:
        if ours not in pairs:
            pairs[ours] = replace(options[ours, theirs], is_shared=True)
    return [pairs[ours] for ours in sorted(pairs)]


def _misfit(pair: Pair) -> tuple[float, ...]:
    ours, theirs = pair.reference.panel, pair.drawn
    scales = (ours.x.scale != theirs.x.scale) + (ours.y.scale != theirs.y.scale)
    unlabelled = [theirs.x.label, theirs.y.label, theirs.legend].count("")
    missing = len(pair.missing) / max(1, len(pair.shown))
    return missing, scales, -len(pair.shown), unlabelled, len(pair.spare)
