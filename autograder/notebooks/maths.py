"""TeX to MathML, which browsers show without a script."""

import base64
import functools
import re
from html import escape
from pathlib import Path

from math_core import LatexError, LatexToMathML

from autograder.notebooks.formulas import TAG

_ASSETS = Path(__file__).with_name("assets")

MAX_FORMULA_CHARACTERS = 3000  # the converter recurses, and deep nesting would overflow its stack

_DEFINITION = re.compile(r"\\(?:[egx]?def|let|futurelet|[a-z]*(?:command|environment)|Declare)")
# JupyterLab numbers no equation by itself.
_NUMBERED = re.compile(r"(\\(?:begin|end)\{(?:align|equation|gather|multline|eqnarray))\*?\}")
_MATHJAX_MACROS = {"mbox": r"\text{#1}", "hbox": r"\text{#1}", "LaTeX": r"\text{LaTeX}"}
_NARROW_CHARACTERS = 16  # so many fit a phone
_ELEMENT_TAG = re.compile(r"<[^>]*>")
_PRIME = re.compile("<mo(?=[^>]*>[\N{PRIME}-\N{TRIPLE PRIME}])")


class Typesetter:
    """Converts the formulas of one notebook, so that the instructor's macros carry over."""

    def __init__(self) -> None:
        self._converter = LatexToMathML(
            macros=_MATHJAX_MACROS,
            allow_unreliable_rendering=True,
            global_group=True,
            fancy_error=False,
        )

    def mathml(self, tex: str, *, display: bool, trusted: bool = False) -> str:
        """The formula as MathML, or as it was typed if it cannot be converted safely."""
        as_typed = f'<code class="tex">{escape(tex)}</code>'
        # A macro that calls itself can fill the memory.
        if not trusted and (len(tex) > MAX_FORMULA_CHARACTERS or _DEFINITION.search(tex)):
            return as_typed
        if not trusted:  # In "$95% CI$" the sign is meant, and starts no comment.
            tex = re.sub(r"(?<!\\)%", r"\\%", tex)
        tags = "".join(f"({escape(tag)})" for tag in TAG.findall(tex))
        plain = _NUMBERED.sub(r"\1*}", TAG.sub("", tex)).replace("{eqnarray*}", "{align*}")
        if display and "\\\\" in plain and "\\begin" not in plain:
            plain = rf"\begin{{gathered}}{plain}\end{{gathered}}"
        try:
            mathml = self._converter.convert_with_global_state(plain, displaystyle=display)
        except LatexError:
            return as_typed
        mathml = _PRIME.sub('<mo class="prime"', mathml)
        # A long formula may scroll, and keys can scroll only what takes the focus.
        focus = ' tabindex="0"' if len(_ELEMENT_TAG.sub("", mathml)) > _NARROW_CHARACTERS else ""
        if not display:
            return f'<span class="inline-maths"{focus}>{mathml}</span>'
        number = tags and f"<span>{tags}</span>"
        return f'<span class="display-maths"{focus}>{mathml}{number}</span>'


@functools.cache
def maths_style() -> str:
    """CSS with a font in it: without a maths font, browsers stretch no bracket and no root."""
    font = base64.b64encode((_ASSETS / "maths.woff2").read_bytes()).decode()
    return (_ASSETS / "maths.css").read_text(encoding="utf-8").replace("FONT_IN_BASE64", font)
