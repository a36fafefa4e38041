"""A document as the passages that are encoded."""

import math
import re

# With a title, these fit an encoder's 256 word pieces.
_MOST_WORDS = 150
_MOST_TITLE_WORDS = 40
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n\s*\n")


def passages(title: str, body: str) -> list[str]:
    """Parts of the body of about equal length, cut between sentences, each after the title."""
    heading = title.split()
    if len(heading) > _MOST_TITLE_WORDS:
        body = " ".join([*heading[_MOST_TITLE_WORDS:], body])
        del heading[_MOST_TITLE_WORDS:]
    sentences = [
        words[at : at + _MOST_WORDS // 2]
        for words in map(str.split, _SENTENCE_END.split(body))
        for at in range(0, len(words), _MOST_WORDS // 2)
    ]
    total = sum(map(len, sentences))
    parts = [heading.copy() for _ in range(max(1, math.ceil(total / _MOST_WORDS)))]
    before = 0
    for words in sentences:
        parts[(2 * before + len(words)) * len(parts) // (2 * total)] += words
        before += len(words)
    return [" ".join(words) for words in parts if words]
