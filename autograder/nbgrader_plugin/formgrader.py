"""Formgrader's marking page, with maths that needs no network."""

from pathlib import Path
from typing import Any

import jinja2
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode

from autograder.notebooks.cells import Cell
from autograder.notebooks.hidden_tests import split_judged_test
from autograder.notebooks.markup import markdown_html
from autograder.notebooks.maths import Typesetter, maths_style
from autograder.notebooks.rendering import source_html
from autograder.notebooks.wellformed import well_formed_cell
from autograder.patches import replace_formgrader_handlers

# Takes the place of nbconvert's macro, which loads MathJax from the web. Formgrader offers Resolve
# only beside a manual mark, and a doubted automatic score needs that button too.
_IN_PLACE_OF_MATHJAX = """
{% macro mathjax(url="") %}
<script>
{% include "marking_page.js" %}
</script>
<style>
{% include "maths.css" %}
.nbgrader_cell:has(.needs_manual_grade[placeholder]) .mark-graded { display: inline-block; }
</style>
{% endmacro %}
"""


class MarkingPage(Preprocessor):
    """For `HTMLExporter.preprocessors`: renders Markdown and maths as the feedback pages do."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        templates = {
            "mathjax.html.j2": _IN_PLACE_OF_MATHJAX,
            "marking_page.js": Path(__file__).with_name("marking_page.js").read_text("utf-8"),
            "maths.css": maths_style(),
        }
        parent.extra_loaders = [jinja2.DictLoader(templates), *parent.extra_loaders]
        parent.filters = {**parent.filters, "markdown2html": _markdown}
        if parent.template_name == "formgrade":
            from autograder.nbgrader_plugin import handlers

            replace_formgrader_handlers(
                handlers.AssignmentHandler, handlers.CommentHandler, handlers.GradeHandler
            )

    def preprocess(
        self, nb: NotebookNode, resources: dict[str, Any]
    ) -> tuple[NotebookNode, dict[str, Any]]:
        """Leave out the hidden part of judged tests, and typeset outputs that are LaTeX."""
        for cell in nb.cells:
            # A judged test's inputs and known mistakes fill a screen or two between answers.
            if test := split_judged_test(well_formed_cell(cell), self.config):
                cell.source = f"{test.visible}# The hidden test is in source/."
            for output in cell.get("outputs", []):
                if latex := output.get("data", {}).get("text/latex"):
                    output.data.setdefault("text/html", str(markdown_html(latex, Typesetter())))
        return nb, resources


@jinja2.pass_context
def _markdown(context: jinja2.runtime.Context, source: str) -> str:
    folder = Path(context["resources"]["metadata"]["path"]).resolve()

    def read_file(name: str) -> bytes | None:
        try:
            path = (folder / name).resolve()
            return path.read_bytes() if path.is_relative_to(folder) else None
        except (OSError, ValueError):  # the student named it, and it need not exist
            return None

    attachments = context.get("cell", {}).get("attachments", {})
    cell = Cell("markdown", source, attachments=attachments)
    return str(source_html(cell, Typesetter(), read_file))
