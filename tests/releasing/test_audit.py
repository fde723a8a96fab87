import io
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from autograder.releasing import audited_release
from autograder.releasing.audited_release import release_assignments
from autograder.releasing.folder import is_current
from autograder.releasing.leaks import find_leaks
from autograder.workspace import files as files_module
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files
from tests.courses import (
    JUDGED,
    answer,
    given,
    grade,
    graded,
    judged_cells,
    plain_cells,
    prose,
    run,
    solved,
    submit,
    write_source,
    written,
)

SETUP, KEY, TEST = judged_cells()
F = answer("f", solved("f()", "return 1"))
SECOND = 'Mistake("twin", lambda x: x.var(ddof=1), ""), Mistake('


def short(options, name="variance"):
    return judged_cells(
        f'from autograder.checks import judge\njudge("{name}", points=4, {options})'
    )


# The cells of a faulty assignment, and words that its refusal must hold.
FAULTY = {
    "key": (
        [SETUP, answer("variance", solved("variance(x)", "return x.std()")), TEST],
        "key earns 2 of 4 on test_variance",
    ),
    "plain_key": ([F, graded("t", 1, "assert f() == 2")], "key earns 0 of 1 on t."),
    "blank": ([F, graded("t", 1, "assert callable(f)")], "blank notebook earns 1 on t"),
    "harmless": (
        judged_cells(JUDGED.replace("ddof=1", "ddof=0")),
        "test_variance: the mistake 'n - 1' loses no marks",
    ),
    "misspelt_mistake": (
        judged_cells(JUDGED.replace("ddof=1", "dof=1")),
        "test_variance: the mistake 'n - 1' raises an error on every input (TypeError: ",
    ),
    "twins": (judged_cells(JUDGED.replace("[Mistake(", f"[{SECOND}")), "own diagnosis"),
    "points": (judged_cells(points=5), "test_variance is worth 5"),
    "one_example": (
        judged_cells(JUDGED.replace(', "np.array([0.0, 4.0])"', "")),
        "a constant passes",
    ),
    "no_visible": ([SETUP, KEY, graded("t", 4, "", JUDGED)], "t: a blank passes the visible test"),
    "needs_hidden": (
        [F, graded("a", 1, "f()", "two = 2"), graded("b", 1, "assert 2 * f() == two")],
        "alone, the answer key fails b",
    ),
    "mistyped": (
        [F, graded("t", 1, "f()\n### BEGIN HIDDEN TEST\nf()\n### END HIDDEN TEST")],
        "t would be released",
    ),
    "reference": (
        [given("s", "import mle_helpers"), F, graded("t", 1, "f()")],
        "s imports mle_helpers",
    ),
    "broken_test": (judged_cells(JUDGED + "variance"), "test_variance of broken_test cannot run"),
    "within": (
        judged_cells(
            JUDGED.replace("points=4,", "points=4, rtol=1.1,").replace("size=1", "size=2")
        ),
        "'n - 1' loses no marks, as it lies within `rtol`",
    ),
    "near": (
        judged_cells(
            JUDGED.replace("points=4,", "points=4, rtol=0.6,").replace("size=1", "size=2")
        ),
        "'n - 1' lies within 2 times the tolerance",
    ),
    "other_name": (
        [SETUP, KEY, graded("t", 4, 'selfcheck("mean")', JUDGED)],
        't judges `variance`, but calls selfcheck("mean")',
    ),
    "heading": (
        [prose("a", "## Spread (3 points)"), SETUP, KEY, TEST, prose("b", "## Next (0 points)")],
        'Cell 1 of ps1: "Spread (3 points)" promises 3 points, but the cells under it carry 4',
    ),
    "title": (
        [prose("a", "# Set 1\n**5 points; one hour.**"), SETUP, KEY, TEST],
        '"Set 1" promises 5 points',
    ),
    "section": (
        judged_cells(JUDGED.replace("The bias of the variance", "The bias of a variance")),
        'test_variance cites "lecture 2, The bias of a variance", but 02_a.ipynb has no such',
    ),
    "lecture": (judged_cells(JUDGED.replace("lecture 2", "lecture 9")), "has no lecture 9"),
    "empty_example": (
        short('examples=[""], fixed=[1]'),
        "test_variance of empty_example cannot run: for the example '', the reference raises Type",
    ),
    "bad_example": (short('examples=["x="], fixed=[1]'), "the example 'x=' is not what stands"),
    "no_inputs": (short(""), "`variance` is a function, so it needs inputs"),
    "by_rote": (short('examples=["[1]", "[1, 2]"]'), "Add hidden inputs"),
    "typo": (short("mistake=[]"), "judge takes no `mistake`. Did you mean `mistakes`?"),
    "no_key": (short("", name="varience"), "the answer key does not define `varience`"),
    "file": (plain_cells(), "solutions.py has the name"),
    "copy": (judged_cells(), "notes.txt holds the solution variance"),
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    for name, (cells, _) in FAULTY.items():
        write_source(root, cells, assignment=name)
    (root / "course").mkdir()
    lecture = nbformat.v4.new_notebook(cells=[prose("a", "## 3. The bias of the variance")])
    nbformat.write(lecture, root / "course/02_a.ipynb")
    copy = b"def variance(x):\n  return np.sum((x - np.mean(x))**2) / len(x)"
    write_files(root / "source", {"file/solutions.py": b"", "copy/notes.txt": copy})
    results = {r.assignment: r for r in release_assignments(open_course(root), list(FAULTY))}
    assert not (root / "release").exists()
    return results


@pytest.mark.parametrize("name", FAULTY)
def test_is_refused_by_name(refusals, name):
    assert FAULTY[name][1] in " ".join(refusals[name].faults)


def test_a_mistake_that_is_meant_to_raise_is_released_and_earns_its_credit(tmp_path):
    meant = 'Mistake("xor", lambda x: x ^ 2, "Write `**`.", credit=0.25, raises=True)'
    write_source(tmp_path, judged_cells(JUDGED.replace("[Mistake(", f"[{meant}, Mistake(")))
    assert not next(release_assignments(open_course(tmp_path), ["ps1"])).faults
    submit(tmp_path, "a", {"variance": "def variance(x): return np.mean((x - x.mean()) ^ 2)"})
    assert grade(tmp_path).scorecards["a"].score == 1


def test_a_scheme_that_cannot_reach_full_marks_is_named(tmp_path):
    schemes = {
        "short": "- 1 point: bias.\n- 0.5 points: why.\nTake off 1 point if it has no units.",
        "whole": "- 1 point: bias.\n- 1 point: why.",
        "thirds": "- bias\n- variance\n- why",
        "deductions": "Take off 1 point if it has no units.",
    }
    model = "BEGIN SOLUTION\nBEGIN MARK SCHEME\n{}\nEND MARK SCHEME\nEND SOLUTION"
    write_source(tmp_path, [written(name, 2, model.format(text)) for name, text in schemes.items()])
    (result,) = release_assignments(open_course(tmp_path), ["ps1"])
    assert not result.faults
    assert result.notes == ["short: its marking scheme's items give at most 1.5 of its 2 points."]


def test_a_failure_leaves_the_last_release_whole(tmp_path, monkeypatch):
    write_source(tmp_path)
    run(tmp_path, "release")
    before = read_files(tmp_path / "release/ps1")
    assert is_current(open_course(tmp_path), "ps1")

    write_source(tmp_path, FAULTY["blank"][0])
    assert run(tmp_path, "release", "ps1", check=False).returncode == 1
    write_source(tmp_path, plain_cells()[1:])
    monkeypatch.setattr(files_module, "write_files", lambda *_: Path("/dev/full").write_bytes(b"x"))
    with pytest.raises(OSError, match="No space"):
        list(release_assignments(open_course(tmp_path), ["ps1"]))
    assert read_files(tmp_path / "release/ps1") == before
    assert not is_current(open_course(tmp_path), "ps1")


def test_a_private_reference_is_used_and_kept_back(tmp_path):
    hidden = JUDGED.replace("import mle_helpers", "from private import reference as mle_helpers")
    source = write_source(tmp_path, judged_cells(hidden)).parent
    write_files(source, {"private/reference.py": b"def gaussian_mle(x): return 0, x.var()"})
    assert not next(release_assignments(open_course(tmp_path), ["ps1"])).faults
    assert not (tmp_path / "release/ps1/private").exists()
    submit(tmp_path, "a", {"variance": "from private.reference import *\nvariance = np.var"})
    assert grade(tmp_path).scorecards["a"].score == 0

    code = (
        "from selfcheck import selfcheck\ndef variance(x): return x.var(ddof={})\n"
        "selfcheck('variance')"
    )
    right, wrong = (
        subprocess.run(
            [sys.executable, "-c", code.format(ddof)],
            cwd=tmp_path / "release/ps1",
            capture_output=True,
            text=True,
        )
        for ddof in (0, 1)
    )
    assert "Hidden tests" in right.stdout
    assert "This divides by n - 1. See lecture 2" in wrong.stderr


def test_leaks_are_found_in_pages_notebooks_and_zips(tmp_path):
    source = write_source(tmp_path, judged_cells())
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as kit:
        kit.write(source, "a.ipynb")
    page = b"<b>def</b> variance(x):<br> return np.sum((x - np.mean(x)) ** 2) &#47; len(x)"
    lecture = b"def other(x): return np.sum((x - np.mean(x)) ** 2) / len(x)"
    files = {"kit.zip": archive.getvalue(), "page.html": page, "lecture.py": lecture}
    assert find_leaks(files, [load_assignment(open_course(tmp_path), "ps1")]) == [
        "kit.zip/a.ipynb holds the solution variance of ps1.",
        "kit.zip/a.ipynb holds the hidden test test_variance of ps1.",
        "page.html holds the solution variance of ps1.",
    ]


def test_an_unchanged_week_is_not_audited_again(tmp_path, monkeypatch):
    audited, audit = [], audited_release.audit
    monkeypatch.setattr(audited_release, "audit", lambda *a: audited.append(1) or audit(*a))
    source = write_source(tmp_path)
    released = tmp_path / "release/ps1/ps1.ipynb"

    def release():
        (result,) = audited_release.release_assignments(open_course(tmp_path), ["ps1"])
        return len(audited), bool(result.faults)

    assert release() == release() == (1, False)
    released.unlink()
    assert release() == (2, False)
    assert released.exists()
    source.write_text(source.read_text().replace("2 * x", "3 * x"))
    assert release() == (3, True)


def test_a_value_that_may_be_zero_but_for_rounding_needs_a_tolerance(tmp_path):
    hidden = 'from autograder.checks import judge\njudge("gap", points=1)'
    cells = [
        given("setup", "from selfcheck import selfcheck"),
        answer("gap", "gap = 0.1 + 0.2 - 0.3"),
        graded("test_gap", 1, 'selfcheck("gap")', hidden),
    ]
    write_source(tmp_path, cells)
    (result,) = release_assignments(open_course(tmp_path), ["ps1"])
    assert "0 but for rounding" in result.faults[0]
