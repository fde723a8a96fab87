"""A practice notebook: the key comes with it, so a value is judged at once for any id."""

import functools
import importlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..diagnosis.verdict import assess
from ..questions.calls import try_answer
from ..seeding import plain_id
from .nearby_files import packed_text
from .reports import AnswerState, CheckResult

PRACTICE_FILE = "practice.json"
PRACTICE_PACKAGE = "selfcheck.authoring"
"""Where `solutions` packs the modules that run a key. No release has them."""


def is_practice() -> bool:
    """Whether this notebook came with its key."""
    return bool(packed_text(PRACTICE_FILE))


def judged_for_practice(report: CheckResult, namespace: Mapping[str, Any]) -> CheckResult:
    """In a practice notebook, the verdict on an answer of which only the form was checked."""
    if report.state is not AnswerState.UNJUDGED:
        return report
    for script, working in _workings(plain_id(namespace.get("my_id"))):
        for place, cell in enumerate(script.cells):
            expectations = working.expectations.get(cell.grade_id)
            if expectations is None or expectations.name != report.name:
                continue
            inputs = [case.input for case in expectations.cases]
            verdict = assess(expectations, try_answer(namespace, expectations.probe, inputs))
            steps = _working_before(script.cells[:place], working.shown)
            if verdict.fraction == 1:
                state, finding = AnswerState.RIGHT, "is right"
            else:
                state, finding = AnswerState.WRONG, "is not right yet"
            return replace(report, state=state, finding=finding, hints=verdict.hints, working=steps)
    return report


def written_model_answers(namespace: Mapping[str, Any]) -> str:
    """In a practice notebook, those that hold the student's numbers, in Markdown."""
    answers = []
    for script, working in _workings(plain_id(namespace.get("my_id"))):
        for cell in script.cells:
            if cell.role == "text":
                answers += working.shown.get(cell.slot, [])
    return "\n\n---\n\n".join(answers)


def _working_before(cells: list[Any], shown: Mapping[int, list[str]]) -> str:
    """What the key's last answer cell displays or, failing that, its code."""
    answer = next((cell for cell in reversed(cells) if cell.role == "answer"), None)
    if answer is None:
        return ""
    return "\n\n".join(shown.get(answer.slot, [])) or f"```python\n{answer.source}\n```"


@functools.lru_cache(maxsize=1)
def _workings(my_id: str) -> list[tuple[Any, Any]]:
    return list(_work(my_id)) if my_id and is_practice() else []


def _work(my_id: str) -> Iterator[tuple[Any, Any]]:
    from IPython.utils.capture import capture_output

    key = importlib.import_module(f"{PRACTICE_PACKAGE}.working")
    for cells in json.loads(packed_text(PRACTICE_FILE)):
        script = key.KeyScript([key.KeyCell(**fields) for fields in cells], seed=0)
        with capture_output():  # The student has seen the key's figures already.
            working = key.work_through(script, my_id)
        yield script, working
