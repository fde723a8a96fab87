"""From a download, and perhaps a roster, to `submitted/`."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from autograder.errors import CourseError
from autograder.fingerprint import digest
from autograder.gradebook.intake.people import enrol
from autograder.gradebook.intake.placing import finish_placing, place_attempts
from autograder.gradebook.intake.regrouping import change_teams
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.opening.recovery import refuse_if_gradebook_was_lost
from autograder.gradebook.storage.facts import Collected, Teams, load_fact, save_fact
from autograder.gradebook.students.attempt_folders import Arrival, Displace, folders_of, store
from autograder.gradebook.students.attempts import History, in_utc, load_histories, save_histories
from autograder.gradebook.students.identity import Identity, slug
from autograder.gradebook.term.deadlines import read_schedule, save_given_times
from autograder.lms.due_dates import remember_due_dates
from autograder.lms.first_collection import FirstCollection
from autograder.lms.formats import Download, add_checkpoints, recognise
from autograder.lms.handin import Context, Handin, is_work
from autograder.lms.members import (
    Member,
    assign_ids,
    group_name,
    members,
    unlisted_group_work,
    with_groups,
)
from autograder.lms.sheets import Row, read_sheet
from autograder.lms.standing import forget_uncollected
from autograder.lms.storing import attempt_of, digest_of_work, has_time_of_other_work, read_attempt
from autograder.workspace.archive import Listing, open_download
from autograder.workspace.assignment import load_given
from autograder.workspace.course import Course
from autograder.workspace.given import Given, given_sizes
from autograder.workspace.submissions import REFUSAL_FILE

_log = logging.getLogger(__name__)


@dataclass
class Collection:
    """What happened. Each file of the download is in exactly one of the first five fields."""

    collected: set[str] = field(default_factory=set)
    clutter: list[str] = field(default_factory=list)
    lms_records: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)  # with the cause
    lms: str = ""
    earlier: Path = Path()  # where the other attempts are kept
    outcomes: dict[str, Arrival] = field(default_factory=dict)  # by student
    histories: dict[str, History] = field(default_factory=dict)
    teams: dict[str, str] = field(default_factory=dict)  # the same for those who share files
    people: dict[str, Identity] = field(default_factory=dict)  # of the download and the roster
    missing: list[str] = field(default_factory=list)  # on the roster, with no submission
    not_on_roster: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    from_roster: dict[str, list[str]] = field(default_factory=dict)  # students, by heading


@dataclass(frozen=True)
class _Intake:
    """What is the same for each student of one download."""

    course: Course
    assignment: str
    given: Given
    download: Download
    first: FirstCollection
    force: bool


def collect(
    course: Course,
    assignment: str,
    path: Path,
    known: Mapping[str, Identity],
    roster: Path | None = None,
    force: bool = False,
) -> Collection:
    """Collect the download at `path`. `known` is everyone who has an id in the course already."""
    course = course.for_assignment(assignment)
    _refuse_own_folders(course, assignment, path)
    finish_placing(course, assignment)
    with reading(course) as db:
        refuse_if_gradebook_was_lost(course, db, assignment)
        source, histories = load_fact(db, assignment, Collected), load_histories(db, assignment)
        team_of = load_fact(db, assignment, Teams).team_of
    sheet = read_sheet(roster, assignment) if roster else None
    rows = sheet.rows if sheet else []
    notebooks = _notebooks(course, assignment)
    context = Context(assignment, notebooks, course.settings.zone, course.limits.nesting, path.stem)
    given = load_given(course, assignment)
    with open_download(path, course.limits, given_sizes(given).values()) as listing:
        download = recognise(listing.entries, context)
        _log.info("Reading %s as: %s", path, download.lms or "a plain folder")
        _require_work(path, listing, download)
        title = _title(download)
        if not force:
            _refuse_other_assignment(course, assignment, download, source)
        add_checkpoints(download, listing, context)
        first = FirstCollection(listing, context, course.limits)
        grouped = with_groups(rows, _remembered_groups(source, known))
        everyone = members(download.files, grouped, list(known.values()))
        if not force and (unlisted := unlisted_group_work(everyone)):
            raise CourseError(
                f"The work of {', '.join(unlisted[:5])} seems to be a group's, and would reach "
                f"only one member. Give {download.lms}'s present list of groups as --roster. If "
                "it is one student's own, add --force."
            )
        senders = {member.row.who for member in everyone if member.row and member.handins}
        if rows and senders.isdisjoint(row.who for row in rows):
            raise CourseError(
                f"Nobody in {path} is found on {roster}. Give this class's sheet with its names "
                "(this assignment's worksheet, if the LMS has one), or leave --roster out."
            )
        if sheet:
            sheet.lms.check_sheet(sheet.table.path, _senders_with_rows(everyone))
        by_id = dict(zip(assign_ids([m.who for m in everyone], known), everyone, strict=True))
        listed = {s: m.row.group for s, m in by_id.items() if m.row}
        moved = _leavers(team_of, source.roster, listed)
        if moved and not force:
            raise CourseError(
                f"{roster} takes {', '.join(moved)} out of the group whose work on {assignment} "
                "they have. If the groups changed after that work, put the old ones back in the "
                "sheet. If the earlier roster was wrong, add --force."
            )
        kept = {entry for files in download.files.values() for _, entry in files}
        clutter = [entry.name for entry in listing.set_aside if entry not in kept]
        done = Collection(set(), clutter, download.lms_records, download.unmatched)
        done.lms, done.refused = download.lms, dict(listing.refused)
        done.earlier = course.attempts_folder(assignment)
        done.people = {s: known.get(s, Identity()).joined(m.who) for s, m in by_id.items()}
        # Saved first, so that a run which is cut short gives the same ids when it is repeated.
        enrol(course, done.people)
        # A time that a TA has given is tied to its attempt before another can come.
        schedule = read_schedule(course, assignment, by_id, more_may_come=True)
        save_given_times(course, assignment, schedule)
        histories |= schedule.histories
        row_of = {s: m.row for s, m in by_id.items() if m.row}
        if rows:
            done.from_roster = remember_due_dates(course, assignment, row_of, may_shorten=force)
        roster_now = listed if rows else source.roster
        source = Collected(download.lms or source.lms, title or source.title, roster_now)
        intake = _Intake(course, assignment, given, download, first, force)
        for student, member in sorted(by_id.items()):
            if member.handins:
                _collect_one(intake, student, member, histories.get(student), done)
        done.notes += [_what_is_left(intake, student, done) for student in moved]
    with transaction(course) as db:  # The whole download is collected here, or none of it.
        save_fact(db, assignment, source)
        save_histories(db, assignment, done.histories)
        change_teams(db, assignment, done.teams)
    place_attempts(course, assignment, done.histories)
    if rows and download.lms:
        forget_uncollected(course, assignment, row_of)
    done.collected -= done.refused.keys()
    submitted = set(course.students(assignment))
    done.missing = sorted(source.roster.keys() - submitted)
    if source.roster:
        done.not_on_roster = sorted(done.outcomes.keys() - source.roster.keys())
    done.people |= {s: known[s] for s in done.missing if s in known and s not in done.people}
    return done


def _senders_with_rows(everyone: Sequence[Member]) -> list[tuple[Identity, Identity]]:
    """Each sender as the download and the roster have them. A group's number is not a member's."""
    return [
        (handin.who, member.row.who)
        for member in everyone
        for handin in member.handins
        if member.row and handin.who.keys <= member.who.keys
    ]


def _collect_one(
    intake: _Intake, student: str, member: Member, history: History | None, done: Collection
) -> None:
    """Store each of a student's attempts, and record in `done` what became of them."""
    course, download, given = intake.course, intake.download, intake.given
    zone = course.settings.zone
    folders = folders_of(course, intake.assignment, student)

    def when(found: Handin) -> tuple[float, int]:
        handin = member.handins[found]
        return in_utc(handin.time, zone).timestamp() if handin.time else 0, handin.serial

    order = sorted(member.handins, key=when)
    # The latest goes first, as only it may displace what was collected before.
    for found in reversed(order):
        handin, is_latest = member.handins[found], found is order[-1]
        names = [entry.name for _, entry in download.files[found]]
        files, refused = read_attempt(download.files[found], course.limits, given)
        _log.info("%s: %s", student, ", ".join(names))
        done.refused |= refused
        done.collected.update(names)
        if not files:  # still an attempt: grading sends it to review
            causes = "".join(f"{name}: {cause}\n" for name, cause in refused.items())
            files = {REFUSAL_FILE: causes.encode()}
        attempt = attempt_of(handin, digest_of_work(files, given), zone, download.lms)
        if history:
            history = intake.first.renew(history, found, files, attempt.digest, folders)
        is_timed_by_roster = is_latest and not intake.force and not found.time
        if history and is_timed_by_roster and has_time_of_other_work(attempt, history):
            attempt = replace(attempt, time=None, zone="")
            done.notes.append(
                f"{student}: the roster's time is that of other files of theirs, so it was not "
                "used. Download both afresh and collect again, or add --force if it is right."
            )
        displace: Displace = "never"
        if is_latest:
            displace = "always" if intake.force else "if later"
        history, outcome = store(attempt, files, history, folders, displace)
        done.histories[student] = history
        done.outcomes.setdefault(student, outcome)
        if is_latest and outcome not in ("older", "again"):
            done.teams[student] = digest(attempt.digest, *sorted(names))
    has_work = [any(is_work(name) for name, _ in download.files[found]) for found in order]
    if any(has_work) and not has_work[-1]:
        earlier = done.earlier / student
        done.notes.append(
            f"{student}: the latest attempt has no notebook, but one in {earlier} has."
        )
    latest = member.handins[order[-1]]
    if member.row and re.search(r"\d", member.row.handed_in) and not latest.time:
        done.notes.append(
            f"{student}: the roster's time {member.row.handed_in!r} cannot be read for sure. "
            "Give the worksheet as the LMS wrote it, or write times as 2027-01-18 17:00."
        )


def _notebooks(course: Course, assignment: str) -> list[str]:
    return [path.stem for path in course.folder("source", assignment).glob("*.ipynb")]


def _title(download: Download) -> str:
    titles = {handin.title for handin in download.files}
    if len(titles) > 1:
        raise CourseError(
            f"The download mixes {download.lms} assignments ({', '.join(sorted(titles)[:5])}). "
            "Collect one assignment's files at a time."
        )
    return titles.pop()


def _refuse_own_folders(course: Course, assignment: str, path: Path) -> None:
    target = course.folder("submitted", assignment, "any").resolve()
    if target.is_relative_to(path.resolve()):
        raise CourseError(
            f"{path} holds the course's own submitted folder. Give the LMS's download, or, if the "
            f"work is in place already, run `mle-course grade {assignment}`."
        )


def _require_work(path: Path, listing: Listing, download: Download) -> None:
    entries = [entry for files in download.files.values() for _, entry in files]
    if (
        not download.lms
        and len(listing.entries) == 1
        and re.fullmatch(r"[^/]*\.zip", only := listing.entries[0].name)
    ):
        raise CourseError(f"{path} holds only {only}. If that is the download, give that file.")
    if all(entry.fault for entry in entries):
        faults = listing.refused + [(e.name, e.fault) for e in listing.entries if e.fault]
        lines = [f"Refused {name}: {cause}." for name, cause in faults]
        lines += [f"Unmatched: {name}" for name in download.unmatched]
        raise CourseError(
            f"Nothing was collected from {path}. Give an LMS's download of all submissions, or a "
            "folder of STUDENT.ipynb or STUDENT/FILES."
            + "".join(f"\n  {line}" for line in lines[:20])
        )


def _refuse_other_assignment(
    course: Course, assignment: str, download: Download, source: Collected
) -> None:
    """Another week's download would displace everyone's work."""
    advice = "Check the assignment's name and the download. If both are right, add --force."
    title = _title(download)
    if title and source.title and download.lms == source.lms and title != source.title:
        raise CourseError(
            f"This download is of {download.lms}'s assignment {title!r}, but {assignment} was "
            f"collected from {source.title!r}. {advice}"
        )
    handed = Counter(
        slug(re.sub(r"(-\d+| ?\(\d+\))?\.ipynb$", "", name.rpartition("/")[2]))
        for files in download.files.values()
        for name, _ in files
        if name.endswith(".ipynb")
    )
    fits = {
        other: sum(handed[slug(name)] for name in _notebooks(course, other))
        for other in course.assignments()
    }
    best = max(fits, key=lambda other: fits[other])
    if fits[best] > max(fits[assignment], handed.total() / 2):
        raise CourseError(f"Most notebooks in this download are named like {best}'s. {advice}")


def _leavers(
    team_of: Mapping[str, str], before: Mapping[str, str], now: Mapping[str, str]
) -> list[str]:
    """Those whom a new roster parts from a group whose work they share. A renaming parts nobody."""
    groups = defaultdict(list)
    for student, team in team_of.items():
        if before.get(student) and student in now:
            groups[team, before[student]].append(student)
    leavers = []
    for (_, name), students in groups.items():
        if len({group_name(now[student]) for student in students}) > 1:
            leavers += [s for s in students if group_name(now[s]) != group_name(name)]
    return sorted(leavers)


def _what_is_left(intake: _Intake, student: str, done: Collection) -> str:
    """What the TA must still do for a student who was given the wrong group's work."""
    if student in done.histories:
        number = done.histories[student].current.number
        return (
            f"{student}: attempt {number} is the new group's. The old group's is kept, so if the "
            f"best attempt counts or this one is too late, name {number} as their `attempt` in "
            "course.toml."
        )
    folder = folders_of(intake.course, intake.assignment, student).submitted
    return f"{student}: has no work here, and keeps the old group's until you delete {folder}."


def _remembered_groups(source: Collected, known: Mapping[str, Identity]) -> Sequence[Row]:
    """So that a group's next attempt reaches every member even if no roster names the groups."""
    return [
        Row(known[s], group=group) for s, group in source.roster.items() if group and s in known
    ]
