"""What it costs to hand in at one time what was due at another."""

import functools
import math
import sys
from datetime import UTC, datetime, timedelta
from typing import Any

from autograder.errors import CourseError
from autograder.wording import count
from autograder.workspace.course import Course
from autograder.workspace.quizzes import rules_of
from autograder.workspace.settings import LateRule

_HOUR = timedelta(hours=1)


def days_late(when: datetime, due: datetime) -> int:
    """Days begun since `due`, by the clock of its zone: one of them may have 23 or 25 hours."""
    over = _over(when, due)
    if over <= timedelta():
        return 0
    days = max(1, over.days - 1)
    while _over(when, due + timedelta(days)) > timedelta():
        days += 1
    return days


def when_text(time: datetime) -> str:
    """A moment as messages give it, in its own zone."""
    return f"{time:%Y-%m-%d %H:%M %Z}"


def _over(when: datetime, due: datetime) -> timedelta:
    return when.astimezone(UTC) - due.astimezone(UTC)


class Penalty:
    """One assignment's way of treating late work."""

    def __init__(self, rule: LateRule) -> None:
        self._rule = rule
        self._grace = timedelta(minutes=rule.grace_minutes)
        has_rate = (rule.percent_per_day or rule.percent_per_hour) and rule.max_percent
        has_cutoff = rule.steps or rule.cutoff_days is not None or rule.cutoff_hours is not None
        self.is_free = not (has_rate or has_cutoff)  # so an unknown time holds nothing up

    def is_late(self, when: datetime, due: datetime) -> bool:
        """Whether the work came after the due date and its grace."""
        return _over(when, due) > self._grace

    def how_late(self, when: datetime, due: datetime) -> str:
        """Such as "2 days", in the unit that the rule counts in."""
        rule = self._rule
        if rule.cutoff_days == 0 and _over(when, due) <= _HOUR:
            return count(math.ceil(_over(when, due) / timedelta(minutes=1)), "minute")
        if rule.percent_per_hour or rule.cutoff_hours or any(step.hours for step in rule.steps):
            return count(math.ceil(_over(when, due) / _HOUR), "hour")
        return count(days_late(when, due), "day")

    def points_lost(self, student: str, score: float, when: datetime, due: datetime) -> float:
        """Of one notebook's score, for work that is late."""
        return max(score, 0) * self._percent(when, due) / 100

    def is_past_cutoff(self, when: datetime, due: datetime) -> bool:
        """Whether the work earns nothing, however good it is."""
        return self.is_late(when, due) and self._percent(when, due) >= 100

    def _percent(self, when: datetime, due: datetime) -> float:
        rule, days, hours = self._rule, days_late(when, due), _over(when, due) / _HOUR
        if rule.cutoff_days is not None and days > rule.cutoff_days:
            return 100
        if rule.cutoff_hours is not None and hours > rule.cutoff_hours:
            return 100
        for step in rule.steps:
            if _over(when, due + timedelta(step.days)) <= step.hours * _HOUR:
                return min(step.percent, rule.max_percent)
        if rule.steps:
            return 100
        by_rate = days * rule.percent_per_day + math.ceil(hours) * rule.percent_per_hour
        return min(by_rate, rule.max_percent)


class _ByPlugin(Penalty):
    """The late plugin of `nbgrader_config.py`."""

    def __init__(self, course: Course) -> None:
        super().__init__(LateRule())
        self._course, self.is_free = course, False

    @functools.cached_property
    def _plugin(self) -> Any:
        """nbgrader is slow to import, so this waits until someone is late."""
        from nbgrader.preprocessors import AssignLatePenalties

        sys.path.append(str(self._course.root))  # as nbgrader does, for a plugin beside the config
        step = AssignLatePenalties(config=self._course.config)
        step.init_plugin()
        return step.plugin_inst

    def points_lost(self, student: str, score: float, when: datetime, due: datetime) -> float:
        seconds = _over(when, due).total_seconds()
        try:
            lost = self._plugin.late_submission_penalty(student, score, seconds)
            return max(0, min(float(lost or 0), score))
        except Exception as error:  # the plugin is arbitrary Python
            raise CourseError(
                f"The late plugin of nbgrader_config.py failed for {student}: "
                f"{type(error).__name__}: {error}"
            ) from error


def penalty_for(course: Course, assignment: str) -> Penalty:
    """The rule of `course.toml`, or else nbgrader's, which by default takes nothing."""
    if rule := rules_of(course, assignment).late:
        return Penalty(rule)
    if course.option("AssignLatePenalties", "plugin_class", None):
        return _ByPlugin(course)
    if course.option("LateSubmissionPlugin", "penalty_method", "none") == "zero":
        return Penalty(LateRule(cutoff_days=0))
    return Penalty(LateRule())
