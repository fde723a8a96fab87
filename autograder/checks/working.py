"""Working the answer key through for one student: their numbers, right answers and working.

This runs in a process of the grader's, and in a practice notebook. So it imports nothing that a
student lacks.
"""

import contextlib
import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from autograder.checks.capturing import collect_checks
from autograder.checks.expansion import build_expectations
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.values.plain import is_pandas

MY_ID = "my_id"
PLACEHOLDER = re.compile(r"\{\{ ([A-Za-z_]\w*)(?::(\S+))? \}\}")
"""In a written model answer, `{{ n }}` or `{{ p_hat:.3f }}` stands for one of the key's values."""


@dataclass(frozen=True)
class KeyCell:
    """A cell of the key: plain Python, a test's hidden part, or a written model answer."""

    role: Literal["id", "given", "answer", "test", "text"]
    slot: int
    grade_id: str
    source: str
    varies: bool = False  # it depends on the student's id
    earlier: Sequence[str] = ()  # of a test: the earlier values from which its answer is made


@dataclass(frozen=True)
class KeyScript:
    """One notebook's key, as far as it must be worked for each student."""

    cells: Sequence[KeyCell]
    seed: int  # of hidden inputs
    given_code: Sequence[str] = ()

    @property
    def has_own_numbers(self) -> bool:
        return any(cell.role == "id" for cell in self.cells)

    @property
    def own_tests(self) -> list[str]:
        """The grade ids of the tests that depend on the student's id."""
        return [cell.grade_id for cell in self.cells if cell.role == "test" and cell.varies]


@dataclass(frozen=True)
class Working:
    """What the key gives for one id."""

    expectations: dict[str, Expectations] = field(default_factory=dict)  # by the test's grade id
    shown: dict[int, list[str]] = field(default_factory=dict)  # by slot, the Markdown displayed
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Chosen:
    """A student's options, where any number of them may be chosen."""

    options: tuple[Any, ...]


def work_through(script: KeyScript, my_id: str, theirs: Mapping[str, Any] | None = None) -> Working:
    """Run the key for this id, in the current folder.

    Given `theirs`, the key carries on from each of the student's own values after its test.
    """
    working = Working()
    displayed: list[str] = []
    with _recording(displayed) as display:
        names: dict[str, Any] = {"__name__": "answer_key", "display": display}
        for cell in script.cells:
            try:
                if cell.role == "id":
                    names[MY_ID] = my_id
                elif cell.role == "text":
                    displayed.append(_filled(cell.source, names))
                elif cell.role == "test":
                    expectations = _expand(script, cell, names, follows=theirs is not None)
                    working.expectations[cell.grade_id] = expectations
                    name = expectations.name
                    if theirs and name in theirs:
                        names[name] = _put_into(names.get(name), theirs[name])
                else:
                    exec(compile(cell.source, "<answer key>", "exec"), names)
            except Exception as error:  # the key is arbitrary Python
                where = cell.grade_id or f"cell {cell.slot + 1}"
                working.errors.append(f"{where} raises {type(error).__name__}: {error}")
            if displayed and cell.role != "test":
                working.shown[cell.slot] = list(displayed)
            displayed.clear()
    return working


def _put_into(keys: Any, theirs: Any) -> Any:
    """The key's kind of object, such as a Series with its index, holding the student's values."""
    if theirs is None:
        return keys
    if isinstance(theirs, Chosen):
        if isinstance(keys, Mapping):
            return {option: option in theirs.options for option in keys}
        return set(theirs.options) if isinstance(keys, set | frozenset) else list(theirs.options)
    if not isinstance(theirs, list):
        return theirs
    if isinstance(keys, Mapping):
        return dict(zip(keys, map(_put_into, keys.values(), theirs), strict=True))
    if not is_pandas(keys):
        return list(map(_put_into, keys, theirs))
    if keys.ndim == 1:
        return type(keys)(list(map(_put_into, keys, theirs)), index=keys.index, name=keys.name)
    table = keys.copy()
    for place, column in enumerate(theirs):
        table.isetitem(place, _put_into(keys.iloc[:, place], column))
    return table


def _expand(
    script: KeyScript, cell: KeyCell, names: dict[str, Any], *, follows: bool
) -> Expectations:
    visible = names if script.has_own_numbers else {}
    (check,) = collect_checks(cell.source, f"<{cell.grade_id}>", visible)
    if check.reference is None or (follows and cell.earlier):
        check = replace(check, reference=names[check.name])
    return replace(build_expectations(check, script.seed, script.given_code), sealed=True)


def _filled(text: str, names: Mapping[str, Any]) -> str:
    def value(placeholder: re.Match[str]) -> str:
        if placeholder[1] not in names:
            raise NameError(f"{placeholder[0]} is no variable of the key above it")
        return format(names[placeholder[1]], placeholder[2] or "")

    return PLACEHOLDER.sub(value, text)


@contextlib.contextmanager
def _recording(displayed: list[str]) -> Iterator[Any]:
    """Give a `display` that adds to the list, in place of IPython's. What is printed is dropped."""
    import IPython.display

    def display(*things: Any, **options: Any) -> None:
        displayed.extend(filter(None, map(_as_markdown, things)))

    original, IPython.display.display = IPython.display.display, display
    try:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            yield display
    finally:
        IPython.display.display = original


def _as_markdown(thing: Any) -> str:
    for method in ("_repr_markdown_", "_repr_latex_"):
        text = getattr(thing, method)() if hasattr(thing, method) else None
        if isinstance(text, str):
            return text
    return ""
