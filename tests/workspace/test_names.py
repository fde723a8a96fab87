import zipfile
from pathlib import PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.lms.storing import read_attempt
from autograder.workspace.archive import open_download
from autograder.workspace.given import GivenContent
from autograder.workspace.names import portable_name, working_name
from autograder.workspace.settings import Limits

PIECES = st.sampled_from([*'ab.:?*<>|" /', "aux", "NUL", "com1", "..", "é"])


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("D:x.py", "D%3Ax.py"),
        ("aux.py", "%61ux.py"),
        ("src/CON/a.txt", "src/%43ON/a.txt"),
        ("why?./b ", "why%3F%2E/b%20"),
        ("auxiliary.py", "auxiliary.py"),
        ("my%20data.csv", "my%20data.csv"),
    ],
)
def test_a_name_is_stored_so_that_windows_can_hold_it_and_restored_for_grading(name, stored):
    assert portable_name(name) == stored
    assert working_name(stored) == name


@settings(derandomize=True, deadline=None)
@given(st.lists(PIECES, min_size=1).map("".join))
def test_any_name_is_portable_once_stored_and_stays_in_its_folder(name):
    stored = portable_name(name)
    for part in filter(None, stored.split("/")):
        assert not set(part) & set('<>:"|?*') and part[-1] not in ". "
        assert part.partition(".")[0].rstrip().lower() not in ("aux", "nul", "com1")
        assert not PureWindowsPath(part).drive
    assert working_name(stored) == working_name(name)
    assert not {"", ".", ".."} & set(working_name(stored).split("/"))


def test_an_escaped_name_cannot_lead_out_of_the_folder():
    assert working_name(".%2E/..%2Fup") == "..%2Fup"


def test_collecting_stores_such_files_whole_under_portable_names(tmp_path):
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        archive.writestr("D:x.py", "one")
        archive.writestr("aux.py", "two")
    with open_download(tmp_path / "d.zip", Limits()) as listing:
        files, refused = read_attempt(
            [(entry.name, entry) for entry in listing.entries], Limits(), GivenContent()
        )
    assert (files, refused) == ({"D%3Ax.py": b"one", "%61ux.py": b"two"}, {})
