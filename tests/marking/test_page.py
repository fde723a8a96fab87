"""The desk in Chromium, by keyboard alone, under a path prefix."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from autograder.gradebook.marks.markers import revoke_marker
from autograder.gradebook.opening.database import transaction
from autograder.workspace.course import open_course
from tests.browser import chromium, visit, wcag_violations
from tests.courses import grade, submit
from tests.marking.conftest import CLASS
from tests.marking.desks import question_score, scorecard

WHY, CODE = "ps1/why", "ps1/test_variance"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as found:
        yield found


@contextmanager
def marking(browser, marker, more="", ready=".marks"):
    link = marker.link.replace("/desk/", "/any/prefix/desk/")
    with visit(browser, f"{link}{more}") as seen:
        seen.page.wait_for_selector(ready if more else "a.row:focus")
        yield seen


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def go_on(page, keys):
    """Press keys that lead to another answer, or to the end, and wait until it is there."""
    before = page.get_attribute(".marking", "data-showing")
    press(page, keys)
    expect(page.locator(".marking")).not_to_have_attribute("data-showing", before)
    page.wait_for_selector(".marks, .finished h1")


def accessible(page):
    assert wcag_violations(page) == []
    assert (
        page.evaluate("[...document.querySelectorAll('html, main')].map(e => e.scrollWidth)")
        == [page.viewport_size["width"]] * 2
    )


def saved(page):
    expect(page.locator("#saved")).to_have_text("All saved")


def test_a_question_is_marked_by_keyboard_alone(root, markers, browser):
    with marking(browser, markers[0]) as seen:
        page = seen.page
        press(page, "Enter")
        expect(page.locator(".answer-head")).to_contain_text("Name hidden2 identical answers")
        go_on(page, "1 4 Enter")
        saved(page)
        assert question_score(root, "cat").score == 0.5
        go_on(page, "u")
        saved(page)
        assert question_score(root, "cat").waiting

        press(page, "s 3 Enter")
        expect(page.locator(".marks .fault")).to_have_text("3 is not a mark from 0 to 2.")
        press(page, "Backspace 0 , 5 Escape c")
        page.keyboard.type("Use $\\hat\\mu$, as a<b.")
        expect(page.locator(".preview math")).to_be_visible()
        press(page, "Escape k")
        press(page, "Enter")
        expect(page.locator(".item:has(:checked)")).to_contain_text("as a<b.")
        go_on(page, "Enter")
        go_on(page, "5 f Enter")
        go_on(page, "Enter")  # passed over
        go_on(page, "0 Enter")
        expect(page.locator(".finished")).to_contain_text("See the 1 that you skipped")
        accessible(page)
        saved(page)
        marks = [question_score(root, student) for student in ("ada", "eve", "fay")]
        assert sorted(str(mark.score) for mark in marks) == ["0.0", "2.0", "None"]
        bob = question_score(root, "bob")
        assert (bob.score, bob.remarks[0].text) == (0.5, "Use $\\hat\\mu$, as a<b.")

        press(page, "p")
        expect(page.locator(".state")).to_have_text("Not marked")
        press(page, "e")
        expect(page.locator("dialog .item")).to_have_count(5)
        accessible(page)
        press(page, "5")
        expect(page.locator("dialog .primary")).to_contain_text("Change 3 answers")
        accessible(page)
        press(page, "Tab - 1 / 4 Enter")
        expect(page.locator("dialog")).to_have_count(0)
        assert question_score(root, "bob").score == 0.25
        assert sorted(question_score(root, s).score or 0 for s in ("ada", "eve", "fay"))[2] == 1.75
        assert not seen.problems and seen.overflow() == 0


def test_items_that_cannot_reach_full_marks_are_pointed_out(markers, browser):
    with marking(browser, markers[0], f"#view=mark&pile={WHY}&student=ada") as seen:
        page = seen.page
        expect(page.locator(".marks .notice.warn")).to_have_count(0)
        press(page, "e")
        expect(page.locator("dialog .item")).to_have_count(4)
        press(page, "1")
        expect(page.locator("dialog .primary")).to_be_visible()
        press(page, "Tab 0 . 2 5 Enter")
        expect(page.locator(".marks .notice.warn")).to_contain_text("give only 1.25 of 2.")
        accessible(page)


def test_nothing_of_a_students_runs(markers, browser):
    for student, text in (("eve", "a<b"), ("ada", "<script>alert(4)</script>")):
        with marking(browser, markers[0], f"#view=mark&pile={WHY}&student={student}") as seen:
            expect(seen.page.locator(".pane.answer")).to_contain_text(text)
            press(seen.page, "n")
            expect(seen.page.locator(".notebook .current")).to_be_visible()
            assert not seen.page.locator("main script, [onerror], [href^=javascript]").count()
            assert not seen.problems
            accessible(seen.page)


def test_marks_wait_out_a_network_cut_and_a_reload(root, markers, browser):
    with marking(browser, markers[0], f"#view=mark&pile={WHY}") as seen:
        page = seen.page
        page.route("**/api/**", lambda route: route.abort())
        go_on(page, "1 Enter")
        go_on(page, "ArrowLeft")
        go_on(page, "2 Enter")
        go_on(page, "ArrowLeft")
        go_on(page, "3 Enter")
        go_on(page, "u")
        expect(page.locator("#saved")).to_contain_text("4 marks not saved yet")
        assert question_score(root, "bob").waiting
        secret = markers[0].link.split("/")[-2]
        stored = page.evaluate("JSON.stringify(localStorage)")
        assert "bob" in stored and secret[:8] not in stored and secret[-8:] not in stored
        page.close()
        again = page.context.new_page()
        again.goto(markers[0].link)
        again.wait_for_selector(".pile")
        saved(again)
        assert question_score(root, "bob").score == 1.5


def test_a_refused_mark_is_shown_beside_the_one_that_stands(root, markers, browser):
    ana, ben = markers
    with marking(browser, ana, f"#view=mark&pile={WHY}") as seen:
        page = seen.page
        ben.mark(WHY, "bob", score=2)
        go_on(page, "1 Enter")
        expect(page.locator("#refusals")).to_contain_text("ben marked this answer")
        assert question_score(root, "bob").score == 2
        press(page, "r")
        expect(page.locator(".notice.bad")).to_contain_text("Yours was: items 1")
        accessible(page)
        press(page, "y Enter")
        saved(page)
        assert question_score(root, "bob").score == question_score(root, "cat").score == 1


def test_reviews_are_settled_only_on_purpose_and_a_student_is_found(root, markers, browser):
    with marking(browser, markers[0], "#view=mark&pile=reviews") as seen:
        page = seen.page
        go_on(page, "Enter")
        go_on(page, "Enter")
        assert scorecard(root, "fay").review and scorecard(root, "gus").review
        press(page, "p")
        for _ in range(2):
            expect(page.locator(".asked")).to_be_visible()
            if "No usable" in page.inner_text(".asked"):
                press(page, "a")
                expect(page.locator(".fault")).to_contain_text("no score")
                accessible(page)
                go_on(page, "0 Enter")
            else:
                go_on(page, "a")
        expect(page.locator(".finished h1")).to_have_text("The reviews are done")
        press(page, "/ g u Enter")
        expect(page.locator(".total")).to_have_text("0 / 7final")
        assert not scorecard(root, "fay").review and not seen.problems


def test_numbers_are_read_as_people_type_them(markers, browser):
    typed = [
        "0,5",
        " .5 ",
        "1/2",
        "½",
        "1½",
        "1 1/2",
        "\N{MINUS SIGN}1",
        "+2",
        "1,2,3",
        "1e1",
        "1/0",
    ]
    with marking(browser, markers[0]) as seen:
        script = "async typed => typed.map((await import('./words.js')).readNumber).map(String)"
        read = seen.page.evaluate(script, typed)
    assert read == ["0.5", "0.5", "0.5", "0.5", "1.5", "1.5", "-1", "2", "NaN", "NaN", "NaN"]


def test_the_score_on_the_screen_is_the_one_that_is_saved(root, markers, browser):
    ana, ben = markers
    ana.revise(WHY, item={"id": 4, "text": "no units", "points": -0.25})
    with marking(browser, ana, f"#view=mark&pile={WHY}") as seen:
        page, score = seen.page, seen.page.locator(".score")
        press(page, "c H m Escape k Enter")  # A comment is kept for reuse.
        expect(page.locator(".item:has(:checked)")).to_contain_text("Hm")
        expect(score).to_have_value("")
        go_on(page, "Enter")
        saved(page)
        assert question_score(root, "bob").waiting

        go_on(page, "ArrowLeft")
        press(page, "s 1 . 5 Escape 4")
        expect(score).to_have_value("1.25")
        expect(page.get_by_label("Adjustment")).to_have_value("+1.5")
        accessible(page)
        go_on(page, "Enter")
        saved(page)
        assert question_score(root, "bob").score == 1.25

        ben.revise(WHY, item={"id": 4, "text": "no units", "points": -0.5})
        go_on(page, "ArrowLeft")
        expect(score).to_have_value("1")
        go_on(page, "c O k Enter")
        saved(page)
        assert question_score(root, "bob").score == 1
        assert scorecard(root, "bob").comments == {("ps1", "why"): "Ok"}
        assert not seen.problems


def test_a_group_is_seen_and_edited_and_a_new_text_is_offered_its_mark(root, markers, browser):
    def given(*students):
        return [question_score(root, student, "test_variance").by_hand for student in students]

    def reopen():
        page.goto(f"{link}#view=list&pile={CODE}")
        page.wait_for_selector("a.listed")
        page.goto(f"{link}#view=mark&pile={CODE}&student=bob")
        page.wait_for_selector(".marks")

    with marking(browser, markers[0], f"#view=mark&pile={CODE}&student=bob") as seen:
        page, link = seen.page, seen.page.url.partition("#")[0]
        expect(page.locator(".member")).to_contain_text("max(v) - min(v)")
        expect(page.locator(".notices")).to_contain_text("One mark for all 2")
        accessible(page)
        reopen()
        press(page, "s 1 . 5 Enter")
        page.wait_for_selector("a.listed")
        accessible(page)
        assert given("bob", "cat") == [True, True]

        reopen()
        press(page, "g Space")
        expect(page.locator(".notices")).to_contain_text("One mark for 1 of 2")
        accessible(page)
        press(page, "Enter")
        page.wait_for_selector("a.listed")
        assert given("bob", "cat") == [True, False]

        page.goto(f"{link}#view=overview")
        expect(page.locator(".page")).to_contain_text("1 must be marked")
        page.goto(f"{link}#view=mark&pile={CODE}")
        expect(page.locator(".notices")).to_contain_text("Others of its group got 1.5 from ana")
        accessible(page)
        go_on(page, "a")
        saved(page)
        assert question_score(root, "cat", "test_variance").score == 1.5
        assert not seen.problems


def test_one_answer_is_taken_out_of_a_marked_group(root, markers, browser):
    markers[0].mark(WHY, "bob", score=1)
    with marking(browser, markers[0], f"#view=list&pile={WHY}", "a.listed") as seen:
        page = seen.page
        page.click("a.listed:has-text('Because')")
        page.wait_for_selector(".marks")
        press(page, "o")
        expect(page.locator(".notices")).to_contain_text("for this student only")
        press(page, "f Enter")
        page.wait_for_selector("a.listed")
        assert sorted(question_score(root, s).score for s in ("bob", "cat")) == [1, 2]


def test_a_good_notebook_after_a_settled_review_is_settled_in_one_place(root, markers, browser):
    markers[0].mark("reviews", "gus", score=0)
    chart = "display({'application/vnd.plotly.v1+json': {}}, raw=True)\ndouble = lambda x: 2 * x"
    chart += "\nprint(*range(100), sep=',')"  # too wide, so it must take the focus to scroll
    submit(root, "gus", CLASS["ada"] | {"double": chart, "why": "It is low."})
    grade(root)
    with marking(browser, markers[0]) as seen:
        page = seen.page
        press(page, "ArrowUp")
        expect(page.locator("a.row:focus")).to_have_text("Resubmission 13 held marks")
        accessible(page)
        press(page, "Enter")
        expect(page.locator(".page")).to_contain_text("held; the automatic score is now 4")
        accessible(page)
        press(page, "Enter")
        expect(page.locator(".notices")).to_contain_text("Take the automatic 4")
        accessible(page)
        press(page, "Enter")
        expect(page.locator(".notices")).to_contain_text("Take the automatic 1")
        expect(page.locator(".pane.answer")).to_contain_text("application/vnd.plotly.v1+json")
        accessible(page)
        with page.expect_download() as download:
            page.click(".notice a:text('ps1.ipynb')")
        assert "plotly" in download.value.path().read_text()

        press(page, "Escape")
        page.wait_for_selector(".total")
        press(page, "t")
        expect(page.locator(".total")).to_contain_text("5 / 7so far")
        press(page, "u")
        expect(page.locator(".page")).to_contain_text("Take the 2 new automatic scores")
        press(page, "t")
        expect(page.locator(".primary")).to_contain_text("the 1 question waiting")
        press(page, "Enter")
        page.wait_for_selector(".marks")
        press(page, "f Enter")
        expect(page.locator(".total")).to_have_text("7 / 7final")
        accessible(page)


def test_a_revoked_link_clears_its_page_and_lists_what_was_not_saved(root, markers, browser):
    ana, ben = markers
    with marking(browser, ana, f"#view=mark&pile={WHY}") as seen:
        page = seen.page
        expect(page.locator("#progress")).to_contain_text("of")
        assert len(ben.deal(WHY, more=4)["answers"]) < 4
        with transaction(open_course(root)) as db:
            revoke_marker(db, "ana")
        press(page, "1 Enter")
        expect(page.locator("main")).to_contain_text("1 mark not saved")
        expect(page.locator("main li")).to_have_text("ps1, ps1/why, bobscore 1")
        expect(page.locator("#saved")).to_have_text("1 mark not saved")
        assert not page.locator(".pane").count() and not page.evaluate("localStorage.length")
        accessible(page)
    assert question_score(root, "bob").waiting and len(ben.deal(WHY, more=4)["answers"]) == 4


def test_items_that_a_small_window_hides_are_announced(markers, browser):
    for number in range(8):
        markers[0].revise(WHY, item={"id": 0, "text": f"Remark {number}", "points": 0})
    with marking(browser, markers[0], f"#view=mark&pile={WHY}") as seen:
        page = seen.page
        page.set_viewport_size({"width": 1280, "height": 620})
        expect(page.locator(".item").nth(5)).to_be_in_viewport(ratio=1)
        expect(page.locator(".more")).to_contain_text("more items")
        accessible(page)
        press(page, "Shift+Digit3")
        expect(page.locator(".item").last).to_be_in_viewport(ratio=0.9)
        expect(page.locator(".more")).to_be_hidden()
        page.set_viewport_size({"width": 320, "height": 620})
        page.emulate_media(color_scheme="dark")
        accessible(page)


def test_the_dialogs_and_the_first_page_are_accessible(markers, browser):
    with marking(browser, markers[0]) as seen:
        page = seen.page
        for keys in ("?", "s", "/ a"):
            press(page, keys)
            page.wait_for_selector("dialog :is(.choice, .row)")
            accessible(page)
            press(page, "Escape")
        page.route("**/api/hello*", lambda route: route.fulfill(json={"assignments": ["a", "b"]}))
        page.goto(f"{page.url}#view=overview")
        expect(page.locator("main h1")).to_have_text("Assignments")
        accessible(page)
