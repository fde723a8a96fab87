"""A week through ngshare's own server and client, which the test installs and starts."""

import os
import subprocess
import sys
import urllib.parse
import urllib.request
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests import courses
from tests.lms import downloads as lms
from tests.system.hub import free_port, request
from tests.watching.exchange import wait_for

# A hub would say whose token it is. Here each person's token is their name.
SERVER = """
import sys
from ngshare import ngshare
ngshare.MockAuth.get_current_token = lambda self: self.request.headers["Authorization"][6:]
ngshare.MockAuth.user_for_token = lambda self, token: {"name": token}
ngshare.MyRequestHandler.get_current_token = ngshare.MockAuth.get_current_token
ngshare.MyRequestHandler.user_for_token = ngshare.MockAuth.user_for_token
ngshare.main(sys.argv[1:])
"""


@pytest.fixture
def url(tmp_path):
    """The address of a server that has the course `mle`."""
    uv, port, server = find_uv_bin(), free_port(), tmp_path / "server"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, server], check=True)
    packages = "ngshare==0.6.0", "sqlalchemy<2"  # With a later one it stores no assignment.
    subprocess.run([uv, "pip", "install", "-q", "--python", server, *packages], check=True)
    client = ["--python", server, "--target", tmp_path / "client", "--no-deps", "ngshare_exchange"]
    subprocess.run([uv, "pip", "install", "-q", *client], check=True)
    address = f"http://127.0.0.1:{port}/api"
    options = ["--vngshare", "--host", "127.0.0.1", "--port", str(port), "--admins", "teacher"]
    options += ["--database", f"sqlite:///{server}/db", "--storage", f"{server}/files"]
    hub = {"API_URL": address, "API_TOKEN": "", "CLIENT_ID": "", "SERVICE_PREFIX": "/api/"}
    environment = os.environ | {f"JUPYTERHUB_{name}": value for name, value in hub.items()}
    process = subprocess.Popen([server / "bin/python", "-c", SERVER, *options], env=environment)
    try:
        wait_for(lambda: process.poll() or request(f"{address}/healthz")[0], step=0.2)
        post(f"{address}/course/mle", instructors='["teacher"]')
        post(f"{address}/student/mle/ana", first_name="", last_name="", email="")
        yield address
    finally:
        process.kill()
        process.wait()


def post(url, **form):
    sent = urllib.parse.urlencode(form).encode()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    direct.open(urllib.request.Request(url, sent, {"Authorization": "token teacher"})).close()


def test_a_week(url, tmp_path, monkeypatch):
    for folder in ("hub", "teacher", "ana"):
        (tmp_path / folder).mkdir()
    (tmp_path / "hub/nbgrader_config.py").write_text(
        f"from ngshare_exchange import configureExchange\nconfigureExchange(c, {url!r})"
    )
    monkeypatch.chdir(tmp_path / "teacher")
    courses.write_source(Path.cwd())
    Path("nbgrader_config.py").write_text((courses.REPO / "nbgrader_config.py").read_text())

    def run(person, program, *arguments, status=0):
        environment = os.environ | {
            "JUPYTER_CONFIG_DIR": str(tmp_path / "hub"),
            "JUPYTER_DATA_DIR": str(tmp_path / f"{person}-data"),
            "PYTHONPATH": str(tmp_path / "client"),
            "JUPYTERHUB_USER": person,
            "JUPYTERHUB_API_TOKEN": person,
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, "-m", program, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path / person, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return " ".join(done.stderr.split())

    run("teacher", "autograder", "release", "ps1")
    run("teacher", "nbgrader", "release_assignment", "ps1")
    run("ana", "nbgrader", "fetch_assignment", "ps1", "--course", "mle")
    for answers in (lms.HALF, courses.RIGHT):
        (tmp_path / "ana/ps1/ps1.ipynb").write_text(lms.notebook(answers))
        run("ana", "nbgrader", "submit", "ps1", "--course", "mle")
        run("teacher", "nbgrader", "collect", "ps1", "--update")
        run("teacher", "autograder", "grade", "ps1")
    assert len(list(Path("attempts/ps1/ana").iterdir())) == 2
    lms.mark_written(0.5)
    run("teacher", "nbgrader", "release_feedback", "ps1")
    run("ana", "nbgrader", "fetch_feedback", "ps1", "--course", "mle")
    (page,) = tmp_path.glob("ana/ps1/feedback/*/ps1.html")
    assert "5.5" in page.read_text()
    assert "submit through ngshare_exchange" in run("teacher", "autograder", "watch", status=1)
