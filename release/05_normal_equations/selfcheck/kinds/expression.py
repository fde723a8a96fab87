"""A derivation: a SymPy expression, which is evaluated at numbers so that any form of it counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..values.plain import Value, plain
from .function import Kind


@dataclass(frozen=True)
class Expression(Kind):
    """Inputs are values of `symbols`, which are matched by name, whatever their assumptions."""

    symbols: Sequence[str]

    def read(self, answer: Any, arguments: Sequence[Any]) -> Value:
        return plain(
            _value_of(answer, dict(zip(self.symbols, map(_exact, arguments), strict=True)))
        )

    def read_model(self, model: Any, arguments: Sequence[Any]) -> Value:
        """A model is an ordinary function of the symbols, unless it is the key's expression."""
        if callable(model) and not hasattr(model, "free_symbols"):
            return plain(model(*arguments))
        return self.read(model, arguments)

    def example(self, name: str, arguments: str) -> str:
        return f"{name} at ({', '.join(self.symbols)}) = ({arguments})"


def _exact(number: Any) -> Any:
    import sympy

    if np.ndim(number):
        return sympy.ImmutableMatrix(number)
    return sympy.Integer(number) if isinstance(number, int | np.integer) else sympy.Float(number)


def _value_of(item: Any, given: Mapping[str, Any]) -> Any:
    import sympy

    if isinstance(item, dict) and len(item) == 1:  # as `solve` returns it
        item = list(item.values())
    if isinstance(item, list | tuple | sympy.Tuple | sympy.FiniteSet):
        return [_value_of(piece, given) for piece in item]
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
