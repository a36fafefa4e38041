"""HL7 v2's syntax: messages, segments, fields and escapes, alone or in batches or MLLP frames.

The usual library is not used, because it logs the text of any field whose escapes it does not know.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from medsift.corpora.source import MAX_RECORD, TOO_LARGE, UNDECODABLE, Source, has_surrogates
from medsift.errors import InputError

HEADER = re.compile(r"(MSH|FHS|BHS)([^\w\s])[^\w\s]{2,5}?\2")
_OPEN_FRAME, _CLOSE_FRAME = "\x0b", "\x1c"
_CUT_SHORT = "is cut short; copy the file again"


@dataclass(frozen=True, slots=True)
class Segment:
    fields: list[str]  # by the standard's numbers; 0 is the segment's name
    marks: str  # between fields, components and repetitions, the escape, and between subcomponents

    @property
    def name(self) -> str:
        return self.fields[0]

    def raw(self, field: int) -> str:
        value = self.fields[field] if field < len(self.fields) else ""
        return "" if value == '""' else value  # two quotes are HL7's null

    def repetitions(self, field: int) -> list[list[str]]:
        """Each repetition's components, of which there are always enough to index."""
        return [
            [self.unescaped(part.split(self.marks[4])[0]).strip() for part in each.split(self.marks[1])] + [""] * 9
            for each in self.raw(field).split(self.marks[2])
        ]

    def get(self, field: int, component: int = 1) -> str:
        return self.repetitions(field)[0][component - 1]

    def text(self, field: int) -> str:
        """A field of prose. Senders leave ^ and & unescaped in it, and some do the same with RTF's backslashes."""
        raw = self.raw(field)
        return raw if raw.startswith("{\\rtf") else self.unescaped(raw.replace(self.marks[2], "\n"))

    def unescaped(self, text: str) -> str:
        mark = re.escape(self.marks[3])
        codes = r"[FSRETHN]|X(?:[0-9A-Fa-f]{2})+|\.(?:br|sp|ce|fi|nf|in|ti|sk)(?: ?[-+]?\d+)?"
        return re.sub(f"{mark}({codes}){mark}", lambda escape: self._meaning(escape[1]), text)

    def _meaning(self, code: str) -> str:
        if code in "FSRET":
            return self.marks["FSRET".index(code)]
        if code.startswith("X"):
            spelled = bytes.fromhex(code[1:])
            return spelled.decode("cp1252" if len(spelled) == 1 else "utf-8", "replace")
        return {".br": "\n", ".sp": "\n", ".ce": "\n", ".sk": " "}.get(code[:3], "")


@dataclass(frozen=True, slots=True)
class Message:
    segments: list[Segment]
    line: int


def messages(source: Source) -> Iterator[Message | InputError]:
    lines: list[str] = []
    start = size = in_batch = 0
    framed = batched = False
    for number, line in _lines(source):
        framed = (framed or line.startswith(_OPEN_FRAME)) and _CLOSE_FRAME not in line
        line = line.lstrip(f"\ufeff{_OPEN_FRAME}").rstrip(f"\r\n\x1a{_CLOSE_FRAME}")
        if HEADER.match(line) or re.match(r"(BTS|FTS)([^\w\s]|$)", line):
            if lines:
                yield _message(source, lines, start)
            lines, start, size = [line] if line.startswith("MSH") else [], number, 0
            counted = re.match(r"BTS\W(\d{1,9})\b", line)
            if counted and int(counted[1]) != in_batch:
                yield InputError(source.path, number, f"the batch should hold {counted[1]} messages, not {in_batch}")
            in_batch = in_batch + 1 if lines else 0
            batched = line.startswith("BHS") or (batched and bool(lines))
        elif lines and line.strip():
            if (size := size + len(line) + 100) > MAX_RECORD:
                raise InputError(source.path, start, TOO_LARGE)
            lines.append(line)
    if framed or batched:
        raise InputError(source.path, start, f"the last {'message' if framed else 'batch'} {_CUT_SHORT}")
    if lines:
        yield _message(source, lines, start)


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    """The end of a frame ends a line too."""
    for number, line in enumerate(source.lines(), 1):
        for part in re.split(f"(?<={_CLOSE_FRAME})", line) if _CLOSE_FRAME in line else [line]:
            yield number, part


def _message(source: Source, lines: list[str], start: int) -> Message | InputError:
    if any(map(has_surrogates, lines)):
        return InputError(source.path, start, UNDECODABLE)
    bar = lines[0][3]
    declared = lines[0].split(bar)[1]
    marks = bar + declared + "^~\\&"[len(declared) :]
    opening = re.compile(rf"[A-Z][A-Z0-9]{{2}}{re.escape(bar)}")
    segments = [[f"MSH{bar}{lines[0][3:]}"]]  # the bar itself is MSH-1
    for line in lines[1:]:
        if line.startswith(f"ADD{bar}"):  # carries on a segment that was too long for its sender
            segments[-1].append(line[4:])
        elif opening.match(line):
            segments.append([line])
        else:  # a line break that the sender did not escape
            segments[-1].append(f"\n{line}")
    return Message([Segment("".join(parts).split(bar), marks) for parts in segments], start)
