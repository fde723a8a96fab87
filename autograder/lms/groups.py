"""Group work: noticing it, remembering the groups, and taking it back after a wrong roster."""

import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from autograder.errors import CourseError
from autograder.fingerprint import digest
from autograder.gradebook.students.attempt_folders import AttemptFolders, files_in, set_aside
from autograder.gradebook.students.attempts import History
from autograder.gradebook.students.identity import Identity, match, slug, words
from autograder.lms.handin import Handin
from autograder.lms.members import Member, group_in_file_name, group_name
from autograder.lms.sheets import Row


def with_remembered_groups(
    rows: Sequence[Row], group_of: Mapping[str, str], known: Mapping[str, Identity]
) -> Sequence[Row]:
    """A roster that names no group says nothing of groups, so those of an earlier one stand."""
    if any(row.group for row in rows):
        return rows
    grouped = [student for student, group in group_of.items() if group and student in known]
    pairs = match([known[student] for student in grouped], [row.who for row in rows])
    rows = list(rows)
    for n, student in enumerate(grouped):
        if n in pairs:
            rows[pairs[n]] = replace(rows[pairs[n]], group=group_of[student])
        else:
            rows.append(Row(known[student], group=group_of[student]))
    return rows


def shared_with_teammates(
    everyone: Mapping[str, Member],
    team_of: Mapping[str, str],
    group_of: Mapping[str, str],
    known: Mapping[str, Identity],
) -> dict[str, Member]:
    """Those who get a teammate's files from a plain folder. A team may have only one set there."""
    groups = {student: group_name(group) for student, group in group_of.items() if group}
    # One who has yet to hand in belongs to their group's team, or makes one with the others.
    team_by_group = {
        groups[student]: team for student, team in team_of.items() if student in groups
    }
    team_of = {student: team_by_group.get(g, g) for student, g in groups.items()} | dict(team_of)
    senders = defaultdict(list)
    for student, member in everyone.items():
        if member.handins and student in team_of:
            senders[team_of[student]].append(student)
    for students in senders.values():
        if len(students) > 1:
            raise CourseError(
                f"{' and '.join(sorted(students))} are in one team, and each has files here. Keep "
                "only the team's latest, or add --force to grade them apart."
            )
    shared = {}
    for student, team in team_of.items():
        if senders[team] and student not in senders[team]:
            member = everyone.get(student) or Member(known.get(student, Identity()), [], None)
            shared[student] = Member(member.who, everyone[senders[team][0]].handins, member.row)
    return shared


def refuse_lone_senders(
    everyone: Mapping[str, Member], group_of: Mapping[str, str], assignment: str
) -> None:
    """Stop if just one of a group has files here. A roster's groups may be teams, or only rooms."""
    members = defaultdict(list)
    for student, group in sorted(group_of.items()):
        if group:
            members[group_name(group)].append(student)
    for students in members.values():
        senders = [each for each in students if each in everyone and everyone[each].handins]
        if len(senders) == 1 < len(students):
            raise CourseError(
                f"Of the group {group_of[senders[0]]}, only {senders[0]} has files here. If they "
                f"are the whole group's, put group_work = true under [assignments.{assignment}] "
                "in course.toml. If each student works alone, put group_work = false."
            )


def team_name(handin: Handin, row: Row | None, work: str, file_names: Sequence[str]) -> str:
    """A name that is the same for all who handed in these files together.

    They have the very same files of the download, except that older Moodle gives each member a
    copy, in a folder named GROUP-MEMBER.
    """
    group = group_in_file_name(row.group) if row else ""
    if group and group_in_file_name(handin.label).startswith(f"{group}-"):
        return digest(work, group)
    return digest(work, *file_names)


def unlisted_group_work(everyone: Sequence[Member], known: Sequence[Identity] = ()) -> list[str]:
    """The names on work that seems to be of a group which the roster does not give its sender."""
    groups = {slug(member.row.group) for member in everyone if member.row} - {""}
    earlier = match([member.who for member in everyone], known)
    unlisted = set(_unlisted_copies(everyone))
    for n, member in enumerate(everyone):
        if member.row:
            sender, own_group = member.row.who, slug(member.row.group)
        elif n in earlier and not known[earlier[n]].has_run_on_name:
            sender, own_group = known[earlier[n]], ""
        else:
            continue
        for handin in member.handins:
            label = slug(handin.label)
            if not handin.has_members_id or label == own_group:
                continue
            if label in groups or is_named_unlike(label, sender):
                unlisted.add(label)
    return sorted(unlisted)


def _unlisted_copies(everyone: Sequence[Member]) -> list[str]:
    """The groups of a download whose names are all GROUP-MEMBER, if no roster explains them."""
    prefixes = []
    for member in everyone:
        for handin in member.handins:
            prefix, dash, _ = handin.label.partition("-")
            if not dash or handin.has_members_id or _is_on_roster(handin, member.row):
                return []
            prefixes.append(prefix)
    return [prefix for prefix, times in Counter(prefixes).items() if times > 1]


def _is_on_roster(handin: Handin, row: Row | None) -> bool:
    """Whether the row has the sender's number, or the group that the work is named after."""
    if row is None:
        return False
    is_groups = group_in_file_name(row.group) == group_in_file_name(handin.label)
    return is_groups or bool(handin.who.keys & row.who.keys)


def is_named_unlike(label: str, who: Identity) -> bool:
    """Whether a run-on name from a file, such as "liwei", has none of a person's at either end."""
    in_ascii = re.sub(r"[^ -~]", "", who.name)  # Some sites drop all other letters.
    names = (*words(who.name), *words(in_ascii))
    label = slug(label)
    return bool(label and names) and not (label.startswith(names) or label.endswith(names))


def refuse_unlisted(labels: Sequence[str], lms: str) -> None:
    """Stop if there is such work, since only one member would be marked, or each apart."""
    if labels:
        raise CourseError(
            f"The work of {', '.join(labels[:5])} seems to be a group's, whose members are not "
            f"known. Collect it with {lms}'s present list of groups as --roster. If it is one "
            "student's own, collect it with the sheet as --roster, and --force."
        )


def leavers(
    team_of: Mapping[str, str], before: Mapping[str, str], now: Mapping[str, str]
) -> dict[str, list[str]]:
    """Each student whom a roster takes out of a group whose work they share, with the others in it.

    A group that stays together under a new name, and leaves its old one unused, was renamed.
    """
    groups = defaultdict(list)
    for student, team in team_of.items():
        if before.get(student) and student in now:
            groups[team, group_name(before[student])].append(student)
    in_use = set(map(group_name, now.values()))
    found = {}
    for (team, name), students in groups.items():
        stays_together = len({group_name(now[student]) for student in students}) == 1
        if stays_together and name not in in_use:
            continue
        for student in students:
            if group_name(now[student]) != name:
                found[student] = [s for s in team_of if team_of[s] == team and s != student]
    return found


def withdraw(history: History, teammates: Iterable[History], folders: AttemptFolders) -> History:
    """Set aside a student's copies of their teammates' attempts. Any work of their own stays.

    An attempt with no folder does not count. It stays on record, so its number is not used again.
    """
    shared = {each.work for other in teammates for each in other.attempts}
    own = []
    for attempt in history.attempts:
        places = [folders.kept(attempt)]
        if attempt.work not in shared:
            if places[0].is_dir():
                own.append(attempt)
            continue
        if attempt == history.current:
            places.append(folders.submitted)
        for folder in places:
            if files := files_in(folder):
                set_aside(folders.attempts, files)
                shutil.rmtree(folder)
    if not own or history.current in own:
        return history
    others = [attempt for attempt in history.attempts if attempt != own[-1]]
    return History(own[-1], others, placed=False)
