"""JSON Lines, a JSON array of objects, or objects one after another: BEIR's and Pyserini's collections too."""

import json
import re
from typing import Any, TextIO

from medsift.corpora.rows import TOO_DEEP, Options, Row, Rows
from medsift.corpora.source import MAX_RECORD, TOO_LARGE, UNDECODABLE, Source, has_surrogates
from medsift.errors import InputError

_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)  # Python writes NaN for a missing value
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_CHUNK = 1 << 20


def recognises(source: Source, head: str, options: Options) -> bool:
    return source.suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?\{\s*"', head) is not None


def read(source: Source, options: Options) -> Rows:
    # An array, or an object that is still open at the end of its first line.
    if re.match(r"\s*(\[|\{\s*[\r\n]|\{[^\r\n]*[,\[{][ \t]*[\r\n]+\s*\")", source.head()):
        with source.text(scan=False) as stream:
            yield from _values(source, stream)
    else:
        yield from _lines(source)


def at(value: Any, path: str) -> list[Any]:
    """Every value at a dotted path, through any lists on the way. Whatever has the wrong shape has nothing there."""
    found = [value]
    for step in path.split("."):
        members = [each[step] for each in found if isinstance(each, dict) and step in each]
        found = [item for member in members for item in (member if isinstance(member, list) else [member])]
    return found


def _lines(source: Source) -> Rows:
    for number, line in enumerate(source.lines(scan=False), 1):
        try:
            if line := line.strip("\ufeff\x1a \t\r\n"):  # files that were joined keep their byte-order marks
                yield _row(source, _DECODER.decode(line), line, number)
        except (ValueError, RecursionError) as error:
            yield InputError(source.path, number, _cause(error))


def _values(source: Source, stream: TextIO) -> Rows:
    """Decodes one object at a time, so that an array of any length takes little memory."""
    buffer, start, line, in_array = "", 0, 1, False
    while True:
        gap = _BETWEEN.match(buffer, start)
        assert gap
        start, line = gap.end(), line + gap[0].count("\n")
        if buffer.startswith("]" if in_array else "[", start):
            start, in_array = start + 1, not in_array
            continue
        try:
            value, end = _DECODER.raw_decode(buffer, start)
        except (ValueError, RecursionError) as error:
            pending = len(buffer) - start
            if pending <= MAX_RECORD and (more := stream.read(max(_CHUNK, pending))):
                buffer, start = buffer[start:] + more, 0
                continue
            if not pending and not in_array:
                return
            stop = getattr(error, "pos", start)
            ran_out = stop >= len(buffer) - 8 or "Unterminated" in str(error)
            cause = TOO_LARGE if pending > MAX_RECORD and ran_out else _cause(error)
            raise InputError(source.path, line + buffer.count("\n", start, stop), cause) from None
        yield _row(source, value, buffer[start:end], line)
        start, line = end, line + buffer.count("\n", start, end)


def _row(source: Source, value: Any, spelling: str, line: int) -> Row | InputError:
    if has_surrogates(spelling):
        return InputError(source.path, line, UNDECODABLE)
    if not isinstance(value, dict):
        return InputError(source.path, line, 'a record must be a JSON object, such as {"id": "1", "text": "..."}')
    return Row(value, line)


def _cause(error: ValueError | RecursionError) -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    detail = error.msg.removesuffix(" at").removesuffix(" starting") if isinstance(error, json.JSONDecodeError) else ""
    return f"not valid JSON ({detail.lower() or 'a number is too long'}); mend the record or export the file again"
