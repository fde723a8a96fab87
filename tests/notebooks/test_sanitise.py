import base64

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters import markdown2html_mistune, strip_files_prefix

from autograder.notebooks.cells import Cell, write_notebook
from autograder.notebooks.sanitise import defuse_cell, defuse_markdown, defuse_outputs
from tests import active_content
from tests.active_content import ATTACHMENTS, BREAKOUT, PIXEL, SVG, active_parts


def as_stock_formgrader(source):
    return strip_files_prefix(markdown2html_mistune(source))


def shown(data, metadata=None):
    output = {"output_type": "display_data", "data": data, "metadata": metadata or {}}
    return defuse_outputs([output])[0]


def assert_valid(outputs):
    written = write_notebook([Cell("code", "", "cell", outputs=outputs)], {})
    nbformat.validate(nbformat.reader.reads(written))


def test_stock_formgrader_is_open_to_what_these_tests_try():
    assert active_parts(as_stock_formgrader("[link](files/javascript:alert(1))"))
    assert active_parts(as_stock_formgrader("<img src=x onerror=alert(1)>"))


@settings(derandomize=True, deadline=None, max_examples=400)
@given(active_content.markdown)
def test_no_markdown_stays_active(source):
    assert active_parts(as_stock_formgrader(defuse_markdown(source))) == []


@pytest.mark.parametrize(
    "source",
    [
        "The **mean** is $\\bar x$, and $a < b$ & $b > 0$.\n\n> A quote\n\n- [a link](https://a.example)",
        "x<sup>2</sup><br>`a[0] < 1`",
        f"![my plot](data:image/png;base64,{PIXEL}) ![](figures/fit.png)",
        '<img src="fit.png" width="300">',
    ],
)
def test_ordinary_markdown_is_unchanged(source):
    assert defuse_cell(Cell("markdown", source)).source == source


@pytest.mark.parametrize("tex", ["a<b", r"0<x \land y>0", "a<b>c", "E[X](1-p)", "n![x]"])
def test_maths_survives_stock_formgrader(tex):
    html = as_stock_formgrader(defuse_markdown(f"${tex}$"))
    escaped = tex.replace("<", "&lt;").replace(">", "&gt;")
    assert f"${escaped}$".replace(" ", "") in html.replace(" ", "")


def test_only_real_pictures_stay_attached():
    source = "![a](attachment:dot.png) ![b](attachment:forged.png)"
    cell = defuse_cell(Cell("markdown", source, attachments=ATTACHMENTS))
    assert list(cell.attachments) == ["dot.png", "drawing.svg"]
    assert cell.source == "![a](attachment:dot.png) (missing picture: forged.png)"


def test_metadata_keeps_nbgraders_roles_alone():
    roles = {"grade_id": "why-1", "grade": True, "points": 1.5, "schema_version": 3}
    metadata = {"nbgrader": {**roles, "checksum": BREAKOUT}, "raw_mimetype": "text/html"}
    cell = defuse_cell(Cell("raw", "<script>", BREAKOUT, {**metadata, "trusted": True}))
    assert cell.metadata == {"nbgrader": roles}
    assert cell.source == "< script>"
    assert cell.id.isalnum()


def test_code_is_left_as_typed():
    assert defuse_cell(Cell("code", "if a[0]<b: f[1](x)")).source == "if a[0]<b: f[1](x)"


def test_no_output_stays_active():
    outputs = defuse_outputs(active_content.OUTPUTS)
    assert_valid(outputs)
    for output in outputs:
        data = output.get("data", {})
        assert all(kind.startswith("text/") or data[kind] == PIXEL for kind in data)
        assert "text/vnd.mermaid" not in data
        assert active_parts(data.get("text/html", "") + data.get("text/latex", "")) == []
        assert active_parts(as_stock_formgrader(data.get("text/markdown", ""))) == []
        assert not {"<", '"'} & set(str(output.get("metadata")))


def test_figures_tables_and_maths_survive():
    size = {"image/png": {"width": 320, "alt": "A fit"}}
    figure = shown({"image/png": [PIXEL, "\n"], "text/plain": "<Figure>"}, size)
    assert figure["data"] == {"image/png": PIXEL, "text/plain": "<Figure>"}
    assert figure["metadata"] == size
    table = '<table tabindex="0"><tbody><tr><td colspan="2">1</td></tr></tbody></table>'
    assert shown({"text/html": f"<style>td {{}}</style>{table}"})["data"] == {"text/html": table}
    assert shown({"text/latex": r"$\frac{k}{n}$"})["data"] == {"text/latex": r"$\frac{k}{n}$"}
    drawing = shown({"image/svg+xml": SVG})["data"]["text/html"]
    assert drawing.startswith("<img ") and base64.b64encode(SVG.encode()).decode() in drawing


def test_html_too_large_to_parse_quickly_gives_way_to_its_text():
    data = {"text/html": "<div>" * 500_000, "text/plain": "a table"}
    assert shown(data)["data"] == {
        "text/plain": "[An output of the type text/html cannot be shown outside Jupyter.]\na table"
    }


words = st.sampled_from(
    [
        *("output_type", "stream", "error", "display_data", "execute_result", "name", "text"),
        *("data", "metadata", "traceback", "ename", "execution_count", "width", "alt"),
        *("text/plain", "text/html", "image/png", "image/svg+xml", PIXEL, "\ud800"),
    ]
)
json_like = st.recursive(
    words | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=4),
    max_leaves=8,
)
kinds = st.sampled_from(["stream", "error", "display_data", "execute_result"])
near_outputs = st.builds(
    lambda kind, rest: {**rest, "output_type": kind}, kinds, st.dictionaries(words, json_like)
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(near_outputs | json_like, max_size=3))
def test_anything_becomes_valid_outputs(outputs):
    assert_valid(defuse_outputs(outputs))
