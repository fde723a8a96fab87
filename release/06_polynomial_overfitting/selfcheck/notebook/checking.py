"""Checking one answer as the kernel holds it, once it is known to be the latest."""

import contextlib
import difflib
import linecache
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..diagnosis.verdict import Hint, assess
from ..questions.calls import try_answer
from ..questions.expectations import Expectations
from ..reach import running_program
from .first_steps import derivation_advice, leaked_symbols
from .history import CellHistory, CellRun
from .limits import Printed, TimeLimit
from .nearby_files import SavedNotebook
from .reports import AnswerState, CheckResult

_RERUN = "After you edit an answer, run its cell again (Shift+Enter), and then this check."
_HIDDEN_TESTS = "Hidden tests on other inputs follow after you hand in."
_JUDGED_LATER = "Whether it is right is judged only after you hand in."
_STUB = "`raise NotImplementedError()`"
_SIMILARITY = 0.8


@dataclass(frozen=True)
class Checker:
    questions: Mapping[str, Expectations]
    namespace: dict[str, Any]
    history: CellHistory
    saved: SavedNotebook | None

    def check(self, name: str) -> CheckResult:
        """Judge the answer, unless what the kernel holds is not what its cell now says."""
        home = self.history.home_of(name)
        if home and (doubt := self._out_of_date(name, home)):
            return doubt
        report = self._try(name) if name in self.namespace else self._unanswered(name)
        if report.state is AnswerState.WRONG:
            return replace(report, hints=[*report.hints, Hint(_RERUN)])
        if report.passes and home and home.error:
            after = (
                f"Its cell goes on to raise `{home.error}` at line {home.error_line}: mend that."
            )
            return replace(report, hints=[*report.hints, Hint(after)])
        return report

    def advice(self, name: str) -> list[str]:
        """What to write instead, if the answer shows one of the usual slips with SymPy."""
        if not self.questions[name].symbols:
            return leaked_symbols(self.namespace.get(name), self.namespace)
        home = self.history.home_of(name)
        return derivation_advice(home.tree, name, self.namespace) if home and home.tree else []

    def _out_of_date(self, name: str, home: CellRun) -> CheckResult | None:
        if self._was_edited_since(home):
            finding = "was not checked: its cell has been edited since it was run"
            remarks = []
        elif home.stopped_before(name):
            finding = "was not checked: its cell stopped with an error"
            where = f" at line {home.error_line}" if home.error_line else ""
            remarks = [f"The cell raised `{home.error}`{where}.", *self.advice(name)]
            if home.error == "NotImplementedError":
                remarks.append(f"Delete the line {_STUB}.")
        elif not home.defines(name):
            finding = "was not checked: its cell no longer defines it"
            remarks = self._similar_name(name) or ["Give your answer that name again."]
        else:
            return None
        return CheckResult(name, AnswerState.DOUBTFUL, finding, [*map(Hint, remarks), Hint(_RERUN)])

    def _was_edited_since(self, run: CellRun) -> bool:
        """A kernel cannot see the editor, but it can see what was saved after the cell ran."""
        if self.saved is None or self.saved.time <= run.time:
            return False
        same_cell = (cell for cell in self.saved.cells if cell.cell_id == run.cell_id)
        return any(cell.source.split() != run.typed.split() for cell in same_cell)

    def _unanswered(self, name: str) -> CheckResult:
        if similar := self._similar_name(name):
            return CheckResult(
                name, AnswerState.DOUBTFUL, "is not answered by that name", [Hint(similar[0])]
            )
        what_next = f"Put your answer in place of {_STUB}, and run its cell."
        return CheckResult(name, AnswerState.BLANK, "is not answered yet", [Hint(what_next)])

    def _similar_name(self, name: str) -> list[str]:
        needs_a_function = callable(self.namespace.get(name))
        others = {
            other.lower(): other
            for other, value in self.namespace.items()
            if other not in self.questions and (callable(value) or not needs_a_function)
        }
        return [
            f"There is a `{others[found]}`. If that is your answer, call it `{name}`."
            for found in difflib.get_close_matches(name.lower(), others, 1, _SIMILARITY)
        ]

    def _try(self, name: str) -> CheckResult:
        expectations = self.questions[name]
        inputs = [case.input for case in expectations.cases]
        errors: list[BaseException] = []
        limit, printed = TimeLimit(), Printed()
        try:
            limit.start()
            with contextlib.redirect_stdout(printed):
                outcomes = try_answer(
                    self.namespace, expectations.probe, inputs, on_error=errors.append
                )
        except KeyboardInterrupt as interruption:
            if not limit.expired:
                raise
            return self._too_slow(name, limit.seconds, interruption, printed.getvalue())
        finally:
            limit.stop()
        program = running_program(self.namespace) if expectations.rules else None
        hints = assess(expectations, outcomes, program).hints
        if not hints and expectations.form_only:
            finding = "has the right form"
            return CheckResult(
                name, AnswerState.UNJUDGED, finding, [Hint(_JUDGED_LATER)], printed.getvalue()
            )
        if not hints:
            finding = f"is right on all {len(inputs)} public examples"
            return CheckResult(
                name, AnswerState.RIGHT, finding, [Hint(_HIDDEN_TESTS)], printed.getvalue()
            )
        if len(errors) == len(inputs) and all(map(self._is_stub, errors)):
            return self._unanswered(name)
        if advice := self.advice(name):  # The results are then a symptom, and no cause.
            hints = [Hint(sentence) for sentence in advice]
        if errors and (line := self._line_of(errors[0])):
            hints = [*hints, Hint(f"The `{type(errors[0]).__name__}` arose here:", example=line)]
        return CheckResult(name, AnswerState.WRONG, "is not right yet", hints, printed.getvalue())

    def _too_slow(
        self, name: str, seconds: float, where: BaseException, printed: str
    ) -> CheckResult:
        hint = Hint(
            "The grader would stop it too. Is there a loop that never ends? It had got to here:",
            example=self._line_of(where),
        )
        finding = f"was stopped after {seconds:g} seconds"
        return CheckResult(name, AnswerState.WRONG, finding, [hint], printed, ran_out_of_time=True)

    def _is_stub(self, error: BaseException) -> bool:
        """Whether the answer itself is still the placeholder, and not a function that it calls."""
        return is_placeholder(error, self.namespace) and len(self._own_frames(error)) == 1

    def _own_frames(self, error: BaseException) -> list[traceback.FrameSummary]:
        return [
            traceback.FrameSummary(frame.f_code.co_filename, line, frame.f_code.co_name)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is self.namespace
        ]

    def _line_of(self, error: BaseException) -> str:
        """The student's own last line on the way to an error, even one inside a library."""
        frames = self._own_frames(error)
        if not frames:
            return ""
        last = frames[-1]
        code = linecache.getline(last.filename, last.lineno or 0).strip()
        return f"line {last.lineno} of its cell, in {last.name}:\n    {code}"


def is_placeholder(error: BaseException, namespace: Mapping[str, Any]) -> bool:
    """Whether an error comes from an unanswered question, and not from a library's own gap."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    raised_in_notebook = bool(frames) and frames[-1].f_globals is namespace
    return type(error) is NotImplementedError and raised_in_notebook
