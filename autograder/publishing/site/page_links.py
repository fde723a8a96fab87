"""Making the pages' links, pictures and references to equations lead to the published copies."""

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from bs4 import Tag

from autograder.errors import CourseError
from autograder.notebooks.anchors import slug
from autograder.notebooks.formulas import TAG
from autograder.publishing.kit.kit import KIT, LECTURES
from autograder.publishing.material.markdown import addresses, formulas_in, running_text
from autograder.publishing.material.support import REFERENCE_FILES, composed, local_path
from autograder.publishing.site.web import WebCell, WebPage

_REFERENCE = re.compile(r"(?<!\w)(\([^()\s]{1,20}\))")


def link_pages(
    pages: Sequence[WebPage], kit: Collection[str], withheld: Collection[str]
) -> list[str]:
    """Mend the pages in place. Refuse all missing files at once, and return lesser faults.

    `kit` holds the paths of the kit's files, and `withheld` the names of later weeks.
    """
    equations = {page.path: _anchor_equations(page) for page in pages}
    by_kit_path = {composed(page.kit_path): page for page in pages}
    for page in pages:
        file = page.path.removesuffix(".html") + ".md"
        if file in REFERENCE_FILES:
            by_kit_path[file] = by_kit_path[f"{LECTURES}/{file}"] = page
    linker = _Linker(by_kit_path, {composed(path): path for path in kit}, withheld)
    in_lectures = _lecture_equations(pages, equations)
    for page in pages:
        for each in page.cells:
            for element, attribute in list(addresses(each.tree)):
                linker.follow(element, attribute, page, each)
            _link_references(each.tree, in_lectures | equations[page.path], page.top)
    if linker.missing:
        heading = "Nothing was published. Correct each address, or add the missing file."
        raise CourseError("\n  ".join([heading, *linker.missing]))
    return linker.notes


@dataclass
class _Linker:
    pages: dict[str, WebPage]  # by their place in the kit
    files: dict[str, str]
    withheld: Collection[str]
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _anchors: dict[str, set[str]] = field(default_factory=dict)  # by the page's path

    def follow(self, element: Tag, attribute: str, page: WebPage, within: WebCell) -> None:
        typed = str(element[attribute]).strip()
        if typed.startswith("attachment:"):
            self._attach(element, attribute, page, within)
            return
        path = local_path(typed)
        if path is None or path.removeprefix(page.top) in page.pictures:
            return
        folder = posixpath.dirname(page.kit_path)
        wanted = composed(posixpath.normpath(posixpath.join(folder, path)))
        fragment = typed.partition("#")[2]
        if target := (self.pages.get(wanted) if path else page):
            anchor = self._anchor(target, unquote(fragment), within)
            element[attribute] = page.top + quote(target.path) + anchor
        elif wanted in self.files:
            anchor = f"#{fragment}" if fragment else ""
            element[attribute] = f"{page.top}{KIT}/{quote(self.files[wanted])}{anchor}"
        elif element.name == "a" and self._is_later(path):
            element.unwrap()
        else:
            self.missing.append(f"{within.where}: `{path}` is not a file that students get.")

    def _attach(self, element: Tag, attribute: str, page: WebPage, within: WebCell) -> None:
        typed = str(element[attribute]).strip().removeprefix("attachment:")
        attachments = within.cell.attachments
        if bundle := attachments.get(unquote(typed)) or attachments.get(typed):
            kind, encoded = next(iter(bundle.items()))
            element[attribute] = page.store_picture(kind, encoded, within.where)
        else:
            self.missing.append(f"{within.where}: it has no attachment `{unquote(typed)}`.")

    def _is_later(self, path: str) -> bool:
        name, extension = posixpath.splitext(posixpath.basename(path))
        return extension == ".ipynb" and name in self.withheld

    def _anchor(self, target: WebPage, fragment: str, within: WebCell) -> str:
        if not fragment:
            return ""
        if target.path not in self._anchors:
            self._anchors[target.path] = _anchors_of(target)
        for anchor in (fragment, slug(fragment)):
            if anchor in self._anchors[target.path]:
                return f"#{quote(anchor)}"
        self.notes.append(
            f"{within.where}: `#{fragment}` is no heading of {target.title.text}, so the link "
            "leads to the top of that page."
        )
        return ""


def _anchors_of(page: WebPage) -> set[str]:
    return {
        str(element.get("id") or element["name"])
        for each in page.cells
        for element in each.tree.select("[id], a[name]")
    }


def _anchor_equations(page: WebPage) -> dict[str, str]:
    """Give each tagged formula an anchor. Returns its address by reference, such as `(5.5)`."""
    found: dict[str, str] = {}
    for each in page.cells:
        for formula in formulas_in(each.tree):
            for tag in TAG.findall(str(formula["data-tex"])):
                if f"({tag})" not in found:
                    anchor = str(formula.attrs.setdefault("id", f"equation-{tag}"))
                    found[f"({tag})"] = f"{quote(page.path)}#{quote(anchor)}"
    return found


def _lecture_equations(
    pages: Sequence[WebPage], equations: dict[str, dict[str, str]]
) -> dict[str, str]:
    """The equations that any page may cite.

    A number that two lectures use is ambiguous. So is a bare (1), which may be a list's item.
    """
    places: dict[str, list[str]] = {}
    for page in pages:
        if page.path.startswith(f"{LECTURES}/"):
            for reference, address in equations[page.path].items():
                places.setdefault(reference, []).append(address)
    return {
        reference: found[0]
        for reference, found in places.items()
        if len(found) == 1 and not reference.strip("()").isalnum()
    }


def _link_references(tree: Tag, equations: dict[str, str], top: str) -> None:
    for string in list(running_text(tree)):
        pieces = _REFERENCE.split(string)
        if equations.keys().isdisjoint(pieces[1::2]) or string.find_parent("a"):
            continue
        linked: list[Tag | str] = list(pieces)
        for position in range(1, len(pieces), 2):
            if address := equations.get(pieces[position]):
                link = Tag(name="a", attrs={"class": "equation", "href": top + address})
                link.string = pieces[position]
                linked[position] = link
        string.replace_with(*filter(None, linked))
