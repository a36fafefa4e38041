"""Sentences in which `[words|expected]` marks what is checked."""

import re
from pathlib import Path

_MARK = re.compile(r"\[([^\[\]|]+)\|([^\[\]]*)\]")


def parse(marked):
    """The plain text, and each mark's start, end and expectation."""
    text, marks, at = "", [], 0
    for mark in _MARK.finditer(marked):
        text += marked[at : mark.start()]
        marks.append((len(text), len(text) + len(mark[1]), mark[2]))
        text += mark[1]
        at = mark.end()
    assert marks, "nothing is marked"
    return text + marked[at:], marks


def cases(name):
    r"""The lines of a file beside the tests, in which \n stands for a line break."""
    lines = (Path(__file__).parent / name).read_text("utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines if line and not line.startswith("#")]


def overlapping(mentions, start, end):
    return [mention for mention in mentions if mention.start < end and mention.end > start]
