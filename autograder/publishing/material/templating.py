"""The templates of the site, the slides and the kit's own files."""

from datetime import datetime
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

# A page with no icon makes the browser ask the server for one.
_ICON = "data:image/svg+xml," + quote(
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">'
    '<rect width="32" height="32" rx="7" fill="#0072B2"/>'
    '<path d="M4 24c7 0 7-16 12-16s5 16 12 16" fill="none" stroke="#fff" stroke-width="3" '
    'stroke-linecap="round"/></svg>'
)


def _day(moment: datetime) -> str:
    return f"{moment:%a} {moment.day} {moment:%b %Y}"


def _deadline(moment: datetime) -> str:
    return f"{_day(moment)}, {moment:%H:%M %Z}"


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {"day": _day, "deadline": _deadline}
_TEMPLATES.globals["icon"] = _ICON


def render(template: str, **values: object) -> str:
    """Fill in one of the files in `templates/`."""
    return _TEMPLATES.get_template(template).render(values)
