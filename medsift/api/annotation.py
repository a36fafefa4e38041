"""Annotating texts and files without an index."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from medsift.annotator.annotator import Annotator, Mention
from medsift.annotator.exchange import as_brat, as_json, as_pubtator
from medsift.corpora.document import KINDS, Document, Kind, Record
from medsift.corpora.reading import read_records
from medsift.corpora.source import StrPath
from medsift.errors import InputError, UsageError
from medsift.text.tokens import tokenize

__all__ = ["AnnotatedDocument", "Mention", "annotate", "annotate_files", "annotate_text"]

_BATCH_CHARACTERS = 500_000


@dataclass(frozen=True, slots=True)
class AnnotatedDocument:
    """`mentions` are those of `text`; a title and an abstract have their own, with their own offsets."""

    document: Document
    mentions: list[Mention]
    title_mentions: Sequence[Mention] = ()
    abstract_mentions: Sequence[Mention] = ()

    def json(self) -> str:
        fields = {"title_mentions": self.title_mentions, "abstract_mentions": self.abstract_mentions}
        return as_json(self.document.id, {"mentions": self.mentions} | {k: v for k, v in fields.items() if v})

    def pubtator(self) -> str:
        document = self.document
        body = [(document.abstract, self.abstract_mentions), (document.text, self.mentions)]
        return as_pubtator(document.id, (document.title, self.title_mentions), body)

    def brat(self) -> str:
        return as_brat(self.mentions)


@cache
def _builtin() -> Annotator:
    return Annotator.builtin()


def annotate(text: str, kind: Kind = "note", rules: StrPath | None = None) -> list[Mention]:
    """The mentions in one text. `rules` is a folder of a site's own rule files."""
    if kind not in KINDS:
        raise UsageError(f"the kind must be {' or '.join(KINDS)}, not '{kind}'")
    annotator = _builtin() if rules is None else Annotator.builtin(rules)
    return annotator.mentions(annotator.annotate(tokenize([text]), kind), 0)


def annotate_text(text: str, kind: Kind | None = None, rules: StrPath | None = None) -> AnnotatedDocument:
    return AnnotatedDocument(Document("-", text, kind or "note"), annotate(text, kind or "note", rules))


def annotate_files(
    paths: StrPath | Iterable[StrPath],
    kind: Kind | None = None,
    columns: dict[str, str] | None = None,
    rules: StrPath | None = None,
) -> Iterator[AnnotatedDocument]:
    """Every document, in order. A row with `spans` gets exactly those, classified."""
    records = read_records(paths, kind, columns)
    annotator = Annotator.builtin(rules)
    for batch in _batches(records):
        texts = [text for record in batch for text in _fields(record.document)]
        annotations = annotator.annotate(tokenize(texts), batch[0].document.kind)
        for place, record in enumerate(batch):
            spans = _spans(record)
            others = (annotator.mentions(annotations, 3 * place + n) for n in (1, 2) if spans is None)
            yield AnnotatedDocument(record.document, annotator.mentions(annotations, 3 * place, spans), *others)


def _fields(document: Document) -> tuple[str, str, str]:
    return document.text, document.title, document.abstract


def _batches(records: Iterator[Record]) -> Iterator[list[Record]]:
    """Runs of one kind."""
    batch: list[Record] = []
    size = 0
    for record in records:
        if batch and (size > _BATCH_CHARACTERS or record.document.kind != batch[0].document.kind):
            yield batch
            batch, size = [], 0
        batch.append(record)
        size += sum(map(len, _fields(record.document))) + 100
    if batch:
        yield batch


def _spans(record: Record) -> list[list[int]] | None:
    spans, size = record.document.metadata.get("spans"), len(record.document.text)
    if spans is None:
        return None
    if not isinstance(spans, list) or not all(_is_span(span, size) for span in spans):
        remedy = f"give a list of [start, end] pairs of whole numbers, with start < end <= {size}, the text's length"
        raise InputError(record.path, record.line, f"'spans' cannot be used; {remedy}")
    return spans


def _is_span(span: object, size: int) -> bool:
    is_pair = isinstance(span, list) and [type(offset) for offset in span] == [int, int]
    return isinstance(span, list) and is_pair and 0 <= span[0] < span[1] <= size
