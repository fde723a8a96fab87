"""How fairly the shipped questions judge answers: `python -m tests.fairness`.

The answers in tests/answers/ are simulated, and model-labelled. A slip is one edit to a correct
answer. Its label names the diagnoses that are true of it, and is empty if none that we know is.
"""

import contextlib
import functools
import runpy
import statistics
from dataclasses import dataclass

from autograder.checks.loading import expand_checks, load_checks
from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.questions.calls import try_answer
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests.courses import REPO
from tests.shipped import NAMES

ANSWERS = REPO / "tests/answers"
IMPORTS = """
import math, matplotlib.pyplot as plt, numpy as np, sympy as sp
from scipy import linalg, special, stats
"""


@dataclass(frozen=True)
class JudgedSlip:
    question: str
    edit: str
    label: set[str]
    named: set[str]
    fraction: float


@functools.cache
def questions(seed=None):
    """The expectations of every shipped question, by the name of its answer."""
    course = open_course(REPO)
    found = {}
    for name in NAMES:
        assignment = load_assignment(course, name)
        checks = load_checks(course, assignment)
        expanded = expand_checks(course, assignment, checks, seed or course.settings.seed)
        found |= {expectations.name: expectations for expectations in expanded.values()}
    return found


@functools.cache
def folder_of(question):
    """Where the data of a question's assignment can be read."""
    notebooks = (REPO / "source").glob("[0-9]*/*.ipynb")
    return next(path.parent for path in notebooks if f'"test_{question}"' in path.read_text())


def verdict_on(question, code, seed=None):
    expectations, names = questions(seed)[question], {}
    with contextlib.chdir(folder_of(question)):
        exec(IMPORTS + code, names)
    with contextlib.redirect_stdout(None):
        inputs = [case.input for case in expectations.cases]
        return assess(expectations, try_answer(names, expectations.probe, inputs))


def numerical_answers():
    """Pairs of a question and a correct answer to it by a numerical method."""
    correct = runpy.run_path(str(ANSWERS / "optimisers.py"))["CORRECT"]
    return [(question, code) for question, codes in correct.items() for code in codes]


def other_styles():
    """Pairs of a question and a correct answer to it that was written from the prompt alone."""
    correct = runpy.run_path(str(ANSWERS / "slips_from_prompts.py"))["CORRECT"]
    return [(question, code) for question, codes in correct.items() for code in codes]


def slips():
    """Pairs of a question and a list: a correct answer, then edits to it as (old, new, label)."""
    found = []
    for path in sorted(ANSWERS.glob("slips_*.py")):
        found += runpy.run_path(str(path))["SLIPS"].items()
    return found


def judged_slips(seed=None):
    for question, (correct, *edits) in slips():
        for old, new, *label in edits:
            assert old in correct, (question, old)
            verdict = verdict_on(question, correct.replace(old, new, 1), seed)
            named = {hint.mistake for hint in verdict.hints if hint.mistake}
            yield JudgedSlip(question, f"{old!r} -> {new!r}", set(label), named, verdict.fraction)


if __name__ == "__main__":
    answers = numerical_answers() + other_styles()
    short = [(q, code) for q, code in answers if verdict_on(q, code).fraction < 1]
    for question, code in short:
        print(f"A correct answer loses marks on {question}:{code}")
    judged = list(judged_slips())
    for slip in judged:
        if not slip.named or slip.named - slip.label:
            print(f"{slip.question} {slip.fraction:.2f} {slip.edit}: {sorted(slip.named)}")
    named = sum(bool(slip.named) for slip in judged)
    print(
        f"{len(answers) - len(short)} of {len(answers)} correct answers earn full marks.\n"
        f"{len(judged)} slips earn {statistics.mean(s.fraction for s in judged):.1%} on average; "
        f"{named} are named ({named / len(judged):.1%}), "
        f"{sum(bool(slip.named - slip.label) for slip in judged)} of them wrongly."
    )
