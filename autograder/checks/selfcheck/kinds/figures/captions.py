"""Judging a figure's words. They are the student's own, but must not name the wrong thing."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from .pairing import Pair
from .panel import BARS, BOXES, Panel

_NUMBER = r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_WORD = r"\d+(?:\.\d+)?|[^\W\d_]+"
_NAME_ENDS = re.compile(r"[,(]| or ")  # "time (years)" and "rate, theta" each give two names
_FILLERS = {"the", "or", "of", "in", "on", "for", "and", "per", "to"}
_NOUNS = {
    "x": "label on the x axis",
    "y": "label on the y axis",
    "title": "title",
    "legend": "legend",
}


def caption_faults(pair: Pair, asked: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """What is wrong with a panel's words. `asked` has those of which a place must hold one."""
    ours, theirs = _captions(pair.reference.panel), _captions(pair.drawn)
    for place, noun in _NOUNS.items():
        words, text = asked[place], theirs[place].casefold()
        if not text and (words or (ours[place] and place != "title")):
            yield f"It has no {noun}."
        elif words and not any(word.casefold() in text for word in words):
            yield f'The {noun} does not mention "{words[0]}".'
    if are_exchanged([theirs["x"], theirs["y"]], [ours["x"], ours["y"]], are_axes=True):
        yield "The labels of the x and y axes have changed places."
    if (
        theirs["x"]
        and theirs["x"] == theirs["y"]
        and ours["x"]
        and ours["y"] not in ("", ours["x"])
    ):
        yield "The x and y axes have the same label."
    if theirs["legend"]:
        yield from _legend_faults(pair)
    for side in "xy":
        names, drawn = getattr(pair.reference.panel, side).names, getattr(pair.drawn, side).names
        is_named = any(not re.fullmatch(f"{_NUMBER}|", name) for name in names)
        if is_named and all(re.fullmatch(f"{_NUMBER}|", name) for name in drawn):
            yield f"The ticks on the {side} axis do not name the categories."
        elif not pair.missing and _misnames(drawn, names, pair.reference.panel.given_names):
            yield f"The ticks on the {side} axis do not give the data their own names."
    # Text that gives the wrong data's numbers is no second fault.
    if not pair.missing and not _has_notes(pair.drawn, pair.reference.panel):
        yield "Text inside the panel is missing, or does not give the right numbers."


def _misnames(drawn: Sequence[str], wanted: Sequence[str], given: Sequence[str]) -> bool:
    """Whether a tick lacks the name that the input gave to its category."""
    for tick, name in zip(drawn, wanted, strict=False):
        words = set(re.findall(_WORD, name.casefold()))
        if name in given and _apart(words, set(re.findall(_WORD, tick.casefold()))):
            return True
    return False


def are_exchanged(drawn: Sequence[str], wanted: Sequence[str], *, are_axes: bool = False) -> bool:
    """Whether some label is the reference's name for something else.

    Two labels are exchanged if neither has a word of its own name, and either each has a word of
    the other's, or one is the other's name and nothing more. Words that both share do not count.
    """
    theirs = [_words(_spelt_out(text, wanted)) for text in drawn]
    wanted = [_spelt_out(text, drawn) for text in wanted]
    ours = [_words(text) for text in wanted]
    for one, other in itertools.permutations(range(min(len(ours), len(theirs))), 2):
        first, second = _apart(theirs[one], theirs[other]), _apart(theirs[other], theirs[one])
        own, others = _apart(ours[one], ours[other]), _apart(ours[other], ours[one])
        if _shared(first, ours[one]) or _shared(second, others) or not _shared(first, others):
            continue
        if _shared(second, own):
            return True
        # One axis is often defined by the other, as in "price - fitted price".
        label = theirs[one] if are_axes else first
        for name in _NAME_ENDS.split(wanted[other]):
            words = _words(name)
            if not _apart(label, words) and not _apart(words & others, label):
                return True
    return False


def _spelt_out(text: str, labels: Sequence[str]) -> str:
    """The text with initials, such as "TPR", replaced by the labels' words for them."""

    def in_full(found: re.Match[str]) -> str:
        letters = found[0].casefold()
        if len(letters) < 3 and not found[0].isupper():  # "ms" is a unit, and "TP" is not
            return found[0]
        for label in labels:
            words = re.findall(_WORD, label.casefold())
            start = "".join(word[0] for word in words).find(letters)
            if start >= 0:
                return " ".join(words[start : start + len(letters)])
        return found[0]

    return re.sub(r"[^\W\d_]{2,}", in_full, text)


def _captions(panel: Panel) -> dict[str, str]:
    return {"x": panel.x.label, "y": panel.y.label, "title": panel.title, "legend": panel.legend}


def _legend_faults(pair: Pair) -> Iterator[str]:
    """The legend as pairs of a label and its data."""
    names: dict[str, str] = {}  # the student's, by the reference's
    sorts: dict[str, str] = {}
    for wanted, found in pair.shown.items():
        # Curves that coincide cannot be told apart, so either name will do for each.
        labels = [trace.name for trace in found if trace.name]
        if wanted.name and found:
            names[wanted.name] = " ".join(dict.fromkeys(labels))
            if len(found) == 1:
                sorts[wanted.name] = wanted.sort
    given = [name for name in pair.reference.panel.given_names if name in names]
    if are_exchanged(list(names.values()), list(names)):
        yield "The legend gives a name to the wrong data."
    elif any(_apart(_words(name), _words(names[name])) for name in given):
        yield "The legend does not call the data by the names that were given."
    elif not _are_ticked(pair):
        entries = [(sort, names[name]) for name, sort in sorts.items()]
        if not all(names.values()):
            yield "The legend does not name all of the data."
        elif len(set(entries)) < len(entries):
            yield "The legend does not tell the data apart."


def _are_ticked(pair: Pair) -> bool:
    """Whether each series is one bar or box, which its tick names already."""
    return all(trace.sort in (BARS, BOXES) and len(trace.data) == 1 for trace in pair.shown)


def _words(text: str) -> set[str]:
    return set(re.findall(_WORD, text.casefold())) - _FILLERS


def _shared(words: set[str], others: set[str]) -> set[str]:
    """Those of the words that are among the others, with "train" counting as "training"."""

    def is_alike(word: str, other: str) -> bool:
        stem = min(word, other, key=len)[:5]
        is_stem = len(stem) >= 3 and stem.isalpha()
        return word == other or (is_stem and word.startswith(stem) and other.startswith(stem))

    return {word for word in words if any(is_alike(word, other) for other in others)}


def _apart(words: set[str], others: set[str]) -> set[str]:
    return words - _shared(words, others)


def _has_notes(drawn: Panel, wanted: Panel) -> bool:
    """Whether the text nearest to each of the reference's gives its numbers, as far as rounded."""
    if not drawn.notes:
        return not wanted.notes
    for note, place in zip(wanted.notes, wanted.note_places, strict=True):
        distances = np.abs(drawn.note_places - place).sum(axis=1)
        # A single note may stand anywhere.
        nearest = (
            drawn.notes[np.argmin(distances)] if len(wanted.notes) > 1 else " ".join(drawn.notes)
        )
        theirs = re.findall(_NUMBER, nearest)
        for number in re.findall(_NUMBER, note):
            if not any(_is_same_number(number, other) for other in theirs):
                return False
    return True


def _is_same_number(one: str, other: str) -> bool:
    def last_digit(text: str) -> float:
        digits, _, exponent = text.partition("e")
        return float(f"1e{int(exponent[:4] or 0) - len(digits.partition('.')[2])}")

    return abs(float(one) - float(other)) <= 0.51 * max(last_digit(one), last_digit(other))
