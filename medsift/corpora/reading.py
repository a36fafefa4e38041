"""Paths to Records: finds the files, gives each to its reader, and streams the documents."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from medsift.corpora import plain_text
from medsift.corpora.columns import checked
from medsift.corpora.dates import DATE_ORDERS, DateOrder
from medsift.corpora.document import KINDS, Kind, Record
from medsift.corpora.formats import Reader, reader_for
from medsift.corpora.rows import DocumentMaker, Options
from medsift.corpora.source import Source, StrPath
from medsift.errors import InputError, UsageError

OnBad = Callable[[InputError], object]
OnSkipped = Callable[[Path, str], object]  # the file, and why it was passed over
OnProgress = Callable[[int, int], object]  # bytes read, and bytes in all

_BEIR_CORPUS = ("corpus.jsonl", "corpus.jsonl.gz")
_COMPANION = re.compile(r"(readme|licen[cs]e|notice|source)(\.\w+)?|(qrels|topics|queries)\b.*", re.IGNORECASE)
_PROGRESS_EVERY = 64  # records


def read_records(
    paths: StrPath | Iterable[StrPath],
    kind: Kind | None = None,
    columns: Mapping[str, str] | None = None,
    *,
    date_order: DateOrder | None = None,
    on_bad: OnBad | None = None,
    on_skipped: OnSkipped | None = None,
    on_progress: OnProgress | None = None,
) -> Iterator[Record]:
    """Streams the documents of files and folders, in order of name within a folder.

    `columns` maps our field to their column. A path that is missing or of an unknown format raises InputError
    at once. A bad record raises it when reached, unless `on_bad` takes it, and the reading then goes on.
    `on_progress` is first called before this returns, with the total.
    """
    for name, value, allowed in (("kind", kind, KINDS), ("date order", date_order, DATE_ORDERS)):
        if value is not None and value not in allowed:
            raise UsageError(f"the {name} must be {' or '.join(allowed)}, not '{value}'")
    options = Options(kind, checked(columns), date_order)
    on_bad, on_skipped = on_bad or _raise, on_skipped or _ignore
    named = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    files = [file for path in named for file in _files(path, options, on_bad, on_skipped)]
    sizes = [source.path.stat().st_size for source, _ in files]
    total, report = sum(sizes), on_progress or _ignore
    report(0, total)

    def stream() -> Iterator[Record]:
        done = 0
        for (source, reader), size in zip(files, sizes, strict=True):
            count = 0
            for count, record in enumerate(_records(source, reader, options, on_bad), 1):
                if count % _PROGRESS_EVERY == 0:
                    report(done + min(source.position(), size), total)
                yield record
            if not count:
                on_skipped(source.path, "no record was read from it")
            done += size
            report(done, total)

    return stream()


def _raise(error: InputError) -> None:
    raise error from None


def _ignore(*_: object) -> None:
    pass


def _records(source: Source, reader: Reader, options: Options, on_bad: OnBad) -> Iterator[Record]:
    if reader is plain_text:
        options = replace(options, columns={})  # they are meant for the tables beside it
    maker = DocumentMaker(options, lambda: reader.read(Source(source.path, source.name), options))
    path, rows = str(source.path), reader.read(source, options)
    while True:
        try:
            row = next(rows, None)
        except InputError as error:
            row = error
        if row is None:
            return
        if isinstance(row, InputError):
            on_bad(row)
            continue
        try:
            document = maker.document(row.values)
        except ValueError as error:
            on_bad(InputError(path, row.line, str(error)))
        else:
            yield Record(document, path, row.line)


def _files(path: Path, options: Options, on_bad: OnBad, on_skipped: OnSkipped) -> list[tuple[Source, Reader]]:
    in_folder = path.is_dir()
    files, damaged = [], False
    for file in _walk(path, on_skipped) if in_folder else [path]:
        source = Source(file, file.relative_to(path).as_posix() if in_folder else file.name)
        try:
            reader = reader_for(source, options)
        except InputError as error:
            if not file.is_file():
                raise  # a wrong path is not a bad record, to be skipped
            damaged = True
            on_bad(error)
            continue
        if not isinstance(reader, str):
            files.append((source, reader))
        elif in_folder:
            on_skipped(file, reader)
        else:
            raise InputError(path, None, reader)
    if not files and not damaged:
        raise InputError(path, None, "the folder holds no JSON, CSV or text files that can be read")
    return files


def _walk(folder: Path, on_skipped: OnSkipped, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    entries = sorted(folder.iterdir())
    names = {entry.name for entry in entries}
    beir = names.intersection(_BEIR_CORPUS) and names & {"qrels", "queries.jsonl", "queries.jsonl.gz"}
    above = (*above, folder.resolve())
    for entry in entries:
        if entry.name.startswith((".", "~$", "__")):
            on_skipped(entry, "hidden")
        elif beir and entry.name not in _BEIR_CORPUS:
            on_skipped(entry, "not the corpus of this BEIR collection")
        elif entry.is_dir() and entry.resolve() not in above:
            yield from _walk(entry, on_skipped, above)
        elif not entry.is_file():
            on_skipped(entry, "a broken or circular link, or not a regular file")
        elif _COMPANION.fullmatch(entry.name):
            on_skipped(entry, "describes the collection; name the file itself to have it read")
        else:
            yield entry
