"""Authors, languages and dates of publication, from each database's spelling to MEDLINE's."""

import calendar
import datetime
import functools
import re
from collections.abc import Iterable
from importlib.resources import files

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH_NUMBERS = {name: number for number, name in enumerate(_MONTHS, 1)} | {"spr": 3, "sum": 6, "fal": 9, "aut": 9}
_NUMERIC = re.compile(r"([12]\d{3})(?:[-/ ]+(\d\d?)(?:[-/ ]+(\d\d?))?(?!\d)|(\d\d)(\d\d)$)")
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_NAMED = re.compile(rf"(?:\b(\d\d?)[ -]+)?\b({'|'.join(_MONTH_NUMBERS)})[a-z]*\.?(?: +(\d\d?)\b)?")
_SUFFIX = re.compile(r"\b(?:Jr|Sr|II|III|IV|\d(?:st|nd|rd|th|d))\b\.?$")


@functools.lru_cache(maxsize=1 << 14)
def published(text: str) -> datetime.date | None:
    """The start of `2019 Nov-Dec`, `2024/05/03/`, `1 Dec 2024` or `19930400`. Of `03/04/2024` only the year is sure."""
    text = text.strip().lower()
    if numeric := _NUMERIC.match(text):
        year, month, day = int(numeric[1]), int(numeric[2] or numeric[4]), int(numeric[3] or numeric[5] or 1)
    elif found := _YEAR.search(text):
        named = _NAMED.search(text)
        year = int(found[0])
        month, day = (_MONTH_NUMBERS[named[2]], int(named[1] or named[3] or 1)) if named else (1, 1)
    else:
        return None
    if not 1 <= month <= 12:
        return datetime.date(year, 1, 1)
    return datetime.date(year, month, day if 1 <= day <= calendar.monthrange(year, month)[1] else 1)


def with_initials(surname: str, given: str) -> str:
    """`Smith JA`, from `John A.`, `J.-A.` or `JA`."""
    words = re.findall(r"[^\W\d_]+", _SUFFIX.sub("", given) or given)
    initials = "".join(word if word.isupper() and len(word) <= 3 else word[0].upper() for word in words)
    return f"{surname.strip()} {initials}".strip()


def author(name: str) -> str:
    """From `Smith, John A.` or `Smith J.A.`. A group's name stays as it is."""
    surname, comma, given = (name := " ".join(name.split())).partition(",")
    if comma:
        return with_initials(surname, given)
    return re.sub(r"\.[- ]?(?=[^\W\d_]\.)|\.$", "", name)


def languages(names: Iterable[str]) -> list[str]:
    """MEDLINE's codes are, with few exceptions, the first three letters of the English name."""
    spellings = (part.strip().lower() for name in names for part in re.split("[,;]", name))
    codes = table("languages.tsv")
    return [codes.get(re.split("[-_]", spelling)[0], spelling[:3]) for spelling in spellings if spelling]


@functools.cache
def table(name: str) -> dict[str, str]:
    """A data file's first column, by each word of its second."""
    lines = (files(__package__) / "data" / name).read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {key: value for value, keys in rows for key in keys.split()}
