"""What the page shows of a whole assignment, of one pile, and of one student."""

import contextlib
import math
import unicodedata

import msgspec

from autograder.fingerprint import digest
from autograder.gradebook.marks.answer_texts import answer_text
from autograder.gradebook.marks.markers import Shares, load_markers
from autograder.gradebook.marks.marks import why_held
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.marks.rubrics import load_rubrics
from autograder.gradebook.opening.database import transaction
from autograder.gradebook.storage.facts import load_fact, save_fact
from autograder.gradebook.storage.grade_rows import read_names
from autograder.gradebook.storage.records import load_pages
from autograder.gradebook.students.identity import slug
from autograder.gradebook.term.totals import totals
from autograder.grading.results import Question
from autograder.marking.answer_views import View, mark_view, progress_view
from autograder.marking.board import REVIEWS, Pile, Tally, pile_name, question_key
from autograder.marking.desk import Desk
from autograder.marking.saving import seen_digest, version_of
from autograder.notebooks.cells import QuestionKey
from autograder.notebooks.markup import message_html
from autograder.reporting.headings import assignment_title
from autograder.workspace.course import open_course

_PAGE_LENGTH = 50
_MOST_FOUND = 12
_EXCERPT_LENGTH = 200
_FEWEST_TO_COMPARE = 5
_STANDARD_ERRORS = 2.5  # With several markers and questions, 2 would often single one out by luck.


class Sharing(msgspec.Struct, frozen=True):
    """Who is to mark a pile. With nobody named, anyone may."""

    pile: str
    markers: list[str]


def overview_view(desk: Desk) -> View:
    """The progress of each pile, with each marker's mean."""
    desk.catch_up()
    with desk.reading() as db:
        shares, markers = load_fact(db, desk.name, Shares).markers, list(load_markers(db))
    piles = []
    for name in [*desk.guides, REVIEWS]:
        pile, guide = desk.board.piles[name], desk.guides.get(name)
        if len(pile.entries) == pile.not_dealt:
            continue
        kind = "written"
        if guide is None:
            kind = "reviews"
        elif guide.is_test:
            kind = "waiting code" if pile.waiting else "code"
        piles.append(
            progress_view(desk, name)
            | {
                "pile": name,
                "kind": kind,
                "title": guide.title if guide else "Reviews",
                "out_of": guide.out_of if guide else None,
                "waiting": pile.waiting,
                "blank": pile.blank,
                "means": marker_means(pile) if kind == "written" else [],
                "sharers": shares.get(name, []),
                "present": desk.leases.markers_at(name),
            }
        )
    title = str(assignment_title(desk.assignment))
    return {
        "title": title,
        "students": len(desk.board.students),
        "markers": markers,
        "piles": piles,
        "resubmitted": len(desk.board.held),
        "held": sorted(desk.board.held.items(), key=lambda each: digest(each[0]))[:_MOST_FOUND],
    }


def marker_means(pile: Pile) -> list[View]:
    """Each marker's mean score on a question, and whether it stands out."""
    tallies = {marker: tally for marker, tally in sorted(pile.tallies.items()) if tally.count}
    return [
        {
            "marker": marker,
            "count": tally.count,
            "mean": round(tally.total / tally.count, 6),
            "leaning": _leaning(tally, [each for each in tallies.values() if each is not tally]),
        }
        for marker, tally in tallies.items()
    ]


def _leaning(own: Tally, others: list[Tally]) -> str:
    """Whether a marker's mean is further from the others' than the luck of the deal explains."""
    count, total = sum(each.count for each in others), sum(each.total for each in others)
    if min(own.count, count) < _FEWEST_TO_COMPARE:
        return ""
    squares = own.squares + sum(each.squares for each in others)
    scatter = max(0, squares - own.total**2 / own.count - total**2 / count)
    error = math.sqrt(scatter / (own.count + count - 2) * (1 / own.count + 1 / count))
    difference = own.total / own.count - total / count
    if abs(difference) <= _STANDARD_ERRORS * error + 1e-6:
        return ""
    return "harsher" if difference < 0 else "kinder"


def share_out(desk: Desk, sharing: Sharing) -> None:
    """Say who marks a pile."""
    with transaction(desk.course) as db:
        markers = [name for name in load_markers(db) if name in sharing.markers]
        shares = load_fact(db, desk.name, Shares).markers | {sharing.pile: markers}
        save_fact(db, desk.name, Shares(shares))


def list_view(desk: Desk, name: str, marker: str, item: int, start: int) -> View:
    """One page of a pile's units, perhaps only those of one marker or with one item."""
    desk.catch_up()
    pile, (notebook, grade_id) = desk.board.piles[name], question_key(name)
    shown = {unit: pile.entries[pile.first_of(unit)] for unit in pile.members}
    units = [
        unit
        for unit, entry in shown.items()
        if (not marker or entry.marker == marker) and (not item or item in entry.items)
    ]
    units.sort(key=lambda unit: (shown[unit].waits, shown[unit].score or 0, digest(unit)))
    rows = []
    for unit in units[start : start + _PAGE_LENGTH]:
        student, entry = pile.first_of(unit), shown[unit]
        cells = load_pages(desk.course, desk.name, student).get(notebook, [])
        rows.append(
            {
                "student": student,
                "alike": len(pile.members[unit]),
                "is_blank": unit.startswith("blank"),
                "excerpt": " ".join(answer_text(cells, grade_id).split())[:_EXCERPT_LENGTH],
                "score": entry.score,
                "waits": entry.waits,
                "marker": entry.marker,
                "items": sorted(entry.items),
            }
        )
    markers = sorted(marker for marker, tally in pile.tallies.items() if tally.count)
    return {"rows": rows, "total": len(units), "page_length": _PAGE_LENGTH, "markers": markers}


def search_view(desk: Desk, typed: str) -> View:
    """The students whose id or name holds all the typed words, whatever their case or accents."""
    wanted = [_as_typed(word) for word in typed.split()]
    with desk.reading() as db:
        names = read_names(db)
    found = [
        {"student": student, "name": names.get(student, "")}
        for student in sorted(desk.board.students, key=lambda each: (each != typed, each))
        if all(word in _as_typed(f"{student} {names.get(student, '')}") for word in wanted)
    ]
    return {"found": found[:_MOST_FOUND], "total": len(found)}


def _as_typed(name: str) -> str:
    """A name's slug as a keyboard without ł or ø gives it. Unicode does not decompose those."""
    return "".join(letter if letter.isascii() else _bare(letter) for letter in slug(name))


def _bare(letter: str) -> str:
    with contextlib.suppress(KeyError, ValueError):
        return unicodedata.lookup(unicodedata.name(letter).partition(" WITH ")[0])
    return letter


def student_view(desk: Desk, student: str) -> View:
    """One student's total after lateness, and every mark that they were ever given."""
    marksheet = desk.marksheet(student)
    course = open_course(desk.course.root)  # An extension may have been granted meanwhile.
    total = totals(course, desk.assignment, [student])[0][student]
    with desk.reading() as db:
        rubrics = load_rubrics(db, desk.name)
    scorecard, questions = total.scorecard, []
    for scored in scorecard.marks:
        question = scored.question
        if not (guide := desk.guides.get(pile_name(question.key))):
            continue
        cell, in_force = marksheet.cells[question.key], marksheet.mark(question.key)
        marks = [
            m
            for key in _with_answer_cell(marksheet, question)
            for m in marksheet.history.get(key, [])
        ]
        history = [
            mark_view(mark, guide.typesetter)
            | {
                "in_force": mark is marksheet.mark(mark.key),
                "earlier_answer": not mark.is_for(marksheet.cells[mark.key]),
                "by_group": bool(mark.group) and not mark.is_empty,
            }
            for mark in sorted(marks, key=lambda mark: mark.time)[::-1]
        ]
        questions.append(
            {
                "pile": pile_name(question.key),
                "title": guide.title,
                "out_of": question.points,
                "automatic": question.score,
                "score": scored.score,
                "waits": scored.waiting,
                "held": why_held(in_force, cell),
                "history": history,
                "is_doubted": question.doubted,
                "seen": seen_digest(cell),
                "version": version_of(in_force, cell, rubrics.get(guide.key, guide.rubric)),
            }
        )
    return {
        "student": student,
        "name": scorecard.name,
        "score": scorecard.score,
        "out_of": scorecard.max_score,
        "total": total.points,
        "cause": str(message_html(total.cause and f"{total.state.capitalize()}. {total.cause}")),
        "late": f"{total.late.description} {total.late.attempt_note}".strip(),
        "in_review": bool(scorecard.review),
        "questions": questions,
    }


def _with_answer_cell(marksheet: Marksheet, question: Question) -> list[QuestionKey]:
    """In formgrader, a comment on code is written on its answer cell."""
    answer = marksheet.cells.get((question.notebook, question.answer_id))
    return [question.key, answer.key] if answer and answer.out_of is None else [question.key]
