"""Judging results for a topic, to make TREC qrels."""

from typing import Annotated

from flask import Response, render_template
from pydantic import Field

from medsift.webui.parameters import Id, Name, Parameters, Text
from medsift.webui.responses import download
from medsift.webui.routing import Caller, Routes

routes = Routes()


class AnyTopic(Parameters):
    topic: Name | None = None


class Judging(Parameters):
    topic: Name
    id: Id
    """The document's."""
    grade: Annotated[int, Field(ge=0, le=3)] | None = None
    """None takes the judgement back."""
    q: Text = ""


@routes.get("/api/judgements", "articles")
def list_judgements(caller: Caller, given: AnyTopic) -> object:
    """The judged `topics` or, given one, its `grades` by document."""
    judgements = caller.index.judgements
    return {"grades": judgements.of(given.topic)} if given.topic else {"topics": judgements.topics()}


@routes.get("/judgements", "articles")
def judgements_page(caller: Caller) -> str:
    return render_template("judgements.html", topics=caller.index.judgements.topics())


@routes.action("/judgements", "articles")
def judge(caller: Caller, given: Judging) -> object:
    """Grade a document for a topic."""
    caller.index.judgements.set(given.topic, given.id, given.grade, caller.user.name, given.q)
    return {}


@routes.get("/api/judgements/export", "articles", files=("txt",))
def export_judgements(caller: Caller, given: AnyTopic) -> Response:
    """Download TREC qrels, for one topic or for all."""
    content = caller.index.judgements.to_qrels(given.topic)
    caller.audit("export", f"qrels of {given.topic or 'all topics'}")
    return download(content, "qrels", "txt")
