"""Checking one answer as the grader would find it, once it is known to be the latest."""

import ast
import contextlib
import difflib
import io
import linecache
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..diagnosis.verdict import Hint, assess
from ..kinds import MultipleChoice, Plot
from ..kinds.figures.showing import shown_figures
from ..questions.calls import try_answer
from ..questions.expectations import Expectations
from ..reach import running_program, statements_of
from ..scopes import names_defined
from ..seeding import drawn_for, plain_id
from ..values.arguments import Call
from .first_steps import choice_advice, derivation_advice, leaked_symbols, notation_advice
from .history import CellHistory, CellRun, missing_name
from .limits import Printed, TimeLimit, cell_seconds
from .nearby_files import SavedNotebook, packed_text
from .outline import ReleasedQuestion
from .placement import Below, below_check
from .practice import judged_for_practice
from .reports import AnswerState, CheckResult

_RERUN = "After you edit an answer, run its cell again (Shift+Enter), and then this check."
_HIDDEN_TESTS = "Hidden tests on other inputs follow after you hand in."
_JUDGED_LATER = (
    "It is the kind of answer that was asked for. Whether it is the right one is told only after "
    "you hand in, as a check would give it away."
)
_STUB = "`raise NotImplementedError()`"
_SIMILARITY = 0.8
_FIGURE_DPI = 80


@dataclass(frozen=True)
class Checker:
    """Checks the answers in a running notebook, whose variables are `namespace`."""

    questions: Mapping[str, Expectations]
    outline: Sequence[ReleasedQuestion]
    namespace: dict[str, Any]
    history: CellHistory
    saved: SavedNotebook | None

    def question(self, name: str) -> ReleasedQuestion:
        """The question as it was released."""
        unlisted = ReleasedQuestion("", "", 0, "?", "?", name, "")  # Its test calls no `selfcheck`.
        return next((each for each in self.outline if each.name == name), unlisted)

    def check(self, name: str, *, with_figure: bool = False) -> CheckResult:
        """Judge the answer without what only the cells below its check define."""
        below = below_check(self.question(name), self.saved, self.history)
        home = self.history.home_of(name)
        with below.hidden_from(self.namespace):
            report = (
                self.edited_since(name)
                or self._out_of_date(name, home, below)
                or self._judge(name, home, with_figure)
            )
        if self.questions[name].form_only:
            if fault := id_fault(self.namespace):
                return CheckResult(name, AnswerState.DOUBTFUL, "was not checked", [Hint(fault)])
            report = judged_for_practice(report, self.namespace)
        if report.missing_name in self._given_in_stubs():  # a slip, and nothing to be moved
            return replace(report, missing_name="")
        if report.missing_name and (move := below.hint_on(report.missing_name)):
            return replace(report, hints=[move, Hint(_RERUN)], remarks=[move])
        return report

    def advice_on_cell(self, name: str) -> list[str]:
        """What to write instead, if the answer's cell shows one of the usual slips."""
        home, asked = self.history.home_of(name), self.questions[name]
        if home is None or home.tree is None:
            return []
        if isinstance(asked.kind, MultipleChoice):
            return choice_advice(home.tree, name, asked.kind.choices)
        if asked.symbols:
            return derivation_advice(home.tree, name, self.namespace)
        return notation_advice(home.tree, self.namespace, "np")

    def edited_since(self, name: str) -> CheckResult | None:
        """A report that says so, if the answer's cell was saved with other text after it ran."""
        run = self.history.home_of(name)
        if run is None or self.saved is None or self.saved.time <= run.time:
            return None
        for cell in self.saved.cells:
            if cell.cell_id == run.cell_id and cell.source.split() != run.typed.split():
                return _not_checked(name, "its cell has been edited since it was run", [])
        return None

    def _out_of_date(self, name: str, home: CellRun | None, below: Below) -> CheckResult | None:
        if home is None:
            return None
        if home.stopped_before(name):
            where = f" at line {home.error_line}" if home.error_line else ""
            remarks = [f"The cell raised `{home.error}`{where}.", *self.advice_on_cell(name)]
            if home.error == "NotImplementedError":
                remarks.append(f"Delete the line {_STUB}.")
            report = _not_checked(name, "its cell stopped with an error", remarks)
            # `answer = b` lacks its quotes, whether or not there is a `b` further down.
            return report if len(remarks) > 1 else replace(report, missing_name=home.missing_name)
        if name not in home.defined:
            remarks = self._similar_name(name) or ["Give your answer that name again."]
            return _not_checked(name, "its cell no longer defines it", remarks)
        too_late = (home.reads() & below.names) - self._given_in_stubs()
        if too_late and not callable(self.namespace.get(name)):
            report = _not_checked(name, "its cell needs one that is further down", [])
            return replace(report, missing_name=min(too_late))
        return None

    def _given_in_stubs(self) -> set[str]:
        stubs = [each for question in self.outline for each in statements_of(question.stub)]
        return names_defined(*stubs, with_imports=False) - self.questions.keys()

    def _judge(self, name: str, home: CellRun | None, with_figure: bool) -> CheckResult:
        report = self._try(name, with_figure) if name in self.namespace else self._unanswered(name)
        if home and report.state is not AnswerState.BLANK:
            report = replace(report, version=home.typed, run_at=home.time)
        if report.state is AnswerState.WRONG:
            return replace(report, hints=[*report.hints, Hint(_RERUN)])
        if report.passes and home and home.error:
            after = (
                f"Its cell goes on to raise `{home.error}` at line {home.error_line}: mend that."
            )
            return replace(report, hints=[*report.hints, Hint(after)])
        return report

    def _unanswered(self, name: str) -> CheckResult:
        if self._has_work_beside_stub(name):
            hint = Hint(f"Delete the line {_STUB}, which stops your answer, and run its cell.")
            return CheckResult(name, AnswerState.WRONG, f"still reaches {_STUB}", [hint])
        if similar := self._similar_name(name):
            return CheckResult(
                name, AnswerState.DOUBTFUL, "is not answered by that name", [Hint(similar[0])]
            )
        what_next = f"Put your answer in place of {_STUB}, and run its cell."
        return CheckResult(name, AnswerState.BLANK, "is not answered yet", [Hint(what_next)])

    def _has_work_beside_stub(self, name: str) -> bool:
        home = self.history.home_of(name)
        if home is None or home.tree is None:
            return False
        return bool(
            _body(home.tree.body, name) - _body(statements_of(self.question(name).stub), name)
        )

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
            if not self.history.was_renamed(others[found], name)
        ]

    def _try(self, name: str, with_figure: bool) -> CheckResult:
        expectations = self.questions[name]
        inputs = [case.input for case in expectations.cases]
        errors: list[BaseException] = []
        limit, printed, figure = TimeLimit(cell_seconds()), Printed(), b""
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
        if len(errors) == len(inputs) and all(map(self._is_stub, errors)):
            return self._unanswered(name)
        if with_figure and isinstance(expectations.kind, Plot) and inputs and not errors:
            figure = _picture(self.namespace[name], inputs[0].arguments())
        program = running_program(self.namespace) if expectations.rules else None
        if hints := assess(expectations, outcomes, program).hints:
            report = self._wrong(name, hints, errors)
        elif expectations.form_only:
            finding = "is answered, but cannot be judged here"
            report = CheckResult(name, AnswerState.UNJUDGED, finding, [Hint(_JUDGED_LATER)])
        else:
            finding = f"is right on all {len(inputs)} public examples"
            report = CheckResult(name, AnswerState.RIGHT, finding, [Hint(_HIDDEN_TESTS)])
        return replace(report, printed=printed.getvalue(), figure=figure)

    def _wrong(self, name: str, hints: list[Hint], errors: list[BaseException]) -> CheckResult:
        leaked = leaked_symbols(self.namespace[name], self.namespace)
        advice = [Hint(sentence) for sentence in leaked + self.advice_on_cell(name)]
        if advice and (leaked or self.questions[name].symbols):
            hints = []  # The results are then a symptom, and no cause.
        missing = missing_name(errors[0]) if errors and not advice else ""
        hints = advice + hints
        if errors and (line := self._line_of(errors[0])):
            hints.append(Hint(f"The `{type(errors[0]).__name__}` arose here:", example=line))
        return CheckResult(name, AnswerState.WRONG, "is not right yet", hints, missing_name=missing)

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


def id_fault(namespace: Mapping[str, Any]) -> str:
    """What is amiss with `my_id`, in a notebook that has own numbers. Empty if nothing is."""
    if not (drawn_for or "my_id" in namespace) or not packed_text("term.txt"):
        return ""
    my_id = plain_id(namespace.get("my_id"))
    if not my_id:
        return 'Your id is blank. Type it between the quotes of `my_id = ""`, and run all cells.'
    if others := set(drawn_for.values()) - {my_id}:
        return (
            f"Some of the numbers above are for the id `{min(others)}`, and yours is now "
            f"`{my_id}`. Run all cells again, and answer for the numbers that they then show."
        )
    return ""


def is_placeholder(error: BaseException, namespace: Mapping[str, Any]) -> bool:
    """Whether an error comes from an unanswered question, and not from a library's own gap."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    raised_in_notebook = bool(frames) and frames[-1].f_globals is namespace
    return type(error) is NotImplementedError and raised_in_notebook


def _not_checked(name: str, cause: str, remarks: list[str]) -> CheckResult:
    hints = [*map(Hint, remarks), Hint(_RERUN)]
    return CheckResult(name, AnswerState.DOUBTFUL, f"was not checked: {cause}", hints)


def _body(statements: Sequence[ast.stmt], function: str) -> set[str]:
    """The statements of the last function of that name, whatever their layout."""
    bodies = [s.body for s in statements if isinstance(s, ast.FunctionDef) and s.name == function]
    return set(map(ast.dump, bodies[-1])) if bodies else set()


def _picture(answer: Any, arguments: Call) -> bytes:
    """What the answer draws, as a PNG. It is empty if that cannot be rendered."""
    image = io.BytesIO()
    with contextlib.suppress(Exception), contextlib.redirect_stdout(Printed()):
        drawn = list(shown_figures(answer, arguments))
        drawn[-1].savefig(image, format="png", dpi=_FIGURE_DPI, bbox_inches="tight")
    return image.getvalue()
