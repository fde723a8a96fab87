"""The arguments of one call."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from .plain import Value, plain


class Call(tuple[Any, ...]):
    """One input with keyword arguments, written as the call is: `Call(x, rate=0.1)`."""

    keywords: dict[str, Any]

    def __new__(cls, /, *arguments: Any, **keywords: Any) -> "Call":
        made = super().__new__(cls, arguments)
        made.keywords = keywords
        return made

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def all(self) -> list[Any]:
        """The arguments, and then the keywords' values."""
        return [*self, *self.keywords.values()]

    def changed(self, change: Callable[[Any], Any]) -> "Call":
        """With `change` made to each of them."""
        keywords = {name: change(value) for name, value in self.keywords.items()}
        return Call(*map(change, self), **keywords)


def call(function: Callable[..., Any], arguments: Call, *first: Any) -> Any:
    """Call a function on `first`, and then on an input's arguments and keywords."""
    return function(*first, *arguments, **arguments.keywords)


def result_or_none(function: Callable[..., Any], arguments: Call, *first: Any) -> Value:
    """`call`, for an instructor's function on what it was not written for. None if it raises."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return plain(call(function, arguments, *first))
    except Exception:
        return None
