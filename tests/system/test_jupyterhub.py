"""A week on a real hub, with a Unix account each for an instructor and two students."""

import contextlib
import re
import shlex
import tempfile
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from tests import shipped
from tests.courses import REPO
from tests.system.hub import Hub, call, request
from tests.watching.exchange import wait_for

NAME = "02_gaussian"
NOTEBOOK = f"{NAME}/{NAME}.ipynb"
BUTTON = {"course_id": "mle", "assignment_id": NAME}
HUBS_OWN = 'c.Exchange.timezone = "Asia/Kolkata"'  # whose IST has other meanings too
ANAS_WORDS = "only_ana_wrote_this"
# Under grading, her code leaves a file and waits, so that it can be looked for meanwhile.
ANAS_PAUSE = f"""
import os, time
if not os.path.exists("../.bashrc"):
    with open("pause", "w") as file:
        file.write("{ANAS_WORDS}")
    for _ in range(3000):
        time.sleep(0.1 if os.path.exists("pause") else 0)
"""


@pytest.fixture(scope="module")
def hub():
    with tempfile.TemporaryDirectory(prefix="mle-hub-") as folder, contextlib.ExitStack() as stack:
        hub = Hub(Path(folder), stack)
        hub.prepare_machine()
        hub.run(None, hub.step("chmod 700"))
        config = hub.root / "opt/hub/etc/jupyter/nbgrader_config.py"
        hub.run(None, f"mkdir -p {config.parent}; printf %s {shlex.quote(HUBS_OWN)} > {config}")
        hub.run(None, hub.step("install -d"))
        hub.run("teacher", hub.step("mle-course init"))
        hub.run("teacher", hub.in_course("printf '[limits]\ncell_seconds = 400' > course.toml"))
        hub.run("teacher", hub.in_course(hub.step("release_assignment")))
        yield hub


def refusal(hub):
    done = hub.run("teacher", hub.in_course("timeout 120 mle-course watch"), check=False)
    assert done.returncode == 1, done.stdout
    return " ".join(done.stderr.split())


@contextlib.contextmanager
def with_mode(path, mode):
    before = path.stat().st_mode
    path.chmod(mode)
    try:
        yield
    finally:
        path.chmod(before)


def test_watch_refuses_while_students_can_read_what_they_must_not(hub):
    home, exchange = hub.home("teacher"), hub.root / "srv/exchange"
    with with_mode(home, 0o711):
        answers = re.search(r"read the installed answers, such as (\S+)\. ", refusal(hub))
        hub.run("wei", f"test -r {answers[1]}")
        with with_mode(home / "mle-env", 0o700):
            source = re.search(r"read the course, such as (\S+)\. ", refusal(hub))
            hub.run("wei", f"test -r {source[1]}")

    (packages,) = hub.root.glob("opt/hub/lib/python3*/site-packages")
    hub.run(None, f"cp -r {home}/mle-course/mle_helpers {packages}")
    try:
        assert f"installed answers, such as {packages}" in refusal(hub)
    finally:
        hub.run(None, f"rm -r {packages}/mle_helpers")

    with with_mode(exchange / "mle/inbound", 0o2777):
        assert f"can list {exchange}/mle/inbound" in refusal(hub)
    with with_mode(exchange, 0o777):  # as nbgrader makes it
        assert f"chmod +t {exchange}" in refusal(hub)


def write_answers(hub, role, answers, ending=""):
    path = hub.home(role) / NOTEBOOK
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    [cell for cell in notebook.cells if cell.cell_type == "code"][1].source += ending
    nbformat.write(notebook, path)


def validation_failures(hub, role):
    result = hub.press(role, "assignments/validate", {"path": NOTEBOOK})
    assert result["success"], result
    return result["value"].get("failed", [])


def fetched_feedback(hub, role):
    hub.press(role, "assignments/fetch_feedback", BUTTON)
    (page,) = (hub.home(role) / NAME / "feedback").glob("*/*.html")
    return BeautifulSoup(page.read_text(), "html.parser")


def score_on(page):
    return tuple(map(float, re.findall(r"[\d.]+", page.select_one(".total").text)[:2]))


def readable_with(hub, role, texts):
    """The files that hold one of the texts and that this account can read, outside its own work."""
    places = [hub.root / "srv", hub.root / "tmp"]
    for other in hub.accounts.keys() - {role}:  # also by name, in case a home cannot be listed
        places += [hub.home(other), *hub.home(other).iterdir()]
    for process in hub.processes():
        places += [f"/proc/{process.pid}/{part}" for part in ("cmdline", "environ")]
        if process.info["username"] != hub.accounts.get(role):
            places.append(f"/proc/{process.pid}/cwd/pause")
    patterns = [word for text in texts for word in ("-e", text)]
    search = shlex.join(map(str, ["grep", "-rlsF", "--exclude-dir=.cache", *patterns, *places]))
    return hub.run(role, search, check=False).stdout.splitlines()


def mark_every_written_answer(link):
    def ask(action, body):
        return call(f"{link}api/{action}?assignment={NAME}", body)

    for pile in ask("overview", {})["piles"]:
        if pile["kind"] == "written":
            for answer in ask("deal", {"page": "p", "pile": pile["pile"], "more": 5})["answers"]:
                (question,) = answer["questions"]
                decision = {name: question[name] for name in ("pile", "seen", "version")}
                decision |= {"score": pile["out_of"], "comment": "Clearly argued."}
                ask("save", {"student": answer["student"], "decisions": [decision]})


def test_a_week(hub):
    hub.open()
    ana, wei = hub.accounts["ana"], hub.accounts["wei"]
    log = hub.start("teacher", hub.in_course(f"exec {hub.step('mle-course watch')}"), "watch")

    def logged(text):
        wait_for(lambda: text in log.read_text() or "Traceback" in log.read_text(), 300, 0.1)
        assert text in log.read_text()

    # Students fetch and validate with nothing of ours installed.
    for package in ("mle_helpers", "autograder"):
        assert "No module" in hub.run("wei", f"python -c 'import {package}'", check=False).stderr
    other = hub.root / "srv/exchange/other/outbound/week1"
    hub.run(None, f"mkdir -p {other}; echo {{}} > {other}/a.ipynb")
    assert sorted(hub.press("ana", "courses")["value"]) == ["mle", "other"]
    for role in ("ana", "wei"):
        hub.press(role, "assignments/fetch", BUTTON)
    key = shipped.key_answers(REPO, NAME)
    write_answers(hub, "ana", key, ending=ANAS_PAUSE)
    assert not validation_failures(hub, "ana")
    assert validation_failures(hub, "wei")

    # Wei finds nothing of Ana's while it is being graded, though it is there to be found.
    hub.press("ana", "assignments/submit", BUTTON)
    (pause,) = wait_for(lambda: list(hub.root.glob("tmp/*/work/pause")), 300, 0.1)
    (handed_in,) = hub.root.glob("srv/exchange/mle/inbound/*")
    assert " IST+" in handed_in.name
    secret = (handed_in / "submission_secret.txt").read_text()
    private = [ANAS_WORDS, secret, handed_in.name[-12:], "BEGIN SOLUTION"]
    assert readable_with(hub, "wei", private) == []
    assert str(pause) in readable_with(hub, "teacher", private)
    assert hub.run("wei", f"ls {handed_in.parent}", check=False).returncode
    assert hub.visit("wei", "ana", f"api/contents/{NOTEBOOK}") == 403

    def is_scored():  # Her code pauses in each pass of the grader.
        for each in hub.root.glob("tmp/*/work/pause"):
            each.unlink(missing_ok=True)
        return f"{ana}, attempt 1: scored" in log.read_text()

    wait_for(is_scored, 300, 0.1)

    # Each gets their own score, and work in another's name is left where it is.
    forgery = f"nbgrader submit {NAME} --course mle --student {ana}"
    hub.run("wei", f"{forgery}; rm -r .local/share/jupyter/nbgrader_c*")
    logged(f"belongs to the account {wei}")
    hub.press("wei", "assignments/submit", BUTTON)
    logged(f"{wei}, attempt 1: scored")
    collected = hub.run("teacher", hub.in_course(f"nbgrader collect {NAME} --update"), False)
    assert collected.returncode == 1 and f"belongs to {wei}" in collected.stderr
    assert "attempt 2" not in log.read_text()
    assert ANAS_WORDS in (hub.home("teacher") / "course/submitted" / ana / NOTEBOOK).read_text()
    page = fetched_feedback(hub, "ana")
    automatic, out_of = score_on(page)
    assert "scored attempt 1 of 3" in page.text and out_of / 2 < automatic < out_of
    assert score_on(fetched_feedback(hub, "wei")) == (0, out_of)

    # The desk answers at an origin of its own, to a marker's link alone.
    said = hub.start("teacher", hub.in_course(f"exec {hub.step('mle-course mark')}"), "desk")
    link = wait_for(lambda: re.search(r"http\S+/desk/(\w+)/", said.read_text()), 300, 0.1)
    assert link[0].startswith(f"http://127.0.0.1:{hub.desk_port}/")
    assert "<script" in wait_for(lambda: request(link[0])[0] == 200 and request(link[0])[1])
    assert request(link[0].replace(link[1], "0" * 32))[0] == 403
    mark_every_written_answer(link[0])

    hub.run("teacher", hub.in_course(hub.step("release_feedback")))
    page = fetched_feedback(hub, "ana")
    assert score_on(page) == (out_of, out_of) and "Clearly argued." in page.text
    assert readable_with(hub, "wei", [*private, link[1], "Clearly argued."]) == []
    assert hub.run("wei", f"ls {hub.root}/srv/exchange/mle/feedback", check=False).returncode
