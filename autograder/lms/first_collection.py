"""Knowing an attempt again that version 0.1.0 collected.

An attempt is known by a digest of the files that were kept of it. That version kept more clutter,
no checkpoints and every copy of the given data, and escaped no name.
"""

import functools
import re
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.fingerprint import digest
from autograder.gradebook.students.attempt_folders import AttemptFolders
from autograder.gradebook.students.attempts import History
from autograder.lms.formats import Download, recognise
from autograder.lms.handin import Context, Handin
from autograder.lms.storing import read_attempt
from autograder.workspace.archive import Listing
from autograder.workspace.files import Files, replace_file
from autograder.workspace.given import GivenContent
from autograder.workspace.settings import Limits

_CLUTTER_THEN = re.compile(
    r"(^|/)(__MACOSX|\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|\.ipynb_checkpoints|__pycache__"
    r"|\.git)(/|$)",
    re.IGNORECASE,
)


@dataclass
class FirstCollection:
    """A download as 0.1.0 read it."""

    listing: Listing
    context: Context
    limits: Limits

    @functools.cached_property
    def _download(self) -> Download:
        entries = [*self.listing.entries, *self.listing.set_aside]
        return recognise([e for e in entries if not _CLUTTER_THEN.search(e.name)], self.context)

    def renew(
        self, history: History, handin: Handin, files: Files, today: str, folders: AttemptFolders
    ) -> History:
        """Give `today`'s digest to the attempts that these `files` were then collected as."""
        if any(attempt.digest == today for attempt in history.attempts):
            return history
        entries = self._download.files.get(handin, [])
        then, _ = read_attempt(entries, self.limits, GivenContent(), stored_name=str)
        former = digest(then)
        if history.current.digest == former and folders.submitted.is_dir():
            # What was then lost to a limit, or as a checkpoint, is added. A TA's mending stays.
            kept = set(then.values())
            for name, content in files.items():
                if content not in kept and not (folders.submitted / name).exists():
                    replace_file(folders.submitted / name, content)
        *earlier, current = (
            replace(attempt, digest=today) if attempt.digest == former else attempt
            for attempt in history.attempts
        )
        return replace(history, current=current, earlier=earlier)
