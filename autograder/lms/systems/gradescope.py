"""Gradescope. An export has a folder for each submission, and an index of who handed in each."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from autograder.errors import CourseError
from autograder.gradebook.students.identity import identity
from autograder.lms.handin import Context, Handin, HandinFile, base_name
from autograder.lms.interface import Lms
from autograder.workspace.archive import ArchiveEntry
from autograder.workspace.clock import read_time

_INDEX = "submission_metadata.yml"


class Gradescope(Lms):
    """Gradescope's export of submissions. Its marks go to the sheet of some other LMS."""

    name = "Gradescope"

    def read_download(
        self, files: Sequence[ArchiveEntry], context: Context
    ) -> Iterator[HandinFile]:
        indexes = [entry for entry in files if base_name(entry) == _INDEX]
        if not indexes:
            return
        index = min(indexes, key=lambda entry: entry.name.count("/"))
        top = index.name.removesuffix(_INDEX)
        beside = [(e.name.removeprefix(top), e) for e in files if e.name.startswith(top)]
        # A student's own file of that name has no submissions beside it, or only a few.
        if sum(path.startswith("submission_") for path, _ in beside) <= len(files) / 2:
            return
        try:
            submissions = _load_yaml(index, context.nesting)
            for path, entry in beside:
                folder, _, name = path.partition("/")
                for handin in _handins(submissions.get(folder, {})):
                    yield HandinFile(handin, name or folder, entry)
        except (OSError, ValueError, AttributeError, TypeError) as error:
            raise CourseError(
                f"{index.name} cannot be read ({error}). Export the submissions again."
            ) from error

    def is_record(self, file_name: str) -> bool:
        return file_name == _INDEX


def _handins(submission: Mapping[str, Any]) -> Iterator[Handin]:
    """An attempt for each person whom the index names for one submission."""
    for person in submission.get(":submitters") or []:
        who = identity(
            person.get(":name", ""), email=person.get(":email", ""), number=person.get(":sid", "")
        )
        yield Handin(who, read_time(submission.get(":created_at", "")))


def _load_yaml(entry: ArchiveEntry, nesting: int) -> Any:
    import yaml

    if entry.fault:
        raise ValueError(entry.fault)
    # The base loader leaves every value as text, so that the id 0041 is not read as octal.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    content, depth = entry.read(), 0
    try:
        for event in yaml.parse(content, loader):
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if depth > nesting:
                raise ValueError(f"it is nested more than {nesting} deep")
        return yaml.load(content, loader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error
