"""Times as an LMS spells them."""

import contextlib
import re
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from unicodedata import normalize
from zoneinfo import ZoneInfo

LANGUAGES = ("de", "fr", "es", "it", "nl", "pt", "sv", "da", "nb", "pl", "en")
_ENGLISH = "january february march april may june july august september october november december"
# Only the abbreviations that have one meaning at universities. CST and IST have several.
_HOURS_AHEAD = {"UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "AEST": 10, "AEDT": 11}
_HOURS_AHEAD |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_DATE_AND_TIME = re.compile(
    r"(?P<date>.*\d{4})\D+?(?P<hour>\d{1,2})\s?[:.h_]?\s?(?P<minute>\d\d)(?::(?P<second>\d\d))?"
    r"\s*(?:(?P<half>[ap])\.?\s?m\.?|uhr)?"
)


def read_time(text: str) -> datetime | None:
    """Read "Mar 2, 2026 905 PM" or "Montag, 2. März 2026, 21:05". None if it is at all unsure."""
    text = normalize("NFC", text.strip()[:100])
    with contextlib.suppress(ValueError):
        if re.match(r"\d{4}-\d\d-\d\d.\d", text):
            return datetime.fromisoformat(re.sub(r" (?=Z$|[+-][\d:]+$)", "", text))
    found = _DATE_AND_TIME.fullmatch(text.casefold())
    if not found or not (day := _day(found["date"])):
        return None
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    try:
        return datetime(*day, hour, int(found["minute"]), int(found["second"] or 0))
    except ValueError:
        return None


def with_abbreviation(clock: datetime, abbreviation: str, zone: ZoneInfo) -> datetime:
    """Give a time the zone that its receipt names, if that name is understood."""
    for fold in (0, 1):
        if (local := clock.replace(tzinfo=zone, fold=fold)).tzname() == abbreviation:
            return local.astimezone(UTC)
    hours = _HOURS_AHEAD.get(abbreviation)
    return clock if hours is None else clock.replace(tzinfo=timezone(timedelta(hours=hours)))


def _day(text: str) -> tuple[int, int, int] | None:
    """The year, month and day of a date that ends in its year."""
    *numbers, year = map(int, re.findall(r"\d+", text))
    words = re.findall(r"[^\W\d_]+", text)
    months = {_english_months()[word] for word in words if word in _english_months()}
    if not months:
        months = {_all_months()[word] for word in words if word in _all_months()}
    if len(numbers) == len(months) == 1:
        return year, months.pop(), numbers[0]
    if len(numbers) == 2 and (max(numbers) > 12 or numbers[0] == numbers[1]):
        return year, min(numbers), max(numbers)
    return None  # 2/3/2026 may be in February or in March.


@cache
def _english_months() -> dict[str, int]:
    names = enumerate(_ENGLISH.split(), 1)
    return {name[:length]: number for number, name in names for length in (3, 4, None)}


@cache
def _all_months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.casefold().rstrip("."): number
        for language in LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
