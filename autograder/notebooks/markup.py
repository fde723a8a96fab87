"""Markdown, code and messages as HTML in which nothing can run."""

import functools
import itertools
import re
from collections.abc import Callable
from html import escape, unescape
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments.token import Comment, Keyword, Number, Operator, String

from autograder.notebooks.formulas import SLOT, SLOT_PREFIX, lift_formulas
from autograder.notebooks.maths import Typesetter
from autograder.notebooks.sanitise import MAX_HTML_TAGS, clean_html
from autograder.notebooks.typed_text import typed_html

Pictures = Callable[[str], str | None]
"""Gives the data URL for a picture's address in Markdown, if there is such a picture."""

MAX_MARKDOWN_CHARACTERS = 50_000  # without embedded pictures; a longer text is shown as typed
MAX_COLOURED_CHARACTERS = 10_000  # a longer cell is pasted data, and slow to colour

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])

_COLOURS = {
    Comment: "comment",
    String: "string",
    Keyword: "keyword",
    Operator.Word: "keyword",
    Number: "number",
}
_SLOT_OR_LITERAL = re.compile(rf'<code>[^<]*|<(?:[^>"]|"[^"]*")*+>|\\\$|{SLOT.pattern}')
_DATA_URL = re.compile(r"data:image/[a-z+]+;base64,[A-Za-z0-9+/=]+")
_PICTURE_SOURCE = re.compile(r"""(<img\b[^<>]*?\bsrc=)(["'])([^"'<>]*)\2""")


def markdown_html(
    source: str,
    typesetter: Typesetter,
    pictures: Pictures = lambda address: None,
    *,
    trusted: bool = False,
    keep_line_breaks: bool = False,
) -> Markup:
    """Render Markdown: the maths is lifted out first, and put back last.

    The instructor's is `trusted`, and read as JupyterLab reads it. Anyone else's is typed text.
    """
    embedded: dict[str, str] = {}

    def lift_picture(match: re.Match[str]) -> str:
        embedded[name := f"{SLOT_PREFIX}picture{len(embedded)}.png"] = match[0]
        return name

    def place_picture(match: re.Match[str]) -> str:
        address = unquote(unescape(match[3]))
        return f'{match[1]}"{embedded.get(address) or pictures(address) or ""}"'

    def place_formula(match: re.Match[str]) -> str:
        if match[0] == r"\$" and trusted:  # MathJax takes this backslash away.
            return "$"
        if match[1] is None:  # inside code or a tag, a formula stays text
            return SLOT.sub(lambda slot: escape(formulas[int(slot[1])].typed), match[0])
        formula = formulas[int(match[1])]
        return typesetter.mathml(formula.tex, display=formula.display, trusted=trusted)

    text = _DATA_URL.sub(lift_picture, source)
    if len(text) > MAX_MARKDOWN_CHARACTERS or text.count("<") > MAX_HTML_TAGS:
        return Markup("<pre>{}</pre>").format(source)
    text, formulas = lift_formulas(text)
    html = MARKDOWN.render(text) if trusted else typed_html(text, keep_line_breaks=keep_line_breaks)
    html = clean_html(_PICTURE_SOURCE.sub(place_picture, html))
    return Markup(_SLOT_OR_LITERAL.sub(place_formula, html) if formulas or trusted else html)


def comment_html(text: str, typesetter: Typesetter) -> Markup:
    """A marker's comment. It was typed in a plain box, in which each line break is meant."""
    return markdown_html(text.strip(), typesetter, keep_line_breaks=True)


@functools.lru_cache(maxsize=4096)  # a class shares its given cells, and many of its answers
def code_html(source: str) -> Markup:
    """Python as a block of HTML, coloured by the classes that the pages' style sheet knows."""
    code = source.strip("\n")
    if not code.strip():
        return Markup()
    html = _coloured(code) if len(code) <= MAX_COLOURED_CHARACTERS else escape(code, quote=False)
    return Markup(f'<pre class="code">{html}</pre>')


def _coloured(code: str) -> str:
    from pygments.lexers.python import PythonLexer  # Grading imports this module, and needs none.

    tokens = PythonLexer().get_tokens_unprocessed(code)  # which alters no white space
    pieces = []
    for colour, run in itertools.groupby(tokens, lambda token: _colour(token[1])):
        text = escape("".join(text for _, _, text in run), quote=False)
        pieces.append(f'<span class="{colour}">{text}</span>' if colour else text)
    return "".join(pieces)


@functools.cache
def _colour(token_type: Any) -> str:
    return next((colour for family, colour in _COLOURS.items() if token_type in family), "")


def message_html(text: str) -> Markup:
    """Plain text with `code` in backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text)))
