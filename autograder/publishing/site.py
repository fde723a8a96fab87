"""The site: what Sphinx is given to build, with the slides and pictures that go beside it."""

import html
import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import quote

from autograder.notebooks.cells import Cell, write_notebook
from autograder.notebooks.reading import Notebook
from autograder.publishing.edition import Edition, OpenWeek
from autograder.publishing.kit import ASSIGNMENTS, KIT, LECTURES
from autograder.publishing.notebooks import is_slider
from autograder.publishing.slides import build_deck
from autograder.publishing.support import NOTATION_FILE
from autograder.publishing.templating import render
from autograder.publishing.web import LinkTargets, WebNotebook, draws, for_the_web
from autograder.workspace.files import Files

_NOTEBOOK_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
_SLIDER_NOTE = (
    '<p class="slider">In JupyterLab, a slider here redraws the picture above. '
    f'To move it, run this lecture from the <a href="../{KIT}.zip" download>student kit</a>.</p>'
)


@dataclass(frozen=True)
class SitePlan:
    sources: Files  # for Sphinx
    finished: Files


def plan_site(edition: Edition, kit: Files, withheld: Collection[str]) -> SitePlan:
    """Lay out the site's pages. `withheld` names the weeks that are not out yet."""
    targets = _places(edition, kit, withheld)
    lectures: dict[str, bytes] = {}
    assignments: dict[str, bytes] = {}
    finished: dict[str, bytes] = {}
    covers = {}
    for week in edition.weeks:
        if week.lecture:
            web = for_the_web(week.lecture, LECTURES, targets)
            lectures[f"{LECTURES}/{week.name}.ipynb"] = _page(web, _lecture_actions(week))
            finished[f"slides/{week.name}.html"] = build_deck(week.name, web, edition.title)
            finished |= web.pictures
            covers[week.name] = next(iter(web.pictures), None)
        for notebook in week.assignment:
            web = for_the_web(notebook, f"{ASSIGNMENTS}/{week.name}", targets)
            actions = render("assignment-actions.html", week=week)
            assignments[f"{_assignment_page(week, notebook)}.ipynb"] = _page(web, actions)
            finished |= web.pictures
    reference = {NOTATION_FILE: edition.notation.encode()} if edition.notation.strip() else {}
    front = render(
        "index.md",
        title=re.sub(r"[^\w ]", lambda mark: f"&#{ord(mark[0])};", edition.title),
        kit=KIT,
        schedule=render(
            "schedule.html", edition=edition, covers=covers, assignment_page=_assignment_page
        ),
        contents={"Lectures": lectures, "Assignments": assignments, "Reference": reference},
    )
    return SitePlan({"index.md": front.encode()} | lectures | assignments | reference, finished)


def _assignment_page(week: OpenWeek, notebook: Notebook) -> str:
    suffix = "" if len(week.assignment) == 1 else f"--{notebook.name}"
    return f"{ASSIGNMENTS}/{week.name}{suffix}"


def _places(edition: Edition, kit: Files, withheld: Collection[str]) -> LinkTargets:
    targets = {path: f"{KIT}/{path}" for path in kit}
    for week in edition.weeks:
        if week.lecture:
            targets[f"{LECTURES}/{week.name}.ipynb"] = f"{LECTURES}/{week.name}.html"
        for notebook in week.assignment:
            path = f"{ASSIGNMENTS}/{week.name}/{notebook.name}.ipynb"
            targets[path] = f"{_assignment_page(week, notebook)}.html"
    if NOTATION_FILE in kit:
        targets[NOTATION_FILE] = targets[f"{LECTURES}/{NOTATION_FILE}"] = "notation.html"
    return LinkTargets(targets, withheld)


def _lecture_actions(week: OpenWeek) -> str:
    links = {f"slides/{week.name}.html": "Slides", f"{KIT}.zip": "Download and run"}
    if week.assignment:
        links[f"{_assignment_page(week, week.assignment[0])}.html"] = "Assignment"
    anchors = (f'<a href="../{quote(to)}">{html.escape(text)}</a>' for to, text in links.items())
    return f'<div class="actions">{" ".join(anchors)}</div>'


def _page(web: WebNotebook, actions: str) -> bytes:
    """The notebook for myst-nb, with `actions` under its title."""
    cells = []
    for number, cell in enumerate(web.cells):
        kind, source, metadata = cell.cell_type, cell.source, {}
        if kind == "markdown" and actions:
            title, _, rest = source.lstrip().partition("\n")
            source, actions = f"{title}\n\n{actions}\n\n{rest}", ""
        elif is_slider(cell):
            kind, source = "markdown", _SLIDER_NOTE
        elif draws(cell):
            metadata = {"tags": ["hide-input"]}
        cells.append(Cell(kind, source, f"cell-{number}", metadata, cell.outputs))
    return write_notebook(cells, _NOTEBOOK_METADATA)
