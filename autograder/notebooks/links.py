"""The files and attachments that a Markdown cell links to."""

import base64
import mimetypes
import posixpath
from collections.abc import Callable, Iterable, Iterator
from html.parser import HTMLParser
from urllib.parse import unquote

from msgspec.structs import replace

from autograder.notebooks.cells import Cell
from autograder.notebooks.markup import MARKDOWN, MAX_MARKDOWN_CHARACTERS
from autograder.notebooks.sanitise import PICTURES, SVG

ATTACHMENT = "attachment:"
_ELSEWHERE = ("http:", "https:", "data:", "mailto:", "#", "//")


class _Addresses(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found += [unquote(value) for name, value in attrs if value and name in ("src", "href")]


def linked_addresses(markdown: str) -> list[str]:
    """The addresses of its pictures and links that are not on the web.

    >>> linked_addresses("![](my%20plot.png) <img src='b.jpg'> [x](https://x.org) `![](c.png)`")
    ['my plot.png', 'b.jpg']
    """
    if not any(sign in markdown.lower() for sign in ("](", "]:", "src", "href")):
        return []  # which spares most answers the parser
    parser = _Addresses()
    parser.feed(MARKDOWN.render(markdown[: 20 * MAX_MARKDOWN_CHARACTERS]))
    addresses = dict.fromkeys(parser.found)
    return [address for address in addresses if not address.lower().startswith(_ELSEWHERE)]


def linked_files(cells: Iterable[Cell]) -> set[str]:
    """The paths that the Markdown cells link, as names in the notebook's folder."""
    prose = (cell.source for cell in cells if cell.cell_type == "markdown")
    return {posixpath.normpath(address) for text in prose for address in linked_addresses(text)}


def linked_pictures(cell: Cell) -> Iterator[tuple[str, str]]:
    """The address and media type of each picture file that the cell links and does not hold."""
    for address in linked_addresses(cell.source) if cell.cell_type == "markdown" else ():
        kind = mimetypes.guess_type(address)[0] or ""
        if kind in (*PICTURES, SVG) and address.removeprefix(ATTACHMENT) not in cell.attachments:
            yield address, kind


def with_pictures(cell: Cell, read_file: Callable[[str], bytes | None]) -> Cell:
    """The cell with the pictures that it links as attachments, so that it is whole by itself."""
    added = {
        address.removeprefix(ATTACHMENT): {kind: base64.b64encode(content).decode()}
        for address, kind in linked_pictures(cell)
        if (content := read_file(address.removeprefix(ATTACHMENT)))
    }
    return replace(cell, attachments=cell.attachments | added) if added else cell


def linked_attachments(
    source: str, attachments: dict[str, dict[str, str]]
) -> dict[str, dict[str, str]]:
    """Those of a cell's attachments that its text still shows."""
    linked = linked_addresses(source)
    # The classic Notebook also shows a name with a space in it, which is no link in CommonMark.
    return {
        name: bundle
        for name, bundle in attachments.items()
        if ATTACHMENT + name in linked or f"({ATTACHMENT}{name})" in source
    }
