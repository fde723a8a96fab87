"""One assignment at the desk: its guides, board and leases, kept in step with the gradebook.

Nothing here is safe for threads. The server calls it all from one.
"""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence

import sqlalchemy as sql

from autograder.errors import CourseError
from autograder.gradebook.marks.markers import load_markers
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.marks.rubrics import Rubric, load_rubrics, save_rubric
from autograder.gradebook.marks.stored_marksheets import open_marksheets, save_marksheets
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.opening.recovery import refuse_if_gradebook_was_lost
from autograder.gradebook.storage.records import graded_students, last_revision
from autograder.gradebook.storage.tables import MARKS, RESULTS
from autograder.gradebook.term.deadlines import read_schedule
from autograder.marking.board import Board, pile_name
from autograder.marking.guides import MarkingGuide, read_guides
from autograder.marking.leases import Leases
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import Course
from autograder.workspace.settings import SETTINGS_FILE
from autograder.workspace.settings_file import load_settings

_SWEPT_AT_A_TIME = 40
_READ_AT_A_TIME = 500


class Refusal(Exception):
    """A request that cannot be granted, with a sentence for the marker. Nothing was changed."""


class Desk:
    def __init__(self, course: Course, name: str) -> None:
        self.course, self.name = course, name
        self.board, self.leases = Board(), Leases()
        self._unswept: list[str] = []
        self._settings_saved_at = 0
        self._links: dict[str, str] = {}
        self.assignment = load_assignment(course, name)
        self.guides = read_guides(course, self.assignment)
        with self.reading() as db:
            refuse_if_gradebook_was_lost(course, db, name)
            self._last_mark = db.scalar(sql.select(sql.func.max(MARKS.c.id))) or 0
            self._last_revision = last_revision(db)
            students = sorted(graded_students(db, name) & set(course.students(name)))
        self._reload_excuses()
        self._read(students)
        for pile in self.board.piles.values():
            pile.sort()

    @contextlib.contextmanager
    def reading(self) -> Iterator[sql.Connection]:
        """The gradebook, which the desk cannot do without."""
        with reading(self.course) as db:
            if db is None:
                raise CourseError("The gradebook is gone. Put it back from your backup.")
            yield db

    def catch_up(self) -> None:
        """Take in the results and marks that other commands have saved, and revoked links."""
        self._reload_excuses()
        with self.reading() as db:
            before, self._links = self._links, load_markers(db)
            self.leases.free([name for name in before if before[name] != self._links.get(name)])
            # Only by number: naming the assignment could make the database read all of its rows.
            marks = db.execute(
                sql.select(MARKS.c.id, MARKS.c.assignment, MARKS.c.student).where(
                    MARKS.c.id > self._last_mark
                )
            ).all()
            results = db.execute(
                sql.select(RESULTS.c.revision, RESULTS.c.assignment, RESULTS.c.student).where(
                    RESULTS.c.revision > self._last_revision
                )
            ).all()
        if any(row.assignment == self.name for row in results):
            # A source that is being edited must not keep marks from being saved.
            with contextlib.suppress(CourseError):
                self._reload_source()
        self._read(sorted({r.student for r in [*marks, *results] if r.assignment == self.name}))
        self._last_mark = max((row.id for row in marks), default=self._last_mark)
        self._last_revision = max((row.revision for row in results), default=self._last_revision)

    def sweep(self) -> None:
        """Look at a few more students in turn. Formgrader's edits leave no other trace."""
        self.catch_up()
        self._unswept = self._unswept or sorted(self.board.students)
        self._read(self._unswept[-_SWEPT_AT_A_TIME:])
        del self._unswept[-_SWEPT_AT_A_TIME:]

    def guide(self, pile: str) -> MarkingGuide:
        """The marking guide of a question that the page names."""
        if pile not in self.guides:
            raise Refusal(f"{self.name} has no question {pile} now. Reload the page.")
        return self.guides[pile]

    def rubric(self, db: sql.Connection, guide: MarkingGuide) -> Rubric:
        """A question's rubric as it is now."""
        return load_rubrics(db, self.name).get(guide.key, guide.rubric)

    def save_rubric(self, db: sql.Connection, guide: MarkingGuide, rubric: Rubric) -> None:
        """Store a question's rubric, but start none while it may have one under an earlier name."""
        stored = load_rubrics(db, self.name)
        earlier_names = [] if guide.key in stored else list(stored)
        for key in earlier_names:
            pile = self.board.piles.get(pile_name(key))
            if pile and pile.entries and pile_name(key) not in self.guides:
                raise Refusal(
                    f"{key[1]} was renamed or removed, and its rubric may be this question's. "
                    f"Run `mle-course grade {self.name}` first."
                )
        save_rubric(db, self.name, guide.key, rubric)

    def marksheets(self, db: sql.Connection, students: Sequence[str]) -> dict[str, Marksheet]:
        """These students' marksheets as they are now, which the board learns too."""
        if unknown := [student for student in students if student not in self.board.students]:
            raise Refusal(f"{unknown[0]} has no graded submission of {self.name}.")
        marksheets = open_marksheets(db, self.name, students)
        self.board.update(marksheets.values())
        return marksheets

    def marksheet(self, student: str) -> Marksheet:
        """One student's marksheet. Only an id that the gradebook knows gets as far as a path."""
        with self.reading() as db:
            return self.marksheets(db, [student])[student]

    @contextlib.contextmanager
    def changing(
        self, students: Sequence[str]
    ) -> Iterator[tuple[sql.Connection, dict[str, Marksheet]]]:
        """Marksheets to change. They are on disk when this ends, or else nothing is."""
        with transaction(self.course) as db:
            marksheets = self.marksheets(db, students)
            yield db, marksheets
            stored = save_marksheets(db, self.name, marksheets.values())
        self.board.update(marksheets.values())
        if stored and stored[0].id == self._last_mark + 1:  # Nobody else saved in between.
            self._last_mark = stored[-1].id

    def _read(self, students: Sequence[str]) -> None:
        """In parts, since a reader keeps SQLite's writers waiting."""
        for start in range(0, len(students), _READ_AT_A_TIME):
            with self.reading() as db:
                some = students[start : start + _READ_AT_A_TIME]
                marksheets = open_marksheets(db, self.name, some)
            self.board.update(marksheets.values())

    def _reload_excuses(self) -> None:
        """Learn who is excused, whenever course.toml has been saved."""
        # A file that is missing, or half edited, must not keep marks from being saved.
        with contextlib.suppress(CourseError, OSError):
            saved_at = (self.course.root / SETTINGS_FILE).stat().st_mtime_ns
            if saved_at == self._settings_saved_at:
                return
            self._settings_saved_at = saved_at
            course = dataclasses.replace(self.course, settings=load_settings(self.course.root))
            excused = read_schedule(course, self.name, [], more_may_come=True).excused
            changed, self.board.excused = excused ^ self.board.excused, excused
            self._read(sorted(changed & self.board.students))

    def _reload_source(self) -> None:
        assignment = load_assignment(self.course, self.name)
        if assignment.templates != self.assignment.templates:
            self.guides = read_guides(self.course, assignment)
        self.assignment = assignment
