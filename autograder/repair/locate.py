"""Choosing, for each template, the handed-in file to grade."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from autograder.errors import Unreadable
from autograder.notebooks.cells import Template
from autograder.notebooks.reading import Notebook, parse_notebook
from autograder.repair.align import Alignment, align
from autograder.repair.log import Log, listing
from autograder.repair.resemblance import Resemblance, resemblance
from autograder.workspace.files import Files
from autograder.workspace.names import CHECKPOINTS
from autograder.workspace.settings import Limits

_MOST_COMPARED = 8
_NOTEBOOK_NAME = re.compile(r"\.ipynb(?!_checkpoints)[^/]*$", re.I)
_EXPORTS = (".py", ".html", ".htm", ".pdf", ".zip")
_BACKUP = re.compile(r"(?:-checkpoint\.ipynb|\.ipynb(?:~|\.bak|\.orig|\.swp|\.\w*tmp))$")


@dataclass(frozen=True)
class Candidate:
    path: str
    notebook: Notebook
    likeness: Resemblance

    @property
    def is_checkpoint(self) -> bool:
        return is_checkpoint(self.path)


@dataclass(frozen=True)
class Choice:
    path: str
    alignment: Alignment


def is_checkpoint(path: str) -> bool:
    """Whether the file is a copy that Jupyter or an editor saved by itself."""
    return CHECKPOINTS in path or bool(_BACKUP.search(path))


def is_named(path: str, template: Template) -> bool:
    """Whether the file has exactly the name that the notebook was released under."""
    return path.rpartition("/")[2] == f"{template.name}.ipynb"


def read_notebooks(files: Files, limits: Limits) -> tuple[dict[str, Notebook], dict[str, str]]:
    """The files that are notebooks, and why each that only claims to be one is not."""
    notebooks, faults = {}, {}
    for path, content in files.items():
        claims = _NOTEBOOK_NAME.search(path) and not path.lower().endswith(_EXPORTS)
        if content.startswith(b"PK") and any(inner.startswith(f"{path}/") for inner in files):
            continue  # an archive that has been unpacked
        looks_like_one = b"{" in content[:8] and b'"nbformat_minor"' in content
        if claims or looks_like_one:
            try:
                notebooks[path] = parse_notebook(content, limits.nesting)
            except Unreadable as cause:
                faults[path] = f"{listing([path])} {cause}."
    return notebooks, faults


def share_out(
    notebooks: dict[str, Notebook], templates: Sequence[Template]
) -> dict[str, list[Candidate]]:
    """Give each notebook to the template that it is most like. Its name only breaks ties."""
    shares: dict[str, list[Candidate]] = {template.name: [] for template in templates}
    for path, notebook in notebooks.items():
        options = [(template, resemblance(notebook, template)) for template in templates]
        if related := [option for option in options if not option[1].is_unrelated]:
            template, likeness = max(related, key=partial(_fit, path))
            shares[template.name].append(Candidate(path, notebook, likeness))
    taken = {candidate.path for share in shares.values() for candidate in share}
    for template in (template for template in templates if not shares[template.name]):
        # A short notebook whose few given cells were all edited has only its name and ids left.
        ids = {cell.grade_id for cell in template.with_hidden_tests}
        shares[template.name] = [
            Candidate(path, notebook, resemblance(notebook, template))
            for path, notebook in notebooks.items()
            if path not in taken
            and is_named(path, template)
            and {cell.grade_id for cell in notebook.cells} == ids
        ]
    return shares


def _fit(path: str, option: tuple[Template, Resemblance]) -> float:
    template, likeness = option
    return likeness.strength + (0.1 if is_named(path, template) else 0)


def choose(candidates: list[Candidate], template: Template, log: Log) -> Choice:
    """Pick the version to grade, and log any reason to think that another was meant."""

    def preference(one: Candidate) -> tuple[bool, bool, bool, int]:
        depth = one.path.count("/")
        return not one.is_checkpoint, one.likeness.is_close, is_named(one.path, template), -depth

    versions: dict[tuple[str, ...], Candidate] = {}
    for candidate in sorted(candidates, key=preference, reverse=True):
        versions.setdefault(tuple(cell.source for cell in candidate.notebook.cells), candidate)
    if len(versions) > _MOST_COMPARED:
        log.doubt(f"There are {len(versions)} versions of the notebook, too many to compare.")
    compared = [(c, align(c.notebook, template)) for c in list(versions.values())[:_MOST_COMPARED]]

    def merit(pair: tuple[Candidate, Alignment]) -> tuple[object, ...]:
        one, aligned = pair
        return bool(aligned.answered), aligned.has_work, preference(one), len(aligned.answered)

    chosen, alignment = max(compared, key=merit)
    graded = listing([chosen.path])
    for other, theirs in compared:
        if other is chosen:
            continue
        name = listing([other.path])
        if other.is_checkpoint or not other.likeness.is_close:
            if theirs.answered - alignment.answered:
                log.doubt(f"{name} has answers that are blank in {graded}, which was graded.")
        elif not theirs.has_work:
            log.repair(f"{name} has no answers and was left aside.")
        elif _work(theirs) != _work(alignment):
            log.doubt(f"Two notebooks differ: {graded}, which was graded, and {name}.")
    if chosen.is_checkpoint:
        tell = log.guess if all(candidate.is_checkpoint for candidate in candidates) else log.doubt
        tell(
            f"Only the checkpoint or backup {graded} could be graded. It may not be the final work."
        )
    has_oddities = chosen.likeness.foreign or alignment.log.doubts
    if chosen.likeness.is_unrelated or (has_oddities and not chosen.likeness.is_close):
        log.guess(f"{graded} has little of this assignment's text. It may be the wrong assignment.")
    if chosen.path != f"{template.name}.ipynb":
        log.repair(f"{graded} was graded as `{template.name}.ipynb`.")
    return Choice(chosen.path, alignment)


def _work(alignment: Alignment) -> list[str]:
    cells = (item.cell for item in alignment.cells)
    return [cell.source.strip() for cell in cells if cell.source.strip()]
