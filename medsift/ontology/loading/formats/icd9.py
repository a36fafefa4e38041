"""ICD-9-CM: CMS's lists of diagnoses and of procedures, or a table of codes with their parents."""

import re
from collections.abc import Iterator, Sequence

from medsift.corpora.source import Source
from medsift.ontology.loading.formats.delimited import split_lines
from medsift.ontology.loading.formats.icd_codes import icd_term, is_list, listed_terms, with_dot
from medsift.ontology.loading.terminology import UNDATED, Term, Terminology

_DIAGNOSIS = re.compile(r"(?=.{5} \S)(?P<code>\d{3,5}|V\d{2,4}|E\d{3,4}) +(?P<description>\S.*)")
_PROCEDURE = re.compile(r"(?=.{4} \S)(?P<code>\d{3,4}) +(?P<description>\S.*)")
_HIERARCHY = "code\talt_code\tparent\tshort_desc\tlong_desc"
_VERSION = re.compile(r"CMS(\d\d)")


def recognises(source: Source, head: str) -> bool:
    return head.startswith(_HIERARCHY) or is_list(head, _DIAGNOSIS) or is_list(head, _PROCEDURE)


def read(sources: Sequence[Source]) -> Iterator[Terminology]:
    """Of several lists of the same codes, the longest has the hierarchy or the unabridged descriptions."""
    procedures = [source for source in sources if is_list(source.head(), _PROCEDURE)]
    version = _VERSION.search(" ".join(source.path.name for source in sources))
    release = f"v{version[1]}" if version else UNDATED
    if diagnoses := [source for source in sources if source not in procedures]:
        source = max(diagnoses, key=Source.size)
        is_table = source.head().startswith(_HIERARCHY)
        terms = _table(source) if is_table else listed_terms(source, _DIAGNOSIS, "ICD9CM", _dotted)
        yield Terminology.of("ICD-9-CM", release, "icd", terms)
    if procedures:
        terms = listed_terms(max(procedures, key=Source.size), _PROCEDURE, "ICD9PROC", lambda code: with_dot(code, 2))
        yield Terminology.of("ICD-9-CM procedures", release, "icd", terms)


def _table(source: Source) -> Iterator[Term]:
    for _, (code, _, parent, short, long, *_) in split_lines(source, "\t", 5, header=True):
        yield icd_term("ICD9CM", _dotted(code), long or short, _dotted(parent))


def _dotted(code: str) -> str:
    return with_dot(code, 4 if code.startswith("E") else 3)
