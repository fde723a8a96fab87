"""The index that `assets/search.js` searches: the text of each section, and its words' stems.

It is a script, since a page that was opened from a file may load scripts but fetch nothing.
"""

import copy
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

import msgspec
import snowballstemmer
from bs4 import Tag

from autograder.notebooks.anchors import fold
from autograder.publishing.kit.kit import LECTURES
from autograder.publishing.material.lecture_cells import is_exercise, is_slider
from autograder.publishing.material.markdown import HEADINGS, formulas_in
from autograder.publishing.site.terms import boxed_name, glossary_entries
from autograder.publishing.site.web import WebPage

INDEX_FILE = "search-index.js"

_HYPHEN = re.compile("[-\N{HYPHEN}-\N{EN DASH}]")
_Z_FOR_S = re.compile("(?<=[iy])z")  # as in regularization and analyze
_NAME = re.compile(r"(?:\\\(.*?\\\)|[^,;()])+")  # one of a list; a formula in it stays whole


def _symbol_names() -> dict[str, str]:
    """What TeX calls each symbol, so that a reader who types one finds the formulas with it."""
    names = {"\N{SCRIPT SMALL L}": "ell", "\N{NABLA}": "nabla", "\N{MICRO SIGN}": "mu"}
    names |= {"\N{GREEK PHI SYMBOL}": "phi", "\N{GREEK LUNATE EPSILON SYMBOL}": "epsilon"}
    for code in range(ord("\N{GREEK SMALL LETTER ALPHA}"), ord("\N{GREEK SMALL LETTER OMEGA}") + 1):
        names[chr(code)] = unicodedata.name(chr(code)).split()[-1].lower()
    return names | {"\N{GREEK SMALL LETTER LAMDA}": "lambda"}


_SYMBOLS = _symbol_names()
_SPELL_OUT = str.maketrans({symbol: f" {name} " for symbol, name in _SYMBOLS.items()})


@dataclass(frozen=True)
class _DefinedName:
    name: str
    meaning: str = ""  # if it is in the glossary


@dataclass
class _IndexedSection:
    address: str
    heading: str
    page: str  # its title
    teaches: bool  # A lecture explains a term, where an assignment only uses it.
    opens_page: bool = False
    prose: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    defines: list[_DefinedName] = field(default_factory=list)


def build_index(pages: Sequence[WebPage]) -> bytes:
    """The script that gives the search page all that it looks through."""
    sections = [section for page in pages for section in _sections(page)]
    _add_glossary(pages, {section.address: section for section in sections})
    texts = []
    for section in sections:
        texts += [section.heading, *section.prose, *section.code]
        texts += [defined.name for defined in section.defines]
    typed = {piece for text in texts for piece in text.split()}  # Each is folded only once.
    words = sorted({word for piece in typed for word in _words(piece)})
    stems = dict(zip(words, snowballstemmer.stemmer("english").stemWords(words), strict=True))
    for name in _SYMBOLS.values():
        if f"var{name}" in stems:  # \varepsilon is an epsilon too.
            stems[f"var{name}"] = stems.setdefault(name, name)
    index = {"sections": sections, "stems": list(stems.items()), "symbols": _SYMBOLS}
    return b"const INDEX = %b;\n" % msgspec.json.encode(index)


def _words(text: str) -> list[str]:
    """A compound such as over-fitting counts both as its parts and as one word."""
    text = text.lower().translate(_SPELL_OUT)
    return _Z_FOR_S.sub("s", fold(f"{text} {_HYPHEN.sub('', text)}")).split()


def _add_glossary(pages: Sequence[WebPage], sections: dict[str, _IndexedSection]) -> None:
    """Tell each section the names under which a glossary links to it."""
    for page in pages:
        for entry in (entry for each in page.cells for entry in glossary_entries(each.tree)):
            if section := sections.get(entry.address.removeprefix(page.top)):
                term, others, meaning = (_text(cell) for cell in [*entry.names, entry.meaning])
                said = f"{term} ({others}): {meaning}" if others else f"{term}: {meaning}"
                for name in _NAME.findall(f"{term}, {others}"):
                    section.defines.append(_DefinedName(name.strip(), said))


def _sections(page: WebPage) -> list[_IndexedSection]:
    teaches = page.path.startswith(f"{LECTURES}/")
    title = page.title.text
    sections = [_IndexedSection(quote(page.path), title, title, teaches, opens_page=True)]
    later = {heading.anchor: heading.text for heading in page.headings[1:]}
    for each in page.cells:
        if each.cell.cell_type == "code" and not is_slider(each.cell):
            sections[-1].code += each.cell.source.splitlines()
        tree = _as_text(each.tree)
        for answer in tree.find_all("details") if is_exercise(each.cell) else []:
            answer.extract()  # An excerpt would give it away.
        for block in tree.children:
            if isinstance(block, Tag) and block.name in HEADINGS:
                if (anchor := str(block["id"])) in later:
                    address = f"{quote(page.path)}#{quote(anchor)}"
                    sections.append(_IndexedSection(address, later[anchor], title, teaches))
            elif words := block.get_text().split():
                sections[-1].prose.append(" ".join(words))
                if isinstance(block, Tag) and (name := boxed_name(block)):
                    sections[-1].defines += [_DefinedName(n.strip()) for n in _NAME.findall(name)]
    return sections


def _text(element: Tag) -> str:
    return " ".join(_as_text(element).get_text().split())


def _as_text(element: Tag) -> Tag:
    """A copy in which a picture is its description, and a formula is one word of an excerpt."""
    tree = copy.copy(element)
    for picture in tree.find_all("img"):
        picture.replace_with(str(picture.get("alt", "")))
    for formula in formulas_in(tree):
        tex = "\N{SYMBOL FOR SPACE}".join(str(formula["data-tex"]).split())
        formula.replace_with(" … " if "display" in formula["class"] else rf"\({tex}\)")
    return tree
