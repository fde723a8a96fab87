"""Describing a process's state, to learn whether other code has left a trace in it."""

import contextlib
import functools
import hashlib
import os
import pickle
import random
import sys
import types
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from autograder.execution.confinement.scratch import Scratch
from autograder.execution.protocol.messages import State
from autograder.execution.student.listings import list_folder

_PRIVATE_FOLDER = "private"  # It is lent for hidden tests, and so is no trace of one.
_CACHED = type(functools.cache(len))
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


class _Describer(pickle.Pickler):
    """Pickles the notebook's own functions, classes and modules by their state, not their name."""

    def __init__(self, file: Any, namespace: Mapping[str, Any], folder: str) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._namespace, self._folder = namespace, folder
        self.names_read = set[str]()  # of the namespace, by the functions that it has met
        self._generators = {id(each) for each in generators_in(namespace).values()}

    def _is_own(self, module: str) -> bool:
        file = getattr(sys.modules.get(module), "__file__", "")
        return module == "__main__" or str(file).startswith(self._folder)

    def reducer_override(self, thing: Any) -> Any:
        state: object
        if id(thing) in self._generators:
            return str, ("a generator, whose state is described apart",)
        if isinstance(thing, types.ModuleType):
            state = _public(vars(thing)) if self._is_own(thing.__name__) else thing.__name__
        elif isinstance(thing, _CACHED) and self._is_own(thing.__module__):
            state = thing.cache_info().currsize, thing.__wrapped__
        elif isinstance(thing, types.FunctionType) and (
            self._is_own(thing.__module__) or not _is_importable(thing)
        ):
            names = set(_names_in(thing.__code__))
            if thing.__globals__ is self._namespace:
                self.names_read |= names
            read = sorted(names & thing.__globals__.keys())
            closure = [cell.cell_contents for cell in thing.__closure__ or ()]
            own = thing.__code__.co_code, thing.__defaults__, thing.__kwdefaults__, vars(thing)
            state = own, closure, [thing.__globals__[name] for name in read]
        elif isinstance(thing, type) and self._is_own(thing.__module__):
            state = _public(vars(thing)), thing.__bases__
        elif isinstance(thing, property | staticmethod | classmethod):
            state = thing.fget if isinstance(thing, property) else thing.__func__
        else:
            return NotImplemented
        return object, (), state  # As a state, it may refer back to the thing itself.


def reach(
    namespace: Mapping[str, Any], names: Sequence[str], others: object, folder: str
) -> tuple[bytes, set[str]]:
    """A digest of `others` and of all that these names lead to, and each name on the way there."""
    hasher = hashlib.sha256()
    describer = _Describer(types.SimpleNamespace(write=hasher.update), namespace, folder)
    try:
        describer.dump([{name: namespace[name] for name in names if name in namespace}, others])
    except Exception:  # What cannot be described may have changed.
        hasher.update(os.urandom(16))
    return hasher.digest(), describer.names_read.union(names)


def describe(namespace: Mapping[str, Any], names: Sequence[str], scratch: Scratch) -> State:
    """A digest of the named values, the files and the settings, and each generator's state."""
    others: list[object] = [np.geterr(), repr(warnings.filters), sys.getrecursionlimit(), sys.path]
    try:
        others += [os.getcwd(), dict(os.environ), list_folder(scratch, [_PRIVATE_FOLDER])]  # noqa: PTH109
    except OSError:
        others.append(os.urandom(16))
    digest, _ = reach(namespace, names, others, str(scratch.root))
    generators = generators_in(namespace).items()
    return State(digest, {name: pickle.dumps(state_of(each)) for name, each in generators})


def set_generators(namespace: Mapping[str, Any], states: Mapping[str, bytes]) -> None:
    """Put random generators where another copy of this process left them."""
    for name, generator in generators_in(namespace).items():
        if name in states:
            set_state(generator, pickle.loads(states[name]))


def generators_in(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The notebook's random generators, and the two that libraries keep."""
    named = {name: value for name, value in namespace.items() if type(value) in _GENERATORS}
    return named | {"numpy.random": np.random, "random.": random}


def state_of(generator: Any) -> Any:
    """All that decides a random generator's next draws."""
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    return generator.get_state() if hasattr(generator, "get_state") else generator.getstate()


def set_state(generator: Any, state: Any) -> None:
    """The reverse of `state_of`."""
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    elif hasattr(generator, "set_state"):
        generator.set_state(state)
    else:
        generator.setstate(state)


def _is_importable(function: types.FunctionType) -> bool:
    """Whether pickle can name it, as it can a library's."""
    found: Any = sys.modules.get(function.__module__)
    with contextlib.suppress(AttributeError):
        for part in function.__qualname__.split("."):
            found = getattr(found, part)
    return found is function


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def _public(members: Mapping[str, Any]) -> dict[str, Any]:
    """Without what Python itself keeps in a class or a module."""
    return {
        name: value
        for name, value in members.items()
        if isinstance(value, types.FunctionType) or not name.startswith(("__", "_abc_"))
    }
