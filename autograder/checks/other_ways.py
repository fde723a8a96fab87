"""Running the key as another right answer might work: with other draws, signs or order of ties."""

import contextlib
import copy
import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_Replacement = tuple[Any, str, Any]  # a module or class, one of its attributes, and what it becomes


@dataclass(frozen=True)
class OtherWay:
    """Functions of the libraries to replace, and a change to the objects that the key is given."""

    replacements: Callable[[], Sequence[_Replacement]]
    change: Callable[[Any], Any] = lambda given: given

    @contextlib.contextmanager
    def among(self, names: dict[str, Any]) -> Iterator[None]:
        """Work this way for a while. `names` are the key's globals, which may hold its imports."""
        from unittest import mock  # slow to import

        swapped = {name: self.change(thing) for name, thing in names.items()}
        with contextlib.ExitStack() as patches:
            for owner, attribute, replacement in self.replacements():
                original = getattr(owner, attribute)
                swapped |= {name: replacement for name in names if names[name] is original}
                patches.enter_context(mock.patch.object(owner, attribute, replacement))
            before = dict(names)
            names.update(swapped)
            try:
                yield
            finally:  # What the key has assigned meanwhile stays.
                names.update({n: before[n] for n in before if names.get(n) is swapped[n]})


@functools.cache
def other_draws(number: int) -> OtherWay:
    """Each seed starts another of NumPy's streams than it should, and each generator skips on."""

    def other(seed: Any) -> Any:
        return int(seed) ^ (0xFFFF * number) if isinstance(seed, int | np.integer) else seed

    def skipped_on(given: Any) -> Any:
        if isinstance(given, np.random.Generator | np.random.RandomState):
            given = copy.deepcopy(given)
            given.random(100_003 * number)
        return given

    def replacements() -> list[_Replacement]:
        class RandomState(np.random.RandomState):
            def __init__(self, seed: Any = None) -> None:
                super().__init__(other(seed))

        default_rng, set_seed = np.random.default_rng, np.random.seed
        return [
            (np.random, "default_rng", lambda seed=None: default_rng(other(seed))),
            (np.random, "seed", lambda seed=None: set_seed(other(seed))),
            (np.random, "RandomState", RandomState),
        ]

    return OtherWay(replacements, skipped_on)


def _negated_vectors() -> list[_Replacement]:
    def negating(decompose: Callable[..., Any]) -> Callable[..., Any]:
        def negated(*arguments: Any, **options: Any) -> Any:
            result = decompose(*arguments, **options)
            if isinstance(result, tuple):  # Otherwise only the values were asked for.
                values = 1 if decompose.__name__ == "svd" else 0
                for vectors in result[:values] + result[values + 1 :]:
                    vectors *= -1
            return result

        return negated

    modules = filter(None, map(sys.modules.get, ("numpy.linalg", "scipy.linalg")))
    return [
        (module, name, negating(getattr(module, name)))
        for module in modules
        for name in ("eig", "eigh", "svd")
    ]


class _StablySorted(np.ndarray):
    """An array whose method `argsort` is stable, as is that of any array worked out from it."""

    def argsort(self, axis: Any = -1, *_: Any, **__: Any) -> Any:
        return np.asarray(self).argsort(axis, kind="stable")


def _stably_sorted(given: Any) -> Any:
    return given.view(_StablySorted) if type(given) is np.ndarray else given


def _stable_sorts() -> list[_Replacement]:
    found: list[_Replacement] = [(np, "argsort", functools.partial(np.argsort, kind="stable"))]
    if pandas := sys.modules.get("pandas"):
        for table in (pandas.Series, pandas.DataFrame):
            method = functools.partialmethod(table.sort_values, kind="stable")
            found.append((table, "sort_values", method))
    return found


OTHER_SIGNS = OtherWay(_negated_vectors)
"""Eigenvectors and singular vectors point the other way."""

STABLE_SORTS = OtherWay(_stable_sorts, _stably_sorted)
"""NumPy's and pandas' sorts are stable unless they are given a `kind`."""
