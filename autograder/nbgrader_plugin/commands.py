"""nbgrader's commands and formgrader's buttons, carried out by mle-course.

nbgrader has no setting that replaces a converter's loop over the class. But it builds the
converter's `exporter_class` just before that loop, with the converter as its parent.
"""

import fnmatch
import subprocess
import sys
from pathlib import Path
from typing import Any, ClassVar, NoReturn, get_args

from nbconvert.exporters import Exporter, NotebookExporter
from nbgrader.converters import NbGraderException
from sqlalchemy import make_url

from autograder.errors import CourseError
from autograder.workspace.course import CONFIG_FILE, Course, Stage, open_course
from autograder.workspace.options import Command, refuse_unsupported


class _Handover(Exporter):
    command: ClassVar[Command]

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        self._converter, self._wanted = parent, parent.coursedir
        self.log = parent.log  # what formgrader shows after a click
        parent.convert_notebooks = self._hand_over

    def from_notebook_node(self, *arguments: Any, **options: Any) -> NoReturn:
        self._refuse(f"This nbgrader cannot be redirected. Run `mle-course {self.command}`.")

    def _hand_over(self) -> None:
        try:
            course = open_course(Path(self._wanted.root))
            refuse_unsupported(self.config, self.command)  # which has the command line's too
        except CourseError as error:
            self._refuse(str(error))
        if not self._same_settings(course):
            self._refuse(
                f"mle-course takes its folders, database and excluded students from {CONFIG_FILE} "
                "alone. Set them there, not on the command line, then restart JupyterLab."
            )
        for assignment in _matching(self._wanted.assignment_id, course.assignments()):
            if self._wanted.student_id in ("*", "."):
                self._run(course, assignment)
                continue
            for student in _matching(self._wanted.student_id, course.students(assignment)):
                self._run(course, assignment, f"--student={student}")

    def _same_settings(self, course: Course) -> bool:
        wanted = self._wanted
        # Whether a path's `?` and `%` are quoted in the address depends on who wrote it.
        files = (
            str(wanted.db_url).removeprefix("sqlite:///"),
            make_url(wanted.db_url).database or "",
        )
        same_file = course.db_file in [course.root / file for file in files]
        if wanted.student_id_exclude != course.option("CourseDirectory", "student_id_exclude", ""):
            return False
        return (wanted.db_url == course.db_url or same_file) and all(
            Path(wanted.format_path(getattr(wanted, f"{step}_directory"), "s", "a")).resolve()
            == course.folder(step, "a", "s").resolve()
            for step in get_args(Stage)
        )

    def _run(self, course: Course, *arguments: str) -> None:
        if self.command == "grade" and self._converter.force:  # The others always redo it all.
            arguments = (*arguments, "--force")
        self.log.info("Running mle-course %s %s", self.command, " ".join(arguments))
        # A process of its own: the grader forks, which the threads of a Jupyter server forbid.
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "autograder", self.command, *arguments],
            cwd=course.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                self.log.info("%s", line.rstrip())
        if process.returncode:
            self._refuse(f"`mle-course {self.command}` did not finish. Its log says why.")

    def _refuse(self, message: str) -> NoReturn:
        self.log.error("%s", message)  # nbgrader's commands exit without printing the exception
        raise NbGraderException(message)


def _matching(pattern: str, names: list[str]) -> list[str]:
    """The names that fit. If none does, the pattern is passed on for mle-course to refuse."""
    return [pattern] if pattern in names else fnmatch.filter(names, pattern) or [pattern]


class Release(_Handover):
    command = "release"


class Grade(_Handover):
    command = "grade"


class Feedback(_Handover):
    command = "feedback"


class Solutions(_Handover):
    """The package's own nbgrader_config.json names this, for every course on the machine."""

    command = "solutions"

    def __new__(cls, parent: Any, **options: Any) -> Any:
        """A course whose releases are not ours keeps nbgrader's own command."""
        releaser = parent.config.get("GenerateAssignment", {}).get("exporter_class", "")
        if "autograder." in str(releaser):
            return super().__new__(cls)
        return NotebookExporter(parent=parent, **options)
