"""The arguments of one call."""

from collections.abc import Callable, Sequence
from typing import Any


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


def call(function: Callable[..., Any], arguments: Sequence[Any], *first: Any) -> Any:
    """Call a function on `first`, and then on an input's arguments and keywords."""
    return function(*first, *arguments, **getattr(arguments, "keywords", {}))
