"""SNOMED CT in Release Format 2. Each edition or extension is a source, named by its namespace."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from medsift.corpora.source import Source
from medsift.ontology.loading.formats.rf2_files import HEADER, File, chosen, current_rows
from medsift.ontology.loading.terminology import UNDATED, Term, Terminology, semantic_types, unique

_IS_A = "116680003"
_FULL_NAME, _SYNONYM = "900000000000003001", "900000000000013009"
_US_ENGLISH, _PREFERRED = "900000000000509007", "900000000000548007"
_SAME_AS, _REPLACED_BY, _POSSIBLY_EQUIVALENT = "900000000000527005", "900000000000526001", "900000000000523009"
_TAGGED = re.compile(r"(.*\S) \(([^()]+)\)")
_UNLISTED = 3

Description = tuple[int, str]  # its rank in the language reference sets, and its text


def recognises(source: Source, head: str) -> bool:
    return HEADER.match(head) is not None


def read(sources: Sequence[Source]) -> Iterator[Terminology]:
    packages = defaultdict(list)
    for file in map(File.of, sources):
        packages[file.namespace].append(file)
    for namespace, files in sorted(packages.items()):
        files = chosen(files)
        # A derivative shares its edition's namespace, and names itself in its files: sct2_Concept_GPFPSnapshot_INT.
        titles = [file.title for file in files if file.kind == "concepts"] or [file.title for file in files]
        name = f"{namespace} {min(titles, default='')}".strip()
        if terms := _terms(files, is_extension=name != "INT"):
            release = max(file.date for file in files) or UNDATED
            yield Terminology.of(f"SNOMED CT {name}", release, "snomed", terms)


def _terms(files: Sequence[File], is_extension: bool) -> list[Term]:
    active = {cells[0]: cells[2] == "1" for cells in current_rows(files, "concepts")}
    withdrawn: defaultdict[str, list[str]] = defaultdict(list)
    full_names, synonyms = _descriptions(files, withdrawn)
    parents, replacements = _parents(files, withdrawn), _replacements(files)
    members = defaultdict(list)
    for cells in current_rows(files, "members"):
        if cells[2] == "1":
            members[cells[4]].append(_curie(cells[5]))
    terms = []
    # An extension's rows may be about concepts that the edition defines.
    for code in {*active, *synonyms, *parents, *members, *(withdrawn if is_extension else ())}:
        term = Term(_curie(code), is_a=unique(sorted(parents.get(code, ()))), members=unique(sorted(members[code])))
        term.synonyms = unique(text for _, text in _accepted(synonyms.get(code, [])))
        if not active.get(code, True):
            term = Term(term.id, retired=True, replaced_by=replacements.get(code, ""))
        elif code in active and (code in full_names or not is_extension):
            _name(term, full_names.get(code, ""))
        else:
            term.withdrawn = unique(sorted(withdrawn.get(code, ())))
        terms.append(term)
    return terms


def _name(term: Term, full_name: str) -> None:
    """By its preferred term. The full name's semantic tag gives the type."""
    name, tag = tagged.groups() if (tagged := _TAGGED.fullmatch(full_name)) else (full_name, "")
    names = unique((*term.synonyms, name))
    term.name, term.synonyms = (names[0], names[1:]) if names else (term.id, ())
    term.matched = bool(names) and (not tag or tag in semantic_types("SNOMED"))
    term.type = semantic_types("SNOMED").get(tag, "other" if tag else "")


def _descriptions(
    files: Sequence[File], withdrawn: defaultdict[str, list[str]]
) -> tuple[dict[str, str], dict[str, list[Description]]]:
    ranks: dict[str, int] = {}
    for cells in current_rows(files, "languages"):
        if cells[2] == "1":
            rank = 2 if cells[6] != _PREFERRED else cells[4] != _US_ENGLISH
            ranks[cells[5]] = min(rank, ranks.get(cells[5], _UNLISTED))
    full_names: dict[str, Description] = {}
    synonyms = defaultdict(list)
    for cells in current_rows(files, "descriptions"):
        description = (ranks.get(cells[0], _UNLISTED), cells[7].strip())
        if not cells[5].startswith("en"):
            continue
        if cells[2] == "0":
            withdrawn[cells[4]].append(description[1])
        elif cells[6] == _SYNONYM:
            synonyms[cells[4]].append(description)
        elif cells[6] == _FULL_NAME:
            full_names[cells[4]] = min(description, full_names.get(cells[4], description))
    return {code: text for code, (_, text) in full_names.items()}, synonyms


def _accepted(descriptions: list[Description]) -> list[Description]:
    """Those that some dialect accepts, the preferred first; all of them if the reference sets know none."""
    return sorted([each for each in descriptions if each[0] < _UNLISTED] or descriptions)


def _parents(files: Sequence[File], withdrawn: defaultdict[str, list[str]]) -> dict[str, list[str]]:
    """The inferred hierarchy, or the stated one of a release that has not been classified."""
    parents: defaultdict[str, list[str]] = defaultdict(list)
    for kind in ("relationships", "stated"):
        for cells in current_rows(files, kind):
            if cells[7] == _IS_A:
                (parents if cells[2] == "1" else withdrawn)[cells[4]].append(_curie(cells[5]))
        if parents:
            break
    return parents


def _replacements(files: Sequence[File]) -> dict[str, str]:
    """A concept that was retired as ambiguous has several possible meanings, and so is sent to none."""
    targets: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for cells in current_rows(files, "associations"):
        if cells[2] == "1":
            targets[cells[4], cells[5]].add(cells[6])
    return {
        code: _curie(*found)
        for wanted in (_POSSIBLY_EQUIVALENT, _REPLACED_BY, _SAME_AS)
        for (association, code), found in targets.items()
        if association == wanted and len(found) == 1
    }


def _curie(code: str) -> str:
    return f"SNOMEDCT:{code}"
