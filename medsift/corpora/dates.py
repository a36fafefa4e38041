"""Dates as people and spreadsheets spell them. Day and month are told apart by evidence, never by habit."""

import datetime
import re
from collections.abc import Callable, Iterable
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
DATE_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, 9)}
_OLDEST_AGE = 110
_DAY_IN_MILLISECONDS = 86_400_000
_TO_THE_MINUTE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])[0-5]\d")

_TIME = re.compile(r"(?:t|,?\s+(?:at\s+)?)\d{1,2}:\d\d.*")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_GAP = r"[-/.,\s]+"
_NAME = r"(?P<month>[a-z]{3,9})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_EITHER_WAY = re.compile(rf"(\d\d?){_GAP}(\d\d?){_GAP}{_YEAR}")
_ONE_WAY = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<year>\d{{4}})(?:{_GAP}(?P<month>\d\d?|[a-z]{{3,9}})(?:{_GAP}{_DAY})?)?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:t?(?:\d\d){2,3}(?:\.\d+)?(?:z|[-+]\d{4})?)?",
        rf"{_DAY}(?:{_GAP})?{_NAME}(?:{_GAP})?{_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}",
        rf"(?P<month>\d\d?|[a-z]{{3,9}}){_GAP}(?P<year>\d{{4}})",
    )
]


def _day_part(spelling: str) -> str:
    return _TIME.sub("", _WEEKDAY.sub("", spelling.strip().lower()))


def _may_start_with_year(first: str, second: str, last: str) -> bool:
    """As 20-03-04 may. A year that is yet to come is ruled out."""
    this_year = datetime.date.today().year % 100
    return len(first) == len(last) == 2 and int(first) <= this_year and int(second) <= 12 and 1 <= int(last) <= 31


def from_milliseconds(number: float) -> datetime.date | None:
    """The day of a JSON number that counts from 1970, as pandas writes dates. None if it is not such a count."""
    midnight = number and number % _DAY_IN_MILLISECONDS == 0
    if _TO_THE_MINUTE.fullmatch(f"{number:.0f}"):
        if midnight:
            raise ValueError("could be YYYYMMDDhhmm or milliseconds since 1970; write it as YYYY-MM-DD")
        return None
    # Ten digits may count seconds, or end in the hour.
    if abs(number) < 10**13 and (midnight or abs(number) >= 10**10):
        return datetime.date(1970, 1, 1) + datetime.timedelta(milliseconds=number)
    return None


def order_shown_by(spellings: Iterable[str]) -> DateOrder | None:
    """The one order that a column's numbers above 12 allow."""
    orders: set[DateOrder] = set()
    for spelling in spellings:
        if (numbers := _EITHER_WAY.fullmatch(_day_part(spelling))) and not _may_start_with_year(*numbers.groups()):
            first, second = int(numbers[1]), int(numbers[2])
            if min(first, second) <= 12 < max(first, second) <= 31:
                orders.add("dmy" if first > 12 else "mdy")
    return orders.pop() if len(orders) == 1 else None


def parse_date(spelling: str, order: Callable[[], DateOrder | None], birth: bool = False) -> datetime.date:
    """A year or a month alone stands for its first day. `order` is asked only for the likes of 01/02/2024.

    The ValueError completes "the date ..." and does not repeat the value, which may identify a patient.
    """
    year, month, day = _parts(_day_part(spelling), order)
    full_year = int(year) if len(year) == 4 else _with_century(int(year), birth)
    try:
        return datetime.date(full_year, _MONTH_NUMBERS.get(month) or int(month), int(day))
    except ValueError:
        raise ValueError("is not a day of the calendar; write it as YYYY-MM-DD") from None


def _parts(spelling: str, order: Callable[[], DateOrder | None]) -> tuple[str, str, str]:
    for pattern in _ONE_WAY:
        if parts := pattern.fullmatch(spelling):
            return parts["year"], parts["month"] or "1", parts.groupdict().get("day") or "1"
    numbers = _EITHER_WAY.fullmatch(spelling)
    if not numbers:
        raise ValueError("is not spelled as a date (is it a spreadsheet's day number?); write it as YYYY-MM-DD")
    first, second, year = numbers.groups()
    known = order()
    if known == "ymd" and len(year) == 2:
        return first, second, year
    if not known and _may_start_with_year(first, second, year):
        raise ValueError("could start with the day, month or year, and its column does not say; give --date-order")
    if known in (None, "ymd"):
        known = "dmy" if int(first) == int(second) else order_shown_by([spelling])
    if not known:
        raise ValueError("could be day/month or month/day, and its column does not settle which; give --date-order")
    return (year, second, first) if known == "dmy" else (year, first, second)


def _with_century(year: int, birth: bool) -> int:
    now = datetime.date.today().year
    latest = now - (now - year) % 100
    if birth and now - latest + 100 <= _OLDEST_AGE:
        raise ValueError("has a two-digit year that could be in either century; write it as YYYY-MM-DD")
    return latest
