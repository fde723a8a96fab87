"""An instructor's own `interact` cells, moved on the page and on the slides."""

import shutil

import pytest
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from autograder.errors import CourseError
from autograder.publishing.material import refreshing
from autograder.workspace.files import read_files
from tests.browser import PHONE, visit, wcag_violations
from tests.publishing.small import code, edit, publish, refresh, write_lecture

SHADES = """\
import io
import ipywidgets as w
from IPython.display import Image, Markdown, display
from PIL import Image as Pillow

def shade(level):
    file = io.BytesIO()
    Pillow.new("L", (300, 100), 20 * level).save(file, format="png")
    display(Image(file.getvalue(), metadata={"alt": f"Grey {level}"}))
"""
UNTAGGED = """\
@w.interact(kind=["it's", "<b>"], x=(0.0, 1.0, 0.001), note="kept", base=w.fixed(1))
def table(kind, x, note, base):
    print(kind, x, note, end=" ")
    return Markdown(f"${base / x:g}$")
"""
OTHERS = """\
rate = w.FloatLogSlider(10, min=0, max=2, step=1, description=r"$\\lambda$")
w.interact_manual(lambda rate, on: print(rate, on), rate=rate, on=True)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("sliders")
    skipped = {"tags": ["slider"], "slideshow": {"slide_type": "skip"}}
    cells = [
        new_markdown_cell("# Sliders"),
        code("shade", SHADES),
        new_markdown_cell("Try it.", metadata={"slideshow": {"slide_type": "notes"}}),
        code("grey", "w.interact(shade, level=w.IntSlider(2, 0, 9));", **skipped),
        new_markdown_cell("After."),
        code("untagged", UNTAGGED),
        code("others", OTHERS),
    ]
    write_lecture(root, "week", cells)
    refresh(root)
    before = read_files(root / "course")
    (note,) = publish(root).notes
    assert "cell 6" in note and "its slider shows `ZeroDivisionError" in note
    assert read_files(root / "course") == before
    return root


def test_a_slider_moves_by_keys_and_mouse_and_loads_only_what_is_wanted(browser, course):
    with visit(browser, course / "public/lectures/week.html") as seen:
        page, fetched = seen.page, set()
        page.on("request", lambda request: ".png" in request.url and fetched.add(request.url))
        page.reload()
        assert len(fetched) == 1
        slider, picture = page.get_by_role("slider", name="level"), page.locator(".stage img")
        slider.press("ArrowRight")
        expect(picture).to_have_attribute("alt", "Grey 3")
        assert slider.get_attribute("aria-valuetext") == "3" and len(fetched) < 10
        box = slider.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 3, box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"], box["y"], steps=5)
        expect(picture).to_have_attribute("alt", "Grey 9")
        assert picture.evaluate("picture => picture.naturalWidth") == 300
        assert seen.problems == [] and wcag_violations(page) == []


def test_other_controls_on_a_phone(browser, course):
    touch = {"has_touch": True, "is_mobile": True}
    with visit(browser, course / "public/lectures/week.html", PHONE, **touch) as seen:
        page = seen.page
        _, table, other = page.locator(".stage").all()
        expect(table).to_contain_text("it's 0.5 kept")
        kind, x = (page.get_by_role("slider", name=name) for name in ("kind", "x"))
        kind.tap(position={"x": kind.bounding_box()["width"] - 5, "y": 20})
        x.press("ArrowLeft")  # 2,002 frames are too many, so x moves by 0.02.
        expect(table).to_contain_text("<b> 0.48 kept")
        expect(table.locator("mjx-assistive-mml")).to_have_text("2.08333")
        x.press("Home")
        expect(table).to_contain_text("ZeroDivisionError")
        expect(other).to_have_text("10.0 True")
        page.get_by_role("slider", name="λ").press("End")
        page.get_by_role("slider", name="on").press("Home")
        expect(other).to_have_text("100.0 False")
        assert "<function" not in page.inner_text("article")
        assert seen.overflow() == 0 and seen.problems == []


def test_a_lecturer_moves_a_slider_and_goes_on_by_remote_control(browser, course):
    with visit(browser, (course / "public/slides/week.html").as_uri() + "#/1") as seen:
        page = seen.page
        page.wait_for_selector(".reveal.ready")
        assert page.evaluate("Reveal.getSlideNotes()").strip() == "<p>Try it.</p>"
        page.keyboard.press("Tab")
        page.keyboard.press("ArrowRight")
        expect(page.locator(".present img")).to_have_attribute("alt", "Grey 3")
        assert wcag_violations(page) == []
        page.keyboard.press("PageDown")
        expect(page.locator(".present .body")).to_have_text("After.")
        page.keyboard.press("PageUp")
        page.set_viewport_size(PHONE)
        page.wait_for_function("Reveal.getScale() < 0.3")
        assert page.get_by_role("slider", name="level").bounding_box()["height"] >= 40
        assert seen.problems == []


def test_frames_are_drawn_again_only_when_the_code_changes(course, tmp_path, monkeypatch):
    def fail(name, *_):
        raise CourseError(f"{name} cannot run here.")

    root = shutil.copytree(course, tmp_path / "course")
    page = root / "public/lectures/week.html"
    edit(root / "course/week.ipynb", "After.", "Afterwards.")
    with monkeypatch.context() as patch:
        patch.setattr(refreshing, "run_lecture", fail)
        publish(root)
    assert page.read_text().count('class="slider"') == 3
    edit(root / "course/week.ipynb", "20 * level", "21 * level")
    refresh(root)
    monkeypatch.setattr(refreshing, "run_lecture", fail)
    assert publish(root).notes == ["The sliders of week were left out: week cannot run here."]
    assert 'class="slider"' not in page.read_text() and 'class="no-slider"' in page.read_text()
