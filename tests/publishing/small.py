"""A two-week course. Whatever belongs to the second week has "zebra" in it."""

import base64
import io
import zipfile
from datetime import UTC, datetime

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from PIL import Image

from autograder.publishing.material.refreshing import refresh_lectures
from autograder.publishing.material.schedule import list_weeks
from autograder.publishing.output.publish import publish_course
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files
from tests.courses import KERNEL, answer, graded, prose, solved, write_source

WEEK_ONE = datetime(2027, 1, 11, 9, tzinfo=UTC)
WEEK_TWO = datetime(2027, 1, 18, 9, tzinfo=UTC)
SEED = 918273645546372819

FILES = {
    "course.toml": f"""\
title = "Odds & <ends> *1*"
seed = {SEED}
[assignments.week1]
release = 2027-01-11 09:00:00
due = 2027-01-17
[assignments.week2_zebra]
release = 2027-01-18 09:00:00
""",
    "course/tools.py": """\
def total(path):
    return sum(_numbers(path))


def _numbers(path):
    return map(int, open(path).read().split())


# Only the zebra week needs this.
def zebra():
    return total("data/zebra.csv")
""",
    "course/data/first.csv": "1\n2\n",
    "course/data/zebra.csv": "40\n2\n",
    "course/data/README.md": "| first.csv | Ours |\n| zebra.csv | Theirs |\n",
    "course/zebra-exam.txt": "No lecture names this file.",
    "course/notation.md": "# Symbols\n<!-- week: week1 -->\n$n$\n<!-- week: week2_zebra -->\nzebra",
}


def code(cell_id, source, **metadata):
    return new_code_cell(source, id=cell_id, metadata=metadata)


def picture(width, height):
    buffer = io.BytesIO()
    Image.new("RGB", (width, height), "teal").save(buffer, format="png")
    return base64.b64encode(buffer.getvalue()).decode()


def write_lecture(root, name, cells):
    notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    write_files(root / "course", {f"{name}.ipynb": nbformat.writes(notebook).encode()})


def write_course(root):
    write_files(root, {name: text.encode() for name, text in FILES.items()})
    first = [
        prose("title", "# Adding up\nSee [next week](week2_zebra.ipynb), [data](data/first.csv)."),
        code("sum", 'import tools\nprint(tools.total("data/first.csv"))'),
    ]
    write_lecture(root, "week1", first)
    second = [prose("title", "# The zebra"), code("sum", "import tools\nprint(tools.zebra())")]
    write_lecture(root, "week2_zebra", second)
    for name, function in (("week1", "double"), ("week2_zebra", "zebra")):
        cells = [
            prose("ask", f"# Write {function}"),
            answer("work", solved(f"{function}(x)", "return sum(x for _ in range(2)) + 0 * 1234")),
            graded("test", 2, f"assert {function}(1) == 2", f"assert {function}(47110) == 94220"),
        ]
        write_source(root, cells, name, name)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def refresh(root):
    course = open_course(root)
    return list(refresh_lectures(course, list_weeks(course)))


def publish(root, moment=WEEK_ONE):
    return publish_course(open_course(root), root / "public", moment)


def published(root):
    """Every published file, with those in each zip's one folder as `ZIP:PATH`."""
    files = read_files(root / "public")
    for name in [name for name in files if name.endswith(".zip")]:
        with zipfile.ZipFile(io.BytesIO(files.pop(name))) as archive:
            for inner in archive.namelist():
                files[f"{name}:{inner.partition('/')[2]}"] = archive.read(inner)
    return files
