"""Checkpoints and given data in a download, and a download that 0.1.0 has collected before."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from autograder.fingerprint import digest
from autograder.gradebook.opening.database import transaction
from autograder.gradebook.students.attempts import load_histories, save_histories
from autograder.workspace.course import open_course
from autograder.workspace.files import replace_folder, write_files
from tests import courses
from tests.lms import downloads as lms
from tests.lms.downloads import empty_course, mle, submitted, zipped  # noqa: F401

pytestmark = pytest.mark.usefixtures("empty_course")
CHECKPOINT = ".ipynb_checkpoints/ps1-checkpoint.ipynb"


@pytest.mark.parametrize("folder", ["{}", "submissions/{}/ps1", "{}_5{}_assignsubmission_file"])
def test_a_students_checkpoints_are_kept_and_the_tas_are_not(folder):
    ana, wei = folder.format("ana", 1), folder.format("wei", 2)
    files = {f"{ana}/ps1.ipynb": "", f"{ana}/{CHECKPOINT}": "A", f"{wei}/ps1.ipynb": "W"}
    files[CHECKPOINT] = "the TA's"
    mle("collect", "ps1", zipped(files))
    assert submitted() == {"ana": {"ps1.ipynb": "", CHECKPOINT: "A"}, "wei": {"ps1.ipynb": "W"}}


def test_given_data_takes_no_room():
    data = {"data/big.csv": "7" * 2_500_000} | {f"data/{n}.txt": str(n) for n in range(120)}
    write_files(Path("source/ps1"), {name: text.encode() for name, text in data.items()})
    courses.set_limits(Path(), input_mb=1, files=3)
    own = {"ps1.ipynb": "A", "own.csv": "1" * 900_000}
    changed = {"data/big.csv": "8" * 2_500_000}
    files = {f"ana/{name}": text for name, text in (own | data).items()}
    files |= {f"wei/{name}": text for name, text in (own | changed).items()}
    assert "Refused" not in mle("collect", "ps1", zipped(files))
    found = submitted()
    assert own.items() <= found["ana"].items()
    assert "data/big.csv" not in found["ana"]
    assert found["wei"] == own | changed

    Path("source/ps1/data/big.csv").write_text("corrected " * 250_000)
    mle("collect", "ps1", zipped(files))
    assert {path.name for path in Path().glob("attempts/*/*/*")} == {"1"}


def test_what_the_first_release_collected_is_the_same_attempt():
    then = {"ps1.ipynb": "A", "aux.py": "x", ".vscode/settings.json": "{}", "a.pyc": "c"}
    files = {f"ana/{name}": text for name, text in {**then, CHECKPOINT: "B"}.items()}
    download = zipped(files | {"wei/ps1.ipynb": "W"})
    mle("collect", "ps1", download)
    stored = {name: text.encode() for name, text in then.items()}
    replace_folder(Path("submitted/ana/ps1"), stored | {"ps1.ipynb": b"mended by a TA"})
    with transaction(open_course()) as db:
        history = load_histories(db, "ps1")["ana"]
        current = replace(history.current, digest=digest(stored))
        save_histories(db, "ps1", {"ana": replace(history, current=current)})

    for _ in range(2):
        mle("collect", "ps1", download)
        assert submitted()["ana"] == then | {"ps1.ipynb": "mended by a TA", CHECKPOINT: "B"}
        assert {path.name for path in Path().glob("attempts/*/*/*")} == {"1"}


def gradescope_with(index):
    files = lms.gradescope("A", "W")
    files["assignment_7_export/submission_metadata.yml"] = index
    return lms.zipped(files)


def test_gradescopes_aliases_are_followed_within_a_limit():
    index = "submission_1: {':submitters': &team [{':name': Ana B}], ':history': [*team]}\n"
    lms.mle("collect", "ps1", gradescope_with(f"{index}submission_2: {{':submitters': }}"))
    assert list(lms.submitted()) == ["Ana B"]
    levels = [f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(30)]
    bomb = "\n".join(["a0: &a0 [x]", *levels, "submission_1: {':submitters': [{':name': *a30}]}"])
    assert "aliases repeat more than" in lms.refusal("collect", "ps1", gradescope_with(bomb))
    endless = "submission_1: {':submitters': [{':name': &a [*a]}]}"
    assert "cannot be read" in lms.refusal("collect", "ps1", gradescope_with(endless))


def test_a_receipts_zone_is_never_taken_for_utc():
    files = lms.blackboard_attempt("Ana B", "ana", "2026-03-02-21-05-00", "A", zone="CST")
    assert "its time in CST" in lms.refusal("collect", "ps1", lms.zipped(files))
    lms.saved('timezone = "America/Chicago"', "course.toml")
    lms.collect(files)
    assert lms.submitted()["ana"]["timestamp.txt"].startswith("2026-03-03 03:05")
