"""Simple relations between wrong numbers and the right ones, such as a sign or a square."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..kinds import Variable
from ..kinds.function import SLIP_CREDIT
from ..questions.calls import Case, Outcome
from ..questions.expectations import Expectations, Trial, public_first
from ..values.comparing import close, numbers
from ..values.plain import Array, Value
from .slips import Slip, unless_by_chance

_LAST_DIGITS = 1e-7
_TWO_DIGITS = 0.05  # the `rtol` of a number that was worked by hand, however loose the question's


@dataclass(frozen=True)
class Relation:
    """`gives` takes the right numbers and the number of data, and gives the wrong numbers."""

    name: str
    text: str
    gives: Callable[[Array, int], Array]
    by_hand: bool = False  # the numbers may have been rounded, as far as the question allows

    def holds(self, pair: tuple[Array, Array], case: Case) -> bool:
        """Whether it holds of the actual and the right numbers of a case."""
        actual, right = pair
        with np.errstate(all="ignore"):
            related = self.gives(right, case.size)
        if close(actual, related, _LAST_DIGITS, min(case.atol, 1e-12)):
            return True
        is_near = self.by_hand and close(actual, related, _TWO_DIGITS, 0)
        return is_near and close(actual, related, case.rtol, case.atol)


def _negated(right: Array, count: int) -> Array:
    return -right


_FIXED = (
    Relation("wrong sign", "The sign is wrong.", _negated),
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
    """The relation that holds of the whole result, if any."""
    relation = relation_in(expectations, tried, None)
    if relation is None:
        return

    def undo(case: Case, got: Outcome) -> Value:
        pair = numbers(got.value, case.expected)
        return case.expected if pair and relation.holds(pair, case) else None

    slip, right = Slip(relation.name, relation.text, SLIP_CREDIT, undo), tried[0][0].expected
    if relation.gives is _negated:  # It leaves all the digits right, so one number shows it.
        yield unless_by_chance(slip, expectations, right, enough=1)
    else:
        yield unless_by_chance(slip, expectations, right)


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
    if expectations.measure:
        return None
    pairs = []
    for trial in public_first(tried):
        if (pair := pair_of(expectations, trial, part)) is None:
            return None
        pairs.append((pair, trial[0]))
    right = np.concatenate([pair[1] for pair, _ in pairs])
    if all(close(*pair, max(case.rtol, _LAST_DIGITS), case.atol) for pair, case in pairs):
        return None
    telling = right[np.isfinite(right) & (right != 0)]
    fitted = next(filter(None, (_fitted(pair, case) for pair, case in pairs)), [])
    candidates: list[Relation] = []
    if isinstance(expectations.kind, Variable):
        actual = pairs[0][0][0]
        if len(telling) and actual.any() and np.isfinite(actual).all():
            # Any two numbers differ by some factor, so one pair shows none.
            related = [*_FIXED, *fitted] if len(telling) > 1 else _FIXED
            candidates = [replace(relation, by_hand=True) for relation in related]
    elif len(np.unique(telling)) > 1:
        candidates = [*_FIXED, *fitted]
    for relation in candidates:
        if all(relation.holds(pair, case) for pair, case in pairs):
            return relation
    return None


def _fitted(pair: tuple[Array, Array], case: Case) -> list[Relation]:
    """The relations whose size is taken from the largest usable number of a case."""
    actual, right = pair
    usable = np.flatnonzero(np.isfinite(actual) & np.isfinite(right) & (right != 0))
    if not len(usable):
        return []
    largest = usable[np.abs(right[usable]).argmax()]
    a, e = float(actual[largest]), float(right[largest])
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
