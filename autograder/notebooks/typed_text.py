"""Markdown as students and markers type it, in which `a<b` and `2*a*b` mean what they say.

CommonMark reads such arithmetic as tags, emphasis and links, and so drops part of it. This
dialect takes a sign for markup only where it can hardly be anything else.
"""

import re
import unicodedata
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis

_ELEMENTS = nh3.ALLOWED_TAGS | {"font", "tfoot"}
_NEED_NO_END_TAG = {"br", "hr", "img", "wbr", "col", "li", "tr", "td", "th", "dd", "dt"}
_ATTRIBUTE = r"""\s+(?:[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+)|open|border)"""
_BRACKET_OR_TAG = re.compile(rf"<(?:/?(?P<element>\w+)(?:{_ATTRIBUTE})*+\s*/?>)?")
_END_TAG = re.compile(r"</(\w+)\s*>")
_ADDRESS = re.compile(
    r"^(?:https?://|mailto:|attachment:|#)"
    r"|\.(?:png|jpe?g|gif|webp|svg|pdf|ipynb|py|md|html|csv)(?:#[^#]*)?$",
    re.IGNORECASE,
)
_SPECIAL_NAME = re.compile(r"__[a-z]+__")  # Python's, such as __init__
_BEFORE_EMPHASIS = "([\"'*_~>/:-\N{EM DASH}\N{EN DASH}"


def typed_html(text: str, *, keep_line_breaks: bool = False) -> str:
    """Render typed Markdown. The result may hold any HTML, and is yet to be cleaned."""
    parser = _WITH_LINE_BREAKS if keep_line_breaks else _WITHOUT_LINE_BREAKS
    ended = {element.lower() for element in _END_TAG.findall(text)}
    return str(parser.render(text, {"elements": (ended | _NEED_NO_END_TAG) & _ELEMENTS}))


def _html_or_text(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """A `<` starts a tag only if the tag is well formed, and its element is ended somewhere."""

    def keep_or_escape(match: re.Match[str]) -> str:
        is_tag = (match["element"] or "").lower() in env["elements"]
        return match[0] if is_tag else match[0].replace("<", "&lt;")

    return _BRACKET_OR_TAG.sub(keep_or_escape, tokens[index].content)


def _emphasis_around_words(state: StateInline, silent: bool) -> bool:
    """Stars and underscores emphasise whole words. Against an operand they are operators."""
    if not silent and (name := _SPECIAL_NAME.match(state.src, state.pos, state.posMax)):
        state.pending += name[0]
        state.pos = name.end()
        return True
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before = state.src[start - 1] if start else " "
    after = state.src[state.pos : state.pos + 1] or " "
    may_open = _parts_words(before) or before in _BEFORE_EMPHASIS
    may_close = _parts_words(after) or not (after.isalnum() or after in "([{\\")
    for delimiter in state.delimiters[known:]:
        delimiter.open = delimiter.open and may_open
        delimiter.close = delimiter.close and may_close
    return True


def _parts_words(character: str) -> bool:
    """Chinese and Japanese put no spaces between words, so any of their characters may end one."""
    is_quotation_mark = unicodedata.category(character) in ("Pi", "Pf")
    is_wide = unicodedata.east_asian_width(character) in ("W", "F")
    return character.isspace() or is_quotation_mark or is_wide


class _TypedMarkdown(MarkdownIt):
    def __init__(self, *, breaks: bool) -> None:
        super().__init__("commonmark", {"breaks": breaks})
        self.enable(["table", "strikethrough"])
        self.inline.ruler.at("emphasis", _emphasis_around_words)
        self.add_render_rule("html_inline", _html_or_text)
        self.add_render_rule("html_block", _html_or_text)

    def validateLink(self, url: str) -> bool:
        """`E[X](1-p)` is a product, as `1-p` names no page and no file."""
        return bool(_ADDRESS.search(url)) and super().validateLink(url)


_WITH_LINE_BREAKS = _TypedMarkdown(breaks=True)
_WITHOUT_LINE_BREAKS = _TypedMarkdown(breaks=False)
