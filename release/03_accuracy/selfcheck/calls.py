"""Trying an answer on one input."""

import pickle
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .values import Value, plain

UNDEFINED = "undefined"


@dataclass(frozen=True)
class Outcome:
    value: Value = None
    error: str = ""  # the exception's type, or UNDEFINED
    message: str = ""
    changed_input: bool = False


@dataclass(frozen=True)
class Input:
    """The arguments of one call: Python text if they are public, and pickled if they are hidden."""

    text: str = ""
    pickled: bytes = b""

    def arguments(self) -> tuple[Any, ...]:
        """A fresh copy each time, so that one call cannot spoil the next."""
        found = evaluate(f"({self.text},)") if self.text else pickle.loads(self.pickled)
        return tuple(found)


def evaluate(text: str) -> Any:
    """The value of an expression that the instructor wrote."""
    return eval(text, {"np": np})


def try_answer(
    namespace: Mapping[str, Any],
    name: str,
    symbols: Sequence[str],
    inputs: Sequence[Input],
    on_error: Callable[[BaseException], None] = lambda error: None,
) -> list[Outcome]:
    """Call the function `name` on each input or, given `symbols`, evaluate the expression."""
    if name not in namespace:
        return [Outcome(error=UNDEFINED)] * len(inputs)
    answer = _as_function(namespace[name], symbols) if symbols else namespace[name]
    with warnings.catch_warnings(action="ignore"):
        return [_call(answer, given.arguments(), on_error) for given in inputs]


def _call(
    function: Any, arguments: tuple[Any, ...], on_error: Callable[[BaseException], None]
) -> Outcome:
    before = _contents(arguments)
    try:
        value = plain(function(*arguments))
        return Outcome(value, changed_input=_contents(arguments) != before)
    except (Exception, SystemExit) as error:
        on_error(error)
        return Outcome(error=type(error).__name__, message=str(error)[:300])


def _contents(thing: Any) -> Any:
    if isinstance(thing, np.ndarray):
        return thing.shape, thing.tobytes()
    if isinstance(thing, dict):
        return _contents(list(thing.items()))
    return [_contents(item) for item in thing] if isinstance(thing, list | tuple) else thing


def _as_function(answer: Any, symbols: Sequence[str]) -> Any:
    """Symbols are matched by name, so that their assumptions do not matter."""
    import sympy

    def exact(number: Any) -> Any:
        if np.ndim(number):
            return sympy.ImmutableMatrix(number)
        return (
            sympy.Integer(number) if isinstance(number, int | np.integer) else sympy.Float(number)
        )

    def value_of(item: Any, given: Mapping[str, Any]) -> Any:
        if isinstance(item, dict) and len(item) == 1:  # as `solve` returns it
            item = list(item.values())
        if isinstance(item, list | tuple | sympy.Tuple | sympy.FiniteSet):
            return [value_of(piece, given) for piece in item]
        if isinstance(item, sympy.Eq) and item.lhs.is_Symbol:
            item = item.rhs
        if isinstance(item, bool | sympy.logic.boolalg.BooleanAtom | sympy.Rel):
            raise TypeError("the answer must be an expression, not an equation")
        if item is None or isinstance(item, str):
            raise TypeError(f"the answer must be a SymPy expression, not {item!r}")
        expression = sympy.sympify(item, strict=True).doit()
        free = {str(symbol): symbol for symbol in expression.free_symbols}
        if extra := sorted(free.keys() - given.keys()):
            raise ValueError(f"the answer holds {', '.join(extra)}; use only {', '.join(given)}")
        value = expression.xreplace({symbol: given[name] for name, symbol in free.items()})
        if value.is_Matrix:
            return np.array(value.doit().as_explicit().evalf().tolist(), dtype=float)
        number = complex(value if value.is_Number else value.doit().evalf())
        return number.real if abs(number.imag) <= 1e-12 * abs(number.real) else float("nan")

    return lambda *values: value_of(answer, dict(zip(symbols, map(exact, values), strict=True)))
