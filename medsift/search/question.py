"""What a search asks for: words, concepts and a text to rank by, and a tree that hits must or should meet."""

import re
from collections.abc import Iterator
from itertools import filterfalse

from medsift.annotator.annotations import NO_CONCEPT, Annotations
from medsift.arrays import Array
from medsift.errors import QueryError
from medsift.indexer.fields import UNAFFIRMED_WORD
from medsift.indexer.snapshot import Snapshot
from medsift.query.reading import Reading, read_query
from medsift.query.shapes import EVERYTHING, all_of, children
from medsift.query.syntax import is_strict, straighten
from medsift.query.tree import Concept, Filter, Node, Not, Phrase, Value
from medsift.search.lazy import lazy
from medsift.text.forms import fold
from medsift.text.stopwords import STOPWORDS
from medsift.text.tokens import words

MOST_CHARACTERS = 100_000
_QUOTED = re.compile(r'(?<!\w)"([^"]*)"')


def content_forms(text: str) -> list[str]:
    surfaces = words(text)
    content = [*filterfalse(STOPWORDS.__contains__, surfaces)] or surfaces
    return " ".join(content).lower().split() if text.isascii() else [*map(fold, content)]


class Question:
    """Each part is worked out when first needed, so that a search by words never waits for the annotator."""

    def __init__(self, text: str, snapshot: Snapshot, plain: bool = False, tree: Node | None = None) -> None:
        """`plain` takes operators and quotes for ordinary text, as topics need. A `tree` is taken as strict."""
        if len(text) > MOST_CHARACTERS:
            raise QueryError(f"a query may have {MOST_CHARACTERS:,} characters; shorten it")
        self.text, self._snapshot = text, snapshot
        self.strict = tree is not None or (not plain and is_strict(text))
        self.required: Node | None = None
        self.notes: tuple[str, ...] = ()
        if self.strict:
            self.notes = () if tree else self.reading.notes
            self.required = tree or self.reading.tree
            leaves = list(sought(self.required))
            if tree is None and _leaves_out_articles(text, leaves, snapshot):
                self.notes += ("Articles have no sex or age, so they are left out; put a word in quotes to find it.",)
            self.concepts = [*dict.fromkeys(leaf for leaf in leaves if isinstance(leaf, Concept))]
            self.concepts += [Concept(leaf.number) for leaf in leaves if isinstance(leaf, Value)]
            names = " ".join(snapshot.vocabulary.concept(concept.number).name for concept in self.concepts)
            literal = [word for leaf in leaves if isinstance(leaf, Phrase) for word in leaf.words]
            self.forms = [*dict.fromkeys([word for word in literal if word not in STOPWORDS] + content_forms(names))]
            self.meaning = " ".join(self.forms).replace("*", "")
        else:
            self.forms, self.meaning = content_forms(text), text
            if (
                not plain
                and ('"' in text or "\u201c" in text or "\u201e" in text)
                and (phrases := _phrases(straighten(text)))
            ):
                self.required = all_of(phrases)

    @lazy
    def reading(self) -> Reading:
        return read_query(self.text, self._snapshot.annotator, not self.strict, articles=not self._snapshot.has_notes)

    @lazy
    def annotations(self) -> Annotations:
        return self._snapshot.annotator.read_question(self.text)

    @property
    def mentions(self) -> Array:
        mentions = self.annotations.mentions
        return mentions.compress((mentions["concept"] != NO_CONCEPT) & ~mentions["nested"])

    @lazy
    def concepts(self) -> list[Concept]:
        """Ranking follows everything filed below a concept. Among notes, what the question denies is left out."""
        mentions = self.mentions
        if self._snapshot.has_notes:
            mentions = mentions[~UNAFFIRMED_WORD[mentions["context"]]]
        return [Concept(number, "hierarchy") for number in dict.fromkeys(mentions["concept"].tolist())]

    @lazy
    def criteria(self) -> Node | None:
        """A plain question as a cohort would read it. Among notes, those that meet it rank first."""
        if self.strict or not self._snapshot.has_notes:
            return None
        try:
            tree = self.reading.tree
        except QueryError:
            return None  # too long, or with nothing to be a criterion; it can be ranked all the same
        return None if tree == EVERYTHING else tree


def _leaves_out_articles(text: str, leaves: list[Node], snapshot: Snapshot) -> bool:
    implied = {leaf.name for leaf in leaves if isinstance(leaf, Filter)} & {"sex", "age"}
    typed = re.search(r"(?i)\b(?:sex|gender|age)\s*[:<>=]", text)
    return bool(implied and not typed and snapshot.has_notes and (snapshot.live & ~snapshot.is_note).any())


def _phrases(text: str) -> list[Phrase]:
    quoted = _QUOTED.findall(text) if text.count('"') % 2 == 0 else []
    return [Phrase(forms) for phrase in quoted if (forms := tuple(map(fold, words(phrase))))]


def sought(tree: Node) -> Iterator[Node]:
    """The leaves that a match may hold, as against those that it must not."""
    waiting, seen = [(tree, True)], set()
    while waiting:
        node, wanted = waiting.pop()
        if (id(node), wanted) not in seen:
            seen.add((id(node), wanted))
            below = children(node)
            waiting += [(child, wanted != isinstance(node, Not)) for child in reversed(below)]
            if wanted and not below:
                yield node
