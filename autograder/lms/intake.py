"""Storing the attempts of one download, and recording what became of each file."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from autograder.gradebook.students.attempt_folders import Arrival, Displace, folders_of, store
from autograder.gradebook.students.attempts import History, in_utc
from autograder.gradebook.students.identity import Identity
from autograder.lms import groups
from autograder.lms.first_collection import FirstCollection
from autograder.lms.formats import Download
from autograder.lms.handin import Handin, is_work
from autograder.lms.members import Member
from autograder.lms.storing import attempt_of, digest_of_work, fits_download, read_attempt
from autograder.workspace.course import Course
from autograder.workspace.given import Given
from autograder.workspace.submissions import REFUSAL_FILE

_log = logging.getLogger(__name__)


@dataclass
class Collection:
    """What happened. Each file of the download is in exactly one of the first five fields."""

    clutter: list[str]
    lms_records: list[str]
    unmatched: list[str]
    refused: dict[str, str]  # with the cause
    collected: set[str] = field(default_factory=set)
    lms: str = ""
    outcomes: dict[str, Arrival] = field(default_factory=dict)  # by student
    histories: dict[str, History] = field(default_factory=dict)
    teams: dict[str, str] = field(default_factory=dict)  # the same for those who share files
    people: dict[str, Identity] = field(default_factory=dict)  # of the download and the roster
    missing: list[str] = field(default_factory=list)  # on the roster, with no submission
    not_on_roster: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    from_roster: dict[str, list[str]] = field(default_factory=dict)  # students, by heading


@dataclass(frozen=True)
class Intake:
    """Writes the attempts of one download, and records in `done` what became of them."""

    course: Course
    assignment: str
    given: Given
    download: Download
    saved: datetime | None  # when the download's file was written; unknown for a folder
    first: FirstCollection
    force: bool
    before: Mapping[str, History]
    done: Collection

    def withdraw(self, student: str, teammates: list[str]) -> None:
        """Take from a student the work of a group that they were never in."""
        folders = folders_of(self.course, self.assignment, student)
        theirs = [self.before[other] for other in teammates]
        self.done.histories[student] = groups.withdraw(self.before[student], theirs, folders)
        self.done.teams[student] = student  # a team of one, which is none
        self.done.notes.append(
            f"{student}: the old group's work was moved to {folders.attempts / 'set-aside'}."
        )

    def store_attempts(self, student: str, member: Member) -> None:
        """Store all of a student's attempts, the latest first: only it may displace another."""
        *earlier, latest = sorted(member.handins, key=self._order)
        self._store(student, member, latest, "always" if self.force else "if later")
        for handin in reversed(earlier):
            self._store(student, member, handin, "never")
        if not self._has_work(latest) and any(map(self._has_work, earlier)):
            kept = self.course.attempts_folder(self.assignment) / student
            self.done.notes.append(
                f"{student}: the latest attempt has no notebook, but one in {kept} has."
            )
        row = member.row
        is_unread = row and re.search(r"\d", row.handed_in) and not (latest.time or row.time)
        if row and is_unread and self.download.lms:
            self.done.notes.append(
                f"{student}: the roster's time {row.handed_in!r} cannot be read for sure. "
                "Give the worksheet as the LMS wrote it, or write times as 2027-01-18 17:00."
            )

    def groups_among(self, everyone: Mapping[str, Member]) -> list[list[str]]:
        """The roster's groups whose members share their latest files of the download."""
        teams = defaultdict(list)
        for student, member in sorted(everyone.items()):
            if member.handins and member.row and member.row.group:
                latest = max(member.handins, key=self._order)
                names = sorted(entry.name for _, entry in self.download.files[latest])
                teams[groups.team_name(latest, member.row, "", names)].append(student)
        return [team for team in teams.values() if len(team) > 1]

    def _order(self, handin: Handin) -> tuple[float, int]:
        seconds = in_utc(handin.time, self.course.settings.zone).timestamp() if handin.time else 0
        return seconds, handin.serial

    def _has_work(self, handin: Handin) -> bool:
        return any(is_work(name) for name, _ in self.download.files[handin])

    def _store(self, student: str, member: Member, handin: Handin, displace: Displace) -> None:
        done, entries = self.done, self.download.files[handin]
        names = sorted(entry.name for _, entry in entries)
        _log.info("%s: %s", student, ", ".join(names))
        files, refused = read_attempt(entries, self.course.limits, self.given)
        done.refused |= refused
        done.collected.update(names)
        if not files:  # still an attempt: grading sends it to review
            causes = "".join(f"{name}: {cause}\n" for name, cause in refused.items())
            files = {REFUSAL_FILE: causes.encode()}

        work = digest_of_work(files, self.given)
        folders = folders_of(self.course, self.assignment, student)
        history = done.histories.get(student) or self.before.get(student)
        if history:
            history = self.first.renew(history, handin, files, work, folders)
        # A worksheet's time is that of the LMS's files, and says nothing of those sent by mail.
        time = handin.time or (member.row.time if member.row and self.download.lms else None)
        attempt = attempt_of(handin, time, work, self.course.settings.zone, self.download.lms)
        must_fit = displace == "if later" and time != handin.time
        if must_fit and not fits_download(attempt, history, self.saved):
            attempt = replace(attempt, time=None, zone="")
            done.notes.append(
                f"{student}: the roster's time does not fit their files, so it was not used. "
                "Download both afresh and collect again, or add --force if it is right."
            )
        done.histories[student], outcome = store(attempt, files, history, folders, displace)
        if displace == "never":
            return
        done.outcomes[student] = outcome
        if outcome not in ("older", "again"):
            done.teams[student] = groups.team_name(handin, member.row, work, names)
