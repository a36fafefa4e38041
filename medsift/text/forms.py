"""From a token's spelling to what is indexed: its form (case and accents folded) and its term (the form's stem)."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau"
_SPELLED_OUT = {0x3B1 + place: name for place, name in enumerate(f"{_GREEK} upsilon phi chi psi omega".split())}
_SPELLED_OUT |= str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d"})

# Both sides of every comparison are respelled, so a rule may overreach as long as it joins no two real words.
_BRITISH = re.compile(
    r"a(?=e[a-z]{2})(?!er)|o(?=e(?:dem|soph|str|tal|tus|tid|liac|a|ic))"  # anaemia, oedema, diarrhoea
    r"|(?<=[a-z]{2}o)u(?=r(?:s|ed|ing|al|ally|able|ite|hood|less|igen[a-z]*)?$)"  # tumour, behavioural
    r"|(?<=[a-z]{2}[^cv][iy])s(?=(?:e|es|ed|er|ers|ing|ation|ations)$)"  # catheterise, hospitalisation
    r"|(?<=sul)ph|(?<=leu)c(?=[oa])|(?<=[a-z]{2}[tb])re(?=s?$)"  # sulphate, leucocyte, goitre
)
_AMERICAN = {"a": "", "o": "", "u": "", "s": "z", "ph": "f", "c": "k", "re": "er"}
_MAY_BE_BRITISH = re.compile(r"ae|oe|our|is(?:e(?!a)|ing|at)|ys(?:e|ing|at)|ulph|euc|res?\b")

_stemmers = threading.local()


def fold(surface: str) -> str:
    """Lower case, no accents, Greek letters by name."""
    if surface.isascii():
        return surface.lower()
    plain = unicodedata.normalize("NFKD", surface).casefold().translate(_SPELLED_OUT)
    return "".join(filter(str.isalnum, plain)) or surface


def american(form: str) -> str:
    """One spelling for the British and the American form of a folded word."""
    if not _MAY_BE_BRITISH.search(form):
        return form
    return _BRITISH.sub(lambda found: _AMERICAN[found.group()], form)


def stems(forms: list[str]) -> list[str]:
    """The terms of folded words."""
    return [*map(_stem, forms)]


@lru_cache(maxsize=1 << 16)
def _stem(form: str) -> str:
    try:
        stemmer = _stemmers.english
    except AttributeError:
        # A stemmer may not be shared between threads. Its own cache costs more than it saves.
        stemmer = _stemmers.english = Stemmer.Stemmer("english", 0)
    stem: str = stemmer.stemWord(american(form))
    return stem
