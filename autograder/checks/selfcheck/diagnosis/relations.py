"""Simple relations between wrong numbers and the right ones, such as a sign or a square."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..kinds.function import SLIP_CREDIT
from ..questions.calls import Case, Outcome
from ..questions.expectations import Expectations, Trial, public_first
from ..values.comparing import close, numbers
from ..values.plain import Array, Value
from .slips import Slip, with_part_right


@dataclass(frozen=True)
class Relation:
    """`gives` takes the right numbers and the number of data, and gives the wrong numbers."""

    name: str
    text: str
    gives: Callable[[Array, int], Array]

    def holds(self, pair: tuple[Array, Array], case: Case) -> bool:
        """Whether it holds, to the last digits, of the actual and the right numbers of a case."""
        with np.errstate(all="ignore"):
            return close(pair[0], self.gives(pair[1], case.size), 1e-7, min(case.atol, 1e-12))


_FIXED = (
    Relation("wrong sign", "The sign is wrong.", lambda e, n: -e),
    Relation("square root", "It is the square root of the right value.", lambda e, n: np.sqrt(e)),
    Relation("squared", "It is the square of the right value.", lambda e, n: e**2),
    Relation("upside down", "It is the reciprocal of the right value.", lambda e, n: 1 / e),
    Relation("complement", "It is one minus the right value.", lambda e, n: 1 - e),
    Relation(
        "log missing",
        "It is the exponential of the right value: a log is missing.",
        lambda e, n: np.exp(e),
    ),
    Relation("log left", "It is the log of the right value.", lambda e, n: np.log(e)),
    Relation("sign dropped", "It is never negative, where it should be.", lambda e, n: np.abs(e)),
)


def relations(expectations: Expectations, tried: Sequence[Trial]) -> Iterator[Slip]:
    """A relation that holds of the whole result, or of one part, which alone then loses."""

    def undo(relation: Relation, part: int | None, case: Case, got: Outcome) -> Value:
        pair = pair_of(expectations, (case, got), part)
        if pair is None or not relation.holds(pair, case):
            return None
        return case.expected if part is None else with_part_right(expectations, part, case, got)

    if whole := relation_in(expectations, tried, None):
        yield Slip(whole.name, whole.text, SLIP_CREDIT, functools.partial(undo, whole, None))
    for part, name in enumerate(expectations.parts):
        if found := relation_in(expectations, tried, part):
            credit = 1 - (1 - SLIP_CREDIT) / len(expectations.parts)
            text = f"The {name} is wrong. {found.text}"
            in_part = functools.partial(undo, found, part)
            yield Slip(f"{found.name} in the {name}", text, credit, in_part)


def pair_of(
    expectations: Expectations, trial: Trial, part: int | None
) -> tuple[Array, Array] | None:
    """The actual and the right numbers of one part, or of all, if they have the same form."""
    case, got = trial
    actual, right = (expectations.measured(value, case) for value in (got.value, case.expected))
    if part is None:
        return numbers(actual, right)
    return numbers(expectations.split(actual, right)[part], expectations.split(right, right)[part])


def relation_in(
    expectations: Expectations, tried: Sequence[Trial], part: int | None
) -> Relation | None:
    """A relation that holds on every tried case, if there is one."""
    if expectations.measure or expectations.sealed:
        return None
    pairs = []
    for trial in public_first(tried):
        if (pair := pair_of(expectations, trial, part)) is None:
            return None
        pairs.append((pair, trial[0]))
    right = np.concatenate([pair[1] for pair, _ in pairs])
    # Any two numbers are related somehow, so a pattern needs different values to rest on.
    if len(np.unique(right[np.isfinite(right) & (right != 0)])) < 2:
        return None
    if all(close(*pair, case.rtol, case.atol) for pair, case in pairs):
        return None
    fitted: list[Relation] = []
    for pair, case in pairs:
        fitted = fitted or _fitted(pair, case)
    for relation in (*_FIXED, *fitted):
        if all(relation.holds(pair, case) for pair, case in pairs):
            return relation
    return None


def _fitted(pair: tuple[Array, Array], case: Case) -> list[Relation]:
    """The relations whose size is taken from the first usable number of a case."""
    actual, right = pair
    usable = np.flatnonzero(np.isfinite(actual) & np.isfinite(right) & (right != 0))
    if not len(usable):
        return []
    a, e = float(actual[usable[0]]), float(right[usable[0]])
    factor, shift = a / e, a - e
    each = shift / (case.size or 1)

    def off_by(what: str, size: str) -> str:
        # The size of the error on a hidden input would tell of that input.
        return f"It is off by a {what} of {size}" if case.input.text else f"It is off by a {what}"

    by_factor = f"{off_by('constant factor', f'{factor:.4g}')}."
    by_shift = f"{off_by('constant shift', f'{shift:+.4g}')}."
    by_each = f"{off_by('constant', f'{each:+.4g}')} for each of the data."
    relations = [
        Relation("constant factor", by_factor, lambda e, n: e * factor),
        Relation("constant shift", by_shift, lambda e, n: e + shift),
        Relation("a constant for each datum", by_each, lambda e, n: e + n * each),
    ]
    return relations if factor else relations[1:]
