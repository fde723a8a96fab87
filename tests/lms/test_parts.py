"""Times, identities and tables, apart from any course."""

import csv
import io
import itertools
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from babel.dates import format_date, format_datetime, format_time
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.gradebook.students.identity import identity, match
from autograder.lms.members import assign_ids
from autograder.workspace import table
from autograder.workspace.clock import LANGUAGES, read_time

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Mar 2, 2026 105 PM", "13:05"),
        ("March 2, 2026 120 AM", "01:20"),
        ("Monday, March 2nd, 2026 1:20 AM", "01:20"),
        ("Mar. 2, 2026 1205 a.m.", "00:05"),
        ("2 March 2026 12:05\u202fPM", "12:05"),
        ("Montag, 2. März 2026, 21:05", "21:05"),
        ("2. Ma\N{COMBINING DIAERESIS}rz 2026, 21:05", "21:05"),
        ("lundi 2 mars 2026, 21:05", "21:05"),
        ("lunes, 2 de marzo de 2026, 09:05", "09:05"),
        ("2026-03-02 21:05:00", "21:05"),
    ],
)
def test_times(text, meant):
    assert read_time(text) == datetime.fromisoformat(f"2026-03-02 {meant}")


@pytest.mark.parametrize(
    "text",
    [
        *("-", "", "02/03/2026 21:05", "2026-03-02", "Feb 30, 2026 105 PM"),
        *("mar., 6 de xan. de 2026, 21:05", "mar. 03/02/2026 21:05", "2 March 2026 21:05 IST"),
    ],
)
def test_an_unsure_time_is_no_time(text):
    assert read_time(text) is None


@quick
@given(st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)))
def test_every_brightspace_time_is_read_back(time):
    text = f"{time:%b} {time.day}, {time.year} {int(f'{time:%I}')}{time:%M %p}"
    assert read_time(text) == time.replace(second=0, microsecond=0)


@pytest.mark.parametrize("language", [*LANGUAGES, "en_GB", "en_AU", "es_MX", "fr_CH", "pt_PT"])
def test_dates_in_every_language_and_style_are_read_back_or_not_at_all(language):
    styles = "full", "long", "medium", "short"
    in_words = "full", "long", "EEE d MMM y", "EEE, d MMMM y", "EEE MMM d, y"
    # Every month, each on a Tuesday and on some other day.
    tuesdays = [datetime(2026, 1, 6, 21, 5) + timedelta(weeks=n) for n in range(0, 52, 4)]
    for time in tuesdays + [day + timedelta(n, hours=2 * n) for n, day in enumerate(tuesdays)]:
        for style in styles:
            read = read_time(format_datetime(time, style, locale=language))
            assert read is None or read.replace(tzinfo=None) == time
        for date_style, time_style in itertools.product(in_words, styles[1:]):
            date = format_date(time, date_style, locale=language)
            text = f"{date}, {format_time(time, time_style, locale=language)}"
            zone = UTC if time_style == "long" else None
            assert read_time(text) == time.replace(tzinfo=zone), text


def test_doubt_matches_nobody():
    namesakes = [identity("Wei Li", login="a"), identity("Wei Li", login="b")]
    assert match([identity("Wei Li")], namesakes) == {}
    assert match([identity("Wei Li", login="c")], namesakes[:1]) == {}
    assert match([identity("Wei Li", login="B")], namesakes) == {0: 1}
    assert match([identity("b Wei Li")], namesakes) == {0: 1}
    assert match([identity(folder="0041")], [identity(number="#41")]) == {0: 0}


@quick
@given(st.lists(st.text(max_size=150) | st.sampled_from(["a", "A", "a_2", ".."]), max_size=6))
def test_ids_are_distinct_safe_and_lasting(names):
    people = [identity(name, **{"moodle/ps1": str(n)}) for n, name in enumerate(names)]
    ids = assign_ids(people, {})
    assert len({student.casefold() for student in ids}) == len(people)
    for student in ids:
        assert Path(student).name == student
        assert student[0] not in ".- "
        assert len(student.encode()) < 128
    assert assign_ids(people[::-1], dict(zip(ids, people, strict=True))) == ids[::-1]


@quick
@given(
    st.lists(st.lists(st.text('aé0 ,;"\n\t', max_size=5), min_size=3, max_size=3), min_size=1),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.integers(0, 2),
)
def test_filling_changes_one_cell(tmp_path_factory, rows, quoting, encoding, column):
    path, text = tmp_path_factory.getbasetemp() / "table.csv", io.StringIO()
    csv.writer(text, quoting=quoting).writerows([["x", "y", "z"], *rows])
    path.write_bytes(text.getvalue().encode(encoding))
    read = next(table.readings(path))
    assert table.filled(read, {}, path) == path.read_bytes()
    changed = table.filled(read, {(1, column): 7}, path).decode(encoding)
    rows[0][column] = "7"
    assert list(csv.reader(io.StringIO(changed, newline="")))[1:] == rows
