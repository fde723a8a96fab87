import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.gradebook.term.scorecards import QuestionScore, Scorecard
from autograder.grading.results import Finding, Question, Record
from autograder.reporting.class_summary import (
    MOST_BARS,
    distribution,
    sections_to_revisit,
    summarise_questions,
)
from tests import courses
from tests.browser import PHONE, chromium, visit, wcag_violations
from tests.courses import RIGHT, grade, run, submit, write_source
from tests.publishing.small import write_lecture

SIGN = Finding("The sign is wrong.", "sign", "lecture 1, Signs")
SCALE = Finding("The scale is wrong.", "scale", "lecture 1, Signs")


def mark(score, *findings, points=2, automatic=True, **more):
    name = "code" if automatic else "text"
    question = Question("ps1", name, points, automatic, score, list(findings), **more)
    return QuestionScore(question, score, False, score is None)


def scorecard(*marks, review=()):
    record = Record("", "", [each.question for each in marks])
    return Scorecard("", "", None, record, True, list(marks), {}, list(review), [])


def summary(marks):
    graded = [
        Scorecard(**vars(scorecard(each)) | {"student": f"s{n}"}) for n, each in enumerate(marks)
    ]
    return summarise_questions(graded)[0]


def test_outcomes_and_pass_rate():
    found = summary([mark(2), mark(3), mark(1), mark(0, answered=False), mark(0), mark(None)])
    assert found.outcomes == {"full": 2, "part": 1, "blank": 1, "none": 1, "waiting": 1}
    assert (found.pass_rate, found.mean) == (2 / 5, 6 / 5)
    assert summary([mark(0, answered=False), mark(None)]).pass_rate is None


def test_wrong_answers_are_grouped_commonest_first():
    odd = [mark(0, behaviour=kind) for kind in "abb"]
    found = summary([mark(1, SIGN, SCALE), mark(0, SCALE), *odd, mark(0, answered=False)])
    assert [(g.finding, g.students) for g in found.mistakes] == [
        (SCALE, ["s0", "s1"]),
        (SIGN, ["s0"]),
    ]
    assert [group.students for group in found.unrecognised] == [["s3", "s4"], ["s2"]]


def test_a_section_counts_each_student_once():
    graded = [scorecard(mark(0, SIGN, SCALE), mark(0, SIGN)), scorecard(mark(2, SIGN))]
    assert sections_to_revisit(graded, {}) == [("lecture 1, Signs", 1)]


@pytest.mark.parametrize(
    ("marks", "alert"),
    [
        ([mark(0)] * 8 + [mark(2)] * 2, "8 of the 10 who tried it lost marks"),
        ([mark(0)] * 7 + [mark(2)] * 3, ""),
        ([mark(0, behaviour="a")] * 7 + [mark(2)] * 3, "7 of the 10 who tried it agree"),
        ([mark(0, SIGN)] * 7 + [mark(2)] * 3, "one other answer (sign)"),
        ([mark(0, behaviour=kind) for kind in "aaaaaab"] + [mark(2)] * 3, ""),
        ([mark(0, answered=False)] * 9 + [mark(2)], "9 of 10 left it blank"),
        ([mark(0, SIGN)] * 2, ""),
        ([mark(0, automatic=False)] * 10, ""),
    ],
)
def test_alerts(marks, alert):
    found = summary(marks).alert
    assert alert in found and bool(found) == bool(alert)


def test_scores_leave_out_reviews_and_half_done_marking():
    marked = scorecard(mark(2), mark(2, automatic=False))
    unmarked = scorecard(mark(1), mark(None, automatic=False))
    doubted = scorecard(mark(0), mark(None, automatic=False), review=["Why."])
    half = distribution([marked, unmarked, doubted])
    assert (half.automatic_only, half.maximum, half.median) == (True, 2, 1.5)
    whole = distribution([marked, doubted])
    assert (whole.automatic_only, whole.maximum, whole.median) == (False, 4, 4)
    assert distribution([doubted]) is None


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 5000), st.lists(st.integers(0, 120), min_size=1))
def test_every_score_is_in_one_bar(halves, percents):
    points = halves / 2
    found = distribution([scorecard(mark(points * p / 100, points=points)) for p in percents])
    assert sum(found.bars) == len(percents) and len(found.bars) <= MOST_BARS


JUDGED = """
from autograder.checks import Cases, Mistake, judge
judge(
    "double", points=2, section="lecture 1, Doubling", reference=lambda x: 2 * x,
    cases=[Cases("numbers", lambda rng: rng.normal(), examples=["1.5", "4.0"])],
    mistakes=[Mistake("squares", lambda x: x**2, "This squares its input.")],
)
"""


def test_the_page_of_a_graded_class(tmp_path):
    cells = courses.plain_cells()
    cells[4] = courses.graded("test_double", 2, hidden=JUDGED)
    write_source(tmp_path, cells)
    assert "mle-course collect" in run(tmp_path, "report", "ps1", check=False).stderr
    doubles = {
        "s1": "x * x",
        "s2": "x ** 2",
        "s3 <img src=x>": "x + 7  # </pre><script>alert(1)</script>",
        "s4": "7 + x",
        "s5": "2 * x",
    }
    for student, body in doubles.items():
        wrong = {"double": f"def double(x):\n    return {body}", "mean": "mean = max"}
        submit(tmp_path, student, RIGHT | wrong)
    submit(tmp_path, "s6").write_text("")
    grade(tmp_path)
    submit(tmp_path, "gus")
    write_lecture(tmp_path, "01 first", [courses.prose("title", "# One\n## 2. Doubling")])
    (tmp_path / "course.toml").write_text('[site]\naddress = "https://example.edu/mle/"')
    run(tmp_path, "feedback", "ps1", "--student", "s1")
    assert "reports/ps1.html" in run(tmp_path, "report", "ps1").stdout

    with chromium() as browser, visit(browser, tmp_path / "reports/ps1.html", PHONE) as seen:

        def texts(selector):
            return [" ".join(t.split()) for t in seen.page.locator(selector).all_inner_texts()]

        assert seen.problems == [] and seen.overflow() == 0
        assert texts("tr:has-text('Doubling') td")[1] == "20%"
        (mistake,) = texts(".mistake")
        assert mistake.startswith("2 students Squares") and mistake.endswith("s1, s2")
        assert "lecture 1, Doubling" in mistake
        alike = texts(".unrecognised")[1]
        assert "x + 7 # </pre><script>" in alike and alike.endswith("s3 <img src=x>, s4")
        assert any("The mean 5 of the 5 who tried it" in alert for alert in texts(".alert"))
        (review,) = texts(".review")
        assert review.startswith("s6") and "ps1.ipynb" in review
        assert "Left out: 1 submission" in texts("main")[0]
        for page in ("reports/ps1.html", "feedback/s1/ps1/ps1.html"):
            seen.go(tmp_path / page)
            link = seen.page.get_by_role("link", name="lecture 1, Doubling").first
            section = "https://example.edu/mle/lectures/01%20first.html#2-doubling"
            assert link.get_attribute("href") == section
            for scheme in ("light", "dark"):
                seen.page.emulate_media(color_scheme=scheme)
                assert wcag_violations(seen.page) == []
