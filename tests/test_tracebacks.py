import pickle

import pytest

from autograder import tracebacks
from autograder.errors import CourseError
from autograder.tracebacks import explain_error
from autograder.watching.setbacks import Setbacks


@pytest.fixture
def logs(tmp_path, monkeypatch):
    monkeypatch.setattr(tracebacks, "_folder", tmp_path / "logs")
    return tmp_path / "logs"


def test_an_error_that_the_user_can_mend_makes_no_log(logs):
    assert explain_error(CourseError("Mend it.")) == "Mend it."
    assert not logs.exists()


def test_the_notes_of_an_error_from_another_process_are_kept(logs):
    error = CourseError("A process died.")
    error.add_note("its first line\nits last \udc80")
    said = explain_error(pickle.loads(pickle.dumps(error)))
    (log,) = logs.iterdir()
    assert said == f"A process died. The traceback is in {log}"
    assert "its first line\nits last" in log.read_text()


def test_watch_tells_and_logs_a_lasting_fault_once(logs):
    told = []
    setbacks = Setbacks(told.append, least=0, most=0)
    for _ in range(3):
        setbacks.note("ps1", KeyError("lost"))
    (log,), (line,) = logs.iterdir(), told
    assert line.endswith(str(log))
    assert log.read_text().count("Please report it") == 1


def test_a_log_that_cannot_be_written_hides_nothing(logs):
    logs.write_text("in the way")
    try:
        raise KeyError("lost")
    except KeyError as error:
        said = explain_error(error)
    assert "cannot be written" in said and 'raise KeyError("lost")' in said
