import re
from html import unescape

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.notebooks.cells import Cell
from autograder.notebooks.markup import code_html, comment_html, markdown_html, message_html
from autograder.notebooks.maths import Typesetter
from autograder.notebooks.rendering import outputs_html, source_html
from tests import active_content
from tests.active_content import ATTACHMENTS, PIXEL, active_parts


def render(source, **options):
    return markdown_html(source, Typesetter(), **options)


def text_of(html):
    return unescape(re.sub(r"<[^>]*>", "", html))


@pytest.mark.parametrize(
    "source",
    [
        "$a<b$",
        "$ x_1 * y_1 + x_2 * y_2 $",
        "text $$\\sum_i x_i$$ text",
        "$$\n\\begin{aligned}\na &= b \\\\\n\n- c &= d\n\\end{aligned}\n\\tag{2.1}\n$$",
        "\\begin{align}\na &= b\n\\end{align}",
        "\\begin{eqnarray}\na &= b\n\\end{eqnarray}",
        "\\\\(x\\\\)",
        "\\\\[x\\\\]",
        r"so \(\hat\mu\) is",
        r"\[ E[X] = \begin{cases} a \\[2pt] b \end{cases} \]",
        "$2 x$",
        "| a |\n| - |\n| $p(x | \\theta)$ |",
        "- item\n\n  $$\n  \\mbox{if } x\n  $$",
    ],
)
def test_maths_as_jupyterlab_takes_it(source):
    html = render(source)
    assert html.count("<math") == 1
    assert not {"$", "\\"} & set(text_of(html))


@pytest.mark.parametrize(
    "source", ["`$x$`", "```python\n$x$\n```", "    $x$", r"\$x\$", "$x\n\nx$", "``a`$x$``"]
)
def test_dollars_that_are_not_maths(source):
    assert "<math" not in render(source)
    assert text_of(render(source)).count("$") == 2


def test_an_equation_keeps_its_label_and_gains_none():
    assert "(2.1)" in render(r"$$x \tag{2.1}$$")
    assert "(1)" not in render(r"\begin{equation}x\end{equation}")


def test_faulty_maths_and_bare_comparisons_stay_readable():
    assert text_of(render(r"$\frak{a<b$")).strip() == r"\frak{a<b"
    assert text_of(render("if x<y and y>0")).strip() == "if x<y and y>0"


def test_only_the_instructor_defines_macros():
    typesetter = Typesetter()
    markdown_html(r"$\newcommand{\R}{\mathbb{R}}$", typesetter, trusted=True)
    markdown_html(r"$\renewcommand{\R}{Q}$", typesetter)
    assert text_of(markdown_html(r"$\R$", typesetter)).strip() == "\N{DOUBLE-STRUCK CAPITAL R}"


@pytest.mark.parametrize(
    "source", ["$" + "{" * 40_000 + "$", r"$\def\a#1{\a{#1#1}}\a x$", "<div>" * 200_000], ids=len
)
def test_what_would_exhaust_the_converters_is_shown_as_typed(source):
    assert text_of(render(source)).strip() == source.strip("$")


@settings(derandomize=True, deadline=None, max_examples=400)
@given(active_content.markdown)
def test_no_markdown_stays_active(source):
    assert active_parts(render(source)) == []


def test_no_output_stays_active():
    assert active_parts(outputs_html(active_content.OUTPUTS, Typesetter())) == []


def test_pictures_are_embedded_or_left_out():
    source = (
        f"![](attachment:dot.png) ![](data:image/png;base64,{PIXEL}) <img src='my%20fit.png'> "
        "![](attachment:forged.png) ![](key.py) ![](attachment:dot.png)"
    )
    files = {"my fit.png": b"png", "key.py": b"secret"}
    html = source_html(Cell("markdown", source, attachments=ATTACHMENTS), Typesetter(), files.get)
    assert re.findall(r'base64,([^"]*)', html) == [PIXEL, PIXEL, "cG5n"]


def test_long_output_is_cut_and_says_so():
    output = {"output_type": "stream", "name": "stdout", "text": "\x1b[31m" + "x" * 29_995}
    html = outputs_html([output], Typesetter())
    assert "10,000 more characters" in html and "[31m" not in html


@settings(derandomize=True, deadline=None)
@given(st.text("\"'\\#<>&;\n if1x", min_size=1).filter(str.strip))
def test_colouring_changes_no_code(source):
    assert text_of(code_html(source)) == source.strip("\n")


def test_code_is_coloured_by_what_python_makes_of_it():
    html = code_html('if x<1e-3: f"{y} # text"  # why')
    assert '<span class="keyword">if</span> x&lt;<span class="number">1e-3</span>' in html
    assert '</span>y<span class="string">} # text"</span>' in html
    assert html.count('class="comment"') == 1


def test_a_message_is_text_with_code():
    assert message_html("`a<b` <i>") == "<code>a&lt;b</code> &lt;i&gt;"


@pytest.mark.parametrize(
    "typed",
    [
        "You need a<b and b>c",
        "a<b>c, 0<p>1 and i<a x=1>2",
        "<p and q>0",
        "2*a*b, x*(1-x)*n and (a+b)*c*(d+e)",
        "a**2 + b**2",
        "f(x^*) = g(x^*)",
        "n *p*(1-p)",
        "E[X](1-p) and n![k](n-k)",
        "[1]: Bishop",
        "np.__version__ and __init__",
        "from $5 to $10",
        "<!-- a note --> List<int> <script>x</script>",
    ],
)
def test_typed_text_arrives_whole(typed):
    assert text_of(render(typed)).strip() == typed
    assert text_of(comment_html(typed, Typesetter())).strip() == typed


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["*", "**", "<", ">", " and ", "_", " * ", "<=", "/"]),
            st.sampled_from(["a", "b", "p", "2", "em", "(1-p)", "E[X]", "E[X](n)", "f(x^*)"]),
        ),
        max_size=8,
    )
)
def test_no_arithmetic_loses_a_sign(terms):
    typed = "x" + "".join(operator + operand for operator, operand in terms)
    assert text_of(render(typed)).strip() == typed


@pytest.mark.parametrize(
    ("typed", "element"),
    [
        ("a *word*, here", "<em>word</em>"),
        ("**Answer:** (**two** words)", "<strong>two</strong>"),
        ("*the product a*b*", "<em>the product a*b</em>"),
        ("这是**重点**吧", "<strong>重点</strong>"),
        ("a<b and b>c is <b>true</b>", "a&lt;b and b&gt;c is <b>true</b>"),
        ("x<sup>2</sup><br>", "<sup>2</sup><br>"),
        ("[a page](https://a.example)", 'href="https://a.example"'),
        (r"in \[0, 1\]", "[0, 1]"),
        ("$95% CI$", "<mi>I</mi>"),
    ],
)
def test_typed_markup_still_works(typed, element):
    assert element in render(typed)


def test_a_comment_keeps_its_line_breaks():
    assert "one<br>\ntwo" in comment_html("one\ntwo", Typesetter())


def test_an_instructor_s_escaped_dollar_loses_its_backslash_except_in_code():
    html = markdown_html(r"From \\$5 to \$6, as `\$7`", Typesetter(), trusted=True)
    assert text_of(html).strip() == r"From $5 to $6, as \$7"


def test_only_a_picture_with_no_description_is_given_one():
    typed = '<img width=" alt="> <img alt="<img x>">'
    pictures = BeautifulSoup(markdown_html(typed, Typesetter(), trusted=True), "html.parser")("img")
    assert [picture["alt"] for picture in pictures] == ["A picture", "<img x>"]
