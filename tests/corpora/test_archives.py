import bz2
import gzip
import io
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medsift.corpora import archives
from medsift.corpora.reading import read_records
from medsift.errors import InputError

FILES = {"p1/a.txt": b"Cough", "rows.csv.gz": gzip.compress(b"id,text\nb,Fever\n"), "z.txt.bz2": bz2.compress(b"Rash")}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return out.getvalue()


def tarred(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return out.getvalue()


PACKED = {"notes.zip": zipped(FILES), "notes.tar": tarred(FILES), "notes.tar.gz": gzip.compress(tarred(FILES), mtime=0)}


@pytest.mark.parametrize("name", [*PACKED, "no suffix"])
def test_an_archive_reads_as_a_folder(read, name):
    documents = read(name, PACKED.get(name, PACKED["notes.zip"]))
    assert [document.text for document in documents] == ["Cough", "Fever", "Rash"]
    assert [document.id for document in documents[:2]] == ["p1/a", "b"]


def test_archives_in_a_folder_keep_their_files_apart(tmp_path):
    for number in range(6):
        (tmp_path / f"p{number}.zip").write_bytes(zipped({"a.txt": "x", f"p{number}/b.txt": "x"}))
    (tmp_path / "q.zip").write_bytes(zipped({"inner.tgz": gzip.compress(tarred({"a.txt": b"x"}))}))
    records = list(read_records(tmp_path))
    assert [each.document.id for each in records] == [f"p{n}/{name}" for n in range(6) for name in "ab"] + ["q/inner/a"]
    assert records[-1].path == str(tmp_path / "q.zip" / "inner.tgz" / "a.txt")


def test_what_is_passed_over_is_named_and_nothing_is_unpacked(read, tmp_path):
    skipped, others = [], ["../out.txt", "README.txt", "__MACOSX/a.txt", "scan.png"]
    saved = zipped(dict.fromkeys([*others, "a.txt"], "x"))
    assert len(read("a.zip", saved, on_skipped=lambda path, _: skipped.append(path))) == 1
    assert skipped == [tmp_path / "a.zip" / name for name in others]
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"] and not (tmp_path.parent / "out.txt").exists()


def test_a_damaged_member_is_named_and_the_others_are_read(read):
    saved, errors = zipped({"a.txt": "Cough", "b.txt": "Fever"}, zipfile.ZIP_STORED).replace(b"Cough", b"Rough"), []
    assert [document.id for document in read("x.zip", saved, on_bad=errors.append)] == ["b"]
    assert [error.path.name for error in errors] == ["a.txt"]


@pytest.mark.parametrize(("name", "length"), [("notes.zip", -30), ("notes.tar", 1024), ("notes.tar.gz", 150)])
def test_a_truncated_archive(read, name, length):
    with pytest.raises(InputError, match=f"{name}: the compressed data is cut short"):
        read(name, PACKED[name][:length])


def test_the_limits_on_members_and_nesting(read, monkeypatch):
    with pytest.raises(InputError, match="nested more than 2 deep"):
        read("a.zip", zipped({"b.zip": zipped({"c.zip": PACKED["notes.zip"]})}))
    with pytest.raises(InputError, match="unusual"):
        read("a.zip", zipped(FILES, zipfile.ZIP_LZMA))
    monkeypatch.setattr(archives, "MAX_MEMBERS", 2)
    for name, saved in PACKED.items():
        with pytest.raises(InputError, match="more than 2 files"):
            read(name, saved)
    monkeypatch.setattr(archives, "MAX_INNER", 100)
    with pytest.raises(InputError, match="larger than the limit of 100 bytes"):
        read("a.zip", zipped({"b.zip": PACKED["notes.zip"]}))


@settings(max_examples=300)
@given(name=st.sampled_from(sorted(PACKED)), at=st.integers(0, 1100), junk=st.binary(min_size=1, max_size=3))
def test_damage_raises_nothing_but_input_errors(read, name, at, junk):
    saved = PACKED[name]
    at %= len(saved)
    try:
        assert all(document.id for document in read(name, saved[:at] + junk + saved[at + len(junk) :]))
    except InputError as error:
        assert name in str(error)
