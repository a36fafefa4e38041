"""Validating a definition: a random sample, two blinded reviewers, and what they found."""

from typing import Literal

from flask import Response, render_template
from pydantic import Field

from medsift.api.values import Validation
from medsift.errors import UsageError
from medsift.webui.guards import users
from medsift.webui.parameters import Comment, Id, Name, Named, Place
from medsift.webui.responses import download, go_to, link
from medsift.webui.routing import Caller, Routes
from medsift.webui.users import OWNER

routes = Routes()

NOTES_ON_A_PAGE = 10


class Sampling(Named):
    cohort: Name
    """A saved cohort's name."""
    reviewers: list[Name] = Field(min_length=2, max_length=2)
    matching: int = Field(25, ge=0, le=1000)
    not_matching: int = Field(25, ge=0, le=1000)
    seed: Place = 1


class CaseId(Named):
    id: Id


class CaseOnPage(Named):
    id: Id | None = None
    offset: Place = 0


class Deciding(CaseId):
    verdict: Literal["include", "exclude", "unsure"]
    comment: Comment = ""


class Settling(CaseId):
    verdict: Literal["include", "exclude"]
    comment: Comment = ""


def colleagues(caller: Caller) -> list[str]:
    """Who sees the same notes as the caller, and so can open the caller's validations."""
    everyone = [*map(users().named, users().names()), OWNER]
    return [user.name for user in everyone if (user.role, user.study) == (caller.user.role, caller.user.study)]


def _summary(validation: Validation) -> dict[str, object]:
    shown = ("name", "cohort_name", "question", "reading", "unit", "seed", "reviewers", "progress")
    return {name: getattr(validation, name) for name in shown} | {"size": len(validation.ids)}


@routes.get("/api/validations", "notes")
def list_validations(caller: Caller) -> object:
    """The validations, with each reviewer's progress."""
    return {"validations": [*map(_summary, caller.index.validations.all())]}


@routes.post("/api/validations", "notes")
def create_validation(caller: Caller, given: Sampling) -> object:
    """Draw a seeded sample of a saved cohort's matches and non-matches, for two reviewers."""
    first, second = given.reviewers
    if not {first, second} <= set(colleagues(caller)):
        raise UsageError("each reviewer must be a user who sees the same notes as you")
    validations = caller.index.validations
    made = validations.create(given.name, given.cohort, (first, second), given.matching, given.not_matching, given.seed)
    caller.audit("save", f"validation {given.name} of {given.cohort}")
    return _summary(made)


@routes.post("/validations", "notes")
def create_validation_form(caller: Caller, given: Sampling) -> Response:
    create_validation(caller, given)
    return go_to(link("/validation", name=given.name))


@routes.get("/validations/new", "notes")
def sampling_page(caller: Caller, given: Named) -> str:
    cohort = caller.index.rerun_cohort(given.name).cohort
    return render_template("sampling.html", given=given, cohort=cohort, colleagues=colleagues(caller))


@routes.get("/api/validation", "notes")
def read_validation(caller: Caller, given: Named) -> object:
    """One validation.

    Its `ids`, the caller's own `decisions` and `next` case, and the `report`, which is null until both have finished.
    """
    validation, name = caller.index.validations.get(given.name), caller.user.name
    reviews = name in validation.reviewers
    return _summary(validation) | {
        "ids": validation.ids,
        "decisions": validation.decisions(name) if reviews else {},
        "next": validation.next(name) if reviews else None,
        "report": validation.report(),
    }


@routes.get("/validation", "notes")
def validation_page(caller: Caller, given: Named) -> str:
    validation = caller.index.validations.get(given.name)
    return render_template("validation.html", validation=validation, report=validation.report())


@routes.get("/api/validation/case", "notes")
def read_case(caller: Caller, given: CaseId) -> object:
    """The ids of a case's notes. It does not say whether the case matched."""
    case = caller.index.validations.get(given.name).case(given.id)
    caller.audit("review", f"validation {given.name}", (case.id, case.patient_id))
    return case


@routes.get("/validation/case", "notes")
def case_page(caller: Caller, given: CaseOnPage) -> Response | str:
    validation, name = caller.index.validations.get(given.name), caller.user.name
    if given.id is None:
        following = validation.next(name) if name in validation.reviewers else None
        return go_to(link("/validation/case" if following else "/validation", name=given.name, id=following))
    case = validation.case(given.id)
    shown = case.document_ids[given.offset : given.offset + NOTES_ON_A_PAGE]
    caller.audit("review", f"validation {given.name}", (case.id, case.patient_id, *shown))
    return render_template(
        "case.html",
        given=given,
        validation=validation,
        report=validation.report(),
        case=case,
        views=[caller.index.read(id) for id in shown],
        page=NOTES_ON_A_PAGE,
    )


@routes.action("/validation/decide", "notes")
def decide_case(caller: Caller, given: Deciding) -> object:
    """Record the caller's verdict on a case. Only its two reviewers may."""
    caller.index.validations.get(given.name).decide(given.id, given.verdict, caller.user.name, given.comment)
    caller.audit("decide", f"validation {given.name}", (given.id,))  # without the verdict, which is blind
    return {}


@routes.action("/validation/settle", "notes")
def settle_case(caller: Caller, given: Settling) -> object:
    """Settle a case that the reviewers left unresolved."""
    caller.index.validations.get(given.name).settle(given.id, given.verdict, caller.user.name, given.comment)
    caller.audit("decide", f"validation {given.name}: settled as {given.verdict}", (given.id,))
    return {}


@routes.get("/api/validation/export", "notes", files=("csv",))
def export_validation(caller: Caller, given: Named) -> Response:
    """Download the sample with both reviewers' verdicts, once both have finished."""
    validation = caller.index.validations.get(given.name)
    content = validation.to_csv()
    caller.audit("export", f"validation {given.name}", validation.ids)
    return download(content, "validation", "csv")
