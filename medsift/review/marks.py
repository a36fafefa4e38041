"""Reviewers' verdicts on single mentions. A mark holds for as long as its document's text stays the same."""

from dataclasses import astuple, dataclass, fields
from itertools import groupby
from operator import itemgetter
from typing import Literal

from medsift.cohorts.lookup import document_number
from medsift.cohorts.spreadsheets import to_csv
from medsift.errors import UsageError
from medsift.indexer.fields import TEXT_FIELDS, field_texts
from medsift.query.tree import Field
from medsift.review.engine import ReviewedEngine, text_hash, tokens_between
from medsift.review.overlays import checked, now
from medsift.search.settings import check_choice
from medsift.search.stored_text import StoredText

MarkVerdict = Literal["correct", "incorrect", "unknown"]


@dataclass(frozen=True, slots=True)
class Mark:
    document_id: str
    patient_id: str
    field: Field
    start: int
    end: int
    text: str
    verdict: MarkVerdict
    reviewer: str
    comment: str
    at: str


class Marks:
    def __init__(self, engine: ReviewedEngine) -> None:
        self._engine = engine

    def set(
        self,
        document_id: str,
        field: Field,
        start: int,
        end: int,
        verdict: MarkVerdict,
        reviewer: str,
        comment: str = "",
    ) -> Mark:
        """A place has one mark, the last. One that is incorrect meets no criterion from now on."""
        check_choice("the verdict", verdict, MarkVerdict)
        said = verdict, checked("the reviewer", reviewer), checked("a comment", comment, required=False), now()
        number, stored, text = self._located(document_id, field, start, end)
        self._engine.overlays.write(
            "INSERT OR REPLACE INTO marks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(document_id, self._engine.owner(number)[0], field, text_hash(text), start, end, *said),
        )
        return Mark(document_id, stored.document.patient_id, field, start, end, text[start:end], *said)

    def clear(self, document_id: str, field: Field, start: int, end: int) -> None:
        text = self._located(document_id, field, start, end)[2]
        self._engine.overlays.write(
            "DELETE FROM marks WHERE (document, field, hash, start, end) = (?, ?, ?, ?, ?)",
            *(document_id, field, text_hash(text), start, end),
        )

    def all(self, document_id: str | None = None) -> list[Mark]:
        select = "SELECT document, field, hash, start, end, verdict, reviewer, comment, at FROM marks"
        overlays, snapshot, marks = self._engine.overlays, self._engine.snapshot, []
        if document_id is None:
            rows = overlays.read(f"{select} ORDER BY document, field, start, end")
        else:
            rows = overlays.read(f"{select} WHERE document = ? ORDER BY field, start, end", document_id)
        for id, own in groupby(rows, itemgetter(0)):
            if (number := snapshot.number_of(id)) is not None:
                (document,) = snapshot.documents([number])
                texts = dict(zip(TEXT_FIELDS, field_texts(document), strict=True))
                marks += [
                    Mark(id, document.patient_id, field, start, end, texts[field][start:end], *said)
                    for _, field, hash, start, end, *said in own
                    if text_hash(texts[field]) == hash
                ]
        return marks

    def to_csv(self) -> bytes:
        return to_csv([[field.name for field in fields(Mark)], *map(astuple, self.all())])

    def _located(self, document_id: str, field: Field, start: int, end: int) -> tuple[int, StoredText, str]:
        check_choice("the field", field, Field)
        number = document_number(self._engine.snapshot, document_id)
        stored = StoredText.of(self._engine.snapshot, number)
        text = stored.tokens.texts[TEXT_FIELDS.index(field)]
        if not 0 <= start < end <= len(text) or not range(*tokens_between(stored, field, start, end)):
            raise UsageError(f"there is no word at those offsets of the document's {field}; give a mention's own")
        return number, stored, text
