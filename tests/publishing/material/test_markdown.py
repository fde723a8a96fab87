"""What JupyterLab shows, the pages and the slides must show."""

import base64
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_markdown_cell

from autograder.errors import CourseError
from autograder.notebooks.formulas import SLOT_PREFIX
from autograder.publishing.material.markdown import parse_html, parse_markdown, parse_output
from autograder.workspace.files import write_files
from tests.publishing.small import picture, publish, write_lecture


def formulas(tree):
    return [each["data-tex"] for each in tree.select(".math")]


def write(root, name, *texts):
    write_lecture(root, name, [new_markdown_cell(text) for text in texts])


def read(root, path):
    return parse_html((root / "public" / path).read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("So\n$$\na\n+ b\n- c\n$$\nholds.", ["\na\n+ b\n- c\n"]),
        ("$a*b$ and $c*d$, $x_1$ or $y_1$", ["a*b", "c*d", "x_1", "y_1"]),
        (r"It costs \$5 or \$6. `$code$` $a<b>c$", ["a<b>c"]),
        ("> $$\n> a\n> - b\n> $$", ["\n a\n - b\n "]),
        (r"\begin{Bmatrix} a \\ b \end{Bmatrix}", [r"\begin{Bmatrix} a \\ b \end{Bmatrix}"]),
        ("```nosuchlanguage\n$a$ <b>\n```\n\n    $b$", []),
    ],
)
def test_a_formula_is_never_read_as_markdown(source, expected):
    tree = parse_markdown(source)
    assert formulas(tree) == expected
    assert not tree.select("li, em, b")


def test_tables_bare_addresses_and_html_outputs():
    tree = parse_markdown("| a | b |\n| - | - |\n| $p(x|\\theta)$ | https://example.org/a |")
    assert [formulas(cell) for cell in tree.select("td")] == [[r"p(x|\theta)"], []]
    assert tree.a["href"] == "https://example.org/a"
    assert not parse_markdown("See figures.py.").a
    assert formulas(parse_output("<td>$a$</td><script>$b$</script><td>$5</td>")) == ["a"]


PIECES = ["$", "$$", "`", "```", "\n", "\n\n", "    ", "> ", "a", "|", "[", "](", ")", "![", "\\"]
PIECES += ["<i title='", "'>", "<!--", "-->", "<pre>", "<", "www.a.org/", "$x$"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_formula_shows_as_its_slot(source):
    assert SLOT_PREFIX not in parse_markdown(source).get_text()


def test_every_way_to_write_a_picture_reaches_the_page_the_slides_and_the_kit(tmp_path):
    names = ["a b.png", "fig(1).png", "art/by reference.png", "in html.png", "e\u0301.png"]
    write_files(tmp_path / "course", dict.fromkeys(names, base64.b64decode(picture(4, 4))))
    write(
        tmp_path,
        "week",
        "---\n# Pictures\n![](<a b.png>) ![](fig(1).png 'Title')\n\n---",
        "![Alt $x$][it]\n\n[it]: ./art/by%20reference.png",
        '<IMG width=50 SRC="in html.png"> ![](\xe9.png) `![](code.png)` <!-- ![](old.png) -->',
        "```nosuchlanguage\n![](fenced.png)\n```\n\n---",
    )
    assert ["no description" in note for note in publish(tmp_path).notes] == [True, True]
    for page in ("lectures/week.html", "slides/week.html"):
        shown = [unquote(image["src"]) for image in read(tmp_path, page).select("img")]
        assert shown == [f"../student-kit/lectures/{name}" for name in names]
    assert all((tmp_path / "public/student-kit/lectures" / name).is_file() for name in names)


def test_a_refusal_names_each_notebook_and_cell(tmp_path):
    write(tmp_path, "one", "# One", 'Look:\n<img src="lost one.png">', "![](attachment:gone.png)")
    write(tmp_path, "two", "# Two\n[Data](../course.toml)")
    with pytest.raises(CourseError) as refusal:
        publish(tmp_path)
    assert str(refusal.value).split("\n  ")[1:] == [
        "course/one.ipynb, cell 2 (`Look:`): `lost one.png` is not a file that students get.",
        "course/one.ipynb, cell 3 (`![](attachment:gone.png)`): it has no attachment `gone.png`.",
        "course/two.ipynb, cell 1 (`# Two`): `../course.toml` is not a file that students get.",
    ]
    assert not (tmp_path / "public").exists()


def test_links_reach_headings_by_jupyterlab_s_anchors(tmp_path):
    headings = ["The Cramér-Rao bound", "2. Größe", "推定", r"On $\mu$", "Recap", "Recap"]
    write(tmp_path, "one", r"# All about $\theta$", *(f"## {text}" for text in headings))
    links = [f"[link](<one.ipynb#{text.replace(' ', '-')}>)" for text in headings[:-1]]
    write(tmp_path, "two", "# Two", " ".join(links), "[Mistyped](one.ipynb#Recup)")
    (note,) = publish(tmp_path).notes
    assert note.startswith("course/two.ipynb, cell 3") and "`#Recup` is no heading" in note
    one = read(tmp_path, "lectures/one.html")
    anchors = [heading["id"] for heading in one.select("article h2")]
    found = read(tmp_path, "lectures/two.html").find_all("a", string="link")
    assert [unquote(a["href"]) for a in found] == [
        f"../lectures/one.html#{a}" for a in anchors[:-1]
    ]
    assert len(set(anchors)) == len(headings)
    assert one.title.text.startswith("All about θ")
    assert formulas(read(tmp_path, "index.html").select_one(".week h3")) == [r"\theta"]


def test_a_reference_links_only_to_an_equation_that_it_must_mean(tmp_path):
    write(tmp_path, "one", "# One", r"$$a \tag{1.1}$$ $$b \tag{2}$$ $$c \tag{9.9}$$ By (2).")
    write(tmp_path, "three", "# Three", r"$$c \tag{9.9}$$")
    write(tmp_path, "two", "# Two", "By (1.1), not (1.2), (2), (9.9), f(1.1), `(1.1)` or $(1.1)$.")
    publish(tmp_path)
    for page, number in (("lectures/one", "2"), ("lectures/two", "1.1"), ("slides/two", "1.1")):
        (link,) = read(tmp_path, f"{page}.html").select("a.equation")
        assert link["href"] == f"../lectures/one.html#equation-{number}"


def test_a_lecture_whose_title_is_skipped_has_no_slides(tmp_path):
    title = new_markdown_cell("# Primer", metadata={"slideshow": {"slide_type": "skip"}})
    write_lecture(tmp_path, "primer", [title, new_markdown_cell("## Arrays")])
    publish(tmp_path)
    assert not (tmp_path / "public" / "slides").exists()
    assert not read(tmp_path, "index.html").find("a", string="Slides")
