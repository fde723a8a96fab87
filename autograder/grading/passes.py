"""The two passes through a notebook. Each runs its cells in order, in a process of its own."""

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
from autograder.workspace.settings import MEGABYTE

CELLS_OF_OUTPUT = 4  # a notebook keeps as much output as so many cells may
_PAST_THE_LIMIT = "[This notebook's output is past the limit, and was left out.]\n"


class Pass:
    """Fills in the steps of one notebook with what running them in the session gives."""

    def __init__(self, session: Session, *, is_seen: bool = False) -> None:
        """Unless the student is to see this pass, only the figures of tests are drawn."""
        self._session, self._is_seen = session, is_seen
        self._room = CELLS_OF_OUTPUT * session.limits.output_mb * MEGABYTE

    def show(self, step: Step) -> None:
        """Run it as released, and try its public examples. Nothing hidden is sent."""
        reply = self._run(step, step.released)
        if not step.runs_hidden_code:
            step.reply = reply
            step.shown = step.outputs
            step.public = step.shown_public = self._try(step, public=True)

    def score(self, step: Step) -> None:
        """Run it in full, with its hidden part or its hidden inputs."""
        if step.runs_hidden_code:
            self._session.show_private()
        step.reply = self._run(step, step.released if step.expectations else step.cell.source)
        if isinstance(step.shown_public, Halt):  # An answer that hangs its own check earns nothing.
            return
        step.public = self._try(step, public=True)
        if isinstance(step.public, Sequence):
            step.hidden = self._try(step, public=False)

    def _try(self, step: Step, *, public: bool) -> Sequence[Outcome] | Halt | None:
        expectations = step.expectations
        if expectations is None or not isinstance(step.reply, CellReply) or step.reply.error:
            return None
        inputs = step.inputs(public=public)
        return self._session.try_answer(TryAnswer(expectations.probe.pickled, inputs))

    def _run(self, step: Step, source: str) -> CellReply | Halt:
        if step.is_given:
            source = without_online_commands(source)  # the instructor's own `%pip install`
        if not source.strip() or (step.expectations and _only_calls_selfcheck(source)):
            return CellReply()
        is_seen = self._is_seen or step.cell.is_test  # by a marker
        reply = self._session.run(RunCell(source, step.is_given, step.watch, is_seen=is_seen))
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
