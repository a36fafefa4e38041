"""Which of a row's columns fill which of a Document's fields."""

import re
from collections.abc import Iterable, Mapping

from medsift.errors import UsageError

# Each field, and the names under which it is found unaided, best first.
USUAL_NAMES = {
    "id": ("id", "_id", "note_id", "doc_id", "document_id", "report_id", "pmid"),
    "text": ("text", "contents", "note_text", "report_text"),
    "title": ("title",),
    "abstract": ("abstract",),
    "patient_id": ("patient_id", "person_id", "subject_id", "pat_id", "mrn"),
    "visit_id": ("visit_id", "encounter_id", "visit_occurrence_id", "hadm_id"),
    "date": ("date", "note_date", "chart_date", "chart_time"),
    "type": ("type", "note_type"),
    "sex": ("sex", "gender"),
    "birth_date": ("birth_date", "date_of_birth", "dob"),
    "codes": ("codes",),
}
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
    for field, usual in USUAL_NAMES.items():
        candidates = [name for wanted in usual if (name := column(wanted)) and name not in taken]
        if candidates and field not in chosen:
            found[field] = candidates[0]
    return found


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
    if "id" not in found:
        return f"no id column{seen}; name it with --column id=NAME"
    if not CONTENT & found.keys():
        return f"no text column{seen}; name it with --column text=NAME"
    return None
