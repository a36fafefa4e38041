"""Ages and sexes, summed up."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from medsift.arrays import Array
from medsift.indexer.analysis import SEXES

BAND_STARTS = (0, 18, 30, 40, 50, 60, 70, 80, 90)
BANDS = (*(f"{low}\u2013{high - 1}" for low, high in pairwise(BAND_STARTS)), "90+")


@dataclass(frozen=True, slots=True)
class Demographics:
    sex: dict[str, int]
    ages: dict[str, int]
    median_age: float | None


def age_bands(ages: Array) -> Array:
    """Places in BANDS, and one past the last for an unknown age."""
    return np.where(np.isnan(ages), len(BANDS), np.searchsorted(BAND_STARTS, ages, "right") - 1)


def summarise(sexes: Array, ages: Array) -> Demographics:
    by_sex = np.bincount(sexes, minlength=len(SEXES)).tolist()
    by_age = np.bincount(age_bands(ages), minlength=len(BANDS) + 1).tolist()
    known = ages[~np.isnan(ages)]
    return Demographics(
        {SEXES[sex] or "unknown": by_sex[sex] for sex in (1, 2, 0)},
        dict(zip((*BANDS, "unknown"), by_age, strict=True)),
        round(float(np.median(known)), 2) if len(known) else None,
    )


def shown_age(age: float) -> float | None:
    return None if np.isnan(age) else int(age) if age >= 1 else round(float(age), 2)
