"""Random damage, on more notebooks than a real run has time for."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.repair.damage import damaged
from tests.repair.notebooks import (
    ANSWERS,
    ESSAY,
    FULL,
    WRONG_DOUBLE,
    answer_to,
    assert_valid,
    checked_repair,
    code,
    encoded,
    in_review,
    notebook_of,
    score,
    zipped,
)

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def share_graded(template, answers, deserved, seeds):
    graded = 0
    for seed in seeds:
        files, accidents = damaged(template, answers, seed)
        repaired = checked_repair(files, [template])
        points = score(repaired)
        if not in_review(repaired):
            assert points == deserved, (seed, accidents)
            assert ESSAY in answer_to(repaired, "why").source, (seed, accidents)
            graded += 1
    return graded / len(seeds)


def test_a_correct_notebook_gets_full_marks_or_review(template):
    assert share_graded(template, ANSWERS, FULL, range(800)) > 0.9


def test_a_wrong_answer_costs_only_its_points_and_seldom_a_review(template):
    answers = ANSWERS | {"double": WRONG_DOUBLE}
    assert share_graded(template, answers, FULL - 1, range(800, 1200)) > 0.75


_WORDS = [
    "data",
    "text",
    "output_type",
    "stream",
    "error",
    "display_data",
    "grade_id",
    "why",
    "code",
]
_WORDS += [
    "nbgrader",
    "tags",
    "markdown",
    "text/plain",
    "solution",
    "traceback",
    "\ud800",
    "double",
]
_FIELDS = ["cell_type", "source", "id", "metadata", "outputs", "attachments", "execution_count"]
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(_WORDS),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_WORDS), inner, max_size=3)
    ),
    max_leaves=6,
)


@seeded
@given(st.lists(st.tuples(st.integers(0, 13), st.sampled_from(_FIELDS), values), max_size=4))
def test_any_json_in_any_field_gives_a_valid_notebook(template, changes):
    notebook = notebook_of(template)
    for slot, field, value in changes:
        notebook["cells"][slot][field] = value
    repaired = checked_repair({"ps1.ipynb": json.dumps(notebook).encode()}, [template])
    assert_valid(repaired.notebooks["ps1"])


@seeded
@given(st.integers(0, 999), st.integers(0, 50), st.binary(max_size=4), st.booleans())
def test_any_bytes_are_taken_in(template, start, length, noise, packed):
    name, content = "ps1.ipynb", encoded(notebook_of(template))
    if packed:
        name, content = "a.zip", zipped({name: content})
    start = start * len(content) // 1000
    checked_repair({name: content[:start] + noise + content[start + length :]}, [template])


_TOKENS = ["def double(x):", "\n", "    ", "raise NotImplementedError()", "best = ", "(", ")", "1"]
_TOKENS += [
    "; ",
    "\\",
    '"""',
    "!pip install a",
    "%%time",
    "\0",
    "\f",
    "import google.colab",
    "if x:",
]


@seeded
@given(
    st.lists(st.lists(st.sampled_from(_TOKENS), max_size=8).map("".join), min_size=3, max_size=3)
)
def test_any_code_is_taken_in(template, sources):
    notebook = notebook_of(template, {"double": sources[0], "test_double": sources[1]})
    notebook["cells"].insert(5, code(sources[2]))
    checked_repair({"ps1.ipynb": encoded(notebook)}, [template])
