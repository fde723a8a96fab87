"""The instructor's Markdown as JupyterLab reads it, parsed into a tree of HTML."""

import functools
import html
import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, Comment, Tag
from bs4.element import NavigableString
from markdown_it import MarkdownIt
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin
from mdit_py_plugins.tasklists import tasklists_plugin
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from autograder.notebooks.formulas import SLOT, LiftedFormula, lift_formulas

HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]

_LITERAL = {"code", "pre", "script", "style", "textarea", "svg"}
_ADDRESS_ATTRIBUTES = {"a": ["href"], "object": ["data"], "video": ["src", "poster"]}
_QUOTE_MARKS = re.compile(r"(?<=\n)(?: *>)+")
# MathJax reads these outside formulas too: an escaped dollar or backslash, and a reference.
_TEX_IN_TEXT = re.compile(r"\\(?P<escaped>[\\$])|\\(?:eq)?ref\s*\{[^}]*\}")


@functools.lru_cache(maxsize=1024)  # A page and its slides show the same code.
def coloured(code: str, language: str) -> str:
    """Code as HTML for `assets/code.css`. A language that Pygments lacks stays plain."""
    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return html.escape(code)
    return highlight(code, lexer, HtmlFormatter(nowrap=True))


_PARSER = (
    MarkdownIt("commonmark", {"highlight": lambda code, language, _: coloured(code, language)})
    .enable(["table", "strikethrough"])
    .use(gfm_autolink_plugin)
    .use(tasklists_plugin, label=True)
)


def parse_html(text: str) -> BeautifulSoup:
    """A piece of HTML as a tree, with any element that it leaves open closed."""
    return BeautifulSoup(f"{text}\n", "html.parser")  # Bare text might be taken for a file name.


def parse_markdown(source: str) -> BeautifulSoup:
    """Each formula becomes an element of class `math`, with its TeX in `data-tex`."""
    text, formulas = lift_formulas(source)
    tree = parse_html(_PARSER.render(text))
    for comment in tree.find_all(string=lambda string: isinstance(string, Comment)):
        comment.extract()
    for string in list(tree.find_all(string=SLOT)):
        if _is_literal(string):
            string.replace_with(type(string)(_as_typed(string, formulas)))
        else:
            _place_formulas(string, string, formulas)
    for element in tree.find_all():
        for name, value in element.attrs.items():
            if isinstance(value, str):
                element[name] = _as_typed(value, formulas)
    _read_tex_in_text(tree)
    return tree


def parse_output(text: str) -> BeautifulSoup:
    """A cell's HTML output, in which JupyterLab typesets formulas too."""
    tree = parse_html(text)
    for string in list(running_text(tree)):
        lifted, formulas = lift_formulas(string)
        if formulas:
            _place_formulas(string, lifted, formulas)
    _read_tex_in_text(tree)
    return tree


def running_text(tree: Tag) -> Iterator[NavigableString]:
    """The pieces of text that are neither code nor part of a formula."""
    for string in tree.descendants:
        if type(string) is NavigableString and not _is_literal(string):
            yield string


def formulas_in(tree: Tag) -> list[Tag]:
    """The elements that hold a formula. A CSS selector would take several times as long."""
    return [each for each in tree.descendants if isinstance(each, Tag) and "data-tex" in each.attrs]


def addresses(tree: Tag) -> Iterator[tuple[Tag, str]]:
    """Each element that links to or embeds something, with the attribute that says what."""
    for element in tree.find_all():
        for attribute in _ADDRESS_ATTRIBUTES.get(element.name, ["src"]):
            if element.get(attribute):
                yield element, attribute


def _is_literal(string: NavigableString) -> bool:
    return any(each.name in _LITERAL or each.has_attr("data-tex") for each in string.parents)


def _as_typed(text: str, formulas: list[LiftedFormula]) -> str:
    return SLOT.sub(lambda slot: formulas[int(slot[1])].typed, text)


def _place_formulas(string: NavigableString, lifted: str, formulas: list[LiftedFormula]) -> None:
    is_quoted = string.find_parent("blockquote") is not None
    pieces: list[Tag | str] = []
    for position, piece in enumerate(SLOT.split(lifted)):
        if position % 2 == 0:
            pieces.append(piece)
            continue
        formula = formulas[int(piece)]
        tex = _QUOTE_MARKS.sub("", formula.tex) if is_quoted else formula.tex
        pieces.append(_formula_element(tex, display=formula.display))
    string.replace_with(*filter(None, pieces))


def _formula_element(tex: str, *, display: bool) -> Tag:
    kind = "display" if display else "inline"
    element = Tag(name="span", attrs={"class": f"math {kind}", "data-tex": tex})
    element.string = rf"\[{tex}\]" if display else rf"\({tex}\)"
    return element


def _read_tex_in_text(tree: Tag) -> None:
    for string in list(running_text(tree)):
        pieces: list[Tag | str] = []
        start = 0
        for found in _TEX_IN_TEXT.finditer(string):
            pieces.append(str(string)[start : found.start()])
            pieces.append(found["escaped"] or _formula_element(found[0], display=False))
            start = found.end()
        if pieces:
            string.replace_with(*filter(None, [*pieces, str(string)[start:]]))
