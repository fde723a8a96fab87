"""Feedback pages, named for an LMS's bulk upload."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from autograder.gradebook.opening.database import reading
from autograder.gradebook.storage.records import load_pages
from autograder.gradebook.students.attempts import History, load_histories
from autograder.gradebook.term.lateness import Lateness
from autograder.gradebook.term.totals import Total
from autograder.lms.export_files import Export, exporting, is_own
from autograder.lms.interface import FeedbackForms, Lms
from autograder.reporting.feedback import PageWriter
from autograder.wording import count
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course


def pack_feedback(
    course: Course,
    assignment: Assignment,
    totals: Mapping[str, Total],
    lms: Lms,
    path: Path,
    done: Export,
) -> bool:
    """Zip the pages of final work, and say so in `done`. Returns whether anybody has a page.

    The pages are made anew, so they cannot lag behind a mark, a comment or a date.
    """
    with reading(course) as db:
        address_of = _addresses(load_histories(db, assignment.name))
    members = defaultdict(list)
    for student, total in totals.items():
        if student in address_of and total.state != "excused":
            members[address_of[student]].append(total)
    senders = {address: team for address, team in members.items() if _share_a_page(team)}
    served = {total.scorecard.student for team in senders.values() for total in team}
    unaddressed = [s for s, total in totals.items() if total.state == "final" and s not in served]
    done.lists[f"{lms.name} cannot take their feedback in bulk, so send it yourself"] = unaddressed
    if not senders:
        if is_own(course, path):
            path.unlink()  # An earlier export's pages are out of date.
        return False
    writer, readers = PageWriter(course, assignment), Counter(address_of.values())
    with (
        exporting(course, path) as staged,
        zipfile.ZipFile(staged, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for address, team in senders.items():
            cells = load_pages(course, assignment.name, team[0].scorecard.student)
            is_shared = readers[address] > 1
            total = _for_all(team) if is_shared else team[0]
            feedback = FeedbackForms(
                partial(writer.pages, total.scorecard, total.late, cells),
                partial(writer.notebook, total.scorecard, total.late, cells),
            )
            for name, content in lms.feedback_files(address, feedback).items():
                archive.writestr(name, content)
    done.summary.append(f"Packed feedback for {count(len(senders), 'submission')} in {path}.")
    return True


def _addresses(histories: Mapping[str, History]) -> dict[str, str]:
    """How each student's returned files must be named, where the download showed it."""
    found = {}
    for student, history in histories.items():
        known = [
            attempt for attempt in (history.current, *history.earlier[::-1]) if attempt.address
        ]
        if known:
            found[student] = max(known, key=lambda attempt: attempt.serial).address
    return found


def _share_a_page(team: Sequence[Total]) -> bool:
    """An extension can make a later attempt count for one member of a team, and not for all."""
    if any(total.state != "final" for total in team):
        return False
    works = {total.scorecard.record.work for total in team if total.scorecard.record}
    return len(works) == 1


def _for_all(team: Sequence[Total]) -> Total:
    """A total that says only what holds for every member, since the LMS shows it to them all."""
    first = team[0]
    names = ", ".join(total.scorecard.name or total.scorecard.student for total in team)
    late = replace(first.late, late_days_left=None)
    if len({(total.late.total, total.late.description) for total in team}) > 1:
        late = Lateness(first.scorecard.score, handed_in=late.handed_in, differs_in_team=True)
    return replace(first, scorecard=replace(first.scorecard, name=names), late=late)
