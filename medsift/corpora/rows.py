"""The step that every format shares: a row of named values becomes a Document."""

import contextlib
import datetime
import functools
import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from medsift.corpora import columns
from medsift.corpora.dates import DateOrder, from_milliseconds, order_shown_by, parse_date
from medsift.corpora.document import Document, Kind, Sex
from medsift.corpora.source import SURROGATE, has_surrogates
from medsift.errors import InputError

MAX_NESTING = 32
MAX_ID = 1000
TOO_DEEP = f"values are nested more than {MAX_NESTING} deep; flatten them"

_NO_VALUE = frozenset({"", "null", "none", "na", "n/a", "#n/a", "nan", "nat", "\\n", "-"})
_SEXES: dict[str, Sex | None] = {
    **dict.fromkeys(("f", "female", "w", "woman", "girl", "8532"), "female"),  # the numbers are OMOP's concepts
    **dict.fromkeys(("m", "male", "man", "boy", "8507"), "male"),
    **dict.fromkeys(("u", "un", "unk", "unknown", "unspecified", "undifferentiated", "indeterminate", "declined")),
    **dict.fromkeys(("o", "other", "x", "nonbinary", "intersex", "all", "both", "notrecorded", "notspecified")),
    **dict.fromkeys(("0", "8521", "8551", "8570")),  # OMOP's: no match, other, unknown, ambiguous
}
_TELLING = ("patient_id", "visit_id", "date", "type", "title", "abstract", "text")
_ROUNDED = re.compile(r"\d[.,]\d+[eE]\+\d\d")
_CONTROL = re.compile("[\x00-\x1f\x7f\x85\u2028\u2029\ud800-\udfff]")


class Row(NamedTuple):
    values: dict[str, Any]
    line: int | None
    place: str = ""  # its file, where several are read as one table


# A reader yields an error for a record that it can read past, and raises one where the rest of the file is lost.
Rows = Iterator[Row | InputError]
OnSkipped = Callable[[Path, str], object]  # a file that is passed over, whole or in part, and why
OnLayout = Callable[[str, Mapping[str, str]], object]  # a table, and the column that it has for each field


@dataclass(frozen=True, slots=True)
class Options:
    """What the user has said about the files."""

    kind: Kind | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    patient_folders: bool = False  # each folder below the one that the user named holds one patient's files
    on_skipped: OnSkipped = lambda *_: None
    on_layout: OnLayout = lambda *_: None


class DocumentMaker:
    """Converts the rows of one file. `reread` gives them again, should a whole column have to be consulted."""

    def __init__(self, options: Options, reread: Callable[[], Rows]) -> None:
        self._options, self._reread = options, reread
        self._orders: dict[str, DateOrder | None] = {}
        self._chosen = tuple(options.columns.items())
        self._unnamed: Counter[str] = Counter()
        self._layout = functools.lru_cache(maxsize=256)(self._settled_layout)
        self._is_empty = functools.cache(lambda column: is_empty(column, reread()))

    def document(self, values: dict[str, Any]) -> Document:
        """Raises ValueError with the cause, which never repeats a value."""
        values = self._with_chosen(values)
        if isinstance(values.get("patient"), dict):  # which holds the patient's id, and is not one
            values = _flat({"patient": values["patient"]}) | values
            del values["patient"]
        found, others = self._layout(tuple(values))
        fields = {name: self._convert(name, values[column], column) for name, column in found.items()}
        if "id" not in fields:
            fields["id"] = self._made_id(fields)
        if not fields["id"]:
            raise ValueError("the id is empty; give every record one")
        about_a_patient = fields.get("patient_id") or fields.get("visit_id")
        article = not about_a_patient and ("title" in fields or "abstract" in fields)
        fields.setdefault("text", "")
        kind = self._options.kind or ("article" if article else "note")
        return Document(kind=kind, metadata=_flat({name: values[name] for name in others}) if others else {}, **fields)

    def _settled_layout(self, names: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
        if not _has_rivals(names, self._chosen):
            return _layout(names, self._chosen)
        return _layout(names, tuple(columns.past_empty(names, self._options.columns, self._is_empty).items()))

    def _made_id(self, fields: dict[str, Any]) -> str:
        """Made from what the note says, so that no renaming, sorting or splitting of the file changes it."""
        made = content_id(*(fields.get(name) for name in _TELLING))
        self._unnamed[made] += 1
        return made if self._unnamed[made] == 1 else f"{made}-{self._unnamed[made]}"

    def _with_chosen(self, values: dict[str, Any]) -> dict[str, Any]:
        """Lifts a nested value that the user has chosen as a column, such as `patient.id`."""
        absent = [name for _, name in self._chosen if name not in values]
        if not absent or not any(isinstance(value, dict) for value in values.values()):
            return values
        flat = _flat(values)
        return values | {name: flat[key] for name in absent if (key := _key(name).removeprefix("metadata.")) in flat}

    def _convert(self, name: str, value: Any, column: str) -> Any:
        try:
            if name in ("date", "birth_date"):
                counted = from_milliseconds(value) if type(value) in (int, float) and abs(value) < 2**53 else None
                return counted or self._date(_label(value), column, birth=name == "birth_date")
            return _CONVERTERS[name](value)
        except ValueError as error:
            raise ValueError(f"the value of '{column}' {error}") from None

    def _date(self, spelling: str, column: str, birth: bool) -> datetime.date | None:
        return parse_date(spelling, lambda: self._order(column), birth) if spelling else None

    def _order(self, column: str) -> DateOrder | None:
        if column not in self._orders:
            self._orders[column] = self._options.date_order or order_shown_by(self._column(column))
        return self._orders[column]

    def _column(self, column: str) -> Iterator[str]:
        try:
            for row in self._reread():
                if isinstance(row, Row):
                    yield str(row.values.get(column))
        except InputError:
            return  # the first reading reports it, on getting there


def is_empty(column: str, rows: Rows) -> bool:
    """Whether there are rows, and none has a value in the column."""
    any_row = False
    with contextlib.suppress(InputError):  # the first reading reports it, on getting there
        for row in rows:
            if isinstance(row, Row):
                any_row = True
                if str(row.values.get(column)).strip().lower() not in _NO_VALUE:
                    return False
    return any_row


def content_id(*parts: object) -> str:
    """An id for a note that has none. White space is left out of it, since saving a file again may change that."""
    said = "\0".join(" ".join(str(part or "").split()) for part in parts)
    return hashlib.sha256(unicodedata.normalize("NFC", said).encode(errors="replace")).hexdigest()[:20]


@functools.lru_cache(maxsize=256)
def _has_rivals(names: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> bool:
    """Remembered across files, since each may hold a single row."""
    return len(columns.past_empty(names, dict(chosen), lambda _: True)) > len(chosen)


@functools.lru_cache(maxsize=256)
def _layout(names: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> tuple[dict[str, str], list[str]]:
    """The column of each field, and the columns left over."""
    if cause := columns.lack(names, dict(chosen)):
        raise ValueError(cause)
    found = columns.match(names, dict(chosen))
    found.pop("line", None)  # where it numbered the lines of a note, they have been joined by now
    return found, [name for name in names if name not in found.values() or columns.bare(name) == "pmid"]


def _prose(value: Any) -> str:
    if isinstance(value, str):
        # One character for one, so that offsets hold. Half a pair is what is left of an emoji cut in two.
        return SURROGATE.sub("\ufffd", value) if has_surrogates(value) else value
    if value is None:
        return ""
    raise ValueError("must be a string")


def _identifier(value: Any) -> str:
    if type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53):
        return str(int(value))  # pandas turns a column of whole numbers with a gap in it into floats
    if value is not None and not isinstance(value, str):
        raise ValueError("must be a string or a whole number")
    text = (value or "").strip()
    if _CONTROL.search(text):
        raise ValueError("holds a control character or a lone surrogate; remove it")
    if "+" in text and _ROUNDED.fullmatch(text):  # different ids would become one
        raise ValueError("is a long number that a spreadsheet has rounded; export that column as text")
    if len(text) > MAX_ID:
        raise ValueError(f"is longer than {MAX_ID} characters; check that it is the right column")
    return text


def _label(value: Any) -> str:
    # Were NULL a patient id, all the notes that lack one would be one patient's.
    text = _identifier(value)
    return "" if text.lower() in _NO_VALUE else text


def _sex(value: Any) -> Sex | None:
    spelling = columns.bare(_label(value))
    if spelling and spelling not in _SEXES:
        raise ValueError("is not a known spelling of a sex; write female, male, other or unknown")
    return _SEXES.get(spelling)


def _codes(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        # Brackets and quotes are how a list arrives in a cell. A lone bar is FHIR's, in `system|code`.
        value = re.split(r"[\s,;]+" if "://" in value else r"[\s,;|]+", re.sub(r"[\[\]{}'\"]", " ", value))
    return tuple(code for item in (value if isinstance(value, list) else [value]) if (code := _label(item)))


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "id": _identifier,
    **dict.fromkeys(columns.CONTENT, _prose),
    **dict.fromkeys(("patient_id", "visit_id", "type"), _label),
    "sex": _sex,
    "codes": _codes,
}


def _key(name: str) -> str:
    return "_".join(_prose(name).lower().split())


def _flat(values: Mapping[str, Any], prefix: str = "", depth: int = 0) -> dict[str, Any]:
    """Nested objects get dotted names, but for BEIR's `metadata`, whose members stand as columns do."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        key = prefix + _key(name)
        if isinstance(value, dict) and depth < MAX_NESTING:
            flat = _flat(value, "" if key == "metadata" else f"{key}.", depth + 1) | flat
        elif value is not None and value != "":
            flat[key] = _storable(value, depth)
    return flat


def _storable(value: Any, depth: int) -> Any:
    if isinstance(value, list | dict) and depth >= MAX_NESTING:
        raise ValueError(TOO_DEEP)
    if isinstance(value, list):
        return [_storable(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {_prose(name): _storable(item, depth + 1) for name, item in value.items()}
    return _prose(value) if isinstance(value, str) else value
