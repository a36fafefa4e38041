import medsift
from tests.corpora.records.samples import document_reference, mdm, ndjson, obx
from tests.corpora.records.test_fhir import ENCOUNTER, ICD, PATIENT, condition


def test_a_later_export_replaces_and_withdraws_notes(tmp_path):
    replaces = [{"code": "replaces", "target": {"reference": "DocumentReference/a"}}]
    files = {
        "first.ndjson": ndjson(document_reference("a", "Has gout."), document_reference("b", "Has asthma.")),
        "first.hl7": mdm(obx("Has pneumonia.")),
        "second.hl7": mdm(event="T11"),
        "second.ndjson": ndjson(
            document_reference("c", "No gout.", relatesTo=replaces),
            document_reference("b", status="entered-in-error"),
            *(PATIENT, ENCOUNTER, condition(ICD, "E11.9")),
        ),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, newline="")
    with medsift.Index.build(tmp_path / "a.idx", sorted(tmp_path.glob("first.*")), vectors=False) as index:
        assert sorted(index.cohort("gout or asthma or pneumonia", unit="document").ids) == ["a", "b", "d1"]
        index.add(sorted(tmp_path.glob("second.*")), vectors=False)
        assert (len(index), index.cohort("gout or asthma or pneumonia").ids) == (1, [])
        assert index.cohort("women with type 2 diabetes").ids == ["p1"]
