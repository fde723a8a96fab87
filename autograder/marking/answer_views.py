"""What the page shows while marking: a question with its rubric, an answer, or a review."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sql

from autograder.gradebook.marks.answer_texts import answer_text, load_replaced_answer
from autograder.gradebook.marks.markers import Shares
from autograder.gradebook.marks.marks import Mark, Markable, why_held
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.marks.rubrics import Rubric, has_points
from autograder.gradebook.storage.facts import load_fact
from autograder.gradebook.storage.grade_rows import read_names
from autograder.grading.marked_work import answer_cells, lacks_an_output, section_cells
from autograder.grading.results import LISTED_FILE, Question
from autograder.marking.board import REVIEWS, alone, is_under_review, pile_name, unit_of
from autograder.marking.desk import Desk, Refusal
from autograder.marking.guides import MarkingGuide
from autograder.marking.leases import Wish
from autograder.marking.saving import seen_digest, version_of
from autograder.marking.work import StudentWork, changes_html, files_view
from autograder.notebooks.markup import comment_html, message_html
from autograder.notebooks.maths import Typesetter

View = dict[str, Any]
"""JSON for the page. A value is HTML only if the page's code says so; all else is set as text."""

_MOST_TEXTS = 12  # of a group at a time, so that all are read. The rest come up next.
_MOST_LISTED = 100  # of the students who share a text


def question_view(desk: Desk, pile: str) -> View:
    """All that stays the same from one answer to the next."""
    if pile == REVIEWS:
        return {"pile": pile, "title": "Reviews"}
    guide = desk.guide(pile)
    with desk.reading() as db:
        rubric = desk.rubric(db, guide)
    fields = ("title", "out_of", "is_test", "prompt", "model", "test", "advice")
    return {name: getattr(guide, name) for name in fields} | {
        "pile": pile,
        "rubric": rubric_view(desk, guide, rubric),
        "new_scheme": guide.scheme if rubric.scheme != guide.rubric.scheme else "",
    }


def rubric_view(desk: Desk, guide: MarkingGuide, rubric: Rubric) -> View:
    """The items, each with the number of answers that a change to it would reach."""
    pile = desk.board.piles[pile_name(guide.key)]
    items = [
        {
            "id": item.id,
            "text": item.text,
            "points": item.points,
            "note": item.note,
            "expected": item.expected,
            "html": str(comment_html(item.text, guide.typesetter)),
            "note_html": str(comment_html(item.note, guide.typesetter)),
            "applied": pile.applied[item.id],
            "missed": pile.missed[item.id],
        }
        for item in rubric.items
    ]
    return {
        "version": rubric.version,
        "items": items,
        "deducts": rubric.deducts,
        "has_scheme": bool(rubric.scheme),
        "marked": pile.itemised,
    }


def deal_answers(desk: Desk, marker: str, wish: Wish) -> View:
    """Hand a page its next answers, and tell it how the pile stands."""
    desk.catch_up()
    guide = None if wish.pile == REVIEWS else desk.guide(wish.pile)
    pile = desk.board.piles[wish.pile]
    with desk.reading() as db:
        sharers = load_fact(db, desk.name, Shares).markers.get(wish.pile, [])
        while True:  # An answer may turn out to have been marked in formgrader.
            dealt = desk.leases.deal(marker, wish, pile, sharers)
            students = [pile.first_of(unit) for unit in dealt.units]
            marksheets = desk.marksheets(db, students)
            if all(unit in pile.open for unit in dealt.units):
                break
        reply: View = {
            "answers": [_view(desk, db, marksheets[student], wish.pile) for student in students],
            "lost": dealt.lost,
            "with_others": dealt.with_others,
            "share_is_done": dealt.share_is_done,
            "progress": progress_view(desk, wish.pile),
        }
        if guide and (rubric := desk.rubric(db, guide)).version != wish.rubric_version:
            reply["rubric"] = rubric_view(desk, guide, rubric)
    return reply


def progress_view(desk: Desk, name: str) -> View:
    """How many of a pile's answers are done."""
    pile = desk.board.piles[name]
    is_optional = name in desk.guides and desk.guides[name].is_test
    left = pile.open_answers if is_optional else pile.waiting
    return {"total": len(pile.entries) - pile.not_dealt, "left": left, "units": len(pile.open)}


def answer_view(desk: Desk, pile: str, student: str) -> View:
    """One student's answer or review, whether or not it is marked."""
    desk.catch_up()
    marksheet = desk.marksheet(student)
    with desk.reading() as db:
        return _view(desk, db, marksheet, pile)


def _view(desk: Desk, db: sql.Connection, marksheet: Marksheet, pile: str) -> View:
    record, student = marksheet.record, marksheet.student
    assert record
    work = StudentWork(desk, marksheet)
    view: View = {"student": student, "name": read_names(db, student).get(student, "")}
    if pile == REVIEWS:
        concerned = [q for q in record.questions if is_under_review(q)]
        return view | {
            "unit": alone(marksheet),
            "causes": _messages(record.doubts),
            "notes": _messages([*record.repairs, *record.notes]),
            "files": files_view(work.handed_in),
            "questions": [_question(desk, db, marksheet, work, q) for q in concerned],
        }
    question = next((q for q in record.questions if pile_name(q.key) == pile), None)
    if question is None:
        raise Refusal(f"This submission was graded without {pile}. Run `mle-course grade`.")
    guide, unit = desk.guide(pile), unit_of(marksheet, question.key)
    members = desk.board.piles[pile].members.get(unit, [student])
    cells = work.pages.get(question.notebook, [])
    answer = answer_cells(cells, question.grade_id)
    files = work.beside if cells else work.handed_in
    listed = [shown.cell.metadata.get(LISTED_FILE) for shown in answer]
    listed += [address for shown in answer for address in shown.cell.attachments]
    view |= {
        "unit": unit,
        "alike": len(members),
        "group": "" if unit == alone(marksheet) else marksheet.cells[question.key].group,
        "texts": [],
        "causes": _messages(record.doubts) if is_under_review(question) else [],
        "questions": [_question(desk, db, marksheet, work, question)],
        "context": _context_html(work, guide),
        "files": files_view({name: path for name, path in files.items() if name not in listed}),
    }
    for own in record.own_numbers:
        if own.notebook == question.notebook and own.my_id:
            view["asked"] = guide.for_numbers(own)
    if lacks_an_output([*section_cells(cells, question.grade_id), *answer]):
        view["downloads"] = sorted(work.handed_in)
    if view["group"]:
        view["texts"] = _texts(desk, db, guide, [student, *(m for m in members if m != student)])
    return view


def _texts(desk: Desk, db: sql.Connection, guide: MarkingGuide, members: list[str]) -> list[View]:
    """The distinct answers of a group, each with its students. The first member's comes first."""
    entries = desk.board.piles[pile_name(guide.key)].entries
    by_text = defaultdict(list)
    for student in members:
        if student in entries:
            by_text[entries[student].text].append(student)
    texts: list[View] = []
    for text, students in list(by_text.items())[:_MOST_TEXTS]:
        view: View = {"text": text, "count": len(students), "students": students[:_MOST_LISTED]}
        if texts:
            marksheet = desk.marksheets(db, students[:1])[students[0]]
            work = StudentWork(desk, marksheet)
            view |= {"html": _answer_html(work, guide), "context": _context_html(work, guide)}
        texts.append(view)
    return texts


def _context_html(work: StudentWork, guide: MarkingGuide) -> str:
    notebook, grade_id = guide.key
    cells = work.pages.get(notebook, [])
    answer = answer_cells(cells, grade_id)
    section = [shown for shown in section_cells(cells, grade_id) if shown not in answer]
    return work.outputs_html(section, guide.typesetter)


def _messages(texts: list[str]) -> list[str]:
    return [str(message_html(text)) for text in texts]


def _answer_html(work: StudentWork, guide: MarkingGuide) -> str:
    notebook, grade_id = guide.key
    return work.cells_html(answer_cells(work.pages.get(notebook, []), grade_id), guide.typesetter)


def _question(
    desk: Desk, db: sql.Connection, marksheet: Marksheet, work: StudentWork, question: Question
) -> View:
    """One answer with its mark."""
    pile = pile_name(question.key)
    guide = desk.guide(pile)
    cell, mark = marksheet.cells[question.key], marksheet.mark(question.key)
    rubric = desk.rubric(db, guide)
    view: View = {
        "pile": pile,
        "title": guide.title,
        "out_of": question.points,
        "automatic": question.score,
        "is_blank": not question.answered,
        "html": _answer_html(work, guide),
        "findings": [
            {"html": str(message_html(found.text)), "example": found.example}
            for found in question.findings
        ],
        "waits": marksheet.waits(question.key),
        "seen": seen_digest(cell),
        "version": version_of(mark, cell, rubric),
        "mark": None,
    }
    if offer := marksheet.offers.get(question.key):
        view["offer"] = _editable(offer, cell, rubric, guide)
    if mark is None or mark.is_empty:
        return view
    view["mark"] = _editable(mark, cell, rubric, guide) | {"held": why_held(mark, cell)}
    is_outdated = mark.has_outdated_comment(cell)
    if is_outdated or (view["waits"] and (mark.hold or mark.answer != cell.answer)):
        digests = (old.answer for old in reversed(marksheet.history[question.key]))
        earlier = next((each for each in digests if each and each != cell.answer), "")
        if (before := load_replaced_answer(db, desk.name, earlier)) is not None:
            after = answer_text(work.pages.get(question.notebook, []), question.grade_id)
            view["changes"] = changes_html(before, after)
    return view


def _editable(mark: Mark, cell: Markable, rubric: Rubric, guide: MarkingGuide) -> View:
    """A mark as its marker finds it, with the score that confirming it would give.

    On a reweighted question it keeps its items and its adjustment, and the score follows them.
    """
    today = cell.automatic, cell.out_of or 0
    adjustment, score = rubric.adjustment(mark, *today), mark.score
    if mark.out_of != cell.out_of and has_points(mark.items):
        adjustment = rubric.adjustment(mark, mark.automatic, mark.out_of or 0)
        score = rubric.score(mark.items, adjustment, *today)
    return mark_view(mark, guide.typesetter) | {"adjustment": adjustment, "score_if_kept": score}


def mark_view(mark: Mark, typesetter: Typesetter) -> View:
    """A mark, with who gave it and when."""
    items = [
        {"id": item.id, "points": item.points, "html": str(comment_html(item.text, typesetter))}
        for item in mark.items
    ]
    return {
        "marker": mark.marker,
        "revised_by": mark.revised_by,
        "time": f"{mark.time.isoformat(timespec='seconds')}Z",
        "score": mark.score,
        "extra": mark.extra,
        "accepts": mark.accepts,
        "items": items,
        "comment": mark.comment,
        "comment_html": str(comment_html(mark.comment, typesetter)),
    }


def notebook_view(desk: Desk, student: str) -> View:
    """A student's whole notebooks, as they ran."""
    work = StudentWork(desk, desk.marksheet(student))
    notebooks = [
        {"name": name, "html": work.cells_html(cells, Typesetter())}
        for name, cells in work.pages.items()
    ]
    return {"notebooks": notebooks, "files": files_view(work.handed_in)}
