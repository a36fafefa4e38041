"""The review queue of a saved cohort."""

from typing import Literal

from flask import Response, render_template

from medsift.webui.parameters import Comment, Id, Named
from medsift.webui.responses import download, go_to, link
from medsift.webui.routes.cohorts import audit_members
from medsift.webui.routing import Caller, Routes

routes = Routes()


class Position(Named):
    id: Id | None = None
    """The member to show. By default, the next that is undecided."""
    after: Id | None = None
    """Where the search for that next one begins."""


class Deciding(Named):
    id: Id
    verdict: Literal["include", "exclude", "unsure", "clear"]
    comment: Comment = ""


@routes.get("/api/review", "notes")
def read_review(caller: Caller, given: Position) -> object:
    """The review of a saved cohort.

    `progress`, `decisions` by id, and a `member` with its evidence, which is null once all are decided.
    """
    queue = caller.index.review(given.name)
    id = given.id or queue.next(given.after)
    members = [queue.cohort.member(id)] if id else []
    audit_members(caller, "review", queue.cohort, members)
    member = members[0].to_dict(evidence=True) if members else None
    return {"progress": queue.progress, "decisions": queue.decisions, "member": member}


@routes.get("/review", "notes")
def review_page(caller: Caller, given: Position) -> Response | str:
    queue = caller.index.review(given.name)
    if given.id is None:
        following = queue.next(given.after)
        return go_to(
            link("/review", name=given.name, id=following) if following else link("/cohorts/saved", name=given.name)
        )
    member = queue.cohort.member(given.id)
    audit_members(caller, "review", queue.cohort, [member])
    return render_template("review.html", given=given, queue=queue, member=member, ids=queue.cohort.ids)


@routes.action("/review", "notes")
def decide_member(caller: Caller, given: Deciding) -> object:
    """Decide whether a member belongs, or take a decision back."""
    queue, decision = caller.index.review(given.name), None
    if given.verdict == "clear":
        queue.undo(given.id)
    else:
        decision = queue.decide(given.id, given.verdict, caller.user.name, given.comment)
    caller.audit("decide", f"{given.name}: {given.verdict}", (given.id,))
    return {"decision": decision}


@routes.get("/api/review/export", "notes", files=("csv",))
def export_review(caller: Caller, given: Named) -> Response:
    """Download the members with their decisions."""
    queue = caller.index.review(given.name)
    audit_members(caller, "export", queue.cohort, queue.cohort.members())
    return download(queue.to_csv(), "review", "csv")
