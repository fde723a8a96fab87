"""Gradescope. An export has a folder for each submission, and an index of who handed in each."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

import msgspec

from autograder.errors import CourseError
from autograder.gradebook.students.identity import identity
from autograder.lms.handin import Context, Handin, HandinFile, base_name
from autograder.lms.interface import Lms
from autograder.workspace.archive import ArchiveEntry
from autograder.workspace.clock import read_time

_INDEX = "submission_metadata.yml"
_MOST_REPEATED = 1_000_000  # values that the index's aliases may stand for


class _Submitter(msgspec.Struct, rename=":{}".format):
    name: str = ""
    email: str = ""
    sid: str = ""


class _Submission(msgspec.Struct, rename=":{}".format):
    submitters: list[_Submitter] | Literal[""] = ""
    created_at: str = ""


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
            submissions = msgspec.convert(
                _load_yaml(index, context.nesting), dict[str, _Submission]
            )
        except (OSError, ValueError, msgspec.ValidationError) as error:
            raise CourseError(
                f"{index.name} cannot be read ({error}). Export the submissions again."
            ) from error
        for path, entry in beside:
            folder, _, name = path.partition("/")
            submission = submissions.get(folder, _Submission())
            for person in submission.submitters or []:
                who = identity(person.name, email=person.email, number=person.sid)
                handin = Handin(who, read_time(submission.created_at))
                yield HandinFile(handin, name or folder, entry)

    def is_record(self, file_name: str) -> bool:
        return file_name == _INDEX


def _load_yaml(entry: ArchiveEntry, nesting: int) -> Any:
    import yaml

    if entry.fault:
        raise ValueError(entry.fault)
    # The base loader leaves every value as text, so that the id 0041 is not read as octal.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    content = entry.read()
    try:
        _check_size(yaml.parse(content, loader), nesting)
        return yaml.load(content, loader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error


def _check_size(events: Iterable[Any], nesting: int) -> None:
    """Refuse a document that is too deep, or that its aliases would make too large."""
    import yaml

    opened = []  # for each enclosing collection: its anchor, and the count of values before it
    size_of: dict[str | None, int] = {}
    values = repeated = 0
    for event in events:
        values += 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            size_of[anchor] = values - before
        elif isinstance(event, yaml.AliasEvent):
            values += size_of.get(event.anchor, 0)
            repeated += size_of.get(event.anchor, 0)
        if len(opened) > nesting:
            raise ValueError(f"it is nested more than {nesting} deep")
        if repeated > _MOST_REPEATED:
            raise ValueError(f"its aliases repeat more than {_MOST_REPEATED:,} values")
