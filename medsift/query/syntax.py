"""Tells the query language from plain English. Every search asks, so a plain question costs one regex."""

import re

from medsift.ontology.ecl import is_ecl

QUOTED = r'(?<!\\)"(?:[^"\\]|\\.)*"'
_CURLY = str.maketrans("\u201c\u201d\u201e\u201f\u2018\u2019", '""""\'\'')
# Other search engines' operators: `a | b`, `a -b`, `a !b`. Not a stray ending: -ve, -induced.
OPERATOR_SIGN = re.compile(r'(?P<or>\|+)|(?<![^\s(])(?:!|-(?!(?:ve|positive|negative|\w+ed)\b))(?=[^\W\d]|["(])')

# Each branch starts with a fixed character, which lets the regex engine skip to the candidates.
_HINT = re.compile(r":\S|\[|\*|<|>|=|~|\^|\||AND|OR|NOT|NEAR|THEN|ADJ|EXCEPT|AFTER|BEFORE|WITHIN")

_TAG = re.compile(
    r"\[\s*(?:(?:concept|ecl|mh|mesh|majr|noexp|ti|title|tiab|ab|abstract|tw|text word|all|all fields|au|author|dp"
    r"|pdat|pt|la|ta|nm|sh|publication type|date - publication|mesh terms|mesh major topic|title/abstract|column"
    r"|journal|language|pmid|uid|doi|filter|present|absent"
    r"|possible|conditional|hypothetical|allergy|family|historical|current|left|right|bilateral)\s*(?:[:,][^\[\]]*)?"
    r"|(?:status|subject|section|side|field)\s*:[^\[\]]*|same[ :][^\[\]]*|at least \d[^\[\]]*)\]",
    re.IGNORECASE,
)
# A mistyped tag, which the brackets of `benzo[a]pyrene` and `necrosis factor [TNF]` are not.
_UNKNOWN_TAG = re.compile(r'[\w"*)](?:\[[A-Za-z][A-Za-z /-]+| \[(?!sic)[a-z]{2,6})\](?![^\s)])')
_WINDOW = re.compile(r"\b(?:WITHIN|AT LEAST) \S+ [A-Z]+ (?:AFTER|BEFORE|OF)\b")
_MARK = re.compile(
    r"(?<![\w/-])(?:AND|NEAR|THEN|ADJ\d*|EXCEPT|AFTER|BEFORE)(?![\w-])"
    r"|(?<![\w/-])(?<!\b(?i:do|is) )(?<!\b(?i:did|was|are) )NOT(?![\w-])"
    # Not the operating room, nor an odds ratio.
    r"|(?<=[^\s(,;] )(?<!\b(?i:the) )(?<!\b(?i:in|to|an|of) )(?<!adjusted )OR(?![\w/-])(?!\s*(?:[=:,]|\d+\.\d))"
    r"|(?<![\w/:])(?:sex|age|date|type|kind|id|status|subject|section|side|title|authors?|journal|language"
    r"|[a-z]+_\w+):[^\s/]"
    r"|\b(?:age|date)[<>=]+\S|\b(?i:mesh):[CDcd]\d|\b[A-Z][A-Z\d]{2,}:[A-Z]?\d{3}|\bICD[\w-]*:[A-Z\d]"
    r"|(?<![\w*])\w*[^\W\d]{3}\*(?![\d*])|\"~\d"
)
# These need the rest of the text to look like a query too: `albumin:creatinine ratio` and `o157:H7` do not.
_COLUMN = re.compile(r"(?<![\w/:])[a-z](?!\d)\w+:[\w\"*](?!\w*\s+(?:ratio|index|balance|analysis))")
_COMPARISON = re.compile(r"\s*[^\W\d][\w-]+(?: [\w-]+)?\s*[<>]?[<>=]\s*\S+(?:\s+[<>]=?\s*[\d.,]+)?\s*")
_PROSE_WORD = re.compile(
    r"(?<!\S)(?:the|an|of|in|on|to|for|with|without|who|what|which|that|this|we|is|are|was|were|has|had|have|by)(?!\S)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[\w)%\]]{3}[.?](?:\s+[A-Z][a-zA-Z]|\s*$)")
_PROSE_WORDS_OF_A_PARAGRAPH = 4


def straighten(text: str) -> str:
    """Straight quotes for a word processor's curly ones. Offsets stay as they were."""
    return text if text.isascii() else text.translate(_CURLY)


def is_strict(text: str) -> bool:
    """Whether the text is meant as the query language, in which a mistake is an error and not just more words."""
    return _HINT.search(text) is not None and (is_ecl(text) or _looks_strict(straighten(text)))


def _looks_strict(text: str) -> bool:
    bare, tags = _TAG.subn(" ", re.sub(QUOTED, '""', text))
    bare, windows = _WINDOW.subn(" ", bare)
    prose = len(_PROSE_WORD.findall(bare))
    if prose >= _PROSE_WORDS_OF_A_PARAGRAPH and _SENTENCE_END.search(bare):
        return False
    if tags or windows or _UNKNOWN_TAG.search(bare):
        return True
    if prose and (bare.isupper() or bare.rstrip().endswith("?")):
        return False
    return bool(
        _MARK.search(" ".join(bare.split())) or (not prose and (_COLUMN.search(bare) or _COMPARISON.fullmatch(bare)))
    )
