"""Words that a question does without. They are indexed all the same, for phrases."""

_WORDS = """
about after also am an and any are as at be because been before being between both but by can could did do does doing
during each for from had has have having he her here hers him his how however if in into is it its itself may me might
must my no nor not of on onto or other our she should so some such than that the their them then there these they this
those through thus to too upon us versus very via vs was we were what when where whether which while who whom whose why
will with within without would you your
"""

# By spelling: in capitals, US and WHO are no stop words. Nor is any single letter, for the sake of vitamin A.
STOPWORDS = frozenset(spelled for word in _WORDS.split() for spelled in (word, word.title()))
