"""Running a submission's notebooks one after another, each among the files that the last left."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.execution.parent.launchers import Launcher
from autograder.execution.parent.session import Abandoned, Session
from autograder.execution.protocol.messages import Watch
from autograder.grading.bookmarked import BookmarkedRun, needs_no_copies
from autograder.grading.cheats import may_define_comparisons
from autograder.grading.passes import NotebookRun
from autograder.grading.plan import GradingPlan
from autograder.grading.programs import attach_programs
from autograder.grading.step_runner import CELLS_OF_OUTPUT
from autograder.grading.steps import Step, Steps, steps_of
from autograder.notebooks.cells import Cell, Template, write_notebook
from autograder.repair.aligned import AlignedCell
from autograder.workspace.files import Files
from autograder.workspace.settings import MEGABYTE


@dataclass(frozen=True)
class Run:
    """What came of running a submission."""

    steps: Steps
    given_up: str = ""  # why it did not reach the end
    files: Files = field(default_factory=dict)  # what the open pass left in the working folder
    skipped: bool = False  # a test ran in a copy that had not run an earlier plain hidden test


def run_submission(
    plan: GradingPlan,
    launcher: Launcher,
    notebooks: Mapping[str, list[AlignedCell]],
    files: Files,
    *,
    may_skip: bool = True,
) -> Run:
    """Run every notebook. Without `may_skip`, all of a notebook's tests share one process."""
    steps = steps_of(plan, notebooks)
    files = {**files, **{f"{t.name}.ipynb": _as_handed_in(t, steps) for t in plan.templates}}
    _set_watches(plan, steps, files)
    runner = _Runner(launcher, files, files, may_skip)
    try:
        for number, notebook in enumerate(steps.values(), start=1):
            runner.run(notebook, is_last=number == len(steps))
    except Abandoned as reason:
        return Run(steps, str(reason), skipped=runner.skipped)
    finally:
        attach_programs(steps, {**files, **runner.open_files})
    room = sum(map(len, files.values())) + CELLS_OF_OUTPUT * launcher.limits.output_mb * MEGABYTE
    fits = sum(map(len, runner.open_files.values())) <= room
    return Run(steps, files=runner.open_files if fits else {}, skipped=runner.skipped)


def _set_watches(plan: GradingPlan, steps: Steps, files: Files) -> None:
    modules = {name: content for name, content in files.items() if name.endswith(".py")}
    given = [name for name, content in modules.items() if plan.files.get(name) == content]
    own = [content.decode(errors="replace") for n, content in modules.items() if n not in given]
    own += [
        step.cell.source
        for notebook in steps.values()
        for step in notebook
        if step.cell.cell_type == "code" and not step.is_given
    ]
    classes = any(map(may_define_comparisons, own))
    for name, notebook in steps.items():
        for step in notebook:
            if step.cell.is_test and step.expectations is None:
                step.watch = Watch(plan.watched_names[name][step.cell.grade_id], given, classes)


@dataclass
class _Runner:
    launcher: Launcher
    open_files: Files
    hidden_files: Files  # other than the open ones only if a plain hidden test led to a write
    may_skip: bool
    seconds: float = 0
    skipped: bool = False

    def run(self, steps: Sequence[Step], *, is_last: bool) -> None:
        start = self.open_files
        if self.hidden_files != start:
            self._show_apart(steps, start)
            with Session(self.launcher, self.hidden_files, self.seconds) as session:
                NotebookRun(session, steps).score_everything()
                self.hidden_files, self.seconds = session.files(), session.seconds_used
        elif needs_no_copies(steps):
            self._run_with_bookmarks(steps, start)
        else:
            self._run_with_copies(steps, start, is_last=is_last)

    def _run_with_bookmarks(self, steps: Sequence[Step], start: Files) -> None:
        with Session(self.launcher, start, self.seconds) as session:
            notebook = BookmarkedRun(session, steps)
            notebook.open_pass()
            self.open_files = self.hidden_files = session.files()
            notebook.hidden_pass()
            self.seconds = session.seconds_used

    def _run_with_copies(self, steps: Sequence[Step], start: Files, *, is_last: bool) -> None:
        with Session(self.launcher, start, self.seconds) as session:
            notebook = NotebookRun(session, steps, passes_files_on=not is_last)
            notebook.open_pass(may_skip=self.may_skip)
            self.open_files = self.hidden_files = session.files()
            notebook.hidden_pass()
            if not notebook.ends_as_shown and (notebook.unshown or not is_last):
                self.hidden_files = session.files()
            self.seconds = session.seconds_used
        self.skipped |= notebook.skipped
        # A definition may fail or warn after all, and a test's visible part may write a file.
        showed = any(step.outputs for step in notebook.unshown if not step.has_secrets)
        if showed or (notebook.unshown and self.hidden_files != self.open_files):
            self._show_apart(steps, start)

    def _show_apart(self, steps: Sequence[Step], files: Files) -> None:
        """Take what is shown from a process of its own."""
        twins = [Step(step.cell, step.slot, step.released, step.expectations) for step in steps]
        with Session(self.launcher, files, self.seconds) as session:
            NotebookRun(session, twins).show_everything()
            self.open_files, self.seconds = session.files(), session.seconds_used
        for step, twin in zip(steps, twins, strict=True):
            step.shown = twin.shown


def _as_handed_in(template: Template, steps: Steps) -> bytes:
    """For code that reads or runs a notebook of the assignment."""
    cells = [
        Cell(step.cell.cell_type, step.released, step.cell.id, step.cell.metadata)
        for step in steps.get(template.name, [])
    ]
    return write_notebook(cells, template.metadata)
