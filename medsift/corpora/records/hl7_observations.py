"""The OBX and NTE segments of a report, as its text."""

import itertools
from collections.abc import Callable, Iterator

from medsift.corpora.records.attachments import ELSEWHERE, attachment_text, from_base64
from medsift.corpora.records.hl7_messages import Segment
from medsift.corpora.records.markup import decoded
from medsift.corpora.records.notes import NoTextError

_PROSE = frozenset({"TX", "FT", "ST", ""})
_CODED = frozenset({"CE", "CWE", "CNE", "CF"})
_FLAGS = {"H": "high", "HH": "very high", "L": "low", "LL": "very low", "A": "abnormal", "AA": "very abnormal"}


def is_retracted(segment: Segment) -> bool:
    """Deleted, or posted in error, as for the wrong patient."""
    return segment.name == "OBX" and segment.get(11) in ("D", "W")


def report_text(segments: list[Segment], on_partial: Callable[[str], object]) -> str:
    """Raises NoTextError if there is none, and ValueError if an attachment is damaged."""
    kept = [segment for segment in segments if not is_retracted(segment)]
    runs = [list(run) for _, run in itertools.groupby(kept, lambda each: (each.name, *_what(each)))]
    several = len({_what(run[0]) for run in runs if run[0].name == "OBX" and run[0].get(2) in _PROSE}) > 1
    parts, unread = [], []
    for run in runs:
        try:
            parts += list(_run_text(run, several, on_partial))
        except NoTextError as error:
            unread.append(str(error))
    if not (text := "\n".join(part for part in parts if part.strip()).strip()):
        raise NoTextError(unread[0] if unread else "it has no text")
    for why in dict.fromkeys(unread):
        on_partial(f"in part, {why}")
    return text


def _what(segment: Segment) -> tuple[str, str]:
    return (segment.get(2), segment.raw(3)) if segment.name == "OBX" else ("", "")


def _run_text(run: list[Segment], several: bool, on_partial: Callable[[str], object]) -> Iterator[str]:
    """Segments in a row that report the same thing are its lines."""
    first = run[0]
    form, label = first.get(2), first.get(3, 2) or first.get(3)
    if first.name == "NTE":
        yield from (segment.text(3) for segment in run)
    elif form in _PROSE:
        lines = [segment.text(5) for segment in run]
        text = decoded(("" if lines[0].startswith("{\\rtf") else "\n").join(lines)).strip()
        answer = form == "ST" and len(run) == 1
        yield f"{label}: {text}" if text and label and (several or answer) else text
    elif form == "ED":
        yield from _attachments(run, on_partial)
    elif form == "RP":
        raise NoTextError(ELSEWHERE)
    elif form != "HD":  # which only names a system or a study
        yield from (_result(segment, label) for segment in run if segment.raw(5))


def _attachments(run: list[Segment], on_partial: Callable[[str], object]) -> Iterator[str]:
    first = run[0]
    media_type, encoding = f"{first.get(5, 2)}/{first.get(5, 3)}", first.get(5, 4).lower()
    files: list[list[str]] = []
    for segment in run:
        data = segment.unescaped("".join(segment.raw(5).split(segment.marks[1], 4)[4:]))
        # A long file is spread over several segments; the next file opens as the last one did.
        if not files or data[:6] == files[-1][0][:6] or files[-1][-1].endswith("="):
            files.append([])
        files[-1].append(data)
    for data in map("".join, files):
        if encoding not in ("base64", "hex"):
            yield decoded(data)
        else:
            content = from_base64(data) if encoding == "base64" else bytes.fromhex(data)
            yield attachment_text(content, media_type, on_partial)


def _result(segment: Segment, label: str) -> str:
    coded = segment.get(2) in _CODED
    values = [(parts[1] or parts[8] or parts[0]) if coded else "".join(parts) for parts in segment.repetitions(5)]
    flag = f"({_FLAGS[segment.get(8)]})" if segment.get(8) in _FLAGS else ""
    return " ".join(filter(None, (f"{label}:", ", ".join(values), segment.get(6), flag)))
