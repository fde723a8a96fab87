"""A notebook as a web page. The site, the slides and search all show this one rendering."""

import base64
import binascii
import copy
import html
import mimetypes
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from bs4 import BeautifulSoup, Tag
from markupsafe import Markup

from autograder.errors import CourseError
from autograder.fingerprint import digest
from autograder.notebooks.anchors import slug
from autograder.notebooks.cells import Cell, Output
from autograder.notebooks.maths import Typesetter
from autograder.notebooks.reading import Notebook
from autograder.publishing.material.lecture_cells import is_slider, strip_colour
from autograder.publishing.material.markdown import (
    HEADINGS,
    formulas_in,
    parse_html,
    parse_markdown,
    parse_output,
)
from autograder.publishing.material.sliders import Slider
from autograder.publishing.material.templating import render
from autograder.publishing.site.terms import mark_terms

PICTURES = "pictures"
NO_DESCRIPTION = "A figure"

_PICTURE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")


@dataclass(frozen=True)
class WebSlider:
    frames: list[BeautifulSoup]
    html: Markup  # its controls and all of its frames


@dataclass(frozen=True)
class WebCell:
    cell: Cell
    where: str  # how a message names it
    tree: BeautifulSoup  # a text cell's prose, or a code cell's outputs
    sliders: Sequence[WebSlider] = ()

    @property
    def draws(self) -> bool:
        return self.tree.find("img", class_="plot") is not None


@dataclass(frozen=True)
class Heading:
    level: int
    anchor: str
    label: Markup  # with no link in it, so that it can be put inside one
    text: str  # for where only plain text will do


@dataclass
class WebPage:
    path: str  # on the site
    kit_path: str  # of its notebook, from which its links are followed
    cells: list[WebCell] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)

    @property
    def title(self) -> Heading:
        return self.headings[0]

    @property
    def top(self) -> str:
        """The way from this page to the top of the site."""
        return "../" * self.path.count("/")

    def store_picture(self, kind: str, encoded: str, where: str) -> str:
        """Keep a picture from inside the notebook as a file, and return the file's address."""
        try:
            is_text = encoded.lstrip().startswith("<")
            content = encoded.encode() if is_text else base64.b64decode(encoded)
        except (binascii.Error, ValueError) as error:
            raise CourseError(f"{where}: a picture in it is damaged. Insert it again.") from error
        name = f"{PICTURES}/{digest(content)}{mimetypes.guess_extension(kind) or ''}"
        self.pictures[name] = content
        return self.top + name


def web_page(
    notebook: Notebook, origin: str, path: str, kit_path: str, sliders: Sequence[list[Slider]] = ()
) -> WebPage:
    """Render a notebook, whose links are still as typed. `origin` is the file to edit."""
    page = WebPage(path, kit_path)
    sliders_by_code_cell = iter(sliders)
    for number, cell in enumerate(notebook.cells, start=1):
        if cell.cell_type == "raw" or not cell.source.strip():
            continue
        where = f"{origin}, cell {number} (`{cell.source.strip().splitlines()[0][:40]}`)"
        if cell.cell_type == "markdown":
            tree = parse_markdown(cell.source)
            mark_terms(tree)
            page.cells.append(WebCell(cell, where, tree))
        else:
            page.cells.append(_code_cell(cell, next(sliders_by_code_cell, []), page, where))
    _open_with_title(page, notebook.name)
    _anchor_headings(page)
    return page


def _code_cell(cell: Cell, sliders: list[Slider], page: WebPage, where: str) -> WebCell:
    outputs = [] if is_slider(cell) else cell.outputs
    if sliders:  # `interact` returns its function, which is of no interest.
        outputs = [output for output in outputs if output["output_type"] != "execute_result"]
    shown = [_web_slider(slider, page, where) for slider in sliders]
    return WebCell(cell, where, _all_shown(outputs, page, where), shown)


def _web_slider(slider: Slider, page: WebPage, where: str) -> WebSlider:
    frames = [_all_shown(outputs, page, where) for outputs in slider.frames]
    controls = []
    for control in slider.controls:
        name = parse_output(html.escape(control.name))
        controls.append((Markup(name.decode()), _plain_text(name), control))
    filled = render(
        "slider.html",
        slider=slider,
        controls=controls,
        frames=[Markup(frame.decode().strip()) for frame in frames],
    )
    return WebSlider(frames, Markup(filled))


def _all_shown(outputs: list[Output], page: WebPage, where: str) -> BeautifulSoup:
    tree = parse_html("")
    for output in outputs:
        tree.extend(list(_shown(output, page, where).contents))
    return tree


def _shown(output: Output, page: WebPage, where: str) -> BeautifulSoup:
    if output["output_type"] == "stream":
        # Warnings name the paths of the machine that ran the notebook.
        return _printed(output["text"] if output["name"] == "stdout" else "")
    if output["output_type"] == "error":
        return _printed(f"{output['ename']}: {output['evalue']}", "printed error")
    data, metadata = output["data"], output.get("metadata", {})
    if "text/html" in data:
        return parse_output(f'<div class="shown">{data["text/html"]}</div>')
    if text := data.get("text/markdown") or data.get("text/latex"):
        return parse_markdown(text)
    for kind in filter(data.__contains__, _PICTURE_TYPES):
        settings = metadata.get(kind, {})
        alt = html.escape(settings.get("alt") or metadata.get("alt") or NO_DESCRIPTION)
        width = settings.get("width")
        size = f' width="{width}" style="--width: {width}"' if isinstance(width, int) else ""
        classes = "plot on-dark" if metadata.get("needs_background") == "dark" else "plot"
        address = page.store_picture(kind, data[kind], where)
        return parse_html(f'<img class="{classes}" src="{address}" alt="{alt}"{size}>')
    return _printed(data.get("text/plain", ""))


def _printed(text: str, classes: str = "printed") -> BeautifulSoup:
    plain = html.escape(strip_colour(text))
    return parse_html(f'<pre class="{classes}">{plain}</pre>' if plain.strip() else "")


def _open_with_title(page: WebPage, name: str) -> None:
    """A notebook whose first heading is not a title gets its file's name for one."""
    headings = (each.tree.find(HEADINGS) for each in page.cells)
    first = next(filter(None, headings), None)
    if first is None or first.name != "h1":
        title = parse_html(f"<h1>{html.escape(name)}</h1>")
        page.cells.insert(0, WebCell(Cell("markdown", name), name, title))


def _anchor_headings(page: WebPage) -> None:
    taken = {str(element["id"]) for each in page.cells for element in each.tree.find_all(id=True)}
    for each in page.cells:
        for element in each.tree.find_all(HEADINGS):
            if not element.get("id"):
                anchor = wanted = slug(element.get_text()) or "section"
                repeats = 1
                while anchor in taken:
                    repeats += 1
                    anchor = f"{wanted}-{repeats}"
                taken.add(anchor)
                element["id"] = anchor
            page.headings.append(_heading(element))


def _heading(element: Tag) -> Heading:
    copied = copy.copy(element)
    for inner in copied.find_all(["a", "img"]):
        inner.unwrap()
    label = Markup(copied.decode_contents())
    return Heading(int(element.name[1]), str(element["id"]), label, _plain_text(copied))


def _plain_text(element: Tag) -> str:
    """The text, with each formula as its symbols."""
    copied = copy.copy(element)
    for formula in formulas_in(copied):
        mathml = Typesetter().mathml(str(formula["data-tex"]), display=False)
        formula.string = unicodedata.normalize("NFKC", parse_html(mathml).get_text().strip())
    return copied.get_text().strip()
