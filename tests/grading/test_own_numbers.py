import json
import re
import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_output
from nbgrader.utils import compute_checksum

from autograder.checks.selfcheck.seeding import BlankId, generator_for
from autograder.errors import CourseError
from autograder.lms.bundle.entry_point import grade_submission
from autograder.lms.bundle.packing import write_bundle
from autograder.notebooks.setup_cell import archives_in
from autograder.releasing.audited_release import release_assignments
from autograder.releasing.model_answers import write_solutions
from autograder.reporting.borrowed_values import borrowed_values
from autograder.workspace.course import open_course
from autograder.workspace.zips import unzipped
from tests import courses
from tests.courses import REPO, answer, given, graded, prose, written

ID, DATA, KEY, TEST = re.findall(
    r"```python\n(.*?)\n```", (REPO / "docs/how-to/own-numbers.md").read_text(), re.S
)
JUDGE = "from autograder.checks import Mistake, judge\n"


def solution(code):
    return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"


def cells(data=DATA, test=TEST):
    """The docs' question, a later part that is made from it, a derivation and a written answer."""
    spread = (
        "import mle_helpers\n"
        "_p = mle_helpers.bernoulli_mle([1] * k + [0] * (n - k))\n"
        'judge("spread", points=1, expected=(_p * (1 - _p) / n) ** 0.5, rtol=0.01)'
    )
    slope = (
        'judge("slope", points=1, symbols=["p"], examples=["0.5", "0.2"], '
        "draw=lambda rng: rng.uniform(0.1, 0.9))"
    )
    return [
        answer("my_id", ID),
        prose("ask", "## A coin"),
        given("data", data),
        answer("p_hat", KEY),
        graded("test_p_hat", 2, test),
        answer("spread", solution("spread = (p_hat * (1 - p_hat) / n) ** 0.5")),
        graded("test_spread", 1, 'selfcheck("spread")', JUDGE + spread),
        given("symbol", 'import sympy as sp\np = sp.Symbol("p")'),
        answer("slope", solution("slope = k / p - (n - k) / (1 - p)")),
        graded("test_slope", 1, 'selfcheck("slope")', JUDGE + slope),
        written("why", 1, "With {{ n }} tosses it is {{ p_hat:.3f }}."),
    ]


def numbers(root, my_id):
    rng = generator_for(open_course(root).settings.term_code, my_id, "coin")
    n = int(rng.choice([20, 25, 40, 50]))
    return rng.randint(3, n // 2), n


def work(root, my_id, **changes):
    k, n = numbers(root, my_id)
    return {
        "my_id": f"my_id = {my_id!r}",
        "p_hat": f"p_hat = {k / n:.3f}",
        "spread": f"spread = {(k * (n - k) / n**3) ** 0.5:.4f}",
        "slope": f"slope = {k} / p - {n - k} / (1 - p)",
        "why": "Because.",
    } | changes


def faults_of(root, changed):
    courses.write_source(root, changed)
    (result,) = release_assignments(open_course(root), ["ps1"])
    return " ".join(result.faults)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    (root / "course.toml").write_text("seed = 7")
    assert faults_of(root, cells()) == ""
    return root


@pytest.fixture(scope="module")
def cards(root):
    k, n = numbers(root, "slipped")
    slipped = k / (n - k)
    answers = {
        "right": work(root, " Ri ght "),
        "typo": work(root, "tpyo"),
        "slipped": work(root, "slipped", p_hat=f"p_hat = {slipped}"),
        "zeros": work(root, "zeros", p_hat="p_hat = 0", spread="spread = 0"),
        "by_code": work(root, "by_code", p_hat="p_hat = 0.9", spread=cells()[5].source),
        "copier": work(root, "right") | {"my_id": 'my_id = "copier"'},
        "editor": work(root, "right", data=f"{DATA}\nk, n = 1, 2", p_hat="k, n = 1, 2\np_hat = 0.5")
        | {"my_id": 'my_id = "editor"'},
        "owner": work(root, "owner"),
        "borrower": work(root, "OWNER"),
        "no_id": work(root, "right") | {"my_id": "my_id = right"},
        "nothing": {},
        "renamed": work(root, "before") | {"my_id": 'my_id = "renamed"'},
    }
    answers["slipped"]["spread"] = f"spread = {(slipped * (1 - slipped) / n) ** 0.5:.4f}"
    for student, typed in answers.items():
        path = courses.submit(root, student, typed)
        if student in ("renamed", "slipped"):
            k, n = numbers(root, "before" if student == "renamed" else student)
            notebook = nbformat.read(path, 4)
            shown = {"text/markdown": f"Other words: $k = {k}$, $n = {n}$, to 0.001."}
            notebook.cells[2].outputs = [new_output("display_data", shown)]
            nbformat.write(notebook, path)
    return courses.grade(root).scorecards


def test_the_numbers_are_those_of_every_system_and_version():
    assert generator_for("term", " J Doe1", "a").randint(1000, size=3).tolist() == [434, 458, 442]
    draws = {
        generator_for(*seeds).randint(10**9)
        for seeds in [("t", "a"), ("t", "A "), ("u", "a"), ("t", "b"), ("t", "a", "part")]
    }
    assert len(draws) == 4
    with pytest.raises(BlankId):
        generator_for("term", "  ")


@pytest.mark.parametrize(
    ("student", "expected"),
    [
        ("right", [2, 1, 1]),
        ("typo", [2, 1, 1]),
        ("slipped", [0, 1, 1]),
        ("by_code", [0, 1, 1]),
        ("copier", [0, 0, 0]),
        ("editor", [0, 0, 0]),
        ("nothing", [0, 0, 0]),
    ],
)
def test_each_student_is_graded_on_their_own_numbers(cards, student, expected):
    assert list(courses.scores(cards[student]).values()) == expected
    assert cards[student].review == []


def test_a_zero_that_follows_from_a_slip_is_left_to_a_person(cards):
    assert list(courses.scores(cards["zeros"]).values()) == [0, 0, 1]
    assert "only as 0" in cards["zeros"].review[0]


@pytest.mark.parametrize(
    ("users", "is_held"),
    [
        ([{"email": "right@example.edu", "name": "Given Family"}], False),
        (
            [{"name": "A", "sid": None}, {"email": "b@example.edu", "sid": "RIGHT"}],
            False,
        ),
        ([{"email": "copier@example.edu", "name": "Given Family", "sid": "4101"}], True),
        ([], False),
    ],
)
def test_gradescope_holds_work_under_an_id_that_is_not_the_submitters(
    root, cards, tmp_path, users, is_held
):
    write_bundle(open_course(root), "ps1", tmp_path / "ps1.zip", "visible")
    shutil.unpack_archive(tmp_path / "ps1.zip", tmp_path / "source")
    shutil.copytree(root / "submitted/right/ps1", tmp_path / "submission")
    (tmp_path / "submission_metadata.json").write_text(json.dumps({"id": 1, "users": users}))
    assert grade_submission(tmp_path).score == 4
    entries = json.loads((tmp_path / "results/results.json").read_text())["tests"]
    assert (entries[-1]["visibility"] == "after_published") == is_held
    assert ("a person will check it" in entries[0]["output"]) == is_held


def test_one_number_written_everywhere_is_not_carried_on(tmp_path):
    rates = 'judge("rates", points=2, parts=["precision", "recall"], rtol=1e-3)'
    source = [
        given("setup", "from selfcheck import selfcheck"),
        answer("rates", solution("rates = (30 / 42, 30 / 55)")),
        graded("test_rates", 2, 'selfcheck("rates")', JUDGE + rates),
        answer("f1", solution("f1 = 2 / (1 / rates[0] + 1 / rates[1])")),
        graded("test_f1", 1, 'selfcheck("f1")', JUDGE + 'judge("f1", points=1, rtol=1e-3)'),
    ]
    assert faults_of(tmp_path, source) == ""
    courses.submit(tmp_path, "guessed", {"rates": "rates = (0.5, 0.5)", "f1": "f1 = 0.5"})
    courses.submit(tmp_path, "slipped", {"rates": "rates = (0.6, 0.3)", "f1": "f1 = 0.4"})
    cards = courses.grade(tmp_path).scorecards
    assert list(courses.scores(cards["guessed"]).values()) == [0, 0]
    assert list(courses.scores(cards["slipped"]).values()) == [0, 1]


def test_a_mistake_is_named_from_the_students_numbers(cards):
    first, second = cards["slipped"].record.questions[:2]
    assert [finding.mistake for finding in first.findings] == ["gives the odds"]
    assert "from your own `p_hat`" in second.findings[0].text


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        ("borrower", "is owner's"),
        ("owner", "also used by borrower"),
        ("no_id", "No id could be read"),
        ("renamed", "shows other numbers"),
    ],
)
def test_a_doubtful_id_goes_to_review(cards, student, cause):
    assert cause in " ".join(cards[student].review)


@pytest.mark.parametrize("showing", ["print(k, n)", "k, n", 'Markdown(f"{k} of {n}")'])
def test_other_numbers_are_noticed_however_they_were_shown(tmp_path, showing):
    data = DATA[: DATA.index("display(")] + showing
    (tmp_path / "course.toml").write_text("seed = 7")
    courses.write_source(tmp_path, cells(data)[:5])
    for student, seen_as in [("slipped", "slipped"), ("renamed", "before"), ("edited", "before")]:
        k, n = numbers(tmp_path, seen_as)
        path = courses.submit(
            tmp_path, student, {"my_id": f"my_id = {student!r}", "p_hat": "p_hat = 0.99"}
        )
        notebook = nbformat.read(path, 4)
        notebook.cells[2].outputs = [
            {
                "print(k, n)": new_output("stream", text=f"{k} {n}\n"),
                "k, n": new_output("execute_result", {"text/plain": f"({k}, {n})"}),
            }.get(showing, new_output("execute_result", {"text/markdown": f"{k} of {n}"}))
        ]
        if student != "renamed":  # as when the question is edited after its release
            notebook.cells[2].source += "  # an older version"
        nbformat.write(notebook, path)
    cards = courses.grade(tmp_path).scorecards
    assert cards["slipped"].review == []
    for student in ("renamed", "edited"):
        assert "shows other numbers" in " ".join(cards[student].review)


def test_other_numbers_are_doubted_where_no_output_shows_them(tmp_path):
    (tmp_path / "course.toml").write_text("seed = 7")
    courses.write_source(tmp_path, cells()[:5])
    for student, typed in {
        "two_ids": "my_id = 'other'\np_hat = 0.99",
        "same_id": "my_id = 'SAME_ID'\np_hat = 0.99",
        "older": "p_hat = 0.99",
        "older_right": "p_hat = k / n",
    }.items():
        path = courses.submit(tmp_path, student, {"my_id": f"my_id = {student!r}", "p_hat": typed})
        if student.startswith("older"):
            notebook = nbformat.read(path, 4)
            data = notebook.cells[2]
            data.source = data.source.replace("20, 25", "30, 35")
            data.metadata.nbgrader.checksum = compute_checksum(data)
            nbformat.write(notebook, path)
    cards = courses.grade(tmp_path).scorecards
    assert "sets `my_id` too" in " ".join(cards["two_ids"].review)
    assert "from an earlier release" in " ".join(cards["older"].review)
    assert cards["same_id"].review == cards["older_right"].review == []


def test_the_review_ends_when_the_id_is_no_longer_shared(root, cards, tmp_path):
    copy = shutil.copytree(root, tmp_path / "copy")
    courses.submit(copy, "borrower", work(copy, "borrower"))
    after = courses.grade(copy)
    assert after.graded == ["borrower"]
    assert after.scorecards["owner"].review == after.scorecards["borrower"].review == []
    assert not any(q.doubted for q in after.scorecards["owner"].record.questions)


def test_the_report_finds_whose_values_were_copied(cards):
    strongest = borrowed_values([card.record for card in cards.values()])[0]
    assert (strongest.student, len(strongest.values)) == ("copier", 2)
    assert "right" in strongest.classmates


def test_the_same_words_for_other_numbers_are_another_answer(root, cards):
    k, n = numbers(root, "right")
    record, other = cards["right"].record, cards["typo"].record
    assert f"With {n} tosses it is {k / n:.3f}." in record.own_numbers[0].shown.values()
    assert record.questions[-1].behaviour != other.questions[-1].behaviour


def test_a_seed_that_changed_after_the_release_is_refused(root, cards, tmp_path):
    copy = shutil.copytree(root, tmp_path / "copy")
    (copy / "course.toml").write_text("seed = 6")
    with pytest.raises(CourseError, match="Put the seed back"):
        courses.grade(copy)


@pytest.mark.parametrize(
    ("changed", "fault"),
    [
        (
            cells(
                DATA.replace("n // 2)", "n // 2 + 1)").replace(
                    "k = rng", "k = n // 2 if my_id == 'simulated7' else rng"
                ),
                TEST.replace("k / (n - k)", "1 - k / n"),
            ),
            "gives the right value",
        ),
        (cells(DATA + "\nassert my_id != 'simulated70', 'no luck'"), "no luck"),
        (cells(DATA.replace("20, 25, 40, 50", "10")), "at most 20 may share"),
        (cells(DATA.replace("rng = own", "rng = globals().get('rng') or own")), "run again"),
    ],
)
def test_the_audit_refuses_numbers_that_fail_some_student(tmp_path, changed, fault):
    assert fault in faults_of(tmp_path, changed[:5])


def run_in_kernel(path, answers):
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    resources = {"metadata": {"path": str(path.parent)}}
    NotebookClient(notebook, allow_errors=True, resources=resources).execute()
    return {cell.id.removeprefix("cell-"): str(cell.get("outputs")) for cell in notebook.cells}


def test_the_release_shows_the_graders_numbers_and_gives_no_verdict(root):
    k, n = numbers(root, "someone")
    typed = work(root, "someone", spread='my_id = "other"\nspread = 1')
    shown = run_in_kernel(root / "release/ps1/ps1.ipynb", typed)
    assert f"$k = {k}$ heads in $n = {n}$" in shown["data"]
    assert "cannot be judged here" in shown["test_p_hat"]
    assert "are for the id `someone`" in shown["test_spread"]
    assert "your id is blank" in run_in_kernel(root / "release/ps1/ps1.ipynb", {})["data"]


def test_practice_judges_any_new_id_at_once(root):
    folder = write_solutions(open_course(root), "ps1")
    k, n = numbers(root, "never seen")
    typed = work(root, "never seen", p_hat=f"p_hat = {k / (n - k)}")
    shown = run_in_kernel(folder / "ps1_practice.ipynb", typed)
    assert "divides by the tails" in shown["test_p_hat"]
    assert f"{k}/{n} = {k / n:.3f}" in shown["test_p_hat"]
    assert "spread is right" in shown["test_spread"]
    assert "slope is right" in shown["test_slope"]
    (carried,) = archives_in(nbformat.read(folder / "ps1_practice.ipynb", 4).cells[1].source)
    assert b"import mle_helpers" not in unzipped(carried)["apart/selfcheck.zip"]
    assert "{{" not in (folder / "ps1.ipynb").read_text()
