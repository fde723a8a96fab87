"""The file of public examples, `examples.json`."""

import dataclasses
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from .calls import Input, Outcome
from .expectations import Case, CaseGroup, Expectations, KnownMistake
from .values import Other

EXAMPLES_FILE = "examples.json"
_KINDS = {
    kind.__name__: kind
    for kind in (Case, CaseGroup, Input, KnownMistake, Other, Outcome, Expectations)
}


def write_examples(expectations_by_test: Iterable[Expectations]) -> str:
    """The expectations as JSON, one a line, without their hidden cases."""
    public = [
        dataclasses.replace(
            expectations, cases=[case for case in expectations.cases if case.input.text]
        )
        for expectations in expectations_by_test
    ]
    return (
        "[\n" + ",\n".join(json.dumps(_to_json(expectations)) for expectations in public) + "\n]\n"
    )


def read_examples(text: str) -> dict[str, Expectations]:
    """The public examples that `write_examples` wrote, by the name of the answer."""
    return {
        expectations.name: expectations for expectations in json.loads(text, object_hook=_from_json)
    }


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
