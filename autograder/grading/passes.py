"""Running one notebook in two passes, so that nothing hidden can reach what the student is shown.

The open pass runs the notebook as it was released, and leaves a sleeping copy of the process at
the start of each stretch of tests. Only when it has gathered every output and file does the hidden
pass wake those copies, and give them the hidden tests and inputs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.execution.parent.checkpoints import Checkpoint
from autograder.execution.parent.session import Halt, Session
from autograder.execution.protocol.messages import State
from autograder.grading.step_runner import StepRunner
from autograder.grading.steps import Step
from autograder.grading.stretches import Footprint, divide, footprint, only_defines
from autograder.notebooks.syntax import attributes_in

_WAITS = ("wait", "wait3", "wait4", "waitid", "waitpid")


@dataclass
class _Marks:
    """What the open pass leaves at one stretch. The states are taken only if they can matter."""

    may_be_skipped_to: bool = False
    start: Checkpoint | None = None
    footprint: Footprint | None = None
    before: State | Halt | None = None  # at the start of the tests
    after: State | Halt | None = None  # at their end


class NotebookRun:
    """Fills in the steps of one notebook with what running them gives."""

    def __init__(
        self, session: Session, steps: Sequence[Step], *, passes_files_on: bool = False
    ) -> None:
        self._session, self._runner = session, StepRunner(session)
        self._code = [step for step in steps if step.cell.cell_type == "code"]
        self._stretches = divide(self._code)
        self._marks = [_Marks() for _ in self._stretches]
        tail = self._stretches[-1].work
        self._scored_tail = tail if passes_files_on else _up_to_last_test(tail)
        self.unshown: list[Step] = []  # cells that the open pass left out as sure to show nothing
        self.skipped = False  # whether a process that had run a plain hidden test was dropped

    def show_everything(self) -> None:
        """The open pass alone, with no copy left behind."""
        for step in self._code:
            self._runner.show(step)

    def score_everything(self) -> None:
        """The hidden pass alone, among files that may hold something hidden already."""
        self._runner.exposed = True
        for step in self._code:
            self._runner.score(step)

    def open_pass(self, *, may_skip: bool) -> None:
        """Run the cells as released. Without `may_skip`, only the first stretch gets a copy."""
        first = self._stretches[0]
        rest = self._code[len(first.work) :]
        if not any(map(_may_show, rest)):  # The hidden pass can then go on in this process.
            for step in first.work:
                self._runner.show(step)
            self.unshown, self._scored_tail = rest, self._stretches[-1].work
            return
        compares = False
        may_copy = not any(_may_wait_for_any_child(step.cell.source) for step in self._code)
        for number, (stretch, marks) in enumerate(zip(self._stretches, self._marks, strict=True)):
            for step in stretch.work:
                self._runner.show(step)
            marks.may_be_skipped_to = may_skip
            if may_skip and compares and self._is_scored(number):
                marks.before = self._session.describe([])
            if stretch is self._stretches[-1]:
                return
            if may_skip or stretch is first:
                marks.start = self._session.checkpoint(may_copy=may_copy)
            for step in stretch.tests:
                self._runner.show(step)
            compares |= any(step.runs_hidden_code for step in stretch.tests)
            if may_skip and compares and self._is_scored(number + 1):
                marks.footprint = footprint(stretch, self._code)
                may_skip = marks.footprint is not None
            if marks.footprint:
                marks.after = self._session.describe(marks.footprint.compared)

    def hidden_pass(self) -> None:
        """Run the tests in full, and the cells between them only if a test may affect those."""
        self._runner.renew_room()
        if self._marks[0].start:
            self._session.return_to(self._marks[0].start)
        is_past_work = True
        for number, stretch in enumerate(self._stretches):
            if number and is_past_work:  # Once a process is kept, it is kept to the end.
                is_past_work = self._skip(self._marks[number - 1], self._marks[number])
            if not is_past_work:
                for step in self._scored_tail if stretch is self._stretches[-1] else stretch.work:
                    self._runner.score(step)
            elif stretch.work:
                self._runner.judge(stretch.work[-1])
            for step in stretch.tests:
                self._runner.score(step)

    @property
    def ends_as_shown(self) -> bool:
        """Whether the hidden pass left the notebook's end to the open pass, files and all."""
        return not self._runner.exposed

    def _is_scored(self, number: int) -> bool:
        """Whether any score depends on the stretch."""
        return number + 1 < len(self._stretches) or bool(self._scored_tail)

    def _skip(self, last: _Marks, coming: _Marks) -> bool:
        """Move on to the next stretch's copy, if running the cells between would lead there."""
        if not coming.may_be_skipped_to:
            return False
        carried = self._generators_to_carry(last, coming) if last.after else {}
        if carried is None or (coming.start and not self._session.skip_to(coming.start)):
            return False
        if carried and coming.start:
            self._session.set_generators(carried)
        self.skipped |= self._runner.exposed and bool(last.after)
        self._runner.exposed = False
        return True

    def _generators_to_carry(self, last: _Marks, coming: _Marks) -> dict[str, bytes] | None:
        """The random generators that the tests drew from. None if they left any other trace."""
        assert last.footprint
        ours = self._session.describe(last.footprint.compared)
        theirs, later = last.after, coming.before
        if not (isinstance(ours, State) and isinstance(theirs, State) and isinstance(later, State)):
            return None
        carried = {
            name: state
            for name, state in ours.generators.items()
            if state != theirs.generators.get(name) and name not in last.footprint.leftovers
        }
        drawn_from = (later.generators.get(name) != theirs.generators.get(name) for name in carried)
        return carried if ours.digest == theirs.digest and not any(drawn_from) else None


def _may_show(step: Step) -> bool:
    return not step.runs_hidden_code and (step.cell.is_test or not only_defines(step))


def _up_to_last_test(steps: Sequence[Step]) -> list[Step]:
    ends = (index + 1 for index, step in enumerate(steps) if step.cell.is_test)
    return list(steps[: max(ends, default=0)])


def _may_wait_for_any_child(source: str) -> bool:
    """A sleeping copy is a child that never ends, so such code gets none and is run again."""
    return "wait" in source and not attributes_in(source).isdisjoint(_WAITS)
