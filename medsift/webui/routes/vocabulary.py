"""The vocabulary browser."""

from typing import Annotated

from flask import render_template
from pydantic import Field

from medsift.webui.parameters import Id, Parameters
from medsift.webui.routing import Caller, Routes

routes = Routes()


class LookUp(Parameters):
    q: Annotated[str, Field(max_length=200)] = ""
    """A name, part of one, or a misspelling."""


class Keyed(Parameters):
    key: Id


@routes.get("/api/vocabulary", "articles")
def find_concepts(caller: Caller, given: LookUp) -> dict[str, object]:
    """The `terms` nearest to `q` or, without it, the `roots` of the tree; each with its count of documents."""
    concepts = caller.index.concepts
    return {"terms": concepts.find(given.q, 30)} if given.q else {"roots": concepts.roots()}


@routes.get("/vocabulary", "articles")
def vocabulary_page(caller: Caller, given: LookUp) -> str:
    return render_template("vocabulary.html", given=given, **find_concepts(caller, given))


@routes.get("/api/concept", "articles")
def read_concept(caller: Caller, given: Keyed) -> object:
    """A concept's names, cross-references, parents, children and counts of documents."""
    return caller.index.concepts.entry(given.key)


@routes.get("/concept", "articles")
def concept_page(caller: Caller, given: Keyed) -> str:
    return render_template("concept.html", entry=read_concept(caller, given))
