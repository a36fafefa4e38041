import pytest

from medsift.annotator.annotations import LEFT
from medsift.annotator.annotator import Annotator
from medsift.text.tokens import tokenize
from tests.annotator.markup import cases, overlapping, parse


@pytest.mark.parametrize("line", cases("links.txt"))
def test_words_link_to_what_they_mean(read, annotator, line):
    kind, _, marked = line.partition(": ") if line.startswith(("article: ", "question: ")) else ("note", "", line)
    text, marks = parse(marked)
    for start, end, expected in marks:
        found = overlapping(read(text, kind), start, end)
        name, has_side, side = expected.partition("/")
        if name == "-":
            assert [mention.name for mention in found if mention.type in ("problem", "chemical", "procedure")] == []
            continue
        wanted = annotator.vocabulary.concept(annotator.vocabulary.named(name)).name
        assert wanted in [mention.name for mention in found]
        if has_side:
            assert [mention.laterality or "" for mention in found if mention.name == wanted] == [side]


def test_names_inside_a_longer_one_are_kept_as_nested_but_not_listed(annotator, read):
    mentions = annotator.annotate(tokenize(["Iron deficiency anemia."]), "note").mentions
    nested = {annotator.vocabulary.concept(row["concept"]).name: row["nested"] for row in mentions}
    assert nested["Anemia"] and not nested["Anemia, Iron-Deficiency"]
    assert [mention.text for mention in read("Iron deficiency anemia.")] == ["Iron deficiency anemia"]


def test_the_head_of_a_description_still_counts_as_itself(annotator):
    mentions = annotator.annotate(tokenize(["Osteophytes of the left thoracic spine."]), "note").mentions
    [head] = mentions[mentions["concept"] == annotator.vocabulary.named("osteophyte")]
    assert not head["nested"] and head["side"] == LEFT


def test_a_site_attaches_to_its_finding(annotator, read):
    scalp = annotator.vocabulary.concept(annotator.vocabulary.named("scalp")).id
    sites = {mention.text: mention.site for mention in read("A laceration of the scalp, and nausea.")}
    assert (sites["laceration"], sites["nausea"]) == (scalp, None)


def test_a_span_is_linked_if_a_mention_fills_it(read):
    text = "No congestive heart failure or wibble ."
    spans = [(3, 27), (31, 37), (38, 39)]
    assert [(mention.text, mention.concept, mention.status) for mention in read(text, spans=spans)] == [
        ("congestive heart failure", "MESH:D006333", "absent"),
        ("wibble", None, "absent"),
        (".", None, "present"),
    ]


@pytest.mark.parametrize(
    ("word", "kin", "stranger"),
    [
        ("aorta", "aortic", "artery"),
        ("tortuosity", "tortuous", "torture"),
        ("lung", "pulmonary", "pleural"),
        ("lung", "lingula", "liver"),
        ("pulmonary", "lung", "pleura"),
        ("calcified", "calcification", "calcium"),
        ("opacities", "opacification", "mass"),
        ("low", "diminished", "high"),
        ("atherosclerotic", "atherosclerosis", "sclerosis"),
        ("colon", "colonic", "colony"),
    ],
)
def test_a_family_holds_a_words_other_forms(annotator, word, kin, stranger):
    family = annotator.family(word)
    assert family[0] == word and kin in family and stranger not in family


def test_an_unknown_word_is_its_own_family(annotator):
    assert annotator.family("zzzzq") == ("zzzzq",)


def test_every_concept_that_our_rules_name_is_in_the_vocabulary(annotator: Annotator):
    assert annotator.unresolved == []
