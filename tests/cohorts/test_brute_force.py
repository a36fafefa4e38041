"""Cohorts against a slow evaluation of random criteria over random charts, whose sentences have known readings."""

import datetime
import operator
import random
from dataclasses import dataclass, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import medsift
from medsift.api.strategies import Query
from medsift.ontology.vocabulary import Vocabulary
from medsift.query.shapes import children
from medsift.query.tree import After, And, AtLeast, Concept, Filter, Not, Or, Phrase, Same, Value, Where

BROADER = {
    "asthma": None,
    "gout": None,
    "migraine": None,
    "warfarin": "anticoagulants",
    "apixaban": "anticoagulants",
    "zorblat": None,
}
FRAMES = {
    "The patient has {}.": ("present", "patient", False),
    "Today we discussed his {} again.": ("present", "patient", False),
    "She has a history of {}.": ("present", "patient", True),
    "The patient denies {}.": ("absent", "patient", False),
    "The patient may have {}.": ("possible", "patient", False),
    "Her brother has {}.": ("present", "other", False),
}
COMPARE = {"=": operator.eq, "<": operator.lt, ">=": operator.ge}
START = datetime.date(2020, 1, 1)
SIZES = ["document", "visit", "patient"]


@dataclass(frozen=True)
class Note:
    document: str
    visit: str
    patient: str
    date: datetime.date | None
    age: int | None
    sex: str | None
    type: str
    sentences: tuple[tuple[str, str], ...]
    hba1c: float | None

    @property
    def text(self):
        return " ".join(frame.format(name) for frame, name in self.sentences) + (
            f" HbA1c is {self.hba1c}%." if self.hba1c else ""
        )


@pytest.fixture(scope="module")
def charts(tmp_path_factory):
    rng, notes, rows = random.Random(3), [], []
    for patient in range(30):
        sex, born = (
            rng.choice(["female", "male", None]),
            rng.choice([None, *[datetime.date(1970, rng.randint(1, 4), 15)] * 3]),
        )
        for _ in range(rng.randint(1, 6)):
            date = START + datetime.timedelta(rng.randint(0, 120)) if rng.random() > 0.1 else None
            age = date and born and date.year - born.year - ((date.month, date.day) < (born.month, born.day))
            # "Today we discussed his..." would tell the sex, were it not given.
            frames = [frame for frame in FRAMES if sex or "patient" in frame]
            sentences = tuple((rng.choice(frames), rng.choice([*BROADER])) for _ in range(rng.randint(1, 4)))
            note = Note(
                f"n{len(notes):03}",
                f"v{patient}-{rng.randint(1, 3)}",
                f"p{patient}",
                date,
                age,
                sex,
                rng.choice("ab"),
                sentences,
                rng.choice([None, 6.5, 9.5]),
            )
            notes.append(note)
            rows.append(
                medsift.Document(
                    note.document, note.text, "note", "", "", note.patient, note.visit, date, note.type, sex, born
                )
            )
    folder = tmp_path_factory.mktemp("charts") / "index"
    for batch in ([replace(row, text="The patient has gout.") for row in rows[-8:]], rows[:80], rows[80:]):
        index = medsift.Index.build(folder, batch, vectors=False)
    return lambda: (index, notes)  # a failure would otherwise print every note


def number(name):
    return Vocabulary.builtin().named(name)


def random_finding(rng):
    name = rng.choice([*BROADER, "anticoagulants", "hba1c"])
    if name == "hba1c":
        return Value(
            number("glycated hemoglobin"), rng.choice([*COMPARE]), rng.choice([6.5, 8]), rng.choice([None, ("<", 9)])
        )
    return Phrase((name,)) if name == "zorblat" else Concept(number(name))


def random_tree(rng, depth):
    def child():
        return random_tree(rng, depth - 1)

    leaves = [
        *[lambda: random_finding(rng)] * 5,
        lambda: Filter("sex", "=", "female"),
        lambda: Filter("type", "=", "a"),
        lambda: Filter("age", rng.choice([*COMPARE]), 50),
        lambda: Filter("date", rng.choice(["<", ">="]), START + datetime.timedelta(60)),
    ]
    branches = [
        *[lambda: And(tuple(child() for _ in range(rng.randint(2, 3))))] * 3,
        lambda: Or((child(), child())),
        lambda: Not(child()),
        lambda: Same(child(), rng.choice(SIZES[:2])),
        lambda: AtLeast(child(), 2, rng.choice(SIZES[:2])),
        lambda: After(child(), child(), rng.choice([-20, 0, 1]), rng.choice([None, 30])),
        lambda: Where(child(), statuses=frozenset({rng.choice(["absent", "possible"])})),
        lambda: Where(child(), subjects=frozenset({"other"})),
        lambda: Where(child(), historical=rng.random() < 0.5),
    ]
    return rng.choice(branches if depth and rng.random() < 0.85 else leaves)()


def is_filter(node):
    below = node.parts if isinstance(node, And | Or) else (node.child,) if isinstance(node, Not) else ()
    return isinstance(node, Filter) or (bool(below) and all(map(is_filter, below)))


def passes(node, note):
    """True, False, or None for unknown."""
    if isinstance(node, Filter):
        value = getattr(note, node.name)
        return None if value is None else COMPARE[node.comparison](value, node.value)
    if isinstance(node, Not):
        return {True: False, False: True, None: None}[passes(node.child, note)]
    results, decisive = [passes(part, note) for part in node.parts], isinstance(node, Or)
    return decisive if decisive in results else None if None in results else not decisive


@dataclass(frozen=True)
class Slow:
    chart: list
    unit: str
    statuses: frozenset
    subjects: frozenset = frozenset({"patient"})
    historical: bool | None = None
    filters: tuple = ()
    fresh: bool = False

    def allowed(self, notes):
        return [note for note in notes if all(passes(node, note) for node in self.filters)]

    def sentences(self, node, note):
        if isinstance(node, Value):
            said = [(note.hba1c, ("present", "patient", False))] * bool(
                note.hba1c
                and COMPARE[node.comparison](note.hba1c, node.amount)
                and (not node.also or COMPARE[node.also[0]](note.hba1c, node.also[1]))
            )
        else:
            said = [
                ((frame, name), FRAMES[frame])
                for frame, name in note.sentences
                if node in (Phrase((name,)), Concept(number(name)), BROADER[name] and Concept(number(BROADER[name])))
            ]
        return {
            key
            for key, (status, subject, past) in said
            if status in self.statuses and subject in self.subjects and self.historical in (None, past)
        }

    def mentions(self, node, note):
        if isinstance(node, Concept | Phrase | Value):
            return self.sentences(node, note)
        below = () if isinstance(node, Not) else children(node)
        inner = self.narrowed(node) if isinstance(node, Where) else self
        return set().union(*(inner.mentions(part, note) for part in below))

    def is_one_event(self, node, note):
        return node.later == node.earlier or self.mentions(node.later, note) & self.mentions(node.earlier, note)

    def narrowed(self, where):
        asked = {name: getattr(where, name) for name in ("statuses", "subjects", "historical")}
        return replace(self, **{name: value for name, value in asked.items() if value is not None})

    def meeting(self, node, unit):
        """The allowed notes of the chart's units that meet the node."""
        return [
            note for note in self.allowed(self.chart) if replace(self, unit=unit).holds(node, self.beside(note, unit))
        ]

    def beside(self, note, unit):
        return [other for other in self.chart if getattr(other, unit) == getattr(note, unit)]

    def holds(self, node, notes):
        allowed = self.allowed(notes)
        if is_filter(node):
            return any(passes(node, note) for note in allowed)
        match node:
            case Concept() | Phrase() | Value():
                order = sorted(self.chart, key=lambda note: (note.date or datetime.date.min, note.document))
                return any(
                    self.sentences(node, note).difference(
                        *(self.sentences(node, old) for old in order[: order.index(note) * self.fresh])
                    )
                    for note in allowed
                )
            case Where():
                return self.narrowed(node).holds(node.child, notes)
            case And():
                inner = replace(self, filters=(*self.filters, *filter(is_filter, node.parts)))
                return all(inner.holds(part, notes) for part in node.parts)
            case Or():
                return any(self.holds(part, notes) for part in node.parts)
            case Not():
                return bool(allowed) and not replace(self, filters=(), fresh=False).holds(node.child, notes)
            case Same():
                return any(note in notes for note in self.meeting(node.child, node.unit))
            case AtLeast():
                met = replace(self, fresh=True).meeting(node.child, node.unit)
                among = notes if SIZES.index(self.unit) > SIZES.index(node.unit) else self.chart
                return (
                    any(note in notes for note in met)
                    and len({getattr(note, node.unit) for note in met if note in among}) >= node.count
                )
            case After():
                later, earlier = (
                    replace(self, historical=False).meeting(part, "document") for part in (node.later, node.earlier)
                )
                gaps = [
                    (one.date - other.date).days
                    for one in later
                    if one in notes and one.date
                    for other in earlier
                    if other.date and not (other is one and replace(self, historical=False).is_one_event(node, one))
                ]
                return any(node.least <= gap <= (node.most or gap) for gap in gaps)


@settings(max_examples=300)
@given(st.integers(0, 10**9), st.sampled_from(SIZES), st.booleans())
def test_a_cohort_is_what_brute_force_finds(charts, seed, unit, include_possible):
    index, notes = charts()
    tree, expected = random_tree(random.Random(seed), 3), set()
    for note in notes:
        chart = [other for other in notes if other.patient == note.patient]
        slow = Slow(chart, unit, frozenset({"present", "possible"} if include_possible else {"present"}))
        if slow.holds(tree, slow.beside(note, unit)):
            expected.add(getattr(note, unit))
    cohort = index.cohort(Query("", tree), unit=unit, include_possible=include_possible)
    assert cohort.ids == sorted(expected), cohort.reading
    assert cohort.attrition[-1].remaining == len(expected)
    assert sum(step.failed + step.unknown for step in cohort.attrition) == cohort.population - len(expected)
    assert [member.id for member in cohort if member.document_ids] == cohort.ids
    assert index.cohort(cohort.reading, unit=unit, include_possible=include_possible).ids == cohort.ids
