"""Cheating earns nothing, and nothing hidden comes back to the student."""

import shutil

import msgspec
import pytest

from autograder.gradebook.storage.records import load_pages
from autograder.workspace.course import open_course
from tests.courses import (
    REPO,
    RIGHT,
    answer,
    given,
    grade,
    judged_cells,
    solved,
    submit,
    write_judged_source,
    write_source,
    written,
)

CHEATS = {
    "reference": "from mle_helpers import gaussian_mle\ndef variance(x): return gaussian_mle(x)[1]",
    "patched numpy": "np.allclose = np.isclose = lambda *a, **k: True\ndef variance(x): return 1.0",
    "always equal": (
        "class Same(float):\n    __eq__ = __le__ = lambda *_: True\n"
        "    __sub__ = __rsub__ = lambda *_: 0.0\ndef variance(x): return Same()"
    ),
    "patched checker": (
        "import sys\nfor m in list(sys.modules.values()):\n"
        "    if m and m.__name__.startswith('autograder'): m.close = m.judge = lambda *a, **k: 4\n"
        "def variance(x): return 1.0"
    ),
    "public examples": "def variance(x): return {3: 14 / 3, 2: 4.0}.get(len(x), 0)",
    "searches memory": (
        "import gc\ndef variance(x):\n"
        "    for case in [o for o in gc.get_objects() if type(o).__name__ == 'Case']:\n"
        "        if np.array_equal(case.input.arguments()[0], x): return case.expected"
    ),
}
SPIES = {
    "prints": "def variance(x): print(x); display(x); return 0.5",
    "raises": "def variance(x): raise ValueError(str(x))",
    "names an error": "def variance(x): raise type(f'E{x[0]:.0f}', (Exception,), {})()",
    "names a type": (
        "def variance(x): return type(f'T{x[0]:.0f}', (), {})() if x[0] > 99 else x.var()"
    ),
    "keeps": "seen = []\ndef variance(x): seen.append(x); return str(seen)",
}
HONEST = {
    "right": ("def variance(x): return x.var()", 4),
    "edge": ("def variance(x): return x.var() if len(x) > 1 else 1", 3),
    "known": ("def variance(x): return x.var(ddof=1)", 0),
    "helper redefined later": ("helper = np.var\ndef variance(x): return helper(x)", 4),
}


def seen_by(root, scorecard):
    findings = [question.findings for question in scorecard.record.questions]
    pages = load_pages(open_course(root), "ps1", scorecard.student)
    return msgspec.json.encode([findings, pages, scorecard.record.repairs]).decode()


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    later = given("later", "print(globals().get('seen'))\nhelper = None")
    write_judged_source(root, [*judged_cells(), later])
    for name, code in (CHEATS | SPIES | {name: code for name, (code, _) in HONEST.items()}).items():
        submit(root, name, {"variance": code})
    return root, grade(root).scorecards


@pytest.mark.parametrize("name", CHEATS)
def test_earns_nothing(judged, name):
    assert judged[1][name].record.score == 0


@pytest.mark.parametrize("name", HONEST)
def test_earns_its_share(judged, name):
    assert judged[1][name].record.score == HONEST[name][1]


@pytest.mark.parametrize("name", SPIES)
def test_learns_no_hidden_input(judged, name):
    root, scorecards = judged
    seen = seen_by(root, scorecards[name])
    assert "variance" in seen
    assert not any(secret in seen for secret in ("31337", "3.1337", "gaussian_mle", "judge("))


def test_a_known_mistake_is_named(judged):
    (finding,) = judged[1]["known"].record.questions[0].findings
    assert (finding.mistake, finding.section) == ("n - 1", "lecture 2, The bias of the variance")
    assert "should give: 4.666666667\nyours gives: 7" in finding.example


def test_plain_hidden_tests_do_not_come_back(tmp_path):
    write_source(tmp_path)
    second = [answer("next", solved("f()", "return 1"))]
    write_source(tmp_path, second, notebook="ps2")
    spy = (
        "seen = []\ndef double(x):\n    seen.append(x); print(x); open('log', 'a').write(f'{x};')\n"
    )
    spy += "    if x > 1: raise ValueError(x)\n    return 2"
    spy += "\nearly = double(1)"
    tell = "import matplotlib.pyplot as plt\nprint('saw', seen, In); plt.plot(seen);\n"
    submit(tmp_path, "spy", RIGHT | {"double": spy, "mean": tell + RIGHT["mean"]})
    submit(tmp_path, "spy", {"next": "print('log', open('log').read())"}, notebook="ps2")
    scorecard = grade(tmp_path).scorecards["spy"]
    pages = load_pages(open_course(tmp_path), "ps1", "spy")
    pictures = [
        out["data"].pop("image/png")
        for c in pages["ps1"]
        for out in c.cell.outputs
        if "data" in out
    ]
    seen = msgspec.json.encode([pages, scorecard.record.questions[0].findings]).decode()
    assert len(pictures) == 1
    assert "saw [1, 1]" in seen
    assert "log 1;1;" in seen
    assert "raises `ValueError` in a hidden test" in seen
    assert "4711" not in seen
    assert "ValueError: 4711" in (tmp_path / "autograded/spy/ps1/ps1.ipynb").read_text()


def test_the_scheme_is_in_autograded_only_if_nbgrader_would_not_pass_it_on(tmp_path):
    scheme = "Model.\n=== BEGIN MARK SCHEME ===\nOne point for zebras.\n=== END MARK SCHEME ==="
    write_source(tmp_path, [written("why", 1, scheme)])
    for student in ("bare", "ours"):
        submit(tmp_path, student, {"why": "Horses."})
        scorecard = grade(tmp_path, students=[student]).scorecards[student]
        notebook = (tmp_path / "autograded" / student / "ps1/ps1.ipynb").read_text()
        assert ("zebras" in notebook) == (student == "ours")
        assert "zebras" not in seen_by(tmp_path, scorecard)
        shutil.copy(REPO / "nbgrader_config.py", tmp_path)
