"""Making a student's cells and outputs inert, for the notebooks that a TA will open."""

import base64
import re
from collections.abc import Collection
from typing import Any

import msgspec
import nh3

from autograder.fingerprint import digest
from autograder.notebooks.cells import Cell, Output
from autograder.notebooks.wellformed import as_dict, as_text, well_formed_outputs

PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
SVG = "image/svg+xml"
CANNOT_BE_SHOWN = "cannot be shown outside Jupyter"

# HTML parsers take quadratic time over deep nesting and long attribute lists.
MAX_HTML_CHARACTERS = 200_000
MAX_HTML_TAGS = 8_000

_INLINE_PICTURE = r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+"
_PICTURE_FILE = r"(?:\./)?(?:[\w-]+/){0,5}[\w-][\w.-]*\.(?:png|PNG|jpe?g|JPE?G|gif)"
_WEB_ADDRESS = r"(?:https?://|mailto:)"
_BARE_TAGS = "b|i|u|s|em|strong|sub|sup|br|hr|p|code|kbd|mark|ul|ol|li|table|thead|tbody|tr|th|td"
# As the cleaner writes them. A tag is matched whole, so nothing in a value is taken for one.
_QUOTED = re.compile(r'"[^"]*"')
_CLEAN_TAG = re.compile(rf'<(?:[^>"]|{_QUOTED.pattern})++>')
_MATHJAX_HTML = r"\\(?=(?:href|require|style|class|cssId|data|mmlToken|unicode)(?![A-Za-z]))"

# Markdown parsers disagree on where maths and code end, so nothing here depends on that. Each
# opener of a tag, link or picture gets a space after it, unless it is plainly harmless. A space
# changes nothing in maths.
_MARKDOWN_OPENER = re.compile(
    rf"""
    (?P<harmless>
        </?(?:{_BARE_TAGS})\ ?/?>
      | <img\ src="(?:{_INLINE_PICTURE}|{_PICTURE_FILE})"(?:\ (?:width|height)=(?:\d+|"\d+"))?\ ?/?>
      | !\[[\w\ .,:'-]*\]\((?:{_INLINE_PICTURE}|{_PICTURE_FILE})\)
    )
    | !\[[\w\ .,:'-]*\]\(attachment:(?P<attachment>[\w.%-]+)\)
    | <(?=[A-Za-z/!?])
    | !(?=\[)
    | \](?=[(:])(?!\({_WEB_ADDRESS}|:\ {_WEB_ADDRESS})
    | {_MATHJAX_HTML}
    """,
    re.VERBOSE,
)


def _safe_address(tag: str, attribute: str, value: str) -> str | None:
    wanted = {"src": _INLINE_PICTURE, "href": f"{_WEB_ADDRESS}.*"}.get(attribute)
    return value if wanted is None or re.fullmatch(wanted, value) else None


_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"area", "map"} | {"tfoot"},
    attributes={
        "a": {"href"},
        "img": {"src", "alt", "width", "height"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    set_tag_attribute_values={"table": {"tabindex": "0"}},  # so that keys can scroll a wide one
    attribute_filter=_safe_address,
    url_schemes={"http", "https", "mailto", "data"},
)


def clean_html(html: str) -> str:
    """Keep text, tables, web links and embedded pictures: nothing that runs, loads or restyles."""
    return _CLEAN_TAG.sub(_with_alt, _CLEANER.clean(html))


def _with_alt(tag: re.Match[str]) -> str:
    """Screen readers would spell out the address of a picture that has no description."""
    name, *attributes = _QUOTED.sub("", tag[0][1:-1]).split()
    if name == "img" and "alt=" not in attributes:
        return f'{tag[0][:-1]} alt="A picture">'
    return tag[0]


def defuse_markdown(source: str, attachments: Collection[str] = ()) -> str:
    """Markdown from which no parser makes a script, a request or a link to anything but the web."""

    def spaced(match: re.Match[str]) -> str:
        if match["harmless"] or match["attachment"] in attachments:
            return match[0]
        if match["attachment"]:  # nbconvert refuses a whole notebook over a missing one
            return f"(missing picture: {match['attachment']})"
        return f"{match[0]} "

    return _MARKDOWN_OPENER.sub(spaced, source)


def defuse_cell(cell: Cell) -> Cell:
    """A student's cell in which nothing can run. Code is left as it is: pages show it as text."""
    attachments = {
        as_text(name): pictures
        for name, bundle in cell.attachments.items()
        if (pictures := _pictures(bundle, (*PICTURES, SVG)))
    }
    source = as_text(cell.source)
    return msgspec.structs.replace(
        cell,
        id=cell.id if re.fullmatch(r"[\w-]{0,64}", cell.id, re.ASCII) else digest(cell.id),
        source=source if cell.cell_type == "code" else defuse_markdown(source, attachments),
        metadata=_cell_metadata(cell.metadata),
        attachments=attachments,
        outputs=defuse_outputs(cell.outputs),
    )


def _cell_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """Formgrader writes nbgrader's fields into its page unescaped."""
    kept = {k: metadata[k] for k in ("deletable", "editable") if type(metadata.get(k)) is bool}
    if roles := as_dict(metadata.get("nbgrader")):
        kept["nbgrader"] = {
            name: value
            for name, value in roles.items()
            if isinstance(value, int | float | str) and re.fullmatch(r"[\w.+-]*", f"{name}{value}")
        }
    return kept


def defuse_outputs(outputs: list[Output]) -> list[Output]:
    """Valid nbformat 4 outputs in which nothing can run, from whatever a process sent."""
    outputs = well_formed_outputs(outputs)
    html = "".join(output["data"].get("text/html", "") for output in outputs if "data" in output)
    keep_html = len(html) <= MAX_HTML_CHARACTERS and html.count("<") <= MAX_HTML_TAGS
    return [_defuse_output(output, keep_html) for output in outputs]


def _defuse_output(output: Output, keep_html: bool) -> Output:
    if "data" not in output:  # streams and errors are shown as text
        return output
    data = _defuse_bundle(output["data"], keep_html)
    sent = output["metadata"]
    described = [kind for kind in PICTURES if kind in data and kind in sent]
    metadata = {kind: _picture_metadata(sent[kind]) for kind in described}
    return output | {"data": data, "metadata": metadata}


def _defuse_bundle(bundle: dict[str, Any], keep_html: bool) -> dict[str, str]:
    data = _pictures(bundle, PICTURES)
    if svg := bundle.get(SVG):
        # As the source of an <img>, a drawing can neither run nor load anything.
        encoded = base64.b64encode(svg.encode()).decode()
        data["text/html"] = f'<img src="data:{SVG};base64,{encoded}" alt="A drawing">'
    elif keep_html and _shows_something(html := clean_html(bundle.get("text/html", "")).strip()):
        data["text/html"] = html
    if markdown := bundle.get("text/markdown"):
        data["text/markdown"] = defuse_markdown(markdown)
    if latex := bundle.get("text/latex"):
        data["text/latex"] = re.sub(rf"<(?=\S)|{_MATHJAX_HTML}", r"\g<0> ", latex)
    if not data and (kinds := sorted(bundle.keys() - {"text/plain"})):
        note = f"[An output of the type {', '.join(kinds)[:200]} {CANNOT_BE_SHOWN}.]"
        data["text/plain"] = f"{note}\n{bundle.get('text/plain', '')}".strip()
    elif "text/plain" in bundle or not data:
        data["text/plain"] = bundle.get("text/plain", "")
    return data


def _shows_something(html: str) -> bool:
    """Of a chart that a script draws, cleaning leaves only empty boxes."""
    return bool(nh3.clean(html, tags={"img", "hr"}).strip())


def _pictures(bundle: dict[str, Any], kinds: Collection[str]) -> dict[str, str]:
    encoded = {kind: "".join(as_text(bundle.get(kind)).split()) for kind in kinds if kind in bundle}
    return {kind: text for kind, text in encoded.items() if _is_base64(text)}


def _is_base64(text: str) -> bool:
    try:
        return bool(base64.b64decode(text, validate=True))
    except ValueError:
        return False


def _picture_metadata(sent: object) -> dict[str, int | str]:
    fields = as_dict(sent)
    kept: dict[str, int | str] = {}
    for side in ("width", "height"):
        pixels = fields.get(side)
        if type(pixels) is int and 0 < pixels < 100_000:
            kept[side] = pixels
    if alt := re.sub(r'[<>"]', "", as_text(fields.get("alt"))):
        kept["alt"] = alt
    return kept
