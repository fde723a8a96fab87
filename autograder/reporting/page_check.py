"""Whether the pages in `feedback/` say what `feedback` would write now."""

import msgspec

from autograder.fingerprint import digest
from autograder.gradebook.storage.records import load_pages
from autograder.gradebook.term.totals import Total
from autograder.reporting.section_links import SectionLinks
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import Course
from autograder.workspace.files import replace_file


def pages_are_current(course: Course, name: str, totals: dict[str, Total]) -> bool:
    """Compare each page with a new one. A yes is remembered until a page or its inputs change."""
    assignment = load_assignment(course, name)
    folders = {student: course.folder("feedback", name, student) for student in totals}
    try:
        changed = [
            (folder / f"{template.name}.html").stat().st_mtime_ns
            for folder in folders.values()
            for template in assignment.templates
        ]
    except FileNotFoundError:
        return False
    inputs = [(total.scorecard, total.late) for total in totals.values()]
    settings = course.settings.title, course.settings.timezone, course.settings.site
    links = SectionLinks(course).addresses
    fingerprint = digest(msgspec.msgpack.encode([inputs, settings, links, changed]))
    remembered = course.state / "checked" / name
    if remembered.is_file() and remembered.read_text() == fingerprint:
        return True

    from autograder.reporting.feedback import PageWriter

    writer = PageWriter(course, assignment)
    for student, total in totals.items():
        pages = writer.pages(total.scorecard, total.late, load_pages(course, name, student))
        if any((folders[student] / file).read_bytes() != page for file, page in pages.items()):
            return False
    replace_file(remembered, fingerprint.encode())
    return True
