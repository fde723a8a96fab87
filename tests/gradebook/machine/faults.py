"""Killing a command, or failing one of its writes, at a chosen step of those that touch the disk.

A step is the writing, renaming or removing of a file or folder, or a commit to the gradebook. After
a kill no later step happens either, so the command cannot tidy up.
"""

import builtins
import contextlib
import errno
import io
import os
import sqlite3
import threading
from pathlib import Path

import pytest
import sqlalchemy as sql

from autograder.errors import CourseError

KINDS = ("kill", "full disk")


class Killed(BaseException):
    pass


class Fault:
    def __init__(self, kind, step):
        self.kind, self._steps_left = kind, step
        self._thread = threading.current_thread()

    @property
    def struck(self):
        return self._steps_left < 0

    def interrupt(self, command):
        """Run the command with this fault in its way. Returns whether it got as far as that."""
        with pytest.MonkeyPatch.context() as patch, self._failing_commits():
            for name in ("mkdir", "rename", "replace", "rmdir", "unlink"):
                patch.setattr(os, name, self._failing(getattr(os, name)))
            for module in (builtins, io):
                patch.setattr(module, "open", self._failing_open(module.open))
            try:
                command()
            except (Killed, OSError, CourseError):
                if not self.struck:
                    raise
        return self.struck

    def _is_at_fault(self):
        """Count a step, and say whether it is the chosen one."""
        if threading.current_thread() is not self._thread:
            return False
        if self.struck and self.kind == "kill":
            raise Killed
        self._steps_left -= 1
        return self._steps_left == -1

    def _error(self):
        return Killed() if self.kind == "kill" else OSError(errno.ENOSPC, "No space left on device")

    def _failing(self, real):
        def change(path, *arguments, **options):
            is_idle = real.__name__ == "mkdir" and Path(path).is_dir()
            is_lock = str(path).endswith(".lock")  # which the system frees
            if not (is_idle or is_lock) and self._is_at_fault():
                raise self._error()
            return real(path, *arguments, **options)

        return change

    def _failing_open(self, real):
        def opened(path, mode="r", *arguments, **options):
            if set(mode) & set("wax") and not isinstance(path, int) and self._is_at_fault():
                real(path, mode, *arguments, **options).close()  # It is left empty.
                raise self._error()
            return real(path, mode, *arguments, **options)

        return opened

    @contextlib.contextmanager
    def _failing_commits(self):
        def commit(connection):
            if not self._is_at_fault():
                return
            if self.kind == "kill":
                raise Killed
            raise sql.exc.OperationalError("COMMIT", (), sqlite3.OperationalError("disk is full"))

        sql.event.listen(sql.Engine, "commit", commit)
        try:
            yield
        finally:
            sql.event.remove(sql.Engine, "commit", commit)
