"""How far each question's marking has come, kept in memory so that no request reads the class.

Answers are handed out in units. A unit is a group of answers that are marked as one, or one
student's answer that stands alone.
"""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import json

from autograder.fingerprint import digest
from autograder.gradebook.marks.marks import why_held
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.grading.results import Question
from autograder.notebooks.cells import QuestionKey
from autograder.wording import points

REVIEWS = "reviews"
"""The name of the pile of reviews. Every other pile is named by `pile_name`."""


def pile_name(key: QuestionKey) -> str:
    """How the page names a question."""
    return "/".join(key)


def question_key(name: str) -> QuestionKey:
    """The inverse of `pile_name`. A notebook's name holds no slash."""
    notebook, _, grade_id = name.partition("/")
    return notebook, grade_id


def alone(marksheet: Marksheet) -> str:
    """The unit of an answer that is marked by itself, or with its copies in a team."""
    copies = [mate for mate in marksheet.teammates if mate.cells == marksheet.cells]
    return f"student {min(each.student for each in (marksheet, *copies))}"


def unit_of(marksheet: Marksheet, key: QuestionKey) -> str:
    """An answer is in its group unless something was said of it alone, or of an earlier answer.

    The members of a group who have the same mark are one unit, and those with none are another.
    """
    cell, mark = marksheet.cells[key], marksheet.mark(key)
    if not cell.group or (mark and not (mark.group and mark.is_for(cell))):
        return alone(marksheet)
    if mark is None or mark.is_empty or (mark.score is None and marksheet.waits(key)):
        return cell.group
    said = mark.marker, points(mark.score), [item.id for item in mark.items], mark.comment
    return f"{cell.group} {digest(json.encode(said))}"


def is_under_review(question: Question) -> bool:
    """Whether a question belongs to its submission's review: it is doubted, or was not read."""
    return question.doubted or not question.answer_digest


class Entry(NamedTuple):
    """One student's place in a pile."""

    unit: str
    is_open: bool  # it is yet to be handed to a marker
    waits: bool  # the student's total waits for it
    score: float | None = None
    marker: str = ""  # whose mark stands
    items: frozenset[int] = frozenset()
    missed: frozenset[int] = frozenset()
    text: str = ""  # equal for answers that look the same
    is_dealt: bool = True  # False: it is settled with its student's other held marks


@dataclass
class Tally:
    """The scores that one marker gave. A group counts once, as it was judged once."""

    count: int = 0
    total: float = 0
    squares: float = 0

    def add(self, score: float, sign: int) -> None:
        """Count a score in, or with a sign of -1 out again."""
        self.count += sign
        self.total += sign * score
        self.squares += sign * score**2


class Pile:
    """The answers to one question, or the reviews."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.members: dict[str, OrderedDict[str, None]] = {}  # by unit; the open ones come first
        self.open: OrderedDict[str, None] = OrderedDict()  # units, in the order of handing out
        self.open_answers = 0
        self.waiting = 0
        self.blank = 0
        self.not_dealt = 0
        self.itemised = 0  # answers that have an item
        self.applied: Counter[int] = Counter()  # how many answers have each item
        self.missed: Counter[int] = Counter()
        self.tallies: defaultdict[str, Tally] = defaultdict(Tally)

    def first_of(self, unit: str) -> str:
        """The student whose answer is shown for a unit."""
        return next(iter(self.members[unit]))

    def in_group(self, group: str) -> list[str]:
        """The students in any unit of a group."""
        units = [unit for unit in self.members if unit.startswith(group)]
        return [student for unit in units for student in self.members[unit]]

    def put(self, student: str, entry: Entry | None) -> None:
        """Replace a student's entry. None takes them out."""
        old = self.entries.get(student)
        if old == entry:
            return
        units = {each.unit for each in (old, entry) if each}
        self._tally(units, -1)
        if old:
            self._count(self.entries.pop(student), -1)
            del self.members[old.unit][student]
        if entry:
            self.entries[student] = entry
            self._count(entry, 1)
            members = self.members.setdefault(entry.unit, OrderedDict())
            members[student] = None
            if entry.is_open and not self.entries[self.first_of(entry.unit)].is_open:
                members.move_to_end(student, last=False)
        for unit in units:
            if not self.members[unit]:
                del self.members[unit]
            if unit in self.members and self.entries[self.first_of(unit)].is_open:
                self.open.setdefault(unit)
            else:
                self.open.pop(unit, None)
        self._tally(units, 1)

    def sort(self) -> None:
        """Put the largest groups first, and the rest in an order that gives no name away."""
        order = sorted(self.open, key=lambda unit: (-len(self.members[unit]), digest(unit)))
        self.open = OrderedDict.fromkeys(order)

    def _count(self, entry: Entry, sign: int) -> None:
        if entry.is_open:
            self.open_answers += sign
        if entry.waits:
            self.waiting += sign
        if entry.unit.startswith("blank") and entry.score == 0:
            self.blank += sign
        if not entry.is_dealt:
            self.not_dealt += sign
        if entry.items:
            self.itemised += sign
        for item in entry.items:
            self.applied[item] += sign
        for item in entry.missed:
            self.missed[item] += sign

    def _tally(self, units: Iterable[str], sign: int) -> None:
        for unit in units:
            if unit in self.members and (entry := self.entries[self.first_of(unit)]).marker:
                self.tallies[entry.marker].add(entry.score or 0, sign)


class Board:
    """The piles of one assignment."""

    def __init__(self) -> None:
        self.piles: defaultdict[str, Pile] = defaultdict(Pile)
        self.students: set[str] = set()
        self.held: dict[str, int] = {}  # how many marks each student's resubmission put on hold
        self.excused: frozenset[str] = frozenset()

    def update(self, marksheets: Iterable[Marksheet]) -> None:
        """Take in where these students stand now."""
        for marksheet in marksheets:
            if marksheet.record is None:
                continue
            self.students.add(marksheet.student)
            entries = {pile_name(q.key): _entry(marksheet, q) for q in marksheet.record.questions}
            entries[REVIEWS] = _review_entry(marksheet)
            held = [key for key in marksheet.cells if _is_held_by_resubmission(marksheet, key)]
            self.held.pop(marksheet.student, None)
            if marksheet.student in self.excused:
                entries = {name: _not_dealt(entry) for name, entry in entries.items()}
            elif held:
                self.held[marksheet.student] = len(held)
            for name in entries.keys() | self.piles.keys():
                self.piles[name].put(marksheet.student, entries.get(name))


def _is_held_by_resubmission(marksheet: Marksheet, key: QuestionKey) -> bool:
    mark, cell = marksheet.mark(key), marksheet.cells[key]
    return mark is not None and not mark.is_for(cell) and bool(why_held(mark, cell))


def _not_dealt(entry: Entry | None) -> Entry | None:
    """Excused work waits for nobody. What has items stays, for a change of the rubric to reach."""
    if entry is None or not (entry.marker or entry.items or entry.missed):
        return None
    return entry._replace(is_open=False, waits=False)


def _entry(marksheet: Marksheet, question: Question) -> Entry | None:
    """Code that is right, or whose mistake is known, needs nobody and is in no pile.

    Nor is what a review covers, unless it has items, which a change of the rubric must reach.
    """
    mark, waits = marksheet.mark(question.key), marksheet.waits(question.key)
    has_items = mark is not None and bool(mark.items or mark.missed)
    is_reviewed_now = bool(marksheet.review) and is_under_review(question)
    was_reviewed = is_under_review(question) and not waits
    if (is_reviewed_now or was_reviewed) and not has_items:
        return None
    is_unexplained = (
        question.automatic
        and question.answered
        and question.score != question.points
        and not any(finding.mistake for finding in question.findings)
    )
    if question.automatic and not (mark or is_unexplained or waits):
        return None
    is_marked = mark is not None and not mark.is_empty and not waits
    is_open = not is_reviewed_now and (waits or (is_unexplained and not is_marked))
    unit, text = unit_of(marksheet, question.key), marksheet.cells[question.key].text
    entry = Entry(unit, is_open, waits, None if waits else question.score, text=text)
    if mark is None:
        return entry
    entry = entry._replace(
        items=frozenset(item.id for item in mark.items),
        missed=frozenset(item.id for item in mark.missed),
    )
    if question.automatic and _is_held_by_resubmission(marksheet, question.key):
        return entry._replace(is_open=False, waits=False, is_dealt=False)
    if is_marked:
        score = question.score if mark.score is None else mark.score
        return entry._replace(score=score, marker=mark.marker)
    return entry


def _review_entry(marksheet: Marksheet) -> Entry | None:
    if not marksheet.record or not marksheet.record.doubts:
        return None
    if marksheet.review:
        return Entry(alone(marksheet), is_open=True, waits=True)
    marks = [
        marksheet.mark(question.key) for question in marksheet.record.questions if question.doubted
    ]
    marker = next((mark.marker for mark in marks if mark), "")
    return Entry(alone(marksheet), is_open=False, waits=False, marker=marker)
