"""`mle-course mark`."""

import contextlib
import errno
import getpass
import os
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote, urlsplit

import typer

from autograder.commands.console import assignment_argument, say
from autograder.errors import CourseError

if TYPE_CHECKING:
    import socket

    from autograder.workspace.course import Course

DEFAULT_PORT = 8765
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


def mark(
    assignment: Annotated[
        str | None,
        assignment_argument("[ASSIGNMENT]", "Open only this one. [default: all graded]"),
    ] = None,
    marker: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Make a link for this person. Repeat it for a team."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, max=65535, help=f"0 takes any free one. [default: {DEFAULT_PORT}]"
        ),
    ] = None,
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Where to listen. [default: 127.0.0.1]")
    ] = None,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="The address of a proxy, to print in the links."),
    ] = None,
    revoke: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="End this person's link, and start no desk."),
    ] = None,
) -> None:
    """Open the marking desk, and print a private link to it for each marker."""
    import asyncio

    import filelock

    from autograder.marking.server import Desks, graded_assignments, serve
    from autograder.workspace.course import open_course

    course = open_course()
    if revoke:
        _revoke(course, revoke, marker or [])
        return
    name = course.find_assignment(assignment) if assignment else None
    graded = graded_assignments(course)
    if not graded or (name and name not in graded):
        wanted = name or "ASSIGNMENT"
        raise CourseError(f"There is nothing to mark yet. Run `mle-course grade {wanted}` first.")
    # Two desks would not know what the other has handed out.
    course.state.mkdir(exist_ok=True)
    lock, address_file = filelock.FileLock(course.state / "desk.lock"), course.state / "desk.url"
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        say("This course's desk is open already. These links work there:")
        _print_links(course, marker or [], url or address_file.read_text(encoding="utf-8"))
        return
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(lock.release)
        hub = urlsplit(os.environ.get("JUPYTERHUB_SERVICE_URL", ""))
        host = host or hub.hostname or _LOOPBACK[0]
        sockets = _listen(host, hub.port or DEFAULT_PORT if port is None else port)
        address = url or _address(host, sockets[0].getsockname()[1])
        address_file.write_text(address, encoding="utf-8")
        desks = Desks(course, name)
        desks.desk(name or graded[-1])
        _print_links(course, marker or [], address)
        if host not in _LOOPBACK and not address.startswith("https:"):
            say(
                "The network can read these links and the marks. "
                "See docs/how-to/marking.md for a tunnel."
            )
        say(
            "The desk is open. Each link is a password: send it to that marker alone. Ctrl+C stops."
        )
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(serve(desks, sockets))


def _revoke(course: "Course", names: list[str], added: list[str]) -> None:
    from autograder.gradebook.marks.markers import revoke_marker
    from autograder.gradebook.opening.database import transaction

    if added:
        raise CourseError("Give --revoke and --marker in two commands, one after the other.")
    with transaction(course) as db:
        for name in names:
            revoke_marker(db, name)
    say(f"The link of {' and of '.join(names)} no longer works. Their marks are kept.")


def _listen(host: str, port: int) -> "list[socket.socket]":
    from tornado.netutil import bind_sockets

    try:
        return bind_sockets(port, host)
    except OSError as error:
        advice = "another --port" if error.errno == errno.EADDRINUSE else "another --host or --port"
        cause = f"The desk cannot listen on {host}, port {port}: {error.strerror}."
        raise CourseError(f"{cause} Give {advice}.") from error


def _address(host: str, port: int) -> str:
    import socket

    if host in ("0.0.0.0", "::"):
        host = socket.getfqdn()
    prefix = quote(os.environ.get("JUPYTERHUB_SERVICE_PREFIX", ""), safe="/%")
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{prefix}"


def _print_links(course: "Course", added: list[str], address: str) -> None:
    from autograder.gradebook.marks.markers import add_markers, load_markers
    from autograder.gradebook.opening.database import transaction
    from autograder.marking.server import link

    with transaction(course) as db:
        add_markers(db, added if added or load_markers(db) else [getpass.getuser()])
        markers = load_markers(db)
    width = max(map(len, markers))
    for name, token in markers.items():
        say(f"  {name.ljust(width)}  {link(address, token)}")
