"""The files of an RF2 release, and the rows of them that are current."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from medsift.corpora.source import Source
from medsift.errors import InputError
from medsift.ontology.loading.formats.delimited import split_lines

HEADER = re.compile(r"(?:#.*\n|\s*\n)*+id\teffectiveTime\tactive\tmoduleId\t([\w\t]*\w)")
_MEMBER = "refsetId\treferencedComponentId"
_KINDS = {
    "definitionStatusId": "concepts",
    "conceptId\tlanguageCode\ttypeId\tterm\tcaseSignificanceId": "descriptions",
    "sourceId\tdestinationId\trelationshipGroup\ttypeId\tcharacteristicTypeId\tmodifierId": "relationships",
    f"{_MEMBER}\tacceptabilityId": "languages",
    f"{_MEMBER}\ttargetComponentId": "associations",
    _MEMBER: "members",
}
_NAME = re.compile(
    r"(?P<stem>.*?(?P<title>[A-Za-z0-9]*?)(?P<type>Snapshot|Full|Delta)[^_]*_(?P<namespace>[^_]+))_(?P<date>\d{8})"
)
_IDS = {"concepts": (0,), "descriptions": (4,), "relationships": (4, 5), "stated": (4, 5)}
_IDS |= {"languages": (), "associations": (5, 6), "members": (4, 5)}
_LONGEST_ID = 18


@dataclass(frozen=True, slots=True)
class File:
    source: Source
    kind: str
    width: int
    stem: str
    title: str
    type: str
    namespace: str
    date: str

    @classmethod
    def of(cls, source: Source) -> "File":
        """A file that was renamed is read as a full release, which is right for a snapshot too."""
        columns = HEADER.findall(source.head())[0]
        kind = _KINDS.get(columns, "")
        if kind == "relationships" and "Stated" in source.path.name:
            kind = "stated"
        named = _NAME.match(source.path.name)
        facts = named.groups() if named else (str(source.path), "", "Full", "INT", "")
        return cls(source, kind, columns.count("\t") + 5, *facts)


def chosen(files: Sequence[File]) -> list[File]:
    """A download has each file as a snapshot and in full; a folder may also hold several releases."""
    snapshots = [file for file in files if file.type == "Snapshot"]
    if not snapshots and all(file.type == "Delta" for file in files):
        raise InputError(
            files[0].source.path, None, "a delta holds only changes; give the snapshot or the full release"
        )
    latest = {file.stem: file for file in sorted(snapshots or files, key=lambda file: file.date)}
    return [file for file in latest.values() if file.kind]


def current_rows(files: Sequence[File], kind: str) -> Iterator[list[str]]:
    """Each component's latest row, whether active or not."""
    wanted = [file for file in files if file.kind == kind]
    if len(wanted) == 1 and wanted[0].type == "Snapshot":
        return _rows(wanted[0])
    return _latest_rows(wanted)


def _latest_rows(files: Sequence[File]) -> Iterator[list[str]]:
    latest: dict[str, str] = {}  # as lines, which take a third of the memory of their cells
    for cells in (cells for file in files for cells in _rows(file)):
        held = latest.get(cells[0])
        # An unpublished row has no date, and is the latest.
        if held is None or (cells[1] or "9") >= (held[: held.index("\t")] or "9"):
            latest[cells[0]] = "\t".join(cells[1:])
    while latest:
        component, line = latest.popitem()
        yield [component, *line.split("\t")]


def _rows(file: File) -> Iterator[list[str]]:
    places, last = _IDS[file.kind], file.width - 1
    for number, cells in split_lines(file.source, "\t", file.width, header=True):
        valid = cells[2] in ("1", "0") and cells[last] != ""
        for place in places:
            valid = valid and cells[place].isdecimal() and len(cells[place]) <= _LONGEST_ID
        if not valid:
            raise InputError(file.source.path, number, "the row is not valid RF2; get the release again")
        yield cells
