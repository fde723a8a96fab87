"""Rules on how an answer is written, which hold for the helpers that it calls too."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from ..reach import Reach

_USUAL_NAMES = {"np": "numpy", "pd": "pandas", "sp": "sympy", "plt": "matplotlib.pyplot"}
_LOOPS_IN_DISGUISE = (
    "map",
    "numpy.vectorize",
    "numpy.frompyfunc",
    "numpy.apply_along_axis",
)


@dataclass(frozen=True, kw_only=True)
class Rule:
    """An answer that breaks a rule keeps the share `credit` of what it would have earned."""

    credit: float = 0

    def breach(self, reach: Reach, answer: str) -> tuple[str, str] | None:
        """If the code breaks the rule: the name under which to report it, and what to say."""
        raise NotImplementedError


@dataclass(frozen=True, init=False)
class Without(Rule):
    """Forbids a function (`np.linalg.lstsq`), a package (`sklearn`) or any name (`var`).

    An answer that uses one keeps the share `credit` of what it earned.
    """

    names: Sequence[str]

    def __init__(self, *forbidden: str, names: Sequence[str] = (), credit: float = 0) -> None:
        object.__setattr__(
            self, "names", [name.removesuffix(".*") for name in (*forbidden, *names)]
        )
        object.__setattr__(self, "credit", credit)

    def breach(self, reach: Reach, answer: str) -> tuple[str, str] | None:
        for name in self.names:
            if (owner := _user_of(name, reach)) is not None:
                text = f"It uses `{name}`{_inside(owner, answer)}, which this question rules out."
                return f"uses {name}", text
        if reach.unread is not None:
            where = _inside(reach.unread, answer)
            return "uses eval", f"It runs text as code{where}, which this question rules out."
        return None


@dataclass(frozen=True)
class NoLoops(Rule):
    """Forbids `for`, `while` and comprehensions, and the functions that hide such a loop."""

    def breach(self, reach: Reach, answer: str) -> tuple[str, str] | None:
        advice = "This question asks for operations on whole arrays."
        for node, owner in reach.nodes:
            if _is_loop(node):
                return "uses a loop", f"It has a Python loop{_inside(owner, answer)}. {advice}"
        for name in _LOOPS_IN_DISGUISE:
            if name in reach.names:
                where = _inside(reach.names[name], answer)
                return "uses a loop", f"It uses `{name}`{where}, which is a Python loop. {advice}"
        return None


RULES = (NoLoops, Without)


def _is_loop(node: ast.AST) -> bool:
    """Going through a few things that are written out, such as `(x, y)`, is no loop over data."""
    if isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
        return not isinstance(node.iter, ast.Tuple | ast.List) or any(
            isinstance(item, ast.Starred) for item in node.iter.elts
        )
    return isinstance(node, ast.While)


def _user_of(forbidden: str, reach: Reach) -> str | None:
    head, dot, rest = forbidden.partition(".")
    full = _USUAL_NAMES.get(head, head) + dot + rest
    for name, owner in reach.own_names.items():  # A student's own `helpers.mean` is no `mean`.
        if f"{name}.".startswith(f"{full}."):
            return owner
    for name, owner in reach.names.items():
        if f".{full}." in f".{name}.":
            return owner
        # After `la = np.linalg`, the code names the module, and elsewhere its attribute.
        remainder = full.removeprefix(f"{name}.")
        if name and remainder != full and f".{remainder}" in reach.names:
            return reach.names[f".{remainder}"]
    return None


def _inside(owner: str, answer: str) -> str:
    return f", in its helper `{owner[:60]}`" if owner not in ("", answer) else ""
