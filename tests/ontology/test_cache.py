import os

from medsift.ontology.cache import cached


def test_compiling_prunes_all_but_the_last_used(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDSIFT_CACHE", str(tmp_path))
    for age, name in enumerate([*(f"vocabulary-{n}" for n in range(6)), "annotator-0", "other-0"]):
        (tmp_path / f"{name}.arrays").touch()
        os.utime(tmp_path / f"{name}.arrays", (1000 - age, 1000 - age))
    cached("vocabulary-5", dict)
    cached("vocabulary-new", dict)
    kept = ["annotator-0", "other-0", "vocabulary-0", "vocabulary-1", "vocabulary-5", "vocabulary-new"]
    assert sorted(path.stem for path in tmp_path.glob("*.arrays")) == kept
