"""From an answer's results to its share of the points, and what to tell its author."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..kinds.function import PACKAGING_CREDIT
from ..questions.calls import NO_ARGUMENTS, NO_FUNCTION, UNANSWERED, Outcome
from ..questions.expectations import Expectations, Trial, public_first
from ..questions.goal import Goal
from ..reach import Program, reach_of
from ..values.plain import show
from .columns import pieces_alone, right_columns, surplus, wrong_columns
from .packagings import evident_packaging, with_parts_by_name
from .recognition import groups_failed_by, recognise
from .slip_search import find_slip
from .slips import Slip
from .symptoms import failure, symptom

KEPT_WHEN_INPUT_IS_CHANGED = 0.75
LINE_WIDTH = 88  # Jupyter would break longer lines inside words


@dataclass(frozen=True)
class Hint:
    """One thing to tell the author of an answer."""

    text: str
    mistake: str = ""
    section: str = ""
    example: str = ""
    open_credit: float = 0  # as of the `Slip` that it names

    def __str__(self) -> str:
        reading = f" See {self.section}." if self.section else ""
        example = "".join(f"\n    {line}" for line in self.example.splitlines())
        return textwrap.fill(self.text + reading, LINE_WIDTH) + example


@dataclass(frozen=True)
class Verdict:
    """An answer's share of the points, and why it is not all of them."""

    fraction: float
    hints: list[Hint]
    wrong: list[int]  # the cases that it got wrong


def assess(
    expectations: Expectations, outcomes: Sequence[Outcome], program: Program | None = None
) -> Verdict:
    """Judge one answer by its outcomes, one for each case. Rules need its `program` too."""
    pairs = zip(expectations.cases, outcomes, strict=True)
    trials = [with_parts_by_name(expectations, trial) for trial in pairs]
    if expectations.form_only:
        verdict = _by_form(expectations, trials)
    elif expectations.goal:
        verdict = _by_goal(expectations, expectations.goal, trials)
    elif expectations.either_sign:
        verdict = _by_either_sign(expectations, trials)
    else:
        verdict = _by_results(expectations, trials, find_slips=True)
    if any(outcome.changed_input for outcome in outcomes):
        text = (
            "It changes its input, so the caller's data is different afterwards. "
            "`x -= m` and `x.sort()` work in place; `x = x - m` and `np.sort(x)` make a new array."
        )
        verdict = _penalised(verdict, KEPT_WHEN_INPUT_IS_CHANGED, Hint(text))
    if expectations.rules and program:
        reach = reach_of(expectations.name, program, expectations.given_code)
        for rule in expectations.rules:
            if breach := rule.breach(reach, expectations.name):
                name, text = breach
                verdict = _penalised(verdict, rule.credit, Hint(text, name))
    return verdict


def _by_either_sign(expectations: Expectations, trials: list[Trial]) -> Verdict:
    """A slip such as rounding shows once the signs are the key's, and transposing only before."""
    signed = [
        (case, replace(got, value=expectations.signed(got.value, case.expected)))
        for case, got in trials
    ]
    verdicts = (_by_results(expectations, each, find_slips=True) for each in (signed, trials))
    return max(verdicts, key=lambda verdict: verdict.fraction)


def _penalised(verdict: Verdict, kept: float, hint: Hint) -> Verdict:
    return Verdict(verdict.fraction * kept, [*verdict.hints, hint], verdict.wrong)


def _by_form(expectations: Expectations, trials: list[Trial]) -> Verdict:
    for index, (case, got) in enumerate(trials):
        fault = failure(expectations, got) or expectations.kind.form_fault(got.value, case.expected)
        if fault:
            example = failing_example(expectations, [(case, got)])
            return Verdict(0, [Hint(fault, example=example)], [index])
    return Verdict(1, [], [])


def _by_goal(expectations: Expectations, goal: Goal, trials: list[Trial]) -> Verdict:
    """Each group earns by the mean of the measure over its hidden inputs."""
    measures: dict[int, list[float]] = {}
    for case, got in trials:
        if not case.input.text:
            measured = goal.measured(got.value, case.expected, case.input.arguments())
            measures.setdefault(case.group, []).append(measured)
    means = {group: sum(each) / len(each) for group, each in measures.items()}
    short = [group for group, mean in means.items() if goal.degree(mean) < 1]
    if not short:
        return Verdict(1, [], [])
    shares = {group: expectations.groups[group].share for group in means}
    earned = sum(shares[group] * goal.degree(mean) for group, mean in means.items())
    fraction = earned / sum(shares.values())
    wrong = [index for index, (case, _) in enumerate(trials) if case.group in short]
    for case, got in public_first(trials):
        if fault := failure(expectations, got) or goal.form_fault(got.value, case.expected):
            is_harmless = bool(case.input.text or got.error) or not case.input.arguments().all()
            text = fault if is_harmless else "Its shape or type is wrong."
            example = failing_example(expectations, [(case, got)])
            return Verdict(fraction, [Hint(text, example=example)], wrong)
    group = expectations.groups[short[0]]
    where = f"It falls short for {group.label}. " if len(means) > 1 else ""
    text = f"{where}{goal.shortfall(means[short[0]])} {group.hint}".strip()
    hints = [Hint(text, section=expectations.section)]
    if (number := recognise(expectations, trials, short[0], short)) is not None:
        mistake = expectations.mistakes[number]
        hints.append(Hint(mistake.text, mistake.name, mistake.section))
        fraction = min(max(fraction, mistake.credit), mistake.at_most)
    return Verdict(fraction, hints, wrong)


def _by_results(expectations: Expectations, trials: list[Trial], *, find_slips: bool) -> Verdict:
    right = [expectations.right_parts(index, got) for index, (_, got) in enumerate(trials)]
    wrong = [index for index, parts in enumerate(right) if not all(parts)]
    if not wrong:
        return Verdict(1, [], [])
    shares = [_share(expectations, part) for part in zip(*right, strict=True)]
    kind = expectations.kind
    partly = min(kind.partial_credit(trials[i][1].value, trials[i][0].expected) for i in wrong)
    fraction = max(kind.earned(shares), partly, _by_column(expectations, trials))
    failed = sorted({expectations.cases[index].group for index in wrong})
    hints: list[Hint] = []
    named: list[int] = []
    # An answer that is wrong for ordinary inputs is wrong for the others for the same reason.
    for group in failed[:1] if 0 in failed else failed:
        missed = [trials[index] for index in wrong if expectations.cases[index].group == group]
        example = failing_example(expectations, missed)
        number = recognise(expectations, trials, group, failed)
        if number is None:
            if find_slips and (undone := _by_slips(expectations, trials, wrong, group, example)):
                return Verdict(max(fraction, undone.fraction), undone.hints, wrong)
            hints.append(_general_hint(expectations, trials, missed, example))
        elif number not in named:
            named.append(number)
            mistake = expectations.mistakes[number]
            # Once a slip is undone, a part may be right that the answer itself gets wrong.
            praise = _right_parts(expectations, shares) if find_slips and not hints else []
            praise = [each for each in praise if each.removesuffix(".") not in mistake.text]
            text = " ".join([*praise, mistake.text])
            hints.append(Hint(text, mistake.name, mistake.section, example))
    fraction = max(fraction, _credit(expectations, named, failed))
    ceilings = [expectations.mistakes[number].at_most for number in named]
    return Verdict(min([fraction, *ceilings]), hints, wrong)


def _by_slips(
    expectations: Expectations, trials: list[Trial], wrong: list[int], group: int, example: str
) -> Verdict | None:
    """A slip in the whole result, or slips in single pieces, whichever leaves more credit."""
    verdicts = []
    slip = find_slip(expectations, trials, group)
    if not slip and (expectations.parts or expectations.columns):  # Some may be right within it.
        slip = evident_packaging(trials[wrong[0]])
    if slip:
        verdicts.append(_without_slip(expectations, trials, wrong, slip, example))
    earned, hints = 0.0, []
    for piece in pieces_alone(expectations, trials):
        alone = _by_results(piece.expectations, piece.trials, find_slips=True)
        earned += alone.fraction * piece.share
        for hint in alone.hints:
            if hint.mistake:
                text = f"Look at {piece.label}. {hint.text}"
                hints.append(Hint(text, hint.mistake, open_credit=hint.open_credit))
    if hints:
        missed = [trials[index] for index in wrong if trials[index][0].group == group]
        overall = _general_hint(expectations, trials, missed, example)
        verdicts.append(Verdict(earned, [overall, *hints], wrong))
    # Rounding lets the slip of the whole win a tie, as one hint is clearer than several.
    return max(verdicts, key=lambda verdict: round(verdict.fraction, 9), default=None)


def _by_column(expectations: Expectations, trials: list[Trial]) -> float:
    if not expectations.columns:
        return 0
    right = [right_columns(expectations, trial) for trial in trials]
    shares = [_share(expectations, column) for column in zip(*right, strict=True)]
    earned = sum(shares) / (len(shares) + max(map(surplus, trials)))
    return earned if earned < 1 else PACKAGING_CREDIT  # Only the order of the columns is wrong.


def _right_parts(expectations: Expectations, shares: Sequence[float]) -> list[str]:
    if not expectations.parts or expectations.kind.parts:
        return []
    pairs = zip(expectations.parts, shares, strict=True)
    return [f"The {name} is right." for name, share in pairs if share == 1]


def _without_slip(
    expectations: Expectations, trials: list[Trial], wrong: list[int], slip: Slip, example: str
) -> Verdict:
    """Judge what is left once a slip is undone, and keep the slip's share of that."""
    undone = list(trials)
    for index in wrong:
        case, got = trials[index]
        with np.errstate(all="ignore"):
            value = slip.undo(case, got)
        if value is not None:
            undone[index] = case, Outcome(value)
    rest = _by_results(expectations, undone, find_slips=False)
    if example and slip.detail:
        example += f"\n{slip.detail}"
    is_all = not (rest.hints or expectations.sealed)
    text = f"{slip.text} Otherwise its results are right." if is_all else slip.text
    # The other hints' examples would show results that the answer never gave.
    others = [replace(hint, example="") for hint in rest.hints]
    own = Hint(text, slip.name, slip.section, open_credit=slip.open_credit)
    hints = [own, *others] if slip.alone else [*others, own]
    hints[0] = replace(hints[0], example=example)
    return Verdict(rest.fraction * slip.credit, hints, wrong)


def _share(expectations: Expectations, right: Sequence[bool]) -> float:
    failed = {
        case.group for case, passed in zip(expectations.cases, right, strict=True) if not passed
    }
    # A constant must not earn the edge case that it happens to fit.
    return 0 if 0 in failed else _share_without(expectations, failed)


def _share_without(expectations: Expectations, failed: set[int]) -> float:
    lost = sum(expectations.groups[group].share for group in failed)
    return 1 - lost / sum(group.share for group in expectations.groups)


def _credit(expectations: Expectations, named: list[int], failed: list[int]) -> float:
    """What the named mistakes carry, less the shares of failures that they do not account for."""
    credit = math.prod(expectations.mistakes[number].credit for number in named) if named else 0
    if not credit:
        return 0
    explained = set().union(*(groups_failed_by(expectations, number) for number in named))
    return credit * _share_without(expectations, set(failed) - explained)


def _general_hint(
    expectations: Expectations, trials: list[Trial], missed: list[Trial], example: str
) -> Hint:
    case, got = public_first(missed)[0]
    tried = [trial for trial in trials if trial[0].group == case.group]
    seen = symptom(expectations, missed, tried)
    if expectations.columns:
        seen = f"{seen} {wrong_columns(expectations, missed[0])}".strip()
    ordinary, failed = expectations.groups[0], expectations.groups[case.group]
    if case.group:
        seen = f"It is right for {ordinary.label}, but wrong for {failed.label}. {seen}".strip()
    elif got.error in UNANSWERED:
        return Hint(seen, section=expectations.section)
    elif failure(expectations, got):  # This is a fault in the Python, on which no lecture helps.
        return Hint(seen, example=example)
    has_wrong_form = not got.error and expectations.kind.form_fault(got.value, case.expected)
    advice = failed.shape_hint if has_wrong_form else failed.hint
    text = f"{seen or f'It is wrong for {ordinary.label}.'} {advice}".strip()
    return Hint(text, section=expectations.section, example=example)


def failing_example(expectations: Expectations, missed: list[Trial]) -> str:
    """The first of these trials that is public: the call, what it should give and what it gave."""
    for case, got in missed:
        if not case.input.text or got.error in (*UNANSWERED, NO_FUNCTION):
            continue
        has_arguments = case.input.text != NO_ARGUMENTS
        call = expectations.kind.example(
            expectations.name, case.input.text if has_arguments else ""
        )
        lines = [call] if has_arguments or not expectations.sealed else []
        shows_results = expectations.kind.is_numeric and not expectations.sealed
        if shows_results:
            wanted = "one right result" if expectations.measure else "should give"
            lines.append(f"{wanted}: {show(case.expected)}")
        if got.error:
            lines.append(f"yours raised: {got.error[:60]}: {got.message[:300]}")
        elif shows_results:
            lines.append(f"yours gives: {show(got.value)}")
        return "\n".join(lines)
    return ""
