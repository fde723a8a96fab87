"""A lecture as a reveal.js deck. `assets/slides.js` fits each slide to the screen."""

import html
import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.notebooks.cells import Cell, Output
from autograder.publishing.notebooks import is_slider, strip_colour
from autograder.publishing.templating import ICON, render
from autograder.publishing.web import WebNotebook, draws

_HEADING = re.compile(r"\s*(#{1,3}) +(.+)")


def _maths(tex: str, options: dict[str, bool]) -> str:
    return html.escape(rf"\[{tex}\]" if options["display_mode"] else rf"\({tex}\)")


_MARKDOWN = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, renderer=_maths, double_inline=True, allow_labels=False)
    .use(amsmath_plugin, renderer=html.escape)
)


@dataclass
class _Slide:
    section: str  # the heading that it comes under, for slides that have none of their own
    cells: list[tuple[Cell, Markup, bool]] = field(default_factory=list)  # True for a fragment
    notes: list[Markup] = field(default_factory=list)


def build_deck(name: str, lecture: WebNotebook, course_title: str) -> bytes:
    """A lecture as one HTML page of reveal.js slides."""
    slides: list[_Slide] = []
    section = ""
    for cell in lecture.cells:
        heading = _HEADING.match(cell.source) if cell.cell_type == "markdown" else None
        # A notebook with no slide types gets a new slide at each heading.
        kind = cell.metadata.get("slideshow", {}).get("slide_type") or ("slide" if heading else "-")
        if heading and len(heading[1]) == 2:
            section = heading[2]
        if kind == "skip" or is_slider(cell):
            continue
        if kind in ("slide", "subslide") or not slides:
            slides.append(_Slide(Markup(_MARKDOWN.renderInline(section or lecture.title))))
        if kind == "notes":
            slides[-1].notes.append(_cell(cell))
        else:
            slides[-1].cells.append((cell, _cell(cell), kind == "fragment"))
    page = render(
        "slides.html", name=name, title=lecture.title, course=course_title, slides=slides, icon=ICON
    )
    return page.encode()


def _cell(cell: Cell) -> Markup:
    if cell.cell_type == "markdown":
        return Markup(_MARKDOWN.render(cell.source))
    blocks = [_output(output) for output in cell.outputs]
    if not draws(cell):  # an audience needs the figure, not the code that drew it
        lines = highlight(cell.source, PythonLexer(), HtmlFormatter(nowrap=True))
        blocks.insert(0, _lines("code", cell.source, lines))
    return Markup("\n".join(blocks))


def _output(output: Output) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return f'<div class="display">{data["text/html"]}</div>'
    if "text/markdown" in data:
        return str(_MARKDOWN.render(data["text/markdown"]))
    text = strip_colour(data.get("text/plain") or output.get("text", ""))
    return _lines("printed", text, html.escape(text))


def _lines(kind: str, text: str, marked_up: str) -> str:
    """One element a line, so that a long listing can continue on the next slide."""
    lines = "".join(f"<div>{line or ' '}</div>" for line in marked_up.rstrip("\n").split("\n"))
    columns = max(map(len, text.split("\n")))
    return f'<div class="listing {kind}" style="--columns: {columns or 1}">{lines}</div>'
