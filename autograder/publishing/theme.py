"""Sphinx's settings for the site. Slow to import."""

import io
import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.docutils import docutils_namespace, patch_docutils

from autograder.errors import CourseError
from autograder.publishing.notebooks import strip_colour
from autograder.publishing.templating import ICON

_SETTINGS = {
    "extensions": ["myst_nb"],
    "nb_execution_mode": "off",
    "nb_render_markdown_format": "myst",
    "nb_code_prompt_show": "Show the code",
    "nb_code_prompt_hide": "Hide the code",
    "myst_enable_extensions": ["amsmath", "dollarmath", "strikethrough"],
    "myst_dmath_double_inline": True,
    "myst_dmath_allow_labels": False,
    "myst_update_mathjax": False,
    # JupyterLab shows a skipped heading level and struck-out text without complaint.
    "suppress_warnings": ["myst.header", "myst.strikethrough"],
    "mathjax_path": "vendor/mathjax/tex-svg-full.js",
    "html_theme": "furo",
    "html_static_path": [str(Path(__file__).with_name("assets"))],
    "html_css_files": ["fonts.css", "site.css"],
    "html_js_files": [("maths.js", {"priority": 100}), "search.js"],
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_show_sphinx": False,
    "html_use_index": False,
    "html_theme_options": {
        "top_of_page_buttons": [],
        "light_css_variables": {
            "color-brand-primary": "#00629b",
            "color-brand-content": "#00629b",
            "color-brand-visited": "#00629b",
            "font-stack": '"Source Sans Pro", sans-serif',
            "font-stack--headings": '"Source Sans Pro", sans-serif',
            "sidebar-item-font-size": "0.97rem",
            "toc-font-size": "0.88rem",
            "code-font-size": "0.78rem",
        },
        "dark_css_variables": {
            "color-brand-primary": "#6cc0f0",
            "color-brand-content": "#6cc0f0",
            "color-brand-visited": "#6cc0f0",
        },
    },
}


def run_sphinx(title: str, sources: Path, pages: Path, doctrees: Path) -> None:
    """Have Sphinx build the site's pages."""
    warnings = io.StringIO()
    settings = _SETTINGS | {"project": title, "html_title": title}
    try:
        with patch_docutils(), docutils_namespace():
            app = Sphinx(sources, None, pages, doctrees, "html", settings, None, warnings)
            app.connect("doctree-read", _keep_formulas_as_typed)
            app.connect("html-page-context", _add_icon)
            app.build(force_all=True)
    except SphinxError as error:
        warnings.write(str(error))
    if text := warnings.getvalue().strip():
        raise CourseError(f"Nothing was published. The site has faults:\n{_located(text, sources)}")


def _keep_formulas_as_typed(_app: Sphinx, doctree: nodes.document) -> None:
    r"""Sphinx would wrap a formula of several lines in `split`, where MathJax allows no \tag."""
    for formula in doctree.findall(nodes.math_block):
        if not (formula.get("no-wrap") or formula.get("nowrap")):
            formula[:] = [nodes.Text(rf"\[{formula.astext()}\]")]
            formula["no-wrap"] = formula["nowrap"] = True


def _add_icon(_app: Sphinx, _page: str, _template: str, context: dict[str, Any], _: object) -> None:
    context["metatags"] = f'{context.get("metatags", "")}<link rel="icon" href="{ICON}">'


def _located(warnings: str, sources: Path) -> str:
    """Name the instructor's files, not the staged copies or their line numbers."""
    text = strip_colour(warnings).replace(str(sources), "\0")
    text = re.sub(r"\0.assignments.(.+?)\.ipynb[^ ]*", r"source/\1:", text)
    return re.sub(r"\0.(?:lectures.)?(.+?\.(?:ipynb|md))[^ ]*", r"course/\1:", text)
