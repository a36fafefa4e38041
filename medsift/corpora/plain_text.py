"""A text file is one document, named by its path without the suffix. Its characters are kept as they are."""

from pathlib import PurePosixPath

from medsift.corpora.records.notes import file_fields
from medsift.corpora.rows import Options, Row, Rows
from medsift.corpora.source import Source


def recognises(source: Source, head: str, options: Options) -> bool:
    return source.suffix in (".txt", ".text", ".md", "")


def read(source: Source, options: Options) -> Rows:
    name = PurePosixPath(source.uncompressed_name)
    yield Row(file_fields(source, options, str(name.with_suffix(""))) | {"text": source.whole()}, None)
