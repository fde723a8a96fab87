"""Taking attempts from nbgrader's exchange into `submitted/` and `attempts/`."""

import itertools
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from autograder.errors import Unreadable
from autograder.fingerprint import digest
from autograder.gradebook.intake.placing import finish_placing, place_attempts
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.students.attempt_folders import Displace, folders_of, store
from autograder.gradebook.students.attempts import (
    Attempt,
    History,
    Reply,
    load_histories,
    save_histories,
)
from autograder.gradebook.students.filed import with_work_put_by_others
from autograder.workspace.assignment import load_given
from autograder.workspace.course import Course
from autograder.workspace.exchange_folder import (
    Delivery,
    deliveries,
    impostor,
    is_complete,
    read_delivery,
)
from autograder.workspace.files import Files, walk_files
from autograder.workspace.given import Given
from autograder.workspace.submissions import (
    LATE_FILE,
    REFUSAL_FILE,
    SECRET_FILE,
    TIMESTAMP_FILE,
    read_receipt,
    stamped_time,
)

_COPYING = timedelta(seconds=5)  # `nbgrader submit` names a folder before it fills it
_MOST_FILES = 100_000  # far more than a submission that was read can have


def take_deliveries(
    course: Course,
    assignment: str,
    found: Sequence[Delivery],
    displace: Displace,
    reply: Reply = "",
    seen_arriving: Collection[Delivery] = (),
) -> dict[str, History]:
    """Store those that are new, all or none, and return the histories of all of their students.

    The new attempts are noted with `reply`.
    """
    students = sorted({delivery.student for delivery in found})
    finish_placing(course, assignment, students)
    with reading(course) as db:
        stored = load_histories(db, assignment, students)
    histories = stored | with_work_put_by_others(course, assignment, students, stored)
    given = load_given(course, assignment)
    for delivery in found:
        history = histories.get(delivery.student)
        if history and was_taken(delivery, history):
            continue
        files = _files_of(course, delivery, given)
        attempt = _attempt_of(course, delivery, files, reply, delivery in seen_arriving)
        folders = folders_of(course, assignment, delivery.student)
        histories[delivery.student], _ = store(attempt, files, history, folders, displace)
    if changed := {s: history for s, history in histories.items() if history != stored.get(s)}:
        with transaction(course) as db:
            save_histories(db, assignment, changed)
    return place_attempts(course, assignment, histories)


def was_taken(delivery: Delivery, history: History) -> bool:
    """Whether this delivery is one of the attempts."""
    return any(delivery.time == (attempt.stated or attempt.stamp) for attempt in history.attempts)


def _attempt_of(
    course: Course, delivery: Delivery, files: Files, reply: Reply, seen_arriving: bool
) -> Attempt:
    """The student chose the time in the folder's name, so the file system must bear it out.

    No student can set the time of a file's last change. But moving the exchange, or changing its
    permissions, renews it too. So it is taken without asking only for work that was seen to arrive.
    """
    work, changed = digest(files), _last_change(course, delivery)
    if abs(changed - delivery.time) <= _COPYING:
        return Attempt(work, delivery.time, reply=reply)
    if seen_arriving or changed < delivery.time:
        return Attempt(work, changed, reply=reply, stated=delivery.time)
    return Attempt(work, delivery.time, reply=reply, changed=changed)


def _last_change(course: Course, delivery: Delivery) -> datetime:
    """Asked after the files were read, so that it covers whatever was read."""
    ignored = [pattern for pattern in course.ignore if pattern != ".ipynb_checkpoints"]
    try:
        times = [delivery.folder.lstat().st_ctime]
        for name, entry in itertools.islice(walk_files(delivery.folder, ignored), _MOST_FILES):
            times.append(entry.stat(follow_symlinks=False).st_ctime)
            times.append((delivery.folder / name).parent.lstat().st_ctime)
    except OSError:  # Its student is changing it now, or has closed it to us.
        return datetime.now(UTC)
    return datetime.fromtimestamp(max(times), UTC)


def _files_of(course: Course, delivery: Delivery, given: Given) -> Files:
    try:
        files = dict(read_delivery(course, delivery, given))
    except Unreadable as fault:  # It is still an attempt, which grading sends to review.
        files = {REFUSAL_FILE: f"{delivery.folder} {fault}.\n".encode()}
        files[SECRET_FILE] = read_receipt(delivery.folder).get(SECRET_FILE, b"")
    for name in (TIMESTAMP_FILE, LATE_FILE):  # These are ours to write.
        files.pop(name, None)
    return files


def take_earlier_deliveries(course: Course, assignment: str, students: Sequence[str]) -> None:
    """Fetch the attempts that `nbgrader collect` passed over. It takes only the latest."""
    found, chosen = [], set(students)
    everything = deliveries(course, assignment)
    repeated = Counter(delivery.student for delivery in everything)
    for delivery in everything:
        if delivery.student in chosen and repeated[delivery.student] > 1:
            submitted = course.folder("submitted", assignment, delivery.student)
            latest = stamped_time(submitted, delivery.zones)
            earlier = latest and delivery.time < latest
            if earlier and is_complete(delivery) and not impostor(course, delivery):
                found.append(delivery)
    if found:
        take_deliveries(course, assignment, found, "never")
