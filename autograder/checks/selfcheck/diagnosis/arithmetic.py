"""Slips in a formula's terms and factors, which the results of the known mistakes reveal."""

import functools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..kinds.function import SLIP_CREDIT
from ..questions.calls import Case, Outcome
from ..questions.expectations import Expectations, Trial
from ..values.comparing import close_numbers, numbers, refilled
from ..values.plain import Array, Value
from .slips import Slip

Formula = Callable[[Array, Array, Array, int], Array]
"""From the actual numbers, the right ones, those of a mistake and n, to those without the slip."""

# How a mistake changes the result: by a factor of one of three sorts, or else in one term.
SIGN, CONSTANT, COUNT, TERM = "sign", "constant", "count", ""


class Numbers:
    """The numbers of a group of cases in one row each: the answer's, the right ones, and so on."""

    def __init__(self, tried: Sequence[Trial]) -> None:
        self._cases = [case for case, _ in tried]
        self.right = self._row([case.expected for case in self._cases])
        self.actual = self._row([got.value for _, got in tried])
        self.mistaken = functools.cache(self._mistaken)

    def _mistaken(self, number: int) -> Array | None:
        return self._row([case.mistaken[number].value for case in self._cases])

    def _row(self, values: Sequence[Value]) -> Array | None:
        rows = []
        for case, value in zip(self._cases, values, strict=True):
            if (pair := numbers(value, case.expected)) is None:
                return None
            rows.append(pair[0])
        return np.concatenate(rows)

    @functools.cached_property
    def sizes(self) -> Array:
        """The n of each number's case."""
        pairs = (numbers(case.expected, case.expected) for case in self._cases)
        counts = [len(pair[0]) if pair else 0 for pair in pairs]
        return np.repeat([float(case.size) for case in self._cases], counts)

    def factor_between(self, one: Array, other: Array) -> str:
        """The sort of factor by which two rows differ throughout, if it is a simple one."""
        usable = np.isfinite(one) & np.isfinite(other) & ((one != 0) | (other != 0))
        n = self.sizes[usable]
        with np.errstate(all="ignore"):
            ratio = one[usable] / other[usable]
            factors = [(SIGN, -np.ones(1)), (CONSTANT, ratio[:1])]
            factors += [(COUNT, each) for each in (n, 1 / n, n / (n - 1), (n - 1) / n)]
        fitting = (sort for sort, each in factors if close_numbers(ratio, each, 1e-6, 0).all())
        return next(fitting, TERM)

    def scaling(self, mistake: int) -> str | None:
        """How a mistake scales the whole result. `TERM` if it does not, None for another shape."""
        row = self.mistaken(mistake)
        return None if row is None or self.right is None else self.factor_between(row, self.right)

    def is_one_term_off(self, mistakes: Sequence[int]) -> bool:
        """Whether one term or one factor accounts for the answer, so that two are not needed."""
        if self.actual is None or self.right is None:
            return False
        with np.errstate(all="ignore"):
            return any(
                self.factor_between(self.actual, row)
                or self.factor_between(self.actual - self.right, row - self.right)
                for row in map(self.mistaken, mistakes)
                if row is not None
            )

    def alter_one_term(self, pair: Sequence[int], mistakes: Sequence[int]) -> bool:
        """Whether two mistakes touch the same term, so that their effects need not add up.

        They do if a third mistake's effect is a weighted sum of theirs.
        """
        if self.right is None or len(pair) != 2 or any(self.scaling(n) != TERM for n in pair):
            return False
        effects = {}
        for number in mistakes:
            if (row := self.mistaken(number)) is not None:
                with np.errstate(all="ignore"):
                    effects[number] = row - self.right
        basis = np.column_stack([effects.pop(number) for number in pair])
        is_touched = np.abs(basis) > 1e-9
        if not np.isfinite(basis).all() or not is_touched.all(axis=1).any():
            return False
        for effect in (each for each in effects.values() if np.isfinite(each).all()):
            weights = np.linalg.lstsq(basis, effect, rcond=None)[0]
            is_blend = close_numbers(basis @ weights, effect, 1e-6, 1e-9).all()
            if is_blend and (np.abs(weights) > 1e-6).all():
                return True
        return False


def miscounts(tried: Sequence[Trial], rows: Numbers, mistakes: Sequence[int]) -> Iterator[Slip]:
    """A factor of n, in the whole result or in a term that a known mistake leaves out."""
    sizes = {case.size for case, _ in tried}
    if len(sizes) < 2 or 0 in sizes:
        return  # With only one n, a factor of n cannot be told from a constant.

    def slip(name: str, text: str, formula: Formula, mistake: int | None = None) -> Slip:
        return Slip(name, text, SLIP_CREDIT, functools.partial(_undo, formula, mistake), exact=True)

    text = "It is n times too large, for n data. Is there a sum where a mean should be?"
    yield slip("n times too large", text, lambda actual, right, mistaken, n: actual / n)
    text = "It is n times too small, for n data. Is there a mean where a sum should be?"
    yield slip("n times too small", text, lambda actual, right, mistaken, n: actual * n)
    too_often = (
        "One term counts n times too often, for n data. A single number that is added to an "
        "array inside a sum is added for every element."
    )
    once = "One term counts once, and should count n times: once for each of the data."
    for number in mistakes:
        if rows.scaling(number) == TERM:
            yield slip("a term counts n times", too_often, _less_repeats, number)
            yield slip("a term counts once", once, _with_repeats, number)


def pairs(
    expectations: Expectations, rows: Numbers, mistakes: Sequence[int]
) -> Iterator[tuple[Slip, list[int]]]:
    """Each known mistake as a slip, with the mistakes that could be made beside it.

    A factor of the whole result goes with any other sort of mistake, and two terms go together.
    Any other product or sum is more likely to be a third mistake that nobody has listed.
    """
    scalings = {number: rows.scaling(number) for number in mistakes}
    terms = [number for number in mistakes if scalings[number] == TERM]
    may_add = len(terms) > 1 and not rows.is_one_term_off(mistakes)
    for number, scaling in scalings.items():
        if scaling:
            undo = functools.partial(_undo, _without_factor, number)
            partners = [other for other in mistakes if scalings[other] not in (scaling, None, TERM)]
            if scaling != COUNT:  # An altered term may hold an n of its own.
                partners += terms
        elif number in terms and may_add:
            undo = functools.partial(_undo, _without_altered_term, number)
            partners = [other for other in terms if other > number]
        else:
            continue
        mistake = expectations.mistakes[number]
        text = f"Its results are those of two mistakes together. {mistake.text}"
        yield Slip(mistake.name, text, mistake.credit, undo, mistake.section, exact=True), partners


def _undo(formula: Formula, mistake: int | None, case: Case, got: Outcome) -> Value:
    given = mistaken = numbers(got.value, case.expected)
    if mistake is not None:
        mistaken = numbers(case.mistaken[mistake].value, case.expected)
    if given is None or mistaken is None:
        return None
    actual, right = given
    undone = formula(actual, right, mistaken[0], case.size)
    return refilled(case.expected, np.where(np.isfinite(undone), undone, actual))


def _less_repeats(actual: Array, right: Array, without_term: Array, n: int) -> Array:
    return actual - (n - 1) * (right - without_term)


def _with_repeats(actual: Array, right: Array, without_term: Array, n: int) -> Array:
    return actual + (right - without_term) * (n - 1) / n


def _without_factor(actual: Array, right: Array, mistaken: Array, n: int) -> Array:
    return np.where(mistaken == right, actual, actual * right / mistaken)


def _without_altered_term(actual: Array, right: Array, mistaken: Array, n: int) -> Array:
    return actual - mistaken + right
