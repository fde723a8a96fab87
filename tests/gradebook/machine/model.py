"""What a term comes to, worked out from what happened. It shares no code with the gradebook.

There are three weeks. "lms" comes in downloads that have times and teams, "hub" through the
exchange, and "plain" in folders with no times and no late rule.
Time is counted in hours after the week's due date.
"""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

STUDENTS = ("ana@example.edu", "bob@example.edu", "cy@example.edu")
CODE_SCORES = {"x + x": 2, "2 * x": 2, "x": 0}
TEXTS = ("It doubles.", "No idea.")
CODE_POINTS, TEXT_POINTS = 2, 4
PERCENT_PER_DAY, CUTOFF_DAYS, SCORED_ATTEMPTS = 10, 2, 2
HUB_HOUR = 36  # The hub's week was due this long ago, and its work comes now.
ITEM = "the rubric's item"  # as a mark: full marks, less whatever that item takes off today


class Work(NamedTuple):
    code: str
    text: str = ""


class Attempt(NamedTuple):
    hour: float
    work: Work
    team: tuple[str, ...] = ()


@dataclass
class Week:
    folder: str
    has_text: bool = True
    now: float = math.inf
    weight: int = 10
    counts: str = "latest"
    deduction: int = 1
    grade_ids: dict = field(default_factory=lambda: {"code": "test_0", "text": "why_0"})
    extensions: dict = field(default_factory=dict)
    excused: set = field(default_factory=set)
    attempts: dict = field(default_factory=dict)  # by student, the latest last
    order_in_doubt: set = field(default_factory=set)
    scored: dict = field(default_factory=dict)  # by student, the work that `watch` gave a score
    graded: dict = field(default_factory=dict)  # by student, the work and all that it rested on
    left_behind: set = field(default_factory=set)  # when others were graded under new grade ids
    marks: dict = field(default_factory=dict)  # by student and question, and then by answer

    @property
    def out_of(self):
        return CODE_POINTS + TEXT_POINTS * self.has_text

    def collect_timed(self, student, attempt):
        self.attempts[student] = sorted({*self.attempts.get(student, []), attempt})

    def collect_untimed(self, student, work, force):
        attempts, attempt = self.attempts.setdefault(student, []), Attempt(0, work)
        if attempt in attempts and not force:
            if attempt != attempts[-1]:
                self.order_in_doubt.add(student)
            return
        if attempts[-1:] != [attempt]:
            attempts.append(attempt)
        self.order_in_doubt.discard(student)

    def watch(self, student, work):
        """Take in one press of Submit, and return words that its page must have."""
        self.attempts.setdefault(student, []).append(Attempt(HUB_HOUR, work))
        self.grade([student])
        scored = self.scored.setdefault(student, [])
        if len(scored) == SCORED_ATTEMPTS:
            return "so this shows no score"
        if work in scored:
            return f"costs nothing. Your next is scored attempt {len(scored) + 1} of"
        scored.append(work)
        return f"This is scored attempt {len(scored)} of"

    def grade(self, students):
        for student in self.graded:
            if self.graded_ids(student) != self.grade_ids:
                self.left_behind.add(student)
        for student in students:
            self.graded[student] = self._basis(student)
            self.left_behind.discard(student)
        self.share_within_teams()

    def _basis(self, student):
        attempts = tuple(self.attempts[student]), self.displaced(student)
        return self.counted(student), attempts, dict(self.grade_ids), self.counts

    def graded_ids(self, student):
        return self.graded[student][2]

    def is_at_desk(self, student):
        """Whether the desk has this student's answers under today's grade ids."""
        is_graded = student in self.graded and student not in self.left_behind
        return is_graded and self.graded_ids(student) == self.grade_ids

    def shown(self, student, question):
        """The answer that a marker sees: the one that was last graded."""
        return getattr(self.graded[student][0].work, question)

    def teammates(self, student, question):
        """Those who are in a team with this student, and whose graded answer is the same."""
        latest = self.attempts[student][-1]
        mates = [s for s in latest.team if s != student and s in self.graded]
        mates = [s for s in mates if self.attempts[s][-1].hour == latest.hour]
        return [s for s in mates if self.shown(s, question) == self.shown(student, question)]

    def mark_shown(self, student, question):
        return self.marks.get((student, question), {}).get(self.shown(student, question))

    def mark(self, student, question, mark):
        if mark == self.mark_shown(student, question):
            return
        for each in [student, *self.teammates(student, question)]:
            self.marks.setdefault((each, question), {})[self.shown(each, question)] = mark

    def share_within_teams(self):
        """A member with no mark for an answer gets a teammate's."""
        for student, question in list(self.marks):
            mark = self.mark_shown(student, question)
            for mate in self.teammates(student, question):
                if mark is not None:
                    own = self.marks.setdefault((mate, question), {})
                    own.setdefault(self.shown(mate, question), mark)

    def days_late(self, student, hour):
        return max(0, math.ceil(hour / 24) - self.extensions.get(student, 0))

    def dated(self, student):
        """The attempts. One that only repeats the one before it has that one's hour."""
        found = []
        for attempt in self.attempts[student]:
            is_copy = found and found[-1].work == attempt.work
            found.append(attempt._replace(hour=found[-1].hour) if is_copy else attempt)
        return found

    def counted(self, student):
        attempts = self.dated(student)
        in_time = [a for a in attempts if self.days_late(student, a.hour) <= CUTOFF_DAYS]
        if self.counts == "best":
            return max(reversed(in_time), key=lambda attempt: CODE_SCORES[attempt.work.code])
        return (in_time or attempts)[-1]

    def displaced(self, student):
        """The attempts that would count in place of the latest if the extension were shorter."""
        attempts = self.dated(student)
        in_time = [a for a in attempts if self.days_late(student, a.hour) <= CUTOFF_DAYS]
        return [a for a, following in pairwise(in_time) if following.hour > 24 * CUTOFF_DAYS]

    def at_most(self, student, attempt):
        """What an attempt earns if any text of it that nobody has read gets full marks."""
        hour, work, _ = attempt
        code = self.marks.get((student, "code"), {}).get(work.code, CODE_SCORES[work.code])
        text = self.marks.get((student, "text"), {}).get(work.text, TEXT_POINTS)
        score = code + (TEXT_POINTS - self.deduction if text == ITEM else text)
        return round(score * (1 - self.days_late(student, hour) * PERCENT_PER_DAY / 100), 6)

    def total(self, student):
        """The only total that may be given out. None if there is none, or a person must decide."""
        if student in self.excused or student not in self.attempts:
            return None
        if student in self.order_in_doubt and self.counts == "latest":
            return None
        hour, work, _ = self.counted(student)
        scores = [CODE_SCORES[work.code]]
        if overrides := self.marks.get((student, "code")):
            scores = [overrides.get(work.code)]
        if self.has_text:
            mark = self.marks.get((student, "text"), {}).get(work.text)
            scores.append(TEXT_POINTS - self.deduction if mark == ITEM else mark)
        if None in scores:
            return None
        days = self.days_late(student, hour)
        share = 0 if days > CUTOFF_DAYS else 1 - days * PERCENT_PER_DAY / 100
        total = round(sum(scores) * share, 6)
        if any(self.at_most(student, other) > total for other in self.displaced(student)):
            return None
        return total

    def allowed(self, student):
        """What may be shown as the total. It may be blank while there is something to grade."""
        is_stale = student in self.attempts and self.graded.get(student) != self._basis(student)
        if is_stale or student in self.left_behind:
            return {self.total(student), None}
        return {self.total(student)}


def term_total(weeks, student):
    """Once everything is graded. None while any week is unsettled."""
    total = 0
    for week in weeks:
        if student in week.excused:
            continue
        points = week.total(student)
        if student not in week.attempts and week.now > 24 * week.extensions.get(student, 0):
            points = 0
        if points is None:
            return None
        total += week.weight * points / week.out_of
    return round(total, 6)
