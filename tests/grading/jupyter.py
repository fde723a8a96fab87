"""The same cells in a real ipykernel and in the engine, each reduced to what can be compared."""

import contextlib
import os
import tempfile
from dataclasses import dataclass

import nbformat
from jupyter_client.manager import start_new_kernel

from autograder.grading.plan import GradingPlan
from autograder.grading.running import run_submission
from autograder.grading.scoring import score_test
from autograder.notebooks.cells import Cell, Template
from autograder.repair.aligned import AlignedCell

# Starting a kernel takes longer than a hundred cells do, so one is put back as it was instead.
RESET = """
get_ipython().reset(new_session=False)
import decimal, mpmath, os, random, sys, numpy
decimal.setcontext(decimal.Context()); mpmath.mp.prec = 53; os.environ.pop("SETTING", None)
numpy.set_printoptions(precision=8)
for name in [n for n, m in sys.modules.items() if {parent!r} in str(getattr(m, "__file__", ""))]:
    del sys.modules[name]
os.chdir({folder!r}); sys.path_importer_cache.clear()
random.seed(0); numpy.random.seed(0); numpy.seterr(all="warn", under="ignore")
get_ipython().ast_node_interactivity = "last_expr"
get_ipython().run_line_magic("precision", "")
get_ipython().reset(new_session=False)
"""


@dataclass(frozen=True)
class Check:
    """A test cell that is worth one point. Any other cell is a string."""

    visible: str = ""
    hidden: str = ""


def _source(cell, *, hidden):
    if isinstance(cell, str):
        return cell
    return "\n".join(filter(None, [cell.visible, cell.hidden if hidden else ""]))


def _comparable(outputs):
    """Printed text, values, pictures and the names of errors. Warnings name each cell's file."""
    found = []
    for output in outputs:
        data = output.get("data", {})
        if output.get("name") == "stdout":
            earlier = found.pop()[1] if found and found[-1][0] == "printed" else ""
            found.append(("printed", earlier + output["text"].replace("\r\n", "\n")))
        elif "ename" in output:
            found.append(("error", output["ename"]))
        elif data:
            found.append((sorted(data), None if "image/png" in data else data.get("text/plain")))
    return found


class Kernel:
    def __init__(self, folder):
        self._folder = str(folder)
        environment = os.environ | {"IPYTHONDIR": self._folder, "ONLY_AT_HOME": "2"}
        self._manager, self._client = start_new_kernel(cwd=self._folder, env=environment)

    def close(self):
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def outputs(self, source):
        found = []

        def keep(message):
            kind = message["msg_type"]
            if kind == "clear_output":
                found.clear()
            elif kind in ("stream", "error", "display_data", "execute_result"):
                found.append(nbformat.v4.output_from_msg(message))

        options = {"allow_stdin": False, "stop_on_error": False, "timeout": 120}
        reply = self._client.execute_interactive(source, output_hook=keep, **options)["content"]
        if reply["status"] == "error" and not any("ename" in output for output in found):
            found.append(nbformat.v4.new_output("error", ename=reply["ename"], evalue=""))
        return found

    def run(self, cells, *, hidden):
        self.outputs(RESET.format(parent=self._folder, folder=tempfile.mkdtemp(dir=self._folder)))
        return [self.outputs(_source(cell, hidden=hidden)) for cell in cells]

    def run_all_and_save(self, path):
        """What a student does before handing in, in the notebook's own folder."""
        notebook = nbformat.read(path, 4)
        self.outputs(RESET.format(parent=self._folder, folder=str(path.parent)))
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        for count, cell in enumerate(code, start=1):
            cell.outputs, cell.execution_count = self.outputs(cell.source), count
        nbformat.write(notebook, path)


def in_jupyter(kernel, cells):
    """What the released notebook shows, and the whole one's scores by nbgrader's rule."""
    released = kernel.run(cells, hidden=False)
    has_hidden = any(isinstance(cell, Check) and cell.hidden for cell in cells)
    whole = kernel.run(cells, hidden=True) if has_hidden else released
    shown = [
        _comparable(o) for cell, o in zip(cells, released, strict=True) if isinstance(cell, str)
    ]
    return shown, [
        _score(o) for cell, o in zip(cells, whole, strict=True) if isinstance(cell, Check)
    ]


def _score(outputs):
    if any("ename" in output for output in outputs):
        return 0
    for output in outputs:
        if output["output_type"] == "execute_result":
            with contextlib.suppress(ValueError):
                return float(output["data"]["text/plain"])
    return 1


def run_in_engine(launcher, cells):
    def as_cell(number, cell, *, hidden):
        roles = {"grade": True, "points": 1} if isinstance(cell, Check) else {"solution": True}
        metadata = {"nbgrader": {**roles, "grade_id": f"c{number}"}}
        return Cell("code", _source(cell, hidden=hidden), f"c{number}", metadata)

    whole, released = (
        [as_cell(number, cell, hidden=hidden) for number, cell in enumerate(cells)]
        for hidden in (True, False)
    )
    plan = GradingPlan("ps1", [Template("ps1", {}, whole, whole, released)], {}, {})
    aligned = [AlignedCell(cell, slot) for slot, cell in enumerate(whole)]
    return run_submission(plan, launcher, {"ps1": aligned}, {})


def in_engine(launcher, cells):
    """The same from the engine."""
    steps = run_in_engine(launcher, cells).steps["ps1"]
    shown = [_comparable(step.shown) for step in steps if not step.cell.is_test]
    return shown, [score_test(step).value for step in steps if step.cell.is_test]
