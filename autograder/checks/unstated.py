"""What a question's author must state, because the key alone cannot tell what was meant."""

import contextlib
import copy
import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from autograder.checks.equal_numbers import would_share_a_rank
from autograder.checks.selfcheck.kinds import Kind, Plot, Random
from autograder.checks.selfcheck.questions.calls import Case, Outcome, outcome_of
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.values.arguments import Call
from autograder.checks.selfcheck.values.plain import Value
from autograder.checks.specification import Check
from autograder.checks.tables import has_its_own_order, has_tied_rows, tables_in
from autograder.checks.ties import tie_test


def unstated_choices(check: Check, expectations: Expectations) -> Iterator[str]:
    """Each way in which a right answer could differ from the key's, with what to state about it."""
    kind = expectations.kind
    if check.goal or isinstance(kind, Random):
        return
    may_draw = check.cases and not check.same_draws
    if may_draw and _changes_under(_other_seeds, _another_generator, check, expectations):
        remedy = "Give `kind=Random()`" if type(kind) is Kind else "Pass it the drawn numbers"
        yield (
            "the key's result depends on how it draws, so a right answer that draws in another way "
            f"would fail. {remedy}. If the prompt says just how to draw, give `same_draws=True`."
        )
    elif not check.measure:
        if check.ordered is None and (items := _items_with_an_order(expectations)):
            yield f"say whether the order of the {items} counts: `ordered=True` or `False`."
        yield from _tie_faults(check, expectations)


def _items_with_an_order(expectations: Expectations) -> str:
    """What the key's result puts in an order that a right answer might not have, if anything."""
    kind, cases = expectations.kind, expectations.cases
    if isinstance(kind, Plot):
        has_bars = any(kind.has_bars_to_order(case.expected) for case in cases)
        return "bars" if has_bars and not kind.ordered else ""
    return "table's rows" if _holds_for_a_table(has_its_own_order, cases) else ""


def _holds_for_a_table(test: Callable[..., bool], cases: Sequence[Case]) -> bool:
    """Whether `test(results, inputs)` is true of the result, or of a table that it holds."""
    inputs = [case.input.arguments().all() for case in cases]
    places = zip(*(tables_in(case.expected) for case in cases), strict=False)
    return any(test(tables, inputs) for tables in places)


def _tie_faults(check: Check, expectations: Expectations) -> Iterator[str]:
    kind, cases = expectations.kind, expectations.cases
    has_rows_to_swap = bool(check.ordered) and _holds_for_a_table(has_tied_rows, cases)
    tied = next(filter(tie_test(check.reference, kind, cases), cases), None)
    if check.same_ties is False:
        if tied:
            label = expectations.groups[tied.group].label
            where = f"the example {tied.input.text!r}" if tied.input.text else f"one of {label}"
            yield (
                f"a tie decides the key's result for {where}. With `same_ties=False`, keep ties "
                "out of `examples` and `fixed`."
            )
    elif check.same_ties is None:
        ranks = type(kind) is Kind and any(would_share_a_rank(check.reference, c) for c in cases)
        if tied or has_rows_to_swap or ranks:
            yield (
                "a tie can decide the key's result. If ties may go either way, give "
                "`same_ties=False`, and keep them out of `examples` and `fixed`. If the prompt "
                "says which wins, such as the first, give `same_ties=True`."
            )
    elif check.cases and _changes_under(_stable_sorts, _stably_sorted, check, expectations):
        yield (
            "the key's sort leaves ties in an order that no prompt could state. "
            'Sort with `kind="stable"`, or give `same_ties=False`.'
        )
    elif not tied and not has_rows_to_swap:
        yield (
            "no tie was found to decide the key's result. Give inputs with a tie and inputs "
            "without one, or leave out `same_ties=True`."
        )


def _changes_under(
    setting: Callable[[], contextlib.AbstractContextManager[None]],
    change: Callable[[Any], Any],
    check: Check,
    expectations: Expectations,
) -> bool:
    """Whether the key gives another result within `setting`, with its arguments changed."""

    def read(key: Any, arguments: Call) -> Value:
        arguments = arguments.changed(change)
        with setting():
            return expectations.kind.read_model(key, arguments)

    def changes(case: Case) -> bool:
        other = outcome_of(read, check.reference, case.input)
        return not other.error and not expectations.alike(case, other, Outcome(case.expected))

    return any(map(changes, expectations.cases))


class _StablySorted(np.ndarray):
    """An array whose method `argsort` is stable, as is that of any array worked out from it."""

    def argsort(self, axis: Any = -1, *_: Any, **__: Any) -> Any:
        return np.asarray(self).argsort(axis, kind="stable")


def _stably_sorted(argument: Any) -> Any:
    return argument.view(_StablySorted) if type(argument) is np.ndarray else argument


@contextlib.contextmanager
def _stable_sorts() -> Iterator[None]:
    """For a while, NumPy's and pandas' sorts are stable unless they are given a `kind`."""
    from unittest import mock  # slow to import

    with contextlib.ExitStack() as patches:
        stable = functools.partial(np.argsort, kind="stable")
        patches.enter_context(mock.patch.object(np, "argsort", stable))
        if pandas := sys.modules.get("pandas"):
            for table in (pandas.Series, pandas.DataFrame):
                method = functools.partialmethod(table.sort_values, kind="stable")
                patches.enter_context(mock.patch.object(table, "sort_values", method))
        yield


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
