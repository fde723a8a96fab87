"""Whoever joins a group gets the attempts that it has made, and what its members sent by mail."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from autograder.gradebook.students.attempt_folders import Displace, files_in, folders_of, store
from autograder.gradebook.students.attempts import History
from autograder.workspace.course import Course


@dataclass(frozen=True)
class Joiners:
    """Writes the copies. The caller is to save the `histories` and `teams` that have changed."""

    course: Course
    assignment: str
    before: Mapping[str, History]
    old_team_of: Mapping[str, str]  # of those who were in their present group already
    histories: dict[str, History] = field(default_factory=dict)
    teams: dict[str, str] = field(default_factory=dict)

    def catch_up(self, group: Sequence[str]) -> None:
        """What a member handed in to the LMS before they joined stays their own."""
        senders = [each for each in group if each in self.before]
        old_members = [each for each in senders if each in self.old_team_of]
        each_has = [{a.work for a in self.before[each].attempts} for each in old_members]
        shared = set.intersection(*each_has) if each_has else set()
        for sender in senders:
            for student in group:
                if student != sender and not {student, sender}.issubset(old_members):
                    self._copy(sender, student, shared)

    def _copy(self, sender: str, student: str, shared: Collection[tuple[str, int]]) -> None:
        """One who has no work yet gets the sender's order of attempts, and their team too."""
        theirs, source = self.before[sender], folders_of(self.course, self.assignment, sender)
        history = self.histories.get(student) or self.before.get(student)
        folders = folders_of(self.course, self.assignment, student)
        has_work = history is not None and folders.latest(history).is_dir()
        known = {each.work for each in history.attempts} if history else set()
        for attempt in sorted(theirs.attempts, key=lambda each: each.number):
            if attempt.work in known or (attempt.lms and attempt.work not in shared):
                continue
            is_current = attempt == theirs.current
            if files := files_in(source.latest(theirs) if is_current else source.kept(attempt)):
                is_earlier = has_work or attempt.number > theirs.current.number
                displace: Displace = "never" if is_earlier else "always"
                history, _ = store(attempt, files, history, folders, displace)
                self.histories[student] = history
        if not has_work and sender in self.old_team_of:
            self.teams[student] = self.old_team_of[sender]
