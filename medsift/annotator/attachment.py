"""The words *attached* to a head word: those that modify it ("left pleural effusion"), follow it after a
preposition ("fracture of the left femur") or are its subject ("the heart is enlarged").
"""

from medsift.annotator.annotations import CLAUSE_START, SENTENCE_START
from medsift.annotator.steps import step
from medsift.annotator.stream import (
    ADJUNCT,
    ADVERB,
    AND,
    DETERMINER,
    DEVICE,
    FUNCTION,
    LEFT_WORD,
    LINKING,
    NEGATOR,
    NORMAL,
    NUMBER,
    OR,
    PAUSE,
    PLACE,
    PROBLEM,
    PROCEDURE,
    PRONOUN,
    RELATIVE,
    RIGHT_WORD,
    SEEN,
    SITE,
    VAGUE,
    VERB,
)
from medsift.arrays import Array
from medsift.text.tokens import COLON, COMMA, SEMICOLON, SLASH

MOST_ATTACHED = 32
REACH = 12
MODIFIERS = 3  # how far from its head a word other than a site may stand
FINDING = PROBLEM | DEVICE | PROCEDURE
SIDES = LEFT_WORD | RIGHT_WORD


@step
def _modifies_finding(stream: Array, at: int) -> bool:
    """Whether a word belongs to a finding just after it, as "abdominal" does in "back pain and abdominal mass"."""
    for other in range(at + 1, at + 4):
        token = stream[other]
        if token.gap & (COMMA | COLON) or token.context & CLAUSE_START or token.traits & (FUNCTION | SEEN):
            return False
        if token.kind & FINDING:
            return True
    return False


@step
def _attached_after(stream: Array, last: int, attached: Array) -> int:
    count, prepositions, coordinated, parted, is_modifier = 0, 0, False, False, False
    for at in range(last + 1, last + REACH + 1):
        token = stream[at]
        if token.context & CLAUSE_START or token.gap & COLON or token.traits & (ADJUNCT | NEGATOR | PRONOUN | NORMAL):
            break
        if token.traits & (RELATIVE | VERB) and (prepositions or not token.traits & (LINKING | SEEN)):
            break
        lists_places = prepositions and (token.traits & (SITE | AND | OR | NUMBER) or not count)
        if token.gap & COMMA and not token.traits & (PLACE | SIDES | ADVERB) and not lists_places:
            break
        if token.traits & (AND | OR):
            parted = not prepositions
            coordinated = True
        elif token.traits & PLACE:
            prepositions += 1
            if prepositions == 1 and stream[at - 1].traits & (AND | OR):
                break  # "of hypertension or of renal disease"
            if prepositions > 2 or is_modifier or (prepositions == 1 and count > MODIFIERS):
                break  # in "enlarged nodes near the heart", the place belongs to the nodes
        elif token.kind & FINDING and not token.traits & SITE:
            if prepositions or not (parted or token.gap & SLASH or at == last + 1):
                break  # but "atelectasis or scarring in the left base" gives both the same place
            parted = True
        elif not token.traits & FUNCTION and (prepositions or not parted):
            if (prepositions or token.gap & COMMA) and _modifies_finding(stream, at):
                break
            attached[count] = at
            count += 1
            is_modifier |= at == last + 1 and not (
                stream[last].kind & FINDING or token.traits & (SEEN | VAGUE | ADVERB)
            )
        elif parted and coordinated and not prepositions and token.traits & (SITE | SIDES | DETERMINER):
            break
    return count


@step
def _attached_before(stream: Array, first: int, attached: Array, count: int, complete: bool) -> int:
    """`complete` says that the head has its site already, and so takes no subject."""
    in_subject, detached = False, False
    for at in range(first - 1, max(first - REACH - 1, -1), -1):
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
            or (token.kind & FINDING and not token.traits & SITE and in_subject)
        ):
            break
        if not in_subject and (token.traits & (AND | OR | NEGATOR) or following.gap & COMMA):
            # "Pleural or pericardial effusion" shares its head; in "pleural effusion or mass" the mass has no site.
            shared = stream[at - 1 if token.traits & (AND | OR) and at else at]
            after = stream[at + 1]
            alike = (shared.traits & SITE and after.traits & SITE) or (shared.traits & SIDES and after.traits & SIDES)
            detached |= not alike or bool(shared.kind & FINDING) or bool(following.gap & COMMA and shared.traits & SITE)
        if token.kind & FINDING and not token.traits & SITE and not (following.gap & SLASH or at == first - 1):
            detached |= not following.joined or detached
        # The subject of "the throat pack was removed" is no throat.
        qualifies = in_subject and token.traits & SITE and not following.traits & (FUNCTION | SITE | VAGUE | ADVERB)
        if not (detached or token.traits & FUNCTION or (qualifies and not following.gap & PAUSE)):
            attached[count] = at
            count += 1
            complete |= token.traits & SITE != 0 and not in_subject
    return count


@step
def attached_to(stream: Array, first: int, stop: int, attached: Array) -> int:
    """Fills `attached` with tokens, and returns how many."""
    count = _attached_after(stream, stop - 1, attached)
    complete = False
    for at in attached[:count]:
        complete |= stream[at].traits & SITE != 0
    return _attached_before(stream, first, attached, count, complete)
