"""One cell of nbformat 3 or 4, however malformed, as a cell that is safe to write.

Only known fields are kept, so that an editor's metadata (Colab stores the user's name and photo)
goes no further. Upgrading through nbformat would cost a second, and it stops at any fault.
"""

from typing import Any

from autograder.notebooks.cells import Cell, Output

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
    return value if type(value) is dict else {}


def as_list(value: Any) -> list[Any]:
    return value if type(value) is list else []


def as_text(value: Any) -> str:
    if type(value) is str:
        return value
    try:
        return "".join(as_list(value))
    except TypeError:
        return "".join(line for line in value if type(line) is str)


def well_formed_cell(raw: Any) -> Cell:
    fields = as_dict(raw)
    metadata = as_dict(fields.get("metadata"))
    kind = fields.get("cell_type")
    source = _source(fields.get("source", fields.get("input")))
    cell_id = as_text(fields.get("id") or metadata.get("id"))  # Colab may keep it in the metadata
    if kind == "heading":
        source = f"# {source}"
    if kind in ("markdown", "raw", "heading"):
        attachments = {
            name: {mime: as_text(data) for mime, data in as_dict(bundle).items() if _is_text(mime)}
            for name, bundle in as_dict(fields.get("attachments")).items()
        }
        kind = "raw" if kind == "raw" else "markdown"
        return Cell(kind, source, cell_id, _metadata(metadata), attachments=attachments)
    outputs = [kept for saved in as_list(fields.get("outputs")) if (kept := _output(saved))]
    count = _count(fields.get("execution_count", fields.get("prompt_number")))
    return Cell("code", source, cell_id, _metadata(metadata), outputs, execution_count=count)


def _source(value: Any) -> str:
    return as_text(value).replace("\r\n", "\n").replace("\r", "\n")


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else None


def _metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = {}
    if labels := as_dict(metadata.get("nbgrader")):
        kept["nbgrader"] = labels | {"grade_id": as_text(labels.get("grade_id"))}
    if tags := as_list(metadata.get("tags")):
        kept["tags"] = sorted({t for t in tags if type(t) is str and t and "," not in t})
    return kept


def _is_text(mime: str) -> bool:
    """JSON outputs are live widgets and editors' extras, and each comes with a plain form."""
    return not mime.endswith("json")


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
    bundle = as_dict(saved.get("data")) or {
        mime: saved[old] for old, mime in _OLD_MIME_TYPES.items() if old in saved
    }
    data = {mime: as_text(content) for mime, content in bundle.items() if _is_text(mime)}
    output: Output = {"output_type": kind, "data": data, "metadata": {}}
    if kind == "execute_result":
        output["execution_count"] = _count(saved.get("execution_count"))
    return output
