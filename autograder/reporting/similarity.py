"""Answers to one question that share wording which is rare in the class.

An answer is read as its phrases: each run of a few words. Only answers that have a rare phrase in
common are ever compared, and few have any one, so the time grows in step with the class.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from autograder.notebooks.formulas import lift_formulas

MAX_COMPARED_CHARACTERS = 20_000  # of one answer
RARE_SHARE, FEWEST_RARE, MOST_RARE = 0.03, 3, 12  # how many may use a phrase that is still rare

_WORD = re.compile(r"\w+")
Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Standard:
    """How much two answers must share before that is worth a look."""

    phrase_words: int
    fewest_phrases: int
    least_share: float  # of the shorter answer's phrases
    is_code: bool


PROSE = Standard(phrase_words=5, fewest_phrases=12, least_share=0.25, is_code=False)
# A task leaves little choice in code, so that more of it must agree.
CODE = Standard(phrase_words=8, fewest_phrases=20, least_share=0.5, is_code=True)


@dataclass
class Wording:
    """One answer, and all who gave it word for word."""

    phrases: set[Phrase]
    texts: list[str] = field(default_factory=list)  # as each of them typed it
    students: list[str] = field(default_factory=list)  # empty for the model answer


@dataclass(frozen=True)
class Likeness:
    """Two wordings and the phrases that they share. Where students agree wholly, both are one."""

    left: Wording
    right: Wording
    shared: set[Phrase]
    standard: Standard

    @property
    def is_with_model(self) -> bool:
        return not self.right.students

    @property
    def share(self) -> float:
        """Of the shorter answer."""
        return len(self.shared) / min(len(self.left.phrases), len(self.right.phrases))

    def passages(self, text: str) -> Iterator[tuple[str, bool]]:
        """A text in pieces, each with whether it is shared."""
        words, size = _words(text, self.standard), self.standard.phrase_words
        spans: list[tuple[int, int]] = []
        for index, phrase in enumerate(_phrases(words, size)):
            if phrase in self.shared:
                start, end = words[index].start(), words[index + size - 1].end()
                if spans and start <= spans[-1][1]:
                    start = spans.pop()[0]
                spans.append((start, end))
        position = 0
        for start, end in spans:
            yield text[position:start], False
            yield text[start:end], True
            position = end
        yield text[position:MAX_COMPARED_CHARACTERS], False


def phrases_in(texts: Iterable[str], standard: Standard) -> set[Phrase]:
    """Every phrase of these texts."""
    size = standard.phrase_words
    return {phrase for text in texts for phrase in _phrases(_words(text, standard), size)}


def find_likenesses(
    answers: Mapping[str, str], model: str, given: set[Phrase], standard: Standard
) -> list[Likeness]:
    """Each answer with the one that it is most like, if they share enough.

    `answers` has one student for each team. The `given` phrases were handed out to everyone.
    """
    wordings = [Wording(phrases_in([model], standard) - given, [model])]
    wordings += _distinct_wordings(answers, given, standard)
    # Fewer than half of a small class, or else what everyone writes would be rare.
    rare = min(max(FEWEST_RARE, RARE_SHARE * len(answers)), MOST_RARE, max(2, len(answers) / 2))
    shared = _shared_phrases(wordings, standard, rare)
    best: dict[int, tuple[int, int]] = {}
    for pair, phrases in sorted(shared.items(), key=lambda each: (-len(each[1]), each[0])):
        shorter = min(len(wordings[index].phrases) for index in pair)
        if len(phrases) >= max(standard.fewest_phrases, standard.least_share * shorter):
            for index in pair:
                best.setdefault(index, pair)
    return [
        Likeness(wordings[later], wordings[earlier], shared[earlier, later], standard)
        for earlier, later in dict.fromkeys(best.values())
    ]


def _distinct_wordings(
    answers: Mapping[str, str], given: set[Phrase], standard: Standard
) -> list[Wording]:
    """Answers that differ only in case, spacing and punctuation are one wording."""
    by_words: dict[Phrase, Wording] = {}
    for student, text in answers.items():
        words = _words(text, standard)
        key = tuple(word[0].casefold() for word in words)
        if key not in by_words:
            phrases = {p for p in _phrases(words, standard.phrase_words) if p not in given}
            by_words[key] = Wording(phrases)
        by_words[key].texts.append(text)
        by_words[key].students.append(student)
    return [each for each in by_words.values() if len(each.phrases) >= standard.fewest_phrases]


def _shared_phrases(
    wordings: list[Wording], standard: Standard, rare: float
) -> dict[tuple[int, int], set[Phrase]]:
    """The telling phrases of each pair of wordings, by index. The first is the model answer."""
    users = defaultdict(list)
    for index, wording in enumerate(wordings):
        for phrase in wording.phrases:
            users[phrase].append(index)
    shared = defaultdict(set)
    for phrase, indexes in users.items():
        copies = Counter({index: len(wordings[index].students) for index in indexes})
        # Many arrive at the same code by themselves, but not at the same paragraph.
        is_rare = (copies.total() if standard.is_code else len(indexes)) <= rare
        pairs: list[tuple[int, int]] = []
        if indexes[0] == 0:
            if is_rare or not standard.is_code:
                pairs = [(0, index) for index in indexes[1:]]
        elif is_rare:
            pairs = list(itertools.combinations(indexes, 2))
            pairs += [(index, index) for index in indexes if copies[index] > 1]
        for pair in pairs:
            shared[pair].add(phrase)
    return shared


def _words(text: str, standard: Standard) -> list[re.Match[str]]:
    """Right derivations are alike, so the formulas of a written answer are passed over."""
    text = text[:MAX_COMPARED_CHARACTERS]
    if not standard.is_code:
        for formula in lift_formulas(text)[1]:
            text = text.replace(formula.typed, " " * len(formula.typed), 1)
    return list(_WORD.finditer(text))


def _phrases(words: list[re.Match[str]], size: int) -> Iterator[Phrase]:
    folded = [word[0].casefold() for word in words]
    return zip(*(folded[start:] for start in range(size)), strict=False)
