"""All that the page can ask of the desk, by name. Each takes JSON and gives JSON."""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec

from autograder.marking import answer_views, overview
from autograder.marking.answer_views import View
from autograder.marking.desk import Desk, Refusal
from autograder.marking.leases import Wish
from autograder.marking.revising import Revision, revise_rubric
from autograder.marking.saving import Saving, save_decisions
from autograder.marking.work import StudentWork
from autograder.notebooks.markup import comment_html
from autograder.notebooks.maths import Typesetter


class Query(msgspec.Struct, frozen=True):
    """What a request that changes nothing is about."""

    pile: str = ""
    student: str = ""
    text: str = ""
    marker: str = ""
    item: int = 0
    start: Annotated[int, msgspec.Meta(ge=0)] = 0


def _preview(desk: Desk, query: Query) -> View:
    guide = desk.guides.get(query.pile)
    return {"html": str(comment_html(query.text, guide.typesetter if guide else Typesetter()))}


def _revise(desk: Desk, marker: str, revision: Revision) -> View:
    item = revise_rubric(desk, marker, revision)
    return {"item": item, "rubric": answer_views.question_view(desk, revision.pile)["rubric"]}


_QUERIES: dict[str, Callable[[Desk, Query], View]] = {
    "overview": lambda desk, _: overview.overview_view(desk),
    "question": lambda desk, query: answer_views.question_view(desk, query.pile),
    "answer": lambda desk, query: answer_views.answer_view(desk, query.pile, query.student),
    "notebook": lambda desk, query: answer_views.notebook_view(desk, query.student),
    "list": lambda desk, q: overview.list_view(desk, q.pile, q.marker, q.item, q.start),
    "search": lambda desk, query: overview.search_view(desk, query.text),
    "student": lambda desk, query: overview.student_view(desk, query.student),
    "preview": _preview,
}
_CHANGES: dict[str, tuple[type, Callable[[Desk, str, Any], object]]] = {
    "deal": (Wish, answer_views.deal_answers),
    "save": (Saving, save_decisions),
    "revise": (Revision, _revise),
    "share": (overview.Sharing, lambda desk, _, sharing: overview.share_out(desk, sharing)),
}
ACTIONS = (*_QUERIES, *_CHANGES)


def act(desk: Desk, marker: str, action: str, body: bytes) -> object:
    """Do one of `ACTIONS` for a marker."""
    try:
        kind = _CHANGES[action][0] if action in _CHANGES else Query
        request: Any = msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"The request cannot be read: {error}.") from error
    if action in _CHANGES:
        return _CHANGES[action][1](desk, marker, request)
    return _QUERIES[action](desk, request)


def students_file(desk: Desk, student: str, name: str) -> bytes:
    """A file that a student handed in, or that their code wrote."""
    work = StudentWork(desk, desk.marksheet(student))
    if path := work.handed_in.get(name) or work.beside.get(name):
        return path.read_bytes()
    raise Refusal(f"The submission has no file {name}.")
