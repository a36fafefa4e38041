"""A search's answer. Only the ranking is done at once; text, snippets, reasons and the total wait until asked for."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

from medsift.corpora.document import Document
from medsift.query.printing import to_text
from medsift.search.explanation import reasons, understanding
from medsift.search.lazy import lazy
from medsift.search.ranking import Search
from medsift.search.snippets import Excerpt, Highlight, excerpt
from medsift.search.stored_text import StoredText


class Hit:
    """A document, or a visit or patient shown by its best document."""

    def __init__(self, search: Search, number: int, id: str, score: float) -> None:
        self._search = search
        self._number = number
        self.id = id
        self.score = score

    def __repr__(self) -> str:
        return f"Hit(id={self.id!r}, score={self.score:.4f})"

    @lazy
    def _stored(self) -> StoredText:
        return StoredText.of(self._search.engine.snapshot, self._number)

    @property
    def document(self) -> Document:
        return self._stored.document

    @property
    def title(self) -> str:
        return self.document.title

    @property
    def text(self) -> str:
        return self.document.text

    @lazy
    def excerpt(self) -> Excerpt:
        return excerpt(self._stored, *self._search.sought, self._search.proven_spans(self._number))

    @property
    def snippet(self) -> str:
        return self.excerpt.text

    @property
    def highlights(self) -> tuple[Highlight, ...]:
        return self.excerpt.highlights

    @property
    def related(self) -> bool:
        """It does not match: only vectors or feedback found it, and it is not counted in the total."""
        return not self._search.matches[self._number]

    @property
    def duplicates(self) -> tuple[str, ...]:
        """The ids of the near-duplicates that were collapsed into it."""
        return tuple(self._search.engine.snapshot.ids[number] for number in self._search.duplicates_of(self._number))

    @lazy
    def explanation(self) -> list[str]:
        return reasons(self._search, self._number, self._stored)

    def to_dict(self, explain: bool = False) -> dict[str, Any]:
        document, excerpt = self.document, self.excerpt
        return {
            "id": self.id,
            "score": self.score,
            "title": document.title,
            "snippet": excerpt.text,
            "snippet_field": excerpt.field,
            "snippet_start": excerpt.start,
            "highlights": [_highlight(mark, excerpt) for mark in excerpt.highlights],
            "related": self.related,
            "duplicates": list(self.duplicates),
            "document_id": document.id,
            "kind": document.kind,
            "patient_id": document.patient_id or None,
            "visit_id": document.visit_id or None,
            "date": document.date and document.date.isoformat(),
            "type": document.type or None,
        } | ({"explanation": self.explanation} if explain else {})


def _highlight(mark: Highlight, excerpt: Excerpt) -> dict[str, Any]:
    # dataclasses.asdict would take longer than finding the snippet did.
    return {name: getattr(mark, name) for name in mark.__slots__} | {"text": excerpt.text[mark.start : mark.end]}


class Results(Sequence[Hit]):
    def __init__(self, search: Search, k: int) -> None:
        self._search = search
        documents, scores = search.top(k)
        numbers, units = documents.tolist(), search.engine.charts[search.unit]
        ids, owners = units.ids, numbers if search.unit == "document" else units.of[documents].tolist()
        ranked = zip(numbers, owners, scores.tolist())  # noqa: B905 (the keyword costs more than a hit)
        self.hits = [Hit(search, number, ids[owner], score) for number, owner, score in ranked]

    def __len__(self) -> int:
        return len(self.hits)

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    @overload
    def __getitem__(self, place: int) -> Hit: ...
    @overload
    def __getitem__(self, place: slice) -> list[Hit]: ...
    def __getitem__(self, place: int | slice) -> Hit | list[Hit]:
        return self.hits[place]

    def __repr__(self) -> str:
        return f"Results({self.hits})"

    @property
    def total(self) -> int:
        """How many documents, visits or patients match, exactly."""
        return self._search.total

    @property
    def reading(self) -> str | None:
        """In the query language: what hits must meet or, among notes, what ranks them first."""
        tree = self._search.tree
        return None if tree is None else to_text(tree, self._search.engine.snapshot.vocabulary)

    @property
    def notes(self) -> list[str]:
        """What was assumed or set aside in reading a strict query, and filters that nothing can pass."""
        search = self._search
        trees = [tree for tree in (search.question.required, search.where) if tree is not None]
        warnings = [warning for tree in trees for warning in search.engine.filters.warnings(tree)]
        return list(dict.fromkeys([*search.question.notes, *warnings]))

    @property
    def understanding(self) -> list[str]:
        return understanding(self._search)

    @property
    def suggestion(self) -> str | None:
        """The question respelled, if it has a word that the index lacks and that is nearly a medical term."""
        return self._search.suggestion()

    def to_dict(self, explain: bool = False) -> dict[str, Any]:
        found = {
            "total": self.total,
            "reading": self.reading,
            "notes": self.notes,
            "suggestion": self.suggestion,
            "hits": [hit.to_dict(explain) for hit in self],
        }
        return found | ({"understanding": self.understanding} if explain else {})
