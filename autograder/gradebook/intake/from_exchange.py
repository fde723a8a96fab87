"""Taking attempts from nbgrader's exchange into `submitted/` and `attempts/`."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from autograder.errors import Unreadable
from autograder.fingerprint import digest
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.students.attempt_folders import AttemptFolders, Displace, store
from autograder.gradebook.students.attempts import (
    Attempt,
    History,
    Reply,
    load_histories,
    save_histories,
)
from autograder.gradebook.students.filed import histories_on_disk
from autograder.workspace.assignment import load_given
from autograder.workspace.course import Course
from autograder.workspace.exchange_folder import (
    Delivery,
    deliveries,
    impostor,
    is_complete,
    read_delivery,
)
from autograder.workspace.files import Files
from autograder.workspace.given import Given
from autograder.workspace.submissions import (
    LATE_FILE,
    REFUSAL_FILE,
    SECRET_FILE,
    TIMESTAMP_FILE,
    read_receipt,
    stamped_time,
)


def take_deliveries(
    course: Course,
    assignment: str,
    found: Sequence[Delivery],
    displace: Displace,
    reply: Reply = "",
) -> dict[str, History]:
    """Store those that are new, and return the histories of all of their students.

    The new attempts are noted with `reply`.
    """
    students = sorted({delivery.student for delivery in found})
    present = [s for s in students if course.folder("submitted", assignment, s).is_dir()]
    with reading(course) as db:
        stored = load_histories(db, assignment, students)
    histories = stored | histories_on_disk(course, assignment, present, stored)
    given = load_given(course, assignment)
    try:
        for delivery in found:
            history = histories.get(delivery.student)
            if history is None or delivery.time not in {a.stamp for a in history.attempts}:
                files = _files_of(course, delivery, given)
                attempt = Attempt(digest(files), delivery.time, reply=reply)
                folders = AttemptFolders(
                    course.folder("submitted", assignment, delivery.student),
                    course.attempts_folder(assignment) / delivery.student,
                )
                histories[delivery.student] = store(attempt, files, history, folders, displace)[0]
            elif reply and (stored_before := stored.get(delivery.student)) != history:
                histories[delivery.student] = _owed_a_reply(history, stored_before)
    finally:
        if changed := {s: history for s, history in histories.items() if history != stored.get(s)}:
            with transaction(course) as db:
                save_histories(db, assignment, changed)
    return histories


def _files_of(course: Course, delivery: Delivery, given: Given) -> Files:
    try:
        files = dict(read_delivery(course, delivery, given))
    except Unreadable as fault:  # It is still an attempt, which grading sends to review.
        files = {REFUSAL_FILE: f"{delivery.folder} {fault}.\n".encode()}
        files[SECRET_FILE] = read_receipt(delivery.folder).get(SECRET_FILE, b"")
    for name in (TIMESTAMP_FILE, LATE_FILE):  # The time is the one in the folder's name.
        files.pop(name, None)
    return files


def _owed_a_reply(history: History, stored: History | None) -> History:
    """An attempt that is on disk but not in the gradebook was stored by an interrupted run."""
    if stored and history.current.number == stored.current.number:
        return history
    return History(replace(history.current, reply="owed"), history.earlier)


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
