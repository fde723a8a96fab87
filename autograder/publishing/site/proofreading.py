"""What a page will show badly, though it can be published."""

import functools
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from bs4 import Tag

from autograder.publishing.material.markdown import formulas_in
from autograder.publishing.site.web import NO_DESCRIPTION, WebPage

# Every command and environment of the site's MathJax. A test keeps the list current.
TEX_NAMES = Path(__file__).with_name("tex-names.txt")

_TEX_TOKEN = re.compile(
    r"%[^\n]*|\\verb(.).*?\1|\\begin\s*\{(?P<environment>[^{}]*)\}|\\(?P<command>[A-Za-z]+)|\\."
)
_DEFINING = {"newcommand", "renewcommand", "def", "let", "DeclareMathOperator"}
_DEFINING |= {"DeclarePairedDelimiters", "DeclarePairedDelimitersX", "Newextarrow"}
_NEW_ENVIRONMENT = re.compile(r"\\newenvironment\s*\{([^{}]*)\}")
_PICTURE_FILES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


def proofread(page: WebPage) -> Iterator[str]:
    """A note for each cell with unknown TeX, an undescribed picture or a failing slider."""
    known = set(_mathjax_names())
    extended = False  # by \require, after which any name may be known
    for each in page.cells:
        names = []
        for formula in formulas_in(each.tree):
            names += _tex_names(str(formula["data-tex"]), known)
        extended |= r"\require" in names
        unknown = [f"`{name}`" for name in dict.fromkeys(names) if name not in known]
        if unknown and not extended:
            yield (
                f"{each.where}: MathJax does not know {', '.join(unknown)}, so the page shows an "
                r"error there. Correct it, or define it first with \newcommand."
            )
        frames = [frame for slider in each.sliders for frame in slider.frames]
        pictures = [picture for tree in [each.tree, *frames] for picture in tree.find_all("img")]
        if not all(map(_is_described, pictures)):
            how = "![description](file)"
            if each.cell.cell_type == "code":
                how = 'figures.show("description")'
            yield f"{each.where}: a picture has no description for screen readers. Use `{how}`."
        errors = [error for frame in frames for error in frame.select(".printed.error")]
        if errors:
            yield f"{each.where}: at some positions its slider shows `{errors[0].get_text()}`."


@functools.cache
def _mathjax_names() -> list[str]:
    return TEX_NAMES.read_text(encoding="utf-8").split()


def _tex_names(tex: str, known: set[str]) -> list[str]:
    """The commands and environments in a formula. Those that it defines are added to `known`."""
    known.update(rf"\begin{{{name}}}" for name in _NEW_ENVIRONMENT.findall(tex))
    names, previous = [], None
    for token in _TEX_TOKEN.finditer(tex):
        if token["environment"]:
            names.append(rf"\begin{{{token['environment']}}}")
        elif token["command"]:
            names.append(token[0])
            if previous in _DEFINING:
                known.add(token[0])
        previous = token["command"]
    return names


def _is_described(picture: Tag) -> bool:
    """Whether it has alt text other than a file's name, which JupyterLab gives a pasted one."""
    alt = str(picture.get("alt", "")).strip()
    return alt not in ("", NO_DESCRIPTION) and posixpath.splitext(alt)[1] not in _PICTURE_FILES
