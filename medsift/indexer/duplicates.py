"""Whether two records are of one article. In doubt they are two, since a wrong merge loses one of them."""

import re
import unicodedata
from collections.abc import Collection

from medsift.corpora.document import Document
from medsift.corpora.rows import content_id

_SAME_TITLE, _RELATED_TITLE = 92, 80  # percent alike
_LONGEST_STOCK_TITLE = 4  # words, as in "Reply to the editor"
_SUBTITLE = re.compile(r"[:?.;] | \[| [-\u2013\u2014]+ ")
_JOURNAL_QUALIFIER = re.compile(r" [(\[:=].*")
_LINKING_WORDS = frozenset({"the", "of", "and", "for", "in", "on", "de", "der", "und", "fur", "et"})


def pmid(aliases: Collection[str]) -> str | None:
    return next((alias.removeprefix("pmid:") for alias in aliases if alias.startswith("pmid:")), None)


def is_same_article(one: Document, its_aliases: Collection[str], other: Document, aliases: Collection[str]) -> bool:
    """Of two that share an alias or an id. A DOI is not enough: a whole congress's abstracts may have one."""
    if pmid(its_aliases) and pmid(aliases):
        return pmid(its_aliases) == pmid(aliases)
    shared = {alias.partition(":")[0] for alias in set(its_aliases) & set(aliases)}
    if "pmcid" in shared or not (one.title and other.title):
        return True
    if len(_words(one.title)) <= _LONGEST_STOCK_TITLE or shared == {"digest"}:
        by_others = _surnames(one) and _surnames(other) and not _surnames(one) & _surnames(other)
        if by_others or _agree(one, other, "pages") is False:
            return False
    if shared == {"digest"} and not _may_be_in_one_volume(one, other):
        return False
    return _have_one_title(one, other)


def distinct_id(article: Document) -> str:
    """For one whose DOI or digest is already the id of a different article."""
    cited = (article.metadata.get(name) for name in ("authors", "journal", "volume", "pages"))
    return f"{article.id}#{content_id(article.title, *cited)[:8]}"


def abbreviates(short: str, full: str) -> bool:
    """Of journals' names: word by word, as in `N Engl J Med`, or by initials, as in `NEJM`."""
    shorts, fulls = (
        [word for word in _words(_JOURNAL_QUALIFIER.sub("", name)) if word not in _LINKING_WORDS]
        for name in (short, full)
    )
    if len(shorts) != len(fulls):
        return shorts == ["".join(word[0] for word in fulls)]
    return all(map(_shortens, shorts, fulls))


def _shortens(short: str, word: str) -> bool:
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)


def _have_one_title(one: Document, other: Document) -> bool:
    from rapidfuzz import fuzz

    short, long = sorted((one.title, other.title), key=len)
    plain = " ".join(_words(short)), " ".join(_words(long))
    if re.findall(r"\d+", plain[0]) == re.findall(r"\d+", plain[1]) and fuzz.ratio(*plain) >= _SAME_TITLE:
        return True
    # A database may drop a subtitle or add a translation, but then the authors must bear it out.
    if not _surnames(one) & _surnames(other):
        return False
    if (same_page := _agree(one, other, "pages")) is not None:
        return same_page and fuzz.token_set_ratio(*plain) >= _RELATED_TITLE
    return any(_words(long[: gap.start()]) == _words(short) for gap in _SUBTITLE.finditer(long))


def _may_be_in_one_volume(one: Document, other: Document) -> bool:
    same_volume = _agree(one, other, "volume")
    if same_volume is False or (same_volume and _agree(one, other, "pages")):
        return same_volume
    journals = [str(article.metadata.get("journal", "")) for article in (one, other)]
    return not all(journals) or abbreviates(*sorted(journals, key=len))


def _agree(one: Document, other: Document, name: str) -> bool | None:
    """In the first number of a field. None unless both have one."""
    first, second = (re.search(r"\d+", str(article.metadata.get(name, ""))) for article in (one, other))
    return first[0] == second[0] if first and second else None


def _surnames(article: Document) -> set[str]:
    authors = article.metadata.get("authors")
    names = authors if isinstance(authors, list) else []
    return {word for name in names for word in _words(str(name).rsplit(" ", 1)[0])}


def _words(text: str) -> list[str]:
    letters = (each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", "".join(letters))
