"""Finds the stretches of a question that hold numbers: dates, ages, counts, time windows and plain amounts."""

import calendar
import datetime
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import cast

from medsift.corpora.dates import DateOrder, order_shown_by, parse_date
from medsift.errors import QueryError
from medsift.query.filters import between, dated, period
from medsift.query.pieces import Amount, Piece
from medsift.query.shapes import DAYS, all_of, any_of
from medsift.query.tables import rows
from medsift.query.tree import Comparison, Filter, Node

OLDEST = 120
_MONTHS = [name.lower() for name in calendar.month_abbr]
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_EITHER_WAY = rf"\d\d?[-/.]\d\d?[-/.]{_YEAR}|\d\d?/\d\d?/\d\d(?![\d/])"
_DATE = (
    rf"{_EITHER_WAY}|\d\d?/{_YEAR}|{_YEAR}/\d\d?(?:/\d\d?)?(?!\d)"
    rf"|(?:{_DAY} {_MONTH} |{_MONTH} (?:{_DAY},? |of )?)?{_YEAR}(?:-\d\d(?:-\d\d)?(?!\d))?"
)
_DATE_SIGNS: dict[str, Comparison] = {
    "since": ">=",
    "from": ">=",
    "after": ">",
    "before": "<",
    "prior to": "<",
    "until": "<=",
}


@cache
def _meanings(role: str) -> dict[str, str]:
    return {word: row[1] for row in rows("amounts.tsv") if row[0] == role for word in row[2].split("|")}


def choice(words: Iterable[str]) -> str:
    """A regex for any of the words, the longest first."""
    return "|".join(re.escape(word) + r"\b" * word[-1].isalpha() for word in sorted(words, key=len, reverse=True))


@cache
def _hint() -> re.Pattern[str]:
    return re.compile(rf"\d|\b(?:last|past|this|{'|'.join(_meanings('number'))})\b")


@cache
def _pattern() -> re.Pattern[str]:
    number = rf"(?:\d{{1,3}}(?:,\d{{3}})+|\d{{0,9}}\.\d+|\d{{1,9}}|{choice(_meanings('number'))})"
    date = _DATE.replace(" ", "[ ]")
    span, sign, open_end = choice(_meanings("span")), choice(_meanings("sign")), choice(_meanings("open"))
    open_end = rf"(?:{open_end})(?!\ \d)"  # not the "or over" of "under 18 or over 65"
    return re.compile(
        rf"""(?:(?<![\w.])|(?=[<>=\u2264\u2265]))(?:
          (?:(?P<when>in|on|during|between|{choice(_DATE_SIGNS)})\ (?:the\ years?\ )?
            | (?=\d\d?/\d\d?/{_YEAR}|{_YEAR}/\d\d?/\d))(?P<first>{date})
            (?:\ ?(?P<joint>-|\u2013|to|and|through|until|or)\ ?(?:(?:in|on|during)\ )?(?P<last>{date}))?
            (?:\ or\ (?P<onward>later|earlier))?
        | (?:(?:in|within|over|during)\ )?the\ (?:last|past|previous)\ (?:(?P<back>{number})\ )?(?P<back_span>{span})
        | (?P<which>last|this)\ year
        | in\ their\ (?P<decade>[1-9]0)'?s
        | (?:(?P<lead>in|on|for|lasting|aged?|ages)\ (?:of\ |the\ (?:first\ )?)?)?
            (?:(?P<sign>{sign})\ ?|(?P<between>between|from)\ )?(?P<age>(?:the\ )?ages?\ (?:of\ )?)?(?:the\ first\ )?
            (?P<low>{number})(?:%?\ ?(?:-|\u2013|to|through|(?(between)and|-))\ ?(?P<high>{number}))?
            (?P<second>/\d+)?(?:\ ?(?P<open>{open_end}))?
            (?:[ -]?(?:(?P<span>{span})
              | (?:(?:separate|different|distinct)\ )?(?P<count>{choice(_meanings("count"))})
              | (?P<unit>[a-z\u00b5\u03bc]+/[a-z](?:[\w./]*\w)?|{choice(_meanings("unit"))})))?
            (?P<old>[ -]?(?:olds?|of\ age|yo|/o)\b|(?(sign)s\b|(?!)))?(?:\ ?(?P<open_after>{open_end}))?
            (?(span)(?:\ (?P<order>after|of|following|from|post|before|prior\ to|later)\b)?)
        )(?!\w)""",
        re.VERBOSE | re.IGNORECASE,
    )


def find_amounts(text: str) -> Iterator[Piece]:
    if not _hint().search(text.lower()):
        return
    order = order_shown_by(re.findall(_EITHER_WAY, text))
    for found in _pattern().finditer(text):
        said = {name: value.lower() for name, value in found.groupdict().items() if value}
        said |= {end: _year_first(said[end], order) for end in ("first", "last") if end in said}
        try:
            role, argument, node, amount = _amount(said) if "low" in said else ("filter", "", _time(said), None)
        except (QueryError, OverflowError, ValueError):
            role, argument, node, amount = "aside", "it is not a possible date or range", None, None
        if role:
            yield Piece(role, found[0], *found.span(), argument, node, amount)


def _year_first(date: str, order: DateOrder | None) -> str:
    """`order` is what the question's own dates show: a 12/31/2021 settles 1/2/2019."""
    if re.fullmatch(rf"\d\d?/{_YEAR}", date):
        return "-".join(reversed(date.split("/")))
    if not re.fullmatch(_EITHER_WAY, date):
        return date
    first, second, _ = map(int, re.findall(r"\d+", date))
    if order is None and first != second and 1 <= min(first, second) <= max(first, second) <= 12:
        raise QueryError("a date could be day/month or month/day; write it as 2019-03-04 or as 4 March 2019")
    try:
        return parse_date(date, lambda: order).isoformat()
    except ValueError:
        return date  # set aside later, like any impossible date


def _number(text: str) -> float:
    return float(_meanings("number").get(text, text).replace(",", ""))


def _time(said: dict[str, str]) -> Node:
    today = datetime.date.today()
    if "decade" in said:
        return between("age", float(said["decade"]), float(said["decade"]) + 9)
    if "which" in said:
        return dated("=", *period(str(today.year - (said["which"] == "last"))))
    if "back_span" in said:
        days = _number(said.get("back", "1")) * DAYS[_meanings("span")[said["back_span"]]]
        return Filter("date", ">=", today - datetime.timedelta(days))
    first, last = _period(said["first"])
    when = said.get("when", "on")
    if said.get("joint") in ("or", "and") and when in ("in", "on", "during"):
        periods = dated("=", first, last), dated("=", *_period(said["last"]))
        return any_of(periods) if said["joint"] == "or" else all_of(periods)
    if "last" in said:
        return between("date", first, _period(said["last"])[1])
    onward: dict[str, Comparison] = {"later": ">=", "earlier": "<="}
    return dated(onward.get(said.get("onward", "")) or _DATE_SIGNS.get(when, "="), first, last)


def _period(text: str) -> tuple[datetime.date, datetime.date]:
    month = re.search(_MONTH, text)
    if month is None:
        return period(text)
    *day, year = re.findall(r"\d+", text)
    return period("-".join([year, str(_MONTHS.index(month[0][:3])), *day]))


def _amount(said: dict[str, str]) -> tuple[str, str, Node | None, Amount | None]:
    """The role, argument, node and amount of a piece. No role for a number that is just a word, as in `stage 3`."""
    low, end = _number(said["low"]), said.get("open") or said.get("open_after", "")
    sign = cast("Comparison", _meanings("sign").get(said.get("sign", "")) or _meanings("open").get(end, "="))
    bounds: tuple[tuple[Comparison, float], ...] = ((sign, low),)
    if "high" in said:
        low, high = sorted((low, _number(said["high"])))
        bounds = ((">=", low), ("<=", high))
    span, lead = _meanings("span").get(said.get("span", ""), ""), said.get("lead", "")
    wording = said.get("sign", "") + end
    if lead.startswith("age") or "age" in said or "old" in said or re.search(r"older|younger|\bage\b", wording):
        return "filter", "", aged(Amount(bounds, span)), None
    if "order" in said or (span and said.get("sign") == "within"):
        return "window", said.get("order", "later"), None, Amount(tuple((sign, n * DAYS[span]) for sign, n in bounds))
    if "count" in said:
        if bounds == (("=", low),) and "sign" in said:  # "exactly 2 notes", where "2 notes" is at least that many
            bounds = ((">=", low), ("<=", low))
        return (
            "count",
            "after" if lead or said["count"].startswith("time") else "",
            None,
            Amount(bounds, _meanings("count")[said["count"]]),
        )
    if span and lead:
        return "aside", "durations are not read from notes", None, None
    compared = bool(wording or "between" in said)
    return (
        "amount" if compared else "number",
        said.get("second", ""),
        None,
        Amount(bounds, span or said.get("unit", "")),
    )


def aged(amount: Amount) -> Node:
    years = {"day": 1 / 365, "week": 7 / 365, "month": 1 / 12}.get(amount.unit, 1)
    return all_of(Filter("age", sign, round(float(bound) * years, 3)) for sign, bound in amount.bounds)
