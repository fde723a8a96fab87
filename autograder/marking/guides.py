"""What a marker is shown of a question, whoever answered it: the prompt and the model answer."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from markupsafe import Markup
from msgspec.structs import replace

from autograder.gradebook.marks.rubrics import Rubric, first_rubric
from autograder.gradebook.marks.schemes import read_scheme, split_scheme
from autograder.grading.marked_work import has_heading, section_start
from autograder.grading.results import OwnNumbers
from autograder.marking.board import pile_name
from autograder.notebooks.cells import Cell, QuestionKey, Template
from autograder.notebooks.hidden_tests import split_judged_test
from autograder.notebooks.markup import code_html, markdown_html
from autograder.notebooks.maths import Typesetter
from autograder.notebooks.rendering import source_html
from autograder.reporting.headings import question_titles
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course


@dataclass(frozen=True)
class MarkingGuide:
    """The texts are HTML."""

    key: QuestionKey
    title: str
    out_of: float
    is_test: bool
    prompt: str
    model: str
    test: str  # a plain test's code. A judged test's findings say more than its code does.
    scheme: str
    advice: str
    rubric: Rubric  # until one is stored
    typesetter: Typesetter  # it knows the notebook's macros
    for_numbers: Callable[[OwnNumbers], dict[str, str]]  # gives one student's prompt and model


def read_guides(course: Course, assignment: Assignment) -> dict[str, MarkingGuide]:
    """The marking guide of each question, in order, by the name of its pile."""
    titles, guides = question_titles(assignment), {}
    for template in assignment.templates:
        writer = _GuideWriter(course, assignment, template)
        for slot, cell in enumerate(template.with_solutions):
            if cell.carries_points:
                key = template.name, cell.grade_id
                guides[pile_name(key)] = writer.guide(slot, titles[key])
    return guides


class _GuideWriter:
    def __init__(self, course: Course, assignment: Assignment, template: Template) -> None:
        self.config, self.files, self.template = course.config, assignment.files, template
        self.typesetter = Typesetter()
        for cell in filter(_is_prose, template.released):  # Any of them may define a macro.
            self._html(cell)

    def guide(self, slot: int, title: str) -> MarkingGuide:
        """The marking guide of the question in this slot."""
        cells = self.template.with_solutions
        cell, section = cells[slot], cells[section_start(cells, slot) : slot]
        asking = [each for each in section if _is_prose(each)]
        # What stands above the question's own heading still belongs to the one before.
        asking = asking[max((n for n, each in enumerate(asking) if has_heading(each)), default=0) :]
        models = [cell]
        if cell.is_task:
            asking, models = [*asking, cell], []
        elif cell.is_test:
            models = [each for each in section if each.is_answer and each.cell_type == "code"][-1:]
        scheme = split_scheme(cell.source, self.config)[1]
        advice = read_scheme(scheme, cell.points).advice
        is_plain_test = cell.is_test and not split_judged_test(cell, self.config)
        return MarkingGuide(
            key=(self.template.name, cell.grade_id),
            title=str(title),
            out_of=cell.points,
            is_test=cell.is_test,
            prompt="".join(map(self._html, asking)),
            model="".join(map(self._html, models)),
            test=str(code_html(cell.source)) if is_plain_test else "",
            scheme=str(markdown_html(scheme, self.typesetter, trusted=True)),
            advice=str(markdown_html(advice, self.typesetter, trusted=True)),
            rubric=first_rubric(scheme, cell.points, is_test=cell.is_test),
            typesetter=self.typesetter,
            for_numbers=functools.partial(self._for_numbers, slot, asking, models),
        )

    def _for_numbers(
        self, slot: int, asking: list[Cell], models: list[Cell], own: OwnNumbers
    ) -> dict[str, str]:
        cells = self.template.with_solutions
        heading = max((n for n in range(slot + 1) if has_heading(cells[n])), default=0)
        given = [n for n in sorted(own.shown) if n < slot and not cells[n].is_answer]
        # A test belongs to the part above it, while a written answer may look back on any part.
        given = [n for n in given if n > heading] or (given[-1:] if cells[slot].is_test else given)
        prompt, model = [], []
        for place, cell in enumerate(cells[: slot + 1]):
            shown = Cell("markdown", own.shown.get(place, ""), attachments=cell.attachments)
            if place in given:
                prompt.append(self._own_html(shown))
            elif cell in asking:
                prompt.append(self._html(cell))
            elif cell in models:
                model.append(self._own_html(shown) if shown.source else self._html(cell))
        if value := own.values.get(cells[slot].grade_id):
            right = ", ".join(f"{number:.6g}" for number in value.right)
            model.insert(
                0, Markup("<p><code>{}</code> is <b>{}</b>.</p>").format(value.name, right)
            )
        return {"prompt": "".join(prompt), "model": "".join(model)}

    def _own_html(self, cell: Cell) -> Markup:
        """It is not trusted, since it may quote the id that the student typed."""
        cell = replace(cell, source=split_scheme(cell.source, self.config)[0])
        return source_html(cell, self.typesetter, self.files.get, trusted=False)

    def _html(self, cell: Cell) -> Markup:
        cell = replace(cell, source=split_scheme(cell.source, self.config)[0])
        return source_html(cell, self.typesetter, self.files.get, trusted=True)


def _is_prose(cell: Cell) -> bool:
    return cell.cell_type == "markdown" and not cell.is_answer and not cell.is_task
