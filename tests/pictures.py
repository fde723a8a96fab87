"""The pictures in docs/images/, taken of the real product: `python -m tests.pictures [DIR]`.

It runs the demo, marks its written answers at the desk in Chromium, and publishes week 1.
DIR is a demo that has been run already, and not marked.
"""

import io
import re
import sys
import tempfile
from pathlib import Path

import nbformat
from PIL import Image

from autograder.demo.simulated_code import ASSIGNMENT
from autograder.demo.simulated_prose import PARTS
from tests.browser import chromium, visit
from tests.courses import REPO, run
from tests.marking.desks import desk_command

LECTURE = "01_bernoulli"
STUDENT = "simulated-07"  # the one whose diagnoses the demo prints
COLUMN = {"width": 660, "height": 820}
DESK = {"width": 1320, "height": 720}
SHARP = {"device_scale_factor": 1.5}
GAP = 3  # pixels of grey between two views


def save(name, *screenshots):
    """Side by side, in 256 colours, which keeps the repository small."""
    views = [Image.open(io.BytesIO(screenshot)) for screenshot in screenshots]
    width = sum(view.width + GAP for view in views) - GAP
    picture = Image.new("RGB", (width, views[0].height), "lightgrey")
    left = 0
    for view in views:
        picture.paste(view, (left, 0))
        left += view.width + GAP
    reduced = picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    reduced.save(REPO / "docs/images" / f"{name}.png", optimize=True)


def view_from(page, selector, above=16):
    """A screenshot of the window, with this element near its top."""
    top = page.locator(selector).first.bounding_box()["y"] - above
    page.evaluate("top => scrollBy({top, behavior: 'instant'})", top)
    page.wait_for_load_state("networkidle")
    return page.screenshot()


def items_earned(root, student, question):
    """The numbers of the rubric's items that a simulated answer was made to earn."""
    (path,) = (root / "submitted" / student / ASSIGNMENT).glob("*.ipynb")
    cells = nbformat.read(path, 4).cells
    (text,) = [
        c.source for c in cells if c.metadata.get("nbgrader", {}).get("grade_id") == question
    ]
    earned = []
    for number, (right, _) in enumerate(PARTS[question], start=1):
        if any(sentence in text for sentence in right):
            earned.append(number)
    return earned


def mark_question(browser, root, link, question, *, picture):
    address = f"{link}#view=mark&pile={ASSIGNMENT}/{question}"
    with visit(browser, address, DESK, **SHARP) as seen:
        page, done = seen.page, 0
        page.wait_for_selector("[data-showing='0']")
        while not page.locator(".finished h1").count():
            page.keyboard.press("w")
            student = re.search(r"simulated-\d+", page.inner_text("body"))[0]
            page.keyboard.press("w")
            items = items_earned(root, student, question)
            for item in items or [0]:
                page.keyboard.press(str(item))
            if picture and done >= 8 and len(items) == 3:
                save("marking", page.screenshot())
                picture = False
            page.keyboard.press("Enter")
            done += 1
            page.wait_for_selector(f"[data-showing='{done}'], .finished h1")
        page.wait_for_selector("#saved .good")
    assert not picture, "no answer suited the picture of the desk"


def picture_the_grader(browser, root):
    with desk_command(root, "--port", 0, "--marker", "ta1") as (_, links):
        for question in PARTS:
            mark_question(browser, root, links["ta1"], question, picture=question == "best_divisor")
    run(root, "feedback", ASSIGNMENT)
    run(root, "report", ASSIGNMENT)
    feedback = root / "feedback" / STUDENT / ASSIGNMENT / f"{ASSIGNMENT}.html"
    with visit(browser, feedback, COLUMN, **SHARP) as seen:
        save("feedback", seen.page.screenshot(), view_from(seen.page, "h2:text('Your work')"))
    with visit(browser, root / "reports" / f"{ASSIGNMENT}.html", COLUMN, **SHARP) as seen:
        save("report", seen.page.screenshot(), view_from(seen.page, "h2:text('to revisit')"))


def picture_the_course(browser, root):
    settings = root / "course.toml"
    if "2999" not in settings.read_text():
        with settings.open("a") as file:
            file.write(f"\n[assignments.{ASSIGNMENT}]\nrelease = 2999-01-01\n")
    run(root, "release", LECTURE)
    run(root, "publish", "--out", "public")
    with visit(browser, root / f"public/lectures/{LECTURE}.html", COLUMN, **SHARP) as seen:
        save("lecture", seen.page.screenshot(), view_from(seen.page, "input[type=range]", 558))


def main():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        root = Path(folder) / "demo"
        if len(sys.argv) > 1:
            root = Path(sys.argv[1])
        else:
            run(folder, "demo", root)
        picture_the_grader(browser, root)
        picture_the_course(browser, root)


if __name__ == "__main__":
    main()
