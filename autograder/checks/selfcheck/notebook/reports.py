"""What a check found, and how that looks as plain text and in a notebook."""

import base64
import enum
import html
import time
from collections.abc import Sequence
from dataclasses import dataclass

from ..diagnosis.verdict import Hint
from .nearby_files import lecture_link

_REPEATED = (
    "Its cell has not been run since the last check, so the same version was judged. "
    "If you have edited it, run it (Shift+Enter), and then this check."
)


class AnswerState(enum.Enum):
    """Each has a sign, so that colour is never the only cue, and a colour for light and dark."""

    RIGHT = ("✓", "#009E73")
    UNJUDGED = ("●", "#3B8FD1")  # answered, but only a person or a hidden test can say how well
    UNSEEN = ("?", "#888888")  # a written answer, where there is no saved file to read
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
    missing_name: str = ""  # that the answer needed, and that was not defined
    remarks: Sequence[Hint] = ()  # for the closing table, which shows no hints
    version: str = ""  # the text of the answer's cell when it was run
    run_at: float = 0
    is_repeated: bool = False  # the last check judged that very run
    figure: bytes = b""  # a PNG
    working: str = ""  # of a practice problem, in Markdown

    @property
    def passes(self) -> bool:
        return self.state in (AnswerState.RIGHT, AnswerState.UNJUDGED)

    def __str__(self) -> str:
        repeated = [_REPEATED] if self.is_repeated and self.version else []
        return "\n\n".join([f"{self.name} {self.finding}.", *repeated, *map(str, self.hints)])


@dataclass(frozen=True)
class TableRow:
    question: str
    points: float
    report: CheckResult


def report_html(report: CheckResult) -> str:
    """One check's result, as a box."""
    state, sentence = report.state, _sentence(report)
    if report.version and report.is_repeated:
        sentence = f"As it was last run, {sentence}"
        if report.passes:  # A tick would seem to be for what the editor now shows.
            state = AnswerState.DOUBTFUL
    headline = f"<strong>{_sign(state)} {sentence}.</strong>"
    paragraphs = [headline, *map(_hint_html, report.hints)]
    if report.figure:
        address = f"data:image/png;base64,{base64.b64encode(report.figure).decode()}"
        alt = "What your answer draws on the first public example"
        paragraphs.append(f'{alt}:<br><img src="{address}" alt="{alt}" style="max-width: 100%">')
    if report.version and report.is_repeated:
        paragraphs[1:1] = [_REPEATED, _version_html(report)]
    elif report.version:
        paragraphs.append(_version_html(report))
    return _box(state, paragraphs)


def _version_html(report: CheckResult) -> str:
    moment = time.strftime("%H:%M:%S", time.localtime(report.run_at))
    return (
        f"<details{' open' if report.is_repeated else ''}>"
        f"<summary>The version that was judged, run at {moment}</summary>"
        f'<pre style="margin: 6px 0 6px 1.5em">{html.escape(report.version)}</pre></details>'
    )


def note_html(state: AnswerState, sentences: Sequence[str]) -> str:
    """Remarks on a cell that is not a check, as a box."""
    return _box(state, [_prose(sentence) for sentence in sentences])


def table_text(rows: Sequence[TableRow], closing: Sequence[str]) -> str:
    """The closing table, for a terminal."""
    lines = []
    for row in rows:
        said = [
            row.report.name,
            row.report.finding,
            *(f"| {r.text} {r.example}" for r in row.report.remarks),
        ]
        lines.append(f"{row.question}: {' '.join(filter(None, said))}".removeprefix(": "))
    return "\n".join([*lines, *closing])


def table_html(rows: Sequence[TableRow], closing: Sequence[str]) -> str:
    """The closing table, with its remarks below it."""
    cell = 'style="text-align: left"'
    lines = [
        f"<tr><td>{_sign(row.report.state)}</td><td {cell}>{html.escape(row.question)}</td>"
        f"<td>{row.points:g}</td><td {cell}>"
        f"{'<br>'.join([_sentence(row.report), *map(_hint_html, row.report.remarks)])}</td></tr>"
        for row in rows
    ]
    return (
        '<div class="selfcheck-table"><table style="font-size: inherit; margin-left: 0">'
        f"<thead><tr><td></td><th {cell}>question</th><th>points</th>"
        f"<th {cell}>your answer</th></tr></thead>"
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
