"""Work in the shared folder that has a local time, or that another account owns."""

from pathlib import Path

import pytest
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError

from autograder.nbgrader_plugin.exchange import Collect
from autograder.workspace.course import open_course
from tests import courses
from tests.lms import downloads as lms
from tests.lms.downloads import empty_course, mle  # noqa: F401
from tests.watching.exchange import open_exchange, press_submit
from tests.watching.test_watch import watching_here

RULES = """
late.percent_per_day = 10
[assignments.ps1]
due = 2026-03-02T12:00:00Z
trust_stated_times = true  # The files are made long after the times in their names.
"""


@pytest.fixture
def exchange(empty_course, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("exchange")
    open_exchange(Path.cwd(), folder)
    return folder


def configure(line):
    with Path("nbgrader_config.py").open("a") as config:
        config.write(f"{line}\n")


def submit_at(exchange, student, stamp):
    press_submit(exchange, student, lms.notebook(courses.RIGHT))
    (folder,) = exchange.glob(f"c/inbound/{student}+* UTC+*")
    (folder / "timestamp.txt").write_text(stamp)
    folder.rename(folder.with_name(f"{student}+ps1+{stamp}+{'r' * 12}"))


def collect():
    course = open_course()
    options = CourseDirectory(root=str(course.root), course_id="c", assignment_id="ps1")
    Collect(options, config=course.config).start()


def totals():
    lms.saved(RULES, "course.toml")
    mle("grade", "ps1", "--jobs", 1)
    lms.mark_written()
    return {student: row["total"] for student, row in lms.exported()[0].items()}


def test_work_in_an_unsure_zone_is_named_and_then_timed_in_the_configured_one(exchange):
    submit_at(exchange, "early", "2026-03-02 05:00:00.000000 CST")
    submit_at(exchange, "late", "2026-03-02 07:00:00.000000 CST")
    with pytest.raises(ExchangeError, match=r"early.*no sure time.*c.Exchange.timezone"):
        collect()
    with watching_here() as told:
        told("has no sure time")
    configure("c.Exchange.timezone = 'America/Chicago'")
    collect()
    assert totals() == {"early": "6", "late": "5.4"}


def test_what_nbgraders_own_collect_stamped_is_timed_in_that_zone_too(exchange):
    configure("c.Exchange.timezone = 'Asia/Manila'")
    for student, hour in (("early", 19), ("late", 21)):
        folder = courses.submit(Path.cwd(), student, courses.RIGHT).parent
        (folder / "timestamp.txt").write_text(f"2026-03-02 {hour}:00:00.000000 PST")
    # Of those in the exchange, only an earlier one was passed over.
    for student, hour in (("early", 19), ("early", 23), ("late", 18), ("late", 21)):
        submit_at(exchange, student, f"2026-03-02 {hour}:00:00.000000 PST")
    assert totals() == {"early": "6", "late": "5.4"}
    assert len(list(Path("attempts/ps1/late").iterdir())) == 2
    assert len(list(Path("attempts/ps1/early").iterdir())) == 1


def test_work_under_one_shared_account_is_an_error_with_its_cure(exchange, monkeypatch):
    press_submit(exchange, "ana", "{}")
    # The tests have one account, which `impostor` would take for the staff's.
    monkeypatch.setattr("autograder.nbgrader_plugin.exchange.impostor", lambda *_: "jovyan")
    with pytest.raises(ExchangeError, match=r"belongs to jovyan.*check_owner = False"):
        collect()
    assert not lms.submitted()
    configure("c.ExchangeCollect.check_owner = False")
    collect()
    assert list(lms.submitted()) == ["ana"]
