"""Every page and slide of the real course, and some awkward ones, in Chromium with no network."""

import functools
import http.server
import re
import threading
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from autograder.publishing.material.markdown import parse_html
from autograder.publishing.material.sliders import draw_sliders
from autograder.publishing.setup.starter import create_course
from autograder.releasing.audited_release import release_assignments
from autograder.releasing.folder import is_current
from autograder.workspace.course import open_course
from tests import shipped
from tests.browser import visit, wcag_violations
from tests.courses import REPO
from tests.publishing.small import code, picture, publish, refresh, write_lecture

pytestmark = pytest.mark.slow

PHONE = {"width": 390, "height": 780}
LAPTOP = {"width": 1366, "height": 768}
LECTURES = sorted(path.stem for path in (REPO / "course").glob("*.ipynb"))
ASSIGNMENTS = shipped.NAMES  # The quizzes have no dates, and so are not published.
SLIDING = "01_bernoulli"
PAGES = [
    *("index.html", "search.html"),
    *(f"{path.stem}.html" for path in sorted((REPO / "course").glob("*.md"))),
    *(f"lectures/{name}.html" for name in LECTURES),
    *(f"assignments/{name}.html" for name in ASSIGNMENTS),
]

MATHS = """async () => {
  await window.MathJax?.startup?.promise;
  const prose = document.querySelector("article, .slides").cloneNode(true);
  prose.querySelectorAll("pre, code, .listing, mjx-container").forEach(each => each.remove());
  return {
    unrendered: [...document.querySelectorAll(".math:not(:has(mjx-container))")].length,
    errors: [...document.querySelectorAll("[data-mjx-error]")].map(each => each.dataset.mjxError),
    tex: prose.textContent.match(/.{0,30}(\\$\\$|\\\\[a-z]{2,}|[_^][{]).{0,30}/g) ?? [],
  };
}"""
UNFOLD = """() => Promise.all([...document.querySelectorAll(".exercise details:not([open])")].map(
  answer => new Promise(done => Object.assign(answer, { ontoggle: done, open: true }))))"""
# How each formula outside a table is shown: what sticks out, and how far it was scaled down.
FORMULAS = """() => [...document.querySelectorAll("article .math:not(table *)")].map(formula => {
  const column = document.querySelector("article").getBoundingClientRect();
  const all = (parent, selector) => [...parent.querySelectorAll(selector)];
  const shown = all(formula, "mjx-container > svg").filter(each => each.checkVisibility());
  const glyphs = pictures => pictures.flatMap(each => all(each, "path:not([d=''])"));
  const letters = pictures => glyphs(pictures).map(each => each.dataset.c)
    .filter(code => /^(1D...|[3-7].)$/.test(code) && !/^[57][B-D]$/.test(code)).sort().join();
  const boxes = glyphs(shown).map(each => each.getBoundingClientRect());
  const size = element => parseFloat(getComputedStyle(element).fontSize);
  const squeezed = shown.filter(each => each.getAttribute("width").endsWith("ex")).map(each =>
    each.getBoundingClientRect().width / each.width.baseVal.value);
  return {
    tex: formula.dataset.tex,
    lines: formula.querySelectorAll(".formula-line").length,
    cut: boxes.some(box => box.left < column.left - 3 || box.right > column.right + 3),
    scale: Math.min(1, ...squeezed) * size(formula) / size(formula.parentElement),
    whole: letters(shown) === letters([formula.querySelector("svg")]),
  };
})"""
# Measured on what reveal.js shows, from the text and pictures themselves.
SLIDES = """() => Reveal.getSlides().map((slide, index) => {
  Reveal.slide(index, 0, 99);
  const boxes = [...slide.querySelectorAll(".body :is(img, table, mjx-container > svg)")]
    .map(each => each.getBoundingClientRect());
  let smallest = 99;
  const walker = document.createTreeWalker(slide.querySelector(".body"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const parent = walker.currentNode.parentElement, range = document.createRange();
    if (parent.closest("mjx-container") || !walker.currentNode.data.trim()) continue;
    range.selectNode(walker.currentNode);
    boxes.push(range.getBoundingClientRect());
    const size = parseFloat(getComputedStyle(parent).fontSize) * parent.currentCSSZoom;
    smallest = Math.min(smallest, size);
  }
  return {
    overflows: boxes.some(box => box.left < 0 || box.right > 1280 || box.bottom > 680),
    empty: !boxes.length,
    smallest,
    text: slide.querySelector(".body").innerText,
  };
})"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("real")
    create_course(root)
    # Other tests say whether the committed outputs and release are current.
    refresh(root)
    course = open_course(root)
    if stale := [name for name in ASSIGNMENTS if not is_current(course, name)]:
        assert [done for done in release_assignments(course, stale) if done.faults] == []

    def draw_one(course, lectures, say):  # Drawing them all takes a minute.
        return draw_sliders(course, [each for each in lectures if each.name == SLIDING], say)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autograder.publishing.output.publish.draw_sliders", draw_one)
        assert publish(root).notes == []
    return root / "public"


def assert_sound(seen):
    assert seen.page.evaluate(MATHS) == {"unrendered": 0, "errors": [], "tex": []}
    assert seen.page.evaluate("[...document.images].every(image => image.naturalWidth)")
    for link in seen.page.evaluate("[...document.links].map(link => link.href)"):
        assert not link.startswith("file:") or Path(unquote(urlsplit(link).path)).is_file(), link
    assert seen.problems == []


def measured_slides(seen):
    seen.page.wait_for_selector(".reveal.ready")
    slides = seen.page.evaluate(SLIDES)
    faulty = [s for s in slides if s["overflows"] or s["empty"] or s["smallest"] < 16.5]
    assert faulty == []
    return slides


def readable_formulas(seen):
    """Every formula must show whole, number and all, at nearly the size of the text."""
    seen.page.wait_for_selector("article.typeset")
    seen.page.evaluate(UNFOLD)
    formulas = seen.page.evaluate(FORMULAS)
    assert [f for f in formulas if f["cut"] or f["scale"] < 0.85 or not f["whole"]] == []
    assert seen.overflow() == 0
    return formulas


@pytest.mark.parametrize("page", PAGES)
def test_a_page_shows_whole_on_a_phone_and_on_a_laptop(browser, site, page):
    with visit(browser, site / page, PHONE) as seen:
        readable_formulas(seen)
        assert_sound(seen)
        seen.page.set_viewport_size(LAPTOP)
        seen.page.wait_for_function("document.querySelectorAll('.broken').length < 3")
        readable_formulas(seen)


def test_a_student_reads_on_a_phone(browser, site):
    phone = {"has_touch": True, "is_mobile": True, "color_scheme": "dark"}
    with visit(browser, site / "index.html", PHONE, **phone) as seen:
        page = seen.page
        page.get_by_role("button", name="Menu").tap()
        page.locator(".menu").get_by_text("Lecture 7").tap()
        page.wait_for_selector("article.typeset")

        figure = page.locator(".enlarge img").first
        figure.tap()
        enlarged = page.locator("dialog img")
        assert enlarged.bounding_box()["width"] == int(figure.get_attribute("width")) > 600
        page.get_by_role("button", name="Close").tap()
        enlarged.wait_for(state="detached")

        reference = page.locator("a.equation:not([href*='07_'])").first
        number = reference.inner_text().strip("()")
        reference.tap()
        page.wait_for_url(f"**/lectures/0{number[0]}_*")
        page.wait_for_selector("article.typeset")
        equation = page.locator(":target")
        assert rf"\tag{{{number}}}" in equation.get_attribute("data-tex")
        assert 50 < equation.bounding_box()["y"] < 300

        paper = "getComputedStyle(document.body).backgroundColor"
        assert page.evaluate(paper) != "rgb(255, 255, 255)"
        page.get_by_role("button", name="Switch between light and dark").tap()
        assert page.evaluate(paper) == "rgb(255, 255, 255)"
        assert seen.problems == []


def test_formulas_unlike_the_course_s_are_broken_too(browser, tmp_path):
    terms = " + ".join(f"a_{{{n}}} x^{{{n}}}" for n in range(14))
    wide = [
        rf"$$f = \exp\left(\frac12 + {terms}\right) \tag{{9.1}}$$",
        rf"\begin{{align}} u &= {terms} \tag{{a}} \\ v &= 1 \tag{{b}} \end{{align}}",
        rf"$$\begin{{gathered}} {terms} \\ \log y \end{{gathered}}.$$",
        rf"- In a list: $g({terms}) = 0$, inline.",
        rf"> $$\Bigl[ {terms} \Bigr]^2$$",
        "$$" + r"\alpha\beta" * 30 + "$$",
    ]
    write_lecture(tmp_path, "wide", [new_markdown_cell(text) for text in ["# Wide", *wide]])
    publish(tmp_path)
    with visit(browser, tmp_path / "public" / "lectures" / "wide.html", PHONE) as seen:
        assert [formula["lines"] > 1 for formula in readable_formulas(seen)] == [True] * len(wide)
        assert seen.page.locator(".formula-tag").count() == 3
        assert_sound(seen)


def test_tags_new_lines_titles_and_pictures_look_as_in_jupyterlab(browser, tmp_path):
    cells = [
        new_markdown_cell(r"# On $\theta$"),
        new_markdown_cell(r"\begin{align} a &= b \tag{1.1} \\ c &= d \end{align}"),
        new_markdown_cell(r"$$e = f \\ g = h$$"),
        new_markdown_cell("![Ink](attachment:i)", attachments={"i": {"image/png": picture(9, 9)}}),
    ]
    write_lecture(tmp_path, "week", cells)
    publish(tmp_path)
    page = tmp_path / "public" / "lectures" / "week.html"
    with visit(browser, page, color_scheme="dark") as seen:
        assert_sound(seen)
        assert seen.page.locator("mjx-assistive-mml mlabeledtr").count() == 1
        assert seen.page.locator(".display").last.locator("mjx-assistive-mml mtr").count() == 2
        assert seen.page.locator(".pages a mjx-container").count() == 1
        paper = "getComputedStyle(document.querySelector('img')).backgroundColor"
        assert seen.page.evaluate(paper) == "rgb(255, 255, 255)"


@pytest.mark.parametrize("name", [name for name in LECTURES if name in ASSIGNMENTS])
def test_no_slide_overflows(browser, site, name):
    with visit(browser, site / "slides" / f"{name}.html") as seen:
        assert len(measured_slides(seen)) > 10
        assert_sound(seen)


@pytest.mark.parametrize("name", LECTURES)
def test_figures_keep_their_alt_text_and_each_slider_has_its_place(site, name):
    cells = nbformat.read(REPO / "course" / f"{name}.ipynb", 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    alts = [output.metadata.alt for output in outputs if "image/png" in output.get("data", {})]
    page = (site / "lectures" / f"{name}.html").read_text(encoding="utf-8")
    tree = parse_html(page)
    assert [image["alt"] for image in tree.select("article img:not(.slider img)")] == alts
    sliders = tree.select(".slider" if name == SLIDING else ".no-slider")
    assert len(sliders) == sum("slider" in cell.metadata.get("tags", []) for cell in cells)


def test_a_real_lecture_and_assignment_meet_wcag(browser, site):
    for folder, scheme in (("lectures", "light"), ("assignments", "dark")):
        with visit(browser, site / folder / f"{SLIDING}.html", PHONE, color_scheme=scheme) as seen:
            seen.page.wait_for_selector("article.typeset")
            assert wcag_violations(seen.page) == []


def test_search_works_from_a_file_and_from_a_folder_of_a_server(browser, site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            for top in (site.as_uri(), f"http://127.0.0.1:{server.server_port}/public"):
                with visit(browser, f"{top}/index.html") as seen:
                    seen.page.get_by_role("searchbox").fill("cramer rao")
                    seen.page.keyboard.press("Enter")
                    first = seen.page.locator(".results li").first
                    assert first.locator("mark").first.inner_text() == "Cramér-Rao"
                    assert_sound(seen)
                    first.get_by_role("link").click()
                    seen.page.wait_for_selector("article.typeset")
                    assert seen.page.locator("h2:target").inner_text() == "The Cramér-Rao bound"
                    assert seen.problems == []
        finally:
            server.shutdown()


def test_search_finds_definitions_and_forgives_accents_hyphens_endings_and_a_slip(browser, site):
    best = {
        "overfitting": "06_polynomial_overfitting.html#",
        "overfit": "06_polynomial_overfitting.html#",
        "Over-fitted": "06_polynomial_overfitting.html#",
        "CRAMÉR\N{EN DASH}RAO": "03_accuracy.html#the-cramer-rao-bound",
        "lecture 3": "03_accuracy.html",
        "hoefding": "03_accuracy.html#hoeffding-s-",
        "normal equation": "05_normal_equations.html#the-normal-equations",
        "what is the fisher inform": "03_accuracy.html#fisher-information",
        "conjugate prior": "04_conjugate_posterior.html#why-the-integral-is-hard",
        "beta distribution": "04_conjugate_posterior.html#the-beta-prior",
        "regularization": "07_ridge_and_bayes.html#ridge-regression-is-map",
        "OLS": "05_normal_equations.html#price-from-area",
        "Bessel": "02_gaussian.html#the-bias-of-the-variance",
        "λ": "07_ridge_and_bayes.html#ridge-regression-is-map",
        "penalties": "07_ridge_and_bayes.html#ridge-regression-is-map",
    }
    with visit(browser, site / "search.html") as seen:
        for query, address in best.items():
            seen.page.fill(".query", query)
            found = seen.page.locator(".results a").first.get_attribute("href")
            assert found.startswith(f"lectures/{address}"), query
        for query in ("zebra", "<xyzzy/onerror>"):
            seen.page.fill(".query", query)
            assert seen.page.inner_text(".found") == "Nothing was found."
        assert seen.problems == []


def test_cells_far_too_large_for_a_slide_are_divided_and_nothing_is_lost(browser, tmp_path):
    def numbered(pattern, count, start):
        return "".join(pattern.format(f"item{start + number}") for number in range(count))

    tall = {"tall.png": {"image/png": picture(300, 3000)}}
    cells = [
        new_markdown_cell("# Awkward\n[Down](#A-long-list), $a<b$."),
        new_markdown_cell("## A long list\n" + numbered("1. {}\n", 40, 0)),
        new_markdown_cell("## Table\n| a | b |\n| - | - |\n" + numbered("| {} | x |\n", 40, 40)),
        new_markdown_cell("## Prose\n" + numbered("{} " + "word " * 60 + "\n\n", 10, 80)),
        new_markdown_cell("## One paragraph\n" + numbered("{} " + "word " * 60, 20, 90)),
        code("long", numbered("# {} " + "-" * 150 + "\n", 40, 110) + "print('<b>' * 900)"),
        new_markdown_cell(
            "## Wide\n$$\n" + "x + " * 70 + "1 \\tag{1}\n$$\n\n$$" + "y + " * 70 + "1$$"
        ),
        new_markdown_cell("## Tall\n![A pole](attachment:tall.png)", attachments=tall),
        new_markdown_cell("Aside", metadata={"slideshow": {"slide_type": "notes"}}),
        new_markdown_cell("Skipped", metadata={"slideshow": {"slide_type": "skip"}}),
    ]
    write_lecture(tmp_path, "awkward", cells)
    refresh(tmp_path)
    publish(tmp_path)
    with visit(browser, tmp_path / "public" / "slides" / "awkward.html") as seen:
        text = "".join(slide["text"].strip() for slide in measured_slides(seen))
        assert re.findall(r"item(\d+)", text) == [str(number) for number in range(150)]
        assert (text.count("<b>"), text.count("Aside"), text.count("Skipped")) == (901, 0, 0)
        assert seen.page.locator("aside.notes").text_content().strip() == "Aside"
        last = "[...document.querySelectorAll('ol')].map(ol => ol.start + ol.children.length).pop()"
        assert seen.page.evaluate(last) == 41
        assert_sound(seen)
        seen.go(tmp_path / "public" / "lectures" / "awkward.html")
        assert_sound(seen)
        readable_formulas(seen)
        seen.page.get_by_text("Down", exact=True).click()
        assert seen.page.locator(":target").inner_text() == "A long list"
