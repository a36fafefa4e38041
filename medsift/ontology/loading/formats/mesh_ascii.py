"""NLM's ASCII MeSH (`d2025.bin`, `c2025.bin`): `KEY = value` lines after `*NEWRECORD`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from medsift.corpora.source import UNDECODABLE, Source, has_surrogates
from medsift.errors import InputError
from medsift.ontology.curation import normal
from medsift.ontology.loading.formats.mesh_records import IDENTIFIER, MeshRecord, terminologies
from medsift.ontology.loading.terminology import Terminology
from medsift.ontology.vocabulary import Vocabulary

_START = "*NEWRECORD"
Fields = defaultdict[str, list[str]]


def recognises(source: Source, head: str) -> bool:
    return head.lstrip().startswith(_START)


def read(sources: Sequence[Source]) -> Iterator[Terminology]:
    for source in sources:
        records = (_record(source, line, fields) for line, fields in _fields(source) if fields["RECTYPE"] != ["Q"])
        yield from terminologies(source, records)


def _fields(source: Source) -> Iterator[tuple[int, Fields]]:
    start, fields = 0, Fields(list)
    for number, line in enumerate(map(str.strip, source.lines()), 1):
        key, equals, value = line.partition(" =")
        if line == _START:
            if start:
                yield start, fields
            start, fields = number, Fields(list)
        elif has_surrogates(line):
            raise InputError(source.path, number, UNDECODABLE)
        elif equals:
            fields[key].append(value.strip())
        elif line:
            raise InputError(source.path, number, "the line is not 'KEY = value'; get the file again")
    yield start, fields


def _record(source: Source, line: int, fields: Fields) -> MeshRecord:
    code, name = "".join(fields["UI"]), "".join(fields["MH"] or fields["NM"])
    if not IDENTIFIER.fullmatch(code) or not name:
        raise InputError(source.path, line, "the record has no UI or no name; the file is cut short, so get it again")
    record = MeshRecord(code, name, tree_numbers=fields["MN"])
    # This format names headings where the others give their ids.
    record.actions, record.mapped_to = _ids(fields["PA"]), _ids(fields["HM"])
    entries = [entry.split("|") for entry in (*fields["PRINT ENTRY"], *fields["ENTRY"], *fields["SY"])]
    concepts = {_words(name): record.synonyms}
    for term, *marks in entries:
        if {"NRW", "BRD", "REL"}.intersection(marks):
            concepts[_words(term)] = [term]
            (record.narrower if "NRW" in marks else record.related).append(concepts[_words(term)])
        elif marks:
            concepts[_words(term)] = record.synonyms
            record.synonyms.append(term)
    # An entry with no marks is another's words in a different order or number.
    for term in (term for term, *marks in entries if not marks):
        concepts.get(_words(term), record.synonyms if code.startswith("C") else []).append(term)
    return record


def _words(term: str) -> frozenset[str]:
    return frozenset(normal(term).split())


def _ids(headings: list[str]) -> list[str]:
    vocabulary = Vocabulary.builtin()
    numbers = (vocabulary.heading(heading.lstrip("*").partition("/")[0]) for heading in headings)
    return [vocabulary.concept(number).id for number in numbers if number is not None]
