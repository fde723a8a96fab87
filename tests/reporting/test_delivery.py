import pytest
from nbgrader.utils import notebook_hash

from autograder.errors import CourseError
from autograder.reporting.delivery import deliver, feedback_outbox
from autograder.workspace.course import open_course
from autograder.workspace.files import write_files
from tests.courses import write_source

PAGES = {"one.html": b"first", "two.html": b"second"}


def test_each_handed_in_notebook_finds_its_page(tmp_path):
    attempt, outbox = tmp_path / "attempt", tmp_path / "outbox"
    write_files(attempt, dict.fromkeys(["one.ipynb", "Copy of it.ipynb", "one-1.ipynb"], b""))
    assert not deliver(attempt, PAGES, outbox)
    assert not outbox.exists()

    (attempt / "submission_secret.txt").write_text("0123abcd")
    assert deliver(attempt, PAGES, outbox)
    for name, page in {"one": b"first", "Copy of it": b"second", "one-1": b"first"}.items():
        sent = outbox / f"{notebook_hash(secret='0123abcd', notebook_id=name)}.html"
        assert sent.read_bytes() == page


def test_students_cannot_list_the_outbox(tmp_path):
    write_source(tmp_path)
    (tmp_path / "nbgrader_config.py").write_text(
        "c.CourseDirectory.course_id = 'mle'\nc.Exchange.root = 'exchange'"
    )
    with pytest.raises(CourseError, match="a folder that exists"):
        feedback_outbox(open_course(tmp_path))
    (tmp_path / "exchange").mkdir()
    feedback_outbox(open_course(tmp_path))
    assert (tmp_path / "exchange/mle/feedback").stat().st_mode & 0o777 == 0o711
