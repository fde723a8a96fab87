"""Times as an LMS or nbgrader's exchange spells them."""

import contextlib
import re
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from unicodedata import normalize
from zoneinfo import ZoneInfo

Zones = tuple[ZoneInfo, ...]

LANGUAGES = ("de", "de_AT", "fr", "es", "it", "nl", "pt", "sv", "da", "nb", "pl", "en")
# Only the abbreviations that have one meaning at universities. CST and IST have several.
_HOURS_AHEAD = {"UTC": 0, "GMT": 0, "Z": 0, "TU": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1}
_HOURS_AHEAD |= {"CEST": 2, "EET": 2, "EEST": 3, "AEST": 10, "AEDT": 11, "HST": -10}
_HOURS_AHEAD |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_DATE_AND_TIME = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d|.*\d{4})\D+?(?P<hour>\d{1,2})\s?[:.h_]?\s?(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    r"\s*(?:(?P<half>[ap])\.?\s?m\.?|uhr)?(?:\s(?P<zone>[a-z]{2,4}))?"
)
_DAY_AND_YEAR = re.compile(r"(?P<before>\D*)\d+(?:st|nd|rd|th)?(?P<after>\D+)\d+")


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
        clock = datetime(*day, hour, int(found["minute"]), int(found["second"] or 0))
    except ValueError:
        return None
    return with_abbreviation(clock, found["zone"]) if found["zone"] else clock


def with_abbreviation(clock: datetime, abbreviation: str, zones: Zones = ()) -> datetime | None:
    """The moment at which clocks showed this time and zone, such as AEDT. None if it is unsure.

    The abbreviation means the first of `zones` that used it then, and else its usual meaning.
    """
    for zone in zones:
        for fold in (0, 1):
            if (local := clock.replace(tzinfo=zone, fold=fold)).tzname() == abbreviation:
                return local.astimezone(UTC)
    hours = _HOURS_AHEAD.get(abbreviation.upper())
    return None if hours is None else clock.replace(tzinfo=timezone(timedelta(hours=hours)))


def _day(text: str) -> tuple[int, int, int] | None:
    """The year, month and day of a date that starts or ends with its year."""
    if found := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", text):
        return int(found[1]), int(found[2]), int(found[3])
    *numbers, year = map(int, re.findall(r"\d+", text))
    if month := _month(text):
        return year, month, numbers[0]
    if len(numbers) == 2 and (max(numbers) > 12 or numbers[0] == numbers[1]):
        return year, min(numbers), max(numbers)
    return None  # 2/3/2026 may be in February or in March.


def _month(date: str) -> int | None:
    """The month named between the day and the year or, with no word there, just before the day.

    Its place tells it from a weekday: in three of the languages, "mar." is Tuesday.
    """
    found = _DAY_AND_YEAR.fullmatch(date)
    if not found:
        return None
    before, after = (re.findall(r"[^\W\d_]+", part) for part in found.groups())
    known = _month_numbers()
    months = {known[word] for word in after or before[-1:] if word in known}
    return months.pop() if len(months) == 1 else None


@cache
def _month_numbers() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.casefold().rstrip("."): number
        for language in LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
