"""Filling the templates of the feedback and the report."""

import functools
from pathlib import Path

import jinja2
from markupsafe import Markup

from autograder.notebooks.markup import message_html
from autograder.notebooks.maths import maths_style
from autograder.wording import count
from autograder.workspace.settings import Settings

TEMPLATES = Path(__file__).with_name("templates")
GENERATOR = Markup('<meta name="generator" content="mle-course">')


def render_page(template: str, **values: object) -> bytes:
    """One self-contained page. It carries the maths font only if it has a formula."""
    html = render_fragment(template, **values)
    if "<math" in html:
        html = html.replace("</style>", f"{maths_style()}</style>", 1)
    return html.encode(errors="replace")


def render_fragment(template: str, **values: object) -> str:
    """A template, filled in."""
    return _environment().get_template(template).render(values)


def course_title(settings: Settings) -> str:
    """Empty for a plain nbgrader course, which has none."""
    return "" if settings.title == Settings().title else settings.title


def _points(score: float) -> str:
    return f"{round(score, 2):.10g}"


def _percent(share: float) -> str:
    """Only everyone is 100%, and only nobody is 0%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"points": _points, "percent": _percent, "message": message_html}
    environment.globals["style"] = Markup((TEMPLATES / "page.css").read_text(encoding="utf-8"))
    environment.globals |= {"generator": GENERATOR, "count": count}
    return environment
