"""Running one step at a time, as it was released or in full, and noting what came of it."""

import ast
import functools
from collections.abc import Sequence

import msgspec

from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.execution.parent.session import Halt, Session
from autograder.execution.protocol.messages import CellReply, RunCell, TryAnswer
from autograder.grading.steps import Step
from autograder.notebooks.syntax import parse
from autograder.repair.offline import without_online_commands
from autograder.repair.statements import statements
from autograder.workspace.settings import MEGABYTE

CELLS_OF_OUTPUT = 4  # a notebook keeps as much output as so many cells may
_PAST_THE_LIMIT = "[This notebook's output is past the limit, and was left out.]\n"


class StepRunner:
    """Fills in steps of one notebook with what running them in the session gives."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.exposed = False  # whether the present process has run a plain hidden test
        self._cut_short: dict[int, RunCell] = {}  # by the step's `id`
        self.renew_room()

    def renew_room(self) -> None:
        """Let another pass keep as much output as a whole notebook may."""
        self._room = CELLS_OF_OUTPUT * self.session.limits.output_mb * MEGABYTE

    def show(self, step: Step) -> None:
        """Run it as released, and try its public examples."""
        if step.runs_hidden_code:
            # What it shows is not passed on, so it runs only for the sake of later cells.
            if any(statement.kind != "assert" for statement in statements(step.released)):
                self._run(step, step.released)
            return
        step.reply = self._run(step, step.released)
        step.shown = step.outputs
        if isinstance(step.reply, Halt):
            self._cut_short[id(step)] = self.session.safe_to_repeat
        step.public = self._try(step, public=True)

    def score(self, step: Step) -> None:
        """Run it in full, with its hidden part or its hidden inputs."""
        if id(step) in self._cut_short and not (self.exposed and step.cell.is_test):
            self.session.run(self._cut_short[id(step)])  # In full, it would only be stopped again.
            return
        if step.runs_hidden_code:
            self.session.show_private()
        reply = self._run(step, step.released if step.expectations else step.cell.source)
        if self.exposed or step.runs_hidden_code or step.reply is None:
            step.reply, step.exposed = reply, self.exposed
        if self.exposed:
            step.public = self._try(step, public=True)
        elif isinstance(step.public, Sequence):  # The examples may leave state, or draw numbers.
            self._try(step, public=True)
        self.exposed |= step.runs_hidden_code
        self.judge(step)

    def judge(self, step: Step) -> None:
        """Try its hidden inputs, if it has any that are still untried."""
        if isinstance(step.public, Sequence) and step.hidden is None:
            step.hidden = self._try(step, public=False)

    def _try(self, step: Step, *, public: bool) -> Sequence[Outcome] | Halt | None:
        expectations = step.expectations
        if expectations is None or not isinstance(step.reply, CellReply) or step.reply.error:
            return None
        inputs = step.inputs(public=public)
        return self.session.try_answer(TryAnswer(expectations.probe.pickled, inputs))

    def _run(self, step: Step, source: str) -> CellReply | Halt:
        if step.is_given:
            source = without_online_commands(source)  # the instructor's own `%pip install`
        if not source.strip() or (step.expectations and _only_calls_selfcheck(source)):
            return CellReply()
        reply = self.session.run(RunCell(source, step.is_given, step.watch))
        if isinstance(reply, Halt) or not reply.outputs:
            return reply
        if self._room <= 0:
            notice = {"output_type": "stream", "name": "stdout", "text": _PAST_THE_LIMIT}
            return msgspec.structs.replace(reply, outputs=[notice])
        self._room -= len(msgspec.msgpack.encode(reply.outputs))
        return reply


@functools.lru_cache(maxsize=256)
def _only_calls_selfcheck(source: str) -> bool:
    """Such a cell need not run, as the grader tries the same examples itself."""

    def is_selfcheck(node: ast.stmt) -> bool:
        match node:
            case ast.Expr(ast.Call(ast.Name("selfcheck"), [ast.Constant(str())], [])):
                return True
        return False

    tree = parse(source)
    return tree is not None and all(map(is_selfcheck, tree.body))
