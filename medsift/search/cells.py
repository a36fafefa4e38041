"""A metadata column's text, as the numbers and dates that a filter compares."""

import contextlib
import datetime
import re
from collections.abc import Collection

from medsift.corpora.dates import order_shown_by, parse_date
from medsift.query.filters import without_thousands

_CURRENCY = "$\u00a3\u20ac "
_DECIMAL_COMMA = re.compile(r"-?\d+,\d\d?")
_YEARS = range(1850, 2200)


def numbers_in(items: Collection[str]) -> dict[str, float]:
    numbers = {}
    for item in items:
        bare = without_thousands(item.strip(_CURRENCY))
        with contextlib.suppress(ValueError):
            numbers[item] = float(bare.replace(",", ".") if _DECIMAL_COMMA.fullmatch(bare) else bare)
    return numbers


def dates_in(items: Collection[str]) -> dict[str, datetime.date]:
    """One such as 01/02/2020 is left out, unless the column's other dates show which is the month."""
    order, dates = order_shown_by(items), {}
    for item in items:
        with contextlib.suppress(ValueError):
            if (date := parse_date(item, lambda: order)).year in _YEARS:
                dates[item] = date
    return dates


def is_year(number: float) -> bool:
    return float(number).is_integer() and int(number) in _YEARS
