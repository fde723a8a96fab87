"""Giving each person in a download or roster one student id, the same from week to week."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.gradebook.identity import Identity, match, slug
from autograder.lms.clock import read_time
from autograder.lms.handin import Handin, moodle_address
from autograder.lms.sheets import Row


@dataclass(frozen=True)
class Member:
    """One person of this collection: in the download, on the roster, or both."""

    who: Identity
    handins: dict[Handin, Handin]  # as the download has it, and with what the roster adds
    row: Row | None


def members(handins: Iterable[Handin], roster: Sequence[Row], assignment: str) -> list[Member]:
    """Join the download to the roster. A group's attempts go to each of its members."""
    rows = list({row.who: row for row in roster}.values())
    groups = defaultdict(list)
    for position, row in enumerate(rows):
        groups[slug(row.group)].append(position)
    by_row, by_person = defaultdict(list), defaultdict(list)
    for handin in handins:
        if group := _group(handin, groups, rows):
            for position in group:
                by_row[position].append(handin)
        else:
            lasting = frozenset(key for key in handin.who.keys if key[0] != "hint")
            by_person[lasting or handin.who.name].append(handin)
    attempts = list(by_person.values())
    senders = [own[-1].who for own in attempts]
    pairs = match(senders, [row.who for row in rows])
    joined = [
        Member(senders[n], {handin: handin for handin in own}, None)
        for n, own in enumerate(attempts)
        if n not in pairs
    ]
    sender_of = {position: n for n, position in pairs.items()}
    for position, row in enumerate(rows):
        who, own = row.who, by_row[position]
        if position in sender_of:
            who, own = senders[sender_of[position]].joined(who), own + attempts[sender_of[position]]
        completed = {handin: _completed(handin, row, assignment) for handin in own}
        joined.append(Member(who, completed, row))
    return joined


def _group(handin: Handin, groups: Mapping[str, list[int]], rows: Sequence[Row]) -> list[int]:
    positions = groups.get(slug(handin.label), []) if slug(handin.label) else []
    sender = handin.who.values("canvas")
    if sender and not any(sender & rows[position].who.values("canvas") for position in positions):
        return []  # Canvas files a group's work under one of its members
    return positions


def _completed(handin: Handin, row: Row, assignment: str) -> Handin:
    """Moodle's worksheet has the times, and each group member's own address for feedback."""
    handin = replace(handin, time=handin.time or read_time(row.handed_in))
    numbers = sorted(row.who.values(f"moodle/{assignment}"))
    return replace(handin, address=moodle_address(row.who.name, numbers[0])) if numbers else handin


def assign_ids(people: Sequence[Identity], known: Mapping[str, Identity]) -> list[str]:
    """The id of each person: the one that they have, or a new one that nobody has."""
    old = list(known)
    # A folder that a TA has named after a student's id is that student's.
    folders = {value for who in people for value in who.values("folder")}
    candidates = [
        Identity(keys=frozenset({("folder", student)})).joined(who) if student in folders else who
        for student, who in known.items()
    ]
    pairs = match(people, candidates)
    taken = {student.casefold() for student in old}  # some disks ignore case
    wishes = {n: _wished_id(who) for n, who in enumerate(people) if n not in pairs}
    demand: dict[str, int] = defaultdict(int)
    for wish in wishes.values():
        demand[wish.casefold()] += 1
    ids = {n: old[position] for n, position in pairs.items()}
    for n, wish in wishes.items():
        if demand[wish.casefold()] > 1 or wish.casefold() in taken:
            numbers = sorted(value for _, value in people[n].keys if value.isdigit())
            wish = _safe("_".join([wish[:40], *numbers[:1]]))
        ids[n], copy = wish, 1
        while ids[n].casefold() in taken:
            copy += 1
            ids[n] = f"{wish}_{copy}"
        taken.add(ids[n].casefold())
    return [ids[n] for n in range(len(people))]


def _wished_id(who: Identity) -> str:
    if chosen := min(who.values("folder"), default="") or who.login or who.email.casefold():
        return _safe(chosen)
    numbers = sorted(who.values("canvas") or who.values("number"))
    if who.name:
        return _safe("_".join([who.name, *numbers[:1]]))
    return _safe("_".join(["student", *sorted(value for _, value in who.keys)[:1]]))


def _safe(text: str) -> str:
    """Fit for a folder's name, for a glob pattern and for formgrader's addresses."""
    kept = "".join(
        letter if unicodedata.category(letter)[0] in "LMN" or letter in " .+-@" else "_"
        for letter in unicodedata.normalize("NFC", text)
    )
    short = kept.encode()[:100].decode(errors="ignore")
    return re.sub(r"^[ .-]+|[ .]+$", "", short) or "student"
