"""ICD-10-CM: the tabular list in XML, or the text files of codes and of their order."""

import re
from collections.abc import Iterator, Sequence

from medsift.corpora.source import Source
from medsift.corpora.xml_stream import Element, elements, root_name
from medsift.errors import InputError
from medsift.ontology.loading.formats.icd_codes import icd_term, is_list, listed_terms, with_dot
from medsift.ontology.loading.terminology import UNDATED, Term, Terminology

_CODE = r"(?P<code>[A-Z][0-9A-Z]{2,6})"
_LINE = re.compile(rf"(?:\d{{5}} )?(?=[A-Z]\d|QA){_CODE} +(?:[01] .{{60}} )?(?P<description>\S.*)")
_YEAR = re.compile(r"20\d\d")


def recognises(source: Source, head: str) -> bool:
    return root_name(head) == "ICD10CM.tabular" or is_list(head, _LINE)


def read(sources: Sequence[Source]) -> Iterator[Terminology]:
    """A download has several views of the codes. The tabular list says the most, and then the longest."""
    source = max(sources, key=lambda source: (bool(root_name(source.head())), source.size()))
    if root_name(source.head()):
        terms, year = _tabular(source), _YEAR.search(source.head().partition("<version>")[2][:10])
    else:
        terms, year = listed_terms(source, _LINE, "ICD10CM", lambda code: with_dot(code, 3)), None
    year = year or _YEAR.search(source.path.name)
    yield Terminology.of("ICD-10-CM", year[0] if year else UNDATED, "icd", terms)


def _tabular(source: Source) -> Iterator[Term]:
    """A seventh character is not a concept: such a code takes the concept of the code that it extends."""
    for found in elements(source, "section"):
        if isinstance(found, InputError):
            raise found
        block = found.element.get("id", "")
        if "-" in block:
            yield icd_term("ICD10CM", block, _text(found.element, "desc").removesuffix(f" ({block})") or block)
        for diagnosis in found.element.iter("diag"):
            code, description = _text(diagnosis, "name"), _text(diagnosis, "desc")
            if not code or not description:
                raise InputError(source.path, diagnosis.sourceline, "a diag has no name or desc; get the file again")
            parent = _text(diagnosis.getparent(), "name") or (block if "-" in block else "")
            included = tuple(note.text or "" for note in diagnosis.iterfind("inclusionTerm/note"))
            yield icd_term("ICD10CM", code, description, parent, included)


def _text(element: Element, tag: str) -> str:
    return " ".join(element.findtext(tag, "").split())
