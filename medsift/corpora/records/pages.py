"""An HTML or RTF file is one note."""

from collections.abc import Iterator

from medsift.corpora.document import Record
from medsift.corpora.records.markup import HTML_PAGE, RTF, html_text, rtf_text
from medsift.corpora.records.notes import whole_file
from medsift.corpora.rows import Options
from medsift.corpora.source import Source


def recognises(source: Source, head: str, options: Options) -> bool:
    if source.suffix == ".xls":  # a table of many notes, saved as a page for Excel to open
        return False
    return bool(RTF.match(head) or HTML_PAGE.match(head)) or source.suffix in (".html", ".htm", ".xhtml")


def read(source: Source, options: Options) -> Iterator[Record]:
    page = source.whole()
    yield from whole_file(source, options, lambda: rtf_text(page) if RTF.match(page) else html_text(page))
