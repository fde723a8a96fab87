"""Feedback as a notebook, for an LMS that hands it back under the submission's own name."""

import functools
import re
from collections.abc import Mapping
from html import escape

from msgspec.structs import replace

from autograder.grading.results import Pages
from autograder.notebooks.cells import Cell, QuestionKey, write_notebook
from autograder.notebooks.markup import comment_html
from autograder.notebooks.maths import Typesetter
from autograder.notebooks.sanitise import defuse_cell, defuse_markdown
from autograder.reporting.pages import render_fragment
from autograder.reporting.sections import Result
from autograder.workspace.assignment import Assignment


class _LeftToJupyter(Typesetter):
    """Keeps formulas as TeX, since notebook viewers typeset that and may drop MathML."""

    def mathml(self, tex: str, *, display: bool, trusted: bool = False) -> str:
        dollars = "$$" if display else "$"
        one_line = " ".join(tex.replace("<", r"\lt ").replace(">", r"\gt ").split())
        return f"{dollars}{defuse_markdown(one_line)}{dollars}"


def feedback_notebook(
    assignment: Assignment,
    cells: Pages,
    results: Mapping[QuestionKey, Result],
    comments: Mapping[QuestionKey, str],
    summary: Mapping[str, object],
) -> bytes:
    """The marks, and then the student's cells from every notebook, each with its result."""
    typed = functools.partial(comment_html, typesetter=_LeftToJupyter())
    written = [_html_cell(render_fragment("notebook_summary.html", typed=typed, **summary))]
    for template in assignment.templates:
        if len(assignment.templates) > 1:
            written.append(_html_cell(f"<h1>{escape(template.name)}</h1>"))
        for shown in cells.get(template.name, []):
            is_students = shown.role in ("answer", "added")
            written.append(defuse_cell(shown.cell) if is_students else shown.cell)
            key = template.name, shown.cell.grade_id
            result, comment = results.get(key), comments.get(key)
            if result or comment:
                note = render_fragment(
                    "notebook_note.html",
                    typed=typed,
                    result=result,
                    comment=comment,
                    linked=summary["linked"],
                )
                written.append(_html_cell(note))
    numbered = [replace(cell, id=f"cell-{number}") for number, cell in enumerate(written)]
    return write_notebook(numbered, assignment.templates[0].metadata)


def _html_cell(html: str) -> Cell:
    """Markdown leaves HTML alone as far as the first empty line, so it must have none."""
    return Cell("markdown", re.sub(r"\n(?=[ \t]*\n)", "&#10;", html.strip()))
