"""A function that draws at random, which is judged by many of its results together."""

import copy
import random
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from ..values.arguments import Call, call, result_or_none
from ..values.comparing import close
from ..values.labelled import in_order_of, natural
from ..values.plain import FRAME, Labelled, Other, Value, cells, has_too_many_items, plain
from .function import Kind, function_from, source_of
from .samples import are_alike, differing_pairs, grouping, statistics_of, without_order

FALSE_ALARM = 1e-8  # at most, for each input
FALSE_DOUBT = 1e-3  # the same, for a review
DRAWN_INPUTS = 3  # by default
MOST_INPUTS = 50  # so that a whole question stays below one in a million

_REPLAYS = 20  # the calls that are made again with the same seed
_IGNORES_SEED = Other("result that its seed does not decide")
_SEED_UNUSED = "The same seed gives different results. Draw only from the given seed or generator."
_NEVER_DRAWS = (
    "It gives the same result on every call. It must draw at random, and must not set a seed of "
    "its own."
)


@dataclass(frozen=True)
class Random(Kind):
    """The answer is called `repeats` times on each input, and may draw in any way.

    With neither function, its results must have the distribution of the reference's. Write each
    with `def`, using only `np`. Students can read them.

    Parameters
    ----------
    holds : `holds(result, *arguments)` must be true of every result.
    summary : `summary(result, *arguments)` gives the numbers whose distribution is compared.
    repeats : Sets the tolerance: 1,000 tell chances that differ by 0.12, and 4,000 by half of that.
    seed : The position or keyword of an argument that is a whole-number seed. It is counted up,
        and the same seed must give the same result.
    """

    holds: Callable[..., Any] | str = ""
    summary: Callable[..., Any] | str = ""
    _: KW_ONLY
    repeats: int = 1000
    seed: int | str | None = None

    is_numeric = False

    def __post_init__(self) -> None:
        if self.repeats < 200:
            raise ValueError("with fewer than 200 repeats, a constant could pass for a draw")
        object.__setattr__(self, "holds", source_of(self.holds))
        object.__setattr__(self, "summary", source_of(self.summary))

    def read(self, answer: Any, arguments: Call) -> Value:
        return self._results(answer, arguments, stream=0)

    def read_model(self, model: Any, arguments: Call) -> Value:
        """From another stream, since the rate of false alarms is that of independent samples."""
        return self._results(model, arguments, stream=1)

    def _results(self, function: Any, given: Call, stream: int) -> Value:
        states = np.random.get_state(), random.getstate()  # noqa: NPY002
        np.random.seed(stream)  # noqa: NPY002
        random.seed(stream)
        try:
            numbers = range(stream * self.repeats, (stream + 1) * self.repeats)
            results = [plain(call(function, self._reseeded(given, n)), 1) for n in numbers]
            if self.seed is not None or any(map(_is_generator, given.all())):
                for number, result in zip(numbers[-_REPLAYS:], results[-_REPLAYS:], strict=True):
                    again = plain(call(function, self._reseeded(given, number)), 1)
                    # A result that cannot be read does not even equal itself.
                    if close(result, result, 0, 0) and not close(again, result, 1e-6, 1e-9):
                        return _IGNORES_SEED
        finally:
            np.random.set_state(states[0])  # noqa: NPY002
            random.setstate(states[1])
        return Other("result too large to repeat") if has_too_many_items(results) else results

    def is_only_a_seed(self, given: Call) -> bool:
        """Whether an input holds nothing but a seed or generators."""
        others = [argument for argument in given.all() if not _is_generator(argument)]
        return len(others) == (0 if self.seed is None else 1)

    def _reseeded(self, given: Call, number: int) -> Call:
        def fresh(argument: Any) -> Any:
            if isinstance(argument, np.random.Generator):
                return np.random.default_rng([number, int(copy.deepcopy(argument).integers(2**32))])
            if isinstance(argument, np.random.RandomState):
                return np.random.RandomState([number, copy.deepcopy(argument).randint(2**31)])
            return copy.deepcopy(argument)

        copied = given.changed(fresh)
        positional = list(copied)
        if isinstance(self.seed, str):
            copied.keywords[self.seed] += number
        elif self.seed is not None:
            positional[self.seed] += number
        return Call(*positional, **copied.keywords)

    def summarised(self, results: Value, arguments: Callable[[], Call], like: Value) -> Value:
        """Four things that are compared, in place of the results themselves.

        They are: which pairs of results differ; whether all have the property; each result's
        statistics; and which pairs differ in more than the order of their items, or of groups.
        """
        if not isinstance(results, list) or len(results) != self.repeats:
            return results if isinstance(results, Other) else None
        if isinstance(like, list) and like:
            results = [_with_columns_like(like[0], each) for each in results]
        given = arguments()
        holds = not self.holds or all(
            close(_applied(self.holds, each, given), 1.0, 0, 0) for each in results
        )
        compared = [] if self.holds else results
        if self.summary:
            compared = [_applied(self.summary, each, given) for each in results]
        rows = [list(statistics_of(each)) for each in compared]
        statistics = np.array(rows) if len(set(map(len, rows))) == 1 else np.empty((0, 0))
        contents = differing_pairs([without_order(each) for each in results])
        groupings = differing_pairs([grouping(each) for each in results])
        return [differing_pairs(results), float(holds), statistics, np.array([contents, groupings])]

    def unusable(self, expected: Value, arguments: Callable[[], Call]) -> str:
        """Why the reference's results could tell no answer from another, if they could not."""
        summarised = self.summarised(expected, arguments, expected)
        if _ignores_seed(summarised):
            return "the reference gives different results for the same seed."
        assert isinstance(summarised, list)
        _, holds, statistics, _ = map(np.asarray, summarised)
        if not holds:
            return "`holds` is not true of every result of the reference."
        if (self.summary or not self.holds) and not np.isfinite(statistics[:, :1]).any():
            return "`summary` must give numbers, in the same form for each result of the reference."
        return ""

    def agrees(self, part: int, actual: Value, expected: Value, rtol: float, atol: float) -> bool:
        return not self.explain(actual, expected, rtol, atol)

    def explain(self, actual: Value, expected: Value, rtol: float, atol: float) -> str:
        return self.difference(actual, expected, rtol, atol, FALSE_ALARM)

    def difference(
        self, actual: Value, expected: Value, rtol: float, atol: float, level: float
    ) -> str:
        """What tells two summaries apart. For a right answer, its chance is at most `level`."""
        if _ignores_seed(actual):
            return _SEED_UNUSED
        if not isinstance(actual, list) or not isinstance(expected, list):
            return "Its results cannot be read."
        differing, holds, statistics, contents = map(np.asarray, actual)
        right_differing, right_holds, right_statistics, right_contents = map(np.asarray, expected)
        chance = level / 4
        varies_alike = are_alike(differing, right_differing, chance, 0, 0)
        if not differing.any() and not varies_alike:
            return _NEVER_DRAWS
        if holds != right_holds:
            return "Some of its results lack a property that the question asks for."
        for pairs, right_pairs in zip(contents, right_contents, strict=True):
            if not pairs.any() and not are_alike(pairs, right_pairs, chance, 0, 0):
                return "It picks the same items on every call, and only their order is random."
        if statistics.shape != right_statistics.shape:
            return "Its results have the wrong shape or type."
        for one, other in zip(statistics.T, right_statistics.T, strict=True):
            if not are_alike(one, other, chance / statistics.shape[1], rtol, atol):
                return "Over many calls, its results do not have the right distribution."
        return ""

    def outline(self, expected: Value) -> Value:
        """Whether the results clearly vary."""
        return float(isinstance(expected, list) and differing_pairs(expected).mean() > 0.3)

    def form_fault(self, actual: Value, expected: Value) -> str:
        if _ignores_seed(actual):
            return _SEED_UNUSED
        if not isinstance(actual, list) or any(cell is None for cell in cells(actual)):
            return self.when_none
        must_vary = isinstance(expected, float) and expected
        return _NEVER_DRAWS if must_vary and not differing_pairs(actual).any() else ""


def _with_columns_like(model: Value, result: Value) -> Value:
    """A table's columns are matched by their labels, also where it is one of a tuple."""
    if isinstance(model, list) and isinstance(result, list) and len(model) == len(result):
        return list(map(_with_columns_like, model, result))
    if isinstance(model, Labelled) and model.kind == FRAME:
        return in_order_of(model.labels, result)
    return result


def _is_generator(argument: Any) -> bool:
    return isinstance(argument, np.random.Generator | np.random.RandomState)


def _applied(function: Callable[..., Any] | str, result: Value, given: Call) -> Any:
    return result_or_none(function_from(source_of(function)), given, natural(result, result))


def _ignores_seed(results: Value) -> bool:
    return isinstance(results, Other) and results == _IGNORES_SEED
