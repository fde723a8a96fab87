"""The index that `assets/search.js` searches: the text of each section, and its words' stems.

It is a script, since a page that was opened from a file may load scripts but fetch nothing.
"""

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

import msgspec
import snowballstemmer
from bs4 import Tag

from autograder.publishing.kit.kit import LECTURES
from autograder.publishing.material.lecture_cells import is_slider
from autograder.publishing.material.markdown import HEADINGS
from autograder.publishing.site.web import WebCell, WebPage, fold

INDEX_FILE = "search-index.js"

_HYPHEN = re.compile("[-\N{HYPHEN}-\N{EN DASH}]")


@dataclass
class _IndexedSection:
    address: str
    heading: str
    page: str  # its title
    teaches: bool  # A lecture explains a term, where an assignment only uses it.
    opens_page: bool = False
    prose: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)


def build_index(pages: Sequence[WebPage]) -> bytes:
    """The script that gives the search page all that it looks through."""
    sections = [section for page in pages for section in _sections(page)]
    texts = (" ".join([s.heading, *s.prose, *s.code]) for s in sections)
    words = sorted({word for text in texts for word in _words(text)})
    stems = snowballstemmer.stemmer("english").stemWords(words)
    index = {"sections": sections, "stems": list(zip(words, stems, strict=True))}
    return b"const INDEX = %b;\n" % msgspec.json.encode(index)


def _words(text: str) -> list[str]:
    """A compound such as over-fitting counts both as its parts and as one word."""
    return [*fold(text).split(), *fold(_HYPHEN.sub("", text)).split()]


def _sections(page: WebPage) -> list[_IndexedSection]:
    teaches = page.path.startswith(f"{LECTURES}/")
    title = page.title.text
    sections = [_IndexedSection(quote(page.path), title, title, teaches, opens_page=True)]
    later = {heading.anchor: heading.text for heading in page.headings[1:]}
    for each in page.cells:
        if each.cell.cell_type == "code" and not is_slider(each.cell):
            sections[-1].code += each.cell.source.splitlines()
        for block in _as_text(each).children:
            if isinstance(block, Tag) and block.name in HEADINGS:
                if (anchor := str(block["id"])) in later:
                    address = f"{quote(page.path)}#{quote(anchor)}"
                    sections.append(_IndexedSection(address, later[anchor], title, teaches))
            elif words := block.get_text().split():
                sections[-1].prose.append(" ".join(words))
    return sections


def _as_text(each: WebCell) -> Tag:
    """A copy in which a picture is its description, and a formula is one word of an excerpt."""
    tree = copy.copy(each.tree)
    for picture in tree.find_all("img"):
        picture.replace_with(str(picture.get("alt", "")))
    for formula in tree.select("[data-tex]"):
        tex = "\N{SYMBOL FOR SPACE}".join(str(formula["data-tex"]).split())
        formula.replace_with(" … " if "display" in formula["class"] else rf"\({tex}\)")
    return tree
