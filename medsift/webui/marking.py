"""A text cut at its highlights, mentions and sections, so that a template can mark it up and still escape it all."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from medsift.api.values import FieldView, Highlight, MentionView


class Stretch(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


Span = TypeVar("Span", bound=Stretch)


@dataclass(frozen=True, slots=True)
class Piece(Generic[Span]):
    start: int
    end: int
    span: Span | None  # None between spans


@dataclass(frozen=True, slots=True)
class Run:
    """A mention, or the text between two, cut again at the matches."""

    mention: MentionView | None
    parts: list[Piece[Highlight]]


@dataclass(frozen=True, slots=True)
class Block:
    section: str | None
    runs: list[Run]


def pieces(spans: Sequence[Span], start: int, end: int) -> Iterator[Piece[Span]]:
    """Every character from `start` to `end` once. Spans are in order; where two overlap, the first has the text."""
    at = start
    for place in range(max(bisect_right(spans, start, key=lambda span: span.start) - 1, 0), len(spans)):
        span = spans[place]
        if span.start >= end:
            break
        low, high = max(span.start, at), min(span.end, end)
        if low < high:
            if at < low:
                yield Piece(at, low, None)
            yield Piece(low, high, span)
            at = high
    if at < end:
        yield Piece(at, end, None)


def blocks(field: FieldView) -> Iterator[Block]:
    for section in pieces(field.sections, 0, len(field.text)):
        text = field.text[section.start : section.end]
        start, end = section.end - len(text.lstrip()), section.start + len(text.rstrip())
        if start < end:
            runs = [
                Run(piece.span, list(pieces(field.matches, piece.start, piece.end)))
                for piece in pieces(field.mentions, start, end)
            ]
            yield Block(section.span.name if section.span else None, runs)
