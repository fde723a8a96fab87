"""Gathering one cell's outputs in the student's process, up to a limit."""

import base64
import functools
import io
import os
from collections.abc import Callable, Mapping
from typing import Any, BinaryIO

import msgspec

from autograder.wording import encodable

MAX_PRINTED = 100_000
MAX_OUTPUTS = 500


class Outputs:
    """A flood is cut short here, so that printing too much fails no test."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.raw: BinaryIO | None = None  # what child processes and C code write
        self.clear()

    def clear(self) -> None:
        """Forget what the cell has shown so far."""
        self._outputs: list[dict[str, Any]] = []
        self._shown: list[tuple[str, dict[str, Any]]] = []
        self._size = self._printed = 0
        self._cut = False
        self.clear_on_next = False

    def write(self, stream: str, text: str) -> None:
        """Record text that was printed to `stdout` or `stderr`."""
        if self.clear_on_next:
            self.clear()
        kept = text[: max(0, min(MAX_PRINTED, self.limit // 8) - self._printed)]
        self._cut |= len(kept) < len(text)
        self._printed += len(kept)
        if kept and self._outputs and self._outputs[-1].get("name") == stream:
            self._outputs[-1]["text"].append(kept)
        elif kept:
            self._append({"output_type": "stream", "name": stream, "text": [kept]}, 0)

    def add(self, output: dict[str, Any], display_id: str | None = None) -> None:
        """Record a result, a display or an error."""
        self.drain()
        if self.clear_on_next:
            self.clear()
        output = _jsonable(output)
        self._append(output, len(msgspec.msgpack.encode(output)))
        if display_id and not self._cut:
            self._shown.append((display_id, output))

    def update(self, display_id: str, bundle: dict[str, Any]) -> None:
        """Replace the content of the displays that have this id."""
        bundle = _jsonable(bundle)
        for shown_as, output in self._shown:
            growth = len(msgspec.msgpack.encode(bundle)) - len(msgspec.msgpack.encode(output))
            if shown_as == display_id and self._size + growth <= self.limit:
                output.update(bundle)
                self._size += growth

    def drain(self) -> None:
        """Record what child processes and C code have written since the last look."""
        if self.raw and os.fstat(self.raw.fileno()).st_size:
            self.raw.seek(0)
            self.write("stdout", self.raw.read(MAX_PRINTED + 1).decode(errors="replace"))
            self.raw.truncate(0)

    def take(self) -> list[dict[str, Any]]:
        """The cell's outputs in Jupyter's format, which are then forgotten here."""
        self.drain()
        outputs = [
            {**output, "text": encodable("".join(output["text"]))} if "text" in output else output
            for output in self._outputs
        ]
        if self._cut:
            text = "\n[The rest of this cell's output is past the limit, and was left out.]\n"
            outputs.append({"output_type": "stream", "name": "stdout", "text": text})
        self.clear()
        return outputs

    def _append(self, output: dict[str, Any], size: int) -> None:
        if self._size + size > self.limit or len(self._outputs) >= MAX_OUTPUTS:
            self._cut = True
        else:
            self._size += size
            self._outputs.append(output)


def _jsonable(thing: Any) -> Any:
    if isinstance(thing, Mapping):
        return {encodable(str(key)): _jsonable(value) for key, value in thing.items()}
    if isinstance(thing, list | tuple):
        return [_jsonable(item) for item in thing]
    if isinstance(thing, bytes):
        return base64.b64encode(thing).decode()
    if thing is None or type(thing) in (bool, float):
        return thing
    if type(thing) is int and abs(thing) < 2**63:
        return thing
    return encodable(str(thing))


class Stream(io.TextIOBase):
    """Stands in for `sys.stdout` or `sys.stderr`."""

    encoding = "utf-8"

    def __init__(self, write: Callable[[str], None], name: str, descriptor: int) -> None:
        self._write, self.name, self._descriptor = write, name, descriptor

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._write(text)
        return len(text)

    @functools.cached_property
    def buffer(self) -> BinaryIO:
        return open(self._descriptor, "wb", buffering=0, closefd=False)

    def fileno(self) -> int:
        return self._descriptor

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Later cells still print."""
