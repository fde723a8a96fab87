"""The terms that the course defines: in boxes in the lectures, and in the glossary's tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bs4 import Tag

_BOX_TITLE = re.compile(
    r"(?P<kind>Definition|Result|Theorem|Lemma|Corollary|Proposition)\b[^(]*(?:\((?P<name>.*)\))?"
)
_GLOSSARY_COLUMNS = ["term", "also called", "meaning", "section"]


@dataclass(frozen=True)
class GlossaryEntry:
    names: list[Tag]  # the cells `term` and `also called`
    meaning: Tag
    address: str


def mark_terms(tree: Tag) -> None:
    """Give definitions, results and the glossary's tables the classes that set them apart."""
    for quote in tree.find_all("blockquote"):
        if title := _box_title(quote):
            quote["class"] = "definition" if title["kind"] == "Definition" else "result"
    for table in tree.find_all("table"):
        if [cell.get_text().strip().lower() for cell in table.select("th")] == _GLOSSARY_COLUMNS:
            table["class"] = "glossary"


def boxed_name(element: Tag) -> str | None:
    """What a box defines or states: "conjugate prior" for **Definition (conjugate prior).**"""
    title = _box_title(element)
    return title["name"] if title else None


def glossary_entries(tree: Tag) -> Iterator[GlossaryEntry]:
    """The rows that link to a section."""
    for row in tree.select(".glossary tbody tr"):
        cells = row.find_all("td")
        if len(cells) == len(_GLOSSARY_COLUMNS) and (link := cells[3].select_one("a[href]")):
            yield GlossaryEntry(cells[:2], cells[2], str(link["href"]))


def _box_title(element: Tag) -> re.Match[str] | None:
    if element.name != "blockquote":
        return None
    bold = element.select_one(":scope > p:first-child > strong:first-child")
    if not bold:
        return None
    opens_box = element.get_text().lstrip().startswith(bold.get_text())
    return _BOX_TITLE.match(bold.get_text()) if opens_box else None
