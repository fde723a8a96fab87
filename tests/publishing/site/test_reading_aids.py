"""Exercises, definitions, the glossary, links and access for all, in a small German course."""

import pytest
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from autograder.publishing.site.launching import colab_link, hub_link
from autograder.publishing.site.proofreading import TEX_NAMES
from autograder.workspace.files import write_files
from tests.browser import DESKTOP, PHONE, visit, wcag_violations
from tests.publishing.small import picture, publish, write_lecture

SETTINGS = """
[site]
language = "de"
jupyterhub = "https://hub.example.edu/hub/user-redirect/lab/tree/kit/"
colab = "https://github.com/o/r"
[assignments.week2]
release = 2099-01-01
"""
GLOSSARY = r"""# Glossary
| term | also called | meaning | section |
| --- | --- | --- | --- |
| penalty | regularisation strength, $\lambda$ | what weights cost | [Costs](week.ipynb#Costs) |
| least squares | ordinary least squares (OLS); Gauss's method | a fit | [Fits](week.ipynb#Fits) |

<!-- week: week2 -->
zebra
"""
CODE = "print('" + "wide " * 40 + "')\n"
COLOURED = """## Colours
<div style="background-color: #ffffe0">Pale, with `code` and a <a href="#Fits">link</a>.</div>
<div style="background: navy">Deep.</div>
<p style="color: darkblue">Ink.</p>
<div class="alert alert-warning">Mind.</div>

- [x] Done
"""


def exercise(question, answer):
    folded = f"<details>\n<summary>Answer</summary>\n\n{answer}\n\n</details>"
    text = f"**Check yourself.** {question}\n\n{folded}"
    return new_markdown_cell(text, metadata={"tags": ["exercise"]})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("aids")
    write_files(root, {"course.toml": SETTINGS.encode(), "course/glossary.md": GLOSSARY.encode()})
    chatter = r"A penalty, $\lambda$, least squares and a conjugate prior. " * 5
    cells = [
        new_markdown_cell("# Woche"),
        new_markdown_cell(f"## Penalty, least squares and conjugate priors\n{chatter}"),
        new_markdown_cell("## Costs\n> **Definition (conjugate prior).** It keeps its family."),
        exercise("Short?", "Yes, giraffe."),
        new_markdown_cell("## Fits\n> **Result (normal equations).** $$a \\tag{1} \\label{a}$$"),
        exercise("Long? " + "word " * 150, "Very. " + "word " * 250),
        new_markdown_cell(f"By \\eqref{{a}}, with $\\varepsilon$:\n```python\n{CODE}```"),
        new_markdown_cell(COLOURED),
    ]
    write_lecture(root, "week", cells)
    write_lecture(root, "week2", [new_markdown_cell("# Later")])
    assert publish(root).notes == []
    return root / "public"


def test_an_answer_is_folded_on_the_page_and_follows_its_question_on_the_slides(browser, site):
    with visit(browser, site / "lectures/week.html") as seen:
        page = seen.page
        assert page.locator(".definition, .result, .exercise").count() == 4
        expect(page.get_by_text("giraffe")).to_be_hidden()
        page.get_by_text("Answer").first.press("Enter")
        expect(page.get_by_text("giraffe")).to_be_visible()

        seen.go(site / "slides/week.html")
        page.wait_for_selector(".reveal.ready")
        shown = []
        for _ in range(7):
            page.keyboard.press("Space")
            cells = page.locator(".present .cell:not(.fragment:not(.visible))").all_text_contents()
            shown.append([" ".join(text.split()[:3]) for text in cells])
        short, long = "Check yourself. Short?", "Check yourself. Long?"
        assert shown[2:4] == [[short], [short, "Answer Yes, giraffe."]]
        assert shown[5:] == [[long], ["Answer Very. word"]]
        assert seen.problems == []


def test_search_leads_to_the_section_that_defines_a_term(browser, site):
    wanted = {
        "costs": ["penalty", "Penalties", "λ", "lambda", "regularization", "conjugate prior"],
        "fits": ["OLS", "least-squares", "what is ordinary least squares", "Gauss", "ε"],
    }
    with visit(browser, site / "search.html") as seen:
        for anchor, queries in wanted.items():
            for query in queries:
                seen.page.fill(".query", query)
                found = seen.page.locator(".results a").first.get_attribute("href")
                assert found == f"lectures/week.html#{anchor}", query
        for query in ("zebra", "giraffe"):  # a later week's term, and an answer
            seen.page.fill(".query", query)
            assert seen.page.inner_text(".found") == "Nothing was found."
        seen.page.fill(".query", "OLS")
        assert seen.page.locator(".results p").first.inner_text().endswith("method): a fit")
        assert seen.problems == [] and wcag_violations(seen.page) == []


@pytest.mark.parametrize(("viewport", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_pages_meet_wcag(browser, site, viewport, scheme):
    for path in ("index.html", "glossary.html", "lectures/week.html"):
        with visit(browser, site / path, viewport, color_scheme=scheme) as seen:
            seen.page.wait_for_selector("article.typeset")
            assert wcag_violations(seen.page) == [] and seen.overflow() == 0
            assert seen.page.get_attribute("html", "lang") == "de"


def test_slides_meet_wcag_and_their_arrows_show_the_focus(browser, site):
    with visit(browser, site / "slides/week.html") as seen:
        page = seen.page
        page.wait_for_selector(".reveal.ready")
        for number in (0, 2, 3, page.evaluate("Reveal.getTotalSlides()") - 2):
            page.evaluate(f"Reveal.slide({number}, 0, 0)")
            assert wcag_violations(page) == []
        page.evaluate("Reveal.slide(2)")
        page.get_by_role("button", name="previous slide").press("Tab")
        expect(page.locator(".controls button:focus")).to_have_css("outline-style", "solid")


def test_the_focus_never_goes_behind_the_open_menu(browser, site):
    with visit(browser, site / "lectures/week.html", {"width": 640, "height": 360}) as seen:
        page = seen.page
        page.get_by_role("button", name="Menu").press("Enter")
        for _ in range(20):
            page.keyboard.press("Tab")
            assert page.locator("main :focus").count() == 0
        page.get_by_role("link", name="Fits").press("Enter")
        page.keyboard.press("Tab")
        assert page.locator("main :focus").count() == 1


def test_code_is_copied_and_the_notebook_downloads_and_opens_elsewhere(browser, site):
    allowed = ["clipboard-read", "clipboard-write"]
    with visit(browser, site / "lectures/week.html", permissions=allowed) as seen:
        seen.page.get_by_role("button", name="Copy").click()
        seen.page.get_by_text("Copied").wait_for()
        assert seen.page.evaluate("navigator.clipboard.readText()") == CODE
        link = seen.page.get_by_role("link", name="Open in JupyterHub").get_attribute("href")
        assert link == "https://hub.example.edu/hub/user-redirect/lab/tree/kit/lectures/week.ipynb"
        link = seen.page.get_by_role("link", name="Open in Colab").get_attribute("href")
        assert link.endswith("/github/o/r/blob/main/standalone/week_lecture.ipynb")
        first = seen.page.locator(".actions a:first-child[download]")
        assert first.get_attribute("href") == "../standalone/week_lecture.ipynb"


def test_print_keeps_a_heading_with_its_text_and_unfolds_the_answers(browser, site):
    with visit(browser, site / "lectures/week.html") as seen:
        seen.page.emulate_media(media="print")
        expect(seen.page.locator("article h2").first).to_have_css("break-after", "avoid")
        assert "giraffe" in seen.page.inner_text("article")
        expect(seen.page.get_by_text("Copy")).to_be_hidden()


def test_links_through_nbgitpuller_and_to_colab():
    puller = "https://h.edu/hub/user-redirect/git-pull?repo=https%3A%2F%2Fg.org%2Fk&urlpath="
    found = hub_link(f"{puller}lab%2Ftree%2Fk%2F&branch=main", "a b.ipynb")
    assert found == f"{puller}lab%2Ftree%2Fk%2Fa+b.ipynb&branch=main"
    colab = "https://colab.research.google.com/github/o/r/blob"
    assert colab_link("https://github.com/o/r.git", "a b.ipynb") == f"{colab}/main/a%20b.ipynb"
    assert colab_link("https://github.com/o/r/tree/web/docs/", "a") == f"{colab}/web/docs/a"


def test_publish_lists_unknown_commands_and_undescribed_pictures(tmp_path):
    pasted = {"image.png": {"image/png": picture(4, 4)}}
    cells = [
        new_markdown_cell("# One\n$\\newcommand{\\E}{E} \\DeclareMathOperator*{\\am}{am}$"),
        new_markdown_cell("$\\E \\am \\alpha \\\\x \\begin{split} a \\end{split} % \\no\n$"),
        new_markdown_cell(r"$x \in \R \begin{algin} \end{algin}$"),
        new_markdown_cell("![image.png](attachment:image.png)", attachments=pasted),
        new_markdown_cell("![A square](attachment:image.png)", attachments=pasted),
    ]
    write_lecture(tmp_path, "one", cells)
    tex, undescribed = publish(tmp_path).notes
    assert "cell 3" in tex and r"does not know `\R`, `\begin{algin}`, so" in tex
    assert "cell 4" in undescribed and "no description" in undescribed


MATHJAX_NAMES = r"""async () => {
  await MathJax.startup.promise;
  const { handlers } = MathJax.startup.input[0].parseOptions;
  const keys = kind => [...handlers.get(kind)._configuration]
    .flatMap(({ item }) => [...item.map?.keys() ?? []]);
  const commands = [...keys("macro").map(key => `\\${key}`), ...keys("delimiter")]
    .filter(name => /^\\[A-Za-z]+$/.test(name));
  return [...commands, ...keys("environment").map(key => `\\begin{${key}}`)];
}"""


def test_the_list_of_tex_names_is_mathjax_s(browser, site):
    with visit(browser, site / "index.html") as seen:
        assert set(seen.page.evaluate(MATHJAX_NAMES)) == set(TEX_NAMES.read_text().split())
