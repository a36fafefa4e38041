import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsift.api.evaluation import evaluate
from medsift.errors import MedsiftError, UsageError

PARAMETERS = (
    "-q -miprec_at_recall..10,.20,.25,.75,.50 -m P.5,7,3 -m recall.20,2000 -m Rprec_mult.5.0,0.2,0.35"
    " -mutility.2,-1,0,0 -m 11pt_avg..25,.5,.75 -mndcg.1=3,2=9,4=4.5 -mndcg_cut.10,20,23.4 -msuccess.2,5,20"
)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("qrels.test results.test", "out.test"),
        ("-m official qrels.test.with-comments results.test", "out.test"),
        ("qrels.comment.test results.comment.test", "out.comment.test"),
        ("-m all_trec qrels.test results.test", "out.test.a"),
        ("-m all_trec -q qrels.test results.test", "out.test.aq"),
        ("-m all_trec -q -c qrels.test results.trunc", "out.test.aqc"),
        ("-m all_trec -qc -M100 qrels.test results.trunc", "out.test.aqcM"),
        ("-m all_trec -mrelstring.20 -q -l2 qrels.rel_level results.test", "out.test.aql"),
        (f"{PARAMETERS} qrels.test results.test", "out.test.meas_params"),
    ],
)
def test_the_output_is_trec_evals_byte_for_byte(medsift_cli, data, monkeypatch, arguments, expected):
    monkeypatch.chdir(data / "trec_eval")
    assert medsift_cli("eval", *arguments.split()).out == (data / "trec_eval" / expected).read_text()


def test_the_command_notes_topics_left_out_and_arguments_swapped(medsift_cli, tmp_path):
    qrels, run = tmp_path / "qrels", tmp_path / "run"
    qrels.write_text("1 0 a 1\n2 0 a 1\n")
    run.write_text("1 Q0 a 1 1.0 t\n")
    outcome = medsift_cli("eval", "-m", "map", qrels, run)
    assert outcome.out == "map                   \tall\t1.0000\n" and "-c counts them" in outcome.err
    assert "looks like a run" in medsift_cli("eval", run, qrels).err
    assert medsift_cli("eval", "-m", "MAP@10", qrels, run).status == 2


def test_of_tied_scores_the_later_id_comes_first():
    assert evaluate({"1": {"a": 1}}, {"1": {"a": 1.0, "b": 1.0, "B": 1.0}})["recip_rank"] == 0.5
    assert evaluate({"1": {"a": 1}}, {"1": {"a": 1.0, "b": 1.0}}, depth=1)["num_rel_ret"] == 0


def test_scores_are_compared_in_64_bits():
    assert evaluate({"1": {"a": 1}}, {"1": {"a": 1 + 1e-12, "b": 1.0}})["recip_rank"] == 1


def test_a_topic_without_judgements_or_results_leaves_the_others_alone():
    qrels, run = {"1": {"a": 1}, "2": {"a": 1}, "4": {}}, {"1": {"a": 1.0}, "2": {}, "3": {"a": 1.0}}
    usual, complete = evaluate(qrels, run), evaluate(qrels, run, complete=True)
    assert (usual["num_q"], usual["map"], usual.unanswered, usual.unjudged) == (1, 1.0, ("2",), ("3",))
    assert (complete["num_q"], complete["num_rel"], complete["map"]) == (2, 2, 0.5)
    assert complete.topics["1"] == usual.topics["1"]


def test_no_topic_in_common_is_an_error():
    with pytest.raises(MedsiftError, match="51 and 051"):
        evaluate({"51": {"a": 1}}, {"051": {"a": 1.0}})


def test_a_recall_level_is_rounded_to_the_nearest_document():
    # 0.4 of three documents is one; version 9 asked for two, and gave 0.
    result = evaluate({"1": dict.fromkeys("abc", 1)}, {"1": {"a": 1.0}}, "iprec_at_recall.0.4,0.5")
    assert result.overall == {"iprec_at_recall_0.40": 1.0, "iprec_at_recall_0.50": 0.0}


def test_cut_offs_add_up_and_do_not_outlive_the_call():
    qrels, run = {"1": {"a": 1}}, {"1": {"a": 1.0}}
    assert evaluate(qrels, run, ["P_2", "P.1,2", "map"]).overall == {"map": 1.0, "P_1": 1.0, "P_2": 0.5}
    assert evaluate(qrels, run, "utility.5,0,0,0")["utility_5,0,0,0"] == 5
    assert evaluate(qrels, run, "utility")["utility"] == 1


@pytest.mark.parametrize("measure", ["nope", "P.0", "P.x", "P.", "map.5", "utility.1", "ndcg.10", "Rprec_mult..1,.101"])
def test_a_wrong_measure_is_a_usage_error(measure):
    with pytest.raises(UsageError):
        evaluate({"1": {"a": 1}}, {"1": {"a": 1.0}}, measure)


def tables(values):
    return st.dictionaries(st.sampled_from("123"), st.dictionaries(st.sampled_from("abcdé"), values, min_size=1))


@given(tables(st.integers(-3, 3)).filter(bool), tables(st.floats(allow_nan=False)), st.integers(1, 3))
def test_each_topic_scores_as_it_would_alone(qrels, run, level):
    together = evaluate(qrels, run, "all_trec", complete=True, level=level)
    for topic, grades in qrels.items():
        alone = evaluate({topic: grades}, run, "all_trec", complete=True, level=level)
        assert alone.topics[topic] == together.topics[topic]
