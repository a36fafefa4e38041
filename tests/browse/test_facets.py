import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsift.arrays import offsets_of
from medsift.browse.tally import Lists, tally

ITEMS = st.lists(st.integers(0, 7), max_size=5)


@given(st.lists(st.tuples(st.integers(0, 3), ITEMS), max_size=10), st.lists(ITEMS, min_size=8, max_size=8))
def test_the_tally_is_the_slow_count(documents, above):
    documents.sort()
    held = Lists(
        offsets_of(len(own) for _, own in documents), np.array([i for _, own in documents for i in own], np.int32)
    )
    units = np.array([unit for unit, _ in documents], np.int64)
    reached = {}
    for unit, own in documents:
        for _ in above:
            own = {*own, *(parent for item in own for parent in above[item])}
        reached.setdefault(unit, set()).update(own)
    counts = tally(held, Lists.reached(range(8), 8, above.__getitem__), np.arange(len(units)), units)
    assert counts.tolist() == [sum(item in own for own in reached.values()) for item in range(8)]


@pytest.mark.parametrize("unit", ["document", "visit", "patient"])
@pytest.mark.parametrize(
    ("query", "mode", "where"),
    [
        ("women with osteopenia, not on bisphosphonates", "hybrid", None),
        ("pain", "lexical", "sex:female OR kind:article"),
        ("hypertension AND diabetes NOT asthma", "hybrid", "age:40..89"),
        ("heart disease", "ontology", None),
    ],
)
def test_every_count_is_the_total_of_its_search(charts, query, mode, where, unit):
    facets = charts.search(query, mode=mode, unit=unit, where=where).facets(4)
    assert facets or (unit != "patient" and "AND" in query)
    for value in (value for facet in facets for value in facet.values):
        assert charts.search(query, mode=mode, unit=unit, where=value.where).total == value.count, value


def labels(results, name):
    return {value.label: value.count for facet in results.facets() if facet.name == name for value in facet.values}


def test_only_the_patients_affirmed_findings_are_counted(index_of):
    index = index_of("Seen. Heart failure. No asthma.", "Seen. Her mother has asthma. Takes aspirin.")
    assert labels(index.search("seen"), "problems") == {"Heart Failure": 1}
    assert labels(index.search("seen"), "drugs") == {"Aspirin": 1}


def test_neither_an_analyte_nor_a_heading_that_only_repeats_its_sense_is_listed(index_of):
    results = index_of("Seen. Osteopenia. Creatinine is fine. Takes aspirin.").search("seen")
    assert (labels(results, "problems"), labels(results, "drugs")) == ({"osteopenia": 1}, {"Aspirin": 1})


@pytest.mark.parametrize(
    ("dates", "bars"),
    [
        (["2020-02-28", "2020-03-01"], {"2020-02-28": 1, "2020-02-29": 0, "2020-03-01": 1}),
        (["2020-11-30", "2021-01-31"], {"2020-11": 1, "2020-12": 0, "2021-01": 1}),
        (["2018-01-01", "2020-12-31"], {"2018": 1, "2019": 0, "2020": 1}),
    ],
)
def test_the_histogram_takes_the_finest_periods_that_fit(index_of, dates, bars):
    index = index_of(*({"id": date, "text": "Seen.", "date": date} for date in dates), "Seen.")
    assert labels(index.search("seen"), "date") == bars


def test_each_filter_can_be_taken_off(charts):
    parts = charts.where_parts('age:40..49 AND (sex:female OR kind:article) AND "Asthma"[concept:noexp]')
    assert [part.label for part in parts] == ["age:40..49", "(sex:female OR kind:article)", "Asthma"]
    assert parts[2].without == "age:40..49 AND (sex:female OR kind:article)"
    assert charts.where_parts("sex:female")[0].without is None
