"""What the results of the known mistakes tell about the terms and factors of a formula."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from ..questions.calls import Outcome
from ..questions.expectations import Case, Trial
from ..values.comparing import close_numbers, numbers, refilled
from ..values.plain import Array, Value

Formula = Callable[[Array, Array, Array, int], Array]
"""Takes the actual numbers, the right ones, those of a mistake, and n."""

# How a mistake changes the result: by a factor of one of three sorts, or else in one term.
SIGN, CONSTANT, COUNT, TERM = "sign", "constant", "count", ""


def undoing(formula: Formula, mistake: int | None = None) -> Callable[[Case, Outcome], Value]:
    """A function that applies `formula` to an outcome, and keeps its form."""

    def undo(case: Case, got: Outcome) -> Value:
        given = numbers(got.value, case.expected)
        mistaken = given
        if mistake is not None:
            mistaken = numbers(case.mistaken[mistake].value, case.expected)
        if given is None or mistaken is None:
            return None
        undone = formula(given[0], given[1], mistaken[0], case.size)
        return refilled(case.expected, np.where(np.isfinite(undone), undone, given[0]))

    return undo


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

        The sign of it is a third mistake whose effect is a blend of theirs.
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
