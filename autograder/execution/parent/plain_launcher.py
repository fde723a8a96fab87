"""Starting each student's process as a new Python, unconfined."""

import contextlib
import os
import secrets
import signal
import socket
import subprocess
import sys

import msgspec
import psutil

from autograder.execution.parent.launcher import (
    Launcher,
    font_cache_folder,
)
from autograder.execution.protocol.channel import Channel, ChannelBroken
from autograder.workspace.settings import MEGABYTE

_START_SECONDS = 600


class PlainLauncher(Launcher):
    """Unconfined, and on any system: a new Python for each notebook."""

    _process: subprocess.Popen[bytes] | None = None

    def _connect(self) -> Channel:
        token = secrets.token_hex()
        with socket.create_server(("127.0.0.1", 0)) as server:
            process = self._process = self._python(
                "autograder.execution.student.serving",
                stdin=subprocess.PIPE,
                env={"MPLCONFIGDIR": font_cache_folder()},
            )
            self.pid = process.pid
            assert process.stdin
            with process.stdin:
                port, limit = server.getsockname()[1], self.limits.output_mb * MEGABYTE
                process.stdin.write(
                    msgspec.json.encode([port, token, str(self.scratch.root), limit])
                )
            server.settimeout(1)
            for _ in range(_START_SECONDS):
                with contextlib.suppress(TimeoutError):
                    channel = Channel(server.accept()[0])
                    channel.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    if channel.receive(100) == token.encode():
                        return channel
                if process.poll() is not None:
                    break
        raise ChannelBroken

    def end(self) -> int:
        process, self._process = self._process, None
        if process is None:
            return 0
        for each in self.processes():
            with contextlib.suppress(psutil.Error):
                each.kill()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        return process.wait()

    def processes(self) -> list[psutil.Process]:
        try:
            leader = psutil.Process(self.pid)
            return [leader, *leader.children(recursive=True)]
        except psutil.Error:
            return []

    def close(self) -> None:
        self.end()
        super().close()
