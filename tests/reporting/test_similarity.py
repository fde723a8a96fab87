import random

import pytest

from autograder.reporting import similarity
from autograder.reporting.similarity import CODE, PROSE, find_likenesses, phrases_in

VOCABULARY = [f"word{n}" for n in range(2000)]
MODEL = (
    "Dividing by a larger number shrinks every estimate towards zero, which lowers the variance "
    "by more than it raises the squared bias, until the divisor reaches six."
)
COPIED = (
    "Honestly the wobble of my estimator calmed down like a sleepy cat once the divisor grew, "
    "although it then missed the truth on average by quite a lot."
)
LONG_CODE = "\n".join(f"part_{n} = np.sum(x[{n}] * weights) / count_{n}" for n in range(8))


def simulated_class(size, **planted):
    rng = random.Random(size)
    own = {f"s{n}": " ".join(rng.choices(VOCABULARY, k=40)) for n in range(size)}
    return own | planted


def pairs(answers, model=MODEL, given=(), standard=PROSE):
    found = find_likenesses(answers, model, phrases_in(given, standard), standard)
    return sorted(
        sorted({*each.left.students, *(each.right.students or ["model"])}) for each in found
    )


def test_a_reworded_copy_is_found_and_its_passages_marked():
    edited = f"I think that {COPIED.upper().replace('LOT', 'margin')} So six is best."
    (found,) = find_likenesses(simulated_class(30, a=COPIED, b=edited), MODEL, set(), PROSE)
    assert (found.left.students, found.right.students) == (["b"], ["a"])
    passages = list(found.passages(edited))
    assert "".join(text for text, _ in passages) == edited
    assert [text for text, shared in passages if shared] == [COPIED.upper().removesuffix(" LOT.")]


def test_a_paragraph_is_evidence_however_many_have_it():
    ring = {f"r{n:02}": COPIED for n in range(40)}
    assert pairs(simulated_class(100, **ring)) == [sorted(ring)]


def test_those_who_share_the_model_answer_are_shown_beside_it():
    leaked = {f"r{n:02}": f"Answer {n}: {MODEL}" for n in range(20)}
    assert pairs(simulated_class(30, **leaked)) == [["model", student] for student in leaked]


@pytest.mark.parametrize(
    "text",
    [
        "The bias is zero at four, and the error is least at six.",
        "So $$" + " + ".join(rf"\frac{{x_{n}}}{{n}}" for n in range(30)) + "$$ as claimed.",
        f"As the lecture says: {COPIED}",
    ],
    ids=["short", "derivation", "quoted"],
)
def test_what_anyone_might_write_is_no_evidence(text):
    assert pairs(simulated_class(30, a=text, b=text), given=[COPIED]) == []


def test_code_is_evidence_only_if_it_is_long_and_rare():
    def among(size, copies, code, model=""):
        answers = simulated_class(size, **{f"c{n}": code for n in range(copies)})
        return pairs(answers, model, standard=CODE)

    short = "def variance(x):\n    return np.mean((x - np.mean(x)) ** 2)"
    assert among(30, 2, short, model=short) == []
    assert among(30, 20, LONG_CODE, model=LONG_CODE) == []
    assert among(30, 2, LONG_CODE) == [["c0", "c1"]]
    assert among(30, 1, LONG_CODE, model=LONG_CODE) == [["c0", "model"]]


def test_the_pairs_that_are_compared_grow_with_the_class_and_not_with_its_square():
    def compared(size):
        answers = {student: f"{COPIED} {own}" for student, own in simulated_class(size).items()}
        wordings = similarity._distinct_wordings(answers, set(), PROSE)
        return len(similarity._shared_phrases([similarity.Wording(set()), *wordings], PROSE, 12))

    assert compared(1000) < 1000
