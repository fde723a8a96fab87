"""All that is out at one moment. The site, slides and kit are made from this and nothing else."""

import re
from dataclasses import dataclass

from autograder.errors import CourseError
from autograder.notebooks.cells import Cell, write_notebook
from autograder.notebooks.reading import Notebook, parse_course_notebook
from autograder.notebooks.syntax import imported_modules
from autograder.publishing.material.schedule import Week
from autograder.publishing.material.stamp import is_fresh, read_lecture
from autograder.publishing.material.support import (
    REFERENCE_FILES,
    REQUIREMENTS_FILE,
    needed_to_read,
    read_support,
    requirement_lines,
)
from autograder.releasing.folder import is_current
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import LECTURE_FOLDER, Course
from autograder.workspace.files import Files, read_files
from autograder.workspace.quizzes import rules_of
from autograder.workspace.settings import SiteSettings, WeekSettings

_WEEK_MARK = re.compile(r"^[ \t]*<!--\s*week\s*:\s*(.*?)\s*-->[ \t]*\n?", re.MULTILINE | re.I)


@dataclass(frozen=True)
class OpenWeek:
    name: str
    dates: WeekSettings
    lecture: Notebook | None
    assignment: list[Notebook]
    assignment_files: Files  # the released folder, notebooks included
    key_imports: list[str]  # the modules that its solutions use, which students may then need
    scored_attempts: int


@dataclass(frozen=True)
class Edition:
    title: str
    site: SiteSettings
    weeks: list[OpenWeek]
    support: Files  # what the lectures need beside them
    references: list[Notebook]  # the notation and the glossary
    requirements: list[str]  # the instructor's additions

    @property
    def lectures(self) -> list[Notebook]:
        return [week.lecture for week in self.weeks if week.lecture]


def gather_edition(course: Course, weeks: list[Week]) -> Edition:
    """Read these weeks. Refuse, naming them all, any that must be refreshed or released first."""
    support = read_support(course)
    lectures = {week.name: read_lecture(week.lecture) for week in weeks if week.lecture}
    problems = [
        f"{LECTURE_FOLDER}/{name}.ipynb: its stored outputs were not made from its present code "
        f"and data. Run `mle-course refresh {name}`."
        for name, lecture in lectures.items()
        if not is_fresh(lecture, support)
    ]
    problems += [
        f"{week.name}: its release is missing or older than its source. "
        f"Run `mle-course release {week.name}`."
        for week in weeks
        if week.has_assignment and not is_current(course, week.name)
    ]
    if problems:
        raise CourseError("\n  ".join(["Nothing was published.", *problems]))
    out = {week.name for week in weeks}
    texts = {file: reference_so_far(file, _text(course, file), out) for file in REFERENCE_FILES}
    references = [_as_notebook(file, text) for file, text in texts.items() if text.strip()]
    cells = [cell for each in [*lectures.values(), *references] for cell in each.cells]
    return Edition(
        course.settings.title,
        course.settings.site,
        [_open(course, week, lectures.get(week.name)) for week in weeks],
        needed_to_read(cells, {**support, **{file: texts[file].encode() for file in texts}}),
        references,
        requirement_lines(_text(course, REQUIREMENTS_FILE)),
    )


def reference_so_far(file: str, text: str, weeks: set[str]) -> str:
    """Keep the text before the first week mark, and the text under the marks of these weeks."""
    opening, *parts = _WEEK_MARK.split(text)
    sections = zip(parts[::2], parts[1::2], strict=True)
    kept = opening + "".join(section for name, section in sections if name in weeks)
    if comment := re.search(r"<!--\s*week.*", kept, re.IGNORECASE):
        raise CourseError(
            f"{LECTURE_FOLDER}/{file}: `{comment[0]}` is not a week mark, so it would "
            "hold nothing back. Write <!-- week: NAME --> on a line of its own."
        )
    return re.sub(r"<!--.*?-->\s*", "", kept, flags=re.DOTALL)


def _as_notebook(file: str, text: str) -> Notebook:
    name = file.removesuffix(".md")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    content = write_notebook([Cell("markdown", text, name)], {"kernelspec": kernel})
    return parse_course_notebook(f"{name}.ipynb", content)


def _open(course: Course, week: Week, lecture: Notebook | None) -> OpenWeek:
    folder = course.folder("release", week.name)
    files = read_files(folder, course.ignore) if week.has_assignment else {}
    notebooks = [
        parse_course_notebook(f"release/{week.name}/{name}", content)
        for name, content in files.items()
        if name.endswith(".ipynb") and "/" not in name
    ]
    imports, attempts = _key_imports(course, week), rules_of(course, week.name).scored_attempts
    return OpenWeek(week.name, week.dates, lecture, notebooks, files, imports, attempts or 0)


def _key_imports(course: Course, week: Week) -> list[str]:
    if not week.has_assignment:
        return []
    assignment = load_assignment(course, week.name)
    sources = [code.decode("utf-8-sig", "replace") for code in assignment.solved_files.values()]
    for template in assignment.templates:
        sources += [
            c.source for c in template.with_solutions if c.is_answer and c.cell_type == "code"
        ]
    return sorted({module for source in sources for module in imported_modules(source)})


def _text(course: Course, name: str) -> str:
    path = course.root / LECTURE_FOLDER / name
    try:
        return path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except UnicodeDecodeError as error:
        raise CourseError(f"{LECTURE_FOLDER}/{name} is not UTF-8. Save it as UTF-8.") from error
