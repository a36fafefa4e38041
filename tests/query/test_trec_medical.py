"""The reading of each topic of the TREC 2011 Medical Records track. The topics' text is in the public data."""

import pytest

SURGERY = "{Surgical Procedures, Operative}"
SCANS = "({Positron-Emission Tomography} OR {Magnetic Resonance Imaging} OR {Tomography, X-Ray Computed})"


def tied(first, second):
    return f"({first} NEAR/sentence {second}) OR ({first} AND {second})[current][same visit]"


def at_discharge(finding):
    return f'{finding}[section:discharge_medications|disposition] OR ({finding} NEAR/sentence "discharged")'


READINGS = {
    101: "{Hearing Loss}",
    102: '("complicated" NEAR {Gastroesophageal Reflux}) AND {Endoscopy}',
    103: "{Methicillin-Resistant Staphylococcus aureus} NEAR {Endocarditis}",
    104: '("localized" NEAR {prostate cancer}) AND {Robotic Surgical Procedures}',
    105: "{Dementia}",
    106: tied(SCANS, "{cancer}"),
    107: "{Carcinoma, Intraductal, Noninfiltrating}",
    108: tied('("vascular" NEAR {claudication})', SURGERY),
    109: "sex:female AND {osteopenia}",
    110: at_discharge("{hemodialysis}"),
    111: '{chronic back pain} AND ("intraspinal" NEAR/sentence {Analgesics} NEAR/sentence "pump")',
    112: "sex:female AND ({breast cancer} AND {Mastectomy}[current])[same visit]",
    113: f"age>=18 AND ({tied('{Colonoscopy}[current]', '{Adenocarcinoma}')})",
    114: "age>=18 AND ("
    + at_discharge("{Palliative Care}")
    + " OR "
    + at_discharge('("home" NEAR {Hospice Care})')
    + ")",
    115: "age>=18 AND {asthma exacerbation}[current]",
    116: "({Methotrexate} AND {cancer}[current])[same visit]",
    117: "{Stress Disorders, Post-Traumatic}",
    118: "age>=18 AND {coronary stent}[current]",
    119: 'age>=18 AND (({Anions} NEAR/sentence "gap" NEAR/sentence {Acidosis})[current]'
    " AND {insulin-dependent diabetes})[same note]",
    120: "{decompensated heart failure}[current]",
    121: "{Coronary Artery Disease} AND {Acute Coronary Syndrome}[current] AND {Clopidogrel}",
    122: "{Parenteral Nutrition, Total}[current]",
    123: '{Diabetes Mellitus} AND ("diabetic" NEAR "education")',
    124: '(("acute" NEAR {vision loss})[current] AND {Glaucoma})[same note]',
    125: "{Hepatitis C} AND {HIV Infections}",
    126: "{Multiple Sclerosis}[current]",
    127: "{Obesity, Morbid}[current] AND ({Diabetes Mellitus} OR {Hypertension})",
    128: "({hip surgery}[current] OR {knee surgery}[current]) AND {Anticoagulants}",
    129: tied("{Chest Pain}[current]", "{Computed Tomography Angiography}"),
    130: "age<18 AND {Cerebral Palsy}[current] AND {Physical Therapy Modalities}",
    131: '"minimally invasive" NEAR {abdominal surgery}',
    132: f'({SURGERY} NEAR {{Cervical Vertebrae}})[current] AND ("fusion" OR {{Diskectomy}})',
    133: "{herbal products} AND {Osteoarthritis}",
    134: '("chronic" NEAR {Epilepsy})[current] AND {Seizures}',
    135: f"{{cancer}} AND {{liver metastasis}} AND {SURGERY}",
}


@pytest.fixture(scope="module")
def topics(data):
    lines = (data / "topics" / "trec-medical-records" / "topics2011.tsv").read_text("utf-8").splitlines()
    return {int(number): text for number, text in (line.split("\t") for line in lines)}


def test_every_topic_has_its_reading_stated(topics):
    assert topics.keys() == READINGS.keys()


@pytest.mark.parametrize("number", READINGS)
def test_the_reading(topics, assert_reads, number):
    assert_reads(topics[number], READINGS[number])
