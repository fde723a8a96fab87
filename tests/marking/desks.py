"""A desk on a loopback port of its own, and a marker who talks to it as the page does."""

import asyncio
import json
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager, suppress
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from nbgrader.api import Gradebook
from tornado.netutil import bind_sockets

from autograder.gradebook.marks.markers import add_markers, load_markers
from autograder.gradebook.opening.database import transaction
from autograder.gradebook.term.scorecards import sync_scorecards
from autograder.marking.server import Desks, link, serve
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course

WHY, CODE = "ps1/why", "ps1/test_variance"
_open = build_opener(ProxyHandler({})).open


class Refused(Exception):
    pass


def fetch(url, body=None, **headers):
    """The status, the headers and the body. An underscore in a header's name is a hyphen."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    try:
        with _open(Request(url, body, headers), timeout=120) as reply:
            return reply.status, reply.headers, reply.read()
    except HTTPError as error:
        return error.code, error.headers, error.read()


class Marker:
    def __init__(self, link, assignment="ps1"):
        self.link, self.assignment, self.page = link, assignment, uuid.uuid4().hex

    def ask(self, action, **body):
        url = f"{self.link}api/{action}?{urlencode({'assignment': self.assignment})}"
        status, _, content = fetch(url, json.dumps(body).encode())
        if status == 409:
            raise Refused(content.decode())
        assert status == 200, content
        return json.loads(content)

    def deal(self, pile, more=1, **wish):
        return self.ask("deal", page=self.page, pile=pile, more=more, **wish)

    def open(self, pile, student):
        return self.ask("answer", pile=pile, student=student)

    def save(self, answer, alone=False, members=(), **said):
        """Say the same of each of the answer's questions."""
        questions = answer["questions"]
        decisions = [{k: q[k] for k in ("pile", "seen", "version")} | said for q in questions]
        texts = [each["text"] for each in answer.get("texts", [])]
        group = {} if alone else {"group": answer.get("group", ""), "texts": texts}
        saving = {"student": answer["student"], "decisions": decisions}
        return self.ask("save", **saving, **group | dict(members))

    def mark(self, pile, student, **said):
        return self.save(self.open(pile, student), **said)

    def revise(self, pile, **change):
        version = self.ask("question", pile=pile)["rubric"]["version"]
        return self.ask("revise", pile=pile, version=version, **change)

    def progress(self, pile):
        return next(each for each in self.ask("overview")["piles"] if each["pile"] == pile)


@contextmanager
def desk_in_thread(root, names=("ana", "ben"), assignment="ps1"):
    """Gives a `Marker` for each name."""
    course = open_course(root)
    with transaction(course) as db:
        add_markers(db, names)
        tokens = load_markers(db)
    sockets = bind_sockets(0, "127.0.0.1")
    address = f"http://127.0.0.1:{sockets[0].getsockname()[1]}"
    loop = asyncio.new_event_loop()
    task = loop.create_task(serve(Desks(course, None), sockets))

    def run():
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(task)
        loop.close()

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield [Marker(link(address, tokens[name]), assignment) for name in names]
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()


@contextmanager
def desk_command(root, *arguments, **options):
    """Run `mle-course mark`. Gives the process, and the printed links by name."""
    command = [sys.executable, "-m", "autograder", "mark", *map(str, arguments)]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True, **options) as desk:
        try:
            links = {}
            while "The desk is open" not in (line := desk.stdout.readline()):
                assert line, "the desk did not start"
                if "/desk/" in line:
                    name, links[name.strip()] = line.rsplit(maxsplit=1)
            yield desk, links
        finally:
            desk.kill()


def scorecard(root, student, assignment="ps1"):
    course = open_course(root)
    return sync_scorecards(course, load_assignment(course, assignment), [student])[0]


def question_score(root, student, grade_id="why"):
    marks = scorecard(root, student).marks
    return next(mark for mark in marks if mark.question.grade_id == grade_id)


def scores(root, *students, grade_id="why"):
    return [question_score(root, student, grade_id).score for student in students]


def gradebook(root):
    return Gradebook(f"sqlite:///{root}/gradebook.db")
