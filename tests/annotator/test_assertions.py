import json
from pathlib import Path

import pytest

from tests.annotator.markup import cases, overlapping, parse

KNOWN_FAULTS = [json.loads(line) for line in Path(__file__).with_name("mentions.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", KNOWN_FAULTS, ids=lambda case: case["text"][:50])
def test_a_fault_known_from_other_tools_is_avoided(read, case):
    mentions = read(case["text"])
    for expected in case["expect"]:
        found, fields = overlapping(mentions, expected["start"], expected["end"]), expected["mention"]
        if fields is None:
            assert not found
        else:
            assert fields in [{name: getattr(mention, name) for name in fields} for mention in found]


@pytest.mark.parametrize("note", cases("assertions.txt"))
def test_a_note_is_read_as_a_clinician_would(read, note):
    text, marks = parse(note)
    for (_, _, expected), mention in zip(marks, read(text, spans=[mark[:2] for mark in marks]), strict=True):
        status, *flags = expected.split()
        assert (mention.text, mention.status) == (mention.text, status)
        assert (mention.text, mention.subject) == (mention.text, "other" if "other" in flags else "patient")
        if "past" in flags or "now" in flags:
            assert (mention.text, mention.historical) == (mention.text, "past" in flags)


@pytest.mark.parametrize(
    ("text", "cue"),
    [
        ("She denies cough.", "denies"),
        ("NO EVIDENCE\nOF PNEUMONIA.", "no evidence of"),
        ("Appendicitis cannot be entirely excluded.", "cannot be entirely excluded"),
        ("No history of asthma.", "no history of"),
        ("Her father had gout.", "father"),
        ("She doesn't have asthma.", "n't have"),
        ("She has asthma.", None),
    ],
)
def test_a_mention_carries_its_cue(read, text, cue):
    assert read(text)[-1].cue == cue
