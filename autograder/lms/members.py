"""Giving each person in a download or roster one student id, the same from week to week."""

import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from autograder.errors import CourseError
from autograder.gradebook.students.identity import LMS_USER, Identity, match, slug, words
from autograder.lms.handin import Handin
from autograder.lms.sheets import Row


@dataclass(frozen=True)
class Member:
    """One person of this collection: in the download, on the roster, or both."""

    who: Identity
    handins: list[Handin]  # their group's, and their own
    row: Row | None


def members(
    handins: Iterable[Handin], roster: Sequence[Row], known: Sequence[Identity] = ()
) -> list[Member]:
    """Join the download to the roster. A group's attempts go to each of its members."""
    rows = list({row.who: row for row in roster}.values())
    # A file's name has lost some of a group's, so Team 1-1 and Team 11 may look alike there.
    alike: dict[str, dict[str, list[Row]]] = defaultdict(dict)
    for row in rows:
        if name := group_name(row.group):
            alike[slug(name)].setdefault(name, []).append(row)
    group_work, by_sender = defaultdict(list), defaultdict(list)
    for handin in handins:
        if group := _group_of(handin, alike.get(slug(handin.label), {})):
            for row in group:
                group_work[row].append(handin)
        else:
            lasting_keys = frozenset(key for key in handin.who.keys if key[0] != "hint")
            by_sender[lasting_keys or handin.who.name, handin.who.login.casefold()].append(handin)

    own_work = list(by_sender.values())
    pairs = _match_rows([each[-1].who for each in own_work], [row.who for row in rows], known)
    everyone = []
    own_work_of = {}
    for n, attempts in enumerate(own_work):
        if n in pairs:
            own_work_of[rows[pairs[n]]] = attempts
        else:
            everyone.append(Member(attempts[-1].who, attempts, None))
    for row in rows:
        own = own_work_of.get(row, [])
        who = own[-1].who.joined(row.who) if own else row.who
        everyone.append(Member(who, group_work[row] + own, row))
    return everyone


def _match_rows(
    senders: Sequence[Identity], listed: Sequence[Identity], known: Sequence[Identity]
) -> dict[int, int]:
    """Pair senders with rows. Namesakes are told apart by what earlier weeks have shown."""
    pairs = match(senders, listed)
    left = [n for n in range(len(senders)) if n not in pairs]
    free = sorted(set(range(len(listed))) - set(pairs.values()))
    more = match(
        _as_known([senders[n] for n in left], known), _as_known([listed[n] for n in free], known)
    )
    return pairs | {left[sender]: free[row] for sender, row in more.items()}


def _as_known(people: Sequence[Identity], known: Sequence[Identity]) -> list[Identity]:
    """Add what the course knows of each person whom a key, and not just a name, identifies."""
    completed = list(people)
    for n, index in match(people, known).items():
        if people[n].keys & known[index].keys:
            completed[n] = known[index].joined(people[n])
    return completed


def group_name(cell: str) -> str:
    """What tells one group of a roster from another: all but case and spare spaces."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())


def _group_of(handin: Handin, groups: Mapping[str, list[Row]]) -> list[Row]:
    """The one group whose work this is, of those that it is named like. If in doubt, none."""
    if not handin.label and not handin.has_members_id:
        return []
    fitting = list(groups.values())
    if handin.has_members_id:
        fitting = [rows for rows in fitting if any(handin.who.keys & row.who.keys for row in rows)]
    elif len(groups) > 1:
        label = group_in_file_name(handin.label)
        fitting = [rows for name, rows in groups.items() if group_in_file_name(name) == label]
    return fitting[0] if len(fitting) == 1 else []


def group_in_file_name(group: str) -> str:
    """A group's name without the signs that Moodle takes out of a file's."""
    return group_name(re.sub(r"""[&<>"`|':\\/]""", "", group).replace("_", " "))


def assign_ids(people: Sequence[Identity], known: Mapping[str, Identity]) -> list[str]:
    """The id of each person: the one that they have, or a new one that nobody has."""
    ids = _existing_ids(people, known)
    taken = {student.casefold() for student in known}  # Some disks ignore case.
    wishes = {n: _wished_id(who) for n, who in enumerate(people) if n not in ids}
    demand = Counter(wish.casefold() for wish in wishes.values())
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


def refuse_second_ids(everyone: Mapping[str, Member], known: Mapping[str, Identity]) -> None:
    """Stop if a file would make a new student whose id holds another's, however it is spelled.

    `hal_v2` holds `hal`, as `Lee, Kim` and `kimlee` do `kim.lee`.
    """
    new = {student for student, member in everyone.items() if not (member.row or student in known)}
    if not new:
        return
    people = dict(known) | {s: known.get(s, Identity()).joined(m.who) for s, m in everyone.items()}
    owners = defaultdict(set)
    for student, who in people.items():
        for name in (student, who.name, who.login, who.email):
            for spelling in _spellings(words(name.partition("@")[0])):
                owners[spelling].add(student)
    for student in sorted(people):
        own = words(student.partition("@")[0])
        runs = (own[start:end] for start, end in itertools.combinations(range(len(own) + 1), 2))
        held = {other for run in runs for each in _spellings(run) for other in owners.get(each, ())}
        for other in sorted(held - {student}):
            if new & {student, other}:
                raise CourseError(
                    f"{student} and {other} may be one student. If so, name the files after one "
                    "id. If they are two, give a --roster that lists both, or add --force."
                )


def _spellings(name: Sequence[str]) -> set[str]:
    """Its words run together, also in the other order. 1 and 12 do not make 112."""
    gap = " " if sum(word[-1].isdigit() for word in name) > 1 else ""
    return {gap.join(name), gap.join(name if gap else name[::-1])}


def _existing_ids(people: Sequence[Identity], known: Mapping[str, Identity]) -> dict[int, str]:
    """The ids of those who have one already, by their index in `people`."""
    folders = {value for who in people for value in who.values("folder")}
    candidates = []
    for student, who in known.items():
        # A folder that a TA has named after a student's id is that student's.
        if student in folders:
            who = Identity(keys=frozenset({("folder", student)})).joined(who)
        candidates.append(who)
    students = list(known)
    ids = {n: students[index] for n, index in match(people, candidates).items()}
    # An id that holds the LMS's number is that person's, even if nothing else is known of it.
    for n, who in enumerate(people):
        wish = _wished_id(who)
        numbered = any(wish.endswith(f"_{number}") for number in who.values(LMS_USER))
        if numbered and n not in ids and wish in known and wish not in ids.values():
            ids[n] = wish
    return ids


def _wished_id(who: Identity) -> str:
    """The id that a TA would most easily know this person by. Someone else may have it."""
    if chosen := min(who.values("folder"), default="") or who.login or who.email.casefold():
        return _safe(chosen)
    if who.name:
        numbers = sorted(who.values("canvas") or who.values("number"))
        return _safe("_".join([who.name, *numbers[:1]]))
    keys = sorted(value for _, value in who.keys)
    return _safe("_".join(["student", *keys[:1]]))


def _safe(text: str) -> str:
    """Fit for a folder's name, for a glob pattern and for formgrader's addresses."""
    kept = "".join(
        letter if unicodedata.category(letter)[0] in "LMN" or letter in " .+-@" else "_"
        for letter in unicodedata.normalize("NFC", text)
    )
    short = kept.encode()[:100].decode(errors="ignore")
    return re.sub(r"^[ .-]+|[ .]+$", "", short) or "student"
