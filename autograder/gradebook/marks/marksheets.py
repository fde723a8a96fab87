"""One student's result and marks for one assignment."""

from dataclasses import dataclass, field

from autograder.gradebook.marks.marks import Mark, Markable, is_waiting, mark_in_force
from autograder.gradebook.storage.grade_rows import StudentRows
from autograder.grading.results import Record
from autograder.notebooks.cells import QuestionKey


@dataclass
class Marksheet:
    student: str
    record: Record | None = None
    rows: StudentRows = field(default_factory=StudentRows)
    history: dict[QuestionKey, list[Mark]] = field(default_factory=dict)  # the oldest first
    cells: dict[QuestionKey, Markable] = field(default_factory=dict)  # of the record
    teammates: list["Marksheet"] = field(default_factory=list, repr=False, compare=False)
    offers: dict[QuestionKey, Mark] = field(default_factory=dict)  # see `find_offers`
    # What `save_marksheets` needs to know of the time since the marksheet was opened.
    unsaved: list[Mark] = field(default_factory=list)
    adopted: list[Mark] = field(default_factory=list)  # those of them that opening it found
    has_new_record: bool = False
    earlier_cells: dict[QuestionKey, Markable] = field(default_factory=dict)  # of the one replaced
    was_in_review: bool = False
    changed: set[QuestionKey] = field(default_factory=set)  # other than in formgrader

    def mark(self, key: QuestionKey) -> Mark | None:
        """The mark that is in force on a cell, whether it stands or is held."""
        return mark_in_force(self.history.get(key, []), self.cells.get(key))

    def own_mark(self, key: QuestionKey) -> Mark | None:
        """The mark that is in force, if it was given for today's answer."""
        mark = self.mark(key)
        return mark if mark and key in self.cells and mark.is_for(self.cells[key]) else None

    def add(self, mark: Mark, *, from_rows: bool = False) -> None:
        """Supersede whatever was said about that cell before."""
        self.history.setdefault(mark.key, []).append(mark)
        self.unsaved.append(mark)
        if not from_rows:
            self.changed.add(mark.key)

    def is_new(self, mark: Mark) -> bool:
        """Whether a mark was added since opening. Until that ends, formgrader's count as new."""
        return not mark.id and mark not in self.adopted

    def waits(self, key: QuestionKey) -> bool:
        """Whether a person has yet to mark or confirm this question of the record."""
        if key in self.offers and self.offers[key].score is not None:
            return True
        return is_waiting(self.mark(key), self.cells[key])

    @property
    def has_all_rows(self) -> bool:
        """Whether nbgrader's tables have a row for each cell of the record."""
        return bool(self.cells) and self.cells.keys() <= {*self.rows.grades, *self.rows.comments}

    @property
    def review(self) -> list[str]:
        """The causes of a review that nobody has settled."""
        if not self.record or not self.record.doubts:
            return []
        questions = self.record.questions
        unsettled = not questions or any(q.doubted and self.waits(q.key) for q in questions)
        return self.record.doubts if unsettled else []
