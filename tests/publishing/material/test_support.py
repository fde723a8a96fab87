import pytest

from autograder.errors import CourseError
from autograder.notebooks.cells import Cell
from autograder.publishing.material.edition import reference_so_far
from autograder.publishing.material.support import needed_to_read, needed_to_run

DATA = dict.fromkeys(["data/a.csv", "data/aa.csv", "one/b.csv", "two/b.csv", "my plot.png"], b"")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('load("data/a.csv")', {"data/a.csv"}),
        ("load('./data/aa.csv')", {"data/aa.csv"}),
        ('load(Path("data") / "a.csv")', {"data/a.csv"}),
        ('load(f"{folder}/a.csv")', {"data/a.csv"}),
        ('load("one/b.csv")', {"one/b.csv"}),
        ('load(folder / "b.csv")', set()),
        ("# data/a.csv comes next week", set()),
    ],
)
def test_code_needs_the_files_that_it_names(source, expected):
    assert set(needed_to_run([Cell("code", source)], DATA)) == expected


def test_text_needs_what_it_links_to_but_not_what_it_mentions():
    cell = Cell("markdown", '![A plot](my%20plot.png) <img src="one/b.csv"> Later: "data/a.csv".')
    assert set(needed_to_read([cell], DATA)) == {"my plot.png", "one/b.csv"}


def test_a_module_keeps_only_what_is_reached_through_other_modules_too():
    support = {
        "top.py": b"import os, base\n\n\n# Later.\n@cache\ndef later():\n    base.rare()\n\n\n"
        b"def now():\n    base.usual()\n",
        "base.py": b"def rare(): 'data/aa.csv'\ndef usual(): inner()\ndef inner(): 'data/a.csv'\n",
        "other.py": b"",
        **DATA,
    }
    assert needed_to_run([Cell("code", "from top import now")], support) == {
        "top.py": b"import os, base\n\n\ndef now():\n    base.usual()\n",
        "base.py": b"def usual(): inner()\ndef inner(): 'data/a.csv'\n",
        "data/a.csv": b"",
    }


def test_a_module_that_cannot_be_parsed_is_named():
    with pytest.raises(CourseError, match=r"course/figures\.py is not valid Python.*line 1"):
        needed_to_run([Cell("code", "import figures")], {"figures.py": b"def ("})


def test_notation_shows_only_the_weeks_that_are_out():
    text = "Top <!-- aside -->\n<!-- week: a -->\nA\n<!--Week:b-->\nB\n<!-- week: typo -->\nC\n"
    assert reference_so_far("notation.md", text, {"a"}).split() == ["Top", "A"]
    assert reference_so_far("notation.md", text, {"b", "c"}).split() == ["Top", "B"]
    with pytest.raises(CourseError, match="not a week mark"):
        reference_so_far("notation.md", "<!-- week b -->\nB", {"a"})
