"""A state machine that does to a real course whatever it does to the model, and compares them."""

import contextlib
import copy
import itertools
import shutil
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tests.gradebook.machine import faults, model
from tests.gradebook.machine import real_course as real
from tests.gradebook.machine.model import ITEM, STUDENTS, Attempt, Week, Work
from tests.lms.downloads import mle
from tests.watching.exchange import open_exchange, press_submit

EVERY_STEP = "every step"
ANA, BOB, CY = STUDENTS

students = st.sampled_from(STUDENTS)
codes = st.sampled_from(list(model.CODE_SCORES))
works = st.builds(Work, codes, st.sampled_from(model.TEXTS))
all_weeks = st.sampled_from(["lms", "hub", "plain"])
marked_weeks = st.sampled_from(["lms", "hub"])
questions = st.sampled_from(["text", "code"])
a_fault = st.none() | st.tuples(st.sampled_from(faults.KINDS), st.integers(0, 24))

counts = Counter()


def _copy(source, target):
    """The working folder itself stays, since this process is in it."""
    target.mkdir(exist_ok=True)
    for path in target.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(source, target, dirs_exist_ok=True)


def _kept(notebooks):
    """All of them, and which is the latest. Without times, the earlier ones have no order."""
    return sorted(notebooks), notebooks[-1:]


class TermMachine(RuleBasedStateMachine):
    start = None  # the model of the course that is in ../start

    def __init__(self):
        super().__init__()
        self.exchange = Path("../exchange").resolve()
        shutil.rmtree(self.exchange, ignore_errors=True)
        if self.start:
            _copy(Path("../start"), Path())
        open_exchange(Path.cwd(), self.exchange, "hub")
        self.weeks = copy.deepcopy(self.start)
        self.hour, self.has_begun, self.is_renaming = 0, False, False
        self.downloads = [{}]  # what the LMS has had, after each hand-in
        self.pressed = []  # what waits in the exchange
        self.typed = set()  # in formgrader, and not yet seen by a command

    def begin_term(self):
        """Everyone is known, and each week has been collected and graded once."""
        self.weeks = {
            "lms": Week("lms"),
            "hub": Week("hub", now=model.HUB_HOUR),
            "plain": Week("plain", has_text=False),
        }
        for name, week in self.weeks.items():
            real.write_source(name, week)
        real.write_settings(self.weeks)
        for team in ((ANA, BOB), (CY,)):
            self.hand_in(team, Work("x + x", model.TEXTS[0]), days=0)
        self.collect(age=0)
        self.grade("lms")
        self.collect_folder({ANA: "x + x", BOB: "x"})
        self.grade("plain")
        for student in (ANA, BOB):
            self.press_submit(student, Work("x", model.TEXTS[0]))
        self.watch()
        for name in ("lms", "hub"):
            self.change_rubric(name, 1)
            self.mark_at_desk(name, ANA, "text", ITEM)

    def compare(self, name, before=None):
        """After an interruption, each student may also stand where they stood `before`."""
        week = self.weeks[name]
        totals, notebooks = real.look(name, week.folder)
        for student in STUDENTS:
            allowed, histories = set(), []
            for each in filter(None, (week, before)):
                allowed |= each.allowed(student)
                attempts = each.attempts.get(student, [])
                histories.append(_kept([real.notebook(name, a.work) for a in attempts]))
            assert totals.get(student) in (allowed | {None} if before else allowed), (
                student,
                totals,
                allowed,
            )
            assert _kept(notebooks.get(student, [])) in histories, student

    def run(self, name, command, change, fault=None, check=None):
        """Make a change to the model, and run its command. One that is interrupted is run again."""
        before = copy.deepcopy(self.weeks[name])
        change(self.weeks[name])
        counts["commands"] += 1

        def finish(interrupted):
            if interrupted:
                counts["interruptions"] += 1
                if not self.is_renaming:
                    self.compare(name, before)
                command()
            self.compare(name)
            if check:
                check()

        if fault is None:
            command()
            return finish(False)
        kind, step = fault
        if step != EVERY_STEP:
            return finish(faults.Fault(kind, step).interrupt(command))
        counts["commands interrupted at every step"] += 1
        _copy(Path(), Path("../before"))
        for each in itertools.count():
            struck = faults.Fault(kind, each).interrupt(command)
            finish(struck)
            if not struck:
                return None
            _copy(Path("../before"), Path())

    @rule(
        team=st.lists(students, min_size=1, max_size=2, unique=True),
        work=works,
        days=st.integers(0, 1),
        fault=a_fault,
    )
    def resubmit(self, team, work, days, fault=None):
        """Alone or with anyone, which is how a team changes."""
        self.hand_in(tuple(team), work, days)
        self.collect(0, fault)

    def hand_in(self, team, work, days):
        latest = [attempts[-1].hour for attempts in self.weeks["lms"].attempts.values()]
        self.hour = max([self.hour, *latest]) + 24 * days + 0.25
        self.downloads.append(
            self.downloads[-1] | dict.fromkeys(team, Attempt(self.hour, work, team))
        )

    @rule(age=st.integers(0, 3), fault=a_fault)
    def collect(self, age, fault=None):
        """The LMS's download, or one from so many hand-ins ago."""
        latest = self.downloads[max(0, len(self.downloads) - 1 - age)]
        if not latest:
            return

        def change(week):
            for student, attempt in latest.items():
                week.collect_timed(student, attempt)
            week.share_within_teams()

        download, folder = real.gradescope_download(latest), self.weeks["lms"].folder
        self.run("lms", lambda: mle("collect", folder, download), change, fault)

    @rule(code_of=st.dictionaries(students, codes, min_size=1), force=st.booleans(), fault=a_fault)
    def collect_folder(self, code_of, force=False, fault=None):
        work_of = {student: Work(code) for student, code in code_of.items()}

        def change(week):
            for student, work in work_of.items():
                week.collect_untimed(student, work, force)

        arguments = [self.weeks["plain"].folder, real.plain_folder(work_of), *["--force"] * force]
        self.run("plain", lambda: mle("collect", *arguments), change, fault)

    @rule(name=all_weeks, fault=a_fault)
    def grade(self, name, fault=None):
        folder = self.weeks[name].folder
        self.run(name, lambda: mle("grade", folder), lambda week: week.grade(week.attempts), fault)
        self.typed = {typed for typed in self.typed if typed[0] != name}

    def press_submit(self, student, work, when=None):
        page = press_submit(self.exchange, student, real.notebook("hub", work), when, "hub")
        self.pressed.append((student, work, page))

    @rule(presses=st.lists(st.tuples(students, works), min_size=1, max_size=2), fault=a_fault)
    def submit_and_watch(self, presses, fault=None):
        for student, work in presses:
            self.press_submit(student, work)
        self.watch(fault)

    def watch(self, fault=None):
        pressed, self.pressed, words = self.pressed, [], {}

        def change(week):
            for student, work, page in pressed:
                words[page] = week.watch(student, work)

        def check():
            for page, expected in words.items():
                assert expected in page.read_text(), expected
                page.unlink()

        self.run("hub", real.watch_until_idle, change, fault, check)

    @rule(student=students, work=works)
    def submit_backdated(self, student, work):
        stated = datetime.now(UTC) - timedelta(days=90)

        def command():
            real.watch_until_idle(lambda: self.press_submit(student, work, stated))
            self.pressed.clear()

        self.run("hub", command, lambda week: week.watch(student, work))

    @rule(
        name=marked_weeks,
        student=students,
        question=questions,
        mark=st.sampled_from([ITEM, 0, 0.5, 1.5]),
        fault=a_fault,
    )
    def mark_at_desk(self, name, student, question, mark, fault=None):
        week = self.weeks[name]
        question = "text" if mark == ITEM else question
        if not week.is_at_desk(student):
            return  # The desk asks for `grade` first.
        if mark != week.mark_shown(student, question):
            self.run(
                name,
                lambda: real.Marker(name, week, question).mark(student, mark),
                lambda week: week.mark(student, question, mark),
                fault and (fault[0], 0),  # Its only step is its commit.
            )

    @rule(
        name=marked_weeks, student=students, question=questions, score=st.sampled_from([0.25, 1.75])
    )
    def mark_in_formgrader(self, name, student, question, score):
        week = self.weeks[name]
        if student not in week.graded or student in week.left_behind:
            return
        # nbgrader stores no time, so of two scores that no command has seen, neither is the later.
        if any(
            (name, each) in self.typed for each in [student, *week.teammates(student, question)]
        ):
            self.export(name)
        self.typed.add((name, student))
        self.run(
            name,
            lambda: real.mark_in_formgrader(name, week, student, question, score),
            lambda week: week.mark(student, question, score),
        )

    @rule(name=marked_weeks, points=st.integers(1, 3), fault=a_fault)
    def change_rubric(self, name, points, fault=None):
        week = self.weeks[name]
        if not any(map(week.is_at_desk, STUDENTS)):
            return
        self.run(
            name,
            lambda: real.Marker(name, week, "text").set_deduction(points),
            lambda week: setattr(week, "deduction", points),
            fault and (fault[0], 0),
        )

    @rule(name=marked_weeks, question=questions, number=st.integers(0, 2))
    def rename_question(self, name, question, number):
        week = self.weeks[name]
        week.grade_ids[question] = f"{week.grade_ids[question][:-1]}{number}"
        real.write_source(name, week)
        self.compare(name)

    @rule(name=st.sampled_from(["lms", "plain"]), fault=a_fault)
    def rename_week(self, name, fault=None):
        self.grade(name)
        week = self.weeks[name]
        old, week.folder = week.folder, f"{name}_2" if week.folder == name else name
        real.rename_folders(old, week.folder)
        real.write_settings(self.weeks)
        self.is_renaming = True  # Until `grade` has followed, the gradebook refuses to be read.
        self.grade(name, fault)
        self.is_renaming = False

    def _set(self, name):
        real.write_settings(self.weeks)
        self.compare(name)

    @rule(name=all_weeks, weight=st.integers(1, 30), counts=st.sampled_from(["best", "latest"]))
    def reweight(self, name, weight, counts):
        self.weeks[name].weight, self.weeks["plain"].counts = weight, counts
        self._set("plain")

    @rule(name=marked_weeks, student=students, days=st.integers(0, 2))
    def extend(self, name, student, days):
        self.weeks[name].extensions[student] = days
        self._set(name)

    @rule(name=all_weeks, student=students)
    def excuse(self, name, student):
        self.weeks[name].excused ^= {student}
        self._set(name)

    @rule(name=all_weeks, fault=a_fault)
    def export(self, name, fault=None):
        week = self.weeks[name]

        def check():
            totals = real.exported_totals("marks.csv")
            for student in STUDENTS:
                assert totals.get(student) in week.allowed(student), (student, totals)

        self.run(
            name,
            lambda: mle("export", week.folder, "--out", "marks.csv"),
            lambda _: None,
            fault,
            check,
        )
        self.typed = {typed for typed in self.typed if typed[0] != name}

    @invariant()
    def count_steps(self):
        """Each step makes its own comparison with the model."""
        counts["steps"] += self.has_begun
        self.has_begun = True

    def teardown(self):
        """Grade everything, mark whatever waits, and export the term."""
        if sys.exception():
            return
        counts["terms"] += 1
        for name, week in self.weeks.items():
            self.grade(name)
            for student, question in itertools.product(week.attempts, ("text", "code")):
                is_held = (student, question) in week.marks or question == "text"
                if week.has_text and is_held and week.mark_shown(student, question) is None:
                    self.mark_at_desk(name, student, question, 1)
        mle("export", "--out", "term.csv")
        expected = {student: model.term_total(self.weeks.values(), student) for student in STUDENTS}
        assert real.exported_totals("term.csv") == expected


@contextlib.contextmanager
def term_begun(folder):
    """Work in a course under this folder, to whose start each new machine goes back."""
    (folder / "course").mkdir()
    with contextlib.chdir(folder / "course"):
        TermMachine.start = None
        machine = TermMachine()
        real.write_source("lms", Week("lms"))
        with real.one_warm_pool():
            machine.begin_term()
            _copy(Path(), Path("../start"))
            TermMachine.start = machine.weeks
            yield


def run_terms(number, terms, steps):
    """Run so many terms from a seed. Each step is costly, so a failure is shown unshrunk."""
    options = settings(
        max_examples=terms,
        stateful_step_count=steps,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(number)(lambda: TermMachine()), settings=options)
