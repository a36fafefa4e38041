import pytest

from medsift.api.evaluation import Topic, read_topics
from medsift.errors import InputError, UsageError


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, fields=None, encoding="utf-8"):
        (tmp_path / "topics").write_bytes(text.encode(encoding))
        return read_topics(tmp_path / "topics", fields)

    return save_and_read


TREC = """<top>
<num> Number: 051
<title> Topic: Ménière, &
vertigo
<desc> Description:
Is age < 50 a risk?
<narr> Narrative
Any study.
</top>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        TREC,
        "51\tMénière, & vertigo\r\n\r\n",
        '51,"Ménière, & vertigo"\n',
        "My topics;\nQuery;Topic ID\nMénière, & vertigo;51\n",
        '{"_id": 51, "title": "no", "text": "Ménière, & vertigo", "metadata": {}}',
        '<topics><topic number="51" type="x"> Ménière, &amp;\n vertigo </topic></topics>',
        "<queries><query><id>51</id><title>Ménière, & <i>vertigo</i></title></query></queries>",
    ],
)
def test_forms_of_topics(read, text, encoding):
    assert read(text, encoding=encoding) == [Topic("51", "Ménière, & vertigo")]


def test_a_tsv_keeps_its_ids_and_quotes(read):
    assert read('007\t"chest pain" at rest\n#2\t"a\n') == [Topic("007", '"chest pain" at rest'), Topic("#2", '"a')]


def test_fields_are_joined_in_the_order_asked(read):
    assert read(TREC, "narr,Description") == [Topic("51", "Any study. Is age < 50 a risk?")]
    with pytest.raises(UsageError, match="choose from title, description, narrative"):
        read(TREC, ["summary"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no topics"),
        ("1\ta\n1\tb\n", "line 2: a second topic"),
        ("1\ta\n2 b\n", "line 2: expected 2 cells"),
        ('{"id": "1", "text": "a"}\n{"id": "2", "text": ""}', "line 2: topic 2 has no text"),
        (TREC + "\n<top><num> 2 <title> cut", "line 10: .*cut short"),
        ('<topics>\n<topic number="1">a', "line 2: not well-formed"),
    ],
)
def test_a_bad_topic_is_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("declaration", ['[<!ENTITY e SYSTEM "{folder}/text">]', 'SYSTEM "{folder}/dtd"'])
def test_external_entities_are_never_read(read, tmp_path, declaration):
    (tmp_path / "text").write_text("private")
    (tmp_path / "dtd").write_text('<!ENTITY e "private">')
    doctype = f"<!DOCTYPE topics {declaration.format(folder=tmp_path.as_uri())}>"
    with pytest.raises(InputError, match="external entity"):
        read(doctype + '<topics><topic number="1">a &e;</topic></topics>')


@pytest.mark.parametrize(
    ("name", "count", "first", "fields"),
    [
        ("boolean-strategies.jsonl", 20, "CD007394", "title"),
        ("clef-ehealth-2016/queries2016.xml", 300, "101001", "title"),
        ("ohsumed/query.ohsu.1-63", 63, "OHSU1", "title,desc"),
        ("trec-cds/topics2016.xml", 30, "1", "summary"),
        ("trec-covid/topics.beir-v1.0.0-trec-covid.test.tsv.gz", 50, "1", "text"),
        ("trec-covid/topics.covid-round5.xml", 50, "1", "query,question"),
        ("trec-ct/topics2021.xml", 75, "1", "text"),
        ("trec-general/topics.adhoc.51-100.txt", 50, "51", "title"),
        ("trec-general/topics.core18.txt", 50, "321", "title"),
        ("trec-general/topics.robust04.txt", 250, "301", "title"),
        ("trec-general/topics.web.201-250.txt", 50, "201", "query"),
        ("trec-medical-records/topics2011.tsv", 35, "101", "text"),
        ("trec-pm/topics2017.xml", 30, "1", "disease,gene"),
    ],
)
def test_public_topics_and_their_default_fields(data, name, count, first, fields):
    topics = read_topics(data / "topics" / name)
    assert (len(topics), topics[0].id) == (count, first)
    assert topics == read_topics(data / "topics" / name, fields)
