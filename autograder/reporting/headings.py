"""The headings of an assignment, which give its questions their titles."""

import functools
import re
from collections import Counter
from collections.abc import Callable

from markupsafe import Markup

from autograder.notebooks.cells import Cell, QuestionKey
from autograder.notebooks.markup import MARKDOWN, markdown_html
from autograder.notebooks.maths import Typesetter
from autograder.workspace.assignment import Assignment

_POINTS = re.compile(r"\s*[(\[][\d.]+ (?:points?|pts?|marks?)\b[^()\[\]]*[)\]]", re.IGNORECASE)
_RESTS_ON = re.compile(r"[Rr]ests on (lecture \d+,\s.+?)(?:\.?\*|\.\s+[A-Z]|\.?$)", re.MULTILINE)


@functools.lru_cache(maxsize=1024)
def split_at_headings(source: str) -> list[tuple[Markup, str]]:
    """The instructor's Markdown as (heading, text under it). The first heading may be empty."""
    lines, tokens = re.split(r"\r\n?|\n", source), MARKDOWN.parse(source)
    parts, heading, start = [], Markup(), 0
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.markup[0] == "#" and token.map:
            parts.append((heading, "\n".join(lines[start : token.map[0]])))
            heading, start = _heading_html(tokens[index + 1].content), token.map[1]
    parts.append((heading, "\n".join(lines[start:])))
    return [(heading, text) for heading, text in parts if heading or text.strip("-\n ")]


def _heading_html(text: str) -> Markup:
    html = markdown_html(f"# {_POINTS.sub('', text)}", Typesetter(), trusted=True)
    return Markup(re.sub(r"</?(?:h1|a)\b[^>]*>", "", html).strip())  # it goes inside a link


def _headings(cell: Cell) -> list[Markup]:
    if cell.cell_type != "markdown" or cell.is_answer:
        return []
    return [heading for heading, _ in split_at_headings(cell.source) if heading]


def assignment_title(assignment: Assignment) -> Markup:
    """The heading that opens the assignment's only notebook, or else its name."""
    first, *others = assignment.templates
    opening = [cell for cell in first.released if _headings(cell)][:1]
    if opening and not others and re.search(r"^# ", opening[0].source, re.MULTILINE):
        return _headings(opening[0])[0]
    return Markup.escape(assignment.name)


def question_titles(assignment: Assignment) -> dict[QuestionKey, Markup]:
    """The title of each cell that carries points."""
    return _titles(assignment, lambda cell: cell.carries_points)


def answer_titles(assignment: Assignment) -> dict[QuestionKey, Markup]:
    """The title of each cell that students answer in."""
    return _titles(assignment, lambda cell: cell.is_answer)


def _titles(assignment: Assignment, wanted: Callable[[Cell], bool]) -> dict[QuestionKey, Markup]:
    """Each cell's nearest heading, with its grade id where that alone is not enough."""
    nearest: dict[QuestionKey, Markup] = {}
    for template in assignment.templates:
        heading = Markup()
        for cell in template.released:
            if headings := _headings(cell):
                heading = headings[-1]
            if wanted(cell):
                nearest[template.name, cell.grade_id] = heading
    uses = Counter(nearest.values())
    title = assignment_title(assignment)
    titles = {}
    for (notebook, grade_id), heading in nearest.items():
        name = Markup("<code>{}</code>").format(grade_id.removeprefix("test_"))
        if not heading or heading == title:
            heading = name
        elif uses[heading] > 1:
            heading = Markup("{} {}").format(heading, name)
        several = len(assignment.templates) > 1
        titles[notebook, grade_id] = f"{notebook}: " + heading if several else heading
    return titles


def cited_sections(assignment: Assignment) -> dict[QuestionKey, list[str]]:
    """The sections that each question's prompt names, as in "Rests on lecture 2, A, and B."."""
    cited = {}
    for template in assignment.templates:
        sections: list[str] = []
        for cell in template.released:
            if _headings(cell):
                sections = []
            if cell.cell_type == "markdown" and (found := _RESTS_ON.findall(cell.source)):
                sections = _sections(found[-1])
            if cell.carries_points:
                cited[template.name, cell.grade_id] = sections
    return cited


def _sections(citation: str) -> list[str]:
    """A heading with no lecture before it is in the one that was last named."""
    sections, lecture = [], ""
    for part in re.split(r",\s+and\s+|[,;]\s+(?=lecture \d)", citation):
        if found := re.fullmatch(r"(lecture \d+),\s+(.+)", part, re.DOTALL):
            lecture, part = found.groups()
        sections.append(f"{lecture}, {' '.join(part.split())}")
    return sections
