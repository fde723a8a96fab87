"""The one folder that a student's process may change."""

import contextlib
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.execution.confinement.lending import Lender
from autograder.workspace.files import Files, walk_files, write_files
from autograder.workspace.given import DEEP_WORK, DataFiles, link_shared_data


@dataclass
class Scratch:
    """The folder, which one student's process after another has to itself."""

    root: Path
    data: DataFiles = field(default_factory=dict)  # given files that are lent, and not written
    private: DataFiles = field(default_factory=dict)  # lent only once `show_private` is called
    shows_private: bool = False
    links: Mapping[str, str] = field(default_factory=dict)  # as from "../../data" to shared data
    _given: tuple[int, int] = (0, 0)  # the count and size of what the student did not write

    def __post_init__(self) -> None:
        self._lender = Lender(self.root.with_name(f"{self.root.name}-data"))

    @property
    def work(self) -> Path:
        """The notebook's working folder."""
        return self.root / "work"

    @property
    def progress(self) -> Path:
        """The file in which the process counts the statements that it has begun."""
        return self.root / "progress"

    @property
    def raw_output(self) -> Path:
        """The file behind the process's descriptors 1 and 2."""
        return self.root / "output"

    def fill(self, files: Files) -> None:
        """Start afresh. The root itself stays, since the confinement's rule is tied to it."""
        # Where a disk discards freed blocks at once, removing a folder takes as long as a fork.
        self.empty(keep_work=not self.links)
        made = [*files, *self.data, *self.private]
        if self.links:
            ours = [self.work, self.progress, self.raw_output]
            self.work.symlink_to(link_shared_data(self.root, self.links, ours))
            made += [DEEP_WORK, *self.links]
        write_files(self.work, files)
        self._lender.discard_spoiled()
        lent = {name: file for name, file in self.data.items() if name not in files}
        self._lend(lent)
        if self.shows_private:
            self.show_private()
        size = sum(map(len, files.values())) + sum(
            f.size for f in (*lent.values(), *self.private.values())
        )
        self._given = sum(name.count("/") + 1 for name in made) + 3, size

    def show_private(self) -> None:
        """Put the private files in the working folder, and keep them there through restarts."""
        self.shows_private = True
        for name, file in self.private.items():
            # The code is running, and may have put a link to shared data or a file in the way.
            if (path := self.work / name).resolve().is_relative_to(self.root):
                with contextlib.suppress(OSError):
                    path.unlink()
                self._lend({name: file})

    def _lend(self, files: DataFiles) -> None:
        """What an earlier notebook has put in a file's way stays."""
        work = str(self.work)  # A data set may have thousands of files, and a `Path` is slow.
        for folder in {name.rpartition("/")[0] for name in files}:
            with contextlib.suppress(FileExistsError, NotADirectoryError):
                Path(work, folder).mkdir(parents=True, exist_ok=True)
        for name, file in files.items():
            with contextlib.suppress(FileExistsError, NotADirectoryError):
                self._lender.lend(file, f"{work}/{name}")

    def empty(self, *, keep_work: bool = False) -> None:
        """Remove everything, however deep or unreadable, but perhaps the emptied working folder."""
        kept = None
        while entries := [entry for entry in os.scandir(self.root) if entry.name != kept]:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    os.unlink(entry)  # noqa: PTH108
                    continue
                os.chmod(entry, 0o700)  # noqa: PTH101
                for inner in list(os.scandir(entry)):
                    if inner.is_dir(follow_symlinks=False):
                        # Lifting folders to the top keeps paths short and needs no recursion.
                        os.chmod(inner, 0o700)  # noqa: PTH101
                        os.rename(inner, self.root / os.urandom(8).hex())  # noqa: PTH104
                    else:
                        os.unlink(inner)  # noqa: PTH108
                if keep_work and entry.name == self.work.name:
                    kept = entry.name
                else:
                    os.rmdir(entry)  # noqa: PTH106

    def remove(self) -> None:
        """Delete the folder itself, with all that is in it."""
        with contextlib.suppress(OSError):
            self.empty()
        shutil.rmtree(self.root, ignore_errors=True)
        self._lender.close()

    def exceeds(self, files: int, size: int) -> bool:
        """Whether the student's code has added more than so many files or bytes."""
        files, size = files + self._given[0], size + self._given[1]
        pending = [str(self.root)]
        while pending and files >= 0 and size >= 0:
            try:
                with os.scandir(pending.pop()) as entries:
                    for entry in entries:
                        files -= 1
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(entry.path)
                        else:
                            size -= entry.stat(follow_symlinks=False).st_size
            except (FileNotFoundError, NotADirectoryError):
                continue  # the student's code is still running
            except OSError:
                return True  # too deep or unreadable, so it could hide any amount
        return files < 0 or size < 0

    def read_work(self) -> dict[str, bytes]:
        """The files that a notebook leaves for the next one, and for the marker."""
        found: dict[str, bytes] = {}
        folder = self.root / DEEP_WORK if self.links else self.work
        if self.links and folder.resolve() != folder:  # The code has moved a link into its place.
            return found
        with contextlib.suppress(OSError):
            for name, entry in walk_files(folder, ["__pycache__"]):
                lent = self.data.get(name) or self.private.get(name)
                if lent and Lender.is_as_lent(lent, entry.stat(follow_symlinks=False)):
                    continue
                # A name must still fit when it is copied to a folder with a longer path.
                if entry.is_file(follow_symlinks=False) and len(os.fsencode(name)) < 1000:
                    found[name] = Path(entry.path).read_bytes()
        return found

    def statements_begun(self) -> int:
        """How far the last cell got, even if it killed its process."""
        with contextlib.suppress(OSError), self.progress.open("rb") as file:
            return int.from_bytes(file.read(4))
        return 0
