"""Which of a terminology's names are worth matching, and when two spellings are one name."""

import re
from collections.abc import Iterable

from medsift.text.forms import american, fold

_MOST_WORDS = 10
_WORD = re.compile(r"[^\W_]+")
_POSSESSIVE = re.compile(r"['\u2019]s\b")
_TAG = re.compile(
    r"\s+[(\[][^()\[\]]*[)\]]$|^\[\w\]\s*|,?\s+\(?(?:NOS|NEC|(?i:not elsewhere classified|not otherwise specified))\)?$"
)
# Symbols, and the locants and brackets of systematic chemical names.
_STRAY = re.compile(r"[\[\]{}<>=*#@$%^~|\\;:?!\"_]|\(.*\(|\d'?,\d.*\d'?,\d|^\(|\S\(.*\)\S")
_GENETIC_REMARK = re.compile(
    r"susceptibility to|protection against|resistance to$|resistance to,|association with|modifier of|, somatic"
    r"|caused by mutation|included$|formerly\b|obsolete\b|disease or disorder"
)
# Clinicians do write these after the noun: "diabetes mellitus, type 2".
_TRAILING_QUALIFIER = re.compile(r", (?:type|stage|grade|class|group) \w+$", re.IGNORECASE)
_DISEASE_WORD = re.compile(r"[\w-]{3,}(?:itis|[aeo]sis|oma|ia|ea|ism|pathy|trophy|cele|pox|worm|lepsy|phaly)s?")
_SYMBOL = re.compile(r"[A-Za-z]{1,4}[ -]\w{1,3}")


def names_a_disease(synonym: str) -> bool:
    """False of the stray words and symbols among a rare disease's synonyms: `combined`, `ML 2`."""
    return not _SYMBOL.fullmatch(synonym) if " " in synonym else _DISEASE_WORD.fullmatch(synonym) is not None


def is_acronym(name: str) -> bool:
    return " " not in name and len(name) <= 8 and sum(map(str.isupper, name)) >= 2 and not name.istitle()


def _singular(word: str) -> str:
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "us", "is")):
        return word
    return word[:-3] + "y" if word.endswith("ies") else word[:-1]


class _Words(dict[str, str]):
    """Remembers each word's normal form, since a vocabulary repeats its words many times."""

    def __missing__(self, word: str) -> str:
        if len(self) > 500_000:
            self.clear()
        self[word] = normal = _singular(american(fold(word)))
        return normal


_normal_word = _Words().__getitem__


def normal(name: str) -> str:
    """Equal for names that differ only in case, accents, punctuation, possessives, plurals or British spelling."""
    if len(name) <= 8 and is_acronym(name):
        return " ".join(_WORD.findall(name.removesuffix("s").lower()))  # AIDS is not the plural of aid
    words = name.split() if _is_plain(name) else _WORD.findall(_POSSESSIVE.sub("", name))
    return " ".join(map(_normal_word, words))


def _is_plain(name: str) -> bool:
    """Most names have only letters and spaces, and are spared the patterns."""
    return name.replace(" ", "").isalpha()


def natural_order(name: str) -> str:
    """`Leukemia, Myeloid, Acute` as people write it. A list, such as `Head, Neck and Chest`, stays as it is."""
    parts = name.split(", ")
    if len(parts) > 4 or any(part.startswith(("and ", "or ", "with ")) for part in parts):
        return name
    return " ".join(reversed(parts))


def curate(names: Iterable[str]) -> list[str]:
    """One concept's names: cleaned, in natural order, without repeats, and without those that nobody would write."""
    return list(curated_forms(names).values())


def curated_forms(names: Iterable[str]) -> dict[str, str]:
    """The curated names, by their normal forms."""
    cleaned = [untagged(name) for name in names if not _GENETIC_REMARK.search(name.lower())]
    usable = [name for name in cleaned if len(name) > 1 and len(name.split()) <= _MOST_WORDS]
    usable = [name for name in usable if _is_plain(name) or (not _STRAY.search(name) and any(map(str.isalpha, name)))]
    written = {_bag(name) for name in usable if ", " not in name} if ", " in "|".join(usable) else set()
    kept: dict[str, str] = {}
    for name in usable:
        forms = [name] if ", " not in name or _TRAILING_QUALIFIER.search(name) else []
        if ", " in name and _bag(name) not in written:
            forms.append(natural_order(name))
        for form in forms:
            kept.setdefault(normal(form), form)
    return kept


def untagged(name: str) -> str:
    """Without `NOS`, `(disorder)` and the like."""
    name = name.strip()
    return _TAG.sub("", name) if name.endswith((")", "]", "NOS", "NEC", "ied", "IED")) or name[:1] == "[" else name


def _bag(name: str) -> frozenset[str]:
    return frozenset(normal(name).split())


def slug(name: str) -> str:
    return "-".join(fold(word) for word in _WORD.findall(_POSSESSIVE.sub("", name)))
