"""Splits from a heading the entry terms that mean something narrower."""

import re
from functools import cache

from medsift.ontology.draft import ENTRY_TERM, SENSE, Draft, Node
from medsift.ontology.mesh import is_tumour
from medsift.ontology.tables import rows

CANCER = "MESH:D009369#cancer"
_BENIGN = "MESH:D009369#benign-neoplasm"
_MALIGNANT = re.compile(r"\b(?:cancer|malignant|malignancy|\w*carcinoma|\w*sarcoma)\b")
_BENIGN_NAME = re.compile(r"\bbenign\b|(?:adenoma|hemangioma|lipoma|hyperplasia|\bcyst|polyp|nevus)$")
_NOT_MALIGNANT = re.compile(
    r"\b(?:benign|(?:pre|non) ?-?(?:malignant|cancer)|precancerous|susceptibility|predisposition|hereditary)\b"
)


def split_senses(draft: Draft) -> None:
    for heading in [node for node in draft.nodes if node.is_descriptor and node.type == "problem"]:
        if " neoplasm" in f" {heading.name.lower()}":
            _split_cancer(draft, heading)
        _split_entry_terms(draft, heading)


def _cancer_sense(heading: Node) -> Node | None:
    senses = [child for child in heading.children if child.key.startswith(f"{heading.key}#")]
    named = [sense for sense in senses if any("cancer" in form.split() for form in sense.names)]
    return min(named, key=lambda sense: ("cancer" not in sense.key, len(sense.name)), default=None)


def _split_cancer(draft: Draft, heading: Node) -> None:
    """`Lung Neoplasms` includes benign tumours; `lung cancer` does not."""
    forms = [form for form, (priority, _) in heading.names.items() if priority >= ENTRY_TERM]
    forms = [form for form in forms if re.search(r"\b(?:cancer|malignan)", form) and not _NOT_MALIGNANT.search(form)]
    names = [heading.names[form][1] for form in forms]
    if names:
        plainest = min(names, key=lambda name: (not name.lower().endswith("cancer"), len(name.split())))
        draft.name(_cancer_sense(heading) or draft.sense(heading, plainest), names, SENSE)


def _split_entry_terms(draft: Draft, heading: Node) -> None:
    """MeSH holds an entry term to differ from the heading, so one that brings new words is taken to be narrower.

    Terms that bring the same words are one sense: `acute stroke` and `acute cerebrovascular accident`.
    """
    own = _roots(" ".join(form for form, (priority, _) in heading.names.items() if priority < ENTRY_TERM))
    groups: dict[frozenset[str], list[str]] = {}
    for form, (_, name) in heading.names.items():
        if draft.holder(form) == (ENTRY_TERM, heading) and (added := _roots(form) - own):
            groups.setdefault(added, []).append(name)
    for names in groups.values():
        draft.name(draft.sense(heading, min(names, key=lambda name: (name.endswith("es"), len(name)))), names, SENSE)


def _roots(form: str) -> frozenset[str]:
    # Six letters join the Latin plurals and adjectives of a word, and keep hypo- from hyper-.
    same = _equivalents()
    return frozenset(same.get(word, word)[:6] for word in form.split()) - {"-"}


@cache
def _equivalents() -> dict[str, str]:
    return {word: row.cells[0] for row in rows("equivalents.tsv") for word in row.items(1)}


def sort_cancers(draft: Draft) -> None:
    """Makes `cancer` hold what is malignant by name, and nothing that may be benign or is no tumour."""
    cancer = draft.by_key[CANCER]
    for node in _tumours(draft):
        if _is_malignant(node) and cancer not in node.supertypes():
            node.link(cancer, True)
    benign = draft.by_key[_BENIGN].subtypes()

    def is_out_of_place(node: Node) -> bool:
        too_broad = node.is_descriptor and (node.is_grouping or not is_tumour(node.tree_numbers))
        return (too_broad or node in benign or bool(_BENIGN_NAME.search(node.name.lower()))) and not _is_malignant(node)

    queue, seen = [cancer], {cancer}
    for node in queue:
        for child in [child for child, strict in node.children.items() if strict]:
            if is_out_of_place(child) and (child, node) not in draft.settled:
                child.link(node, False)
            elif child not in seen:
                seen.add(child)
                queue.append(child)


def gather_cancers(draft: Draft) -> None:
    """A cancer that is a kind of `Lung Neoplasms` is a kind of `lung cancer`."""
    cancers = draft.by_key[CANCER].subtypes()
    for heading in (node for node in reversed(_tumours(draft)) if node.is_descriptor):
        sense = _cancer_sense(heading)
        if sense is None or sense not in cancers or "cancer" not in sense.name.lower():
            continue
        known = sense.subtypes() | sense.supertypes() | heading.supertypes()
        for node in heading.subtypes():
            if node in cancers and node not in known:
                node.link(sense, True)
                known |= node.subtypes()


def _tumours(draft: Draft) -> dict[Node, None]:
    return draft.by_key[CANCER.partition("#")[0]].subtypes()


def _is_malignant(node: Node) -> bool:
    name = node.name.lower()
    return bool(_MALIGNANT.search(name)) and not _NOT_MALIGNANT.search(name) and "syndrome" not in name
