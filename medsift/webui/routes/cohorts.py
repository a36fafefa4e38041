"""Building a cohort, saving it, running it again and exporting it."""

from collections.abc import Sequence
from typing import Literal

from flask import Response, render_template
from pydantic import Field

from medsift.api.values import Cohort, Member, Unit
from medsift.errors import MedsiftError, UsageError
from medsift.webui.parameters import MOST_HITS, Id, Name, Named, Parameters, Place, Text
from medsift.webui.responses import download, go_to, link
from medsift.webui.routing import Caller, Routes

routes = Routes()

PAGE = 25


class Criteria(Parameters):
    q: Text = ""
    """A sentence, or the query language."""
    include: list[Text] = Field([], max_length=30)
    """Rows of criteria that a member meets."""
    exclude: list[Text] = Field([], max_length=30)
    """Rows of criteria that no member meets."""
    without: list[Id] = Field([], max_length=500)
    """Keys of descendants that are not to admit anyone."""
    unit: Unit = "patient"
    include_possible: bool = False

    @property
    def has_rows(self) -> bool:
        return bool(self.include or self.exclude)


class Listing(Parameters):
    k: int = Field(100, ge=0, le=MOST_HITS)
    """How many members to list."""
    offset: Place = 0
    evidence: bool = False
    """Add the notes' sentences."""


class CriteriaInJson(Criteria, Listing):
    pass


class CriteriaOnPage(Criteria):
    offset: Place = 0
    rows: bool = False  # show rows, though none is filled in yet


class SavedInJson(Named, Listing):
    pass


class SavedOnPage(Named):
    offset: Place = 0


class Saving(Criteria, Named):
    pass


class Export(Criteria):
    name: Name | None = None
    """A saved cohort, in place of criteria."""
    format: Literal["csv", "xlsx"] = "csv"
    evidence: bool = False


def _cohort(caller: Caller, given: Criteria) -> Cohort:
    if not given.q.strip() and not given.has_rows:
        raise UsageError("give a sentence as q, or rows as include and exclude")
    index = caller.index
    criteria = index.criteria([*filter(None, [given.q]), *given.include], given.exclude) if given.has_rows else given.q
    return index.cohort(criteria, unit=given.unit, include_possible=given.include_possible, exclude=given.without)


def audit_members(caller: Caller, action: str, cohort: Cohort, members: Sequence[Member]) -> None:
    caller.audit(action, cohort.reading, (id for member in members for id in (member.id, member.patient_id)))


def _members(caller: Caller, cohort: Cohort, offset: int, limit: int) -> list[Member]:
    members = cohort.members(offset, limit)
    audit_members(caller, "cohort", cohort, members)
    return members


def _listed(caller: Caller, cohort: Cohort, given: Listing) -> dict[str, object]:
    steps = zip(cohort.attrition, cohort.criteria, strict=True)
    return {
        "total": len(cohort),
        **{name: getattr(cohort, name) for name in ("population", "unit", "reading", "notes", "demographics")},
        "attrition": [{"step": step, "admitted": criterion.admitted} for step, criterion in steps],
        "members": [member.to_dict(given.evidence) for member in _members(caller, cohort, given.offset, given.k)],
    }


@routes.get("/api/cohort", "notes")
def build_cohort(caller: Caller, given: CriteriaInJson) -> object:
    """Every patient, visit or note that meets the criteria.

    `total`, `population`, `reading`, `notes`, `demographics`, `attrition`, and `k` of the `members` from `offset` on.
    """
    return _listed(caller, _cohort(caller, given), given)


@routes.get("/cohort", "notes")
def builder_page(caller: Caller, given: CriteriaOnPage) -> str:
    cohort, members, problem, left_out = None, [], None, []
    if given.q.strip() or given.has_rows:
        try:
            cohort = _cohort(caller, given)
            members = _members(caller, cohort, given.offset, PAGE)
            left_out = [caller.index.concepts.entry(key).term for key in given.without]
        except MedsiftError as error:  # criteria that are half typed are no failure of the page
            cohort, problem = None, str(error)
    return render_template(
        "builder.html", given=given, cohort=cohort, members=members, page=PAGE, problem=problem, left_out=left_out
    )


@routes.get("/api/cohort/export", "notes", files=("csv", "xlsx"))
def export_cohort(caller: Caller, given: Export) -> Response:
    """Download every member of a cohort."""
    cohort = caller.index.rerun_cohort(given.name).cohort if given.name else _cohort(caller, given)
    audit_members(caller, "export", cohort, cohort.members())
    return download(cohort.to_bytes(given.format, given.evidence), "cohort", given.format)


@routes.post("/api/cohorts", "notes")
def save_cohort(caller: Caller, given: Saving) -> object:
    """Save a definition, and who meets it now, under a name."""
    definition = caller.index.save_cohort(given.name, _cohort(caller, given), caller.user.name)
    caller.audit("save", f"{given.name}: {definition.reading}", definition.ids)
    return definition


@routes.post("/cohorts", "notes")
def save_cohort_form(caller: Caller, given: Saving) -> Response:
    save_cohort(caller, given)
    return go_to(link("/cohorts/saved", name=given.name))


@routes.get("/api/cohorts", "notes")
def list_cohorts(caller: Caller) -> dict[str, object]:
    """The saved definitions, each with the `total` that met it when it was saved."""
    shown = ("name", "saved_at", "saved_by", "question", "reading", "unit", "include_possible")
    return {
        "cohorts": [
            {name: getattr(saved, name) for name in shown} | {"total": len(saved.ids)}
            for saved in caller.index.saved_cohorts()
        ]
    }


@routes.get("/cohorts", "notes")
def cohorts_page(caller: Caller) -> str:
    return render_template("cohorts.html", validations=caller.index.validations.all(), **list_cohorts(caller))


@routes.get("/api/cohorts/saved", "notes")
def rerun_cohort(caller: Caller, given: SavedInJson) -> object:
    """Run a saved definition again.

    As /api/cohort, with the ids of those who have `joined` and `left` since it was saved.
    """
    rerun = caller.index.rerun_cohort(given.name)
    return _listed(caller, rerun.cohort, given) | {"joined": rerun.joined, "left": rerun.left}


@routes.get("/cohorts/saved", "notes")
def saved_page(caller: Caller, given: SavedOnPage) -> str:
    rerun = caller.index.rerun_cohort(given.name)
    members = _members(caller, rerun.cohort, given.offset, PAGE)
    queue = caller.index.review(given.name)
    return render_template("saved.html", given=given, rerun=rerun, members=members, page=PAGE, queue=queue)
