"""The desk's web server.

A marker's link is `ANY/PREFIX/desk/SECRET/`, and every address that the page uses is relative to
it. So it works behind any proxy, and there is no cookie that another site could make use of.
"""

import asyncio
import contextlib
import functools
import logging
import mimetypes
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

import msgspec
from tornado import httpserver, web

from autograder.errors import CourseError
from autograder.fingerprint import digest
from autograder.gradebook.marks.markers import marker_with
from autograder.gradebook.opening.database import reading
from autograder.gradebook.storage.facts import Registered, facts_by_assignment
from autograder.marking.actions import ACTIONS, act, students_file
from autograder.marking.desk import Desk, Refusal
from autograder.notebooks.maths import maths_style
from autograder.tracebacks import explain_error
from autograder.workspace.course import Course
from autograder.workspace.settings import MEGABYTE

_SWEEP_SECONDS = 2
_LINK = r"(?:/.*)?/desk/(?P<token>[0-9a-f]{32})"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; "
        "style-src-attr 'unsafe-inline'; img-src data:; font-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # A link in a student's answer must not learn the secret.
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
Outcome = TypeVar("Outcome")


def link(address: str, token: str) -> str:
    """A marker's private link to the desk at `address`."""
    return f"{address.rstrip('/')}/desk/{token}/"


def graded_assignments(course: Course) -> list[str]:
    """The assignments that there can be something to mark in."""
    with reading(course) as db:
        registered = facts_by_assignment(db, Registered)
    return [name for name in course.assignments() if name in registered and course.students(name)]


class Desks:
    """The desks of a course, and the one thread that does all their work, a request at a time."""

    def __init__(self, course: Course, only: str | None) -> None:
        self.course, self._only = course, only
        self._desks: dict[str, Desk] = {}
        self._worker = ThreadPoolExecutor(1, "desk")

    def assignments(self) -> list[str]:
        """The assignments that markers can open."""
        return [self._only] if self._only else graded_assignments(self.course)

    def desk(self, name: str) -> Desk:
        """An assignment's desk. The first call reads its whole class."""
        if name not in self._desks:
            if name not in self.assignments():
                raise Refusal(f"{name} is not open for marking.")
            self._desks[name] = Desk(self.course, name)
        return self._desks[name]

    def marker(self, token: str) -> str | None:
        """Whose link this is. It is looked up each time, so a revoked link ends at once."""
        with reading(self.course) as db:
            return marker_with(db, token)

    async def run(self, work: Callable[[], Outcome]) -> Outcome:
        """Wait for the thread to do something."""
        return await asyncio.wrap_future(self._worker.submit(work))

    def sweep(self) -> None:
        """Keep the boards current between requests. A fault is told to whoever asks next."""
        for desk in self._desks.values():
            with contextlib.suppress(CourseError, OSError):
                desk.sweep()


class _Closed(web.RequestHandler):
    """Answers whatever is no marker's link."""

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    async def prepare(self) -> None:
        self.refuse(403, "This is a marking desk. Open it with the link that you were given.")

    def refuse(self, status: int, text: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(text)

    def write_error(self, status_code: int, **details: Any) -> None:
        self.refuse(
            status_code, f"The desk failed (error {status_code}). Its terminal may say more."
        )

    def log_exception(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        """Without the address, which holds a secret."""
        if error and not isinstance(error, web.HTTPError):
            logging.getLogger(__name__).error("A request failed: %s", explain_error(error))


class _ForMarkers(_Closed):
    def initialize(self, desks: Desks) -> None:
        self.desks = desks

    async def prepare(self) -> None:
        if self._is_from_another_site():
            self.refuse(403, "Requests from other sites are refused.")

    def _is_from_another_site(self) -> bool:
        headers = self.request.headers
        if site := headers.get("Sec-Fetch-Site"):
            is_click = self.request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
            return site not in ("same-origin", "none") and not is_click
        own = headers.get("Host"), headers.get("X-Forwarded-Host")
        return "Origin" in headers and urlsplit(headers["Origin"]).netloc not in own

    async def reply(self, token: str, kind: str, work: Callable[[str], bytes]) -> None:
        """Send what `work` makes for the marker. The page sends a mark again after a 503."""

        def for_marker() -> bytes | None:
            marker = self.desks.marker(token)
            return work(marker) if marker else None

        try:
            content = await self.desks.run(for_marker)
        except Refusal as refusal:
            return self.refuse(409, str(refusal))
        except (CourseError, OSError) as error:
            return self.refuse(503, str(error))
        if content is None:
            return self.refuse(403, "This link is not valid, or was revoked. Ask for a new one.")
        self.set_header("Content-Type", kind)
        self.finish(content)


class _PageFiles(_ForMarkers):
    async def get(self, token: str, name: str | None) -> None:
        if name is None:  # Relative addresses need the slash that a mail program may have dropped.
            return self.redirect(f"{token}/")
        name = name or "index.html"
        if name not in _page_files():
            return await _Closed.prepare(self)
        kind = "text/javascript" if name.endswith(".js") else mimetypes.guess_type(name)[0]
        await self.reply(token, f"{kind}; charset=utf-8", lambda _: _page_files()[name])


@functools.cache
def _page_files() -> dict[str, bytes]:
    files = {path.name: path.read_bytes() for path in Path(__file__).with_name("static").iterdir()}
    return files | {"maths.css": maths_style().encode()}


class _Greeting(_ForMarkers):
    async def post(self, token: str) -> None:
        def greet(marker: str) -> bytes:
            # Other pages of the same site can read the browser's storage, and must learn no secret.
            hello = {"marker": marker, "storage_key": digest("storage", token)}
            return msgspec.json.encode(hello | {"assignments": self.desks.assignments()})

        await self.reply(token, "application/json", greet)


class _Actions(_ForMarkers):
    async def post(self, token: str, action: str) -> None:
        name, body = self.get_query_argument("assignment", strip=False), self.request.body

        def work(marker: str) -> bytes:
            return msgspec.json.encode(act(self.desks.desk(name), marker, action, body))

        await self.reply(token, "application/json", work)


class _Download(_ForMarkers):
    async def get(self, token: str) -> None:
        """Always as a download, since a browser would run a student's HTML."""
        assignment, student, name = (
            self.get_query_argument(each, strip=False) for each in ("assignment", "student", "name")
        )

        def read(marker: str) -> bytes:
            return students_file(self.desks.desk(assignment), student, name)

        saved_as = quote(name.rpartition("/")[2])
        self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{saved_as}")
        await self.reply(token, "application/octet-stream", read)


async def serve(desks: Desks, sockets: list[socket.socket]) -> None:
    """Answer on these sockets until this task is cancelled."""
    handlers = {
        rf"{_LINK}/api/hello": _Greeting,
        rf"{_LINK}/api/(?P<action>{'|'.join(ACTIONS)})": _Actions,
        rf"{_LINK}/api/file": _Download,
        rf"{_LINK}(?:/(?P<name>[\w.-]*))?": _PageFiles,
    }
    application = web.Application(
        [(address, handler, {"desks": desks}) for address, handler in handlers.items()],
        default_handler_class=_Closed,
        log_function=lambda handler: None,  # An address holds a secret.
        compress_response=True,
    )
    server = httpserver.HTTPServer(application, max_body_size=MEGABYTE)
    server.add_sockets(sockets)
    try:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            await desks.run(desks.sweep)
    finally:
        server.stop()
        await server.close_all_connections()
