"""From the paths that a user names to terminologies: folders and archives are opened, formats told by content."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Protocol

from medsift.corpora.archives import Archives, is_archive
from medsift.corpora.source import Source
from medsift.errors import InputError
from medsift.ontology.loading.formats import (
    icd9,
    icd10,
    mesh_ascii,
    mesh_rdf,
    mesh_xml,
    obo,
    omop,
    owl,
    rf2,
    site,
    umls,
)
from medsift.ontology.loading.terminology import Terminology


class Format(Protocol):
    def recognises(self, source: Source, head: str) -> bool: ...

    def read(self, sources: Sequence[Source]) -> Iterator[Terminology]: ...


# The first to recognise a file reads it.
FORMATS: tuple[Format, ...] = (rf2, mesh_xml, mesh_ascii, mesh_rdf, umls, omop, obo, owl, icd10, icd9, site)

_UNKNOWN = (
    "no terminology was recognised in it; give SNOMED CT RF2, MeSH, UMLS RRF, OMOP, OBO, OWL, SKOS, ICD-9-CM, "
    "ICD-10-CM, or a table with a 'name' column"
)


def files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        if not path.is_file():
            raise InputError(path, None, "no such file or folder")
        return [path]
    return sorted(file for file in path.rglob("*") if file.is_file() and not _is_hidden(file.relative_to(path)))


def content_digest(path: Path) -> str:
    """Of the files' bytes, and of their names, which may give the release."""
    digest = hashlib.sha256()
    for file in files_under(path):
        try:
            with file.open("rb") as stream:
                digest.update(str(file.resolve()).encode(errors="replace"))
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        except OSError as error:
            raise InputError(file, None, f"it cannot be read: {error.strerror}") from None
    return digest.hexdigest()


def read_terminologies(path: Path) -> list[Terminology]:
    found: dict[Format, list[Source]] = {}
    with closing(Archives()) as archives:
        for file in files_under(path):
            for source in _unpacked(Source(file, file.name), archives):
                head = source.head()
                if form := next((form for form in FORMATS if form.recognises(source, head)), None):
                    found.setdefault(form, []).append(source)
        if len(found) > 1:
            found.pop(site, None)  # a release's own tables of statistics are not a site's terms
        terminologies = [terminology for form, sources in found.items() for terminology in form.read(sources)]
    if not terminologies:
        raise InputError(
            path, None, "it holds no concepts; give the whole release, or a table with rows" if found else _UNKNOWN
        )
    return terminologies


def _unpacked(source: Source, archives: Archives) -> Iterator[Source]:
    if not is_archive(source):
        yield source
        return
    for member in archives.members(source, named=True):
        if not _is_hidden(member.path.relative_to(source.path)):
            yield from _unpacked(member, archives)


def _is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "__", "~$")) for part in path.parts)
