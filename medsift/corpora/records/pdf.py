"""A PDF file is one note: the text layer of its pages. Nothing is recognised from images."""

import contextlib
import io
import re
from collections.abc import Callable, Iterator
from typing import IO

from medsift.corpora.document import Record
from medsift.corpora.records.notes import NoTextError, whole_file
from medsift.corpora.rows import Options
from medsift.corpora.source import MAX_RECORD, TOO_LARGE, Source

_DAMAGED = "the PDF is cut short or damaged; copy it again"
_HYPHEN_AT_LINE_END = re.compile("[\x02\ufffe]")  # how PDFium marks one, having joined the lines


def recognises(source: Source, head: str, options: Options) -> bool:
    return head.lstrip().startswith("%PDF-") or source.suffix == ".pdf"


def read(source: Source, options: Options) -> Iterator[Record]:
    with source.binary() as stream:
        yield from whole_file(
            source, options, lambda: pdf_text(stream, lambda why: options.on_skipped(source.path, why))
        )


def pdf_text(stream: IO[bytes], on_partial: Callable[[str], object]) -> str:
    import pypdfium2

    # PDFium reads what it can of half a file, without a word.
    stream.seek(max(0, stream.seek(0, io.SEEK_END) - 65536))
    if b"%%EOF" not in stream.read():
        raise ValueError(_DAMAGED)
    stream.seek(0)
    pages, scanned, size = [], 0, 0
    try:
        with contextlib.closing(pypdfium2.PdfDocument(stream)) as document:
            for page in document:
                with contextlib.closing(page):
                    layer = page.get_textpage()
                    if (size := size + layer.count_chars()) > MAX_RECORD:
                        raise ValueError(TOO_LARGE)
                    pages.append(layer.get_text_range().replace("\r\n", "\n").strip())
                    scanned += not pages[-1] and any(True for _ in page.get_objects())
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise ValueError("the PDF is locked; save a copy without the password" if locked else _DAMAGED) from None
    if not any(pages):
        raise NoTextError("a scanned PDF with no text; run OCR on it first")
    if scanned:
        on_partial(f"{scanned} of its {len(pages)} pages are scans with no text; the rest was read")
    return _whole_words("\n".join(filter(None, pages)))


def _whole_words(text: str) -> str:
    return _HYPHEN_AT_LINE_END.sub("", re.sub("(?<![a-z])[\x02\ufffe]|[\x02\ufffe](?![a-z])", "-", text))
