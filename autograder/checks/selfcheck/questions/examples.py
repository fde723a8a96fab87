"""The file of public examples, `examples.json`."""

import dataclasses
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..kinds import KINDS
from ..values.plain import Labelled, Other
from .calls import Case, Input, Outcome
from .expectations import CaseGroup, Expectations, KnownMistake
from .rules import RULES

EXAMPLES_FILE = "examples.json"
_RECORDS = (Case, CaseGroup, Input, KnownMistake, Labelled, Other, Outcome, Expectations)
_TYPES = {each.__name__: each for each in (*_RECORDS, *KINDS, *RULES)}


def write_examples(expectations_by_test: Iterable[Expectations]) -> str:
    """The public part of the expectations as JSON, one a line."""
    lines = [json.dumps(_to_json(expectations.public())) for expectations in expectations_by_test]
    return "[\n" + ",\n".join(lines) + "\n]\n"


def read_examples(text: str) -> dict[str, Expectations]:
    """The public examples that `write_examples` wrote, by the name of the answer."""
    return {
        expectations.name: expectations for expectations in json.loads(text, object_hook=_from_json)
    }


def _to_json(thing: Any) -> Any:
    if dataclasses.is_dataclass(thing):
        fields = [field for field in dataclasses.fields(thing) if not _is_default(thing, field)]
        written = {field.name: _to_json(getattr(thing, field.name)) for field in fields}
        return {"is": type(thing).__name__} | written
    if isinstance(thing, np.ndarray):
        return {"is": "array", "values": thing.tolist()}
    if isinstance(thing, list | tuple):
        return [_to_json(item) for item in thing]
    return thing


def _is_default(record: Any, field: dataclasses.Field[Any]) -> bool:
    value = getattr(record, field.name)
    return type(value) is type(field.default) and bool(value == field.default)


def _from_json(fields: dict[str, Any]) -> Any:
    name = fields.pop("is")
    return np.array(fields["values"], float) if name == "array" else _TYPES[name](**fields)
