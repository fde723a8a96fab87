"""A notebook's cells as a web page or a slide shows them.

Pictures become files with alt text, sliders go, and links lead to the published copies. Every page
made from a notebook lies one folder below the top of the site.
"""

import base64
import html
import mimetypes
import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote

import msgspec

from autograder.fingerprint import digest
from autograder.notebooks.cells import Cell, Output
from autograder.notebooks.reading import Notebook
from autograder.publishing.notebooks import is_slider
from autograder.workspace.files import Files

PICTURES = "pictures"

_PICTURE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif")
_LINK = re.compile(r"""(!?)\[((?:[^][]|\[[^][]*\])*)\]\(([^\s()]+)(?: "[^"]*")?\)""")
_IMAGE_SOURCE = re.compile(r"""(<img\b[^<>]*?\bsrc=["'])([^"']+)""")


@dataclass(frozen=True)
class LinkTargets:
    """Where the links of a notebook in the kit lead on the site."""

    by_kit_path: Mapping[str, str]
    withheld: Collection[str]  # the names of later weeks


@dataclass(frozen=True)
class WebNotebook:
    title: str
    cells: list[Cell]  # each output is a stream, or holds just HTML, Markdown or plain text
    pictures: Files


def for_the_web(notebook: Notebook, folder: str, targets: LinkTargets) -> WebNotebook:
    """`folder` is where the notebook lies in the kit."""
    pictures: dict[str, bytes] = {}
    cells = [] if notebook.heading else [Cell("markdown", f"# {notebook.title}")]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            source = _relinked(cell, folder, targets, pictures)
            cells.append(msgspec.structs.replace(cell, source=source, attachments={}))
        elif cell.cell_type == "code" and cell.source.strip():
            stored = [] if is_slider(cell) else cell.outputs
            outputs = [shown for output in stored if (shown := _shown(output, pictures))]
            cells.append(msgspec.structs.replace(cell, outputs=outputs))
    return WebNotebook(notebook.title, cells, pictures)


def draws(cell: Cell) -> bool:
    """Whether a cell from `for_the_web` shows a picture."""
    return any(output.get("metadata", {}).get("picture") for output in cell.outputs)


def _shown(output: Output, pictures: dict[str, bytes]) -> Output | None:
    if output["output_type"] == "stream":
        # Warnings name the paths of the machine that ran the notebook.
        return output if output["name"] == "stdout" else None
    if output["output_type"] == "error":
        return _display("text/plain", f"{output['ename']}: {output['evalue']}")
    data, metadata = output["data"], output.get("metadata", {})
    if "text/html" in data:
        return _display("text/html", data["text/html"])
    if text := data.get("text/markdown") or data.get("text/latex"):
        return _display("text/markdown", text)
    for kind in filter(data.__contains__, _PICTURE_TYPES):
        settings = metadata.get(kind, {})
        alt = html.escape(settings.get("alt") or metadata.get("alt") or "A figure")
        width = settings.get("width")
        size = f' width="{width}" style="--width: {width}"' if isinstance(width, int) else ""
        image = f'<img class="plot" src="{_store(kind, data[kind], pictures)}" alt="{alt}"{size}>'
        return _display("text/html", image) | {"metadata": {"picture": True}}
    return _display("text/plain", data["text/plain"]) if "text/plain" in data else None


def _display(kind: str, text: str) -> Output:
    return {"output_type": "display_data", "data": {kind: text}, "metadata": {}}


def _store(kind: str, encoded: str, pictures: dict[str, bytes]) -> str:
    content = encoded.encode() if encoded.lstrip().startswith("<") else base64.b64decode(encoded)
    name = f"{PICTURES}/{digest(content)}{mimetypes.guess_extension(kind) or ''}"
    pictures[name] = content
    return f"../{name}"


def _relinked(cell: Cell, folder: str, targets: LinkTargets, pictures: dict[str, bytes]) -> str:
    """A link to anything unknown is left for Sphinx, which refuses it if it is broken."""

    def address(target: str) -> str | None:
        path, mark, heading = unquote(target).partition("#")
        if bundle := cell.attachments.get(path.removeprefix("attachment:")):
            kind, encoded = next(iter(bundle.items()))
            return _store(kind, encoded, pictures)
        # JupyterLab keeps a heading's capitals and punctuation in its anchor. Sphinx does not.
        anchor = mark + re.sub(r"[^a-z0-9]+", "-", heading.lower()).lstrip("-0123456789").strip("-")
        page = targets.by_kit_path.get(posixpath.normpath(f"{folder}/{path}"))
        if page:
            return f"../{quote(page)}{anchor}"
        return None if path else anchor

    def link(found: re.Match[str]) -> str:
        is_image, text, target = found.groups()
        if url := address(target):
            image = f'<img src="{url}" alt="{html.escape(text)}">'
            return image if is_image else f'<a href="{url}">{text}</a>'
        notebook = posixpath.basename(unquote(target).partition("#")[0])
        is_later = notebook.endswith(".ipynb") and notebook[: -len(".ipynb")] in targets.withheld
        return text if is_later else found[0]

    source = _IMAGE_SOURCE.sub(
        lambda found: found[1] + (address(found[2]) or found[2]), cell.source
    )
    return _LINK.sub(link, source)
