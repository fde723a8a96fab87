"""Links from the feedback and the report to the sections of lectures on the published site."""

import contextlib
from urllib.parse import quote

from markupsafe import Markup

from autograder.errors import CourseError
from autograder.notebooks.anchors import slug
from autograder.workspace.course import Course
from autograder.workspace.lectures import CITATION, cited_form, lecture_headings, numbered_lectures


class SectionLinks:
    """The address of each section. There are none unless `course.toml` has the site's address."""

    def __init__(self, course: Course) -> None:
        self.addresses: dict[str, str] = {}
        site = course.settings.site.address.removesuffix("index.html").rstrip("/")
        if not site:
            return
        for number, path in numbered_lectures(course).items():
            page = f"{site}/lectures/{quote(path.stem)}.html"
            with contextlib.suppress(CourseError):  # A damaged draft must not hold up feedback.
                for cited, heading in lecture_headings(path).items():
                    self.addresses[f"{number}, {cited}"] = f"{page}#{quote(slug(heading))}"

    def html(self, section: str) -> Markup:
        """The citation, as a link if the site has that section."""
        cited = CITATION.fullmatch(section)
        if cited and (address := self.addresses.get(f"{int(cited[1])}, {cited_form(cited[2])}")):
            return Markup('<a href="{}">{}</a>').format(address, section)
        return Markup.escape(section)
