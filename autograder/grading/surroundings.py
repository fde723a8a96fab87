"""What scores rest on outside the course's folders: installed packages, and shared data.

Every command asks about these, so nothing here imports a package or reads a data file.
"""

import contextlib
import itertools
import os
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

from autograder.execution.confinement.readable import OWN_PACKAGES, import_path
from autograder.fingerprint import digest
from autograder.grading.results import Record
from autograder.workspace.course import Course

_MOST_SHARED_FILES = 20_000  # that are looked at under one path, the shallowest first
_NOT_DATA = ("/proc", "/sys", "/dev")


class Packages:
    """What is installed at this moment."""

    def __init__(self) -> None:
        self._path = import_path()
        self._stamps: dict[str, str] = {}
        self.distributions: set[str] = set()
        for folder in self._path:
            with contextlib.suppress(OSError):
                names = os.listdir(folder)  # noqa: PTH208
                self.distributions.update(name.lower() for name in names if name.endswith("-info"))

    def digest_for(self, record: Record) -> str:
        """Changes when a package that the work imports is installed, removed or upgraded.

        Work that is in review may have failed for lack of a package that another one wanted, so
        any change counts for it.
        """
        doubts_of_its_run = len(record.doubts) - bool(record.id_doubt)
        everything = sorted(self.distributions) if doubts_of_its_run else []
        return digest(*map(self._stamp, record.imports), *everything)

    def are_as_for(self, record: Record) -> bool:
        """Whether the packages that bear on a result are still as they were."""
        return record.packages == self.digest_for(record)

    def _stamp(self, module: str) -> str:
        if module not in self._stamps:
            spec = PathFinder.find_spec(module, self._path)
            versions = sorted(d for d in self.distributions if d.startswith(f"{module.lower()}-"))
            # A package such as sklearn is installed under another name, but states its version.
            code = b""
            if spec and spec.origin and spec.origin.endswith(".py"):
                with contextlib.suppress(OSError):
                    code = Path(spec.origin).read_bytes()
            self._stamps[module] = digest(module, str(spec is None), code, *versions)
        return self._stamps[module]


def packages_among(modules: set[str]) -> list[str]:
    """The top-level names of those modules that would have to be installed."""
    names = {module.partition(".")[0] for module in modules}
    return sorted(names - sys.stdlib_module_names - {*OWN_PACKAGES, ""})


def shared_data_digest(course: Course) -> str:
    """Changes when a file under `limits.readable` is added, removed or written."""
    stamps = []
    for root in course.readable_paths:
        for path, status in itertools.islice(_files_under(root, course.root), _MOST_SHARED_FILES):
            stamps.append(f"{path.relative_to(root)} {status.st_size} {status.st_mtime_ns}")
    return digest(*stamps)


def _files_under(root: Path, course_root: Path) -> Iterator[tuple[Path, os.stat_result]]:
    pending = [] if any(map(root.is_relative_to, _NOT_DATA)) else [root]
    for path in pending:
        with contextlib.suppress(OSError):
            if not path.is_dir():
                yield path, path.stat()
            # The course's own files change with every run, and students cannot read them.
            elif path.resolve() != course_root and (path == root or not path.is_symlink()):
                pending += sorted(p for p in path.iterdir() if p.name != "__pycache__")
