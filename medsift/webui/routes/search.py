"""Searching: the results, their refinement and export, autocomplete and history."""

from typing import Annotated, Literal

from flask import Response, render_template
from pydantic import Field

from medsift.api.values import Corrections, Mode, Results, Sort, Unit
from medsift.errors import MedsiftError, UsageError
from medsift.webui.parameters import (
    MOST_EXPORTED,
    MOST_HITS,
    MOST_OFFSET,
    MOST_ON_A_PAGE,
    Id,
    Name,
    Parameters,
    Place,
    Text,
)
from medsift.webui.responses import download, go_to, link
from medsift.webui.routing import Caller, Routes

routes = Routes()

_DEEPEST = 100_000  # where an export stops looking for matches among related hits


class Question(Parameters):
    q: Text = ""
    """A question, or the query language."""
    mode: Mode = "hybrid"
    sense: list[Id] = Field([], max_length=50)
    """Another sense for a chip: its key, a space, and the key of the sense."""
    without: list[Id] = Field([], max_length=500)
    """Keys of descendants that the question's concepts are not to cover."""
    drop: list[Id] = Field([], max_length=50)
    """Keys of chips that are to be searched as plain words."""

    @property
    def senses(self) -> dict[str, str]:
        return {chip: sense for chip, _, sense in (pair.partition(" ") for pair in self.sense)}

    @property
    def corrections(self) -> Corrections | None:
        return Corrections(self.senses, self.without, self.drop) if self.sense or self.without or self.drop else None


class Search(Question):
    k: int = Field(10, ge=1, le=MOST_HITS)
    offset: int = Field(0, ge=0, le=MOST_OFFSET)
    unit: Unit = "document"
    where: Text | None = None
    """A query that each document must meet, such as a facet value's `where`."""
    sort: Sort = "relevance"
    collapse: bool = False
    """Fold near-duplicates into one hit."""
    like: Id | None = None
    """The id of a document to find more like."""
    relevant: list[Id] = Field([], max_length=100)
    """Ids of documents known to be relevant, to steer the ranking."""

    @property
    def is_asked(self) -> bool:
        return bool(self.q.strip() or self.like)


class SearchInJson(Search):
    explain: bool = False
    facets: bool = False
    """Add `facets`, `chips`, `loosenings`, `offset` and `has_more`."""


class SearchOnPage(Search):
    k: int = Field(10, ge=1, le=MOST_ON_A_PAGE)
    topic: Name | None = None
    why: Place | None = Field(None, exclude=True)  # the rank of the hit to explain; links do not carry it on


class Refinement(SearchOnPage):
    """The form of one chip."""

    chip: Id
    meaning: Id | None = None
    listed: Annotated[str, Field(max_length=30_000)] = ""
    kept: list[Id] = Field([], max_length=500)


class Export(Search):
    k: int = Field(MOST_EXPORTED, ge=1, le=MOST_EXPORTED)
    format: Literal["csv", "ris"] = "csv"


class Typed(Parameters):
    q: Text = ""
    k: int = Field(8, ge=1, le=50)


def _results(caller: Caller, given: Search, k: int) -> Results:
    if not given.is_asked:
        raise UsageError("give a query as q, or a document's id as like")
    return caller.index.search(
        given.q,
        k,
        given.mode,
        unit=given.unit,
        where=given.where,
        offset=given.offset,
        sort=given.sort,
        collapse=given.collapse,
        corrections=given.corrections,
        like=given.like,
        relevant=given.relevant,
    )


def _audited(caller: Caller, action: str, given: Search, results: Results) -> Results:
    asked = (given.q, given.like and f"like {given.like}", given.where and f"where {given.where}")
    shown = (id for hit in results for id in (hit.document.id, hit.document.patient_id))
    caller.audit(action, "; ".join(filter(None, asked)), shown)
    return results


@routes.get("/api/search", "articles")
def search(caller: Caller, given: SearchInJson) -> object:
    """Search.

    What `medsift search --json` prints: `total`, `reading`, `notes`, `suggestion` and `hits`.
    """
    results = _audited(caller, "search", given, _results(caller, given, given.k))
    extras = ("chips", "loosenings", "offset", "has_more")
    more = {name: getattr(results, name) for name in extras} | {"facets": results.facets()} if given.facets else {}
    return results.to_dict(given.explain) | more


@routes.get("/", "articles")
def search_page(caller: Caller, given: SearchOnPage) -> Response | str:
    index = caller.index
    if not given.is_asked:
        recent = index.history.recent(caller.user.name, 6)
        return render_template("home.html", given=given, counts=index.counts, recent=recent)
    try:
        results = _audited(caller, "search", given, _results(caller, given, given.k))
    except MedsiftError as error:
        return Response(render_template("search.html", given=given, results=None, problem=str(error)), 400)
    if given.q.strip() and not given.offset:
        index.history.add(caller.user.name, given.q, link("", given, topic=None)[1:], results.total)
    return render_template(
        "search.html",
        given=given,
        results=results,
        filters=index.where_parts(given.where) if given.where else [],
        grades=index.judgements.of(given.topic) if given.topic else {},
        has_notes=index.has_notes,
        most_offset=MOST_OFFSET,
        most_exported=MOST_EXPORTED,
    )


@routes.get("/refine", "articles")
def refine(given: Refinement) -> Response:
    """A browser sends the boxes that are ticked, and the URL is to name those that are not."""
    listed, senses = given.listed.split(), given.senses | {given.chip: given.meaning or given.chip}
    without = [key for key in given.without if key not in listed] + [key for key in listed if key not in given.kept]
    sense = [f"{chip} {key}" for chip, key in senses.items() if chip != key]
    form = dict.fromkeys(Refinement.model_fields.keys() - SearchOnPage.model_fields.keys())
    return go_to(link("/", given, sense=sense, without=without, offset=None, **form))


@routes.get("/api/search/export", "articles", files=("csv", "ris"))
def export_hits(caller: Caller, given: Export) -> Response:
    """Download a search's best `k` matches. Hits that are only related are left out."""
    for depth in (given.k + MOST_HITS, _DEEPEST):
        results = _results(caller, given, depth)
        results.hits = [hit for hit in results if not hit.related][: given.k]
        if len(results) == min(given.k, results.total):
            break
    _audited(caller, "export", given, results)
    return download(results.to_csv() if given.format == "csv" else results.to_ris(), "hits", given.format)


@routes.get("/api/complete", "articles")
def complete(caller: Caller, given: Typed) -> object:
    """Complete the last words of a question with the names of concepts.

    `completions`: each has the `text` that replaces the question from `start` on, and its `term`.
    """
    return {"completions": caller.index.concepts.complete_last(given.q, given.k)}


@routes.get("/api/history", "articles")
def history(caller: Caller) -> dict[str, object]:
    """The user's searches on the web pages, newest first."""
    return {"searches": caller.index.history.recent(caller.user.name, 200)}


@routes.get("/history", "articles")
def history_page(caller: Caller) -> str:
    return render_template("history.html", **history(caller))


@routes.action("/history/clear", "articles")
def clear_history(caller: Caller) -> object:
    """Forget the user's searches. The audit trail keeps them."""
    caller.index.history.clear(caller.user.name)
    return {}
