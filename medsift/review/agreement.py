"""How sure a proportion is, and how well two reviewers agree."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Proportion:
    """With Wilson's 95% interval, which stays sensible for small samples and near 0 and 1."""

    count: int
    total: int
    value: float
    low: float
    high: float


def proportion(outcomes: Sequence[bool]) -> Proportion | None:
    count, total = sum(outcomes), len(outcomes)
    if not total:
        return None
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return Proportion(count, total, count / total, max(centre - half, 0.0), min(centre + half, 1.0))


def agreement(one: Sequence[str], other: Sequence[str]) -> float:
    return sum(a == b for a, b in zip(one, other, strict=True)) / len(one)


def cohens_kappa(one: Sequence[str], other: Sequence[str]) -> float | None:
    """None where both gave one and the same answer throughout, since chance alone would then agree."""
    theirs = Counter(other)
    by_chance = sum(count * theirs[answer] for answer, count in Counter(one).items()) / len(one) ** 2
    return None if by_chance == 1 else (agreement(one, other) - by_chance) / (1 - by_chance)
