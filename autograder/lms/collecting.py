"""From a download, and perhaps a roster, to `submitted/`."""

import logging
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from autograder.errors import CourseError
from autograder.gradebook.intake.people import enrol
from autograder.gradebook.intake.placing import finish_placing, place_attempts
from autograder.gradebook.marks.stored_marksheets import change_teams
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.opening.recovery import refuse_if_gradebook_was_lost
from autograder.gradebook.storage.facts import Collected, Teams, load_fact, save_fact
from autograder.gradebook.students.attempts import load_histories, save_histories
from autograder.gradebook.students.filed import with_work_put_by_others
from autograder.gradebook.students.identity import Identity
from autograder.lms import groups, sheet_facts
from autograder.lms.first_collection import FirstCollection
from autograder.lms.formats import Download, add_checkpoints, recognise
from autograder.lms.handin import Context
from autograder.lms.intake import Collection, Intake
from autograder.lms.joiners import Joiners
from autograder.lms.members import Member, assign_ids, members, refuse_second_ids
from autograder.lms.sheets import Sheet, read_sheet
from autograder.lms.wrong_download import refuse_other_assignment, refuse_own_folders, require_work
from autograder.workspace.archive import open_download
from autograder.workspace.assignment import load_given
from autograder.workspace.course import Course
from autograder.workspace.given import given_sizes

_log = logging.getLogger(__name__)


_UNCOLLECTED = (
    "The roster shows later work than was collected, so these marks stay blank. Download both "
    "afresh and check course.toml's timezone. If these files are the latest, add --force"
)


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
    refuse_own_folders(course, assignment, path)
    finish_placing(course, assignment)
    with reading(course) as db:
        refuse_if_gradebook_was_lost(course, db, assignment)
        source, histories = load_fact(db, assignment, Collected), load_histories(db, assignment)
        team_of = load_fact(db, assignment, Teams).team_of
    sheet = read_sheet(roster, assignment) if roster else None
    notebooks, given = course.notebooks(assignment), load_given(course, assignment)
    context = Context(assignment, notebooks, course.settings.zone, course.limits.nesting, path.stem)

    with open_download(path, course.limits, given_sizes(given).values()) as listing:
        download = recognise(listing.entries, context)
        _log.info("Reading %s as: %s", path, download.lms or "a plain folder")
        require_work(path, listing, download)
        add_checkpoints(download, listing, context)
        everyone = _identify(path, download, sheet, source, known)
        rows = {student: member.row for student, member in everyone.items() if member.row}
        group_of = {student: row.group for student, row in rows.items()} if sheet else source.roster
        moved = groups.leavers(team_of, source.roster, group_of)
        if not force:
            refuse_other_assignment(course, assignment, download, source)
            unlisted = groups.unlisted_group_work(list(everyone.values()), list(known.values()))
            groups.refuse_unlisted(unlisted, download.lms)
        teammates = {}
        if not download.lms and not force:
            refuse_second_ids(everyone, known)
            if _is_group_work(course, assignment, everyone, source, team_of, group_of):
                teammates = groups.shared_with_teammates(everyone, team_of, group_of, known)
                everyone |= teammates
        if moved and not force:
            raise CourseError(
                f"{roster} takes {', '.join(sorted(moved))} out of the group whose work on "
                f"{assignment} they have. If the groups changed after that work, put the old ones "
                "back in the sheet. If the earlier roster was wrong, add --force."
            )
        if sheet:
            sheet_facts.refuse_unreadable_dates(course, assignment, sheet)

        used = download.entries
        clutter = [entry.name for entry in listing.set_aside if entry not in used]
        done = Collection(
            clutter,
            download.lms_records,
            download.unmatched,
            dict(listing.refused),
            lms=download.lms,
        )
        if teammates:
            done.notes.append(
                f"A teammate's files were collected for {', '.join(sorted(teammates))} too."
            )
        done.people = {s: known.get(s, Identity()).joined(m.who) for s, m in everyone.items()}
        # Saved first, so that a run which is cut short gives the same ids when it is repeated.
        enrol(course, done.people)
        histories |= with_work_put_by_others(course, assignment, everyone, histories)
        if sheet:
            done.from_roster = sheet_facts.remember_due_dates(
                course, assignment, rows, may_shorten=force
            )

        saved = datetime.fromtimestamp(path.stat().st_mtime, UTC) if path.is_file() else None
        first = FirstCollection(listing, context, course.limits)
        intake = Intake(course, assignment, given, download, saved, first, force, histories, done)
        for student, old_team in sorted(moved.items()):
            intake.withdraw(student, old_team)
        stayed = {s: team for s, team in team_of.items() if source.roster.get(s) and s not in moved}
        joiners = Joiners(course, assignment, histories | done.histories, stayed)
        for group in intake.groups_among(everyone):
            joiners.catch_up(group)
        done.histories |= joiners.histories
        done.teams |= joiners.teams
        for student, member in sorted(everyone.items()):
            if member.handins:
                intake.store_attempts(student, member)
        done.outcomes |= dict.fromkeys(joiners.histories.keys() - histories.keys(), "new")

    source = Collected(download.lms or source.lms, download.title or source.title, group_of)
    with transaction(course) as db:  # The whole download is collected here, or none of it.
        save_fact(db, assignment, source)
        save_histories(db, assignment, done.histories)
        change_teams(db, assignment, done.teams)
    place_attempts(course, assignment, done.histories)
    if sheet and download.lms:
        sheet_facts.forget_uncollected(course, assignment, rows)
        if not force:
            held = sheet_facts.remember_uncollected(course, assignment, rows, saved)
            done.from_roster[_UNCOLLECTED] = held
    done.collected -= done.refused.keys()
    done.missing = sorted(group_of.keys() - course.students(assignment))
    if group_of:
        done.not_on_roster = sorted(done.outcomes.keys() - group_of.keys())
    done.people = dict(known) | done.people
    return done


def _is_group_work(
    course: Course,
    assignment: str,
    everyone: Mapping[str, Member],
    source: Collected,
    team_of: Mapping[str, str],
    group_of: Mapping[str, str],
) -> bool:
    """Whether a student's files in a plain folder are their group's. If it is unclear, stop."""
    stated = course.settings.week(assignment).group_work
    if stated and not (team_of or any(group_of.values())):
        raise CourseError(
            f"{assignment} has group_work = true, but its groups are not known. Give this week's "
            "list of groups as --roster."
        )
    if stated is not None:
        return stated
    if not (team_of or source.lms):  # Otherwise earlier work has shown it.
        groups.refuse_lone_senders(everyone, group_of, assignment)
    return bool(team_of)


def _identify(
    path: Path,
    download: Download,
    sheet: Sheet | None,
    source: Collected,
    known: Mapping[str, Identity],
) -> dict[str, Member]:
    """Everyone in the download or on the roster, by id. A roster that does not fit is refused."""
    rows = groups.with_remembered_groups(sheet.rows if sheet else [], source.roster, known)
    everyone = members(download.files, rows, list(known.values()))
    if sheet:
        senders = [(member, member.row) for member in everyone if member.row and member.handins]
        if {row.who for _, row in senders}.isdisjoint(row.who for row in sheet.rows):
            raise CourseError(
                f"Nobody in {path} is found on {sheet.table.path}. Give this class's sheet with "
                "names (this assignment's worksheet, if the LMS has one), or leave --roster out."
            )
        pairs = []
        for member, row in senders:
            # A group's number is not a member's, so only their own attempts are compared.
            own = [each.who for each in member.handins if each.who.keys <= member.who.keys]
            pairs += [(who, row.who) for who in own]
        sheet.lms.check_sheet(sheet.table.path, pairs)
    return dict(zip(assign_ids([member.who for member in everyone], known), everyone, strict=True))
