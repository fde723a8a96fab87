"""From an answer's results to its share of the points, and what to tell its author."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from .calls import UNDEFINED, Outcome
from .expectations import Expectations
from .symptoms import Trial, is_constant, symptom
from .values import show

UNANSWERED = (UNDEFINED, "NotImplementedError")
KEPT_WHEN_INPUT_IS_CHANGED = 0.75
LINE_WIDTH = 88  # Jupyter would break longer lines inside words


@dataclass(frozen=True)
class Hint:
    text: str
    mistake: str = ""
    section: str = ""
    example: str = ""

    def __str__(self) -> str:
        reading = f" See {self.section}." if self.section else ""
        example = "".join(f"\n    {line}" for line in self.example.splitlines())
        return textwrap.fill(self.text + reading, LINE_WIDTH) + example


@dataclass(frozen=True)
class Verdict:
    fraction: float
    hints: list[Hint]
    wrong: list[int]  # the cases that it got wrong


def assess(expectations: Expectations, outcomes: Sequence[Outcome]) -> Verdict:
    """Judge the outcomes of one answer, one for each of the expected cases."""
    right = [expectations.right_parts(index, outcome) for index, outcome in enumerate(outcomes)]
    wrong = [index for index, parts in enumerate(right) if not all(parts)]
    fraction = sum(_share(expectations, part) for part in zip(*right, strict=True)) / len(right[0])
    hints = _diagnose(expectations, list(zip(expectations.cases, outcomes, strict=True)), wrong)
    named = {hint.mistake for hint in hints}
    credits = [mistake.credit for mistake in expectations.mistakes if mistake.name in named]
    fraction = max(fraction, min(credits, default=0))
    if any(outcome.changed_input for outcome in outcomes):
        fraction *= KEPT_WHEN_INPUT_IS_CHANGED
        text = (
            "It changes its input, so the caller's data is different afterwards. "
            "`x -= m` and `x.sort()` work in place; `x = x - m` and `np.sort(x)` make a new array."
        )
        hints.append(Hint(text))
    return Verdict(fraction, hints, wrong)


def _share(expectations: Expectations, right: Sequence[bool]) -> float:
    failed = {
        case.group for case, passed in zip(expectations.cases, right, strict=True) if not passed
    }
    if 0 in failed:  # else a constant would earn the edge case that it happens to fit
        return 0
    lost = sum(expectations.groups[group].share for group in failed)
    return 1 - lost / sum(group.share for group in expectations.groups)


def _diagnose(expectations: Expectations, trials: list[Trial], wrong: list[int]) -> list[Hint]:
    failed = sorted({expectations.cases[index].group for index in wrong})
    hints: list[Hint] = []
    for group in failed[:1] if 0 in failed else failed:
        missed = [trials[index] for index in wrong if expectations.cases[index].group == group]
        example = _example(expectations, missed)
        recognised = _recognise(expectations, trials, group, failed)
        if recognised is None:
            tried = [trial for trial in trials if trial[0].group == group]
            seen = symptom(expectations, missed, tried)
            if missed[0][1].error in UNANSWERED and not group:
                return [Hint(seen, section=expectations.section)]
            hints.append(_general_hint(expectations, group, seen, example))
            continue
        mistake = expectations.mistakes[recognised]
        if all(hint.mistake != mistake.name for hint in hints):
            hints.append(Hint(mistake.text, mistake.name, mistake.section, example))
    return hints


def _general_hint(expectations: Expectations, group: int, seen: str, example: str) -> Hint:
    ordinary, failed = expectations.groups[0], expectations.groups[group]
    if group:
        seen = f"It is right for {ordinary.label}, but wrong for {failed.label}. {seen}".strip()
    text = f"{seen or f'It is wrong for {ordinary.label}.'} {failed.hint}".strip()
    return Hint(text, section=expectations.section, example=example)


def _recognise(
    expectations: Expectations, trials: list[Trial], group: int, failed: list[int]
) -> int | None:
    """The one known mistake that best explains the failure of `group`, if there is one."""
    constant = is_constant(trials)
    evidence: dict[int, tuple[bool, int]] = {}
    for number, mistake in enumerate(expectations.mistakes):
        if mistake.unstable:
            if _fails_alike(expectations, trials, number, failed):
                evidence[number] = (False, 0)
        elif all(_matches(expectations, trials, number, each) for each in {0, group}):
            matched = sum(
                _matches(expectations, trials, number, g) for g in range(len(expectations.groups))
            )
            if matched == len(expectations.groups) or not constant:
                evidence[number] = (True, matched)
    best = [number for number, weight in evidence.items() if weight == max(evidence.values())]
    return best[0] if len(best) == 1 else None


def _matches(expectations: Expectations, trials: list[Trial], number: int, group: int) -> bool:
    return all(
        expectations.alike(case, got, case.mistaken[number])
        for case, got in trials
        if case.group == group
    )


def _fails_alike(
    expectations: Expectations, trials: list[Trial], number: int, failed: list[int]
) -> bool:
    """Rounding errors differ with the order of operations, so only where they strike can match."""
    its_failures = {
        case.group
        for index, case in enumerate(expectations.cases)
        if not all(expectations.right_parts(index, case.mistaken[number]))
    }
    gives_numbers = all(not got.error and got.value is not None for _, got in trials)
    return gives_numbers and 0 not in failed and its_failures == set(failed)


def _example(expectations: Expectations, missed: list[Trial]) -> str:
    for case, got in missed:
        if case.input.text and got.error not in UNANSWERED:
            wanted = "one right result" if expectations.measure else "should give"
            gave = f"raised: {got.error[:60]}: {got.message[:300]}" if got.error else ""
            return (
                f"{expectations.call.format(case.input.text)}\n"
                f"{wanted}: {show(case.expected)}\n"
                f"yours {gave or f'gives: {show(got.value)}'}"
            )
    return ""
