"""Slips that no result shows, and that are found by mending the function and running it again.

The grader believes a mending only if the mended function is right on the hidden inputs too.
"""

import builtins
import dis
import itertools
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..values.arguments import Call
from ..values.plain import is_pandas

BROADCAST = "broadcast"
GLOBAL = "global"  # followed by a space and what was replaced, such as "data -> x"
_MOST_TRIED = 16
_ARITHMETIC = (np.add, np.subtract, np.multiply, np.true_divide)

Function = Callable[..., Any]


def mended_versions(answer: Any, arguments: Call) -> Iterator[tuple[str, Function]]:
    """Versions of a function with one slip mended, each with the name of the mending."""
    if not isinstance(answer, types.FunctionType):
        return
    if any(type(argument) is np.ndarray for argument in arguments):
        yield BROADCAST, lambda *given, **named: answer(*map(_watched, given), **named)
    parameters = answer.__code__.co_varnames[: min(answer.__code__.co_argcount, len(arguments))]
    choices = _stand_ins(answer, parameters, arguments)
    # One name is replaced at a time, and then all at once.
    tried = [{name: each} for name, options in choices.items() for each in options]
    if len(choices) > 1:
        for each in itertools.islice(itertools.product(*choices.values()), _MOST_TRIED):
            tried.append(dict(zip(choices, each, strict=True)))
    for chosen in tried[:_MOST_TRIED]:
        replaced = ", ".join(f"{name} -> {text}" for name, text in chosen.items())
        yield f"{GLOBAL} {replaced}", _with_globals(answer, parameters, chosen)


class _Watched(np.ndarray[Any, Any]):
    """An array for which a column of n numbers, met by a flat n, counts as flat too."""

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        bare = [_bare(each) for each in inputs]
        if "out" in options:
            options["out"] = tuple(map(_bare, options["out"]))
        elif ufunc in _ARITHMETIC and method == "__call__":
            flat, column = sorted(map(np.shape, bare), key=len)
            if len(flat) == 1 and column == (*flat, 1):
                bare = [np.ravel(each) for each in bare]
        return _watched(getattr(ufunc, method)(*bare, **options))

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return _watched(super().__array_function__(func, types, args, kwargs))


def _watched(thing: Any) -> Any:
    return thing.view(_Watched) if type(thing) is np.ndarray else thing


def _bare(thing: Any) -> Any:
    return np.asarray(thing) if isinstance(thing, _Watched) else thing


def _stand_ins(
    function: types.FunctionType, parameters: Sequence[str], arguments: Call
) -> dict[str, list[str]]:
    """For each outside variable that a function reads, what its author may have meant.

    Only like replaces like: a tolerance that became 0 could keep a loop from ending.
    """
    read, used = globals_read(function.__code__), _locals_read(function.__code__)
    given = dict(zip(parameters, arguments, strict=False))
    arrays = [name for name, argument in given.items() if _is_array(argument)]
    lengths = [f"len({name})" for name in arrays]
    unused = [name for name in parameters if name not in used]
    choices = {}
    for name in read:
        value = function.__globals__.get(name)
        if name not in function.__globals__:
            options = [] if hasattr(builtins, name) else [*unused, *lengths, *parameters]
        elif _is_array(value):
            options = arrays
        elif isinstance(value, int | np.integer) or getattr(value, "is_Symbol", False):
            options = [*unused, *lengths]
        else:
            options = unused if isinstance(value, float | np.floating) else []
        if options:
            choices[name] = list(dict.fromkeys(options))
    return choices


def _is_array(thing: Any) -> bool:
    if isinstance(thing, np.ndarray):
        return thing.ndim > 0
    return isinstance(thing, list | tuple) or is_pandas(thing)


def globals_read(code: types.CodeType) -> list[str]:
    """The global names that a function's code reads, with the functions inside it."""
    names = [each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"]
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            names += globals_read(constant)
    return list(dict.fromkeys(names))


def _locals_read(code: types.CodeType) -> set[str]:
    names = set(code.co_cellvars)
    for each in dis.get_instructions(code):
        if "LOAD_FAST" in each.opname:
            names.update(each.argval if isinstance(each.argval, tuple) else [each.argval])
    return names


def _with_globals(
    function: types.FunctionType, parameters: Sequence[str], chosen: dict[str, str]
) -> Function:
    def mended(*arguments: Any, **keywords: Any) -> Any:
        given = dict(zip(parameters, arguments, strict=False))
        meant = given | {f"len({n})": len(value) for n, value in given.items() if _is_array(value)}
        names = function.__globals__ | {name: meant[text] for name, text in chosen.items()}
        copy = types.FunctionType(
            function.__code__, names, None, function.__defaults__, function.__closure__
        )
        copy.__kwdefaults__ = function.__kwdefaults__
        return copy(*arguments, **keywords)

    return mended
