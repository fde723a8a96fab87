import pytest
from nbgrader.utils import notebook_hash

from autograder.errors import CourseError
from autograder.gradebook.totals import totals
from autograder.reporting.exchange import release_pages
from autograder.reporting.feedback import PageWriter
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests.courses import RIGHT, grade, submit, write_source


def test_each_handed_in_notebook_finds_its_page(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(
        "c.CourseDirectory.course_id = 'mle'\nc.Exchange.root = 'exchange'"
    )
    for notebook in ("one", "two"):
        write_source(tmp_path, notebook=notebook)
        path = submit(tmp_path, "s1", RIGHT, notebook=notebook)
        submit(tmp_path, "mailed", RIGHT, notebook=notebook)
    path.rename(path.with_name("two (1).ipynb"))
    path.with_name("submission_secret.txt").write_text("0123abcd")
    grade(tmp_path)
    course = open_course(tmp_path)
    assignment = load_assignment(course, "ps1")
    writer, (total_of, _) = PageWriter(course.settings, assignment), totals(course, assignment)

    with pytest.raises(CourseError, match="a folder that exists"):
        release_pages(course, writer, total_of["s1"])
    (tmp_path / "exchange").mkdir()
    assert not release_pages(course, writer, total_of["mailed"])
    assert release_pages(course, writer, total_of["s1"])

    outbox = tmp_path / "exchange/mle/feedback"
    assert outbox.stat().st_mode & 0o777 == 0o711
    for handed_in, notebook in {"one": "one", "two (1)": "two"}.items():
        sent = outbox / f"{notebook_hash(secret='0123abcd', notebook_id=handed_in)}.html"
        assert sent.read_bytes() == (tmp_path / f"feedback/s1/ps1/{notebook}.html").read_bytes()
