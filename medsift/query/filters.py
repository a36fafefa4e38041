"""From a filter as it is typed (`date:2020..2021`, `age>50`, `ward:icu`) to Filter nodes."""

import calendar
import datetime
import re
from typing import cast

from medsift.corpora.columns import USUAL_NAMES
from medsift.errors import QueryError
from medsift.query.shapes import all_of
from medsift.query.tree import Comparison, Filter, Node, Not

NUMBER = re.compile(r"-?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?")
TEXT_COLUMNS = frozenset({"id", "patient_id", "visit_id", "kind", "type"})
DATE_COLUMNS = ("date", "birth_date")
_OWN_COLUMNS = {name: name for name in ("age", "date", "type")} | {
    name: column for column in ("sex", "birth_date", "codes") for name in USUAL_NAMES[column]
}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?")
_SEXES = dict.fromkeys(("female", "f", "woman", "women"), "female") | dict.fromkeys(("male", "m", "man", "men"), "male")
SIGNS = {"\u2264": "<=", "\u2265": ">=", ":": "="}


def unquote(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1], flags=re.DOTALL) if text.startswith('"') else text


def quote(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def column_named(name: str) -> str:
    """A column that was read as the sex or the birth date is kept under that name: `gender:female`."""
    return _OWN_COLUMNS.get(name.lower(), name)


def without_thousands(text: str) -> str:
    return text.replace(",", "") if _THOUSANDS.fullmatch(text) else text


def period(text: str) -> tuple[datetime.date, datetime.date]:
    """The first and last day of a year, a month or a day."""
    if found := _DATE.fullmatch(text.strip()):
        year, month, day = (int(part) if part else None for part in found.groups())
        try:
            first = datetime.date(year or 0, 1 if month is None else month, 1 if day is None else day)
        except ValueError:
            pass
        else:
            return first, first.replace(month=month or 12, day=day or calendar.monthrange(first.year, month or 12)[1])
    raise QueryError(f"{text} is not a date; write 2020, 2020-03 or 2020-03-15, or a range such as 2020..2021")


def dated(comparison: Comparison, first: datetime.date, last: datetime.date, name: str = "date") -> Node:
    """Compares with a whole period: after 2020 is after its last day."""
    if comparison == "=" and first != last:
        return between(name, first, last)
    return Filter(name, comparison, last if comparison in (">", "<=") else first)


def between(name: str, least: float | datetime.date | None, most: float | datetime.date | None) -> Node:
    if least is not None and most is not None and least > most:  # type: ignore[operator]
        raise QueryError("this range ends before it starts; put the smaller end first")
    bounds: tuple[tuple[Comparison, float | datetime.date | None], ...] = ((">=", least), ("<=", most))
    return all_of(Filter(name, comparison, bound) for comparison, bound in bounds if bound is not None)


def filter_of(name: str, sign: str, typed: str) -> Node:
    """After a colon a metadata value is text, so that 00123 stays itself; after `=` or `<` it may be a number."""
    if sign == "!=":
        return Not(filter_of(name, "=", typed))
    comparison, value = cast("Comparison", SIGNS.get(sign, sign)), unquote(typed)
    literal = name not in ("age", *DATE_COLUMNS) and (typed != value or name in TEXT_COLUMNS)
    if (
        not literal
        and comparison == "="
        and (ends := re.fullmatch(r"([\d./-]*?)\.\.([\d./-]*)", value))
        and value != ".."
    ):
        return between(name, _bound(name, ends[1], 0), _bound(name, ends[2], 1))
    if name == "sex":
        if value.lower() not in _SEXES or comparison != "=":
            raise QueryError("this is not a sex that is recorded; write sex:female or sex:male")
        return Filter(name, "=", _SEXES[value.lower()])
    if name == "age":
        if comparison == "=" and (ends := re.fullmatch(r"(\d+)-(\d+)", value)):
            return between(name, float(ends[1]), float(ends[2]))
        return Filter(name, comparison, number_of(value))
    if name in DATE_COLUMNS or (not literal and sign != ":" and _is_day(value)):
        return dated(comparison, *period(value), name)
    if not literal and sign != ":" and NUMBER.fullmatch(without_thousands(value)):
        return Filter(name, comparison, float(without_thousands(value)))
    if not literal and comparison != "=" and re.fullmatch(r"\d\d?[-/.]\d\d?[-/.]\d{4}", value):
        raise QueryError(f"{value} would be compared as text; write the year first, as in 2020-03-15")
    return Filter(name, comparison, value)


def number_of(text: str) -> float:
    if not NUMBER.fullmatch(text):
        raise QueryError(f"{text} is not a number; write one, as in age>50, age:40..65 or hba1c > 9")
    return float(text)


def _is_day(text: str) -> bool:
    return not text.isdigit() and _DATE.fullmatch(text) is not None


def _bound(name: str, text: str, end: int) -> float | datetime.date | None:
    if not text:
        return None
    return period(text)[end] if name in DATE_COLUMNS or _is_day(text) else number_of(text)
