"""Moodle's grading worksheet, in English by its headings and otherwise by its columns' order.

That order is the same in every language, though the columns in brackets may be missing:
identifier, [name, address and other ids], status, [allowed from, due, cut-off], [group], [marker],
grade, maximum, [workflow], can be changed, modified (submission), [online text],
modified (grade), [feedback comments].
"""

import re
from collections.abc import Mapping, Sequence

from autograder.gradebook.students.identity import slug
from autograder.lms.columns import Column, Header, Layout, Roles, WorkStatus, cell_at
from autograder.workspace.clock import read_time

_ENGLISH_ROLES = {
    "participant": "identifier",
    "status": "status",
    "due": "duedate",
    "editable": "gradecanbechanged",
    "time": "lastmodifiedsubmission",
    "graded": "lastmodifiedgrade",
}
_QUALIFIED_HEADING = re.compile(r"(?P<stem>.+)\(\D+\)")  # as in "Last modified (grade)"
_OVERRIDE_COLUMNS = 3
# These words are in the languages whose dates we can read.
_STATUS = re.compile("status|statut|estado|stato|stan")
_DRAFT = re.compile(
    "draft|entwurf|brouillon|borrador|bozza|kladwerk|concept|rascunho|utkast|kladde|wersjarobocza"
)
_NO = re.compile("no|nein|non|nee|nao|nej|nei|nie")


def read_worksheet_layout(header: Header) -> Layout | None:
    """What a worksheet's columns are for, or None if this is no worksheet."""
    return _english_layout(header) or _translated_layout(header)


def read_work_status(facts: Mapping[str, str]) -> WorkStatus:
    """A status is parts joined by dashes: "Draft (not submitted) - Extension granted until: …"."""
    text = facts.get("status", "")
    parts = text[:1000].split(" - ")
    extensions = [re.sub(r"^\D*?:\s*", "", part) for part in parts if re.search(r"\d{4}", part)]
    own_due = [facts["due"]] if re.search(r"\d", facts.get("due", "")) else []
    times = {spelled: read_time(spelled) for spelled in (*extensions, *own_due)}
    readable = [time for time in times.values() if time]
    return WorkStatus(
        text,
        due=max(readable, key=lambda time: time.replace(tzinfo=None), default=None),
        is_extended=any(times[spelled] for spelled in extensions),
        unreadable_date=next((spelled for spelled, time in times.items() if not time), ""),
        is_draft=bool(_DRAFT.match(slug(parts[0]))),
        is_locked=bool(_NO.fullmatch(slug(facts.get("editable", "")))),
        graded=facts.get("graded", "").strip("-"),
    )


def _english_layout(header: Header) -> Layout | None:
    index_of = {heading: index for index, heading in enumerate(header.slugs)}
    if "identifier" not in index_of or "grade" not in index_of:
        return None
    own = {role: index_of[name] for role, name in _ENGLISH_ROLES.items() if name in index_of}
    maximum = index_of.get("maximumgrade", index_of.get("scale"))
    comments = index_of.get("feedbackcomments")
    return _layout(header, {**header.roles, **own}, index_of["grade"], maximum, comments)


def _translated_layout(header: Header) -> Layout | None:
    modified = _modified_columns(header.headings)
    if modified is None or not header.body:
        return None
    time, graded = modified
    participant = next(index for index, heading in enumerate(header.headings) if heading)
    first_row = header.body[0]
    identifier = cell_at(first_row, participant)
    if not re.fullmatch(r"\D+\d+", identifier) or "@" in identifier:
        return None

    # "Last modified (grade)" tells this language's word for a grade.
    word_for_grade = slug(header.headings[graded].rpartition("(")[2])
    grade = header.slugs.index(word_for_grade) if word_for_grade in header.slugs else time - 3
    roles = {role: index for role, index in header.roles.items() if index != participant}
    roles |= {"participant": participant, "editable": time - 1, "time": time, "graded": graded}
    for index in range(participant + 2, grade):
        if "@" in cell_at(first_row, index):
            roles |= {"name": participant + 1, "email": index}
    named = (index for index in range(grade) if _STATUS.fullmatch(header.slugs[index]))
    roles["status"] = next(named, roles.get("email", participant) + 1)
    if grade - roles["status"] > _OVERRIDE_COLUMNS:
        roles["due"] = roles["status"] + 2
    comments = graded + 1 if cell_at(header.headings, graded + 1) else None
    return _layout(header, roles, grade, grade + 1, comments)


def _modified_columns(headings: Sequence[str]) -> tuple[int, int] | None:
    """Find the two "Last modified" headings, which differ only in their brackets."""
    first_with_stem: dict[str, int] = {}
    for index, heading in enumerate(headings):
        if index >= 4 and (found := _QUALIFIED_HEADING.fullmatch(heading)):
            first = first_with_stem.setdefault(slug(found["stem"]), index)
            if first != index:
                return first, index
    return None


def _layout(
    header: Header, roles: Roles, grade: int, maximum: int | None, comments: int | None
) -> Layout:
    """A worksheet has one column for marks, and repeats their maximum on each row."""
    out_of = next(filter(None, (cell_at(row, maximum) for row in header.body)), "")
    heading = header.headings[grade]
    is_scale = "\n" in out_of  # Its words stand one to a line, and Moodle skips every number.
    columns = [] if is_scale else [Column(grade, heading, heading, out_of, comments)]
    return Layout(roles, columns, [*roles.values(), *([] if maximum is None else [maximum])])
