"""From a check to its expectations: the inputs, and what the reference and each mistake give."""

import itertools
import pickle
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.checks.example_text import example_text
from autograder.checks.selfcheck.kinds import (
    Expression,
    Kind,
    MultipleChoice,
    Plot,
    Random,
    Variable,
)
from autograder.checks.selfcheck.kinds.choice import is_collection
from autograder.checks.selfcheck.kinds.function import source_of
from autograder.checks.selfcheck.kinds.randomness import MOST_INPUTS
from autograder.checks.selfcheck.questions.calls import NO_ARGUMENTS, Case, Input, outcome_of
from autograder.checks.selfcheck.questions.expectations import (
    CaseGroup,
    Expectations,
    KnownMistake,
)
from autograder.checks.selfcheck.values.arguments import call
from autograder.checks.selfcheck.values.comparing import pieces
from autograder.checks.selfcheck.values.labelled import columns_of
from autograder.checks.selfcheck.values.plain import (
    DICT,
    Labelled,
    Other,
    Value,
    cells,
    form,
    is_pandas,
    is_tensor,
    items_of,
    plain,
)
from autograder.checks.selfcheck.values.signs import COLUMNS, ROWS
from autograder.checks.specification import Cases, Check
from autograder.checks.tables import tables_in, with_what_counts, worked_columns
from autograder.checks.ties import cut_test, tie_test
from autograder.checks.tolerances import tolerances
from autograder.errors import CourseError

_NO_INPUT = Cases("this question", fixed=[()])
_MOST_DRAWS = 200  # for one input without a tie
_TIED_INPUTS = 12  # on each of which another rule for ties may agree with the key's by luck


def build_expectations(check: Check, seed: int, given_code: Sequence[str] = ()) -> Expectations:
    """Draw the inputs, and run the reference and the known mistakes on them."""
    kind = _kind_of(check)
    groups = check.cases or [_NO_INPUT]
    if check.ordered is False and _gives_a_list(check, kind, groups[0]):
        kind = replace(kind, any_order=True)
    cases: list[Case] = []
    for number, group in enumerate(groups):
        rng = np.random.default_rng([abs(seed), zlib.crc32(check.name.encode()), number])
        inputs = list(inputs_of(group, rng))
        if not inputs:
            raise CourseError(f"the cases {group.label!r} hold no input.")
        own = [_case(check, kind, group, number, given) for given in inputs]
        if group.draw:
            own = _with_ties_as_stated(check, kind, group, own, rng, earlier=cases)
        cases += own
    if check.goal and all(case.input.text for case in cases):
        raise CourseError("a goal is measured on hidden inputs. Give `draw` or `fixed`.")
    columns: list[str] = []
    if isinstance(kind, Random):
        _check_random(kind, cases)
    elif isinstance(kind, Plot):
        kind = kind if check.ordered is None else replace(kind, ordered=check.ordered)
    elif not kind.parts:
        cases, columns = _with_tables_marked(check, cases)
    return Expectations(
        name=check.name,
        kind=kind,
        section=check.section,
        groups=[CaseGroup(each.label, each.share, each.hint, each.shape_hint) for each in groups],
        cases=cases,
        parts=[] if columns else list(kind.parts or check.parts),
        columns=columns,
        measure=source_of(check.measure) if check.measure else "",
        mistakes=[
            KnownMistake(
                m.name, m.text, m.section or check.section, m.unstable, m.credit, m.at_most
            )
            for m in check.mistakes
        ],
        goal=check.goal,
        rules=list(check.rules),
        given_code=list(given_code) if check.rules else [],
        sealed=not check.cases or check.goal is not None or isinstance(kind, Random),
        either_sign=_free_signs(check, kind, cases[0].expected),
    )


def _free_signs(check: Check, kind: Kind, right: Value) -> tuple[tuple[str, str], ...]:
    if not check.either_sign:
        return ()
    free = check.either_sign if isinstance(check.either_sign, Mapping) else {"": check.either_sign}
    names = right.keys if isinstance(right, Labelled) and right.kind == DICT else check.parts
    if not kind.is_numeric or check.measure or check.goal:
        raise CourseError("`either_sign` is for numbers that are compared as they are.")
    if not set(free.values()) <= {COLUMNS, ROWS} or not free.keys() <= set(names or [""]):
        form = f'{{"{names[-1]}": "{COLUMNS}"}}' if names else f'"{COLUMNS}"'
        raise CourseError(f'`either_sign` says which are vectors, as {form} does, or "{ROWS}".')
    if "" in free and isinstance(right, list):
        raise CourseError("name the result's `parts`, and say in `either_sign` which are vectors.")
    return tuple(free.items())


def _gives_a_list(check: Check, kind: Kind, group: Cases) -> bool:
    """Whether `ordered=False` is about the items of the result, and not about a table's rows."""
    given = next(inputs_of(group, np.random.default_rng(0)), None)
    if given is None or type(kind) not in (Kind, Variable) or check.goal or check.measure:
        return False
    result = check.reference
    if type(kind) is Kind:
        result = outcome_of(call, check.reference, given).value
    value = plain(result)
    if isinstance(value, Labelled) or any(tables_in(value)):
        return False
    if isinstance(result, tuple) or check.parts:
        raise CourseError(
            "`ordered=False` is for a table, a list or an array, but the reference gives a tuple "
            "or has `parts`. Give a list, or say in the prompt how each part is sorted."
        )
    return True


def _with_ties_as_stated(
    check: Check,
    kind: Kind,
    group: Cases,
    cases: list[Case],
    rng: np.random.Generator,
    earlier: list[Case],
) -> list[Case]:
    """A group's cases: with more that a tie decides if ties count, and with none if they do not."""
    # Only a table of the top few shows by what it ranks. Of any other tie, the author must speak.
    is_unstated = check.same_ties is None and not columns_of(cases[0].expected)
    if is_unstated or check.goal or check.measure:
        return cases
    if check.same_ties is None:
        has_tie = cut_test(check.reference, earlier + cases)
    else:
        has_tie = tie_test(check.reference, kind, earlier + cases)
    one_draw = replace(group, examples=[], fixed=[], count=1)

    def another_case() -> Case:
        return _case(check, kind, group, cases[0].group, next(inputs_of(one_draw, rng)))

    if check.same_ties:
        tied = filter(has_tie, (another_case() for _ in range(5 * _TIED_INPUTS)))
        return [*cases, *itertools.islice(tied, _TIED_INPUTS)]
    kept = cases[: len(cases) - group.count]
    for case in cases[len(kept) :]:
        for _ in range(_MOST_DRAWS):
            if not has_tie(case):
                break
            case = another_case()
        else:
            raise CourseError(
                f"for {group.label}, a tie nearly always decides the reference's result, so "
                "several results are right. Draw fewer ties, or say in the prompt which wins "
                "and give `same_ties=True`."
            )
        kept.append(case)
    return kept


def _check_random(kind: Random, cases: list[Case]) -> None:
    if len(cases) > MOST_INPUTS:
        raise CourseError(f"a random answer takes at most {MOST_INPUTS} inputs. Lower `count`.")
    if not any(kind.outline(case.expected) for case in cases):
        raise CourseError(
            "the reference hardly varies from call to call. If it takes a whole number as its "
            "seed, say which argument that is, as in `Random(seed=1)`."
        )
    for case in cases:
        if fault := kind.unusable(case.expected, case.input.arguments):
            raise CourseError(fault)


def _with_tables_marked(check: Check, cases: list[Case]) -> tuple[list[Case], list[str]]:
    """The cases with what counts in their tables, and the columns that earn credit separately."""
    if not any(isinstance(case.expected, Labelled | list) for case in cases):
        return cases, []
    is_compared = not (check.goal or check.measure)
    inputs = [case.input.arguments().all() for case in cases]
    results = with_what_counts(
        [case.expected for case in cases],
        inputs,
        ordered=check.ordered if is_compared else False,
        same_ties=bool(check.same_ties),
    )
    cases = [replace(case, expected=result) for case, result in zip(cases, results, strict=True)]
    if not is_compared:
        return cases, []
    if check.parts:
        return cases, list(check.parts) if _names_columns(check, results[0]) else []
    return cases, worked_columns(results, inputs)


def _names_columns(check: Check, result: Value) -> bool:
    return bool(columns_of(result)) and set(check.parts) <= columns_of(result).keys()


def _kind_of(check: Check) -> Kind:
    if isinstance(check.kind, Random) and check.parts:
        raise CourseError("a random result is judged whole, so it has no `parts`. Ask them apart.")
    if check.kind:
        return check.kind
    if check.symbols:
        return Expression(list(check.symbols))
    if check.cases:
        return Kind()
    if callable(check.reference):
        raise CourseError(
            f"`{check.name}` is a function, so it needs inputs. Give `examples` and `draw`."
        )
    if check.choices:
        return MultipleChoice(list(check.choices), several=is_collection(check.reference))
    if isinstance(check.reference, bool | np.bool_):
        return MultipleChoice([True, False])
    return Variable(exact_form=check.goal is not None)


def inputs_of(group: Cases, rng: np.random.Generator) -> Iterator[Input]:
    """A group's examples, then its fixed inputs, then those that it draws."""
    for text in map(example_text, group.examples):
        given = Input(text=text or NO_ARGUMENTS)
        try:
            given.arguments()
        except Exception as error:  # the text is arbitrary Python
            raise CourseError(
                f"the example {text!r} is not what stands between a call's brackets "
                f"({type(error).__name__}: {error}). It may use `np`, `pd` and `torch`."
            ) from error
        yield given
    drawn = [group.draw(rng) for _ in range(group.count)] if group.draw else []
    for arguments in [*group.fixed, *drawn]:
        try:
            pickled = pickle.dumps(arguments if isinstance(arguments, tuple) else (arguments,))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise CourseError(
                f"an input for {group.label} cannot be sent to the student's process. "
                'Pass a function as text: Code("lambda w: w @ w").'
            ) from error
        yield Input(pickled=pickled)


def _case(check: Check, kind: Kind, group: Cases, number: int, given: Input) -> Case:
    right = outcome_of(kind.read_model, check.reference, given)
    if right.error:
        fault = f"raises {right.error}: {right.message}"
    else:
        fault = _unusable(check, kind, right.value)
    if fault:
        shown = "" if given.text == NO_ARGUMENTS else given.text
        where = f"the example {shown!r}" if given.text else group.label
        raise CourseError(f"for {where}, the reference {fault}")
    rtol, atol = tolerances(check, kind, group, given, right.value)
    mistaken = [outcome_of(kind.read_model, mistake.function, given) for mistake in check.mistakes]
    return Case(given, number, right.value, rtol, atol, mistaken, _size(given.arguments().all()))


def _unusable(check: Check, kind: Kind, value: Value) -> str:
    """Why no answer could ever equal this result of the reference, if none could."""
    for item in cells(value):
        if item is None or isinstance(item, Other):
            return (
                f"gives {form(item)}, which cannot be compared. A result is made of numbers, "
                "text, arrays, tables and dicts. For a figure or a class, give `kind`. "
                "Otherwise mark this question by hand."
            )
    if fault := kind.form_fault(value, value):
        return f"is no answer to its own question. {fault}"
    if check.parts and not check.measure and not _names_columns(check, value):
        items = items_of(value)
        if pieces(items, len(check.parts)) is None:
            return f"gives {form(value)}, but `parts` names {len(check.parts)}."
    return ""


def _size(arguments: Sequence[Any]) -> int:
    """The number of data: the length that most arguments have, or else the greatest."""

    def is_data(argument: Any) -> bool:
        is_array = (isinstance(argument, np.ndarray) or is_tensor(argument)) and argument.ndim > 0
        return is_array or isinstance(argument, list) or is_pandas(argument)

    lengths = Counter(map(len, filter(is_data, arguments)))
    return max(lengths, key=lambda length: (lengths[length], length), default=0)
