"""What a question's author must state, because the key alone cannot tell what was meant."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from autograder.checks.equal_numbers import would_share_a_rank
from autograder.checks.other_ways import OTHER_SIGNS, STABLE_SORTS, OtherWay, other_draws
from autograder.checks.selfcheck.kinds import Kind, Plot, Random
from autograder.checks.selfcheck.questions.calls import Case, Outcome, outcome_of
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.values.arguments import Call
from autograder.checks.selfcheck.values.plain import Value
from autograder.checks.specification import Check
from autograder.checks.tables import has_its_own_order, has_tied_rows, tables_in
from autograder.checks.ties import tie_test

Rework = Callable[[OtherWay], Any]
"""Gives the key's value, if its answer cells are worked in another way."""

_OTHER_DRAWS = 20  # A tolerance that fails one right value in five is nearly always found.


def unstated_choices(check: Check, expectations: Expectations, rework: Rework) -> Iterator[str]:
    """Each way in which a right answer could differ from the key's, with what to state about it."""
    kind = expectations.kind
    if check.goal or isinstance(kind, Random):
        return
    if not check.same_draws and _depends_on_draws(check, expectations, rework):
        remedy = "Give `kind=Random()`" if type(kind) is Kind else "Pass it the drawn numbers"
        if not check.cases:
            remedy = "Loosen `atol` until any fair draw passes"
        yield (
            "the key's result depends on how it draws, so a right answer that draws in another way "
            f"would fail. {remedy}. If the prompt says just how to draw, give `same_draws=True`."
        )
    elif _changes_under(OTHER_SIGNS, check, expectations, rework):
        yield (
            "the key's result depends on the sign of an eigenvector or a singular vector, which "
            'differs between right answers. Give `either_sign="columns"` or `"rows"`, or fix the '
            "sign by a rule in the prompt and in the key."
        )
    elif not check.measure:
        if check.ordered is None and (items := _items_with_an_order(expectations)):
            yield f"say whether the order of the {items} counts: `ordered=True` or `False`."
        yield from _tie_faults(check, expectations, rework)


def _depends_on_draws(check: Check, expectations: Expectations, rework: Rework) -> bool:
    """A result that moves at all may be within the tolerance by luck, so it is drawn many times."""
    exact = [replace(case, rtol=1e-12, atol=0) for case in expectations.cases]
    if not _changes_under(other_draws(1), check, replace(expectations, cases=exact), rework):
        return False
    ways = map(other_draws, range(1, _OTHER_DRAWS + 1))
    return any(_changes_under(way, check, expectations, rework) for way in ways)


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


def _tie_faults(check: Check, expectations: Expectations, rework: Rework) -> Iterator[str]:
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
    elif check.cases and _changes_under(STABLE_SORTS, check, expectations, rework):
        yield (
            "the key's sort leaves ties in an order that no prompt could state. "
            'Sort with `kind="stable"`, or give `same_ties=False`.'
        )
    elif not tied and not has_rows_to_swap:
        yield (
            "no tie was found to decide the key's result. Give inputs with a tie and inputs "
            "without one, or leave out `same_ties=True`."
        )


def _changes_under(way: OtherWay, check: Check, expectations: Expectations, rework: Rework) -> bool:
    """Whether the key gives another result when it works in another way."""
    kind = expectations.kind

    def read(key: Any, arguments: Call) -> Value:
        if not check.cases:
            return kind.read_model(rework(way), arguments)
        arguments = arguments.changed(way.change)
        with way.among(getattr(key, "__globals__", {})):
            return kind.read_model(key, arguments)

    def changes(case: Case) -> bool:
        other = outcome_of(read, check.reference, case.input)
        return not other.error and not expectations.alike(case, other, Outcome(case.expected))

    return any(map(changes, expectations.cases))
