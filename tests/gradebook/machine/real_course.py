"""The model's term as a real course in the working folder, and the real commands on it."""

import contextlib
import functools
import json
import shutil
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from autograder.batch import graders
from autograder.batch.pool import sandbox_for
from autograder.execution.parent.choosing import open_launcher
from autograder.gradebook.term.scorecards import sync_scorecards
from autograder.gradebook.term.term import Term
from autograder.gradebook.term.totals import totals_of
from autograder.grading.grader import Grader
from autograder.marking.actions import act
from autograder.marking.board import pile_name
from autograder.marking.desk import Desk
from autograder.watching.watcher import Watcher
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests import courses
from tests.gradebook.machine import model
from tests.lms import downloads as lms

DUE = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=model.HUB_HOUR)
LONG_AGO = datetime(2026, 3, 2, 17, tzinfo=UTC)  # when the other weeks were due


def _cells(week):
    cells = [
        courses.prose("ask-double", "## Doubling\nReturn twice the input."),
        courses.answer("double", courses.solved("double(x)", "return 2 * x")),
        courses.graded(
            "test_0", model.CODE_POINTS, "assert double(0) == 0", "assert double(4) == 8"
        ),
    ]
    cells[-1].metadata.nbgrader.grade_id = week.grade_ids["code"]
    if week.has_text:
        cells += [courses.prose("ask-why", "## Why"), courses.written("why_0", model.TEXT_POINTS)]
        cells[-1].metadata.nbgrader.grade_id = week.grade_ids["text"]
    return cells


def write_source(name, week):
    courses.write_source(Path(), _cells(week), week.folder, name)


def write_settings(weeks):
    lines = [f"term.scored_attempts = {model.SCORED_ATTEMPTS}"]
    late = f"percent_per_day = {model.PERCENT_PER_DAY}, cutoff_days = {model.CUTOFF_DAYS}"
    for name, week in weeks.items():
        lines += [
            f"[assignments.{week.folder}]",
            f"due = {(DUE if name == 'hub' else LONG_AGO).isoformat()}",
            "" if name == "plain" else f"late = {{{late}}}",
            f"weight = {week.weight}",
            f"counts = {week.counts!r}",
            f"excused = {sorted(week.excused)}",
            *(f"extensions.{s!r} = {days}" for s, days in week.extensions.items() if days),
        ]
    Path("course.toml").write_text("\n".join(lines))


def rename_folders(old, new):
    for folder in [Path("source", old), *Path().glob(f"[sa]u*ed/*/{old}")]:
        folder.rename(folder.with_name(new))


@functools.cache
def _release(name):
    """Students keep the first release, whatever is renamed after it."""
    return nbformat.writes(courses.released(Path.cwd(), assignment=name))


@functools.cache
def notebook(name, work):
    filled = nbformat.reads(_release(name), 4)
    filled.cells[1].source = f"def double(x):\n    return {work.code}"
    if work.text:
        filled.cells[-1].source = work.text
    return nbformat.writes(filled)


def gradescope_download(latest):
    """An export with each student's latest attempt."""
    index, files = {}, {}
    for student, attempt in latest.items():
        folder = f"submission_{round(attempt.hour * 60)}"
        when = LONG_AGO + timedelta(hours=attempt.hour)
        entry = {":submitters": [], ":created_at": f"{when:%Y-%m-%d %H:%M:%S}.000000000 Z"}
        who = {":name": student.partition("@")[0].title(), ":email": student}
        index.setdefault(folder, entry)[":submitters"].append(who)
        files[f"{folder}/lms.ipynb"] = notebook("lms", attempt.work)
    files["submission_metadata.yml"] = json.dumps(index)
    return lms.zipped({f"assignment_7_export/{name}": text for name, text in files.items()})


def plain_folder(work_of):
    shutil.rmtree("folder", ignore_errors=True)
    Path("folder").mkdir()
    for student, work in work_of.items():
        Path("folder", f"{student}.ipynb").write_text(notebook("plain", work))
    return "folder"


def watch_until_idle(meanwhile=None):
    """Run `watch` until it has nothing to do. If something happens `meanwhile`, once more."""
    events = [meanwhile] if meanwhile else []

    class StopWhenIdle(threading.Event):
        def wait(self, timeout=None):
            return events.pop()() if events else self.set()

    Watcher(open_course(), [], graders.Options(1), lambda line: None).run(StopWhenIdle())


class Marker:
    """Asks of a desk what its page would, about one question."""

    def __init__(self, name, week, question):
        self._desk = Desk(open_course(), week.folder)
        self._pile = pile_name((name, week.grade_ids[question]))

    def _ask(self, action, **body):
        return act(self._desk, "ta", action, json.dumps(body).encode())

    def mark(self, student, mark):
        (shown,) = self._ask("answer", pile=self._pile, student=student)["questions"]
        decision = {field: shown[field] for field in ("pile", "seen", "version")}
        decision |= (
            {"items": [self._rubric()["items"][-1]["id"]]}
            if mark == model.ITEM
            else {"score": mark}
        )
        self._ask("save", student=student, decisions=[decision])

    def _rubric(self):
        return self._ask("question", pile=self._pile)["rubric"]

    def set_deduction(self, points):
        rubric = self._rubric()
        known = [item["id"] for item in rubric["items"] if item["text"] == "Vague"]
        item = {"id": known[0] if known else 0, "text": "Vague", "points": -points}
        self._ask("revise", pile=self._pile, version=rubric["version"], item=item)


def mark_in_formgrader(name, week, student, question, score):
    """Store what formgrader's handler stores, through nbgrader's own API."""
    with Gradebook(f"sqlite:///{Path('gradebook.db').resolve()}") as book:
        row = book.find_grade(week.graded_ids(student)[question], name, week.folder, student)
        row.manual_score, row.needs_manual_grade = score, False
        book.db.commit()


def look(name, folder):
    """The totals, and each student's notebooks with the latest last. Looking stores nothing."""
    course = open_course()
    students = course.students(folder)
    term, assignment = Term(course, students), load_assignment(course, folder)
    scorecards = sync_scorecards(course, assignment, students, adopt=False, term=term)
    totals, _ = totals_of(term, folder, scorecards)
    notebooks = {
        student: [next(attempt.folder.glob("*.ipynb")).read_text() for attempt in attempts]
        for student, attempts in term.coursework(folder).schedule.attempts.items()
    }
    return {student: total.points for student, total in totals.items()}, notebooks


def exported_totals(path):
    rows = lms.read_table(path)
    return {student: float(row["total"]) if row["total"] else None for student, row in rows.items()}


class _OneWarmPool:
    """The real grader, kept warm from command to command. It runs each distinct notebook once."""

    slots = 1

    def __init__(self, launcher, thread):
        self._launcher, self._thread, self._results = launcher, thread, {}

    def preload(self, modules):
        pass

    def load(self, plan):
        self._plan = plan

    def submit(self, files):
        key = self._plan.name, repr(self._plan.templates), frozenset(files.items())
        if key not in self._results:  # on a thread of its own, which no fault strikes
            graded = self._thread.submit(lambda: Grader(self._plan, self._launcher).grade(files))
            self._results[key] = graded.result()
        done = Future()
        done.set_result(self._results[key])
        return done

    def close(self):
        pass


@contextlib.contextmanager
def one_warm_pool():
    launcher = open_launcher(sandbox_for(open_course(), confined=True))
    with contextlib.closing(launcher), ThreadPoolExecutor(1) as thread:
        pool = _OneWarmPool(launcher, thread)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(graders, "_open_pool", lambda *_: pool)
            yield
