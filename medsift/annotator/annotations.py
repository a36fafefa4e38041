"""What the annotator finds in a batch of texts, as arrays: the form in which the index stores it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from medsift.arrays import Array
from medsift.text.tokens import Tokens

Status = Literal["present", "absent", "possible", "conditional", "hypothetical", "allergy"]
Subject = Literal["patient", "other"]
Side = Literal["left", "right", "bilateral"]

# A context is one byte. Its low three bits are the place of the status in STATUSES.
STATUSES: tuple[Status, ...] = ("present", "absent", "possible", "conditional", "hypothetical", "allergy")
PRESENT, ABSENT, POSSIBLE, CONDITIONAL, HYPOTHETICAL, ALLERGY = range(6)
STATUS_BITS = 7
OTHER_SUBJECT = 1 << 3
HISTORICAL = 1 << 4
CLAUSE_START = 1 << 5  # tokens only; set wherever SENTENCE_START is
SENTENCE_START = 1 << 6  # tokens only; set on the first token of every text

LEFT, RIGHT = 1, 2  # bits of a side: bilateral is both
NO_SECTION = 0
NO_CONCEPT = -1

# Token numbers count through the whole batch; `stop` is one past the last token.
MENTION = np.dtype(
    [
        ("first", np.int32),
        ("stop", np.int32),
        ("concept", np.int32),  # its number in the vocabulary
        ("context", np.uint8),
        ("side", np.uint8),
        ("nested", np.bool_),  # inside a longer mention: it helps ranking, but admits nobody to a cohort
        ("site", np.int32),  # the body site attached to it, or NO_CONCEPT
    ]
)

VALUE = np.dtype(
    [
        ("first", np.int32),
        ("stop", np.int32),
        ("concept", np.int32),  # what was measured
        ("context", np.uint8),
        ("value", np.float32),  # in the measure's standard unit
    ]
)

# Per token, the cue that governs it: how many tokens back it starts (negative if ahead), and its size (0 for none).
CUE = np.dtype([("back", np.int16), ("size", np.uint8)])


@dataclass(frozen=True, slots=True)
class Annotations:
    tokens: Tokens
    context: Array  # per token. A cue's own words lie outside its scope.
    section: Array  # per token, uint8: a place in `Annotator.sections`
    mentions: Array  # MENTION, ordered by `first`
    values: Array  # VALUE, ordered by `first`; notes only
    age: Array  # per text, float32: the patient's stated age in years, or NaN; notes only
    sex: Array  # per text, uint8: 0 unknown, 1 female, 2 male; notes only
    cues: Array = field(default_factory=lambda: np.zeros(0, CUE))
    kind: Literal["note", "article"] = "note"
