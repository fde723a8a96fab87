"""The site: a page for each notebook, the slides, the front page and search."""

import copy
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from markupsafe import Markup

from autograder.notebooks.reading import Notebook
from autograder.publishing.kit.kit import ASSIGNMENTS, KIT, LECTURES
from autograder.publishing.kit.standalone import assignment_path, lecture_path
from autograder.publishing.material.edition import Edition, OpenWeek
from autograder.publishing.material.lecture_cells import is_exercise, is_slider
from autograder.publishing.material.markdown import coloured, parse_html
from autograder.publishing.material.sliders import Sliders
from autograder.publishing.material.templating import render
from autograder.publishing.site.launching import colab_link, hub_link
from autograder.publishing.site.page_links import link_pages
from autograder.publishing.site.proofreading import proofread
from autograder.publishing.site.search import INDEX_FILE, build_index
from autograder.publishing.site.slides import build_deck, has_slides
from autograder.publishing.site.web import WebCell, WebPage, web_page
from autograder.workspace.course import LECTURE_FOLDER
from autograder.workspace.files import Files
from autograder.workspace.settings import SiteSettings


@dataclass(frozen=True)
class _WeekPages:
    week: OpenWeek
    lecture: WebPage | None
    assignment: list[WebPage]
    standalone: dict[str, str]  # by a page's path, its notebook as one file, if that is published

    @property
    def slides(self) -> str | None:
        """The path of the lecture's deck, if it has one."""
        if self.lecture and has_slides(self.lecture):
            return f"slides/{self.week.name}.html"
        return None

    @property
    def cover(self) -> str | None:
        """The path of the lecture's first picture."""
        return next(iter(self.lecture.pictures), None) if self.lecture else None


def build_site(
    edition: Edition,
    kit: Collection[str],
    standalone: Collection[str],
    withheld: Collection[str],
    sliders: Mapping[str, Sliders],
) -> tuple[Files, list[str]]:
    """The site's files, and notes for the instructor.

    `kit` and `standalone` hold the paths of those files, and `withheld` the names of later weeks.
    """
    weeks = [_week_pages(week, standalone, sliders.get(week.name, [])) for week in edition.weeks]
    menu = {
        "Lectures": [each.lecture for each in weeks if each.lecture],
        "Assignments": [page for each in weeks for page in each.assignment],
        "Reference": [_reference_page(notebook) for notebook in edition.references],
    }
    pages = [page for group in menu.values() for page in group]
    notes = link_pages(pages, kit, withheld)
    notes += [note for page in pages for note in proofread(page)]

    common = {"course": edition.title, "language": edition.site.language, "menu": menu, "kit": KIT}
    texts = {
        "index.html": render("index.html", **common, top="", page=None, weeks=weeks),
        "search.html": render("search.html", **common, top="", page=None, index=INDEX_FILE),
    }
    week_of = {p.path: each for each in weeks for p in [each.lecture, *each.assignment] if p}
    for group in menu.values():
        for position, page in enumerate(group):
            week = week_of.get(page.path)
            actions = _actions(page, week, edition.site) if week else ""
            texts[page.path] = render(
                "notebook.html",
                **common,
                top=page.top,
                page=page,
                body=_body(page, actions),
                earlier=group[position - 1] if position else None,
                later=group[position + 1] if page is not group[-1] else None,
            )
    for each in weeks:
        if each.lecture and each.slides:
            texts[each.slides] = build_deck(each.lecture, edition.title, edition.site.language)
    files = {path: text.encode() for path, text in texts.items()}
    for page in pages:
        files |= page.pictures
    return files | {INDEX_FILE: build_index(pages)}, notes


def _week_pages(week: OpenWeek, standalone: Collection[str], sliders: Sliders) -> _WeekPages:
    lecture, notebooks = None, {}
    if week.lecture:
        origin, stem = f"{LECTURE_FOLDER}/{week.name}.ipynb", f"{LECTURES}/{week.name}"
        lecture = web_page(week.lecture, origin, f"{stem}.html", f"{stem}.ipynb", sliders)
        notebooks[lecture.path] = lecture_path(week)
    assignment = []
    for notebook in week.assignment:
        file = f"{week.name}/{notebook.name}.ipynb"
        suffix = "" if len(week.assignment) == 1 else f"--{notebook.name}"
        path = f"{ASSIGNMENTS}/{week.name}{suffix}.html"
        assignment.append(web_page(notebook, f"source/{file}", path, f"{ASSIGNMENTS}/{file}"))
        notebooks[path] = assignment_path(week, notebook)
    published = {page: notebook for page, notebook in notebooks.items() if notebook in standalone}
    return _WeekPages(week, lecture, assignment, published)


def _reference_page(notebook: Notebook) -> WebPage:
    name = notebook.name
    origin = f"{LECTURE_FOLDER}/{name}.md"
    return web_page(notebook, origin, f"{name}.html", f"{LECTURES}/{name}.ipynb")


def _actions(page: WebPage, week: _WeekPages, site: SiteSettings) -> str:
    """The links that download or open the page's notebook, and lead to the rest of its week."""
    notebook = week.standalone.get(page.path)
    launchers = {}
    if site.jupyterhub:
        launchers["JupyterHub"] = hub_link(site.jupyterhub, page.kit_path)
    if site.colab and notebook:  # Colab fetches the notebook and nothing beside it.
        launchers["Colab"] = colab_link(site.colab, notebook)
    return render(
        "actions.html", page=page, of=week, kit=KIT, notebook=notebook, launchers=launchers
    )


def _body(page: WebPage, actions: str) -> Markup:
    """The page's cells, with `actions` under its title."""
    pieces = []
    for each in page.cells:
        tree = each.tree
        if actions and tree.h1:
            tree = copy.copy(tree)  # The slides show the same cell, without the buttons.
            tree.find_all("h1")[0].insert_after(parse_html(actions))
            actions = ""
        pieces.append(_cell(each, Markup(tree.decode())))
    return Markup("\n".join(pieces))


def _cell(each: WebCell, content: Markup) -> str:
    if is_exercise(each.cell):
        return Markup('<div class="exercise">{}</div>').format(content)
    if each.cell.cell_type == "markdown":
        return content
    return render(
        "code-cell.html",
        is_slider=is_slider(each.cell),
        each=each,
        code=Markup(coloured(each.cell.source.strip("\n"), "python")),
        outputs=content,
    )
