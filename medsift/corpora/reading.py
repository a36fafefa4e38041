"""Paths to Records and Removals: gives each file to its reader, and streams what they yield."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from medsift.corpora import plain_text, tables
from medsift.corpora.archives import Archives
from medsift.corpora.columns import checked
from medsift.corpora.dates import DATE_ORDERS, DateOrder
from medsift.corpora.document import KINDS, Change, Kind, Record
from medsift.corpora.finding import Finder
from medsift.corpora.finding import OnBad as OnBad
from medsift.corpora.formats import FileReader, JointReader, Reader
from medsift.corpora.rows import DocumentMaker, OnLayout, OnSkipped, Options, Row
from medsift.corpora.source import Source, StrPath
from medsift.errors import InputError, UsageError

OnProgress = Callable[[int, int], object]  # bytes read, and bytes in all
_Item = TypeVar("_Item")

_PROGRESS_EVERY = 64  # records


def read_records(
    paths: StrPath | Iterable[StrPath],
    kind: Kind | None = None,
    columns: Mapping[str, str] | None = None,
    **keywords: Any,
) -> Iterator[Record]:
    """What `read_changes` yields, without the removals."""
    return (change for change in read_changes(paths, kind, columns, **keywords) if isinstance(change, Record))


def read_changes(
    paths: StrPath | Iterable[StrPath],
    kind: Kind | None = None,
    columns: Mapping[str, str] | None = None,
    *,
    date_order: DateOrder | None = None,
    patient_folders: bool = False,
    on_bad: OnBad | None = None,
    on_skipped: OnSkipped | None = None,
    on_layout: OnLayout | None = None,
    on_progress: OnProgress | None = None,
) -> Iterator[Change]:
    """Streams the documents and removals of files, folders and archives, in order of name within a folder.

    `columns` maps our field to their column. A path that is missing or of an unknown format raises InputError
    at once. A bad record raises it when reached, unless `on_bad` takes it, and the reading then goes on.
    `on_progress` is first called before this returns, with the total.
    """
    for name, value, allowed in (("kind", kind, KINDS), ("date order", date_order, DATE_ORDERS)):
        if value is not None and value not in allowed:
            raise UsageError(f"the {name} must be {' or '.join(allowed)}, not '{value}'")
    options = Options(kind, checked(columns), date_order, patient_folders, on_skipped or _ignore, on_layout or _ignore)
    finder = Finder(options, Archives(), on_bad or _raise)
    with ExitStack() as on_failure:
        on_failure.callback(finder.archives.close)
        for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
            finder.add(Path(path))
        on_failure.pop_all()
    total, report = sum(source.size() for source, _ in finder.found), on_progress or _ignore
    report(0, total)
    return _stream(finder, lambda done: report(done, total))


def _raise(error: InputError) -> None:
    raise error from None


def _ignore(*_: object) -> None:
    pass


def _stream(finder: Finder, report: Callable[[int], object]) -> Iterator[Change]:
    done, explained = 0, set[Path]()

    def on_skipped(path: Path, why: str) -> None:
        explained.add(path)
        finder.options.on_skipped(path, why)

    options = replace(finder.options, on_skipped=on_skipped)
    try:
        for sources, reader in _grouped(finder.found, options):
            count = 0
            for count, change in enumerate(_changes(sources, reader, options, finder.on_bad), 1):
                if count % _PROGRESS_EVERY == 0 and len(sources) == 1:
                    report(done + sources[0].position())
                yield change
            for source in sources:
                done += source.size()
                if not count and source.path not in explained:
                    on_skipped(source.path, "no record was read from it")
            report(done)
    finally:
        finder.archives.close()


def _grouped(files: list[tuple[Source, Reader]], options: Options) -> list[tuple[list[Source], Reader]]:
    """A joint reader's files stand together, where the first of them stood. So do like tables of split notes."""
    joint = {reader for reader in {reader for _, reader in files} if isinstance(reader, JointReader)}
    groups: dict[object, tuple[list[Source], Reader]] = {}
    for source, reader in files:
        split = tables.split_columns(source, options) if reader is tables and len(files) > 1 else None
        groups.setdefault(reader if reader in joint else split or source, ([], reader))[0].append(source)
    return list(groups.values())


def _changes(sources: list[Source], reader: Reader, options: Options, on_bad: OnBad) -> Iterator[Change]:
    if isinstance(reader, JointReader):
        changes = _sound(reader.read_together(sources, options), on_bad)
    else:
        changes = _of_files(sources, reader, options, on_bad)
    for change in changes:
        if options.kind and isinstance(change, Record) and change.document.kind != options.kind:
            change = replace(change, document=replace(change.document, kind=options.kind))
        yield change


def _of_files(sources: list[Source], reader: FileReader, options: Options, on_bad: OnBad) -> Iterator[Change]:
    if reader is plain_text:
        options = replace(options, columns={})  # they are meant for the tables beside it

    def read(files: list[Source]) -> Iterator[Row | Change | InputError]:
        return tables.read_as_one(files, options) if len(files) > 1 else reader.read(files[0], options)

    maker = DocumentMaker(options, lambda: (row for row in read([*map(Source.again, sources)]) if type(row) is Row))
    path = str(sources[0].path)
    for item in _sound(read(sources), on_bad):
        if not isinstance(item, Row):
            yield item
            continue
        try:
            document = maker.document(item.values)
        except ValueError as error:
            on_bad(InputError(item.place or path, item.line, str(error)))
        else:
            yield Record(document, item.place or path, item.line)


def _sound(items: Iterator[_Item | InputError], on_bad: OnBad) -> Iterator[_Item]:
    """Hands each error, yielded or raised, to `on_bad`."""
    while True:
        try:
            item = next(items, None)
        except InputError as error:
            item = error
        if item is None:
            return
        if isinstance(item, InputError):
            on_bad(item)
        else:
            yield item
