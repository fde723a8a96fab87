import json

import pytest

from autograder.errors import CourseError
from autograder.notebooks.reading import as_nbformat, parse_course_notebook, parse_notebook

OUTPUT = {
    "output_type": "display_data",
    "data": {"text/plain": ["a\n", "b"], "application/json": ["kept", "apart"]},
    "metadata": {"alt": "A plot"},
}
CELL = {"cell_type": "code", "id": "a", "source": ["µ = 1\n", "µ"], "execution_count": 1}
CELL |= {"metadata": {"slideshow": {"slide_type": "slide"}}, "outputs": [OUTPUT]}
DOCUMENT = {"cells": [CELL], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
TEXT = json.dumps(DOCUMENT, ensure_ascii=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_notebook_is_read_alike_in_any_unicode_encoding(encoding):
    own = parse_course_notebook("course/week1.ipynb", TEXT.encode(encoding))
    handed_in = parse_notebook(TEXT.encode(encoding), nesting=100)
    for notebook in (own, handed_in, as_nbformat(own)):
        assert notebook.cells[0].source == "µ = 1\nµ"


def test_only_the_instructors_notebook_keeps_its_extras():
    [own] = parse_course_notebook("course/week1.ipynb", TEXT.encode()).cells
    assert own.metadata == CELL["metadata"]
    assert own.outputs == [OUTPUT | {"data": OUTPUT["data"] | {"text/plain": "a\nb"}}]
    [handed_in] = parse_notebook(TEXT.encode(), nesting=100).cells
    assert handed_in.metadata == {}
    assert handed_in.outputs == [OUTPUT | {"data": {"text/plain": "a\nb"}, "metadata": {}}]


def test_bad_bytes_are_flagged_for_a_student_and_refused_for_the_instructor():
    assert parse_notebook(TEXT.encode("cp1252"), nesting=100).garbled
    with pytest.raises(CourseError, match=r"week1\.ipynb .* not valid UTF-8"):
        parse_course_notebook("course/week1.ipynb", TEXT.encode("cp1252"))
