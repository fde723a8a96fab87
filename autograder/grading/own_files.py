"""The student's files beside the given ones: whose version is used, and what answers rest on."""

import ast
import dataclasses
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from msgspec.structs import replace

from autograder.fingerprint import digest, same_everywhere
from autograder.grading.plan import GradingPlan
from autograder.grading.results import LISTED_FILE, Question
from autograder.notebooks.cells import Cell, write_notebook
from autograder.notebooks.syntax import imported_modules, parse
from autograder.repair.aligned import AlignedCell, RepairedSubmission
from autograder.repair.colab_paths import with_given_paths
from autograder.repair.log import Log, listing
from autograder.repair.statements import statements
from autograder.workspace.files import Files
from autograder.workspace.given import is_selfcheck
from autograder.workspace.names import is_archive
from autograder.workspace.submissions import RECEIPT_FILES

_COPY_NUMBER = re.compile(r"(-\d+| ?\(\d+\))$")  # as Canvas and browsers rename a second copy


@dataclass(frozen=True)
class Settled:
    """A submission in which each file that bears a given file's name is to be used in its place."""

    repaired: RepairedSubmission
    overruled: Files  # the student's versions of given files that are not theirs to change


def work_among(plan: GradingPlan, files: Files) -> Files:
    """What to repair. Given files are left out, or one that is an archive would be searched."""
    work = {n: c for n, c in files.items() if n in plan.students_own or plan.files.get(n) != c}
    may_have_notebook = any(".ipynb" in name.lower() or is_archive(name) for name in work)
    if not may_have_notebook and any(_handed_in_as(name, work, plan) for name in plan.students_own):
        # A notebook that only tests the student's modules need not be handed in with them.
        for template in plan.templates:
            if not any(cell.is_answer for cell in template.released):
                work[f"{template.name}.ipynb"] = write_notebook(
                    template.released, template.metadata
                )
    return work


def settle_files(plan: GradingPlan, repaired: RepairedSubmission) -> Settled:
    """Decide, for each given file, whether the student's version of it is used."""
    repaired = with_given_paths(repaired, [*plan.files, *plan.data])
    own = {name: content for name, content in repaired.files.items() if name not in plan.files}
    overruled, log = {}, Log()
    for name in sorted({*plan.files, *plan.students_own}):
        path = None if is_selfcheck(name) else _handed_in_as(name, repaired.files, plan)
        if path is None:
            if name in plan.students_own and name in plan.files and repaired.notebooks:
                log.guess(f"`{name}` was not handed in. Ask the student for it.")
                # Without solution marks, the source's file may be the instructor's solution.
                own[name] = plan.files[name] if name in plan.solved_files else b""
            continue
        theirs = repaired.files[path]
        if name in plan.students_own:
            own[name] = theirs
            if path != name:
                log.repair(f"{listing([path])} was graded as `{name}`.")
        elif theirs.splitlines() == plan.files[name].splitlines():
            continue
        elif name.endswith(".py") and _only_adds(plan.files[name], theirs):
            own[name] = theirs
            log.repair("{} has additions to the given code, and was used with them.", path)
        else:
            overruled[name] = theirs
            log.repair("{} differs from the course's version, which was used in its place.", path)
    repaired = dataclasses.replace(repaired, files=own)
    shown = [_listed(name, code) for name, code in own_code(plan, repaired).items()]
    notebooks = {name: [*cells, *shown] for name, cells in repaired.notebooks.items()}
    repairs, doubts = [*repaired.repairs, *log.repairs], [*repaired.doubts, *log.doubts]
    return Settled(RepairedSubmission(notebooks, own, repairs, doubts), overruled)


def _handed_in_as(name: str, files: Files, plan: GradingPlan) -> str | None:
    """An LMS drops a file's folders, and numbers the name of one that is uploaded again."""
    if name in files:
        return name
    if name not in plan.students_own and not name.endswith(".py"):
        return None

    def bare(path: str) -> tuple[str, str]:
        parts = PurePosixPath(path.casefold())
        return _COPY_NUMBER.sub("", parts.stem), parts.suffix

    wanted = PurePosixPath(name.casefold())
    others = (path for path in files if path not in plan.files and not is_selfcheck(path))
    alike = [path for path in others if bare(path) == (wanted.stem, wanted.suffix)]
    return alike[0] if len(alike) == 1 else None


def _only_adds(given: bytes, theirs: bytes) -> bool:
    """Whether a module keeps every given statement, in order, and adds only new names to them."""
    kept = list(statements(_text(given)))
    given_names = {name for statement in kept for name in statement.binds}
    for statement in statements(_text(theirs)):
        if kept and _meaning(statement.text) == _meaning(kept[0].text):
            kept.pop(0)
        elif statement.kind == "unread" or (
            statement.kind != "import" and statement.binds & given_names
        ):
            return False
    return not kept


def _meaning(statement: str) -> str:
    tree = parse(statement)
    return ast.dump(tree) if tree else statement


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def own_code(plan: GradingPlan, repaired: RepairedSubmission) -> Files:
    """The given files that the student changed, and the modules of their own that they use."""
    own = {
        name: content
        for name, content in sorted(repaired.files.items())
        if content.splitlines() != plan.files.get(name, b"").splitlines()
    }
    cells = [each.cell for notebook in repaired.notebooks.values() for each in notebook]
    return used_code(cells, own, edited={*plan.files, *plan.students_own})


def used_code(cells: Sequence[Cell], own: Files, edited: Collection[str]) -> Files:
    """Of a student's files, the `edited` ones and the modules that they or the cells reach."""
    used = {name: content for name, content in own.items() if name in edited}
    unused = [n for n in own if n.endswith(".py") and n not in used and not is_selfcheck(n)]
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    sources += map(_text, used.values())
    while unused and sources:
        source = sources.pop()
        packages = {module.partition(".")[0] for module in imported_modules(source)}
        for name in list(unused):
            is_imported = name.removesuffix(".py").partition("/")[0] in packages
            if is_imported or name in source:  # as in `%run tools.py`
                unused.remove(name)
                used[name] = own[name]
                sources.append(_text(own[name]))
    return dict(sorted(used.items()))


def _listed(name: str, content: bytes) -> AlignedCell:
    """A cell that shows a file to the marker, and to the student in the feedback."""
    text = "(This is not a text file.)" if b"\0" in content else _text(content).rstrip()
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    source = (
        f"**The file {listing([name])}, as it was handed in**\n\n{fence}python\n{text}\n{fence}"
    )
    return AlignedCell(Cell("markdown", source, metadata={LISTED_FILE: name}), None)


def resting_on(code: Files, question: Question, cells: Sequence[Cell]) -> Question:
    """Any code may call the student's modules, so a mark on it is for their present version."""
    if not code or not question.answer_digest:
        return question
    for cell in cells:
        if cell.grade_id == question.grade_id and cell.is_answer and cell.cell_type != "code":
            return question
    return replace(question, answer_digest=digest(question.answer_digest, same_everywhere(code)))


def beside_notebooks(plan: GradingPlan, own: Files, left: Files | None = None) -> Files:
    """The given files, the student's versions of those, and whatever else fits in among them.

    That is the rest of `own`, or what running the notebooks has `left`.
    """
    given = {name: own.get(name, content) for name, content in plan.files.items()}
    notebooks = (f"{template.name}.ipynb" for template in plan.templates)
    others = {name: content for name, content in (left or own).items() if name not in given}
    if not others:
        return given
    taken = {*given, *plan.data, *plan.private_files, *RECEIPT_FILES, *notebooks}
    folders = {name[:end] for name in taken for end, char in enumerate(name) if char == "/"}

    def clashes(name: str) -> bool:
        parents = (name[:end] for end, char in enumerate(name) if char == "/")
        return name in taken or name in folders or any(parent in taken for parent in parents)

    return {name: content for name, content in others.items() if not clashes(name)} | given
