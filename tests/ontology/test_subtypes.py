"""What a cohort for a concept admits."""

import pytest

KINDS = {
    "anticoagulant": "apixaban|Coumadin|Lovenox|heparin|dabigatran|DOAC",
    "ACE inhibitor": "lisinopril|Altace|Zestoretic",
    "statin": "Lipitor|rosuvastatin|Vytorin",
    "beta blocker": "metoprolol succinate|Coreg",
    "PPI": "omeprazole|Nexium",
    "bisphosphonate": "Fosamax|zoledronate",
    "opioid": "Percocet|Vicodin|fentanyl|Suboxone",
    "acetaminophen": "Percocet|co-codamol",
    "steroids": "prednisone|Advair|Solu-Medrol",
    "antibiotic": "Augmentin|Bactrim|Zosyn|cephalexin",
    "penicillin": "amoxicillin|Augmentin",
    "insulin": "Lantus|Humalog",
    "herbal products": "St. John's wort|ginkgo biloba",
    "diabetes": "type 2 diabetes|type 1 diabetes|diabetic nephropathy|insulin-dependent diabetes",
    "cancer": "carcinoma|sarcoma|leukemia|lymphoma|melanoma|breast cancer|multiple myeloma|glioblastoma|liver mets",
    "lung cancer": "non-small cell lung cancer|small cell lung carcinoma|lung adenocarcinoma",
    "breast cancer": "ductal carcinoma in situ|triple negative breast cancer|invasive ductal carcinoma",
    "colorectal cancer": "colon cancer|rectal cancer|colon adenocarcinoma",
    "neoplasms": "cancer|lipoma|adenoma",
    "hypertension": "essential hypertension|malignant hypertension",
    "heart failure": "HFpEF|CHF exacerbation|right heart failure",
    "heart attack": "STEMI|NSTEMI|acute myocardial infarction",
    "stroke": "cerebral infarction|lacunar infarct|hemorrhagic stroke",
    "pneumonia": "aspiration pneumonia|community-acquired pneumonia",
    "depression": "major depressive disorder",
    "venous thromboembolism": "deep vein thrombosis|pulmonary embolism",
    "dialysis": "hemodialysis|peritoneal dialysis",
    "metabolic bone disease": "osteopenia|osteoporosis",
}
NOT_KINDS = {
    "anticoagulant": "aspirin|clopidogrel",
    "anticonvulsant": "omeprazole",
    "steroids": "cholesterol|digoxin|spironolactone|estradiol",
    "benzodiazepines": "olanzapine|flumazenil",
    "ticlopidine": "clopidogrel",
    "erythromycin": "azithromycin",
    "antibiotic": "tacrolimus|doxorubicin",
    "diabetes": "prediabetes|fetal macrosomia|diabetes insipidus",
    "cancer": "cyst|ovarian cyst|lipoma|adenoma|uterine fibroid|colon polyp|nevus|hemangioma|benign tumor|lung tumor",
    "malignancy": "HIV infection|thrombocytosis|pituitary adenoma|schwannoma|prostatic neoplasms|meningioma",
    "infection": "ankylosing spondylitis|allergic rhinitis|interstitial cystitis",
    "mental disorder": "blindness|sleep apnea",
    "breast cancer": "fibroadenoma|breast cyst|breast tumor",
    "pancreatic cancer": "pancreatic tumor",
    "liver cancer": "liver metastasis",
    "lymphoma": "multiple myeloma",
    "hypertension": "pulmonary hypertension|portal hypertension|ocular hypertension|intracranial hypertension",
    "osteopenia": "metabolic bone disease|osteoporosis|rickets",
    "leg edema": "edema|anasarca",
    "anasarca": "edema",
    "stroke": "transient ischemic attack",
    "epilepsy": "seizure|febrile seizure",
    "dysphagia": "GERD",
    "hernia": "herniated disc",
    "colonoscopy": "sigmoidoscopy",
    "hemodialysis": "peritoneal dialysis",
}


def pairs(table):
    return [(broader, name) for broader, names in table.items() for name in names.split("|")]


@pytest.mark.parametrize(("broader", "name"), pairs(KINDS))
def test_a_true_subtype_is_admitted(vocabulary, named, broader, name):
    assert named(name) in vocabulary.descendants(named(broader), strict=True)[0]


@pytest.mark.parametrize(("broader", "name"), pairs(NOT_KINDS))
def test_a_look_alike_is_not_admitted(vocabulary, named, broader, name):
    assert named(name) not in vocabulary.descendants(named(broader), strict=True)[0]


def test_what_is_only_filed_under_a_heading_still_counts_for_ranking(vocabulary, named):
    assert named("prediabetes") in vocabulary.descendants(named("diabetes"))[0]
    assert named("cyst") in vocabulary.descendants(named("neoplasms"))[0]


def test_a_narrower_sense_reports_its_heading(vocabulary, named):
    osteopenia = vocabulary.concept(named("osteopenia"))
    assert (osteopenia.id, osteopenia.key, osteopenia.name) == ("MESH:D001851", "MESH:D001851#osteopenia", "osteopenia")
    assert vocabulary.number(osteopenia.id) in vocabulary.parents(osteopenia.number, strict=True)


@pytest.mark.parametrize(
    ("one", "other"),
    [("cerebral edema", "brain edema"), ("congestive heart failure", "heart failure"), ("lung tumor", "lung neoplasm")],
)
def test_a_rewording_is_not_split_off(named, one, other):
    assert named(one) == named(other)
