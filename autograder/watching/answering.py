"""What a student is owed: which of their attempts to grade, and the reply to each."""

from collections.abc import Callable

from msgspec.structs import replace

from autograder.batch.graders import Graders, Job
from autograder.gradebook.students.attempts import History, Reply
from autograder.gradebook.term.scorecards import uncompared_attempts
from autograder.gradebook.term.term import Term
from autograder.reporting.delivery import deliver, feedback_outbox
from autograder.reporting.feedback import PageWriter
from autograder.watching.replies import receipt_pages, scored_pages
from autograder.wording import points
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course


def is_owed(history: History) -> bool:
    """Whether any attempt still waits for its reply."""
    return any(attempt.reply == "owed" for attempt in history.attempts)


def jobs_for(course: Course, assignment: Assignment, student: str, plan: str) -> list[Job]:
    """All the grading that the replies and the gradebook need, so that neither has to wait."""
    term = Term(course, [student])
    schedule = term.coursework(assignment.name).schedule
    if student not in schedule.attempts:  # Their folder has been removed.
        return []
    replies = _replies(course, assignment.name, schedule.histories[student])
    wanted = [a for a in schedule.attempts[student] if replies.get(a.number) == "score"]
    wanted += uncompared_attempts(term, assignment, student, plan)
    wanted.append(term.choice(assignment.name, student).attempt)
    return [Job(student, attempt) for attempt in dict.fromkeys(wanted)]


def answer(
    writer: PageWriter, graders: Graders, term: Term, student: str, tell: Callable[[str], None]
) -> History:
    """Send each reply that is owed. Returns the history with those noted, for saving."""
    course, name = term.course, writer.assignment.name
    schedule = term.coursework(name).schedule
    history = schedule.histories[student]
    replies, left = _replies(course, name, history), _scores_left(course, name, history)
    for attempt in sorted(schedule.attempts[student], key=lambda attempt: attempt.number):
        if attempt.number not in replies:
            continue
        if replies[attempt.number] == "score":
            left -= 1
            ((_, _, graded, record),) = graders.grade([Job(student, attempt)])
            pages = scored_pages(writer, term, attempt, record, graded.pages, left)
            outcome = "to review" if record.doubts else f"scored {points(record.score)}"
        else:
            pages, outcome = receipt_pages(writer, term, student, attempt), "received"
        if not deliver(attempt.folder, pages, feedback_outbox(course)):
            outcome += ", but no page can reach them without a notebook and a secret"
        tell(f"{name}: {student}, attempt {attempt.number}: {outcome}.")
    *earlier, current = (replace(a, reply=replies.get(a.number, a.reply)) for a in history.attempts)
    return History(current, earlier)


def _scores_left(course: Course, name: str, history: History) -> int:
    allowed = course.settings.week(name).scored_attempts or 0
    return allowed - sum(attempt.reply == "score" for attempt in history.attempts)


def _replies(course: Course, name: str, history: History) -> dict[int, Reply]:
    """What each owed attempt gets. Students choose times, so arrival decides."""
    left = _scores_left(course, name, history)
    owed = sorted(attempt.number for attempt in history.attempts if attempt.reply == "owed")
    return {number: "score" if n < left else "receipt" for n, number in enumerate(owed)}
