import shutil

import pytest
import yaml

from autograder.errors import CourseError
from autograder.publishing.site.vendor import require_site_extra
from autograder.workspace.files import read_files, write_files
from tests.courses import prose, run, write_source
from tests.publishing.small import SEED, WEEK_TWO, edit, publish, published, write_lecture


def mentions(files, word):
    return {name for name, content in files.items() if word in name.encode() + content.lower()}


def test_nothing_of_a_later_week_is_left_by_an_earlier_build(root):
    edit(root / "course" / "week1.ipynb", "[next week](week2_zebra.ipynb)", "next week")
    publish(root)
    first = published(root)
    assert mentions(first, b"zebra") == set()
    publish(root, WEEK_TWO)
    assert mentions(published(root), b"zebra") >= {
        "index.html",
        "notation.html",
        "search-index.js",
        "slides/week2_zebra.html",
        "student-kit/lectures/tools.py",
        "student-kit.zip:lectures/data/zebra.csv",
    }
    assert not mentions(published(root), b"zebra-exam")
    publish(root)
    assert published(root) == first
    assert not list((root / "public").rglob("*zebra*"))


def test_the_site_is_built_again_only_when_something_has_changed(root):
    kept = root / ".mle-course" / "site.msgpack"
    publish(root)
    first, built = published(root), kept.stat().st_mtime_ns
    shutil.rmtree(root / "public")
    publish(root)
    assert (published(root), kept.stat().st_mtime_ns) == (first, built)
    edit(root / "course" / "week1.ipynb", "Adding up", "Totting up")
    publish(root)
    assert "lectures/week1.html" in mentions(published(root), b"totting up")


def test_the_command_writes_a_site_and_a_kit_that_matches_its_zip(root):
    (root / "course" / "requirements.txt").write_text("# More\npandas>=2  # tables\n")
    done = run(root, "publish", "--out", "public", "--as-of", "2027-01-11")
    assert "Published 1 week: week1." in done.stdout
    assert "whole course" not in done.stdout
    assert "The next is released on 2027-01-18 at 09:00 UTC." in done.stdout
    files = published(root)
    kit = read_files(root / "public" / "student-kit")
    assert set(kit) == {
        *(".gitignore", "README.md", "environment.yml", "requirements.txt"),
        *("lectures/week1.ipynb", "lectures/tools.py", "assignments/week1/week1.ipynb"),
        *("lectures/data/first.csv", "lectures/data/README.md", "lectures/notation.ipynb"),
    }
    prefix = "student-kit.zip:"
    assert {n.removeprefix(prefix): c for n, c in files.items() if n.startswith(prefix)} == kit
    assert yaml.safe_load(kit["environment.yml"])["dependencies"][-1] == {"pip": ["pandas>=2"]}
    assert kit["requirements.txt"].endswith(b"\npandas>=2\n")
    assert b"Sun 17 Jan 2027, 23:59 UTC" in files["index.html"]
    assert b">Odds &amp; &lt;ends&gt; *1*</h1>" in files["index.html"]
    assert (
        b'See next week, <a href="../student-kit/lectures/data/first.csv">'
        in files["lectures/week1.html"]
    )
    for secret in (b"47110", b"1234)", b"%d" % SEED, str(root).lower().encode()):
        assert not mentions({n: c for n, c in files.items() if "/vendor/" not in n}, secret)


def test_an_unchanged_course_touches_no_file(root):
    publish(root)
    before = {path: path.stat().st_mtime_ns for path in (root / "public").rglob("*")}
    publish(root)
    assert {path: path.stat().st_mtime_ns for path in (root / "public").rglob("*")} == before


def test_stale_lectures_and_releases_are_refused_together_but_only_if_due(root):
    edit(root / "course" / "week2_zebra.ipynb", "print(", "print(1, ")
    shutil.rmtree(root / "release" / "week2_zebra")
    publish(root)
    before = published(root)
    edit(root / "source" / "week1" / "week1.ipynb", "# Write", "# Please write")
    with pytest.raises(CourseError) as refusal:
        publish(root, WEEK_TWO)
    for command in ("refresh week2_zebra", "release week1", "release week2_zebra"):
        assert f"`mle-course {command}`" in str(refusal.value)
    assert published(root) == before


def test_a_course_with_no_release_date_is_told_that_all_of_it_is_out(root):
    (root / "course.toml").write_text("[assignments.week1]\ndue = 2027-01-17\n")
    said = run(root, "publish", "--out", "public", "--as-of", "2027-01-11").stdout
    assert "the whole course, with every assignment, because no week has a release date" in said
    advice = [line for line in said.splitlines() if line.startswith(("  [", "  release"))]
    (root / "course.toml").write_text("\n".join(advice))
    assert [week.name for week in publish(root).withheld] == ["week2_zebra"]


def test_a_leak_is_refused_before_anything_is_written(root):
    solution = "def zebra(x):\n    return sum(x for _ in range(2)) + 0 * 1234"
    write_lecture(root, "week0", [prose("oops", f"# Oops\n```\n{solution}\n```\nSeed: {SEED}")])
    with pytest.raises(CourseError) as refusal:
        publish(root)
    assert "week0.ipynb holds the solution work of week2_zebra" in str(refusal.value)
    assert "week0.ipynb holds the seed" in str(refusal.value)
    assert not (root / "public").exists()


def test_weeks_can_be_dropped_added_and_half_written(root):
    (root / "course" / "week1.ipynb").unlink()
    write_lecture(root, "week0 extra", [prose("text", "No title.\n\n#### Skipped levels")])
    unfinished = write_source(root, assignment="week3", notebook="week3")
    edit(unfinished, "### END SOLUTION", "")
    done = publish(root)
    assert [week.name for week in done.out] == ["week0 extra", "week1"]
    assert "week3" in done.notes[0]
    pages = {name for name in published(root) if name.endswith(".html")}
    assert pages == {
        *("index.html", "search.html", "notation.html", "assignments/week1.html"),
        *("lectures/week0 extra.html", "slides/week0 extra.html"),
    }


def test_before_the_first_week_the_site_is_empty(root):
    publish(root, WEEK_TWO.replace(year=2026))
    assert b"Nothing has been released yet." in published(root)["index.html"]
    assert not mentions(published(root), b"week1")


def test_files_added_to_the_output_are_kept_and_checked(root):
    publish(root)
    mine = {"CNAME": b"example.edu", "student-kit/.git/HEAD": b"main", "lectures/map.txt": b"Map"}
    write_files(root / "public", mine)
    assert "lectures/map.txt" in publish(root).notes[0]
    assert mine.items() <= published(root).items()
    checkpoint = "student-kit/lectures/.ipynb_checkpoints/week2_zebra-checkpoint.ipynb"
    write_files(root / "public", {checkpoint: b"{}"})
    with pytest.raises(CourseError, match="belongs to week2_zebra, which is not out yet"):
        publish(root)


def test_without_the_extra_publish_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr("autograder.publishing.site.vendor._SITE_PACKAGES", ["no-such-theme"])
    with pytest.raises(CourseError, match=r'no-such-theme.*pip install "\.\[site\]"'):
        require_site_extra()
