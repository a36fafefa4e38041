"""The finished mentions: each with its context, and the side and site attached to it."""

import numpy as np

from medsift.annotator.annotations import CLAUSE_START, LEFT, NO_CONCEPT, RIGHT, SENTENCE_START
from medsift.annotator.attachment import FINDING, MOST_ATTACHED, SIDES, attached_to
from medsift.annotator.steps import step
from medsift.annotator.stream import ADVERB, ANATOMY, AND, COMPARING, LEFT_WORD, OR, PROBLEM, RIGHT_WORD, TEST
from medsift.arrays import Array
from medsift.jit import kernel
from medsift.text.tokens import COMMA, SLASH


@step
def _side_of(stream: Array, at: int) -> int:
    """With the side that it is paired with, as in "left and right" and "left greater than right"."""
    traits = stream[at].traits
    if not traits & SIDES:
        return 0
    for way in (-1, 1):
        other = at + way
        while 0 < other < len(stream) - 1 and abs(other - at) < 4 and stream[other].traits & (COMPARING | AND | ADVERB):
            other += way
        if other >= 0 and not stream[max(other, at)].gap & COMMA and not stream[max(other, at)].context & CLAUSE_START:
            traits |= stream[other].traits
    return (LEFT if traits & LEFT_WORD else 0) | (RIGHT if traits & RIGHT_WORD else 0)


@step
def _place(stream: Array, found: np.record, sites: Array, attached: Array, mention: np.record) -> None:
    for at in range(found.first, found.stop):
        if stream[at].traits & SIDES:
            mention.side |= _side_of(stream, at)
        if sites[at] != NO_CONCEPT and sites[at] != found.concept:
            mention.site = sites[at]
    is_described = found.head != found.first or not stream[found.stop - 1].joined
    first, stop = (found.head, found.head + 1) if is_described else (found.first, found.stop)
    for at in attached[: attached_to(stream, first, stop, attached)]:
        mention.side |= _side_of(stream, at)
        if mention.site == NO_CONCEPT and sites[at] != found.concept:
            mention.site = sites[at]


@step
def _is_next_in_list(stream: Array, previous_stop: int, first: int) -> bool:
    if first == previous_stop:
        return bool(stream[first].gap & SLASH)
    between = stream[first - 1]
    return bool(first == previous_stop + 1 and between.traits & (AND | OR) and not between.gap & COMMA)


@kernel
def finish(stream: Array, named: Array, described: Array, kinds: Array, with_places: bool, mentions: Array) -> int:
    """Fills `mentions` with both kinds of finding, each with its context, side and site. Returns how many."""
    sites = np.full(len(stream) if with_places else 0, NO_CONCEPT, np.int32)
    for name in named:
        if with_places and kinds[name.concept] == ANATOMY and sites[name.stop - 1] == NO_CONCEPT:
            sites[name.first : name.stop] = name.concept
    count, previous_stop, previous_side = 0, -9, 0
    attached, row, other = np.empty(MOST_ATTACHED, np.int64), 0, 0
    while row < len(named) or other < len(described):
        if other == len(described) or (row < len(named) and named[row].first < described[other].first):
            found, row = named[row], row + 1
        else:
            found, other = described[other], other + 1
        if stream[found.head].heading:
            continue
        at, first = count, stream[found.first].number
        while at > 0 and mentions[at - 1].first > first:  # descriptions come in the order of their heads
            mentions[at] = mentions[at - 1]
            at -= 1
        mention, count = mentions[at], count + 1
        mention.first, mention.stop = first, first + found.stop - found.first
        mention.concept, mention.nested = found.concept, found.nested
        mention.context = stream[found.head].context & (0xFF ^ (SENTENCE_START | CLAUSE_START))
        mention.side, mention.site = 0, NO_CONCEPT
        if with_places and kinds[found.concept] & (FINDING | ANATOMY | TEST):
            _place(stream, found, sites, attached, mention)
            if kinds[found.concept] == PROBLEM and not found.nested:
                if not mention.side and _is_next_in_list(stream, previous_stop, found.first):
                    mention.side = previous_side  # "left basilar atelectasis and effusion"
                previous_stop, previous_side = found.stop, mention.side
    return count
