"""What MeSH's tree numbers and names imply: a heading's type, and which of its parents are true supertypes."""

from collections.abc import Sequence
from functools import cache

from medsift.ontology.curation import normal
from medsift.ontology.tables import rows


@cache
def _type_rules() -> dict[str, tuple[int, str]]:
    return {row.cells[0]: (int(row.cells[2]), row.cells[1]) for row in rows("types.tsv")}


def type_of(tree_numbers: Sequence[str]) -> str:
    """Each tree number takes its nearest listed branch, and the best ranked of those decides."""
    rules = _type_rules()
    found = [(99, "other")]
    for number in tree_numbers:
        branches = [number[:end] for end in (*range(len(number), 2, -4), 1)]
        found += [rules[branch] for branch in branches if branch in rules][:1]
    return min(found)[1]


def is_one_substance(name: str) -> bool:
    """MeSH names a class of chemicals in the plural, and files a substance's derivatives under the substance."""
    return not any(word.endswith("s") and not word.endswith(("us", "is")) for word in name.replace(",", "").split())


def is_named_after(child: str, parent: str) -> bool:
    """`Insulin Glargine` is named after `Insulin`."""
    return set(normal(parent).split()) <= set(normal(child).split())


def is_tumour(tree_numbers: Sequence[str]) -> bool:
    return any(number.startswith("C04") for number in tree_numbers)
