"""Sources and tables to the arrays that a `Vocabulary` reads."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from medsift.arrays import Array, Strings, offsets_of
from medsift.ontology.amend import add_concepts, amend, cut_false_subtypes, verdicts
from medsift.ontology.attach import attach
from medsift.ontology.coding import assign_codes, history_codes
from medsift.ontology.curation import is_acronym
from medsift.ontology.draft import ATTACHED_SYNONYM, Draft, Node
from medsift.ontology.records import TYPES, Record, read_records
from medsift.ontology.senses import gather_cancers, sort_cancers, split_senses
from medsift.ontology.spine import lay_spine
from medsift.ontology.tables import DATA, UPSTREAM, rows


def compile_builtin(fingerprint: str, folder: Path = DATA) -> dict[str, Array]:
    records = list(read_records(folder / UPSTREAM.name))
    mesh = [record for record in records if record.id.startswith("MESH:")]
    mondo = [record for record in records if record.id.startswith("MONDO:")]
    draft = merge(mesh, [mondo], folder)
    about = {"fingerprint": fingerprint, "sources": dict(row.cells for row in rows("sources.tsv", folder))}
    arrays = to_arrays(draft, assign_codes(draft, folder)) | Strings.of(history_codes(folder)).arrays("history")
    numbers = draft.numbers()
    for name, table in verdicts(draft, folder).items():
        arrays[f"settled.{name}"] = np.array([[numbers[node] for node in row] for row in table], np.int32).squeeze()
    return arrays | Strings.of([json.dumps(about)]).arrays("about")


def merge(spine: Sequence[Record], ontologies: Iterable[Sequence[Record]], folder: Path) -> Draft:
    draft = Draft()
    lay_spine(draft, spine)
    add_concepts(draft, folder)
    for records in ontologies:
        attach(draft, records)
    split_senses(draft)
    amend(draft, folder)
    cut_false_subtypes(draft, folder)
    sort_cancers(draft)
    gather_cancers(draft)
    cut_false_subtypes(draft, folder)  # sorting and gathering may have opened new paths
    return draft


def to_arrays(draft: Draft, codes: Mapping[str, Node | None]) -> dict[str, Array]:
    numbers = draft.numbers()
    nodes = list(numbers)
    arrays = {
        "types": np.array([TYPES.index(node.type) for node in nodes], np.uint8),
        **Strings.of(node.key for node in nodes).arrays("keys"),
        **Strings.of("|".join(node.tree_numbers) for node in nodes).arrays("trees"),
        **Strings.of(sorted(codes)).arrays("codes"),
        "codes.concept": np.array([numbers[n] if (n := codes[code]) else -1 for code in sorted(codes)], np.int32),
    }
    for direction in ("parents", "children"):
        edges = [sorted((numbers[n], strict) for n, strict in getattr(node, direction).items()) for node in nodes]
        flat = np.array([edge for run in edges for edge in run], np.int32)
        arrays[f"{direction}.starts"] = offsets_of(map(len, edges)).astype(np.int32)
        arrays[f"{direction}.concept"], arrays[f"{direction}.strict"] = flat[:, 0], flat[:, 1].astype(np.bool_)
    xrefs = [[(xref, xref) for xref in sorted(set(node.xrefs) - {node.key})] for node in nodes]
    names = [_kept_names(draft, node) for node in nodes]
    arrays["names.priority"] = np.array(
        [node.names[form][0] for node in nodes for form, _ in names[numbers[node]]], "u1"
    )
    return arrays | _listing("xrefs", xrefs) | _listing("names", names)


def _kept_names(draft: Draft, node: Node) -> list[tuple[str, str]]:
    """Its own name first, then those to which no other concept has a better claim."""
    (own, _), *others = node.names.items()
    kept = [(own, node.name)]
    for form, (priority, name) in others:
        rivals = [rival for rival in draft.by_name.get(form, ()) if rival is not node]
        if rivals:
            # Case tells an acronym from a word, so the two do not compete.
            claims = [rival.names[form] for rival in rivals]
            best = min((claim for claim, other in claims if is_acronym(other) == is_acronym(name)), default=255)
            if best < priority or best == priority == ATTACHED_SYNONYM:
                continue
        kept.append((form, name))
    return kept


def _listing(name: str, runs: Sequence[Sequence[tuple[str, str]]]) -> dict[str, Array]:
    """Each concept's strings, given with the forms by which they are looked up."""
    forms = [form for run in runs for form, _ in run]
    return {
        **Strings.of(text for run in runs for _, text in run).arrays(name),
        f"{name}.starts": offsets_of(map(len, runs)).astype(np.int32),
        f"{name}.order": np.array(sorted(range(len(forms)), key=forms.__getitem__), np.int32),
    }
