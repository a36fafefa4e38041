import json

import pytest

from medsift.errors import QueryError
from medsift.query.printing import to_text
from medsift.query.strategies import MAX_LINES, read_strategy


@pytest.fixture
def last(annotator):
    return lambda text: to_text(read_strategy(text, annotator)[-1].tree, annotator.vocabulary)


@pytest.mark.parametrize(
    ("strategy", "reading"),
    [
        ("exp Asthma/", '"Asthma"[mh]'),
        ("Kidney Failure, Chronic/", '"Kidney Failure, Chronic"[concept:noexp]'),
        ("exp *Asthma/", '"Asthma"[majr]'),
        (
            "exp Asthma/dt, su [Drug Therapy, Surgery]",
            '"Asthma"[mh] NEAR/sentence ("drug therapy" OR "surgery")[field:codes]',
        ),
        ("us[sh]", '("ultrasonography" OR "diagnostic imaging")[field:codes]'),
        ('exp "Sensitivity and Specificity"/ or Gout/', '"Sensitivity and Specificity"[mh] OR "Gout"[concept:noexp]'),
        ("exp Animals/ not humans.sh.", '"Animals"[mh] AND NOT "Humans"[mh:noexp]'),
        ("(wheez$ or h?emoptysis or cough$2).mp. [mp=title, abstract]", '"wheez*" OR "h?emoptysis" OR "cough??"'),
        ("kala-azar.ti,ab", '"kala azar"[tiab]'),
        ("PET/CT.tw.", '"pet ct"[tiab]'),
        ('"[11C]PIB".ti.', '"11c pib"[ti]'),
        ("(bone adj3 scan$).mp.", '"bone" NEAR/2 "scan*"'),
        ("(false adj positive).mp.", '"false" THEN/0 "positive"'),
        ("Gerber C.au.", 'authors:"Gerber C*"'),
        ("a.mp.\nb.mp.\nc.mp.\nd.mp.\nor/1-2,4", '"a" OR "b" OR "d"'),
        ("1. a.mp. (120)\n2. (b or\nc).mp. (7)\n3. 1 not 2 (99)", '"a" AND NOT ("b" OR "c")'),
        ("#3 #1 or #2\n#2 b[tw]\n#1 a[tw]", '"a" OR "b"'),
        ('a.mp.\nlimit 1 to yr="2005 -Current"', '"a" AND date>=2005-01-01'),
        (
            'a.mp.\nlimit 1 to (english language and yr="2005 - 2006")',
            '"a" AND (language:eng* AND date:2005-01-01..2006-12-31)',
        ),
        ("a.mp.\nlimit 1 to randomized controlled trial", '"a" AND publication_types:"randomized controlled trial"'),
        ("\u201cAspergillus\u201d[MeSH] AND fungal infection [tiab]", '"Aspergillus"[mh] AND "fungal infection"[tiab]'),
        ("Asthma/drug therapy[mh]", '"Asthma"[mh] NEAR/sentence "drug therapy"[field:codes]'),
        ("gout", '"Gout"[mh] OR "gout"'),
    ],
)
def test_each_form(last, strategy, reading):
    assert last(strategy) == reading


def test_a_reference_is_the_very_tree_of_its_line(annotator):
    first, second, third = read_strategy("a[tw]\n\nb[tw]\n\n#1 OR #2", annotator)
    assert (third.number, third.text) == (3, "#1 OR #2")
    assert third.tree.parts[0] is first.tree and third.tree.parts[1] is second.tree


def test_what_is_set_aside_is_said_on_its_line(annotator):
    lines = read_strategy("Asthma/dt\nNo Such Heading/\n1 or 2", annotator)
    assert "subheading" in lines[0].notes[0] and "not a heading" in lines[1].notes[0] and not lines[2].notes


@pytest.mark.parametrize(
    ("strategy", "fault"),
    [
        ("a.mp.\n1 or 3\nb.mp.", "line 2, position 6: there is no line 3"),
        ("a.mp.\nor/1-999999999", "line 2, position 1: there is no line 2"),
        ("a.mp.\n(b or c.mp.", "line 2, position 1: this ( is never closed"),
        ("a.zz.", "line 1, position 2: .zz. is not a field"),
        ("a.mp.\nlimit 1 to full text", "line 2: the limit full text is not known"),
        ("1 a.mp.\n1 b.mp.", "line 1: two lines have this number"),
        (" \n", "the strategy is empty"),
        ("a.mp.\n" * (MAX_LINES + 1), "a strategy may have 1,000 lines"),
        ("a.mp.\n" + "\n".join(f"{line} and {line}" for line in range(1, 40)), "line 17: written out"),
        ("a.mp.\n" + "\n".join(f"{line} and 1" for line in range(1, 90)), "line 52: the query nests"),
    ],
    ids=range(10),
)
def test_a_faulty_line_is_named(annotator, strategy, fault):
    with pytest.raises(QueryError) as raised:
        read_strategy(strategy, annotator)
    assert str(raised.value).startswith(fault)


def test_the_cochrane_strategies_compile_or_name_their_faulty_line(annotator, read, data):
    faults = {}
    rows = [json.loads(line) for line in (data / "topics" / "boolean-strategies.jsonl").read_text("utf-8").splitlines()]
    for row in rows:
        try:
            lines = read_strategy(row["strategy"], annotator)
        except QueryError as error:
            faults[row["_id"]] = str(error)
            # A count of results was pasted after this one's last bracket.
            lines = read_strategy(row["strategy"].rpartition(")")[0] + ")", annotator)
        assert len(lines) == len([line for line in row["strategy"].splitlines() if line.strip()])
        assert read(to_text(lines[-1].tree, annotator.vocabulary)).tree == lines[-1].tree
    assert len(rows) == 20 and list(faults) == ["CD009020"]
    assert faults["CD009020"].startswith("line 1, position 469: Total")
