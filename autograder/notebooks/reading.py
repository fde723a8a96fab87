"""From any bytes to well-formed cells, or to the reason why they are no notebook."""

import json
import re
from dataclasses import dataclass
from typing import Any

import msgspec

from autograder.errors import Unreadable
from autograder.notebooks.cells import Cell
from autograder.notebooks.syntax import LONGEST_READ
from autograder.notebooks.wellformed import as_dict, as_list, as_text, well_formed_cell

MAX_CELLS = 2000
MAX_TEXT_MB = 2
MAX_LINES = 100_000
MAX_BRACKETS = 5_000_000  # each can cost a hundred bytes once parsed

_OTHER_FORMATS = {
    r"%PDF": "is a PDF",
    r"(?i:<!doctype html|<html|<head|<meta)": "is a web page (HTML)",
    r"\{\\rtf": "is a rich-text document",
    r"version https://git-lfs": "is a Git LFS pointer",
    r"(?ms:.*?^(?:import|from|def) \w)": "is a Python script",
}


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    kernel: str  # its name; like the language, empty if the file does not say
    language: str
    old_format: bool
    reencoded: bool
    garbled: bool  # some code was not valid in the file's encoding


def parse_notebook(content: bytes, nesting: int) -> Notebook:
    encoding = json.detect_encoding(content)
    text = content.decode(encoding, errors="replace")
    document = as_dict(_parse_json(text, nesting))
    old_format = "cells" not in document and "worksheets" in document
    if old_format:
        sheets = as_list(document["worksheets"])
        raw = [cell for sheet in sheets for cell in as_list(as_dict(sheet).get("cells"))]
    elif isinstance(document.get("cells"), list):
        raw = document["cells"]
    else:
        raise Unreadable("is JSON, but not a notebook")
    _limit_cells(len(raw))
    cells = [well_formed_cell(cell) for cell in raw]
    # A long Markdown cell is an embedded picture, and is never parsed.
    read = [c.source for c in cells if c.cell_type == "code" or len(c.source) <= LONGEST_READ]
    if sum(map(len, read)) > MAX_TEXT_MB * 1_000_000:
        raise Unreadable(f"holds more than {MAX_TEXT_MB} MB of code and text")
    if sum(cell.source.count("\n") for cell in cells) > MAX_LINES:
        raise Unreadable(f"holds more than {MAX_LINES:,} lines of code and text")
    code = "".join(cell.source for cell in cells if cell.cell_type == "code")
    kernel = as_dict(as_dict(document.get("metadata")).get("kernelspec"))
    name, language = as_text(kernel.get("name")), as_text(kernel.get("language"))
    garbled = "\ufffd" in code and "\ufffd".encode() not in content
    return Notebook(cells, name, language.lower(), old_format, encoding != "utf-8", garbled)


def _limit_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise Unreadable(f"has more than {MAX_CELLS} cells")


def _parse_json(text: str, nesting: int) -> Any:
    if len(text) > MAX_BRACKETS:
        _limit_cells(text.count('"cell_type"'))
        if text.count("[") + text.count("{") > MAX_BRACKETS:
            raise Unreadable(f"holds more than {MAX_BRACKETS:,} brackets")
    too_deep = Unreadable(f"is nested more than {nesting} levels deep (limits.nesting)")
    try:
        try:
            document = msgspec.json.decode(text)
        except ValueError:
            document = _parse_as_jupyter_does(text)
    except RecursionError:
        raise too_deep from None
    level = [document] if type(document) in (dict, list) else []
    for _ in range(nesting):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return document
    raise too_deep


def _parse_as_jupyter_does(text: str) -> Any:
    """Python's parser is slower, but allows NaN and lone surrogates, which notebooks do hold."""
    try:
        document = json.loads(text, strict=False, parse_constant=lambda _: None)
        return json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
    except ValueError as error:
        raise Unreadable(_diagnose(text.strip("\0 \t\r\n"), error)) from None


def _diagnose(text: str, error: ValueError) -> str:
    if not text:
        return "is empty"
    if text.startswith("<<<<<<<") or "\n<<<<<<<" in text:
        return "holds merge conflict markers (<<<<<<<)"
    if text.startswith("{") and not text.startswith("{\\"):
        if not isinstance(error, json.JSONDecodeError):
            return "is not valid JSON"
        if error.msg.startswith("Unterminated") or error.pos >= len(text) - len("false"):
            return "is cut off: its JSON ends too soon"
        return f"is not valid JSON at line {error.lineno}"
    found = (kind for start, kind in _OTHER_FORMATS.items() if re.match(start, text[:5000]))
    return f"{next(found, 'is some other kind of file')}, not a notebook"
