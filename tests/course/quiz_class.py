"""A simulated class that takes quiz_1. Its totals are worked out here, without the key."""

import csv
import math
import re
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import NormalDist, mean, pvariance, variance
from types import SimpleNamespace

import nbformat

from autograder.checks.selfcheck.seeding import generator_for
from autograder.workspace.course import open_course
from tests import courses
from tests.marking.desks import desk_in_thread, scorecard
from tests.shipped import copy_bare

QUIZ = "quiz_1"
OPENS = datetime(2026, 3, 2, 10)
ROLES = (
    *("right", "slipped", "copier", "extra time", "late", "again too late"),
    *("lender", "borrower", "mistyped", "past extra time", "unfinished", "right"),
)
# Of 17. The slips cost 1 point each, and nothing more in the parts that follow from them.
AUTOMATIC = {"slipped": 15, "copier": 11, "unfinished": 6}
EARNS_NOTHING = ("late", "past extra time")
MINUTES_TAKEN = {"extra time": 68, "past extra time": 69, "late": 46}  # 150% of 45 is 67.5.
SETTINGS = f"""
seed = 5
term.late_days = 3
late = {{grace_minutes = 15, percent_per_day = 10}}
[assignments.{QUIZ}]
release = {OPENS}
due = {OPENS + timedelta(minutes=45)}
"""


@dataclass
class Student:
    login: str
    role: str
    written: int  # the marker's points for their written answer
    source: str = ""  # the classmate whose values or id they used

    @property
    def total(self):
        if self.role in EARNS_NOTHING:
            return 0
        return self.written + (0 if self.role == "borrower" else AUTOMATIC.get(self.role, 17))


class Paper:
    """The released notebook, and the numbers that its given cells draw."""

    def __init__(self, root):
        self.notebook = courses.released(root, assignment=QUIZ)
        self.term = open_course(root).settings.term_code

    def numbers(self, my_id):
        names = {"my_id": my_id, "own_numbers": lambda *seeds: generator_for(self.term, *seeds)}
        for cell in self.notebook.cells:
            if cell.id in ("setup", "link", "bulbs", "bus", "seeds"):
                exec(re.sub("from selfcheck .*", "", cell.source), names)
                names["show"] = lambda *paragraphs: None
        return SimpleNamespace(**names)

    def filled(self, my_id, values, words):
        typed = {name: f"{name} = {value!r}" for name, value in values.items()}
        typed |= {"my_id": f"my_id = {my_id!r}", "in_words": words}
        cells = [cell | {"source": typed.get(cell.id, cell.source)} for cell in self.notebook.cells]
        return nbformat.v4.writes(nbformat.from_dict(self.notebook | {"cells": cells}))


def by_hand(given, *, slips=False):
    """To three digits. The slips swap success and failure, and divide by n - 1."""
    theta = given.packets / given.tries
    theta = 1 - theta if slips else theta
    se = theta * math.sqrt((1 - theta) / given.packets)
    half = NormalDist().inv_cdf(0.5 + given.level / 200) * se
    n = math.ceil(math.log(2 / given.delta) / 2 / given.epsilon**2)
    delays = given.delays.tolist()
    trust = 5 * given.prior_var / (5 * given.prior_var + given.noise_var)
    values = {
        "theta_hat": theta,
        "se": se,
        "chebyshev": given.ceiling * (1 - given.ceiling) / n / given.epsilon**2,
        "mean_hat": mean(delays),
        "variance_hat": variance(delays) if slips else pvariance(delays),
        "precision": 5 / given.noise_var / trust,
        "posterior_mean": trust * mean(delays) + (1 - trust) * given.prior_mean,
        "next_seed": 1 - (given.a + given.sprouted) / (given.a + given.b + given.sown),
    }
    rounded = {name: _three_digits(value) for name, value in values.items()}
    interval = _three_digits(theta - half), _three_digits(theta + half)
    return rounded | {"sample_size": n, "interval": interval}


def _three_digits(number):
    return float(f"{number:.3g}")


def _is_of_no_use(theirs, mine):
    """Whether a classmate's part A is neither right nor some slip, even by chance."""
    ratio = (theirs.packets / theirs.tries) / (mine.packets / mine.tries)
    theta, packets = mine.packets / mine.tries, mine.packets
    slips = [1, 2, 0.5, 1 / (1 + theta), 1 / (1 - theta), 1 / theta - 1, theta, theta**-0.5]
    more = math.sqrt(packets / theirs.packets)  # how their se compares with one that follows
    theirs_alone = SimpleNamespace(**vars(mine) | {"tries": packets / ratio / theta})
    return (
        abs(by_hand(theirs_alone)["interval"][1] / by_hand(theirs)["interval"][1] - 1) > 0.02
        and all(abs(ratio / slip - 1) > 0.05 for slip in slips)
        and all(abs(more / slip - 1) > 0.05 for slip in (1, 2, 0.5, (packets / mine.tries) ** 0.5))
        and abs(by_hand(theirs)["se"] / by_hand(mine)["se"] - 1) > 0.05
        and more < 1.2
        and {theirs.level, mine.level}
        in ({80, 95}, {80, 98}, {80, 99}, {90, 98}, {90, 99}, {95, 99})
    )


def make_course(root):
    copy_bare(root, [QUIZ])
    (root / "course.toml").write_text(SETTINGS)
    return root


def sit(root, size):
    """Write `download.zip`, as Blackboard lays one out, and the accommodations."""
    paper = Paper(root)
    students = [Student(f"sim{n:03}", ROLES[n % len(ROLES)], n % 4) for n in range(size)]
    numbers = {student.login: paper.numbers(student.login) for student in students}
    honest = [s.login for s in students if s.role not in ("copier", "mistyped", "borrower")]
    with zipfile.ZipFile(root / "download.zip", "w") as download:

        def hand_in(student, minutes, notebook):
            when = OPENS + timedelta(minutes=minutes)
            stem = f"Quiz_{student.login}_attempt_{when:%Y-%m-%d-%H-%M-%S}"
            receipt = f"Name: Simulated {student.login} ({student.login})\nAssignment: Quiz\n"
            download.writestr(f"{stem}.txt", receipt)
            download.writestr(f"{stem}_{QUIZ}.ipynb", notebook)

        for place, student in enumerate(students):
            my_id = student.login + "x" * (student.role == "mistyped")
            if student.role == "borrower":
                my_id = student.source = students[place - 1].login
            mine = paper.numbers(my_id)
            values = by_hand(mine, slips=student.role == "slipped")
            if student.role == "copier":
                useless = (each for each in honest if _is_of_no_use(numbers[each], mine))
                student.source = next(useless, "")
            if student.role == "copier" and student.source:
                copied = by_hand(numbers[student.source])
                values |= {name: copied[name] for name in ("theta_hat", "se", "interval")}
            elif student.role == "copier":
                student.role = "right"
            elif student.role == "unfinished":
                values = {name: values[name] for name in ("theta_hat", "se", "interval")}
            words = f"The simulated answer of {student.login}."
            hand_in(
                student, MINUTES_TAKEN.get(student.role, 45), paper.filled(my_id, values, words)
            )
            if student.role == "again too late":
                hand_in(student, 50, paper.filled(my_id, {}, "Second thoughts."))
    with (root / "course.toml").open("a") as settings:
        for student in students:
            if "extra time" in student.role:
                settings.write(f"[students.{student.login}]\nextra_time_percent = 50\n")
    return students


def mark(root, students):
    """At the desk: each written answer, and the reviews. Returns how many of those there were."""
    with desk_in_thread(root, ["marker"], QUIZ) as (marker,):
        reviews = marker.progress("reviews")["left"]
        for student in students:
            is_doubted = student.role == "copier" and scorecard(root, student.login, QUIZ).review
            if student.role == "lender" or is_doubted:
                marker.mark("reviews", student.login, accepts=True)
            elif student.role == "borrower":
                marker.mark("reviews", student.login, score=0)
            marker.mark(f"{QUIZ}/in_words", student.login, score=student.written)
    return reviews


def exported_totals(root):
    courses.run(root, "export", QUIZ, "--out", "marks.csv")
    with (root / "marks.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: float(row["total"] or "nan") for row in csv.DictReader(file)}
