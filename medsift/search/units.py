"""Documents rolled up into visits and patients, and what is known of each patient."""

import datetime
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from medsift.arrays import Array
from medsift.indexer.snapshot import Snapshot
from medsift.query.tree import Unit

_DAY_OF_1970 = datetime.date(1970, 1, 1).toordinal()
_YEAR = 365.25


@dataclass(frozen=True, slots=True)
class Units:
    of: Array  # per document, the number of its unit
    ids: list[str]

    def __len__(self) -> int:
        return len(self.ids)

    def holding(self, documents: Array) -> Array:
        """A mask of the units that hold any of the documents, given as a mask or as numbers."""
        held = np.zeros(len(self.ids), bool)
        held[self.of[documents]] = True
        return held

    def count(self, documents: Array) -> Array:
        return np.bincount(self.of[documents], minlength=len(self.ids))


class Charts:
    """A document with no visit is a visit of its own; a visit with no patient is a patient of its own."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._units: dict[Unit, Units] = {}

    def __getitem__(self, unit: Unit) -> Units:
        if unit not in self._units:
            self._units[unit] = self._group(unit)
        return self._units[unit]

    def _group(self, unit: Unit) -> Units:
        ids = self.snapshot.ids
        if unit == "document":
            return Units(np.arange(len(ids)), ids)
        rows = zip(self.snapshot.labels("patient_id"), self.snapshot.labels("visit_id"), ids, strict=True)
        if unit == "patient":
            keys = [(patient, "", "") if patient else ("", visit, "" if visit else own) for patient, visit, own in rows]
        else:
            keys = [(patient, visit, "" if visit else own) for patient, visit, own in rows]
        numbers: dict[tuple[str, str, str], int] = {}
        of = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
        names = [own or visit or patient for patient, visit, own in numbers]
        units = Units(of, names)
        # Some sites number each patient's visits from 1.
        uses = Counter(name for name, live in zip(names, units.holding(self.snapshot.live), strict=True) if live)
        for number, (patient, visit, own) in enumerate(numbers):
            if uses[names[number]] > 1 and (visit or own):
                names[number] = f"{patient or ('visit' if visit else 'document')}/{names[number]}"
        return units

    @cached_property
    def date(self) -> Array:
        """Per document, its day number, or 0."""
        return np.ascontiguousarray(self.snapshot.facts["date"])

    @cached_property
    def sex(self) -> Array:
        """Per document, its patient's sex: as most of the columns give it, or else most of the texts."""
        patients, live = self["patient"], self.snapshot.live

        def vote(sexes: Array) -> Array:
            female, male = patients.count(live & (sexes == 1)), patients.count(live & (sexes == 2))
            votes: Array = (female > male) + 2 * (male > female)
            return votes

        given = vote(self.snapshot.facts["sex"])
        sexes: Array = np.where(given > 0, given, vote(self.snapshot.facts["stated_sex"]))[patients.of]
        return sexes

    @cached_property
    def birth_date(self) -> Array:
        """Per document, the day number of its patient's birth, or NaN."""
        born = np.where(self.snapshot.facts["birth_date"] > 0, self.snapshot.facts["birth_date"], np.nan)
        return np.where(np.isnan(born), self._typical(born, "patient"), born)

    @cached_property
    def age(self) -> Array:
        """Per document, its patient's age then: whole years, a fraction under one year, or NaN.

        It comes from the first of: a birth date, the note's own words, the same visit's, or a dated note's.
        """
        facts, date = self.snapshot.facts, np.where(self.date > 0, self.date, np.nan)
        stated = facts["stated_age"].astype(np.float64)
        # Someone said to be 50 is, on average, 50 and a half.
        implied_birth = self._typical(date - np.where(stated >= 1, np.floor(stated) + 0.5, stated) * _YEAR, "patient")
        ages = _years_between(self.birth_date, date)
        for guess in (stated, self._typical(stated, "visit"), (date - implied_birth) / _YEAR):
            ages = np.where(np.isnan(ages), guess, ages)
        return np.where(ages >= 1, np.floor(ages), np.where(ages >= 0, ages, np.nan))

    def _typical(self, values: Array, unit: Unit) -> Array:
        """Per document, the median of its unit's known values, which one misread note does not move."""
        units = self[unit]
        known = np.flatnonzero(self.snapshot.live & ~np.isnan(values))
        ordered = np.append(values[known[np.lexsort((values[known], units.of[known]))]], np.nan)
        counts = units.count(known)
        medians: Array = ordered[np.where(counts > 0, np.cumsum(counts) - counts + (counts - 1) // 2, -1)]
        return medians[units.of]


def _years_between(born: Array, date: Array) -> Array:
    """By the calendar, so that a birthday falls on its day."""

    def as_digits(days: Array) -> Array:
        dates = (np.nan_to_num(days, nan=1).astype(np.int64) - _DAY_OF_1970).astype("datetime64[D]")
        months = dates.astype("datetime64[M]")
        digits: Array = months.astype(np.int64) * 100 + (dates - months).astype(np.int64)
        return digits

    years = (as_digits(date) - as_digits(born)) // 1200
    ages: Array = np.where((years >= 1) & ~np.isnan(date - born), years, np.minimum((date - born) / _YEAR, 0.999))
    return ages
