"""One question's inputs, with what the right answer and each known mistake give on them."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..kinds import Expression, Kind
from ..kinds.function import function_from
from ..values.arguments import result_or_none
from ..values.comparing import are_like_numbers, pieces
from ..values.labelled import by_label, unlabelled
from ..values.plain import Labelled, Other, Value, plain
from ..values.signs import with_signs_of
from .calls import NO_ARGUMENTS, Case, Input, Outcome, Probe
from .goal import Goal, blanked
from .rules import Rule

Trial = tuple[Case, Outcome]


def public_first(trials: Iterable[Trial]) -> list[Trial]:
    """The trials, starting with those of which a hint may give details."""
    return sorted(trials, key=lambda trial: not trial[0].input.text)


@dataclass(frozen=True)
class CaseGroup:
    """What remains of a `Cases` once its inputs are drawn."""

    label: str
    share: float = 1
    hint: str = ""
    shape_hint: str = ""


@dataclass(frozen=True)
class KnownMistake:
    """What remains of a `Mistake` once its results are worked out."""

    name: str
    text: str
    section: str
    unstable: bool
    credit: float
    at_most: float = 1


@dataclass(frozen=True)
class Expectations:
    """A judged test, expanded."""

    name: str
    kind: Kind
    section: str
    groups: list[CaseGroup]  # the first holds the ordinary inputs
    cases: list[Case]
    parts: list[str] = field(default_factory=list)
    measure: str = ""  # the source of a function of the result and the arguments
    mistakes: list[KnownMistake] = field(default_factory=list)
    goal: Goal | None = None
    rules: list[Rule] = field(default_factory=list)
    given_code: list[str] = field(default_factory=list)  # fingerprints; no rule applies to it
    sealed: bool = False  # the expected results are the answer, and no student may see them
    form_only: bool = False  # as released when sealed: `expected` holds only outlines
    columns: list[str] = field(default_factory=list)  # of a table or a dict; each earns a share
    # Pairs of a part's name, empty for the whole result, and whether its "columns" or "rows".
    either_sign: Sequence[tuple[str, str]] = ()

    @property
    def symbols(self) -> list[str]:
        """Those of a derivation. Any other question has none."""
        return list(self.kind.symbols) if isinstance(self.kind, Expression) else []

    @functools.cached_property
    def probe(self) -> Probe:
        """What the student's process is told."""
        if self.sealed or self.measure or type(self.kind) is not Kind:
            return Probe(self.name, self.kind)
        public = [case for case in self.cases if case.input.text and case.group == 0]
        return Probe(self.name, self.kind, [replace(case, mistaken=[]) for case in public])

    def public(self) -> "Expectations":
        """All that may be released: the public cases or, if sealed, only the form of the answer."""
        cases = [case for case in self.cases if case.input.text]
        if not self.sealed:
            return replace(self, cases=cases)
        if not cases and not self.cases[0].input.arguments().all():
            cases = [replace(self.cases[0], input=Input(NO_ARGUMENTS))]
        outlines = [Case(case.input, 0, self._outline(case.expected), 0, 0) for case in cases]
        return Expectations(
            self.name,
            self.kind,
            self.section,
            [CaseGroup("")],
            outlines,
            rules=self.rules,
            given_code=self.given_code,
            sealed=True,
            form_only=True,
        )

    def _outline(self, expected: Value) -> Value:
        if self.goal:
            return None if self.goal.any_shape else blanked(expected)
        return self.kind.outline(expected)

    def measured(self, value: Value, case: Case) -> Value:
        """What is compared: the value itself or, if several are right, what it achieves."""
        if not self.measure:
            return self.kind.summarised(value, case.input.arguments, case.expected)
        achieved = self._achieved(value, case)
        if not (isinstance(achieved, Other) and self.parts):
            return achieved
        # One blank part must not hide the others, so each is measured among the key's.
        given, right = (self.split(each, case.expected) for each in (value, case.expected))
        found = []
        for place, part in enumerate(given):
            mixed = self._achieved([*right[:place], part, *right[place + 1 :]], case)
            found.append(self.split(mixed, None)[place])
        return achieved if all(each is None for each in found) else found

    def _achieved(self, value: Value, case: Case) -> Value:
        value = unlabelled(value)
        if not isinstance(value, float | np.ndarray | list):
            return value
        if are_like_numbers(value, case.expected):
            value = np.reshape(value, np.shape(case.expected))  # type: ignore[arg-type]
        achieved = result_or_none(function_from(self.measure), case.input.arguments(), value)
        return Other("unusable result") if achieved is None else achieved

    def signed(self, value: Value, like: Value) -> Value:
        """The value, with those vectors whose sign is free pointing as they do in `like`."""
        free = dict(self.either_sign)
        if not free:
            return value
        if "" in free:
            return with_signs_of(like, value, free[""])

        def turned(name: str, given: Value, wanted: Value) -> Value:
            return with_signs_of(wanted, given, free[name]) if name in free else given

        if isinstance(value, Labelled) and isinstance(like, Labelled):
            models = dict(zip(like.keys, like.items, strict=False))
            entries = zip(value.keys, value.items, strict=False)
            return replace(value, items=[turned(k, item, models.get(k)) for k, item in entries])
        if not isinstance(value, list | np.ndarray) or len(value) != len(self.parts):
            return value
        return plain(list(map(turned, self.parts, self.split(value, like), self.split(like, like))))

    @functools.cached_property
    def targets(self) -> list[Value]:
        """For each case, the right result as it is compared."""
        return [self.measured(case.expected, case) for case in self.cases]

    def split(self, value: Value, like: Value) -> list[Value]:
        """A result as the parts that earn credit separately. All are None if it lacks them."""
        if not self.parts:
            return [value]
        if isinstance(like, Labelled):
            value = by_label(value, like)
        return pieces(value, len(self.parts)) or [None] * len(self.parts)

    def agreeing_parts(self, case: Case, actual: Value, target: Value) -> list[bool]:
        """For each part of two measured results, whether they agree."""
        pairs = zip(self.split(actual, target), self.split(target, target), strict=True)
        return [
            self.kind.agrees(part, a, e, case.rtol, case.atol) for part, (a, e) in enumerate(pairs)
        ]

    def right_parts(self, index: int, outcome: Outcome) -> list[bool]:
        """For each part of the result on case `index`, whether it is right."""
        case = self.cases[index]
        actual = self.measured(self.signed(outcome.value, case.expected), case)
        return self.agreeing_parts(case, actual, self.targets[index])

    def alike(self, case: Case, one: Outcome, other: Outcome) -> bool:
        """Whether two outcomes of a case agree: the same error, or results within tolerance."""
        if one.error or other.error:
            return (one.error, one.message) == (other.error, other.message)
        a = self.measured(self.signed(one.value, other.value), case)
        b = self.measured(other.value, case)
        if isinstance(a, Other) and isinstance(b, Other):
            a, b = one.value, other.value
        if a is None or b is None:
            return a is b
        if self.kind.parts and not self.kind.form_fault(b, case.expected):
            return all(self.agreeing_parts(case, a, b))
        return self.kind.agrees(0, a, b, case.rtol, case.atol)
