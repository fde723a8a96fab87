"""Given data costs nothing per student, may lie elsewhere, and puts grades out of date."""

import os
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given as for_all
from hypothesis import settings, strategies

from autograder.errors import CourseError
from autograder.execution.confinement.scratch import Scratch
from autograder.releasing.audited_release import release_assignments
from autograder.workspace import given as given_module
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files
from autograder.workspace.given import DataFile, data_digest
from tests.courses import (
    answer,
    given,
    grade,
    graded,
    run,
    set_limits,
    solved,
    submit,
    write_source,
)

BIG = b"7" * 3_000_000
READS = "def first():\n    return open('{}').read(1)"
HIDDEN = "assert first() == '7'"


def write_reader(root, path):
    key = solved("first()", f"return open('{path}').read(1)")
    cells = [given("setup", "import os"), answer("first", key), graded("t", 1, "first()", HIDDEN)]
    return write_source(root, cells).parent


def outcomes(result):
    return {student: (card.score, card.review) for student, card in result.scorecards.items()}


def test_data_is_copied_once_and_never_read_back(tmp_path, monkeypatch):
    write_files(write_reader(tmp_path, "data/big.csv"), {"data/big.csv": BIG})
    set_limits(tmp_path, input_mb=1, disk_mb=1)
    for student in "abc":
        folder = submit(tmp_path, student, {"first": READS.format("data/big.csv")}).parent
        write_files(folder, {"data/big.csv": BIG if student != "c" else b"1"})
    with zipfile.ZipFile(tmp_path / "submitted/b/ps1/all.zip", "w") as archive:
        for name in ("ps1.ipynb", "data/big.csv"):
            archive.write(tmp_path / "submitted/b/ps1" / name, f"hw/{name}")
            (tmp_path / "submitted/b/ps1" / name).unlink()
    monkeypatch.setattr(given_module, "_CLOCK_TICK_NS", 0)
    load_assignment(open_course(tmp_path), "ps1")

    touched = []
    for kind, method in ((DataFile, "copy_to"), (Path, "open")):
        real = getattr(kind, method)

        def noting(self, *arguments, real=real, **options):
            touched.append(str(getattr(self, "path", self)))
            return real(self, *arguments, **options)

        monkeypatch.setattr(kind, method, noting)
    result = grade(tmp_path, jobs=1)
    assert outcomes(result) == dict.fromkeys("abc", (1, []))
    assert [path for path in touched if "big" in path] == [f"{tmp_path}/source/ps1/data/big.csv"]
    assert "data was used in place of" in result.scorecards["c"].notes[0]
    assert sum(map(len, read_files(tmp_path / "autograded").values())) < 100_000

    assert grade(tmp_path).graded == []
    (tmp_path / "source/ps1/data/big.csv").write_bytes(b"8" + BIG[1:])
    assert len(grade(tmp_path).graded) == 3


def test_what_one_student_does_to_the_data_reaches_nobody_else(tmp_path):
    source = write_reader(tmp_path, "big.csv")
    write_files(source, {"big.csv": BIG})
    deeds = [
        ("open('big.csv', 'w').write('0')", 0),
        ("import numpy\nm = numpy.memmap('big.csv')\nm[0] = m[0] - 1", 0),
        ("os.rename('big.csv', 'x')\nopen('x', 'r+').write('0')\nopen('big.csv', 'w')", 0),
        ("text = open('big.csv').read()\nopen('big.csv', 'w').write(text)", 1),
    ]
    expected = {}
    for number, (deed, score) in enumerate(deeds):
        submit(tmp_path, f"{number}a", {"first": f"{deed}\n{READS.format('big.csv')}"})
        submit(tmp_path, f"{number}b", {"first": READS.format("big.csv")})
        expected |= {f"{number}a": (score, []), f"{number}b": (1, [])}
    assert outcomes(grade(tmp_path, jobs=1)) == expected
    assert (source / "big.csv").read_bytes() == BIG


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every student gets a new copy")
def test_a_write_that_leaves_the_times_alone_is_noticed(tmp_path):
    (tmp_path / "root").mkdir()
    scratch = Scratch(tmp_path / "root", {"d": DataFile("d", 1, "digest", b"7")})
    scratch.fill({})
    before = (scratch.work / "d").stat()
    (scratch.work / "d").write_bytes(b"0")
    os.utime(scratch.work / "d", ns=(before.st_atime_ns, before.st_mtime_ns))
    scratch.fill({})
    assert (scratch.work / "d").read_bytes() == b"7"
    scratch.remove()
    assert list(tmp_path.iterdir()) == []


def test_data_outside_the_assignment_works_once_it_is_named(tmp_path):
    write_reader(tmp_path, "../../data/x.csv")
    write_files(tmp_path, {"data/x.csv": b"7"})
    submit(tmp_path, "a", {"first": READS.format("../../data/x.csv")})
    submit(tmp_path, "b", {"first": READS.format("../../source/ps1/ps1.ipynb")})
    with pytest.raises(CourseError, match=r'data/x.csv.*readable = \["data"\]'):
        grade(tmp_path)
    assert (
        'readable = ["data"]' in next(release_assignments(open_course(tmp_path), ["ps1"])).faults[0]
    )
    set_limits(tmp_path, readable=["data"])
    assert [card.score for card in grade(tmp_path).scorecards.values()] == [1, 0]

    assert grade(tmp_path).graded == []
    write_files(tmp_path, {"data/x.csv": b"8, corrected"})
    assert grade(tmp_path).scorecards["a"].score == 0


def test_data_behind_a_link_is_released_and_graded(tmp_path):
    source = write_reader(tmp_path, "data/x.csv")
    (source / "data").symlink_to("../../data")
    with pytest.raises(CourseError, match=r"link to ../../data, which is missing"):
        load_assignment(open_course(tmp_path), "ps1")
    write_files(tmp_path, {"data/x.csv": b"7"})
    submit(tmp_path, "a", {"first": READS.format("data/x.csv")})
    assert not next(release_assignments(open_course(tmp_path), ["ps1"])).faults
    assert (tmp_path / "release/ps1/data/x.csv").read_bytes() == b"7"
    assert outcomes(grade(tmp_path)) == {"a": (1, [])}
    (tmp_path / "data/up").symlink_to(source)
    with pytest.raises(CourseError, match="a folder that holds it"):
        load_assignment(open_course(tmp_path), "ps1")


def test_a_package_regrades_those_whom_it_may_concern_and_force_everyone(tmp_path, monkeypatch):
    packages, root = tmp_path / "packages", tmp_path / "course"
    write_files(packages, {"middle.py": b"from inner import first"})
    monkeypatch.setattr(sys, "path", [*sys.path, str(packages)])
    write_files(write_reader(root, "x"), {"x": b"7"})
    submit(root, "plain", {"first": READS.format("x")})
    submit(root, "direct", {"first": "from outer import first"})
    submit(root, "indirect", {"first": "from middle import first"})
    assert [s for s, card in grade(root).scorecards.items() if card.review] == [
        "direct",
        "indirect",
    ]

    code = b"def first(): return '7'"
    write_files(packages, {"outer.py": code, "inner.py": code, "outer-1.dist-info/RECORD": b""})
    result = grade(root)
    assert result.graded == ["direct", "indirect"]
    assert set(map(str, outcomes(result).values())) == {"(1.0, [])"}
    (packages / "outer-1.dist-info").rename(packages / "outer-2.dist-info")
    assert grade(root).graded == ["direct"]
    assert "graded 1 submission" in run(root, "grade", "ps1", "--force", "--student=plain").stdout


@settings(derandomize=True)
@for_all(strategies.lists(strategies.text("a\r\n", max_size=4).map(str.encode)))
def test_a_digest_does_not_depend_on_how_the_file_is_read(pieces):
    assert data_digest(pieces) == data_digest([b"".join(pieces)])
