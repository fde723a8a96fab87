"""The file of public examples, `examples.json`."""

import dataclasses
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from .calls import Input, Outcome
from .expectations import Case, Group, KnownMistake, Rubric
from .values import Other

EXAMPLES_FILE = "examples.json"
_KINDS = {
    kind.__name__: kind for kind in (Case, Group, Input, KnownMistake, Other, Outcome, Rubric)
}


def write_examples(rubrics: Iterable[Rubric]) -> str:
    """The rubrics as JSON, one a line, without their hidden cases."""
    public = [
        dataclasses.replace(rubric, cases=[case for case in rubric.cases if case.input.text])
        for rubric in rubrics
    ]
    return "[\n" + ",\n".join(json.dumps(_to_json(rubric)) for rubric in public) + "\n]\n"


def read_examples(text: str) -> dict[str, Rubric]:
    return {rubric.name: rubric for rubric in json.loads(text, object_hook=_from_json)}


def _to_json(thing: Any) -> Any:
    if dataclasses.is_dataclass(thing):
        fields = [field.name for field in dataclasses.fields(thing) if field.name != "pickled"]
        return {"is": type(thing).__name__} | {f: _to_json(getattr(thing, f)) for f in fields}
    if isinstance(thing, np.ndarray):
        return {"is": "array", "values": _to_json(thing.tolist())}
    if isinstance(thing, list):
        return [_to_json(item) for item in thing]
    return thing


def _from_json(fields: dict[str, Any]) -> Any:
    kind = fields.pop("is")
    return np.array(fields["values"], float) if kind == "array" else _KINDS[kind](**fields)
