"""Each format on a small file of our own. They are merged once, since a merge takes seconds."""

import contextlib
import gzip
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsift.errors import InputError
from medsift.ontology.loading.files import read_terminologies
from medsift.ontology.vocabulary import Vocabulary
from tests.ontology.conftest import is_kind


def referred(code):
    return f"<DescriptorReferredTo><DescriptorUI>{code}</DescriptorUI></DescriptorReferredTo>"


def concept(preferred, *terms):
    listed = "".join(f"<Term><String>{term}</String></Term>" for term in terms)
    return f'<Concept PreferredConceptYN="{preferred}"><TermList>{listed}</TermList></Concept>'


def substances(*codes):
    return "".join(f"<Substance><RecordUI>{code}</RecordUI></Substance>" for code in codes)


MESH = "http://id.nlm.nih.gov/mesh/"
FILES = {
    "desc2031.xml": f"""<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "absent.dtd">
<DescriptorRecordSet><DescriptorRecord><DescriptorUI>D999001</DescriptorUI>
<DescriptorName><String>Quorvic Wheeze</String></DescriptorName>
<TreeNumberList><TreeNumber>C08.127.108.999</TreeNumber></TreeNumberList>
<ConceptList>{concept("Y", "Quorvic Wheeze", "Quorvism")}{concept("N", "Nocturnal Quorvism")}</ConceptList>
</DescriptorRecord></DescriptorRecordSet>""",
    "supp2031.xml": f"""<SupplementalRecordSet><SupplementalRecord>
<SupplementalRecordUI>C999002</SupplementalRecordUI><SupplementalRecordName><String>zelvaxaban</String>
</SupplementalRecordName><HeadingMappedToList><HeadingMappedTo>{referred("*D011720")}</HeadingMappedTo>
</HeadingMappedToList><ConceptList>{concept("N", "Zelvique", "ZVX", "Zelval")}</ConceptList>
</SupplementalRecord></SupplementalRecordSet>""",
    "pa2031.xml": f"""<PharmacologicalActionSet><PharmacologicalAction>{referred("D000925")}
<PharmacologicalActionSubstanceList>{substances("C999002", "D001241", "D000077144", "D016682")}
</PharmacologicalActionSubstanceList>
</PharmacologicalAction></PharmacologicalActionSet>""",
    "d2031.bin": "*NEWRECORD\nRECTYPE = D\nMH = Plonximycin\nENTRY = Plonxin|T109|TRD|NRW|abcde\n"
    "MN = D03.999\nPA = Anti-Bacterial Agents\nUI = D999003\n",
    "mesh2031.nt": "".join(
        f"<{MESH}{subject}> <{MESH}vocab#{predicate}> {value} .\n"
        for subject, predicate, value in (
            ("D999004", "label", '"Drumlin Cough"@en'),
            ("D999004", "treeNumber", f"<{MESH}C08.127.108.998>"),
            ("D999004", "preferredConcept", f"<{MESH}M1>"),
            ("M1", "term", f"<{MESH}T1>"),
            ("T1", "prefLabel", '"Drumlinosis"@en'),
        )
    ),
    "MRCONSO.RRF": "C9000001|ENG|P|L1|PF|S1|Y|A1||||MDR|PT|10999999|Brantle palsy|0|N||\n"
    "C9000001|ENG|S|L2|PF|S2|Y|A2||||MDR|LLT|10999998|Outworn palsy|0|O||\n"
    "C9000001|FRE|P|L3|PF|S3|Y|A3||||MDRFRE|PT|10999999|Paralysie de Brantle|0|N||\n"
    "C9000002|ENG|P|L4|PF|S4|Y|A4||||MSH|MH|D010243|Plegic state|0|N||\n",
    "MRREL.RRF": "C9000002|A4|SCUI|CHD|C9000001|A1|SCUI|isa|R1||NCI|NCI|||N||\n",
    "MRSTY.RRF": "C9000001|T047|B2|Disease or Syndrome|AT1||\n",
    "CONCEPT.csv": "concept_id\tconcept_name\tdomain_id\tvocabulary_id\tconcept_class_id\t"
    "concept_code\tinvalid_reason\n"
    '1\tGout\tCondition\tSNOMED\tDisorder\t90560007\t\n2\tFenwick "toe\tCondition\tSNOMED\tDisorder\t100777\t\n'
    "3\tOld toe\tCondition\tSNOMED\tDisorder\t100778\tU\n",
    "CONCEPT_RELATIONSHIP.csv": "concept_id_1,concept_id_2,relationship_id,invalid_reason\n"
    "2,1,Is a,\n3,2,Concept replaced by,\n1,2,Is a,\n",
    "own.obo": "format-version: 1.2\nontology: own\n\n[Term]\nid: OWN:1\nname: glimmer sickness\nxref: MESH:D008881\n\n"
    '[Term]\nid: OWN:2\nname: vesper glimmeritis\nalt_id: OWN:9\nsynonym: "vespritis" EXACT []\n'
    'synonym: "duskiness" RELATED []\nis_a: OWN:1 ! glimmer sickness\n\n'
    "[Term]\nid: OWN:3\nname: Stroke\n\n[Term]\nid: OWN:4\nname: Transient ischemic attack\nis_a: OWN:3\n",
    "wards.ttl": "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n@prefix : <http://example.org/wards#> .\n"
    f':a a skos:Concept ; skos:prefLabel "brumal ague"@en, "fievre brumale"@fr ; skos:exactMatch <{MESH}D008288> ;\n'
    ' skos:narrower :b .\n:b a skos:Concept ; skos:prefLabel "tertian brumalosis" .\n',
    "own.owl": """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [<!ENTITY obo "http://purl.obolibrary.org/obo/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
 xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
<owl:Class rdf:about="&obo;EX_1"><rdfs:label>epilepsy</rdfs:label></owl:Class>
<owl:Class rdf:about="&obo;EX_2"><rdfs:label>tarnic fits</rdfs:label><rdfs:subClassOf rdf:resource="&obo;EX_1"/>
<rdfs:subClassOf><owl:Restriction/></rdfs:subClassOf></owl:Class></rdf:RDF>""",
    "tabular.xml": """<ICD10CM.tabular><version>2031</version><chapter><section id="I20-I25">
<desc>Block (I20-I25)</desc><diag><name>I25</name><desc>Chronic ischemic heart disease</desc>
<diag><name>I25.3</name><desc>Bulge of heart</desc></diag>
<diag><name>I25.6</name><desc>Hushed (silent) ischemia</desc></diag></diag></section></chapter></ICD10CM.tabular>""",
    "CMS32_DX.txt": "4280  Congested heart, unspecified\nV163  Family history of malignant neoplasm of breast\n",
    "CMS32_SG.txt": "3610 Bypass of unstated vessels\n",
}
TERMS = (
    "Term,Parent,Synonyms\nharrow lung,pneumonia|Ward trouble,HRL;harrow's chest\nWard trouble,,\nCHF,,pump trouble\n"
    "dusk glimmeritis,vespritis,\n"
)


def written(folder, **files):
    for name, text in files.items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


@pytest.fixture(scope="module")
def merged(tmp_path_factory):
    site = written(tmp_path_factory.mktemp("site"), **{"terms.csv": TERMS})
    return Vocabulary.with_terminologies([site / "terms.csv", written(tmp_path_factory.mktemp("formats"), **FILES)])


@pytest.mark.parametrize(
    ("name", "key", "kind", "parent"),
    [
        ("Quorvism", "MESH:D999001", "problem", "asthma"),
        ("Nocturnal Quorvism", "MESH:D999001#nocturnal-quorvism", "problem", "Quorvism"),
        ("Zelvique", "MESH:C999002", "chemical", "anticoagulants"),
        ("Plonxin", "MESH:D999003", "chemical", "antibiotics"),
        ("Drumlinosis", "MESH:D999004", "problem", "asthma"),
        ("Brantle palsy", "UMLS:C9000001", "problem", "paralysis"),
        ("vespritis", "OWN:2", "problem", "migraine"),
        ("tertian brumalosis", "WARDS:b", "problem", "malaria"),
        ("tarnic fits", "EX:2", "problem", "epilepsy"),
        ("HRL", "SITE:harrow-lung", "problem", "pneumonia"),
        ("harrow's chest", "SITE:harrow-lung", "problem", "Ward trouble"),
        ("dusk glimmeritis", "SITE:dusk-glimmeritis", "problem", "migraine"),
        ("pump trouble", "MESH:D006333", "problem", "heart diseases"),
    ],
)
def test_a_loaded_concept_joins_the_hierarchy(merged, name, key, kind, parent):
    found = merged.concept(merged.named(name))
    assert (found.key, found.type) == (key, kind)
    assert is_kind(merged, key, parent)


@pytest.mark.parametrize("name", ["ZVX", "Outworn palsy", "Paralysie de Brantle", "duskiness", "fievre brumale"])
def test_obsolete_foreign_and_loose_names_are_left_out(merged, name):
    assert merged.named(name, unmatched=True) is None


@pytest.mark.parametrize(
    ("child", "parent"),
    [
        ("aspirin", "anticoagulants"),
        ("clopidogrel", "anticoagulants"),
        ("Lupus Coagulation Inhibitor", "anticoagulants"),
        ("Zelvique", "Pyrazoles"),
        ("transient ischemic attack", "stroke"),
        ("ICD10CM:I25.3", "myocardial ischemia"),
    ],
)
def test_what_is_only_filed_under_a_concept_is_no_kind_of_it(merged, child, parent):
    number = merged.number(child) if ":" in child else merged.named(child)
    assert merged.named(parent) in merged.ancestors(number)
    assert not is_kind(merged, child, parent)


def test_codes_and_former_ids_find_their_concepts(merged):
    def key(number):
        return merged.concept(number).key

    assert [key(merged.from_code(code)) for code in ("I256", "428.0", "100778")] == [
        "ICD10CM:I25.6",
        "ICD9CM:428.0",
        "SNOMEDCT:100777",
    ]
    assert [key(merged.number(each)) for each in ("MEDDRA:10999999", "OWN:9", "OMOP:1", "ICD9PROC:36.10")] == [
        "UMLS:C9000001",
        "OWN:2",
        "MESH:D006073",
        "ICD9PROC:36.10",
    ]
    assert is_kind(merged, "ICD9CM:428.0", "heart failure")
    assert not is_kind(merged, "ICD9CM:V16.3", "cancer")


def test_a_brand_that_reads_as_an_adjective_is_not_matched(merged):
    assert (merged.named("Zelval"), merged.named("Zelval", unmatched=True)) == (None, merged.named("zelvaxaban"))


def test_a_cycle_is_broken(merged):
    assert is_kind(merged, "OMOP:2", "gout") != is_kind(merged, "gout", "OMOP:2")


def digests(path):
    return [each.label.digest for each in read_terminologies(path)]


@pytest.mark.parametrize(
    "saved",
    [
        TERMS.encode("utf-16"),
        TERMS.replace("\n", "\r\n").encode("utf-8-sig"),
        ("Our terms,,\n\n" + TERMS.replace("Term,Parent", "TERM,parent").replace("\nCHF", "\n,,\nCHF")).encode(),
        TERMS.replace(";", "|").replace(",", ";").encode("cp1252"),
        gzip.compress(TERMS.encode()),
    ],
    ids=["utf-16", "windows", "title row", "semicolons", "gzip"],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, saved):
    written(tmp_path, **{"a.csv": TERMS, "b.csv": saved})
    assert digests(tmp_path / "b.csv") == digests(tmp_path / "a.csv")


def test_a_table_may_be_a_workbook(tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    for line in TERMS.splitlines():
        book.active.append(line.split(","))
    book.save(tmp_path / "b.xlsx")
    assert digests(tmp_path / "b.xlsx") == digests(written(tmp_path, **{"a.csv": TERMS}) / "a.csv")


def test_a_tables_unknown_parent_is_named(tmp_path):
    written(tmp_path, **{"terms.csv": "name,parent\nfine,asthma\nlost,asthmma\n"})
    with pytest.raises(InputError, match=r"terms\.csv, line 3: the parent 'asthmma' is no concept"):
        Vocabulary.with_terminologies([tmp_path / "terms.csv"])


@pytest.mark.parametrize(
    ("name", "old", "new", "line"),
    [
        ("desc2031.xml", "</TreeNumberList>", "", 7),
        ("desc2031.xml", "D999001", "", 3),
        ("d2031.bin", "MN = ", "", 5),
        ("mesh2031.nt", '"Drumlinosis"@en .', '"Drum', 5),
        ("MRCONSO.RRF", "|MDRFRE|PT|10999999|Paralysie de Brantle|0|N||", "", 3),
        ("CONCEPT.csv", "\t100778\tU", "", 4),
        ("own.obo", "EXACT []", "EXACT [", 13),
        ("wards.ttl", "narrower :b .", "narrower ! .", 4),
        ("own.owl", "epilepsy</rdfs:label>", "epilepsy", 5),
        ("tabular.xml", "<name>I25.3</name>", "", 3),
    ],
)
def test_a_malformed_file_is_named_with_its_line(tmp_path, name, old, new, line):
    with pytest.raises(InputError, match=f"{name}, line {line}: "):
        read_terminologies(written(tmp_path, **{name: FILES[name].replace(old, new)}))


@given(st.sampled_from(sorted(FILES)), st.data())
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, name, data):
    whole = FILES[name].encode()
    start = data.draw(st.integers(0, len(whole)))
    damaged = whole[:start] + data.draw(st.binary(max_size=3)) + whole[data.draw(st.integers(start, len(whole))) :]
    with contextlib.suppress(InputError):
        assert read_terminologies(written(tmp_path_factory.mktemp("damaged"), **{name: damaged}))


@pytest.mark.parametrize(("name", "word"), [("own.owl", "tarnic"), ("desc2031.xml", "Quorvism")])
def test_xml_reads_no_other_file_and_no_address(tmp_path, name, word):
    (tmp_path / "other").write_text("outside")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        entities = f'<!ENTITY file SYSTEM "{(tmp_path / "other").as_uri()}"><!ENTITY web SYSTEM "{url}">'
        text = FILES[name].replace(word, f"{word} &file;&web;").replace("[<!", f"[{entities}<!")
        text = text.replace('"absent.dtd"', f'"absent.dtd" [{entities}]')
        imports = f'<owl:Ontology rdf:about="{url}"><owl:imports rdf:resource="{url}"/></owl:Ontology></rdf:RDF>'
        [read] = read_terminologies(written(tmp_path, **{name: text.replace("</rdf:RDF>", imports)}) / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert word in str(read.terms())
    assert "outside" not in str(read.terms())


def test_what_is_no_terminology_is_refused(tmp_path, sample):
    for path, cause in ((sample / "notes.jsonl", "no terminology was recognised"), (tmp_path / "x", "no such file")):
        with pytest.raises(InputError, match=cause):
            Vocabulary.with_terminologies([path])


@pytest.mark.parametrize(
    ("path", "counts"),
    [
        ("snomed-rf2-samples/boot-Base_full", [11]),
        ("snomed-rf2-samples/owltoolkit-Base_snapshot", [12]),
        ("snomed-rf2-samples/snowstorm-MiniRF2", [13]),
        ("snomed-rf2-samples/snowstorm-RF2Release", [103]),
        ("mesh-formats/xml/desc2014-head.xml", [63]),
        ("mesh-formats/rdf/desc2014-head.nt", [63]),
        ("mesh-formats/xml/supp2014-head.xml", [109]),
        ("mesh-formats/rdf/supp2014-head.nt", [109]),
        ("mesh-formats/ascii", [2]),
        ("umls-rrf-sample/msh-2014AB", [1039]),
        ("omop-samples/athena", [188]),
        ("icd9cm", [17726, 3882]),
        ("icd9cm/CMS32_DESC_LONG_DX.txt", [14567]),
    ],
)
def test_public_samples_have_their_counts(data, path, counts):
    read = read_terminologies(data / "terminologies" / path)
    assert [sum("#" not in term.id for term in each.terms()) for each in read] == counts


def test_an_ontology_is_the_same_in_obo_and_owl(data):
    [obo], [owl] = (read_terminologies(data / f"terminologies/doid/DO_cancer_slim.{form}") for form in ("obo", "owl"))
    assert (obo.label.name, obo.label.release) == (owl.label.name, owl.label.release)
    assert [(term.id, term.name, term.is_a) for term in obo.terms()] == [
        (term.id, term.name, term.is_a) for term in owl.terms()
    ]
