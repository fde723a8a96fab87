import hashlib
import zipfile

from autograder.workspace.zips import zipped
from tests.courses import REPO


def test_a_stored_zip_has_the_same_bytes_on_every_machine():
    """Python 3.10 to 3.13 all give this digest."""
    archive = zipped({"b/é.py": b"x = 1\n" * 99, "a.txt": b""}, zipfile.ZIP_STORED)
    assert hashlib.sha256(archive).hexdigest().startswith("c50a950816e1e5f3")


def test_no_committed_zip_depends_on_a_build_of_zlib():
    with zipfile.ZipFile(REPO / "release/01_bernoulli/selfcheck.zip") as archive:
        assert {entry.compress_type for entry in archive.infolist()} == {zipfile.ZIP_STORED}
