"""The answer key as the default reference. Its code is trusted, and runs in the grader."""

import ast
import contextlib
import functools
import io
import os
import sys
import tempfile
import types
import warnings
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.checks.other_ways import OtherWay
from autograder.checks.selfcheck.reach import fingerprint
from autograder.checks.selfcheck.seeding import generator_for
from autograder.errors import CourseError
from autograder.notebooks.cells import Template
from autograder.notebooks.syntax import magic_of, parse
from autograder.workspace import stand_in
from autograder.workspace.assignment import TERM_FILE, Assignment
from autograder.workspace.files import Files, write_files
from autograder.workspace.given import DataFiles, link_shared_data


@dataclass(frozen=True)
class KeyAtTest:
    """The key's variables, as they stood at one test."""

    names: dict[str, Any]  # the key's globals, which later cells go on to change
    names_then: dict[str, Any]
    errors: list[str]  # those that earlier cells raised


@dataclass(frozen=True)
class KeyAnswer:
    """One of the key's answers, as it stood at its test."""

    name: str
    key: KeyAtTest

    def restored(self) -> Any:
        """The answer, with the globals that it reads put back as they were."""
        key = self.key
        if self.name not in key.names_then:
            cause = f" {key.errors[-1]}" if key.errors else ""
            raise CourseError(f"the answer key does not define `{self.name}` above it.{cause}")
        key.names.update(key.names_then)
        return key.names[self.name]


def run_key(
    template: Template,
    assignment: Assignment,
    tests: Collection[str],
    my_id: object = None,
    way: OtherWay | None = None,
) -> dict[str, KeyAtTest]:
    """Run the key as far as the last of these tests, for its own id unless one is given.

    Its answer cells work in another `way`, if there is one.
    """
    found: dict[str, KeyAtTest] = {}
    if not tests:
        return found
    namespace: dict[str, Any] = {"__name__": "answer_key", "display": lambda *things: None}
    errors: list[str] = []
    files = {**assignment.files, **assignment.solved_files}
    with in_copy_of(files, assignment.data, assignment.links), quietly():
        for number, cell in enumerate(template.with_solutions, start=1):
            if cell.grade_id in tests:
                found[cell.grade_id] = KeyAtTest(namespace, dict(namespace), list(errors))
                if len(found) == len(tests):
                    break
            elif cell.asks_for_id and my_id is not None:
                namespace["my_id"] = my_id
            elif cell.cell_type == "code" and not cell.is_test:
                working = way.among if way and cell.is_answer else contextlib.nullcontext
                try:
                    with working(namespace):
                        exec(compile(plain_python(cell.source), "<answer key>", "exec"), namespace)
                except Exception as error:  # As in grading, the cells after it still run.
                    where = cell.grade_id or number
                    errors.append(f"Cell {where} raises {type(error).__name__}: {error}")
    return found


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


def plain_python(source: str) -> str:
    """A cell as a script. It leaves out IPython's commands, but for the statement of `%time`."""
    tree = parse(source)
    if tree is None:
        return source  # Running it names the fault.
    lines = []
    for statement in tree.body:
        magic = magic_of(statement)
        if magic is None:
            lines.append(ast.unparse(statement))
            if statement is tree.body[-1] and isinstance(statement, ast.Expr):
                lines[-1] = f"display(({lines[-1]}))"
        elif magic.name == "%time":
            lines.append(magic.argument.strip())
    return "\n".join(lines)


@contextlib.contextmanager
def in_copy_of(files: Files, data: DataFiles, links: Mapping[str, str]) -> Iterator[None]:
    """What the key writes must not land in `source/`, from where it would be released."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        work = link_shared_data(Path(folder), links)
        write_files(work, {**{name: file.read() for name, file in data.items()}, **files})
        with importing_from(work, [*files, *data]), _drawing_numbers_for(files):
            yield


@contextlib.contextmanager
def _drawing_numbers_for(files: Files) -> Iterator[None]:
    """Have `selfcheck` draw for the term that these files name. No course is at hand to ask."""
    if TERM_FILE not in files:
        yield
        return
    module = types.ModuleType("selfcheck")
    own_numbers = functools.partial(generator_for, files[TERM_FILE].decode())
    vars(module).update(selfcheck=stand_in.selfcheck, own_numbers=own_numbers)
    before, sys.modules["selfcheck"] = sys.modules.get("selfcheck"), module
    try:
        yield
    finally:
        sys.modules.pop("selfcheck", None)
        if before:
            sys.modules["selfcheck"] = before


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
