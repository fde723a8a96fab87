"""The answer key as the default reference. Its code is trusted, and runs in the grader."""

import ast
import contextlib
import io
import os
import sys
import tempfile
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.checks.selfcheck.reach import fingerprint
from autograder.errors import CourseError
from autograder.notebooks.cells import Cell, Template
from autograder.notebooks.syntax import magic_of, parse
from autograder.workspace.assignment import Assignment
from autograder.workspace.files import write_files
from autograder.workspace.given import link_shared_data


@dataclass(frozen=True)
class KeyAnswer:
    """One of the key's answers, as it stood at its test."""

    name: str
    names: dict[str, Any]  # the key's globals, which later cells go on to change
    names_then: dict[str, Any]
    errors: list[str]  # those that earlier cells raised

    def restored(self) -> Any:
        """The answer, with the globals that it reads put back as they were."""
        if self.name not in self.names_then:
            cause = f" {self.errors[-1]}" if self.errors else ""
            raise CourseError(f"the answer key does not define `{self.name}` above it.{cause}")
        self.names.update(self.names_then)
        return self.names[self.name]


def key_answers(
    template: Template, assignment: Assignment, names: dict[str, str]
) -> dict[str, KeyAnswer]:
    """Run the key as far as is needed. `names` gives the answer that each test wants, by its id."""
    answers: dict[str, KeyAnswer] = {}
    if not names:
        return answers
    namespace: dict[str, Any] = {"__name__": "answer_key", "display": print}
    errors: list[str] = []
    with _in_copy_of(assignment), quietly():
        for number, cell in enumerate(template.with_solutions, start=1):
            if cell.grade_id in names:
                found = KeyAnswer(names[cell.grade_id], namespace, dict(namespace), list(errors))
                answers[cell.grade_id] = found
                if len(answers) == len(names):
                    break
            elif cell.cell_type == "code" and not cell.is_test:
                try:
                    _run(cell, namespace)
                except Exception as error:  # As in grading, the cells after it still run.
                    where = cell.grade_id or number
                    errors.append(f"Cell {where} raises {type(error).__name__}: {error}")
    return answers


def given_code(assignment: Assignment, template: Template) -> list[str]:
    """Fingerprints of the statements that students are given, to which no rule applies."""
    cells = [cell for cell in template.released if cell.cell_type == "code" and not cell.is_answer]
    sources = [cell.source for cell in cells if not cell.is_test]
    for name, content in assignment.files.items():
        if name.endswith(".py") and not name.startswith("selfcheck/"):
            sources.append(content.decode(errors="replace"))
    trees = filter(None, map(parse, sources))
    return sorted({fingerprint(statement) for tree in trees for statement in tree.body})


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Let the instructor's code print and draw, and show none of it."""
    figures = _open_figures()
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        if "matplotlib" not in sys.modules:  # It is slow to import, and may not be needed.
            from unittest import mock

            stack.enter_context(mock.patch.dict(os.environ, MPLBACKEND="agg"))
        elif not _is_in_kernel():
            sys.modules["matplotlib"].use("agg")
        try:
            yield
        finally:
            for number in _open_figures() - figures:
                sys.modules["matplotlib.pyplot"].close(number)


def _open_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def _is_in_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and ipython.get_ipython() is not None


def _run(cell: Cell, namespace: dict[str, Any]) -> None:
    """IPython's commands are left out, except that `%time` still runs its statement."""
    for statement in (parse(cell.source) or ast.parse(cell.source)).body:
        magic = magic_of(statement)
        if magic is None:
            exec(compile(ast.Module([statement], []), "<answer key>", "exec"), namespace)
        elif magic.name == "%time":
            exec(magic.argument, namespace)


@contextlib.contextmanager
def _in_copy_of(assignment: Assignment) -> Iterator[None]:
    """What the key writes must not land in `source/`, from where it would be released."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        work = link_shared_data(Path(folder), assignment.links)
        data = {name: file.read() for name, file in assignment.data.items()}
        write_files(work, {**data, **assignment.files, **assignment.solved_files})
        with importing_from(work, assignment.files):
            yield


@contextlib.contextmanager
def importing_from(folder: Path, files: Collection[str]) -> Iterator[None]:
    """Work in `folder`, and then forget its modules: another assignment may use the same names."""
    own = {name.partition("/")[0].removesuffix(".py") for name in files if name.endswith(".py")}
    before = set(sys.modules)
    sys.path.append(str(folder))
    try:
        with contextlib.chdir(folder):
            yield
    finally:
        sys.path.remove(str(folder))
        for name in set(sys.modules) - before:
            if name.partition(".")[0] in own:
                del sys.modules[name]
