"""Notebook cells and their outputs as HTML."""

import base64
import mimetypes
import re
from collections.abc import Callable
from html import escape

import msgspec
from markupsafe import Markup

from autograder.notebooks.cells import Cell, Output
from autograder.notebooks.markup import Pictures, code_html, markdown_html
from autograder.notebooks.maths import Typesetter
from autograder.notebooks.sanitise import PICTURES, SVG, defuse_cell, defuse_outputs

MAX_TEXT_CHARACTERS = 20_000  # shown of one printed output

ReadFile = Callable[[str], bytes | None]

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f]")


def source_html(
    cell: Cell,
    typesetter: Typesetter,
    read_file: ReadFile = lambda name: None,
    *,
    trusted: bool = False,
) -> Markup:
    """A cell without its outputs. `read_file` supplies the pictures that its Markdown names."""
    if cell.cell_type == "code":
        return code_html(cell.source)
    if cell.cell_type != "markdown":
        return Markup("<pre>{}</pre>").format(cell.source)
    return markdown_html(cell.source, typesetter, _pictures(cell, read_file), trusted=trusted)


def _pictures(cell: Cell, read_file: ReadFile) -> Pictures:
    attachments = {}
    if cell.attachments:
        attachments = defuse_cell(msgspec.structs.replace(cell, source="")).attachments
    shown: set[str] = set()

    def find(address: str) -> str | None:
        if address in shown:  # or a short text could repeat a large picture without end
            return None
        shown.add(address)
        for kind, encoded in attachments.get(address.removeprefix("attachment:"), {}).items():
            return f"data:{kind};base64,{encoded}"
        guessed = mimetypes.guess_type(address)[0]
        if guessed in (*PICTURES, SVG) and (content := read_file(address.removeprefix("./"))):
            return f"data:{guessed};base64,{base64.b64encode(content).decode()}"
        return None

    return find


def outputs_html(outputs: list[Output], typesetter: Typesetter) -> Markup:
    """A cell's outputs, each in its richest form that is safe to show."""
    return Markup("".join(_output_html(output, typesetter) for output in defuse_outputs(outputs)))


def _output_html(output: Output, typesetter: Typesetter) -> str:
    if output["output_type"] == "stream":
        return _printed(output["text"], output["name"])
    if output["output_type"] == "error":
        summary = f"{output['ename']}: {output['evalue']}"
        return _printed("\n".join(output["traceback"]) or summary, "error")
    data = output["data"]
    if "text/html" in data:
        return f'<div class="rich">{data["text/html"]}</div>'
    if text := data.get("text/markdown") or data.get("text/latex"):
        return f'<div class="rich">{markdown_html(text, typesetter)}</div>'
    for kind in PICTURES:
        if kind in data:
            alt = escape(output["metadata"].get(kind, {}).get("alt", "A figure drawn by this cell"))
            return f'<img class="figure" src="data:{kind};base64,{data[kind]}" alt="{alt}">'
    return _printed(data["text/plain"], "stdout")


def _printed(text: str, kind: str) -> str:
    shown = _TERMINAL_CODE.sub("", text[:MAX_TEXT_CHARACTERS]).rstrip()
    if len(text) > MAX_TEXT_CHARACTERS:
        shown += f"\n[{len(text) - MAX_TEXT_CHARACTERS:,} more characters are left out.]"
    if not shown:
        return ""
    return f'<pre tabindex="0" class="printed {kind}">{escape(shown, quote=False)}</pre>'
