"""Writes course.zip: a simulated course that mle-course 0.1.0 collected, graded and marked.

Run it with the Python of commit f4f0cd4, from that commit's root: python PATH/TO/write.py
The zip also holds what that version exported, as exported-*.csv.
"""

import contextlib
import sys
import tempfile
import zipfile
from pathlib import Path


def write(target):
    sys.path.insert(0, str(Path.cwd()))
    import nbformat
    from tests.intake.lms import downloads as lms

    from tests import courses

    def mark(student, cell, **columns):
        table = "comment" if "manual_comment" in columns else "grade"
        settings = ", ".join(f"{name} = ?" for name in columns)
        lms.gradebook(
            f"""UPDATE {table} SET {settings}
                WHERE cell_id IN (SELECT id FROM base_cell WHERE name = ?) AND notebook_id IN (
                    SELECT sn.id FROM submitted_notebook sn JOIN submitted_assignment sa
                    ON sa.id = sn.assignment_id WHERE sa.student_id = ?)""",
            *columns.values(),
            cell,
            student,
        )

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        courses.write_source(Path())
        Path("course.toml").write_text(
            "[late]\npercent_per_day = 10\n[assignments.ps1]\ndue = 2026-03-02 21:00:00\n"
            "extensions = {wli = 1}\nhanded_in = {wli = 2026-03-04 09:00:00}\n"
        )
        pictured = courses.released(Path.cwd(), courses.RIGHT | {"why": "![](attachment:a.png)"})
        pictured.cells[-1].attachments = {"a.png": {"image/png": "aGVsbG8="}}
        needs_package = lms.HALF | {"mean": "import not_installed"}
        download = lms.canvas(nbformat.writes(pictured), lms.notebook(lms.HALF)) | {
            "leeamy_4001_880001_ps1.ipynb": lms.notebook(courses.RIGHT),
            "kimjo_4002_880002_ps1.ipynb": lms.notebook(needs_package),
            "dayal_4003_880003_ps1.ipynb": lms.notebook(needs_package),
        }
        lms.collect(download, "--roster", lms.saved(lms.CANVAS_SHEET))
        lms.mle("grade", "ps1")
        lms.mark_written(1)
        mark("wli", "test_mean", manual_score=1.5, extra_credit=0.25, needs_manual_grade=False)
        mark("wli", "mean", manual_comment="The idea is right.")
        mark("kimjo_4002", "test_mean", needs_manual_grade=False)  # the review is accepted
        mark("leeamy_4001", "why", manual_comment="Well put.")
        rewritten = lms.notebook(courses.RIGHT | {"why": "On second thoughts, no."})
        lms.collect({"leeamy_4001_880099_ps1.ipynb": rewritten})
        lms.mle("grade", "ps1")
        lms.mle("export", "ps1", "--out", "exported-table.csv")
        lms.mle("export", "ps1", "--sheet", "sheet.csv", "--out", "exported-sheet.csv")
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(Path().rglob("*")):
                if path.is_file() and not path.name.endswith(("-feedback.zip", ".lock")):
                    archive.write(path)


if __name__ == "__main__":
    write(Path(__file__).resolve().with_name("course.zip"))
