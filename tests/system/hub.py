"""A JupyterHub on loopback, set up as docs/how-to/jupyterhub.md says, inside one folder."""

import contextlib
import json
import os
import pwd
import re
import secrets
import shutil
import socket
import subprocess
import urllib.error
import urllib.request

import psutil
from markdown_it import MarkdownIt
from uv import find_uv_bin

from tests.courses import REPO
from tests.watching.exchange import wait_for

GUIDE = MarkdownIt().parse((REPO / "docs/how-to/jupyterhub.md").read_text())
ROLES = ("teacher", "ana", "wei")
# Other accounts may be unable to reach the Python that runs the tests, so they use the system's.
SYSTEM_PATH = "/usr/bin:/bin"
FOR_THE_INSTALLER = re.compile(r"UV_(DEFAULT_)?INDEX.*|SSL_CERT_.*|(https?|no)_proxy", re.I)
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def request(url, body=None, token=None):
    """The status and the text of the reply. With a body it is a POST."""
    headers = {"Authorization": f"token {token}"} if token else {}
    data = None if body is None else json.dumps(body).encode()
    try:
        with _DIRECT.open(urllib.request.Request(url, data, headers), timeout=300) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError as error:
        return 0, str(error)


def call(url, body=None, token=None):
    status, text = request(url, body, token)
    assert 200 <= status < 300, (url, status, text)
    return json.loads(text or "null")


class Hub:
    """`cleanup` ends its processes and removes its accounts."""

    def __init__(self, root, cleanup):
        self.root, self._cleanup = root, cleanup
        self.accounts = {role: f"mle-{role}-{secrets.token_hex(3)}" for role in ROLES}
        self.url, self.desk_port = f"http://127.0.0.1:{free_port()}", free_port()
        self._token, self._tokens = secrets.token_hex(32), {}

    def home(self, role):
        return self.root / "home" / self.accounts[role]

    def step(self, words):
        """The guide's block of code that has these words, with this hub's names and places."""
        (code,) = [t.content for t in GUIDE if t.type == "fence" and words in t.content]
        code = re.sub(r"(?<=[\s\"])/(?=\w)|^/", f"{self.root}/", code, flags=re.M)
        # uv makes the same environments in a fraction of the time.
        code = re.sub(r"(\S+)/bin/pip install", r"uv pip install -q --python \1", code)
        code = code.replace("-m venv", "-m venv --without-pip")
        code = code.replace("https://marking.example.edu", f"http://127.0.0.1:{self.desk_port}")
        code = code.replace(" 8765", f" {self.desk_port}")
        return code.replace("teacher", self.accounts["teacher"])

    def in_course(self, command):
        return f"{self.step('activate')}{command}"

    def run(self, role, script, check=True):
        """Run a script as a person would in a terminal. The role None is root."""
        done = subprocess.run(**self._shell(role, script), capture_output=True, timeout=900)
        assert not (check and done.returncode), f"{script}\n{done.stdout}\n{done.stderr}"
        return done

    def start(self, role, script, name):
        """Leave a script running. Returns the file with what it prints."""
        log = self.root / "logs" / name
        with log.open("w") as file:
            process = subprocess.Popen(**self._shell(role, script), stdout=file, stderr=file)
        self._cleanup.callback(_end, process)
        return log

    def _shell(self, role, script):
        home = self.home(role) if role else self.root / "logs"
        environment = {n: v for n, v in os.environ.items() if FOR_THE_INSTALLER.fullmatch(n)}
        environment |= {"HOME": str(home), "TMPDIR": str(self.root / "tmp"), "LANG": "C.UTF-8"}
        environment["PATH"] = f"{self.root}/opt/hub/bin:{self.root}/bin:{SYSTEM_PATH}"
        options = {"args": ["bash", "-ec", script], "env": environment, "cwd": home, "text": True}
        if role:
            account = pwd.getpwnam(self.accounts[role])
            environment |= {"USER": account.pw_name, "LOGNAME": account.pw_name}
            options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        return options | {"umask": 0o022, "stdin": subprocess.DEVNULL}

    def prepare_machine(self):
        """What the guide starts from: a hub's environment, open homes, and the teacher's clone."""
        for folder, mode in (("home", 0o755), ("bin", 0o755), ("tmp", 0o1777), ("logs", 0o700)):
            (self.root / folder).mkdir()
            (self.root / folder).chmod(mode)
        self.root.chmod(0o755)
        shutil.copy(find_uv_bin(), self.root / "bin")
        for role, name in self.accounts.items():
            home = ["--create-home", "--home-dir", self.home(role), "--key", "HOME_MODE=0755"]
            subprocess.run(["useradd", "--user-group", *home, name], check=True)
            self._cleanup.callback(subprocess.run, ["userdel", name], check=True)
        shared, clone = self.root / "opt/hub", self.home("teacher") / "mle-course"
        self.run(
            None,
            f"""python3 -m venv --without-pip {shared}
            uv pip install -q --python {shared} jupyterhub configurable-http-proxy""",
        )
        listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listed, cwd=REPO, text=True).split("\0"):
            if (REPO / name).is_file():
                (clone / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(REPO / name, clone / name)
        self.run(None, f"chown -R {self.accounts['teacher']}: {clone}")

    def open(self):
        """Start the hub, and each student's own server."""
        # Students cannot write bytecode there, so each of their processes would compile it anew.
        modules = "nbgrader.apps, ipykernel.kernelapp, matplotlib.pyplot, scipy.stats, sympy"
        self.run(None, f"python -c 'import {modules}'")
        (self.root / "logs/jupyterhub_config.py").write_text(f"""
c.JupyterHub.bind_url = {self.url!r}
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{free_port()}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{free_port()}"
c.JupyterHub.authenticator_class = "null"
c.Authenticator.allowed_users = {set(self.accounts.values())!r}
c.Spawner.cmd = ["{self.root}/opt/hub/bin/jupyterhub-singleuser"]
c.Spawner.environment = dict(PATH="{self.root}/opt/hub/bin:{SYSTEM_PATH}", TMPDIR="{self.root}/tmp")
c.Spawner.http_timeout = c.Spawner.start_timeout = 300
c.JupyterHub.services = [dict(name="test", api_token={self._token!r})]
c.JupyterHub.load_roles = [dict(name="test", services=["test"], scopes=["admin:servers", "tokens"])]
""")
        log = self.start(None, "exec jupyterhub", "hub")
        wait_for(lambda: "is now running" in log.read_text(), seconds=300, step=0.2)
        for role in ROLES[1:]:
            user = f"{self.url}/hub/api/users/{self.accounts[role]}"
            self._tokens[role] = call(f"{user}/tokens", {}, self._token)["token"]
            call(f"{user}/server", {}, self._token)
        for role in ROLES[1:]:
            wait_for(lambda role=role: self.visit(role, role, "api/status") == 200, 300, step=0.5)

    def visit(self, visitor, owner, path):
        """The status that one student gets from a student's server."""
        return request(
            f"{self.url}/user/{self.accounts[owner]}/{path}", None, self._tokens[visitor]
        )[0]

    def press(self, role, path, body=None):
        """What a button in a student's JupyterLab asks of their server."""
        return call(f"{self.url}/user/{self.accounts[role]}/{path}", body, self._tokens[role])

    def processes(self):
        """Those of the hub's accounts."""
        names = self.accounts.values()
        return [p for p in psutil.process_iter(["username"]) if p.info["username"] in names]


def _end(process):
    """End a process and all that it has started, since an account in use cannot be removed."""
    if process.poll() is not None:
        return
    family = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(30)
    for member in (process, *family):
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()
