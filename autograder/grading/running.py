"""Running a submission: once as it was released, for the student, and once in full, for scores."""

import ast
import contextlib
import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.execution.parent.launcher import Launcher
from autograder.execution.parent.session import Abandoned, Session
from autograder.execution.protocol.messages import Watch
from autograder.grading.cheats import may_define_comparisons
from autograder.grading.follow_through import follow_through
from autograder.grading.fresh_examples import find_fresh_examples
from autograder.grading.own_numbers import Variant
from autograder.grading.passes import CELLS_OF_OUTPUT, Pass
from autograder.grading.plan import GradingPlan
from autograder.grading.programs import attach_programs
from autograder.grading.steps import Step, Steps, steps_of
from autograder.notebooks.cells import Cell, Template, write_notebook
from autograder.notebooks.syntax import parse
from autograder.repair.aligned import AlignedCell
from autograder.workspace.files import Files
from autograder.workspace.settings import MEGABYTE

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)

_Notebooks = Sequence[Sequence[Step]]  # the code cells of each, in the order of running


@dataclass(frozen=True)
class Run:
    """What came of running a submission."""

    steps: Steps
    given_up: str = ""  # why it did not reach the end
    files: Files = field(default_factory=dict)  # what the open pass left in the working folder
    variants: Sequence[Variant] = ()  # of the notebooks that have own numbers


def run_submission(
    plan: GradingPlan, launcher: Launcher, notebooks: Mapping[str, list[AlignedCell]], files: Files
) -> Run:
    """Run the notebooks one after another, each among the files that the last left."""
    steps = steps_of(plan, notebooks)
    files = {**files, **{f"{t.name}.ipynb": _as_handed_in(t, steps) for t in plan.templates}}
    _set_watches(plan, steps, files)
    code = [_code_in(notebook) for notebook in steps.values()]
    try:
        if len(code) == 1 and not any(map(_may_show, _from_first_secret(code[0]))):
            left = _single_pass(launcher, code[0], files)
            starts: list[Files] = [files]
        else:
            left = _open_pass(launcher, code, files)
            starts = _hidden_pass(launcher, code, files)
        attach_programs(steps, {**files, **left})
        _try_wrong_answers_again(plan, launcher, steps, starts, left)
    except Abandoned as reason:
        attach_programs(steps, files)
        return Run(steps, str(reason))
    room = sum(map(len, files.values())) + CELLS_OF_OUTPUT * launcher.limits.output_mb * MEGABYTE
    fits = sum(map(len, left.values())) <= room
    return Run(steps, files=left if fits else {})


def _try_wrong_answers_again(
    plan: GradingPlan, launcher: Launcher, steps: Steps, starts: Sequence[Files], left: Files
) -> None:
    """To charge a slip once, and to find a failing example. A session starts no idle process.

    `starts` has the files that each notebook found in the hidden pass, and `left` those that the
    open pass left.
    """
    templates = [template for template in plan.templates if template.name in steps]
    for position, (template, start) in enumerate(zip(templates, starts, strict=False)):
        notebook = _code_in(steps[template.name])
        with Session(launcher, start) as session:
            follow_through(session, template, notebook, {**starts[0], **left})
        spares = {test: each for (n, test), each in plan.spares.items() if n == template.name}
        untouched_by_hidden_tests = left if position else start
        with (
            contextlib.suppress(Abandoned),
            Session(launcher, untouched_by_hidden_tests) as session,
        ):
            find_fresh_examples(session, notebook, spares)


def _open_pass(launcher: Launcher, notebooks: _Notebooks, files: Files) -> Files:
    """Gather all that the student gets, and return the files among it."""
    seconds = 0.0
    for notebook in notebooks:
        with Session(launcher, files, seconds) as session:
            this_pass = Pass(session, is_seen=True)
            for step in notebook:
                this_pass.show(step)
            files, seconds = session.files(), session.seconds_used
    return files


def _hidden_pass(launcher: Launcher, notebooks: _Notebooks, files: Files) -> list[Files]:
    """Run everything in full, up to the last test. Returns the files that each notebook found."""
    starts = []
    tests_left = sum(step.cell.is_test for notebook in notebooks for step in notebook)
    seconds = 0.0
    for notebook in notebooks:
        starts.append(files)
        with Session(launcher, files, seconds) as session:
            this_pass = Pass(session)
            for step in notebook:
                if not tests_left:
                    break
                this_pass.score(step)
                tests_left -= step.cell.is_test
            if tests_left:
                files, seconds = session.files(), session.seconds_used
    return starts


def _single_pass(launcher: Launcher, notebook: Sequence[Step], files: Files) -> Files:
    """The hidden pass of a notebook that shows nothing after its first hidden test.

    Up to that test the two passes are the same, so this one serves for both.
    """
    rest = _from_first_secret(notebook)
    with Session(launcher, files) as session:
        this_pass = Pass(session, is_seen=True)
        for step in notebook[: len(notebook) - len(rest)]:
            this_pass.score(step)
            step.shown, step.shown_public = step.outputs, step.public
        left = session.files()
        for step in rest:
            this_pass.score(step)
        wrote = bool(rest) and session.files() != left
    # A definition may fail or warn after all, and a test's visible part may write a file.
    if wrote or any(step.outputs for step in rest if not step.has_secrets):
        twins = [step.not_yet_run() for step in notebook]
        left = _open_pass(launcher, [twins], files)
        for step, twin in zip(notebook, twins, strict=True):
            step.shown = twin.shown
    return left


def _code_in(notebook: Sequence[Step]) -> list[Step]:
    return [step for step in notebook if step.cell.cell_type == "code"]


def _from_first_secret(notebook: Sequence[Step]) -> list[Step]:
    return list(itertools.dropwhile(lambda step: not step.has_secrets, notebook))


def _may_show(step: Step) -> bool:
    if step.runs_hidden_code:
        return False
    return step.cell.is_test or not _only_defines(step.cell.source)


@functools.lru_cache(maxsize=256)
def _only_defines(source: str) -> bool:
    def is_definition(node: ast.stmt) -> bool:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            return not any(isinstance(part, ast.Call) for part in ast.walk(node))
        return isinstance(node, (*_DEFINITIONS, ast.Pass))

    tree = parse(source)
    return tree is not None and all(map(is_definition, tree.body))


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


def _as_handed_in(template: Template, steps: Steps) -> bytes:
    """For code that reads or runs a notebook of the assignment."""
    cells = [
        Cell(step.cell.cell_type, step.released, step.cell.id, step.cell.metadata)
        for step in steps.get(template.name, [])
    ]
    return write_notebook(cells, template.metadata)
