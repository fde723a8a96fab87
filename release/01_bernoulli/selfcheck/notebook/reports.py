"""What a check found, and how that looks as plain text and in a notebook."""

import enum
import html
from collections.abc import Sequence
from dataclasses import dataclass

from ..diagnosis.verdict import Hint
from .nearby_files import lecture_link


class AnswerState(enum.Enum):
    """Each has a sign, so that colour is never the only cue, and a colour for light and dark."""

    RIGHT = ("✓", "#009E73")
    UNJUDGED = ("●", "#3B8FD1")  # answered, but only a person or a hidden test can say how well
    WRONG = ("✗", "#D55E00")
    BLANK = ("○", "#888888")
    DOUBTFUL = ("!", "#C98A00")


@dataclass(frozen=True)
class CheckResult:
    name: str
    state: AnswerState
    finding: str  # completes a sentence that begins with the name
    hints: Sequence[Hint] = ()
    printed: str = ""
    ran_out_of_time: bool = False

    @property
    def passes(self) -> bool:
        return self.state in (AnswerState.RIGHT, AnswerState.UNJUDGED)

    def __str__(self) -> str:
        return "\n\n".join([f"{self.name} {self.finding}.", *map(str, self.hints)])


@dataclass(frozen=True)
class TableRow:
    question: str
    report: CheckResult


def report_html(report: CheckResult) -> str:
    """One check's result, as a box."""
    headline = f"<strong>{_sign(report.state)} {_sentence(report)}.</strong>"
    return _box(report.state, [headline, *map(_hint_html, report.hints)])


def note_html(state: AnswerState, sentences: Sequence[str]) -> str:
    """Remarks on a cell that is not a check, as a box."""
    return _box(state, [_prose(sentence) for sentence in sentences])


def table_text(rows: Sequence[TableRow], closing: Sequence[str]) -> str:
    """The closing table, for a terminal."""
    lines = [f"{row.question}: {row.report.name} {row.report.finding}" for row in rows]
    return "\n".join([*(line.removeprefix(": ") for line in lines), *closing])


def table_html(rows: Sequence[TableRow], closing: Sequence[str]) -> str:
    """The closing table, with its remarks below it."""
    cell = 'style="text-align: left"'
    lines = [
        f"<tr><td>{_sign(row.report.state)}</td><td {cell}>{html.escape(row.question)}</td>"
        f"<td {cell}>{_sentence(row.report)}</td></tr>"
        for row in rows
    ]
    return (
        '<div class="selfcheck-table"><table style="font-size: inherit; margin-left: 0">'
        f"<thead><tr><td></td><th {cell}>question</th><th {cell}>your answer</th></tr></thead>"
        f"<tbody>{''.join(lines)}</tbody></table>"
        f"{''.join(f'<p>{_prose(remark)}</p>' for remark in closing)}</div>"
    )


def _sentence(report: CheckResult) -> str:
    return _prose(f"`{report.name}` {report.finding}" if report.name else report.finding)


def _sign(state: AnswerState) -> str:
    sign, colour = state.value
    return f'<span aria-hidden="true" style="color: {colour}; font-weight: bold">{sign}</span>'


def _box(state: AnswerState, paragraphs: Sequence[str]) -> str:
    style = f"border-left: 4px solid {state.value[1]}; padding: 1px 12px; max-width: 50em"
    inside = "".join(f'<div style="margin: 6px 0">{paragraph}</div>' for paragraph in paragraphs)
    return f'<div class="selfcheck selfcheck-{state.name.lower()}" style="{style}">{inside}</div>'


def _hint_html(hint: Hint) -> str:
    text = _prose(hint.text)
    if hint.section:
        section, link = html.escape(hint.section), html.escape(lecture_link(hint.section))
        text += f' See <a href="{link}">{section}</a>.' if link else f" See {section}."
    if hint.example:
        style = "margin: 6px 0 6px 1.5em; word-break: normal"
        text += f'<pre style="{style}">{html.escape(hint.example)}</pre>'
    return text


def _prose(text: str) -> str:
    """Backticks mark code. Nothing else is markup, since hints are full of `*` and `_`."""
    pieces = [html.escape(piece) for piece in text.split("`")]
    pieces[1::2] = [f"<code>{piece}</code>" for piece in pieces[1::2]]
    return "".join(pieces)
