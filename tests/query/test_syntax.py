import gzip
import itertools
import json
import subprocess
import sys

import pytest

from medsift.query.syntax import is_strict


@pytest.mark.parametrize(
    "text",
    [
        "diabetes AND metformin",
        "HIV AND TB",
        "CHF OR COPD",
        "diabetes NOT metformin",
        "diabetes AND",
        "asthma[mh]",
        "Asthma [MeSH Terms]",
        "pneumonia[status:possible]",
        "diabet*",
        "sex:female",
        "sepsis date:2020..2021",
        "ward:icu",
        "age>50",
        "hba1c > 9",
        "MESH:D006333",
        "MONDO:0005015",
        "pain NEAR/3 chest",
        '"chest pain"~3',
        "bleeding WITHIN 30 DAYS OF surgery",
        "\u201cheart failure\u201d[tiab]",
    ],
)
def test_the_query_language_is_recognised(text):
    assert is_strict(text)


@pytest.mark.parametrize(
    "text",
    [
        "women over 50 with osteopenia, not on bisphosphonates",
        "fever days:",
        "Diagnosis: pneumonia",
        'pain "in the chest',
        "fever (cough",
        '"chest pain" after exercise',
        "what causes fever?",
        "Is aspirin OR clopidogrel better for the heart?",
        "mortality fell, p < 0.05",
        "p < 0.05",
        "[11C]PIB uptake",
        "E. coli o157:H7",
        "[3H]thymidine",
        "PATIENTS WITH FEVER AND COUGH",
        "taken to the OR for appendectomy",
        "DO NOT RESUSCITATE orders",
        "smoking and stroke (OR 2.3, 95% CI 1.1-4.0)",
        "HLA-B*57:01 and CYP2D6*4",
        "urine albumin:creatinine ratio",
        "1:100 dilution",
        "see https://example.org/a",
        "MATERIALS AND METHODS: We gave the drug to 40 of the patients. The rate of death was low in this group.",
    ],
)
def test_plain_text_is_not_taken_for_it(text):
    assert not is_strict(text)


def test_pasted_abstracts_are_plain(data):
    with gzip.open(data / "speed" / "abstracts.jsonl.gz", "rt") as lines:
        texts = [json.loads(line)["text"] for line in itertools.islice(lines, 0, 30_000, 10)]
    assert [text for text in texts if len(text) > 300 and is_strict(text)] == []


def test_a_plain_question_does_not_load_the_parser():
    script = (
        "import sys; from medsift.annotator.annotator import Annotator; from medsift.query.reading import read_query\n"
        "from medsift.query.printing import to_text\n"
        "a = Annotator.builtin(); to_text(read_query('women with asthma', a).tree, a.vocabulary)\n"
        "assert 'lark' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
