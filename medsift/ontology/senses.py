"""Splits from a heading the entry terms that mean something narrower."""

import re

from medsift.ontology.draft import ENTRY_TERM, SENSE, Draft, Node

_CANCER = "MESH:D009369#cancer"
_BENIGN = "MESH:D009369#benign-neoplasm"
_MALIGNANT = re.compile(r"\b(?:cancer|malignant|malignancy|\w*carcinoma|\w*sarcoma)\b")
_NOT_MALIGNANT = re.compile(r"\b(?:benign|pre|non|precancerous|susceptibility|predisposition|hereditary)\b")
# Words that lengthen a name without narrowing it.
_FILLER = frozenset(
    ["the", "of", "in", "a", "and", "to", "due", "with", "disease", "disorder", "syndrome", "infection"]
)
_FILLER |= {"condition", "state", "symptom", "sign", "phenomenon", "clinical", "human", "classic", "sided", "type"}


def split_senses(draft: Draft) -> None:
    for heading in [node for node in draft.nodes if node.is_descriptor and node.type == "problem"]:
        if " neoplasm" in f" {heading.name.lower()}":
            _split_cancer(draft, heading)
        _split_qualified(draft, heading)


def _entry_terms(draft: Draft, heading: Node) -> dict[str, str]:
    return {form: name for form, (_, name) in heading.names.items() if draft.holder(form) == (ENTRY_TERM, heading)}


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


def _split_qualified(draft: Draft, heading: Node) -> None:
    """An entry term that adds words to one of the heading's own names is narrower: `acute stroke`."""
    own = [set(form.split()) - _FILLER for form, (priority, _) in heading.names.items() if priority < ENTRY_TERM]
    qualified: dict[frozenset[str], list[str]] = {}
    for form, name in _entry_terms(draft, heading).items():
        words = frozenset(form.split()) - _FILLER
        added = min((words - base for base in own if base and base <= words), key=len, default=None)
        if added:
            qualified.setdefault(added, []).append(name)
    for names in qualified.values():
        draft.name(draft.sense(heading, min(names, key=lambda name: (len(name), name))), names, SENSE)


def gather_cancers(draft: Draft) -> None:
    """Puts what is malignant by name under `cancer`, and each cancer under the cancer sense of its headings."""
    cancer = draft.by_key[_CANCER]
    tumours = draft.by_key[_CANCER.partition("#")[0]].subtypes()
    senses = {node: sense for node in tumours if node.is_descriptor and (sense := _cancer_sense(node))}
    for node in tumours:
        name = node.name.lower()
        by_name = _MALIGNANT.search(name) and not _NOT_MALIGNANT.search(name) and "syndrome" not in name
        if by_name and cancer not in node.parents and cancer not in node.supertypes():
            node.link(cancer, True)
    cancers = cancer.subtypes()
    for node in draft.by_key[_BENIGN].subtypes():
        if node in cancers and not _MALIGNANT.search(node.name.lower()):
            for parent in [parent for parent in node.parents if parent in cancers]:
                node.link(parent, False)
    cancers = cancer.subtypes()
    for heading, sense in reversed(senses.items()):
        if sense not in cancers or "cancer" not in sense.name.lower():
            continue
        known = sense.subtypes() | sense.supertypes()
        for node in heading.subtypes():
            if node in cancers and node not in known and node is not heading and node not in heading.supertypes():
                node.link(sense, True)
                known |= node.subtypes()
