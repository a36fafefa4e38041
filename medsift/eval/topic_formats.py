"""Each format of topic file, read as an id and named fields."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from medsift.corpora import json_rows, tables
from medsift.corpora.columns import bare
from medsift.corpora.rows import Options
from medsift.corpora.source import Source
from medsift.errors import InputError
from medsift.eval.lines import data_lines, split

_ID_NAMES = ("id", "queryid", "qid", "topicid", "number", "num", "topicnumber", "topic")
_LONG_NAMES = {"desc": "description", "narr": "narrative", "dom": "domain", "con": "concepts", "def": "definitions"}
_LABEL = re.compile(r"\s*(?:(?:Number|Topic|Domain|Description|Summary|Narrative|\w+\(s\)) ?:|Narrative *\r?\n)")


class Entry(NamedTuple):
    id: str
    fields: dict[str, str]
    line: int | None


def field_name(name: str) -> str:
    name = name.strip().lower()
    return _LONG_NAMES.get(name, name)


def entries(source: Source) -> Iterator[Entry]:
    head = source.head().lstrip()
    if re.search(r"^\s*<top>", head, re.IGNORECASE | re.MULTILINE):
        return _trec(source)
    if head.startswith("<"):
        return _xml(source)
    return _json(source) if head.startswith(("{", "[")) else _table(source)


def _entry(pairs: list[tuple[str, str]], line: int | None) -> Entry:
    fields: dict[str, str] = {}
    for name, text in pairs:
        fields[field_name(name)] = " ".join([fields.get(field_name(name), ""), *text.split()]).strip()
    id_name = next((name for wanted in _ID_NAMES for name in fields if bare(name) == wanted), "")
    return Entry(fields.pop(id_name, ""), fields, line)


def _unpadded(entry: Entry) -> Entry:
    """TREC numbers a topic 051, and judges it as 51."""
    return entry._replace(id=re.sub(r"^0+(?=\d+$)", "", entry.id))


def _trec(source: Source) -> Iterator[Entry]:
    """TREC's SGML, in which a field runs to the next tag."""
    before, *blocks = re.split(r"(?i)<top>", source.whole())
    line = 1 + before.count("\n")
    for block in blocks:
        if "</top>" not in block.lower():
            raise InputError(source.path, line, "the topic has no </top>; is the file cut short?")
        parts = re.split(r"<(/?[A-Za-z][\w-]*)>", block)
        pairs = [
            (tag, html.unescape(text[label.end() :] if (label := _LABEL.match(text)) else text))
            for tag, text in zip(parts[1::2], parts[2::2], strict=True)
            if not tag.startswith("/")
        ]
        yield _unpadded(_entry(pairs, line))
        line += block.count("\n")


def _xml(source: Source) -> Iterator[Entry]:
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, load_dtd=False, remove_comments=True
    )
    # CLEF's published topics have bare ampersands.
    text = re.sub(r"(?s)(<!\[CDATA\[.*?(?:\]\]>|$))|&(?!#?\w+;)", lambda found: found[1] or "&amp;", source.whole())
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        cause = f"not well-formed XML, or it uses an external entity ({error.error_log[-1].type_name})"
        raise InputError(source.path, error.lineno, cause) from None
    for topic in root.iterchildren("{*}topic", "{*}query"):
        pairs = [(name, value) for name, value in topic.items() if name in _ID_NAMES]
        pairs += [(etree.QName(child).localname, "".join(child.itertext())) for child in topic.iterchildren("{*}*")]
        if own := " ".join(topic.xpath("text()")).strip():
            pairs.append(("text", own))
        yield _unpadded(_entry(pairs, topic.sourceline))


def _json(source: Source) -> Iterator[Entry]:
    for row in json_rows.read(source, Options()):
        if isinstance(row, InputError):
            raise row
        nested = row.values.get("metadata")
        values = (nested if isinstance(nested, dict) else {}) | row.values
        yield _entry([(name, str(value)) for name, value in values.items() if type(value) in (str, int)], row.line)


def _table(source: Source) -> Iterator[Entry]:
    """Named columns under a header, or else `id<TAB>text`."""
    lines = list(data_lines(source, comment="# "))  # `#1` may be an id
    headers = (
        (number, separator, split(line, separator))
        for number, line in lines[: tables.TITLE_ROWS]
        for separator in "\t,;"
    )
    usual = next((mark for mark in "\t;," if all(mark in line for _, line in lines[: tables.TITLE_ROWS])), "\t")
    start, separator, names = next((each for each in headers if _is_header(each[2])), (0, usual, ["id", "text"]))
    rows = (
        ((number, split(line, separator)) for number, line in lines)
        if separator == "\t"
        else tables.cells_of(source, source.lines(), separator)
    )
    for number, cells in rows:
        if number <= start:
            continue
        if isinstance(cells, InputError):
            raise cells
        if len(cells) < 2 or "".join(cells[len(names) :]).strip():
            raise InputError(source.path, number, f"expected {len(names)} cells, such as an id, a tab and the text")
        yield _entry([(name, cell) for name, cell in zip(names, cells, strict=False) if name], number)


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and any(bare(cell) in _ID_NAMES for cell in cells) and not any(map(str.isdigit, cells))
