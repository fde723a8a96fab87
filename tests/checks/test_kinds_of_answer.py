"""docs/reference/kinds-of-answer.md as one assignment, released and graded by the real graders."""

import ast
import json
import re
import shutil
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from nbgrader.api import Gradebook

from autograder.checks.capturing import collect_checks
from autograder.releasing.audited_release import release_assignments
from autograder.releasing.folder import is_current
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files
from autograder.workspace.zips import unzipped
from tests.checks.judged import expect, judged
from tests.courses import (
    REPO,
    answer,
    given,
    grade,
    graded,
    judged_cells,
    run,
    submit,
    write_source,
)

DOCS = REPO / "docs/reference"
PAGE = (DOCS / "kinds-of-answer.md").read_text() + (DOCS / "figures.md").read_text()
SETUP, *BLOCKS = re.findall(r"```python\n(.*?)\n```", PAGE, re.DOTALL)
NAMES = [re.match(r'selfcheck\("(\w+)"\)', test)[1] for test in BLOCKS[1::2]]
KEY = dict(zip(NAMES, BLOCKS[::2], strict=True))
TESTS = dict(zip(NAMES, BLOCKS[1::2], strict=True))
POINTS = {name: int(re.search(r"points=(\d+)", test)[1]) for name, test in TESTS.items()}

GROUPED = "def mean_by_group(t):\n    means = t.groupby('group')['value'].mean()\n    "
CENTRE = "class Centre({}):\n    def fit(s, x):\n        s.m = x.mean()\n        {}\n"
CENTRE += "    def transform(s, x): return x - {}"
PLOT = "def plot_errors(n, e):\n    "
WORDS = "xlabel='Size', ylabel='Loss'"
TEST_SET = "x = np.loadtxt('data/test.csv')\n"
SUMMARY = "def summary(t, digits=3):\n    g = t.groupby('group').value\n    "
ERROR = "def bootstrap_error(x, rng): return "
SPLIT = "def split(n, seed):\n    np.random.seed(seed)\n"
SPLIT += "    test = np.random.choice(n, n // 4, replace=False)\n    return "
FIT = "def least_squares(X, y): return "
# By question: an answer, its score, and words of its feedback.
ANSWERS = {
    "mean_by_group": [
        (GROUPED + "return means[::-1].to_dict()", 2, ""),
        (GROUPED + "return pd.Series(means.values[::-1], means.index)", 0, "wrong labels"),
        (GROUPED + "t['seen'] = 1\n    return means", 1.5, "changes its input"),
        (GROUPED + "return means.reset_index()", 1.6, "should be the index"),
        (GROUPED + "return means[1:]", 0, "lacks the label `a`"),
    ],
    "chance_of_two_sixes": [
        ("chance_of_two_sixes = sp.Rational(1, 6) ** 2", 1, ""),
        ("chance_of_two_sixes = 0.028", 0.8, "rounded"),
        ("chance_of_two_sixes = 1 / 12", 0, "This is not the right value."),
        ("chance_of_two_sixes = [1 / 36, 1 / 6]", 0, "where one number should be"),
    ],
    "summary": [
        (SUMMARY + "return g.agg(['std', 'mean']).round(digits).reset_index()[::-1]", 2, ""),
        (SUMMARY + "return g.agg(mean='mean', std='var').round(digits).reset_index()", 1, "`std`"),
    ],
    "doubles": [
        ("doubles = [6, 0.1667]", 2, ""),
        ("doubles = (6, 16.67)", 1.8, "per cent"),
        ("doubles = (6, 0.5)", 1, "The chance is wrong."),
    ],
    "remedies": [
        ("remedies = 'C and A'", 2, ""),
        ("remedies = ['a']", 1, "wrong about `c`"),
        ("remedies = list('abcd')", 0, "not the right choice"),
    ],
    "bootstrap_error": [
        (ERROR + "x[rng.integers(len(x), size=(len(x), 50))].mean(axis=0).std()", 2, ""),
        (ERROR + "x.std() / len(x) ** 0.5", 0, "same result on every call"),
    ],
    "split": [
        (SPLIT + "np.setdiff1d(range(n), test), np.sort(test)", 2, ""),
        (SPLIT + "np.arange(n), test", 0, "lack a property"),
        (SPLIT + "range(n // 4, n), range(n // 4)", 0, "same result on every call"),
    ],
    "unbiased": [
        ("unbiased = '(B)'", 1, ""),
        ("unbiased = 'a'", 0, "need not be unbiased"),
        ("unbiased = 'abc'", 0, "exactly one of"),
        ("unbiased = 'c'", 0, "not the right choice"),
        ("unbiased = 'b) over n - 1'", 0, "exactly one of"),
    ],
    "estimate": [
        ("k, n = sp.symbols('k n')\nestimate = 1 - (n - k) / n", 1, ""),
        ("k, n = sp.symbols('k n')\nestimate = n / k", 0.5, "reciprocal"),
        ("estimate = sp.Symbol('t') / 2", 0, "Use only `k`, `n`."),
    ],
    "Centre": [
        (CENTRE.format("object", "return s", "s.m"), 2, ""),
        (CENTRE.format("", "return s", "x.mean()"), 0, "wrong for ordinary inputs"),
        (CENTRE.format("", "pass", "s.m"), 0, "`fit` returns `None`"),
    ],
    "plot_errors": [
        (PLOT + f"pd.Series(e, n).plot(logx=True, {WORDS})\n    plt.show()", 2, ""),
        (PLOT + f"_, a = plt.subplots()\n    a.plot(n, e)\n    a.set({WORDS})", 1.6, "log scale"),
        (PLOT + "plt.semilogx(n, e)", 1.6, "no label on the x axis"),
        (PLOT + "plt.semilogx(e, n)", 0.8, "changed places"),
        (PLOT + "plt.xscale('log')", 0, "anything drawn"),
    ],
    "predictions": [
        (TEST_SET + "predictions = (x > 10).astype(int).reshape(-1, 1)", 4, ""),
        (TEST_SET + "predictions = x > 16", 3.2, "accuracy is 0.7."),
        ("predictions = np.ones(20)", 0, "no better than 0.5"),
        ("predictions = 1", 0, "one number where 20 numbers"),
    ],
    "least_squares": [
        (FIT + "np.linalg.pinv(X) @ y\nnp.linalg.lstsq(np.eye(2), [1, 2])", 2, ""),
        (
            "%time a = 1\nfrom numpy.linalg import lstsq as go\ndef aid(X, y): return go(X, y)[0]\n"
            + FIT
            + "aid(X, y)",
            0,
            "in its helper `aid`",
        ),
        (FIT + "[row @ y for row in np.linalg.pinv(X)]", 1, "Python loop"),
        ("import mine\n" + FIT + "mine.fit(X, y)", 0, "rules out"),
    ],
}
STUDENTS = range(max(map(len, ANSWERS.values())))


def write_page(root, tests=TESTS, key=KEY):
    cells = [given("setup", SETUP)]
    for name in NAMES:
        cells += [answer(name, key[name]), graded(f"test_{name}", POINTS[name], tests[name])]
    folder = write_source(root, cells).parent
    numbers = np.arange(20) + 0.5
    files = {
        "data/train.csv": "8 0\n12 1",
        "data/test.csv": "\n".join(map(str, numbers)),
        "private/labels.csv": "\n".join(str(int(number > 10)) for number in numbers),
    }
    write_files(folder, {name: text.encode() for name, text in files.items()})
    (result,) = release_assignments(open_course(root), ["ps1"])
    assert not result.faults


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_page(root)
    for student in STUDENTS:
        answers = {name: each[student][0] for name, each in ANSWERS.items() if student < len(each)}
        folder = submit(root, f"s{student}", answers).parent
        helper = b"import numpy as np\ndef fit(X, y): return np.linalg.lstsq(X, y)[0]"
        write_files(folder, {"mine.py": helper})
        checks = {path.name: path.read_bytes() for path in root.glob("release/ps1/selfcheck.*")}
        is_from_a_folder = student == 0  # as 0.2.0 released it
        write_files(folder, unzipped(checks["selfcheck.zip"]) if is_from_a_folder else checks)
    return root


@pytest.fixture(scope="module")
def questions(root):
    return {
        (student, question.grade_id): question
        for student, scorecard in grade(root).scorecards.items()
        for question in scorecard.record.questions
    }


@pytest.mark.parametrize(
    ("name", "student"), [(name, n) for name in NAMES for n in range(len(ANSWERS[name]))]
)
def test_score_and_feedback(questions, name, student):
    _, score, words = ANSWERS[name][student]
    question = questions[f"s{student}", f"test_{name}"]
    said = " ".join(finding.text for finding in question.findings)
    assert (question.score, bool(said)) == (score, bool(words)), said
    assert words in said
    is_named = any(finding.mistake for finding in question.findings)
    assert is_named or question.behaviour or score > 0


def test_a_choice_in_the_students_own_words_goes_to_a_person(questions):
    doubted = [n for n in range(5) if questions[f"s{n}", "test_unbiased"].doubted]
    assert doubted == [4]


def test_the_example_with_pytorch():
    torch = pytest.importorskip("torch")
    (check,) = collect_checks(re.search(r"```py\n(.*?)\n```", PAGE, re.DOTALL)[1], "softmax", {})
    question = expect(lambda scores: torch.softmax(scores, 0), check.cases)
    assert judged(lambda s: [each.exp() / s.exp().sum() for each in s], question).fraction == 1
    assert judged(lambda s: torch.sigmoid(s), question).fraction == 0
    assert judged(lambda s: s.detach().sub_(1).softmax(0), question).fraction == 0.75


def test_the_source_needs_no_selfcheck_folder(root):
    assert not (root / "source/ps1/selfcheck").exists()
    assert is_current(open_course(root), "ps1")


def test_the_release_is_the_same_whatever_the_right_value_or_choice(root, tmp_path):
    def changed(sources):
        return {
            name: source.replace('="b"', '="c"').replace('= "b"', '= "c"').replace("/ 36", "/ 12")
            for name, source in sources.items()
        }

    assert changed(TESTS) != TESTS
    write_page(tmp_path, changed(TESTS), changed(KEY))
    first, second = (read_files(each / "release/ps1", ["__pycache__"]) for each in (root, tmp_path))
    assert first == second
    assert sorted(name for name in first if "selfcheck" in name) == [
        "selfcheck.py",
        "selfcheck.zip",
    ]
    packed = unzipped(first["selfcheck.zip"])["selfcheck/examples.json"]
    examples = {each["name"]: each for each in json.loads(packed)}
    assert set(examples["predictions"]["cases"][0]["expected"]["values"]) == {0}
    assert "unbiased." not in json.dumps(examples["unbiased"])


def test_selfcheck_in_the_released_folder(root):
    wrong = {"unbiased": 3, "chance_of_two_sixes": 2, "predictions": 2, "plot_errors": 2}
    wrong |= {"least_squares": 2, "mean_by_group": 1}
    lines = [SETUP, *(ANSWERS[name][number][0] for name, number in wrong.items()), "selfcheck()"]
    script = root / "try.py"
    script.write_text("\n".join(["import sys; sys.path.insert(0, '')", *lines]))
    done = subprocess.run(
        [sys.executable, "-B", script], cwd=root / "release/ps1", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    rows = {name: next(row for row in done.stdout.splitlines() if name in row) for name in wrong}
    assert ["cannot be judged" in row for row in rows.values()] == [True] * 3 + [False] * 3
    assert ["not right yet" in row for row in rows.values()] == [False] * 3 + [True] * 3


@pytest.mark.slow
def test_stock_nbgrader_gives_the_same_scores(root, questions, tmp_path):
    for folder in ("source", "submitted/s1"):
        shutil.copytree(root / folder, tmp_path / folder)
    list(release_assignments(open_course(tmp_path), ["ps1"]))
    run(tmp_path, "autograde", "ps1", module="nbgrader")
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as book:
        rows = book.find_submission("ps1", "s1").notebooks[0].grades
        stock = {row.name: row.auto_score for row in rows}
    assert stock == {test: q.score for (student, test), q in questions.items() if student == "s1"}
    outputs = nbformat.read(tmp_path / "autograded/s1/ps1/ps1.ipynb", 4).cells
    assert not [out for cell in outputs for out in cell.outputs if out.output_type == "error"]


def test_the_released_checks_import_only_numpy(root):
    code = (
        "import sys; before = set(sys.modules)\n"
        "from selfcheck import selfcheck\nunbiased = 'a'\nselfcheck('unbiased')\n"
        "new = {name.split('.')[0] for name in set(sys.modules) - before}\n"
        "print(new - sys.stdlib_module_names)"
    )
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(command, cwd=root / "release/ps1", capture_output=True, text=True)
    assert ast.literal_eval(done.stdout.splitlines()[-1]) == {"numpy", "selfcheck"}


def test_a_course_with_the_old_stand_in_still_works(tmp_path):
    folder = write_source(tmp_path, judged_cells()).parent
    write_files(folder, {"selfcheck/__init__.py": b"def selfcheck(name): pass"})
    assert not next(release_assignments(open_course(tmp_path), ["ps1"])).faults
    submit(tmp_path, "a", {"variance": "variance = np.var"})
    assert grade(tmp_path).scorecards["a"].score == 4
