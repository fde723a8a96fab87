"""The sections of lectures that questions cite, as in "lecture 2, The bias of the variance"."""

import re
from itertools import pairwise
from pathlib import Path

from autograder.notebooks.markup import MARKDOWN
from autograder.notebooks.reading import parse_course_notebook
from autograder.workspace.course import LECTURE_FOLDER, Course

CITATION = re.compile(r"lecture (\d+), (.+)", re.I)

_LEADING_NUMBER = re.compile(r"\D*(\d+)")


def numbered_lectures(course: Course) -> dict[int, Path]:
    """Each lecture, by the first number in its file's name."""
    return {
        int(found[1]): path
        for path in sorted((course.root / LECTURE_FOLDER).glob("*.ipynb"))
        if (found := _LEADING_NUMBER.match(path.stem))
    }


def lecture_headings(path: Path) -> dict[str, str]:
    """Each heading as it was typed, by its cited form."""
    headings: dict[str, str] = {}
    for cell in parse_course_notebook(path.name, path.read_bytes()).cells:
        tokens = MARKDOWN.parse(cell.source) if cell.cell_type == "markdown" else []
        for token, following in pairwise(tokens):
            if token.type == "heading_open":
                headings.setdefault(cited_form(following.content), following.content)
    return headings


def cited_form(heading: str) -> str:
    """A heading without its number, and in any letter case."""
    return " ".join(re.sub(r"^[\d.]+\s", "", heading.strip()).split()).casefold()
