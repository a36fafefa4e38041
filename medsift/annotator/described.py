"""Findings that are described rather than named, and the side and site of every finding.

Both rest on one notion: the words *attached* to a head word, which are those that modify it ("left pleural
effusion"), follow it after a preposition ("fracture of the left femur") or are its subject ("the heart is enlarged").
"""

import numpy as np

from medsift.annotator.annotations import CLAUSE_START, LEFT, NO_CONCEPT, RIGHT, SENTENCE_START
from medsift.annotator.linking import FOUND, put, with_room
from medsift.annotator.phrases import look_up
from medsift.annotator.stream import (
    ADJUNCT,
    ADVERB,
    ANATOMY,
    AND,
    COMPARING,
    DETERMINER,
    DEVICE,
    FUNCTION,
    LEFT_WORD,
    LINKING,
    NEGATOR,
    NORMAL,
    OR,
    PAUSE,
    PLACE,
    PREFIX,
    PROBLEM,
    PROCEDURE,
    PRONOUN,
    RELATIVE,
    RIGHT_WORD,
    SEEN,
    SITE,
    TEST,
    VAGUE,
    VERB,
)
from medsift.arrays import Array
from medsift.jit import kernel
from medsift.text.tokens import COLON, COMMA, SEMICOLON, SLASH

# In the table of descriptions, a root alone has these bits, and a sum of roots has a concept.
HEAD, PARTNER = 1, 2
MOST_ATTACHED = 32
_REACH = 12
_MODIFIERS = 3  # how far from its head a word other than a site may stand
_FINDING = PROBLEM | DEVICE | PROCEDURE
_SIDES = LEFT_WORD | RIGHT_WORD


@kernel
def _modifies_finding(stream: Array, at: int) -> bool:
    """Whether a word belongs to a finding just after it, as "abdominal" does in "back pain and abdominal mass"."""
    for other in range(at + 1, at + 4):
        token = stream[other]
        if token.gap & (COMMA | COLON) or token.context & CLAUSE_START or token.traits & (FUNCTION | SEEN):
            return False
        if token.kind & _FINDING:
            return True
    return False


@kernel
def _attached_after(stream: Array, last: int, attached: Array) -> int:
    count, prepositions, coordinated, parted, is_modifier = 0, 0, False, False, False
    for at in range(last + 1, last + _REACH + 1):
        token = stream[at]
        if token.context & CLAUSE_START or token.gap & COLON or token.traits & (ADJUNCT | NEGATOR | PRONOUN | NORMAL):
            break
        if token.traits & (RELATIVE | VERB) and (prepositions or not token.traits & (LINKING | SEEN)):
            break
        lists_places = prepositions and (token.traits & (SITE | AND | OR) or not count)
        if token.gap & COMMA and not token.traits & (PLACE | _SIDES | ADVERB) and not lists_places:
            break
        if token.traits & (AND | OR):
            parted = not prepositions
            coordinated = True
        elif token.traits & PLACE:
            prepositions += 1
            if prepositions > 2 or is_modifier or (prepositions == 1 and count > _MODIFIERS):
                break  # in "enlarged nodes near the heart", the place belongs to the nodes
        elif token.kind & _FINDING and not token.traits & SITE:
            if prepositions or not (parted or token.gap & SLASH or at == last + 1):
                break  # but "atelectasis or scarring in the left base" gives both the same place
            parted = True
        elif not token.traits & FUNCTION and (prepositions or not parted):
            if (prepositions or token.gap & COMMA) and _modifies_finding(stream, at):
                break
            attached[count] = at
            count += 1
            is_modifier |= at == last + 1 and not (
                stream[last].kind & _FINDING or token.traits & (SEEN | VAGUE | ADVERB)
            )
        elif parted and coordinated and not prepositions and token.traits & (SITE | _SIDES | DETERMINER):
            break
    return count


@kernel
def _attached_before(stream: Array, first: int, attached: Array, count: int, complete: bool) -> int:
    """`complete` says that the head has its site already, and so takes no subject."""
    in_subject, detached = False, False
    for at in range(first - 1, max(first - _REACH - 1, -1), -1):
        token, following = stream[at], stream[at + 1]
        if following.context & (SENTENCE_START if following.gap & COLON else CLAUSE_START):
            break
        if following.gap & SEMICOLON or token.traits & (ADJUNCT | PRONOUN | RELATIVE | NORMAL):
            break
        if token.traits & LINKING or following.gap & COLON:
            if complete or (in_subject and not following.traits & (VERB | ADVERB | NEGATOR | SEEN | PLACE)):
                break
            in_subject, detached = True, False
        elif (
            token.traits & VERB
            or (token.traits & PLACE and not in_subject)
            or (token.kind & _FINDING and not token.traits & SITE and in_subject)
        ):
            break
        if not in_subject and (token.traits & (AND | OR | NEGATOR) or following.gap & COMMA):
            # "Pleural or pericardial effusion" shares its head; in "pleural effusion or mass" the mass has no site.
            shared = stream[at - 1 if token.traits & (AND | OR) and at else at]
            after = stream[at + 1]
            alike = (shared.traits & SITE and after.traits & SITE) or (shared.traits & _SIDES and after.traits & _SIDES)
            detached |= (
                not alike or bool(shared.kind & _FINDING) or bool(following.gap & COMMA and shared.traits & SITE)
            )
        if token.kind & _FINDING and not token.traits & SITE and not (following.gap & SLASH or at == first - 1):
            detached |= not following.joined or detached
        # The subject of "the throat pack was removed" is no throat.
        qualifies = in_subject and token.traits & SITE and not following.traits & (FUNCTION | SITE | VAGUE | ADVERB)
        if not (detached or token.traits & FUNCTION or (qualifies and not following.gap & PAUSE)):
            attached[count] = at
            count += 1
            complete |= token.traits & SITE != 0 and not in_subject
    return count


@kernel
def _attached(stream: Array, first: int, stop: int, attached: Array) -> int:
    """Fills `attached` with tokens, and returns how many."""
    count = _attached_after(stream, stop - 1, attached)
    complete = False
    for at in attached[:count]:
        complete |= stream[at].traits & SITE != 0
    return _attached_before(stream, first, attached, count, complete)


@kernel
def _stands_free(stream: Array, word: int, one: int, other: int) -> bool:
    """A word that modifies another in a name, as in "pulmonary artery", counts only with it."""
    following = stream[word + 1]
    return not following.joined or word + 1 == one or word + 1 == other


@kernel
def _describe(stream: Array, head: int, partners: Array, table: Array, found: Array, count: int) -> int:
    """Adds what the head spells with two of its partners, or failing that with one."""
    used = 0
    for size in (3, 2):
        for one in range(len(partners)):
            for two in range(one + 1, len(partners)) if size == 3 else range(one, one + 1):
                a, b = partners[one], partners[two]
                if used & (1 << one) and used & (1 << two):
                    continue
                code = stream[head].root + stream[a].root + (stream[b].root if size == 3 else np.uint64(0))
                concept = look_up(table, code)
                free = _stands_free(stream, a, head, b) and _stands_free(stream, b, head, a)
                if concept >= 0 and free and _stands_free(stream, head, a, b) and count < len(found):
                    put(found, count, min(head, a, b), max(head, a, b) + 1, concept, head)
                    used |= 1 << one | 1 << two
                    count += 1
    return count


@kernel
def _is_new(named: Array, row: int, mention: np.record, nests: bool) -> bool:
    """Whether no name already covers a description. If so and it `nests`, the name of its head becomes nested."""
    low = row
    while low > 0 and named[low - 1].first > mention.first - _REACH:
        low -= 1
    high = row
    while high < len(named) and named[high].first < mention.stop:
        high += 1
    for name in named[low:high]:
        covers = name.first <= mention.first and name.stop >= mention.stop
        if covers or (name.concept == mention.concept and name.first <= mention.head < name.stop):
            return False
    for name in named[low:high]:
        if nests and name.first == mention.head and name.stop == mention.head + 1:
            name.nested = True
    return True


@kernel
def find_described(stream: Array, named: Array, table: Array, kinds: Array, nests: bool) -> Array:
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
        for at in attached[: _attached(stream, head, head + 1, attached)]:
            role = look_up(table, stream[at].root)
            is_near = stream[at].traits & SITE or -_MODIFIERS <= at - head <= _MODIFIERS
            is_near = is_near and not stream[at - 1].traits & PREFIX
            if role > 0 and role & PARTNER and is_near and stream[at].root != stream[head].root and partners < 8:
                attached[partners] = at
                partners += 1
        while row < len(named) and named[row].first < head:
            row += 1
        for mention in candidates[: _describe(stream, head, attached[:partners], table, candidates, 0)]:
            repeated = count > 0 and described[count - 1].concept == mention.concept
            if not (repeated and described[count - 1].stop > mention.first) and _is_new(named, row, mention, nests):
                described = with_room(described, count + 1)
                put(described, count, mention.first, mention.stop, mention.concept, head)
                stream[head].kind = kinds[mention.concept]
                count += 1
    return described[:count]


@kernel
def _side_of(stream: Array, at: int) -> int:
    """With the side that it is paired with, as in "left and right" and "left greater than right"."""
    traits = stream[at].traits
    if not traits & _SIDES:
        return 0
    for step in (-1, 1):
        other = at + step
        while 0 < other < len(stream) - 1 and abs(other - at) < 4 and stream[other].traits & (COMPARING | AND | ADVERB):
            other += step
        if other >= 0 and not stream[max(other, at)].gap & COMMA and not stream[max(other, at)].context & CLAUSE_START:
            traits |= stream[other].traits
    return (LEFT if traits & LEFT_WORD else 0) | (RIGHT if traits & RIGHT_WORD else 0)


@kernel
def _place(stream: Array, found: np.record, sites: Array, attached: Array, mention: np.record) -> None:
    for at in range(found.first, found.stop):
        if stream[at].traits & _SIDES:
            mention.side |= _side_of(stream, at)
        if sites[at] != NO_CONCEPT and sites[at] != found.concept:
            mention.site = sites[at]
    is_described = found.head != found.first or not stream[found.stop - 1].joined
    first, stop = (found.head, found.head + 1) if is_described else (found.first, found.stop)
    for at in attached[: _attached(stream, first, stop, attached)]:
        mention.side |= _side_of(stream, at)
        if mention.site == NO_CONCEPT and sites[at] != found.concept:
            mention.site = sites[at]


@kernel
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
        at = count
        while at > 0 and mentions[at - 1].first > found.first:  # descriptions come in the order of their heads
            mentions[at] = mentions[at - 1]
            at -= 1
        mention, count = mentions[at], count + 1
        mention.first, mention.stop, mention.concept, mention.nested = (
            found.first,
            found.stop,
            found.concept,
            found.nested,
        )
        mention.context = stream[found.head].context & (0xFF ^ (SENTENCE_START | CLAUSE_START))
        mention.side, mention.site = 0, NO_CONCEPT
        if with_places and kinds[found.concept] & (_FINDING | ANATOMY | TEST):
            _place(stream, found, sites, attached, mention)
            if kinds[found.concept] == PROBLEM and not found.nested:
                if not mention.side and _is_next_in_list(stream, previous_stop, found.first):
                    mention.side = previous_side  # "left basilar atelectasis and effusion"
                previous_stop, previous_side = found.stop, mention.side
    return count
