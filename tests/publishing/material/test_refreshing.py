import subprocess
import time

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from autograder.errors import CourseError
from autograder.publishing.material import refreshing
from autograder.publishing.material.stamp import is_fresh, read_lecture
from autograder.publishing.material.support import read_support
from autograder.workspace.course import open_course
from tests.courses import REPO, run
from tests.publishing.small import code, edit, refresh, write_lecture


def stale(root):
    support = read_support(open_course(root))
    paths = sorted((root / "course").glob("*.ipynb"))
    return [path.stem for path in paths if not is_fresh(read_lecture(path), support)]


def test_the_shipped_lectures_are_fresh():
    assert stale(REPO) == [], "Run `mle-course refresh`, and commit the lectures."


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("week1.ipynb", "print(", "print(1 + ", ["week1"]),
        ("week1.ipynb", '"3\\n"', '"4\\n"', ["week1"]),
        ("week1.ipynb", "Adding up", "Sums", []),
        ("week1.ipynb", '"execution_count": 1', '"execution_count": 7', []),
        ("data/zebra.csv", "40", "41", ["week2_zebra"]),
        ("data/README.md", "Ours", "Mine", []),
        ("tools.py", "sum(", "max(", ["week1", "week2_zebra"]),
        ("tools.py", 'total("data', '1 + total("data', ["week2_zebra"]),
    ],
)
def test_a_lecture_goes_stale_with_what_it_depends_on(root, file, old, new, expected):
    edit(root / "course" / file, old, new)
    assert stale(root) == expected


def test_a_clone_with_windows_line_endings_and_a_blank_last_cell_is_fresh(root, tmp_path):
    path = root / "course" / "week1.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells.append(new_code_cell(""))
    nbformat.write(notebook, path)
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.edu", "-c", "core.autocrlf=true"]
    for step in (["init"], ["add", "course"], ["commit", "-m", "."], ["clone", ".", "../clone"]):
        subprocess.run([*git, *step], cwd=root, check=True, capture_output=True)
    assert b"\r\n" in (tmp_path / "clone" / "course" / "tools.py").read_bytes()
    assert stale(tmp_path / "clone") == []


def test_refresh_runs_only_what_changed_and_checks_the_solutions(root):
    edit(root / "course" / "data" / "first.csv", "2", "20")
    edit(root / "source" / "week2_zebra" / "week2_zebra.ipynb", "range(2)", "range(3)")
    untouched = (root / "course" / "week2_zebra.ipynb").stat().st_mtime_ns
    done = run(root, "refresh", check=False)
    assert done.stdout.splitlines() == [
        "course/week1.ipynb: run, outputs stored",
        "course/week2_zebra.ipynb: up to date",
        "source/week1/week1.ipynb: passes nbval",
    ]
    assert done.returncode == 1
    assert "week2_zebra.ipynb fails under nbval" in done.stderr
    assert "AssertionError" in done.stderr
    assert nbformat.read(root / "course" / "week1.ipynb", 4).cells[1].outputs[0].text == "21\n"
    assert (root / "course" / "week2_zebra.ipynb").stat().st_mtime_ns == untouched
    assert stale(root) == []


def test_ids_and_slide_types_stay_and_nothing_of_the_run_is_stored(tmp_path):
    slider = "from ipywidgets import interact\ninteract(lambda n: print(n), n=3);"
    cells = [
        code("one", "print(1, flush=True)\nprint(2)", slideshow={"slide_type": "fragment"}),
        code("two", slider, tags=["slider"]),
    ]
    write_lecture(tmp_path, "a", cells)
    edit(tmp_path / "course" / "a.ipynb", '"name": "python3"', '"name": "some-other-kernel"')
    refresh(tmp_path)
    notebook = nbformat.read(tmp_path / "course" / "a.ipynb", 4)
    assert [(c.id, c.metadata) for c in notebook.cells] == [(c.id, c.metadata) for c in cells]
    assert [[output.text for output in cell.outputs] for cell in notebook.cells] == [["1\n2\n"], []]
    assert set(notebook.metadata) == {"kernelspec", "mle_course_stamp"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('open("data/" + "first" + ".csv")', "begins `open(.*FileNotFoundError.*names in full"),
        ("import os; os._exit(1)", "the kernel died"),
        ("import ipywidgets\nipywidgets.interact(lambda n: 1 / n, n=0)", "slider.*ZeroDivision"),
    ],
)
def test_a_failing_lecture_is_explained_and_left_as_it_was(root, source, message):
    write_lecture(root, "week1", [code("bad", source)])
    before = (root / "course" / "week1.ipynb").read_bytes()
    failure, other = refresh(root)
    with pytest.raises(CourseError, match=f"(?s)course/week1.ipynb.*{message.replace('(', '.')}"):
        raise failure
    assert "up to date" in other
    assert (root / "course" / "week1.ipynb").read_bytes() == before


@pytest.mark.parametrize("content", ["<<<<<<< HEAD", "[]", '{"cells": [1], "metadata": {}}', ""])
def test_a_damaged_lecture_is_named(root, content):
    (root / "course" / "week1.ipynb").write_text(content)
    assert "course/week1.ipynb is not a readable notebook" in str(refresh(root)[0])


def test_a_reply_that_arrives_while_a_widgets_output_is_handled_is_not_missed(monkeypatch):
    handle = NotebookClient.process_message

    def handle_slowly(client, message, *where):
        if message["msg_type"] == "stream":
            time.sleep(1)  # As on a busy machine, the cell ends in the meantime.
        return handle(client, message, *where)

    monkeypatch.setattr(NotebookClient, "process_message", handle_slowly)
    monkeypatch.setattr(refreshing, "CELL_SECONDS", 30)
    source = "import ipywidgets, time\nwith ipywidgets.Output():\n    print(1)\ntime.sleep(0.3)"
    started = time.monotonic()
    refreshing.run_lecture("a", new_notebook(cells=[new_code_cell(source)]), {})
    assert time.monotonic() - started < refreshing.CELL_SECONDS
