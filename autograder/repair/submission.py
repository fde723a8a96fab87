"""From the files that a student handed in to cells that are ready to run."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from traceback import format_exc

from autograder.notebooks.cells import Template
from autograder.repair.aligned import Doubt, RepairedSubmission
from autograder.repair.locate import (
    Choice,
    choose,
    is_checkpoint,
    is_named,
    read_notebooks,
    share_out,
)
from autograder.repair.log import Log, listing
from autograder.repair.submitted_files import files_beside, unpack
from autograder.workspace.files import Files
from autograder.workspace.given import DataFiles
from autograder.workspace.settings import Limits

_NOT_NOTEBOOKS = {
    ".py": "a Python script",
    ".html": "a web page (HTML)",
    ".htm": "a web page (HTML)",
    ".pdf": "a PDF",
    ".doc": "a Word document",
    ".docx": "a Word document",
    ".rar": "an archive that only a person can open",
    ".7z": "an archive that only a person can open",
}
_WRITINGS = (".pdf", ".doc", ".docx", ".jpg", ".jpeg", ".heic")


def repair_submission(
    files: Files, templates: Sequence[Template], limits: Limits, data: DataFiles | None = None
) -> RepairedSubmission:
    """Find each template's notebook among `files` and align it. Never raises.

    Copies of the given `data` are left in their archives.
    """
    try:
        return _take_in(files, templates, limits, data or {})
    except Exception as error:  # one odd file must neither stop the class nor count as a zero
        cause = f"The grader failed while reading this submission ({type(error).__name__})."
        return RepairedSubmission({}, doubts=[Doubt(cause)], traceback=format_exc())


def _take_in(
    handed_in: Files, templates: Sequence[Template], limits: Limits, data: DataFiles
) -> RepairedSubmission:
    general = Log()
    files = unpack(handed_in, limits, general, data)
    notebooks, faults = read_notebooks(files, limits)
    shares = share_out(notebooks, templates)
    related = {candidate.path for share in shares.values() for candidate in share}
    unrelated = [path for path in notebooks if path not in related]
    others = {path: files[path] for path in files if path not in notebooks and path not in faults}
    repairs, doubts = [], general.doubts
    choices = {}
    for template in templates:
        log = Log(template.name)
        rest = [other for other in templates if other is not template]
        broken = {
            path: fault
            for path, fault in faults.items()
            if not any(is_named(path, other) for other in rest)
        }
        if shares[template.name]:
            choice = choices[template.name] = choose(shares[template.name], template, log)
            _doubt_broken(choice, template, broken, log)
            _doubt_work_elsewhere(choice, template, others, log)
            log.extend(choice.alignment.log)
        else:
            wrong = [path for path in notebooks if is_named(path, template)] or unrelated
            log.doubt(_why_missing(template, list(broken.values()), wrong, others))
        prefix = f"{template.name}: " if rest else ""
        repairs += [prefix + note for note in log.repairs]
        if any(cell.is_test for cell in template.with_hidden_tests):
            doubts += log.doubts
        else:  # Only full marks on tests can prove a guess right.
            doubts += [replace(doubt, unless_full_marks=False) for doubt in log.doubts]

    cells = {name: choice.alignment.cells for name, choice in choices.items()}
    for path in unrelated:  # a notebook of helpers, as in `%run tools.ipynb`
        name = path.rpartition("/")[2]
        if any(name in item.cell.source for aligned in cells.values() for item in aligned):
            others[path] = files[path]
    reserved = [f"{template.name}.ipynb" for template in templates]
    beside = files_beside((choice.path for choice in choices.values()), others, reserved)
    return RepairedSubmission(cells, beside, repairs, list(dict.fromkeys(doubts)))


def _doubt_broken(choice: Choice, template: Template, broken: dict[str, str], log: Log) -> None:
    """Doubt each file that cannot be read, since it may have been the final version."""
    for path, fault in broken.items():
        if not is_checkpoint(path):
            tell = log.guess if is_named(choice.path, template) else log.doubt
            tell(f"{fault} {listing([choice.path])} was graded instead.")


def _doubt_work_elsewhere(choice: Choice, template: Template, others: Files, log: Log) -> None:
    """Doubt a blank answer beside a scan, a document or a script."""
    answered, cells = choice.alignment.answered, enumerate(template.with_hidden_tests)
    blank = [cell for slot, cell in cells if cell.is_answer and slot not in answered]
    if not others or not blank:
        return
    given = "\n".join(cell.source for cell in template.released)
    paths = [PurePosixPath(path) for path in others if not is_checkpoint(path)]
    writings = [p for p in paths if p.suffix.lower() in _WRITINGS and p.name not in given]
    found = []
    if not answered:
        found = [p for p in paths if p.suffix.lower() in _NOT_NOTEBOOKS and template.name in p.name]
        found += writings
    elif any(cell.carries_points for cell in blank):
        found = [p for p in writings if p.stem != template.name]
    if found:
        names = listing(cell.grade_id for cell in blank)
        log.doubt(f"There is no answer to {names}, but {listing(map(str, found))} may hold one.")


def _why_missing(template: Template, faults: list[str], unrelated: list[str], others: Files) -> str:
    causes = faults[:3]
    if unrelated:
        causes.append(
            f"The content of {listing(unrelated)} does not fit. It may be the wrong assignment."
        )
    if not causes:
        kinds = {path: _NOT_NOTEBOOKS.get(PurePosixPath(path).suffix.lower()) for path in others}
        causes = [f"{listing([path])} is {kind}." for path, kind in kinds.items() if kind][:3]
    if not causes and others:
        causes = [f"The folder holds {listing(others)}."]
    advice = "Ask the student for the notebook."
    return " ".join([f"No usable `{template.name}.ipynb` was handed in.", *causes, advice])
