"""Watching the cells that a Jupyter kernel runs: their history, their errors and their time."""

import contextlib
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .checking import Checker, is_placeholder
from .history import CellHistory, CellRun, is_top_level, line_in_cell, missing_name
from .limits import TimeLimit, cell_seconds
from .reports import AnswerState
from .showing import is_watched_by_a_person, show_note

_SECONDS_FOR_AN_ENDLESS_ANSWER = 1
_RUN_AGAIN = "If it is only slow, run it again now, and it will not be stopped."


class CellWatcher:
    def __init__(self, shell: Any, history: CellHistory, checker: Callable[[], Checker]) -> None:
        self._shell = shell
        self._history = history
        self._checker = checker
        self._answers = set(checker().questions)
        self._names_before = set(shell.user_ns)
        self._limit: TimeLimit | None = None
        self._why_stopped = ""
        self._last_stopped: CellRun | None = None

    def before(self, cell: Any) -> None:
        """Note what the cell starts from, and begin to count its time."""
        run = self._run_of(cell)
        self._history.running_cell = run.cell_id
        self._names_before = set(self._shell.user_ns)
        self._limit = self._limit_for(run) if is_watched_by_a_person() else None
        if self._limit:
            self._limit.start()

    def _limit_for(self, run: CellRun) -> TimeLimit | None:
        """A cell that gives or uses an answer is stopped. Any other is the student's affair."""
        seconds, reads = cell_seconds(), run.reads()
        if "selfcheck" in reads:  # A check has a limit of its own.
            return None
        is_second_try = self._last_stopped is not None and self._last_stopped.typed == run.typed
        if is_second_try or self._answers.isdisjoint(reads | run.defined):
            if "get_ipython" in reads:  # The grader leaves out `%pip install` and the like.
                return None
            return TimeLimit(
                seconds,
                notice=f"This cell has run for {seconds:g} seconds, which is all that the grader "
                "allows. If it has a loop that never ends, press the stop button.",
            )
        if endless := (reads - run.defined) & self._history.endless(self._shell.user_ns):
            self._why_stopped = f"This cell was stopped: `{min(endless)}` does not finish."
            return TimeLimit(min(seconds, _SECONDS_FOR_AN_ENDLESS_ANSWER))
        self._why_stopped = (
            f"This cell was stopped after {seconds:g} seconds, as the grader would stop it. "
            "Is there a loop that never ends, here or in an answer that it calls?"
        )
        return TimeLimit(seconds)

    def after(self, result: Any) -> None:
        """Record the cell, add advice to its error, and let *Run All* go on to the next."""
        ran_out_of_time = self._limit is not None and self._limit.expired
        if self._limit:
            self._limit.stop()
        if result is None:  # An asynchronous cell was cancelled.
            return
        error = result.error_before_exec or result.error_in_exec
        run = replace(
            self._run_of(result.info), new_names=self._shell.user_ns.keys() - self._names_before
        )
        if error:
            run = replace(run, error=type(error).__name__, error_line=line_in_cell(error))
            run = replace(run, missing_name=missing_name(error))
        self._history.runs.append(run)
        self._last_stopped = run if ran_out_of_time else None
        was_stopped_by_hand = isinstance(error, KeyboardInterrupt) and not ran_out_of_time
        if error is None or was_stopped_by_hand or not is_watched_by_a_person():
            return
        for name in sorted(self._answers & run.defined):
            show_note(AnswerState.WRONG, self._checker().advice_on_cell(name))
        # The error has been shown. The kernel drops the waiting cells only if it is still here.
        result.error_before_exec = result.error_in_exec = None

    def explain(self, shell: Any, kind: Any, error: BaseException, trace: Any, **_: Any) -> None:
        """An unanswered question and an endless one each get a sentence, and no traceback."""
        if self._limit and self._limit.expired:
            show_note(AnswerState.WRONG, [self._why_stopped, _RUN_AGAIN])
        elif is_placeholder(error, shell.user_ns):
            show_note(AnswerState.BLANK, [_what_is_missing(error)])
        else:
            shell.showtraceback((kind, error, trace))

    def _run_of(self, cell: Any) -> CellRun:
        python = cell.raw_cell
        with contextlib.suppress(Exception):  # The cell fails for the same reason.
            python = self._shell.transform_cell(cell.raw_cell)
        cell_id = getattr(cell, "cell_id", None)  # IPython 7, which Colab has, passes on none.
        return CellRun(cell_id, cell.raw_cell, python, time.time())


def _what_is_missing(placeholder: BaseException) -> str:
    function = traceback.extract_tb(placeholder.__traceback__)[-1].name
    if is_top_level(function):
        return "This cell still holds `raise NotImplementedError()`. Your answer takes its place."
    return f"This cell needs `{function}`, which is not answered yet."
