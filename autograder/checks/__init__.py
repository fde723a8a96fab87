"""What a hidden test calls. docs/how-to/adding-a-question.md walks through it."""

from autograder.checks.judging import judge
from autograder.checks.selfcheck.kinds import Plot, Random, Usage
from autograder.checks.selfcheck.questions.goal import Goal
from autograder.checks.selfcheck.questions.rules import NoLoops, Without
from autograder.checks.selfcheck.values.arguments import Call
from autograder.checks.specification import Cases, Code, Mistake

__all__ = [
    "Call",
    "Cases",
    "Code",
    "Goal",
    "Mistake",
    "NoLoops",
    "Plot",
    "Random",
    "Usage",
    "Without",
    "judge",
]
