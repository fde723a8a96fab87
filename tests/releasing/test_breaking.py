"""The audit tries to break each question, and names the mutants of its key that pass."""

import pytest

from autograder.releasing.audited_release import release_assignments
from autograder.releasing.edits import mutants
from autograder.workspace.course import open_course
from tests.courses import answer, given, graded, solved, write_source

INPUTS = "examples=['np.arange(3.0)', 'np.arange(5.0)'], draw=lambda rng: np.sort(rng.random(4))"


def release(root, *questions):
    cells = [given("setup", "import numpy as np\nfrom selfcheck import selfcheck")]
    for name, body, options in questions:
        test = (
            "import numpy as np\nfrom autograder.checks import Plot, judge\n"
            f"judge('{name}', points=1, {INPUTS}, {options})"
        )
        cells.append(answer(name, solved(f"{name}(x)", body)))
        cells.append(graded(f"test_{name}", 1, f"selfcheck('{name}')", test))
    write_source(root, cells)
    (result,) = release_assignments(open_course(root), ["ps1"])
    return result


BROKEN = {
    "tiny": ("return x.sum() * 1e-15", "atol=1e-9", "all zeros earns full marks"),
    "loose": ("return x.sum() + 30", "atol=99", "junk of the right form earns full marks"),
    "ordered": ("return np.sort(x)", "", "the input, returned unchanged, earns full marks"),
    "strict": ("return x.sum() / 7", "rtol=1e-17, atol=0", "another rounding error, loses marks"),
    "twice": (
        "import matplotlib.pyplot as plt\n    plt.plot(x**2)\n    plt.plot(x * x)",
        "kind=Plot()",
        "without its last line earns full marks",
    ),
    "other": ("return x.sum()", "also_right=[sum, max]", "solution 2 of `also_right` loses marks"),
}


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    questions = [(name, body, options) for name, (body, options, _) in BROKEN.items()]
    return release(tmp_path_factory.mktemp("course"), *questions).faults


@pytest.mark.parametrize("name", BROKEN)
def test_a_question_that_breaks_is_refused(faults, name):
    own = [fault for fault in faults if fault.startswith(f"test_{name}:")]
    assert any(BROKEN[name][2] in fault for fault in own), faults


def test_a_right_solution_is_not_held_against_it(faults):
    assert not any("solution 1 of" in fault for fault in faults)


def test_only_the_mutants_that_pass_are_named(tmp_path):
    endless = "k = 0\n    while k < 1:\n        k += 1\n    return x.sum() * k"
    result = release(tmp_path, ("f", "return abs(x).sum()", ""), ("g", endless, ""))
    assert not result.faults
    assert [note for note in result.notes if note.startswith("test_f")] == [
        "test_f still gives full marks to the key's line 3 with `x` for `abs(x)`."
    ]
    assert not any("k -= 1" in note for note in result.notes)


def test_no_mutant_only_styles_or_repackages():
    key = "fit(np.array(x), int(np.ceil(x)), int(x), alpha=0.3, label='a')"
    changes = " ".join(mutant.change for mutant in mutants(key, draws=True))
    assert "without `label='a'`" in changes and "`x` for `int(x)`" in changes
    for harmless in ("without `alpha", "for `0.3`", "for `np.array(x)`", "for `int(np.ceil(x))`"):
        assert harmless not in changes
    assert any("without `alpha=0.3`" in mutant.change for mutant in mutants(key))
