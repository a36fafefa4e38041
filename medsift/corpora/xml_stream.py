"""XML, a record at a time. No DTD, external entity or address is ever opened, and no entity is expanded."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree

from medsift.corpora.source import MAX_RECORD, TOO_LARGE, Source
from medsift.errors import InputError

Element = Any  # lxml's, which ships no type annotations

LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"  # the attribute xml:lang
MAX_TAGS = 2_000_000  # in a record: an element takes some hundred bytes of memory, however short its spelling

# Errors that lose nothing: a prefix that only the unread DTD declares, and an xml:id that is repeated or is no name.
_HARMLESS = (
    etree.ErrorTypes.NS_ERR_UNDEFINED_NAMESPACE,
    etree.ErrorTypes.DTD_ID_REDEFINED,
    etree.ErrorTypes.DTD_XMLID_VALUE,
)
_BLOCK = 1 << 16
_DECLARATION = b"<?xml "
_DECLARED = re.compile(rb"\?xml ")  # quicker to look for, since a question mark is rare
_ROOT = re.compile(r"(?s)(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?([\w.-]+)[\s/>]")


class Found(NamedTuple):
    element: Element
    line: int


def root_name(head: str) -> str:
    """The name of the first element, without its prefix; empty where the text is not XML."""
    return found[1] if (found := _ROOT.match(head)) else ""


def elements(source: Source, *tags: str, concatenated: bool = False) -> Iterator[Found | InputError]:
    """Each outermost element with one of these tags (`{*}name` for any namespace), valid until the next is taken.

    With `concatenated`, every XML declaration starts a new document, and a malformed one is yielded as an error.
    """
    document, lines = _Document(source, tags, 0), 0
    try:
        for piece, starts in _pieces(source, concatenated):
            if starts and document.begun:
                yield from document.feed(None)
                document = _Document(source, tags, lines)
            yield from document.feed(piece)
            if document.failed and not concatenated:
                return
            lines += piece.count(b"\n")
    except InputError as error:
        raise InputError(error.path, error.line or lines or None, error.cause) from None
    yield from document.feed(None)


def _pieces(source: Source, concatenated: bool) -> Iterator[tuple[bytes, bool]]:
    """Blocks of the file, each with whether a declaration opens it."""
    with source.binary() as stream:
        while block := stream.read(_BLOCK):
            while (
                concatenated
                and b"<" in block[-len(_DECLARATION) :]
                and len(block) < 2 * _BLOCK
                and (more := stream.read(16))
            ):
                block += more  # so that no declaration is cut in two
            first, *others = block.split(_DECLARATION) if concatenated and _DECLARED.search(block) else [block]
            yield first, False
            yield from ((_DECLARATION + other, True) for other in others)


class _Document:
    def __init__(self, source: Source, tags: tuple[str, ...], lines_before: int) -> None:
        self.begun = self.failed = False
        self._source, self._tags, self._lines_before = source, tags, lines_before
        self._size = self._opened = self._records = 0
        # Not collect_ids=False: the flag that it sets makes libxml2 load the DTD.
        self._parser = etree.XMLPullParser(
            tag=tags,
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            huge_tree=False,
            remove_comments=True,
            remove_pis=True,
        )

    def feed(self, piece: bytes | None) -> Iterator[Found | InputError]:
        """None ends the document."""
        if piece is not None and not self.begun and not piece.removeprefix(b"\xef\xbb\xbf").strip():
            self._lines_before += piece.count(b"\n")
            return
        if self.failed:
            return
        self.begun = True
        error = self._parse(piece)
        # At the end of a truncated file the parser closes whatever is open, which is then no whole record.
        for _, element in () if error and piece is None else self._parser.read_events():
            if next(element.iterancestors(*self._tags), None) is None:
                self._size = self._opened = 0
                self._records += 1
                _spell_entities(element)
                yield Found(element, self._lines_before + element.sourceline)
                _forget(element)
        if error:
            self.failed = True
            yield error

    def _parse(self, piece: bytes | None) -> InputError | None:
        try:
            self._parser.close() if piece is None else self._parser.feed(piece)
        except etree.XMLSyntaxError as error:
            if error.code not in _HARMLESS:
                return self._malformed(error.lineno, str(error), piece is None)
        # Unless it is expanding entities, lxml does not raise at an undefined one, though the parsing has stopped.
        for fatal in self._parser.feed_error_log.filter_from_fatals():
            return self._malformed(fatal.line, fatal.message, piece is None)
        if piece:
            if self._size > _BLOCK:  # most records end sooner, and are spared the counting
                self._opened += piece.count(b"<") + piece.count(b"=") + piece.count(b"&")
            self._size += len(piece)
        if self._size > MAX_RECORD or self._opened > MAX_TAGS:
            crowded = f"a record has more than the limit of {MAX_TAGS:,} tags and attributes; split it"
            return InputError(self._source.path, None, TOO_LARGE if self._size > MAX_RECORD else crowded)
        return None

    def _malformed(self, line: int | None, message: str, at_end: bool) -> InputError:
        # libxml2's own message may quote the text.
        if re.search("XML_PARSE_HUGE|amplification|entity (reference )?loop", message):
            cause = "the XML is past a limit on nesting, on one run of text or on entities"
        elif at_end:
            cause = "the XML is cut short"
        else:
            cause = "the XML's bytes do not fit its encoding" if "encoding" in message else "the XML is not well formed"
        where = f" after record {self._records:,}" if self._records else ""
        return InputError(self._source.path, self._lines_before + (line or 1), f"{cause}{where}; export the file again")


def _spell_entities(element: Element) -> None:
    """The DTD is not read, so a standard name such as `&alpha;` is looked up, and any other stays as written."""
    if entities := list(element.iter(etree.Entity)):
        for entity in entities:
            entity.tail = html.unescape(entity.text) + (entity.tail or "")
        etree.strip_elements(element, etree.Entity, with_tail=False)


def _forget(element: Element) -> None:
    element.clear(keep_tail=True)
    for node in (element, *element.iterancestors()):
        while (parent := node.getparent()) is not None and node.getprevious() is not None:
            del parent[0]
