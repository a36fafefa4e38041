"""Results with all that a page of them shows. Nothing here costs anything until it is asked for."""

from pathlib import Path
from typing import cast

from medsift.browse.catalogue import BrowsingEngine
from medsift.browse.corrections import Chip, chips
from medsift.browse.downloads import hits_to_csv, hits_to_ris
from medsift.browse.facets import Facet, facets
from medsift.browse.loosening import Loosening, loosenings
from medsift.browse.paging import RefinedSearch
from medsift.cohorts.export import write_private
from medsift.corpora.source import StrPath
from medsift.errors import UsageError
from medsift.search import hits
from medsift.search.lazy import lazy


class Results(hits.Results):
    @property
    def _engine(self) -> BrowsingEngine:
        return cast(BrowsingEngine, self._search.engine)

    @property
    def _is_by_example(self) -> bool:
        return isinstance(self._search, RefinedSearch) and self._search.by_example

    @property
    def offset(self) -> int:
        return self._search.refinements.offset if isinstance(self._search, RefinedSearch) else 0

    @lazy
    def has_more(self) -> bool:
        """Whether another page would have hits. Related ones count, so the total cannot tell."""
        return bool(self.hits) and len(self._search.top(len(self) + 1)[0]) > len(self)

    @lazy
    def chips(self) -> list[Chip]:
        """The concepts that the question was taken to name."""
        return [] if self._is_by_example else chips(self._engine, self._search.question)

    def facets(self, limit: int = 8) -> list[Facet]:
        """Counted over all the matches, in the search's unit. `limit` is for the concepts and the types."""
        if limit < 1:
            raise UsageError("the limit must be 1 or more")
        return facets(self._engine, self._search, limit)

    @lazy
    def loosenings(self) -> list[Loosening]:
        """If nothing matches, the changes with which something would."""
        return [] if self.total or self._is_by_example else loosenings(self._search)

    def export(self, path: StrPath) -> None:
        """Writes a .csv or .ris file that only its owner can read."""
        writer = {".csv": self.to_csv, ".ris": self.to_ris}.get(Path(path).suffix.lower())
        if writer is None:
            raise UsageError(f"hits are exported to a file that ends in .csv or .ris, not {Path(path).name}")
        write_private(Path(path), writer())

    def to_csv(self) -> bytes:
        return hits_to_csv(self, self.offset + 1)

    def to_ris(self) -> bytes:
        return hits_to_ris(self)
