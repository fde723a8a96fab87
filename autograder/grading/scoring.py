"""The score of one test cell, from what running it gave."""

import math
import pickle
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np

from autograder.checks.judging import points_earned
from autograder.checks.selfcheck.diagnosis.symptoms import standard_error
from autograder.checks.selfcheck.diagnosis.verdict import Verdict, assess
from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.values.plain import Labelled, Value
from autograder.execution.parent.session import Halt
from autograder.execution.protocol.messages import CellReply, Raised
from autograder.fingerprint import digest
from autograder.grading.cheats import tampering
from autograder.grading.results import Finding
from autograder.grading.steps import SecondTry, Step
from autograder.grading.undecided_verdicts import doubt_of_halt, doubt_of_verdict
from autograder.repair.statements import statements

_DEPENDS_ON_EARLIER_TESTS = (
    "Your answer gives other results once the earlier hidden tests have run. It rests on something "
    "that they change, such as a variable, a random generator or a library's setting."
)


@dataclass(frozen=True)
class Score:
    """A test's points, or None if it has none yet, and what to say about them."""

    value: float | None
    findings: list[Finding] = field(default_factory=list)
    doubt: str = ""
    behaviour: str = ""


def score_test(step: Step) -> Score:
    """Score a test cell that has run, whether plain or judged, by the best of its tries."""
    first = best = _score_of_one_try(step)
    open_gains: list[tuple[float, str]] = []  # what a person might give, and what to ask them
    for again in step.second_tries:
        score = _score_of_one_try(again.step)
        value = score.value or 0
        if again.doubt:
            open_gains.append((value, again.doubt))
        elif value > (best.value or 0):
            is_right = value == step.cell.points
            note = Finding(_charged_once(again, is_right=is_right))
            faults = score.findings if again.is_from_own_values else first.findings
            best = Score(value, [note] if is_right else [note, *faults], score.doubt)
        elif score.doubt and not best.doubt:
            open_gains.append((step.cell.points, score.doubt))
    most, doubt = max(open_gains, default=(0, ""))
    return replace(best, doubt=doubt) if most > (best.value or 0) else best


def earns_all(step: Step) -> bool:
    """Whether a test has its full points, by any of its tries so far."""
    return score_test(step).value == step.cell.points


def _charged_once(again: SecondTry, *, is_right: bool) -> str:
    names = " and ".join(f"`{name}`" for name in again.names)
    result = "is then right" if is_right else "then earns part of its points"
    if again.is_from_own_values:
        return (
            f"A slip is charged once, so it was worked again from your own {names}, and {result}."
        )
    return (
        f"It uses {names}, which lost marks above. A slip is charged once, so it was judged "
        f"again with that put right, and {result}."
    )


def _score_of_one_try(step: Step) -> Score:
    for result in (step.reply, step.public, step.hidden):
        if isinstance(result, Halt):
            stopped = Finding(f"During this test your code {result.reason}.")
            return Score(0, [stopped], doubt_of_halt(step.expectations))
    if not isinstance(step.reply, CellReply):
        return Score(None)
    if step.reply.error:
        return Score(0, [Finding(_explain(step, step.reply.error))])
    if step.expectations is None:
        return _plain(step, step.reply)
    if isinstance(step.public, Sequence) and isinstance(step.hidden, Sequence):
        return _judged(step, step.expectations, step.public, step.hidden)
    return Score(None)


def _plain(step: Step, reply: CellReply) -> Score:
    points = step.cell.points
    value = reply.value
    if value is False or _failed_on_stderr(step, reply):
        return Score(0, [Finding("Your answer does not pass this test.")])
    if value != 0 and (trick := tampering(reply, step.with_key)):
        return Score(None, doubt=f"{step.cell.grade_id} passed, but the code {trick}.")
    if value is None or value is True:
        return Score(points)
    if not 0 <= value <= points * (1 + 1e-9):  # NaN fails both
        doubt = f"{step.cell.grade_id} gave the score {value:g}, which is not from 0 to {points:g}."
        return Score(None, doubt=doubt)
    if math.isclose(value, points):
        return Score(points)
    return Score(
        value, [Finding(f"Your answer passes {'part' if value else 'none'} of this test.")]
    )


def _failed_on_stderr(step: Step, reply: CellReply) -> bool:
    is_quiet_when_right = step.with_key is not None and not step.with_key.complained
    if is_quiet_when_right or not reply.complained:
        return reply.complained
    text = "".join(str(out.get("text")) for out in reply.outputs if out.get("name") == "stderr")
    return bool(re.search(r"^FAILED \(", text, re.M))  # unittest writes there either way


def _explain(step: Step, error: Raised) -> str:
    """Where a test failed, in words that hold nothing hidden: not even the error's message."""
    if error.name == "NotImplementedError":
        return "Your code still reaches `raise NotImplementedError()`."
    what = "Your answer fails"
    if error.name != "AssertionError":
        what = f"Your code raises {standard_error(error.name)} in"
    line = _statement_at(step.released if step.expectations else step.cell.source, error.line)
    if line and line in step.released:
        return f"{what} the visible test `{' '.join(line.split()).replace('`', '')[:200]}`."
    return f"{what} {'a hidden test' if line and step.runs_hidden_code else 'this test'}."


def _statement_at(source: str, line: int) -> str:
    return next((each.text for each in statements(source) if line - 1 in each.lines), "")


def _judged(
    step: Step, expectations: Expectations, public: Sequence[Outcome], hidden: Sequence[Outcome]
) -> Score:
    outcomes = step.in_order(public, hidden)
    verdict = assess(expectations, outcomes, step.program)
    findings = _findings(step, expectations, verdict, hidden)
    unrecognised = verdict.wrong and not any(finding.mistake for finding in findings)
    behaviour = ""
    if unrecognised:
        group = expectations.cases[verdict.wrong[0]].group
        first = [
            outcomes[index] for index in verdict.wrong if expectations.cases[index].group == group
        ]
        results = (got.error or _rounded(got.value) for got in first)
        behaviour = digest(str(group), f"{verdict.fraction:.3f}", *results)
    doubt = doubt_of_verdict(step.cell.grade_id, expectations, verdict, outcomes)
    return Score(points_earned(step.cell.points, verdict.fraction), findings, doubt, behaviour)


def _findings(
    step: Step, expectations: Expectations, verdict: Verdict, hidden: Sequence[Outcome]
) -> list[Finding]:
    """A hint quotes public results. In the hidden pass those could hold an earlier test's input."""
    shown = step.shown_public
    if verdict.hints and pickle.dumps(shown) != pickle.dumps(step.public):
        if not isinstance(shown, Sequence):
            return [Finding(_DEPENDS_ON_EARLIER_TESTS)]
        as_shown = assess(expectations, step.in_order(shown, hidden), step.program)
        if as_shown.fraction != verdict.fraction:
            return [Finding(_DEPENDS_ON_EARLIER_TESTS)]
        verdict = as_shown
    findings = [
        Finding(each.text, each.mistake, each.section, each.example) for each in verdict.hints
    ]
    if findings and step.fresh_example:
        findings[0] = msgspec.structs.replace(findings[0], example=step.fresh_example)
    return findings


def _rounded(value: Value) -> str:
    """Text that is the same for results that differ only by rounding."""
    if isinstance(value, Labelled):
        entries = sorted(zip(value.keys, value.items, strict=True), key=lambda entry: entry[0])
        return " ".join(f"{label}: {_rounded(item)}" for label, item in entries[:50])
    if isinstance(value, list):
        return f"[{' '.join(map(_rounded, value[:50]))}]"
    if isinstance(value, float | np.ndarray):
        return " ".join(f"{round(number, 10) + 0:.5g}" for number in np.ravel(value)[:50].tolist())
    return repr(value)
