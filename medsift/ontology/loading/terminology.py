"""What a user's terminology says, whatever its format, and the form in which it is stored."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from medsift.arrays import Array, Strings
from medsift.ontology.tables import rows

DATA = Path(__file__).parent / "data"
UNDATED = "undated"

# The merge treats some terminologies in their own way. Sources of one family amend each other.
Family = Literal["snomed", "mesh", "icd", "site", "umls", "omop", "ontology"]

_PREFIXES = {
    **dict.fromkeys(("SNOMED", "SCTID", "SNOMEDCT"), "SNOMEDCT"),
    **dict.fromkeys(("MSH", "MESH"), "MESH"),
    **dict.fromkeys(("MDR", "MEDDRA"), "MEDDRA"),
    **{"UMLS_CUI": "UMLS", "NCI": "NCIT", "MIM": "OMIM", "ORDO": "ORPHANET", "ICD9": "ICD9CM", "HPO": "HP"},
    "LNC": "LOINC",
}


@dataclass(slots=True)
class Term:
    """One concept. Others are referred to by CURIE. A term with no name amends one that another source defines."""

    id: str
    name: str = ""
    type: str = ""  # empty where the source does not say
    synonyms: tuple[str, ...] = ()
    entry_terms: tuple[str, ...] = ()  # perhaps narrower: they are matched, but do not show two concepts to be one
    is_a: tuple[str, ...] = ()
    filed_under: tuple[str, ...] = ()
    xrefs: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()  # the ICD codes that mean this, as CURIEs
    tree_numbers: tuple[str, ...] = ()
    members: tuple[str, ...] = ()  # of a reference set
    withdrawn: tuple[str, ...] = ()  # the names and parents that an amendment takes away
    matched: bool = True  # false of what can be looked up, but is never a mention
    retired: bool = False
    replaced_by: str = ""


@dataclass(frozen=True, slots=True)
class Label:
    name: str  # a later release with the same name supersedes it
    release: str
    family: Family
    digest: str
    path: str = ""
    lines: dict[str, int] = field(default_factory=dict)  # of terms whose references only the merge can check


@dataclass(frozen=True, slots=True)
class Terminology:
    """Its terms are held compressed, as they are stored."""

    label: Label
    packed: Array

    @classmethod
    def of(
        cls, name: str, release: str | None, family: Family, terms: Iterable[Term], path: Path | str = "", **lines: int
    ) -> "Terminology":
        """With no release, the content's digest stands for one."""
        table = [[getattr(term, slot) for slot in Term.__slots__] for term in sorted(terms, key=lambda term: term.id)]
        text = json.dumps(table, separators=(",", ":")).replace("\\u0000", " ").encode()
        digest = hashlib.sha256(text).hexdigest()[:16]
        label = Label(name, release or f"#{digest[:8]}", family, digest, str(path), lines)
        return cls(label, np.frombuffer(zlib.compress(text, 1), np.uint8))

    def terms(self) -> list[Term]:
        table = json.loads(zlib.decompress(self.packed.data))
        for place, row in enumerate(table):
            cells: list[Any] = [tuple(cell) if type(cell) is list else cell for cell in row]
            table[place] = Term(*cells)
        terms: list[Term] = table
        return terms


def stored(terminologies: list[Terminology]) -> dict[str, Array]:
    labels = Strings.of(json.dumps(asdict(each.label)) for each in terminologies).arrays("loaded")
    return labels | {f"loaded.{place}": each.packed for place, each in enumerate(terminologies)}


def read_stored(arrays: Mapping[str, Array]) -> list[Terminology]:
    labels = Strings.read(arrays, "loaded").tolist() if "loaded.data" in arrays else []
    return [Terminology(Label(**json.loads(label)), arrays[f"loaded.{place}"]) for place, label in enumerate(labels)]


def curie(prefix: str, code: str) -> str:
    """Under the prefix that the built-in vocabulary uses for that terminology."""
    prefix = "SNOMEDCT" if prefix.upper().startswith("SNOMEDCT") else prefix.upper().replace(" ", "")
    return f"{_PREFIXES.get(prefix, prefix)}:{code}"


@cache
def semantic_types(scheme: str) -> dict[str, str]:
    """Our type for each of a terminology's own categories. Those not listed are not matched in text."""
    listed = (row for row in rows("semantic_types.tsv", DATA) if row.cells[0] == scheme)
    return {category: row.cells[1] for row in listed for category in row.items(2)}


def unique(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, items)))
