"""The same notebook in JupyterLab and on the site."""

from nbformat.v4 import new_markdown_cell

from tests.browser import visit
from tests.course.test_in_jupyterlab import PATIENCE, jupyterlab
from tests.publishing.small import publish, write_lecture

CELLS = [
    '<div class="alert alert-info">\n\n**Note.** A box with $x$.\n\n</div>',
    '<div class="alert alert-block alert-danger">It costs \\$5.</div>',
    r"$$a = b \tag{7} \label{same}$$ By \eqref{same} and \ref{same}.",
    r"From \\$5 to \\$6, or `\$7`.",
    r"$y + \nosuchcommand + z$",
    r"$\frac{1}$",
    r"A path: C:\\\\data, and ~~no~~ *more*.",
    "> **Definition (mean).** The average, $m$.",
    "Why?\n\n<details>\n<summary>Answer</summary>\n\nAs $k > 0$:\n\n- one\n- two\n\n</details>",
    "| a | b |\n| - | - |\n| $p(x|y)$ | 2 |",
]
# The words, each formula's symbols, the structure, and whether an alert has a box.
SHOWN = """cell => {
  const copy = cell.cloneNode(true);
  for (const formula of copy.querySelectorAll("mjx-container")) {
    const symbols = formula.querySelector("mjx-assistive-mml").textContent;
    formula.replaceWith(symbols);
  }
  const parts = copy.querySelectorAll("strong, em, code, li, td, blockquote, details, summary");
  const boxes = [...cell.querySelectorAll(".alert")].map(alert => getComputedStyle(alert))
    .map(style => style.backgroundColor !== "rgba(0, 0, 0, 0)" && style.paddingLeft !== "0px");
  return [copy.textContent.replace(/\\s/g, ""), [...parts].map(part => part.tagName), boxes];
}"""


def test_the_site_shows_what_jupyterlab_shows(browser, tmp_path):
    root = tmp_path / "root"
    wrapped = [f'<div class="case">\n\n{text}\n\n</div>' for text in CELLS]
    write_lecture(root, "week", [new_markdown_cell(text) for text in wrapped])
    (note,) = publish(root).notes
    assert r"`\nosuchcommand`" in note
    with visit(browser, root / "public/lectures/week.html") as seen:
        seen.page.wait_for_selector("article.typeset")
        ours = [case.evaluate(SHOWN) for case in seen.page.locator(".case").all()]
        formulas = seen.page.locator("mjx-container").count()
    with jupyterlab(root / "course", tmp_path) as server:
        address = f"{server['url']}lab/tree/week.ipynb?token={server['token']}"
        with visit(browser, address, {"width": 1280, "height": 2000}) as seen:
            last = seen.page.locator(".case mjx-container").nth(formulas - 1)
            last.wait_for(state="attached", timeout=PATIENCE)
            theirs = [case.evaluate(SHOWN) for case in seen.page.locator(".case").all()]
    assert ours == theirs and len(ours) == len(CELLS)
