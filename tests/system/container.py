"""A stand-in for a container in which we are root, made with bubblewrap.

This machine's programs are mounted read-only. All that can be changed is new, or the test's own.
"""

import errno
import os
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pyseccomp

DOCKERS_CAPABILITIES = [
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD"),
    *("NET_BIND_SERVICE", "NET_RAW", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
]


def mounted(source, target=None, *, writable=False):
    """bubblewrap's arguments to show `source` at `target`, with a way to it for every user."""
    target = Path(target or source)
    way = [part for parent in target.parents[::-1] for part in ("--dir", parent)]
    return [*way, "--bind" if writable else "--ro-bind", source, target]


@contextmanager
def contained(command, arguments, *, landlock, network=False):
    """Start `command`. Without `landlock`, the kernel seems never to have heard of it."""
    calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    if not landlock:
        calls.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    system = []
    for path in map(Path, ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64")):
        if path.is_symlink():
            system += ["--symlink", path.readlink(), path]
        elif path.exists():
            system += mounted(path)
    with tempfile.TemporaryFile() as program:
        calls.export_bpf(program)
        program.seek(0)
        whole = [
            *("bwrap", "--die-with-parent", "--unshare-pid", "--unshare-ipc"),
            *([] if network else ["--unshare-net"]),
            *("--cap-drop", "ALL"),
            *(part for name in DOCKERS_CAPABILITIES for part in ("--cap-add", f"CAP_{name}")),
            *("--seccomp", program.fileno(), *system, "--proc", "/proc", "--dev", "/dev"),
            *("--chmod", "1777", "/dev/shm", "--perms", "1777", "--tmpfs", "/tmp"),
            *("--setenv", "PATH", os.defpath, "--unsetenv", "TMPDIR"),
            *arguments,
            *command,
        ]
        with subprocess.Popen(
            list(map(str, whole)),
            pass_fds=[program.fileno()],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            yield process


def peak_memory(process):
    """Wait for `process`. Return the most that its family's own peaks came to, in bytes."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error, OSError):
            head = psutil.Process(process.pid)
            peak = max(peak, sum(map(_own_peak, [head, *head.children(recursive=True)])))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.02)
    return peak


def _own_peak(process):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM"))
