"""What a first reading of a FHIR export learns, so that the second can join each note to it. No text is kept."""

import contextlib
import datetime
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from medsift.corpora.json_rows import at
from medsift.corpora.records.fhir_resources import Resource, address, string, strings
from medsift.corpora.records.notes import curie
from medsift.corpora.rows import content_id

NOTES = ("DocumentReference", "DiagnosticReport", "Composition")
# A code affirms its disease, so it is taken only from a Condition that nobody has doubted.
_DOUBTED = frozenset({"refuted", "entered-in-error", "differential", "provisional", "unconfirmed"})


class Person(NamedTuple):
    sex: str = ""
    birth_date: str = ""


class Visit(NamedTuple):
    patient: str = ""
    date: str = ""
    conditions: tuple[str, ...] = ()


class _Condition(NamedTuple):
    patient: str
    visit: str
    codes: tuple[str, ...]


class Twin(NamedTuple):
    """A note that may be in the export again as the other type of resource."""

    key: str
    patient: str
    visit: str
    day: str
    withdrawn: bool


@dataclass(slots=True)
class Links:
    people: dict[str, Person] = field(default_factory=dict)
    visits: dict[str, Visit] = field(default_factory=dict)
    binaries: set[str] = field(default_factory=set)
    _conditions: dict[str, _Condition] = field(default_factory=dict)
    _visit_conditions: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _other_names: dict[str, str] = field(default_factory=dict)
    _updated: dict[str, float] = field(default_factory=dict)
    _twins: dict[str, list[Twin]] = field(default_factory=lambda: defaultdict(list))

    def add(self, resource: Resource) -> None:
        kind, key, content = resource.type, resource.key, resource.content
        if kind not in (*NOTES, "Patient", "Encounter", "Condition", "Binary") or self.is_outdated(resource):
            return
        if key and (updated := _updated(resource)):
            self._updated[key] = updated
        if key and resource.full_url.startswith("urn:"):
            self._other_names[resource.full_url] = key
        for identifier in at(content, "identifier") + at(content, "masterIdentifier") if key else ():
            self._other_names[_search(kind, identifier)] = key
        if kind == "Patient":
            self.people[key] = person(content)
        elif kind == "Encounter":
            conditions = tuple(map(address, strings(content, "diagnosis.condition.reference")))
            self.visits[key] = Visit(subject(content), string(content, "period.start"), conditions)
        elif kind == "Condition":
            condition = _Condition(subject(content), encounter(content), _codes(content))
            self._conditions[key or f"#{len(self._conditions)}"] = condition
        elif kind == "Binary":
            self.binaries.add(key)
        else:
            for digest in _digests(content):
                self._twins[digest].append(_twin(resource))

    def finish(self) -> None:
        """References may point ahead, so they are followed only now."""
        for key, condition in self._conditions.items():
            if condition.visit:
                self._visit_conditions[self.resolve(condition.visit)].append(key)

    def resolve(self, reference: str) -> str:
        return self._other_names.get(reference, reference)

    def is_outdated(self, resource: Resource) -> bool:
        """Whether the export also holds a later version, as a history or a run of incremental exports does."""
        return 0 < _updated(resource) < self._updated.get(resource.key, 0)

    def codes(self, visit: str, patient: str) -> list[str]:
        keys = [*self._visit_conditions.get(visit, ()), *map(self.resolve, self.visits.get(visit, Visit()).conditions)]
        conditions = [self._conditions[key] for key in keys if key in self._conditions]
        own = [each for each in conditions if self.resolve(each.patient) in (patient, "")]
        return sorted({code for condition in own for code in condition.codes})

    def twins(self, resource: Resource) -> list[Twin]:
        """The resources of the other type with the same attachment, patient and occasion."""
        own = _twin(resource)

        def same(other: Twin) -> bool:
            if other.key.startswith(f"{resource.type}/") or self.resolve(other.patient) != self.resolve(own.patient):
                return False
            if own.visit and other.visit:
                return self.resolve(own.visit) == self.resolve(other.visit)
            return own.day == other.day or not (own.day and other.day)

        return [other for digest in _digests(resource.content) for other in self._twins.get(digest, ()) if same(other)]


def reference(content: Any, path: str, kind: str) -> str:
    """A reference as an address, or as a search if it is by identifier."""
    for target in at(content, path):
        written = string(target, "reference")
        if written.startswith("#"):  # a contained resource, whose id means nothing outside its container
            target = contained(content, written)
        elif written:
            return address(written)
        for identifier in at(target, "identifier"):
            return _search(kind, identifier)
    return ""


def contained(content: Any, written: str) -> dict[str, Any]:
    return next((each for each in at(content, "contained") if f"#{string(each, 'id')}" == written != "#"), {})


def subject(content: Any) -> str:
    return reference(content, "subject", "Patient")


def encounter(content: Any) -> str:
    return reference(content, "encounter", "Encounter") or reference(content, "context.encounter", "Encounter")


def person(patient: Any) -> Person:
    return Person(string(patient, "gender"), string(patient, "birthDate"))


def attachments(content: Any) -> list[Any]:
    return at(content, "content.attachment") + at(content, "presentedForm")


def note_date(content: Any) -> str:
    paths = ("date", "content.attachment.creation", "context.period.start")
    return string(content, *paths, "effectiveDateTime", "effectivePeriod.start", "issued")


def is_withdrawn(content: Any) -> bool:
    return "entered-in-error" in (string(content, "status"), string(content, "docStatus"))


def _search(kind: str, identifier: Any) -> str:
    return f"{kind}?identifier={string(identifier, 'system')}|{string(identifier, 'value')}"


def _codes(condition: Any) -> tuple[str, ...]:
    if _DOUBTED.intersection(strings(condition, "verificationStatus.coding.code")):
        return ()
    codes = (curie(string(coding, "system"), string(coding, "code")) for coding in at(condition, "code.coding"))
    return tuple(filter(None, codes))


def _twin(resource: Resource) -> Twin:
    content = resource.content
    return Twin(resource.key, subject(content), encounter(content), note_date(content)[:10], is_withdrawn(content))


def _digests(content: Any) -> set[str]:
    # With the patient left out, a stock text such as "Normal study" would make one very long list.
    patient = subject(content).replace(":", "/").rpartition("/")[2]
    said = (string(each, "data") or address(string(each, "url")) for each in attachments(content))
    return {content_id(patient, each) for each in said if each and not each.startswith("#")}


def _updated(resource: Resource) -> float:
    with contextlib.suppress(ValueError, OverflowError):
        return datetime.datetime.fromisoformat(string(resource.content, "meta.lastUpdated")).timestamp()
    return 0
