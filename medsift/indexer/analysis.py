"""Documents to their annotated, forward form."""

import datetime
import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from medsift.annotator.annotations import CLAUSE_START, HISTORICAL, MENTION, NO_CONCEPT, SENTENCE_START, Annotations
from medsift.annotator.annotator import Annotator
from medsift.arrays import Array
from medsift.corpora.document import Document, Sex
from medsift.indexer.fields import CODE_SEPARATOR, CODES, HEADING, MAJOR_TOPIC, field_texts
from medsift.indexer.forward import FACTS, FIELDS, LABELS, Forward
from medsift.ontology.vocabulary import Vocabulary
from medsift.text.forms import fold
from medsift.text.tokens import tokenize

SEXES: tuple[Sex | None, ...] = (None, "female", "male")

_AMOUNT = r"(\d+(?:[.,]\d+)?)[ -]*(y(?:ears?|rs?)?|m(?:o(?:nth)?|th)?s?|w(?:eeks?|ks?)?|d(?:ays?)?)"
_AGE_IN_UNITS = re.compile(rf"(?:{_AMOUNT}[ ,]*){{1,3}}(?:-?old|[./]?o\.?)?")
_AGE_IN_YEARS = re.compile(r"(>=?|≥)? *(\d+(?:[.,]\d+)?) *(?:\+|(?:or|and) (?:older|over))?(?: *y(?:ears?|rs?)?)?")
_PER_YEAR = {"y": 1, "m": 12, "w": 365.25 / 7, "d": 365.25}


def annotate_documents(documents: Sequence[Document], annotator: Annotator) -> Annotations:
    """Documents of one kind. Field f of document d is text `d * FIELDS + f` of the result."""
    tokens = tokenize([text for document in documents for text in field_texts(document)])
    found = annotator.annotate(tokens, documents[0].kind)
    if any(document.codes for document in documents):
        return _with_codes(found, documents, annotator.vocabulary)
    return found


def analyse(documents: Sequence[Document], serials: Sequence[int], annotator: Annotator) -> Forward:
    found = annotate_documents(documents, annotator)
    facts = np.zeros(len(documents), FACTS)
    facts["serial"] = serials
    facts["date"] = [_day(document.date) for document in documents]
    facts["birth_date"] = [_day(document.birth_date) for document in documents]
    facts["sex"] = [SEXES.index(document.sex) for document in documents]
    facts["stated_sex"] = found.sex.reshape(-1, FIELDS).max(axis=1)
    ages = np.array([_age_column(document) for document in documents])
    facts["stated_age"] = np.where(np.isnan(ages), np.fmax.reduce(found.age.reshape(-1, FIELDS), axis=1), ages)
    return Forward(
        facts,
        {name: [getattr(document, name) for document in documents] for name in LABELS},
        found.tokens.text_tokens,
        list(map(fold, found.tokens.surfaces)),
        found.tokens.surface,
        found.context,
        found.section,
        found.mentions[found.mentions["concept"] != NO_CONCEPT],
        found.values,
    )


def _day(date: datetime.date | None) -> int:
    return date.toordinal() if date else 0


def _age_column(document: Document) -> float:
    for column, value in document.metadata.items():
        if column.lower() == "age":
            return years if (years := _years(str(value).strip().lower()[:40])) < 130 else math.nan
    return math.nan


def _years(age: str) -> float:
    """`90+` and `>89`, which hide an exact age, are 90. `45m` may be a man, but DICOM's `045m` is in months."""
    if whole := _AGE_IN_YEARS.fullmatch(age):
        return float(whole[2].replace(",", ".")) + (whole[1] == ">")
    if not _AGE_IN_UNITS.fullmatch(age) or re.fullmatch(r"\d\d? *m", age):
        return math.nan
    return sum(float(number.replace(",", ".")) / _PER_YEAR[unit[0]] for number, unit in re.findall(_AMOUNT, age))


@lru_cache(maxsize=1 << 16)
def _read_code(vocabulary: Vocabulary, code: str) -> tuple[int, int | None, int, int]:
    """The length of its text, its concept, and its mention's context and side."""
    heading = HEADING.fullmatch(code)
    if not heading:
        return len(code), vocabulary.from_code(code), HISTORICAL * vocabulary.is_history_code(code), 0
    concept = vocabulary.number(heading["id"]) if heading["id"] != "MESH:" else None
    if concept is None:
        concept = vocabulary.heading(heading["text"].partition("/")[0])
    return len(heading["text"]), concept, 0, MAJOR_TOPIC * bool(heading["major"])


def _with_codes(found: Annotations, documents: Sequence[Document], vocabulary: Vocabulary) -> Annotations:
    """Each diagnosis code or heading is a sentence of its own that affirms its concept, whatever it may spell."""
    tokens, context = found.tokens, found.context.copy()
    in_codes = np.repeat(np.arange(len(tokens.texts)) % FIELDS == CODES, np.diff(tokens.text_tokens))
    context[in_codes] = 0
    coded = []
    for place, document in enumerate(documents):
        base, limit = tokens.text_tokens[place * FIELDS + CODES : place * FIELDS + CODES + 2].tolist()
        starts, offset = tokens.start[base:limit].tolist(), 0
        for code in document.codes:
            size, concept, its_context, side = _read_code(vocabulary, code)
            first, stop = base + bisect_left(starts, offset), base + bisect_left(starts, offset + size)
            offset += size + len(CODE_SEPARATOR)
            if first < stop:
                context[first] = SENTENCE_START | CLAUSE_START
                if concept is not None:
                    coded.append((first, stop, concept, its_context, side))
    added = np.zeros(len(coded), MENTION)
    added["first"], added["stop"], added["concept"], added["context"], added["side"] = np.array(coded).reshape(-1, 5).T
    added["site"] = NO_CONCEPT

    def outside_codes(spans: Array) -> Array:
        return spans[~in_codes[spans["first"]]]  # type: ignore[no-any-return]

    mentions = np.concatenate([outside_codes(found.mentions), added])
    mentions = mentions[np.argsort(mentions["first"], kind="stable")]
    return replace(found, context=context, mentions=mentions, values=outside_codes(found.values))
