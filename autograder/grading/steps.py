"""The cells of a submission as the grader runs them."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.checks.selfcheck.questions.calls import Input, Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.reach import Program
from autograder.execution.parent.session import Halt
from autograder.execution.protocol.messages import CellReply, Watch
from autograder.grading.plan import GradingPlan
from autograder.notebooks.cells import Cell, Output, Template
from autograder.repair.aligned import AlignedCell

_NO_ARGUMENTS = Input(pickled=pickle.dumps(()))  # what a value or a choice is tried on


@dataclass
class Step:
    """One cell of a submission, and what came of running it."""

    cell: Cell
    slot: int | None
    released: str  # its source without hidden parts
    expectations: Expectations | None
    reply: CellReply | Halt | None = None  # None: it was not run
    public: Sequence[Outcome] | Halt | None = None  # of a judged test
    hidden: Sequence[Outcome] | Halt | None = None
    with_key: CellReply | None = None  # what the same slot gave with the answer key
    watch: Watch | None = None  # of a plain test
    is_edited: bool = False  # the student has typed in the template's cell
    shown: list[Output] = field(default_factory=list)  # the outputs that the student may see
    shown_public: Sequence[Outcome] | Halt | None = None  # and the results
    program: Program | None = None  # the code above a test that has rules
    fresh_example: str = ""  # on which the answer fails, where no public example shows that
    second_tries: "list[SecondTry]" = field(default_factory=list)

    def not_yet_run(self) -> "Step":
        """The same cell, for another run whose results are kept apart."""
        return Step(
            self.cell,
            self.slot,
            self.released,
            self.expectations,
            watch=self.watch,
            is_edited=self.is_edited,
        )

    @property
    def is_students(self) -> bool:
        """Whether the cell is an answer, or one that the student added."""
        return self.slot is None or self.cell.is_answer

    @property
    def is_given(self) -> bool:
        """Whether all of the cell's text is the instructor's."""
        return not self.is_students and not self.is_edited

    @property
    def runs_hidden_code(self) -> bool:
        """Whether it is a plain test with a hidden part, which runs in the student's process."""
        return self.expectations is None and self.cell.source != self.released

    @property
    def has_secrets(self) -> bool:
        """Whether running it in full gives the student's code something that is hidden."""
        hidden_inputs = self.inputs(public=False)
        return self.runs_hidden_code or any(each != _NO_ARGUMENTS for each in hidden_inputs)

    def inputs(self, *, public: bool) -> list[Input]:
        """A judged test's public examples, or its hidden inputs."""
        cases = self.expectations.cases if self.expectations else []
        return [case.input for case in cases if bool(case.input.text) == public]

    def in_order(self, public: Sequence[Outcome], hidden: Sequence[Outcome]) -> list[Outcome]:
        """The outcomes of both kinds of input, one for each case."""
        remaining = {True: iter(public), False: iter(hidden)}
        cases = self.expectations.cases if self.expectations else []
        return [next(remaining[bool(case.input.text)]) for case in cases]

    @property
    def outputs(self) -> list[Output]:
        """All that the cell showed. For the student, see `shown`."""
        if isinstance(self.reply, Halt):
            text = f"The code {self.reply.reason}, and was stopped."
            return [
                {"output_type": "error", "ename": "Stopped", "evalue": text, "traceback": [text]}
            ]
        return self.reply.outputs if self.reply else []


@dataclass(frozen=True)
class SecondTry:
    """A test again, so that a slip in the earlier answers `names` is not charged twice."""

    step: Step
    names: Sequence[str]
    is_from_own_values: bool = False  # the key went on from them; otherwise they were put right
    doubt: str = ""  # why only a person may give what it gains


Steps = dict[str, list[Step]]


def steps_of(plan: GradingPlan, notebooks: Mapping[str, list[AlignedCell]]) -> Steps:
    """The cells to run, each with its released form and, if it is judged, its expectations."""

    def step(template: Template, aligned: AlignedCell) -> Step:
        cell, slot = aligned.cell, aligned.slot
        if slot is None:
            return Step(cell, slot, cell.source, None)
        if not cell.is_test and cell.source != template.with_hidden_tests[slot].source:
            return Step(cell, slot, cell.source, None, is_edited=True)
        expectations = plan.expectations_by_test.get((template.name, cell.grade_id))
        return Step(cell, slot, template.released[slot].source, expectations)

    return {
        template.name: [step(template, aligned) for aligned in notebooks[template.name]]
        for template in plan.templates
        if template.name in notebooks
    }
