"""A class or an object, such as an estimator, which is judged by using it."""

import ast
import contextlib
import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..values.arguments import Call, call
from ..values.plain import Value, plain
from .function import Kind, function_from, source_of

_ON_NONE = "'NoneType' object has no attribute '{}'"


@dataclass(frozen=True)
class Usage(Kind):
    """`use(answer, *arguments)` makes a few calls, and returns what is to be compared.

    Write `use` with `def`, and import inside it anything but `np`. Students see it.
    """

    use: Callable[..., Any] | str

    def __post_init__(self) -> None:
        object.__setattr__(self, "use", source_of(self.use))

    def read(self, answer: Any, arguments: Call) -> Value:
        # An object must not remember the last input. Copying leaves a class as it is.
        with contextlib.suppress(Exception):  # It is no fault of an answer that it has no copy.
            answer = copy.deepcopy(answer)
        return plain(call(function_from(source_of(self.use)), arguments, answer))

    def explain_error(self, error: str, message: str) -> str:
        """The two usual faults of a class. Only names from `use` are quoted."""
        for node in ast.walk(ast.parse(source_of(self.use))):
            if error != "AttributeError" or not isinstance(node, ast.Attribute):
                continue
            match node.value:
                case ast.Call(ast.Attribute(_, earlier)) if message == _ON_NONE.format(node.attr):
                    return f"`{earlier}` returns `None`. Should it end with `return self`?"
            if message.endswith(f"has no attribute '{node.attr}'") and "NoneType" not in message:
                return f"It has no `{node.attr}`."
        return ""

    def example(self, name: str, arguments: str) -> str:
        source = source_of(self.use)
        passed = f"{name}, {arguments}" if arguments else name
        return f"{source.rstrip()}\n{function_from(source).__name__}({passed})"
