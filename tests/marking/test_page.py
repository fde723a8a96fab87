"""The desk in Chromium, by keyboard alone, under a path prefix."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser import chromium, visit
from tests.marking.desks import question_score, scorecard

WHY = "ps1/why"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as found:
        yield found


@contextmanager
def marking(browser, marker, more=""):
    link = marker.link.replace("/desk/", "/any/prefix/desk/")
    with visit(browser, f"{link}{more}") as seen:
        seen.page.wait_for_selector(".marks" if more else "a.row:focus")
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
        saved(page)
        marks = [question_score(root, student) for student in ("ada", "eve", "fay")]
        assert sorted(str(mark.score) for mark in marks) == ["0.0", "2.0", "None"]
        bob = question_score(root, "bob")
        assert (bob.score, bob.remarks[0].text) == (0.5, "Use $\\hat\\mu$, as a<b.")

        press(page, "p")
        expect(page.locator(".state")).to_have_text("Not marked")
        press(page, "e")
        expect(page.locator("dialog .item")).to_have_count(5)
        press(page, "5")
        expect(page.locator("dialog .primary")).to_contain_text("Change 3 answers")
        press(page, "Tab - 1 / 4 Enter")
        expect(page.locator("dialog")).to_have_count(0)
        assert question_score(root, "bob").score == 0.25
        assert sorted(question_score(root, s).score or 0 for s in ("ada", "eve", "fay"))[2] == 1.75
        assert not seen.problems and seen.overflow() == 0


def test_nothing_of_a_students_runs(markers, browser):
    for student, text in (("eve", "a<b"), ("ada", "<script>alert(4)</script>")):
        with marking(browser, markers[0], f"#view=mark&pile={WHY}&student={student}") as seen:
            expect(seen.page.locator(".pane.answer")).to_contain_text(text)
            press(seen.page, "n")
            expect(seen.page.locator(".notebook .current")).to_be_visible()
            assert not seen.page.locator("main script, [onerror], [href^=javascript]").count()
            assert not seen.problems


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
