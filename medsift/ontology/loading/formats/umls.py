"""The UMLS Metathesaurus in Rich Release Format, which brings RxNorm and MedDRA; also RxNorm's own RRF files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from medsift.corpora.source import Source
from medsift.errors import InputError
from medsift.ontology.loading.formats.delimited import split_lines
from medsift.ontology.loading.terminology import Term, Terminology, curie, semantic_types, unique

_SHAPES = {
    "names": re.compile(r"C?\d+\|[A-Z]{3}\|(?:[^|\n]*\|){12}"),
    "types": re.compile(r"C?\d+\|T\d{3}\|"),
    "relations": re.compile(r"C?\d*\|A?\d*\|S?[ACD]UI\|[A-Z]{2,3}\|"),
}
_CITED = {"MSH", "SNOMEDCT_US", "RXNORM", "MDR", "LNC", "NCI", "HPO", "OMIM", "ATC", "CPT"}
_ABBREVIATED = {"AB", "ACR", "AA", "FN", "OAF", "OAP", "OF", "MTH_FN", "PM", "DEV", "DSV", "QAB", "QEV"}
# What the second concept is to the first. The other hierarchies file things, and do not say that they are kinds.
_KIND_OF = {"isa", "tradename_of", "form_of"}
_ICD = ("ICD9CM", "ICD10CM")
_RELEASE = re.compile(r"20\d\dA[A-D]")


def recognises(source: Source, head: str) -> bool:
    return bool(_kind(head))


def _kind(head: str) -> str:
    return next((kind for kind, shape in _SHAPES.items() if shape.match(head)), "")


def read(sources: Sequence[Source]) -> Iterator[Terminology]:
    files = defaultdict(list)
    for source in sources:
        files[_kind(source.head())].append(source)
    if not files["names"]:
        raise InputError(sources[0].path, None, "MRCONSO.RRF is not beside it; give the folder that holds both")
    terms = _named(files["names"])
    types = semantic_types("UMLS")
    categories = defaultdict(set)
    for cells in _rows(files["types"], 2):
        categories[cells[0]].add(cells[1])
    for code, found in categories.items():
        if term := terms.get(code):
            term.type = next((kind for category, kind in types.items() if category in found), "other")
            term.matched = term.type != "other"
    _link(terms, files["relations"])
    dated = _RELEASE.search(str(files["names"][0].path))
    name = "UMLS" if any(code.startswith("C") for code in terms) else "RxNorm"
    if terms:
        yield Terminology.of(name, dated[0] if dated else None, "umls", terms.values())


def _rows(sources: Sequence[Source], least: int) -> Iterator[list[str]]:
    return (cells for source in sources for _, cells in split_lines(source, "|", least, header=False))


def _named(sources: Sequence[Source]) -> dict[str, Term]:
    """English atoms that are neither obsolete nor suppressed."""
    terms: dict[str, Term] = {}
    for cells in _rows(sources, 15):
        code, language, status, _, form, _, preferred, _, _, _, _, source, kind, own_code, text, *rest = cells
        if language != "ENG" or rest[1:2] in (["O"], ["E"], ["Y"]) or not text:
            continue
        term = terms.get(code) or terms.setdefault(code, Term(curie("UMLS" if code[:1] == "C" else "RXNORM", code)))
        if not term.name or (status, form, preferred) == ("P", "PF", "Y"):
            term.name = text
        if kind not in _ABBREVIATED and text not in term.synonyms:
            term.synonyms += (text,)
        cited = curie(source, own_code.removeprefix("HP:"))
        if source == "MSH" and kind not in ("MH", "NM"):
            term.filed_under = unique((*term.filed_under, cited))  # an entry term may be narrower than its heading
        elif source in _CITED and cited not in term.xrefs:
            term.xrefs += (cited,)
        elif source in _ICD and kind in ("PT", "HT"):
            term.codes = unique((*term.codes, cited))
    return terms


def _link(terms: dict[str, Term], sources: Sequence[Source]) -> None:
    for cells in _rows(sources, 11):
        parent, relation, child, detail = terms.get(cells[0]), cells[3], terms.get(cells[4]), cells[7]
        if not parent or not child or parent is child or cells[14:15] in (["O"], ["E"], ["Y"]):
            continue
        if detail in _KIND_OF or (relation == "CHD" and cells[10] == "MDR"):
            child.is_a = unique((*child.is_a, parent.id))
        elif relation == "CHD":
            child.filed_under = unique((*child.filed_under, parent.id))
