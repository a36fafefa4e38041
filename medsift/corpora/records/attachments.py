"""The text of a file that travels inside a FHIR resource, a CDA document or an HL7 message."""

import base64
import binascii
import io
import re
from collections.abc import Callable
from pathlib import Path

from medsift.corpora.records import cda_narrative, markup
from medsift.corpora.records.notes import NoTextError
from medsift.corpora.records.pdf import pdf_text
from medsift.corpora.records.word import word_text
from medsift.corpora.source import Source
from medsift.errors import InputError

ELSEWHERE = "its content is at a URL, which is never fetched"


def from_base64(data: str) -> bytes:
    try:
        compact = "".join(data.split()).rstrip("=")
        return base64.b64decode(compact + "=" * (-len(compact) % 4), altchars=b"-_", validate=True)
    except (binascii.Error, ValueError):
        raise ValueError("the attachment is not valid base64; export it again") from None


def attachment_text(content: bytes, media_type: str, on_partial: Callable[[str], object]) -> str:
    """Goes by the content, since senders mislabel it. Raises NoTextError, or ValueError if it is damaged."""
    media_type = media_type.lower()
    if content.lstrip().startswith(b"%PDF-"):
        return pdf_text(io.BytesIO(content), on_partial)
    if content.startswith(b"PK\x03\x04"):
        return word_text(io.BytesIO(content))
    if re.search(rb"<(\w+:)?ClinicalDocument[\s>]", content[:16_000]):
        return cda_narrative.body_text(markup.parsed_xml(content))
    wide = content.startswith((b"\xff\xfe", b"\xfe\xff")) or "utf-16" in media_type
    if re.match(r"image|audio|video", media_type) or (b"\0" in content[:1000].rstrip(b"\0") and not wide):
        raise NoTextError("its attachment is an image or another file with no text to read")
    text = _characters(content, media_type)
    return markup.html_text(text) if "html" in media_type else markup.decoded(text)


def _characters(content: bytes, media_type: str) -> str:
    charset = re.search(r'charset="?([\w-]+)', media_type)
    try:
        if charset:
            return content.decode(charset[1]).removeprefix("\ufeff")
        return Source(Path(), opener=lambda: io.BytesIO(content), stored=len(content)).whole()
    except (LookupError, UnicodeError, InputError):
        raise ValueError("the attachment's bytes do not fit its encoding; export it as UTF-8") from None
