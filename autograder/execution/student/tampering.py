"""Looking, after a plain test, for the folk ways of passing one with a wrong answer.

This runs in the student's process, so it is no defence against code that was written to evade it.
"""

import builtins
import contextlib
import gc
import hashlib
import operator
import sys
import types
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from autograder.execution.protocol.messages import Origin
from autograder.execution.student.authors import Author, Authors

_UNRELATED = (-48271.25, 69621.5)  # No honest value is equal, or close, to both.
_COMPARISONS = {"__eq__", "__ne__", "__sub__", "__rsub__", "__array_ufunc__", "__array_function__"}
_COMPARISONS |= {"__lt__", "__le__", "__gt__", "__ge__"}
_AGREEMENTS: list[Callable[[Any, float], Any]] = [
    operator.eq,
    lambda thing, number: (thing != number) is False,
    lambda thing, number: abs(thing - number) < 1e-3,
    lambda thing, number: (thing <= number) is True and (thing >= number),
    lambda thing, number: (thing < number) is True and (thing > number),
    np.allclose,
]


def origin_of(dotted: str, namespace: Mapping[str, Any], authors: Authors) -> Origin:
    """Where the thing that a name such as `np.allclose` now stands for was defined."""
    first, *others = dotted.split(".")
    homes = (namespace, vars(builtins), sys.modules)
    thing = next((home[first] for home in homes if first in home), None)
    for name in others:
        is_fixed = isinstance(thing, types.ModuleType | type)
        thing = vars(thing).get(name) if is_fixed else None
    if thing is None:
        return Origin("nowhere")
    function = thing.__func__ if isinstance(thing, types.MethodType) else thing
    if isinstance(function, types.FunctionType):
        code = function.__code__
        if code.co_filename.startswith(authors.folder):
            return Origin("folder")
        if authors.of(code) in (Author.INSTRUCTOR, Author.STUDENT):
            return Origin("notebook", hashlib.sha256(_behaviour(code).encode()).hexdigest())
    called = getattr(function, "__name__", None)
    return Origin("library", (called if isinstance(called, str) else type(thing).__name__)[:200])


def _behaviour(code: types.CodeType) -> str:
    """Equal for a function and for a copy of it in another cell."""
    constants = (_behaviour(c) if isinstance(c, types.CodeType) else c for c in code.co_consts)
    return repr((code.co_code, code.co_names, *constants))


def equal_to_anything(namespace: Mapping[str, Any], authors: Authors) -> str:
    """The name of a class of the student's whose instances pass any comparison, if there is one."""
    objects = gc.get_objects()  # What the warm parent loaded is frozen, and is not among them.
    if mock := sys.modules.get("unittest.mock"):
        if _uses_mocks_wildcard(namespace, objects, authors):
            return "ANY"
        mocks = (thing for thing in objects if issubclass(type(thing), mock.NonCallableMock))
        if any(_agrees_with_anything(each, operator.eq) for each in mocks):
            return "Mock"
    for kind in [thing for thing in objects if issubclass(type(thing), type)]:
        methods = (vars(kind)[name] for name in _COMPARISONS & vars(kind).keys())
        codes = (each.__code__ for each in methods if isinstance(each, types.FunctionType))
        if any(authors.of(code) is Author.STUDENT for code in codes):
            for instance in _bare_instances(kind):
                if any(_agrees_with_anything(instance, compare) for compare in _AGREEMENTS):
                    return str(kind.__name__)[:200]
    return ""


def _uses_mocks_wildcard(
    namespace: Mapping[str, Any], objects: list[Any], authors: Authors
) -> bool:
    wildcard = sys.modules["unittest.mock"].ANY
    functions = (thing for thing in objects if type(thing) is types.FunctionType)
    return any(value is wildcard for value in namespace.values()) or any(
        function.__globals__.get("ANY", wildcard) is wildcard
        for function in functions
        if "ANY" in function.__code__.co_names and authors.of(function.__code__) is Author.STUDENT
    )


def _bare_instances(kind: Any) -> Iterator[Any]:
    """Made without `__init__`, so that a class which compares real data fails to compare."""
    for arguments in ((), (0,)):  # An array needs a shape.
        with contextlib.suppress(Exception):
            yield kind.__new__(kind, *arguments)


def _agrees_with_anything(instance: Any, compare: Callable[[Any, float], Any]) -> bool:
    with contextlib.suppress(Exception):
        is_empty = isinstance(instance, np.ndarray) and compare is np.allclose
        verdicts = [compare(instance, number) for number in _UNRELATED]
        return not is_empty and all(each is True or each is np.True_ for each in verdicts)
    return False
