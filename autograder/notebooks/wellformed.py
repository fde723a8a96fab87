"""One cell of nbformat 3 or 4, however malformed, as a cell that is safe to write.

Upgrading through nbformat would cost a second, and it stops at any fault.
"""

from typing import Any

from msgspec.structs import replace

from autograder.notebooks.cells import CHECKSUM_KEY, FILES_KEY, Cell, Output
from autograder.wording import encodable

_OLD_OUTPUT_TYPES = {"pyout": "execute_result", "pyerr": "error"}
_OLD_MIME_TYPES = {
    "text": "text/plain",
    "html": "text/html",
    "latex": "text/latex",
    "png": "image/png",
    "jpeg": "image/jpeg",
    "svg": "image/svg+xml",
}


def as_dict(value: Any) -> dict[str, Any]:
    """The value if it is a JSON object, and otherwise an empty one."""
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    """The value if it is a JSON array, and otherwise an empty one."""
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    """nbformat's string or list of lines, as one string fit for UTF-8. All else is empty."""
    if isinstance(value, str):
        text = value
    else:
        text = "".join([line for line in as_list(value) if isinstance(line, str)])
    return text if text.isascii() else encodable(text)


def well_formed_cell(raw: Any) -> Cell:
    """A cell of nbformat 4 from whatever a file holds in the place of one."""
    fields = as_dict(raw)
    metadata = as_dict(fields.get("metadata"))
    kind = fields.get("cell_type")
    source = _source(fields.get("source", fields.get("input")))
    cell_id = as_text(fields.get("id") or metadata.get("id"))  # Colab may keep it in the metadata
    if kind == "heading":
        source = f"# {source}"
    if kind in ("markdown", "raw", "heading"):
        attachments = {
            name: _text_forms(_bundle(bundle))
            for name, bundle in as_dict(fields.get("attachments")).items()
        }
        kind = "raw" if kind == "raw" else "markdown"
        return Cell(kind, source, cell_id, metadata, attachments=attachments)
    outputs = well_formed_outputs(fields.get("outputs"))
    count = _count(fields.get("execution_count", fields.get("prompt_number")))
    return Cell("code", source, cell_id, metadata, outputs, execution_count=count)


def well_formed_outputs(raw: Any) -> list[Output]:
    """Outputs of nbformat 4 from whatever a file holds or a process sent. The rest is dropped."""
    return [output for saved in as_list(raw) if (output := _output(saved))]


def without_extras(cell: Cell) -> Cell:
    """Keep only what grading uses, since an editor may add more: Colab, the user's name."""
    metadata: dict[str, Any] = {}
    if labels := as_dict(cell.metadata.get("nbgrader")):
        metadata["nbgrader"] = labels | {"grade_id": as_text(labels.get("grade_id"))}
    if tags := as_list(cell.metadata.get("tags")):
        metadata["tags"] = sorted({tag for tag in tags if _is_valid_tag(tag)})
    for key in (CHECKSUM_KEY, FILES_KEY):
        if checksum := as_text(cell.metadata.get(key)):
            metadata[key] = checksum
    outputs = []
    for output in cell.outputs:
        if "data" in output:
            outputs.append(output | {"data": _text_forms(output["data"]), "metadata": {}})
        else:
            outputs.append(output)
    return replace(cell, metadata=metadata, outputs=outputs)


def _is_valid_tag(tag: Any) -> bool:
    return isinstance(tag, str) and tag != "" and "," not in tag


def _source(value: Any) -> str:
    return as_text(value).replace("\r\n", "\n").replace("\r", "\n")


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else None


def _bundle(raw: Any) -> dict[str, Any]:
    """An output's forms by MIME type. Each is a single string, unless its type is JSON."""
    return {
        mime: form if mime.endswith("json") else as_text(form)
        for mime, form in as_dict(raw).items()
        if isinstance(mime, str)
    }


def _text_forms(bundle: dict[str, Any]) -> dict[str, str]:
    """JSON outputs are live widgets and editors' extras, and each comes with a plain form."""
    return {mime: form for mime, form in bundle.items() if not mime.endswith("json")}


def _output(raw: Any) -> Output | None:
    saved = as_dict(raw)
    kind = as_text(saved.get("output_type"))
    kind = _OLD_OUTPUT_TYPES.get(kind, kind)
    if kind == "stream":
        name = "stderr" if saved.get("name", saved.get("stream")) == "stderr" else "stdout"
        return {"output_type": kind, "name": name, "text": as_text(saved.get("text"))}
    if kind == "error":
        lines = [as_text(line) for line in as_list(saved.get("traceback"))]
        words = {field: as_text(saved.get(field)) for field in ("ename", "evalue")}
        return {"output_type": kind, **words, "traceback": lines}
    if kind not in ("display_data", "execute_result"):
        return None
    forms = as_dict(saved.get("data")) or {
        mime: saved[old] for old, mime in _OLD_MIME_TYPES.items() if old in saved
    }
    metadata = as_dict(saved.get("metadata"))
    output: Output = {"output_type": kind, "data": _bundle(forms), "metadata": metadata}
    if kind == "execute_result":
        output["execution_count"] = _count(saved.get("execution_count"))
    return output
