"""The files below the paths that a user names, through folders and archives, each with its reader."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from medsift.corpora.archives import Archives, is_archive
from medsift.corpora.formats import Reader, reader_for
from medsift.corpora.rows import Options
from medsift.corpora.source import Source
from medsift.errors import InputError

OnBad = Callable[[InputError], object]

_BEIR_CORPUS = ("corpus.jsonl", "corpus.jsonl.gz")
_COMPANION = re.compile(r"(readme|licen[cs]e|notice|source)(\.\w+)?|(qrels|topics|queries)\b.*", re.IGNORECASE)
_HIDDEN = (".", "~$", "__")


@dataclass(slots=True)
class Finder:
    options: Options
    archives: Archives
    on_bad: OnBad
    found: list[tuple[Source, Reader]] = field(default_factory=list)
    _damaged: int = 0

    def add(self, path: Path) -> None:
        before = len(self.found) + self._damaged
        if path.is_dir():
            for file in self._walk(path):
                self._take(Source(file, file.relative_to(path).as_posix()), named=False)
        else:
            self._take(Source(path, path.name), named=True)
        if len(self.found) + self._damaged == before:
            raise InputError(path, None, "it holds no file of a format that can be read")

    def _take(self, source: Source, named: bool) -> None:
        try:
            members = self.archives.members(source, named) if is_archive(source) else None
            reader = reader_for(source, self.options) if members is None else None
        except InputError as error:
            if named and not source.path.is_file():
                raise  # a wrong path is not a bad record, to be skipped
            self._damaged += 1
            self.on_bad(error)
            return
        if reader is None:
            self._take_members(source, members or [])
        elif not isinstance(reader, str):
            self.found.append((source, reader))
        elif named:
            raise InputError(source.path, None, reader)
        else:
            self.options.on_skipped(source.path, reader)

    def _take_members(self, archive: Source, members: list[Source]) -> None:
        for member in members:
            *folders, name = member.path.relative_to(archive.path).parts or ("",)
            hidden = any(folder.startswith(_HIDDEN) for folder in folders)
            if reason := "hidden" if hidden else "judgements" if "qrels" in folders else _left_alone(name):
                self.options.on_skipped(member.path, reason)
            else:
                self._take(member, named=False)

    def _walk(self, folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
        entries = sorted(folder.iterdir())
        names = {entry.name for entry in entries}
        beir = names.intersection(_BEIR_CORPUS) and names & {"qrels", "queries.jsonl", "queries.jsonl.gz"}
        above = (*above, folder.resolve())
        for entry in entries:
            if entry.name.startswith(_HIDDEN):
                self.options.on_skipped(entry, "hidden")
            elif beir and entry.name not in _BEIR_CORPUS:
                self.options.on_skipped(entry, "not the corpus of this BEIR collection")
            elif entry.is_dir() and entry.resolve() not in above:
                yield from self._walk(entry, above)
            elif not entry.is_file():
                self.options.on_skipped(entry, "a broken or circular link, or not a regular file")
            elif reason := _left_alone(entry.name):
                self.options.on_skipped(entry, reason)
            else:
                yield entry


def _left_alone(name: str) -> str:
    if name.startswith(_HIDDEN):
        return "hidden"
    return "describes the collection; name the file itself to have it read" if _COMPANION.fullmatch(name) else ""
