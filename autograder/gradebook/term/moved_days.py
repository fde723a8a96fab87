"""Noticing that a late day has left an assignment whose marks the LMS already has."""

from collections.abc import Mapping

from autograder.gradebook.opening.database import transaction
from autograder.gradebook.storage.facts import ExportedSlipDays, facts_by_assignment, save_fact
from autograder.gradebook.term.term import Term
from autograder.gradebook.term.totals import Total


def note_export(term: Term, assignment: str, exported: Mapping[str, Total]) -> list[str]:
    """Remember the late days in these totals, and name the earlier exports that are out of date."""
    spent = {
        student: total.late.late_days
        for student, total in exported.items()
        if total.points is not None and total.late.late_days_left is not None
    }
    if not spent:
        return []
    with transaction(term.course) as db:
        save_fact(db, assignment, ExportedSlipDays(spent))
        earlier = facts_by_assignment(db, ExportedSlipDays)
    notes = []
    for work in term.collected:
        before = earlier.get(work.name, ExportedSlipDays()).spent
        both = sorted(before.keys() & work.schedule.attempts.keys())
        if moved := [s for s in both if term.choice(work.name, s).late_days != before[s]]:
            notes.append(f"Export {work.name} again: late days have moved for {', '.join(moved)}.")
    return notes
