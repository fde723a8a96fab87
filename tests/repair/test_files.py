"""Limits, and what is safe to write."""

import subprocess
import sys

import pytest

from autograder.notebooks.cells import write_notebook
from autograder.workspace.files import read_files, write_files
from autograder.workspace.settings import Limits
from tests.repair.notebooks import (
    ANSWERS,
    FULL,
    assert_valid,
    checked_repair,
    code,
    encoded,
    notebook_of,
    score,
    zipped,
)


def nested_zip(depth):
    return zipped({"a.zip": nested_zip(depth - 1)} if depth else {"a.txt": b""})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.zip", zipped({"ps1.ipynb": bytes(1_100_000)}), "limits.input_mb"),
        ("a.zip", zipped({f"{n}.zip": zipped({"a": bytes(600_000)}) for n in "12"}), "input_mb"),
        ("a.zip", zipped({f"{n}.ipynb": b"" for n in range(51)}), "limits.files"),
        ("a.zip", nested_zip(21), "limits.nesting"),
        ("a.zip", zipped({"a/" * 21 + "ps1.ipynb": b""}), "limits.nesting"),
        ("ps1.ipynb", b"[" * 21 + b"]" * 21, "limits.nesting"),
        ("ps1.ipynb", b"[" * 100_000, "limits.nesting"),
        ("ps1.ipynb", b"[]" * 5_000_001, "brackets"),
        ("ps1.ipynb", encoded({"cells": [code("")] * 2001}), "2000 cells"),
        ("ps1.ipynb", encoded({"cells": [code("x" * 2_000_001)]}), "2 MB"),
        ("ps1.ipynb", encoded({"cells": [code("\n" * 100_001)]}), "100,000 lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused_with_its_cause(template, name, content, cause):
    repaired = checked_repair({name: content}, [template], Limits(input_mb=1, files=50, nesting=20))
    assert not repaired.notebooks
    assert any(cause in doubt.cause and name in doubt.cause for doubt in repaired.doubts)


def test_an_archive_of_data_stays_packed(template):
    data = zipped({f"{n}.csv": b"" for n in range(9)})
    files = {"ps1.ipynb": encoded(notebook_of(template)), "data.zip": data}
    repaired = checked_repair(files, [template], Limits(files=5))
    assert (repaired.files, repaired.doubts) == ({"data.zip": data}, [])


def test_other_files_lie_beside_the_notebook_without_clutter(template):
    answers = ANSWERS | {"why": "See my_tools.ipynb."}
    inner = {"ps1.ipynb": encoded(notebook_of(template, answers)), "data/a.csv": b"1"}
    inner |= dict.fromkeys(["my_tools.ipynb", "Untitled.ipynb"], encoded({"cells": []}))
    inner |= dict.fromkeys([".DS_Store", "__pycache__/a.pyc", ".git/HEAD", "timestamp.txt"], b"")
    files = {"a.zip": zipped({f"week/{name}": inner[name] for name in inner}), "tools.py": b""}
    repaired = checked_repair(files, [template])
    assert sorted(repaired.files) == ["data/a.csv", "my_tools.ipynb", "tools.py"]


def test_no_file_name_escapes_or_clashes(template, tmp_path):
    names = [
        "../../up",
        "/absolute",
        "..\\back",
        "a",
        "a/b",
        "ps1.ipynb/c",
        "é" * 300,
        "line\nbreak",
    ]
    packed = zipped({"ps1.ipynb": encoded(notebook_of(template)), **dict.fromkeys(names, b"x")})
    repaired = checked_repair({"a.zip": packed, "bad\udcff": b"x"}, [template])
    write_files(tmp_path / "in" / "here", {**repaired.files, "ps1.ipynb": b""})
    written = {name.removeprefix("in/here/") for name in read_files(tmp_path)}
    assert written == {"up", "absolute", "back", "a", "é" * 120, "line_break", "bad_", "ps1.ipynb"}


def test_a_file_renamed_for_windows_has_its_own_name_while_it_is_graded(template):
    files = {"ps1.ipynb": encoded(notebook_of(template)), "%61ux.py": b"x = 1"}
    assert checked_repair(files, [template]).files == {"aux.py": b"x = 1"}


def test_outputs_are_kept_but_nothing_personal_or_unwritable(template):
    notebook = notebook_of(template)
    about = {
        "executionInfo": {
            "user": {"displayName": "Given Family", "photoUrl": "https://example.org"}
        }
    }
    outputs = [
        {"output_type": "stream", "name": "stdout", "text": ["a\n", "b\ud800"]},
        {"output_type": "display_data", "data": {"a/b+json": float("nan")}, "metadata": about},
        "not an output",
    ]
    own = code("pass") | {"metadata": about, "outputs": outputs}
    notebook["cells"] += [own | {"id": name} for name in ("title", "not valid!", "same", "same")]
    repaired = checked_repair({"ps1.ipynb": encoded(notebook)}, [template])
    aligned = repaired.notebooks["ps1"]
    assert_valid(aligned)
    assert (score(repaired), aligned[-1].cell.outputs[0]["text"]) == (FULL, "a\nb?")
    assert b"Given Family" not in write_notebook([item.cell for item in aligned], {})


def test_a_scan_beside_a_blank_written_answer_is_pointed_out(template):
    answers = {name: source for name, source in ANSWERS.items() if name != "why"}
    files = {"ps1.ipynb": encoded(notebook_of(template, answers)), "proof.jpg": b""}
    [doubt] = checked_repair(files, [template]).doubts
    assert ("`proof.jpg`" in doubt.cause, doubt.unless_full_marks) == (True, False)


def test_code_in_another_encoding_is_graded_with_a_doubt(template):
    content = encoded(notebook_of(template)).replace(b"twice = x + x", b"twice = x + x  # \xe9")
    repaired = checked_repair({"ps1.ipynb": content}, [template])
    assert (score(repaired), [doubt.unless_full_marks for doubt in repaired.doubts]) == (
        FULL,
        [True],
    )


def test_repair_imports_neither_nbformat_nor_nbgrader():
    check = (
        "import sys, autograder.repair.submission; print({'nbformat','nbgrader'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"
