"""Finding the formulas in Markdown.

JupyterLab lifts them out before it parses the rest, and so do we. That is why a `|` in a formula
splits no table, and a line of one that begins with `-` starts no list.
"""

import re
import secrets
from dataclasses import dataclass

# The digit and the comma keep a slot that follows `<` from being read as the name of an HTML tag.
SLOT_PREFIX = f"0slot,{secrets.token_hex(8)}n"
SLOT = re.compile(rf"{SLOT_PREFIX}(\d+)n")
"""What stands for a formula while Markdown is parsed. Its group is the formula's index."""

TAG = re.compile(r"\\tag\*?\{([^{}]*)\}")

_CODE_OR_MATHS = re.compile(
    r"""
    ^[ ]{0,3}(?P<fence>```|~~~)[^`\n]*\n.*?(?:^[ ]{0,3}(?P=fence)|\Z)
    | (?P<ticks>`++)(?:[^`\n]|(?!(?P=ticks))`){1,1000}+(?P=ticks)
    | \$\$(?P<display>(?:[^$\\]|\\.|\$(?!\$))++)\$\$
    | \\\\\[(?P<bracketed>(?:(?!\\\\[][]).)++)\\\\\]
    | \\\\\((?P<parenthesised>(?:(?!\\\\[()]).)++)\\\\\)
    | \\\((?P<latex_inline>(?:(?!\\[()]).)++)\\\)
    # Brackets around plain words or numbers, as in \[0, 1\], are only escaped.
    | \\\[(?=[^\\=^_<>+]*+(?!\\[][]).)(?P<latex_display>(?:\\\\|(?!\\[][]).)++)\\\]
    | (?P<environment>\\begin\{(?P<name>[A-Za-z]+\*?)\}.{0,3000}?\\end\{(?P=name)\})
    | \$\d[\d.,]*+(?=[^$\\\n]*+(?<=[\s-])\$\d)  # prices, as in "from $5 to $10"
    | \$(?P<inline>(?:[^$\\\n]|\\.|\n(?![ ]*\n))++)\$
    | \\[$`]
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class LiftedFormula:
    tex: str
    display: bool
    typed: str  # with its delimiters


def lift_formulas(markdown: str) -> tuple[str, list[LiftedFormula]]:
    """The text with a slot in place of each formula, and the formulas in order."""
    formulas: list[LiftedFormula] = []

    def lift(match: re.Match[str]) -> str:
        kind = match.lastgroup
        if kind is None or kind in ("fence", "ticks"):
            return match[0]
        display = kind not in ("inline", "parenthesised", "latex_inline")
        formulas.append(LiftedFormula(match[kind], display, match[0]))
        return f"{SLOT_PREFIX}{len(formulas) - 1}n"

    return _CODE_OR_MATHS.sub(lift, markdown), formulas
