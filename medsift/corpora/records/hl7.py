"""HL7 v2 documents (MDM) and results (ORU). A feed tells of a report many times, and the last word on it stands."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from medsift.corpora.document import Change, Removal
from medsift.corpora.records.hl7_messages import HEADER, Message, Segment, messages
from medsift.corpora.records.hl7_observations import is_retracted, report_text
from medsift.corpora.records.notes import NoTextError, curie, day, note
from medsift.corpora.rows import Options, content_id
from medsift.corpora.source import Source
from medsift.errors import InputError

_ABSENT = Segment([""], "|^~\\&")
_ADDENDA, _REPLACEMENTS, _CANCELLATION = ("T05", "T06"), ("T09", "T10"), "T11"
_DOCUMENT_TYPES = {
    "AR": "Autopsy report",
    "CD": "Cardiodiagnostics",
    "CN": "Consultation",
    "DI": "Diagnostic imaging",
    "DS": "Discharge summary",
    "ED": "Emergency department report",
    "HP": "History and physical examination",
    "OP": "Operative report",
    "PN": "Procedure note",
    "PR": "Progress note",
    "SP": "Surgical pathology",
    "TS": "Transfer summary",
}


@dataclass(slots=True)
class _Report:
    """A TXA or an OBR, with the segments that stand over it and under it."""

    message: Message
    head: Segment
    patient: Segment
    visit: Segment
    body: list[Segment] = field(default_factory=list)

    @property
    def event(self) -> str:
        return self.message.segments[0].get(9, 2)

    @property
    def id(self) -> str:
        head = self.head
        if head.name == "OBR":  # the tests of one order share its number
            return f"{order}^{head.get(4)}".rstrip("^") if (order := head.get(3) or head.get(2)) else self._digest()
        number = head.get(12) or head.get(12, 3) or self._digest()
        # An addendum that is sent under its parent's number must not take the parent's place.
        return f"{number}#{self._digest()}" if self.event in _ADDENDA and head.get(13) in ("", number) else number

    @property
    def patient_id(self) -> str:
        known = [parts for parts in self.patient.repetitions(3) if parts[0]]
        best = min(known, key=lambda parts: (parts[4] not in ("MR", "MRN"), parts[4] == "SS"), default=None)
        return best[0] if best else self.patient.get(2)

    @property
    def results(self) -> list[Segment]:
        return [segment for segment in self.body if segment.name == "OBX"]

    @property
    def withdrawn(self) -> bool:
        if self.head.name == "TXA":
            return self.event == _CANCELLATION or self.head.get(19) == "CA"
        return self.head.get(25) == "X" or (bool(self.results) and all(map(is_retracted, self.results)))

    def _digest(self) -> str:
        return content_id(self.patient_id, self.head.raw(4), self.head.raw(7), *(each.raw(5) for each in self.results))


def recognises(source: Source, head: str, options: Options) -> bool:
    return HEADER.match(head.lstrip()) is not None


def read_together(sources: Sequence[Source], options: Options) -> Iterator[Change | InputError]:
    # Files are not always named in the order that they were sent.
    latest: dict[tuple[str, str], tuple[str, int]] = {}
    parents = defaultdict[tuple[str, str], set[str]](set)  # only the first message about a replacement need name them
    for number, (_, report) in enumerate(_all_reports(sources)):
        if isinstance(report, _Report):
            key, sent = (report.id, report.patient_id), report.message.segments[0].get(7)[:14].partition("+")[0]
            latest[key] = max(latest.get(key, ("", 0)), (sent.partition("-")[0].ljust(14, "0"), number))
            if report.event in _REPLACEMENTS:
                parents[key].add(report.head.get(13))
    outdated = Counter[Source]()
    standing = {number for _, number in latest.values()}
    for number, (source, report) in enumerate(_all_reports(sources)):
        if isinstance(report, str):
            options.on_skipped(source.path, report)
        elif isinstance(report, InputError):
            yield report
        elif number in standing:
            yield from _change(source, report, sorted(parents.get((report.id, report.patient_id), ())), options)
        else:
            outdated[source] += 1
    for source, count in outdated.items():
        options.on_skipped(source.path, f"reports that a later message gives again: {count}")


def _all_reports(sources: Sequence[Source]) -> Iterator[tuple[Source, _Report | InputError | str]]:
    """A string tells what was passed over."""
    for source in sources:
        textless = Counter[str]()
        try:
            for message in messages(source):
                if isinstance(message, InputError):
                    yield source, message
                    continue
                header = message.segments[0]
                reports = _reports(message)
                if not reports and header.get(9) in ("MDM", "ORU", ""):
                    yield (
                        source,
                        InputError(source.path, message.line, "the message has no TXA or OBR; is it cut short?"),
                    )
                    continue
                telling = [each for each in reports if each.withdrawn or any(obx.raw(5) for obx in each.results)]
                yield from ((source, report) for report in telling)
                textless["^".join(header.repetitions(9)[0][:2])[:7]] += not telling
        except InputError as error:
            yield source, error
        if +textless:
            counts = ", ".join(f"{count} {kind}" for kind, count in (+textless).most_common(10))
            yield source, f"messages with no report text ({counts})"


def _reports(message: Message) -> list[_Report]:
    opener = "OBR" if message.segments[0].get(9) in ("ORU", "OUL") else "TXA"
    reports: list[_Report] = []
    patient = visit = _ABSENT
    body: list[Segment] = []
    for segment in message.segments:
        if segment.name == "PID":
            patient, visit, body = segment, _ABSENT, []
        elif segment.name == "PV1":
            visit = segment
        elif segment.name == opener:
            reports.append(_Report(message, segment, patient, visit))
            body = reports[-1].body
        elif segment.name in ("OBX", "NTE"):
            body.append(segment)
        elif segment.name == "SPM":  # what follows describes the specimen
            body = []
    return reports


def _change(source: Source, report: _Report, replaces: list[str], options: Options) -> Iterator[Change | InputError]:
    line = report.message.line

    def on_skipped(why: str) -> None:
        options.on_skipped(source.path, f"line {line}: {why}")

    if report.withdrawn:
        yield Removal(report.id, str(source.path), line, report.patient_id)
        return
    try:
        yield note(source, line, _fields(report) | {"text": report_text(report.body, on_skipped)}, tuple(replaces))
    except NoTextError as error:
        on_skipped(str(error))
    except ValueError as error:
        yield InputError(source.path, line, str(error))


def _fields(report: _Report) -> dict[str, object]:
    head, header = report.head, report.message.segments[0]
    if head.name == "TXA":
        kind, title = head.get(2, 2) or _DOCUMENT_TYPES.get(head.get(2), head.get(2)), head.get(25)
        date, status = head.get(4) or head.get(6) or head.get(7), head.get(17)
    else:
        kind, title = head.get(4, 2) or head.get(4), ""
        date, status = head.get(7) or head.get(22), head.get(25)
    one_patient = sum(segment.name == "PID" for segment in report.message.segments) == 1
    diagnoses = [segment for segment in report.message.segments if segment.name == "DG1" and one_patient]
    return {
        "id": report.id,
        "title": title,
        "type": kind,
        "patient_id": report.patient_id,
        "visit_id": report.visit.get(19) or report.patient.get(18),
        "date": day(date or header.get(7)),
        "sex": {"F": "female", "M": "male"}.get(report.patient.get(8)),
        "birth_date": day(report.patient.get(7)),
        # An admitting or a working diagnosis is a guess.
        "codes": [curie(each.get(3, 3) or each.get(2), each.get(3)) for each in diagnoses if each.get(6) == "F"],
        "status": status,
    }
