"""A derivation: a SymPy expression, which is evaluated at numbers so that any form of it counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..values.arguments import Call
from ..values.plain import Other, Value, cells, plain
from .function import Kind

_STRAY, _EQUATION, _TEXT, _NO_NUMBER = "stray symbol", "equation", "text", "no number"
_FAULTS = {
    _EQUATION: "It is an equation or a truth value, where an expression should be.",
    _TEXT: "It is text, where a SymPy expression should be. Leave out the quotation marks.",
    _NO_NUMBER: "It is no SymPy expression that gives a number once its symbols have values.",
}


@dataclass(frozen=True)
class Expression(Kind):
    """Inputs are values of `symbols`, which are matched by name, whatever their assumptions."""

    symbols: Sequence[str]

    when_none = "It is `None`. Assign your expression to it."

    def read(self, answer: Any, arguments: Call) -> Value:
        given = dict(zip(self.symbols, map(_exact, arguments), strict=True))
        try:
            return plain(_value_of(answer, given))
        except Exception:  # The answer is not run, so it cannot be what raises.
            return Other(_NO_NUMBER)

    def explain(self, actual: Value, expected: Value, rtol: float, atol: float) -> str | None:
        for cell in cells(actual):
            if isinstance(cell, Other) and cell.kind.startswith(_STRAY):
                allowed = ", ".join(f"`{symbol}`" for symbol in self.symbols)
                return f"It holds a symbol that it should not. Use only {allowed}."
            if isinstance(cell, Other):
                return _FAULTS.get(cell.kind, _FAULTS[_NO_NUMBER])
        return None

    def read_model(self, model: Any, arguments: Call) -> Value:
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
        return Other(_EQUATION)
    if item is None or isinstance(item, str):
        return None if item is None else Other(_TEXT)
    expression = sympy.sympify(item, strict=True).doit()
    free = {str(symbol): symbol for symbol in expression.free_symbols}
    if extra := sorted(free.keys() - given.keys()):
        return Other(f"{_STRAY} {', '.join(extra)}")
    value = expression.xreplace({symbol: given[name] for name, symbol in free.items()})
    if value.is_Matrix:
        return np.array(value.doit().as_explicit().evalf().tolist(), dtype=float)
    number = complex(value if value.is_Number else value.doit().evalf())
    return number.real if abs(number.imag) <= 1e-12 * abs(number.real) else float("nan")
