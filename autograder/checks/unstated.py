"""What a question's author must state, because the key alone cannot tell what was meant."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.checks.selfcheck.kinds import Kind, Random
from autograder.checks.selfcheck.questions.calls import Case, Outcome, outcome_of
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.values.arguments import Call
from autograder.checks.selfcheck.values.labelled import rows_in
from autograder.checks.selfcheck.values.plain import Value
from autograder.checks.specification import Check
from autograder.checks.tables import orders_its_ties, tables_in
from autograder.checks.ties import tie_test


def unstated_choices(check: Check, expectations: Expectations) -> Iterator[str]:
    """Each way in which a right answer could differ from the key's, with what to state about it."""
    if check.goal or isinstance(expectations.kind, Random):
        return
    if check.cases and not check.same_draws and _depends_on_draws(check, expectations):
        yield (
            "the key's result depends on how it draws, so a right answer that draws in another way "
            "would fail. Give `kind=Random()`. If the prompt says just how to draw, give "
            "`same_draws=True`."
        )
    elif check.measure or expectations.kind.parts:
        return
    elif not check.cases and check.ordered is None:
        # A value has no input, so nothing shows whether the key sorted it or found it so.
        if any(rows_in(table) > 1 for table in tables_in(expectations.cases[0].expected)):
            yield "say whether the order of the table's rows counts: `ordered=True` or `False`."
    elif not check.same_ties and _has_deciding_ties(check, expectations):
        yield (
            "a tie decides the key's result. If ties may go either way, give "
            "`same_ties=False`, and keep them out of `examples` and `fixed`. If the prompt "
            "says which wins, such as the first, give `same_ties=True`."
        )


def _has_deciding_ties(check: Check, expectations: Expectations) -> bool:
    cases = expectations.cases
    if check.same_ties is None and check.ordered is not False:
        inputs = [case.input.arguments().all() for case in cases]
        for tables in zip(*(tables_in(case.expected) for case in cases), strict=False):
            if orders_its_ties(tables, inputs):
                return True
    return type(expectations.kind) is Kind and any(map(tie_test(check.reference, cases), cases))


def _depends_on_draws(check: Check, expectations: Expectations) -> bool:
    """Whether the key gives another result when its generators give other numbers."""

    def read_with_other_draws(key: Any, arguments: Call) -> Value:
        arguments = arguments.changed(_another_generator)
        with _other_seeds():
            return expectations.kind.read_model(key, arguments)

    def changes(case: Case) -> bool:
        other = outcome_of(read_with_other_draws, check.reference, case.input)
        return not other.error and not expectations.alike(case, other, Outcome(case.expected))

    return any(map(changes, expectations.cases))


def _another_generator(argument: Any) -> Any:
    if isinstance(argument, np.random.Generator | np.random.RandomState):
        argument = copy.deepcopy(argument)
        argument.random(1001)
    return argument


@contextlib.contextmanager
def _other_seeds() -> Iterator[None]:
    """For a while, a whole-number seed starts another of NumPy's streams than it should."""
    from unittest import mock  # slow to import

    def other(seed: Any) -> Any:
        return int(seed) ^ 0xFFFF if isinstance(seed, int | np.integer) else seed

    class RandomState(np.random.RandomState):
        def __init__(self, seed: Any = None) -> None:
            super().__init__(other(seed))

    default_rng, set_seed = np.random.default_rng, np.random.seed
    with mock.patch.multiple(
        np.random,
        default_rng=lambda seed=None: default_rng(other(seed)),
        seed=lambda seed=None: set_seed(other(seed)),
        RandomState=RandomState,
    ):
        yield
