"""Chart review: a document, a patient's timeline, and marks on mentions."""

from typing import Literal

from flask import Response, render_template

from medsift.api.values import DocumentView, Field, Timeline, Unit
from medsift.webui.parameters import Comment, Id, Identified, Parameters, Place
from medsift.webui.responses import download
from medsift.webui.routes.search import Question
from medsift.webui.routing import Caller, Routes

routes = Routes()


class Reading(Question):
    id: Id
    unit: Unit = "document"
    """What has to meet `q`: with `patient`, a note that meets only part of it still shows its matches."""


class ReadingOnPage(Reading):
    field: Field = "text"
    at: Place | None = None  # where the mention to be inspected starts


class Marking(Parameters):
    id: Id
    """The document's."""
    field: Field = "text"
    start: Place
    end: Place
    verdict: Literal["correct", "incorrect", "unknown", "clear"]
    comment: Comment = ""


@routes.get("/api/document", "articles")
def read_document(caller: Caller, given: Reading) -> DocumentView:
    """A document.

    `document`, `age`, `sex` and `fields`: each with its text, sections, mentions and the matches of `q`.
    """
    view = caller.index.read(given.id, given.q or None, mode=given.mode, unit=given.unit, corrections=given.corrections)
    caller.audit("read", ids=(view.document.id, view.document.patient_id))
    return view


@routes.get("/document", "articles")
def document_page(caller: Caller, given: ReadingOnPage) -> str:
    view = read_document(caller, given)
    mentions = (mention for field in view.fields if field.name == given.field for mention in field.mentions)
    chosen = next((mention for mention in mentions if mention.start == given.at), None)
    return render_template("document.html", given=given, view=view, chosen=chosen)


@routes.get("/api/patient", "notes")
def read_patient(caller: Caller, given: Identified) -> Timeline:
    """A patient's timeline.

    `notes`, oldest first, and the `problems`, `medications` and `procedures` that they affirm.
    """
    timeline = caller.index.patient(given.id)
    caller.audit("patient", ids=(timeline.id,))
    return timeline


@routes.get("/patient", "notes")
def patient_page(caller: Caller, given: Identified) -> str:
    timeline = read_patient(caller, given)
    return render_template("patient.html", timeline=timeline, notes={note.id: note for note in timeline.notes})


@routes.action("/marks", "notes")
def mark(caller: Caller, given: Marking) -> object:
    """Mark a mention. One that is incorrect stops admitting its patient to cohorts."""
    marks, place, made = caller.index.marks, (given.id, given.field, given.start, given.end), None
    if given.verdict == "clear":
        marks.clear(*place)
    else:
        made = marks.set(*place, given.verdict, caller.user.name, given.comment)
    caller.audit("mark", f"{given.verdict}: {given.field} {given.start}-{given.end}", (given.id,))
    return {"mark": made}


@routes.get("/api/marks", "notes")
def list_marks(caller: Caller) -> dict[str, object]:
    """Every mark."""
    marks = caller.index.marks.all()
    caller.audit("read", "marks", (id for mark in marks for id in (mark.document_id, mark.patient_id)))
    return {"marks": marks}


@routes.get("/marks", "notes")
def marks_page(caller: Caller) -> str:
    return render_template("marks.html", **list_marks(caller))


@routes.get("/api/marks/export", "notes", files=("csv",))
def export_marks(caller: Caller) -> Response:
    """Download every mark."""
    marks = caller.index.marks
    caller.audit("export", "marks", (id for mark in marks.all() for id in (mark.document_id, mark.patient_id)))
    return download(marks.to_csv(), "marks", "csv")
