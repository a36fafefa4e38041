import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import medsift
from medsift.errors import QueryError
from medsift.query.printing import to_text
from medsift.query.reading import MAX_QUESTION
from medsift.query.shapes import Sizes
from medsift.query.tree import And, Filter, Phrase

READINGS = """
women over 50 with osteopenia, not on bisphosphonates => sex:female AND age>50 AND {osteopenia} AND NOT {Diphosphonates}
men and women between 40 and 65 years old with gout => age:40..65 AND {Gout}
men over 50 or women over 60 with gout => ((sex:male AND age>50) OR (sex:female AND age>60)) AND {Gout}
men with gout and women with asthma => (sex:male AND {Gout}) OR (sex:female AND {Asthma})
children or adolescents with asthma => (age<18 OR age:10..19) AND {Asthma}
patients 65 and older with dementia => age>=65 AND {Dementia}
patients aged 50+ => age>=50
over 65s with gout => age>65 AND {Gout}
patients under 18 or over 65 => age<18 OR age>65
patients in their 50s => age:50..59
babies under 6 months with bronchiolitis => age<1 AND age<0.5 AND {Bronchiolitis}
a 65-year-old man with chest pain => age:65 AND sex:male AND {Chest Pain}
patients with gout over 65 => {Gout} AND age>65
pregnant women with asthma => "pregnant" AND sex:female AND {Asthma}
old rib fractures => "old" NEAR {Rib Fractures}

psoriasis with or without arthritis, on methotrexate => {Psoriasis} AND {Methotrexate}
patients with gout regardless of treatment => {Gout}
patients with gout who have not yet started allopurinol => {Gout} AND NOT {Allopurinol}
patients no longer on warfarin => {Warfarin}[historical]
patients whose gout is poorly controlled => {Gout} NEAR "poorly controlled"
patients whose gout is treated with allopurinol => {Gout} AND {Allopurinol}
CKD stage 3 or stage 4 => {stage 3 chronic kidney disease} OR {stage 4 chronic kidney disease}
grade 4 or worse neutropenia => ("grade 4" NEAR {Neutropenia}) OR ("grade 5" NEAR {Neutropenia})
children vaccinated against hepatitis B => age<18 AND {Hepatitis B Vaccines}
melanoma that has spread to the brain => {Melanoma} AND {brain metastasis}
women who broke a hip => sex:female AND {Hip Fractures}
kidney transplant recipients => {Kidney Transplantation}
glaucoma in both eyes => {Glaucoma}[bilateral]
chest x-rays showing atelectasis => {Pulmonary Atelectasis}
gout despite three medications => {Gout}
patients older than 80 on 5 or more medications => age>80
patients on metformin alone => {Metformin}
patients who live alone => "live alone"
patients at high risk of stroke => {Stroke}[hypothetical]
zorb-negative endocarditis => "zorb"[absent] NEAR {Endocarditis}
culture-negative endocarditis => "culture negative" NEAR {Endocarditis}

gout in 2020 => {Gout} AND date:2020
gout since March 2019 => {Gout} AND date>=2019-03-01
gout before 2019-06-15 => {Gout} AND date<2019-06-15
gout between March 2020 and June 2021 => {Gout} AND date:2020-03..2021-06
gout in 2019 or 2021 => {Gout} AND (date:2019 OR date:2021)
gout with no colonoscopy since 2015 => {Gout} AND NOT ({Colonoscopy} AND date>=2015)
stroke in 2019 and sepsis in 2020 => ({Stroke} AND date:2019) AND ({Sepsis} AND date:2020)
gout diagnosed before age 30 => {Gout} AND age<30

patients with gout but no asthma => {Gout} AND NOT {Asthma}
gout without asthma, eczema or psoriasis => {Gout} AND NOT ({Asthma} OR {Eczema} OR {Psoriasis})
gout without asthma and eczema => {Gout} AND NOT {Asthma} AND NOT {Eczema}
patients with neither gout nor asthma => NOT ({Gout} OR {Asthma})
patients without gout or asthma who take aspirin => NOT ({Gout} OR {Asthma}) AND {Aspirin}
gout, not on warfarin or taking aspirin => {Gout} AND NOT ({Warfarin} OR {Aspirin})
patients with gout who aren't on insulin and have asthma => {Gout} AND NOT {Insulin} AND {Asthma}
patients who have never had a colonoscopy => NOT {Colonoscopy}
non-smokers with lung cancer => NOT {Smoking} AND {lung cancer}
patients who never smoked => NOT {Smoking}
warfarin-naive adults => NOT {Warfarin} AND age>=18
non-displaced radius fracture => "non displaced" NEAR {Radius Fractures}
migraine without aura => {Migraine without Aura}
stroke, excluding pregnant women => {Stroke} AND NOT ("pregnant" AND sex:female)
cancer other than skin cancer => {cancer} EXCEPT {skin cancer}
Inclusion criteria: gout. Exclusion criteria: asthma, eczema => {Gout} AND NOT {Asthma} AND NOT {Eczema}
gout, excluding asthma => {Gout} AND NOT {Asthma}

delirium, gout, and asthma => {Delirium} AND {Gout} AND {Asthma}
asthma, eczema, or gout => {Asthma} OR {Eczema} OR {Gout}
asthma and eczema or gout => {Asthma} AND ({Eczema} OR {Gout})
patients with (asthma and eczema) or gout => ({Asthma} AND {Eczema}) OR {Gout}
patients with gout or on allopurinol => {Gout} OR {Allopurinol}
asthma eczema => {Asthma} AND {Eczema}
breast or ovarian cancer => {breast cancer} OR {ovarian cancer}
hepatitis B or C => {Hepatitis B} OR {Hepatitis C}
type 1 or 2 diabetes => {Diabetes Mellitus, Type 1} OR {Diabetes Mellitus, Type 2}
acute or chronic pancreatitis => {acute pancreatitis} OR {Pancreatitis, Chronic}
fracture of the left hip or wrist => {Hip Fractures}[left] OR {Wrist Fractures}[left]
head and neck cancer => {head and neck cancer}
deep vein thrombosis (DVT) and gout => {deep vein thrombosis} AND {Gout}
anticoagulants (warfarin, heparin) => {Anticoagulants} OR {Warfarin} OR {Heparin}
anemia in pregnancy => {Anemia} AND {Pregnancy}

family history of breast or ovarian cancer => {breast cancer}[family] OR {ovarian cancer}[family]
patients whose father or brother had gout => {Gout}[family]
a family history of gout who do not have gout => {Gout}[family] AND NOT {Gout}
no family history of gout => NOT {Gout}[family]
patients allergic to codeine => {Codeine}[allergy]
patients with a penicillin allergy => {penicillin allergy} OR {Penicillins}[allergy]
suspected gout and asthma => {Gout}[possible] AND {Asthma}
gout, confirmed or suspected => {Gout}[status:present|conditional|possible]
patients who deny chest pain => {Chest Pain}[absent]
pneumonia was ruled out => {Pneumonia}[absent]
history of stroke => {Stroke}
current or former smokers => {Smoking}
former smokers => {Smoking}[historical]
patients currently taking warfarin => {Warfarin}[current]
patients who refused colonoscopy => ("refused" NEAR {Colonoscopy})[status:any]
right pleural effusion => {Pleural Effusion}[right]
pneumothorax on the left => {Pneumothorax}[left]

diabetes and HbA1c above 9% => {Diabetes Mellitus} AND hba1c > 9
heart failure with EF below 40 => {Heart Failure} AND {ejection fraction} < 40
BMI of 30 or more => {Body Mass Index} >= 30
creatinine level between 1.5 and 3 mg/dL => {Creatinine} >= 1.5 <= 3
potassium >5.5 or <3 => {Potassium} > 5.5 OR {Potassium} < 3
temperature over 101 => {Body Temperature} > 38.33
platelet count below 50,000 => {Platelet Count} < 50

gout in at least 2 notes => {Gout}[at least 2 notes]
at least three visits for asthma => {Asthma}[at least 3 visits]
asthma mentioned more than once => {Asthma}[at least 2 notes]
fewer than 3 visits for gout => {Gout} AND NOT {Gout}[at least 3 visits]
bleeding within 30 days after starting warfarin => {Hemorrhage} WITHIN 30 DAYS AFTER {Warfarin}
colectomy followed by sepsis within 2 weeks => {Sepsis} WITHIN 14 DAYS AFTER {Colectomy}
sepsis within a week before colectomy => {Colectomy} WITHIN 7 DAYS AFTER {Sepsis}
no sepsis within 30 days of colectomy => {Colectomy} AND NOT ({Sepsis} WITHIN 30 DAYS AFTER {Colectomy})
gout after stroke => ({Gout} AT LEAST 1 DAY AFTER {Stroke}) OR ({Gout}[current] AND {Stroke})[same note]
gout and a colonoscopy during admission => ({Gout}[current] AND {Colonoscopy}[current])[same visit]
anemia due to methotrexate => ({Anemia} AND {Methotrexate})[same note]

patients with a tortuous aorta => "tortuous" NEAR {Aorta}
a calcified granuloma => "calcified" NEAR {Granuloma}
chronic knee pain => "chronic" NEAR {knee pain}
stage III or IV lung cancer => ("stage iii" NEAR {lung cancer}) OR ("stage iv" NEAR {lung cancer})
How many patients were treated with insulin therapy? => {Insulin}
"chest pain" and fever => "chest pain" AND {Fever}
all patients => id:*
hospitalized patients => "hospitalized"
"""


@pytest.mark.parametrize(("question", "expected"), [line.split(" => ") for line in READINGS.splitlines() if line])
def test_the_reading(assert_reads, question, expected):
    assert_reads(question, expected.replace("hba1c", "{Glycated Hemoglobin}"))


def test_a_word_is_met_by_its_family(read):
    assert Phrase(("tortuosity",)) in read("tortuous aorta").tree.parts[0].parts


def test_recent_dates_count_back_from_today(read):
    since = datetime.date.today() - datetime.timedelta(180)
    assert read("gout in the last 6 months").tree.parts[1] == Filter("date", ">=", since)


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("gout in the emergency room", '"in the emergency room" was set aside'),
        ("cough for more than 3 weeks", '"for more than 3 weeks" was set aside'),
        ("gout larger than 3 cm", '"larger than 3 cm" was set aside'),
        ("recent stroke", '"recent" was set aside'),
        ("hba1c over 9 kg", "not measured in kg"),
        ("blood pressure over 140/90", '"/90" was set aside'),
        ("temperature over 101", "converted to 38.33"),
        ("gout with zorblax", "Searched for as words, since no concept has the name: zorblax"),
        ("gout and asthma or eczema", '"or" was applied first'),
        ("warfarin for stroke", "is not checked"),
        ("gout but not", "A negation was set aside"),
        ("gout on 2020-02-31", "not a possible date"),
        ("all patients", "everyone matches"),
    ],
)
def test_what_is_set_aside_or_assumed_is_said(read, question, said):
    assert said in " ".join(read(question).notes)


@pytest.mark.parametrize(
    "question", ["fever days:", 'pain "in the', "fever (cough", "p < 0.05", "[11C]PIB", "the", "why?"]
)
def test_a_plain_question_has_no_syntax_errors(read, question):
    assert not read(question).strict


def test_plain_reads_operators_as_english(read):
    assert read("gout AND (asthma", plain=True).tree == read("gout and asthma").tree


@pytest.mark.parametrize("question", ["", " ?! ", "a " * MAX_QUESTION], ids=["empty", "signs", "long"])
def test_a_question_with_no_words_or_too_many_is_refused(read, question):
    with pytest.raises(QueryError):
        read(question)


def test_a_misspelled_name_is_offered_and_a_real_word_is_not(read):
    assert "crohn" in read("women with chrons disease").suggestion.lower()
    assert read("patients with a tortuous aorta").suggestion is None


def test_a_long_text_stays_shallow(read):
    tree = read("gout after stroke due to asthma for sepsis, excluding men (or not) " * 500, plain=True).tree
    assert isinstance(Sizes().check(tree), And)


PARTS = (
    "gout|asthma|hip|knee surgery|left|tortuous|hba1c|warfarin|CT|women|patients|with|without|not|non-|and|or|,|(|)|."
    "|over 50|9%|3|in 2020|after|within 30 days|before|for|due to|at least 2 notes|twice|family history of|of"
    "|suspected|admitted with|during admission|discharged on|excluding|therapy|refused|free|/|stage|changes"
    '|on the left|allergy|mother|"'
)


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PARTS.split("|")), min_size=1, max_size=9))
def test_any_question_has_a_reading_that_can_be_typed_back(annotator, read, parts):
    question = " ".join(parts)
    if any(map(str.isalnum, question)):
        tree = read(question, plain=True).tree
        assert read(to_text(tree, annotator.vocabulary)).tree == tree


def test_a_negative_marker_finds_the_notes_that_deny_it(tmp_path):
    texts = [
        "Breast cancer, ER positive, HER2 negative.",
        "Breast cancer that is negative for HER2.",
        "Breast cancer, ER negative, HER2 positive.",
    ]
    rows = [{"id": str(id), "patient_id": str(id), "text": text} for id, text in enumerate(texts)]
    with medsift.Index.build(tmp_path / "index", rows, vectors=False) as index:
        assert sorted(index.cohort("HER2-negative breast cancer").ids) == ["0", "1"]
