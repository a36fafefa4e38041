"""Annotated documents in reading order: what a segment is made from, and what a merge takes back out of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np

from medsift.arrays import Array, offsets_of
from medsift.indexer.fields import TEXT_FIELDS

FIELDS = len(TEXT_FIELDS)

# Dates are day numbers, 0 where unknown. Sex is as in `Annotations.sex`. "Stated" means read from the text.
FACTS = np.dtype(
    [
        ("serial", np.int64),
        ("date", np.int32),
        ("birth_date", np.int32),
        ("stated_age", np.float32),
        ("sex", np.uint8),
        ("stated_sex", np.uint8),
    ]
)
LABELS = ("id", "patient_id", "visit_id", "type")


@dataclass(frozen=True, slots=True)
class Forward:
    facts: Array  # FACTS, per document
    labels: dict[str, list[str]]  # by LABELS, per document
    field_tokens: Array  # field f of document d holds the tokens from field_tokens[d * FIELDS + f] on
    forms: list[str]  # may repeat
    form: Array  # per token, its place in `forms`
    context: Array
    section: Array
    mentions: Array
    values: Array

    def keep(self, wanted: Array) -> "Forward":
        """Only the wanted documents, with no trace of the others' words."""
        sizes = np.diff(self.field_tokens)
        kept = np.repeat(np.repeat(wanted, FIELDS), sizes)
        dropped_before = np.cumsum(~kept, dtype=np.int32)
        form = self.form[kept]
        used = np.bincount(form, minlength=len(self.forms)) > 0

        def spans(found: Array) -> Array:
            found = found[kept[found["first"]]]
            return _shifted(found, -dropped_before[found["first"]])

        return Forward(
            self.facts[wanted],
            {name: list(compress(column, wanted)) for name, column in self.labels.items()},
            offsets_of(sizes[np.repeat(wanted, FIELDS)]),
            list(compress(self.forms, used)),
            (np.cumsum(used, dtype=np.int32) - 1)[form],
            self.context[kept],
            self.section[kept],
            spans(self.mentions),
            spans(self.values),
        )


def join(parts: Sequence[Forward]) -> Forward:
    """The parts in order, with distinct, sorted forms."""
    forms = sorted(set(chain.from_iterable(part.forms for part in parts)))
    place = dict(zip(forms, range(len(forms)), strict=True))
    bases = offsets_of(len(part.form) for part in parts).tolist()
    form = np.empty(bases[-1], np.int32)
    for part, base in zip(parts, bases, strict=False):
        places = np.fromiter(map(place.__getitem__, part.forms), np.int32, len(part.forms))
        form[base : base + len(part.form)] = places[part.form]
    return Forward(
        np.concatenate([part.facts for part in parts]),
        {name: list(chain.from_iterable(part.labels[name] for part in parts)) for name in LABELS},
        offsets_of(np.concatenate([np.diff(part.field_tokens) for part in parts])),
        forms,
        form,
        np.concatenate([part.context for part in parts]),
        np.concatenate([part.section for part in parts]),
        np.concatenate([_shifted(part.mentions, base) for part, base in zip(parts, bases, strict=False)]),
        np.concatenate([_shifted(part.values, base) for part, base in zip(parts, bases, strict=False)]),
    )


def _shifted(spans: Array, by: int | Array) -> Array:
    moved = spans.copy()
    moved["first"] += by
    moved["stop"] += by
    return moved
