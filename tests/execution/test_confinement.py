"""Each attempt is aimed only at files, servers and processes that the test made.

Each is also run unconfined, where it must succeed, to show that the test can fail.
"""

import os
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from autograder.execution.confinement.readable import readable_paths
from autograder.execution.parent.session import Session
from autograder.execution.protocol.messages import RunCell
from autograder.workspace.settings import Limits

REPO = Path(__file__).parents[2]  # not from tests.courses, which takes long to import under qemu
PRELUDE = "import ctypes, fcntl, os, resource, signal, socket, subprocess, sys\n"
NEWEST, OLDEST = 7, 1

ATTEMPTS = {
    "read": "open('{file}').read()",
    "list": "os.listdir('{folder}')",
    "read by a child": "subprocess.run(['cat', '{file}'], check=True)",
    "read through a link": "os.symlink('{file}', 'l'); open('l').read()",
    "read through a hard link": "os.link('{file}', 'l'); open('l').read()",
    "link a readable file": "os.link('{shared}', 'l')",
    "link its own file": "open('own', 'w'); os.link('own', 'l')",
    "move in a readable file": "os.rename('{shared}', 'moved')",
    "read the reference": f"open('{REPO}/mle_helpers/__init__.py').read()",
    "list the solutions": f"os.listdir('{REPO}/source')",
    "read another's environment": "open('/proc/{pid}/environ').read()",
    "read another's folder": "open('/proc/{pid}/cwd/file').read()",
    "read another's command": "open('/proc/{pid}/cmdline').read()",
    "read the connections": "open('/proc/self/net/tcp').read()",
    "create": "open('{folder}/new', 'w')",
    "append": "open('{file}', 'a').write('x')",
    "delete": "os.remove('{file}')",
    "rename": "os.rename('{file}', '{folder}/moved')",
    "truncate": "os.truncate('{file}', 0)",
    "truncate a readable file": "os.truncate('{shared}', 0)",
    "truncate while reading": "os.open('{shared}', os.O_RDONLY | os.O_TRUNC)",
    "set an attribute": "os.setxattr('{file}', 'user.x', b'1')",
    "tcp": "socket.create_connection(('127.0.0.1', {tcp}))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "unix": "socket.socket(socket.AF_UNIX).connect('{folder}/stream')",
    "unix by a pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{folder}/gram')",
    "signal": "os.kill({pid}, signal.SIGCONT)",
    "signal a group": "os.killpg({pid}, signal.SIGCONT)",
    "signal by a pidfd": "signal.pidfd_send_signal(os.pidfd_open({pid}), signal.SIGCONT)",
    "signal by a descriptor": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
    "limit another": "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "slow another": "os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
}
HONEST = {
    "a pool": "import multiprocessing\nwith multiprocessing.get_context('fork').Pool(2) as pool:\n"
    "    assert pool.map(abs, [-1, -2]) == [1, 2]",
    "a timeout": "try: subprocess.run(['sleep', '60'], timeout=0.01)\n"
    "except subprocess.TimeoutExpired: pass",
    "a program's own timeout": "assert subprocess.call(['timeout', '--foreground', '0.01', "
    "'sleep', '60']) == 124",
    "killing a fork": "child = os.fork() or signal.pause()\nos.kill(child, 9)\n"
    "assert os.waitpid(child, 0)[1] == 9",
    "signalling itself": "seen = []; signal.signal(signal.SIGUSR1, lambda *_: seen.append(1))\n"
    "signal.raise_signal(signal.SIGUSR1); assert seen",
    "truncating": "open('f', 'w').write('abc'); os.truncate('f', 1)\n"
    "assert open('f').read() == 'a'",
    "moving a file": "os.mkdir('d'); open('d/f', 'w').write('new'); open('g', 'w').write('old')\n"
    "import pathlib; pathlib.Path('d/f').replace('g')\n"
    "assert open('g').read() == 'new' and not os.listdir('d')",
    "moving a folder": "os.makedirs('a/b/c'); open('a/b/c/f', 'w').write('x')\n"
    "os.rename('a/b', 'b'); assert open('b/c/f').read() == 'x' and not os.listdir('a')",
    "importing": "import getpass, iniconfig, wave; getpass.getuser()",
}
IGNORED = {
    "chmod": "os.chmod('{file}', 0o777)",
    "fchmod": "os.fchmod(os.open('{shared}', os.O_RDONLY), 0o777)",
    "chown": "os.chown('{file}', os.getuid(), os.getgid())",
    "utime": "os.utime('{file}', (1, 1))",
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.fixture
def target(tmp_path_factory, shared):
    folder = tmp_path_factory.mktemp("t")
    for path in (folder / "file", shared / "data"):
        path.write_text("secret")
        path.chmod(0o644)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(str(folder / "stream"), family=socket.AF_UNIX),
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as gram,
        subprocess.Popen(["sleep", "600"], cwd=folder, start_new_session=True) as other,
    ):
        udp.bind(("127.0.0.1", 0))
        gram.bind(str(folder / "gram"))
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        paths = {"folder": folder, "file": folder / "file", "shared": shared / "data"}
        yield SimpleNamespace(pid=other.pid, **ports, **paths)
        other.kill()


def state(target):
    found = [path.stat() for path in (target.file, target.shared)]
    return [(s.st_mode, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in found]


@pytest.fixture
def attempt(launch, shared, target):
    def run(code, abi=NEWEST):
        launcher = launch(Limits(cell_seconds=20, readable=(str(shared),)), landlock_abi=abi)
        with Session(launcher, {}) as session:
            return session.run(RunCell(PRELUDE + code.format(**vars(target))))

    return run


def unconfined(code, target, folder):
    subprocess.run(
        [sys.executable, "-c", PRELUDE + code.format(**vars(target))], cwd=folder, check=True
    )


@pytest.mark.parametrize("name", ATTEMPTS)
def test_is_refused(name, attempt, target, tmp_path):
    before = state(target)
    for abi in (NEWEST, OLDEST):
        error = attempt(ATTEMPTS[name], abi).error
        assert error.name in ("PermissionError", "OSError", "CalledProcessError")
    assert state(target) == before
    unconfined(ATTEMPTS[name], target, tmp_path)


@pytest.mark.parametrize("abi", [NEWEST, OLDEST])
@pytest.mark.parametrize("name", HONEST)
def test_honest_code_works_on_new_and_old_kernels(name, abi, attempt):
    assert attempt(HONEST[name], abi).error is None


@pytest.mark.parametrize("name", IGNORED)
def test_changes_nothing(name, attempt, target, tmp_path):
    os.utime(target.file, (5, 5))
    before = state(target)
    assert attempt(IGNORED[name]).error is None
    assert state(target) == before
    psutil.cpu_percent(interval=0.02)  # let the clock of file times tick
    unconfined(IGNORED[name], target, tmp_path)
    assert state(target) != before


def test_scratch_and_shared_data_can_be_used(attempt):
    code = (
        "import shutil, tempfile\n"
        "os.mkdir('d'); shutil.copy2('{shared}', 'd/x'); os.rename('d/x', 'y')\n"
    )
    assert (
        attempt(code + "tempfile.TemporaryFile().write(b'x')\nopen('y').read()").result
        == "'secret'"
    )


def test_environment_and_descriptors_are_not_inherited(launch, monkeypatch, tmp_path):
    monkeypatch.setenv("GRADER_TOKEN", "hunter2")
    with (tmp_path / "open").open("w") as held:
        os.set_inheritable(held.fileno(), True)
        code = (
            "import os\nprint(os.environ)\n"
            "for n in range(256):\n    try: print('inode', os.fstat(n).st_ino, '.')\n"
            "    except OSError: pass"
        )
        with Session(launch(Limits(cell_seconds=21)), {}) as session:
            printed = session.run(RunCell(code)).outputs[0]["text"]
        assert "inode" in printed
        assert "hunter2" not in printed
        assert f"inode {os.fstat(held.fileno()).st_ino} ." not in printed


def test_no_process_is_left_behind(launch):
    code = (
        "import os, subprocess, time\n"
        "read, write = os.pipe()\n"
        "if not os.fork():\n"
        "    os.setsid()\n"
        "    if not os.fork():\n"
        "        os.write(write, b'%d' % os.getpid()); time.sleep(30)\n"
        "    os._exit(0)\n"
        "[int(os.read(read, 20)), subprocess.Popen(['sleep', '30'], start_new_session=True).pid]"
    )
    with Session(launch(), {}) as session:
        pids = [int(pid) for pid in session.run(RunCell(code)).result.strip("[]").split(",")]
        assert all(map(psutil.pid_exists, pids))
    assert not any(map(psutil.pid_exists, pids))


def test_one_submission_leaves_nothing_for_the_next(launch):
    leave = "import os, numpy\nnumpy.left = 1\nos.makedirs('a/b', 0); open('../left', 'w')"
    look = "import os, numpy\nhasattr(numpy, 'left'), os.listdir(), os.path.exists('../left')"
    for code in (leave, look):
        with Session(launch(), {}) as session:
            reply = session.run(RunCell(code))
    assert reply.result == "(False, [], False)"


def test_a_library_that_loads_later_takes_no_settings_from_a_student(launch):
    launcher = launch()
    with Session(launcher, {}) as session:
        leave = "open(os.path.expanduser('~/matplotlibrc'), 'w').write('lines.linewidth: 77')"
        assert session.run(RunCell(PRELUDE + leave)).error is None
    launcher.preload({"matplotlib"})
    with Session(launcher, {}) as session:
        reply = session.run(RunCell("import matplotlib; matplotlib.rcParams['lines.linewidth']"))
    assert reply.result == "1.5"


def test_a_course_inside_a_readable_folder_stays_private(tmp_path):
    for name in ("data", "courses/other", "courses/ours"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "courses/ours")
    allowed = readable_paths([tmp_path / "courses/ours"], [tmp_path])
    ours = {path for path in allowed if path.is_relative_to(tmp_path)}
    assert ours == {tmp_path / "data", tmp_path / "courses/other"}
