"""Decides which concept each ICD code stands for: our table first, then the cross-references that agree with it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from medsift.ontology.amend import resolve
from medsift.ontology.codes import lookup_keys
from medsift.ontology.draft import Draft, Node
from medsift.ontology.tables import Row, rows

# Family history, screening, status, external causes and episodes of obstetric care are not what is linked to them.
_NOT_A_DIAGNOSIS = re.compile(r"ICD9CM:(?:[VE]|6[4-7])|ICD10CM:[V-Z]")
# "Other specified ..." codes, to which sources link every rare disease that has none of its own.
_RESIDUAL = re.compile(r"ICD9CM:\d{3}(?:8\d?|\d9)|ICD10CM:\w{3}(?:8\d?|\d[89])")


def assign_codes(draft: Draft, folder: Path) -> dict[str, Node | None]:
    """None marks a code that must not fall back on its category."""
    ours: dict[str, Node | None] = {}
    for row in (*rows("codes.tsv", folder), *rows("history.tsv", folder)):
        node = None if row.cells[0] == "-" else resolve(draft, row, row.cells[0])
        for key in _keys(row):
            if key in ours:
                raise row.error(f"{key} is listed twice; keep one")
            ours[key] = node
    claims: defaultdict[str, list[Node]] = defaultdict(list)
    for node in draft.nodes:
        # ICD-9 has few codes for rare diseases, so their links are mostly to a code that merely comes nearest.
        rare = not node.is_descriptor and any(xref.startswith(("OMIM", "ORPHANET")) for xref in node.xrefs)
        for xref in node.xrefs:
            if xref.startswith("ICD10" if rare else "ICD") and (keys := lookup_keys(xref)):
                claims[keys[0]].append(node)
    linked: dict[str, Node | None] = {}
    for key, nodes in claims.items():
        if _NOT_A_DIAGNOSIS.match(key) or _RESIDUAL.fullmatch(key):
            continue
        above = [node.supertypes() for node in nodes]
        broadest = next((node for node in nodes if all(node in supertypes for supertypes in above)), None)
        category = next((ours[broader] for broader in lookup_keys(key) if broader in ours), broadest)
        if broadest and category in broadest.supertypes():
            linked[key] = broadest
    return linked | ours


def history_codes(folder: Path) -> list[str]:
    return sorted(key for row in rows("history.tsv", folder) for key in _keys(row))


def _keys(row: Row) -> tuple[str, ...]:
    return (*_listed(row, 1, "ICD9CM"), *_listed(row, 2, "ICD10CM"))


def _listed(row: Row, column: int, system: str) -> Iterator[str]:
    """Codes are separated by spaces. `140-149` is a range of the final digits."""
    for item in row.cells[column].split():
        first, _, last = item.partition("-")
        ends = [key for code in (first, last or first) for key in lookup_keys(f"{system}:{code}")[:1]]
        if len(ends) != 2 or len(ends[0]) != len(ends[1]):
            raise row.error(f"{item} is not an {system} code or range; correct it")
        stem = ends[0].rstrip("0123456789") if last else ends[0]
        if not last:
            yield stem
        elif ends[1].startswith(stem):
            width = len(ends[0]) - len(stem)
            yield from (f"{stem}{n:0{width}}" for n in range(int(ends[0][-width:]), int(ends[1][-width:]) + 1))
        else:
            raise row.error(f"{item} spans two letters; write a range for each")
