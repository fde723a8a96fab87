"""What a student is owed: which of their attempts to grade, and the reply to each."""

from collections.abc import Callable

from msgspec.structs import replace

from autograder.batch.graders import Graders, Job
from autograder.gradebook.students.attempts import History, Reply
from autograder.gradebook.term.scorecards import uncompared_attempts
from autograder.gradebook.term.term import Term
from autograder.reporting.delivery import deliver, feedback_outbox
from autograder.reporting.feedback import PageWriter
from autograder.watching.replies import ReplyWriter
from autograder.watching.withholding import values_and_choices
from autograder.wording import points
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course
from autograder.workspace.submissions import read_submission


def is_owed(history: History) -> bool:
    """Whether any attempt still waits for its reply."""
    return any(attempt.reply == "owed" for attempt in history.attempts)


def jobs_for(course: Course, assignment: Assignment, student: str, plan: str) -> list[Job]:
    """All the grading that the replies and the gradebook need, so that neither has to wait."""
    term = Term(course, [student])
    schedule = term.coursework(assignment.name).schedule
    if student not in schedule.attempts:  # Their folder has been removed.
        return []
    replies = _replies(term, assignment, student)
    wanted = [a for a in schedule.attempts[student] if replies.get(a.number) == "score"]
    wanted += uncompared_attempts(term, assignment, student, plan)
    wanted.append(term.choice(assignment.name, student).attempt)
    return [Job(student, attempt) for attempt in dict.fromkeys(wanted)]


def answer(
    writer: PageWriter, graders: Graders, term: Term, student: str, tell: Callable[[str], None]
) -> History:
    """Send the replies that `jobs_for` prepared. Returns the history with them noted."""
    course, name = term.course, writer.assignment.name
    schedule, withheld = term.coursework(name).schedule, values_and_choices(graders.plan)
    history = schedule.histories[student]
    filed = {attempt.number: attempt for attempt in schedule.attempts[student]}
    for number, reply in _replies(term, writer.assignment, student).items():
        if number not in filed:  # Its folder has been removed.
            history = _with_reply(history, number, "")
            continue
        attempt = filed[number]
        graded = record = None
        if reply == "score":
            ((_, _, graded, record),) = graders.grade([Job(student, attempt)])
            if record.is_blank:
                reply = "blank"
        history = _with_reply(history, number, reply)
        replying = ReplyWriter(writer, term, student, attempt, reply, history, withheld)
        if graded and record:
            pages = replying.scored(record, graded.pages)
            outcome = "to review" if record.doubts else f"scored {points(record.score)}"
        else:
            pages, outcome = replying.receipt(), "received"
        if not deliver(attempt.folder, pages, feedback_outbox(course)):
            outcome += ", but no page can reach them without a notebook and a secret"
        tell(f"{name}: {student}, attempt {number}: {outcome}.")
        if reply == "blank":  # The others were planned as if it cost one, so they wait a turn.
            break
    return history


def _with_reply(history: History, number: int, reply: Reply) -> History:
    *earlier, current = (
        replace(attempt, reply=reply) if attempt.number == number else attempt
        for attempt in history.attempts
    )
    return replace(history, current=current, earlier=earlier)


def _replies(term: Term, assignment: Assignment, student: str) -> dict[int, Reply]:
    """What each owed attempt gets, in order of arrival."""
    course, name = term.course, assignment.name
    schedule = term.coursework(name).schedule
    folders = {attempt.number: attempt.folder for attempt in schedule.attempts[student]}

    def work_of(number: int) -> str:
        if number not in folders:
            return f"gone {number}"
        return read_submission(course, name, student, assignment, folders[number]).digest

    attempts = sorted(schedule.histories[student].attempts, key=lambda attempt: attempt.number)
    scored = [work_of(attempt.number) for attempt in attempts if attempt.reply == "score"]
    replies: dict[int, Reply] = {}
    for attempt in attempts:
        if attempt.reply != "owed":
            continue
        if len(scored) >= (schedule.settings.scored_attempts or 0):
            replies[attempt.number] = "receipt"
        elif (work := work_of(attempt.number)) in scored:
            replies[attempt.number] = "unchanged"
        else:
            replies[attempt.number] = "score"
            scored.append(work)
    return replies
