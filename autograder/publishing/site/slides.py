"""A lecture as a reveal.js deck. `assets/slides.js` fits each slide to the screen."""

import copy
import html
from dataclasses import dataclass, field

from bs4 import Tag
from markupsafe import Markup

from autograder.publishing.material.lecture_cells import is_exercise, is_slider
from autograder.publishing.material.markdown import coloured, parse_html
from autograder.publishing.material.templating import render
from autograder.publishing.site.web import WebCell, WebPage


@dataclass
class _Slide:
    section: Markup  # the heading that it comes under, for slides that have none of their own
    cells: list[tuple[str, Markup, str]] = field(default_factory=list)  # id, content, CSS classes
    notes: list[Markup] = field(default_factory=list)
    is_closed: bool = False  # An exercise or a slider has its slide to itself.


def has_slides(lecture: WebPage) -> bool:
    """Whether the lecture gets a deck. It gets none if its title's slide type is `skip`."""
    title = next(each for each in lecture.cells if each.tree.h1)
    return _slide_type(title) != "skip"


def build_deck(lecture: WebPage, course_title: str, language: str) -> str:
    """A lecture as one HTML page of reveal.js slides."""
    slides: list[_Slide] = []
    section = lecture.title.label
    labels = {heading.anchor: heading.label for heading in lecture.headings}
    note_before: list[Markup] = []
    for each in lecture.cells:
        heading = _opening_heading(each)
        if heading and heading.name == "h2":
            section = labels[str(heading["id"])]
        kind = _slide_type(each)
        if each.sliders:
            for slider in each.sliders:
                shown = [(each.cell.id, slider.html, "")]
                slides.append(_Slide(section, shown, note_before, is_closed=True))
        elif kind == "skip" or is_slider(each.cell):
            pass
        elif kind == "notes" and slides:
            slides[-1].notes.append(_content(each))
        elif is_exercise(each.cell):
            slides.append(_Slide(section, _question_and_answer(each), is_closed=True))
        else:
            if kind in ("slide", "subslide") or not slides or slides[-1].is_closed:
                slides.append(_Slide(section))
            classes = "fragment" if kind == "fragment" and slides[-1].cells else ""
            slides[-1].cells.append((each.cell.id, _content(each), classes))
        note_before = [_content(each)] if kind == "notes" else []
    return render(
        "slides.html", lecture=lecture, course=course_title, language=language, slides=slides
    )


def _question_and_answer(exercise: WebCell) -> list[tuple[str, Markup, str]]:
    """The question, and then each folded part, unfolded, to appear at the next key press."""
    question = copy.copy(exercise.tree)
    answers = []
    for folded in question.find_all("details", recursive=False):
        if summary := folded.extract().find("summary"):
            summary.name = "strong"
            summary.wrap(Tag(name="p"))
        answers.append((exercise.cell.id, Markup(folded.decode_contents()), "answer fragment"))
    return [(exercise.cell.id, Markup(question.decode()), "exercise"), *answers]


def _opening_heading(each: WebCell) -> Tag | None:
    first = each.tree.find() if each.cell.cell_type == "markdown" else None
    return first if first and first.name in ("h1", "h2", "h3") else None


def _slide_type(each: WebCell) -> str:
    """A notebook with no slide types gets a new slide at each heading."""
    chosen = each.cell.metadata.get("slideshow", {}).get("slide_type")
    return str(chosen or ("slide" if _opening_heading(each) else "-"))


def _content(each: WebCell) -> Markup:
    tree = copy.copy(each.tree)
    for printed in tree.select("pre.printed"):
        text = printed.get_text()
        printed.replace_with(parse_html(_lines("printed", text, html.escape(text))))
    # An audience needs the figure, not the code that drew it.
    if each.cell.cell_type == "markdown" or each.draws:
        return Markup(tree.decode())
    code = each.cell.source.strip("\n")
    return Markup(_lines("code", code, coloured(code, "python")) + tree.decode())


def _lines(kind: str, text: str, marked_up: str) -> str:
    """One element a line, so that a long listing can continue on the next slide."""
    lines = "".join(f"<div>{line or ' '}</div>" for line in marked_up.rstrip("\n").split("\n"))
    columns = max(map(len, text.split("\n")))
    return f'<div class="listing {kind}" style="--columns: {columns or 1}">{lines}</div>'
