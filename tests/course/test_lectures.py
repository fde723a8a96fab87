"""The rules that every lecture in course/ keeps."""

import ast
import re
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest

COURSE = Path(__file__).parents[2] / "course"
NOTEBOOKS = sorted(COURSE.glob("*.ipynb"))
PRIMER, *LECTURES = NOTEBOOKS
SLIDE_TYPES = {"slide", "subslide", "fragment", "-", "notes", "skip"}
STUDENTS_HAVE = {"figures", "ipywidgets", "matplotlib", "numpy", "scipy", "sympy"}
MATHS = re.compile(r"\$\$.*?\$\$|\$.*?\$", re.DOTALL)

every_lecture = pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)
every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def read(path):
    return nbformat.read(path, nbformat.NO_CONVERT)


def cells(path, cell_type):
    return [cell for cell in read(path).cells if cell.cell_type == cell_type]


def prose(path):
    return "\n\n".join(cell.source for cell in cells(path, "markdown"))


def pictures(cell):
    return [output for output in cell.get("outputs", []) if "image/png" in output.get("data", {})]


def is_slider(cell):
    return "slider" in cell.metadata.get("tags", [])


def equation_labels(path):
    return re.findall(r"\\tag\{(.*?)\}", prose(path))


def glossary_rows(path):
    """The cells of each row under this lecture's mark."""
    text = (COURSE / "glossary.md").read_text(encoding="utf-8")
    week = text.split(f"<!-- week: {path.stem} -->")[1].split("<!--")[0]
    lines = [line for line in week.splitlines() if line.startswith("|")]
    header, _, *rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    assert header == ["term", "also called", "meaning", "section"]
    return rows


def test_the_primer_promises_the_values_that_its_exercises_give(lecture):
    computed = lecture(PRIMER.stem)
    assert f"({np.mean(np.abs(computed['x'] - 3))})" in prose(PRIMER)
    assert f"({np.mean(computed['mass'] > 5000):.3f})" in prose(PRIMER)
    assert "({:g}, {:g} and {:g})".format(*np.sum(computed["X"] ** 2, axis=1)) in prose(PRIMER)


def test_lectures_are_numbered_from_one():
    assert LECTURES
    assert [int(path.name[:2]) for path in LECTURES] == list(range(1, len(LECTURES) + 1))


@every_notebook
def test_is_a_small_valid_notebook(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert (notebook.nbformat, notebook.nbformat_minor) == (4, 5)
    assert notebook.metadata.kernelspec.name == "python3"
    assert path.stat().st_size < 600_000


@every_lecture
def test_runs_from_title_to_recap(path):
    headings = re.findall(r"^(#{1,2}) (.*)", prose(path), re.MULTILINE)
    (level, title), *sections = headings
    assert level == "#"
    assert title.startswith(f"Lecture {int(path.name[:2])}: ")
    assert {level for level, _ in sections} == {"##"}
    titles = [title for _, title in sections]
    assert "Recap" in titles
    # Hints cite a section by its title, as plain text.
    assert len(set(titles)) == len(titles)
    assert not [title for title in titles if re.search(r"[$`*\\]", title)]


@every_lecture
def test_cell_ids_are_names_and_not_random(path):
    ids = [cell.id for cell in read(path).cells]
    assert not [name for name in ids if re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f-]{27})?", name)]


@every_lecture
def test_every_cell_has_a_slide_type(path):
    types = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in read(path).cells]
    assert types[0] == "slide"
    assert set(types) <= SLIDE_TYPES


@every_notebook
def test_outputs_are_stored_and_clean(path):
    for cell in cells(path, "code"):
        assert cell.execution_count or is_slider(cell), f"{cell.id} was not run"
        assert "execution" not in cell.metadata, f"{cell.id} stores its timing"
        for output in cell.outputs:
            assert output.output_type != "error", cell.id
            assert output.get("name") != "stderr", cell.id
    assert "widgets" not in read(path).metadata


@every_lecture
def test_has_four_to_seven_figures_with_alt_text(path):
    found = [picture for cell in cells(path, "code") for picture in pictures(cell)]
    assert 4 <= len(found) <= 7
    for picture in found:
        assert len(picture.metadata["image/png"]["alt"].split()) >= 5


@every_notebook
def test_text_follows_every_figure(path):
    everything = read(path).cells
    for cell, following in zip(everything, [*everything[1:], None], strict=True):
        if pictures(cell):
            assert following and following.cell_type == "markdown", cell.id
            assert not following.source.startswith("#"), cell.id


@every_lecture
def test_has_one_slider_and_a_still_picture_of_it(path):
    code = cells(path, "code")
    (slider,) = filter(is_slider, code)
    assert "nbval-ignore-output" in slider.metadata.tags
    assert slider.metadata.slideshow.slide_type == "skip"
    assert slider.outputs == []
    still = [cell for cell in code[: code.index(slider)] if pictures(cell)][-1]
    own_functions = re.findall(r"^def (\w+)", "\n".join(c.source for c in code), re.MULTILINE)
    assert any(name in slider.source and name in still.source for name in own_functions)


@every_lecture
def test_has_four_to_six_exercises_with_folded_answers(path):
    exercises = [cell for cell in read(path).cells if "exercise" in cell.metadata.get("tags", [])]
    assert 4 <= len(exercises) == prose(path).count("**Check yourself.**") <= 6
    for cell in exercises:
        # Without the blank lines, JupyterLab would show the answer's Markdown raw.
        question, answer = cell.source.split("\n\n<details>\n<summary>Answer</summary>\n\n")
        assert question.startswith("**Check yourself.**"), cell.id
        assert answer.endswith("\n\n</details>"), cell.id
        assert "tempting" in answer, f"{cell.id} does not discuss the wrong answer"


@every_lecture
def test_sets_definitions_and_results_apart(path):
    quotes = re.findall(r"(?:^>.*\n?)+", prose(path), re.MULTILINE)
    assert [q for q in quotes if not re.match(r"> \*\*(Definition|Result) \(.+?\)\.\*\*", q)] == []
    assert {quote.split()[1] for quote in quotes} == {"**Definition", "**Result"}
    # JupyterLab would take the ">" of a formula's second line for a part of the formula.
    assert [line for quote in quotes for line in quote.splitlines() if line.count("$") % 2] == []
    assert [line for quote in quotes for line in quote.splitlines() if line.count("$$") % 2] == []


@every_lecture
def test_the_glossary_holds_its_definitions_and_links_to_its_sections(path):
    rows = glossary_rows(path)
    titles = re.findall(r"^## (.*)", prose(path), re.MULTILINE)
    links = {f"[{title}]({path.name}#{title.replace(' ', '-')})" for title in titles}
    assert {link for *_, link in rows} <= links
    for defined in re.findall(r"\*\*Definition \((.+?)\)\.\*\*", prose(path)):
        for name in defined.split(" and "):
            assert any(name.startswith(term) for term, *_ in rows), name


@every_notebook
def test_imports_only_what_students_have(path):
    modules = set()
    for cell in cells(path, "code"):
        for node in ast.walk(ast.parse(cell.source)):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module)
    assert {name.split(".")[0] for name in modules} <= STUDENTS_HAVE | sys.stdlib_module_names


@every_notebook
def test_names_no_path_of_a_machine(path):
    text = re.sub(r'"image/png": ".*"', "", path.read_text(encoding="utf-8"))
    assert not re.findall(r"/(?:home|root|tmp|usr|work|Users)/\S*|site-packages", text)


@every_notebook
def test_every_dollar_sign_is_closed(path):
    for cell in cells(path, "markdown"):
        assert "$" not in MATHS.sub("", cell.source.replace(r"\$", "")), cell.id


@every_lecture
def test_equations_are_numbered_in_order(path):
    labels = equation_labels(path)
    assert labels == [f"{int(path.name[:2])}.{i + 1}" for i in range(len(labels))]


@every_lecture
def test_cited_equations_exist(path):
    known = {label for lecture in LECTURES for label in equation_labels(lecture)}
    assert set(re.findall(r"\(([1-9]\.\d+)\)", MATHS.sub("", prose(path)))) <= known


@pytest.mark.parametrize("path", sorted(COURSE.glob("data/*.csv")), ids=lambda path: path.name)
def test_data_is_all_numbers_and_has_its_credit(path):
    table = np.genfromtxt(path, delimiter=",", names=True)
    assert all(np.isfinite(table[column]).all() for column in table.dtype.names)
    readme = (path.parent / "README.md").read_text(encoding="utf-8")
    described, credited = readme.split("## Sources and licences")
    assert f"| `{path.name}` | " in described
    assert f"| `{path.name}` | " in credited
