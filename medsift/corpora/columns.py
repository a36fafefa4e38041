"""Which of a row's columns fill which of a Document's fields."""

import re
from collections.abc import Callable, Iterable, Mapping

from medsift.errors import UsageError

# Each field, and the names under which it is found unaided, best first: ours, then OMOP's, MIMIC's, Epic's and others.
_NAMES = {
    "id": "id _id note_id doc_id document_id report_id pmid",
    "text": "text contents note_text report_text document_text",
    "title": "title note_title",
    "abstract": "abstract",
    "patient_id": "patient_id person_id subject_id pat_id mrn pat_mrn_id patient_mrn medical_record_number patient_num "
    "patient_number patient_durable_key empi patient_no patient_key patient_identifier patient_code pt_id mrn_number "
    "hospital_number hospital_no nhs_number nhs_no participant_id",
    "visit_id": "visit_id encounter_id visit_occurrence_id hadm_id pat_enc_csn_id csn encounter_csn encounter_num "
    "encounter_number visit_number encounter_key admission_id",
    "date": "date note_date chart_date chart_time note_datetime",
    "type": "type note_type",
    "sex": "sex gender",
    "birth_date": "birth_date date_of_birth dob",
    "codes": "codes",
    "line": "line note_line line_number line_num line_no line_nbr",  # numbers the rows of a note that is split
}
# These mean other things in a table of articles or posts, so they count only beside a patient or a visit.
_NAMES_IN_NOTES = {
    "id": "note_key clinical_note_key report_number accession_number accession order_proc_id row_id",
    "text": "note_txt note_body note_content clinical_note narrative note report body content notes",
    "title": "document_title report_title",
    "date": "date_of_service service_date date_of_service_dttm report_date report_date_time document_date exam_date "
    "study_date contact_date encounter_date visit_date create_instant_dttm entry_instant_dttm date_of_visit "
    "date_of_note dos clinic_date appointment_date letter_date procedure_date date_time discharge_date",
    "type": "document_type doc_type report_type ip_note_type note_type_name category note_source_value",
    "sex": "patient_sex patient_gender gender_concept_id",
    "birth_date": "birth_datetime patient_dob",
    "codes": "diagnosis_codes icd_codes icd10_codes",
}
# In a table of articles or trials, which has one of the second set, these name no patient.
_LOOSE_PATIENT_NAMES = ("patient", "pt", "participant", "study_id", "study_number", "study_no", "research_id")
_BIBLIOGRAPHIC = ("abstract", "pmid", "doi", "authors", "journal", "publication_year", "nct_id", "nct_number")
USUAL_NAMES = {field: tuple(names.split()) for field, names in _NAMES.items()}
CONTENT = frozenset({"text", "title", "abstract"})


def bare(name: str) -> str:
    """`Patient ID`, `patientId` and `PATIENT_ID` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def checked(columns: Mapping[str, str] | None) -> dict[str, str]:
    """The user's choice of columns, keyed by our own spelling of each field."""
    fields = {bare(field): field for field in USUAL_NAMES}
    for field in columns or {}:
        if bare(field) not in fields:
            raise UsageError(f"there is no field '{field}' to map a column to; choose from {', '.join(USUAL_NAMES)}")
    return {fields[bare(field)]: column for field, column in (columns or {}).items()}


def match(names: Iterable[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Maps each field that the row has to the name of its column."""
    names = list(names)
    by_bare = {bare(name): name for name in reversed(names)}

    def column(wanted: str) -> str | None:
        return wanted if wanted in names else by_bare.get(bare(wanted))

    found = {field: name for field, wanted in chosen.items() if (name := column(wanted))}
    taken = set(found.values())

    def find(field: str, usual: Iterable[str]) -> None:
        candidates = [name for wanted in usual if (name := column(wanted)) and name not in taken]
        if candidates and field not in chosen:
            found.setdefault(field, candidates[0])

    for field, usual in USUAL_NAMES.items():
        find(field, usual)
    if not any(map(column, _BIBLIOGRAPHIC)):
        find("patient_id", _LOOSE_PATIENT_NAMES)
    if "patient_id" in found or "visit_id" in found:
        for field, others in _NAMES_IN_NOTES.items():
            find(field, others.split())
    elif not found.keys() & {"title", "abstract"}:
        find("date", _NAMES_IN_NOTES["date"].split())
    return found


def past_empty(names: Iterable[str], chosen: Mapping[str, str], is_empty: Callable[[str], bool]) -> dict[str, str]:
    """The user's choice of columns, and for a field whose best column is empty throughout, the next best.

    Never row by row, since one patient would get two ids, or two patients one.
    """
    names, settled = list(names), dict(chosen)
    for field, best in match(names, chosen).items():
        left, column = names, best
        while field not in ("id", "line", *chosen):
            left = [name for name in left if name != column]
            rival = match(left, chosen).get(field)
            if rival is None or not is_empty(column):
                break
            settled[field] = column = rival
    return settled


def lack(names: Iterable[str], chosen: Mapping[str, str]) -> str | None:
    """Why rows with these columns cannot be documents, if they cannot."""
    names = [name for name in names if name.strip()]
    found = match(names, chosen)
    # In a table with no header these would be a patient's data, so only plain names are repeated.
    plain = names and all(re.fullmatch(r"[^\W\d][\w.-]{0,39}( [\w.-]{1,12})?", name.strip()) for name in names)
    seen = f" among {', '.join(names[:30])}" if plain else ""
    for field, wanted in chosen.items():
        if field not in found:
            return f"no column '{wanted}'{seen}; correct --column {field}={wanted}"
    if "id" not in found and "patient_id" not in found:  # a patient's note can be given an id from what it says
        return f"no id column{seen}; name it with --column id=NAME"
    if not CONTENT & found.keys():
        return f"no text column{seen}; name it with --column text=NAME"
    return None
