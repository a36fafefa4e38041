"""The words inside a publisher's markup: PubMed's inline tags, JATS, USPTO's paragraphs and MathML."""

import re

from medsift.corpora.xml_stream import Element

# Marks that XML cannot hold: the end of a line, a space that is needed only between two words, and a superscript.
_LINE, _APART, _RAISED = "\0", "\1", "\2"
_BLOCKS = (
    "p title heading sec caption list-item li def-item disp-quote disp-formula fig table-wrap tr row claim claim-text "
    "boxed-text fn app break br"
)
_AROUND = {
    **dict.fromkeys(_BLOCKS.split(), _LINE),
    **dict.fromkeys(("xref", "inline-formula", "DispFormula"), _APART),
    **dict.fromkeys(("td", "th", "entry", "label", "term"), " "),
}
_UNSEEN = frozenset({"annotation", "annotation-xml", "object-id", "ref-list"})
_RUNS_INTO_WORD = re.compile(rf"{_RAISED}(?:(?<=\d.)|(?<=[^\W\d_]{{3}}.))(?!(?:st|nd|rd|th)\b)")
_BETWEEN_WORDS = re.compile(rf"(?<=\w){_APART}+(?=\w)")


def plain(element: Element | None) -> str:
    """On one line."""
    if element is None:
        return ""
    return _tidy(_marked(element).replace(_LINE, " ")) if len(element) else _spaced(element.text or "")


def lines(element: Element | None) -> str:
    """A line for each paragraph, heading, item and row."""
    return "" if element is None else "\n".join(filter(None, map(_tidy, _marked(element).split(_LINE))))


def all_plain(parent: Element, path: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(plain, parent.iterfind(path)))))


def _spaced(text: str) -> str:
    return " ".join(text.split()) if "\n" in text or "  " in text or "\t" in text else text.strip()


def _tidy(text: str) -> str:
    if _RAISED in text:
        # `m2` and `Ca2+` are written so, but 10 to the 9th is not 109, and a footnote's mark is no part of its word.
        text = _RUNS_INTO_WORD.sub("^", text).replace(_RAISED, "")
    if _APART in text:
        text = _BETWEEN_WORDS.sub(" ", text).replace(_APART, "")
    return _spaced(text)


def _name(element: Element) -> str:
    """Without its namespace, or the prefix of one that was never declared."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def _marked(element: Element) -> str:
    parts = [element.text or ""]
    for child in element:
        name = _name(child)
        if name == "math":
            parts.append(f"{_APART}{_formula(child)}{_APART}")
        elif name == "tex-math":
            parts.append("" if "math" in map(_name, element) else _tex(child.text or ""))
        elif name not in _UNSEEN:
            around = _AROUND.get(name, "")
            parts += [_RAISED if name == "sup" else around, _marked(child), around]
        parts.append(child.tail or "")
    return "".join(parts)


def _formula(math: Element) -> str:
    parts = (_formula(child) + (child.tail or "") for child in math if _name(child) not in _UNSEEN)
    return " ".join(" ".join((math.text or "", *parts)).split())


def _tex(source: str) -> str:
    """PubMed Central wraps each formula in a whole LaTeX document."""
    return " " + source.rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0] + " "
