"""Semantic search over clinical records and biomedical literature."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from medsift.errors import InputError, MedsiftError, QueryError, UsageError

if TYPE_CHECKING:
    from medsift.api.building import ReadOptions
    from medsift.api.evaluation import evaluate
    from medsift.api.index import Index
    from medsift.corpora.document import Document
    from medsift.indexer.fields import Bm25f
    from medsift.indexer.study import Study
    from medsift.search.settings import Settings

# Imported on first use, since numba and numpy would make `medsift --help` wait.
_HOMES = {
    "Bm25f": "indexer.fields",
    "Document": "corpora.document",
    "Index": "api.index",
    "ReadOptions": "api.building",
    "Settings": "search.settings",
    "Study": "indexer.study",
    "evaluate": "api.evaluation",
}

__all__ = [
    "Bm25f",
    "Document",
    "Index",
    "InputError",
    "MedsiftError",
    "QueryError",
    "ReadOptions",
    "Settings",
    "Study",
    "UsageError",
    "evaluate",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'medsift' has no attribute {name!r}")
    return getattr(import_module(f"medsift.{_HOMES[name]}"), name)
