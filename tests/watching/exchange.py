"""Simulated presses of Submit, laid out as `nbgrader submit` lays them out."""

import hashlib
import secrets
import time
from datetime import UTC, datetime


def open_exchange(root, exchange, assignment="ps1"):
    """Configure the course, and release the assignment as far as `watch` can tell."""
    config = root / "nbgrader_config.py"
    lines = f"c.CourseDirectory.course_id = 'c'\nc.Exchange.root = {str(exchange)!r}\n"
    config.write_text(lines)
    for folder in ("inbound", "feedback", f"outbound/{assignment}"):
        (exchange / "c" / folder).mkdir(parents=True, exist_ok=True)
    (exchange / "c/inbound").chmod(0o733)
    (exchange / "c/feedback").chmod(0o711)


def press_submit(exchange, student, notebook, when=None, assignment="ps1"):
    """Returns where the reply will appear."""
    stamp = f"{when or datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
    name = f"{student}+{assignment}+{stamp}+{secrets.token_urlsafe(9)}"
    folder, secret = exchange / "c/inbound" / name, secrets.token_hex(64)
    folder.mkdir()
    (folder / f"{assignment}.ipynb").write_text(notebook)
    (folder / "timestamp.txt").write_text(stamp)
    (folder / "submission_secret.txt").write_text(secret)
    folder.chmod(0o777)
    return (
        exchange / "c/feedback" / f"{hashlib.md5((secret + assignment).encode()).hexdigest()}.html"
    )


def wait_for(condition, seconds=120, step=0.02):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(step)
    return found
