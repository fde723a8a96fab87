"""`selfcheck` in a running notebook: it watches the cells, and shows what the checks find.

In Jupyter a failed check is shown and not raised, and no error ends *Run All*, just as none ends
grading. Anywhere else, and under nbgrader's Validate, a failed check raises `NotYetRight`.
"""

import difflib
import functools
from dataclasses import replace
from typing import Any

from ..questions.examples import EXAMPLES_FILE, read_examples
from ..questions.expectations import Expectations
from .checking import Checker, id_fault
from .history import CellHistory, CheckRun
from .limits import cell_seconds
from .nearby_files import packed_text, saved_notebook
from .outline import OUTLINE_FILE, read_outline
from .practice import written_model_answers
from .reports import AnswerState, report_html, table_html, table_text
from .showing import is_watched_by_a_person, jupyter_shell, show, show_folded, show_note
from .table import closing_lines, table_rows, warning_on
from .watching import CellWatcher

_history = CellHistory()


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
    checker = _checker(namespace)
    report = checker.check(name, with_figure=is_watched_by_a_person())
    home, last = _history.home_of(name), _history.checks.get(name)
    # A call that the student added elsewhere does not speak for the question's own check.
    own_cell = checker.question(name).cell_id
    if last is None or last.cell_id != own_cell or _history.running_cell == own_cell:
        _history.checks[name] = CheckRun(
            report, _history.running_cell, len(_history.runs), home, namespace.get(name)
        )
    if home and last and last.home is home:
        report = replace(report, is_repeated=True)
    print(report.printed, end="")
    if not report.passes and not is_watched_by_a_person():
        raise NotYetRight(str(report))
    show(str(report), report_html(report))
    show_folded("The working for your numbers", report.working)


def check_all(namespace: dict[str, Any]) -> None:
    """Show a table of what each check found, and of what is left."""
    if jupyter_shell() is None:  # With no cells to watch, it is not known what has changed since.
        _history.checks.clear()
    checker = _checker(namespace)
    rows = table_rows(checker)
    closing = list(closing_lines(rows, checker.saved))
    if fault := id_fault(namespace):
        closing.insert(0, fault)
    show(table_text(rows, closing), table_html(rows, closing))
    if warning := warning_on(rows, _history, checker.saved):
        show_note(AnswerState.DOUBTFUL, [warning])
    if not fault:
        show_folded("Model answers to the written questions", written_model_answers(namespace))


def watch_cells() -> None:
    """From now on, keep track of the cells that this Jupyter kernel runs, if it is one."""
    shell = jupyter_shell()
    if shell is not None:
        cell_seconds()  # It is read now, like the rest, since a new release may replace the zip.
        watcher = CellWatcher(shell, _history, lambda: _checker(shell.user_ns))
        shell.events.register("pre_run_cell", watcher.before)
        shell.events.register("post_run_cell", watcher.after)
        if is_watched_by_a_person():
            shell.set_custom_exc((NotImplementedError, KeyboardInterrupt), watcher.explain)


def _checker(namespace: dict[str, Any]) -> Checker:
    outline = [
        question
        for question in read_outline(packed_text(OUTLINE_FILE))
        if not question.name or question.name in _questions()
    ]
    return Checker(_questions(), outline, namespace, _history, saved_notebook(namespace))


@functools.cache
def _questions() -> dict[str, Expectations]:
    return read_examples(packed_text(EXAMPLES_FILE))
