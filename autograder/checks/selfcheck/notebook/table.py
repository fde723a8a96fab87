"""The closing table: what each check found in its place, and the points that rest on it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..diagnosis.verdict import Hint
from .checking import Checker
from .history import CellHistory
from .nearby_files import SavedNotebook
from .outline import ReleasedQuestion
from .placement import move_above
from .practice import is_practice
from .reports import AnswerState, CheckResult, TableRow

_PLACEHOLDER = "YOUR ANSWER HERE"
_NOT_ONE_RUN = (
    "These cells were not run just once, from the top, so the grader may find something else. "
    "To be sure, restart the kernel (in Colab, the session) and run all cells."
)
_CHANGED_SINCE = (
    "A cell was edited or deleted after it ran, so the grader may find something else. "
    "To be sure, restart the kernel and run all cells."
)


def table_rows(checker: Checker) -> list[TableRow]:
    """One row for each question of the running notebook, in order."""
    rows = []
    for question in _in_this_notebook(checker):
        if question.name:
            report = _as_found(question.name, checker)
        else:
            report = _written(question, checker.saved)
        rows.append(TableRow(question.heading, question.points, report))
    return rows


def warning_on(rows: Sequence[TableRow], history: CellHistory, saved: SavedNotebook | None) -> str:
    """What to do if the kernel may hold something that the grader's one run would not."""
    in_order = list(dict.fromkeys(row.report.name for row in rows if row.report.name))
    if history.runs and (history.has_run_a_cell_twice() or list(history.checks) != in_order):
        return _NOT_ONE_RUN
    if saved and _has_lost_a_run(saved, history):
        return _CHANGED_SINCE
    return ""


def _has_lost_a_run(saved: SavedNotebook, history: CellHistory) -> bool:
    """Whether code that defined something was edited or deleted, and the notebook then saved."""
    kept = {tuple(cell.source.split()) for cell in saved.cells if cell.is_code}
    earlier = [run for run in history.runs if run.time < saved.time and run.defined]
    return any(tuple(run.typed.split()) not in kept for run in earlier)


def closing_lines(rows: Sequence[TableRow], saved: SavedNotebook | None) -> Iterator[str]:
    """The rows added up. An answer that no check can judge is not counted as passing."""
    coded = [row for row in rows if row.report.name]
    written = [row for row in rows if not row.report.name]
    right = [row for row in coded if row.report.state is AnswerState.RIGHT]
    unjudged = [row for row in coded if row.report.state is AnswerState.UNJUDGED]
    left = [row for row in coded if not row.report.passes]
    blank = [row for row in written if row.report.state is AnswerState.BLANK]
    tally = f"{len(right)} of {len(coded)} answers ({_worth(right)})"
    if is_practice():
        yield f"Right: {tally}. For a new problem, change `my_id` and run all cells."
    else:
        yield f"Right on the public examples: {tally}. Hidden tests follow after you hand in."
    if unjudged:
        yield f"Answered, but right or wrong is told only after you hand in: {_listed(unjudged)}."
    if left:
        yield f"Still to do or to mend: {_listed(left)}."
    if blank:
        yield f"Written answers that are blank: {_listed(blank)}."
    if written and saved:
        yield "Written answers are read from the saved file, so save before you run this."
    elif written:
        yield f"Written answers cannot be seen from here, so look at them: {_listed(written)}."


def _listed(rows: Sequence[TableRow]) -> str:
    return f"{len(rows)} ({_worth(rows)})"


def _worth(rows: Sequence[TableRow]) -> str:
    points = sum(row.points for row in rows)
    return f"{points:g} {'point' if points == 1 else 'points'}"


def _in_this_notebook(checker: Checker) -> list[ReleasedQuestion]:
    """An assignment may have several notebooks. If it is not known which this is, all count."""
    seen = set(checker.history.checks)
    for cell in checker.saved.cells if checker.saved else []:
        seen.update(cell.checked_names)
    notebooks = {question.notebook for question in checker.outline if question.name in seen}
    return [each for each in checker.outline if each.notebook in notebooks or not notebooks]


def _as_found(name: str, checker: Checker) -> CheckResult:
    """What the answer's last check found. A new one would see cells that come after it."""
    history = checker.history
    check = history.checks.get(name)
    if check is None:
        return checker.check(name)
    since = history.runs[check.runs_before :]
    if check.home and check.home.cell_id and not history.is_latest(check.home):
        return checker.check(name)  # The answer's own cell has been run again.
    if doubt := checker.edited_since(name):
        return doubt
    report = check.report
    remarks = list(report.remarks)
    # The first of these runs holds the check itself, and may have defined the answer above it.
    is_same = checker.namespace.get(name) is check.answer
    if any(name in run.defined for run in (since[1:] if is_same else since)):
        remarks.append(
            Hint(
                f"`{name}` was defined again after this check ran, and only the version above the "
                "check counts. Run the check again or, if the new one is below, move this above it."
            )
        )
    missing = report.missing_name
    if not remarks and any(missing in run.new_names for run in since):
        if checker.saved is None:
            remarks.append(move_above(missing))
        else:
            remarks.append(
                Hint(
                    f"`{missing}` was defined only after this check ran. If that is further down, "
                    "move this above your answer. Then run the check again."
                )
            )
    return replace(report, remarks=remarks)


def _written(question: ReleasedQuestion, saved: SavedNotebook | None) -> CheckResult:
    cells = [cell for cell in saved.cells if cell.grade_id == question.grade_id] if saved else []
    if not cells:
        return CheckResult("", AnswerState.UNSEEN, "a person will mark it")
    if cells[0].source.split() in ([], _PLACEHOLDER.split(), question.stub.split()):
        return CheckResult("", AnswerState.BLANK, "not written yet")
    return CheckResult("", AnswerState.UNJUDGED, "written; a person will mark it")
