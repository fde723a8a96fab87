"""Running a submission's notebooks, in an order that lets no hidden input reach a shown output."""

import ast
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from autograder.checks.selfcheck.calls import Outcome
from autograder.checks.selfcheck.expectations import Expectations
from autograder.execution.launchers import Launcher
from autograder.execution.messages import CellReply, RunCell, TryAnswer
from autograder.execution.session import Abandoned, Halt, Session
from autograder.grading.plan import GradingPlan
from autograder.notebooks.cells import Cell, Output, Template, write_notebook
from autograder.notebooks.statements import statements
from autograder.notebooks.syntax import imported_modules, parse, walk
from autograder.repair.aligned import AlignedCell
from autograder.repair.offline import without_online_commands
from autograder.workspace.files import Files
from autograder.workspace.settings import MEGABYTE

_CELLS_OF_OUTPUT = 4  # a notebook keeps as much output as so many cells may


@dataclass
class Step:
    """One cell of a submission, and what came of running it."""

    cell: Cell
    slot: int | None
    released: str  # its source without hidden parts
    expectations: Expectations | None
    reply: CellReply | Halt | None = None  # None: it was not run
    public: Sequence[Outcome] | Halt | None = None  # of a judged test
    hidden: Sequence[Outcome] | Halt | None = None
    exposed: bool = False  # a plain hidden test ran before it, and may have left traces
    quiet_when_right: bool = False  # with the answer key, it writes nothing to stderr
    shown: list[Output] = field(default_factory=list)  # the outputs that the student may see

    @property
    def is_students(self) -> bool:
        """Whether the cell is an answer, or one that the student added."""
        return self.slot is None or self.cell.is_answer

    @property
    def runs_hidden_code(self) -> bool:
        """Whether it is a plain test with a hidden part, which runs in the student's process."""
        return self.expectations is None and self.cell.source != self.released

    @property
    def outputs(self) -> list[Output]:
        """All that the cell showed. For the student, see `shown`."""
        if isinstance(self.reply, Halt):
            text = f"The code {self.reply.reason}, and was stopped."
            return [
                {"output_type": "error", "ename": "Stopped", "evalue": text, "traceback": [text]}
            ]
        return self.reply.outputs if self.reply else []


Steps = dict[str, list[Step]]


@dataclass(frozen=True)
class Run:
    """What came of running a submission."""

    steps: Steps
    given_up: str = ""  # why it did not reach the end
    files: Files = field(default_factory=dict)  # what the working folder held then


def run_submission(
    plan: GradingPlan, launcher: Launcher, notebooks: Mapping[str, list[AlignedCell]], files: Files
) -> Run:
    """Run every notebook, and decide which outputs the student may see."""
    steps = _steps_of(plan, notebooks)
    in_order = [step for notebook in steps.values() for step in notebook]
    files = {**files, **{f"{t.name}.ipynb": _as_handed_in(t, steps) for t in plan.templates}}
    code = [step.cell.source for step in in_order if step.cell.cell_type == "code"]
    code += [content.decode(errors="ignore") for n, content in files.items() if n.endswith(".py")]
    run = _run(launcher, steps, files, draw_all=any(map(_inspects_figures, code)))
    # A plain hidden test hands its inputs to the student's code, which could show them later. So
    # a later output is the one that the student saved, or is taken from a run without those tests.
    unseen = [index for index, step in enumerate(in_order) if _needs_second_run(step)]
    for step in in_order:
        if not step.runs_hidden_code:
            printed = step.exposed and isinstance(step.reply, CellReply) and step.outputs
            step.shown = step.cell.outputs if printed else step.outputs
    if unseen:
        again = {name: list(map(_without_hidden, notebook)) for name, notebook in steps.items()}
        twins = [twin for notebook in again.values() for twin in notebook]
        for twin in twins[unseen[-1] + 1 :]:
            twin.cell = Cell("raw", "")
        _run(launcher, again, files, draw_all=True)
        for index in unseen:
            in_order[index].shown = twins[index].outputs
    return run


def _inspects_figures(source: str) -> bool:
    """Drawing fills in such things as a scatter plot's colours, which this code could read."""
    if any("check" in module.replace("selfcheck", "") for module in imported_modules(source)):
        return True  # a package that checks plots
    if not any(word in source for word in ("get_", "getp", "canvas")):
        return False  # which spares most cells the parser
    tree = parse(source)
    if tree is None:
        return True
    attributes = {node.attr for node in walk(tree) if isinstance(node, ast.Attribute)}
    names = attributes | {node.id for node in walk(tree) if isinstance(node, ast.Name)}
    return bool(names & {"getp", "canvas"}) or any(name.startswith("get_") for name in attributes)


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


def _needs_second_run(step: Step) -> bool:
    if not step.exposed or step.runs_hidden_code or not isinstance(step.reply, CellReply):
        return False
    return bool(step.outputs) and _gist(step.outputs) != _gist(step.cell.outputs)


def _as_handed_in(template: Template, steps: Steps) -> bytes:
    """For code that reads or runs a notebook of the assignment."""
    cells = [
        Cell(step.cell.cell_type, step.released, step.cell.id, step.cell.metadata)
        for step in steps.get(template.name, [])
    ]
    return write_notebook(cells, template.metadata)


def _steps_of(plan: GradingPlan, notebooks: Mapping[str, list[AlignedCell]]) -> Steps:
    def step(template: Template, aligned: AlignedCell) -> Step:
        cell, slot = aligned.cell, aligned.slot
        if slot is None:
            return Step(cell, slot, cell.source, None)
        if not cell.is_test and cell.source != template.with_hidden_tests[slot].source:
            return Step(cell, slot, cell.source, None)  # The student has typed in it.
        expectations = plan.expectations_by_test.get((template.name, cell.grade_id))
        return Step(cell, slot, template.released[slot].source, expectations)

    return {
        template.name: [step(template, aligned) for aligned in notebooks[template.name]]
        for template in plan.templates
        if template.name in notebooks
    }


def _without_hidden(step: Step) -> Step:
    source = step.released
    if step.cell.is_test and isinstance(step.reply, Halt):
        source = ""
    elif step.runs_hidden_code and all(s.kind == "assert" for s in statements(source)):
        source = ""  # it is not shown, and defines nothing for the cells that are
    return Step(Cell(step.cell.cell_type, source), step.slot, source, None)


def _gist(outputs: Sequence[Output]) -> list[object]:
    """What must be equal for saved outputs to stand for new ones. Pictures' bytes never are."""
    return [
        "a picture" if _is_picture(output) else {**output, "execution_count": None}
        for output in outputs
    ]


def _is_picture(output: Output) -> bool:
    data = output.get("data")
    return isinstance(data, dict) and "image/png" in data


def _run(launcher: Launcher, steps: Steps, files: Files, *, draw_all: bool) -> Run:
    seconds, exposed, given = 0.0, False, sum(map(len, files.values()))
    kept = _CELLS_OF_OUTPUT * launcher.limits.output_mb * MEGABYTE
    try:
        for notebook in steps.values():
            with Session(launcher, files, seconds) as session:
                room = kept
                for step in notebook:
                    if step.cell.cell_type == "code":
                        step.exposed = exposed
                        # An exposed cell with no saved picture will be drawn by the second run.
                        later = exposed and not any(map(_is_picture, step.cell.outputs))
                        draw = draw_all or step.cell.is_test or not later
                        room -= _run_cell(session, step, draw=draw, keep_outputs=room > 0)
                        exposed |= step.runs_hidden_code
                files = session.files()
                # Hidden inputs go in last, when nothing more will be shown or passed on.
                for step in notebook:
                    if step.expectations and isinstance(step.public, Sequence):
                        step.hidden = session.try_answer(
                            _request(step, step.expectations, public=False)
                        )
                seconds = session.seconds_used
    except Abandoned as reason:
        return Run(steps, str(reason))
    return Run(steps, files=files if sum(map(len, files.values())) <= given + kept else {})


def _run_cell(session: Session, step: Step, *, draw: bool, keep_outputs: bool) -> int:
    """Returns the size of the outputs."""
    source = step.released if step.expectations else step.cell.source
    if not step.is_students:
        source = without_online_commands(source)  # the instructor's own `%pip install`
    is_redundant = step.expectations is not None and _only_calls_selfcheck(source)
    if not source.strip() or is_redundant:
        step.reply = CellReply()
    else:
        step.reply = session.run(RunCell(source, draw=draw, students=step.is_students))
    if isinstance(step.reply, Halt):
        return 0
    if step.expectations and not step.reply.error:
        step.public = session.try_answer(_request(step, step.expectations, public=True))
    if step.reply.outputs and not keep_outputs:
        text = "[This notebook's output is past the limit, and was left out.]\n"
        notice = {"output_type": "stream", "name": "stdout", "text": text}
        step.reply = msgspec.structs.replace(step.reply, outputs=[notice])
    return len(msgspec.msgpack.encode(step.reply.outputs))


def _request(step: Step, expectations: Expectations, *, public: bool) -> TryAnswer:
    inputs = [case.input for case in expectations.cases if bool(case.input.text) == public]
    return TryAnswer(step.cell.grade_id, expectations.name, expectations.symbols, inputs)
