"""Reading a marking scheme, as instructors write one, into the items of a rubric.

A scheme is prose, so this is lenient, and loses nothing: a line in which no points are found is
kept as advice for the marker.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from autograder.gradebook.marks.marks import Item

_WORDS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "no": 0, "zero": 0}
_WORDS_FOR_A_HALF = ("half a", "half", "½")
_DIGITS = r"\d+/[1-9]\d*|\d*[.,]\d+|\d+|½"
_UNIT = r"(?:points?|marks?|pts?|p)\b\.?"
_SIGN = r"[-+\u2212\u2013]"
_WORD = "|".join([*_WORDS_FOR_A_HALF, *_WORDS])
_AMOUNT = rf"(?P<sign>{_SIGN})?(?P<number>{_DIGITS}|\b(?:{_WORD})(?= ))[ ]?{_UNIT}"
_BARE = rf"(?P<sign>{_SIGN})?(?P<number>{_DIGITS})"
_JOINT = r"[\s:|,\u2013\u2014]*(?:-+\s)?\s*(?:for\s)?"
_TEXT = rf"{_JOINT}(?P<text>.+)"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?P<off>take off|deduct|subtract|minus|lose) (?P<number>{_DIGITS}|(?:{_WORD})\b)"
        rf"(?: ?{_UNIT})?{_JOINT}(?:if\s)?(?P<text>.+)",
        rf"(?:(?:give|award) )?[*_(\[]*{_AMOUNT}[*_)\]]*{_TEXT}",  # 1 point: text
        rf"[(\[]{_BARE}[)\]]{_TEXT}",  # [1] text
        rf"(?={_SIGN}){_BARE}(?=[\s:]){_TEXT}",  # +1 text
        rf"{_BARE}(?=\s*[:|]| for ){_TEXT}",  # 1: text
        rf"(?P<text>.+?)(?:\s*[:|(\[\u2013\u2014]|\s-)\s*\**{_AMOUNT}[*)\].]*",  # text (1 point)
        rf"(?P<text>.+?)(?:\s[(\[]|\s*\|\s*){_BARE}[)\]]?\.?",  # text [1]
    )
]
_BULLET = re.compile(r"(?:[-*+•]|\d+[.)])\s+")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bcf)(?<!\bvs)\.\s+(?=[A-Z])")
_TOTAL = re.compile(r"\W*(?:total|max(?:imum)?|out of)(?: \w+)?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Scheme:
    items: list[Item]
    advice: str  # Markdown: the lines that are no item
    available: float  # what all the items give, without the deductions


def split_scheme(source: str, config: Mapping[str, Any]) -> tuple[str, str]:
    """A cell of the answer key as its text and its scheme, without the lines that mark regions."""
    schemes, solutions = config.get("ClearMarkScheme", {}), config.get("ClearSolutions", {})
    begin = schemes.get("begin_mark_scheme_delimeter", "BEGIN MARK SCHEME")  # nbgrader's spelling
    end = schemes.get("end_mark_scheme_delimeter", "END MARK SCHEME")
    solution_marks = (
        solutions.get("begin_solution_delimeter", "BEGIN SOLUTION"),
        solutions.get("end_solution_delimeter", "END SOLUTION"),
    )
    text, scheme, in_scheme = [], [], False
    for line in source.split("\n"):
        if begin in line or end in line:
            in_scheme = begin in line
        elif in_scheme:
            scheme.append(line)
        elif not any(mark in line for mark in solution_marks):
            text.append(line)
    return "\n".join(text).strip("\n"), "\n".join(scheme).strip("\n")


def read_scheme(scheme: str, out_of: float) -> Scheme:
    """The items of a scheme for a question worth `out_of`.

    If no line states points, the bullets share them equally.
    """
    entries = _entries(scheme)
    stated = [_points_and_text(text) for text, _ in entries]
    bullets = sum(is_bullet for _, is_bullet in entries)
    if bullets and not any(found and found[0] > 0 for found in stated):
        stated = [
            found or ((out_of / bullets, text) if is_bullet else None)
            for found, (text, is_bullet) in zip(stated, entries, strict=True)
        ]
    lines = [found for found in stated if found]
    # Lines that add up to more than the question are alternatives, and nobody misses the others.
    available = sum(points for points, _ in lines if points > 0)
    cumulative = available < out_of or math.isclose(available, out_of, abs_tol=0.02)
    items = []
    for number, (points, line) in enumerate(lines, start=1):
        text, *note = _SENTENCE_END.split(line, maxsplit=1)
        text = text.removesuffix(".")
        items.append(Item(number, text, points, "".join(note), expected=cumulative and points > 0))
    advice = [text for found, (text, _) in zip(stated, entries, strict=True) if not found]
    return Scheme(items, "\n\n".join(advice), available)


def _entries(scheme: str) -> list[tuple[str, bool]]:
    """Each line, joined with those that continue it, and whether it is a bullet."""
    entries: list[tuple[str, bool]] = []
    can_continue = False
    for raw in scheme.split("\n"):
        line = raw.strip().lstrip("#").strip(" |")  # In a code cell, a scheme is comments.
        if not line.strip("-:| "):
            can_continue = False
        elif bullet := _BULLET.match(line):
            entries.append((line[bullet.end() :], True))
            can_continue = True
        elif can_continue and not _points_and_text(line):
            entries[-1] = f"{entries[-1][0]} {line}", entries[-1][1]
        else:
            entries.append((line, False))
            can_continue = not line.endswith((".", ":", ")", "]")) and "|" not in raw
    return entries


def _points_and_text(line: str) -> tuple[float, str] | None:
    for form in _FORMS:
        if found := form.fullmatch(line[:2000]):
            if _TOTAL.fullmatch(found["text"]):
                return None
            parts = found.groupdict()
            is_deduction = parts.get("off") or parts.get("sign") not in (None, "+")
            amount = _amount(found["number"].lower())
            return -amount if is_deduction else amount, found["text"].strip() + line[2000:]
    return None


def _amount(text: str) -> float:
    if text in _WORDS_FOR_A_HALF:
        return 0.5
    if text in _WORDS:
        return _WORDS[text]
    above, _, below = text.replace(",", ".").partition("/")
    return float(above) / float(below or 1)
