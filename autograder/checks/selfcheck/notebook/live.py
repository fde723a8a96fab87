"""`selfcheck` in a running notebook: it watches the cells, and shows what the checks find.

In Jupyter a failed check is shown and not raised, and no error ends *Run All*, just as none ends
grading. Anywhere else, and under nbgrader's Validate, a failed check raises `NotYetRight`.
"""

import contextlib
import difflib
import functools
import os
import sys
import time
import traceback
from collections.abc import Iterator
from typing import Any

from ..questions.examples import EXAMPLES_FILE, read_examples
from ..questions.expectations import Expectations
from .checking import Checker, is_placeholder
from .history import CellHistory, CellRun, line_in_cell
from .limits import SECONDS_FILE, TimeLimit
from .nearby_files import packed_text, saved_notebook
from .reports import (
    AnswerState,
    CheckResult,
    TableRow,
    note_html,
    report_html,
    table_html,
    table_text,
)

_history = CellHistory()
_endless: dict[str, Any] = {}  # the answers that ran out of time, by name


class NotYetRight(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback through the checker's own code."""
        return str(self).splitlines()


def check_one(name: str, namespace: dict[str, Any]) -> None:
    """Check one answer, and say what was found."""
    if name not in _questions():
        nearest = difflib.get_close_matches(str(name), _questions(), 1, 0)
        example = f', as in selfcheck("{nearest[0]}")' if nearest else ""
        raise NotYetRight(f"No question is called {name!r}. Give its name in quotes{example}.")
    report = _check(name, _checker(namespace))
    print(report.printed, end="")
    if not report.passes and not _is_watched_by_a_person():
        raise NotYetRight(str(report))
    _show(str(report), report_html(report))


def check_all(namespace: dict[str, Any]) -> None:
    """Check every answer afresh, and show a table of what passes and what is left."""
    checker = _checker(namespace)
    rows = list(_rows(checker))
    coded = [row.report for row in rows if row.report.name]
    passing = sum(report.passes for report in coded)
    closing = [
        f"{passing} of {len(coded)} answers pass their checks here. "
        "Hidden tests follow after you hand in."
    ]
    if len(coded) < len(rows):
        closing.append("Written answers are read from the saved file, so save before you run this.")
    _show(table_text(rows, closing), table_html(rows, closing))


def watch_cells() -> None:
    """From now on, keep track of the cells that this Jupyter kernel runs, if it is one."""
    shell = _jupyter_shell()
    if shell is not None:
        for name in (EXAMPLES_FILE, SECONDS_FILE):  # A new release may replace the archive.
            packed_text(name)
        watcher = _Watcher(shell)
        shell.events.register("pre_run_cell", watcher.before)
        shell.events.register("post_run_cell", watcher.after)
        if _is_watched_by_a_person():
            shell.set_custom_exc((NotImplementedError, KeyboardInterrupt), watcher.explain)


class _Watcher:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._limit: TimeLimit | None = None

    def before(self, cell: Any) -> None:
        """A cell that uses an endless answer gets a time limit. No other does."""
        self._limit = None
        namespace = self._shell.user_ns
        endless = {name for name, answer in _endless.items() if namespace.get(name) is answer}
        if endless and endless & self._run_of(cell).reads():
            self._limit = TimeLimit()
            self._limit.start()

    def after(self, result: Any) -> None:
        """Record the cell, add advice to its error, and let *Run All* go on to the next."""
        ran_out_of_time = self._limit is not None and self._limit.expired
        if self._limit:
            self._limit.stop()
        if result is None:  # An asynchronous cell was cancelled.
            return
        error = result.error_before_exec or result.error_in_exec
        run = self._run_of(result.info, error)
        _history.runs.append(run)
        was_stopped_by_hand = isinstance(error, KeyboardInterrupt) and not ran_out_of_time
        if error is None or was_stopped_by_hand or not _is_watched_by_a_person():
            return
        checker = _checker(self._shell.user_ns)
        derivations = [name for name, asked in _questions().items() if asked.symbols]
        for name in filter(run.defines, derivations):
            _note(AnswerState.WRONG, checker.advice(name))
        # The error has been shown. The kernel drops the waiting cells only if it is still here.
        result.error_before_exec = result.error_in_exec = None

    def explain(self, shell: Any, kind: Any, error: BaseException, trace: Any, **_: Any) -> None:
        """An unanswered question and an endless one each get a sentence, and no traceback."""
        if self._limit and self._limit.expired:
            stopped = f"This cell was stopped after {self._limit.seconds:g} seconds."
            _note(AnswerState.WRONG, [f"{stopped} It uses an answer that does not finish."])
        elif is_placeholder(error, shell.user_ns):
            _note(AnswerState.BLANK, [_what_is_missing(error)])
        else:
            shell.showtraceback((kind, error, trace))

    def _run_of(self, cell: Any, error: BaseException | None = None) -> CellRun:
        python = cell.raw_cell
        with contextlib.suppress(Exception):  # The cell has failed for the same reason.
            python = self._shell.transform_cell(cell.raw_cell)
        failure = (type(error).__name__, line_in_cell(error)) if error else ("", 0)
        return CellRun(cell.cell_id, cell.raw_cell, python, time.time(), *failure)


def _what_is_missing(placeholder: BaseException) -> str:
    function = traceback.extract_tb(placeholder.__traceback__)[-1].name
    if function == "<module>":
        return "This cell still holds `raise NotImplementedError()`. Your answer takes its place."
    return f"This cell needs `{function}`, which is not answered yet."


def _rows(checker: Checker) -> Iterator[TableRow]:
    """The questions of this notebook in their order or, if it cannot be read, of the assignment."""
    if checker.saved is None:
        yield from (TableRow("", _check(name, checker)) for name in _questions())
        return
    left = list(_questions())
    for cell in checker.saved.cells:
        if cell.is_written_answer and cell.is_blank:
            yield TableRow(cell.heading, CheckResult("", AnswerState.BLANK, "not written yet"))
        elif cell.is_written_answer:
            yield TableRow(
                cell.heading,
                CheckResult("", AnswerState.UNJUDGED, "written; a person will mark it"),
            )
        for name in [name for name in left if name in cell.checked_names]:
            left.remove(name)
            yield TableRow(cell.heading, _check(name, checker))


def _check(name: str, checker: Checker) -> CheckResult:
    report = checker.check(name)
    _endless.pop(name, None)
    if report.ran_out_of_time:
        _endless[name] = checker.namespace[name]
    return report


def _checker(namespace: dict[str, Any]) -> Checker:
    return Checker(_questions(), namespace, _history, saved_notebook(namespace))


@functools.cache
def _questions() -> dict[str, Expectations]:
    return read_examples(packed_text(EXAMPLES_FILE))


def _jupyter_shell() -> Any:
    kernel = sys.modules.get("ipykernel.zmqshell")
    shell = sys.modules["IPython"].get_ipython() if kernel else None
    return shell if kernel and isinstance(shell, kernel.ZMQInteractiveShell) else None


def _is_watched_by_a_person() -> bool:
    """nbgrader sets this variable while it validates or grades, and goes by errors alone."""
    return _jupyter_shell() is not None and "NBGRADER_EXECUTION" not in os.environ


def _note(state: AnswerState, sentences: list[str]) -> None:
    if sentences:
        _show("\n".join(sentences), note_html(state, sentences))


def _show(text: str, markup: str) -> None:
    if _is_watched_by_a_person():
        from IPython.display import display

        display({"text/plain": text, "text/html": markup}, raw=True)
    else:
        print(text)
