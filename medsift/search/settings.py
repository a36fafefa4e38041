"""Every setting of a ranking, with the one default that serves all collections."""

import math
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Literal, get_args

from medsift.errors import UsageError
from medsift.indexer.fields import CONCEPT_SCORING, WORD_SCORING, Bm25f

Mode = Literal["lexical", "concept", "ontology", "dense", "hybrid"]
Fusion = Literal["minmax", "rrf", "score-rank"]


@dataclass(frozen=True, slots=True)
class Settings:
    words: Bm25f = WORD_SCORING
    concepts: Bm25f = CONCEPT_SCORING
    descendant_decay: float = 0.5  # a descendant's mention counts this much less for each step down
    fusion: Fusion = "minmax"
    word_weight: float = 0.4
    concept_weight: float = 0.08
    vector_weight: float = 0.42
    depth: int = 100  # each ranker proposes this many documents, whatever k is
    feedback_documents: int = 10  # 0 turns feedback off
    feedback_words: int = 30
    feedback_concepts: int = 15
    word_feedback: float = 0.4  # the share of the second query that comes from the documents
    concept_feedback: float = 0.7
    vector_feedback: float = 0.55
    feedback_focus: float = 4.0  # the higher, the more the best of the feedback documents count
    smoothing: float = 0.4  # the share of a score that comes from the most similar hits
    neighbours: int = 6
    sentence_weight: float = 0.5  # for holding much of the question in one sentence
    precise_words: float = 10.0  # a question this long gets half of the feedback, smoothing and sentence weight

    def __post_init__(self) -> None:
        check_choice("fusion", self.fusion, Fusion)
        for name, value in self.flat().items():
            if not isinstance(value, str) and not 0 <= value < math.inf:
                raise UsageError(f"{name} must be a number of 0 or more")
            if name.endswith(("_feedback", "smoothing", "decay")) and value > 1:
                raise UsageError(f"{name} must be between 0 and 1")
            if name in ("depth", "precise_words") and value < 1:
                raise UsageError(f"{name} must be 1 or more")

    def flat(self) -> dict[str, Any]:
        """By name, such as `words.k1`."""
        named: dict[str, Any] = {}
        for setting in fields(self):
            value = getattr(self, setting.name)
            if is_dataclass(value):
                named |= {f"{setting.name}.{part.name}": getattr(value, part.name) for part in fields(value)}
            else:
                named[setting.name] = value
        return named

    def changed(self, *assignments: str) -> "Settings":
        """With each of `words.k1=0.9`, `smoothing=0` and the like applied."""
        settings, defaults = self, Settings().flat()
        for assignment in assignments:
            name, _, text = (part.strip() for part in assignment.partition("="))
            if name not in defaults:
                raise UsageError(f"there is no setting {name!r}; there are: {', '.join(defaults)}")
            try:
                value = type(defaults[name])(text)
            except ValueError:
                raise UsageError(
                    f"{name} needs a number like {defaults[name]}, as in {name}={defaults[name]}"
                ) from None
            group, _, part = name.partition(".")
            settings = replace(
                settings, **{group: replace(getattr(settings, group), **{part: value}) if part else value}
            )
        return settings


def check_choice(name: str, value: object, choices: Any) -> None:
    if value not in get_args(choices):
        raise UsageError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r}")


DEFAULTS = Settings()
