"""Findings that are described rather than named: a head and the words attached to it spell a name in any order."""

import numpy as np

from medsift.annotator.attachment import MODIFIERS, MOST_ATTACHED, REACH, attached_to
from medsift.annotator.linking import FLAGS, FOUND, NARROWER, put, with_room
from medsift.annotator.phrases import look_up
from medsift.annotator.steps import step
from medsift.annotator.stream import FUNCTION, PREFIX, SITE
from medsift.arrays import Array
from medsift.jit import kernel

# In the table of descriptions, a root alone has these bits, and a sum of roots has the value of a name.
HEAD, PARTNER = 1, 2


@step
def _stands_free(stream: Array, word: int, one: int, other: int) -> bool:
    """A word that modifies another in a name, as in "pulmonary artery", counts only with it."""
    following = stream[word + 1]
    return not following.joined or word + 1 == one or word + 1 == other


@step
def _describe(stream: Array, head: int, partners: Array, table: Array, found: Array, is_question: bool) -> int:
    """Adds what the head spells with two of its partners, or failing that with one."""
    used, count = 0, 0
    for size in (3, 2):
        for one in range(len(partners)):
            for two in range(one + 1, len(partners)) if size == 3 else range(one, one + 1):
                a, b = partners[one], partners[two]
                if used & (1 << one) and used & (1 << two):
                    continue
                code = stream[head].root + stream[a].root + (stream[b].root if size == 3 else np.uint64(0))
                value = look_up(table, code)
                if value < 0 or (is_question and value & NARROWER):
                    continue
                free = _stands_free(stream, a, head, b) and _stands_free(stream, b, head, a)
                if free and _stands_free(stream, head, a, b) and count < len(found):
                    put(found, count, min(head, a, b), max(head, a, b) + 1, value // FLAGS - 1, head)
                    used |= 1 << one | 1 << two
                    count += 1
    return count


@step
def _is_new(named: Array, row: int, mention: np.record, is_question: bool) -> bool:
    """Whether no name already covers a description. In a question, the name of its head then becomes nested."""
    low = row
    while low > 0 and named[low - 1].first > mention.first - REACH:
        low -= 1
    high = row
    while high < len(named) and named[high].first < mention.stop:
        high += 1
    for name in named[low:high]:
        covers = name.first <= mention.first and name.stop >= mention.stop
        if covers or (name.concept == mention.concept and name.first <= mention.head < name.stop):
            return False
    for name in named[low:high]:
        if is_question and name.first == mention.head and name.stop == mention.head + 1:
            name.nested = True
    return True


@kernel
def find_described(stream: Array, named: Array, table: Array, kinds: Array, is_question: bool) -> Array:
    """In a document a head keeps its own concept too: "osteophytes of the spine" are still osteophytes."""
    attached, candidates = np.empty(MOST_ATTACHED, np.int64), np.empty(8, FOUND)
    described, count, row = np.empty(16, FOUND), 0, 0
    for head in range(len(stream) - 1):
        if stream[head].traits & FUNCTION or stream[head].heading:
            continue
        role = look_up(table, stream[head].root)
        if role < 0 or not role & HEAD:
            continue
        partners = 0
        for at in attached[: attached_to(stream, head, head + 1, attached)]:
            role = look_up(table, stream[at].root)
            is_near = stream[at].traits & SITE or -MODIFIERS <= at - head <= MODIFIERS
            is_near = is_near and not stream[at - 1].traits & PREFIX
            if role > 0 and role & PARTNER and is_near and stream[at].root != stream[head].root and partners < 8:
                attached[partners] = at
                partners += 1
        while row < len(named) and named[row].first < head:
            row += 1
        for mention in candidates[: _describe(stream, head, attached[:partners], table, candidates, is_question)]:
            repeated = count > 0 and described[count - 1].concept == mention.concept
            if not (repeated and described[count - 1].stop > mention.first) and _is_new(
                named, row, mention, is_question
            ):
                described = with_room(described, count + 1)
                put(described, count, mention.first, mention.stop, mention.concept, head)
                stream[head].kind = kinds[mention.concept]
                count += 1
    return described[:count]
