"""Whose work each file of a download is, by the names that each LMS gives. See docs/lms.md."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.errors import CourseError
from autograder.gradebook.identity import identity
from autograder.lms.clock import read_time, with_abbreviation
from autograder.lms.handin import Claim, Context, Handin, is_work, moodle_address
from autograder.lms.plain import plain_folder
from autograder.workspace.archive import ArchiveEntry

_WRAPPER = r"(?:[^/]*/)*?"
_CANVAS = re.compile(
    # A group may be called team_1: such a short number before two long ones is part of the name.
    r"(?P<name>[^/]*?(?:_\d\d?(?=_(?:late_)?\d{3,}_\d{4,}_))?)_(?P<late>late_)?(?P<user>\d{1,20})_"
    r"(?:(?P<serial>\d{1,20})_(?P<file>.+)|(?P<entry>text\.html|link\.html))",
    re.IGNORECASE | re.DOTALL,
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>(?i:late)_)?anon_(?P<user>[^\W_]{5})_"
    r"(?:(?P<serial>\d{1,20})_(?P<file>.+)|(?P<entry>text\.html|link\.html))",
    re.DOTALL,
)
_MOODLE = re.compile(
    _WRAPPER + r"(?P<name>[^/]*?)_(?:(?P<user>\d*)_)?assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)",
    re.DOTALL,
)
_BLACKBOARD = re.compile(
    r"(?P<owner>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.DOTALL
)
_BRIGHTSPACE = re.compile(
    _WRAPPER + r"(?P<user>\d+)-(?P<title>\d+) - (?P<name>[^/]+?) - (?P<time>[^/]*?\d{4}[^/]*?)"
    r"(?:/| - )(?P<file>.+)",
    re.DOTALL,
)
_GRADESCOPE_INDEX = "submission_metadata.yml"


@dataclass
class Download:
    lms: str  # empty for a plain folder
    files: dict[Handin, list[tuple[str, ArchiveEntry]]] = field(default_factory=dict)
    lms_records: list[str] = field(default_factory=list)  # receipts and indexes
    unmatched: list[str] = field(default_factory=list)


def recognise(entries: Sequence[ArchiveEntry], context: Context) -> Download:
    """The first LMS whose names fit most of the notebooks, or else a plain folder."""
    for lms, read in _READERS.items():
        claims = list(read(entries, context))
        owned = {entry.name for *_, entry in claims}
        work = [entry.name in owned for entry in entries if is_work(entry.name)]
        if claims and 2 * sum(work) >= len(work):
            return _download(lms, claims, entries)
    return _download("", list(plain_folder(entries, context)), entries)


def _download(lms: str, claims: Sequence[Claim], entries: Sequence[ArchiveEntry]) -> Download:
    download = Download(lms)
    for handin, name, entry in claims:
        download.files.setdefault(handin, []).append((name, entry))
    owned = {entry.name for *_, entry in claims}
    for name in (entry.name for entry in entries if entry.name not in owned):
        is_record = lms in _RECORDS and _RECORDS[lms].fullmatch(_base(name))
        (download.lms_records if is_record else download.unmatched).append(name)
    return download


def _base(name: str) -> str:
    return name.rpartition("/")[2]


def _canvas(entries: Sequence[ArchiveEntry], context: Context) -> Iterator[Claim]:
    by_student = defaultdict(list)
    for entry in entries:
        base = _base(entry.name)
        found = _CANVAS_ANONYMOUS.fullmatch(base) or _CANVAS.fullmatch(base)
        if found:
            by_student[found["user"]].append((found, entry))
    for user, files in by_student.items():
        names = {found.groupdict().get("name") for found, _ in files}
        if len(names) > 1:  # so the number is no user id: think of alice_2027_01_hw.ipynb
            continue
        name = names.pop()
        serial = max(int(found["serial"] or 0) for found, _ in files)
        if name is None:
            who, address = identity(**{f"anonymous/{context.assignment}": user}), ""
        else:
            who = identity(name, canvas=user)
            # Canvas takes the first two numbers of a returned file's name for the ids.
            address = f"{name.replace('_', '')}x" if re.search(r"(^|_)\d+(_|$)", name) else name
            address = f"{address}_{user}_{serial}_" if serial else ""
        late = any(found["late"] for found, _ in files)
        handin = Handin(
            who, None, "late" if late else "on time", serial, address, label=name or "anon"
        )
        yield from ((handin, found["file"] or found["entry"], entry) for found, entry in files)


def _moodle(entries: Sequence[ArchiveEntry], context: Context) -> Iterator[Claim]:
    files = [(found, entry) for entry in entries if (found := _MOODLE.fullmatch(entry.name))]
    names = {found["name"] for found, _ in files}
    # Blind marking puts one word, in the site's language, in place of every name.
    one_word = len(names) == 1 and " " not in min(names)
    blind = names == {"Participant"} or (one_word and len({f["user"] for f, _ in files}) > 1)
    for found, entry in files:
        user = found["user"] or ""
        who = identity("" if blind else found["name"], **{f"moodle/{context.assignment}": user})
        address = moodle_address(found["name"], user) if user else ""
        yield Handin(who, None, "ask", address=address, label=found["name"]), found["file"], entry


def _blackboard(entries: Sequence[ArchiveEntry], context: Context) -> Iterator[Claim]:
    attempts = defaultdict(list)
    for entry in entries:
        if found := _BLACKBOARD.fullmatch(_base(entry.name)):
            attempts[found["owner"], found["time"]].append((found["file"], entry))
    receipts = {key: _receipt(files) for key, files in attempts.items()}
    # Both the title and the username may hold "_". A receipt tells where one ends.
    titles = {
        owner.removesuffix(f"_{login}")
        for (owner, _), (_, login, _) in receipts.items()
        if login and owner.endswith(f"_{login}")
    } or {_shared_title([owner for owner, _ in attempts])}
    for (owner, stamp), files in attempts.items():
        name, login, abbreviation = receipts[owner, stamp]
        fitting = [title for title in titles if owner.startswith(f"{title}_")]
        title = max(fitting, key=len, default=owner.partition("_")[0])
        time = read_time(f"{stamp[:10]} {stamp[11:].replace('-', ':')}")
        who = identity(name, login=login or owner[len(title) + 1 :])
        handin = Handin(
            who, time and with_abbreviation(time, abbreviation, context.zone), title=title
        )
        # With no file attached, the receipt holds whatever the student typed.
        work = [file for file in files if file[0]] or [("receipt.txt", files[0][1])]
        yield from ((handin, file, entry) for file, entry in work)


def _receipt(files: Sequence[tuple[str | None, ArchiveEntry]]) -> tuple[str, str, str]:
    """The name, the username and the time zone, from the lines above anything a student typed."""
    receipt = next((entry for file, entry in files if not file and not entry.fault), None)
    try:
        text = receipt.read()[:2000].decode("utf-8-sig", "replace") if receipt else ""
    except OSError:
        text = ""
    lines = [*map(str.strip, text.splitlines()), "", "", ""]
    person = re.fullmatch(r"[^:]*:\s*(.*)\((.+)\)", lines[0])
    zone = re.search(r"\d:\d\d.* ([A-Z]{3,4})$", lines[2])
    return person[1] if person else "", person[2] if person else "", zone[1] if zone else ""


def _shared_title(owners: Sequence[str]) -> str:
    pieces = zip(*(owner.split("_")[:-1] for owner in owners), strict=False)
    shared = []
    for piece in pieces:
        if len(set(piece)) > 1:
            break
        shared.append(piece[0])
    return "_".join(shared)


def _brightspace(entries: Sequence[ArchiveEntry], _: Context) -> Iterator[Claim]:
    for entry in entries:
        if found := _BRIGHTSPACE.fullmatch(entry.name):
            # Some sites put the username or the student number beside the name.
            ids = [word for word in found["name"].split() if re.search(r"\d", word)]
            who = identity(found["name"], brightspace=found["user"], hint="".join(ids[:1]))
            time = read_time(found["time"])
            if time is None:
                raise CourseError(
                    f"The time in {entry.name} cannot be read for sure, so attempts cannot be put "
                    "in order. Set Brightspace to English (United States) and download again."
                )
            yield Handin(who, time, title=found["title"]), found["file"], entry


def _gradescope(entries: Sequence[ArchiveEntry], context: Context) -> Iterator[Claim]:
    indexes = [entry for entry in entries if _base(entry.name) == _GRADESCOPE_INDEX]
    index = min(indexes, key=lambda entry: entry.name.count("/"), default=None)
    if index is None:
        return
    top = index.name.removesuffix(_GRADESCOPE_INDEX)
    inside = [(e.name[len(top) :].partition("/"), e) for e in entries if e.name.startswith(top)]
    # A student's own file of that name has no submissions beside it, or only a few.
    if 2 * sum(folder.startswith("submission_") for (folder, *_), _ in inside) <= len(entries):
        return
    try:
        submissions = _load_yaml(index, context.nesting)
        for (folder, _, name), entry in inside:
            about = submissions.get(folder, {})
            for person in about.get(":submitters") or []:
                who = identity(
                    person.get(":name", ""),
                    email=person.get(":email", ""),
                    number=person.get(":sid", ""),
                )
                yield Handin(who, read_time(about.get(":created_at", ""))), name or folder, entry
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise CourseError(
            f"{index.name} cannot be read ({error}). Export the submissions again."
        ) from error


def _load_yaml(entry: ArchiveEntry, nesting: int) -> Any:
    import yaml

    if entry.fault:
        raise ValueError(entry.fault)
    # The base loader leaves every value as text, so that the id 0041 is not read as octal.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    content, depth = entry.read(), 0
    try:
        for event in yaml.parse(content, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > nesting:
                raise ValueError(f"it is nested more than {nesting} deep")
        return yaml.load(content, loader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error


_READERS: dict[str, Callable[[Sequence[ArchiveEntry], Context], Iterator[Claim]]] = {
    "Gradescope": _gradescope,
    "Moodle": _moodle,
    "Blackboard": _blackboard,
    "Brightspace": _brightspace,
    "Canvas": _canvas,
}
_RECORDS = {
    "Gradescope": re.compile(re.escape(_GRADESCOPE_INDEX)),
    "Blackboard": _BLACKBOARD,
    "Brightspace": re.compile(r"index\.html"),
}
