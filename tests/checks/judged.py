"""Judging one answer in this process, by way of the same messages as under `grade`."""

import msgspec

from autograder.checks.expansion import build_expectations
from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.questions.calls import try_answer
from autograder.checks.specification import Check
from autograder.execution.protocol.messages import PackedOutcome, pack, unpack


def expect(reference, cases=(), seed=0, **options):
    check = Check(name="f", points=1, reference=reference, cases=cases, **options)
    return build_expectations(check, seed)


def judged(answer, expectations, program=None):
    inputs = [case.input for case in expectations.cases]
    outcomes = try_answer({"f": answer}, expectations.probe, inputs)
    sent = msgspec.msgpack.encode([pack(outcome) for outcome in outcomes])
    received = msgspec.msgpack.decode(sent, type=list[PackedOutcome])
    return assess(expectations, [unpack(each) for each in received], program)


def said(verdict):
    return " ".join(hint.text for hint in verdict.hints)


def named(verdict):
    return [hint.mistake for hint in verdict.hints if hint.mistake]
