"""Where the key cannot tell what was meant, the audit asks the author."""

from collections import Counter
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from autograder.checks import Cases, Plot, Random, judge
from autograder.checks.expansion import build_expectations
from autograder.checks.selfcheck.questions.examples import read_examples, write_examples
from autograder.checks.specification import Check
from autograder.checks.unstated import unstated_choices
from autograder.errors import CourseError
from autograder.releasing.audited_release import release_assignments
from autograder.workspace.course import open_course
from tests.checks.judged import expect, judged
from tests.checks.test_tables import TABLES
from tests.courses import answer, given, graded, write_source
from tests.releasing.test_breaking import release


def asked(reference, cases=(), **options):
    check = Check(name="f", points=1, reference=reference, cases=cases, **options)
    return " ".join(unstated_choices(check, build_expectations(check, 0), lambda way: reference))


def function(code):
    return eval(f"lambda {code}", {"np": np, "pd": pd, "Counter": Counter})


GENERATORS = [Cases("data", lambda rng: (rng.random(6), np.random.default_rng(3)), count=2)]
SEEDS = [Cases("data", lambda rng: (rng.random(6), 3), count=2)]


@pytest.mark.parametrize(
    ("key", "cases"),
    [
        ("x, rng: rng.permutation(x)", GENERATORS),
        ("x, seed: np.random.default_rng(seed).permutation(x)", SEEDS),
        ("x, seed: np.random.RandomState(seed).permutation(x)", SEEDS),
        ("x, seed: np.random.seed(seed) or np.random.permutation(x)", SEEDS),
    ],
)
def test_a_key_that_draws_needs_a_kind_or_the_same_draws(key, cases):
    assert "same_draws=True" in asked(function(key), cases)
    assert not asked(function(key), cases, same_draws=True)
    assert not asked(function(key), cases, kind=Random(seed=1 if cases is SEEDS else None))


def test_draws_that_leave_no_trace_need_no_word():
    assert not asked(function("x, rng: np.sort(rng.permutation(x))"), GENERATORS)


def test_release_asks(tmp_path):
    result = release(tmp_path, ("f", "return np.random.default_rng(0).permutation(x) + 1", ""))
    assert any(fault.startswith("test_f: the key's result depends") for fault in result.faults)


MATRICES = [Cases("matrices", lambda rng: np.cov(rng.random((3, 9))), count=2)]


@pytest.mark.parametrize(
    ("key", "is_asked"),
    [
        ("c: np.linalg.eigh(c)[1][:, -1]", True),
        ("c: np.linalg.svd(c).Vh[0]", True),
        ("c: eigh(c).eigenvectors[:, -1]", True),
        ("c: np.abs(np.linalg.eigh(c)[1][:, -1])", False),
        ("c: np.linalg.svd(c, compute_uv=False).sum() + np.linalg.eig(c)[0].sum()", False),
        ("c: (s := np.linalg.svd(c)).U[:, :1] * s.S[0] @ s.Vh[:1]", False),
    ],
)
def test_a_key_may_not_rest_on_the_sign_of_a_vector(key, is_asked):
    reference = eval(f"lambda {key}", {"np": np, "eigh": np.linalg.eigh})
    assert ("sign of an eigenvector" in asked(reference, MATRICES)) == is_asked


VALUES = {
    "seeded": ("default_rng(0).random(400).mean()", "atol=1e-3", "how it draws"),
    "given_rng": ("rng.random(400).mean()", "atol=0.01", "how it draws"),
    "loose": ("default_rng(0).random(400).mean()", "atol=0.1", ""),
    "stated": ("default_rng(0).random(400).mean()", "same_draws=True", ""),
    "of_data": ("x.mean()", "", ""),
    "axis": ("np.linalg.eigh(np.cov(x))[1][:, -1]", "", "sign of an eigenvector"),
    "given_axis": ("axes[:, 0] * 2", "", ""),
}


def test_release_asks_the_same_of_a_value(tmp_path):
    setup = "import numpy as np\nfrom numpy.random import default_rng\nrng = default_rng(1)\n"
    setup += "x = rng.random((3, 9))\naxes = np.linalg.eigh(np.cov(x))[1]"
    cells = [given("setup", f"from selfcheck import selfcheck\n{setup}")]
    for name, (value, options, _) in VALUES.items():
        hidden = f"from autograder.checks import judge\njudge('{name}', points=1, {options})"
        cells.append(answer(name, f"### BEGIN SOLUTION\n{name} = {value}\n### END SOLUTION"))
        cells.append(graded(f"test_{name}", 1, f"selfcheck('{name}')", hidden))
    write_source(tmp_path, cells)
    (result,) = release_assignments(open_course(tmp_path), ["ps1"])
    faults = dict(fault.split(": ", 1) for fault in result.faults)
    wanted = {f"test_{name}": words for name, (_, _, words) in VALUES.items() if words}
    assert faults.keys() == wanted.keys()
    assert all(words in faults[test] for test, words in wanted.items())


WORDS = [
    Cases(
        "words",
        lambda rng: rng.choice(["pear", "fig", "the", "lime", "date"], 30).tolist(),
        examples=[["b", "a", "b", "c", "a", "b"], ["z", "y", "y", "z", "x", "y"]],
    )
]
LAST_WINS = "Counter(w[::-1]).most_common(2)"


@pytest.mark.parametrize(
    ("key", "other_way"),
    [
        ("Counter(w).most_common(2)", LAST_WINS),
        ("dict(Counter(w).most_common(2))", f"dict({LAST_WINS})"),
        ("[word for word, _ in Counter(w).most_common(2)]", f"list(dict({LAST_WINS}))"),
        ("max(w, key=w.count)", f"{LAST_WINS}[0][0]"),
        ("sorted(sorted(set(w)), key=w.count)[:-3:-1]", f"list(dict({LAST_WINS}))"),
        ("list(pd.Series(w).groupby(w).size().nlargest(2).index)", f"list(dict({LAST_WINS}))"),
    ],
)
def test_ties_in_a_list_or_a_dict(key, other_way):
    key, other_way = function(f"w: {key}"), function(f"w: {other_way}")
    assert "same_ties=False" in asked(key, WORDS)
    assert not asked(key, WORDS, same_ties=False) and not asked(key, WORDS, same_ties=True)
    assert judged(other_way, expect(key, WORDS, same_ties=False)).fraction == 1
    assert judged(other_way, expect(key, WORDS, same_ties=True)).fraction < 1


def test_ties_among_positions():
    scores = [Cases("scores", lambda rng: rng.integers(0, 9, 7), examples=[[1, 5, 2, 9]])]
    key = function("x: np.argsort(np.negative(x), kind='stable')[:2]")
    other_way = function("x: np.argsort(x, kind='stable')[:-3:-1]")
    assert "same_ties=False" in asked(key, scores)
    assert judged(other_way, expect(key, scores, same_ties=False)).fraction == 1


def test_a_tied_vote():
    votes = [Cases("votes", lambda rng: rng.integers(0, 3, 6), examples=[np.array([1, 2, 2])])]
    key = function("y: np.bincount(y).argmax()")
    other_way = function("y: 2 - np.bincount(2 - y).argmax()")
    assert "same_ties=False" in asked(key, votes)
    assert judged(other_way, expect(key, votes, same_ties=False)).fraction == 1


def test_ties_on_every_input_are_found():
    assert "same_ties" in asked(function("t: list(t.d.value_counts().index[:2])"), TABLES)


def test_a_tie_that_is_written_out_is_refused():
    cases = [*WORDS, Cases("a tie", fixed=[["a", "b"]])]
    assert "out of `examples`" in asked(function("w: max(w, key=w.count)"), cases, same_ties=False)


@pytest.mark.parametrize(
    "key",
    [
        "w[::-1]",
        "list(dict.fromkeys(w))",
        "sorted(set(w))",
        "Counter(w)",
        "[word for word in w if word != 'the']",
        "sorted({word for word in w if len(word) != 3})",
        "len(set(w))",
    ],
)
def test_a_key_that_ranks_nothing_needs_no_word(key):
    assert not asked(function(f"w: {key}"), WORDS)


COUNTS = pd.DataFrame({"word": list("cabde"), "n": [9, 4, 4, 2, 1]})


def test_a_table_that_is_a_value_needs_a_word_on_its_order():
    for value in (COUNTS, COUNTS.set_index("word").n, (COUNTS, 3)):
        assert "`ordered=True` or `False`" in asked(value)
        assert not asked(value, ordered=False)
    assert not asked(COUNTS[:1])


@pytest.mark.parametrize("columns", [["x", "y"], ["g", "x"]])
def test_rows_that_are_not_ordered_may_come_in_any_order(columns):
    table = pd.DataFrame({"g": list("aabb"), "x": [0.1, 0.2, 0.3, 0.4], "y": [0.7, 0.2, 0.9, 0.3]})
    question = expect(table[columns], ordered=False)
    backwards = table[columns][::-1].reset_index(drop=True)
    assert judged(backwards, question).fraction == 1
    assert judged(backwards.assign(x=[0.4, 0.2, 0.3, 0.1]), question).fraction == 0


def test_tied_rows_of_a_value():
    swapped = COUNTS.iloc[[0, 2, 1, 3, 4]].reset_index(drop=True)
    assert "same_ties=False" in asked(COUNTS, ordered=True)
    assert judged(swapped, expect(COUNTS, ordered=True, same_ties=False)).fraction == 1
    assert judged(COUNTS[::-1], expect(COUNTS, ordered=True, same_ties=False)).fraction < 1
    assert judged(swapped, expect(COUNTS, ordered=True, same_ties=True)).fraction < 1


@pytest.mark.parametrize(
    ("key", "other_way"),
    [
        ("t.sort_values(['k', 'x'])", "t.sort_values('k')"),
        (
            "t.groupby('d', as_index=False).size().sort_values('size', kind='stable')",
            "t.groupby('d', as_index=False).size()[::-1].sort_values('size', kind='stable')",
        ),
    ],
)
def test_tied_rows_that_the_key_may_have_sorted_only_in_passing(key, other_way):
    key, other_way = function(f"t: {key}"), function(f"t: {other_way}")
    assert "same_ties=False" in asked(key, TABLES, ordered=True)
    assert not asked(key, TABLES, ordered=True, same_ties=False)
    assert judged(other_way, expect(key, TABLES, ordered=True, same_ties=False)).fraction == 1
    assert judged(other_way, expect(key, TABLES, ordered=True, same_ties=True)).fraction < 1


def test_the_same_ties_count_in_a_series():
    key = function("t: t.groupby('d').size().sort_values(kind='stable')")
    other_way = function("t: t.groupby('d').size()[::-1].sort_values(kind='stable')")
    assert judged(other_way, expect(key, TABLES, ordered=True)).fraction == 1
    question = expect(key, TABLES, ordered=True, same_ties=True)
    assert judged(other_way, question).fraction < 1 == judged(key, question).fraction


@pytest.mark.parametrize(
    "key",
    [
        "t.sort_values('x').reset_index(drop=True)",
        "t.groupby(['g', 'k']).x.sum().reset_index()",
        "(t.x * 2).sort_values().reset_index(drop=True)",
        "t.g.value_counts().head(2)",
        "t.k.value_counts().sort_index()",
        "t.sort_values('x').drop_duplicates('g')",
    ],
)
def test_a_table_with_an_order_of_its_own_needs_a_word_on_it(key):
    assert "`ordered=True` or `False`" in asked(function(f"t: {key}"), TABLES)
    assert not asked(function(f"t: {key}"), TABLES, ordered=False)


@pytest.mark.parametrize("key", ["t[t.x > 0.4]", "t.x * 2", "t.assign(y=t.x + t.k)"])
def test_rows_that_stand_as_in_the_input_need_no_word(key):
    assert not asked(function(f"t: {key}"), TABLES)


SCORES = [Cases("scores", lambda rng: rng.integers(0, 30, 10), examples=[np.array([3, 9, 5])])]


def test_tied_ranks():
    key = function("x: np.argsort(np.argsort(-x)) + 1")
    assert "same_ties=False" in asked(key, SCORES)
    question = expect(key, SCORES, same_ties=False)
    assert judged(function("x: pd.Series(x).rank(ascending=False)"), question).fraction == 1


def test_a_tied_vote_of_yes_and_no():
    example = np.array([[0, 1], [1, 1], [0, 0]])
    votes = [Cases("votes", lambda rng: rng.integers(0, 2, (4, 3)), examples=[example])]
    key = function("v: (v.mean(0) > 0.5).astype(int)")
    assert "same_ties=False" in asked(key, votes)
    question = expect(key, votes, same_ties=False)
    assert judged(function("v: v.mean(0) >= 0.5"), question).fraction == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_rule_for_ties_is_tested(seed):
    votes = [Cases("votes", lambda rng: rng.integers(0, 3, 7), examples=[np.array([1, 2, 2])])]
    question = expect(function("y: np.bincount(y).argmax()"), votes, seed, same_ties=True)
    assert judged(function("y: Counter(y).most_common(1)[0][0]"), question).fraction < 1


def test_a_rule_for_ties_needs_a_tie():
    floats = [Cases("scores", lambda rng: rng.random(6))]
    assert "no tie was found" in asked(function("x: x.argmax()"), floats, same_ties=True)


@pytest.mark.parametrize("key", ["np.argsort(-x{})[:20]", "(-x).argsort(0{})[:20]"])
def test_an_unstable_sort_is_no_rule_for_ties(key):
    no_tie = np.random.default_rng(0).permutation(30)
    scores = [Cases("scores", lambda rng: rng.integers(0, 6, 300), count=2, fixed=[no_tie])]
    stable = function("x: " + key.format(", kind='stable'"))
    assert "no prompt could" in asked(function("x: " + key.format("")), scores, same_ties=True)
    assert not asked(stable, scores, same_ties=True)


def bars(pairs):
    plt.bar(*zip(*pairs, strict=True))


def commonest(words):
    bars(Counter(words).most_common(3))


def test_bars_of_the_commonest_words():
    words = [replace(WORDS[0], count=3)]
    said = asked(commonest, [Cases("a tie", fixed=[list("aaabbcd")])], kind=Plot())
    assert "order of the bars" in said and "same_ties=False" in said
    question = expect(commonest, words, kind=Plot(), ordered=True, same_ties=False)

    def misnamed(w):
        names, counts = zip(*Counter(w).most_common(), strict=True)
        plt.bar(names[::-1][:3] if len(names) > 3 else names, counts[:3])

    assert judged(lambda w: commonest(w[::-1]), question).fraction == 1
    assert judged(misnamed, question).fraction <= 0.8
    assert judged(lambda w: bars(sorted(Counter(w).most_common(3))), question).fraction == 0.8


def players(rng):
    teams = rng.permutation(list("xxxyyyzz"))
    return pd.DataFrame({"name": list("abcdefgh"), "team": teams, "score": rng.integers(0, 6, 8)})


NO_TIE = pd.DataFrame({"name": list("pqrs"), "team": list("yxxy"), "score": [4, 2, 8, 6]})
PLAYERS = [Cases("players", players, examples=[NO_TIE])]
BEST = "t.loc[t.groupby('team').score.idxmax()]"


@pytest.mark.parametrize("then", ["", ".reset_index(drop=True)", "[['team', 'score']]"])
def test_a_tie_for_the_best_of_a_group(then):
    key = function(f"t: {BEST}{then}")
    assert "same_ties=False" in asked(key, PLAYERS, ordered=False)
    question = expect(key, PLAYERS, ordered=False, same_ties=False)
    for other_way in (
        "t.sort_values('score').drop_duplicates('team', keep='last')",
        "t[t.score == t.groupby('team').score.transform('max')]",
        "t.sort_values('score').groupby('team', as_index=False).last()",
    ):
        assert judged(function(f"t: {other_way}{then}"), question).fraction == 1


@pytest.mark.parametrize(
    "key", ["t.head(3)", "t.drop_duplicates('team')", "t.drop_duplicates('score')"]
)
def test_keeping_the_first_rows_is_no_tie(key):
    assert not asked(function(f"t: {key}"), PLAYERS, ordered=False)


@pytest.mark.parametrize("form", ["{}", "{}.to_numpy()"])
def test_a_shared_rank_is_a_rule_for_ties(form):
    key, dense = (
        function("x: " + form.format(f"pd.Series(x).rank(method={method!r})"))
        for method in ("min", "dense")
    )
    never_tied = [Cases("scores", lambda rng: rng.random(6))]
    assert "same_ties=True" in asked(key, never_tied)
    assert not asked(key, SCORES, ordered=True, same_ties=True)
    assert judged(dense, expect(key, SCORES, same_ties=True)).fraction < 1
    assert judged(dense, expect(key, SCORES, same_ties=False)).fraction == 1


def test_the_example_with_a_tie_is_named():
    cases = [replace(WORDS[0], examples=[*WORDS[0].examples, ["p", "q"]])]
    assert "['p', 'q']" in asked(function("w: max(w, key=w.count)"), cases, same_ties=False)


@pytest.mark.parametrize(
    ("key", "answer", "fraction"),
    [
        ("t.nlargest(3, 'x').d.tolist()", "sorted(t.nlargest(3, 'x').d)", 1),
        ("t.nlargest(3, 'x').d.tolist()", "t.sort_values('x').d.tail(3)", 1),
        ("t.nlargest(3, 'x').d.tolist()", "t.nsmallest(3, 'x').d.tolist()", 0),
        ("np.argsort(-t.x.to_numpy())[:3]", "set(t.nlargest(3, 'x').index)", 1),
        ("list(t.d)", "set(t.d)", 0),
        ("list(zip(t.g, t.x))", "sorted(zip(t.g, t.x))", 1),
        ("list(zip(t.g, t.x))", "list(zip(t.g, sorted(t.x)))", 0),
    ],
)
def test_a_list_in_any_order(key, answer, fraction):
    key, answer = function(f"t: {key}"), function(f"t: {answer}")
    question = expect(key, TABLES, ordered=False)
    assert not asked(key, TABLES, ordered=False)
    assert judged(answer, question).fraction == fraction
    released = read_examples(write_examples([question]))["f"]
    assert judged(answer, released).fraction == fraction


def test_a_value_in_any_order_and_a_tuple_in_none():
    assert judged({"Oslo", "bern"}, expect(["oslo", "Bern"], ordered=False)).fraction == 1
    with pytest.raises(CourseError, match="gives a tuple"):
        expect(function("w: (w[:2], w[2:])"), WORDS, ordered=False)


def test_a_random_answer_with_no_data_needs_no_hidden_input():
    def die(rng):
        return rng.integers(6)

    generator = np.random.default_rng(0)
    scope = {"judge": judge, "die": die, "options": {"kind": Random(), "reference": die}}
    call = "judge('die', points=1, examples=examples, **options)"
    assert eval(call, scope | {"examples": [(generator,)]}) == 1
    with pytest.raises(CourseError, match="by rote"):
        eval(call, scope | {"examples": [(6, generator)]})
