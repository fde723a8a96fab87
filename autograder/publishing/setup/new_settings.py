"""`course.toml` for a new term: the same rules and comments, a new seed, no students or dates."""

import re
import secrets
from collections.abc import Collection, Iterator, MutableMapping
from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError

ONE_TERM_ONLY = {
    "release",
    "due",
    "extensions",
    "handed_in",
    "on_time",
    "excused",
    "attempt",
    "times",
    "trust_stated_times",
}
"""The settings of a week that name a student or a date, or rest on how its work came."""

_Key = tuple[str, ...]


@dataclass
class _TomlStatement:
    """A heading, a setting, a comment or an empty line."""

    text: str
    dropped: bool = False

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip().startswith("#")

    @property
    def is_content(self) -> bool:
        return bool(self.text.strip()) and not self.is_comment


def for_a_new_term(text: str, students: Collection[str] = ()) -> str:
    """Rewrite a valid `course.toml`. A comment that holds one of `students` is dropped too."""
    statements = list(_statements(text.replace("\N{NO-BREAK SPACE}", " ")))
    table: _Key = ()
    for statement in statements:
        if statement.is_content:
            parsed = tomlkit.parse(statement.text)
            if statement.text.lstrip().startswith("["):
                table = _heading(parsed.unwrap())
                statement.dropped = _is_for_one_term(table)
            else:
                _prune(parsed, table)
                statement.dropped = not parsed
                if parsed:
                    statement.text = parsed.as_string()
    _drop_comments(statements, students)
    document = tomlkit.parse(_joined(statements))
    # Always 18 digits: too many to guess, or to turn up by chance when `publish` looks for them.
    document["seed"] = 10**17 + secrets.randbelow(9 * 10**17)
    return document.as_string()


def _statements(text: str) -> Iterator[_TomlStatement]:
    """Split the text into statements.

    In a whole document, tomlkit counts a comment as part of the table above it. It would be lost
    with that table, even if it explains the next.
    """
    pending = ""
    for line in text.split("\n"):
        pending += f"{line}\n"
        try:
            tomlkit.parse(pending)
        except ParseError:  # An array or a string goes on in the next line.
            continue
        yield _TomlStatement(pending)
        pending = ""


def _heading(nested: object) -> _Key:
    if not isinstance(nested, dict) or not nested:
        return ()
    ((name, inner),) = nested.items()
    return (name, *_heading(inner))


def _is_for_one_term(key: _Key) -> bool:
    match key:
        case ("students", *_):
            return True
        case ("assignments", _, setting, *_):
            return setting in ONE_TERM_ONLY
    return False


def _prune(settings: MutableMapping[str, Any], table: _Key) -> None:
    """Delete one term's settings, at any depth of a dotted key or an inline table."""
    for name, value in list(settings.items()):
        key = (*table, name)
        if _is_for_one_term(key):
            del settings[name]
        elif isinstance(value, MutableMapping) and value:
            _prune(value, key)
            if not value:
                del settings[name]


def _drop_comments(statements: list[_TomlStatement], students: Collection[str]) -> None:
    """A comment goes with what is directly below it, or else with what is directly above it."""
    names = [re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE) for name in students]
    for position, comment in enumerate(statements):
        if not comment.is_comment:
            continue
        subject = _content_after_comments(statements[position:])
        subject = subject or _content_after_comments(statements[position::-1])
        is_personal = any(name.search(comment.text) for name in names)
        comment.dropped = is_personal or (subject is not None and subject.dropped)


def _content_after_comments(statements: list[_TomlStatement]) -> _TomlStatement | None:
    """The first heading or setting, unless an empty line comes before it."""
    for statement in statements:
        if not statement.is_comment:
            return statement if statement.is_content else None
    return None


def _joined(statements: list[_TomlStatement]) -> str:
    """What is kept, with never two empty lines in a row."""
    kept: list[str] = []
    for statement in statements:
        follows_text = bool(kept and kept[-1].strip())
        if not statement.dropped and (statement.text.strip() or follows_text):
            kept.append(statement.text)
    return "".join(kept).rstrip("\n") + "\n"
