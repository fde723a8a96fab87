"""What must not pass the audit, what may on request, and what `solutions` hands out."""

import base64
import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import nbformat
import pytest

from autograder.errors import CourseError
from autograder.releasing import leaks
from autograder.releasing.audited_release import release_assignments
from autograder.releasing.leaks import find_leaks
from autograder.releasing.model_answers import write_solutions
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files
from tests.courses import (
    RIGHT,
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

LINE = "return np.sum((x - np.mean(x)) ** 2) / len(x)"
MODEL = """Look at ![](given.png) and ![](attachment:asked.png)
=== BEGIN SOLUTION ===
It is so: ![](attachment:model.png) ![](figures/model%20plot.png) [proof](proof.pdf)
=== BEGIN MARK SCHEME ===
Give a point for the bend, as in ![](attachment:scheme.png) and ![](marks.png).
=== END MARK SCHEME ===
=== END SOLUTION ==="""
LINKED = ("given.png", "figures/model plot.png", "proof.pdf", "marks.png")


def release(root):
    return next(release_assignments(open_course(root), ["ps1"]))


def tarred(name, content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


@pytest.fixture(scope="module")
def illustrated(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    why = written("why", 1, MODEL)
    why.attachments = {
        f"{name}.png": {"image/png": base64.b64encode(name.encode()).decode()}
        for name in ("asked", "model", "scheme", "forgotten")
    }
    shown = given(
        "shown", "from model import one\nprint('Result', variance(np.arange(3.0)) * 3 * one())"
    )
    source = write_source(
        root, [*judged_cells(), shown, graded("t", 1, "", "assert one() == 1"), why]
    ).parent
    write_files(source, {name: name.encode() for name in LINKED})
    write_files(source, {"model.py": solved("one()", "return 1").encode(), "private/x": b"kept"})
    return root


def test_a_model_answers_pictures_and_files_are_kept_back(illustrated):
    result = release(illustrated)
    assert not result.faults
    assert "figures/model plot.png, marks.png, proof.pdf" in result.notes[-1]
    files = read_files(illustrated / "release/ps1", ["selfcheck*"])
    assert set(files) == {"ps1.ipynb", "given.png", "model.py"}
    assert list(json.loads(files["ps1.ipynb"])["cells"][-1]["attachments"]) == ["asked.png"]


def test_a_prompt_that_names_a_file_hands_it_out_unless_the_key_saves_it(tmp_path):
    cells = [
        prose("ask", "Load `cat.png`, and save a figure as `plot.png`. See also old_proof.png."),
        answer("draw", "plt.imshow(plt.imread('cat.png'))\nplt.savefig('plot.png')"),
        written("why", 1, "![](cat.png) ![](plot.png) ![](proof.png)"),
    ]
    names = ("cat.png", "plot.png", "proof.png")
    write_files(write_source(tmp_path, cells).parent, dict.fromkeys(names, b"picture"))
    assert list(load_assignment(open_course(tmp_path), "ps1").files) == ["cat.png"]


def test_solutions_hold_the_answers_and_their_outputs_and_no_more(illustrated):
    folder = write_solutions(open_course(illustrated), "ps1")
    files = read_files(folder, ["selfcheck*"])
    assert set(files) == {"ps1.ipynb", "model.py", *LINKED[:3]}
    assert files["model.py"] == b"def one():\n    return 1"
    notebook = nbformat.read(folder / "ps1.ipynb", 4)
    nbformat.validate(notebook)
    assert notebook.cells[1].source == f"def variance(x):\n    {LINE}"
    assert notebook.cells[3].outputs[0].text == "Result 2.0\n"
    assert not any(
        out.output_type == "error" for c in notebook.cells for out in c.get("outputs", [])
    )
    assert set(notebook.cells[-1].attachments) == {"asked.png", "model.png"}
    assert "It is so" in notebook.cells[-1].source
    for secret in (b"31337", b"judge(", b"one() == 1", b"the bend", b"BEGIN"):
        assert not any(secret in content for content in files.values())


def test_nbgrader_gives_the_same_solutions_under_the_first_releases_config(illustrated):
    folder = write_solutions(open_course(illustrated), "ps1")
    ours = read_files(folder)
    (folder / "ps1.ipynb").unlink()
    config = 'c.GenerateAssignment.exporter_class = "autograder.nbgrader_plugin.commands.Release"'
    (illustrated / "nbgrader_config.py").write_text(config)
    run(illustrated, "generate_solution", "ps1", module="nbgrader")
    assert read_files(folder) == ours


def test_another_course_keeps_nbgraders_own_solutions(tmp_path):
    write_source(tmp_path)
    release(tmp_path)
    run(tmp_path, "generate_solution", "ps1", module="nbgrader")
    assert "BEGIN HIDDEN TESTS" in (tmp_path / "solution/ps1/ps1.ipynb").read_text()


def test_solutions_refuse_a_mistyped_scheme(tmp_path):
    write_source(tmp_path, [written("why", 1, MODEL.replace("MARK SCHEME", "MARKING SCHEME"))])
    with pytest.raises(CourseError, match="why of ps1 would be handed out"):
        write_solutions(open_course(tmp_path), "ps1")


def packed_by(method, text):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        archive.writestr("a.py", text)
    return packed.getvalue()


def test_every_archive_of_the_standard_library_is_searched(illustrated, monkeypatch):
    assignment = load_assignment(open_course(illustrated), "ps1")
    code = f"def variance(x):\n    {LINE}"
    source = (illustrated / "source/ps1/ps1.ipynb").read_bytes()
    leaking = {
        "a.tar": tarred("a.ipynb", source),
        "a.tar.gz": gzip.compress(tarred("a.ipynb", source)),
        "a.tbz": bz2.compress(tarred("a.ipynb", source)),
        "a.ipynb.xz": lzma.compress(source),
        "a.lzma": lzma.compress(code.encode(), lzma.FORMAT_ALONE),
        "backup.bin": zipped("inner.tgz", gzip.compress(tarred("a.py", code.encode()))),
        "a.docx": zipped("word/document.xml", code.replace("(x)", "</w:t><w:t>(x)")),
        "bzip2.zip": packed_by(zipfile.ZIP_BZIP2, code),
        "lzma.zip": packed_by(zipfile.ZIP_LZMA, code),
        "notepad.txt": code.encode("utf-16"),
    }
    for name, content in leaking.items():
        assert "the solution variance" in " ".join(find_leaks({name: content}, [assignment])), name
    assert find_leaks({"data.csv.gz": gzip.compress(b"1,2\n" * 9)}, [assignment]) == []

    monkeypatch.setattr(leaks, "_MOST_MEGABYTES", 1)
    wrapped = b"x"
    for _ in range(10):
        wrapped = gzip.compress(wrapped)
    unsearchable = {
        "damaged": leaking["a.tar.gz"][:60],
        "more than 1 MB": gzip.compress(bytes(1_000_001)),
        "8 times over": wrapped,
    }
    for cause, content in unsearchable.items():
        (finding,) = find_leaks({"a.gz": content}, [assignment])
        assert cause in finding


def test_private_files_are_for_plain_hidden_tests_alone(tmp_path):
    hidden = "assert double(int(open('private/test.csv').read())) == 1234"
    cells = [
        answer("double", solved("double(x)", "return 2 * x")),
        graded("t", 1, "double(1)", hidden),
    ]
    cells += [answer("later", solved("f()", "return 1")), graded("u", 1, "f()", hidden)]
    write_files(write_source(tmp_path, cells).parent, {"private/test.csv": b"617"})
    assert not release(tmp_path).faults
    assert set(read_files(tmp_path / "release/ps1")) == {"ps1.ipynb"}
    peek = "import glob\nprint([open(name).read() * 2 for name in glob.glob('private/*')])"
    submit(tmp_path, "a", {"double": f"{peek}\n{RIGHT['double']}", "later": f"{peek}\nf = int"})
    submit(tmp_path, "b", {"double": RIGHT["double"], "later": "def f(): pass"})
    assert [card.score for card in grade(tmp_path, jobs=1).scorecards.values()] == [2, 2]
    files = read_files(tmp_path / "autograded")
    assert not any(
        "private" in name or b"617617" in files[name] for name in files if "ipynb" not in name
    )


def test_one_finding_can_be_accepted(tmp_path):
    line = "first, second, *others = sorted(x, reverse=True)"
    cells = [prose("hint", f"Type `{line}`."), *plain_cells()]
    cells += [answer("typed", f"x = [1, 2]\n### BEGIN SOLUTION\n{line}\n### END SOLUTION")]
    source = write_source(tmp_path, cells).parent
    finding, advice = release(tmp_path).faults
    assert finding == "ps1.ipynb holds the solution typed of ps1."
    (tmp_path / "course.toml").write_text(
        f"[assignments.ps1]\n{advice[advice.index('accept =') :]}"
    )
    assert not release(tmp_path).faults
    assignment = load_assignment(open_course(tmp_path), "ps1")
    assert find_leaks({"site/assignments/ps1.html": line.encode()}, [assignment]) == []
    write_files(source, {"notes.txt": line.encode()})
    assert release(tmp_path).faults[0] == "notes.txt holds the solution typed of ps1."
