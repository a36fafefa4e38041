import pytest

from medsift.annotator.annotator import Annotator
from medsift.annotator.cues import cue_arrays
from medsift.annotator.lexicon import read_classes
from medsift.annotator.morphology import Morphology
from medsift.annotator.rules import Rules
from medsift.annotator.sections import section_arrays
from medsift.errors import InputError, UsageError
from medsift.text.tokens import tokenize


def test_a_site_adds_to_the_rules_and_overrules_them(annotator, tmp_path, monkeypatch):
    monkeypatch.setenv("MEDSIFT_CACHE", str(tmp_path / "cache"))
    files = {
        "cues.txt": "= absent; forward list\nnae [sign of]",
        "abbreviations.txt": "= notes\nHZZ; MESH:D006562\nHA; hyaluronic acid",
        "names.txt": "the sugars; diabetes mellitus",
        "sections.txt": "= kin; other\nkith and kin",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    site = Annotator.builtin(tmp_path)
    read = site.annotate(tokenize(["Nae sign of HZZ. HA given.\nKith and kin: the sugars."]), "note")
    assert [(mention.name, mention.status, mention.subject, mention.section) for mention in site.mentions(read, 0)] == [
        ("Herpes Zoster", "absent", "patient", None),
        ("Hyaluronic Acid", "present", "patient", None),
        ("Diabetes Mellitus", "present", "other", "kin"),
    ]
    assert site.path != annotator.path


@pytest.mark.parametrize(
    ("name", "content", "compile_", "message"),
    [
        ("cues.txt", "= gone; forward list\nnae", cue_arrays, "line 2: must stand under"),
        ("cues.txt", "= absent; forward list\n\nnae (a|b", cue_arrays, "line 3: has an unbalanced"),
        ("cues.txt", "= nothing\n" + "(a|b|c|d) " * 30, cue_arrays, "use fewer choices"),
        ("sections.txt", "no group", section_arrays, "line 1: must stand under"),
        ("words.txt", "= gerund\ncat", read_classes, "line 2: must stand under"),
    ],
)
def test_a_faulty_rule_is_named_by_file_and_line(tmp_path, name, content, compile_, message):
    (tmp_path / name).write_text(content)
    rules = Rules(tmp_path)
    with pytest.raises(InputError, match=message) as raised:
        compile_(rules, Morphology.read(rules))
    assert raised.value.path == tmp_path / name


def test_a_misnamed_file_or_a_missing_folder_is_not_passed_over(tmp_path):
    with pytest.raises(UsageError, match="not a folder"):
        Annotator.builtin(tmp_path / "missing")
    (tmp_path / "negations.txt").write_text("nae")
    with pytest.raises(InputError, match=r"name it one of .*cues\.txt"):
        Annotator.builtin(tmp_path)
