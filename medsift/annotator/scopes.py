"""How far a cue governs: through lists, but not into the next statement."""

import numpy as np

from medsift.annotator.annotations import (
    ABSENT,
    ALLERGY,
    CLAUSE_START,
    HISTORICAL,
    HYPOTHETICAL,
    POSSIBLE,
    PRESENT,
    SENTENCE_START,
    STATUS_BITS,
)
from medsift.annotator.cues import CLAUSE, LIST, ONE_WORD, PHRASE, SENTENCE
from medsift.annotator.sentences import is_list_item, label_stop
from medsift.annotator.steps import step
from medsift.annotator.stream import (
    ADJUNCT,
    ADVERB,
    AFFIRMING,
    AILING,
    ANATOMY,
    AND,
    ANSWER,
    ARTICLE,
    CHEMICAL,
    CONTRAST,
    DECISIVE,
    DEFINITE,
    DETERMINER,
    FUNCTION,
    LEADING,
    LINKING,
    NEGATOR,
    NORMAL,
    NUMBER,
    OR,
    OTHER,
    PARTICIPLE,
    PAUSE,
    PLACE,
    POSSESSIVE,
    PREPOSITION,
    PROBLEM,
    PROCEDURE,
    PRONOUN,
    RELATIVE,
    SEEN,
    SHOWING,
    TEST,
    VERB,
    WORD,
    opens_segment,
)
from medsift.arrays import Array
from medsift.text.tokens import (
    BLANK_LINE,
    CLOSE,
    COLON,
    COMMA,
    HYPHEN,
    NEWLINE,
    OPEN,
    PLUS,
    SEMICOLON,
    SLASH,
    SPACE,
    TEXT_START,
)

LONGEST_SCOPE = 300  # tokens; it keeps the time linear in a text with no full stops
NO_STATUS = -1
_LONGEST_LOOK = 40
DASH = HYPHEN | SPACE
_INTERVENTION = CHEMICAL | PROCEDURE | TEST


@step
def _govern(stream: Array, at: int, effect: np.record, first: int, stop: int) -> None:
    token = stream[at]
    if not token.kind & effect.targets or token.heading:
        return
    token.context = token.context & (0xFF ^ effect.mask) | effect.bits
    if effect.bits and (effect.mask & STATUS_BITS or not token.cue_size or not token.context & STATUS_BITS):
        token.cue_back, token.cue_size = at - first, stop - first


@step
def _choice_ahead(stream: Array, first: int, conjunctions: int) -> bool:
    """Whether the list that goes on here is closed by one of these conjunctions."""
    for at in range(first, first + _LONGEST_LOOK):
        token = stream[at]
        if token.context & CLAUSE_START or token.traits & (NEGATOR | VERB | RELATIVE):
            return False
        if token.traits & conjunctions:
            return True
    return False


@step
def _is_new_statement(stream: Array, item: int, is_verb: bool) -> bool:
    """Whether an item after a denial affirms something, as in "no effusion, mild cardiomegaly"."""
    token, following = stream[item], stream[item + 1]
    if token.gap & PLUS or (token.traits & PREPOSITION and not token.traits & LEADING):
        return True
    if following.joined:
        return False  # the "low" of "low back pain"
    if following.traits & (NORMAL | NUMBER) and not opens_segment(stream, item + 1):
        return True  # "no rash, reflexes normal"
    if is_verb and (token.traits & ARTICLE or _choice_ahead(stream, item, AND)):
        return False  # "denies a fever, severe headache and a rash"
    return bool(token.traits & (AFFIRMING | NORMAL | DETERMINER | NUMBER))


@step
def _list_goes_on(stream: Array, first: int, at: int, effect: np.record, suspended: bool) -> bool:
    """Whether the item after a comma or "and" still belongs to the cue that starts at `first`."""
    cue, item = stream[first], at + 1 if stream[at].traits & AND else at
    if stream[item].context & SENTENCE_START:
        return False
    traits = stream[item].traits
    decided = PREPOSITION | NORMAL | (DECISIVE if effect.bits & STATUS_BITS == ABSENT and not cue.traits & VERB else 0)
    if traits & OR or (not traits & decided and _choice_ahead(stream, item, OR)):
        return True
    if not effect.mask & STATUS_BITS:
        return bool(effect.reach >= LIST)
    if stream[at - 1].traits & SEEN:
        return False
    if effect.bits & STATUS_BITS == ABSENT and _is_new_statement(stream, item, cue.traits & VERB != 0):
        return False
    # In "diabetes without complications, asthma" and "PMH: gout, no diabetes, asthma", the cue is about one item.
    follows_name = not opens_segment(stream, first) and stream[first - 1].kind & ~(WORD | ANATOMY | OTHER)
    if cue.traits & NEGATOR and follows_name and cue.traits & PREPOSITION:
        return False
    if effect.reach >= LIST and not (cue.traits & NEGATOR and cue.context & HISTORICAL and cue.gap & COMMA):
        return True
    return bool(item > at and not suspended and not stream[at].gap & COMMA)


@step
def _leaves_scope(stream: Array, at: int, effect: np.record, covered: int) -> bool:
    """Whether a phrase starts here that the cue does not govern, as in "no aspirin for his migraine"."""
    token, previous = stream[at], stream[at - 1]
    if not effect.mask & STATUS_BITS:
        return False
    status = effect.bits & STATUS_BITS
    if token.traits & (POSSESSIVE | DEFINITE) and not stream[at + 1].traits & PRONOUN:
        # What is called "his" or "the" is taken to exist, unless it is the very object of the cue.
        if effect.reach >= CLAUSE:
            return bool(token.traits & POSSESSIVE)
        if not covered:
            return bool(status == POSSIBLE and previous.traits & PREPOSITION and not stream[at + 1].traits & LEADING)
        return not (previous.traits & (OR | AND) or token.gap & COMMA or stream[at + 1].traits & LEADING)
    if not covered or effect.reach >= CLAUSE:
        return False
    if token.traits & ADJUNCT and not token.traits & NEGATOR:
        return bool(not previous.traits & LEADING or (previous.traits & PARTICIPLE and covered & PROBLEM))
    if token.traits & AFFIRMING and previous.traits & PREPOSITION:
        return status == ABSENT and not stream[at - 2].traits & LEADING
    opens_item = previous.traits & (OR | AND) or token.gap & COMMA
    return bool(token.traits & SEEN and covered & ~WORD and not opens_item)


@step
def _is_subject(stream: Array, at: int) -> bool:
    """Whether "she" or "the patient" starts a statement here."""
    at += stream[at].traits & DEFINITE != 0
    if not stream[at].traits & PRONOUN:
        return False
    following = stream[at + 1].traits  # "and she died of a stroke" is still about the relative
    return bool(following & (VERB | SEEN | PARTICIPLE | ADVERB) and not following & AILING)


@step
def _denies_subject(stream: Array, first: int, effect: np.record) -> bool:
    """Whether the cue opens a subject, as in "no node shows ..." and "none of the nodes show ..."."""
    traits = stream[first].traits
    is_quantifier = traits & (NEGATOR | ANSWER) and not traits & (VERB | PREPOSITION)
    return bool(
        is_quantifier and stream[first].context & CLAUSE_START and effect.bits == ABSENT and effect.reach == LIST
    )


@step
def _ends_scope(stream: Array, at: int, effect: np.record, covered: int, listing: bool) -> bool:
    token = stream[at]
    if token.heading or token.gap & (TEXT_START | BLANK_LINE):
        return True
    if token.context & SENTENCE_START:
        if not (listing and token.gap & NEWLINE) or label_stop(stream, at):
            return True
        return bool(covered and not is_list_item(stream, at) and stream[at - 1].after == ord("."))
    if effect.reach == SENTENCE:
        if effect.mask & STATUS_BITS:
            return bool(token.traits & CONTRAST and covered & PROBLEM and not stream[at + 1].traits & NEGATOR)
        if not covered and effect.bits == HISTORICAL:
            return False  # "in 2004, he had ..."
        turns = token.context & CLAUSE_START or stream[at - 1].traits & (AND | CONTRAST | RELATIVE)
        return bool(effect.bits and (token.gap & SEMICOLON or (turns and _is_subject(stream, at))))
    if token.context & CLAUSE_START:
        return not (listing and token.gap & SEMICOLON)
    if effect.reach == CLAUSE:
        return False
    if effect.reach == ONE_WORD:
        return covered != 0
    is_dash = token.gap & DASH == DASH and not stream[at - 1].traits & NUMBER
    if covered and (token.traits & (VERB | RELATIVE | SHOWING) or token.gap & COLON or is_dash):
        return not (token.traits & RELATIVE and stream[at - 1].traits & LEADING)
    if covered and _is_subject(stream, at) and not stream[at - 1].traits & (PREPOSITION | RELATIVE):
        return True
    if effect.reach == PHRASE:
        return bool(token.gap & PAUSE or (covered and token.traits & (AND | PREPOSITION)))
    return bool(not covered and token.gap & (COMMA | CLOSE) and not token.traits & (ADVERB | LEADING))


@step
def govern_forward(stream: Array, first: int, stop: int, effect: np.record, outer: int) -> None:
    """`outer` is a status that stands where it is already, or NO_STATUS."""
    covered, suspended, listing, placed = 0, False, False, False
    for at in range(stop, min(stop + LONGEST_SCOPE, len(stream))):
        token = stream[at]
        if not token.joined:
            announces = not covered or (covered == WORD and stream[at - 1].traits & LEADING)
            if token.gap & COLON and effect.reach >= LIST and announces:
                listing, covered = True, 0  # "denies the following:"
            shows = token.traits & SHOWING and not (opens_segment(stream, at) or covered & PROBLEM or suspended)
            if shows and _denies_subject(stream, first, effect):
                covered = 0
            if at > first and _ends_scope(stream, at, effect, covered, listing):
                return
            separates = (token.gap & COMMA and token.gap & SPACE) or token.traits & AND
            if token.context & CLAUSE_START or (separates and effect.reach >= CLAUSE):
                suspended = False
            elif separates and covered:
                if not _list_goes_on(stream, first, at, effect, suspended):
                    return
                suspended = suspended and not token.gap & COMMA
            elif token.traits & OR and effect.reach >= LIST:
                suspended = False
            if token.traits & (PLACE | OR) or separates:
                is_object = covered == WORD and stream[at - 1].traits & PARTICIPLE  # "not started on heparin"
                placed = token.traits & (PLACE | LEADING) == PLACE and not is_object
            # "No bleeding on warfarin" and "no mass on CT" deny neither the drug nor the scan.
            is_circumstance = placed and covered and token.kind & _INTERVENTION and effect.bits & STATUS_BITS == ABSENT
            if is_circumstance or _leaves_scope(stream, at, effect, covered):
                suspended = True
        # In "suspected embolism on heparin", only the illness is in doubt.
        is_certain = effect.bits == POSSIBLE and covered & PROBLEM and token.kind & _INTERVENTION
        if not (suspended or is_certain) and token.context & STATUS_BITS != outer:
            _govern(stream, at, effect, first, stop)
        if not token.traits & (FUNCTION | ADVERB | LINKING) or token.kind != WORD:
            covered |= token.kind


@step
def _is_known_object(stream: Array, at: int) -> bool:
    """As the cyst in "a biopsy of the liver cyst was negative"."""
    for before in range(at - 1, at - 5, -1):
        if opens_segment(stream, before + 1):
            break
        if stream[before].traits & FUNCTION:
            is_object = stream[before - 1].traits & PREPOSITION and not opens_segment(stream, before)
            return bool(is_object and stream[before].traits & (DEFINITE | POSSESSIVE))
    return False


@step
def _may_change(token: np.record, cue: np.record, effect: np.record) -> bool:
    """Whether a cue that looks back overrules one that came before."""
    status, new = token.context & STATUS_BITS, effect.bits & STATUS_BITS
    if status in (PRESENT, ALLERGY) or not effect.mask & STATUS_BITS or not token.cue_size:
        return True
    if new == PRESENT:
        return bool(cue.context & STATUS_BITS == PRESENT)  # "the planned biopsy showed", but not "if a biopsy shows"
    return bool(status == POSSIBLE and new in (ABSENT, HYPOTHETICAL))  # "suspected sepsis was ruled out"


@step
def govern_backward(stream: Array, first: int, stop: int, effect: np.record) -> None:
    covered, in_list, in_brackets = 0, False, False
    for at in range(first - 1, max(first - _LONGEST_LOOK, -1), -1):
        token, following = stream[at], stream[at + 1]
        starts = following.context & (CLAUSE_START if covered else SENTENCE_START)
        if (starts and at + 1 < stop) or token.heading:
            return
        in_brackets |= following.gap & CLOSE != 0
        if effect.reach == ONE_WORD and not covered:
            is_parted = following.gap & COMMA and not stream[first].traits & ANSWER
            if is_parted or (token.traits & (PREPOSITION | AND | OR) and not token.joined):
                return  # "pneumonia, swab negative" and "asthma and vaccines"
        if covered and not following.joined:
            if effect.reach == ONE_WORD and not following.gap & SLASH:
                return
            if following.gap & OPEN and not in_brackets:
                return
            if following.gap & COLON or (following.gap & COMMA and not in_list and effect.reach < CLAUSE):
                return
            if token.traits & (VERB | RELATIVE | NEGATOR | NORMAL) and effect.reach < CLAUSE:
                return
            if token.traits & ADJUNCT and not stream[at - 1].traits & LEADING and effect.reach < CLAUSE:
                return
            if token.traits & (AND | OR):
                if effect.reach < LIST and token.traits & AND:
                    return
                in_list = effect.reach >= LIST
            if effect.reach == PHRASE and token.traits & PLACE and covered & (PROBLEM | CHEMICAL | PROCEDURE):
                return
        exists = effect.mask == STATUS_BITS and token.kind & PROBLEM and _is_known_object(stream, at)
        if _may_change(token, stream[first], effect) and not exists:
            _govern(stream, at, effect, first, stop)
        if not token.traits & (FUNCTION | ADVERB | LINKING) or token.kind != WORD:
            covered |= token.kind
