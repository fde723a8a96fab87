"""Finding the one-edit mutants of the answer key that still earn full marks."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import msgspec

from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.kinds.plot import Plot
from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.execution.parent.launcher import Launcher
from autograder.execution.parent.session import Halt, Session
from autograder.execution.protocol.messages import RunCell, TryAnswer
from autograder.grading.own_files import beside_notebooks
from autograder.grading.plan import GradingPlan
from autograder.releasing.edits import mutants
from autograder.repair.offline import without_online_commands
from autograder.repair.statements import bound_by, statements

SECONDS = 10  # for all of an assignment's mutants
_SECONDS_A_MUTANT = 0.5  # One that is stopped counts as caught.


@dataclass
class Mutation:
    """What became of the mutants of one answer."""

    grade_id: str
    made: int
    tried: int = 0
    survivors: list[str] = field(default_factory=list)  # the change that made each

    def notes(self) -> Iterator[str]:
        """What to tell the instructor."""
        for change in self.survivors:
            yield f"{self.grade_id} still gives full marks to the key's {change}."
        if self.tried < self.made:
            yield f"{self.grade_id}: there was time for {self.tried} of {self.made} mutants."


def mutate_key(plan: GradingPlan, launcher: Launcher, seconds: float = SECONDS) -> list[Mutation]:
    """Try each judged answer's mutants, confined as a student's code is, while there is time."""
    # A value or a goal has no other inputs, so no test could tell its harmless mutants apart.
    left = {key: each for key, each in plan.expectations_by_test.items() if not each.sealed}
    found: list[Mutation] = []
    files = beside_notebooks(plan, plan.solved_files)
    deadline = time.monotonic() + seconds
    for template in plan.templates:
        answers: dict[str, str] = {}  # the source of the cell that defines each name
        with Session(launcher, files) as session:
            for cell in template.with_solutions:
                if not left:
                    return found
                if cell.cell_type == "code" and not cell.is_test:
                    session.run(RunCell(without_online_commands(cell.source), is_seen=False))
                if cell.cell_type == "code" and cell.is_answer:
                    answers |= dict.fromkeys(bound_by(statements(cell.source)), cell.source)
                expectations = left.pop((template.name, cell.grade_id), None)
                if expectations and expectations.name in answers:
                    share = (deadline - time.monotonic()) / (len(left) + 1)
                    key = answers[expectations.name]
                    found.append(_mutate_answer(session, cell.grade_id, key, expectations, share))
            files = session.files()
    return found


def _mutate_answer(
    session: Session, grade_id: str, key: str, expectations: Expectations, seconds: float
) -> Mutation:
    deadline = time.monotonic() + seconds
    draws = isinstance(expectations.kind, Plot)
    candidates = list(mutants(key, expectations.symbols, draws=draws))
    mutation = Mutation(grade_id, len(candidates))
    usual_limits = session.limits
    session.limits = msgspec.structs.replace(
        usual_limits, cell_seconds=_SECONDS_A_MUTANT, submission_seconds=None
    )
    # If the key itself is too slow for that limit, every mutant would seem to be caught.
    if _survives(session, key, expectations):
        for mutant in candidates:
            if time.monotonic() > deadline:
                break
            mutation.tried += 1
            if _survives(session, mutant.source, expectations):
                mutation.survivors.append(mutant.change)
    session.limits, session.seconds_used = usual_limits, 0
    with session.aside():
        session.run(RunCell(key))
    return mutation


def _survives(session: Session, source: str, expectations: Expectations) -> bool:
    probe = replace(expectations.probe, samples=()).pickled
    outcomes: list[Outcome] = []
    with session.aside():
        reply = session.run(RunCell(source))
        if isinstance(reply, Halt) or reply.error:
            return False
        for index, case in enumerate(expectations.cases):  # Most fail on the first.
            tried = session.try_answer(TryAnswer(probe, [case.input]))
            if isinstance(tried, Halt) or not all(expectations.right_parts(index, tried[0])):
                return False
            outcomes += tried
    return assess(expectations, outcomes).fraction == 1
