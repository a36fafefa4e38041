"""What searches and cohorts over one snapshot share. Each part is made when first needed."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from medsift.arrays import Array
from medsift.errors import EncoderError, MedsiftError
from medsift.indexer.encoder import Encoder, load_encoder
from medsift.indexer.fields import Bm25f
from medsift.indexer.snapshot import Snapshot
from medsift.search.bm25f import Scorer, Source
from medsift.search.filters import Filters
from medsift.search.matching import Matcher
from medsift.search.units import Charts

if TYPE_CHECKING:
    from medsift.search.dense import Vectors

_MOST_SCORERS = 16
# More than one command makes: a program that has searched this often will go on.
_USES_BEFORE_PAGING_IN = 40


class Engine:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.charts = Charts(snapshot)
        self.filters = Filters(self.charts)
        self._uses = 0
        self._scorers: dict[tuple[str, int], tuple[Bm25f, Scorer]] = {}

    def scorer(self, source: Source, scoring: Bm25f) -> Scorer:
        self._uses += 1
        if self._uses == _USES_BEFORE_PAGING_IN:
            threading.Thread(target=self.snapshot.page_in, daemon=True).start()
        # By identity: hashing the settings would take a twentieth of a search by words.
        known = self._scorers.get((source, id(scoring)))
        if known is None:
            if len(self._scorers) >= _MOST_SCORERS:
                self._scorers.clear()
            known = self._scorers[source, id(scoring)] = scoring, Scorer(self.snapshot, source, scoring)
        return known[1]

    def matcher(self, documents: Array | None = None) -> Matcher:
        return Matcher(self.charts, self.filters, self.snapshot.live if documents is None else documents)

    @cached_property
    def vectors(self) -> "Vectors":
        from medsift.search.dense import Vectors  # FAISS is slow to import, and many searches do without

        return Vectors(self.snapshot)

    @cached_property
    def encoder(self) -> Encoder:
        if not self.snapshot.shards:
            raise MedsiftError(f"the index has no vectors; add them with: medsift index {self.snapshot.folder}")
        try:
            return load_encoder(self.snapshot.settings["model"])
        except EncoderError as error:
            raise EncoderError(f"{error}. Meanwhile, --mode lexical, concept and ontology need no encoder") from error
