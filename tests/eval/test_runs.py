import io
import itertools

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from medsift.api.evaluation import evaluate, read_qrels, read_run, write_run
from medsift.errors import InputError, UsageError


@given(st.lists(st.floats(allow_nan=False) | st.sampled_from([0.0, 1.0, 1 - 1e-12, 1e-40]), max_size=30))
@example([0.0] * 1000)
@example([-float("inf")] * 1000)
def test_written_scores_fall_strictly_as_32_bit_floats(scores):
    out = io.StringIO()
    write_run(out, [("1", [(f"d{number}", score) for number, score in enumerate(scores)])])
    rows = [line.split() for line in out.getvalue().splitlines()]
    assert [(row[2], int(row[3])) for row in rows] == [(f"d{number}", number + 1) for number in range(len(scores))]
    assert all(np.float32(first[4]) > np.float32(second[4]) > -np.inf for first, second in itertools.pairwise(rows))


def test_distinct_scores_are_kept(tmp_path):
    write_run(tmp_path / "run", [("1", [("a", 2.5), ("b", -1.0)]), ("2", [])], "mine")
    assert (tmp_path / "run").read_text() == "1 Q0 a 1 2.5 mine\n1 Q0 b 2 -1 mine\n"
    assert read_run(tmp_path / "run").scores == {"1": {"a": 2.5, "b": -1.0}}


def test_ids_with_white_space_still_meet_their_judgements(tmp_path):
    write_run(tmp_path / "run", [("q 1", [("x\ny", 1.0), ("note\u00a01 b", 1.0)]), ("#2", [("a", 1.0)])], "my run")
    (tmp_path / "qrels").write_text("q 1\tnote\u00a01 b\t1\n", encoding="utf-8")
    assert [len(line.split()) for line in (tmp_path / "run").read_text().splitlines()] == [6, 6, 6]
    result = evaluate(tmp_path / "qrels", tmp_path / "run")
    assert (result["recip_rank"], result["runid"], result.unjudged) == (0.5, "my%20run", ("%232",))


@pytest.mark.parametrize("hits", [[("a", float("nan"))], [("", 1.0)], [("a", 2.0), ("a", 1.0)]])
def test_a_run_that_could_not_be_read_back_is_refused(hits):
    with pytest.raises(UsageError):
        write_run(io.StringIO(), [("1", hits)])


@pytest.mark.parametrize("line", ["1 Q0 b 2 1.0", "1 Q0 b 2 high t", "1 Q0 b 2 nan t", "1 Q0 a 2 1.0 t"])
def test_a_bad_line_of_a_run_is_named(tmp_path, line):
    (tmp_path / "run").write_text(f"1 Q0 a 1 2.0 t\n{line}\n")
    with pytest.raises(InputError, match="line 2"):
        read_run(tmp_path / "run")


@pytest.mark.parametrize(
    "text",
    [
        "# pooled\n1 0 007 2\n\n1\t0.5  b -1\n",
        "1 0\t007\t2\n1 0\tb\t-1\n",
        "query-id\tcorpus-id\tscore\r\n1\t007\t2\r\n1\tb\t-1\r\n",
        "1,0,007,2\n1,0,b,-1\n",
        "1 0 007 1 2\n1 0 b 2 -1\n",
        'Judgements 2024;;\n;;\n"Doc ID";"Relevance";"Topic"\n"007";2,0;1\nb;-1;1\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_forms_of_judgements(tmp_path, text, encoding):
    (tmp_path / "qrels").write_bytes(text.encode(encoding))
    assert read_qrels(tmp_path / "qrels") == {"1": {"007": 2, "b": -1}}


@pytest.mark.parametrize("line", ["1 0 17", "1 0 b 0.5", "1 0 b 99999999999", "1 0 a 0", "1 0 b c 1"])
def test_a_bad_judgement_is_named(tmp_path, line):
    (tmp_path / "qrels").write_text(f"1 0 a 1\n{line}\n")
    with pytest.raises(InputError, match="line 2"):
        read_qrels(tmp_path / "qrels")


@pytest.mark.parametrize(
    ("name", "topics", "rows"),
    [
        ("topics/ohsumed/qrels.ohsu.88-91", 63, 3205),
        ("topics/trec-cds/qrels2014.csv", 30, 37949),
        ("topics/trec-covid/qrels.covid-round1.txt", 30, 8691),
        ("topics/trec-pm/qrels-sample-abstracts.2018.txt", 50, 65906),
        ("retrieval/nfcorpus/qrels/test.tsv", 323, 12334),
    ],
)
def test_public_judgements(data, name, topics, rows):
    qrels = read_qrels(data / name)
    assert (len(qrels), sum(map(len, qrels.values()))) == (topics, rows)
