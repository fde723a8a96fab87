"""Writes course.zip: a simulated course that mle-course 0.2.0 collected, graded and marked.

Run it from the root of commit 4457133: python PATH/TO/write.py
The zip also holds what that version exported, as exported-*.csv.
"""

import contextlib
import shutil
import sys
import tempfile
import threading
import zipfile
from pathlib import Path

SETTINGS = """
term = {slip_days = 1, scored_attempts = 2}
late.percent_per_day = 10
[assignments.ps1]
due = 2026-03-02 21:00:00
handed_in = {wli = 2026-03-04 09:00:00}
[assignments.ps2]
due = 2026-03-09
counts = "best"
[assignments.ps3]
due = 2099-01-01
"""


def write(target):
    sys.path.insert(0, str(Path.cwd()))
    import nbformat

    from autograder.batch.graders import Options
    from autograder.watching.watcher import Watcher
    from autograder.workspace.course import open_course
    from tests import courses
    from tests.lms import downloads as lms
    from tests.marking.desks import desk_in_thread
    from tests.watching.exchange import open_exchange, press_submit, wait_for

    def notebook(week, answers):
        return nbformat.writes(courses.released(Path.cwd(), answers, week))

    def from_canvas_and_marked_at_the_desk():
        needs_package = lms.HALF | {"mean": "import not_installed", "why": "I am stuck."}
        download = lms.canvas(lms.notebook(courses.RIGHT), lms.notebook(lms.HALF)) | {
            "leeamy_4001_880001_ps1.ipynb": lms.notebook(courses.RIGHT | {"why": "At first."}),
            "kimjo_4002_880002_ps1.ipynb": lms.notebook(needs_package),
        }
        lms.collect(download, "--roster", lms.saved(lms.CANVAS_SHEET))
        lms.mle("grade", "ps1")
        with desk_in_thread(Path.cwd()) as (marker, _):
            item = marker.revise("ps1/why", item={"id": 0, "text": "Vague", "points": -0.25})
            marker.mark("ps1/why", "a.nunez", items=[item["item"]])  # and so wli, of that group
            marker.mark("ps1/why", "leeamy_4001", score=1, comment="Well put.")
            marker.mark("ps1/test_mean", "wli", score=1.5, comment="The idea is right.")
        rewritten = lms.notebook(courses.RIGHT | {"why": "On second thoughts, no."})
        lms.collect({"leeamy_4001_880099_ps1.ipynb": rewritten})
        lms.mle("grade", "ps1")

    def from_plain_folders():
        for answers in (courses.RIGHT, lms.HALF):
            files = {"wli.ipynb": notebook("ps2", answers)}
            files["a.nunez.ipynb"] = notebook("ps2", courses.RIGHT)
            lms.mle("collect", "ps2", lms.zipped(files, "plain.zip"))
        lms.mle("grade", "ps2")

    def under_watch():
        open_exchange(Path.cwd(), Path("exchange"), "ps3")
        page = press_submit(Path("exchange"), "wli", notebook("ps3", lms.HALF), assignment="ps3")
        stop = threading.Event()
        watcher = Watcher(open_course(), [], Options(1), print)
        thread = threading.Thread(target=watcher.run, args=[stop])
        thread.start()
        wait_for(page.exists)
        stop.set()
        thread.join()

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        courses.write_source(Path())
        for week in ("ps2", "ps3"):
            courses.write_source(Path(), assignment=week, notebook=week)
        Path("course.toml").write_text(SETTINGS)
        from_canvas_and_marked_at_the_desk()
        from_plain_folders()
        under_watch()
        lms.gradebook(  # as formgrader stores it
            """UPDATE grade SET manual_score = 0.5, needs_manual_grade = 0 WHERE cell_id IN (
                SELECT cell.id FROM base_cell cell JOIN notebook ON notebook.id = cell.notebook_id
                WHERE cell.name = 'why' AND notebook.name != 'ps1')"""
        )
        for week in ("ps1", "ps2", "ps3"):
            lms.mle("export", week, "--out", f"exported-{week}.csv")
        lms.mle("export", "--out", "exported-term.csv")
        shutil.rmtree(".mle-course")
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(Path().rglob("*")):
                if path.is_file() and not path.name.endswith("-feedback.zip"):
                    archive.write(path)


if __name__ == "__main__":
    write(Path(__file__).resolve().with_name("course.zip"))
